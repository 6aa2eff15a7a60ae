"""The page's JSON-LD: which of its objects is the article, and what that refers to."""

from __future__ import annotations

import json
import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from html import unescape
from html.entities import html5
from typing import Any, TypeAlias

from .characters import one_line
from .page import Page
from .state import is_too_large

Thing: TypeAlias = dict[str, Any]

_WRITING = re.compile(r"Article|Posting|Report$|^Review$|^Recipe$|^HowTo$|^Question$|^Blog$", re.IGNORECASE)
_PAGE = re.compile(r"Page$|^CreativeWork$|^Product|^Course$|^Event$|Episode$", re.IGNORECASE)
# Publishers leave markup in their values, but "the <dialog> element" and "Vec<T>" are text.
_MARKUP_SIGN = re.compile(r"^\s*<(?:p|div)[\s>]|</(?:p|div|span|a|b|i|em|strong|h\d|li)>|<br ?/?>|<img src")
_TAG = re.compile(r"</?(?:(p|div|br|h\d|li|[uo]l)|span|a|b|i|u|em|strong|img|font|su[bp]|code)(?:\s[^<>]*)?/?>")
# Only with the semicolon, so that "&section=" in a URL stays.
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|(\w{2,31}));")
_REFERENCE_MARK = re.compile(r"[#/:]")
_LINE_COMMENT = re.compile(r"^[ \t]*//.*", re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)
_TITLE_START = 25  # Characters, by which a headline is seen to be the page's.
_MOST_WRITINGS = 3  # A page with more, and none of them named in its title, is a listing.
_MOST_VALUES, _LONGEST_VALUE, _DEEPEST_VALUE = 100, 5_000, 10
_MOST_IN_ALL = 200_000  # Values. More are a catalogue, and say nothing of an article.


class LinkedData:
    def __init__(self, page: Page, is_listing: bool) -> None:
        self._documents = list(_documents(page))
        self.things = [thing for document in self._documents for thing in _things(document)]
        writings = [thing for thing in self.things if any(map(_WRITING.search, types_of(thing)))]
        if page.stated:
            writings.append(page.stated)
        # A list of questions is a part of its page. One question is the page.
        writings = [each for each in writings if "Question" not in types_of(each)] or writings
        titles = " ".join(page.titles).casefold()
        headlines = [(plain(each.get("headline")) or "")[:_TITLE_START].casefold() for each in writings]
        named = [each for each, start in zip(writings, headlines, strict=True) if start and start in titles]
        writings = named or (writings[:1] if len(writings) <= _MOST_WRITINGS and not is_listing else [])
        self.may_be_teaser = bool(writings) and not named  # They have JSON-LD too.
        self.is_writing = bool(writings)
        self._subjects = writings + [each for each in self.things if any(map(_PAGE.search, types_of(each)))]

    def values(self, name: str) -> list[Any]:
        """The article's values for a property or, if it has none, the page's. References are followed."""
        for subject in self._subjects:
            if value := subject.get(name):
                return [self._resolved(each) for stated in listed(value) for each in _behind_role(stated, name)]
        return []

    def first(self, name: str) -> Any:
        """As it is stated, even if that is false."""
        return next((subject[name] for subject in self._subjects if name in subject), None)

    def text(self, name: str, *inner: str) -> str | None:
        """The first value as text. Of an object, that is one of its *inner* properties."""
        texts = (plain(value, *inner) for value in self.values(name))
        return next(filter(None, texts), None)

    @cached_property
    def _by_id(self) -> dict[str, Thing]:
        """An object may be defined at any depth, and in several parts. The first to state a property wins."""
        found: dict[str, Thing] = defaultdict(dict)
        pending = self._documents[::-1]
        while pending:
            value = pending.pop()
            if isinstance(value, dict) and isinstance(key := value.get("@id"), str):
                found[key] = value | found[key]
            inner = value.values() if isinstance(value, dict) else value
            pending += [each for each in reversed(inner) if isinstance(each, dict | list)]
        return found

    def _resolved(self, value: Any) -> Any:
        key = value.get("@id") if isinstance(value, dict) else value
        is_whole = isinstance(value, dict) and "name" in value
        if is_whole or not isinstance(key, str) or not _REFERENCE_MARK.search(key) or key not in self._by_id:
            return value
        return ChainMap(value, self._by_id[key]) if isinstance(value, dict) else self._by_id[key]


def _behind_role(value: Any, name: str) -> list[Any]:
    """A Role stands between a property and its value, and has that same property."""
    return listed(value[name]) if isinstance(value, dict) and name in value else [value]


def linked_data(page: Page, is_listing: bool = False) -> LinkedData:
    return page.once((LinkedData, is_listing), lambda: LinkedData(page, is_listing))


def listed(value: Any) -> list[Any]:
    """Any property may have one value or several."""
    return value[:_MOST_VALUES] if isinstance(value, list) else [value]


def types_of(thing: Mapping[str, Any]) -> list[str]:
    return [each for each in listed(thing.get("@type")) if isinstance(each, str)]


def plain(value: Any, *inner: str) -> str | None:
    """A JSON value as one line of text. Of an object, that is one of its *inner* properties."""
    for _ in range(_DEEPEST_VALUE):
        if not value or not isinstance(value, list | Mapping):
            break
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
    for text in () if is_too_large("".join(page.linked_data), _MOST_IN_ALL) else page.linked_data:
        start = re.search(r"\{|(?<!CDATA)\[\s*+\{", text)  # After any CDATA or comment marker.
        if start and (document := _parsed(text[start.start() :])) is not None:
            yield document


def _parsed(text: str) -> Any:
    """Templates leave trailing commas and comments, which JSON5 allows. It is the slower, so it comes second."""
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text)[0]
    import pyjson5

    with suppress(pyjson5.Json5Exception, RecursionError):
        return pyjson5.decode(_LINE_COMMENT.sub("", text).replace("\n", " ").replace("\r", " "), None, True)
    return None


def _things(document: Any) -> Iterator[Thing]:
    pending = [document]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict):
            yield value
            pending += [value[key] for key in ("mainEntity", "@graph") if key in value]
