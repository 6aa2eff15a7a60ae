"""The normal form of an address. It is for comparing: what is fetched is the address as the site wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, urljoin, urlsplit

from ..metadata.paging import untracked
from ..page.urls import public_url, site_of, with_route_only

_ESCAPABLE = re.compile(r"%[\da-fA-F]{2}|[^!-~]+")
_DELIMITERS = "/?#&=+%"  # Escaped, they mean something else.
_SIGNATURE = re.compile(r"(?:^|&)(?:x-\w+-)?signature=", re.IGNORECASE)
_TOKEN = re.compile(r"(?:^|&)(?:sig|token|jwt|hm|oh|auth_key)=", re.IGNORECASE)
_FILE_NAME = re.compile(r"//.+/.*\.(?!php$|aspx?$|ashx$|jsp$|cgi$|html?$)\w{2,4}$", re.IGNORECASE)
_OF_SIGNING = re.compile(  # The schemes of the large clouds and networks.
    r"""(?: signature | expires | policy | key-pair-id | \w*access(?:key)?id | x-(?:amz|goog|oss)-[\w-]+ | token | jwt
    | auth_key | sig | s[etpvr] | spr | sk\w+ | ex | is | hm | o[he] | _nc_\w+ )=""",
    re.IGNORECASE | re.VERBOSE,
)
# Most addresses need no respelling: no query, escape, upper-case host, usual port or dot segment.
_PLAIN = re.compile(
    r"https?://(?:www\.)?+(?P<host>[a-z\d-]++(?:\.[a-z\d-]++)*+(?::[1-5]?[1-9]\d{3})?)(?P<path>(?:/(?!\.)[\w.~,+@:=-]*+)++)",
    re.ASCII,
)
_ORIGIN = re.compile(r"https?://[\w.:-]++/", re.ASCII)
_USUAL_PORTS = None, 80, 443
_CACHED = 20_000  # Most links are on every page of their site.


@lru_cache(_CACHED)
def key_of(url: str) -> str:
    """As in "example.com/path?a=1&b=2": with no scheme, "www." or tracking codes, and in one spelling."""
    if plain := _PLAIN.fullmatch(url):
        return plain["host"] + plain["path"]
    address, mark, fragment = url.partition("#")
    try:
        parts = urlsplit(untracked(address))
        port = "" if parts.port in _USUAL_PORTS else f":{parts.port}"
    except ValueError:
        return _respelled(url)
    path = urljoin("//host/", f".{parts.path}").removeprefix("//host") if "/." in parts.path else parts.path
    pairs = sorted(filter(None, _respelled(parts.query).split("&")), key=lambda pair: pair.partition("=")[0])
    query = f"?{'&'.join(pairs)}" if pairs else ""
    return f"{site_of(address)}{port}{_respelled(path) or '/'}{query}{mark}{_respelled(fragment)}"


def address_of(url: str) -> str:
    """Without a password or a place in the page."""
    return with_route_only(public_url(url) or "")


def lasting_address(url: str) -> str:
    """Without what a site makes anew for each visit. A token may be all that names a file, unless the path does."""
    address, mark, fragment = url.partition("#")
    path, _, query = untracked(address).partition("?")
    if _SIGNATURE.search(query) or (_TOKEN.search(query) and _FILE_NAME.search(path)):
        query = "&".join(pair for pair in query.split("&") if not _OF_SIGNING.match(pair))
    return path + (f"?{query}" if query else "") + mark + fragment


def is_on_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def site_in(url: str) -> str:
    """Its host without "www.", and any unusual port."""
    origin = _ORIGIN.match(url)  # Many addresses share theirs, so its key is most often cached.
    return key_of(origin[0] if origin else url).partition("/")[0]


def path_in(url: str) -> str:
    return "/" + key_of(url).partition("/")[2].partition("?")[0]


def folders_around(url: str) -> list[str]:
    """Their keys, from the nearest: "example.com/a/b/", "example.com/a/" and "example.com/" for /a/b."""
    parts = key_of(url).partition("?")[0].removesuffix("/").split("/")
    return ["/".join(parts[:count]) + "/" for count in range(len(parts), 0, -1)]


def is_at_or_under(url: str, key: str) -> bool:
    return key_of(url) == key or key_of(url).startswith((f"{key.rstrip('/')}/", f"{key}?"))


def whole_addresses(given: str | Iterable[str]) -> list[str]:
    """A user may give just one, and leave out the scheme."""
    urls = [given] if isinstance(given, str) else given
    return [url if "://" in url else f"https://{url}" for url in urls]


def spellings_of(url: str, home: str | None) -> list[str]:
    """The ways to ask for it, best first. A few sites need their codes, and an old link may say http:// or "www."."""
    spellings = [untracked(url), url.partition("#")[0]]
    if home and site_in(url) == site_in(home):
        scheme, host, *_ = urlsplit(home)
        if urlsplit(url)[:2] != (scheme, host):
            spellings.append(urlsplit(spellings[0])._replace(scheme=scheme, netloc=host).geturl())
    route = with_route_only(url).partition("#")[2]
    return [f"{each}#{route}" if route else each for each in dict.fromkeys(spellings)]


def _respelled(text: str) -> str:
    return _ESCAPABLE.sub(_one_spelling, text)


def _one_spelling(found: re.Match[str]) -> str:
    if not found[0].startswith("%"):
        return quote(found[0], errors="replace")
    character = chr(int(found[0][1:], 16))
    return character if "!" <= character <= "~" and character not in _DELIMITERS else found[0].upper()
