"""Build a page's tree as a browser does, and hand it to lxml. Refuse one that would cost more than its size warrants.

turbohtml follows the HTML standard, which libxml2's HTML parser does not. The tree crosses over as
XML, because every version of libxml2 reads that back unchanged.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

import turbohtml
from lxml import etree
from turbohtml import TokenType

from ..errors import LimitError
from ..options import Options
from .rewrites import standardise
from .selectors import matching, of_elements
from .subtrees import Element
from .unread import Unread
from .whole import WholeTree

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

_AS_XML = turbohtml.Html(xml=True)
_FOREIGN_ELEMENTS = "{http://www.w3.org/2000/svg}*", "{http://www.w3.org/1998/Math/MathML}*"
_ATTRIBUTES = r"""(?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'))*+"""
_SELF_CLOSED = re.compile(
    rf"<(script|style|title|iframe|textarea|noscript|select|video|audio|canvas|div|span|[abi])({_ATTRIBUTES})\s*+/>"
)
# In HTML these would swallow the rest of the page, so it cannot have been meant as HTML.
_SIGN_OF_XHTML = re.compile(rf"<(?:(?:script|i(?:frame)?|textarea){_ATTRIBUTES}\s*+/>(?!</(?:script|i|text))|title/>)")
_NOSCRIPT_TAG = re.compile("<noscript", re.IGNORECASE)  # The limits do not look into one.
_UNREAD = "data-maintext-unread"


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
    long_tags = _long_tags(xml, min(options.max_attributes * _SHORTEST_ATTRIBUTE, _LONG_TAG))
    if any(tag.count(b'="') > options.max_attributes for tag in long_tags):
        raise LimitError.past("max_attributes", options.max_attributes, "attributes in a tag")
    return any(map(_LONG_NAMES.search, long_tags))


def _long_tags(xml: bytes, length: int) -> list[bytes]:
    """Such a tag covers one of the stretches of half its length, and those are far quicker to search."""
    half = length // 2
    if all(xml.find(b">", start, start + half) >= 0 for start in range(0, len(xml), half)):
        return []
    return re.findall(rb"<[^!][^>]{%d,}" % length, xml)


def check_blocks(count: int, options: Options) -> None:
    """A block costs several times what an element does."""
    if count > (most := options.max_elements // 2):
        raise LimitError.past("max_elements", most, "blocks of text, which is one for two elements allowed")


def shorten_names(root: Element) -> None:
    """An element's names are read for each of its children, so long ones would take quadratic time."""
    for name in "class", "id", "style":
        for element in root.xpath(f"//*[string-length(@{name}) > {_LONGEST_NAMES}]"):
            element.set(name, element.get(name)[:_LONGEST_NAMES])


@dataclass(frozen=True)
class Tree:
    """A page's root, and what the user's selectors matched."""

    root: Element
    unread: Unread
    options: Options
    selected: set[Element] = field(default_factory=set)
    removed: set[Element] = field(default_factory=set)
    included: set[Element] = field(default_factory=set)
    matched: set[str] = field(default_factory=set)  # The selectors that have found an element.
    whole: WholeTree | None = None


def parse(markup: str, options: Options, keeps_whole: bool = False) -> Tree:
    """The tree of *markup*, without its comments and unread parts. To try selectors of values, it *keeps_whole* too."""
    document = _browser_tree(markup, options)
    unread = Unread(document)
    keeps_whole = keeps_whole or bool(options.value_selectors)
    if keeps_whole or options.select or of_elements([*options.remove, *options.include]):
        tree = _with_selectors(document, unread, markup, options, keeps_whole)
    else:
        unread.take_out()
        tree = Tree(_to_lxml(document, len(markup), options), unread, options)
    standardise(tree.root, document)
    return tree


def _browser_tree(markup: str, options: Options) -> turbohtml.Document:
    if "\f" in markup or "\v" in markup:  # XML has neither, and words would be joined.
        markup = markup.replace("\f", " ").replace("\v", " ")
    # XHTML ends an element with "/>", and so do pages saved through an XML tool.
    if markup.startswith("<?xml") or _SIGN_OF_XHTML.search(markup):
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
    check_source(markup, options)
    document = turbohtml.parse(markup, scripting=True, allow_declarative_shadow_roots=False)
    # With scripting, a tag left open in <noscript> cannot reach beyond it. Some pages have their text there.
    fallbacks = [(each, _NOSCRIPT_TAG.sub("<span", each.text)) for each in document.select("noscript:not(head *)")]
    check_source("".join(text for _, text in fallbacks), options)
    for noscript, text in fallbacks:
        content = turbohtml.parse_fragment(text)
        noscript.clear()
        noscript.extend(list(content.children))
    # Selectors are written for parsel, which does not add these.
    for section in document.select("tbody"):
        if section.position is None:
            section.unwrap()
    return document


def _to_lxml(document: turbohtml.Document, source_size: int, options: Options) -> Element:
    """Elements come out with plain names, as from an HTML parser."""
    for declaring in document.select("[xmlns]"):
        del declaring.attrs["xmlns"]
    assert document.root is not None
    xml = document.root.encode(options=_AS_XML)
    has_long_name = check_tree(xml, source_size, options)
    # Threads must not share a parser. It has to recover only from undeclared prefixes, as in <o:p>.
    parser = etree.XMLParser(recover=True, huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False)
    root = etree.fromstring(xml, parser)
    for element in root.iter(*_FOREIGN_ELEMENTS):
        element.tag = str(element.tag).rpartition("}")[2]
    if has_long_name:
        shorten_names(root)
    return root


def _with_selectors(
    document: turbohtml.Document, unread: Unread, markup: str, options: Options, keeps_whole: bool
) -> Tree:
    """Selectors see the whole page, so the unread parts are only marked, and taken out afterwards."""
    for fate, parts in unread.fates().items():
        for part in parts:
            part.attrs[_UNREAD] = fate
    root = _to_lxml(document, len(markup), options)
    found = [matching(root, selectors) for selectors in (options.select, options.remove, options.include)]
    selected, removed, included = (set[Element]().union(*by_selector.values()) for by_selector in found)
    matched = {selector for by_selector in found for selector, elements in by_selector.items() if elements}
    whole = WholeTree(root) if keeps_whole else None
    wanted = with_ancestors(selected)
    for element in root.findall(f".//*[@{_UNREAD}]"):
        fate = element.attrib.pop(_UNREAD)
        if element in wanted or (selected and element.tag == "li"):
            continue
        element.text = None
        del element[:]
        if fate == "dropped":
            element.tag = _UNREAD
    etree.strip_elements(root, _UNREAD, with_tail=False)
    if not selected:  # So the page is in all else as it is with no selector.
        unread.take_out()
    return Tree(root, unread, options, selected, removed, included, matched, whole)


def with_ancestors(elements: set[Element]) -> set[Element]:
    found = set(elements)
    for element in elements:
        for ancestor in element.iterancestors():
            if ancestor in found:
                break
            found.add(ancestor)
    return found
