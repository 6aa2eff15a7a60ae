"""The places where a page describes its article, each read at most once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from lxml import etree

from ..page.characters import one_line
from ..page.linked_data import LinkedData, linked_data
from ..page.page import Mask, Page
from ..page.subtrees import Element, opening_text
from ..page.walk import Block
from ..structure import structure_of
from ..structure.header import header_of

_ITEM_PROPERTIES = etree.XPath("//@itemprop")
_OTHER_THINGS = "Comment", "Comments", "Review", "Answer", "Object"
_NEAR_ANCESTORS, _MOST_OF_A_PROPERTY = 12, 30
_LONGEST_BYLINE = 200
_UNDER_HEADLINE = 4  # Blocks.


class Sources:
    def __init__(self, page: Page, body: Mask, others: Mask, is_listing: bool = False) -> None:
        self.page = page
        self.body = body
        self.others = others  # The blocks of teasers, comments and replies.
        self.is_listing = is_listing  # Then what it shows of writers and dates is its teasers'.

    @property
    def linked(self) -> LinkedData:
        return linked_data(self.page, self.is_listing)

    @cached_property
    def _item_properties(self) -> dict[str, list[Element]]:
        found = defaultdict(list)
        for names in _ITEM_PROPERTIES(self.page.root):
            for name in names.split():
                found[name].append(names.getparent())
        return found

    def microdata(self, name: str) -> Iterator[Element]:
        """The elements with this property, but for those of comments, reviews, pictures and teasers."""
        elements = [] if self.is_listing else self._item_properties.get(name, [])[:_MOST_OF_A_PROPERTY]
        return (element for element in elements if self._is_own(element))

    def _is_own(self, element: Element) -> bool:
        around = list(islice(element.iterancestors(), _NEAR_ANCESTORS))
        for ancestor in takewhile(lambda each: each not in self._around_article, around):
            if ancestor.get("itemtype", "").endswith(_OTHER_THINGS):
                return False
        holder = next((each for each in (element, *around) if each in self.page.boxes.ranges), None)
        if holder is None or holder in self._around_article:
            return True
        start, end = self.page.boxes.ranges[holder]
        return not self.others[start:end].all() and not structure_of(self.page).regions.is_aside(holder)

    def is_aside(self, at: int) -> bool:
        return structure_of(self.page).regions.is_aside(self.page.blocks[at].element)

    @cached_property
    def body_end(self) -> int:
        """The index of the body's last block."""
        return int(self.body.nonzero()[0].max(initial=0))

    @cached_property
    def _around_article(self) -> set[Element]:
        anchors = [at for at in (self.page.headline, *self.body.nonzero()[0][:1]) if at is not None]
        return {each for at in anchors for each in self.page.blocks[at].element.iterancestors()}

    @cached_property
    def byline_places(self) -> list[int]:
        """The indexes of the blocks where a byline or date line stands, the likeliest first."""
        lines = [] if self.is_listing else header_of(self.page, self.body.nonzero()[0].tolist())
        return [at for at in lines if not self.others[at] and (self._is_by_headline(at) or not self.is_aside(at))]

    def _is_by_headline(self, at: int) -> bool:
        """Some layouts set the byline in an <aside>."""
        headline = self.page.headline
        is_near = headline is not None and -1 <= at - headline <= _UNDER_HEADLINE
        return is_near and self.page.lengths[headline:at].max(initial=0) < _LONGEST_BYLINE

    @cached_property
    def byline_blocks(self) -> list[Block]:
        blocks = (self.page.blocks[at] for at in self.byline_places)
        return [block for block in blocks if len(block.text) < _LONGEST_BYLINE and not block.is_code]


def value_of(element: Element) -> str:
    """The value of a microdata property."""
    return one_line(element.get("content") or element.get("datetime") or opening_text(element, " "))
