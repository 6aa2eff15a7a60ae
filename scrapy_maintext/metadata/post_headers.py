"""A post's author and date, where the user has said where they stand."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from copy import deepcopy

from ..options import Options
from ..page.selectors import evaluated, gives_string
from ..page.whole import Match
from ..structure.entries import Entry
from .bylines import Byline, post_headers
from .sources import Sources
from .stated import date_in, member_in


def header_of_post(sources: Sources, post: Entry, options: Options) -> Byline:
    author, published = post_headers(sources).byline_of(post)
    return Byline(
        _chosen(sources, post, "authors", options, author), _chosen(sources, post, "published", options, published)
    )


def _chosen(sources: Sources, post: Entry, field: str, options: Options, guess: str | None) -> str | None:
    stated = stated_in_post(sources, post, field, options.selectors_of(field) or ())
    return stated or (guess if options.may_guess(field) else None)


def stated_in_post(sources: Sources, post: Entry, field: str, selectors: Sequence[str]) -> str | None:
    for selector in selectors:
        if gives_string(selector):
            matches = _strings_in(sources, post, selector)
        else:
            matches = _by_post(sources, selector).get(post.blocks[0], [])
        value = (
            member_in(matches, sources.spoken) if field == "authors" else date_in(sources.page, matches, sources.spoken)
        )
        if value:
            return value
    return None


def _strings_in(sources: Sources, post: Entry, selector: str) -> list[Match]:
    """A string has no place in the page, so the post is taken for the whole page."""
    matches = map(sources.page.matcher.match_of, evaluated(selector, deepcopy(post.element)))
    return [match for match in matches if match.text]


def _by_post(sources: Sources, selector: str) -> dict[int, list[Match]]:
    """By the first block of each post. What stands between two posts is the header of the second."""

    def grouped() -> dict[int, list[Match]]:
        ends = [post.blocks[-1] for post in sources.posts]
        owners = {at: post.blocks[0] for post in sources.posts for at in _own_blocks(sources, post)}
        within: dict[int, list[Match]] = {}
        before: dict[int, list[Match]] = {}
        for match in sources.page.matcher.matches(selector):
            if match.at in owners:
                within.setdefault(owners[match.at], []).append(match)
            elif match.at is not None and (following := bisect_left(ends, match.at)) < len(ends):
                before.setdefault(sources.posts[following].blocks[0], []).insert(0, match)  # The nearest first.
        return before | within

    return sources.once((_by_post, selector), grouped)


def _own_blocks(sources: Sources, post: Entry) -> list[int]:
    start, end = sources.page.boxes.ranges.get(post.element, (0, 0))
    return [*post.message, *(at for at in post.lines if start <= at < end)]
