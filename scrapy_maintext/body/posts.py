"""A thread's body, cut into its posts."""

from __future__ import annotations

from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np
from lxml import etree

from ..metadata.post_lines import signatures, written_in
from ..page.page import Mask, Page
from ..page.subtrees import Element
from ..page.walk import Block
from ..render.outline import implied
from .entries import Entry, Post, holders_of, own_ranges, post_of, repeated_parts

_LEAST_COVERAGE = 0.3  # Of the body. The opening post may be set otherwise, and be most of it.
_LEAST_STRAY, _LEAST_OPENING = 200, 25  # Characters. Less text outside the posts' elements is no post.
_HEADER_LINES, _FOOTER_LINES = 15, 6


class Placed(NamedTuple):
    post: Post
    blocks: list[int]


def posts_of(page: Page, body: Mask, language: str | None) -> list[Placed]:
    parts = _parts(page, body)
    posts = []
    for at, blocks in enumerate(parts):
        earlier = parts[at - 1][-1] + 1 if at else 0
        later = parts[at + 1][0] if at + 1 < len(parts) else len(body)
        start, end = _frame(page, blocks, earlier, later)
        header = range(max(start, blocks[0] - _HEADER_LINES), blocks[0])
        footer = range(blocks[-1] + 1, min(end, blocks[-1] + 1 + _FOOTER_LINES))
        lines = [each for each in (*header, *footer) if each != page.headline]
        posts.append(Placed(post_of(page, blocks, lines, language), blocks))
    return posts


def with_headers(page: Page, parts: list[Block | Element], posts: list[Placed]) -> list[Block | Element]:
    """*parts* with each post's author and date before it. Where it has neither, a rule parts it from the last."""
    headers = {
        id(page.blocks[blocks[0]]): " · ".join(filter(None, (post["author"], post["published"])))
        for post, blocks in posts
    }
    found: list[Block | Element] = []
    for part in parts:
        if header := headers.get(id(part)):
            found.append(implied(header))
        elif header is not None and found:
            found.append(etree.Element("hr"))
        found.append(part)
    return found


def holders_of_posts(page: Page, posts: list[Placed]) -> set[Element]:
    return {each for _, blocks in posts for each in holders_of([page.blocks[blocks[0]], page.blocks[blocks[-1]]])}


def _parts(page: Page, body: Mask) -> list[list[int]]:
    """The blocks of each post, from the first that its writer wrote to the last."""
    body = body & ~signatures(page, body)
    written = written_in(page, body)
    numbers = np.full(len(body), -1)
    for number, (entry, end) in enumerate(own_ranges(_messages(page, written))):
        numbers[entry.start : end] = number
    runs = [(number, list(run)) for number, run in groupby(written.nonzero()[0].tolist(), numbers.__getitem__)]
    return [
        [each for each in range(blocks[0], blocks[-1] + 1) if body[each]]
        for at, (number, blocks) in enumerate(runs)
        if number >= 0 or page.lengths[blocks].sum() >= (_LEAST_STRAY if at else _LEAST_OPENING)
    ]


def _messages(page: Page, body: Mask) -> list[Entry]:
    """The repeated elements that best cut the body: they hold all of it, and a header parts each from the last."""
    text_before = list(accumulate((page.lengths * body).tolist(), initial=0))
    kept_before = [0, *body.cumsum().tolist()]
    kept = body.nonzero()[0].tolist()
    all_text = list(accumulate(page.lengths.tolist(), initial=0))

    def merit(entries: list[Entry]) -> tuple[float, float]:
        ranges = [
            (entry.start, end) for entry, end in own_ranges(entries) if kept_before[end] > kept_before[entry.start]
        ]
        text = sum(text_before[end] - text_before[start] for start, end in ranges)
        if text < _LEAST_COVERAGE * text_before[-1]:
            return 0, 0
        firsts = [kept_before[start] for start, _ in ranges]
        parted = sum(rank == 0 or kept[rank] - kept[rank - 1] > 1 for rank in firsts)
        purity = text / sum(all_text[end] - all_text[start] for start, end in ranges)
        return round(parted**2 / len(ranges) * text / text_before[-1], 1), purity

    boxes = (box for box in page.boxes if kept_before[box[3]] > kept_before[box[2]])
    return max(repeated_parts(boxes).values(), key=merit, default=[])


def _frame(page: Page, blocks: list[int], earlier: int, later: int) -> tuple[int, int]:
    """The range of the largest element around a post that holds no earlier one, with its header if it has none."""
    start, end = blocks[0], blocks[-1] + 1
    for ancestor in page.blocks[start].element.iterancestors():
        first, last = page.boxes.ranges.get(ancestor, (start, end))
        has_header = start < blocks[0]
        if first < earlier or (last > later and has_header):
            break
        start, end = first, max(end, last)
    if end > later:  # Replies lie within, and what follows the text is theirs.
        end = blocks[-1] + 1
    return start if start < blocks[0] else earlier, end
