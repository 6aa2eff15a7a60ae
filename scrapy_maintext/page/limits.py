"""Refuse the pages that would cost more than their size warrants."""

from __future__ import annotations

import re
from collections import Counter

import turbohtml
from turbohtml import TokenType

from ..errors import LimitError
from ..options import Options
from .subtrees import Element

# Browsers go on counting deeper elements as open, but make them siblings.
_BROWSER_DEPTH = 512
_REACHES_BROWSER_DEPTH = f"boolean({'/*' * (_BROWSER_DEPTH - 2)})"
# These are void, or closed by the next of their kind.
_NEVER_PILE_UP = frozenset(
    """area base body br col dd dt embed head hr html img input li link meta option p param source td th tr
    track wbr""".split()  # noqa: SIM905
)
_SUSPECT_DEPTH = _BROWSER_DEPTH // 5  # An open <table> stands for four levels.
_TEMPLATE_TAG = re.compile(r"(?<=[</])template", re.IGNORECASE)
_ATTRIBUTES_PER_ELEMENT = 2  # On average, at the limit of elements.
_SHORTEST_ATTRIBUTE = len(' a=""')
_SHORTEST_ELEMENT = len("<p>a")
_LONG_TAG, _LONGEST_NAMES = 10_000, 3_000
_LONG_NAMES = re.compile(rb' (?:class|id|style)="[^"]{%d}' % _LONGEST_NAMES)
_SPARE_ELEMENTS = 20_000


def check_source(markup: str, options: Options) -> None:
    """Before the parse, which takes quadratic time over the elements beyond a browser's depth."""
    most, signs = min(options.max_depth, options.max_elements), markup.count("<")
    if signs <= most or signs - markup.count("</") <= most:
        return
    opened: Counter[str | None] = Counter()
    elements = depth = deep_elements = 0
    for token in turbohtml.tokenize(markup, capture_attributes=False):
        if token.type is TokenType.END_TAG and opened[token.tag]:
            opened[token.tag] -= 1
            depth -= 1
        if token.type is not TokenType.START_TAG:
            continue
        if token.tag not in _NEVER_PILE_UP:
            opened[token.tag] += 1
            depth += 1
        elements += 1
        if elements > options.max_elements:
            raise LimitError.past("max_elements", options.max_elements, "elements")
        if depth > _SUSPECT_DEPTH:
            deep_elements += 1
        if deep_elements > options.max_depth:
            if _is_deep(markup, token.line, token.col):
                raise LimitError.past("max_depth", options.max_depth, "deeply nested elements")
            deep_elements = 0


def _is_deep(markup: str, line: int, column: int) -> bool:
    """Whether the tags left open up to there really nest. Most are closed with their cell or list item."""
    *before, rest = markup.replace("\r\n", "\n").replace("\r", "\n").split("\n", line - 1)
    opening = _TEMPLATE_TAG.sub("div", "\n".join([*before, rest[:column]]))  # XPath does not look into one.
    document = turbohtml.parse(opening, positions=False)
    return bool(document.xpath(_REACHES_BROWSER_DEPTH))


def check_tree(xml: bytes, source_size: int, options: Options) -> bool:
    """Before lxml builds it, which takes quadratic time over attributes. Returns whether some name is long."""
    # Browsers open unclosed formatting elements again in each paragraph, which can multiply them.
    most = min(options.max_elements, _SPARE_ELEMENTS + source_size // _SHORTEST_ELEMENT)
    if len(xml) > most * _SHORTEST_ELEMENT and xml.count(b"<") - xml.count(b"</") > most:
        unit = "elements" if most == options.max_elements else "elements for a page of its size"
        raise LimitError.past("max_elements", most, unit)
    most = options.max_elements * _ATTRIBUTES_PER_ELEMENT
    if len(xml) > most * _SHORTEST_ATTRIBUTE and xml.count(b'="') > most:
        raise LimitError.past("max_elements", most, "attributes in all, which is two for each element allowed")
    long_tags = re.findall(rb"<[^!][^>]{%d,}" % min(options.max_attributes * _SHORTEST_ATTRIBUTE, _LONG_TAG), xml)
    if any(tag.count(b'="') > options.max_attributes for tag in long_tags):
        raise LimitError.past("max_attributes", options.max_attributes, "attributes in a tag")
    return any(map(_LONG_NAMES.search, long_tags))


def check_blocks(count: int, options: Options) -> None:
    """A block costs several times what an element does."""
    if count > (most := options.max_elements // 2):
        raise LimitError.past("max_elements", most, "blocks of text, which is one for two elements allowed")


def shorten_names(root: Element) -> None:
    """An element's names are read for each of its children, so long ones would take quadratic time."""
    for name in "class", "id", "style":
        for element in root.xpath(f"//*[string-length(@{name}) > {_LONGEST_NAMES}]"):
            element.set(name, element.get(name)[:_LONGEST_NAMES])
