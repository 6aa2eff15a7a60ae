"""What a user may hand over as a page: text, bytes, a response, a selector or an element.

Responses and selectors are known by their attributes, so that neither Scrapy nor parsel is imported.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from lxml import etree

from ..decoding import header_labels
from ..errors import OptionError


class Input(NamedTuple):
    html: str | bytes
    url: str | None = None
    labels: tuple[str, ...] = ()  # Of its encoding, from outside it.


def input_of(html: Any, url: str | None, content_type: str | bytes | None) -> Input:
    if not isinstance(content_type, str | bytes | None):
        raise OptionError(f"content_type must be a string or None, not {content_type!r}")
    labels = header_labels(content_type)
    if is_response(html):
        return Input(html.body, url or html.url, labels or labels_of(html))
    if (response := getattr(html, "response", None)) is not None:  # A whole response's selector.
        url = url or response.url
    if hasattr(html, "getall"):
        html = "".join(html.getall())
    elif etree.iselement(html) or isinstance(html, etree._ElementTree):
        html = etree.tostring(html, method="html", encoding="unicode", with_tail=False)
    return Input(html, url, labels)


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
