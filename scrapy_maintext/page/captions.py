"""Which blocks are the captions of pictures."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice

from .class_names import spelt_out, whole_words
from .elements import HEADINGS
from .subtrees import Element
from .walk import Block, Boxes, Figure

_CAPTION = whole_words("caption(?:ed)?|credito?|bildunter(?:schrift|titel|zeile)")
_LONGEST_CAPTION, _MOST_CAPTION_BLOCKS = 450, 4
_CAPTION_AND_CREDIT = 2  # Blocks.
_MOST_FIGURE_PARTS = 200


def find_captions(blocks: Sequence[Block], boxes: Boxes, figures: Sequence[Figure]) -> set[int]:
    """Short text in a picture's <figure>, or named as a caption and next to a picture."""
    suspects = {
        label
        for label in set(boxes.labels)
        if "fig" in label or "aption" in label or "redit" in label or "ildunt" in label  # Quicker than a pattern.
    }
    if not suspects:
        return set()
    pictures = [index for element, index in figures if element.tag not in ("hr", "iframe")]
    captions: set[int] = set()
    for element, label, start, end in boxes:
        if label not in suspects or end - start > _MOST_CAPTION_BLOCKS:
            continue
        if element.tag == "figure":
            is_caption = _shows_picture(element, has_other_text=end - start > _CAPTION_AND_CREDIT)
        elif element.tag == "figcaption":
            is_caption = _shows_picture(element.getparent(), has_other_text=False)
        else:
            nearest = bisect_left(pictures, start - 1)
            is_beside = nearest < len(pictures) and pictures[nearest] <= end
            is_named = element.tag != "caption" and _CAPTION.search(spelt_out(label)) is not None
            is_caption = is_beside and is_named and not any(block.tag in HEADINGS for block in blocks[start:end])
        if is_caption and sum(len(block.text) for block in blocks[start:end]) <= _LONGEST_CAPTION:
            captions.update(range(start, end))
    return captions


def _shows_picture(figure: Element | None, has_other_text: bool) -> bool:
    """As against a figure of a table, a code block, a quotation or paragraphs."""
    if figure is None:
        return False
    tags = {each.tag for each in islice(figure.iterdescendants(), _MOST_FIGURE_PARTS)}
    if has_other_text and not tags.isdisjoint(("figcaption", "p")):
        return False
    return tags.isdisjoint(("table", "pre", "blockquote"))
