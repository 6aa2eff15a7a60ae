"""Fetches a shell again, in a browser.

The browser itself reaches no host. Scrapy fetches all that it asks for, so robots.txt, delays, proxies, log-ins and
the guard of private addresses hold for a page's scripts as they do for the page.
"""

from __future__ import annotations

import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from ....errors import MainTextError
from ...addresses import is_on_web, site_in
from ...origins import is_success
from ...rows import NOT_THERE
from ..gate import LEAD, MAY_LEAVE_SITE, lead_of

if TYPE_CHECKING:
    from playwright.async_api import Page, Route
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

# Flags of a response. With the second, the site had nothing under the page's own name for its scripts.
RENDERED, TEXT_MISSING = "maintext_rendered", "maintext_text_missing"

_HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
_BROWSERS = "chromium", "chromium-browser", "google-chrome"
_WITHOUT_TEXT = "image", "media", "font", "ping", "eventsource"
_SHARED = "script", "stylesheet"  # Each page of a site asks for the same.
_OF_ONE_CONNECTION = "content-encoding", "content-length", "transfer-encoding", "set-cookie", "cookie", "user-agent"
_MISSING = [f"HTTP {each}" for each in NOT_THERE]
_MOST_SHARED_BYTES = 64 * 2**20
_WAIT_FOR_TEXT, _LONGEST_WAIT = 5_000, 15_000  # Milliseconds. The second is for a page to stop asking for more.
_SHOWS_TEXT = "() => document.body.innerText.length > 200"
# Whatever else the browser would send goes to a proxy that is not there.
_NO_NETWORK = "--proxy-server=http://nowhere.invalid", "--proxy-bypass-list=<-loopback>"


def install_browser(settings: BaseSettings) -> None:
    """Raises a MainTextError that says what is missing."""
    if find_spec("scrapy_playwright") is None:
        raise MainTextError("rendering needs a browser: pip install 'scrapy-maintext[render]'")
    launch = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    if not launch and not settings["PLAYWRIGHT_CDP_URL"] and not settings["PLAYWRIGHT_CONNECT_URL"]:
        settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", {"executable_path": _chromium(), "args": _NO_NETWORK}, "cmdline")
    handlers = settings.getdict("DOWNLOAD_HANDLERS") | {"http": _HANDLER, "https": _HANDLER}
    settings.set("DOWNLOAD_HANDLERS", handlers, "cmdline")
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
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._shared: dict[str, Response] = {}

    async def rendered(self, shell: Response) -> HtmlResponse:
        """As the page stands once its scripts have run. A new request, so never a conditional one."""
        from scrapy_playwright.page import PageMethod

        assert self._crawler.engine
        failures: dict[str, str] = {}  # By the address of what its scripts asked for.

        async def take_over_requests(page: Page, request: Request) -> None:
            await page.route("**", lambda route: self._answer(route, shell, failures))

        meta = {
            "playwright": True,
            "playwright_context_kwargs": {
                "service_workers": "block",
                "user_agent": self._crawler.settings["USER_AGENT"],
            },
            "playwright_page_init_callback": take_over_requests,
            "playwright_page_methods": [PageMethod(_wait_until_idle)],
            "download_slot": "browser",  # In the site's own, it would keep its scripts waiting.
            "dont_cache": True,
        }
        response = await self._crawler.engine.download_async(Request(shell.url, meta=meta))
        missing = [_name_in(url) for url, fault in failures.items() if fault in _MISSING]
        for url, fault in failures.items():
            if fault not in _MISSING:  # What it shows may be a notice, or half of its text.
                raise MainTextError(f"its scripts could not fetch {url}: {fault}")
        is_on_site = site_in(response.url) == site_in(shell.url)
        if not (is_success(response) and isinstance(response, HtmlResponse) and is_on_site):
            raise MainTextError(f"in a browser it leads to {response.url}, with HTTP {response.status}")
        flags = [RENDERED, TEXT_MISSING] if _name_in(shell.url) in missing else [RENDERED]
        return response.replace(url=shell.url, request=shell.request, flags=flags)

    async def _answer(self, route: Route, shell: Response, failures: dict[str, str]) -> None:
        from playwright.async_api import Error

        asked, response = route.request, None
        if is_on_web(asked.url) and asked.resource_type not in _WITHOUT_TEXT:
            try:
                response = self._shared.get(asked.url) or await self._fetched(route, shell)
                fault = f"HTTP {response.status}" if response.status in (*self._statuses_to_retry, *NOT_THERE) else None
            except IgnoreRequest:  # By robots.txt or by the user, so it would be each time.
                fault = None
            except Exception as error:
                fault = str(error) or type(error).__name__
            if fault and site_in(asked.url) == site_in(shell.url):
                failures[asked.url] = fault
        with suppress(Error):  # The page may have been closed meanwhile.
            if response is None:
                await route.abort()
            else:
                stated = {name.decode(): b", ".join(each).decode("latin-1") for name, each in response.headers.items()}
                headers = _passed_on(stated)
                await route.fulfill(status=response.status, headers=headers, body=response.body)

    async def _fetched(self, route: Route, shell: Response) -> Response:
        assert self._crawler.engine
        asked = route.request
        meta = {LEAD: lead_of(shell.request), MAY_LEAVE_SITE: True, "allow_offsite": True}
        headers = _passed_on(asked.headers)
        request = Request(asked.url, method=asked.method, headers=headers, body=asked.post_data_buffer, meta=meta)
        response = await self._crawler.engine.download_async(request)
        has_room = sum(len(each.body) for each in self._shared.values()) < _MOST_SHARED_BYTES
        if asked.resource_type in _SHARED and is_success(response) and has_room:
            self._shared[asked.url] = response
        return response

    @property
    def _statuses_to_retry(self) -> list[int]:
        return list(map(int, self._crawler.settings.getlist("RETRY_HTTP_CODES")))


def _name_in(url: str) -> str:
    """ "guide", for "/#/guide" and for "/guide.md" alike."""
    return PurePosixPath(url.partition("?")[0]).stem


def _passed_on(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() not in _OF_ONE_CONNECTION}


async def _wait_until_idle(page: Page) -> None:
    from playwright.async_api import TimeoutError

    with suppress(TimeoutError):  # A timer may start the work.
        await page.wait_for_function(_SHOWS_TEXT, timeout=_WAIT_FOR_TEXT)
    with suppress(TimeoutError):  # Some pages never are.
        await page.wait_for_load_state("networkidle", timeout=_LONGEST_WAIT)
