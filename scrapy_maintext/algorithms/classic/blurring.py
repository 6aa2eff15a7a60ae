"""Content Code Blurring, by Thomas Gottron: blur a vector of content and code, and keep what stays bright."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...options import Options
from ...page.page import Page
from .. import Scores, Verdict
from .markup import Stream, stream_of

THRESHOLD = 0.6
CHARACTER_RANGE, TOKEN_RANGE = 40, 25
_CELLS_IN_RANGE = 5  # A finer vector blurs to the same curve, only slower.


def ccb(page: Page, options: Options) -> Verdict:
    """An entry for each character."""
    return _verdict(page, options, "ccb", CHARACTER_RANGE)


def accb(page: Page, options: Options) -> Verdict:
    """As ``ccb``, but anchors' tags do not count, which spares prose that is full of links."""
    return _verdict(page, options, "accb", CHARACTER_RANGE)


def tccb(page: Page, options: Options) -> Verdict:
    """An entry for each word or tag."""
    return _verdict(page, options, "tccb", TOKEN_RANGE)


def blurred(vector: Scores, reach: int, sigma: float) -> Iterator[Scores]:
    """*vector* after one pass of a Gaussian, after two, and so on."""
    kernel = np.exp(-(np.arange(-reach, reach + 1) ** 2) / (2 * sigma**2))

    def smoothed(values: Scores) -> Scores:
        return np.convolve(values, kernel)[reach : reach + len(values)]

    in_bounds = smoothed(np.ones(len(vector)))
    while True:
        vector = smoothed(vector) / in_bounds
        yield vector


def _verdict(page: Page, options: Options, variant: str, default_range: int) -> Verdict:
    key = variant, options.blur_range or default_range, options.blur_passes
    settled = page.once(key, lambda: _settle(stream_of(page), *key))
    threshold = options.threshold_or(THRESHOLD)
    return replace(settled, kept=settled.scores > threshold, threshold=threshold)


def _settle(stream: Stream, variant: str, reach: int, most_passes: int) -> Verdict:
    """Blur until two passes select the same blocks. Blurring on would end in a flat line."""
    bounds = np.append(0, _widths(stream, variant).cumsum())
    content = np.append(0, (np.diff(bounds) * stream.is_text).cumsum())
    cell = max(1, reach // _CELLS_IN_RANGE)
    edges = np.append(np.arange(0, bounds[-1], cell), bounds[-1])
    vector = np.diff(np.interp(edges, bounds, content)) / np.diff(edges)
    runs = np.array([bounds[:-1] // cell, (bounds[1:] - 1) // cell + 1]).T[stream.is_text]

    before = None
    for curve in islice(blurred(vector, reach // cell, reach / cell / 2), most_passes):
        scores = stream.highest(np.maximum.reduceat(np.append(curve, 0), runs.ravel())[::2])
        # The user's threshold has no say in when to stop, so that a higher one always keeps less.
        selected = scores > THRESHOLD
        if np.array_equal(selected, before):  # type: ignore[arg-type]
            break
        before = selected
    spans = np.array([len(curve) - stream.highest(len(curve) - runs[:, 0]), stream.highest(runs[:, 1])]).T
    return Verdict(np.minimum(scores, 1), selected, THRESHOLD, curve, spans)


def _widths(stream: Stream, variant: str) -> np.ndarray:
    is_tag = np.array(list(map(bool, stream.tags)))
    if variant == "tccb":
        words: np.ndarray = (is_tag & (stream.sizes > 0)).astype(int)
        words[stream.is_text] = [_count_words(text) for text in stream.texts if text]
        return words
    if variant == "accb":
        is_tag &= np.array([tag not in ("a", "/a") for tag in stream.tags])
    return np.where(is_tag, stream.sizes, stream.lengths)


def _count_words(text: str) -> int:
    """In a script without spaces, two characters make a word."""
    spaces = text.count(" ")
    return max(spaces + 1, (len(text.encode()) - len(text)) // 4 if spaces * 15 < len(text) else 0)
