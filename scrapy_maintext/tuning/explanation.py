"""Why each block was kept or dropped, in words and as a plot, and why each field has its value."""

from __future__ import annotations

from html import escape
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ..article import Article
from ..labels.labelled import is_same_value
from ..metadata.claims import Claim, ranked, weights_of
from ..metadata.values import CLAIMS, value_from
from .value_selectors import selectors_for

# The evidence that says where a value comes from, in a user's words.
_SOURCES = {
    "headline": "headline", "heading over body": "heading", "opening post": "first post", "by": "byline",
    "link": "link", "no link": "text", "published line": "date line", "bare line": "date line",
    "tab title": "<title>", "part of title": "part of a title", "in address": "address",
    **dict.fromkeys(("JSON-LD", "datePublished in JSON-LD", "dateCreated in JSON-LD"), "JSON-LD"),
    **dict.fromkeys(("microdata", "datePublished in microdata", "dateCreated in microdata"), "microdata"),
    **dict.fromkeys(("social title", "meta author", "other meta", "meta article:tag", "meta keywords"), "<meta>"),
    **dict.fromkeys(("datePublished in meta", "dateCreated in meta"), "<meta>"),
}  # fmt: skip
_MOST_CANDIDATES = 6
_WIDTH, _HEIGHT = 1100, 170
_LEFT, _RIGHT, _TOP, _BOTTOM = 36, 12, 30, 26
_KEPT, _DROPPED, _THRESHOLD = "#1a8f5a", "#9aa3ad", "#d9480f"


def verdicts(article: Article) -> list[str]:
    """For each block "kept", "dropped", "removed", or the role that leaves it out whatever its score."""
    page = article.page
    found = np.where(article.body, "kept", np.where(article.verdict.kept, "surplus", "dropped")).tolist()
    for at in page.set_apart:
        if not article.body[at]:
            found[at] = "headline" if at == page.headline else "caption"
    for at in article.removed.nonzero()[0].tolist():
        found[at] = "removed"
    return list(found)


class Candidate(NamedTuple):
    value: Any
    source: str
    score: float | None  # None for what the user has stated.
    selector: str | None  # One that gives the value on this page.
    is_chosen: bool


def candidates_for(article: Article, field: str) -> list[Candidate]:
    """The chosen one first. The page must have been kept whole."""
    sources, choice = article.sources, article.choice_of(field)
    selectors = article.options.selectors_of(field) or ()
    found = []
    if choice.is_stated:
        own = next((selector for selector in selectors if value_from(sources, field, [selector])), None)
        found.append(Candidate(choice.value, f"{field}_from", None, own, True))
    for score, claim in _ranked(article, field)[:_MOST_CANDIDATES]:
        selector = next(selectors_for(sources, field, claim.value), None)
        is_chosen = not choice.is_stated and is_same_value(field, claim.value, choice.value)
        found.append(Candidate(claim.value, _source_of(claim), score, selector, is_chosen))
    return sorted(found, key=lambda candidate: not candidate.is_chosen)


def source_of(article: Article, field: str) -> str | None:
    """Where its value comes from."""
    choice = article.choice_of(field)
    if choice.is_stated:
        return f"{field}_from"
    claims = (claim for _, claim in _ranked(article, field)) if choice.value else ()
    return next((_source_of(claim) for claim in claims if is_same_value(field, claim.value, choice.value)), None)


def _ranked(article: Article, field: str) -> list[tuple[float, Claim[Any]]]:
    return ranked(CLAIMS[field](article.sources), weights_of(article.sources.model, field))


def _source_of(claim: Claim[Any]) -> str:
    return ", ".join(dict.fromkeys(words for name, words in _SOURCES.items() if name in claim.evidence)) or "text"


def plot(article: Article) -> str:
    """An SVG of the score along the page, with the threshold and the kept region."""
    verdict, blocks = article.verdict, article.page.blocks
    if verdict.curve is not None and verdict.spans is not None:
        spans, axis = verdict.spans / len(verdict.curve), "position in the page's content-code vector"
    else:
        edges = np.append(0, np.sqrt(article.page.lengths).cumsum())
        spans, axis = (
            np.array([edges[:-1], edges[1:]]).T / max(edges[-1], 1),
            "blocks in page order; longer ones are wider",
        )
    lefts, rights = (_LEFT + spans * (_WIDTH - _LEFT - _RIGHT)).T.tolist()
    floor = _y(0)

    shapes = []
    for is_kept, run in groupby(
        (at for at in range(len(blocks)) if rights[at] > lefts[at]), lambda at: article.body[at]
    ):
        if is_kept:
            first, *rest = run
            shapes.append(_rect(lefts[first], rights[(rest or [first])[-1]], _TOP, f'fill="{_KEPT}" opacity=".14"'))
    if verdict.curve is not None:
        firsts = np.arange(0, len(verdict.curve), -(-len(verdict.curve) // _WIDTH))
        xs, peaks = np.linspace(_LEFT, _WIDTH - _RIGHT, len(firsts)), np.maximum.reduceat(verdict.curve, firsts)
        points = " ".join(f"{x:.1f},{_y(peak):.1f}" for x, peak in zip(xs.tolist(), peaks.tolist(), strict=True))
        shapes.append(f'<polyline points="{points}" fill="none" stroke="#28527a" stroke-width="1.3"/>')
    else:
        for at, block in enumerate(blocks):
            paint = f'fill="{_KEPT if article.body[at] else _DROPPED}" data-block="{at}"'
            hint = f"<title>{verdict.scores[at]:.2f} {escape(block.text[:80])}</title>"
            gap = min(1, (rights[at] - lefts[at]) / 5)
            shapes.append(_rect(lefts[at], rights[at] - gap, min(_y(verdict.scores[at]), floor - 1.5), paint, hint))

    line, right = _y(verdict.threshold), _WIDTH - _RIGHT
    ticks = "".join(f'<text x="{_LEFT - 6}" y="{_y(tick) + 4}" text-anchor="end">{tick}</text>' for tick in (0, 0.5, 1))
    name = "select" if article.page.is_selected else article.options.algorithm
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}"
font-family="sans-serif" font-size="12" fill="#4b5563">
<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>{"".join(shapes)}{ticks}
<path d="M{_LEFT} {_TOP}V{floor}H{right}" fill="none" stroke="{_DROPPED}"/>
<path d="M{_LEFT} {line:.1f}H{right}" stroke="{_THRESHOLD}" stroke-dasharray="6 4"/>
<text x="{_LEFT}" y="18"><tspan font-weight="bold">{escape(name)}</tspan>:
<tspan fill="{_KEPT}">{int(article.body.sum())} of {len(blocks)} blocks kept</tspan>,
<tspan fill="{_THRESHOLD}">threshold {verdict.threshold:g}</tspan></text>
<text x="{_WIDTH / 2}" y="{_HEIGHT - 8}" text-anchor="middle">{axis}</text>
</svg>
"""


def _y(score: float) -> float:
    return _TOP + (1 - min(max(float(score), 0), 1)) * (_HEIGHT - _TOP - _BOTTOM)


def _rect(left: float, right: float, top: float, paint: str, inner: str = "") -> str:
    box = f'x="{left:.1f}" y="{top:.1f}" width="{right - left:.2f}" height="{_y(0) - top:.1f}"'
    return f"<rect {box} {paint}>{inner}</rect>"
