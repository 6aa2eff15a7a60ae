"""A site's pages as tuning sees them: each with its article, and with its label if it has one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..article import Article, article_of
from ..errors import MainTextError
from ..labels.labelled import LabelledPage, overlap_scores, shingles, tokens
from ..options import Options
from ..read import read_page
from .snippet import as_literal

LEAST_STORIES = 2  # What was clicked on one page may be that page's own.
_COPY, _LEAST_COPY = 0.9, 20  # The F1 of two bodies against each other, and their words.
_EXCERPT = 50


class Advice(NamedTuple):
    text: str
    url: str | None = None  # The page to look at.

    def __str__(self) -> str:
        return f"{self.text} See {self.url}" if self.url else self.text


@dataclass(frozen=True, eq=False)
class TunedPage:
    label: LabelledPage
    article: Article
    story: int  # Copies of one story have the same.

    @property
    def url(self) -> str:
        return self.label.url


def article_for(page: LabelledPage, options: Options) -> Article:
    try:
        return article_of(read_page(page.html, page.url, options, keeps_whole=True), options)
    except MainTextError as error:
        raise MainTextError(f"{page.url}: {error}") from None


def with_stories(labels: Sequence[LabelledPage], articles: Sequence[Article]) -> list[TunedPage]:
    """Each labelled page gets the first that has its story. A copy would only confirm its original."""
    texts = (
        label.text or " ".join(label.wanted) or article.text for label, article in zip(labels, articles, strict=True)
    )
    bodies = [shingles(tokens(text)) if label.has_label else None for label, text in zip(labels, texts, strict=True)]

    def are_copies(one: int, other: int) -> bool:
        first, second = bodies[one], bodies[other]
        if labels[one].html == labels[other].html:
            return True
        return bool(first and second and first.total() >= _LEAST_COPY and overlap_scores(first, second)[0] >= _COPY)

    stories = [next(other for other in range(at + 1) if are_copies(at, other)) for at in range(len(labels))]
    return list(map(TunedPage, labels, articles, stories))


def are_enough(pages: Sequence[TunedPage]) -> bool:
    return len({page.story for page in pages}) >= LEAST_STORIES


def excerpt(value: str | list[str] | None) -> str:
    text = ", ".join(value) if isinstance(value, list) else value
    return as_literal(text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…") if text else "none"
