"""The page as a stream of tags and text, for the algorithms that weigh one against the other."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
from lxml import etree

from ...page.page import Page
from ...page.subtrees import Element

_VOID = frozenset(("area", "base", "br", "col", "hr", "img", "input", "link", "meta", "param"))
_LEFT_OUT = frozenset(("script", "style"))


class Stream:
    """An entry is a start tag, an end tag or a run of text. Each attribute has a value an entry."""

    def __init__(self, page: Page) -> None:
        entries = _entries(page)
        tags, sizes, texts, blocks = (entries[column::4] for column in range(4))
        self.tags: list[str] = tags  # "p" or "/p"; "" for text.
        self.sizes = np.array(sizes)  # Characters in the source.
        self.texts: list[str] = texts  # With single spaces; "" for a tag, and for text in no block.
        self.lengths = np.array(list(map(len, texts)))
        self.blocks = np.array(blocks)  # -1 for a tag, and for text in no block.
        self.is_text = self.blocks >= 0
        self._count = len(page.blocks)

    def by_block(self, values: np.ndarray) -> np.ndarray:
        """For each block, the mean of *values* over its text."""
        blocks, lengths = self.blocks[self.is_text], self.lengths[self.is_text]
        total = np.bincount(blocks, lengths, self._count)
        return np.asarray(np.bincount(blocks, lengths * values[self.is_text], self._count) / np.maximum(total, 1))

    def highest(self, values: np.ndarray) -> np.ndarray:
        """For each block, the highest of *values*, which are given for the entries of text alone."""
        found = np.zeros(self._count, values.dtype)
        np.maximum.at(found, self.blocks[self.is_text], values)
        return found


def stream_of(page: Page) -> Stream:
    return page.once(Stream, lambda: Stream(page))


def _entries(page: Page) -> list[Any]:
    """Each entry's tag, size, text and block. Flat, since a tuple for each would keep the garbage collector busy."""
    # For each run of text in an element, the blocks that have it, last first.
    homes: dict[tuple[Element, str], list[int]] = defaultdict(list)
    spelt: dict[Element, int] = {}  # Code blocks and formulas count as one run each.
    for index, block in reversed(list(enumerate(page.blocks))):
        for piece, owner in zip(block.pieces, block.owners, strict=True):
            if block.is_code or owner in page.formulas:
                spelt[owner] = index
            else:
                homes[owner, piece.strip()].append(index)

    entries: list[Any] = []
    opened: list[Element] = []
    walker = etree.iterwalk(page.tree.root, events=("start", "end"))
    for event, element in walker:
        tag, text = str(element.tag), None
        if event == "end":
            opened.pop()
            text = element.tail
            if tag not in _LEFT_OUT:
                entries.extend((f"/{tag}", 0 if tag in _VOID else len(tag) + 3, "", -1))
        else:
            opened.append(element)
            if tag not in _LEFT_OUT:
                size = len(tag) + 2
                for name, value in element.items():
                    size += len(name) + len(value) + 4
                entries.extend((tag, size, "", -1))
                text = element.text
            if element in spelt:
                walker.skip_subtree()
                text = "".join(element.itertext())
                words = " ".join(text.split()) or "?"  # Maths may be all markup.
                entries.extend(("", len(text), words, spelt[element]))
                continue
        if text and opened:
            found = None if text.isspace() else homes.get((opened[-1], text.strip()))
            entries.extend(("", len(text), " ".join(text.split()), found.pop()) if found else ("", len(text), "", -1))
    return entries
