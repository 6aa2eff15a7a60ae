"""From a user's input to a page."""

from __future__ import annotations

import re

from ..decoding import SNIFFED_BYTES, decode, is_binary
from ..errors import LimitError, NotHtmlError, OptionError
from ..options import Options
from .page import Page
from .parse import parse
from .urls import public_url

_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]{0,200}"\s*+:')


def read_page(html: str | bytes, url: str | None, options: Options) -> Page:
    if not isinstance(url, str | None):
        raise OptionError(f"url must be a string or None, not {url!r}")
    return Page(parse(markup_of(html, url, options), options), public_url(url))


def markup_of(html: str | bytes, url: str | None, options: Options) -> str:
    """*html* as text, if it is a page and within the limit of size."""
    if not isinstance(html, str | bytes | bytearray | memoryview):
        raise NotHtmlError(f"the page must be str or bytes, not {type(html).__name__}")
    if len(html) > options.max_size:
        raise LimitError.past("max_size", options.max_size, "characters" if isinstance(html, str) else "bytes")
    opening = html[:SNIFFED_BYTES]
    if is_binary(opening.encode(errors="ignore") if isinstance(opening, str) else bytes(opening)):
        raise NotHtmlError("the input is binary data, not HTML")
    markup = html.removeprefix("\ufeff") if isinstance(html, str) else decode(bytes(html), url, options.encoding)
    if _JSON.match(markup):
        raise NotHtmlError("the input is JSON, not HTML")
    return markup
