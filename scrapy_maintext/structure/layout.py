"""How a page's elements are built and where its blocks stand. Whatever asks "are these set alike?" asks here."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TypeAlias

from ..page.page import Page
from ..page.subtrees import Element

Place: TypeAlias = tuple[str, ...]
TAG_AND_NAME = 2  # The start of a place.

# Templates stripe and number what they repeat.
_STRIPE = re.compile(r"(?:^|[_-])(?:odd|even|alt|first|last)$")
_DIGITS = re.compile(r"\d+")
_MOST_NAMES = 8
_OWN_NAMES, _PLACE_REACH = 2, 4


class Layout:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.labels = dict(zip(page.boxes.elements, page.boxes.labels, strict=True))
        self.ranges = page.boxes.ranges
        self._places: dict[Element, Place] = {}
        self._distinct: dict[Place, Place] = {}  # So that a huge table's cells share theirs.

    def names(self, element: Element) -> tuple[str, ...]:
        return _lasting_names(self.labels[element])

    def place(self, at: int) -> Place:
        """Blocks that are set alike have the same place: the tags up to the nearest named element, and its name."""
        own = self.page.blocks[at].element
        if own not in self._places:
            place: Place = ()
            for element in self.around(at, _PLACE_REACH):
                names = self.names(element)
                place += str(element.tag), *names[: _OWN_NAMES if element is own else 1]
                if names or "-" in str(element.tag):  # A custom element's tag is its name.
                    break
            self._places[own] = self._distinct.setdefault(place, place)
        return self._places[own]

    def around(self, at: int, reach: int) -> list[Element]:
        """The elements that hold a block, from the nearest."""
        found: list[Element] = []
        element: Element | None = self.page.blocks[at].element
        while element is not None and len(found) < reach:
            found.append(element)
            element = element.getparent()
        return found


@lru_cache(maxsize=4096)
def _lasting_names(label: str) -> tuple[str, ...]:
    """An element's names without what changes from one entry to the next. Numbered ones come last."""
    names = [name for name in label.split(maxsplit=_MOST_NAMES + 1)[1 : _MOST_NAMES + 1] if not _STRIPE.search(name)]
    plain = [name for name in names if not _DIGITS.search(name)]
    return tuple(plain or [_DIGITS.sub("", name) for name in names])
