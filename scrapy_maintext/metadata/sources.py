"""The places where a page describes its article, each read at most once."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from lxml import etree

from ..page.characters import one_line
from ..page.elements import Element
from ..page.page import Mask, Page
from ..page.walk import Block
from .linked_data import LinkedData, linked_data

_ITEM_PROPERTIES = etree.XPath("//@itemprop/..")
_ELSEWHERE = re.compile(
    r"\b(?:comments?(?:[-_]?(?:list|body|meta|author|item|area|section))?(?![\w-])|related|recommend|sidebar(?![\w-])|teaser|replies)",
    re.IGNORECASE,
)
_BEFORE_HEADLINE, _AFTER_HEADLINE, _AFTER_BODY = 4, 25, 6


class Sources:
    def __init__(self, page: Page, body: Mask) -> None:
        self.page = page
        self.body = body

    @property
    def linked(self) -> LinkedData:
        return linked_data(self.page)

    @cached_property
    def _item_properties(self) -> list[tuple[list[str], Element]]:
        return [(each.get("itemprop").split(), each) for each in _ITEM_PROPERTIES(self.page.root)]

    def microdata(self, name: str) -> Iterator[Element]:
        """The elements with this property, but for those of comments, reviews, pictures and teasers."""
        for names, element in self._item_properties:
            if name in names and not self.is_elsewhere(element):
                yield element

    def is_elsewhere(self, element: Element) -> bool:
        for _, ancestor in zip(range(12), element.iterancestors(), strict=False):
            if ancestor in self._around_article:
                return False
            kind = ancestor.get("itemtype", "")
            if kind.endswith(("Comment", "Comments", "Review", "Answer", "Object")) or ancestor.tag == "aside":
                return True
            if _ELSEWHERE.search(f"{ancestor.get('class', '')} {ancestor.get('id', '')}"):
                return True
        return False

    @cached_property
    def _around_article(self) -> set[Element]:
        anchors = [at for at in (self.page.headline, *self.body.nonzero()[0][:1]) if at is not None]
        return {each for at in anchors for each in self.page.blocks[at].element.iterancestors()}

    @cached_property
    def byline_blocks(self) -> list[Block]:
        """The short blocks where a byline or date line stands, the likeliest first."""
        page, body = self.page, self.body.nonzero()[0].tolist()
        anchor = page.headline if page.headline is not None else body[0] - 1 if body else None
        if anchor is None:
            return []
        prose = [at for at in body if at > anchor and page.lengths[at] > 150][:2]
        stop = min(anchor + _AFTER_HEADLINE, prose[-1] if prose else len(page.blocks))
        places = [*range(anchor + 1, stop), *range(anchor - 1, anchor - _BEFORE_HEADLINE - 1, -1)]
        if body:
            places += [*range(body[0] - 3, body[0]), *range(body[-1], body[-1] + _AFTER_BODY)]
        return [
            page.blocks[at]
            for at in dict.fromkeys(places)
            if 0 <= at < len(page.blocks) and page.lengths[at] < 200 and at not in page.set_apart
        ]


def value_of(element: Element) -> str:
    """The value of a microdata property."""
    return one_line(element.get("content") or element.get("datetime") or " ".join(element.itertext()))
