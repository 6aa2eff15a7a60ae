"""Which blocks are the body: the user's selection, an algorithm's verdict, or text that the markup does not show."""

from __future__ import annotations

from itertools import compress

import numpy as np

from ..algorithms import Verdict, load_algorithm
from ..algorithms.learned import kind_of
from ..errors import OptionError
from ..options import TO_READ, Options
from ..page.names import spelt_out, whole_words
from ..page.page import Page
from .embedded import body_in_state, linked_body

_LIKELY = 0.5
_LONGEST_STUB = 600  # Characters. A page that shows no more than this may have its body elsewhere.
_LONGEST_OPENING = 5_000  # A page that shows more than this has not left the rest for a script to show.
_LEAST_BODY, _LEAST_PROSE = 150, 400  # In bytes, so that an ideograph counts for more.
_HIDDEN_BODY_RATIO = 3  # How many times as long as the shown body a hidden one must be.
_FOOTER = whole_words("footer")


def choose(page: Page, options: Options) -> tuple[Page, Verdict]:
    """The verdict on *page* or, if that is only a shell, on the page that its scripts would make of it."""
    verdict = judge(page, options)
    shown = _length(page, verdict)
    if shown >= _LONGEST_OPENING or page.is_selected:
        return page, verdict
    if shown < _LONGEST_STUB:
        page, verdict = _with_hidden(page, verdict, options)
        shown = _length(page, verdict)
    if shown < _LONGEST_STUB and (embedded := linked_body(page, shown, options)):
        return _whole(embedded, verdict)
    if found := body_in_state(page, _likely(page, verdict), shown < _LONGEST_STUB, options):
        embedded, is_whole_page = found
        if not is_whole_page:
            return _whole(embedded, verdict)
        if _length(embedded, second_verdict := judge(embedded, options)) > shown:
            return embedded, second_verdict
    if not shown and options.algorithm == "learned" and page.blocks:
        return page, _by_density(page, verdict, options)
    return page, verdict


def is_surely_unwanted(page: Page, options: Options) -> bool:
    """Whether its kind rules it out, whatever its body is. Most such pages need no network to tell."""
    if not page.blocks or kind_of(page, options.model) in (*options.kinds, *TO_READ):
        return False
    is_shell = _hidden_size(page) >= _LEAST_BODY or linked_body(page, 0, options)
    return not (is_shell or body_in_state(page, [], True, options))


def _hidden_size(page: Page) -> int:
    return sum(len(text.strip().encode()) for element in page.hidden for text in element.itertext())


def _by_density(page: Page, verdict: Verdict, options: Options) -> Verdict:
    """A page that shows prose is never empty, even where the network believes in no block."""
    dense = load_algorithm("density")(page, Options()).kept
    footers = {each for each, label, _, _ in page.boxes if each.tag != "body" and _FOOTER.search(spelt_out(label))}
    dense &= ~page.within(footers)
    prose = sum(
        len(block.text.encode()) for block in compress(page.blocks, dense) if 2 * block.linked < len(block.text)
    )
    if prose < (_LEAST_BODY if kind_of(page, options.model) in TO_READ else _LEAST_PROSE):
        return verdict
    return Verdict.cut(np.maximum(verdict.scores, dense * _LIKELY), verdict.threshold)


def _whole(embedded: Page, verdict: Verdict) -> tuple[Page, Verdict]:
    return embedded, Verdict.cut(np.ones(len(embedded.blocks)), verdict.threshold)


def _with_hidden(page: Page, verdict: Verdict, options: Options) -> tuple[Page, Verdict]:
    least = _HIDDEN_BODY_RATIO * _length(page, verdict)
    if _hidden_size(page) >= max(_LEAST_BODY, least):
        unhidden = page.once("unhidden", lambda: Page(page.tree, page.url, keeps_hidden=True))
        if _length(unhidden, second_verdict := judge(unhidden, options)) > least:
            return unhidden, second_verdict
    return page, verdict


def _likely(page: Page, verdict: Verdict) -> list[int]:
    """Not by the threshold, so that a higher one never keeps more."""
    is_likely = verdict.scores >= _LIKELY
    is_likely[list(page.set_apart)] = False
    return list(is_likely.nonzero()[0].tolist())


def _length(page: Page, verdict: Verdict) -> int:
    return int(page.lengths[_likely(page, verdict)].sum())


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
