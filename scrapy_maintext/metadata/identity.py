"""The title, and the other plain facts: site name, description, address and picture."""

from __future__ import annotations

import re

from ..options import site_of
from ..page.roles import letters
from ..page.urls import absolute_url
from .linked_data import plain, types_of
from .sources import Sources, value_of

_SEPARATOR = re.compile(r"( [-–—·•»«/>~]+ | ?[|｜]+ ?| ::? |_|(?<=[^\0-\u2e7f])-+|-+(?=[^\0-\u2e7f]))")


def title(sources: Sources) -> str | None:
    page = sources.page
    stated = [each for each in (sources.linked.text("headline"), *page.titles) if each]
    if page.headline is not None:
        shown = _headline_text(sources)
        names = {letters(name) for name in _site_names(sources)}
        if letters(shown) not in names or not stated:
            return shown
    stated = stated or [value_of(each) for each in sources.microdata("headline")]
    return _without_site_name(stated[0], sources) or None if stated else None


def _headline_text(sources: Sources) -> str:
    """A headline may be several blocks: broken into lines, or led by a kicker."""
    page = sources.page
    at = page.headline
    assert at is not None
    block = page.blocks[at]
    heading = next((each for each in (block.element, *block.element.iterancestors("h1")) if each.tag == "h1"), None)
    start, end = next(((start, end) for each, _, start, end in page.boxes if each is heading), (at, at + 1))
    whole = " ".join(each.text for each in page.blocks[start:end])
    if end - start > 1 and (len(whole) > 200 or any(letters(block.text) == letters(each) for each in page.titles)):
        return block.text
    return whole


def _without_site_name(text: str, sources: Sources) -> str:
    names = {letters(name) for name in _site_names(sources)} - {""}
    parts = _SEPARATOR.split(text)

    def is_site(part: str) -> bool:
        part = letters(part)
        return any(name in part and len(part) < len(name) + 15 or (len(part) > 3 and part in name) for name in names)

    if len(parts) > 1 and is_site(parts[0]) and not is_site(parts[-1]):
        return "".join(parts[2:])
    if len(parts) > 1 and (is_site(parts[-1]) or (parts[-2].strip() in "|｜_" and len(parts[-1]) < len(parts[0]))):
        del parts[-2:]
    while len(parts) > 1 and (is_site(parts[-1]) or (parts[-2].strip() in "|｜_" and len(parts[-1]) < len(parts[0]) / 2)):
        del parts[-2:]
    return "".join(parts)


def _site_names(sources: Sources) -> list[str]:
    domain = site_of(sources.page.url)
    return [name for name in (site_name(sources), domain, max(domain.split(".")[:-1], key=len, default="")) if name]


def site_name(sources: Sources) -> str | None:
    linked = sources.linked
    websites = (plain(thing.get("name")) for thing in linked.things if "WebSite" in types_of(thing))
    return (
        sources.page.first_meta("og:site_name")
        or linked.text("publisher")
        or next(filter(None, websites), None)
        or sources.page.first_meta("application-name")
    )


def description(sources: Sources) -> str | None:
    stated = sources.page.first_meta("og:description", "description", "twitter:description")
    return plain(stated) or sources.linked.text("description")


def canonical_url(sources: Sources) -> str | None:
    page = sources.page
    links = (link.get("href") for link in page.root.iter("link") if "canonical" in link.get("rel", "").lower())
    return absolute_url(next(links, None) or page.first_meta("og:url") or sources.linked.text("url"), page.base)


def image(sources: Sources) -> str | None:
    page = sources.page
    stated = page.first_meta("og:image", "og:image:url", "twitter:image") or sources.linked.text("image", "url")
    marked = (each.get("content") or each.get("src") for each in sources.microdata("image"))
    return absolute_url(stated or next(filter(None, marked), None), page.base)
