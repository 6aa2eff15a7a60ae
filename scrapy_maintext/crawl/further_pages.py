"""Follow an article or a thread to its further pages, and join them into one."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from scrapy import Request
from w3lib.url import canonicalize_url

from ..body.fingerprint import fingerprint_of
from ..errors import MainTextError
from ..metadata.paging import is_later_page, series_of
from ..options import Options
from ..page.domains import site_of
from .origins import is_success
from .seen import Seen
from .stats import Reporter
from .waiting import InProgress

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

Values = dict[str, Any]

_PAGED_KINDS = "article", "forum"
_SEPARATORS = {"text": "\n\n", "markdown": "\n\n", "html": "\n"}
_LISTS = "posts", "sections", "links", "images"
# What Scrapy notes in a request's meta of that one download.
_OF_ONE_DOWNLOAD = "redirect_", "retry_times", "download_slot", "download_latency", "_"


class FurtherPages:
    def __init__(self, crawler: Crawler, seen: Seen, reporter: Reporter) -> None:
        self._crawler, self._seen, self._reporter = crawler, seen, reporter
        self._in_progress = InProgress()

    async def joined(
        self,
        url: str,
        first: Callable[[], Awaitable[Values]],
        extract: Callable[[Response], Awaitable[Values]],
        request: Request | None,
        options: Options,
    ) -> Values | None:
        """The values of the *first* page with those of its further ones, or None if it is itself a part of an item."""
        series = series_of(url)
        if is_later_page(url):  # The spider may have reached it while its first page is still being read.
            await self._in_progress.end_of(series)
        with self._in_progress.of(series):
            if _key(url) in self._seen:
                return None
            values = await first()
            if values["text"] and values.get("kind") in _PAGED_KINDS:
                values = await self._followed(url, values, extract, request or Request(url), options.max_pages)
            return values

    async def _followed(
        self, url: str, values: Values, extract: Callable[[Response], Awaitable[Values]], request: Request, most: int
    ) -> Values:
        visited, bodies = {_key(url)}, {fingerprint_of(values["text"])}
        while (following := values.get("next_page")) and len(bodies) < most:
            if _key(following) in visited:
                return values | {"next_page": None}
            try:
                response = await self._fetched(following, request, url)
                page = await extract(response)
                if not page["text"]:
                    raise MainTextError("no text was found in it")
            except Exception as error:
                cause = str(error) or type(error).__name__
                self._reporter.log(logging.WARNING, "%s goes on without its page %s: %s", url, following, cause)
                self._reporter.count("pages/failed", url)
                error.__traceback__ = None  # Its frames hold the response.
                break
            if _key(response.url) in visited or (body := fingerprint_of(page["text"])) in bodies:
                return values | {"next_page": None}  # Past their last page, some sites show an earlier one.
            bodies.add(body)
            for each in following, response.url:
                visited.add(_key(each))
                self._seen.add(_key(each))
            self._reporter.count("pages/joined")
            values = _join(values, page)
        return values

    async def _fetched(self, url: str, like: Request, referrer: str) -> Response:
        """Through the downloader's middlewares, so robots.txt, offsite rules, delays and the cache apply."""
        meta = {key: value for key, value in like.meta.items() if not key.startswith(_OF_ONE_DOWNLOAD)}
        headers = {
            name: value for name, value in like.headers.items() if name not in (b"Content-Type", b"Content-Length")
        }
        assert self._crawler.engine
        response = await self._crawler.engine.download_async(
            Request(url, headers=headers | {b"Referer": referrer}, meta=meta)
        )
        if not is_success(response):
            raise MainTextError(f"HTTP status {response.status}")
        if site_of(response.url) != site_of(referrer):
            raise MainTextError(f"it leads off the site, to {response.url}")
        return response


def _key(url: str) -> str:
    return f"page {canonicalize_url(url)}"


def _join(first: Values, later: Values) -> Values:
    """The metadata is the first page's."""
    values = dict(first)
    for name in first.keys() & later.keys():
        if name in _SEPARATORS:
            values[name] = first[name] + _SEPARATORS[name] + later[name]
        elif name in _LISTS:
            values[name] = first[name] + later[name]
        elif name == "comments":  # Most sites show them under every page.
            values[name] = first[name] + [each for each in later[name] if each not in first[name]]
        elif name == "confidence":
            values[name] = min(first[name], later[name])
        elif name == "paywalled":
            values[name] = first[name] or later[name]
    if "fingerprint" in values:
        values["fingerprint"] = fingerprint_of(values["text"])
    return values | {"next_page": later.get("next_page")}
