"""Download pages through Scrapy, with the project's middlewares and settings."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.settings import default_settings

from ...crawl.addon import install_decoding
from ...errors import MainTextError

if TYPE_CHECKING:
    from scrapy.settings import Settings

Fetched = dict[str, tuple[str, str | bytes | MainTextError]]


def fetch(urls: Sequence[str], project: Settings, encoding: str | None) -> Fetched:
    """For each URL, where it led, and the page or what went wrong."""
    found: Fetched = {url: (url, MainTextError("it was not fetched")) for url in urls}

    class Fetcher(Spider):
        name = "maintext"

        async def start(self) -> AsyncIterator[Request]:
            for url in found:
                meta = {"maintext": {"encoding": encoding} if encoding else {}}
                try:
                    yield Request(
                        url, self.keep, errback=self.fail, dont_filter=True, meta=meta, cb_kwargs={"url": url}
                    )
                except ValueError as error:
                    found[url] = url, MainTextError(str(error))

        def keep(self, response: Response, url: str) -> None:
            found[url] = response.url, response.text if isinstance(response, TextResponse) else response.body

        def fail(self, failure: Any) -> None:
            response = getattr(failure.value, "response", None)
            url = failure.request.cb_kwargs["url"]
            found[url] = url, MainTextError(f"HTTP status {response.status}" if response else failure.getErrorMessage())

    settings = project.copy()
    # A look at a page must not touch the project's feeds, queue, samples or log.
    private: dict[str, Any] = {"FEEDS": {}, "ITEM_PIPELINES": {}, "JOBDIR": None, "MAINTEXT_SAMPLES": None}
    private |= {name: getattr(default_settings, name) for name in ("SCHEDULER", "DUPEFILTER_CLASS")}
    settings.setdict(private | {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}, "cmdline")
    settings.setdict({"LOG_LEVEL": "CRITICAL", "LOG_FILE": None}, "spider")  # The command line can still set these.
    install_decoding(settings)
    is_asyncio = "asyncio" in str(settings["TWISTED_REACTOR"]) or not settings.getbool("TWISTED_REACTOR_ENABLED", True)
    process = AsyncCrawlerProcess(settings) if is_asyncio else CrawlerProcess(settings)
    process.crawl(Fetcher)
    process.start()
    return found
