"""Fit the network's weights to examples."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import autograd.numpy as anp
import numpy as np
from autograd import grad

from ..algorithms.learned.graph import Graph
from ..algorithms.learned.model import Model
from ..algorithms.learned.network import Tensor, forward
from ..algorithms.learned.tokens import Strings
from .examples import Example, join_graphs
from .gradients import TrainingArithmetic
from .optimiser import Optimiser

_BATCH = 8
_COMPOSED_PER_REAL = 0.6  # In each epoch.
_DROPOUT = 0.1
_TRUST_IN_SNIPPETS = 0.8
_TOKENS_PER_SNIPPET = 50


def fit(
    model: Model,
    examples: Sequence[Example],
    epochs: int,
    rate: float,
    random: np.random.Generator,
    advance: Callable[[], None],
) -> Model:
    """The learning rate warms up to *rate*, and then falls to nothing."""
    optimiser, arithmetic = Optimiser(model.weights), TrainingArithmetic(random, _DROPOUT)

    def loss(values: Tensor, graph: Graph, batch: list[Example]) -> Tensor:
        return _loss(forward(optimiser.named(values), graph, arithmetic), batch)

    for epoch in range(epochs):
        batches = list(_batches(examples, random))
        for number, batch in enumerate(batches):
            graph = join_graphs([model.encode(_disguised(example.graph, random)) for example in batch])
            done = (epoch + (number + 0.5) / len(batches)) / epochs
            optimiser.step(grad(loss)(optimiser.values, graph, batch), rate * min(done / 0.05, (1 - done) / 0.95))
        advance()
    return replace(model, weights=optimiser.named(optimiser.values))


def _batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[list[Example]]:
    real, composed = (np.flatnonzero([each.is_composed == kind for each in examples]) for kind in (False, True))
    drawn = random.choice(composed, min(len(composed), int(len(real) * _COMPOSED_PER_REAL)), replace=False)
    order = random.permutation(np.concatenate((real, drawn)))
    for chosen in np.array_split(order, -(-len(order) // _BATCH)):
        yield [examples[index] for index in chosen]


def _loss(rounds: list[Tensor], batch: Sequence[Example]) -> Tensor:
    """Cross-entropy, plus a smooth form of each page's F1. The last round counts most."""
    target = np.concatenate([example.target for example in batch])
    emphasis = np.concatenate([_emphasis(example) for example in batch])
    trust = np.array([_TRUST_IN_SNIPPETS if example.is_partial else 1 for example in batch], np.float32)
    sizes, start = np.zeros((len(batch), len(target)), np.float32), 0
    for row, example in zip(sizes, batch, strict=True):
        row[start : start + len(example.size)] = example.size * (_TOKENS_PER_SNIPPET if example.is_partial else 1)
        start += len(example.size)
    loss = 0
    for logits in rounds:
        softplus = anp.logaddexp(np.float32(0), logits)
        entropy, belief = anp.dot(softplus - logits * target, emphasis), anp.exp(logits - softplus)
        f1 = (2 * anp.dot(sizes, belief * target) + 5) / (anp.dot(sizes, belief + target) + 5)
        loss += (0.5 * entropy + 3 * anp.dot(1 - f1, trust)) * (1 if logits is rounds[-1] else 0.3)
    return loss / len(batch)


def _emphasis(example: Example) -> np.ndarray:
    """Each block's weight in the cross-entropy. Long blocks count more, but less than in proportion."""
    # Composed pages' labels are exact, down to the shortest block.
    size = example.size ** np.float32(0.25 if example.is_composed else 0.7)
    if example.is_composed:
        share = 2.5 / (size.sum() + 3)
    elif example.is_partial:
        share = _TRUST_IN_SNIPPETS / (size.sum() + 1)
    else:  # Losing a block of the body is the worse mistake.
        share = (1 + example.target) / np.sqrt((size @ example.target + 20) * (size.sum() + 20))
    return np.asarray(size * share, np.float32)


_DIV, *_SEMANTIC_TAGS = (
    Strings(["div", "article", "main", "section", "aside", "header", "footer", "nav", "figure", "p"]).words(1)[0] ^ 1
)


def _disguised(graph: Graph, random: np.random.Generator) -> Graph:
    """Hide some or all of what a page could as well be without: class names, known words, semantic tags."""
    chance = random.random
    labels = graph.label_words * (chance(graph.label_words.shape) > (1 if chance() < 0.15 else 0.25))
    labels[0] = graph.label_words[0]
    if chance() < 0.15:
        labels[0, np.isin(labels[0], _SEMANTIC_TAGS if chance() < 0.5 else _SEMANTIC_TAGS[:-1])] = _DIV
    words = graph.words * (chance(graph.words.shape) > (1 if chance() < 0.25 else 0.25))
    return replace(graph, label_words=labels, words=words)
