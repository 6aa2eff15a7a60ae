"""The body cut at its headings, each part with its anchor."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypedDict
from urllib.parse import quote

from ..page.characters import one_line
from ..page.elements import HEADINGS, PAGE_NUMBER
from ..page.subtrees import Element
from ..page.urls import absolute_url
from .outline import Node, leaves
from .text import render_text

_REACH = 4  # Elements, inward and outward.
_LONGEST_ID = 300

_ROUTE = "/", "!"


def anchor_of(element: Element, wanted: Container[str] | None = None) -> str | None:
    """An id that leads to the start of *element*, and is among the *wanted* if those are given."""
    for each in at_start_of(element):
        name = one_line(each.get("id") or (each.tag == "a" and each.get("name")) or "")
        if name and len(name) <= _LONGEST_ID and (wanted is None or name in wanted):
            return name
    return None


def page_anchor(nodes: Sequence[Node]) -> str | None:
    """That of the page of a PDF on which they start."""
    first = next(leaves(nodes), None)
    holders = () if first is None else (first.element, *islice(first.element.iterancestors(), _REACH))
    number = next(filter(None, (each.get(PAGE_NUMBER) for each in holders)), None)
    return number and f"page={number}"


def at_start_of(element: Element) -> Iterator[Element]:
    yield from islice(element.iter(), _REACH)
    for _ in range(_REACH):  # An empty anchor before it, or a section that opens with it.
        before, parent = element.getprevious(), element.getparent()
        if before is not None:
            if before.tag == "p" and len(before) == 1 and not "".join(before.itertext()).strip():
                yield before[0]  # Markdown sets an anchor in a paragraph of its own.
            if len(before) or before.text or (before.tail or "").strip():
                return
            element = before
        elif parent is None or parent.tag == "body" or (parent.text or "").strip():
            return
        else:
            element = parent
        if element.tag != "div" or len(element):
            yield element


class Section(TypedDict):
    headings: list[str]
    url: str | None
    text: str
    markdown: str


class Part(NamedTuple):
    """A heading with what follows it up to the next."""

    path: list[Node]  # The headings over it, the outermost first and its own last.
    nodes: list[Node]


def parts_of(nodes: Sequence[Node]) -> Iterator[Part]:
    part = Part([], [])
    for node in nodes:
        # Signatures that share one description are one entry.
        is_overload = (
            node.is_signature and bool(part.nodes) and part.nodes[-1].is_signature and part.nodes[-1].tag == node.tag
        )
        if node.tag in HEADINGS and not is_overload:
            if part.nodes:
                yield part
            part = Part([*(each for each in part.path if each.tag < node.tag), node], [])
        part.nodes.append(node)
    if part.nodes:
        yield part


def section_of(part: Part, markdown: str, url: str | None) -> Section:
    """Its URL has the anchor of its own heading, and no other."""
    headings = [" ".join(line.text for line in each.lines) for each in part.path]
    return {"headings": headings, "url": url_of(part, url), "text": render_text(part.nodes), "markdown": markdown}


def url_of(part: Part, url: str | None, anchor: str | None = None) -> str | None:
    """*anchor* is that of a place within the part."""
    if url and url.partition("#")[2].startswith(_ROUTE):
        return _route_to(part, url)
    address = url.partition("#")[0] if url else None
    anchor = anchor or page_anchor(part.nodes) or (anchor_of(part.path[-1].element) if part.path else None)
    return f"{address or ''}#{quote(anchor, safe=':@!$&*+,;=/?')}" if anchor else address


def _route_to(part: Part, url: str) -> str:
    """The fragment names the page, so only the heading's own link can tell how to name a place in it."""
    link = next(part.path[-1].element.iter("a"), None) if part.path else None
    reference = "" if link is None else link.get("href", "")
    is_own = reference.startswith("#") and reference[1:].startswith(url.partition("#")[2].partition("?")[0])
    return (is_own and absolute_url(reference, url)) or url
