"""The domain and the site of a URL."""

from __future__ import annotations

from functools import lru_cache
from urllib.parse import urlsplit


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


@lru_cache(maxsize=4096)
def _ascii_host(host: str) -> str:
    if not host.isascii():
        import idna

        host = idna.encode(host.strip("."), uts46=True).decode()
    return host.strip(".")
