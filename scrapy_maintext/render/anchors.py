"""The ids by which headings and footnotes are linked."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import islice

from ..page.characters import one_line
from ..page.subtrees import Element

_REACH = 4  # Elements, inward and outward.
_LONGEST_ID = 300


def anchor_of(element: Element, wanted: Container[str] | None = None) -> str | None:
    """An id that leads to the start of *element*, and is among the *wanted* if those are given."""
    for each in _at_start_of(element):
        name = one_line(each.get("id") or (each.tag == "a" and each.get("name")) or "")
        if name and len(name) <= _LONGEST_ID and (wanted is None or name in wanted):
            return name
    return None


def _at_start_of(element: Element) -> Iterator[Element]:
    yield from islice(element.iter(), _REACH)
    for _ in range(_REACH):  # An empty anchor before it, or a section that opens with it.
        before, parent = element.getprevious(), element.getparent()
        if before is not None:
            if len(before) or before.text or (before.tail or "").strip():
                return
            element = before
        elif parent is None or parent.tag == "body" or (parent.text or "").strip():
            return
        else:
            element = parent
        if element.tag != "div" or len(element):
            yield element
