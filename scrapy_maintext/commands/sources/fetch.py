"""Download pages through Scrapy, with the project's middlewares and settings."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Any

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response

from ...crawl.addon import install_decoding
from ...crawl.failures import cause_of, status_of
from ...errors import MainTextError
from ...page.urls import public_url
from ...sites.spider.credentials import install_log_ins
from ..process import private_settings, process_for

if TYPE_CHECKING:
    from scrapy.settings import Settings

Fetched = dict[str, tuple[str, str | bytes | MainTextError, str | None]]


def fetch(urls: Sequence[str], project: Settings, encoding: str | None) -> Fetched:
    """For each URL, where it led, the page or what went wrong, and its type."""
    found: Fetched = {url: (url, MainTextError("it was not fetched"), None) for url in urls}

    class Fetcher(Spider):
        name = "maintext"
        starts = urls  # With any passwords, which an older Scrapy would take for a part of the host's name.

        async def start(self) -> AsyncIterator[Request]:
            for url in found:
                meta = {"maintext": {"encoding": encoding} if encoding else {}}
                try:
                    yield Request(
                        public_url(url) or url,
                        self.keep,
                        errback=self.fail,
                        dont_filter=True,
                        meta=meta,
                        cb_kwargs={"url": url},
                    )
                except ValueError as error:
                    found[url] = url, MainTextError(str(error)), None

        def keep(self, response: Response, url: str) -> None:
            content = response.text if isinstance(response, HtmlResponse) else response.body
            found[url] = response.url, content, (response.headers.get("Content-Type") or b"").decode("latin-1")

        def fail(self, failure: Any) -> None:
            url, status = failure.request.cb_kwargs["url"], status_of(failure.value)
            found[url] = url, MainTextError(f"HTTP status {status}" if status else cause_of(failure.value)), None

    settings = private_settings(project, "cmdline")
    install_decoding(settings)
    install_log_ins(settings)
    process = process_for(settings)
    process.crawl(Fetcher)
    process.start()
    return found
