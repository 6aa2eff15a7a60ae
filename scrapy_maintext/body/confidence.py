"""How far a body can be trusted, whatever chose it."""

from __future__ import annotations

import numpy as np

from ..algorithms import Verdict, learned
from ..page.page import Mask, Page
from .cleanup import body_of

_AGAINST_NETWORK = 0.1  # For a body on a page where the network sees none.


def confidence(page: Page, verdict: Verdict, body: Mask, model: str | None) -> float:
    if not body.any():
        return 0.0
    if page.is_document:
        return round(page.legibility, 3)
    if page.is_selected:  # The user has said that this is body, but not that it is all of it.
        return round(float(page.lengths @ body / (page.lengths @ (body | surely_body(page, model)))), 3)
    # Any other body is as good as the default one, times how far the two agree.
    assessment = learned.assessment_of(page, model)
    usual = assessment.verdict()
    default = body if np.array_equal(usual.kept, verdict.kept) else body_of(page, usual, model)
    if not default.any():
        return _AGAINST_NETWORK
    agreement = 2 * (page.lengths @ (default & body)) / (page.lengths @ default + page.lengths @ body)
    return round(min(assessment.confidence_in(default) * float(agreement), _ceiling(page, usual.sure, body)), 3)


def _ceiling(page: Page, sure: Mask, body: Mask) -> float:
    """Where most of what the network is sure of has left the body, the share that has stayed."""
    stayed = int(page.lengths @ (sure & body))
    if page.lengths @ (sure & ~body) <= stayed:
        return 1
    said = {page.blocks[at].text for at in (*body.nonzero()[0].tolist(), *page.set_apart)}
    left = sum(len(page.blocks[at].text) for at in sure.nonzero()[0].tolist() if page.blocks[at].text not in said)
    return stayed / (stayed + left) if left > stayed else 1


def surely_body(page: Page, model: str | None) -> Mask:
    """What the default algorithm keeps and has no doubt of."""
    usual = learned.assessment_of(page, model).verdict()
    return body_of(page, usual, model) & usual.sure
