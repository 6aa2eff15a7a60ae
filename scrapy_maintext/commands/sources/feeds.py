"""Pages in the rows of a feed: JSON Lines, or one JSON array."""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from ...errors import MainTextError
from ...labels.records import records_in
from ...settings import Settings
from .source import Source

_BEFORE_ROW = re.compile(r"\s*+[\[,]\s*+")
_END = re.compile(r"\s*+(?:\[\s*+)?\]\s*+")
_LEAST_READ, _LARGEST_ROW = 2**20, 2**28  # Characters.


def json_lines_pages(file: io.BufferedReader, name: str, settings: Settings) -> Iterator[Source]:
    return (_page_in(record, f"{name}, line {number}", settings) for number, record in records_in(file))


def json_pages(file: io.BufferedReader, name: str, settings: Settings) -> Iterator[Source]:
    if file.peek().startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    if not file.peek().lstrip().startswith(b"["):  # JSON Lines are often given this suffix.
        yield from json_lines_pages(file, name, settings)
        return
    number = 0
    try:
        for number, row in enumerate(_rows(io.TextIOWrapper(file, "utf-8")), 1):
            record = row if isinstance(row, dict) else MainTextError("not a JSON object")
            yield _page_in(record, f"{name}, item {number}", settings)
    except (ValueError, RecursionError):
        raise MainTextError(f"not one JSON array in UTF-8: it is damaged or cut off after item {number}") from None


def _rows(file: io.TextIOWrapper) -> Iterator[Any]:
    """One at a time, by the parser that Scrapy writes with. Streaming ones refuse its NaN and its large integers."""
    decoder, text, at = json.JSONDecoder(), "", 0
    while True:
        try:
            if not (before := _BEFORE_ROW.match(text, at)):
                raise ValueError("no row follows")
            row, at = decoder.raw_decode(text, before.end())
        except ValueError:
            if len(text) - at < _LARGEST_ROW and (more := file.read(max(_LEAST_READ, len(text) - at))):
                text, at = text[at:] + more, 0
            elif _END.fullmatch(text, at):
                return
            else:
                raise
        else:
            yield row


def _page_in(row: dict[str, Any] | MainTextError, name: str, settings: Settings) -> Source:
    if isinstance(row, MainTextError):
        return Source(name, None, row)
    columns = dict(row)
    spellings = {key.strip().lower(): key for key in row}
    url, html = (
        _first(columns.pop(spellings.get(each.lower(), each), None))
        for each in (settings.url_field, settings.html_field)
    )
    content = html if isinstance(html, str) else MainTextError(f'"{settings.html_field}" is missing or not a string')
    return Source(name, url.strip() if isinstance(url, str) else None, content, columns=columns)


def _first(value: object) -> object:
    """Item loaders give lists."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value
