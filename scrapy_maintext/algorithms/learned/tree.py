"""The tree of containers around a page's blocks, as arrays."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Indexes: TypeAlias = NDArray[np.intp]

_CHAIN = np.arange(4)[:, None]


class Tree:
    """Made from boxes, inner ones first. The last *roots* of them stand for the page itself."""

    def __init__(self, labels: Indexes, starts: Indexes, ends: Indexes, roots: int, headline: int) -> None:
        count = int(ends[-1])
        position = np.arange(count)

        # The wrappers of the same blocks are neighbours, and count as one. Of their labels, four are
        # kept: the two innermost and the two outermost.
        is_last = np.ones(len(labels), bool)
        is_last[:-1] = (starts[:-1] != starts[1:]) | (ends[:-1] != ends[1:])
        is_last[-1 - roots] = True
        high = is_last.nonzero()[0] + 1
        low = np.concatenate(([0], high[:-1]))
        chain = np.maximum(low + _CHAIN, (high - 4 + _CHAIN) * (_CHAIN > 1))
        labels, starts, ends = labels.take(chain, mode="clip") * (chain < high), starts[low], ends[low]

        is_container = ends - starts > 1
        is_container[-1] = True
        self.block_labels = np.zeros((len(_CHAIN), count), np.intp)
        self.block_labels[:, starts[~is_container]] = labels[:, ~is_container]
        self.container_labels = labels[:, is_container]
        self.starts, self.ends = starts, ends = starts[is_container], ends[is_container]

        opens, closes = np.bincount(starts, minlength=count + 1), np.bincount(ends, minlength=count + 1)
        self.opens, self.closes, self.depth = opens[:-1], closes[1:], (opens - closes).cumsum()[:-1]

        # How many steps up from the headline is the first container that holds a block too?
        self.has_headline = (starts <= headline) & (headline < ends)
        self.has_headline[-1] = True
        around = self.has_headline.nonzero()[0]
        self.remoteness = np.maximum(
            (-starts[around]).searchsorted(-position), ends[around].searchsorted(position, "right")
        )
        self.above = np.concatenate((self._ancestors(position), around[self.remoteness, None]), 1)

    def _ancestors(self, position: Indexes) -> Indexes:
        """Parent, grandparent and root. The ancestor at a depth is the last container of that depth to open."""
        starts, count, total = self.starts, len(position), len(self.starts)
        opening_order = (starts * total - np.arange(total)).argsort()
        depths = np.empty_like(starts)
        depths[opening_order] = np.arange(1, total + 1) - self.ends.searchsorted(starts[opening_order], "right")
        keys = depths * count + starts
        by_key = keys.argsort()
        wanted = np.maximum(self.depth[:, None] - (0, 1, count + 1), 1) * count + position[:, None]
        return np.asarray(by_key[keys[by_key].searchsorted(wanted, "right") - 1])
