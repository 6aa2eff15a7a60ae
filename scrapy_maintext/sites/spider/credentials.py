"""A user's cookies, passwords and headers go to the sites that the crawl starts at, and to no other."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self
from urllib.parse import unquote, urlsplit
from weakref import WeakKeyDictionary

from scrapy.http import Headers
from scrapy.utils.url import url_is_from_any_domain
from w3lib.http import basic_auth_header

from ...crawl.addon import install
from ...history.addresses import address_of, folders_around, key_of, site_in
from .gate import LEAD, lead_of

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

FROM_BROWSER = "maintext_from_browser"  # In a request's meta.
_HARMLESS_HEADERS = b"Accept", b"User-Agent", b"If-", b"Proxy-"  # Any other may be a credential.


class BrowserRequest(NamedTuple):
    headers: Headers  # As the browser chose them, cookies included.
    is_own: bool  # The crawled origin asks its own site, so the user's headers are added.


class _Password(NamedTuple):
    authorization: bytes
    needs_https: bool


class LogIns:
    """What the user gave to log in with, and where it may go. What was given for https:// never goes in the clear."""

    _of_crawler: ClassVar[WeakKeyDictionary[Crawler, LogIns]] = WeakKeyDictionary()

    @classmethod
    def of(cls, crawler: Crawler) -> LogIns:
        if crawler not in cls._of_crawler:
            cls._of_crawler[crawler] = cls(getattr(crawler.spider, "starts", []), crawler.settings)
        return cls._of_crawler[crawler]

    def __init__(self, starts: Iterable[str], settings: BaseSettings) -> None:
        self.cookies = cookies_in(Headers(settings.getdict("DEFAULT_REQUEST_HEADERS")))
        self.domain: str | None = settings["HTTPAUTH_DOMAIN"]
        self.authorizations: set[bytes] = set()
        self._origins: set[tuple[str, str]] = set()  # Each a scheme and a site.
        self._by_start: dict[str, _Password] = {}  # By its key.
        self._by_folder: dict[str, _Password] = {}
        self._without_password: set[str] = set()  # The folders of the other starts.
        self._by_site: dict[str, _Password] = {}
        for url in starts:
            self._add(url)

    def _add(self, url: str) -> None:
        scheme, start = url.partition(":")[0].lower(), address_of(url)
        self._origins |= {(scheme, site_in(start)), ("https", site_in(start))}
        if authorization := _authorization_in(url):
            password = _Password(authorization, scheme == "https")
            self.authorizations.add(authorization)
            self._by_start.setdefault(key_of(start), password)
            self._by_site.setdefault(site_in(start), password)
            for folder in _folders_of_start(start):
                self._by_folder.setdefault(folder, password)
        else:
            self._without_password.update(_folders_of_start(start))

    def may_go_to(self, url: str) -> bool:
        return (url.partition(":")[0], site_in(url)) in self._origins or self.is_in_domain(url)

    def is_in_domain(self, url: str) -> bool:
        return bool(self.domain and url_is_from_any_domain(url, [self.domain]))

    def authorization_for(self, url: str, start: str | None) -> bytes | None:
        """That of the start in whose folder *url* lies, or else of the *start* whose crawl has led to it."""
        password = self._by_start.get(key_of(url)) or self._password_around(url, start)
        if password is None or (password.needs_https and not url.startswith("https:")):
            return None
        return password.authorization

    def _password_around(self, url: str, start: str | None) -> _Password | None:
        own, own_folders = self._by_site.get(site_in(url)), []
        if start and site_in(start) == site_in(url):
            own, own_folders = self._by_start.get(key_of(start)), _folders_of_start(start)
        for folder in folders_around(url):
            if own and folder in own_folders:  # Several starts may share a folder.
                return own
            if folder in self._by_folder:
                return self._by_folder[folder]
        return own if self._without_password.isdisjoint(folders_around(url)) else None

    def withhold_from_strangers(self, request: Request) -> None:
        """Take the user's headers off a request that must not have them. A browser's own stay."""
        from_browser: BrowserRequest | None = request.meta.get(FROM_BROWSER)
        if self.may_go_to(request.url) and (from_browser is None or from_browser.is_own):
            return
        for name in list(request.headers):
            if not name.startswith(_HARMLESS_HEADERS) and not (from_browser and name in from_browser.headers):
                del request.headers[name]


class LogInMiddleware:
    """It stands after Scrapy's middleware for cookies, which drops a Cookie header that it did not write."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        log_ins = LogIns.of(self._crawler)
        from_browser: BrowserRequest | None = request.meta.get(FROM_BROWSER)
        if from_browser:
            cookies = cookies_in(from_browser.headers)
            if not log_ins.may_go_to(request.url):  # A browser sends a host's cookies to each of its ports.
                cookies = {name: pair for name, pair in cookies.items() if name not in log_ins.cookies}
            _set_cookies(request, cookies)
        elif log_ins.cookies and log_ins.may_go_to(request.url):
            _set_cookies(request, log_ins.cookies | cookies_in(request.headers))  # The site may have renewed one.
        if from_browser is None or from_browser.is_own:
            self._set_password(request, log_ins)

    def _set_password(self, request: Request, log_ins: LogIns) -> None:
        if request.headers.get("Authorization") in log_ins.authorizations:  # A redirect keeps that of another folder.
            del request.headers["Authorization"]
        start = lead_of(request).start if LEAD in request.meta else None
        if authorization := log_ins.authorization_for(request.url, start):
            request.headers.setdefault("Authorization", authorization)


def install_log_ins(settings: BaseSettings) -> None:
    install(settings, "DOWNLOADER_MIDDLEWARES", LogInMiddleware, 710)
    # Scrapy chooses the rules of robots.txt before it adds the default headers.
    if agent := Headers(settings.getdict("DEFAULT_REQUEST_HEADERS")).get("User-Agent"):
        settings.set("USER_AGENT", agent.decode(errors="replace"), "cmdline")


def cookies_in(headers: Headers) -> dict[bytes, bytes]:
    """Each pair as it is written, by its name."""
    pairs = (pair.strip() for header in headers.getlist("Cookie") for pair in header.split(b";"))
    return {pair.partition(b"=")[0]: pair for pair in pairs if pair}


def _set_cookies(request: Request, cookies: dict[bytes, bytes]) -> None:
    request.headers.pop("Cookie", None)
    if cookies:
        request.headers["Cookie"] = b"; ".join(cookies.values())


def _folders_of_start(url: str) -> list[str]:
    """The address /docs/intro may be a folder, or a page in /docs/."""
    return folders_around(url)[: 1 if url.endswith("/") else 2]


def _authorization_in(url: str) -> bytes | None:
    try:
        parts = urlsplit(url)
    except ValueError:  # It fails when it is fetched.
        return None
    if parts.username is None:
        return None
    return basic_auth_header(unquote(parts.username), unquote(parts.password or ""), "utf-8")
