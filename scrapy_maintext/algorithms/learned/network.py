"""The network that weighs the densities. Extraction and training run this same code.

Each round, blocks tell their containers about themselves and hear back from containers and
neighbours. The next round also knows where the last one believed the body to be.

A model stores the name of every input of each layer. So an input can be added here, and older models ignore it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...options import KINDS
from .block_features import BLOCK_FEATURES, CONTAINER_FEATURES, Floats, Indexes
from .context_features import BLOCK_CONTEXT, CONTAINER_CONTEXT, ContextFeatures
from .entry_features import ENTRY_FEATURES
from .graph import Graph

# A third round gained nothing on unseen sites; one round lost 0.01 of F1.
ROUNDS = 2
NUMBER = "number"
# Of a new model. Half these widths lost 0.004 of F1, also when distilled from two wide networks.
WIDTHS = {NUMBER: 1, "embedding": 24, "block": 64, "container": 48, "message": 24, "page": 24, "kinds": len(KINDS)}
OUTPUTS = NUMBER, "kinds"

ABOVE = "parent", "grandparent", "root", "container with headline"
BESIDE = "second before", "before", "after", "second after", "last heading"
_NEIGHBOURS = 3  # Of those, the ones that tell where a post starts.

Tensor: TypeAlias = Any  # A NumPy array or, in training, one that records its gradient.

_ANCESTOR_SHARE = np.float32(0.3)  # Of each container's state, in the sum over all those around a block.
_ROWS_AT_ONCE = 1_024


class Layer(NamedTuple):
    """Each input by name, in the order in which they are joined, and the output. The values name widths."""

    inputs: Mapping[str, str]
    output: str


def _numbers(names: Sequence[str]) -> dict[str, str]:
    return dict.fromkeys(names, NUMBER)


_FIRST = {
    "block": Layer(
        _numbers(BLOCK_FEATURES) | dict.fromkeys(("labels", "inline labels", "words"), "embedding"), "block"
    ),
    "container": Layer(_numbers(CONTAINER_FEATURES) | {"labels": "embedding"}, "container"),
}
_EACH_ROUND = {
    "message": Layer({"block": "block"}, "message"),
    "container": Layer({"container": "container", "blocks": "message"} | _numbers(CONTAINER_CONTEXT), "container"),
    "answer": Layer({"container": "container"}, "message"),
    "block": Layer(
        {"block": "block", "enclosing": "container"}
        | dict.fromkeys((*ABOVE, *BESIDE, "peers"), "message")
        | _numbers(BLOCK_CONTEXT),
        "block",
    ),
    "logit": Layer({"block": "block"}, NUMBER),
}
KIND_LAYERS = {
    "page": Layer({"root": "container", "body": "block", "all blocks": "block"}, "page"),
    "kind": Layer({"page": "page"}, "kinds"),
}
POST_LAYERS = {
    "post": Layer(dict.fromkeys(("block", *BESIDE[:_NEIGHBOURS]), "block"), "message"),
    "opening": Layer({"post": "message"}, NUMBER),
}
BODY_LAYERS = _FIRST | {f"{name}{turn}": layer for turn in range(ROUNDS) for name, layer in _EACH_ROUND.items()}
LAYERS = BODY_LAYERS | KIND_LAYERS | POST_LAYERS
EMBEDDINGS = "labels", "words"


def layers_for(reads_entries: bool) -> dict[str, Layer]:
    first = LAYERS["block"]
    return (
        LAYERS | {"block": Layer(_numbers(ENTRY_FEATURES) | dict(first.inputs), first.output)}
        if reads_entries
        else LAYERS
    )


class Arithmetic:
    """The operations that training replaces with differentiable ones."""

    def join(self, parts: list[Tensor]) -> Tensor:
        return np.concatenate(parts, 1)

    def affine(self, rows: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        product = rows.dot(matrix)
        product += bias
        return product

    def by_rows(self, function: Callable[..., Tensor], *arrays: Tensor, spare: Tensor = None) -> Tensor:
        """Apply *function* to a few rows of *arrays* at a time, so that a huge page needs little memory.

        The result may overwrite *spare*.
        """
        if len(arrays[0]) <= _ROWS_AT_ONCE:
            return function(*arrays)
        rows = spare
        for start in range(0, len(arrays[0]), _ROWS_AT_ONCE):
            part = function(*(each[start : start + _ROWS_AT_ONCE] for each in arrays))
            if rows is None:
                rows = np.empty((len(arrays[0]), *part.shape[1:]), part.dtype)
            rows[start : start + _ROWS_AT_ONCE] = part
        return rows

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

    def means(self, rows: Tensor, weights: Floats, starts: Indexes, ends: Indexes) -> Tensor:
        """The weighted mean of the rows in each of a few ranges."""
        shares = np.zeros((len(starts), len(weights)), np.float32)
        for share, start, end in zip(shares, starts, ends, strict=True):
            share[start:end] = weights[start:end] / (weights[start:end].sum() + 1)
        return self.affine(shares, rows, 0)

    def constant(self, values: Tensor) -> Floats:
        return np.asarray(values)


class Output(NamedTuple):
    rounds: list[Tensor]  # In each, every block's logit of being body.
    blocks: Tensor  # What the last round knows of each.
    summaries: Tensor  # One for each page.


def forward(weights: Mapping[str, Tensor], graph: Graph, do: Arithmetic) -> Output:
    """The words in *graph* are rows of the embeddings."""

    def layer(name: str, *inputs: Tensor) -> Tensor:
        return _layer(weights, name, inputs, do)

    def first_layer(features: Floats, own: Indexes, inline: Indexes, words: Indexes) -> Tensor:
        embedded = do.bag(labels, own.T), do.bag(labels, inline.T), do.bag(weights["words"], words.T)
        return do.activate(layer("block", features, *embedded))

    labels = do.bag(weights["labels"], graph.label_words)
    blocks = do.by_rows(first_layer, graph.features, graph.labels.T, graph.inline_labels.T, graph.words.T)
    containers = do.activate(layer("container", graph.container_features, do.bag(labels, graph.container_labels)))

    # Sums over a container's blocks, and over a block's containers, are both running sums.
    starts, ends = graph.starts, graph.ends
    weight = np.sqrt(graph.weight)[:, None]
    weight_before = Arithmetic().running_sum(weight)
    container_weight = np.maximum(weight_before[ends] - weight_before[starts], 1)
    edges = np.concatenate((starts, ends))
    order = edges.argsort(kind="stable")
    passed = edges[order].searchsorted(np.arange(len(weight)), "right")
    crossed, sign = order % len(starts), np.where(order < len(starts), _ANCESTOR_SHARE, -_ANCESTOR_SHARE)[:, None]

    # So are sums over peers, once they stand together.
    by_peers = graph.peers.argsort(kind="stable")
    peer_counts = np.bincount(graph.peers)
    peer_group = ((peer_counts > 0).cumsum() - 1)[graph.peers]
    peer_bounds = np.append(0, peer_counts[peer_counts > 0].cumsum())
    peer_weight = np.bincount(peer_group, weight[:, 0]).astype(np.float32)[:, None]

    def mean_messages(messages: Tensor) -> tuple[Tensor, Tensor]:
        """In each container, and in each group of peers."""
        weighed = messages * weight
        of_peers = _sums_between(do.take(weighed, by_peers), peer_bounds[:-1], peer_bounds[1:], do)
        return _sums_between(weighed, starts, ends, do) / container_weight, of_peers / peer_weight

    def one_round(turn: int, blocks: Tensor, containers: Tensor, belief: Floats) -> tuple[Tensor, Tensor]:
        """A function of its own, so that a huge page holds the arrays of only one round."""

        def next_layer(
            blocks: Tensor, passed: Indexes, above: Indexes, beside: Indexes, peers: Indexes, of_blocks: Floats
        ) -> Tensor:
            gathered = do.take(enclosing, passed), do.gather(answers, above), do.gather(messages, beside)
            return blocks + do.activate(layer(f"block{turn}", blocks, *gathered, do.take(of_peers, peers), of_blocks))

        of_blocks, of_containers = beliefs.measure(belief)
        messages = do.activate(layer(f"message{turn}", blocks))
        heard, of_peers = mean_messages(messages)
        containers = containers + do.activate(layer(f"container{turn}", containers, heard, of_containers))
        enclosing = do.running_sum(do.take(containers, crossed) * sign)
        answers = layer(f"answer{turn}", containers)
        blocks = do.by_rows(next_layer, blocks, passed, graph.above, graph.beside, peer_group, of_blocks, spare=blocks)
        return blocks, containers

    beliefs, belief, logits = ContextFeatures(graph), graph.prose, []
    for turn in range(ROUNDS):
        blocks, containers = one_round(turn, blocks, containers, belief)
        logits.append(layer(f"logit{turn}", blocks).reshape(-1))
        belief = sigmoid(do.constant(logits[-1]))
    pages = starts[graph.roots], ends[graph.roots]
    means = [do.means(blocks, each, *pages) for each in (belief * weight[:, 0], weight[:, 0])]
    return Output(logits, blocks, do.join([do.take(containers, graph.roots), *means]))


def kind_logits(weights: Mapping[str, Tensor], summaries: Tensor, do: Arithmetic) -> Tensor:
    return _layer(weights, "kind", [do.activate(_layer(weights, "page", [summaries], do))], do)


def opening_logits(
    weights: Mapping[str, Tensor], blocks: Tensor, graph: Graph, asked: Indexes, do: Arithmetic
) -> Tensor:
    """For each block that is *asked* about, the logit that a post's message starts with it."""

    def of_rows(rows: Indexes) -> Tensor:
        around = do.take(blocks, rows), do.gather(blocks, graph.beside[rows, :_NEIGHBOURS])
        return _layer(weights, "opening", [do.activate(_layer(weights, "post", around, do))], do)

    return do.by_rows(of_rows, asked).reshape(-1)


def _layer(weights: Mapping[str, Tensor], name: str, inputs: Sequence[Tensor], do: Arithmetic) -> Tensor:
    joined = do.join(list(inputs)) if len(inputs) > 1 else inputs[0]
    return do.affine(joined, weights[name], weights[f"{name}_bias"])


def _sums_between(rows: Tensor, starts: Indexes, ends: Indexes, do: Arithmetic) -> Tensor:
    sums = do.running_sum(rows)
    return do.take(sums, ends) - do.take(sums, starts)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(np.tanh(logits / 2) / 2 + 0.5)
