"""Who wrote a post or a comment, and when. Each name in its header is a claim, and the ranker chooses."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple, cast

from lxml import etree

from ..page.subtrees import Element
from ..structure import structure_of
from ..structure.cues import LONGEST_LINE, WHEN, WHO, as_name, marked_name
from ..structure.entries import Entry
from ..text.clocks import times_in
from ..text.dates import read_stamp
from ..text.moments import parts_beside_dates
from .claims import Claim, best, facts, weights_of
from .date_lines import Role, dates_of, role_in
from .pieces import link_evidence, markup_of, senses_in, texts_in, word_after, word_before
from .sources import Sources, value_of

_OF_WRITING = Role.PUBLISHED, Role.BARE
_BETWEEN_FIELDS = re.compile(r" [-–—/|·•»] | [(<]|[,:] | on ")
_STATED_DATE = etree.XPath(".//*[@itemprop = 'datePublished' or @itemprop = 'dateCreated']")
_DAY = re.compile(r"^\w{3,9}\.? \d\d?$")  # A date with no year.
_NUMBER_OF_POST = re.compile(r"^(?:#\d+|\d+\.) ")
_SENTENCE_END = ".", "!", "。"
_MOST_LINES, _REACH, _MOST_COUNTED = 30, 8, 4
_SEVERAL, _LONGEST_TIME, _LONGEST_LABEL = 3, 12, 15


class Byline(NamedTuple):
    author: str | None
    published: str | None


class _RankOfDate(NamedTuple):
    """The greatest is the post's own."""

    is_in_most_headers: bool
    is_in_box: bool
    is_over_message: bool
    has_time: bool


class Headers:
    """Those of a page's posts, or of its comments. They have one template, so each is read beside the others."""

    def __init__(self, sources: Sources, entries: list[Entry]) -> None:
        self._sources, self._page, self._count = sources, sources.page, len(entries)
        self._structure = structure_of(sources.page)
        place, blocks = self._structure.layout.place, sources.page.blocks
        self._with_place = Counter(each for entry in entries for each in set(map(place, entry.lines)))
        self._with_text = Counter(each for entry in entries for each in {blocks[at].text for at in entry.lines})

    def byline_of(self, entry: Entry) -> Byline:
        dated, when = self._date_of(entry)
        author = best("poster", self._claims(entry, dated), weights_of(self._sources.model, "poster")).value
        return Byline(author, when.isoformat() if when else None)

    def poster_claims(self, entry: Entry) -> list[Claim[str]]:
        return self._claims(entry, self._date_of(entry)[0])

    def _lines_of(self, entry: Entry) -> list[int]:
        return [at for at in entry.lines if self._page.lengths[at] <= LONGEST_LINE][:_MOST_LINES]

    def _is_in_most(self, at: int) -> bool:
        return 2 * self._with_place[self._structure.layout.place(at)] > self._count

    def _is_in_box(self, entry: Entry, at: int) -> bool:
        start, end = self._page.boxes.ranges.get(entry.element, (0, 0))
        return start <= at < end

    def _is_subject(self, at: int) -> bool:
        """A thread's title may hold a date, or read like a name."""
        text = self._page.blocks[at].text.removeprefix("Re: ")
        return at == self._page.headline or any(text in title for title in self._page.titles)

    def _date_of(self, entry: Entry) -> tuple[int | None, date | None]:
        """Its line and its value. A header may also show when the writer joined, or the page's own date."""
        found = []
        for at in self._lines_of(entry):
            is_header = bool(self._structure.cue_at(at) & WHEN)
            shown = [] if self._is_subject(at) else dates_of(self._page, at, self._sources.spoken, is_header)
            for number, (readings, role) in enumerate(shown):
                if role in _OF_WRITING:
                    when = self._with_time(readings[0], at, number, len(shown))
                    rank = _RankOfDate(
                        self._is_in_most(at),
                        self._is_in_box(entry, at),
                        at < _start_of(entry),
                        isinstance(when, datetime),
                    )
                    found.append((rank, at, when if len(readings) == 1 else None))
        return max(found, key=lambda each: each[0])[1:] if found else (None, self._stated_date(entry))

    def _stated_date(self, entry: Entry) -> date | None:
        """An edited post may show only the date of the edit."""
        stated = cast(list[Element], _STATED_DATE(entry.element))
        return read_stamp(value_of(stated[0]), self._sources.spoken) if len(stated) == 1 else None

    def _with_time(self, day: date, at: int, number: int, count: int) -> date:
        """*day* is that *number* among the *count* dates of its line. Its time may have the next line to itself."""
        if isinstance(day, datetime):
            return day
        line, *following = self._page.blocks[at : at + 2]
        times = times_in(" ".join(line.pieces), self._sources.spoken)
        if not times and following and len(following[0].text) <= _LONGEST_TIME:
            times = times_in(following[0].text, self._sources.spoken)
        is_of_edit = count == 1 and role_in(line.text) is Role.UPDATED
        return datetime.combine(day, times[number]) if len(times) == count and not is_of_edit else day

    def _claims(self, entry: Entry, dated: int | None) -> list[Claim[str]]:
        claims: list[Claim[str]] = []
        ranks: dict[str, int] = {}
        edits = [at for at in self._lines_of(entry) if role_in(self._page.blocks[at].text) is Role.UPDATED]
        for at in self._lines_of(entry):
            standing = self._standing_of(entry, at, dated, edits)
            for name, evidence in self._names_in(at, entry.element, entry.blocks[0]):
                # Over the first post stands the page's own header, whose names are not counted.
                is_counted = self._is_in_most(at) or self._is_in_box(entry, at)
                rank = min(ranks.setdefault(name, len(ranks)), _MOST_COUNTED) if is_counted else None
                opens = at == dated and self._page.blocks[at].text.startswith(name)
                how = facts(opens_date_line=opens and not marked_name(self._page.blocks[at]))
                claims.append(Claim(name, name, {"claimed", f"name number {rank}", *how, *standing, *evidence}))
        if len({claim.key for claim in claims}) == 1:
            claims[0].evidence.add("only name")
        return claims

    def _standing_of(self, entry: Entry, at: int, dated: int | None, edits: list[int]) -> set[str]:
        block = self._page.blocks[at]
        evidence, apart = {f"block:{block.tag}"}, _REACH if dated is None else self._steps_between(at, dated)
        if dated is not None:
            evidence.add(f"{max(-_MOST_COUNTED, min(at - dated, _MOST_COUNTED))} lines from date")
            evidence.add(f"{min(apart, _MOST_COUNTED)} steps from date")
        return evidence | facts(
            under_message=at > _start_of(entry),
            just_over_message=at + 1 == _start_of(entry),
            outside_box=not self._is_in_box(entry, at),
            in_few_headers=not self._is_in_most(at),
            same_in_all=self._with_text[block.text] == self._count >= _SEVERAL,
            same_in_most=2 * self._with_text[block.text] > self._count >= _SEVERAL,
            by_edit=any(self._steps_between(at, each) < apart for each in edits if each != dated),
            subject=self._is_subject(at),
            line_of_author=self._structure.cue_at(at) & WHO,
            by_avatar="avatar" in block.label,
            quoted=self._structure.regions.is_quoted(at),
            sentence=block.text.endswith(_SENTENCE_END),
        )

    def _steps_between(self, one: int, other: int) -> int:
        """Up from one block to an element that holds the other too."""
        around = self._structure.layout.around
        holders = set(around(other, 2 * _REACH))
        return next((steps for steps, each in enumerate(around(one, _REACH)) if each in holders), _REACH)

    def _names_in(self, at: int, box: Element, first_line: int) -> Iterator[tuple[str, set[str]]]:
        """Each piece of the line, and each field of a piece."""
        block, pieces = self._page.blocks[at], list(texts_in(self._page.blocks[at]))
        over = self._page.blocks[at - 1].text if at else ""
        texts = [over if over.endswith((":", " by")) else "", *(text for text, _, _ in pieces), ""]
        marked = marked_name(block)
        for number, (text, owner, link) in enumerate(pieces):
            for part in self._fields_in(text):
                if name := as_name(part):
                    before, _, after = text.partition(name)
                    lead, trail = word_before(f"{texts[number]} {before}"), word_after(f"{after} {texts[number + 2]}")
                    how = facts(marked=name == marked, whole_piece=name == text, whole_line=name == block.text)
                    if name == part.strip(" :"):  # Otherwise a word such as "wrote" has marked it as a name.
                        how |= facts(label=self._is_label(name, f"{after}{texts[number + 2]}", at == first_line))
                    how |= {f"after {sense}" for sense in senses_in(f"{texts[number]} {before}"[-_LONGEST_LABEL:])}
                    how |= {f"before:{lead}", f"after:{trail}", *markup_of(owner, link, {box})}
                    if not _DAY.search(name):
                        yield name, how | link_evidence(link) | _shape_of(name)

    def _fields_in(self, text: str) -> list[str]:
        """No part of a date is a name."""
        parts = parts_beside_dates(_NUMBER_OF_POST.sub("", text), self._sources.spoken)
        return list(dict.fromkeys(field for part in parts for field in (part, *_BETWEEN_FIELDS.split(part))))

    def _is_label(self, name: str, following: str, opens_entry: bool) -> bool:
        """As "Posts:" or "Published". A writer may open an entry with a colon too, but not most entries."""
        if " " not in name and role_in(name):
            return True
        is_speaker = opens_entry and 0 < 2 * self._with_text[f"{name}:"] <= self._count
        return following.lstrip().startswith((":", "：")) and not is_speaker


def _start_of(entry: Entry) -> int:
    """That of its message, if it has one."""
    return entry.message[0] if entry.message else entry.blocks[-1] + 1


def _shape_of(name: str) -> set[str]:
    words = name.lower().split()
    return {f"{min(len(words), _MOST_COUNTED)} words", f"word:{words[0]}", f"word:{words[-1]}"} | facts(
        has_number=any(not any(map(str.isalpha, word)) for word in words), has_colon=":" in name
    )


def post_headers(sources: Sources) -> Headers:
    return sources.once(Headers, lambda: Headers(sources, sources.posts))


def opening_byline(sources: Sources) -> Byline:
    """Of a thread's first post."""
    if not (sources.is_thread and sources.posts):
        return Byline(None, None)
    return sources.once(opening_byline, lambda: post_headers(sources).byline_of(sources.posts[0]))
