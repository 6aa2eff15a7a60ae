"""The addresses in a sitemap or a feed."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree
from scrapy.http import Response

from ...decoding import opening_text
from ...errors import MainTextError
from ...labels.records import DAMAGE, reason_for, unpacked
from ...page.read import LIST_OF_PAGES
from ...page.urls import absolute_url
from ..addresses import is_on_web

_LARGEST = 64 * 2**20  # Bytes. The protocol of sitemaps allows 50 MB.
_WIDE_CHARACTER = 4  # Bytes, with the byte order mark before it.
_ADDRESS_LINE = re.compile(r"(?:^|(?<=\r))[ \t]*(https?://\S+)[ \t]*(?=\r|$)", re.IGNORECASE | re.MULTILINE)
# lxml would drop such an ampersand and the name after it, and with them a part of the address.
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^\]]*+\]\]>)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_SITEMAP_END = re.compile(rb"</(?:\w+:)?(?:urlset|sitemapindex)\s*>")
_DAY = re.compile(r"\s*(\d{4}-\d\d-\d\d)")


class Entry(NamedTuple):
    url: str
    modified: str | None = None  # The day, as a sitemap states it.
    is_sitemap: bool = False


class Listed(NamedTuple):
    entries: list[Entry]
    fault: str | None = None  # For which some may be missing.


def list_in(response: Response) -> Listed | None:
    """None if it is neither a sitemap nor a feed."""
    try:
        body = unpacked(io.BufferedReader(io.BytesIO(response.body))).read(_LARGEST + 1)
    except DAMAGE as error:
        raise MainTextError(reason_for(error)) from None
    if len(body) > _LARGEST:
        raise MainTextError(f"it unpacks to over {_LARGEST:,} bytes")
    opening = opening_text(body)
    if not (root := LIST_OF_PAGES.match(opening)) and not _ADDRESS_LINE.match(opening):
        return None
    fault = None
    if root and not root["sitemap"]:
        entries = _in_feed(body, response)
    elif b"\0" in body[:_WIDE_CHARACTER]:
        raise MainTextError("a sitemap must be in UTF-8")
    elif root:
        entries = list(_in_sitemap(body))
        if not _SITEMAP_END.search(body) and entries:
            fault = "it is cut off"
        elif not all(each.url for each in entries):
            fault = "some of its entries have no <loc>"
    else:
        entries = [Entry(url) for url in _ADDRESS_LINE.findall(body.decode("utf-8-sig", errors="replace"))]
    absolute = (each._replace(url=absolute_url(each.url, response.url) or "") for each in entries)
    return Listed([each for each in absolute if is_on_web(each.url)], fault)


def _in_sitemap(body: bytes) -> Iterable[Entry]:
    mended = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body[body.index(b"<") :])
    tags = "{*}url", "{*}sitemap"
    for _, entry in etree.iterparse(io.BytesIO(mended), tag=tags, recover=True, resolve_entities=False):
        day = _DAY.match(entry.findtext("{*}lastmod") or "")
        yield Entry((entry.findtext("{*}loc") or "").strip(), day and day[1], str(entry.tag).endswith("sitemap"))
        entry.clear()


def _in_feed(body: bytes, response: Response) -> list[Entry]:
    import feedparser

    headers = {"content-location": response.url, "content-type": "application/xml"}
    feed = feedparser.parse(
        io.BytesIO(body), response_headers=headers, resolve_relative_uris=False, sanitize_html=False
    )
    return [Entry(each.get("link", "")) for each in feed.entries]
