"""The model of a page's kind. It is small and apart from the network, so that it trains in a minute.

Three things vote: the page's features, through one hidden layer; its telling words; and the network, by its own
guess and by its confidence in the body.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...options import KINDS
from .block_features import Floats, Indexes
from .graph import Graph
from .kind_features import KindFeatures
from .tokens import BUCKETS

_SHORT_BLOCK = 25  # Characters: a button, a price, a label.
# Where a word stands, and the weight of all the words there together.
PLACES = {"labels": 1.0, "text": 1.0, "page labels": 0.5, "headline": 0.3, "short blocks": 0.7}


def _no_rows() -> Floats:
    return np.zeros((0, len(KINDS)), np.float32)


@dataclass(frozen=True, eq=False)
class KindModel:
    trust_in_network: float = 1.0
    buckets: Indexes = field(default_factory=lambda: np.zeros(0, np.int32))  # The telling words, in order.
    of_words: Floats = field(default_factory=_no_rows)
    features: tuple[str, ...] = ()
    of_features: Floats = field(default_factory=_no_rows)  # A column for each kind, and then one for each hidden unit.
    of_hidden: Floats = field(default_factory=_no_rows)
    trust_in_confidence: float = 0.0

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features)}

    def known_words(self, words: Indexes, weights: Floats) -> tuple[Indexes, Floats]:
        """The rows and the weights of those that it knows."""
        rows = self.buckets.searchsorted(words)
        is_known = self.buckets.take(rows, mode="clip") == words if len(self.buckets) else np.zeros(len(words), bool)
        return rows[is_known], weights[is_known]

    def known_features(self, features: KindFeatures) -> tuple[Indexes, Floats]:
        known = {row: value for name, value in features.items() if value and (row := self.rows.get(name)) is not None}
        return np.fromiter(known, np.intp, len(known)), np.fromiter(known.values(), np.float32, len(known))

    def logits(self, graph: Graph, features: KindFeatures) -> Floats:
        """For each of KINDS, without the network's guess."""
        rows, values = self.known_features(features)
        sums = values.dot(self.of_features.take(rows, 0))
        rows, values = self.known_words(*telling_words(graph))
        hidden = np.maximum(sums[len(KINDS) :], 0)
        return np.asarray(sums[: len(KINDS)] + hidden.dot(self.of_hidden) + values.dot(self.of_words.take(rows, 0)))


def telling_words(graph: Graph) -> tuple[Indexes, Floats]:
    """Each distinct word with its place, as one number, and its weight."""
    by_place = {
        "labels": graph.label_words,
        "text": graph.words,
        "page labels": graph.label_words[:, graph.container_labels[:, -1]],
        "headline": graph.words[:, graph.headline[0]],
        "short blocks": graph.words[0, graph.weight < _SHORT_BLOCK],
    }
    words = _distinct(np.concatenate([by_place[name].ravel() + at * BUCKETS for at, name in enumerate(PLACES)]))
    places = words // BUCKETS
    counts = np.maximum(np.bincount(places, minlength=len(PLACES)), 1)
    return words, (list(PLACES.values()) / np.sqrt(counts)).astype(np.float32)[places]


def _distinct(values: Indexes) -> Indexes:
    """Quicker than np.unique."""
    values.sort()
    return np.asarray(values[np.append(True, values[1:] != values[:-1])])
