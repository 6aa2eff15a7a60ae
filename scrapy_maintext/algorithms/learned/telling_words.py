"""The words that tell a page's kind. The network sees a page's shape, and these say what it speaks of."""

from __future__ import annotations

import numpy as np

from .graph import Graph
from .measures import Floats
from .tokens import BUCKETS
from .tree import Indexes

_SHORT_BLOCK = 25  # Characters: a button, a price, a label.
# Where a word stands, and the weight of all the words there together.
_PLACES = {"labels": 1.0, "text": 1.0, "page labels": 0.5, "headline": 0.3, "short blocks": 0.7}


def telling_words(graph: Graph) -> tuple[Indexes, Floats]:
    """Each distinct word with its place, as one number, and its weight."""
    by_place = {
        "labels": graph.label_words,
        "text": graph.words,
        "page labels": graph.label_words[:, graph.container_labels[:, -1]],
        "headline": graph.words[:, graph.headline[0]],
        "short blocks": graph.words[0, graph.weight < _SHORT_BLOCK],
    }
    words = _distinct(np.concatenate([by_place[name].ravel() + at * BUCKETS for at, name in enumerate(_PLACES)]))
    places = words // BUCKETS
    counts = np.maximum(np.bincount(places, minlength=len(_PLACES)), 1)
    return words, (list(_PLACES.values()) / np.sqrt(counts)).astype(np.float32)[places]


def _distinct(values: Indexes) -> Indexes:
    """Quicker than np.unique."""
    values.sort()
    return np.asarray(values[np.append(True, values[1:] != values[:-1])])
