"""The page's own header: the lines by its headline and at the ends of its body, where a byline stands."""

from __future__ import annotations

from itertools import islice

from ..page.page import Page

# In blocks.
_BEFORE_HEADLINE, _AFTER_HEADLINE, _BEFORE_BODY, _AFTER_BODY = 4, 25, 3, 9
_CLOSING = 2  # A byline may be taken for a part of the body.
_WIDE_BEFORE, _WIDE_AFTER = 10, 30
_PROSE_LENGTH = 150


def header_of(page: Page, body: list[int]) -> list[int]:
    """The likeliest first. Some of them may be of an entry."""
    if page.headline is None and not body:
        return []
    anchor = body[0] - 1 if page.headline is None else page.headline
    prose = list(islice((at for at in body if at > anchor and page.lengths[at] > _PROSE_LENGTH), 2))
    stop = min(anchor + _AFTER_HEADLINE, prose[-1] if prose else len(page.blocks))
    lines = [*range(anchor + 1, stop), *range(anchor - 1, anchor - _BEFORE_HEADLINE - 1, -1)]
    if body:
        lines += [*range(body[0] - _BEFORE_BODY, body[0]), *body[-_CLOSING:], *range(body[-1], body[-1] + _AFTER_BODY)]
    return [at for at in dict.fromkeys(lines) if 0 <= at < len(page.blocks) and at not in page.set_apart]


def wide_header_of(page: Page, body: list[int]) -> list[int]:
    lines = header_of(page, body)
    if page.headline is not None:
        lines += range(max(page.headline - _WIDE_BEFORE, 0), page.headline)
    if body:
        lines += range(body[-1], min(body[-1] + _WIDE_AFTER, len(page.blocks)))
    return [at for at in dict.fromkeys(lines) if at not in page.set_apart]
