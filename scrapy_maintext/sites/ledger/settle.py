"""Each address's fate. It is decided when the fetching is over, so the order of the answers cannot matter."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from ...history.addresses import key_of, site_in
from ...history.versions import Version
from .rows import Outcome, Row
from .twins import better_twin, is_markdown

USERS_CHOICES = "deny", "allow", "since"  # Reasons for which the user has an address skipped.
# Of an article's earlier text. With less it is taken for a notice or a teaser: in any case, or if more points to that.
_LEAST_SHARE, _LEAST_SHARE_IF_SUSPECT = 1 / 3, 2 / 3
_LEAST_BROKEN = 3  # Articles.
# Why a site is broken.
FAILING = "over half of the requests for its pages failed"
LOSING = "over half of its articles are held, failed or gone"
_OF_PAGES = Outcome.ARTICLE, Outcome.UNWANTED, Outcome.NO_ARTICLE, Outcome.LATER_PAGE, Outcome.FAILED
_MOST_HOPS = 30
_BodyOnSite = tuple[str, str | None]  # With its site.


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


class Ruling(NamedTuple):
    row: Row
    fate: Fate
    reason: str | None = None
    of: str | None = None  # The address that it copies, continues or moved to.

    @property
    def keeps_earlier(self) -> bool:
        """Whether the article of an earlier run stands in for one that this run could not get."""
        is_unasked = self.fate == Fate.SKIPPED and self.reason not in USERS_CHOICES
        return bool(self.row.kept) and not self.row.is_gone and (self.fate in (Fate.HELD, Fate.FAILED) or is_unasked)


class Settlement(NamedTuple):
    rulings: list[Ruling]
    broken: dict[str, str]  # Sites, each with the cause.


def settle(rows: Sequence[Row], *, is_whole: bool, drops_copies: bool = True, is_forced: bool = False) -> Settlement:
    """Unless the run *is_whole*, nothing is gone: it may stand at an address that was not reached."""
    rulings = {key_of(row.url): _by_itself(row) for row in rows}
    if not is_forced:
        _revise(rulings, _notices(rulings.values()))
        _revise(rulings, _shrunk_together(rulings.values()))
    if drops_copies:
        _revise(rulings, _copies(rulings.values(), is_forced))
        _revise(rulings, list(_twins(rulings)))
    _revise(rulings, (_followed(each, rulings) for each in rulings.values() if each.row.answer.target))
    _revise(rulings, _renamed(rulings.values()))
    if is_forced:
        _revise(rulings, (_accepted(each) for each in rulings.values() if each.fate == Fate.HELD))
    losing = set() if is_forced else _sites_losing_articles(rulings)
    failing = set() if is_forced else _failing_sites(rulings.values())
    for key, ruling in rulings.items():
        if ruling.fate in (Fate.CHANGED, Fate.GONE) and site_in(ruling.row.url) in losing:
            rulings[key] = ruling._replace(fate=Fate.HELD, reason=f"broken: {ruling.reason or ruling.fate}")
        elif ruling.fate == Fate.GONE and not is_whole:
            rulings[key] = ruling._replace(fate=Fate.HELD, reason="unconfirmed")
    return Settlement(list(rulings.values()), dict.fromkeys(failing, FAILING) | dict.fromkeys(losing, LOSING))


def doubt_of(row: Row) -> str | None:
    """Why the text that a known article's address now shows may not be that article."""
    kept, shown = row.kept, row.answer.shown
    if not kept or not shown or shown.size >= kept.size:
        return None
    if shown.is_partial:
        return "partial"
    if shown.is_paywalled and not kept.is_paywalled:
        return "paywalled"
    return (
        "shrunk" if _has_shrunk(row, _LEAST_SHARE if shown.title == kept.title else _LEAST_SHARE_IF_SUSPECT) else None
    )


def _has_shrunk(row: Row, share: float) -> bool:
    """Not where the user has just set a selector that cuts it."""
    kept, shown = row.kept, row.answer.shown
    if not kept or not shown or (shown.cut_by and kept.cut_by not in (None, shown.cut_by)):
        return False
    return shown.size < share * kept.size


def _revise(rulings: dict[str, Ruling], revised: Iterable[Ruling]) -> None:
    rulings.update({key_of(each.row.url): each for each in revised})


def _by_itself(row: Row) -> Ruling:
    outcome, reason, target, _ = row.answer
    if doubt := doubt_of(row):
        return Ruling(row, Fate.HELD, doubt)
    match outcome:
        case Outcome.ARTICLE:
            return _found(row)
        case Outcome.UNWANTED:
            return Ruling(row, Fate.DROPPED, reason)
        case Outcome.MISSING:
            return Ruling(row, Fate.GONE if row.kept else Fate.FAILED, reason)
        case Outcome.FAILED:
            return Ruling(row, Fate.FAILED, reason)
        case Outcome.SKIPPED:
            return Ruling(row, Fate.HELD if row.kept and reason in ("file", "pdf") else Fate.SKIPPED, reason)
    return Ruling(row, Fate.HELD if row.kept else Fate.DROPPED, reason, target)


def _found(row: Row) -> Ruling:
    fate = Fate.SAME if row.is_same else Fate.CHANGED if row.kept else Fate.NEW
    return Ruling(row, fate, "partial" if _shown(row).is_partial else None)


def _accepted(held: Ruling) -> Ruling:
    return (
        _found(held.row)
        if held.row.answer.outcome == Outcome.ARTICLE and not held.of
        else held._replace(fate=Fate.GONE)
    )


def _notices(rulings: Iterable[Ruling]) -> Iterator[Ruling]:
    """Articles that differed and now all show one text, such as that of a paywall."""
    for alike in _by_body(each for each in rulings if each.fate == Fate.CHANGED).values():
        if len({each.row.kept.body for each in alike if each.row.kept}) > 1:
            yield from (Ruling(each.row, Fate.HELD, "notice") for each in alike)


def _shrunk_together(rulings: Collection[Ruling]) -> Iterator[Ruling]:
    """An author cuts one article. What cuts most of them at once is a paywall or a fault."""
    known = [each for each in rulings if each.row.kept and each.row.answer.shown]
    shrunk = [each for each in known if _has_shrunk(each.row, _LEAST_SHARE_IF_SUSPECT)]
    sites = _sites_with_most(shrunk, known)
    for each in shrunk:
        if each.fate == Fate.CHANGED and site_in(each.row.url) in sites:
            yield Ruling(each.row, Fate.HELD, "shrunk")


def _copies(rulings: Iterable[Ruling], is_forced: bool) -> Iterator[Ruling]:
    """Of a site's addresses with one body, the best gives the article."""
    rulings = list(rulings)
    groups = _by_body(each for each in rulings if each.fate in FOUND)
    best = {body: _best_of(alike, is_forced) for body, alike in groups.items()}
    # One page of a story may stand alone at another address.
    stories: dict[_BodyOnSite, Row] = {
        (site, part): row for (site, _), row in best.items() for part in _shown(row).parts
    }
    standing = {} if is_forced else _standing(rulings)
    for (site, body), alike in groups.items():
        original = stories.get((site, body)) or best[site, body]
        if not original.kept:
            rivals = (standing.get((site, each)) for each in _bodies_of(_shown(original)))
            original = next(filter(None, rivals), original)
        for row in (each.row for each in alike):
            if original is not row and not row.kept:
                yield Ruling(row, Fate.DROPPED, "duplicate", original.url)
            elif original is not row:
                yield Ruling(row, Fate.GONE if _lives_on(row, original) else Fate.HELD, "duplicate", original.url)


def _twins(rulings: dict[str, Ruling]) -> Iterator[Ruling]:
    def row_at(url: str) -> Row | None:
        ruling = rulings.get(key_of(url))
        return ruling and ruling.row

    for row, fate, _, _ in rulings.values() if any(is_markdown(each.row.url) for each in rulings.values()) else ():
        if fate in FOUND and (twin := better_twin(row, row_at)):
            yield Ruling(row, Fate.GONE if row.kept else Fate.DROPPED, "duplicate", twin.url)


def _standing(rulings: Iterable[Ruling]) -> dict[_BodyOnSite, Row]:
    """An article that is held, or has failed, keeps its place against its copies."""
    rows = (each.row for each in rulings if each.keeps_earlier and not each.row.answer.target)
    versions = ((row, version) for row in rows for version in (row.kept, row.answer.shown) if version)
    return {(site_in(row.url), body): row for row, version in versions for body in _bodies_of(version)}


def _bodies_of(version: Version) -> list[str | None]:
    return [version.body, *version.parts]


def _best_of(alike: list[Ruling], is_forced: bool) -> Row:
    named = {key_of(canonical) for each in alike if (canonical := _shown(each.row).canonical)}

    def rank(row: Row) -> tuple[object, ...]:
        is_known = bool(row.kept) and not row.is_gone and not is_forced
        key = key_of(row.url)
        return _shown(row).is_borrowed, key not in named, not (is_known and row.is_same), not is_known, len(key), key

    return min((each.row for each in alike), key=rank)


def _followed(ruling: Ruling, rulings: dict[str, Ruling]) -> Ruling:
    """An address that redirects, or is a later page, shares the fate of the one that it leads to."""
    row, end = ruling.row, ruling
    outcomes: list[Outcome] = []
    while end.row.answer.target and len(outcomes) < _MOST_HOPS:
        outcomes.append(end.row.answer.outcome)
        if not (following := rulings.get(key_of(end.row.answer.target))):
            return ruling._replace(of=end.row.answer.target)
        end = following
    if end.reason == "duplicate" and end.of:
        end = rulings[key_of(end.of)]
    is_for_good = Outcome.REDIRECTED not in outcomes
    if not row.kept:
        return ruling._replace(of=end.row.url)
    if end.fate in FOUND and (is_for_good or _lives_on(row, end.row)):
        return Ruling(row, Fate.GONE, ruling.reason, end.row.url)
    if end.row.answer.outcome == Outcome.MISSING and is_for_good:
        return Ruling(row, Fate.GONE, end.reason)
    if end.fate == Fate.FAILED:
        return Ruling(row, Fate.FAILED, end.reason, end.row.url)
    return ruling._replace(of=end.row.url)


def _renamed(rulings: Iterable[Ruling]) -> Iterator[Ruling]:
    """Articles that are gone from one address and, with no redirect, stand at another."""
    rulings = list(rulings)
    groups = _by_body(each for each in rulings if each.fate in FOUND)
    for each in rulings:
        if each.fate == Fate.GONE and not each.of and each.row.kept:
            for found in groups.get((site_in(each.row.url), each.row.kept.body), [])[:1]:
                yield each._replace(of=found.row.url)


def _failing_sites(rulings: Iterable[Ruling]) -> set[str]:
    """Dead links do not count either way, since any site has them."""
    asked = [ruling for ruling in rulings if ruling.row.answer.outcome in _OF_PAGES and ruling.reason != "list"]
    return _sites_with_most((ruling for ruling in asked if ruling.row.answer.outcome == Outcome.FAILED), asked)


def _sites_losing_articles(rulings: dict[str, Ruling]) -> set[str]:
    def is_troubled(ruling: Ruling) -> bool:
        if ruling.fate == Fate.GONE:
            return not (ruling.of and _lives_on(ruling.row, rulings[key_of(ruling.of)].row))
        return ruling.fate in (Fate.HELD, Fate.FAILED)

    known = [each for each in rulings.values() if each.row.kept and not each.row.is_gone and each.fate != Fate.SKIPPED]
    return _sites_with_most(filter(is_troubled, known), known)


def _sites_with_most(some: Iterable[Ruling], known: Iterable[Ruling]) -> set[str]:
    counts, totals = (Counter(site_in(each.row.url) for each in rulings) for rulings in (some, known))
    return {site for site, count in counts.items() if count >= _LEAST_BROKEN and 2 * count > totals[site]}


def _lives_on(known: Row, other: Row) -> bool:
    """Whether *other* shows the article that the output has of *known*, perhaps edited."""
    kept, shown = known.kept, other.answer.shown
    if not kept or not shown:
        return False
    if kept.body in _bodies_of(shown) or kept.digest == shown.digest:
        return True
    canonical = known.answer.shown and known.answer.shown.canonical
    is_named = canonical and key_of(canonical) == key_of(other.url)
    is_own_article = other.kept is not None and other.kept.body != kept.body
    return bool(kept.title and kept.title == shown.title and (is_named or not is_own_article))


def _by_body(rulings: Iterable[Ruling]) -> dict[_BodyOnSite, list[Ruling]]:
    groups = defaultdict(list)
    for each in rulings:
        groups[site_in(each.row.url), _shown(each.row).body].append(each)
    return groups


def _shown(row: Row) -> Version:
    assert row.answer.shown
    return row.answer.shown
