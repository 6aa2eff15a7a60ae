"""Lay networks side by side in one, so that their average takes no more calls to NumPy than one does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from ..algorithms.learned.model import Model
from ..algorithms.learned.shape import EMBEDDINGS, LAYERS, NUMBER, OUTPUTS, WIDTHS


def side_by_side(members: Sequence[Model]) -> Model:
    """The members share a vocabulary. Each hears only itself, but for their common beliefs."""
    weights = {name: np.hstack([each.weights[name] for each in members]) for name in EMBEDDINGS}
    for name, layer in LAYERS.items():
        ends = np.cumsum([WIDTHS[each] for each in layer.inputs.values()])
        by_input = zip(*(np.split(each.weights[name], ends[:-1]) for each in members), strict=True)
        rows = [
            np.hstack(parts) if width == NUMBER else block_diag(*parts)
            for width, parts in zip(layer.inputs.values(), by_input, strict=True)
        ]
        matrix, bias = np.vstack(rows), np.hstack([each.weights[f"{name}_bias"] for each in members])
        if layer.output in OUTPUTS:
            matrix, bias = (np.mean(np.split(each, len(members), -1), 0) for each in (matrix, bias))
        weights |= {name: matrix, f"{name}_bias": bias}
    return replace(members[0], weights=weights)
