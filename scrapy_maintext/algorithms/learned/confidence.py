"""How good a body is likely to be, from how the network and the page's own text bear it out."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ...page.page import Mask, Page
from .block_features import Floats
from .network import sigmoid

Evidence = dict[str, float]

_SET_APART_WEIGHT = 0.001  # The headline and captions are no body, whatever the network believes.
_LEAST_SHARE = 0.002
_USUAL_SIZE, _LARGE_SIZE = 1_000, 5_000  # Characters.
_MOST_DOUBT, _LEAST_DOUBT = 10, 0.01
_PROSE_LENGTH = 60
_LEAST_RATIO = 0.02


def evidence_for(page: Page, belief: Floats, body: Mask) -> Evidence:
    lengths = page.lengths.astype(float)
    aside = list(page.set_apart)
    set_apart = lengths[aside].sum()
    lengths[aside] *= _SET_APART_WEIGHT
    kept, believed, agreed = lengths @ body + 1, lengths @ belief + 1, lengths @ (belief * body)
    precision, recall = (min(max(agreed / each, _LEAST_SHARE), 1 - _LEAST_SHARE) for each in (kept, believed))
    f1 = 2 * precision * recall / (precision + recall)
    doubt = np.sqrt(belief * (1 - belief))
    size = math.log(min(kept, _LARGE_SIZE) / _USUAL_SIZE)

    unlinked = lengths - np.fromiter([block.linked for block in page.blocks], float, len(lengths))
    left_out = np.maximum(unlinked, 0) * ~body
    prose_left_out = left_out * (left_out >= _PROSE_LENGTH)
    kept_at = body.nonzero()[0]
    within = slice(kept_at[0], kept_at[-1]) if len(kept_at) else slice(0)

    def against_body(amount: float) -> float:
        return math.log(amount / kept + _LEAST_RATIO)

    return {
        "constant": 1,
        "F1 odds": _logit(f1),
        "precision odds": _logit(precision),
        "recall odds": _logit(recall),
        "F1": f1,
        "doubt": math.log(min(lengths @ doubt / believed, _MOST_DOUBT) + _LEAST_DOUBT),
        "size": size,
        "shortness": min(size + 1, 0),
        "no headline": float(page.headline is None),
        "doubt left out": against_body(left_out @ doubt),
        "prose left out": against_body(prose_left_out.sum()),
        "text left out within": against_body(lengths[within] @ ~body[within]),
        "set apart": against_body(set_apart),
        "lines": math.log(kept / (len(kept_at) + 1) / _PROSE_LENGTH),
    }


def confidence_from(evidence: Evidence, calibration: Mapping[str, tuple[float, float]]) -> float:
    """The F1 to expect, times the chance that no large part of the body is missing."""
    logits = np.array([evidence.get(name, 0) for name in calibration]) @ np.array(list(calibration.values()))
    return float(np.prod(sigmoid(logits)))


def _logit(share: float) -> float:
    return math.log(share / (1 - share))
