"""Fit confidence to how extractions really turned out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..algorithms.learned.confidence import Evidence
from ..algorithms.learned.network import sigmoid

_WHOLE_RECALL = 0.8
_PRICE_OF_CUT = 7.0  # How many whole bodies a cut one counts for. So under 1% of pages are badly cut and yet sure.
_SHRINKAGE, _STEPS = 0.5, 25


class Trial(NamedTuple):
    evidence: Evidence
    f1: float
    recall: float


def calibrate(trials: Sequence[Trial]) -> dict[str, tuple[float, float]]:
    """For each piece of evidence, its weight for the F1 and for the body's being whole."""
    evidence = np.array([list(trial.evidence.values()) for trial in trials])
    is_whole = np.array([trial.recall >= _WHOLE_RECALL for trial in trials])
    for_f1 = _regression(evidence, np.array([trial.f1 for trial in trials]), np.ones(len(trials)))
    for_whole = _regression(evidence, is_whole, np.where(is_whole, 1, _PRICE_OF_CUT))
    return dict(zip(trials[0].evidence, zip(for_f1, for_whole, strict=True), strict=True))


def _regression(evidence: np.ndarray, outcomes: np.ndarray, counts: np.ndarray) -> list[float]:
    """Logistic, by Newton's method with a little shrinkage."""
    weights, shrinkage = np.zeros(evidence.shape[1]), _SHRINKAGE * np.eye(evidence.shape[1])
    for _ in range(_STEPS):
        expected = sigmoid(evidence @ weights)
        curvature = evidence.T * (counts * expected * (1 - expected)) @ evidence + shrinkage
        weights += np.linalg.solve(curvature, evidence.T @ (counts * (outcomes - expected)) - shrinkage @ weights)
    return [round(float(each), 4) for each in weights]
