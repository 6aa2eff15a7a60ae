"""Learned density, the default algorithm: a small network gives each block a probability."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ...options import Options
from ...page.elements import HEADINGS
from ...page.page import Mask, Page
from ...page.walk import Block
from .. import Verdict
from .graph import graph_of
from .measures import Floats
from .model import load_model
from .network import sigmoid

THRESHOLD = 0.5
EVIDENCE = 8
_LOWEST_CUT = 0.02
_TELLING_TAGS = "aside", "dialog", "figure", "footer", "form", "header", "nav", "noscript"


def learned(page: Page, options: Options) -> Verdict:
    return Verdict.cut(scores_of(page, options.model), options.threshold_or(THRESHOLD))


def scores_of(page: Page, model: str | None) -> Floats:
    """The network's probabilities, shifted so that 0.5 is the best cut for this page.

    F1 is highest when the cut is at half of the F1 to be expected. So on a page where the
    network is sure of nothing, its likeliest blocks still pass.
    """
    belief = probabilities(page, model)
    mass = belief * page.lengths
    cut = max(_LOWEST_CUT, 0.45 * float(mass @ belief) / float(mass.sum() + 1e-6))
    odds = belief * (1 - cut)
    return _without_holes(page, odds / (odds + (1 - belief) * cut))


def _without_holes(page: Page, scores: Floats) -> Floats:
    """Amid a body, code is as good as its neighbours. So is a doubtful line that is set like them, or heads one."""
    likely = (scores >= 0.5).nonzero()[0].tolist()
    for before, after in pairwise(likely):
        for at in range(before + 1, after if after - before <= 4 else 0):
            block = page.blocks[at]
            if (scores[at] < 0.08 and not block.is_code) or block.linked > 0.3 * len(block.text):
                continue
            is_peer = _setting(block) in (_setting(page.blocks[before]), _setting(page.blocks[after]))
            if is_peer or block.is_code or (block.tag in HEADINGS and at + 1 == after):
                scores[at] = min(scores[before], scores[after])
    return scores


def _setting(block: Block) -> tuple[object, ...]:
    return block.element.getparent(), block.tag, block.element.get("class")


def probabilities(page: Page, model: str | None) -> Floats:
    return page.once(("learned", model), lambda: _with_bare_text(page, load_model(model).predict(graph_of(page))))


def _with_bare_text(page: Page, belief: Floats) -> Floats:
    """Without menus, text in no named element has no template to be part of. Fragments and plain documents are so.

    The network has seen few such pages but error messages. One or two sentences may well be one,
    so they are kept with little confidence.
    """
    if any(2 * block.linked > len(block.text) for block in page.blocks):
        return belief
    named = {element for element, label, _, _ in page.boxes if " " in label or label in _TELLING_TAGS}
    is_bare = ~page.within({element for element in named if element.tag not in ("html", "body")})
    is_document = np.count_nonzero(page.lengths[is_bare] >= 80) >= 3
    least = belief[is_bare].max(initial=0.9 if is_document else 1.5 * _LOWEST_CUT)
    return np.where(is_bare, least, belief)


def expected_f1(page: Page, body: Mask, model: str | None) -> float:
    """Of the body that this algorithm chooses by default, which is what the model was calibrated on."""
    return float(sigmoid(evidence(page, probabilities(page, model), body) @ load_model(model).calibration))


def evidence(page: Page, belief: Floats, body: Mask) -> Floats:
    """What speaks for *body*: how far the network agrees with it, how sure it is, and the body's size."""
    lengths = page.lengths.astype(float)
    lengths[list(page.set_apart)] *= 0.001
    kept, believed, agreed = lengths @ body + 1, lengths @ belief + 1, lengths @ (belief * body)
    doubt = lengths @ np.sqrt(belief * (1 - belief)) / believed
    precision, recall = np.clip([agreed / kept, agreed / believed], 0.002, 0.998)
    f1 = 2 * precision * recall / (precision + recall)
    size = np.log(min(kept, 5_000) / 1_000)
    odds = [np.log(share / (1 - share)) for share in (f1, precision)]
    return np.array(
        [1, *odds, f1, np.log(min(doubt, 10) + 0.01), size, min(size + 1, 0), page.headline is None], np.float32
    )
