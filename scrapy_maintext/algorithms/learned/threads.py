"""A thread repeats one layout, so each place in it is judged for all the posts at once."""

from __future__ import annotations

import numpy as np

from ...metadata.post_lines import signatures, written_in
from ...page.page import Mask, Page
from ...page.subtrees import Element
from .corrections import LIKELY, SURE, is_mostly_kept
from .measures import Floats
from .tree import Indexes

_DOUBTFUL = 0.3
_LEAST_OF_MESSAGES = 0.3  # The share of them that is kept already. The rest may be long quotes.


def even_out(page: Page, scores: Floats, peers: Indexes) -> None:
    """Headers, buttons and signatures go from every post, and every post's message stays whole."""

    def among_peers(values: np.ndarray) -> np.ndarray:
        return np.bincount(peers, values)[peers]

    kept = scores >= LIKELY
    is_line = kept & ~written_in(page, kept)
    # Headers recur, and have their place to themselves. So a member's "Update of 2019" stays.
    lines = among_peers(is_line)
    is_place_of_lines = (lines > 1) & (2 * lines > among_peers(kept))
    is_signature = signatures(page, kept)
    is_clutter = is_signature | (is_line & is_place_of_lines)
    kept &= ~is_clutter
    kept |= is_mostly_kept(page, kept, peers) & ~is_place_of_lines & ~is_signature
    kept |= _messages(page, kept, scores >= SURE) & ~is_clutter
    scores[kept] = np.maximum(scores[kept], LIKELY)
    scores[is_clutter] = np.minimum(scores[is_clutter], _DOUBTFUL)


def _messages(page: Page, kept: Mask, is_sure: Mask) -> Mask:
    """The blocks in the elements that hold sure text, and in all those named like them: quotes, lists and all."""
    blocks = (page.blocks[at] for at in (kept & is_sure).nonzero()[0])
    holders = (block.element.getparent() if block.tag == "p" else block.element for block in blocks)
    ranges: dict[object, list[tuple[int, int]]] = {_name_of(each): [] for each in holders if each is not None}
    for element, _, start, end in page.boxes:
        if (name := _name_of(element)) in ranges:
            ranges[name].append((start, end))
    text_before, kept_before = (np.append(0, each.cumsum()) for each in (page.lengths, page.lengths * kept))
    found = np.zeros_like(kept)
    for messages in ranges.values():
        text = sum(text_before[end] - text_before[start] for start, end in messages)
        if sum(kept_before[end] - kept_before[start] for start, end in messages) > _LEAST_OF_MESSAGES * text:
            for start, end in messages:
                found[start:end] = True
    return found


def _name_of(element: Element) -> object:
    return (element.tag, names) if (names := element.get("class")) else element
