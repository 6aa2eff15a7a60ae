"""Which blocks of a page its label means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from .labelled import SHINGLE, LabelledPage, shingles, tokens

MOSTLY, _WHOLE = 0.5, 0.9  # Shares of a block that are body.


@dataclass(frozen=True)
class Alignment:
    share: NDArray[np.float32]  # How much of each block is body.
    size: NDArray[np.float32]  # Each block's tokens; 0 where the label says nothing of it.
    coverage: float  # How much of the label was found on the page.


def align(texts: Sequence[str], label: LabelledPage) -> Alignment:
    return _align_snippets(texts, label) if label.text is None else _align_body(texts, label.text)


def _align_body(texts: Sequence[str], body: str) -> Alignment:
    """Match the longest shared runs first, so that a teaser does not take the lead's place."""
    per_block = [tokens(text.lower()) for text in texts]
    size = np.array([len(words) for words in per_block], np.intp)
    words, wanted = [word for block in per_block for word in block], tokens(body.lower())
    unclaimed = shingles(wanted)
    stream = list(zip(*(words[offset:] for offset in range(SHINGLE)), strict=False))
    runs = [list(run) for found, run in groupby(range(len(stream)), lambda at: stream[at] in unclaimed) if found]
    covered = np.zeros(len(words), bool)
    for run in sorted(runs, key=len, reverse=True):
        for at in run:
            if unclaimed[stream[at]] > 0:
                unclaimed[stream[at]] -= 1
                covered[at : at + SHINGLE] = True
    found = np.bincount(np.repeat(np.arange(len(texts)), size), covered, len(texts))
    share = found / np.maximum(size, 1)

    # A block too short for a shingle counts if it is a line of the label, and near the rest.
    lines = Counter(tuple(tokens(line)) for line in body.lower().splitlines())
    lines.subtract(tuple(per_block[index]) for index in np.flatnonzero(share > _WHOLE))
    anchors = np.flatnonzero(share > MOSTLY) if share.any() else np.zeros(1)
    short = [
        index for index, block in enumerate(per_block) if block and share[index] <= _WHOLE and lines[tuple(block)] > 0
    ]
    for index in sorted(short, key=lambda index: np.abs(anchors - index).min(initial=len(texts))):
        if lines[line := tuple(per_block[index])] > 0:
            lines[line] -= 1
            share[index] = 1
    coverage = min(1.0, float(share @ size) / len(wanted)) if wanted else 1.0
    return Alignment(share.astype(np.float32), size.astype(np.float32), coverage)


def _align_snippets(texts: Sequence[str], label: LabelledPage) -> Alignment:
    share, size = np.zeros((2, len(texts)), np.float32)
    found = 0
    for snippet in label.unwanted:
        size[[index for index, text in enumerate(texts) if snippet in text]] = 1
    for snippet in label.wanted:
        if holders := [index for index, text in enumerate(texts) if snippet in text]:
            longest = max(holders, key=lambda index: len(texts[index]))
            share[longest] = size[longest] = 1
            found += 1
    return Alignment(share, size, found / len(label.wanted) if label.wanted else 1.0)
