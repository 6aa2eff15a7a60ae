"""A URL's domain and site, and absolute, harmless URLs from a page's links and pictures."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from urllib.parse import quote, unquote, urljoin, urlsplit

from ..errors import MainTextError
from .characters import printable
from .subtrees import Element

_SAFE_SCHEMES = ("http", "https", "mailto", "tel", "ftp", "file")
_PICTURE_AS_DATA = re.compile(r"data:image/[a-z+]{3,10};base64,[A-Za-z\d+/=]++", re.ASCII)
_LEAST_DATA = 1_000  # Characters.
_SCHEME = re.compile(r"([^/?#:]*):")
_ROUTE = re.compile(r"!?/[^?#]+(?:\?(?!id=)[^#]*)?")  # Docsify names a place in the page by "?id=".
_ROUTE_BELOW_HOME = re.compile("#!?/.")
_PLAIN = re.compile(r"https?://[\w./?=&%#:;,+@~!$*-]+", re.ASCII)
_FROM_ROOT = re.compile(r"(?:/[\w?=&%#:;,+@~!$*-][\w.?=&%#:;,+@~!$*-]*+)+/?", re.ASCII)
_ORIGIN = re.compile(r"https?://[\w.:-]+(?=[/?#]|$)", re.ASCII)
_CREDENTIALS = re.compile(r"^((?:[a-zA-Z][\w+.-]*:)?//)[^/?#]*@")
_CUT_PASSWORD = re.compile(r"\w+://[^/?#@:\[]+:(?!\d*(?:[/?#]|$))[^/?#@]*[/?#].*@|\w+://[^/?#@:\[]+:\d*#.*@")
_LONGEST_URL = 8_000  # Servers refuse longer ones.
_MOST_SOURCES = 10
_MOST_OF_URL = 0.7
_NEEDS_QUOTING = re.compile(r"""[\s"<>\\`|()\[\]]""")
_CANDIDATE = re.compile(r"[\s,]*+(\S+)(?:(?<=,)|\s+([\d.]*)[^,]*+|$)")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc", "data-url", "file")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")


def public_url(url: str | None) -> str | None:
    """A page's URL without its user name and password, which would be copied into every link."""
    if not url:
        return url
    url = printable(url).strip()
    return _CREDENTIALS.sub(r"\1", url) if "@" in url else url


def check_password_in(url: str) -> None:
    """Such a mark ends the host, and the rest of the password would pass for a path."""
    if _CUT_PASSWORD.match(url):
        raise MainTextError("in an address's password, write # as %23, ? as %3F and / as %2F")


def absolute_url(reference: str | None, base: str) -> str | None:
    """Return None for a URL that could run a script, or cannot be parsed."""
    if not reference or len(reference) > _LONGEST_URL:
        return None
    if _PLAIN.fullmatch(reference):
        return reference
    if _FROM_ROOT.fullmatch(reference) and (origin := _ORIGIN.match(base)):  # The commonest kind; urljoin is slow.
        return origin[0] + reference
    url = re.sub(r"[\t\n\r]", "", printable(reference.replace("\r", ""))).strip()
    try:
        url = urljoin(base, url)
    except ValueError:
        return None
    scheme = _SCHEME.match(url)
    if not url or (scheme and scheme[1].lower() not in _SAFE_SCHEMES):
        return None
    if scheme and scheme[1].lower() == "file" and not base.startswith("file:"):
        return None
    host_end = url.find("/", url.find("//") + 2) if "//[" in url else 0  # An IPv6 host keeps its brackets.
    return _quoted(url[: max(host_end, 0)], "[]") + _quoted(url[max(host_end, 0) :], "")


def with_route_only(url: str) -> str:
    """Without its fragment, unless that names a page of an application, as "#/guide" does."""
    if "#" not in url:
        return url
    address, _, fragment = url.partition("#")
    route = _ROUTE.match(fragment)
    return f"{address}#{route[0]}" if route else address


def leads_here(reference: str | None, base: str, url: str | None) -> bool:
    """Whether a link leads to the page at *url*, less perhaps its scheme or the end of its query."""
    target = unquote(absolute_url(reference, base) or "").partition("#")[0]
    is_part = bool(url) and target.rpartition("//")[2].strip("/") in unquote(url or "")
    return is_part and len(target) > _MOST_OF_URL * len(url or "")


def leads_up(reference: str | None, base: str) -> bool:
    """Whether a link leads to a home page, or to a folder above the page."""
    if _ROUTE_BELOW_HOME.search(reference or ""):
        return False
    path = urlsplit(absolute_url(reference, base) or "-").path.rstrip("/")
    return not path or f"{path}/" in base.rstrip("/")


def _quoted(url: str, kept: str) -> str:
    return _NEEDS_QUOTING.sub(lambda found: quote(found[0], safe=kept), url)


def picture_url(picture: Element, base: str) -> str | None:
    """The real source of a picture, which lazy loading keeps out of ``src``."""
    parent = picture.getparent()
    is_in_picture = parent is not None and parent.tag == "picture"
    alternatives = islice(picture.itersiblings(preceding=True), _MOST_SOURCES) if is_in_picture else ()
    sources = (
        *(picture.get(name) for name in _LAZY_SOURCES),
        *(_largest(picture.get(name)) for name in _SOURCE_SETS),
        picture.get("src"),
        *(_largest(source.get(name)) for source in reversed(list(alternatives)) for name in _SOURCE_SETS),
    )
    return next((url for source in sources if source and (url := absolute_url(source, base))), None)


def data_url(picture: Element) -> str | None:
    """Where the page itself holds the picture, and that is no mere placeholder."""
    url = "".join(picture.get("src", "").split())
    return url if len(url) >= _LEAST_DATA and _PICTURE_AS_DATA.fullmatch(url) else None


def _largest(source_set: str | None) -> str | None:
    if not source_set:
        return None
    candidates = _CANDIDATE.findall(source_set[:_LONGEST_URL].strip())
    sizes = [(len(size.partition(".")[0]), size or "1") for _, size in candidates]  # Compared as numerals.
    return str(candidates[sizes.index(max(sizes))][0]).rstrip(",") if candidates else None


def domain_of(url: str | None) -> str:
    """The host of *url* in one spelling: lower case, ASCII, without port or outer dots."""
    try:
        return _ascii_host(urlsplit(url or "").hostname or "")
    except ValueError:
        return ""


def site_of(url: str | None) -> str:
    """The name under which a site's stats, memory and samples are kept."""
    return domain_of(url).removeprefix("www.")


def readable_name(domain: str) -> str:
    """*domain* in its own script."""
    import idna

    try:
        return idna.decode(domain) if "xn--" in domain else domain
    except UnicodeError:
        return domain


def readable_url(url: str) -> str:
    """*url* with its domain in that domain's own script."""
    domain = domain_of(url)
    return url.replace(domain, readable_name(domain), 1)


@lru_cache(maxsize=4096)
def _ascii_host(host: str) -> str:
    if not host.isascii():
        import idna

        host = idna.encode(host.strip("."), uts46=True).decode()
    return host.strip(".")
