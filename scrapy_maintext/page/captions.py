"""Which blocks are captions: short text in a picture's <figure>, or in an element named a caption, beside a picture."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice

from .class_names import spelt_out, whole_words
from .elements import HEADINGS
from .subtrees import Element
from .walk import Block, Boxes, Figure

_CAPTION_NAME = whole_words("caption(?:ed)?|credito?|bildunter(?:schrift|titel|zeile)")
_LONGEST_CAPTION = 450  # Characters.
_MOST_BLOCKS, _CAPTION_AND_CREDIT = 4, 2  # Blocks.
_MOST_FIGURE_PARTS = 200


def find_captions(blocks: Sequence[Block], boxes: Boxes, figures: Sequence[Figure]) -> set[int]:
    """A box's label is its tag with its class names."""
    suspects = {
        label
        for label in set(boxes.labels)
        if "fig" in label or "aption" in label or "redit" in label or "ildunt" in label  # Quicker than the pattern.
    }
    if not suspects:
        return set()
    pictures = [at for element, at in figures if element.tag not in ("hr", "iframe")]
    captions: set[int] = set()
    for element, label, start, end in boxes:
        if label not in suspects or end - start > _MOST_BLOCKS:
            continue
        if element.tag == "figure":
            is_caption = _is_figure_of_picture(element, has_many_blocks=end - start > _CAPTION_AND_CREDIT)
        elif element.tag == "figcaption":
            is_caption = _is_figure_of_picture(element.getparent(), has_many_blocks=False)
        else:
            has_heading = any(block.tag in HEADINGS for block in blocks[start:end])
            is_caption = _is_named_caption(element, label) and _is_beside(pictures, start, end) and not has_heading
        if is_caption and sum(len(block.text) for block in blocks[start:end]) <= _LONGEST_CAPTION:
            captions.update(range(start, end))
    return captions


def _is_named_caption(element: Element, label: str) -> bool:
    """A table's <caption> is a part of the body."""
    return element.tag != "caption" and _CAPTION_NAME.search(spelt_out(label)) is not None


def _is_beside(pictures: list[int], start: int, end: int) -> bool:
    """Whether a picture stands among those blocks, right after them, or at most one block before them.

    *pictures* has, in order, the index of the block that follows each.
    """
    nearest = bisect_left(pictures, start - 1)
    return nearest < len(pictures) and pictures[nearest] <= end


def _is_figure_of_picture(figure: Element | None, has_many_blocks: bool) -> bool:
    """A <figure> may also hold a table, code, a quotation or paragraphs of the article, and those are no caption."""
    if figure is None:
        return False
    tags = {part.tag for part in islice(figure.iterdescendants(), _MOST_FIGURE_PARTS)}
    # A large figure with a <figcaption> or paragraphs is no caption as a whole. Its <figcaption> is judged by itself.
    if has_many_blocks and not tags.isdisjoint(("figcaption", "p")):
        return False
    return tags.isdisjoint(("table", "pre", "blockquote"))
