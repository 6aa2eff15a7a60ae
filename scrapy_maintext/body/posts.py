"""Which of a page's entries are its posts, and which blocks are another's than its writer's."""

from __future__ import annotations

from itertools import groupby

import numpy as np

from ..page.page import Mask, Page
from ..structure import Run, structure_of
from ..structure.entries import Entry
from ..structure.header import header_of

_LEAST_OPENING, _LEAST_STRAY = 25, 200  # Characters. Less body outside the entries is no post.
_LONGEST_FACT = 30


def posts_in(page: Page, body: Mask) -> list[Entry]:
    """The body, cut at its entries. An opening post that is built unlike its replies has the page's own header."""
    structure = structure_of(page)
    posts: list[Entry] = []
    for run in structure.runs:
        if run is structure.thread or not (run.is_teasers or run.is_aside):
            posts += [post for entry in run.entries if (post := _as_post(entry, body)).message]
    taken = {at for post in posts for at in post.blocks}
    first = min(taken, default=len(body))
    for is_taken, stretch in groupby(body.nonzero()[0].tolist(), taken.__contains__):
        blocks = list(stretch)
        is_opening = blocks[0] < first
        if not is_taken and page.lengths[blocks].sum() >= (_LEAST_OPENING if is_opening else _LEAST_STRAY):
            header = header_of(page, blocks) if is_opening else []
            lines = [at for at in header if at < first and not body[at]]
            posts.append(Entry(page.blocks[blocks[0]].element, blocks, blocks, lines))
    return sorted(posts, key=lambda post: post.message[0])


def _as_post(entry: Entry, body: Mask) -> Entry:
    lines = set(entry.lines)
    return Entry(entry.element, entry.blocks, [at for at in entry.blocks if body[at] and at not in lines], entry.lines)


def of_others(page: Page, body: Mask, is_thread: bool) -> Mask:
    """The blocks of every entry but the page's own: a thread's first post, or one with its headline.

    A list of the latest posts may hold this one too, and be the only place that shows its date.
    """
    found, own = np.zeros(len(body), bool), {page.headline, *body.nonzero()[0][:1].tolist()}
    headline = None if page.headline is None else page.blocks[page.headline].text
    for run in structure_of(page).runs:
        if run.is_teasers:
            own.update(at for at in run.blocks if page.blocks[at].text == headline)
        if (
            is_thread
            or run.is_teasers
            or run.is_called_comments
            or not (_is_in(body, page, run) or _are_facts(page, run))
        ):
            found[[at for entry in run.entries if own.isdisjoint(entry.blocks) for at in entry.blocks]] = True
    return found


def _are_facts(page: Page, run: Run) -> bool:
    """As in "Published: 3 May" and "Reading time: 5 min"."""
    return all(len(page.blocks[at].text) <= _LONGEST_FACT and not page.blocks[at].linked for at in run.blocks)


def _is_in(body: Mask, page: Page, run: Run) -> bool:
    lengths = page.lengths[run.messages]
    return bool(2 * (lengths @ body[run.messages]) > lengths.sum())
