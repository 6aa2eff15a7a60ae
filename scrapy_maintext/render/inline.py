"""A block's words with their emphasis and links, and what pictures and listings say of themselves."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import groupby, islice
from typing import TypeAlias

from ..page.characters import one_line, printable
from ..page.subtrees import Element
from ..page.urls import absolute_url, picture_url
from ..page.walk import Block
from .outline import inherited

Style: TypeAlias = tuple[tuple[str, str], ...]  # Tags, outermost first, each with its URL if it has one.

_MARKS = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("i", "em"), "em"),
    **dict.fromkeys(("s", "del", "strike"), "del"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
    **dict.fromkeys(("math", "script"), "math"),
    "sub": "sub",
    "sup": "sup",
    "a": "a",
}
_LANGUAGE = re.compile(r"(?:\b(?:language|lang|highlight(?:-source)?)-|brush:\s*|sourceCode )([\w+#]+)", re.ASCII)
_NO_LANGUAGE = ("none", "default", "plain", "plaintext", "wrapper", "container", "auto", "sourcecode", "undefined")
_DECORATION = re.compile(r"avatar|\bicon|emoji|smil(?:ey|ie)|spinner|spacer|tracking", re.IGNORECASE)
_SMALLEST_PICTURE = 33


@dataclass(slots=True)
class Mark:
    """An inline element. For "img", the content is the alternative text."""

    tag: str
    url: str
    content: list[Mark | str]


class Inlines:
    def __init__(self, base: str) -> None:
        self._base = base
        self._styles: dict[Element | None, Style] = {None: ()}

    def of(self, block: Block, without: str = "") -> list[Mark | str]:
        """The block's text within its marks. No mark starts or ends with a space."""
        styles = [inherited(owner, self._styles, self._extend) for owner in block.owners]
        if without:
            styles = [tuple([mark for mark in style if mark[0] != without]) for style in styles]
        if not any(styles) and all(block.pieces):
            return [block.text]
        runs: list[tuple[Style, Mark | str]] = []
        spaced = False
        for piece, owner, style in zip(block.pieces, block.owners, styles, strict=True):
            content: Mark | str | None = one_line(piece) if piece else self.picture(owner)
            piece = printable(piece)
            spaced = spaced or piece[:1].isspace()
            if content:
                if spaced and runs:
                    runs.append((_shared(runs[-1][0], style), " "))
                runs.append((style, content))
                spaced = piece[-1:].isspace()
        return _nested(runs, 0)

    def picture(self, element: Element) -> Mark | None:
        """None for icons, counters, and a placeholder whose real picture follows in <noscript>."""
        after = element.getnext()
        if after is not None and after.tag == "noscript" and after.find("img") is not None:
            return None
        sizes = [element.get(name, "").removesuffix("px") for name in ("width", "height")]
        if any(size.isascii() and size.isdigit() and 0 < int(size[:6]) < _SMALLEST_PICTURE for size in sizes):
            return None
        url = None if _DECORATION.search(element.get("class", "")) else picture_url(element, self._base)
        return Mark("img", url, [one_line(element.get("alt", ""))]) if url else None

    def _extend(self, style: Style, element: Element) -> Style:
        tag = _MARKS.get(element.tag)  # type: ignore[arg-type]
        if tag is None:
            return style
        if any(outer == tag for outer, _ in style):
            return style
        url = ""
        if tag == "a":
            reference = element.get("href", "")
            parent = element.getparent()
            is_permalink = reference.startswith("#") and parent is not None and str(parent.tag)[1:].isdigit()
            if is_permalink or not (url := absolute_url(reference, self._base) or ""):
                return style
        if style and style[-1][0] in ("code", "math"):  # Nothing can be marked up within these.
            return (*style[:-1], (tag, url), style[-1]) if tag == "a" else style
        return (*style, (tag, url))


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
            kinds = [list(parts) for _, parts in groupby([part for _, part in alike], type)]
            content += [
                each for parts in kinds for each in (["".join(map(str, parts))] if isinstance(parts[0], str) else parts)
            ]
    return content


def code_language(listing: Element) -> str:
    for element in (*islice(listing.iter("code"), 1), listing, *islice(listing.iterancestors(), 3)):
        named = element.get("data-lang") or element.get("data-language")
        for name in _LANGUAGE.findall(f"lang-{named or ''} {element.get('class', '')}"):
            if name.lower() not in _NO_LANGUAGE:
                return str(name).lower()
    return ""
