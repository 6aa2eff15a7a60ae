"""Fit the network's weights to examples: what training makes small, and its gradients through autograd."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.extend import defvjp, primitive
from autograd.tracer import getval
from scipy.sparse import csc_array

from ..algorithms.learned.block_features import Floats, Indexes
from ..algorithms.learned.graph import Graph
from ..algorithms.learned.model import Model
from ..algorithms.learned.network import Arithmetic, Tensor, forward, kind_logits, opening_logits
from ..options import KINDS
from .examples import Example, disguised, join_graphs
from .optimiser import Optimiser

_plain = Arithmetic()
_take, _bag, _running_sum = primitive(_plain.take), primitive(_plain.bag), primitive(_plain.running_sum)
_scale = primitive(np.multiply)

_ENTROPY, _F_SCORE, _KIND, _OPENINGS = 0.5, 3.0, 0.3, 0.7  # The weight of each part.
_EARLIER_ROUND = 0.3
_RECALL = 0.6  # A lost word's weight in the F-score, where a word too many has the rest of 1.
_SMOOTHING = 2.5  # Tokens.
_TRUST_IN_SNIPPETS, _TOKENS_PER_SNIPPET = 0.8, 50
# A long block counts more, but less than in proportion. Composed labels are exact, down to the shortest block.
_SIZE_POWER, _COMPOSED_SIZE_POWER = np.float32(0.7), np.float32(0.25)
_TRUST_IN_COMPOSED, _SMALL_PAGE, _SMALL_COMPOSED_PAGE = 2.5, 20, 3
_TRUST_IN_COMPOSED_KIND = 0.3
_KIND_SMOOTHING = 0.03
_FEW_POSTS = 3

_BATCH = 8
_COMPOSED_PER_REAL = 0.3  # In each epoch. More made the model worse on real pages.
_DRAWN_PER_ROOT = 4  # A site's pages are much alike, so an epoch draws this many times the root of their number.
_DROPOUT = 0.1
_AVERAGED = 0.15  # The share of the steps, at the end, whose weights are averaged.
_WARM_UP = 0.05  # Of the steps.


def _scatter(gradient: Floats, indexes: Indexes, rows: int) -> Tensor:
    """Add each row of *gradient* to the rows that *indexes* names for it. Far faster than ``np.add.at``."""
    columns, each = indexes.shape
    ones = np.ones(indexes.size, np.float32)
    matrix = csc_array((ones, indexes.ravel(), np.arange(columns + 1) * each), (rows, columns))
    return matrix @ gradient.reshape(columns, -1)


defvjp(_take, lambda _, rows, indexes: lambda grad: _scatter(grad, indexes.reshape(-1, 1), len(rows)))
defvjp(_bag, lambda _, rows, slots: lambda grad: _scatter(grad, slots.T, len(rows)))
defvjp(_running_sum, lambda _, rows: lambda grad: grad[:0:-1].cumsum(0)[::-1])
defvjp(_scale, lambda _, values, factors: lambda grad: grad * factors)


class TrainingArithmetic(Arithmetic):
    def __init__(self, random: np.random.Generator, dropout: float) -> None:
        self._random = random
        self._noise = (random.random(1 << 22) >= dropout) / np.float32(1 - dropout)

    def join(self, parts: list[Tensor]) -> Tensor:
        return anp.concatenate(parts, 1)

    def affine(self, rows: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        return anp.matmul(rows, matrix) + bias

    def by_rows(self, function: Callable[..., Tensor], *arrays: Tensor, spare: Tensor = None) -> Tensor:
        return function(*arrays)

    def take(self, rows: Tensor, indexes: Indexes) -> Tensor:
        return _take(rows, indexes)

    def bag(self, rows: Tensor, slots: Indexes) -> Tensor:
        return _bag(rows, slots)

    def activate(self, values: Tensor) -> Tensor:
        # Dropout takes a slice of stored noise, since drawing it afresh would be the slowest step.
        noise = self._noise[self._random.integers(len(self._noise) // 2) :]
        noise = noise[: values.size] if values.size <= len(noise) else np.resize(noise, values.size)
        return _scale(values, (getval(values) > 0) * noise.reshape(values.shape))

    def running_sum(self, rows: Tensor) -> Tensor:
        return _running_sum(rows)

    def constant(self, values: Tensor) -> Floats:
        return np.asarray(getval(values))


def body_loss(rounds: list[Tensor], batch: Sequence[Example]) -> Tensor:
    """Cross-entropy, plus a smooth form of each page's F-score. The last round counts most."""
    target = np.concatenate([example.target for example in batch])
    emphasis = np.concatenate([_emphasis(example) for example in batch])
    trust = np.array([_TRUST_IN_SNIPPETS if example.is_partial else 1 for example in batch], np.float32)
    sizes, start = np.zeros((len(batch), len(target)), np.float32), 0
    for row, example in zip(sizes, batch, strict=True):
        row[start : start + len(example.size)] = example.size * (_TOKENS_PER_SNIPPET if example.is_partial else 1)
        start += len(example.size)
    wanted = _RECALL * (sizes @ target) + _SMOOTHING
    loss = 0
    for logits in rounds:
        softplus = anp.logaddexp(np.float32(0), logits)
        entropy, belief = anp.dot(softplus - logits * target, emphasis), anp.exp(logits - softplus)
        score = (anp.dot(sizes, belief * target) + _SMOOTHING) / ((1 - _RECALL) * anp.dot(sizes, belief) + wanted)
        share = 1 if logits is rounds[-1] else _EARLIER_ROUND
        loss += share * (_ENTROPY * entropy + _F_SCORE * anp.dot(1 - score, trust))
    return loss / len(batch)


def kind_loss(logits: Tensor, batch: Sequence[Example]) -> Tensor:
    targets = np.zeros((len(batch), len(KINDS)), np.float32)
    for row, example in zip(targets, batch, strict=True):
        if example.kind is not None:
            row += _KIND_SMOOTHING / len(KINDS)
            row[example.kind] += 1 - _KIND_SMOOTHING
            row *= _TRUST_IN_COMPOSED_KIND if example.is_composed else 1
    logits = logits - anp.max(logits, 1, keepdims=True)
    surprise = anp.log(anp.sum(anp.exp(logits), 1, keepdims=True)) - logits
    return _KIND * anp.sum(surprise * targets) / len(batch)


def post_loss(logits_of: Callable[[Indexes], Tensor], batch: Sequence[Example]) -> Tensor:
    """Cross-entropy of where the posts start. A long thread counts little more than a short one."""
    targets, shares = np.zeros((2, sum(len(example.target) for example in batch)), np.float32)
    start = 0
    for example in batch:
        own, start = slice(start, start + len(example.target)), start + len(example.target)
        if example.openings is not None:
            targets[own], shares[own] = example.openings, 1 / (example.openings.sum() + _FEW_POSTS)
    if not len(asked := np.flatnonzero(shares)):
        return 0
    logits = logits_of(asked)
    surprise = anp.logaddexp(np.float32(0), logits) - logits * targets[asked]
    return _OPENINGS * anp.dot(surprise, shares[asked]) / len(batch)


def _emphasis(example: Example) -> Floats:
    """Each block's weight in the cross-entropy."""
    size = example.size ** (_COMPOSED_SIZE_POWER if example.is_composed else _SIZE_POWER)
    if example.is_composed:
        share = _TRUST_IN_COMPOSED / (size.sum() + _SMALL_COMPOSED_PAGE)
    elif example.is_partial:
        share = _TRUST_IN_SNIPPETS / (size.sum() + 1)
    else:  # Losing a block of the body is the worse mistake.
        share = (1 + example.target) / np.sqrt((size @ example.target + _SMALL_PAGE) * (size.sum() + _SMALL_PAGE))
    return np.asarray(size * share, np.float32)


def fit(
    model: Model,
    examples: Sequence[Example],
    epochs: int,
    rate: float,
    random: np.random.Generator,
    advance: Callable[[], None],
) -> Model:
    """The learning rate warms up to *rate*, and then falls to nothing. The last steps' weights are averaged."""
    optimiser, arithmetic = Optimiser(model.weights), TrainingArithmetic(random, _DROPOUT)

    def loss(values: Tensor, graph: Graph, batch: list[Example]) -> Tensor:
        weights = optimiser.named(values)
        rounds, blocks, summaries = forward(weights, graph, arithmetic)
        of_posts = post_loss(lambda asked: opening_logits(weights, blocks, graph, asked, arithmetic), batch)
        return body_loss(rounds, batch) + kind_loss(kind_logits(weights, summaries, arithmetic), batch) + of_posts

    mean, averaged = optimiser.values.copy(), 0
    for epoch in range(epochs):
        batches = list(_batches(examples, random))
        for number, batch in enumerate(batches):
            graph = join_graphs([model.encode(disguised(example, random)) for example in batch])
            done = (epoch + (number + 0.5) / len(batches)) / epochs
            schedule = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            optimiser.step(grad(loss)(optimiser.values, graph, batch), rate * schedule)
            averaged = averaged + 1 if done > 1 - _AVERAGED else 1
            mean += (optimiser.values - mean) / averaged
        advance()
    return replace(model, weights=optimiser.named(mean))


def _batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[list[Example]]:
    by_site = defaultdict(list)
    for at in random.permutation(len(examples)):
        if not examples[at].is_composed:
            by_site[examples[at].site].append(at)
    real = [at for pages in by_site.values() for at in pages[: int(_DRAWN_PER_ROOT * len(pages) ** 0.5)]]
    composed = np.flatnonzero([each.is_composed for each in examples])
    drawn = random.choice(composed, min(len(composed), int(len(real) * _COMPOSED_PER_REAL)), replace=False)
    order = random.permutation(np.concatenate((real, drawn)))
    for chosen in np.array_split(order, -(-len(order) // _BATCH)):
        yield [examples[index] for index in chosen]
