"""The item pipeline: a page goes in, an article comes out."""

from __future__ import annotations

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Self

from scrapy.exceptions import DropItem
from scrapy.http import Response

from ..body.fingerprint import fingerprint_of
from ..errors import MainTextError
from ..options import KINDS, Options
from ..page.inputs import meta_of
from ..settings import read_settings
from .decoding import DecodingMiddleware
from .extractor import Extractor
from .filling import Filler
from .further_pages import FurtherPages, Values
from .items import REMOVED, html_of, url_of, with_changes
from .origins import Origins
from .seen import Seen
from .stats import Reporter
from .waiting import InProgress

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

DOUBTFUL = 0.5
_SHORT_BODY = 1_000  # Characters. Different articles may show the same notice or teaser, so the title counts too.
_NONE_FILLED = (
    "No item was filled: %d had a URL, but no HTML and no response of that URL. Yield an item from the callback of "
    "its own page, or give it that page as %r, also when it is carried on to another request."
)


class MainTextPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._settings = read_settings(crawler.settings)
        self._crawler = crawler
        self._origins = Origins.of(crawler)
        self._reporter = Reporter(crawler)
        folder = Path(name) if (name := crawler.settings.get("JOBDIR")) else None
        self._extractor = Extractor(self._settings, folder, self._reporter)
        self._seen = Seen(folder and folder / "maintext-seen")
        self._further_pages = FurtherPages(crawler, self._seen, self._reporter)
        self._filler = Filler(self._settings, self._reporter)
        self._in_progress = InProgress()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def open_spider(self) -> None:
        await self._extractor.open(is_decoded=self._crawler.get_downloader_middleware(DecodingMiddleware) is not None)

    async def close_spider(self) -> None:
        await self._in_progress.end_of("items")  # `scrapy parse` does not wait for its items.
        self._extractor.close()
        self._seen.close()
        unmatched = self._reporter.counted("unmatched")
        if unmatched and not any(map(self._reporter.counted, ("extracted", "empty", "failed"))):
            self._reporter.log(logging.WARNING, _NONE_FILLED, unmatched, self._settings.html_field)

    async def process_item(self, item: Any) -> Any:
        url, html = url_of(item, self._settings.url_field), html_of(item, self._settings.html_field)
        options: Options | None = self._settings.domains.for_url(url)
        values: Values | None
        try:
            url, page, response = self._origins.page_of(item, url, html)
            if page is None:
                if url:
                    self._reporter.count("unmatched" if response is None else "error_pages")
                return item
            if (options := self._settings.options_for(url, meta_of(response))) is None:
                self._reporter.count("skipped")
                return item
            with self._in_progress.of("items"):
                values = await self._values(page, url, response, options)
        except Exception as error:
            self._report_failure(error, url)
            values = {}
        assert options is not None
        if values is None:
            self._drop(item, url, "later_page", "it is a part of its first page's item")
        if values:
            self._report_result(values, url)
        self._drop_if_unwanted(item, url, values, options)
        return self._filler.filled(item, values)

    async def _values(
        self, page: str | bytes | Response, url: str | None, response: Response | None, options: Options
    ) -> Values | None:
        first = partial(self._extractor.extract, page, url, options)
        if options.max_pages == 1 or url is None:
            return await first()

        async def later(fetched: Response) -> Values:
            return await self._extractor.extract(fetched, fetched.url, options)

        request = None if response is None else response.request
        return await self._further_pages.joined(url, first, later, request, options)

    def _report_failure(self, error: Exception, url: str | None) -> None:
        # A bad page needs one line. Anything else is a fault of ours, and gets its traceback.
        is_ours = not isinstance(error, MainTextError)
        self._reporter.log(logging.WARNING, "No article from %s: %s", url, str(error), traceback=is_ours)
        self._reporter.count("failed", url)
        self._reporter.count(f"failed/{type(error).__name__}")
        # Its frames hold the response in a cycle, and Scrapy stops downloading until a large one is freed.
        error.__traceback__ = None

    def _report_result(self, values: Values, url: str | None) -> None:
        if "kind" in values:
            self._reporter.count(f"kinds/{values['kind']}")
        if not values["text"]:
            self._reporter.log(logging.INFO, "No article found in %s", url)
            self._reporter.count("empty", url)
            return
        self._reporter.count("extracted")
        if values.get("confidence", 1) < DOUBTFUL:
            self._reporter.count("doubtful", url)

    def _drop_if_unwanted(self, item: Any, url: str | None, values: Values, options: Options) -> None:
        text, kind = values.get("text", ""), values.get("kind", "other")
        if options.kinds != KINDS and kind not in options.kinds:
            self._drop(item, url, "kind", f"its kind, {kind}, is not in MAINTEXT_KINDS")
        for name, value in {"min_length": len(text), "min_confidence": values.get("confidence", 0)}.items():
            if value < (least := getattr(options, name)):
                self._drop(item, url, name, f"{value} is under MAINTEXT_{name.upper()} ({least})")
        if self._settings.drop_duplicates and text:
            title = values.get("title") if len(text) < _SHORT_BODY else None
            if not self._seen.add(f"body {values.get('fingerprint') or fingerprint_of(text)} {title or ''}"):
                self._drop(item, url, "duplicate", "an earlier item has the same body")

    def _drop(self, item: Any, url: str | None, reason: str, message: str) -> NoReturn:
        self._reporter.count("dropped", url if reason.startswith("min_") else None)
        self._reporter.count(f"dropped/{reason}")
        # Scrapy logs a dropped item whole. A frozen one keeps its HTML, so is logged quietly.
        field = self._settings.html_field
        is_small = not html_of(item, field) or with_changes(item, {field: REMOVED}) is item
        raise DropItem(f"{url}: {message}", "INFO" if is_small else "DEBUG")
