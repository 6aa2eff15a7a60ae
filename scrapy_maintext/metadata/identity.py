"""The plain facts of a page: its description, address and picture."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from ..page.linked_data import plain
from ..page.urls import absolute_url
from .sources import Sources

_ICON = re.compile(r"(?<![a-z])(?:(?:fav)?icon|logo|avatar)(?![a-z])", re.IGNORECASE)
_SMALLEST_PICTURE, _MOST_DIGITS = 200, 6  # Pixels.


def description(sources: Sources) -> str | None:
    stated = sources.page.first_meta("og:description", "description", "twitter:description")
    return plain(stated) or sources.linked.text("description")


def canonical_url(sources: Sources) -> str | None:
    page = sources.page
    links = (link.get("href") for link in page.root.iter("link") if "canonical" in link.get("rel", "").lower())
    return absolute_url(next(links, None) or page.first_meta("og:url") or sources.linked.text("url"), page.base)


def image(sources: Sources, own: Callable[[], Iterable[str]]) -> str | None:
    """*own* gives the pictures in the body. Many sites state their icon for every page."""
    page = sources.page
    stated = page.first_meta("og:image", "og:image:url", "twitter:image") or sources.linked.text(
        "image", "url", "contentUrl"
    )
    marked = (each.get("content") or each.get("src") for each in sources.microdata("image"))
    found = absolute_url(stated or next(filter(None, marked), None), page.base)
    width = page.first_meta("og:image:width") or ""
    is_small = width.isdecimal() and len(width) <= _MOST_DIGITS and int(width) < _SMALLEST_PICTURE
    return next(iter(own()), found) if found and (is_small or _ICON.search(found.rpartition("/")[2])) else found
