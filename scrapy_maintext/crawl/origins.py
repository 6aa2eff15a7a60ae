"""Which response an item came from.

Nothing here holds an item or a response: Scrapy stops downloading while too many are alive.
"""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from scrapy import signals
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware
from w3lib.url import safe_url_string

from ..errors import MainTextError
from .items import url_of
from .settings import read_settings

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response


class Origins:
    _of_crawler: ClassVar[WeakKeyDictionary[Crawler, Origins]] = WeakKeyDictionary()

    @classmethod
    def of(cls, crawler: Crawler) -> Origins:
        if crawler not in cls._of_crawler:
            origins = cls._of_crawler[crawler] = cls()
            crawler.signals.connect(origins._on_response, signals.response_received)
            for signal in signals.item_scraped, signals.item_dropped, signals.item_error:
                crawler.signals.connect(origins._on_item_done, signal)
        return cls._of_crawler[crawler]

    def __init__(self) -> None:
        # The URL is in the key because an item's id may be used again.
        self._by_item: WeakValueDictionary[tuple[int, str | None], Response] = WeakValueDictionary()
        self._received: WeakKeyDictionary[Response, set[str]] = WeakKeyDictionary()
        # For each response, its items that are in the pipelines: all of them, and those that name it.
        self._pending: WeakKeyDictionary[Response, Counter[str]] = WeakKeyDictionary()

    def note(self, item: Any, url: str | None, response: Response) -> None:
        self._by_item[id(item), url] = response
        self._pending.setdefault(response, Counter()).update(all=1, naming=names(url, response))

    def find(self, item: Any, url: str | None, html: object) -> Response | None:
        """An earlier pipeline may have replaced *item*, and then only its URL and HTML can tell."""
        if (response := self._by_item.pop((id(item), url), None)) is not None or url is None:
            return response
        if html is not None:
            wanted = _spelling(url)
            found = [response for response, urls in self._received.items() if wanted in urls]
            if len(found) > 1:
                found = [each for each in found if html in (each.body, getattr(each, "text", None))]
            return found[-1] if found else None
        found = [response for response, items in self._pending.items() if items["naming"] and names(url, response)]
        if len({response.body for response in found}) > 1:
            raise MainTextError("several responses have this URL; give the item its html")
        return found[-1] if found else None

    def _on_response(self, response: Response) -> None:
        self._received[response] = _urls_of(response)

    def _on_item_done(self, response: Any) -> None:
        if response is not None and (items := self._pending.get(response)):
            items["all"] -= 1
            if items["all"] <= 0:
                del self._pending[response]


def names(url: str | None, response: Response) -> bool:
    """Whether *url* is the address of *response*, or one that redirected to it."""
    return url is not None and (url == response.url or _spelling(url) in _urls_of(response))


def _urls_of(response: Response) -> set[str]:
    request = response.request
    earlier = (request.url, *request.meta.get("redirect_urls", ())) if request is not None else ()
    return {url.partition("#")[0] for url in (response.url, *earlier)}


def _spelling(url: str) -> str:
    try:
        return safe_url_string(url).partition("#")[0]
    except ValueError:
        return url


class MainTextSpiderMiddleware(BaseSpiderMiddleware):
    """Ties each item to its response, and so to the page and the request's options."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._origins = Origins.of(crawler)
        self._url_field = read_settings(crawler.settings).url_field

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if response is not None:
            self._origins.note(item, url_of(item, self._url_field), response)
        return item
