"""Which blocks are the body: the user's selection, an algorithm's verdict, or text that the markup does not show."""

from __future__ import annotations

import numpy as np

from ..algorithms import Verdict, load_algorithm
from ..errors import OptionError
from ..options import Options
from ..page.page import Page
from .embedded import embedded_body

_LIKELY = 0.5
_LONGEST_STUB = 600  # Characters. A page that shows no more than this may have its body elsewhere.
_LEAST_HIDDEN_BODY = 150  # In bytes, so that an ideograph counts for more.
_HIDDEN_BODY_RATIO = 3  # How many times as long as the shown body a hidden one must be.


def choose(page: Page, options: Options) -> tuple[Page, Verdict]:
    """The verdict on *page* or, if that is only a shell, on the page that its scripts would make of it."""
    verdict = judge(page, options)
    shown = _likely_length(page, verdict)
    if shown >= _LONGEST_STUB or page.is_selected:
        return page, verdict
    least = max(_LEAST_HIDDEN_BODY, _HIDDEN_BODY_RATIO * shown)
    if sum(len(text.strip().encode()) for element in page.hidden for text in element.itertext()) >= least:
        unhidden = page.once("unhidden", lambda: Page(page.tree, page.url, keeps_hidden=True))
        second_verdict = judge(unhidden, options)
        if (length := _likely_length(unhidden, second_verdict)) > _HIDDEN_BODY_RATIO * shown:
            page, verdict, shown = unhidden, second_verdict, length
    if shown < _LONGEST_STUB and (embedded := embedded_body(page, shown, options)):
        return embedded, Verdict.cut(np.ones(len(embedded.blocks)), verdict.threshold)
    return page, verdict


def _likely_length(page: Page, verdict: Verdict) -> int:
    """Not by the threshold, so that a higher one never keeps more."""
    is_likely = verdict.scores >= _LIKELY
    is_likely[list(page.set_apart)] = False
    return int(page.lengths @ is_likely)


def judge(page: Page, options: Options) -> Verdict:
    """What the user selected or, where that finds no text, what the algorithm keeps."""
    if page.is_selected:
        return Verdict.cut(page.within(page.selected).astype(float), _LIKELY)
    if not page.blocks:
        return Verdict.cut(np.zeros(0), options.threshold_or(_LIKELY))
    verdict = load_algorithm(options.algorithm)(page, options)
    if not isinstance(verdict, Verdict) or not len(verdict.kept) == len(verdict.scores) == len(page.blocks):
        raise OptionError(f"the algorithm {options.algorithm!r} must return a Verdict with one entry a block")
    return verdict
