from __future__ import annotations

from typing import Any

from demo_site import DemoSite
from scrapy.http import Response

from scrapy_maintext import ArticleSpider

from ..items import ArticleItem


class SiteSpider(ArticleSpider):
    """Crawl the site at ``-a url=...`` or, with no argument, the bundled one."""

    name = "site"
    stays_in_folder = False

    def __init__(self, url: str | None = None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._demo = None if url else DemoSite()
        self.start_urls = [self._demo.url if self._demo else url]

    def item_for(self, response: Response) -> ArticleItem:
        return ArticleItem(response.url)

    def closed(self, reason: str) -> None:
        if self._demo:
            self._demo.close()
