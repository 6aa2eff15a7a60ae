"""What the ledger knows of an address, and what becomes of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from ...history.versions import Version

NOT_THERE = 404, 410
_FAR_SHORTER = 2 / 3
USERS_CHOICES = "deny", "allow", "since"  # Reasons for which the user has an address skipped.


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
    published: str | None = None
    read_at: float = 0


class File(NamedTuple):
    path: str  # Within the folder.
    checksums: Sequence[str]  # Of what we wrote. While it is being replaced there are two.


class Row(NamedTuple):
    url: str
    answer: Answer = UNREACHED  # In this run.
    kept: Version | None = None  # The article that the output has.
    is_gone: bool = False  # An earlier run found that, and the article's file is not pruned yet.
    file: File | None = None
    is_fresh: bool = True  # No earlier run has seen it show this text.
    was_troubled: bool = False  # An earlier run has found it held or failing, while its site was sound.
    was_withdrawn: bool = False  # Its article has lately left the output, and may come back.
    is_given: bool = False  # A stream has given what it shows, which is then fixed.

    @property
    def article(self) -> Version | None:
        """The one that should be at this address."""
        return None if self.is_gone else self.kept

    @property
    def shows_article(self) -> bool:
        return self.answer.outcome == Outcome.ARTICLE

    @property
    def shown(self) -> Version:
        assert self.answer.shown
        return self.answer.shown

    @property
    def has_lost_text(self) -> bool:
        """Whether its site has answered, and with less than half of its article."""
        if not self.article or self.answer.outcome in (Outcome.FAILED, Outcome.SKIPPED):
            return False
        if not (shown := self.answer.shown):
            return True
        if self.article.is_mostly_in(shown) or self._is_newly_cut:
            return False
        # A version from an older release may have no sketch to tell that by.
        return bool(self.article.sketch) or self.has_shrunk or self.article.title not in (None, shown.title)

    @property
    def has_shrunk(self) -> bool:
        kept, shown = self.article, self.answer.shown
        return bool(kept and shown and shown.size < _FAR_SHORTER * kept.size and not self._is_newly_cut)

    @property
    def _is_newly_cut(self) -> bool:
        """By a selector that the user has just set."""
        return bool(self.kept and self.shown.cut_by and self.kept.cut_by not in (None, self.shown.cut_by))

    @property
    def is_answered(self) -> bool:
        """A redirect may set a cookie and lead back, and what was given up may turn out to be listed."""
        return self.answer.outcome not in (Outcome.MOVED, Outcome.REDIRECTED, Outcome.SKIPPED)

    @property
    def is_same(self) -> bool:
        return bool(self.kept and self.answer.shown and self.answer.shown.is_same_as(self.kept))


class Fate(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    SAME = "same"
    GONE = "gone"
    HELD = "held"
    FAILED = "failed"
    DROPPED = "dropped"
    SKIPPED = "skipped"


FOUND = Fate.NEW, Fate.CHANGED, Fate.SAME
TO_WRITE = Fate.NEW, Fate.CHANGED


class Ruling(NamedTuple):
    row: Row
    fate: Fate
    reason: str | None = None
    of: str | None = None  # The address that it copies, continues or moved to.

    @property
    def is_troubled(self) -> bool:
        return self.fate in (Fate.HELD, Fate.FAILED)

    @property
    def keeps_earlier(self) -> bool:
        """Whether the article of an earlier run stands in for one that this run could not get."""
        is_unasked = self.fate == Fate.SKIPPED and self.reason not in USERS_CHOICES
        return self.row.article is not None and (self.is_troubled or is_unasked)
