"""Gradient descent: Muon for the hidden layers, where it generalises better, and AdamW for the rest."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..algorithms.learned.block_features import Floats
from ..algorithms.learned.network import EMBEDDINGS, LAYERS, OUTPUTS, Tensor

_DECAY, _EMBEDDING_DECAY = 0.05, 1.0
_MOMENTUM, _SQUARE_MOMENTUM, _EPSILON = 0.9, 0.995, 1e-4
_MUON_SCALE = 0.2  # Gives its steps the size of Adam's.
_NEWTON_SCHULZ, _NEWTON_SCHULZ_STEPS = (3.4445, -4.775, 2.0315), 5


class Optimiser:
    """Holds the weights as one flat vector, because autograd is slow to take a dictionary apart."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.values = np.concatenate([each.ravel() for each in weights.values()])
        ends = np.cumsum([each.size for each in weights.values()])
        self._places = {
            name: (slice(end - each.size, end), each.shape)
            for (name, each), end in zip(weights.items(), ends, strict=True)
        }
        self._mean, self._square = np.zeros_like(self.values), np.zeros_like(self.values)
        self._decay = np.full_like(self.values, _DECAY)
        for name in EMBEDDINGS:
            self.named(self._decay)[name][:] = _EMBEDDING_DECAY
        self._steps = 0

    def named(self, flat: Tensor) -> dict[str, Tensor]:
        """Views of a flat vector, in the shapes of the weights."""
        return {name: flat[place].reshape(shape) for name, (place, shape) in self._places.items()}

    def step(self, gradient: Floats, rate: float) -> None:
        for name in EMBEDDINGS:
            self.named(gradient)[name][0] = 0  # Unknown words mean nothing.
        gradient /= max(1.0, float(np.linalg.norm(gradient)))
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _SQUARE_MOMENTUM) * (gradient * gradient - self._square)
        update = (1 - _SQUARE_MOMENTUM**self._steps) ** 0.5 * self._mean / (np.sqrt(self._square) + _EPSILON)
        momentum = self.named(_MOMENTUM * self._mean + (1 - _MOMENTUM) * gradient)
        for name, matrix in self.named(update).items():
            if name in LAYERS and LAYERS[name].output not in OUTPUTS:
                matrix[:] = _MUON_SCALE * max(matrix.shape) ** 0.5 * _orthogonal(momentum[name])
        self.values -= rate * (self._decay * self.values + update)


def _orthogonal(matrix: Tensor) -> Tensor:
    """*matrix* with all its singular values near 1, by Newton-Schulz steps."""
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-9))
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrix.T @ matrix
        matrix = linear * matrix + matrix @ (quintic * gram @ gram + cubic * gram)
    return matrix
