"""The page with nothing taken out, for selectors of a title, authors, a date or tags.

Those may stand in the head, in a menu, in a script or in something hidden, and the tree that is read has none of these.
"""

from __future__ import annotations

from copy import deepcopy
from functools import cached_property
from typing import NamedTuple

from .characters import one_line
from .elements import BLOCK
from .places import place_from, place_of
from .selectors import PLACE, evaluated
from .subtrees import Element
from .walk import Block, walk

_VALUE_ATTRIBUTES = "content", "datetime", "value", "alt", "title"  # Of an element with no text.


class Match(NamedTuple):
    text: str
    blocks: list[Block]  # An element's text, as it is read. An attribute or a string has none.
    at: int | None  # The page's block in which, or by which, it stands.
    element: Element | None = None


class WholeTree:
    def __init__(self, root: Element) -> None:
        """*root* is about to become the tree that is read."""
        self.root = deepcopy(root)
        self.read_as = dict(zip(self.root.iter(), root.iter(), strict=True))


class Matcher:
    """What selectors find on one page, and where that stands among its blocks."""

    def __init__(self, whole: WholeTree, blocks: list[Block]) -> None:
        self.root, self._read_as, self._blocks = whole.root, whole.read_as, blocks

    def matches(self, selector: str) -> list[Match]:
        """In the page's order."""
        if selector.startswith(PLACE):
            place = place_from(selector.removeprefix(PLACE))
            found = (at for at, block in enumerate(self._blocks) if place_of(block.element) == place)
            return [Match(self._blocks[at].text, [self._blocks[at]], at) for at in found]
        return [match for result in evaluated(selector, self.root) if (match := self.match_of(result)).text]

    def match_of(self, result: Element | str) -> Match:
        if isinstance(result, str):
            holder = result.getparent() if hasattr(result, "getparent") else None
            return Match(one_line(result), [], None if holder is None else self._position_of(holder))
        blocks = walk(result, {result: BLOCK}).blocks or walk(result, {result: BLOCK}, keeps_hidden=True).blocks
        text = " ".join(block.text for block in blocks) or next(filter(None, map(result.get, _VALUE_ATTRIBUTES)), "")
        return Match(one_line(text), blocks, self._position_of(result), result)

    def _position_of(self, element: Element) -> int | None:
        """An element with no text of its own stands at the next one that has."""
        for outer in element, *element.iterancestors():
            if outer.tag in ("head", "body"):
                break
            for candidate in outer, *outer.itersiblings():
                if (at := self._first_block_in.get(self._read_as[candidate])) is not None:
                    return at
            if (parent := outer.getparent()) is not None and self._read_as[parent] in self._first_block_in:
                return self._first_block_in[self._read_as[parent]]
        return None

    @cached_property
    def _first_block_in(self) -> dict[Element, int]:
        found: dict[Element, int] = {}
        for at, block in enumerate(self._blocks):
            for owner in block.owners:
                element: Element | None = owner
                while element is not None and element not in found:
                    found[element] = at
                    element = element.getparent()
        return found
