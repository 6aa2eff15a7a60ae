"""The one walk that cuts a tree into blocks of text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from .characters import one_line
from .code_blocks import spell_code
from .elements import (
    BLOCK,
    BREAK,
    CODE,
    DISPLAYED_FORMULA,
    FORMULA,
    HIDDEN,
    IGNORED,
    LINK,
    NOTATION,
    PICTURE,
    RULE,
    describe,
)  # fmt: skip
from .maths import tex_of
from .notation import is_set_apart, spell_script
from .subtrees import Element


@dataclass(slots=True)
class Block:
    """A paragraph, heading, list item, cell, line or code block: text that is kept or dropped whole."""

    text: str
    element: Element  # The nearest block-level element around the text.
    tag: str  # That element's.
    runs: list[Any]  # By turns, a piece of source text ("" for a picture) and the element around it.
    linked: int  # How many characters are within links.
    inlines: int  # How many inline elements are in the text, and widgets just before it.
    label: str  # The labels of the last two of those.
    continues: bool  # Only a line break parts it from the block before.
    is_code: bool = False

    @property
    def pieces(self) -> list[str]:
        return self.runs[::2]

    @property
    def owners(self) -> list[Element]:
        return self.runs[1::2]


class Boxes:
    """The elements that hold blocks, inner ones first, each with its label and its range of blocks."""

    def __init__(self, flat: list[Any]) -> None:
        self.elements: list[Element] = flat[::4]
        self.labels: list[str] = flat[1::4]
        self.starts: list[int] = flat[2::4]
        self.ends: list[int] = flat[3::4]

    def __iter__(self) -> Iterator[tuple[Element, str, int, int]]:
        return zip(self.elements, self.labels, self.starts, self.ends, strict=True)

    @cached_property
    def ranges(self) -> dict[Element, tuple[int, int]]:
        return dict(zip(self.elements, zip(self.starts, self.ends, strict=True), strict=True))


PLAYERS = "iframe", "video"

# A picture, player or rule outside any text, and the index of the block after it.
Figure: TypeAlias = tuple[Element, int]


class Walk(NamedTuple):
    blocks: list[Block]
    boxes: Boxes
    figures: list[Figure]
    formulas: set[Element]
    hidden: list[Element]  # What was passed over because it is hidden.


def link_of(block: Block) -> Element | None:
    """The link that its text starts in."""
    owner = first_owner(block)
    return owner if owner.tag == "a" else next(owner.iterancestors("a"), None)


def first_owner(block: Block) -> Element:
    return next(owner for piece, owner in zip(block.pieces, block.owners, strict=True) if piece.strip())


def walk(root: Element, overrides: Mapping[Element, int], keeps_hidden: bool = False) -> Walk:
    """Cut a tree into blocks, boxes and figures. *overrides* gives the kind of some elements.

    This loop is a quarter of the time of an extraction, so its state is in local names.
    """
    blocks: list[Block] = []
    boxes: list[Any] = []  # Flat, since a tuple for each would keep the garbage collector busy.
    figures: list[Figure] = []
    formulas: set[Element] = set()
    hidden: list[Element] = []
    ancestors: list[tuple[Element, int, str, int, Element]] = []
    element = holder = root
    open_links = count = 0
    # The block that is being read.
    runs: list[Any] = []
    linked = inlines = 0
    last_label = earlier_label = ""
    continues = False

    def end_block() -> None:
        nonlocal runs, linked, inlines, last_label, earlier_label, count
        if text := one_line("".join(runs[::2])):
            label = f"{earlier_label} {last_label}" if earlier_label else last_label
            blocks.append(Block(text, holder, str(holder.tag), runs, linked, inlines, label, continues))
            count, inlines, last_label, earlier_label = count + 1, 0, "", ""
        else:
            figures.extend((owner, count) for piece, owner in zip(runs[::2], runs[1::2], strict=True) if not piece)
        runs, linked = [], 0

    while True:
        kind, label = describe(element, keeps_hidden)
        if overrides:
            kind = overrides.get(element, kind)
        outer = holder
        if kind == BLOCK:
            if runs:
                end_block()
            holder, continues = element, False
        elif kind < IGNORED:
            earlier_label, last_label = last_label, label
            inlines += 1
            if kind == LINK:
                open_links += 1
            elif kind == PICTURE and runs:
                runs += "", element
            elif kind == PICTURE:
                figures.append((element, count))
            elif kind == FORMULA and (tex := tex_of(element)):
                runs += tex, element
                formulas.add(element)
            elif kind == NOTATION and (spelt := _spell(element, runs[-2] if runs else ""))[0]:
                runs += spelt
            elif label in PLAYERS:
                figures.append((element, count))
        elif kind == HIDDEN:
            hidden.append(element)
        elif kind > HIDDEN:  # A line break, a rule, a code block or a displayed formula.
            before = count
            if runs:
                end_block()
            continues = kind == BREAK and count > before
            if kind == RULE:
                figures.append((element, count))
            elif kind != BREAK and (whole := spell_code(element) if kind == CODE else tex_of(element)):
                blocks.append(Block(whole, element, str(element.tag), [whole, element], 0, 0, "", False, kind == CODE))
                if kind == DISPLAYED_FORMULA:
                    formulas.add(element)
                boxes += element, label, count, count + 1
                count += 1
        start = count

        if kind <= BLOCK:
            if (text := element.text) and (runs or not text.isspace()):
                if runs and not runs[-2].endswith(" ") and is_set_apart(element, text, runs[-2]):
                    text = f" {text}"
                runs += text, element
                if open_links:
                    linked += len(text.strip())
            if len(element):
                ancestors.append((element, kind, label, start, outer))
                element = element[0]
                continue

        while True:  # Leave this element, and each ancestor that ends with it.
            if kind == BLOCK:
                if runs:
                    end_block()
                holder, continues = outer, False
            elif kind == LINK:
                open_links -= 1
            if count > start:
                boxes += element, label, start, count
            if not ancestors:
                return Walk(blocks, Boxes(boxes), figures, formulas, hidden)
            if (text := element.tail) and (runs or not text.isspace()):
                runs += text, ancestors[-1][0]
                if open_links:
                    linked += len(text.strip())
            if (following := element.getnext()) is not None:
                element = following
                break
            element, kind, label, start, outer = ancestors.pop()


def _spell(element: Element, before: str) -> tuple[str, Element]:
    return (one_line(element.get("alt", "")), element) if element.tag == "img" else spell_script(element, before)
