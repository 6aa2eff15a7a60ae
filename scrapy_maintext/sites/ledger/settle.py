"""Each address's fate. It is decided when the fetching is over, so the order of the answers cannot matter."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ...history.addresses import key_of, site_in
from ...history.claims import is_markdown
from ...history.versions import Version
from .breakage import LOSING, broken_sites
from .copies import Copies, twin_addresses
from .doubts import Texts, doubt_of
from .rows import FOUND, Fate, Outcome, Row, Ruling

_MOST_HOPS = 30


class Settlement(NamedTuple):
    rulings: list[Ruling]
    broken: dict[str, str]  # Sites, each with the cause.
    is_in_a_move: Callable[[Row], bool]  # Such a row must be written, whatever the limit.


def settle(
    rows: Sequence[Row],
    *,
    is_whole: bool,
    drops_copies: bool = True,
    is_forced: bool = False,
    accepts: Callable[[str], bool] = lambda url: False,
) -> Settlement:
    """Unless the run *is_whole*, nothing is gone: it may stand at an address that was not reached."""
    court = _Court(rows, Texts(rows, is_whole), lambda row: is_forced or accepts(row.url))
    if drops_copies:
        court.drop_copies(is_afresh=is_forced)
    court.follow_redirects()
    court.release_held()
    rulings = list(court.rulings.values())
    broken = {} if is_forced else broken_sites(rulings, court.is_excused)
    for at, ruling in enumerate(rulings):
        row, fate, reason, _ = ruling
        is_site_losing = broken.get(site_in(row.url)) == LOSING
        if fate in (Fate.CHANGED, Fate.GONE) and is_site_losing and not (row.is_given or accepts(row.url)):
            rulings[at] = ruling._replace(fate=Fate.HELD, reason=f"broken: {reason or fate}")
        elif fate == Fate.GONE and not is_whole:
            rulings[at] = ruling._replace(fate=Fate.HELD, reason="unconfirmed")
    return Settlement(_without_parking_pages(rulings), broken, court.texts.is_in_a_move)


class _Court:
    """It rules on each row by itself, and then revises that by what the other rows show."""

    def __init__(self, rows: Sequence[Row], texts: Texts, is_accepted: Callable[[Row], bool]) -> None:
        self.texts, self._is_accepted = texts, is_accepted
        self.rulings = {key_of(row.url): self._by_itself(row) for row in rows}

    def drop_copies(self, is_afresh: bool) -> None:
        """*is_afresh* gives no weight to where the output has an article now."""
        found = [ruling.row for ruling in self.rulings.values() if ruling.fate in FOUND]
        claimants = [row._replace(kept=None, was_withdrawn=False) for row in found] if is_afresh else found
        standing = [ruling.row for ruling in self.rulings.values() if self._keeps_its_place(ruling)]
        copies = _copies_among(claimants, standing)
        for row, claimant in zip(found, claimants, strict=True):
            if original := copies.original_of(claimant):
                fate = Fate.GONE if _lives_on(row, original.version) else Fate.HELD if row.kept else Fate.DROPPED
                self._revise([Ruling(row, fate, "duplicate", original.url)])

    def follow_redirects(self) -> None:
        self._revise([self._followed(ruling) for ruling in self.rulings.values() if ruling.row.answer.target])

    def release_held(self) -> None:
        """An address with no article is gone if its text has moved, it was gone before, or the user accepts that."""
        for ruling in list(self.rulings.values()):
            if ruling.fate not in (Fate.HELD, Fate.GONE):
                continue
            home = self.texts.moves.get(ruling.row.url)
            if home and (end := self._past_copy(self.rulings[key_of(home.url)])).fate in FOUND:
                self._revise([ruling._replace(fate=Fate.GONE, of=end.row.url)])
            elif ruling.fate == Fate.HELD and (ruling.row.is_gone or self._is_accepted(ruling.row)):
                self._revise([Ruling(ruling.row, Fate.GONE, ruling.reason)])

    def is_excused(self, ruling: Ruling) -> bool:
        """Whether what seems a loss is none."""
        if self._is_accepted(ruling.row) or self.texts.is_in_a_move(ruling.row):
            return ruling.fate != Fate.FAILED
        other = self.rulings.get(key_of(ruling.of)) if ruling.fate == Fate.GONE and ruling.of else None
        return other is not None and _lives_on(ruling.row, other.row.answer.shown)

    def _by_itself(self, row: Row) -> Ruling:
        outcome, reason, target, _ = row.answer
        if not self._is_accepted(row) and (doubt := doubt_of(row, self.texts)):
            return Ruling(row, Fate.HELD, doubt)
        match outcome:
            case Outcome.ARTICLE:
                fate = Fate.SAME if row.is_same else Fate.CHANGED if row.kept else Fate.NEW
                is_replaced = row.has_lost_text and not (self.texts.is_in_a_move(row) or self._is_accepted(row))
                return Ruling(row, fate, "partial" if row.shown.is_partial else "replaced" if is_replaced else None)
            case Outcome.UNWANTED:
                return Ruling(row, Fate.DROPPED, reason)
            case Outcome.MISSING if row.was_withdrawn:
                return Ruling(row, Fate.DROPPED, "withdrawn")
            case Outcome.MISSING:
                return Ruling(row, Fate.GONE if row.kept else Fate.FAILED, reason)
            case Outcome.FAILED:
                return Ruling(row, Fate.FAILED, reason)
            case Outcome.SKIPPED:
                return Ruling(row, Fate.HELD if row.kept and reason in ("file", "pdf") else Fate.SKIPPED, reason)
        return Ruling(row, Fate.HELD if row.kept else Fate.DROPPED, reason, target)

    def _keeps_its_place(self, ruling: Ruling) -> bool:
        row = ruling.row
        is_released = ruling.fate == Fate.HELD and (row.url in self.texts.moves or self._is_accepted(row))
        return ruling.keeps_earlier and not row.answer.target and not is_released

    def _followed(self, ruling: Ruling) -> Ruling:
        """An address that redirects, or is a later page, shares the fate of the one that it leads to."""
        row, end = ruling.row, ruling
        outcomes: list[Outcome] = []
        while end.row.answer.target and len(outcomes) < _MOST_HOPS:
            outcomes.append(end.row.answer.outcome)
            if not (following := self.rulings.get(key_of(end.row.answer.target))):
                return ruling._replace(of=end.row.answer.target)
            end = following
        end, is_for_good = self._past_copy(end), Outcome.REDIRECTED not in outcomes
        if row.kept and end.fate in FOUND and (is_for_good or _lives_on(row, end.row.shown)):
            return Ruling(row, Fate.GONE, ruling.reason, end.row.url)
        if row.kept and end.row.answer.outcome == Outcome.MISSING and is_for_good:
            return Ruling(row, Fate.GONE, end.reason)
        if row.kept and end.fate == Fate.FAILED:
            return Ruling(row, Fate.FAILED, end.reason, end.row.url)
        return ruling._replace(of=end.row.url)

    def _past_copy(self, ruling: Ruling) -> Ruling:
        return self.rulings[key_of(ruling.of)] if ruling.reason == "duplicate" and ruling.of else ruling

    def _revise(self, revised: Iterable[Ruling]) -> None:
        self.rulings.update({key_of(ruling.row.url): ruling for ruling in revised})


def _without_parking_pages(rulings: list[Ruling]) -> list[Ruling]:
    """A new page is no article if several articles are held because they redirect to it."""
    ends = Counter(ruling.of for ruling in rulings if ruling.fate == Fate.HELD and ruling.row.answer.target)
    return [
        Ruling(ruling.row, Fate.DROPPED, "redirect")
        if ruling.fate == Fate.NEW and ends[ruling.row.url] > 1 and not ruling.row.is_given
        else ruling
        for ruling in rulings
    ]


def _copies_among(found: Sequence[Row], standing: Sequence[Row]) -> Copies:
    by_body: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
    for row in found:
        for body in row.shown.bodies:
            by_body[site_in(row.url), body].append(row)
    for row in standing:  # With what it shows, so that a notice at a new address is its copy.
        for body in *(row.article.bodies if row.article else ()), *([row.shown.body] if row.shows_article else ()):
            by_body[site_in(row.url), body].append(row)
    rows = [*found, *standing]
    by_key = {key_of(row.url): row for row in rows} if any(is_markdown(row.url) for row in rows) else {}

    def rivals_of(row: Row) -> list[Row]:
        """Those with its whole text, or with its first page."""
        return [rival for body in row.shown.bodies[:2] for rival in by_body[site_in(row.url), body]]

    def twins_of(row: Row) -> list[Row]:
        return [by_key[key] for key in map(key_of, twin_addresses(row.url)) if key in by_key] if by_key else []

    return Copies(rivals_of, twins_of)


def _lives_on(row: Row, other: Version | None) -> bool:
    """Whether *other* is the article that the output has of *row*, perhaps edited."""
    kept = row.kept
    return bool(kept and other and (kept.is_mostly_in(other) or (kept.title and kept.title == other.title)))
