"""Which pictures, rules and captions belong among the body's blocks, and the lists of its links and pictures."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, islice, takewhile
from typing import TypedDict

from ..page.page import Mask, Page
from ..page.subtrees import Element, inherited
from ..page.walk import Block, Figure
from .inline import Inlines, Mark
from .outline import Node, leaves

_MOST_PASSED_OVER = 30  # Captions, between a figure and the body.
_MOST_SHOWINGS = 3  # A picture that stands alone more often is a button or a spacer.
_CONTROL = re.compile(
    r"\W*(?:(?:next|prev(?:ious)?)(?: slide| image| photo)?|\d{1,3} ?(?:/|of) ?\d{1,3}|)\W*", re.IGNORECASE
)
_LONGEST_CONTROL, _CONTROL_REACH = 20, 4  # Characters, and blocks.

_MOST_LINES = 4  # Of a caption.


def illustrated(
    page: Page, body: Mask, inlines: Inlines, also: set[int], pictures_too: Sequence[Figure]
) -> list[Block | Element]:
    """The body with its figures, their captions, and the blocks and pictures that are *also* wanted.

    A figure belongs if body text is beside it, and the smallest box around it is mostly body.
    """
    kept: list[bool] = body.tolist()
    aside = page.set_apart | _controls(page, kept)
    figures = [(element, at) for element, at in page.figures if _is_beside_body(at, kept, aside)]
    placed: list[tuple[int, int, Block | Element]] = [(at, 1, page.blocks[at]) for at in body.nonzero()[0].tolist()]
    captions: set[int] = set()
    if figures:
        lengths = page.lengths.copy()
        lengths[list(aside)] = 0
        text, body_text = (list(accumulate(each.tolist(), initial=0)) for each in (lengths, lengths * body))

        def judge(outer: bool, element: Element) -> bool:
            start, end = page.boxes.ranges.get(element, (0, 0))
            size = text[end] - text[start]
            return 2 * (body_text[end] - body_text[start]) > size if size else outer

        known: dict[Element | None, bool] = {None: True}
        last_url = None
        pictures = {element: inlines.picture(element) for element, _ in figures if element.tag != "hr"}
        icons = _recurring({(found.url, at) for each, at in figures if (found := pictures.get(each))})
        for element, at in figures:
            if not inherited(element, known, judge):
                continue
            if element.tag == "hr":
                if 0 < body_text[at] < body_text[-1]:
                    placed.append((at, 0, element))
            elif (picture := pictures[element]) and picture.url not in icons and (picture.url, at) != last_url:
                last_url = picture.url, at
                placed.append((at, 0, element))
                while at in page.captions and at not in captions:
                    captions.add(at)
                    at += 1
    shown = {part for _, is_block, part in placed if not is_block}
    placed += [(at, 0, element) for element, at in pictures_too if element not in shown]
    placed += [(at, 1, page.blocks[at]) for at in captions | also if not kept[at]]
    return [part for _, _, part in sorted(placed, key=lambda each: each[:2])]


def _controls(page: Page, kept: list[bool]) -> set[int]:
    """A gallery's buttons and its counter say nothing of whether its pictures belong."""
    near = {at + step for _, at in page.figures for step in range(-_CONTROL_REACH, _CONTROL_REACH + 1)}
    short = (at for at in near if 0 <= at < len(kept) and not kept[at] and page.lengths[at] <= _LONGEST_CONTROL)
    return {at for at in short if page.blocks[at].owners[0].tag == "button" or _CONTROL.fullmatch(page.blocks[at].text)}


def _recurring(places: set[tuple[str, int]]) -> set[str]:
    return {url for url, count in Counter(url for url, _ in places).items() if count > _MOST_SHOWINGS}


def _is_beside_body(at: int, kept: list[bool], aside: set[int]) -> bool:
    before, after = at - 1, at
    while before in aside and at - before < _MOST_PASSED_OVER:
        before -= 1
    while after in aside and after - at < _MOST_PASSED_OVER:
        after += 1
    return (before >= 0 and kept[before]) or (after < len(kept) and kept[after])


class Link(TypedDict):
    url: str
    text: str


class Image(TypedDict):
    url: str
    alt: str
    caption: str | None


def links_in(nodes: Sequence[Node], inlines: Inlines) -> list[Link]:
    marks = (mark for leaf in leaves(nodes) for mark in _marks_of(leaf, inlines))
    return [{"url": mark.url, "text": _text(mark)} for mark in marks if mark.tag == "a"]


def images_in(nodes: Sequence[Node], inlines: Inlines, page: Page) -> list[Image]:
    places = dict(page.figures)
    images: list[Image] = []
    for leaf in leaves(nodes):
        for mark in _marks_of(leaf, inlines):
            if mark.tag == "img":
                following = count(places[leaf.element]) if leaf.tag == "img" else ()
                caption = [
                    page.blocks[at].text for at in takewhile(page.captions.__contains__, islice(following, _MOST_LINES))
                ]
                images.append({"url": mark.url, "alt": str(mark.content[0]), "caption": " ".join(caption) or None})
    return images


def _marks_of(leaf: Node, inlines: Inlines) -> Iterator[Mark]:
    if leaf.tag == "img" and (picture := inlines.picture(leaf.element)):
        yield picture
    for line in leaf.lines:
        if not line.is_code:
            yield from _within(inlines.of(line))


def _within(content: list[Mark | str]) -> Iterator[Mark]:
    for part in content:
        if isinstance(part, Mark):
            yield part
            yield from _within(part.content)


def _text(mark: Mark) -> str:
    return "".join(part if isinstance(part, str) else _text(part) for part in mark.content)
