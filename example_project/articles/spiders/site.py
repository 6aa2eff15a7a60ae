from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import urlsplit

from demo_site import DemoSite
from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor

from ..items import ArticleItem


class SiteSpider(Spider):
    """Crawl the site at ``-a url=...`` or, with no argument, the bundled one."""

    name = "site"

    def __init__(self, url: str | None = None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._demo = None
        if url is None:
            self._demo = DemoSite()
            url = self._demo.url
        self.url = url if "://" in url else f"https://{url}"
        address = urlsplit(self.url)
        self.allowed_domains = [(address.hostname or "").removeprefix("www.")]
        self._links = LinkExtractor(allow_domains=address.netloc.removeprefix("www."))

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.url)  # Not from start_urls, which would let a link fetch it a second time.

    def parse(self, response: Response) -> Iterator[ArticleItem | Request]:
        if isinstance(response, HtmlResponse):
            yield ArticleItem(response.url)
            yield from response.follow_all(self._links.extract_links(response))

    def closed(self, reason: str) -> None:
        if self._demo:
            self._demo.close()
