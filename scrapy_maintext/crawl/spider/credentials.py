"""A user's cookies, passwords and headers go to the sites that the crawl starts at, and to no other."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self
from urllib.parse import unquote, urlsplit

from scrapy.http import Headers
from scrapy.utils.url import url_is_from_any_domain
from w3lib.http import basic_auth_header

from ..addresses import site_in

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler


def may_carry_credentials(crawler: Crawler, url: str) -> bool:
    domain = crawler.settings["HTTPAUTH_DOMAIN"]
    return bool(_starts_on_site_of(crawler, url) or (domain and url_is_from_any_domain(url, [domain])))


def _starts_on_site_of(crawler: Crawler, url: str) -> list[str]:
    """What was given for https:// is never sent in the clear."""
    starts: list[str] = getattr(crawler.spider, "starts", [])
    same_site = (each for each in starts if site_in(each) == site_in(url))
    return [each for each in same_site if url.startswith("https:") or urlsplit(each).scheme == "http"]


class LogInMiddleware:
    """It stands after Scrapy's middleware for cookies, which drops a Cookie header that it did not write."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._cookies = _cookies_in(Headers(crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        if self._cookies and may_carry_credentials(self._crawler, request.url):
            cookies = self._cookies | _cookies_in(request.headers)  # The site may have renewed one.
            request.headers["Cookie"] = b"; ".join(cookies.values())
        for start in map(urlsplit, _starts_on_site_of(self._crawler, request.url)):
            if start.username is not None:
                name, password = unquote(start.username), unquote(start.password or "")
                request.headers.setdefault("Authorization", basic_auth_header(name, password, "utf-8"))


def _cookies_in(headers: Headers) -> dict[bytes, bytes]:
    """Each pair as it is written, by its name."""
    pairs = (pair.strip() for header in headers.getlist("Cookie") for pair in header.split(b";"))
    return {pair.partition(b"=")[0]: pair for pair in pairs if pair}
