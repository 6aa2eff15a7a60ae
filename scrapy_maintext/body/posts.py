"""Cut a thread into posts.

1. The network gives each block an *opening*: the probability that a message starts with it.
2. The body is cut into messages at the likely starts. A thread has one template, so alike starts are judged together.
3. Each message grows to the largest element that holds no other message. That is its post's *box*.
4. The post is the message with the rest of its box, and with whatever stands between that box and the post before.
   The nearest of those other blocks are its `lines`, where its writer and its date are looked for.

A block is named by its index in `page.blocks`, often called *at*. A *position* is an index in the list of the body's
blocks. `page.boxes` has each element's range of blocks, and a range leaves out its end.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise, takewhile
from statistics import mean
from typing import NamedTuple

from ..algorithms.learned.block_features import Floats
from ..page.page import Mask, Page
from ..page.subtrees import Element
from ..structure import structure_of
from ..structure.cues import WHEN
from ..structure.entries import Entry

# The evidence for a start is its opening, plus this where the page's repeated markup starts an entry there too.
_BONUS_OF_ENTRY = 0.4
# The evidence that a start needs. There is a gap where something that is no body, such as a header, stands before it.
_LEAST_AFTER_GAP, _LEAST_WITHOUT_GAP = 0.35, 0.5
_LEAST_FOR_OPENING_POST = 0.1  # It is often built unlike the replies, so no similar start supports it.
_LIKELY_OPENING = 0.5
_LEAST_SHARED_PLACES = 0.8
_LONGEST_HEADER, _LONGEST_FOOTER = 25, 8  # Blocks.


class _Box(NamedTuple):
    element: Element
    start: int
    end: int


def posts_in(page: Page, body: Mask, openings: Floats) -> list[Entry]:
    """The posts in the page's order.

    A post that only shows a picture has no message. It is listed so that its header is not taken for the next post's.
    """
    header_lines = _header_lines(page, openings)
    messages = _messages(page, [at for at in body.nonzero()[0].tolist() if at not in header_lines], openings)
    posts = []
    first_free = 0  # The first block that no earlier post has taken.
    for number, message in enumerate(messages):
        end_of_previous = messages[number - 1][-1] + 1 if number else 0
        start_of_next = messages[number + 1][0] if number + 1 < len(messages) else len(body)
        box = _box_around(page, message, end_of_previous, start_of_next)
        for element in reversed(_wordless_posts_before(page, box.element, first_free)):
            blocks = list(range(*page.boxes.ranges[element]))
            posts.append(Entry(element, blocks, message=[], lines=blocks))
            first_free = blocks[-1] + 1
        if page.headline is not None and page.headline < message[0]:
            # Blocks before both the headline and the box are the site's header, and no post's.
            first_free = max(first_free, min(box.start, page.headline))
        start = max(first_free, message[0] - _LONGEST_HEADER)
        end = min(box.end, message[-1] + 1 + _LONGEST_FOOTER)
        lines = [at for at in range(start, end) if not body[at] or at in header_lines]
        posts.append(Entry(box.element, list(range(start, end)), message, lines))
        first_free = box.end
    return posts


def _header_lines(page: Page, openings: Floats) -> set[int]:
    """Blocks that the repeated markup shows to be headers or controls, unless the network sees a message start there.

    They are no message, even if they are in the body. *Voices* are the runs of posts or comments, as against teasers.
    """
    return {at for run in structure_of(page).voices for at in run.lines if openings[at] < _LIKELY_OPENING}


def _messages(page: Page, body_blocks: list[int], openings: Floats) -> list[list[int]]:
    """Cut the *body_blocks* into messages. Blocks before the first start, such as a notice, are in none."""
    if not body_blocks:
        return []
    evidence = _evidence_of_starts(page, body_blocks, openings)
    starts = _starts_by_group(page, body_blocks, evidence)
    if not starts:
        return [body_blocks]
    likeliest_earlier = max(range(starts[0]), key=evidence.__getitem__, default=None)
    if likeliest_earlier is not None and evidence[likeliest_earlier] > _LEAST_FOR_OPENING_POST:
        starts.insert(0, likeliest_earlier)
    return [body_blocks[start:end] for start, end in pairwise([*starts, len(body_blocks)])]


def _evidence_of_starts(page: Page, body_blocks: list[int], openings: Floats) -> list[float]:
    """For each of the *body_blocks*. An opening in the gap before a block counts for that block."""
    is_text = set(body_blocks).__contains__
    entries = (entry for run in structure_of(page).voices for entry in run.entries)
    starts_of_entries = {next(filter(is_text, entry.blocks), None) for entry in entries}
    evidence = []
    for previous, at in pairwise([-1, *body_blocks]):
        bonus = _BONUS_OF_ENTRY if at in starts_of_entries else 0
        evidence.append(float(openings[previous + 1 : at + 1].max()) + bonus)
    return evidence


def _starts_by_group(page: Page, body_blocks: list[int], evidence: list[float]) -> list[int]:
    """The positions in *body_blocks* that start a message. Blocks that open alike elements all do so, or none does."""
    opened_at = {}  # By position, the outermost element that starts there: it comes later, and overwrites inner ones.
    for element, _, start, end in page.boxes:
        position = bisect_left(body_blocks, start)
        if position < bisect_left(body_blocks, end):
            opened_at[position] = element
    groups = defaultdict(list)
    for position, (previous, at) in enumerate(pairwise([-1, *body_blocks])):
        has_gap = at > previous + 1
        groups[has_gap, _look_of(page, opened_at.get(position))].append(position)
    starts = []
    for (has_gap, _), positions in groups.items():
        needed = _LEAST_AFTER_GAP if has_gap else _LEAST_WITHOUT_GAP
        if mean(evidence[position] for position in positions) > needed:
            starts += positions
    return sorted(starts)


def _look_of(page: Page, element: Element | None) -> Hashable:
    """Its tag and its first class name. Elements with the same look count as alike."""
    return None if element is None else (str(element.tag), structure_of(page).layout.names(element)[:1])


def _box_around(page: Page, message: list[int], end_of_previous: int, start_of_next: int) -> _Box:
    """Go up from the message's first block, for as long as the element holds no other post.

    The box always reaches the message's end, even where several messages stand side by side in one element.
    """
    first, end_of_message = page.blocks[message[0]].element, message[-1] + 1
    box = _Box(first, message[0], end_of_message)
    for element in (first, *first.iterancestors()):
        start, end = page.boxes.ranges.get(element, (box.start, box.end))
        if start < end_of_previous or end > start_of_next:
            break
        box = _Box(element, start, max(end, end_of_message))
        if _wordless_posts_before(page, element, end_of_previous):  # Its parent would hold those too.
            break
    return box


def _wordless_posts_before(page: Page, post: Element, first_free: int) -> list[Element]:
    """The earlier siblings of *post*, from the block *first_free* on, that are built as it is. The nearest is first."""
    ranges = page.boxes.ranges
    if post not in ranges or post.tag == "td":  # The cell before a message is its writer's profile.
        return []
    with_text = (sibling for sibling in post.itersiblings(preceding=True) if sibling in ranges)
    free = takewhile(lambda sibling: ranges[sibling][0] >= first_free, with_text)
    alike = [sibling for sibling in free if _look_of(page, sibling) == _look_of(page, post)]
    return _siblings_with_same_header(page, post, alike) if alike else []


def _siblings_with_same_header(page: Page, post: Element, siblings: list[Element]) -> list[Element]:
    """A block's *place* is the tags and class names just around it.

    A sibling must have a block at the place of the date in *post*, and nearly all its blocks at places that *post* has.
    """
    structure, ranges = structure_of(page), page.boxes.ranges
    place_of, own_blocks = structure.layout.place, range(*ranges[post])
    own_places = set(map(place_of, own_blocks))
    place_of_date = next((place_of(at) for at in own_blocks if structure.cue_at(at) & WHEN), None)
    if len(own_places) == 1:  # The post is only a message, with no header to compare.
        return []
    found = []
    for sibling in siblings:
        places = [place_of(at) for at in range(*ranges[sibling])]
        shared = sum(place in own_places for place in places)
        if place_of_date in places and shared >= _LEAST_SHARED_PLACES * len(places):
            found.append(sibling)
    return found
