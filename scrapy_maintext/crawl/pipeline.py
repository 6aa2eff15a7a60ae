"""The item pipeline: a page goes in, an article comes out."""

from __future__ import annotations

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Self

from scrapy.http import Response

from ..filters import Unwanted, check_wanted
from ..history.articles import Articles
from ..history.database import Database
from ..history.versions import Version
from ..read import meta_of
from ..settings import read_settings
from .decoding import DecodingMiddleware
from .dedupe import Deduplicator, Gathered
from .extractor import Extractor
from .history import History, version_of
from .items import REMOVED, Filler, can_hold, html_of, url_of, with_changes
from .observer import Observer
from .origins import Origins
from .reservations import OwnDrop, Reservations
from .seen import seen_keys_for
from .stats import Reporter
from .stories import FurtherPages
from .waiting import sleep

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

_CLOSING_WAIT = 0.01  # Seconds.
_NONE_FILLED = (
    "No item was filled: %d had a URL, but no HTML and no response of that URL. Yield an item from the callback of "
    "its own page, or give it that page as %r, also when it is carried on to another request."
)


class MainTextPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.settings = read_settings(crawler.settings)
        self._crawler = crawler
        self._origins = Origins.of(crawler)
        self._reporter = Reporter(crawler)
        folder = Path(name) if (name := crawler.settings.get("JOBDIR")) else None
        self.extractor = Extractor(self.settings, folder, self._reporter)
        self.reservations = Reservations(crawler, seen_keys_for(crawler, folder), self.settings.url_field)
        pages = FurtherPages(crawler, self.extractor, self.reservations.record, self._reporter)
        self.observer = Observer(self.settings, self._reporter)
        self._deduplicator = Deduplicator(
            self.reservations, self.extractor, pages, self._reporter, self.settings.drop_duplicates, self.observer
        )
        self._filler = Filler(self.settings, self._reporter)
        history = self.settings.history
        self.history = History(crawler, Articles(Database(Path(history), locks=True))) if history else None
        self._in_progress = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def open_spider(self) -> None:
        await self.extractor.open(is_decoded=self._crawler.get_downloader_middleware(DecodingMiddleware) is not None)

    async def close_spider(self) -> None:
        while self._in_progress:  # `scrapy parse` does not wait for its items.
            await sleep(_CLOSING_WAIT)
        self.extractor.close()
        self.reservations.close()
        self.observer.close()
        if any(map(self._reporter.counted, ("extracted", "empty", "failed"))):
            return
        if unmatched := self._reporter.counted("unmatched"):
            self._reporter.log(logging.WARNING, _NONE_FILLED, unmatched, self.settings.html_field)
        self._filler.report_passed_classes()

    async def process_item(self, item: Any) -> Any:
        if self.reservations.take_prefilled_mark(item):
            return item
        self._in_progress += 1
        try:
            return await self._processed(item)
        except Unwanted as unwanted:
            self._drop(item, unwanted)
        finally:
            self._in_progress -= 1

    async def _processed(self, item: Any) -> Any:
        url, html = url_of(item, self.settings.url_field), html_of(item, self.settings.html_field)
        if html is None and self._filler.fits_nothing(item):  # Such as an author's, with the address of a profile.
            return item
        options = self.settings.domains.for_url(url)
        try:
            url, page, response = self._origins.page_of(item, url, html)
            if page is None:
                if url:
                    self._reporter.count("unmatched" if response is None else "error_pages")
                return item
            if (own_options := self.settings.options_for(url, meta_of(response))) is None:
                self._reporter.count("skipped")
                return item
            options = own_options
            gathered = await self._deduplicator.take(self.extractor.input_of(page, url, options), response, options)
        except Unwanted:
            raise
        except Exception as error:
            self._reporter.count_failure(error, url)
            check_wanted({}, options)
            return self._filler.filled(item, {})
        with self.reservations.releasing_on_error(gathered.keys):
            change = self._change_in(gathered)
        return self.filled(item, url, gathered, response, self.history, change)

    def filled(
        self,
        item: Any,
        url: str | None,
        gathered: Gathered,
        response: Response | None,
        history: History | None,
        change: str,
    ) -> Any:
        """What *gathered* holds counts as given once the item has passed every pipeline."""
        changes, remember = {}, None
        with self.reservations.releasing_on_error(gathered.keys):
            if history and gathered.url and change:
                remember = partial(
                    self._remember, history, gathered.url, version_of(gathered.url, gathered.extraction), change
                )
            if self.history and change and can_hold(item, "change"):
                changes["change"] = change
            if gathered.url != url and url_of(item, self.settings.url_field):  # The spider reached a later page first.
                changes[self.settings.url_field] = gathered.url or ""
            filled = self._filler.filled(item, gathered.extraction.values)
            filled = with_changes(filled, changes) if changes else filled
        self.reservations.hold_until_item_ends(gathered.keys, [item, filled], response, remember)
        return filled

    def _change_in(self, gathered: Gathered) -> str:
        if not (self.history and gathered.url and gathered.extraction.values["text"]):
            return ""
        version = version_of(gathered.url, gathered.extraction)
        change = self.history.change_in(gathered.url, version)
        if change is None:
            self.reservations.record.add(gathered.keys)
            raise Unwanted("unchanged", "an earlier crawl gave it as it is")
        if change == "new" and self.settings.drop_duplicates and self.history.is_copy(gathered.url, version):
            raise Unwanted.duplicate()
        return change

    def _remember(self, history: History, url: str, version: Version, change: str) -> None:
        history.note_given(url, version)
        if self.history:
            self._reporter.count(f"history/{change}")

    def _drop(self, item: Any, unwanted: Unwanted) -> NoReturn:
        url = url_of(item, self.settings.url_field)
        self._reporter.count_drop(unwanted.reason, url)
        unwanted.__traceback__ = None  # Its frames hold the response.
        # Scrapy logs a dropped item whole. A frozen one keeps its HTML, so is logged quietly.
        field = self.settings.html_field
        is_small = not html_of(item, field) or with_changes(item, {field: REMOVED}) is item
        raise OwnDrop(f"{url}: {unwanted}", "INFO" if is_small else "DEBUG") from None
