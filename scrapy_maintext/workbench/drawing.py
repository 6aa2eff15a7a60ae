"""A page as the workbench draws it: a row for each block. A label names whole blocks, whatever is removed from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from ..labels.labelled import MOSTLY, BlockName, LabelledPage, judgements, names_of, overlap_scores, tokens
from ..labels.store import Label
from ..page.page import Page
from ..render.text import text_of_blocks
from ..tuning.selectors import selector_path

_SAME_BLOCK = 0.8  # As the F1 of their words.
_DEEPEST = 14  # Rails, one within another.


class Drawing:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._names = names_of(page.blocks)

    def structure(self) -> dict[str, Any]:
        """As plain data. No markup of a crawled page is ever sent."""
        blocks = [
            {
                "text": block.text,
                "tag": "pre" if block.is_code else block.tag,
                "linked": block.linked > MOSTLY * len(block.text),
                "selector": selector_path(block.element),
            }
            for block in self.page.blocks
        ]
        return {"blocks": blocks, "containers": list(self._containers())}

    def label_of(self, chosen: Collection[int]) -> Label:
        rows = [at for at in range(len(self._names)) if at in chosen]
        return Label(text_of_blocks([self.page.blocks[at] for at in rows]), [self._names[at] for at in rows])

    def corrected(self, label: Label, chosen: Collection[int]) -> Label:
        """*label* with the rows that differ from *chosen* changed. Its blocks that are not on screen stay."""
        blocks = list(label.blocks) or [(each, 0) for each in (label.text or "").split("\n\n") if each]
        if set(blocks) <= set(self._names):
            return self.label_of(chosen)
        shown = self.rows_of(label)
        for at in set(shown).difference(chosen):
            if own := _counterpart(self._names[at], blocks):
                blocks.remove(own)
        for at in sorted(set(chosen).intersection(range(len(self._names))).difference(shown)):
            later = (_counterpart(self._names[each], blocks) for each in shown if each > at)
            following = next(filter(None, later), None)
            blocks.insert(blocks.index(following) if following else len(blocks), self._names[at])
        return Label("\n\n".join(text for text, _ in blocks), blocks)

    def rows_of(self, label: Label) -> list[int]:
        said = judgements(self.page.blocks, LabelledPage("", "", label.text, blocks=tuple(label.blocks)))
        return [at for at, is_wanted in enumerate(said) if is_wanted]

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
                yield {"start": start, "end": end, "selector": names[start, end]}


def _counterpart(key: BlockName, blocks: list[BlockName]) -> BlockName | None:
    """The block of a label that a row is, though other options may have cut it a little otherwise."""
    if key in blocks:
        return key
    own = Counter(tokens(key[0]))
    scored = ((overlap_scores(own, Counter(tokens(each[0])))[0], each) for each in blocks)
    score, best = max(scored, default=(0, None))
    return best if score >= _SAME_BLOCK else None
