"""What the spider owes to hosts: to wait when they ask, and to bring no credentials to strangers."""

from __future__ import annotations

import ipaddress
import math
import socket
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Self
from urllib.parse import urljoin, urlsplit

from protego import Protego
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from ...crawl.failures import cause_of
from ...crawl.waiting import result_of, sleep
from ...history.addresses import address_of, is_on_web
from ...page.urls import absolute_url, domain_of
from ..ledger.rows import Answer, Outcome
from .credentials import LogIns
from .gate import LEAD, Refused, lead_of
from .revisits import NOT_MODIFIED

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

# Seconds.
_LONGEST_CRAWL_DELAY = 30
_LONGEST_PAUSE = 300  # That a host may ask for, with no good answer in between. Then it is left alone for this run.
_UNSTATED_PAUSE = 2
_NAP = 0.2  # Between looks at whether the crawl was stopped.

_TOO_MANY_REQUESTS, _UNAVAILABLE, _SERVER_ERROR, _CLIENT_ERROR = 429, 503, 500, 400
_RESOLVER = ThreadPoolExecutor(thread_name_prefix="maintext-dns")


@dataclass
class _Host:
    rules: Protego | None = None  # Once its robots.txt is read.
    refusal: str | None = None  # Why nothing is fetched from it.
    delay: float = 0
    last_request: float = -math.inf
    paused_until: float = 0
    paused_since: float | None = None


class MannersMiddleware:
    """It stands after those that add headers, and sees a response before it is retried."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._settings = crawler, crawler.settings
        self._hosts: dict[str, _Host] = defaultdict(_Host)
        self._obeys = self._settings.getbool("ROBOTSTXT_OBEY")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def sitemaps_of(self, url: str) -> list[str]:
        """Those that its host's robots.txt names."""
        assert self._crawler.engine
        robots = urljoin(address_of(url), "/robots.txt")
        if self._host_of(url).rules is None:  # Scrapy has not fetched it for its rules.
            with suppress(Exception):
                await self._crawler.engine.download_async(Request(robots, meta={"dont_obey_robotstxt": True}))
        rules = self._host_of(url).rules
        named = (absolute_url(sitemap, robots) or "" for sitemap in (rules.sitemaps if rules else ()))
        return list(filter(is_on_web, named))

    def is_forbidden(self, request: Request) -> bool:
        """By robots.txt. Scrapy enforces that, but with the same exception as for any other refusal."""
        rules = self._host_of(request.url).rules
        return self._obeys and rules is not None and not rules.can_fetch(request.url, self._agent_of(request))

    def _agent_of(self, request: Request) -> str:
        """The name that Scrapy looks for in robots.txt."""
        header = (request.headers.get("User-Agent") or b"").decode("latin-1")
        return str(self._settings["ROBOTSTXT_USER_AGENT"] or header or self._settings["USER_AGENT"] or "*")

    async def process_request(self, request: Request) -> None:
        is_for_robots = _is_for_robots(request)
        if LEAD in request.meta or is_for_robots:
            LogIns.of(self._crawler).withhold_from_strangers(request)
        if not is_for_robots:
            await self._wait_for_turn(self._host_of(request.url))

    def process_response(self, request: Request, response: Response) -> Response:
        if _is_for_robots(request):
            self._read_robots(request, response)
        elif (pause := _pause_asked_in(response)) is not None:
            self._pause(self._host_of(request.url), pause, response.status)
        elif response.status < _CLIENT_ERROR:
            self._host_of(request.url).paused_since = None
        if response.status == NOT_MODIFIED and self._settings.getbool("AUTOTHROTTLE_ENABLED"):
            self._ease_throttle(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if _is_for_robots(request) and self._obeys and not isinstance(exception, IgnoreRequest):
            self._host_of(_first_url(request)).refusal = f"robots.txt: {cause_of(exception)}"

    async def _wait_for_turn(self, host: _Host) -> None:
        while not host.refusal:
            wait = max(host.paused_until, host.last_request + host.delay) - time.monotonic()
            if wait <= 0:
                host.last_request = time.monotonic()
                return
            if not self._crawler.crawling:
                raise Refused("the crawl was stopped")
            await sleep(min(wait, _NAP))
        raise Refused(host.refusal, Answer(Outcome.FAILED, host.refusal))

    def _read_robots(self, request: Request, response: Response) -> None:
        """While it cannot be had, all is forbidden (RFC 9309, 2.3.1.4). Scrapy's own middleware keeps its rules."""
        host = self._host_of(_first_url(request))
        content = response.body if response.status < _CLIENT_ERROR else b""
        # Protego is Scrapy's own parser. Before 2.18, Scrapy passes on nothing that it has read with it.
        host.rules = Protego.parse(content.decode("utf-8-sig", errors="replace"))
        if self._obeys:
            has_failed = response.status >= _SERVER_ERROR or response.status == _TOO_MANY_REQUESTS
            host.refusal = f"robots.txt: HTTP {response.status}" if has_failed else None
            agent = self._settings["ROBOTSTXT_USER_AGENT"] or self._settings["USER_AGENT"] or "*"
            host.delay = min(host.rules.crawl_delay(agent) or 0, _LONGEST_CRAWL_DELAY)

    def _pause(self, host: _Host, seconds: float, status: int) -> None:
        now = time.monotonic()
        host.paused_until, host.paused_since = max(host.paused_until, now + seconds), host.paused_since or now
        if host.paused_until - host.paused_since > _LONGEST_PAUSE:
            host.refusal = f"HTTP {status}, with a wait of over {_LONGEST_PAUSE} seconds"

    def _ease_throttle(self, request: Request) -> None:
        """AutoThrottle lets only a 200 lower its delay, so one slow answer would slow all of a second run."""
        assert self._crawler.engine
        if slot := self._crawler.engine.downloader.slots.get(request.meta.get("download_slot", "")):
            target = request.meta.get("download_latency", 0) / self._settings.getfloat(
                "AUTOTHROTTLE_TARGET_CONCURRENCY"
            )
            slot.delay = max((slot.delay + target) / 2, self._settings.getfloat("DOWNLOAD_DELAY"))

    def _host_of(self, url: str) -> _Host:
        return self._hosts[urlsplit(url).netloc.rpartition("@")[2].lower()]


async def check_network(request: Request) -> None:
    """A public site must not send the crawler into the user's own network."""
    if LEAD not in request.meta and not _is_for_robots(request):
        return
    host, own = (
        domain_of(request.url),
        domain_of(lead_of(request).start if LEAD in request.meta else _first_url(request)),
    )
    if host != own and await result_of(_RESOLVER.submit(lambda: _is_private(host) and not _is_private(own))):
        raise Refused("it is a private address", Answer(Outcome.SKIPPED, "private_address"))


@lru_cache(maxsize=4096)
def _is_private(host: str) -> bool:
    try:
        found = [ipaddress.ip_address(each[4][0]) for each in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):  # It fails when it is fetched, unless a proxy knows the name.
        return False
    return any(not (getattr(each, "ipv4_mapped", None) or each).is_global for each in found)


def _first_url(request: Request) -> str:
    return str(request.meta.get("redirect_urls", [request.url])[0])


def _is_for_robots(request: Request) -> bool:
    return bool(request.meta.get("dont_obey_robotstxt")) and _first_url(request).endswith("/robots.txt")


def _pause_asked_in(response: Response) -> float | None:
    if response.status not in (_TOO_MANY_REQUESTS, _UNAVAILABLE):
        return None
    stated = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    with suppress(ValueError, OverflowError):
        return float(stated) if stated.isdecimal() else _seconds_until(stated)
    return _UNSTATED_PAUSE if response.status == _TOO_MANY_REQUESTS else None


def _seconds_until(http_date: str) -> float:
    moment = parsedate_to_datetime(http_date)
    if moment.tzinfo is None:  # The form of asctime names no zone, and is GMT like the others.
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp() - time.time()
