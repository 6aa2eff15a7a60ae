"""Which sites are broken. Only what has gone wrong in this run counts, so a site may retire its articles one by one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection

from ...history.addresses import site_in
from .rows import Fate, Outcome, Ruling

FAILING = "over half of the requests for its pages failed"
LOSING = "over half of its articles are held, failed, gone, replaced or far shorter"

_LEAST_BROKEN = 3  # Articles or pages.
_OF_PAGES = Outcome.ARTICLE, Outcome.UNWANTED, Outcome.NO_ARTICLE, Outcome.LATER_PAGE, Outcome.FAILED


def broken_sites(rulings: Collection[Ruling], is_excused: Callable[[Ruling], bool]) -> dict[str, str]:
    """Each with the cause. Dead links do not count either way, since any site has them."""
    news = [ruling for ruling in rulings if not (ruling.row.was_troubled and ruling.is_troubled)]
    pages = [ruling for ruling in news if ruling.row.answer.outcome in _OF_PAGES and ruling.reason != "list"]
    articles = [ruling for ruling in news if ruling.row.article and ruling.fate != Fate.SKIPPED]
    failing = _sites_where_most(pages, lambda ruling: ruling.row.answer.outcome == Outcome.FAILED)
    losing = _sites_where_most(articles, lambda ruling: _is_loss(ruling) and not is_excused(ruling))
    return dict.fromkeys(failing, FAILING) | dict.fromkeys(losing, LOSING)


def _is_loss(ruling: Ruling) -> bool:
    """An author cuts or rewrites one article. What does that to most at once is a paywall, a takeover or a fault."""
    if ruling.fate == Fate.CHANGED:
        return ruling.row.has_shrunk or ruling.row.has_lost_text
    return ruling.is_troubled or ruling.fate == Fate.GONE


def _sites_where_most(rulings: Collection[Ruling], holds: Callable[[Ruling], bool]) -> list[str]:
    totals = Counter(site_in(ruling.row.url) for ruling in rulings)
    counts = Counter(site_in(ruling.row.url) for ruling in rulings if holds(ruling))
    return [site for site, count in counts.items() if count >= _LEAST_BROKEN and 2 * count > totals[site]]
