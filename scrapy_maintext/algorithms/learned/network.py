"""The network that weighs the densities. Extraction and training run this same code.

Each round, blocks tell their containers about themselves and hear back from containers and
neighbours. The next round also knows where the last one believed the body to be.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .beliefs import BLOCK_BELIEFS, CONTAINER_BELIEFS, Beliefs
from .graph import BLOCK_MEASURES, CONTAINER_MEASURES, Graph
from .measures import Floats
from .tree import Indexes

Tensor: TypeAlias = Any  # A NumPy array or, in training, one that records its gradient.

# A third round or wider layers gained nothing on unseen sites; one round lost 0.01 of F1.
ROUNDS = 2
EMBEDDING, BLOCK, CONTAINER, MESSAGE = 16, 32, 24, 12
_NEIGHBOURS = 9  # The containers above a block, and the blocks beside it.
_ANCESTOR_SHARE = np.float32(0.3)  # Of each container's state, in the sum over all those around a block.
_ROWS_AT_ONCE = 1_024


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
            "container": Layer(0, (CONTAINER, MESSAGE), CONTAINER_BELIEFS, CONTAINER),
            "answer": Layer(0, (CONTAINER,), 0, MESSAGE),
            "block": Layer(0, (BLOCK, CONTAINER, *(MESSAGE,) * _NEIGHBOURS), BLOCK_BELIEFS, BLOCK),
            "logit": Layer(0, (BLOCK,), 0, 1),
        }.items()
    },
}


class Arithmetic:
    """The operations that training replaces with differentiable ones."""

    def join(self, parts: list[Tensor]) -> Tensor:
        return np.concatenate(parts, 1)

    def affine(self, rows: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        product = rows.dot(matrix)
        product += bias
        return product

    def by_rows(self, function: Callable[..., Tensor], *arrays: Tensor) -> Tensor:
        """Apply *function* to a few rows of *arrays* at a time, so that a huge page needs little memory."""
        if len(arrays[0]) <= _ROWS_AT_ONCE:
            return function(*arrays)
        starts = range(0, len(arrays[0]), _ROWS_AT_ONCE)
        return np.concatenate([function(*(each[at : at + _ROWS_AT_ONCE] for each in arrays)) for at in starts])

    def gather(self, rows: Tensor, indexes: Indexes) -> Tensor:
        """For each row of *indexes*, the rows that it names, side by side."""
        return self.take(rows, indexes).reshape(len(indexes), -1)

    def take(self, rows: Tensor, indexes: Indexes) -> Tensor:
        return rows.take(indexes, 0)

    def bag(self, rows: Tensor, slots: Indexes) -> Tensor:
        """For each column of *slots*, the sum of the rows that it names."""
        if slots.shape[1] <= _ROWS_AT_ONCE:
            return rows.take(slots, 0).sum(0)
        return self.by_rows(lambda part: self.bag(rows, part.T), slots.T)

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
        return do.affine(joined, weights[name], weights[f"{name}_bias"])

    def first_layer(measures: Floats, own: Indexes, inline: Indexes, words: Indexes) -> Tensor:
        embedded = do.bag(labels, own.T), do.bag(labels, inline.T), do.bag(weights["words"], words.T)
        return do.activate(layer("block", measures, *embedded))

    def next_layer(blocks: Tensor, passed: Indexes, above: Indexes, beside: Indexes, of_blocks: Floats) -> Tensor:
        gathered = do.take(enclosing, passed), do.gather(answers, above), do.gather(messages, beside)
        return blocks + do.activate(layer(f"block{turn}", blocks, *gathered, of_blocks))

    labels = do.bag(weights["labels"], graph.label_words)
    blocks = do.by_rows(first_layer, graph.measures, graph.labels.T, graph.inline_labels.T, graph.words.T)
    containers = do.activate(layer("container", graph.container_measures, do.bag(labels, graph.container_labels)))

    # Sums over a container's blocks, and over a block's containers, are both running sums.
    starts, ends = graph.starts, graph.ends
    weight = np.sqrt(graph.weight)[:, None]
    weight_before = Arithmetic().running_sum(weight)
    container_weight = np.maximum(weight_before[ends] - weight_before[starts], 1)
    edges = np.concatenate((starts, ends))
    order = edges.argsort(kind="stable")
    passed = edges[order].searchsorted(np.arange(len(weight)), "right")
    crossed, sign = order % len(starts), np.where(order < len(starts), _ANCESTOR_SHARE, -_ANCESTOR_SHARE)[:, None]

    beliefs, belief, logits = Beliefs(graph), graph.prose, []
    for turn in range(ROUNDS):
        of_blocks, of_containers = beliefs.measure(belief)
        messages = do.activate(layer(f"message{turn}", blocks))
        sums = do.running_sum(messages * weight)
        heard = (do.take(sums, ends) - do.take(sums, starts)) / container_weight
        containers = containers + do.activate(layer(f"container{turn}", containers, heard, of_containers))
        enclosing = do.running_sum(do.take(containers, crossed) * sign)
        answers = layer(f"answer{turn}", containers)
        blocks = do.by_rows(next_layer, blocks, passed, graph.above, graph.beside, of_blocks)
        logits.append(layer(f"logit{turn}", blocks).reshape(-1))
        belief = sigmoid(do.constant(logits[-1]))
    return logits


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.tanh(logits / 2) / 2 + 0.5)
