"""A page as the workbench draws it: the blocks that the extraction saw, and between them those that were removed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from ..labels.labelled import MOSTLY, LabelledPage, align, overlap_scores, tokens
from ..labels.store import Label
from ..page.page import Page
from ..page.walk import Block
from ..render.text import text_of_blocks
from ..tuning.selectors import selector_path

_SAME_BLOCK = 0.8  # As the F1 of their words.
_DEEPEST = 14  # Rails, one within another.


class Line(NamedTuple):
    block: Block
    at: int | None  # Among the page's blocks. None for a removed one.


class Drawing:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.rows = list(_rows(page))
        self.row_of_block = [number for number, row in enumerate(self.rows) if row.at is not None]

    def structure(self) -> dict[str, Any]:
        """As plain data. No markup of a crawled page is ever sent."""
        blocks = [
            {
                "text": block.text,
                "tag": "pre" if block.is_code else block.tag,
                "linked": block.linked > MOSTLY * len(block.text),
                "selector": selector_path(block.element),
            }
            for block, _ in self.rows
        ]
        return {"blocks": blocks, "containers": list(self._containers()), "rowOfBlock": self.row_of_block}

    def label_of(self, chosen: Collection[int]) -> Label:
        numbers = [number for number in range(len(self.rows)) if number in chosen]
        keys = self._keys()
        return Label(text_of_blocks([self.rows[each].block for each in numbers]), [keys[each] for each in numbers])

    def corrected(self, label: Label, chosen: Collection[int]) -> Label:
        """*label* with the rows that differ from *chosen* changed. What it has that is not on screen stays."""
        keys, shown = self._keys(), self.rows_of(label)
        if label.blocks and set(label.blocks) <= set(keys):
            return self.label_of(chosen)
        text, blocks = label.text, list(label.blocks)
        for number in set(shown).difference(chosen):
            part = keys[number][0]
            if own := _counterpart(keys[number], blocks):
                blocks.remove(own)
                part = own[0]
            text = re.sub(f"{re.escape(part)}\\s*", "", text, count=1).strip()
        for number in sorted(set(chosen).intersection(range(len(keys))).difference(shown)):
            later = (_counterpart(keys[each], blocks) for each in shown if each > number)
            following = next((each for each in later if each and each[0] in text), None)
            at = text.index(following[0]) if following else len(text)
            text = "\n\n".join(filter(None, (text[:at].rstrip(), keys[number][0], text[at:])))
            blocks.insert(blocks.index(following) if following else len(blocks), keys[number])
        return Label(text, blocks)

    def rows_of(self, label: Label) -> list[int]:
        wanted = set(label.blocks)
        found = [number for number, key in enumerate(self._keys()) if key in wanted]
        if len(found) == len(wanted):
            return found
        # Other selectors, or another release, cut the page otherwise when it was labelled.
        shares = align([row.block.text for row in self.rows], LabelledPage("", "", label.text)).share
        return sorted({*found, *(number for number, share in enumerate(shares) if share > MOSTLY)})

    def _keys(self) -> list[tuple[str, int]]:
        """Each row's text, with how often it came before."""
        seen: Counter[str] = Counter()
        keys = []
        for block, _ in self.rows:
            keys.append((block.text, seen[block.text]))
            seen[block.text] += 1
        return keys

    def _containers(self) -> Iterator[dict[str, Any]]:
        # Of the wrappers of the same blocks, the innermost that has a name stands for all.
        names: dict[tuple[int, int], str] = {}
        for element, _, start, end in self.page.boxes:
            if 1 < end - start < len(self.page.blocks) and " " in names.get((start, end), " "):
                names[start, end] = selector_path(element)
        open_ends: list[int] = []
        for start, end in sorted(names, key=lambda span: (span[0], -span[1])):
            open_ends = [each for each in open_ends if each > start]
            if len(open_ends) < _DEEPEST:
                open_ends.append(end)
                first, last = self.row_of_block[start], self.row_of_block[end - 1]
                yield {"start": first, "end": last + 1, "selector": names[start, end]}


def _counterpart(key: tuple[str, int], blocks: list[tuple[str, int]]) -> tuple[str, int] | None:
    """The block of a label that a row is, though a selector may have taken a few words from either."""
    if key in blocks:
        return key
    own = Counter(tokens(key[0]))
    scored = ((overlap_scores(own, Counter(tokens(each[0])))[0], each) for each in blocks)
    score, best = max(scored, default=(0, None))
    return best if score >= _SAME_BLOCK else None


def _rows(page: Page) -> Iterator[Line]:
    """Each block of *page* comes once and in order, so the marks cannot differ from the output."""
    at = 0
    if page.tree.removed:
        uncut = Page(replace(page.tree, removed=set()), page.url, keeps_hidden=not page.hidden)
        removed = set(page.tree.removed)
        for element in page.tree.root.iter():
            if element.getparent() in removed:
                removed.add(element)
        for block in uncut.blocks:
            if all(owner in removed for piece, owner in zip(block.pieces, block.owners, strict=True) if piece.strip()):
                yield Line(block, None)
            elif at < len(page.blocks) and page.blocks[at].element is block.element:
                yield Line(page.blocks[at], at)
                at += 1
    yield from (Line(page.blocks[rest], rest) for rest in range(at, len(page.blocks)))
