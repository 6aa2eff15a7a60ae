"""Fit the network's weights to examples."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from autograd import grad

from ..algorithms.learned.graph import Graph
from ..algorithms.learned.model import Model
from ..algorithms.learned.network import Tensor, forward, kind_logits
from .disguise import disguised
from .examples import Example, join_graphs
from .gradients import TrainingArithmetic
from .loss import body_loss, kind_loss
from .optimiser import Optimiser

_BATCH = 8
_COMPOSED_PER_REAL = 0.3  # In each epoch. More made the model worse on real pages.
_DROPOUT = 0.1
_WARM_UP = 0.05  # Of the steps.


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
        weights = optimiser.named(values)
        rounds, summaries = forward(weights, graph, arithmetic)
        return body_loss(rounds, batch) + kind_loss(kind_logits(weights, summaries, arithmetic), batch)

    for epoch in range(epochs):
        batches = list(_batches(examples, random))
        for number, batch in enumerate(batches):
            graph = join_graphs([model.encode(disguised(example, random)) for example in batch])
            done = (epoch + (number + 0.5) / len(batches)) / epochs
            schedule = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            optimiser.step(grad(loss)(optimiser.values, graph, batch), rate * schedule)
        advance()
    return replace(model, weights=optimiser.named(optimiser.values))


def _batches(examples: Sequence[Example], random: np.random.Generator) -> Iterator[list[Example]]:
    real, composed = (np.flatnonzero([each.is_composed == kind for each in examples]) for kind in (False, True))
    drawn = random.choice(composed, min(len(composed), int(len(real) * _COMPOSED_PER_REAL)), replace=False)
    order = random.permutation(np.concatenate((real, drawn)))
    for chosen in np.array_split(order, -(-len(order) // _BATCH)):
        yield [examples[index] for index in chosen]
