"""The places where a page describes its article, each read at most once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from lxml import etree

from ..page.characters import one_line
from ..page.linked_data import LinkedData, linked_data
from ..page.page import Mask, Page
from ..page.subtrees import Element, opening_text
from ..page.walk import Block

_ITEM_PROPERTIES = etree.XPath("//@itemprop")
_ELSEWHERE = re.compile(
    r"\b(?:comments?(?:[-_]?(?:list|body|meta|author|item|area|section))?(?![\w-])|related|recommend|teaser|replies)",
    re.IGNORECASE,
)
_SIDEBAR = re.compile(r"\bsidebar(?![\w-])", re.IGNORECASE)
_OTHER_THINGS = "Comment", "Comments", "Review", "Answer", "Object"
_NEAR_ANCESTORS, _LONGEST_NAMES, _MOST_OF_A_PROPERTY = 12, 300, 30
# Where bylines stand, in blocks.
_BEFORE_HEADLINE, _AFTER_HEADLINE, _BEFORE_BODY, _AFTER_BODY = 4, 25, 3, 6
_UNDER_HEADLINE = 4
_PROSE_LENGTH, _LONGEST_BYLINE = 150, 200


class Sources:
    def __init__(self, page: Page, body: Mask, is_listing: bool = False) -> None:
        self.page = page
        self.body = body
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
        return (element for element in elements if not self.is_elsewhere(element))

    def is_of_article(self, at: int) -> bool:
        """Whether a block is not of a comment or a teaser. One right by the headline never is."""
        headline = self.page.headline
        is_by_headline = headline is not None and -1 <= at - headline <= _UNDER_HEADLINE
        if is_by_headline and self.page.lengths[headline:at].max(initial=0) < _LONGEST_BYLINE:
            return True
        return not self.is_elsewhere(self.page.blocks[at].owners[0])

    def is_elsewhere(self, element: Element, counts_sidebars: bool = True) -> bool:
        for ancestor in islice(element.iterancestors(), _NEAR_ANCESTORS):
            if ancestor in self._around_article:
                return False
            names = f"{ancestor.get('id', '')} {ancestor.get('class', '')}"[:_LONGEST_NAMES]
            if ancestor.get("itemtype", "").endswith(_OTHER_THINGS) or _ELSEWHERE.search(names):
                return True
            if counts_sidebars and (ancestor.tag == "aside" or _SIDEBAR.search(names)):
                return True
        return False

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
        page, body = self.page, self.body.nonzero()[0].tolist()
        if self.is_listing or (page.headline is None and not body):
            return []
        anchor = body[0] - 1 if page.headline is None else page.headline
        prose = list(islice((at for at in body if at > anchor and page.lengths[at] > _PROSE_LENGTH), 2))
        stop = min(anchor + _AFTER_HEADLINE, prose[-1] if prose else len(page.blocks))
        places = [*range(anchor + 1, stop), *range(anchor - 1, anchor - _BEFORE_HEADLINE - 1, -1)]
        if body:
            places += [*range(body[0] - _BEFORE_BODY, body[0]), *range(body[-1], body[-1] + _AFTER_BODY)]
        return [at for at in dict.fromkeys(places) if 0 <= at < len(page.blocks) and at not in page.set_apart]

    @cached_property
    def byline_blocks(self) -> list[Block]:
        blocks = (self.page.blocks[at] for at in self.byline_places)
        return [block for block in blocks if len(block.text) < _LONGEST_BYLINE and not block.is_code]


def value_of(element: Element) -> str:
    """The value of a microdata property."""
    return one_line(element.get("content") or element.get("datetime") or opening_text(element, " "))
