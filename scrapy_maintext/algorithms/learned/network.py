"""The network that weighs the densities. Extraction and training run this same code.

Each round, blocks tell their containers about themselves and hear back from containers and
neighbours. The next round also knows where the last one believed the body to be.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .graph import BLOCK_MEASURES, CONTAINER_MEASURES, Floats, Graph
from .tree import Indexes

Tensor: TypeAlias = Any  # A NumPy array or, in training, one that records its gradient.

# A third round or wider layers gained nothing on unseen sites; one round lost 0.01 of F1.
ROUNDS = 2
EMBEDDING, BLOCK, CONTAINER, MESSAGE = 16, 32, 24, 12
_BLOCK_BELIEFS, _CONTAINER_BELIEFS = 24, 4


class Layer(NamedTuple):
    """The widths of a layer's inputs, in the order in which they are joined, and of its output."""

    measures: int
    learned: tuple[int, ...]
    beliefs: int
    output: int


# The widths that one network is trained at. A model is several such side by side, and so wider.
LAYERS = {
    "block": Layer(BLOCK_MEASURES, (EMBEDDING,) * 3, 0, BLOCK),
    "container": Layer(CONTAINER_MEASURES, (EMBEDDING,), 0, CONTAINER),
    **{
        f"{name}{turn}": layer
        for turn in range(ROUNDS)
        for name, layer in {
            "message": Layer(0, (BLOCK,), 0, MESSAGE),
            "container": Layer(0, (CONTAINER, MESSAGE), _CONTAINER_BELIEFS, CONTAINER),
            "answer": Layer(0, (CONTAINER,), 0, MESSAGE),
            "block": Layer(0, (BLOCK, CONTAINER, *(MESSAGE,) * 9), _BLOCK_BELIEFS, BLOCK),
            "logit": Layer(0, (BLOCK,), 0, 1),
        }.items()
    },
}


class Arithmetic:
    """The operations that training replaces with differentiable ones."""

    def join(self, parts: list[Tensor]) -> Tensor:
        return np.concatenate(parts, 1)

    def multiply(self, left: Tensor, right: Tensor) -> Tensor:
        return left @ right

    def take(self, rows: Tensor, indexes: Indexes) -> Tensor:
        return rows.take(indexes, 0)

    def bag(self, rows: Tensor, slots: Indexes) -> Tensor:
        """For each column of *slots*, the sum of the rows that it names."""
        return rows.take(slots, 0).sum(0)

    def activate(self, values: Tensor) -> Tensor:
        return np.maximum(values, 0, out=values)

    def running_sum(self, rows: Tensor) -> Tensor:
        """Row i is the sum of the rows before i."""
        sums = np.zeros((len(rows) + 1, *rows.shape[1:]), np.float32)
        rows.cumsum(0, out=sums[1:])
        return sums

    def constant(self, values: Tensor) -> Floats:
        return np.asarray(values)


def forward(weights: Mapping[str, Tensor], graph: Graph, do: Arithmetic) -> list[Tensor]:
    """Return each round's logits. The words in *graph* are rows of the embeddings."""

    def layer(name: str, *inputs: Tensor) -> Tensor:
        joined = do.join(list(inputs)) if len(inputs) > 1 else inputs[0]
        return do.multiply(joined, weights[name]) + weights[f"{name}_bias"]

    count, starts, ends = len(graph.weight), graph.starts, graph.ends
    labels = do.bag(weights["labels"], graph.label_words)
    words = do.bag(weights["words"], graph.words)
    own, inline = do.bag(labels, graph.labels), do.bag(labels, graph.inline_labels)
    blocks = do.activate(layer("block", graph.measures, own, inline, words))
    containers = do.activate(layer("container", graph.container_measures, do.bag(labels, graph.container_labels)))

    # Sums over a container's blocks, and over a block's containers, are both running sums.
    voice = np.sqrt(graph.weight)[:, None]
    voices = Arithmetic().running_sum(voice)
    all_voices = np.maximum(voices[ends] - voices[starts], 1)
    edges = np.concatenate((starts, ends))
    order = edges.argsort(kind="stable")
    passed = edges[order].searchsorted(np.arange(count), "right")
    crossed, sign = order % len(starts), np.where(order < len(starts), np.float32(0.3), np.float32(-0.3))[:, None]

    beliefs, belief, logits = _Beliefs(graph), graph.prose, []
    for turn in range(ROUNDS):
        of_blocks, of_containers = beliefs.measure(belief)
        messages = do.activate(layer(f"message{turn}", blocks))
        sums = do.running_sum(messages * voice)
        heard = (do.take(sums, ends) - do.take(sums, starts)) / all_voices
        containers = containers + do.activate(layer(f"container{turn}", containers, heard, of_containers))
        around = do.take(do.running_sum(do.take(containers, crossed) * sign), passed)
        above = do.take(layer(f"answer{turn}", containers), graph.above).reshape(count, -1)
        beside = do.take(messages, graph.beside).reshape(count, -1)
        blocks = blocks + do.activate(layer(f"block{turn}", blocks, around, above, beside, of_blocks))
        logits.append(layer(f"logit{turn}", blocks).reshape(count))
        belief = sigmoid(do.constant(logits[-1]))
    return logits


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.tanh(logits / 2) / 2 + 0.5)


class _Beliefs:
    """Densities of believed body text: in each container, among peers, and along the page."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._parent, _, self._root, _ = graph.above.T
        position = np.arange(len(graph.weight))
        first, last = graph.starts[self._root], graph.ends[self._root]
        # Ranges of blocks: the page before this one, from the headline, a window on each side, the ancestors.
        ancestors = graph.above.T[[0, 1, 3]]
        low, high = np.minimum(position, graph.headline), np.maximum(position, graph.headline)
        self._from = np.array([first, low, np.maximum(position - 5, first), position + 1, *graph.starts[ancestors]])
        self._to = np.array([position, high, position, np.minimum(position + 6, last), *graph.ends[ancestors]])
        self._text, self._container_text = self._sums(graph.weight)
        self._text += 1

    def _sums(self, values: Floats) -> tuple[Any, Any]:
        graph, sums = self._graph, np.zeros(len(values) + 1)
        values.cumsum(dtype=float, out=sums[1:])
        of_blocks = np.empty((9, len(values)))
        of_blocks[:7] = sums[self._to] - sums[self._from]
        of_blocks[7] = np.bincount(graph.peers, values)[graph.peers]
        children = np.bincount(self._parent, values, len(graph.starts))
        of_blocks[8] = children[self._parent]
        return of_blocks, np.array([sums[graph.ends] - sums[graph.starts], children])

    def measure(self, belief: Floats) -> tuple[Floats, Floats]:
        graph = self._graph
        mass = belief * graph.weight
        body, container_body = self._sums(mass)
        whole = container_body[0] + 20
        page, container_page = whole[self._root], whole[graph.container_roots]
        single = [
            belief,
            mass / page,
            np.log(np.minimum(page, 50_000)) / 4 - 1,
            *np.log1p(np.minimum(body[[0, 1, 7]], 9_000)) / 6,
        ]
        of_blocks = np.concatenate((body / self._text, body / page, single), dtype=np.float32)
        of_containers = np.concatenate(
            (container_body / (self._container_text + 1), container_body / container_page), dtype=np.float32
        )
        return np.sqrt(np.abs(of_blocks.T)) * 2 - 1, np.sqrt(np.abs(of_containers.T)) * 2 - 1
