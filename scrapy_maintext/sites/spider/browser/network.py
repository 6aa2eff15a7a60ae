"""Scrapy as one tab's network, by the DevTools protocol's Fetch domain.

That stands below the browser's rules: a request comes with the cookies that it may have, a preflight and each hop of a
redirect are requests of their own, and the browser judges each response. So all is passed on as it is, or refused.
"""

from __future__ import annotations

import asyncio
import time
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http.client import responses as STATUS_PHRASES
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response

from ....crawl.failures import cause_of
from ....crawl.origins import is_success
from ....history.addresses import address_of, is_on_web, key_of, site_in
from ...ledger.rows import NOT_THERE
from ..credentials import FROM_BROWSER, BrowserRequest, LogIns
from ..gate import LEAD, MAY_LEAVE_SITE, lead_of

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Page
    from scrapy.crawler import Crawler

_WITHOUT_TEXT = (
    "Image",
    "Media",
    "Font",
    "TextTrack",
    "Manifest",
    "Prefetch",
    "Ping",
    "CSPViolationReport",
)
_SHARED = "Script", "Stylesheet"  # Each page of a site asks for the same.
_OF_ONE_CONNECTION = b"Content-Encoding", b"Content-Length", b"Transfer-Encoding"
_MOST_SHARED_BYTES = 64 * 2**20
_MOST_AT_ONCE = 6  # For each host, as in a browser. So a flood of requests waits here, and ends with its tab.
_MOST_RELOADS = 3
_CLIENT_ERROR = 400


class Asked(NamedTuple):
    """A request that the browser has paused."""

    id: str
    url: str
    method: str
    headers: dict[str, str]
    body: bytes
    type: str
    frame: str
    redirected_from: str | None  # The id of the hop before it.

    @classmethod
    def of(cls, event: dict[str, Any]) -> Asked:
        request = event["request"]
        return cls(
            event["requestId"],
            request["url"] + request.get("urlFragment", ""),
            request["method"],
            request["headers"],
            b"".join(b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ())),
            event["resourceType"],
            event["frameId"],
            event.get("redirectedRequestId"),
        )


class Failure(NamedTuple):
    """A request of the page that did not get what it asked for."""

    url: str
    cause: str
    is_refusal: bool  # As 401 or 404, which a sound page may get each time.
    is_fatal: bool = False  # The site's own, of something that it should give. The page may show a notice.

    def __str__(self) -> str:
        return f"its scripts could not fetch {self.url}: {self.cause}"


class SharedFiles:
    """A crawl's scripts and style sheets. One is given again only to a request with the same rights."""

    def __init__(self) -> None:
        self._responses: dict[object, Response] = {}
        self._size = 0

    def get(self, asked: Asked, is_own: bool) -> Response | None:
        return self._responses.get(self._key_of(asked, is_own))

    def offer(self, asked: Asked, is_own: bool, response: Response) -> None:
        if asked.type in _SHARED and is_success(response) and self._size < _MOST_SHARED_BYTES:
            # A copy, since Scrapy stops downloading while too many of its own responses are alive.
            copy = Response(response.url, response.status, response.headers, response.body)
            copy.headers.pop("Set-Cookie", None)
            self._responses[self._key_of(asked, is_own)] = copy
            self._size += len(response.body)

    def _key_of(self, asked: Asked, is_own: bool) -> object:
        return asked.url, asked.type, is_own, asked.headers.get("Origin"), asked.headers.get("Cookie")


class Network:
    def __init__(self, session: CDPSession, frame: str, shell: Response, crawler: Crawler, shared: SharedFiles) -> None:
        self._session, self._main_frame, self._shell = session, frame, shell
        self._crawler, self._shared, self._log_ins = crawler, shared, LogIns.of(crawler)
        self._statuses_to_retry = [int(status) for status in crawler.settings.getlist("RETRY_HTTP_CODES")]
        self._connections: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_MOST_AT_ONCE))
        self._pending: dict[asyncio.Task[None], Asked] = {}
        self._elsewhere: set[str] = set()  # The ids of requests that went to another site, or came from one.
        self._answered: set[str] = set()  # Addresses without their query. One that is asked again may be a poll.
        self._loads = 0
        self.sent_to: str | None = None  # The page that a script has left for.
        self.missing: list[str] = []  # What the page's own site does not have.
        self.failures: dict[str, Failure] = {}  # By address.
        self.last_answer = self.last_news = time.monotonic()

    @classmethod
    @asynccontextmanager
    async def serving(
        cls, page: Page, shell: Response, crawler: Crawler, shared: SharedFiles
    ) -> AsyncIterator[Network]:
        session = await page.context.new_cdp_session(page)
        frames = await session.send("Page.getFrameTree")
        network = cls(session, frames["frameTree"]["frame"]["id"], shell, crawler, shared)
        session.on("Fetch.requestPaused", network._on_request)
        await session.send("Fetch.enable")
        try:
            yield network
        finally:
            session.remove_listener("Fetch.requestPaused", network._on_request)
            for task in network._pending:
                task.cancel()

    @property
    def is_stopped(self) -> bool:
        return not self._crawler.crawling

    @property
    def is_busy(self) -> bool:
        return any(asked.frame == self._main_frame for asked in self._pending.values())

    @property
    def awaits_own_site(self) -> bool:
        return any(self._is_awaited(asked) and self._is_to_own_site(asked) for asked in self._pending.values())

    def faults(self) -> list[Failure]:
        """With the requests that are still unanswered. The gravest come first."""
        waiting = (asked.url for asked in self._pending.values() if self._is_awaited(asked))
        found = [*self.failures.values(), *(Failure(url, "no answer in time", False) for url in waiting)]
        return sorted(found, key=lambda failure: (not failure.is_fatal, failure.is_refusal))

    def _is_awaited(self, asked: Asked) -> bool:
        """For something that the page has not had before."""
        return asked.frame == self._main_frame and _without_query(asked.url) not in self._answered

    def _on_request(self, event: dict[str, Any]) -> None:
        asked = Asked.of(event)
        task = asyncio.create_task(self._answer(asked))
        self._pending[task] = asked
        task.add_done_callback(self._pending.pop)

    async def _answer(self, asked: Asked) -> None:
        from playwright.async_api import Error

        is_page = asked.type == "Document" and asked.frame == self._main_frame
        response = await (self._page_for(asked) if is_page else self._resource_for(asked))
        with suppress(Error):  # The browser may no longer want it.
            if response is None:
                await self._session.send("Fetch.failRequest", {"requestId": asked.id, "errorReason": "Aborted"})
            else:
                await self._session.send("Fetch.fulfillRequest", {"requestId": asked.id, **_as_fulfilled(response)})

    async def _page_for(self, asked: Asked) -> Response | None:
        """The tab stays on its page, which may load itself again, as after a check that sets a cookie."""
        self._loads += 1
        if self._loads == 1:
            return self._shell
        if asked.method != "GET":
            return None
        if _origin_of(asked.url) != _origin_of(self._shell.url) or _page_in(asked.url) != _page_in(self._shell.url):
            self.sent_to = address_of(asked.url)
            return None
        return await self._resource_for(asked) if self._loads <= 1 + _MOST_RELOADS else None

    async def _resource_for(self, asked: Asked) -> Response | None:
        if asked.type in _WITHOUT_TEXT or not is_on_web(asked.url) or asked.url.endswith("/favicon.ico"):
            return None
        if asked.headers.get("Accept") == "text/event-stream":  # It has no end to wait for.
            return None
        if not (is_own := self._is_own(asked)):
            self._elsewhere.add(asked.id)
        response, failure = self._shared.get(asked, is_own), None
        try:
            response = response or await self._fetched(asked, is_own)
        except IgnoreRequest:  # By robots.txt or by the user, so it would be each time.
            pass
        except Exception as error:
            failure = cause_of(error)
        self._note(asked, response, failure)
        return response

    async def _fetched(self, asked: Asked, is_own: bool) -> Response:
        assert self._crawler.engine
        headers = Headers(asked.headers)
        meta = {
            FROM_BROWSER: BrowserRequest(headers, is_own),
            LEAD: lead_of(self._shell.request),
            MAY_LEAVE_SITE: True,
            "allow_offsite": True,
            "dont_redirect": True,
            "dont_cache": not is_own,
            # The crawl must learn of a renewed session, but not of one that a request with no cookie has begun.
            "dont_merge_cookies": not (is_own and "Cookie" in headers),
        }
        request = Request(asked.url.partition("#")[0], method=asked.method, headers=headers, body=asked.body, meta=meta)
        async with self._connections[site_in(asked.url)]:
            response = await self._crawler.engine.download_async(request)
        self._shared.offer(asked, is_own, response)
        return response

    def _is_own(self, asked: Asked) -> bool:
        """Whether the crawled origin asks its own site, with no redirect by another in between."""
        page, url = self._shell.url, asked.url
        is_to_site = site_in(url) == site_in(page) or all(map(self._log_ins.is_in_domain, (url, page)))
        if not is_to_site or asked.redirected_from in self._elsewhere:
            return False
        # A script can forge neither header.
        if sender := asked.headers.get("Origin") or asked.headers.get("Referer"):
            return _origin_of(sender) == _origin_of(page)
        return asked.frame == self._main_frame

    def _is_to_own_site(self, asked: Asked) -> bool:
        return site_in(asked.url) == site_in(self._shell.url)

    def _note(self, asked: Asked, response: Response | None, error: str | None) -> None:
        if asked.frame != self._main_frame:
            return
        self.last_answer = time.monotonic()
        if _without_query(asked.url) not in self._answered:
            self._answered.add(_without_query(asked.url))
            self.last_news = self.last_answer
        self.failures.pop(asked.url, None)  # The script may have tried again.
        is_own = self._is_to_own_site(asked)
        if response and response.status in NOT_THERE and is_own:
            self.missing.append(asked.url)
        if response and response.status in self._statuses_to_retry:
            error = f"HTTP {response.status}"
        if error:
            self.failures[asked.url] = Failure(asked.url, error, False, is_fatal=is_own and asked.method == "GET")
        elif response and response.status >= _CLIENT_ERROR and asked.type != "Stylesheet":
            self.failures[asked.url] = Failure(asked.url, f"HTTP {response.status}", True)


def _as_fulfilled(response: Response) -> dict[str, Any]:
    lines = [
        name + b": " + value
        for name, values in response.headers.items()
        for value in values
        if name not in _OF_ONE_CONNECTION
    ]
    return {
        "responseCode": response.status,
        "responsePhrase": STATUS_PHRASES.get(response.status, "Unknown"),
        "binaryResponseHeaders": b64encode(b"\0".join(lines)).decode(),
        "body": b64encode(response.body).decode(),
    }


def _origin_of(url: str) -> tuple[str, str]:
    scheme, host, *_ = urlsplit(url)
    return scheme, host.removesuffix(":443" if scheme == "https" else ":80")


def _page_in(url: str) -> str:
    return key_of(url.partition("#")[0])


def _without_query(url: str) -> str:
    return url.partition("?")[0]
