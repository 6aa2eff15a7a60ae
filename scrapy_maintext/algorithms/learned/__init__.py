"""Learned density, the default algorithm: a small network gives each block a probability."""

from __future__ import annotations

import numpy as np

from ...options import KINDS, Options
from ...page.page import Mask, Page
from ...structure import structure_of
from .. import SURE, Verdict
from .corrections import drop_contents, drop_pagers, keep_posts, with_bare_text
from .evidence import confidence_from, evidence_for
from .files import load_model
from .graph import Graph, graph_of
from .measures import Floats
from .model import Prediction
from .signs import BLOG_POST, TEXT_OVER_COMMENTS, Signs, signs_of

THRESHOLD = 0.5
# F1 is highest when the cut is at half of the F1 to be expected. It is lower, since a lost block is the worse error.
_CUT_PER_F1 = 0.25
_LOWEST_CUT = 0.02
_CLEAR_LEAD = 3.0  # Of one kind's logit over the next: odds of twenty to one.


def learned(page: Page, options: Options) -> Verdict:
    return verdict_on(page, options.model, options.threshold_or(THRESHOLD))


def verdict_on(page: Page, model: str | None, threshold: float = THRESHOLD) -> Verdict:
    scores = scores_of(page, model)
    return Verdict(scores, scores >= threshold, threshold, belief=probabilities(page, model))


def scores_of(page: Page, model: str | None) -> Floats:
    """The network's probabilities, shifted so that 0.5 is the best cut for this page.

    So on a page where the network is sure of nothing, its likeliest blocks still pass.
    """

    def shifted() -> Floats:
        belief = probabilities(page, model)
        mass = belief * page.lengths
        expected_f1 = float(mass @ belief) / max(float(mass.sum()), _LOWEST_CUT)
        cut = max(_LOWEST_CUT, _CUT_PER_F1 * expected_f1)
        odds = belief * (1 - cut)
        scores: Floats = odds / (odds + (1 - belief) * cut)
        drop_contents(page, scores)
        drop_pagers(page, scores)
        if structure_of(page).thread and kind_of(page, model) == "forum":
            keep_posts(page, scores, belief >= SURE)
        return scores

    return page.once((scores_of, model), shifted)


def probabilities(page: Page, model: str | None) -> Floats:
    return page.once((probabilities, model), lambda: with_bare_text(page, _prediction(page, model).belief, _LOWEST_CUT))


def confidence_in(page: Page, body: Mask, model: str | None) -> float:
    """Of the body that this algorithm chooses by default, which is what the model was calibrated on."""
    return confidence_from(evidence_for(page, probabilities(page, model), body), load_model(model).calibration)


def kind_of(page: Page, model: str | None) -> str:
    def told() -> str:
        path = model if load_model(model).knows_kinds else None
        teller = load_model(path)
        logits = teller.kinds.logits(_graph(page), _signs(page))
        # A blog post with many comments is still an article.
        if _signs(page)[BLOG_POST] and _signs(page)[TEXT_OVER_COMMENTS]:
            logits[KINDS.index("forum")] = -np.inf
        second, first = np.sort(logits)[-2:]
        if first - second < _CLEAR_LEAD or not teller.kinds.signs:  # Only then is the network worth running for it.
            logits = logits + teller.kinds.trust_in_network * teller.guess_kind(_prediction(page, path))
        return KINDS[int(np.argmax(logits))]

    return page.once((kind_of, model), told) if page.blocks else "other"


def has_borrowed_heading(page: Page) -> bool:
    """Whether the heading over its text leads to another page, and is not its own title."""
    signs = _signs(page) if page.blocks else {}
    return bool(signs.get("heading leads away") and not signs["heading is in title"])


def is_error_page(page: Page) -> bool:
    return bool(_signs(page)["headline is an error"])


def _signs(page: Page) -> Signs:
    return page.once(_signs, lambda: signs_of(page, _graph(page)))


def _prediction(page: Page, model: str | None) -> Prediction:
    return page.once((Prediction, model), lambda: load_model(model).predict(_graph(page)))


def _graph(page: Page) -> Graph:
    return page.once(Graph, lambda: graph_of(page))
