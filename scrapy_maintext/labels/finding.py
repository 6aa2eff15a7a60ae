"""Whether a sample is what a user has typed into the filter."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from urllib.parse import unquote

from ..metadata.paging import untracked
from ..page.urls import readable_url, with_route_only

_SCHEME = re.compile(r"^https?:/{0,2}(?:www\.)?|^www\.")
_STRAIGHT = str.maketrans("‘’‚‛“”„«»", "''''" + '"' * 5)
_ACCENT = re.compile("[\u0300-\u036f]")


def is_found(wanted: str, site: str, url: str, title: str | None) -> bool:
    """Each of its words must be in the site, the address or the title, in any order."""
    texts = [_plain(text) for text in (site, *_spellings(url), title or "")]
    return all(any(word in text for text in texts) for word in _words_of(wanted))


def closeness(wanted: str, url: str, title: str | None) -> int:
    """So that the very title comes first, and "/ticket/1" before "/ticket/10"."""
    if not (words := _words_of(wanted)):
        return 0
    if words == _words_of(title or ""):
        return 2
    return any(_plain(spelling).endswith(" ".join(words)) for spelling in _spellings(url))


def _words_of(wanted: str) -> list[str]:
    return [_plain(_without_codes(word) if "/" in word else word) for word in wanted.split()]


def _without_codes(address: str) -> str:
    """As it is copied from a browser, with a place in the page and tracking codes."""
    with suppress(ValueError):
        return untracked(with_route_only(address))
    return address


def _spellings(url: str) -> tuple[str, str]:
    url = _without_codes(url)
    return url, readable_url(url)


def _plain(text: str) -> str:
    """Without case, accents, curly quotes, percent-encoding, a scheme or a closing slash."""
    letters = _ACCENT.sub("", unicodedata.normalize("NFKD", unquote(text.strip()))).casefold().translate(_STRAIGHT)
    return _SCHEME.sub("", letters).rstrip("/")
