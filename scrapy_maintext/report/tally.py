"""One site's counts. They take the same memory however many pages it has."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..filters import Unwanted
from ..options import TO_READ
from .notes import Notes, Selector

FIELDS = "title", "authors", "published"
DOUBTFUL = 0.5  # A body's confidence.
_MOST_VALUES, _LONGEST_VALUE = 20, 80
_AFFIX = re.compile(r"^[^:|]+?(?:: | [-–—|»] )|(?: [-–—|«] )[^-–—|«]+$")  # As "Topic: ", or the site's name.


@dataclass
class Cases:
    """How often something was seen. Its example has the longest address: a post's, and not a front page's."""

    count: int = 0
    url: str = ""
    value: str | None = None
    rival: str | None = None

    def add(self, url: str, value: Any = None, rival: Any = None) -> None:
        if len(url) > len(self.url):
            self.url, self.value, self.rival = url, _as_text(value), _as_text(rival)
        self.count += 1


class Commonest:
    """It forgets the rarest values when it has too many, so a count may be a little low."""

    def __init__(self) -> None:
        self._cases: dict[str | None, Cases] = {}

    def add(self, url: str, value: Any) -> None:
        if _as_text(value) not in self._cases and len(self._cases) == _MOST_VALUES:
            del self._cases[min(self._cases, key=lambda text: self._cases[text].count)]
        self._cases.setdefault(_as_text(value), Cases()).add(url, value)

    def first(self) -> Cases:
        return max(self._cases.values(), key=lambda cases: cases.count, default=Cases())


class Tally:
    def __init__(self) -> None:
        self.items = 0  # Articles, manual pages and threads that were given.
        self.unread = 0
        self.shells, self.empty, self.doubtful = Cases(), Cases(), Cases()
        self.dropped: dict[str, Cases] = defaultdict(Cases)  # By reason.
        # By field.
        self.asked: Counter[str] = Counter()
        self.filled: Counter[str] = Counter()
        self.missing: dict[str, Cases] = defaultdict(Cases)  # Where one is to be expected.
        self.doubted: dict[str, Cases] = defaultdict(Cases)
        self.commonest = {"title": Commonest(), "authors": Commonest()}
        self.title_affixes = Commonest()
        self.unordered_dates = Cases()
        self.missed: dict[str, Cases] = defaultdict(Cases)  # By option.
        self.tried: Counter[str] = Counter()
        self.edits: set[Selector] = set()
        self.idle_entries: list[str] = []  # The keys of entries with a path that has covered no page.
        self.first_url = ""

    @property
    def pages(self) -> int:
        """The items, and the pages that might have been some."""
        return self.items + self.shells.count + self.empty.count + sum(cases.count for cases in self.dropped.values())

    def add(self, url: str, values: Mapping[str, Any], notes: Notes, unwanted: Unwanted | None) -> None:
        if notes.kind in ("listing", "product"):
            return
        if notes.is_shell:
            self.shells.add(url)
        elif values.get("text") == "":
            self.empty.add(url)
        elif notes.kind == "other":
            return
        elif unwanted is None:
            self._add_item(url, values, notes)
        elif unwanted.reason in ("min_length", "min_confidence") or (
            unwanted.reason == "kind" and notes.kind in TO_READ
        ):
            self.dropped[unwanted.reason].add(url, notes.kind)

    def _add_item(self, url: str, values: Mapping[str, Any], notes: Notes) -> None:
        self.items += 1
        self.first_url = self.first_url or url
        if values.get("confidence", 1) < DOUBTFUL:
            self.doubtful.add(url)
        for name in FIELDS:
            if name in values:
                self._add_field(url, name, values[name], notes)
        if notes.unordered_date:
            self.unordered_dates.add(url, notes.unordered_date)
        for option, has_found in notes.found.items():
            self.tried[option] += 1
            if not has_found:
                self.missed[option].add(url)
        self.edits.update(notes.edits)

    def _add_field(self, url: str, name: str, value: Any, notes: Notes) -> None:
        self.asked[name] += 1
        if not value:
            if name not in notes.stated and (name == "title" or notes.kind != "documentation"):
                self.missing[name].add(url)
            return
        self.filled[name] += 1
        if name in self.commonest:
            self.commonest[name].add(url, value)
        if name == "title" and name not in notes.stated:
            for affix in _AFFIX.findall(value):
                self.title_affixes.add(url, affix)
        if name in notes.rivals:
            self.doubted[name].add(url, value, notes.rivals[name])


def _as_text(value: Any) -> str | None:
    text = ", ".join(value) if isinstance(value, list) else value
    return f"{text[:_LONGEST_VALUE]}…" if text and len(text) > _LONGEST_VALUE else text
