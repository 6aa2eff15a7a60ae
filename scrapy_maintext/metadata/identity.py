"""The plain facts of a page: its site's name, description, address and picture."""

from __future__ import annotations

from ..page.linked_data import plain, types_of
from ..page.urls import absolute_url
from .sources import Sources


def site_name(sources: Sources) -> str | None:
    linked = sources.linked
    websites = (plain(thing.get("name")) for thing in linked.things if "WebSite" in types_of(thing))
    return (
        sources.page.first_meta("og:site_name")
        or linked.text("publisher", "name")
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
    stated = page.first_meta("og:image", "og:image:url", "twitter:image") or sources.linked.text(
        "image", "url", "contentUrl"
    )
    marked = (each.get("content") or each.get("src") for each in sources.microdata("image"))
    return absolute_url(stated or next(filter(None, marked), None), page.base)
