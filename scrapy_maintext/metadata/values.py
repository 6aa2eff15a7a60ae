"""The title, the authors, the date and the tags: as the user states them, or else as the ranker chooses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import Any

from ..options import Options
from . import authors, dates, title, topics
from .claims import Choice, Claim, best, weights_of
from .post_headers import stated_in_post
from .sources import Sources
from .stated import stated_value

CLAIMS: dict[str, Callable[[Sources], list[Claim[Any]]]] = {
    "title": title.title_claims,
    "authors": authors.author_claims,
    "published": dates.date_claims,
    "tags": topics.tag_claims,
    "category": topics.category_claims,
}
_BY_HEADLINE: dict[str, Callable[[Sources], list[Claim[Any]]]] = {
    "authors": lambda sources: authors.author_claims(sources, authors.likely_lines(sources)),
    "published": lambda sources: dates.date_claims(sources, list(filterfalse(sources.is_amid_body, sources.over_text))),
}
_SURE = 0.05  # A doubt.


def choice_of(sources: Sources, field: str, options: Options) -> Choice[Any]:
    selectors = options.selectors_of(field)
    if selectors and (value := value_from(sources, field, selectors)):
        return Choice(value, is_stated=True)
    return guess(sources, field) if options.may_guess(field) else Choice(None, is_stated=True)


def guess(sources: Sources, field: str) -> Choice[Any]:
    """Most bylines stand by the headline. Where the ranker is sure of one there, the other lines are not read."""
    weights = weights_of(sources.model, field)
    if field in _BY_HEADLINE and not sources.may_have_entries:
        early = best(field, _BY_HEADLINE[field](sources), weights)
        if early.value and early.doubt < _SURE:
            return early
    return best(field, CLAIMS[field](sources), weights)


def value_from(sources: Sources, field: str, selectors: Sequence[str]) -> Any:
    """None if they give none. A thread's author and date are those of its first post."""
    return _of_opening_post(sources, field, selectors) or stated_value(sources, field, selectors)


def _of_opening_post(sources: Sources, field: str, selectors: Sequence[str]) -> Any:
    if field not in ("authors", "published") or not (sources.is_thread and sources.posts):
        return None
    value = stated_in_post(sources, sources.posts[0], field, selectors)
    return [value] if value and field == "authors" else value
