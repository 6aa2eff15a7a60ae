"""A block's words with their emphasis and links, and what pictures and code blocks say of themselves."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from typing import TypeAlias

from ..page.characters import is_wrap, one_line, printable
from ..page.elements import BLOCK_TAGS, HEADINGS
from ..page.page import Page
from ..page.subtrees import Element, inherited
from ..page.urls import absolute_url, data_url, picture_url
from ..page.walk import PLAYERS, Block
from .outline import FOOTNOTE, Node

Style: TypeAlias = tuple[tuple[str, str], ...]  # Tags, outermost first, each with its URL if it has one.

_MARKS = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em"), "em"),
    **dict.fromkeys(("s", "del", "strike"), "del"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
    "sub": "sub",
    "sup": "sup",
    "a": "a",
}
_DECORATION = re.compile(r"avatar|\bicon|emoji|smil(?:ey|ie)|spinner|spacer|tracking", re.IGNORECASE)
_ICON_TEXT = re.compile(
    r"\W|\[[^\]]{1,14}\]|(?:go to )?(?:next|prev(?:ious)?|up|home|top|back|forward|contents|index)(?: page)?",
    re.IGNORECASE,
)
_PLAYER = re.compile(r"/embed\b|player|video", re.IGNORECASE)
_WEIGHT = re.compile(r"font-weight\s*:\s*(?:(?P<on>bold|[6-9]00)|normal|[1-4]00)", re.IGNORECASE)
_SLANT = re.compile(r"font-style\s*:\s*(?:(?P<on>italic|oblique)|normal)", re.IGNORECASE)
_STYLED = {"strong": _WEIGHT, "em": _SLANT, "del": re.compile(r"(?P<on>line-through)")}
_SMALLEST_PICTURE, _THINNEST_PICTURE = 33, 6  # Pixels.
_PIXELS = re.compile(r"([1-9][0-9]{0,5})(?:px)?")
_ONE_PIECE = 2  # A piece of text and its element.
_MOST_BLOCKS_IN_LINK = 10  # One with more was left open.


@dataclass(slots=True)
class Mark:
    """An inline element. For "img", the content is the alternative text. A footnote's marker has its label as URL."""

    tag: str
    url: str
    content: list[Mark | str]


class Inlines:
    def __init__(
        self,
        page: Page,
        has_links: bool = True,
        has_images: bool = True,
        markers: Mapping[Element, str] | None = None,
        has_data_images: bool = False,
    ) -> None:
        """*markers* are the links to footnotes, each with its label."""
        self._markers = markers or {}
        self._page, self._base = page, page.base
        self._has_links, self._has_images, self._has_data_images = has_links, has_images, has_data_images
        self._styles: dict[Element | None, Style] = {None: ()}
        # Markdown, HTML, links and images all ask. Each block is held, so that its id stays its own.
        self._marked: dict[tuple[int, str], tuple[Block, list[Mark | str]]] = {}

    def of(self, block: Block, without: str = "") -> list[Mark | str]:
        """The block's text within its marks. No mark starts or ends with a space."""
        if len(block.runs) == _ONE_PIECE and not inherited(block.runs[1], self._styles, self._extend):
            return [block.text]
        if known := self._marked.get((id(block), without)):
            return known[1]
        styles = [inherited(owner, self._styles, self._extend) for owner in block.owners]
        if without:
            styles = [tuple([mark for mark in style if mark[0] != without]) for style in styles]
        if not any(styles) and all(block.pieces):
            return [block.text]
        content = self._with_marks(block, styles)
        self._marked[id(block), without] = block, content
        return content

    def _with_marks(self, block: Block, styles: list[Style]) -> list[Mark | str]:
        runs: list[tuple[Style, Mark | str]] = []
        before = ""  # The last character, with the white space after it.
        for piece, owner, style in zip(block.pieces, block.owners, styles, strict=True):
            content: Mark | str | None = one_line(piece) if piece else self.picture(owner)
            piece = printable(piece)
            words = piece.lstrip()
            before += piece[: len(piece) - len(words)]
            if content:
                if runs and before[-1:].isspace() and not is_wrap(before + words[:1]):
                    runs.append((_shared(runs[-1][0], style), " "))
                runs.append((style, content))
                before = words[len(words.rstrip()) - 1 :]
        return _nested(runs, 0)

    def of_heading(self, heading: Node) -> list[list[Mark | str]]:
        if heading.is_signature:
            return [[Mark("code", "", [line.text.removeprefix(": ")])] for line in heading.lines]
        return [self.of(line, without="strong") for line in heading.lines]

    def picture(self, element: Element) -> Mark | None:
        """None for icons, counters, and a placeholder whose real picture follows in <noscript>."""
        if element.tag in PLAYERS:
            return self._player(element) if self._has_links else None
        if not self._has_images:
            return None
        after, alt = element.getnext(), one_line(element.get("alt", ""))
        if after is not None and after.tag == "noscript" and after.find("img") is not None:
            return None
        if _is_tiny(element) or _ICON_TEXT.fullmatch(alt) or _DECORATION.search(element.get("class", "")):
            return None
        url = picture_url(element, self._base) or (data_url(element) if self._has_data_images else None)
        return Mark("img", url, [alt]) if url else None

    def _player(self, element: Element) -> Mark | None:
        """A link in place of an embedded video."""
        holders = element, *islice(element.iterchildren("source"), 1)
        sources = (absolute_url(each.get(name), self._base) for each in holders for name in ("data-src", "src"))
        url = next(filter(None, sources), None)
        if url is None or _is_tiny(element):
            return None
        is_video = element.tag == "video" or element.get("allowfullscreen") is not None or _PLAYER.search(url)
        return Mark("a", url, [one_line(element.get("title", "")) or "Video"]) if is_video else None

    def _extend(self, style: Style, element: Element) -> Style:
        if element in self._markers:
            return ((FOOTNOTE, self._markers[element]),)
        tag = "math" if element in self._page.formulas else _MARKS.get(element.tag)  # type: ignore[arg-type]
        look = element.get("style") if element.tag not in BLOCK_TAGS else None
        for mark, pattern in _STYLED.items() if look else ():
            if found := pattern.search(str(look)):
                if found["on"]:
                    style = _with_mark(style, mark)
                else:
                    style, tag = tuple(each for each in style if each[0] != mark), None if tag == mark else tag
        if tag == "a":
            url = self._link_url(element) if self._has_links else None
            return _with_mark(style, tag, url) if url else style
        return style if tag is None else _with_mark(style, tag)

    def _link_url(self, link: Element) -> str | None:
        reference, parent = link.get("href", ""), link.getparent()
        is_permalink = reference.startswith("#") and parent is not None and parent.tag in HEADINGS
        start, end = self._page.boxes.ranges.get(link, (0, 0))
        return None if is_permalink or end - start > _MOST_BLOCKS_IN_LINK else absolute_url(reference, self._base)


def _with_mark(style: Style, tag: str, url: str = "") -> Style:
    if any(outer == tag for outer, _ in style):
        return style
    if style and style[-1][0] in ("code", "math"):  # Nothing can be marked up within these.
        return (*style[:-1], (tag, url), style[-1]) if tag == "a" else style
    return (*style, (tag, url))


def _is_tiny(element: Element) -> bool:
    """A wide, low picture is a line of text or a formula."""
    sizes = [int(found[1]) for name in ("width", "height") if (found := _PIXELS.fullmatch(element.get(name, "")))]
    return bool(sizes) and (max(sizes) < _SMALLEST_PICTURE or min(sizes) < _THINNEST_PICTURE)


def _shared(first: Style, second: Style) -> Style:
    size = 0
    while size < len(first) and size < len(second) and first[size] == second[size]:
        size += 1
    return first[:size]


def _nested(runs: list[tuple[Style, Mark | str]], depth: int) -> list[Mark | str]:
    content: list[Mark | str] = []
    for marks, group in groupby(runs, lambda run: run[0][depth : depth + 1]):
        alike = list(group)
        if marks:
            content.append(Mark(marks[0][0], marks[0][1], _nested(alike, depth + 1)))
        else:
            for kind, parts in groupby([part for _, part in alike], type):
                run = list(parts)
                content += ["".join(map(str, run))] if kind is str else run
    return content
