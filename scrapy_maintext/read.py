"""From what a user hands over to a page. That may be text, bytes, a response, a selector or an element.

Responses and selectors are known by their attributes, so that neither Scrapy nor parsel is imported.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sized
from typing import Any, NamedTuple

from lxml import etree

from .decoding import SNIFFED_BYTES, decode, header_labels, is_binary
from .documents import Form, document_of, form_of_text, is_pdf, media_type_of
from .errors import LimitError, NotHtmlError, OptionError
from .options import Options
from .page.page import Page
from .page.parse import check_blocks, parse
from .page.urls import public_url

WARC = re.compile(r"WARC/\d\.\d+\r?\n")
_MAIL_HEADERS = r"(?:[\w-]+:.*\n(?:[ \t].*\n)*+){0,20}?"
MHTML = re.compile(rf"{_MAIL_HEADERS}(?:Content-Type:\s*multipart/related|MIME-Version:)", re.IGNORECASE)
_XML_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
LIST_OF_PAGES = re.compile(rf"(?s){_XML_PROLOGUE}<(?:\w+:)?(?:(?P<sitemap>urlset|sitemapindex)|rss|feed|RDF)[\s>]")
_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]{0,200}"\s*+:')


class Input(NamedTuple):
    html: str | bytes
    url: str | None = None
    labels: tuple[str, ...] = ()  # Of its encoding, from outside it.
    media_type: str = ""


def input_of(html: Any, url: str | None, content_type: str | bytes | None) -> Input:
    if not isinstance(content_type, str | bytes | None):
        raise OptionError(f"content_type must be a string or None, not {content_type!r}")
    labels = header_labels(content_type)
    if is_response(html):
        media_type = media_type_of(content_type or html.headers.get("Content-Type"))
        return Input(html.body, url or html.url, labels or labels_of(html), media_type)
    if (response := getattr(html, "response", None)) is not None:  # A whole response's selector.
        url = url or response.url
    if hasattr(html, "getall"):
        html = "".join(html.getall())
    elif etree.iselement(html) or isinstance(html, etree._ElementTree):
        html = etree.tostring(html, method="html", encoding="unicode", with_tail=False)
    return Input(html, url, labels, media_type_of(content_type))


def is_response(value: object) -> bool:
    return hasattr(value, "body") and hasattr(value, "headers") and hasattr(value, "url")


def labels_of(response: Any) -> tuple[str, ...]:
    # A download handler that renders pages states the real encoding, and leaves the old header.
    # The public `encoding` would not tell that from Scrapy's guess.
    explicit = getattr(response, "_encoding", None)
    stated = header_labels(response.headers.get("Content-Type"))
    return (explicit, *stated) if explicit else stated


def meta_of(response: Any) -> Mapping[str, Any]:
    request = getattr(response, "request", None)
    return {} if request is None else request.meta


def read_page(html: str | bytes, url: str | None, options: Options, keeps_whole: bool = False) -> Page:
    return page_of(Input(html, url), options, keeps_whole)


def page_of(given: Input, options: Options, keeps_whole: bool = False) -> Page:
    if not isinstance(given.url, str | None):
        raise OptionError(f"url must be a string or None, not {given.url!r}")
    url = public_url(given.url)
    if is_pdf(given.html):
        _check_size(given.html, options)
        page = document_of(bytes(given.html), Form.PDF, url, options)  # type: ignore[arg-type]
    elif form := form_of_text(markup := markup_of(given, options), given.media_type, url):
        page = document_of(markup, form, url, options)
    else:
        page = Page(parse(markup, options, keeps_whole), url)
    check_blocks(len(page.blocks), options)
    return page


def markup_of(given: Input, options: Options) -> str:
    """The input as text, if it is a page and within the limit of size."""
    html, url, labels, _ = given
    if not isinstance(html, str | bytes | bytearray | memoryview):
        raise NotHtmlError(
            f"the page must be a string, bytes, a response, a selector or an element, not {type(html).__name__}"
        )
    _check_size(html, options)
    opening = html[:SNIFFED_BYTES]
    if is_binary(opening.encode(errors="ignore") if isinstance(opening, str) else bytes(opening)):
        raise NotHtmlError("the input is binary data, not HTML")
    markup = (
        html.removeprefix("\ufeff") if isinstance(html, str) else decode(bytes(html), url, options.encoding, labels)
    )
    if _JSON.match(markup):
        raise NotHtmlError("the input is JSON, not HTML")
    if LIST_OF_PAGES.match(markup, 0, SNIFFED_BYTES):
        raise NotHtmlError(
            "the input is a sitemap or a feed, not HTML; 'scrapy maintext crawl' takes the pages it lists"
        )
    if WARC.match(markup) or MHTML.match(markup, 0, SNIFFED_BYTES):
        raise NotHtmlError("the input is an archive, not HTML; 'scrapy maintext extract' reads WARC and MHTML")
    return markup


def _check_size(content: Sized, options: Options) -> None:
    if len(content) > options.max_size:
        raise LimitError.past("max_size", options.max_size, "characters" if isinstance(content, str) else "bytes")
