"""A spider that gives a site's articles as they come."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, signals
from scrapy.http import Response

from ...crawl.dedupe import Gathered
from ...crawl.history import History
from ...crawl.origins import is_success
from ...history.addresses import address_of, is_on_web, key_of, site_in
from ...history.articles import Articles
from ...history.database import Database
from ..ledger import Ledger
from ..ledger.copies import stem_of
from ..ledger.rows import NOT_THERE, TO_WRITE, Fate, Row
from ..ledger.settle import Settlement
from .frontier import Lead
from .gate import lead_of
from .reader import Visit
from .revisits import NOT_MODIFIED
from .site import SiteSpider

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

_IS_RIVAL, _IS_SETTLED = "maintext_is_rival", "maintext_is_settled"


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
        if extraction is None:
            return
        if not (change := self._history.change_in(row.url, row.shown)):
            self.reporter.count_drop("unchanged", row.url)
            return
        keys = [f"article {key_of(row.url)} {len(row.shown.parts)}"]
        copied: list[str] = []
        drops_copies, is_settled = self.pipeline.settings.drop_duplicates, _IS_SETTLED in response.meta
        if drops_copies:
            async for result in self._fetch_canonical(row, response):
                yield result
            copied = [f"{site_in(row.url)} {key}" for key in extraction.body_keys]
            keys += copied[:1] + [f"{site_in(row.url)} {key}" for part in visit.parts for key in part.body_keys[:1]]
            keys.append(f"twins {key_of(stem_of(row.url))}")  # So the second knows whether the first was given.
        await reservations.hold(keys)
        if any(key in reservations.record for key in (keys[0], *copied)):  # Perhaps by another crawler.
            reservations.record.release(keys)
            self.reporter.count_drop("duplicate", row.url)
            return
        if not is_settled and (not self.is_sure_of(row) or (drops_copies and row.shown.is_borrowed)):
            reservations.record.release(keys)
            self._waiting[row.url] = lead_of(response.request).without_trail()
            return
        with reservations.releasing_on_error(keys):
            item = self.item_for(response)
        item = self.pipeline.filled(
            item, response.url, Gathered(row.url, extraction, keys), response, self._history, change
        )
        reservations.mark_last_as_prefilled()
        yield item

    def last_requests(self) -> Iterator[Request]:
        """An item needs its response. So one that had to wait, and has turned out to be due, is fetched again."""
        for row, fate, reason, _ in self.settled(is_whole=True).rulings if self._waiting else ():
            if not (lead := self._waiting.pop(row.url, None)):
                continue
            if fate in TO_WRITE:
                for request in self.requests_for(row.url, lead, self.parse_settled, meta={_IS_SETTLED: True}):
                    yield request.replace(dont_filter=True)
            elif reason == "duplicate":
                self.reporter.count_drop("duplicate", row.url)

    async def parse_settled(self, response: Response) -> AsyncIterator[Any]:
        earlier = self.ledger.row(address_of(response.url)).answer.shown
        visit = await self._reader.read(response, lead_of(response.request), is_start=True)
        if visit and visit.row.shows_article and earlier and earlier.is_like(visit.row.shown):
            async for result in self.results_for(visit, response):
                yield result

    async def _fetch_canonical(self, row: Row, response: Response) -> AsyncIterator[Any]:
        """An item cannot be taken back. So the address that the page names as its own is fetched first."""
        assert self.crawler.engine
        url, lead = row.shown.canonical, lead_of(response.request).without_trail()
        if not url or _IS_RIVAL in response.meta or site_in(url) != site_in(row.url) or not self.gate.is_in_scope(url):
            return
        for request in self.requests_for(url, lead, self.parse, meta={_IS_RIVAL: True}) if is_on_web(url) else ():
            try:
                answer = await self.crawler.engine.download_async(request)
            except Exception as error:  # It still has its own turn.
                error.__traceback__ = None
                continue
            if is_success(answer) or answer.status in (NOT_MODIFIED, *NOT_THERE):
                async for result in self.parse(answer):
                    yield result

    def _settle(self, reason: str) -> None:
        settlement = self.settled(is_whole=reason == "finished")
        if self.pipeline.history:
            self._note_fates(settlement, is_whole=reason == "finished")
        for site, cause in sorted(settlement.broken.items()):
            self.reporter.log(logging.ERROR, "%s is broken: %s", site, cause)
            self.reporter.count("history/broken")

    def _note_fates(self, settlement: Settlement, is_whole: bool) -> None:
        with self.ledger.database.transaction():
            for ruling in settlement.rulings:
                row, fate, cause, _ = ruling
                if fate == Fate.SAME and (row.shown != row.kept or row.was_troubled):
                    self.ledger.keep(row.url, row.shown)
                elif fate == Fate.GONE:
                    self.ledger.withdraw(ruling)
                    self.reporter.count("history/gone")
                elif fate == Fate.HELD:
                    self.logger.warning("%s no longer shows its article (%s)", row.url, cause)
                    self.reporter.count("history/held")
        if is_whole:
            self.ledger.note_troubles(settlement)
            self.ledger.forget_unmet()

    @cached_property
    def _waiting(self) -> dict[str, Lead]:
        return {}

    @cached_property
    def _history(self) -> History:
        """Without the user's own, a paused job still knows what it has given."""
        folder = self.settings["JOBDIR"]
        path = Path(folder, "maintext-ledger") if folder else None
        return self.pipeline.history or History(self.crawler, Articles(Database(path)))
