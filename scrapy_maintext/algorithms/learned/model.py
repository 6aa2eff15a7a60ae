"""A trained model: its weights, and what it says of a page."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...blas import one_thread
from ...options import KINDS
from .graph import Graph
from .measures import Floats
from .network import Arithmetic, forward, kind_logits, sigmoid
from .shape import KIND_LAYERS
from .telling_words import telling_words
from .tokens import BUCKETS
from .tree import Indexes

_TRUST_IN_WORDS = 1.5  # Against 1 for the network.


class Prediction(NamedTuple):
    belief: Floats  # For each block, the probability that it is body.
    summary: Floats  # Of the page, from which its kind is told.
    graph: Graph


@dataclass(frozen=True, eq=False)
class Model:
    weights: dict[str, Floats]
    label_buckets: Indexes  # The words that have an embedding. Row 0 stands for all others.
    word_buckets: Indexes
    calibration: dict[str, tuple[float, float]]  # For each piece of evidence, its weight for F1 and for wholeness.
    kind_buckets: Indexes = field(default_factory=lambda: np.zeros(0, np.int32))  # The telling words, in order.
    kind_words: Floats = field(default_factory=lambda: np.zeros((0, len(KINDS)), np.float32))

    @property
    def knows_kinds(self) -> bool:
        return KIND_LAYERS.keys() <= self.weights.keys()

    @cached_property
    def _rows(self) -> list[np.ndarray]:
        tables = []
        for buckets in self.label_buckets, self.word_buckets:
            tables.append(np.zeros(BUCKETS, np.uint16))
            tables[-1][buckets] = np.arange(1, len(buckets) + 1)
        return tables

    def encode(self, graph: Graph) -> Graph:
        """*graph* with its words as rows of this model's embeddings."""
        labels, words = self._rows
        return replace(graph, label_words=labels.take(graph.label_words), words=words.take(graph.words))

    def predict(self, graph: Graph) -> Prediction:
        with one_thread():
            rounds, summary = forward(self.weights, self.encode(graph), Arithmetic())
        return Prediction(sigmoid(rounds[-1]), summary, graph)

    def kinds(self, prediction: Prediction) -> Floats:
        """For each of KINDS, the probability that the page is of it."""
        logits = kind_logits(self.weights, prediction.summary, Arithmetic())[0]
        if len(self.kind_buckets):
            words, weights = telling_words(prediction.graph)
            rows = self.kind_buckets.searchsorted(words).clip(max=len(self.kind_buckets) - 1)
            logits += _TRUST_IN_WORDS * (weights * (self.kind_buckets[rows] == words)).dot(
                self.kind_words.take(rows, 0)
            )
        odds = np.exp(logits - logits.max())
        return np.asarray(odds / odds.sum())
