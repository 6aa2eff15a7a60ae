"""Density, by Arias Moreno, Deschacht and Moens: grow a region from the longest string."""

from __future__ import annotations

import numpy as np

from ...options import Options
from ...page.elements import BLOCK_TAGS
from ...page.page import Page
from .. import Verdict
from .markup import Stream, stream_of

THRESHOLD = 0.333  # The paper's c1. Its c2 is the option density_gap.
_STRUCTURAL = BLOCK_TAGS | {"br", "hr", "pre"}


def density(page: Page, options: Options) -> Verdict:
    """Each structural tag starts a string. A block scores its string's length against the longest."""
    stream, threshold = stream_of(page), options.threshold_or(THRESHOLD)
    strings = np.maximum.accumulate(stream.highest(_string_numbers(stream)[stream.is_text]))
    lengths = np.bincount(strings, page.lengths)
    first, last = grow_region(lengths, threshold, options.density_gap)
    return Verdict(lengths[strings] / lengths.max(), (first <= strings) & (strings <= last), threshold)


def _string_numbers(stream: Stream) -> np.ndarray:
    """Tags that open one within another start one string. Today's wrappers would break every region."""
    numbers, number, is_fresh = [], 0, False
    for tag, is_text in zip(stream.tags, stream.is_text.tolist(), strict=True):
        if tag in _STRUCTURAL:
            number += not is_fresh
            is_fresh = True
        elif is_text or tag[1:] in _STRUCTURAL:
            is_fresh = False
        numbers.append(number)
    return np.array(numbers)


def grow_region(lengths: np.ndarray, share: float, gap: int) -> tuple[int, int]:
    """The first and last of the long strings that chain to the longest in steps of under *gap*."""
    longest = lengths.argmax()
    is_long = lengths > share * lengths[longest]
    is_long[longest] = True
    long = is_long.nonzero()[0]
    chains = np.append(0, np.cumsum(np.diff(long) >= gap))
    region = long[chains == chains[long.searchsorted(longest)]]
    return int(region[0]), int(region[-1])
