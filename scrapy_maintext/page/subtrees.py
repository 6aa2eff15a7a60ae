"""Looks into a subtree that cost the same however large it is.

To read all of a subtree would take quadratic time on a page where the elements that ask for it nest.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import TypeAlias, TypeVar

from lxml import etree

Element: TypeAlias = etree._Element
T = TypeVar("T")

_GLANCE = 20  # Elements.


def opening_text(element: Element, separator: str = "") -> str:
    """The text at the start of *element*, which is all of it if the element is small."""
    if not len(element):
        return element.text or ""
    if is_small(element):
        return separator.join(element.itertext())
    pieces = [element.text or ""]
    for inner in islice(element.iterdescendants(), _GLANCE):
        pieces += inner.text or "", inner.tail or ""
    return separator.join(pieces)


def is_small(element: Element) -> bool:
    return next(islice(element.iter(), _GLANCE, None), None) is None


def is_only_child(element: Element) -> bool:
    """lxml would count all of the parent's children."""
    return element.getnext() is None and element.getprevious() is None


def inherited(element: Element, known: dict[Element | None, T], extend: Callable[[T, Element], T]) -> T:
    """A value that each element derives from its parent's. *known* remembers those that have children."""
    if element in known:
        return known[element]
    if not len(element) and (parent := element.getparent()) in known:
        return extend(known[parent], element)
    unknown: list[Element] = []
    ancestor: Element | None = element
    while ancestor is not None and ancestor not in known:
        unknown.append(ancestor)
        ancestor = ancestor.getparent()
    value = known[ancestor]
    for each in reversed(unknown):
        value = known[each] = extend(value, each)
    return value
