"""The item pipeline: a page goes in, an article comes out."""

from __future__ import annotations

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Self

from scrapy import signals
from scrapy.http import Response

from ..errors import MainTextError
from ..options import Options
from ..page.inputs import Input, meta_of
from ..settings import read_settings
from ..wanted import Unwanted, body_keys, check_wanted
from .claims import Claims, OwnDrop
from .decoding import DecodingMiddleware
from .extractor import Extractor
from .filling import Filler
from .further_pages import FurtherPages
from .history import History, HistoryError
from .items import REMOVED, can_hold, html_of, url_of, with_changes
from .once import Once, Taken
from .origins import Origins
from .sampler import Sampler
from .seen import record_for
from .stats import Reporter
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
        self._claims = Claims(crawler, record_for(crawler, folder), self.settings.url_field)
        pages = FurtherPages(crawler, self.extractor, self._claims.record, self._reporter)
        self._once = Once(self._claims, self.extractor, pages, self._reporter, self.settings.drop_duplicates)
        self._filler = Filler(self.settings, self._reporter)
        self._sampler = Sampler(self.settings, self._reporter) if self.settings.samples else None
        self.history = History(Path(self.settings.history)) if self.settings.history else None
        if self.history:
            crawler.signals.connect(self.history.close, signals.engine_stopped)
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
        self._claims.close()
        if self._sampler:
            self._sampler.close()
        unmatched = self._reporter.counted("unmatched")
        if unmatched and not any(map(self._reporter.counted, ("extracted", "empty", "failed"))):
            self._reporter.log(logging.WARNING, _NONE_FILLED, unmatched, self.settings.html_field)

    async def process_item(self, item: Any) -> Any:
        self._in_progress += 1
        try:
            return await self._processed(item)
        except Unwanted as unwanted:
            self._drop(item, unwanted)
        finally:
            self._in_progress -= 1

    async def _processed(self, item: Any) -> Any:
        url, html = url_of(item, self.settings.url_field), html_of(item, self.settings.html_field)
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
            taken = await self._taken(self.extractor.input_of(page, url, options), response, options)
        except Unwanted:
            raise
        except Exception as error:
            self._report_failure(error, url)
            check_wanted({}, options)
            return self._filler.filled(item, {})
        return self._filled(item, url, taken, response)

    async def _taken(self, given: Input, response: Response | None, options: Options) -> Taken:
        try:
            taken = await self._once.take(given, response, options)
        except Unwanted as unwanted:
            if self._sampler:
                self._sampler.offer(given, options, unwanted.values, dropped=str(unwanted))
            raise
        if self._sampler:
            self._sampler.offer(given, options, taken.values)
        return taken

    def _filled(self, item: Any, url: str | None, taken: Taken, response: Response | None) -> Any:
        remember = None
        with self._claims.releasing_on_error(taken.keys):
            changes = {}
            if self.history and taken.url and taken.values["text"]:
                change = self._change_in(self.history, taken.url, taken)
                changes = {"change": change} if can_hold(item, "change") else {}
                remember = partial(self._remember, self.history, taken.url, taken, change)
            if taken.url != url and url_of(item, self.settings.url_field):  # The spider reached a later page first.
                changes[self.settings.url_field] = taken.url or ""
            filled = self._filler.filled(item, taken.values)
            filled = with_changes(filled, changes) if changes else filled
        self._claims.settle_later(taken.keys, [item, filled], response, remember)
        return filled

    def _change_in(self, history: History, url: str, taken: Taken) -> str:
        change = history.change_in(url, taken.values)
        if change is None:
            self._claims.record.add(taken.keys)
            raise Unwanted("unchanged", "an earlier crawl gave it as it is")
        bodies = body_keys(taken.values) if change == "new" and self.settings.drop_duplicates else []
        if any(history.has_elsewhere(body, url) for body in bodies):
            raise Unwanted.duplicate()
        return change

    def _remember(self, history: History, url: str, taken: Taken, change: str) -> None:
        self._reporter.count(f"history/{change}")
        try:
            history.remember(url, taken.values, body_keys(taken.values)[0])
        except HistoryError as error:
            self._reporter.log(logging.ERROR, "%s will be given again: %s", url, str(error))
            self._reporter.count("history/failed")

    def _report_failure(self, error: Exception, url: str | None) -> None:
        # A bad page needs one line. Anything else is a fault of ours, and gets its traceback.
        is_ours = not isinstance(error, MainTextError)
        self._reporter.log(logging.WARNING, "No article from %s: %s", url, str(error), traceback=is_ours)
        self._reporter.count("failed", url)
        self._reporter.count(f"failed/{type(error).__name__}")
        # Its frames hold the response in a cycle, and Scrapy stops downloading until a large one is freed.
        error.__traceback__ = None

    def _drop(self, item: Any, unwanted: Unwanted) -> NoReturn:
        url, reason = url_of(item, self.settings.url_field), unwanted.reason
        self._reporter.count("dropped", url if reason.startswith("min_") else None)
        self._reporter.count(f"dropped/{reason}")
        unwanted.__traceback__ = None  # Its frames hold the response.
        # Scrapy logs a dropped item whole. A frozen one keeps its HTML, so is logged quietly.
        field = self.settings.html_field
        is_small = not html_of(item, field) or with_changes(item, {field: REMOVED}) is item
        raise OwnDrop(f"{url}: {unwanted}", "INFO" if is_small else "DEBUG") from None
