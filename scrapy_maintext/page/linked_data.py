"""The page's JSON-LD: which of its objects is the article, and what that refers to."""

from __future__ import annotations

import json
import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from html import unescape
from html.entities import html5
from typing import Any, TypeAlias

from .characters import one_line
from .page import Page

Thing: TypeAlias = dict[str, Any]

_WRITING = re.compile(r"Article|Posting|Report$|^Review$|^Recipe$|^HowTo$|^Question$|^Blog$", re.IGNORECASE)
_PAGE = re.compile(r"Page$|^CreativeWork$|^Product|^Course$|^Event$|Episode$", re.IGNORECASE)
# Publishers leave markup in their values, but "the <dialog> element" and "Vec<T>" are text.
_MARKUP_SIGN = re.compile(r"^\s*<(?:p|div)[\s>]|</(?:p|div|span|a|b|i|em|strong|h\d|li)>|<br ?/?>|<img src")
_TAG = re.compile(r"</?(?:(p|div|br|h\d|li|[uo]l)|span|a|b|i|u|em|strong|img|font|su[bp]|code)(?:\s[^<>]*)?/?>")
# Only with the semicolon, so that "&section=" in a URL stays.
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|(\w{2,31}));")
_DECODER = json.JSONDecoder(strict=False)
_TITLE_START = 25  # Characters, by which a headline is seen to be the page's.
_MOST_WRITINGS = 3  # A page with more, and none of them named in its title, is a listing.
_MOST_VALUES, _LONGEST_VALUE = 100, 5_000


class LinkedData:
    def __init__(self, page: Page, is_listing: bool) -> None:
        self.things = [thing for document in _documents(page) for thing in _things(document)]
        self._by_id: dict[str, Thing] = defaultdict(dict)
        for thing in reversed(self.things):  # The first to state a property wins.
            if isinstance(key := thing.get("@id"), str):
                self._by_id[key].update(thing)
        writings = [thing for thing in self.things if any(map(_WRITING.search, types_of(thing)))]
        if len(writings) > 1 or is_listing:  # Teasers have JSON-LD too.
            titles = " ".join(page.titles).casefold()
            headlines = [(plain(each.get("headline")) or "")[:_TITLE_START].casefold() for each in writings]
            named = [each for each, start in zip(writings, headlines, strict=True) if start and start in titles]
            writings = named or (writings[:1] if len(writings) <= _MOST_WRITINGS and not is_listing else [])
        self.is_writing = bool(writings)
        self._subjects = writings + [each for each in self.things if any(map(_PAGE.search, types_of(each)))]

    def values(self, name: str) -> list[Any]:
        """The article's values for a property or, if it has none, the page's. References are followed."""
        for subject in self._subjects:
            if value := subject.get(name):
                return list(map(self._resolved, listed(value)))
        return []

    def first(self, name: str) -> Any:
        """As it is stated, even if that is false."""
        return next((subject[name] for subject in self._subjects if name in subject), None)

    def text(self, name: str, *inner: str) -> str | None:
        """The first value as text. Of an object, that is one of its *inner* properties."""
        texts = (plain(value, *inner) for value in self.values(name))
        return next(filter(None, texts), None)

    def _resolved(self, value: Any) -> Any:
        key = value.get("@id") if isinstance(value, dict) else value
        if not isinstance(key, str) or key not in self._by_id:
            return value
        return ChainMap(value, self._by_id[key]) if isinstance(value, dict) else self._by_id[key]


def linked_data(page: Page, is_listing: bool = False) -> LinkedData:
    return page.once((LinkedData, is_listing), lambda: LinkedData(page, is_listing))


def listed(value: Any) -> list[Any]:
    """Any property may have one value or several."""
    return value[:_MOST_VALUES] if isinstance(value, list) else [value]


def types_of(thing: Mapping[str, Any]) -> list[str]:
    return [each for each in listed(thing.get("@type")) if isinstance(each, str)]


def plain(value: Any, *inner: str) -> str | None:
    """A JSON value as one line of text. Of an object, that is one of its *inner* properties."""
    while value and isinstance(value, list | Mapping):
        parts = value if isinstance(value, list) else map(value.get, ("@value", *inner))
        value = next(filter(None, parts), None)
    if not isinstance(value, str):
        return None
    text = value[:_LONGEST_VALUE]
    if _MARKUP_SIGN.search(text):
        text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    return one_line(unescaped(text)) or None


def unescaped(text: str) -> str:
    """*text* with its complete character references resolved."""
    return _REFERENCE.sub(lambda found: html5.get(f"{found[1]};", found[0]) if found[1] else unescape(found[0]), text)


def _documents(page: Page) -> Iterator[Any]:
    for text in page.linked_data:
        start = re.search(r"\{|\[\s*+\{", text)  # After any CDATA or comment marker.
        try:
            yield _DECODER.raw_decode(text, start.start() if start else 0)[0]
        except (ValueError, RecursionError):
            continue


def _things(document: Any) -> Iterator[Thing]:
    pending = [document]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            yield value
            pending += [value[key] for key in ("mainEntity", "@graph") if key in value]
