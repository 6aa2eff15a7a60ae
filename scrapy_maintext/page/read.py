"""From a user's input to a page."""

from __future__ import annotations

import re

from ..decoding import is_binary, to_utf8
from ..errors import LimitError, NotHtmlError
from ..options import Options
from .page import Page
from .parse import parse

_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*"[^"\n]{0,200}"\s*:')


def read_page(html: str | bytes, url: str | None, options: Options) -> Page:
    if not isinstance(html, str | bytes | bytearray | memoryview):
        raise NotHtmlError(f"the page must be str or bytes, not {type(html).__name__}")
    if len(html) > options.max_size:
        raise LimitError.past("max_size", options.max_size, "characters" if isinstance(html, str) else "bytes")
    body = html.removeprefix("\ufeff").encode(errors="ignore") if isinstance(html, str) else bytes(html)
    if is_binary(body):
        raise NotHtmlError("the input is binary data, not HTML")
    if not isinstance(html, str):
        body = to_utf8(body, url, options.encoding)
    if _JSON.match(body):
        raise NotHtmlError("the input is JSON, not HTML")
    return Page(parse(body, options), url, options)
