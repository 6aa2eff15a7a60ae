"""A thread repeats one layout, so each place in it is judged for all the posts at once."""

from __future__ import annotations

import numpy as np

from ...metadata.post_lines import signatures, written_in
from ...page.page import Mask, Page
from .measures import Floats
from .tree import Indexes

_LIKELY, _SURE, _DOUBTFUL, _CLUTTER = 0.5, 0.9, 0.3, 0.02
_LEAST_OF_MESSAGE = 0.2  # The share of it that is kept already. The rest may be a long quote.


def even_out(page: Page, scores: Floats, peers: Indexes) -> None:
    """Headers, buttons and signatures go from every post, and every post's message stays whole."""

    def among_peers(values: np.ndarray) -> np.ndarray:
        return np.bincount(peers, values)[peers]

    kept = scores >= _LIKELY
    is_line = kept & ~written_in(page, kept)
    # So a member's "Since 2019" stays, though it reads like a header.
    is_place_of_lines = 2 * among_peers(is_line) > among_peers(kept)
    is_signature = signatures(page, kept)
    is_clutter = is_signature | (is_line & is_place_of_lines)
    kept &= ~is_clutter
    is_place_of_text = 2 * among_peers(kept * page.lengths) > among_peers(page.lengths)
    kept |= is_place_of_text & ~is_place_of_lines & ~is_signature
    kept |= _messages(page, kept, scores >= _SURE) & ~is_clutter & (scores > _CLUTTER)
    scores[kept] = np.maximum(scores[kept], _LIKELY)
    scores[is_clutter] = np.minimum(scores[is_clutter], _DOUBTFUL)


def _messages(page: Page, kept: Mask, is_sure: Mask) -> Mask:
    """The blocks in the elements that hold sure text, with its quotes and lists."""
    blocks = (page.blocks[at] for at in (kept & is_sure).nonzero()[0])
    holders = {block.element.getparent() if block.tag == "p" else block.element for block in blocks}
    text_before, kept_before = (np.append(0, each.cumsum()) for each in (page.lengths, page.lengths * kept))
    found = np.zeros_like(kept)
    for element, _, start, end in page.boxes:
        if element in holders:
            share = (kept_before[end] - kept_before[start]) / (text_before[end] - text_before[start])
            found[start:end] |= share > _LEAST_OF_MESSAGE
    return found
