"""From a user's input to a page."""

from __future__ import annotations

import re

from ..decoding import SNIFFED_BYTES, decode, is_binary
from ..errors import LimitError, NotHtmlError, OptionError
from ..options import Options
from .inputs import Input
from .limits import check_blocks
from .page import Page
from .parse import parse
from .urls import public_url

WARC = re.compile(r"WARC/\d\.\d+\r?\n")
_MAIL_HEADERS = r"(?:[\w-]+:.*\n(?:[ \t].*\n)*+){0,20}?"
MHTML = re.compile(rf"{_MAIL_HEADERS}(?:Content-Type:\s*multipart/related|MIME-Version:)", re.IGNORECASE)
_XML_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
LIST_OF_PAGES = re.compile(rf"(?s){_XML_PROLOGUE}<(?:\w+:)?(?:(?P<sitemap>urlset|sitemapindex)|rss|feed|RDF)[\s>]")
_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]{0,200}"\s*+:')


def read_page(html: str | bytes, url: str | None, options: Options) -> Page:
    return page_of(Input(html, url), options)


def page_of(given: Input, options: Options) -> Page:
    if not isinstance(given.url, str | None):
        raise OptionError(f"url must be a string or None, not {given.url!r}")
    page = Page(parse(markup_of(given, options), options), public_url(given.url))
    check_blocks(len(page.blocks), options)
    return page


def markup_of(given: Input, options: Options) -> str:
    """The input as text, if it is a page and within the limit of size."""
    html, url, labels = given
    if not isinstance(html, str | bytes | bytearray | memoryview):
        raise NotHtmlError(
            f"the page must be a string, bytes, a response, a selector or an element, not {type(html).__name__}"
        )
    if len(html) > options.max_size:
        raise LimitError.past("max_size", options.max_size, "characters" if isinstance(html, str) else "bytes")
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
