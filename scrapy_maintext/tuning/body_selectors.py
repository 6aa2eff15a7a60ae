"""The selectors that could stand for a clicked block, and the blocks that a selector names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from ..body.edits import blocks_named_by
from ..page.characters import one_line
from ..page.page import Mask, Page
from ..page.places import is_stable, place_from, place_of
from ..page.selectors import LINE, PLACE, matching
from ..page.subtrees import Element
from .paths import literal

_PLAIN_TAG = re.compile(r"[a-z][a-z\d-]*")
_OPENING = re.compile(r"[^\W\d][^\d:：]{1,30}[:：]|[^\W\d]{3,} [^\W\d]+ ")  # As "Tags:" or "Received on".
_MOST_CLASSES, _BOX_REACH = 4, 12


class Namer:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._masks: dict[str, Mask] = {}

    def blocks_of(self, selector: str) -> Mask:
        """Those that it names whole."""
        if selector not in self._masks:
            self._masks[selector] = self._named_by(selector)
        return self._masks[selector]

    def boxes_around(self, at: int) -> list[str]:
        """The named elements that hold a block, the largest first. One with the headline may have the lead picture."""
        page, element = self._page, self._page.blocks[at].element
        boxes = []
        for outer in element, *islice(element.iterancestors(), _BOX_REACH):
            start, end = page.boxes.ranges[outer]
            if outer.tag in ("body", "html") or (page.headline is not None and start <= page.headline < end):
                break
            if (outer is not element or end - start > 1) and (name := _name_of(outer)):
                boxes.append(name)
        return boxes[::-1]

    def place_of(self, at: int) -> str:
        return self._places[at]

    def line_of(self, at: int) -> str | None:
        block = self._page.blocks[at]
        return None if block.is_code else f"{LINE} {one_line(block.text)}"

    def narrower_than_place(self, at: int) -> Iterator[str]:
        """For a line whose words differ from page to page, in a place that the body has too."""
        block, page = self._page.blocks[at], self._page
        element, tag = block.element, block.tag
        if page.boxes.ranges[element] != (at, at + 1) or not _PLAIN_TAG.fullmatch(tag):
            return
        if opening := _OPENING.match(block.text):
            yield f"//{tag}[starts-with(normalize-space(), {literal(opening[0])})]"
        headline = None if page.headline is None else page.blocks[page.headline]
        if headline and block.text in headline.text and headline.tag != tag and _PLAIN_TAG.fullmatch(headline.tag):
            before, _, after = headline.text.partition(block.text)  # It repeats the headline, but for a site's name.
            own = (
                f"concat({literal(before)}, normalize-space(), {literal(after)})"
                if before or after
                else "normalize-space()"
            )
            yield f"//{tag}[{own} = normalize-space(//{headline.tag})]"

    @cached_property
    def _places(self) -> list[str]:
        return [f"{PLACE} {place_of(block.element)}" for block in self._page.blocks]

    def _named_by(self, selector: str) -> Mask:
        page = self._page
        if selector.startswith(PLACE):
            place = f"{PLACE} {place_from(selector.removeprefix(PLACE))}"
            return np.array([each == place for each in self._places], bool)
        if selector.startswith(LINE):
            return blocks_named_by([selector], page)
        elements = matching(page.tree.root, [selector])[selector]
        inner = {each for element in elements for each in element.iter()}
        return np.array([inner.issuperset(block.owners) for block in page.blocks], bool)


def has_own_name(place: str) -> bool:
    return "." in place.rpartition(">")[2]


def _name_of(element: Element) -> str | None:
    """As "div.contents.topic"."""
    if not _PLAIN_TAG.fullmatch(tag := str(element.tag)):
        return None
    if classes := sorted(set(filter(is_stable, element.get("class", "").split()[:_MOST_CLASSES]))):
        return ".".join([tag, *classes])
    return f"{tag}#{name}" if is_stable(name := element.get("id", "")) else None
