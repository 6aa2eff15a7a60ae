"""Parse HTML so that no text is lost and no page takes long."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

from ..errors import LimitError
from ..options import Options
from .characters import printable
from .elements import Element
from .prune import prune

_PLAIN_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)
_KEPT_DEPTH = 512  # As in browsers, deeper elements become siblings.


def parse(markup: bytes, options: Options) -> Element:
    """Return the root of *markup*, which is UTF-8. Comments are left out."""
    markup = prune(markup, menus=not options.select)
    if not _may_have_crowded_tag(markup, options.max_attributes):
        parser = _parser()
        root: Element | None = etree.fromstring(markup or b" ", parser)
        if not parser.error_log.filter_types(etree.ErrorTypes.ERR_RESOURCE_LIMIT):
            if root is None:
                return etree.Element("html")
            root.extend(list(root.itersiblings()))  # What follows an </html> that pruning was not sure of.
            return root
    builder = _BoundedBuilder(options)
    etree.fromstring(markup, _parser(builder))
    return builder.root


def _parser(target: Any = None) -> Any:
    # A new one each time, because threads must not share a parser.
    return etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False, target=target)


def _may_have_crowded_tag(markup: bytes, limit: int) -> bool:
    """libxml2 takes quadratic time over a tag's attributes, so look for such a tag first.

    Reading every tag would cost as much as the parse. A crowded tag is long, so hop from one
    sure end of a tag to a later one, and read only the stretches where the hop was long.
    """
    attribute = rb"""[\s/]*+[^\s/>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
    crowded = re.compile(rb"<[a-zA-Z][^\s/><]*+(?:%b){%d}" % (attribute, limit + 1))
    start = 0
    while start < len(markup):
        end = markup.find(b">", start + 2 * limit)
        while end > 0 and _may_be_quoted(markup, start, end):
            end = markup.find(b">", end + max(100, (end - start) // 8))
        if end < 0:
            end = len(markup)
        if end - start > 3 * limit and crowded.search(markup, start, end):
            return True
        start = end + 1
    return False


def _may_be_quoted(markup: bytes, start: int, end: int) -> bool:
    for quote in b"\"'":
        last = markup.rfind(quote, start, end)
        if last > 0 and markup[last - 1] in b"= \t\r\n\f":
            return True
    return False


class _BoundedBuilder:
    """A parser target for the rare pages on which libxml2's own tree builder gives up or stalls."""

    def __init__(self, options: Options) -> None:
        self.root = etree.HTML("<html>")
        self._options = options
        self._open = [self.root]
        self._depth = 0
        self._text: list[str] = []
        self._closed: Element | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > self._options.max_depth:
            raise LimitError.past("max_depth", self._options.max_depth, "nested elements")
        if len(attributes) > self._options.max_attributes:
            raise LimitError.past("max_attributes", self._options.max_attributes, "attributes in a tag")
        self._place_text()
        plain = {name: printable(value) for name, value in attributes.items() if _PLAIN_NAME.fullmatch(name)}
        if self._depth == 1:
            self.root.attrib.update(plain)
            return
        del self._open[_KEPT_DEPTH:]
        self._open.append(etree.SubElement(self._open[-1], tag if _PLAIN_NAME.fullmatch(tag) else "span", plain))
        self._closed = None

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._place_text()
        if len(self._open) > max(1, min(self._depth, _KEPT_DEPTH)):
            self._closed = self._open.pop()

    def data(self, text: str) -> None:
        self._text.append(text)

    def close(self) -> None:
        self._place_text()

    def _place_text(self) -> None:
        if not self._text:
            return
        text = printable("".join(self._text))
        self._text.clear()
        if self._closed is None:
            self._open[-1].text = (self._open[-1].text or "") + text
        elif self._closed.tail is None:
            self._closed.tail = text
        else:  # Appending to a long tail again and again would take quadratic time.
            self._closed = etree.SubElement(self._open[-1], "span")
            self._closed.tail = text
