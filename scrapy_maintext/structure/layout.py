"""How a page's elements are built and where its blocks stand. Whatever asks "are these set alike?" asks here.

The page's own header is the lines by its headline and at the ends of its body, where a byline stands.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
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

# In blocks.
_BEFORE_HEADLINE, _AFTER_HEADLINE, _BEFORE_BODY, _AFTER_BODY = 4, 25, 3, 9
_CLOSING = 2  # A byline may be taken for a part of the body.
_WIDE_BEFORE, _WIDE_AFTER = 10, 30
_PROSE_LENGTH = 150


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


def header_of(page: Page, body: list[int]) -> list[int]:
    """The likeliest first. Some of them may be of an entry."""
    if page.headline is None and not body:
        return []
    anchor = body[0] - 1 if page.headline is None else page.headline
    prose = list(islice((at for at in body if at > anchor and page.lengths[at] > _PROSE_LENGTH), 2))
    stop = min(anchor + _AFTER_HEADLINE, prose[-1] if prose else len(page.blocks))
    lines = [*range(anchor + 1, stop), *range(anchor - 1, anchor - _BEFORE_HEADLINE - 1, -1)]
    if body:
        lines += [*range(body[0] - _BEFORE_BODY, body[0]), *body[-_CLOSING:], *range(body[-1], body[-1] + _AFTER_BODY)]
    return [at for at in dict.fromkeys(lines) if 0 <= at < len(page.blocks) and at not in page.set_apart]


def wide_header_of(page: Page, body: list[int]) -> list[int]:
    lines = header_of(page, body)
    if page.headline is not None:
        lines += range(max(page.headline - _WIDE_BEFORE, 0), page.headline)
    if body:
        lines += range(body[-1], min(body[-1] + _WIDE_AFTER, len(page.blocks)))
    return [at for at in dict.fromkeys(lines) if at not in page.set_apart]
