"""Which response an item came from.

Nothing here holds an item or a response: Scrapy stops downloading while too many are alive.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple
from urllib.parse import parse_qsl
from weakref import WeakKeyDictionary, WeakValueDictionary

from scrapy import signals
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware
from w3lib.url import safe_url_string

from ..errors import MainTextError
from ..page.urls import absolute_url
from ..read import meta_of
from ..settings import read_settings
from .items import url_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


_SUCCESS = range(200, 300)


class Origin(NamedTuple):
    url: str | None
    page: str | bytes | Response | None  # None for an item that is no page.
    response: Response | None  # With no page, this is one that failed.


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
        self.has_middleware = self.has_seen_item = False
        self.allowed_statuses: Container[int] = ()

    def page_of(self, item: Any, url: str | None, html: str | bytes | Response | None) -> Origin:
        response = html if isinstance(html, Response) else self._find(item, url, html)
        if response is None or not (names(url, response) or (url is None and html is not None)):
            return Origin(url, html, response if html is not None else None)
        if html is None and not self._was_allowed(response):
            return Origin(url, None, response)
        return Origin(response.url, response if _is_all_of(html, response) else html, response)

    def _was_allowed(self, response: Response) -> bool:
        """Otherwise the item is an errback's, and the response an error page."""
        meta = meta_of(response)
        allowed = meta.get("handle_httpstatus_list", self.allowed_statuses)
        return is_success(response) or bool(meta.get("handle_httpstatus_all")) or response.status in allowed

    def note(self, item: Any, url: str | None, response: Response) -> None:
        self._by_item[id(item), url] = response
        self._pending.setdefault(response, Counter()).update(all=1, naming=names(url, response))

    def _find(self, item: Any, url: str | None, html: object) -> Response | None:
        """An earlier pipeline may have replaced *item*, and then only its URL and HTML can tell."""
        if (response := self._by_item.pop((id(item), url), None)) is not None or url is None:
            return response
        if html is not None:
            wanted = _spelling(url)
            found = [response for response, urls in self._received.items() if wanted in urls]
            if len(found) > 1:
                found = [each for each in found if html in (each.body, getattr(each, "text", None))]
            return found[-1] if found else None
        candidates = [response for response, items in self._pending.items() if items["naming"]]
        if self.has_middleware and not self.has_seen_item:  # `scrapy parse` hands items to the pipelines itself.
            candidates = list(self._received)
        found = [response for response in candidates if names(url, response)]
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
    """Whether *url* is the address of *response* or one that led to it, less any of its query, or its canonical one."""
    if url is None or url == response.url:
        return url is not None
    wanted = _spelling(url)
    return any(_is_shortened(wanted, each) for each in _urls_of(response)) or wanted == _canonical_url(response)


def is_success(response: Response) -> bool:
    return response.status in _SUCCESS


def _is_shortened(url: str, whole: str) -> bool:
    (address, _, query), (whole_address, _, whole_query) = url.partition("?"), whole.partition("?")
    return address == whole_address and set(parse_qsl(query, True)) <= set(parse_qsl(whole_query, True))


_canonical_urls: WeakKeyDictionary[Response, str | None] = WeakKeyDictionary()  # A listing asks once for each link.


def _canonical_url(response: Response) -> str | None:
    if response not in _canonical_urls:
        stated = response.css("link[rel~=canonical]::attr(href)").get() if isinstance(response, HtmlResponse) else None
        absolute = absolute_url(stated, response.url)
        _canonical_urls[response] = absolute and _spelling(absolute)
    return _canonical_urls[response]


def _is_all_of(html: object, response: Response) -> bool:
    """If so the response is the better source: it has the bytes and their labels."""
    return html in (None, response) or html == (
        getattr(response, "text", None) if isinstance(html, str) else response.body
    )


def _urls_of(response: Response) -> set[str]:
    request = response.request
    earlier = (request.url, *request.meta.get("redirect_urls", ())) if request is not None else ()
    return {url.partition("#")[0] for url in (response.url, *earlier)}


def _spelling(url: str) -> str:
    try:
        return safe_url_string(url).partition("#")[0]
    except ValueError:
        return url


def _allowed_statuses(crawler: Crawler) -> Container[int]:
    """Those for which Scrapy calls the callback."""
    if crawler.settings.getbool("HTTPERROR_ALLOW_ALL"):
        return range(1_000)
    stated = getattr(crawler.spider, "handle_httpstatus_list", crawler.settings.getlist("HTTPERROR_ALLOWED_CODES"))
    return set(map(int, stated))


class MainTextSpiderMiddleware(BaseSpiderMiddleware):
    """Ties each item to its response, and so to the page and the request's options."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._origins = Origins.of(crawler)
        self._origins.has_middleware = True
        self._origins.allowed_statuses = _allowed_statuses(crawler)
        self._url_field = read_settings(crawler.settings).url_field

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        self._origins.has_seen_item = True
        if response is not None:
            self._origins.note(item, url_of(item, self._url_field), response)
        return item
