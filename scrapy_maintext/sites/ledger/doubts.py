"""Is this still the article? That is told by how much of its text the page has, and where else that text stands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...history.addresses import key_of, site_in
from ...history.versions import Version
from .rows import Outcome, Row

_MOST_COMPARED = 10  # For each mark. Every page of a site may have one sentence.


class Texts:
    """Where the texts stand that have left their addresses, once all pages have answered."""

    def __init__(self, rows: Sequence[Row], is_whole: bool) -> None:
        left = [row for row in rows if row.has_lost_text]
        versions = (version for row in left for version in (row.article, row.answer.shown) if version)
        sought = {mark for version in versions for mark in version.marks}
        self._rows: dict[tuple[str, str], list[Row]] = defaultdict(list)  # By site and mark.
        for row in (*left, *(row for row in rows if not row.has_lost_text)) if sought else ():
            if row.shows_article and not row.shown.is_borrowed:
                for mark in sought.intersection(row.shown.marks):
                    self._rows[site_in(row.url), mark].append(row)
        moves = {row.url: home for row in left if (home := self._new_home_of(row))}
        self._in_a_move = {*moves, *(home.url for home in moves.values())}
        # Where pages have shifted, a text that is found nowhere may stand on a page that did not answer.
        self.unsure_sites = {site_in(home.url) for home in moves.values() if home.article}
        self.unsure_sites &= {site_in(row.url) for row in left if row.shows_article and row.url not in moves}
        if is_whole:
            self.unsure_sites &= {site_in(row.url) for row in rows if row.answer.outcome == Outcome.FAILED}
        self.moves = {url: home for url, home in moves.items() if site_in(url) not in self.unsure_sites}

    def is_in_a_move(self, row: Row) -> bool:
        """As when a new chapter shifts each numbered page by one."""
        return row.url in self._in_a_move

    def shows_notice(self, row: Row) -> bool:
        """Whether the address of another article shows much the same. An article that is the very same is a copy."""
        assert row.article
        earlier = (other.article for other in self._showing(row.shown, row) if other.article)
        return any(not (other.is_like(row.article) or other.body == row.shown.body) for other in earlier)

    def _new_home_of(self, row: Row) -> Row | None:
        """A copy that stood there all along is none, unless the site says that the article is gone."""
        assert row.article
        for other in self._showing(row.article, row):
            names_row = key_of(other.shown.canonical or "") == key_of(row.url)
            has_gained_it = other.has_lost_text if other.article else other.is_fresh and not names_row
            if has_gained_it or (row.answer.outcome == Outcome.MISSING and not other.article):
                return other
        return None

    def _showing(self, version: Version, row: Row) -> Iterator[Row]:
        for mark in version.marks:
            for other in self._rows.get((site_in(row.url), mark), [])[:_MOST_COMPARED]:
                if other is not row and version.is_like(other.shown):
                    yield other


def doubt_of(row: Row, texts: Texts | None = None) -> str | None:
    """Why the text that an article's address now shows may not be that article. A stream has no *texts* yet."""
    kept, shown = row.article, row.answer.shown
    if not kept or not shown or row.is_same or row.is_given:
        return None
    if shown.is_partial and shown.size < kept.size:
        return "partial"
    if shown.is_paywalled and not kept.is_paywalled and shown.size < kept.size:
        return "paywalled"
    if not row.has_lost_text:
        return None
    if texts is None or site_in(row.url) in texts.unsure_sites:
        return "unconfirmed"
    if texts.is_in_a_move(row):
        return None
    if row.has_shrunk:
        return "shrunk"
    return "notice" if texts.shows_notice(row) else None
