"""Densities of believed body text: in each container, among peers, and along the page."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .block_features import Floats
from .graph import Graph

# The stretches of blocks that each block is measured against. The last two are no ranges.
_STRETCHES = (
    "before", "from headline", "window before", "window after", "parent", "grandparent", "with headline",
    "peers", "siblings",
)  # fmt: skip
_RANGES = _STRETCHES.index("peers")
_SIZED = "before", "from headline", "peers"
_COUNTED = [_STRETCHES.index(name) for name in _SIZED]
# A density is of the stretch's text, and a share is of the page's body.
BLOCK_CONTEXT = (
    *(f"{what} {stretch}" for what in ("density", "share") for stretch in _STRETCHES),
    "belief", "own share", "body size",
    *(f"size {stretch}" for stretch in _SIZED),
)  # fmt: skip
CONTAINER_CONTEXT = "density in all", "density in children", "share in all", "share in children"
_WINDOW = 5
_LEAST_BODY, _LARGEST_BODY, _LARGEST_STRETCH = 20, 50_000, 9_000
_BODY_LOG_UNIT, _STRETCH_LOG_UNIT = 4, 6


class ContextFeatures:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._parent, grandparent, self._root, with_headline = np.ascontiguousarray(graph.above.T)
        ancestors = np.array([self._parent, grandparent, with_headline])
        position = np.arange(len(graph.weight))
        first, last = graph.starts[self._root], graph.ends[self._root]
        window_start, window_end = np.maximum(position - _WINDOW, first), np.minimum(position + (_WINDOW + 1), last)
        low, high = np.minimum(position, graph.headline), np.maximum(position, graph.headline)
        self._from = np.array([first, low, window_start, position + 1, *graph.starts.take(ancestors)])
        self._to = np.array([position, high, position, window_end, *graph.ends.take(ancestors)])
        self._text, self._container_text = self._sums(graph.weight)
        self._text += 1
        self._container_text += 1

    def _sums(self, values: Floats) -> tuple[Floats, NDArray[np.float64]]:
        """The sum of *values* over each of a block's stretches, and over a container's blocks and its children."""
        graph, sums = self._graph, np.zeros(len(values) + 1)
        values.cumsum(dtype=float, out=sums[1:])
        children = np.bincount(self._parent, values, len(graph.starts))
        of_blocks = np.empty((len(_STRETCHES), len(values)), np.float32)
        of_blocks[:_RANGES] = sums.take(self._to) - sums.take(self._from)
        of_blocks[-2] = np.bincount(graph.peers, values)[graph.peers]
        of_blocks[-1] = children[self._parent]
        return of_blocks, np.array([sums[graph.ends] - sums[graph.starts], children])

    def measure(self, belief: Floats) -> tuple[Floats, Floats]:
        """A row for each block, and one for each container."""
        graph = self._graph
        mass = belief * graph.weight
        body, container_body = self._sums(mass)
        whole = (container_body[0] + _LEAST_BODY).astype(np.float32)
        page = whole[self._root]
        page_size = np.log(np.minimum(page, _LARGEST_BODY)) / _BODY_LOG_UNIT - 1
        sizes = np.log1p(np.minimum(body[_COUNTED], _LARGEST_STRETCH)) / _STRETCH_LOG_UNIT
        of_blocks = np.concatenate(
            (body / self._text, body / page, [belief, mass / page, page_size], sizes), dtype=np.float32
        )
        of_containers = np.concatenate(
            (container_body / self._container_text, container_body / whole[graph.container_roots]), dtype=np.float32
        )
        return _spread(of_blocks).T, _spread(of_containers).T


def _spread(shares: Floats) -> Floats:
    """From -1 to 1, with more room for the small ones."""
    np.sqrt(np.abs(shares, out=shares), out=shares)
    shares *= 2
    shares -= 1
    return shares
