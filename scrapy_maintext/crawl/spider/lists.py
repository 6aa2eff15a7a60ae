"""The addresses in a sitemap, a feed or robots.txt."""

from __future__ import annotations

import io
import re
from datetime import date
from typing import NamedTuple

from lxml import etree
from scrapy.http import Response

from ...labels.records import DAMAGE, unpacked
from ...page.read import LIST_OF_PAGES
from ...page.urls import absolute_url

_LARGEST, _OPENING = 64 * 2**20, 2_000  # Bytes. The protocol of sitemaps allows 50 MB.
_SITEMAP_LINE = re.compile(rb"^\W*sitemap\s*:\s*(\S+)", re.IGNORECASE | re.MULTILINE)
_DAY = re.compile(r"\s*(\d{4}-\d\d-\d\d)")


class Listed(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def sitemaps_in(robots: Response) -> list[str]:
    return _addresses([each.decode(errors="replace") for each in _SITEMAP_LINE.findall(robots.body)], robots)


def listed_in(response: Response, since: date | None) -> Listed | None:
    """None if it is neither a sitemap nor a feed."""
    try:
        body = unpacked(io.BufferedReader(io.BytesIO(response.body))).read(_LARGEST)
    except DAMAGE:
        return None
    if not LIST_OF_PAGES.match(body[:_OPENING].decode("utf-8-sig", errors="replace")):
        return None
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(body[body.index(b"<") :], parser)
    pages: list[str] = []
    sitemaps: list[str] = []
    for entry in () if root is None else root.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry"):
        day = _DAY.match(entry.findtext("{*}lastmod") or "")
        if not (since and day and day[1] < since.isoformat()):
            links = (each for each in entry.iterchildren("{*}loc", "{*}link") if each.get("rel") in (None, "alternate"))
            found = next(filter(None, (each.get("href") or each.text for each in links)), "")
            (sitemaps if str(entry.tag).endswith("sitemap") else pages).append(found.strip())
    return Listed(_addresses(pages, response), _addresses(sitemaps, response))


def _addresses(references: list[str], response: Response) -> list[str]:
    urls = (absolute_url(each, response.url) for each in references)
    return [url for url in urls if url and url.lower().startswith(("http://", "https://"))]
