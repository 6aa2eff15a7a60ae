"""Hide or falsify what a page could as well be without, so that the model depends on none of it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..algorithms.learned.graph import Graph
from ..algorithms.learned.tokens import Strings
from ..algorithms.learned.tree import Indexes
from .examples import Example

# The chance that a page loses all of something, and otherwise that each one is lost.
_ALL_NAMES, _EACH_NAME = 0.15, 0.25
_ALL_WORDS, _EACH_WORD = 0.25, 0.25
_SEMANTIC_TAGS, _PARAGRAPH_TAGS = 0.15, 0.5
_ADDRESS = 0.4
_MISNAMED = 0.08
_MOST_OF_BODY = 0.5


def _buckets(words: str) -> Indexes:
    return np.asarray(Strings(words.split()).words(1)[0])


_DIV, _ADDRESS_TAG, _PARAGRAPH, *_SEMANTIC = (
    _buckets("div address p article main section aside header footer nav figure") ^ 1
)
# Layouts name the body's own wrappers after what stands beside it: "has-sidebar", "comments-open".
_MISLEADING = _buckets("sidebar comment comments footer header nav menu related share ad widget promo social modal")


def disguised(example: Example, random: np.random.Generator) -> Graph:
    graph, chance = example.graph, random.random
    labels = graph.label_words * (chance(graph.label_words.shape) > (1 if chance() < _ALL_NAMES else _EACH_NAME))
    labels[0] = graph.label_words[0]
    if chance() < _SEMANTIC_TAGS:
        tags = [*_SEMANTIC, _PARAGRAPH] if chance() < _PARAGRAPH_TAGS else _SEMANTIC
        labels[0, np.isin(labels[0], tags)] = _DIV
    if chance() < _ADDRESS:
        labels[1:, labels[0] == _ADDRESS_TAG] = 0
    if chance() < _MISNAMED and len(wrappers := _named_wrappers(example)):
        labels[-1, random.choice(wrappers)] = random.choice(_MISLEADING)
    words = graph.words * (chance(graph.words.shape) > (1 if chance() < _ALL_WORDS else _EACH_WORD))
    return replace(graph, label_words=labels, words=words)


def _named_wrappers(example: Example) -> Indexes:
    """The labels, with a name of their own, of the containers that hold most of the body."""
    graph = example.graph
    body_before = np.append(0, (example.target * example.size).cumsum())
    holds_body = body_before[graph.ends] - body_before[graph.starts] > _MOST_OF_BODY * body_before[-1]
    labels = graph.container_labels[:, holds_body].ravel()
    return np.asarray(labels[graph.label_words[1, labels] > 0])
