"""Judge a page in the light of its site's earlier pages."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np

from ...algorithms import Verdict
from ...article import Article
from ...page.elements import HEADINGS
from ...page.page import Mask, Page

_LEAST_PAGES = 2  # On which a block must have stood before, to count as template.
_NEARLY_ALL = 0.8
_PRIOR, _LEAST_FACTOR = 0.5, 0.1  # Pages, and the most that a place can count against a block.
_LEAST_OWN = 100  # Characters.
_SHORT = 30  # Characters. Shorter blocks say little about their place.
_LONGEST_MENU_ITEM = 24  # Characters. A longer link may be a title.
_STRUCTURE = HEADINGS | {"th", "td", "dt", "dd"}
_VARYING = re.compile(r"\S*\d\S*")


@dataclass(frozen=True)
class Template:
    """What is known of a site. A block is named by a hash of its text and place."""

    pages: int = 0
    # On how many pages a block stood, and the titles that it stood under.
    recurring: dict[int, tuple[int, tuple[int, ...]]] = field(default_factory=dict)
    # On how many pages a place had text of its own, and the sum of the shares of it that were body.
    places: dict[int, tuple[int, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Observation:
    """What one page adds to the memory."""

    blocks: dict[int, tuple[int, ...]]  # With the titles that each stood under.
    body: dict[int, int]  # The length of each block of the body.
    places: dict[int, float]


def recall(article: Article, template: Template) -> tuple[Article, Observation]:
    page = article.page
    places = _places(page)
    names = [
        crc32(block.text.encode(), place) | (len(block.text) & 0xFFFF) << 32
        for block, place in zip(page.blocks, places, strict=True)
    ]
    titles = _titles(page)
    counts = np.zeros(len(names), int)
    for at, name in enumerate(names):
        count, owners = template.recurring.get(name, (0, ()))
        # What stood under this page's own headline was this article, quoted or reprinted.
        counts[at] = count * (page.headline is None or titles[at][0] not in owners)
    is_template = _template_blocks(page, counts, template.pages, article.body)

    text: Counter[int] = Counter()
    body: Counter[int] = Counter()
    for place, length, is_body in zip(
        places, page.lengths.tolist(), (article.body & ~is_template).tolist(), strict=True
    ):
        text[place] += length
        body[place] += length * is_body
    observation = Observation(
        dict(zip(names, titles, strict=True)),
        {names[at]: int(page.lengths[at]) for at in article.body.nonzero()[0].tolist()},
        {place: body[place] / length for place, length in text.items() if length >= _SHORT},
    )
    if page.is_selected or not names:  # With a selector, the user has said what the body is.
        return article, observation
    verdict = _weighed_by_place(article, [template.places.get(place, (0, 0)) for place in places])
    verdict = replace(verdict, scores=verdict.scores * ~is_template, kept=verdict.kept & ~is_template)
    if page.lengths @ verdict.kept < min(
        _LEAST_OWN, int(page.lengths @ article.body)
    ):  # The whole body recurs: it is a copy.
        return article, observation
    return Article(page, verdict, article.options), observation


def _weighed_by_place(article: Article, records: list[tuple[int, float]]) -> Verdict:
    """Where scores are probabilities, a place that has seldom held body lowers their odds."""
    verdict = article.verdict
    if article.options.algorithm != "learned":
        return verdict
    pages, as_body = np.array(records).T
    factor = np.clip((as_body + _PRIOR) / (pages - as_body + _PRIOR), _LEAST_FACTOR, 1)
    odds = verdict.scores * np.where(article.page.lengths < _SHORT, 1, factor)
    return Verdict.cut(odds / (odds + 1 - verdict.scores), verdict.threshold)


def _template_blocks(page: Page, counts: np.ndarray, pages: int, body: Mask) -> Mask:
    """What nearly every page has before or after its own text. Code, tables and headings recur by right."""
    recurs = counts >= _LEAST_PAGES
    found = recurs & (counts >= _NEARLY_ALL * pages)
    if len(own := (body & ~recurs).nonzero()[0]):
        found[: own[0]] &= page.lengths[: own[0]] > 2 * _SHORT  # A short line there may head the text.
        found[own[0] : own[-1]] = False
    for at in found.nonzero()[0].tolist():
        found[at] = not page.blocks[at].is_code and page.blocks[at].tag not in _STRUCTURE
    return found


def _places(page: Page) -> list[int]:
    """For each block, a hash of the tags and first names on the way down to it."""
    steps = np.zeros(len(page.blocks) + 1, np.int64)
    known: dict[str, int] = {}
    for element, label, start, end in page.boxes:
        if element.tag not in ("html", "body"):
            if label not in known:
                known[label] = crc32(" ".join(_VARYING.sub("", label).split()[:2]).encode(errors="replace"))
            steps[start] += known[label]
            steps[end] -= known[label]
    places: list[int] = (steps.cumsum()[:-1] & 0xFFFFFFFF).tolist()
    return places


def _titles(page: Page) -> list[tuple[int, ...]]:
    """For each block, the page's headline and the last heading or linked title before it."""
    headline = last = 0 if page.headline is None else crc32(page.blocks[page.headline].text.encode())
    titles: list[tuple[int, ...]] = []
    for block in page.blocks:
        titles.append((headline, last))
        is_linked = block.linked >= 0.9 * len(block.text)
        if block.tag in ("h1", "h2") or (is_linked and (block.tag in HEADINGS or len(block.text) > _LONGEST_MENU_ITEM)):
            last = crc32(block.text.encode())
    return titles
