"""Refuse the pages that would cost more than their size warrants."""

from __future__ import annotations

import re
from collections import Counter

import turbohtml
from turbohtml import TokenType

from ..errors import LimitError
from ..options import Options

# Browsers go on counting deeper elements as open, but make them siblings.
BROWSER_DEPTH = 512
_REACHES_BROWSER_DEPTH = f"boolean({'/*' * (BROWSER_DEPTH - 2)})"
# These are void, or closed by the next of their kind.
_NEVER_PILE_UP = frozenset(
    """area base body br col dd dt embed head hr html img input li link meta option p param source td th tr
    track wbr""".split()  # noqa: SIM905
)
_SHORTEST_ATTRIBUTE = len(' a=""')
_SHORTEST_ELEMENT = len("<p>a")
_SPARE_ELEMENTS = 20_000


def check_source(markup: str, options: Options) -> None:
    """Before the parse, which takes time in proportion to the open elements at each tag."""
    if markup.count("<") <= min(options.max_depth, options.max_elements):
        return
    opened: Counter[str | None] = Counter()
    elements = depth = excess = 0
    for token in turbohtml.tokenize(markup, capture_attributes=False):
        if token.type is TokenType.START_TAG:
            elements += 1
            if elements > options.max_elements:
                raise LimitError.past("max_elements", options.max_elements, "elements")
            if token.tag not in _NEVER_PILE_UP:
                opened[token.tag] += 1
                depth += 1
        elif token.type is TokenType.END_TAG and opened[token.tag]:
            opened[token.tag] -= 1
            depth -= 1
        if depth <= BROWSER_DEPTH:
            continue
        # A long stay at some depth costs as much as a short one at the limit.
        excess += depth - BROWSER_DEPTH
        if depth > options.max_depth or excess > options.max_depth**2:
            if _is_deep(markup, token.line, token.col):
                raise LimitError.past("max_depth", options.max_depth, "nested elements, or stays too long near it")
            opened.clear()
            depth = excess = 0


def _is_deep(markup: str, line: int, column: int) -> bool:
    """Whether the tags left open up to there really nest. Most are closed with their cell or list item."""
    *before, rest = markup.replace("\r\n", "\n").replace("\r", "\n").split("\n", line - 1)
    document = turbohtml.parse("\n".join([*before, rest[:column]]), positions=False)
    return bool(document.xpath(_REACHES_BROWSER_DEPTH))


def check_tree(xml: bytes, source_size: int, options: Options) -> None:
    """Before lxml builds it, which takes quadratic time over one element's attributes."""
    # Browsers open unclosed formatting elements again in each paragraph, which can multiply them.
    most = min(options.max_elements, _SPARE_ELEMENTS + source_size // _SHORTEST_ELEMENT)
    if len(xml) > most * _SHORTEST_ELEMENT and xml.count(b"<") - xml.count(b"</") > most:
        unit = "elements" if most == options.max_elements else "elements for a page of its size"
        raise LimitError.past("max_elements", most, unit)
    for tag in re.findall(rb"<[^>]{%d,}" % (options.max_attributes * _SHORTEST_ATTRIBUTE), xml):
        if not tag.startswith(b"<!--") and tag.count(b'="') > options.max_attributes:
            raise LimitError.past("max_attributes", options.max_attributes, "attributes in a tag")
