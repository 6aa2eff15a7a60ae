"""Of several addresses with one article, which gives it. The others are its copies."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from ..documents import MARKDOWN_SUFFIXES, suffix_of
from .addresses import key_of
from .versions import Version


class Claim(NamedTuple):
    url: str
    version: Version
    is_fixed: bool = False  # The user has the article from here, and this run cannot take that back.
    has_more: bool = False  # The article is one of the pages of its story.
    is_kept: bool = False  # The output has the article at this address,
    is_known: bool = False  # or at least some article.


class _Strength(NamedTuple):
    """The weightiest first."""

    is_own_page: bool
    is_fixed: bool
    has_more: bool
    is_canonical: bool
    is_kept: bool
    is_known: bool
    is_web_page: bool
    shortness: int


def best_of(claims: Collection[Claim]) -> Claim:
    canonical = {key_of(claim.version.canonical) for claim in claims if claim.version.canonical}

    def strength_of(claim: Claim) -> _Strength:
        return _Strength(
            is_own_page=not claim.version.is_borrowed,
            is_fixed=claim.is_fixed,
            has_more=claim.has_more,
            is_canonical=key_of(claim.url) in canonical,
            is_kept=claim.is_kept,
            is_known=claim.is_known,
            is_web_page=not is_markdown(claim.url),
            shortness=-len(key_of(claim.url)),
        )

    return max(sorted(claims, key=lambda claim: key_of(claim.url)), key=strength_of)


def is_markdown(url: str) -> bool:
    return suffix_of(url) in MARKDOWN_SUFFIXES
