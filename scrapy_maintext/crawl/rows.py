"""What the ledger knows of an address."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from enum import StrEnum
from hashlib import blake2b
from typing import Any, NamedTuple

from .addresses import address_of, key_of
from .job import Extraction

COMPARED = "text", "markdown", "title"  # An article has changed if one of them has.
FACTS = "authors", "published", "tags", "category", "kind"  # Or one of these, if it was asked for both times.
NOT_THERE = 404, 410
_DIGEST_BYTES, _FACT_DIGITS = 16, 8


class Version(NamedTuple):
    """An article as it was at one time. One from a history of format 1 has only the first two."""

    digest: str
    body: str | None  # Copies have the same.
    size: int = 0  # Characters of text.
    title: str | None = None
    canonical: str | None = None  # Another address, which it names as its own.
    is_borrowed: bool = False  # The page shows another page's post, as an archive does.
    is_paywalled: bool = False
    is_partial: bool = False  # One of its pages is missing, or its download broke off.
    parts: Sequence[str] = ()  # The body of each page, if it has several.
    facts: Mapping[str, str] = {}  # A digest of each.
    stated: Sequence[str] = ()  # Those that the user's options have decided.
    cut_by: str | None = None  # A digest of the user's selectors that have cut its body. None if that is not known.

    @classmethod
    def of(cls, url: str, extraction: Extraction) -> Version:
        values, cut_by = extraction.values, extraction.notes.cut_by
        canonical = address_of(values.get("canonical_url") or url)
        return cls(
            digest_of(json.dumps([values.get(name) for name in COMPARED])),
            digest_of(extraction.body_keys[-1]),
            len(values["text"]),
            values.get("title"),
            None if key_of(canonical) == key_of(address_of(url)) else canonical,
            extraction.shows_another_page,
            bool(values.get("paywalled")),
            facts=facts_in(values),
            stated=list(extraction.notes.stated),
            cut_by=digest_of(json.dumps(cut_by))[:_FACT_DIGITS] if cut_by else "",
        )

    def is_same_as(self, earlier: Version) -> bool:
        """Where the earlier one does not say what a fact was, it counts as changed only if the user has stated it."""
        return self.digest == earlier.digest and all(
            earlier.facts[name] == digest if name in earlier.facts else name not in self.stated
            for name, digest in self.facts.items()
        )


def facts_in(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: digest_of(json.dumps(values[name]))[:_FACT_DIGITS] for name in FACTS if name in values}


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


def digest_of(content: str | bytes) -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return blake2b(data, digest_size=_DIGEST_BYTES).hexdigest()
