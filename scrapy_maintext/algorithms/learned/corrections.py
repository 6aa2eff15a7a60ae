"""Two rules on top of the network. docs/algorithms.md has what each gains."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ...page.elements import HEADINGS
from ...page.page import Page
from ...page.walk import Block
from .measures import Floats

_LIKELY, _CLUTTER = 0.5, 0.08
_LONGEST_HOLE = 3  # Blocks.
_MOST_LINKED = 0.3
_TELLING_TAGS = "aside", "dialog", "figure", "footer", "form", "header", "nav", "noscript"
_DOCUMENT_PARAGRAPHS, _PARAGRAPH_LENGTH, _DOCUMENT_BELIEF = 3, 80, 0.9
_JUST_OVER = 1.5


def without_holes(page: Page, scores: Floats) -> Floats:
    """Amid a body, code is as good as its neighbours. So is a doubtful line that is set like them, or heads one."""
    for before, after in pairwise((scores >= _LIKELY).nonzero()[0].tolist()):
        if not 1 < after - before <= _LONGEST_HOLE + 1:
            continue
        settings = _setting(page.blocks[before]), _setting(page.blocks[after])
        for at in range(before + 1, after):
            block = page.blocks[at]
            if (scores[at] < _CLUTTER and not block.is_code) or block.linked > _MOST_LINKED * len(block.text):
                continue
            if block.is_code or _setting(block) in settings or (block.tag in HEADINGS and at + 1 == after):
                scores[at] = min(scores[before], scores[after])
    return scores


def _setting(block: Block) -> tuple[object, ...]:
    return block.element.getparent(), block.tag, block.element.get("class")


def with_bare_text(page: Page, belief: Floats, lowest_cut: float) -> Floats:
    """Without menus, text in no named element has no template to be part of. Fragments and plain documents are so.

    The network has seen few such pages but error messages. One or two sentences may well be one,
    so they are kept with little confidence.
    """
    if any(2 * block.linked > len(block.text) for block in page.blocks):
        return belief
    named = {element for element, label, _, _ in page.boxes if " " in label or label in _TELLING_TAGS}
    is_bare = ~page.within({element for element in named if element.tag not in ("html", "body")})
    is_document = np.count_nonzero(page.lengths[is_bare] >= _PARAGRAPH_LENGTH) >= _DOCUMENT_PARAGRAPHS
    least = belief[is_bare].max(initial=_DOCUMENT_BELIEF if is_document else _JUST_OVER * lowest_cut)
    return np.where(is_bare, least, belief)
