"""The tree of containers around a page's blocks, and the features of each block and container. Each has a name."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...page.page import Page
from .tokens import CHARACTER_CLASSES

Indexes: TypeAlias = NDArray[np.signedinteger[Any]]

# Of the wrappers of the same blocks, the labels of the two innermost and the two outermost are read.
_SLOTS = np.arange(4)[:, None]
_FROM_OUTSIDE = np.array([[-1 << 30], [-1 << 30], [-2], [-1]])

Floats: TypeAlias = NDArray[np.float32]
Column: TypeAlias = NDArray[Any]

OPENING = 70  # How many characters of a block are read for its words and character classes.
_SENTENCE_ENDS = frozenset('.!?…"”»)。！？」”।॥۔؟։።။។')
_RANKS = {"h1": 1, "h2": 2, "h3": 3, "h4": 3, "h5": 3, "h6": 3}
_H1, _H2, _MINOR_HEADING = 1, 2, 3
_IDEOGRAPHS = list(CHARACTER_CLASSES).index("ideographs")
_IDEOGRAPH_EXTRA = 1.5  # An ideograph says as much as two and a half letters.
_LARGEST_SIZE, _LARGEST_COUNT = 3_000, 1_000  # What real pages reach. The network never sees more.
_PROSE_SIZE = 120
_SUMMARY_START = 25  # Characters, by which a block is seen to be the page's description.
# These bring each measure to about the range from -1 to 1.
_BLOCK_LOG_UNIT, _CONTAINER_LOG_UNIT, _SPREAD, _CENTRE = 2.5, 3, 2, 0.7


class ContainerTree:
    """Made from boxes, inner ones first. The last *roots* of them stand for the page itself."""

    def __init__(self, labels: Indexes, starts: Indexes, ends: Indexes, roots: int, headline: int) -> None:
        count = int(ends[-1])

        # The wrappers of the same blocks are neighbours, and count as one.
        spans = starts * (count + 1) + ends
        spans[-roots:] = -1
        last = np.append((spans[:-1] != spans[1:]).nonzero()[0], len(spans) - 1)
        after, first = last + 1, np.zeros_like(last)
        first[1:] = after[:-1]
        chain = np.maximum(first + _SLOTS, after + _FROM_OUTSIDE)
        labels, starts, ends = labels.take(chain, mode="clip") * (chain < after), starts[last], ends[last]

        is_leaf = ends - starts == 1
        is_leaf[-1] = False
        leaves, containers = is_leaf.nonzero()[0], (~is_leaf).nonzero()[0]
        self.block_labels = np.zeros((len(_SLOTS), count), np.intp)
        self.block_labels[:, starts[leaves]] = labels.take(leaves, 1)
        self.container_labels = labels.take(containers, 1)
        self.starts, self.ends = starts, ends = starts[containers], ends[containers]

        opens, closes = np.bincount(starts, minlength=count + 1), np.bincount(ends, minlength=count + 1)
        self.opens, self.closes, self.depth = opens[:-1], closes[1:], (opens - closes).cumsum()[:-1]

        # How many steps up from the headline is the first container that holds a block too?
        self.has_headline = (starts <= headline) & (headline < ends)
        self.has_headline[-1] = True
        around, position = self.has_headline.nonzero()[0], np.arange(count)
        self.remoteness = np.maximum(
            (-starts[around]).searchsorted(-position), ends[around].searchsorted(position, "right")
        )

        parents, outer = self._parents(count)
        self.above = np.empty((count, 4), np.intp)
        self.above.T[:] = parents, outer[parents], np.full(count, len(starts) - 1), around[self.remoteness]

    def _parents(self, count: int) -> tuple[Indexes, Indexes]:
        """The nearest container around each block, and around each container. The root is its own."""
        starts, ends = self.starts.tolist(), self.ends.tolist()
        root = len(starts) - 1
        of_blocks, of_containers = [root] * count, [root] * len(starts)
        for container in reversed(range(root)):
            start, end = starts[container], ends[container]
            of_containers[container] = of_blocks[start]
            of_blocks[start:end] = [container] * (end - start)
        return np.array(of_blocks), np.array(of_containers)


class BlockFeatures:
    """*classes* counts the characters of each block's opening, and *topic_words* its words that the title has."""

    def __init__(
        self,
        page: Page,
        texts: list[str],
        tree: ContainerTree,
        peers: Indexes,
        classes: NDArray[np.uint8],
        topic_words: Indexes,
    ) -> None:
        self.page, self.texts, self.tree, self.peers, self.topic_words = page, texts, tree, peers, topic_words
        self.count = len(texts)
        self.position = np.arange(self.count)
        self.headline = -1 if page.headline is None else page.headline
        self.distance = self.position - self.headline if self.headline >= 0 else np.zeros_like(self.position)
        self.shares = classes / np.minimum(page.lengths, OPENING)
        self.size = np.minimum(page.lengths * (1 + _IDEOGRAPH_EXTRA * self.shares[_IDEOGRAPHS]), _LARGEST_SIZE)
        self.first_copy = first_equal(texts)
        self.copies = np.bincount(self.first_copy)[self.first_copy]
        self.linked = np.minimum(self.attribute("linked") / page.lengths, 1)
        self.ranks = self.column(map(_RANKS.get, map(attrgetter("tag"), page.blocks), repeat(0)))
        self.is_heading = self.ranks > 0
        self.weight = self.size / self.copies  # Saying a thing again adds nothing.
        self.prose = (1 - self.linked) ** 2 * np.minimum(self.size / _PROSE_SIZE, 1)

    def of_blocks(self) -> Floats:
        """A row for each block, with the BLOCK_FEATURES."""
        table = np.array([*(each(self) for each in (_COUNTS | _FACTS).values()), *self.shares], np.float32)
        counts, shares = table[: len(_COUNTS)], table[-len(self.shares) :]
        counts[:] = as_logarithms(counts)
        np.sqrt(shares, out=shares)
        return centred(table).T

    def is_summary(self) -> Floats:
        found = np.zeros(self.count, np.float32)
        if summary := self.page.summary:
            long = (self.page.lengths > _SUMMARY_START).nonzero()[0].tolist()
            found[[at for at in long if self.texts[at][:_SUMMARY_START] in summary]] = 1
        return found

    def of_containers(self) -> Floats:
        """A row for each container, with the CONTAINER_FEATURES."""
        starts, ends = self.tree.starts, self.tree.ends
        sums = np.zeros((3, self.count + 1))
        np.array([self.weight, self.weight * self.linked, self.is_heading]).cumsum(1, out=sums[:, 1:])
        totals = _Totals(ends - starts, *(sums.take(ends, 1) - sums.take(starts, 1)))
        return np.array([each(self, totals) for each in _OF_CONTAINERS.values()], np.float32).T

    def is_under_later_h1(self) -> Column:
        h1_count = (self.ranks == _H1).cumsum()
        return np.asarray(h1_count > h1_count[self.headline])

    def attribute(self, name: str) -> Indexes:
        return self.column(map(attrgetter(name), self.page.blocks))

    def column(self, values: Iterable[int]) -> Indexes:
        return np.fromiter(values, np.intp, self.count)


class _Totals(NamedTuple):
    """Of each container's blocks."""

    blocks: Column
    size: Column
    linked: Column
    headings: Column


# These enter as logarithms.
_COUNTS: dict[str, Callable[[BlockFeatures], Column]] = {
    "size": lambda m: m.size,
    "inline elements": lambda m: m.attribute("inlines"),
    "commas": lambda m: m.column(map(str.count, m.texts, repeat(","))),
    "copies": lambda m: m.copies - 1,
    "peers": lambda m: np.bincount(m.peers)[m.peers] - 1,
    "topic words": lambda m: m.topic_words,
    "depth": lambda m: m.tree.depth,
    "containers opened": lambda m: m.tree.opens,
    "containers closed": lambda m: m.tree.closes,
    "steps from headline": lambda m: m.tree.remoteness,
    "blocks after headline": lambda m: m.distance,
    "blocks before headline": lambda m: -m.distance,
    "blocks before": lambda m: m.position,
    "blocks after": lambda m: m.position[::-1],
}
_FACTS: dict[str, Callable[[BlockFeatures], Column]] = {
    "link density": lambda m: m.linked,
    "prose": lambda m: m.prose,
    "h1": lambda m: m.ranks == _H1,
    "h2": lambda m: m.ranks == _H2,
    "minor heading": lambda m: m.ranks == _MINOR_HEADING,
    "after line break": lambda m: m.attribute("continues"),
    "ends sentence": lambda m: m.column(map(_SENTENCE_ENDS.__contains__, map(itemgetter(-1), m.texts))),
    "summary": BlockFeatures.is_summary,
    "headline": lambda m: m.position == m.headline,
    "repeat": lambda m: m.first_copy < m.position,
    "under later h1": BlockFeatures.is_under_later_h1,
    "position": lambda m: m.position / m.count,
    "code": lambda m: m.attribute("is_code"),
}
_OF_CONTAINERS: dict[str, Callable[[BlockFeatures, _Totals], Column]] = {
    "blocks": lambda m, total: np.log1p(np.minimum(total.blocks, _LARGEST_COUNT)) / _CONTAINER_LOG_UNIT,
    "mean size": lambda m, total: np.log1p(total.size / total.blocks) / _CONTAINER_LOG_UNIT,
    "link density": lambda m, total: total.linked / total.size,
    "headings": lambda m, total: total.headings / total.blocks,
    "holds headline": lambda m, total: m.tree.has_headline,
    "after headline": lambda m, total: m.tree.starts > (m.headline if m.headline >= 0 else m.count),
    "position": lambda m, total: m.tree.starts / m.count,
    "share of blocks": lambda m, total: total.blocks / m.count,
    "share of text": lambda m, total: np.sqrt(total.size / total.size[-1]),
}
BLOCK_FEATURES = (*_COUNTS, *_FACTS, *CHARACTER_CLASSES)
CONTAINER_FEATURES = tuple(_OF_CONTAINERS)


def as_logarithms(counts: Floats) -> Floats:
    return np.asarray(np.log1p(np.minimum(np.maximum(counts, 0), _LARGEST_COUNT)) / _BLOCK_LOG_UNIT)


def centred(table: Floats) -> Floats:
    table *= _SPREAD
    table -= _CENTRE
    return table


def first_equal(values: Sequence[Hashable]) -> Indexes:
    """For each value, the index at which it first stands."""
    first: dict[Hashable, int] = {}
    return np.fromiter(map(first.setdefault, values, range(len(values))), np.intp, len(values))
