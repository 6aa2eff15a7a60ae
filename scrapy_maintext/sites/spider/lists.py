"""The addresses in a sitemap, a feed or an llms.txt."""

from __future__ import annotations

import io
import re
from typing import NamedTuple

import turbohtml
from lxml import etree
from scrapy.http import Response

from ...decoding import header_labels, opening_text
from ...documents import Form, media_type_of, stated_form
from ...documents.markdown import read_markdown
from ...errors import LimitError
from ...history.addresses import is_on_web, path_in, site_in
from ...labels.records import DAMAGE, reason_for, unpacked
from ...options import Options
from ...page.urls import absolute_url
from ...read import LIST_OF_PAGES

LLMS_TXT = "llms.txt"

_LARGEST_LLMS_TXT = 5 * 2**20
_LARGEST = 64 * 2**20  # Bytes. The protocol of sitemaps allows 50 MB.
_WIDE_CHARACTER = 4  # Bytes, with the byte order mark before it.
_TEXT_SITEMAP = re.compile(r"(?:#[^\r\n]*+\s*+)*+https?://\S+[ \t]*(?:[\r\n]|$)", re.IGNORECASE)
# lxml would drop such an ampersand and the name after it, and with them a part of the address.
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^\]]*+\]\]>)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_SITEMAP_END = re.compile(rb"</(?:\w+:)?(?:urlset|sitemapindex)\s*>")
_ENTRY_END = re.compile(rb"</(?:\w+:)?(?:url|sitemap)\s*>")
_PAGE = re.compile(r"(?:<!--.*?-->\s*+)*+<", re.DOTALL)  # Some sites give one for any address.
_FEED_END = re.compile(rb"</\0?(?:[\w\0]+:\0?)?(?:r\0?s\0?s|f\0?e\0?e\0?d|R\0?D\0?F)")  # In UTF-16 too.
_LINKING_ITEM = re.compile(r"\s*+(?:[-*+] )?\[[^\]]*+\]\([^\s)]+\.(?:mdx?|txt)\)")
_LEAST_LINKING = 0.8  # Of an index's lines.
_NAME_OF_LIST = re.compile(r"/(?:[^/]*sitemap[^/]*\.(?:xml|txt)(?:\.gz)?|(?:feed|rss|atom)\.xml)$", re.IGNORECASE)
_DAY = re.compile(r"\s*(\d{4}-\d\d-\d\d)")


class Location(NamedTuple):
    url: str
    modified: str | None = None  # The day, as a sitemap states it.
    is_sitemap: bool = False


class Listed(NamedTuple):
    entries: list[Location]
    fault: str | None = None  # For which some may be missing.


def list_in(response: Response) -> Listed | None:
    """None if it is no list."""
    try:
        body = unpacked(io.BufferedReader(io.BytesIO(response.body))).read(_LARGEST + 1)
    except DAMAGE as error:
        return Listed([], reason_for(error))
    if len(body) > _LARGEST:
        return Listed([], f"it unpacks to over {_LARGEST:,} bytes")
    opening = opening_text(body)
    if is_llms_txt(response.url) and not _PAGE.match(opening) and not _TEXT_SITEMAP.match(opening):
        return _in_llms_txt(body, response.url)
    if not (root := LIST_OF_PAGES.match(opening)) and not _TEXT_SITEMAP.match(opening):
        return None
    if root and not root["sitemap"]:
        entries, fault = _in_feed(body, response)
    elif b"\0" in body[:_WIDE_CHARACTER]:
        return Listed([], "a sitemap must be in UTF-8")
    else:
        entries, fault = _in_xml_sitemap(body) if root else _in_text_sitemap(body)
    absolute = (each._replace(url=absolute_url(each.url, response.url) or "") for each in entries)
    return Listed([each for each in absolute if is_on_web(each.url)], fault)


def _in_xml_sitemap(body: bytes) -> Listed:
    mended = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body[body.index(b"<") :])
    entries, tags = [], ("{*}url", "{*}sitemap")
    for _, entry in etree.iterparse(io.BytesIO(mended), tag=tags, recover=True, resolve_entities=False):
        url, day = (entry.findtext("{*}loc") or "").strip(), _DAY.match(entry.findtext("{*}lastmod") or "")
        entries.append(Location(url, day and day[1], str(entry.tag).endswith("sitemap")))
        entry.clear()
    if entries and not _SITEMAP_END.search(body):
        return Listed(entries[: len(_ENTRY_END.findall(body))], "it is cut off")  # Half an address is another one.
    return Listed(entries, None if all(each.url for each in entries) else "some of its entries have no <loc>")


def _in_text_sitemap(body: bytes) -> Listed:
    lines = [line.strip() for line in body.decode("utf-8-sig", errors="replace").splitlines()]
    entries = [Location(line) for line in lines if is_on_web(line) and len(line.split()) == 1]
    is_whole = len(entries) == sum(bool(line) and not line.startswith("#") for line in lines)
    return Listed(entries, None if is_whole else "some of its lines are no whole address")


def is_named_as_list(url: str) -> bool:
    return is_llms_txt(url) or _NAME_OF_LIST.search(path_in(url)) is not None


def is_llms_txt(url: str) -> bool:
    return path_in(url).endswith(f"/{LLMS_TXT}")


def index_in(response: Response) -> Listed | None:
    """A large llms.txt may list Markdown files that are nothing but its next level."""
    if stated_form(media_type_of(response.headers.get("Content-Type")), response.url) not in (Form.MARKDOWN, Form.TEXT):
        return None
    text = response.body[:_LARGEST_LLMS_TXT].decode("utf-8-sig", errors="replace")
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith(("#", ">"))]
    is_index = sum(bool(_LINKING_ITEM.match(line)) for line in lines) > _LEAST_LINKING * len(lines)
    listed = _in_llms_txt(response.body, response.url) if is_index else None
    return listed if listed and all(site_in(each.url) == site_in(response.url) for each in listed.entries) else None


def _in_llms_txt(body: bytes, url: str) -> Listed:
    """It is Markdown. It may name other sites, which are not this one's pages, and further lists."""
    try:
        markup, _ = read_markdown(body[:_LARGEST_LLMS_TXT].decode("utf-8-sig", errors="replace"), Options())
    except LimitError as error:
        return Listed([], str(error))
    references = (str(each.attrs["href"]) for each in turbohtml.parse(markup).select("a[href]"))
    links = (absolute_url(each, url) or "" for each in references)
    entries = [Location(each, None, is_llms_txt(each)) for each in links if is_on_web(each)]
    own = [each for each in entries if site_in(each.url) == site_in(url)]
    return Listed(own or entries, "it is cut off" if len(body) > _LARGEST_LLMS_TXT else None)


def _in_feed(body: bytes, response: Response) -> Listed:
    import feedparser

    charset = "".join(f"; charset={label}" for label in header_labels(response.headers.get("Content-Type"))[:1])
    headers = {"content-location": response.url, "content-type": f"application/xml{charset}"}
    feed = feedparser.parse(
        io.BytesIO(body), response_headers=headers, resolve_relative_uris=False, sanitize_html=False
    )
    is_cut = feed.bozo and not _FEED_END.search(body)
    return Listed([Location(each.get("link", "")) for each in feed.entries], "it is cut off" if is_cut else None)
