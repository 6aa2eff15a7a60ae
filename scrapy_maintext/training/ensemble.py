"""Lay networks side by side in one, so that their average takes no more calls to NumPy than one does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from ..algorithms.learned.model import Model
from ..algorithms.learned.network import LAYERS


def side_by_side(members: Sequence[Model]) -> Model:
    """The members share a vocabulary. Each hears only itself, but for their common beliefs."""
    weights = {name: np.hstack([each.weights[name] for each in members]) for name in ("labels", "words")}
    for name, layer in LAYERS.items():
        cuts = np.cumsum([layer.measures, *layer.learned])
        measures, *learned, beliefs = zip(*(np.split(each.weights[name], cuts) for each in members), strict=True)
        matrix = np.vstack([np.hstack(measures), *(block_diag(*parts) for parts in learned), np.hstack(beliefs)])
        bias = np.hstack([each.weights[f"{name}_bias"] for each in members])
        if layer.output == 1:
            matrix, bias = matrix.mean(1, keepdims=True), bias.mean(keepdims=True)
        weights |= {name: matrix, f"{name}_bias": bias}
    return replace(members[0], weights=weights)
