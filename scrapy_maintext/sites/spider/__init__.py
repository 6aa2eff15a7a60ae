"""A spider that gives a site's articles as they come."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scrapy import signals
from scrapy.http import Response

from ...crawl.dedupe import Gathered
from ...crawl.history import History
from ...crawl.origins import is_success
from ...history.addresses import is_on_web, key_of, site_in
from ...history.articles import Articles
from ...history.database import Database
from ..ledger import Ledger
from ..ledger.rows import NOT_THERE, Outcome, Row
from ..ledger.settle import Fate, Ruling, doubt_of, settle
from ..ledger.twins import better_twin, stem_of
from .gate import lead_of
from .reader import Visit
from .revisits import NOT_MODIFIED
from .site import SiteSpider

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

_IS_RIVAL = "maintext_is_rival"
_HAS_LEFT = Outcome.MISSING, Outcome.MOVED


class ArticleSpider(SiteSpider):
    """Set `start_urls`. Each is a page, a sitemap or a feed."""

    @classmethod
    def from_crawler(cls, crawler: Crawler, *arguments: Any, **named: Any) -> Self:
        spider = super().from_crawler(crawler, *arguments, **named)
        crawler.signals.connect(spider._settle, signals.spider_closed)
        return spider

    def item_for(self, response: Response) -> Any:
        """It is filled as the pipeline would fill it."""
        return {self.pipeline.settings.url_field: response.url}

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self._history.articles.database)

    async def results_for(self, visit: Visit, response: Response) -> AsyncIterator[Any]:
        row, extraction, reservations = visit.row, visit.extraction, self.pipeline.reservations
        if extraction is None or not row.answer.shown or doubt_of(row):
            return
        if not (change := self._history.change_in(row.url, row.answer.shown)):
            self.reporter.count_drop("unchanged", row.url)
            return
        keys = [f"article {key_of(row.url)} {len(row.answer.shown.parts)}"]
        copied: list[str] = []
        if self.pipeline.settings.drop_duplicates:
            async for result in self._fetch_rivals(row, response):
                yield result
            copied = [f"{site_in(row.url)} {key}" for key in extraction.body_keys]
            keys += copied[:1] + [f"{site_in(row.url)} {key}" for part in visit.parts for key in part.body_keys[:1]]
            keys.append(f"twins {key_of(stem_of(row.url))}")  # So the second knows whether the first was given.
        await reservations.hold(keys)
        if self._yields_to_rival(row) or any(key in reservations.record for key in (keys[0], *copied)):
            reservations.record.release(keys)
            self.reporter.count_drop("duplicate", row.url)
            return
        with reservations.releasing_on_error(keys):
            item = self.item_for(response)
        item = self.pipeline.filled(
            item, response.url, Gathered(row.url, extraction, keys), response, self._history, change
        )
        reservations.expect_last()
        yield item

    async def _fetch_rivals(self, row: Row, response: Response) -> AsyncIterator[Any]:
        """An item cannot be taken back. So an address with a better claim to the article is fetched first."""
        assert self.crawler.engine
        lead = lead_of(response.request).afresh()
        for url in () if response.meta.get(_IS_RIVAL) else self._rivals_of(row):
            for request in self.requests_for(url, lead, self.parse, meta={_IS_RIVAL: True}):
                try:
                    answer = await self.crawler.engine.download_async(request)
                except Exception as error:  # It still has its own turn.
                    error.__traceback__ = None
                    continue
                if is_success(answer) or answer.status in (NOT_MODIFIED, *NOT_THERE):
                    async for result in self.parse(answer):
                        yield result

    def _rivals_of(self, row: Row) -> list[str]:
        """Its canonical address, and for a new one those from which earlier crawls gave its body."""
        assert row.answer.shown
        canonical = row.answer.shown.canonical
        urls = [canonical] if canonical and is_on_web(canonical) and self.gate.is_in_scope(canonical) else []
        urls += [] if row.kept else [each.url for each in self.ledger.keepers_of(row.answer.shown.body)]
        return [url for url in urls if site_in(url) == site_in(row.url) and key_of(url) != key_of(row.url)]

    def _yields_to_rival(self, row: Row) -> bool:
        assert row.answer.shown
        body = row.answer.shown.body
        for rival in map(self.ledger.row, self._rivals_of(row)) if self.pipeline.settings.drop_duplicates else ():
            outcome, _, _, shown = rival.answer
            if outcome == Outcome.ARTICLE and shown:
                if shown.body == body and (rival.is_same or shown.canonical is None):
                    return True
            elif rival.kept and rival.kept.body == body and outcome not in _HAS_LEFT:
                return True
        return self.pipeline.settings.drop_duplicates and better_twin(row, self._as_given) is not None

    def _as_given(self, url: str) -> Row:
        row = self.ledger.row(url)
        return row._replace(kept=row.kept or self.ledger.given(url)) if row.answer.shown else row

    def _settle(self, reason: str) -> None:
        drops_copies = self.pipeline.settings.drop_duplicates
        rulings, broken = settle(self.ledger.rows(), is_whole=reason == "finished", drops_copies=drops_copies)
        if self.pipeline.history:
            self._note_fates(rulings, is_whole=reason == "finished")
        for site, cause in sorted(broken.items()):
            self.reporter.log(logging.ERROR, "%s is broken: %s", site, cause)
            self.reporter.count("history/broken")

    def _note_fates(self, rulings: list[Ruling], is_whole: bool) -> None:
        with self.ledger.database.transaction():
            for row, fate, cause, _ in rulings:
                if fate == Fate.SAME and row.answer.shown and row.answer.shown != row.kept:
                    self.ledger.keep(row.url, row.answer.shown)
                elif fate == Fate.GONE:
                    self.ledger.forget(row.url)
                    self.reporter.count("history/gone")
                elif fate == Fate.HELD:
                    self.logger.warning("%s no longer shows its article (%s)", row.url, cause)
                    self.reporter.count("history/held")
        if is_whole:
            self.ledger.forget_unmet()

    @cached_property
    def _history(self) -> History:
        """Without the user's own, a paused job still knows what it has given."""
        folder = self.settings["JOBDIR"]
        path = Path(folder, "maintext-ledger") if folder else None
        return self.pipeline.history or History(self.crawler, Articles(Database(path)))
