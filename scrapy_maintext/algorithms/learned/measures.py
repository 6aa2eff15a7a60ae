"""What is measured of each block and each container. Every measure has a name."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...page.page import Page
from .tokens import CHARACTER_CLASSES
from .tree import Indexes, Tree

Floats: TypeAlias = NDArray[np.float32]
Columns: TypeAlias = dict[str, NDArray[Any]]

OPENING = 70  # How many characters of a block are read for its words and character classes.
_SENTENCE_ENDS = frozenset('.!?…"”»)。！？」”।॥۔؟։።။។')
_RANKS = {"h1": 1, "h2": 2, "h3": 3, "h4": 3, "h5": 3, "h6": 3}
_H1, _H2, _MINOR_HEADING = 1, 2, 3
_IDEOGRAPH_EXTRA = 1.5  # An ideograph says as much as two and a half letters.
_LARGEST_SIZE, _LARGEST_COUNT = 3_000, 1_000  # What real pages reach. The network never sees more.
_PROSE_SIZE = 120
_SUMMARY_START = 25  # Characters, by which a block is seen to be the page's description.
# These bring each measure to about the range from -1 to 1.
_BLOCK_LOG_UNIT, _CONTAINER_LOG_UNIT, _SPREAD, _CENTRE = 2.5, 3, 2, 0.7


class Measures:
    """*classes* counts the characters of each block's opening, and *topic_words* its words that the title has."""

    def __init__(
        self,
        page: Page,
        texts: list[str],
        tree: Tree,
        peers: Indexes,
        classes: NDArray[np.uint8],
        topic_words: Indexes,
    ) -> None:
        self._page, self._texts, self._tree, self._peers, self._topic_words = page, texts, tree, peers, topic_words
        self._position = np.arange(len(texts))
        self._headline = -1 if page.headline is None else page.headline
        self._shares = dict(zip(CHARACTER_CLASSES, classes / np.minimum(page.lengths, OPENING), strict=True))
        self._size = np.minimum(page.lengths * (1 + _IDEOGRAPH_EXTRA * self._shares["ideographs"]), _LARGEST_SIZE)
        self._first_copy = first_equal(texts)
        self._copies = np.bincount(self._first_copy)[self._first_copy]
        self._linked = np.minimum(self._of_blocks("linked") / page.lengths, 1)
        self._ranks = self._column(map(_RANKS.get, map(attrgetter("tag"), page.blocks), repeat(0)))
        self.is_heading = self._ranks > 0
        self.weight = self._size / self._copies  # Saying a thing again adds nothing.
        self.prose = (1 - self._linked) ** 2 * np.minimum(self._size / _PROSE_SIZE, 1)

    def of_blocks(self) -> tuple[list[str], Floats]:
        """The measures' names, and a row for each block."""
        counts, facts = self._counts(), self._facts()
        table = np.array([*counts.values(), *facts.values(), *self._shares.values()], np.float32)
        logged, shares = table[: len(counts)], table[-len(self._shares) :]
        logged[:] = np.log1p(np.minimum(np.maximum(logged, 0), _LARGEST_COUNT)) / _BLOCK_LOG_UNIT
        np.sqrt(shares, out=shares)
        table *= _SPREAD
        table -= _CENTRE
        return [*counts, *facts, *self._shares], table.T

    def _counts(self) -> Columns:
        tree, position = self._tree, self._position
        distance = position - self._headline if self._headline >= 0 else np.zeros_like(position)
        return {
            "size": self._size,
            "inline elements": self._of_blocks("inlines"),
            "commas": self._column(map(str.count, self._texts, repeat(","))),
            "copies": self._copies - 1,
            "peers": np.bincount(self._peers)[self._peers] - 1,
            "topic words": self._topic_words,
            "depth": tree.depth,
            "containers opened": tree.opens,
            "containers closed": tree.closes,
            "steps from headline": tree.remoteness,
            "blocks after headline": distance,
            "blocks before headline": -distance,
            "blocks before": position,
            "blocks after": position[::-1],
        }

    def _facts(self) -> Columns:
        texts, position = self._texts, self._position
        is_h1 = self._ranks == _H1
        h1_count = is_h1.cumsum()
        return {
            "link density": self._linked,
            "prose": self.prose,
            "h1": is_h1,
            "h2": self._ranks == _H2,
            "minor heading": self._ranks == _MINOR_HEADING,
            "after line break": self._of_blocks("continues"),
            "ends sentence": self._column(map(_SENTENCE_ENDS.__contains__, map(itemgetter(-1), texts))),
            "summary": self._is_summary(),
            "headline": position == self._headline,
            "repeat": self._first_copy < position,
            "under later h1": h1_count > h1_count[self._headline],
            "position": position / len(texts),
        }

    def _is_summary(self) -> Floats:
        found = np.zeros(len(self._texts), np.float32)
        if summary := self._page.summary:
            long = (self._page.lengths > _SUMMARY_START).nonzero()[0].tolist()
            found[[at for at in long if self._texts[at][:_SUMMARY_START] in summary]] = 1
        return found

    def of_containers(self) -> tuple[list[str], Floats]:
        starts, ends, count = self._tree.starts, self._tree.ends, len(self._texts)
        sums = np.zeros((3, count + 1))
        np.array([self.weight, self.weight * self._linked, self.is_heading]).cumsum(1, out=sums[:, 1:])
        (size, linked, headings), blocks = sums.take(ends, 1) - sums.take(starts, 1), ends - starts
        columns = {
            "blocks": np.log1p(np.minimum(blocks, _LARGEST_COUNT)) / _CONTAINER_LOG_UNIT,
            "mean size": np.log1p(size / blocks) / _CONTAINER_LOG_UNIT,
            "link density": linked / size,
            "headings": headings / blocks,
            "holds headline": self._tree.has_headline,
            "after headline": starts > (self._headline if self._headline >= 0 else count),
            "position": starts / count,
            "share of blocks": blocks / count,
        }
        return list(columns), np.array(list(columns.values()), np.float32).T

    def _of_blocks(self, attribute: str) -> Indexes:
        return self._column(map(attrgetter(attribute), self._page.blocks))

    def _column(self, values: Iterable[int]) -> Indexes:
        return np.fromiter(values, np.intp, len(self._texts))


def first_equal(values: Sequence[Hashable]) -> Indexes:
    """For each value, the index at which it first stands."""
    first: dict[Hashable, int] = {}
    return np.fromiter(map(first.setdefault, values, range(len(values))), np.intp, len(values))
