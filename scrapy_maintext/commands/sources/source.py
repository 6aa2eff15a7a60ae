"""One page from the command line."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...decoding import header_labels, is_binary
from ...documents import Form, is_document, is_pdf, media_type_of, stated_form
from ...errors import MainTextError
from ...page.urls import public_url
from ...read import Input

_SUCCESS = range(200, 300)
_PARTIAL_CONTENT = 206
_VAGUE_TYPES = "", "text/plain", "application/octet-stream", "text/xml", "application/xml"
_TYPE_OF_FILE: dict[Form | None, str] = {Form.MARKDOWN: "text/markdown", Form.TEXT: "text/plain"}
_PAGE_SIGNS, _OPENING = (b"<!doctype html", b"<html"), 1_024


@dataclass(frozen=True)
class Source:
    name: str
    url: str | None
    content: str | bytes | MainTextError
    content_type: str | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)  # The other values of its row.

    def __str__(self) -> str:
        url = public_url(self.url)
        return f"{self.name} ({url})" if url and url not in self.name else self.name

    def read(self) -> Input:
        if isinstance(self.content, MainTextError):
            raise self.content
        if not self.content:
            raise MainTextError("it is empty")
        media_type = media_type_of(self.content_type) or _TYPE_OF_FILE.get(stated_form("", self.name), "")
        return Input(self.content, self.url, header_labels(self.content_type), media_type)


def may_be_page(status: int, content_type: str, url: str) -> bool:
    """Of a stored response, before its body is read."""
    may_be_html = "html" in content_type.lower() or _is_vague(content_type)
    is_whole = status in _SUCCESS and status != _PARTIAL_CONTENT
    return is_whole and (may_be_html or is_document(media_type_of(content_type), url))


def is_page(content_type: str, body: bytes, url: str = "") -> bool:
    if url and is_document(media_type_of(content_type), url) and not body.lstrip().startswith((b"{", b"[{", b"<?xml")):
        return bool(body) and (is_pdf(body) or not is_binary(body))
    if _is_vague(content_type):
        return any(sign in body[:_OPENING].lower() for sign in _PAGE_SIGNS)
    return bool(body) and not is_binary(body)


def _is_vague(content_type: str) -> bool:
    return media_type_of(content_type) in _VAGUE_TYPES
