"""The item pipeline: a page goes in, an article comes out."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

from scrapy.exceptions import DropItem
from scrapy.http import Response, TextResponse

from ..errors import MainTextError
from ..options import Options
from ..page.domains import site_of
from .decoding import DecodingMiddleware
from .extractor import Extractor
from .items import REMOVED, can_hold, html_of, is_unset, url_of, with_changes
from .job import Outcome
from .origins import Origins, names
from .settings import read_settings

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

BODIES = "text", "markdown", "html"
DOUBTFUL = 0.5
_MOST_SITES_IN_STATS = 500


class MainTextPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._settings = read_settings(crawler.settings)
        self._origins = Origins.of(crawler)
        self._extractor = Extractor(self._settings, crawler.settings.get("JOBDIR"))
        self._decoder: DecodingMiddleware | None = DecodingMiddleware(crawler)  # Unless the crawl has its own.
        self._crawler = crawler
        self._outcomes: WeakKeyDictionary[Response, Outcome] = WeakKeyDictionary()  # For a page's further items.
        self._unfit_classes: set[type] = set()
        self._troubled_sites: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        if self._crawler.get_downloader_middleware(DecodingMiddleware):
            self._decoder = None

    def close_spider(self) -> None:
        self._extractor.close()

    async def process_item(self, item: Any) -> Any:
        settings = self._settings
        url, html = url_of(item, settings.url_field), html_of(item, settings.html_field)
        options: Options | None = settings.domains.for_url(url)
        try:
            response = html if isinstance(html, Response) else self._origins.find(item, url, html)
            if response is not None and (names(url, response) or (url is None and html is not None)):
                url, html = response.url, response if _is_all_of(html, response) else html
            if html is None:
                return item
            if (options := settings.options_for(url, None if response is None else response.request)) is None:
                self._count("skipped")
                return item
            values = (await self._outcome(html, url, options)).values
        except Exception as error:
            # A bad page needs one line. Anything else is a fault of ours, and gets its traceback.
            logger.warning("No article from %s: %s", url, error, exc_info=not isinstance(error, MainTextError))
            self._count("failed", url)
            self._count(f"failed/{type(error).__name__}")
            # Its frames hold the response in a cycle, and Scrapy stops downloading until a large one is freed.
            error.__traceback__, values = None, {}
        else:
            self._count_result(values, url)
        assert options is not None
        self._drop_if_short(item, url, values, options)
        return self._filled(item, values if values.get("text") else {})

    async def _outcome(self, html: str | bytes | Response, url: str | None, options: Options) -> Outcome:
        response = html if isinstance(html, Response) else None
        if response is not None and response in self._outcomes:
            return self._outcomes[response]
        if isinstance(html, Response):
            decoded = self._decoder.process_response(html.request, html) if self._decoder else html
            html = decoded.text if isinstance(decoded, TextResponse) else decoded.body
        outcome = await self._extractor.extract(html, url, options, tuple(self._settings.fields))
        for attribute, failure in outcome.failures.items():
            logger.warning("No %s for %s: %s", attribute, url, failure)
            self._count(f"attribute_failed/{attribute}", url)
        if outcome.selector_missed:
            self._count("selector_missed", url)
        if response is not None:
            self._outcomes[response] = outcome
        return outcome

    def _filled(self, item: Any, values: dict[str, Any]) -> Any:
        settings = self._settings
        fields = {name: field for name, field in settings.fields.items() if can_hold(item, field)}
        changes: dict[str, Any] = {}
        if (
            self._holds_body(item, fields)
            and self._has_body(values)
            and not settings.keep_html
            and html_of(item, settings.html_field)
        ):
            changes[settings.html_field] = REMOVED
        for name, field in fields.items():
            if field in changes or is_unset(item, field):
                empty = "" if name in BODIES else 0.0 if name == "confidence" else None
                changes[field] = list(values.get(name, ())) if name == "authors" else values.get(name, empty)
        return with_changes(item, changes)

    def _has_body(self, values: dict[str, Any]) -> bool:
        return bool(values) and all(name in values for name in self._settings.fields if name in BODIES)

    def _holds_body(self, item: Any, fields: dict[str, str]) -> bool:
        wanted = [field for name, field in self._settings.fields.items() if name in BODIES]
        if not wanted or any(name in fields for name in BODIES):
            return True
        if type(item) not in self._unfit_classes:
            self._unfit_classes.add(type(item))
            message = "%s has no field %r for the body, so its items keep their HTML. Add it, or set MAINTEXT_FIELDS."
            logger.error(message, type(item).__name__, wanted[0])
        return False

    def _drop_if_short(self, item: Any, url: str | None, values: dict[str, Any], options: Options) -> None:
        found = {"min_length": len(values.get("text", "")), "min_confidence": values.get("confidence", 0)}
        for name, value in found.items():
            if value < (least := getattr(options, name)):
                self._count("dropped", url)
                # Scrapy logs a dropped item whole. A frozen one keeps its HTML, so is logged quietly.
                field = self._settings.html_field
                is_small = not html_of(item, field) or with_changes(item, {field: REMOVED}) is item
                raise DropItem(
                    f"{url}: {value} is under MAINTEXT_{name.upper()} ({least})", "INFO" if is_small else "DEBUG"
                )

    def _count_result(self, values: dict[str, Any], url: str | None) -> None:
        if not values["text"]:
            logger.info("No article found in %s", url)
            self._count("empty", url)
            return
        self._count("extracted")
        if values.get("confidence", 1) < DOUBTFUL:
            self._count("doubtful", url)

    def _count(self, name: str, url: str | None = None) -> None:
        """Trouble, which comes with its *url*, is also counted by site."""
        assert self._crawler.stats
        self._crawler.stats.inc_value(f"maintext/{name}")
        if (site := site_of(url)) and (
            site in self._troubled_sites or len(self._troubled_sites) < _MOST_SITES_IN_STATS
        ):
            self._troubled_sites.add(site)
            self._crawler.stats.inc_value(f"maintext/sites/{site}/{name}")


def _is_all_of(html: object, response: Response) -> bool:
    """If so the response is the better source: it has the bytes and their labels."""
    return html is None or html == (getattr(response, "text", None) if isinstance(html, str) else response.body)
