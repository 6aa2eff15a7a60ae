"""A spider that gives a site's articles. Scrapy's scheduler, robots.txt, AutoThrottle and retries do the work."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self
from urllib.parse import urljoin

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.settings import default_settings

from ...errors import MainTextError, OptionError
from ...metadata.page_numbers import untracked
from ...options import TO_READ
from ...page.outlinks import Outlinks
from ..addon import Addon, install
from ..pipeline import MainTextPipeline
from ..seen import Seen
from ..stats import Reporter
from .frontier import Frontier, Scope, is_waste
from .lists import listed_in, sitemaps_in
from .revisits import NOT_MODIFIED, Revisits

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

_DEFAULTS: dict[str, Any] = {
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 0,  # A 304 never lowers it, so any other would slow every re-crawl.
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 2,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "DOWNLOAD_MAXSIZE": 64 * 2**20,
    "MAINTEXT_KINDS": TO_READ,
    "MAINTEXT_MAX_PAGES": 10,
    "MAINTEXT_DROP_DUPLICATES": True,
}
_SCOPE, _FAMILY = "maintext_scope", "maintext_family"
_NOT_FOUND = 404
_FIRST, _LAST = 10, -10  # Priorities.
_MOST_FEEDS, _MOST_SITES = 3, 4  # The second is of those that are crawled at once.


class _Read(NamedTuple):
    links: Outlinks
    fingerprint: str | None  # Of an article alone.


class ArticleSpider(Spider):
    """Set `start_urls`. Each is a page, a sitemap or a feed."""

    name = "articles"
    allow: str | Sequence[str] = ()  # Regular expressions. Only an address that has one gives an item.
    deny: str | Sequence[str] = ()  # An address that has one is not fetched.
    stays_in_folder = True
    since: date | None = None  # What a sitemap says is older is not fetched from it.

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(_DEFAULTS, "addon")  # A project's own settings win.
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *arguments: Any, **named: Any) -> Self:
        Addon().update_settings(crawler.settings)
        install(crawler.settings, "DOWNLOADER_MIDDLEWARES", Turnstile, 90)
        spider = super().from_crawler(crawler, *arguments, **named)
        # Requests that wait in the downloader are past the frontier's reach, so it takes no more than can go out.
        at_once = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") * min(len(spider.start_urls), _MOST_SITES)
        crawler.settings.set("CONCURRENT_REQUESTS", at_once or crawler.settings["CONCURRENT_REQUESTS"], "addon")
        return spider

    def item_for(self, response: Response) -> Any:
        """The pipeline fills it."""
        return {self._pipeline.settings.url_field: response.url}

    async def start(self) -> AsyncIterator[Request]:
        self._patterns  # noqa: B018 - A bad one fails here, and not at each page.
        # A site may redirect its address to itself, to set a cookie. Only a lasting queue must not take it twice.
        is_lasting = self.settings["JOBDIR"] or self.settings["SCHEDULER"] != default_settings.SCHEDULER
        for url in [self.start_urls] if isinstance(self.start_urls, str) else self.start_urls:
            self._seen.add([url := url if "://" in url else f"https://{url}"])
            yield Request(url, self.parse_start, errback=self.start_failed, dont_filter=not is_lasting)

    async def parse_start(self, response: Response) -> AsyncIterator[Any]:
        if listed_in(response, self.since) is not None:
            for request in self.parse_list(response):
                yield request
            return
        self._seen.add([response.url])
        links = (await self._read(response)).links
        scope = response.meta[_SCOPE] = Scope.around(response.url, links.pages if self.stays_in_folder else None)
        # They come first, so that an article that has moved is known to be gone from where it was.
        for url in filter(scope.holds, self.revisits.articles()):
            for request in self._requests([url], scope, priority=_FIRST):
                yield request
        async for result in self.parse(response):
            yield result
        if (robots := urljoin(response.url, "/robots.txt")) in self.sitemaps_by_robots:
            for request in self._sitemap_requests(robots, self.sitemaps_by_robots[robots], scope):
                yield request
        else:
            yield self._list_request(robots, scope, self.parse_robots)
        for feed in [url for url in links.feeds if scope.is_on_site(url) and "comment" not in url][:_MOST_FEEDS]:
            yield self._list_request(feed, scope, self.parse_list)

    async def parse(self, response: Response, **arguments: Any) -> AsyncIterator[Any]:
        scope: Scope | None = response.meta.get(_SCOPE)
        if response.status == NOT_MODIFIED:
            is_article, links = self.revisits.recall(response)
        elif isinstance(response, HtmlResponse):
            read = await self._read(response)
            is_article = read.fingerprint is not None and read.fingerprint not in self._seen
            if read.fingerprint:
                self._seen.add([read.fingerprint])
            links = [url for url in map(untracked, read.links.pages) if scope and scope.holds(url)]
            self.revisits.expect(response, links, gives_item := self._is_allowed(response.url))
            if gives_item:
                yield self.item_for(response)
        else:
            return
        requests = list(self._requests(links, scope, found_on=None if is_article else response.url))
        is_fruitful = any(not request.meta[_FAMILY] for request in requests)
        self.frontier.note(response.meta.get(_FAMILY), is_article and self._is_allowed(response.url), is_fruitful)
        for request in requests:
            yield request

    def parse_robots(self, response: Response) -> Iterator[Request]:
        return self._sitemap_requests(response.url, sitemaps_in(response), response.meta[_SCOPE])

    def _sitemap_requests(self, robots: str, named: list[str], scope: Scope) -> Iterator[Request]:
        for url in list(filter(scope.is_on_site, named)) or [urljoin(robots, f"{scope.folder}sitemap.xml")]:
            yield self._list_request(url, scope, self.parse_list)

    def parse_list(self, response: Response) -> Iterator[Request]:
        """With no scope, it is one that the user gave: all that it lists is taken, and no more."""
        scope: Scope | None = response.meta.get(_SCOPE)
        pages, sitemaps = listed_in(response, self.since) or ((), ())
        for url in sitemaps:
            if scope is None or scope.is_on_site(url):
                yield self._list_request(url, scope, self.parse_list)
        yield from self._requests((url for url in map(untracked, pages) if not scope or scope.holds(url)), scope)

    def start_failed(self, failure: Any) -> None:
        response = getattr(failure.value, "response", None)
        cause = f"HTTP status {response.status}" if response else failure.getErrorMessage() or failure.type.__name__
        self.logger.error("Cannot start at %s: %s", failure.request.url, cause)
        self._reporter.count("start_failed")

    def page_failed(self, failure: Any) -> None:
        status = getattr(getattr(failure.value, "response", None), "status", None)
        is_refused = status is None and failure.check(IgnoreRequest)
        if status == _NOT_FOUND:
            self.frontier.note(failure.request.meta.get(_FAMILY), is_article=False, leads_to_new=False)
        if not is_refused:
            self._reporter.count(f"unfetched/{status or failure.type.__name__}")
            self.logger.info("Cannot fetch %s: %s", failure.request.url, status or failure.getErrorMessage())

    def admits(self, request: Request) -> bool:
        """Of a request that is about to go out, perhaps after a redirect."""
        if _FAMILY not in request.meta:
            return True
        scope, url = request.meta[_SCOPE], request.url
        is_astray = "redirect_urls" in request.meta and (self._is_denied(url) or (scope and not scope.is_on_site(url)))
        return not is_astray and not self.frontier.is_spent(request.meta[_FAMILY])

    async def _read(self, response: Response) -> _Read:
        """The pipeline keeps the result for this response's item, and reports a failure then."""
        extractor, options = self._pipeline.extractor, self._pipeline.settings.options_for(response.url, response.meta)
        options = options or self._pipeline.settings.domains.for_url(response.url)
        try:
            values = await extractor.extract(extractor.input_of(response, response.url, options), options, response)
        except MainTextError:
            values = {}
        is_article = values.get("kind") in options.kinds and values["kind"] != "listing"
        return _Read(values.get("_outlinks", Outlinks([], [])), values.get("fingerprint") if is_article else None)

    def _requests(
        self, urls: Iterable[str], scope: Scope | None, found_on: str | None = None, priority: int = 0
    ) -> Iterator[Request]:
        for url in urls:
            if url in self._seen or self._is_denied(url) or (scope and not priority and is_waste(url)):
                continue
            self._seen.add([url])
            is_allowed = self._is_allowed(url)
            family = self.frontier.family_of(url, found_on, is_allowed) if scope and not priority else None
            if scope or is_allowed:
                meta = {_SCOPE: scope, _FAMILY: family, "handle_httpstatus_list": [NOT_MODIFIED]}
                try:
                    yield Request(
                        url, self.parse, errback=self.page_failed, meta=meta, priority=_LAST if family else priority
                    )
                except ValueError:
                    self.logger.debug("Not a URL: %r", url)

    def _list_request(self, url: str, scope: Scope | None, callback: Any) -> Request:
        meta = {_SCOPE: scope, "handle_httpstatus_list": [_NOT_FOUND] if scope else []}
        return Request(url, callback, errback=self.page_failed, meta=meta, dont_filter=callback == self.parse_robots)

    def _is_allowed(self, url: str) -> bool:
        return not self._patterns[0] or any(each.search(url) for each in self._patterns[0])

    def _is_denied(self, url: str) -> bool:
        return any(each.search(url) for each in self._patterns[1])

    @cached_property
    def _patterns(self) -> list[list[re.Pattern[str]]]:
        return [patterns_in(self.allow), patterns_in(self.deny)]

    @cached_property
    def _seen(self) -> Seen:
        """Addresses and bodies. Most links are on every page, and this spares making a request of each."""
        return Seen(None)

    @cached_property
    def _reporter(self) -> Reporter:
        return Reporter(self.crawler)

    @cached_property
    def sitemaps_by_robots(self) -> dict[str, list[str]]:
        """From each robots.txt that Scrapy has fetched for its own rules."""
        return {}

    @cached_property
    def frontier(self) -> Frontier:
        return Frontier()

    @cached_property
    def revisits(self) -> Revisits:
        plan = repr((self.start_urls, self.allow, self.deny, self.since))
        return Revisits(self.crawler, self._pipeline, plan)

    @cached_property
    def _pipeline(self) -> MainTextPipeline:
        if (pipeline := self.crawler.get_item_pipeline(MainTextPipeline)) is None:
            raise OptionError("ArticleSpider needs MainTextPipeline, which ITEM_PIPELINES switches off")
        pipeline.extractor.also_needed = "kind", "fingerprint", "_outlinks"
        return pipeline


def patterns_in(given: str | Sequence[str]) -> list[re.Pattern[str]]:
    try:
        return [re.compile(each) for each in ([given] if isinstance(given, str) else given)]
    except re.error as error:
        raise OptionError(f"{error.pattern!r} is not a regular expression: {error}") from None


class Turnstile:
    """The downloader middleware through which the spider spares a request, or makes it conditional."""

    def __init__(self, crawler: Any) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Any) -> Turnstile:
        return cls(crawler)

    def process_request(self, request: Request) -> Response | None:
        spider: ArticleSpider = self._crawler.spider
        if request.callback != spider.parse:
            return None
        spider.revisits.check_moved(request)
        if not spider.admits(request):
            raise IgnoreRequest("it leads to no article")
        return spider.revisits.prepare(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if request.callback == self._crawler.spider.parse:
            self._crawler.spider.revisits.check_gone(response)
        elif request.url.endswith("/robots.txt"):
            self._crawler.spider.sitemaps_by_robots[request.url] = sitemaps_in(response)
        return response
