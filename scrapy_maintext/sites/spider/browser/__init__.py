"""Runs a page's scripts in Chromium.

The browser keeps its own rules for origins, cookies, CORS and redirects. But it reaches no host itself: Scrapy fetches
what it asks for, so robots.txt, delays, proxies and the guard of private addresses hold for scripts as for pages.
"""

from __future__ import annotations

import asyncio
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.http import Response
from scrapy.utils.misc import load_object

from ....errors import MainTextError
from ..credentials import LogIns
from .cookies import cookies_for
from .network import Network, SharedFiles
from .tab import BrowserError, Rendered, SentOnward, Stopped, shown_in

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import BrowserContext, ProxySettings
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

__all__ = ["Browser", "BrowserError", "Rendered", "SentOnward", "Stopped", "install_browser"]

_BROWSERS = "chromium", "chromium-browser", "google-chrome"
# What Scrapy is not asked for goes to a proxy that is not there: sockets, pop-ups, and what another site's frame wants.
_DEAD_END: ProxySettings = {"server": "http://nowhere.invalid", "bypass": "<-loopback>"}
_SHARE_FOR_WAITING = 0.8  # Of a page's time limit. The rest is for reading it.
_NO_WEBRTC = "--webrtc-ip-handling-policy=disable_non_proxied_udp"


def install_browser(settings: BaseSettings) -> None:
    """Raises a MainTextError that says what is missing."""
    if find_spec("scrapy_playwright") is None:
        raise MainTextError('rendering needs a browser; install the extra from a clone: pip install ".[render]"')
    if settings["PLAYWRIGHT_BROWSER_TYPE"] not in (None, "chromium"):
        raise MainTextError("rendering needs Chromium, and PLAYWRIGHT_BROWSER_TYPE names another browser")
    launch = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    if not launch and not settings["PLAYWRIGHT_CDP_URL"] and not settings["PLAYWRIGHT_CONNECT_URL"]:
        launch = {"executable_path": _chromium(), "proxy": _DEAD_END}
    if launch:
        launch |= {"args": [*launch.get("args", ()), _NO_WEBRTC], "handle_sigint": False}  # The crawl closes it.
        settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", launch, "cmdline")
    settings.set("TWISTED_REACTOR", "twisted.internet.asyncioreactor.AsyncioSelectorReactor", "cmdline")


def _chromium() -> str:
    """The system's own, or else the one that Playwright has installed."""
    from playwright.sync_api import sync_playwright

    if found := next(filter(None, map(shutil.which, _BROWSERS)), None):
        return found
    with sync_playwright() as playwright:
        if Path(found := playwright.chromium.executable_path).exists():
            return found
    raise MainTextError("rendering needs Chromium: run 'playwright install chromium'")


class Browser:
    """scrapy-playwright launches it. Its download handler is not used: that routes each request through Playwright,
    which answers CORS preflights itself, allows every origin to read a response, and hides the hops of a redirect.
    """

    def __init__(self, crawler: Crawler) -> None:
        from scrapy_playwright.handler import DEFAULT_BROWSER_PROVIDER, Config

        self._crawler, config = crawler, Config.from_settings(crawler.settings)
        provider = load_object(crawler.settings["PLAYWRIGHT_BROWSER_PROVIDER"] or DEFAULT_BROWSER_PROVIDER)
        self._provider, self._has_provider_started = provider(config), False
        self._chromium: Chromium | None = None
        self._launching, self._free_tabs = asyncio.Lock(), asyncio.Semaphore(config.max_pages_per_context)
        self._time_limit = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._shared = SharedFiles()
        crawler.signals.connect(self._close, signals.spider_closed)

    async def rendered(self, response: Response) -> Rendered:
        """The page as it stands once its scripts have run. Raises SentOnward, Stopped or a BrowserError."""
        from playwright.async_api import Error

        try:
            async with self._free_tabs, self._fresh_profile() as profile, asyncio.timeout(self._time_limit):
                deadline = time.monotonic() + _SHARE_FOR_WAITING * self._time_limit
                await profile.add_cookies(cookies_for(response, LogIns.of(self._crawler)))
                page = await profile.new_page()
                async with Network.serving(page, response, self._crawler, self._shared) as network:
                    return await shown_in(page, response, network, deadline)
        except TimeoutError:
            raise BrowserError(f"its scripts were stopped after {self._time_limit:g} s (DOWNLOAD_TIMEOUT)") from None
        except Error as error:
            raise BrowserError(error.message.splitlines()[0]) from None

    @asynccontextmanager
    async def _fresh_profile(self) -> AsyncIterator[BrowserContext]:
        """So no page depends on those before it. Closing it also ends a script that is stuck."""
        from playwright.async_api import Error

        if not self._crawler.crawling:
            raise Stopped
        profile = await (await self._launched()).new_context(
            user_agent=self._crawler.settings["USER_AGENT"],
            proxy=_DEAD_END,
            service_workers="block",
            accept_downloads=False,
        )
        try:
            yield profile
        finally:
            with suppress(Error):
                await profile.close()

    async def _launched(self) -> Chromium:
        """On first use, and again after a crash."""
        async with self._launching:
            if not self._has_provider_started:
                await self._provider.start()
                self._has_provider_started = True
            if self._chromium is None or not self._chromium.is_connected():
                self._chromium = await self._provider.launch_browser()
            assert self._chromium
            return self._chromium

    async def _close(self) -> None:
        if self._chromium:
            await self._chromium.close()
        if self._has_provider_started:
            await self._provider.close()
