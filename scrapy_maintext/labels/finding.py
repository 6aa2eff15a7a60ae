"""Whether a sample is what a user has typed into the filter."""

from __future__ import annotations

import re
import unicodedata
from urllib.parse import unquote

from ..page.urls import domain_of, readable_name

_SCHEME = re.compile(r"^https?:/{0,2}(?:www\.)?|^www\.")
_ACCENT = re.compile("[\u0300-\u036f]")


def is_found(wanted: str, site: str, url: str, title: str | None) -> bool:
    return any(_plain(wanted) in _plain(each) for each in (site, *_spellings(url), title or ""))


def is_page_at(wanted: str, url: str) -> bool:
    """So that "/ticket/1" comes before "/ticket/10"."""
    return any(_plain(each).endswith(_plain(wanted)) for each in _spellings(url))


def _spellings(url: str) -> tuple[str, str]:
    domain = domain_of(url)
    return url, url.replace(domain, readable_name(domain), 1)


def _plain(text: str) -> str:
    """Without case, accents, percent-encoding, a scheme or a closing slash."""
    letters = _ACCENT.sub("", unicodedata.normalize("NFKD", unquote(text.strip()))).casefold()
    return _SCHEME.sub("", letters).rstrip("/")
