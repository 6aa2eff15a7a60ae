"""Density, by Arias Moreno, Deschacht and Moens: grow a region from the longest string."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..page.elements import BLOCK_TAGS
from . import Scores, Verdict
from .markup import stream_of

if TYPE_CHECKING:
    from ..options import Options
    from ..page.page import Page

THRESHOLD = 0.333  # The paper's c1. Its c2 is the option density_gap.
_STRUCTURAL = BLOCK_TAGS | {"br", "hr", "pre"}


def density(page: Page, options: Options) -> Verdict:
    """Each structural tag starts a string. A block scores its string's length against the longest."""
    stream, threshold = stream_of(page), options.threshold_or(THRESHOLD)
    opened = np.cumsum([tag in _STRUCTURAL for tag in stream.tags])
    strings = np.maximum.accumulate(stream.highest(opened[stream.is_text]))
    lengths = np.bincount(strings, page.lengths)
    first, last = grow_region(lengths, threshold, options.density_gap)
    return Verdict(lengths[strings] / lengths.max(), (first <= strings) & (strings <= last), threshold)


def grow_region(lengths: Scores, share: float, gap: int) -> tuple[int, int]:
    """The first and last of the long strings that chain to the longest in steps of under *gap*."""
    longest = lengths.argmax()
    is_long = lengths > share * lengths[longest]
    is_long[longest] = True
    long = is_long.nonzero()[0]
    chains = np.append(0, np.cumsum(np.diff(long) >= gap))
    region = long[chains == chains[long.searchsorted(longest)]]
    return int(region[0]), int(region[-1])
