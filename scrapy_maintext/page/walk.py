"""The one walk that cuts a tree into blocks of text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from .characters import one_line
from .elements import BLOCK, BREAK, CODE, IGNORED, LINK, NOTATION, PICTURE, RULE, Element, describe
from .notation import spell_code, spell_notation


@dataclass(slots=True)
class Block:
    """A paragraph, heading, list item, cell, line or listing: text that is kept or dropped whole."""

    text: str
    element: Element  # The nearest block-level element around the text.
    pieces: list[str]  # The text as it stands in the source; "" for a picture.
    owners: list[Element]  # For each piece, the nearest element around it.
    linked: int  # How many characters are within links.
    labels: list[str]  # Of the inline elements in the text, and the widgets just before it.
    continues: bool  # Only a line break parts it from the block before.
    is_code: bool = False


# An element, its label, and the range of the blocks that it holds. Inner boxes come first.
Box: TypeAlias = tuple[Element, str, int, int]
# A picture or rule outside any text, and the index of the block after it.
Figure: TypeAlias = tuple[Element, int]


class Walk:
    """Cuts a tree into blocks, boxes and figures. *overrides* gives the kind of some elements."""

    def __init__(self, root: Element, overrides: Mapping[Element, int]) -> None:
        self.blocks: list[Block] = []
        self.boxes: list[Box] = []
        self.figures: list[Figure] = []
        self._pieces: list[str] = []
        self._owners: list[Element] = []
        self._labels: list[str] = []
        self._linked = 0
        self._continued = -1  # The block that would go on after a line break.
        self._run(root, overrides)

    def _run(self, root: Element, overrides: Mapping[Element, int]) -> None:
        # This loop is a third of the time of an extraction, hence the local names and few calls.
        blocks, boxes, pieces, owners, labels = self.blocks, self.boxes, self._pieces, self._owners, self._labels
        ancestors: list[tuple[Element, int, str, int, Element]] = []
        element = holder = root
        open_links = 0
        while True:
            kind, label = describe(element)
            if overrides:
                kind = overrides.get(element, kind)
            outer = holder
            if kind == BLOCK:
                if pieces:
                    self._end_block(holder)
                holder, self._continued = element, -1
            elif kind < BLOCK:
                open_links += kind == LINK
                labels.append(label)
            elif kind != IGNORED:
                self._add_special(element, kind, label, holder)
            start = len(blocks)

            if kind <= BLOCK:
                if (text := element.text) and (pieces or not text.isspace()):
                    if pieces and text[0].isupper() and _is_set_apart(element, pieces[-1]):
                        text = f" {text}"
                    pieces.append(text)
                    owners.append(element)
                    if open_links:
                        self._linked += len(text.strip())
                if len(element):
                    ancestors.append((element, kind, label, start, outer))
                    element = element[0]
                    continue

            while True:  # Leave this element, and each ancestor that ends with it.
                if kind == BLOCK:
                    if pieces:
                        self._end_block(holder)
                    holder, self._continued = outer, -1
                elif kind == LINK:
                    open_links -= 1
                if len(blocks) > start:
                    boxes.append((element, label, start, len(blocks)))
                if not ancestors:
                    return
                if (text := element.tail) and (pieces or not text.isspace()):
                    pieces.append(text)
                    owners.append(ancestors[-1][0])
                    if open_links:
                        self._linked += len(text.strip())
                if (following := element.getnext()) is not None:
                    element = following
                    break
                element, kind, label, start, outer = ancestors.pop()

    def _add_special(self, element: Element, kind: int, label: str, holder: Element) -> None:
        if kind in (BREAK, RULE, CODE):
            count = len(self.blocks)
            if self._pieces:
                self._end_block(holder)
            self._continued = len(self.blocks) if kind == BREAK and len(self.blocks) > count else -1
            if kind == RULE:
                self.figures.append((element, len(self.blocks)))
            elif kind == CODE and (code := spell_code(element)):
                self.blocks.append(Block(code, element, [code], [element], 0, [], False, is_code=True))
                self.boxes.append((element, label, len(self.blocks) - 1, len(self.blocks)))
            return
        self._labels.append(label)
        if kind == NOTATION:
            text, owner = spell_notation(element, self._pieces[-1] if self._pieces else "")
            if text:
                self._pieces.append(text)
                self._owners.append(owner)
        elif kind == PICTURE and self._pieces:
            self._pieces.append("")
            self._owners.append(element)
        elif kind == PICTURE:
            self.figures.append((element, len(self.blocks)))

    def _end_block(self, holder: Element) -> None:
        pieces, owners, labels, index = self._pieces, self._owners, self._labels, len(self.blocks)
        if text := one_line("".join(pieces)):
            continues = self._continued == index
            self.blocks.append(Block(text, holder, pieces[:], owners[:], self._linked, labels[:], continues))
            labels.clear()
        else:
            self.figures += [(owner, index) for piece, owner in zip(pieces, owners, strict=True) if not piece]
        pieces.clear()
        owners.clear()
        self._linked = 0


def _is_set_apart(element: Element, before: str) -> bool:
    """Whether a style sheet parts this element from the last, as in <a>News</a><a>Sport</a>."""
    if len(before) < 3 or not (before[-1].islower() or before[-1] in ".:,0123456789"):
        return False
    previous = element.getprevious()
    return previous is not None and not previous.tail and previous.tag != "wbr" and not _in_code(element)


def _in_code(element: Element) -> bool:
    return next(element.iterancestors("code"), None) is not None
