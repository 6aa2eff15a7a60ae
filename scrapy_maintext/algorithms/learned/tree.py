"""The tree of containers around a page's blocks, as arrays."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Indexes: TypeAlias = NDArray[np.signedinteger[Any]]

# Of the wrappers of the same blocks, the labels of the two innermost and the two outermost are read.
_SLOTS = np.arange(4)[:, None]
_FROM_OUTSIDE = np.array([[-1 << 30], [-1 << 30], [-2], [-1]])


class Tree:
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
