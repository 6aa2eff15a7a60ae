"""Which responses that are no web page are documents, and which are only files."""

from __future__ import annotations

from scrapy.http import Headers

from ... import documents
from ...documents import Form, media_type_of, stated_form
from ..ledger.rows import A_FILE, AN_UNREAD_PDF, Answer
from .frontier import file_type_of

_MAY_BE_PAGE = "text/", "html", "xml", "json"  # Servers give pages all sorts of types, but not those of pictures.


def is_worth_download(url: str, headers: Headers) -> bool:
    media_type = _type_in(headers) or "text/"
    is_vague = "octet-stream" in media_type and not file_type_of(url)
    may_be_page = is_vague or "Location" in headers or any(each in media_type for each in _MAY_BE_PAGE)
    return may_be_page or is_document(url, headers)


def is_document(url: str, headers: Headers) -> bool:
    return documents.is_document(_type_in(headers), url)


def answer_to_file(url: str, headers: Headers) -> Answer:
    return AN_UNREAD_PDF if stated_form(_type_in(headers), url) == Form.PDF else A_FILE


def _type_in(headers: Headers) -> str:
    return media_type_of(headers.get("Content-Type"))
