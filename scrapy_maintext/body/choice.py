"""Which blocks are the body: the user's selection, an algorithm's verdict, or text that the markup does not show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, islice, takewhile
from typing import NamedTuple

import numpy as np
from lxml.builder import E

from ..algorithms import Verdict, load_algorithm
from ..algorithms.learned import assessment_of, kind_of
from ..errors import OptionError
from ..options import TO_READ, Options
from ..page.characters import letters
from ..page.class_names import spelt_out, whole_words
from ..page.page import Mask, Page
from ..page.subtrees import Element
from ..page.walk import Block
from .embedded import body_in_state, linked_body

_LIKELY = 0.5
_LONGEST_STUB = 600  # Characters. A page that shows no more than this may have its body elsewhere.
_LONGEST_OPENING = 5_000  # A page that shows more than this has not left the rest for a script to show.
_LEAST_BODY, _LEAST_PROSE = 150, 400  # In bytes, so that an ideograph counts for more.
_HIDDEN_BODY_RATIO = 3  # How many times as long as the shown body a hidden one must be.
_LEAST_SENTENCE = 15
_HOLDER_REACH = 2  # Elements.
_FOOTER = whole_words("footer")


class _Reading(NamedTuple):
    """Another page that the same response can be read as."""

    page: Page
    to_beat: int | None  # It counts if its body is longer than this. None where it is nothing but body.


def choose(page: Page, options: Options) -> tuple[Page, Verdict]:
    """The verdict on *page* or, if that is only a shell, on the page that a click or a script would make of it."""
    verdict = judge(page, options)
    shown = _length(page, verdict)
    if shown >= _LONGEST_OPENING or page.is_selected or page.is_document:
        return page, verdict
    for other, to_beat in _other_readings(page, verdict, shown, options):
        if to_beat is None:
            return other, Verdict.cut(np.ones(len(other.blocks)), verdict.threshold)
        if _length(other, second_verdict := judge(other, options)) > to_beat:
            return other, _keeping(_sure_texts(page, verdict), other, second_verdict)
    if shown < _LEAST_SENTENCE and options.algorithm == "learned" and page.blocks:
        found_anyway = _by_density(page, options) | _short_text(page, options)
        scores = np.maximum(verdict.scores, found_anyway * _LIKELY)
        verdict = replace(verdict, scores=scores, kept=scores >= verdict.threshold)
    return page, verdict


def _other_readings(page: Page, verdict: Verdict, shown: int, options: Options) -> Iterator[_Reading]:
    """With its hidden text shown, or with the body of its JSON-LD or of its state. Most pages have none."""
    is_stub, to_beat = shown < _LONGEST_STUB, _HIDDEN_BODY_RATIO * shown
    # A stub's body may be hidden anywhere. A longer opening only goes on beside its own paragraphs.
    if _size_of(page.hidden if is_stub else _beside_prose(page)) >= max(_LEAST_BODY, to_beat):
        yield _Reading(page.once("unhidden", lambda: Page(page.tree, page.url, keeps_hidden=True)), to_beat)
    if is_stub and (embedded := linked_body(page, shown, options)):
        yield _Reading(_opened_with(_sure_texts(page, verdict), embedded, page), None)
    if found := body_in_state(page, _likely(page, verdict), is_stub, options):
        embedded, has_clutter = found
        yield _Reading(_opened_with(_sure_texts(page, verdict), embedded, page), shown if has_clutter else None)


def _sure_texts(page: Page, verdict: Verdict) -> list[str]:
    blocks = (page.blocks[at] for at in verdict.sure.nonzero()[0].tolist() if at != page.headline)
    return [each.text for each in blocks if page.tree.removed.isdisjoint((each.element, *each.element.iterancestors()))]


def _opened_with(texts: list[str], embedded: Page, host: Page) -> Page:
    """A body in a script may lack what the markup shows, such as its lead."""
    held = letters("".join(block.text for block in embedded.blocks))
    missing = [E.p(text) for text in texts if letters(text) not in held]
    if not missing:
        return embedded
    embedded.tree.root[:0] = missing
    whole = Page(embedded.tree, host.url, host)
    whole.stated = embedded.stated
    return whole


def _keeping(texts: list[str], page: Page, verdict: Verdict) -> Verdict:
    """What was sure at the first reading of a page stays so at the second."""
    lost = set(texts).difference(block.text for block in compress(page.blocks, verdict.sure))
    was_sure = np.array([block.text in lost for block in page.blocks], bool)
    belief = np.maximum(verdict.scores if verdict.belief is None else verdict.belief, was_sure)
    return replace(verdict, scores=np.maximum(verdict.scores, was_sure), kept=verdict.kept | was_sure, belief=belief)


def is_surely_unwanted(page: Page, options: Options) -> bool:
    """Whether its kind rules it out, whatever its body is. Most such pages need no network to tell."""
    if not page.blocks or page.is_document or kind_of(page, options.model) in (*options.kinds, *TO_READ):
        return False
    is_shell = _size_of(page.hidden) >= _LEAST_BODY or linked_body(page, 0, options)
    return not (is_shell or body_in_state(page, [], True, options))


def _size_of(elements: list[Element]) -> int:
    return sum(len(text.strip().encode()) for element in elements for text in element.itertext())


def _by_density(page: Page, options: Options) -> Mask:
    """A page that shows prose is never empty, even where the network believes in no block."""
    dense = load_algorithm("density")(page, Options()).kept
    footers = {each for each, label, _, _ in page.boxes if each.tag != "body" and _FOOTER.search(spelt_out(label))}
    dense &= ~page.within(footers)
    prose = sum(
        len(block.text.encode()) for block in compress(page.blocks, dense) if 2 * block.linked < len(block.text)
    )
    return dense & (prose >= (_LEAST_BODY if kind_of(page, options.model) in TO_READ else _LEAST_PROSE))


def _short_text(page: Page, options: Options) -> Mask:
    """The sentences right under a headline that names no error. The network takes so little text for a notice."""
    found = np.zeros(len(page.blocks), bool)
    if page.headline is not None and not assessment_of(page, options.model).is_error_page:
        sentences = list(takewhile(_is_sentence, page.blocks[page.headline + 1 :]))
        found[page.headline + 1 :][: len(sentences)] = True
    return found


def _is_sentence(block: Block) -> bool:
    return block.tag == "p" and len(block.text.encode()) >= _LEAST_SENTENCE and 2 * block.linked < len(block.text)


def _beside_prose(page: Page) -> list[Element]:
    paragraphs = (page.blocks[at].element for at in (page.lengths >= _LEAST_BODY).nonzero()[0].tolist())
    holders = {holder for each in paragraphs for holder in islice(each.iterancestors(), _HOLDER_REACH)}
    return [element for element in page.hidden if element.getparent() in holders]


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
    if page.is_document or not page.blocks:
        return Verdict.cut(np.ones(len(page.blocks)), options.threshold_or(_LIKELY))
    verdict = load_algorithm(options.algorithm)(page, options)
    if not isinstance(verdict, Verdict) or not len(verdict.kept) == len(verdict.scores) == len(page.blocks):
        raise OptionError(f"the algorithm {options.algorithm!r} must return a Verdict with one entry a block")
    return verdict
