"""A trained model: its weights, and what it says of a page."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...blas import one_thread
from .graph import Graph
from .kinds import KindModel
from .measures import Floats
from .network import Arithmetic, forward, kind_logits, sigmoid
from .shape import KIND_LAYERS
from .tokens import BUCKETS
from .tree import Indexes


class Prediction(NamedTuple):
    belief: Floats  # For each block, the probability that it is body.
    summary: Floats  # Of the page, from which its kind is told.


@dataclass(frozen=True, eq=False)
class Model:
    weights: dict[str, Floats]
    label_buckets: Indexes  # The words that have an embedding. Row 0 stands for all others.
    word_buckets: Indexes
    calibration: dict[str, tuple[float, float]]  # For each piece of evidence, its weight for F1 and for wholeness.
    kinds: KindModel = field(default_factory=KindModel)
    reads_entries: bool = False  # Then the ENTRY_MEASURES come first among a block's inputs.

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
        return Prediction(sigmoid(rounds[-1]), summary)

    def guess_kind(self, prediction: Prediction) -> Floats:
        """For each of KINDS, the network's logit."""
        return np.asarray(kind_logits(self.weights, prediction.summary, Arithmetic())[0])
