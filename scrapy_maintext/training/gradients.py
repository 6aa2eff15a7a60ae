"""The network's arithmetic with gradients, through autograd."""

from __future__ import annotations

from collections.abc import Callable

import autograd.numpy as anp
import numpy as np
from autograd.extend import defvjp, primitive
from autograd.tracer import getval
from scipy.sparse import csc_array

from ..algorithms.learned.measures import Floats
from ..algorithms.learned.network import Arithmetic, Tensor
from ..algorithms.learned.tree import Indexes

_plain = Arithmetic()
_take, _bag, _running_sum = primitive(_plain.take), primitive(_plain.bag), primitive(_plain.running_sum)
_scale = primitive(np.multiply)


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
