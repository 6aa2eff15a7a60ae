"""The downloader middleware that makes ``response.text`` right."""

from __future__ import annotations

import logging
import re
from typing import TYPE_CHECKING, Self

import scrapy.http
from scrapy.http import HtmlResponse, Response, TextResponse

from ..decoding import choose_encoding, is_binary, known_encoding, opening_text
from ..errors import OptionError
from ..read import labels_of
from ..settings import read_settings

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

_IN_FILE = getattr(scrapy.http, "BodyFileResponse", ())  # Older versions of Scrapy have no such responses.
_PROLOGUE = r"(?:<\?xml[^>]*+>\s*+|<!--.*?-->\s*+)*+"
_HTML = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)
_DATA = re.compile(
    rf"""{_PROLOGUE}<(?:urlset|sitemapindex|rss|feed|rdf:RDF|svg)[\s>]|\{{\s*["}}]|\[\s*(?:[{{\["\]]|\d+\s*,)""",
    re.DOTALL,
)


class DecodingMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._settings = read_settings(crawler.settings)
        assert crawler.stats
        self._stats = crawler.stats
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        try:
            return self._decoded(request, response) if _is_page(response) else response
        except Exception:
            logger.exception("Could not check the encoding of %s", response.url, extra={"spider": self._crawler.spider})
            self._stats.inc_value("maintext/decoding/failed")
            return response

    def _decoded(self, request: Request, response: Response) -> Response:
        try:
            options = self._settings.options_for(response.url, request.meta)
        except OptionError:  # The pipeline reports it.
            options = None
        options = options or self._settings.domains.for_url(response.url)
        if len(response.body) > options.max_size:
            return response
        reading = choose_encoding(response.body, labels_of(response), response.url, options.encoding)

        changes: dict[str, object] = {}
        if not isinstance(response, HtmlResponse):
            changes["cls"] = HtmlResponse
        if reading.body is not response.body:
            changes["body"] = reading.body
        if not changes and isinstance(response, TextResponse) and _reads_alike(response, reading.encoding):
            return response
        outcome = "repaired" if "body" in changes else "retyped" if changes else "relabelled"
        logger.debug(
            "Decoding %s as %s (%s)", response.url, reading.encoding, outcome, extra={"spider": self._crawler.spider}
        )
        self._stats.inc_value(f"maintext/decoding/{outcome}")
        try:
            return response.replace(encoding=reading.encoding, **changes)  # type: ignore[call-overload,no-any-return]
        except TypeError:  # A subclass with attributes of its own cannot become another class.
            shared = {name: getattr(response, name) for name in Response.attributes}
            return HtmlResponse(**shared | {"body": reading.body, "encoding": reading.encoding})


def _is_page(response: Response) -> bool:
    """The response's class proves nothing, because it comes from a header that may be wrong."""
    if isinstance(response, _IN_FILE) or not response.body or is_binary(response.body):
        return False
    if response.headers.get("Content-Encoding", b"") not in (b"", b"identity") and response.body[:1] != b"<":
        return False
    if response.url.partition("?")[0].endswith("/robots.txt"):
        return False
    opening = opening_text(response.body)
    return bool(_HTML.match(opening)) or (isinstance(response, HtmlResponse) and not _DATA.match(opening))


def _reads_alike(response: TextResponse, encoding: str) -> bool:
    current = known_encoding(response.encoding)
    if current == encoding:
        return True
    # Plain ASCII reads alike in nearly every encoding.
    return current is not None and not current.startswith("utf-") and response.body.isascii() and "2022" not in encoding
