"""Fit confidence to the F1 that extractions really had."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..algorithms.learned.measures import Floats
from ..algorithms.learned.network import sigmoid


def calibrate(trials: Sequence[tuple[Floats, float]]) -> Floats:
    """Logistic regression of F1 on the evidence, by Newton's method with a little shrinkage."""
    evidence, scores = (np.array(column, float) for column in zip(*trials, strict=True))
    weights, shrinkage = np.zeros(evidence.shape[1]), 0.5 * np.eye(evidence.shape[1])
    for _ in range(25):
        expected = sigmoid(evidence @ weights)
        curvature = evidence.T * (expected * (1 - expected)) @ evidence + shrinkage
        weights += np.linalg.solve(curvature, evidence.T @ (scores - expected) - shrinkage @ weights)
    return weights.astype(np.float32)
