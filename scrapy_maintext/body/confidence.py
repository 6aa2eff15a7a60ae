"""How far a body can be trusted, whatever chose it."""

from __future__ import annotations

import numpy as np

from ..algorithms import Verdict, learned
from ..page.page import Mask, Page
from .cleanup import body_of


def confidence(page: Page, verdict: Verdict, body: Mask, model: str | None) -> float:
    if not body.any():
        return 0.0
    if page.is_selected:  # The user has said that this is the body.
        return 1.0
    # Any other body is as good as the default one, times how far the two agree.
    kept = learned.scores_of(page, model) >= learned.THRESHOLD
    default = body if np.array_equal(kept, verdict.kept) else body_of(page, kept, model)
    agreement = 2 * (page.lengths @ (default & body)) / (page.lengths @ default + page.lengths @ body)
    return round(learned.confidence_in(page, default, model) * float(agreement), 3)
