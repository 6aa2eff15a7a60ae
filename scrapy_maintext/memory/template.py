"""Judge a page in the light of its site's earlier pages."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np

from ..algorithms import Mask, Verdict
from ..article import Article
from ..page.elements import HEADINGS
from ..page.page import Page

import os
P = dict(n=2, prior=2, w=1.0, long=60, share=0.3)
P.update(eval(f"dict({os.environ.get('P', '')})"))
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
class Sighting:
    """What one page adds to the memory."""

    blocks: dict[int, tuple[int, ...]]  # With the titles that each stood under.
    body: dict[int, int]  # The length of each block of the body.
    places: dict[int, float]


def recall(article: Article, template: Template) -> tuple[Article, Sighting]:
    page, verdict = article.page, article.verdict
    places = _places(page)
    names = [crc32(block.text.encode(), place) | (len(block.text) & 0xFFFF) << 32 for block, place in zip(page.blocks, places, strict=True)]
    titles = _titles(page)
    counts = np.zeros(len(names), int)
    for at, name in enumerate(names):
        count, owners = template.recurring.get(name, (0, ()))
        # What stood under this page's own headline was this article, quoted or reprinted.
        counts[at] = count * (page.headline is None or titles[at][0] not in owners)
    is_template = _template_blocks(page, counts, template.pages, article.body)

    own = page.lengths * ~is_template
    text, body = {}, {}  # type: ignore[var-annotated]
    for place, length, is_body in zip(places, own.tolist(), article.body.tolist(), strict=True):
        text[place] = text.get(place, 0) + length
        body[place] = body.get(place, 0) + length * is_body
    sighting = Sighting(
        dict(zip(names, titles, strict=True)),
        {names[at]: int(page.lengths[at]) for at in article.body.nonzero()[0].tolist()},
        {place: body[place] / length for place, length in text.items() if length >= 30},
    )
    if page.selected or not len(names):  # The user has said what the body is.
        return article, sighting
    return _revised(article, template, places, is_template), sighting


def _revised(article, template, places, is_template):
    page, verdict = article.page, article.verdict
    scores = verdict.scores
    if article.options.algorithm == "learned":
        if P.get("again", 1) and is_template.any():
            from ..algorithms.learned import graph_of, load_model
            g = graph_of(page); keep = (~is_template).astype(np.float32)
            g.prose *= keep
            if P.get("again", 1) > 1: g.weight = np.where(is_template, np.minimum(g.weight, 15), g.weight).astype(np.float32)
            scores = load_model(article.options.model).predict(g)
        seen, total = np.array([template.places.get(place, (0, 0)) for place in places]).T
        lift = P["w"] * np.log((total + P["prior"] * .25) / (seen - total + P["prior"] * .25))
        p = np.clip(scores, 1e-4, 1 - 1e-4)
        scores = 1 / (1 + (1 - p) / p * np.exp(-lift * (page.lengths >= 30)))
        kept = scores >= verdict.threshold
    else:
        kept = verdict.kept
    kept = kept & ~is_template
    if page.lengths @ kept < min(100, page.lengths @ article.body):
        return article
    return Article(page, replace(verdict, scores=scores * ~is_template, kept=kept), article.options)


def _template_blocks(page: Page, counts: np.ndarray, pages: int, body: Mask) -> Mask:
    recurs = counts >= P["n"]
    own = (body & ~recurs).nonzero()[0]
    if not len(own):
        return recurs
    # Amid the body, subheadings, table heads, code and stock phrases recur by right.
    for at in recurs[own[0] : own[-1]].nonzero()[0] + own[0]:
        block = page.blocks[at]
        is_structure = block.is_code or block.element.tag in (*HEADINGS, "th", "td", "dt", "dd")
        recurs[at] = not body[at] or (not is_structure and counts[at] >= P["share"] * pages and len(block.text) > P["long"])
    return recurs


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
        if block.element.tag in ("h1", "h2") or (is_linked and (block.element.tag in HEADINGS or len(block.text) > 24)):
            last = crc32(block.text.encode())
    return titles
