"""What the ledger knows of an address."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from ...history.versions import Version

NOT_THERE = 404, 410


class Outcome(StrEnum):
    ARTICLE = "article"
    UNWANTED = "unwanted"  # An article that the user's filters refuse.
    NO_ARTICLE = "no article"  # A listing, a wall, a shell or a sitemap.
    LATER_PAGE = "later page"
    MOVED = "moved"  # For good.
    REDIRECTED = "redirected"
    MISSING = "missing"  # The site says that it is not there.
    FAILED = "failed"
    SKIPPED = "skipped"


class Answer(NamedTuple):
    """What came of asking for an address."""

    outcome: Outcome
    reason: str | None = None
    target: str | None = None  # Where it redirects, or the first page of its story.
    shown: Version | None = None


UNREACHED = Answer(Outcome.SKIPPED, "unreached")
A_FILE = Answer(Outcome.SKIPPED, "file")
AN_UNREAD_PDF = Answer(Outcome.SKIPPED, "pdf")  # The extra for them is not installed.


class Cache(NamedTuple):
    """What lets an answer stand without its page being read again."""

    recipe: str  # A digest of the options under which it was read.
    validators: Mapping[str, str]  # The headers of a conditional request.
    checksum: str | None  # Of the response, for servers that give no validators.
    links: Sequence[str]


class File(NamedTuple):
    path: str  # Within the folder.
    checksums: Sequence[str]  # Of what we wrote. While it is being replaced there are two.


class Row(NamedTuple):
    url: str
    answer: Answer = UNREACHED  # In this run.
    kept: Version | None = None  # The article that the output has.
    is_gone: bool = False  # An earlier run found that, and the article's file is not pruned yet.
    file: File | None = None

    @property
    def is_answered(self) -> bool:
        """A redirect may set a cookie and lead back, and what was given up may turn out to be listed."""
        return self.answer.outcome not in (Outcome.MOVED, Outcome.REDIRECTED, Outcome.SKIPPED)

    @property
    def is_same(self) -> bool:
        return bool(self.kept and self.answer.shown and self.answer.shown.is_same_as(self.kept))
