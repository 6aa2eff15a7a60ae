"""The page's JSON-LD: which of its objects is the article, and what that refers to."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any, TypeAlias

from ..page.characters import one_line
from ..page.page import Page

Thing: TypeAlias = dict[str, Any]

_WRITING = re.compile(r"Article|Posting|Report$|^Review$|^Recipe$|^HowTo$|^Question$|^Blog$", re.IGNORECASE)
_PAGE = re.compile(r"Page$|^CreativeWork$|^Product|^Course$|^Event$|Episode$", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_DECODER = json.JSONDecoder(strict=False)


class LinkedData:
    def __init__(self, page: Page) -> None:
        self.things = [thing for document in _documents(page) for thing in _things(document)]
        self._by_id: dict[str, Thing] = {}
        for thing in self.things:
            if isinstance(key := thing.get("@id"), str):
                self._by_id[key] = thing | self._by_id.get(key, {})
        writings = [thing for thing in self.things if any(map(_WRITING.search, types_of(thing)))]
        if len(writings) > 1:  # Teasers have JSON-LD too.
            titles = " ".join(page.titles).casefold()
            named = [each for each in writings if (plain(each.get("headline")) or "\0")[:25].casefold() in titles]
            writings = named or writings[: len(writings) < 4]
        self.is_writing = bool(writings)
        self._subjects = writings + [each for each in self.things if any(map(_PAGE.search, types_of(each)))]

    def values(self, name: str) -> list[Any]:
        """The article's values for a property or, if it has none, the page's. References are followed."""
        for subject in self._subjects:
            if value := subject.get(name):
                return [self._resolved(each) for each in (value if isinstance(value, list) else [value])]
        return []

    def text(self, name: str, inner: str = "name") -> str | None:
        texts = (plain(value.get(inner) if isinstance(value, dict) else value) for value in self.values(name))
        return next(filter(None, texts), None)

    def _resolved(self, value: Any) -> Any:
        key = value.get("@id") if isinstance(value, dict) else value
        if not isinstance(key, str) or key not in self._by_id:
            return value
        return self._by_id[key] | (value if isinstance(value, dict) else {})


def linked_data(page: Page) -> LinkedData:
    return page.once(LinkedData, lambda: LinkedData(page))


def types_of(thing: Thing) -> list[str]:
    types = thing.get("@type")
    return [each for each in (types if isinstance(types, list) else [types]) if isinstance(each, str)]


def plain(value: Any) -> str | None:
    """A JSON value as one line of text. Publishers often leave entities and tags in."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("@value")
    return one_line(unescape(_TAG.sub("", value))) or None if isinstance(value, str) else None


def _documents(page: Page) -> Iterator[Any]:
    for text in page.linked_data:
        start = re.search(r"\{|\[\s*\{", text)  # After any CDATA or comment marker.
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
