"""The body's own links and pictures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, islice, takewhile
from typing import TypedDict

from ..page.page import Page
from .inline import Inlines, Mark
from .outline import Node, leaves

_MOST_LINES = 4  # Of a caption.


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
