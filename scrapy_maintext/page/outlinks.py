"""Where a page leads, for a spider to follow without parsing it again."""

from __future__ import annotations

from typing import NamedTuple

from .page import Page
from .unread import FEED
from .urls import absolute_url, with_route_only


class Outlinks(NamedTuple):
    pages: list[str]
    feeds: list[str]
    is_indexed: bool = True  # Unless it asks search engines to leave it out.


def outlinks_of(page: Page) -> Outlinks:
    def addresses(selector: str, attribute: str) -> list[str]:
        references = {with_route_only(str(each.attrs.get(attribute))): None for each in page.whole.select(selector)}
        return [_as_written(url, each) for each in references if (url := absolute_url(each, page.base))]

    pages = addresses("a[href], area[href], link[rel~=next][href]", "href") + addresses("frame[src]", "src")
    is_indexed = not page.whole.select("meta[name=robots i][content*=noindex i]")
    return Outlinks(pages, addresses(f"link[href]:is({FEED})", "href"), is_indexed)


def _as_written(url: str, reference: str) -> str:
    """Brackets are quoted only for Markdown's sake."""
    return url.replace("%28", "(").replace("%29", ")") if "(" in reference else url
