"""Build a page's tree as a browser does, and hand it to lxml.

turbohtml follows the HTML standard, which libxml2's HTML parser does not. The tree crosses over as
XML, because every version of libxml2 reads that back unchanged.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import turbohtml
from lxml import etree

from ..options import Options
from .limits import check_source, check_tree, shorten_names
from .selectors import matching
from .standard import standardise
from .subtrees import Element
from .unread import Unread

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


@dataclass(frozen=True)
class Tree:
    """A page's root, and what the user's selectors matched."""

    root: Element
    unread: Unread
    selected: set[Element] = field(default_factory=set)
    removed: set[Element] = field(default_factory=set)


def parse(markup: str, options: Options) -> Tree:
    """The tree of *markup*, without its comments and unread parts."""
    document = _browser_tree(markup, options)
    unread = Unread(document)
    if options.select or options.remove:
        tree = _with_selectors(document, unread, markup, options)
    else:
        unread.take_out()
        tree = Tree(_to_lxml(document, len(markup), options), unread)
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
    fallbacks = [(each, _NOSCRIPT_TAG.sub("<span", each.text)) for each in document.select("body noscript")]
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


def _with_selectors(document: turbohtml.Document, unread: Unread, markup: str, options: Options) -> Tree:
    """Selectors see the whole page, so the unread parts are only marked, and taken out afterwards."""
    for fate, parts in unread.fates().items():
        for part in parts:
            part.attrs[_UNREAD] = fate
    root = _to_lxml(document, len(markup), options)
    selected, removed = matching(root, options.select), matching(root, options.remove)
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
    return Tree(root, unread, selected, removed)


def with_ancestors(elements: set[Element]) -> set[Element]:
    found = set(elements)
    for element in elements:
        for ancestor in element.iterancestors():
            if ancestor in found:
                break
            found.add(ancestor)
    return found
