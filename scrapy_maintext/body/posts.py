"""A thread's posts. The network tells where each message starts, and what lies between two messages is a header."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise, takewhile
from statistics import mean

from ..algorithms.learned.block_features import Floats
from ..page.page import Mask, Page
from ..page.subtrees import Element
from ..structure import structure_of
from ..structure.cues import WHEN
from ..structure.entries import Entry
from ..structure.layout import Place

# What speaks for a start is the network's belief, and this much more where an entry of the page's structure starts.
_OF_ENTRY = 0.4
_LEAST_AFTER_GAP, _LEAST_WITHOUT_GAP, _LEAST_FOR_FIRST = 0.35, 0.5, 0.1
_MOSTLY = 0.8
_LONGEST_HEADER, _LONGEST_FOOTER = 25, 8  # Blocks.


def posts_in(page: Page, body: Mask, openings: Floats) -> list[Entry]:
    """*openings* has for each block the probability that a message starts with it.

    A post that only shows a picture has no message. It is there so that its header is not taken for another's.
    """
    lines = {at for run in structure_of(page).voices for at in run.lines if openings[at] < _LEAST_WITHOUT_GAP}
    kept = [at for at in body.nonzero()[0].tolist() if at not in lines]
    starts = _starts(page, kept, openings)
    messages = [kept[start:end] for start, end in pairwise([*starts, len(kept)])]
    posts, taken = [], 0
    for number, message in enumerate(messages):
        lowest = messages[number - 1][-1] + 1 if number else 0
        limit = messages[number + 1][0] if number + 1 < len(messages) else len(body)
        element, start, end = _box_of(page, message, lowest, limit)
        for other in reversed(_wordless_before(page, element, taken)):
            blocks = list(range(*page.boxes.ranges[other]))
            posts.append(Entry(other, blocks, [], blocks))
            taken = blocks[-1] + 1
        if page.headline is not None and page.headline < message[0]:  # What stands over that is the page's own.
            taken = max(taken, min(start, page.headline))
        blocks = list(range(max(taken, message[0] - _LONGEST_HEADER), min(end, message[-1] + 1 + _LONGEST_FOOTER)))
        posts.append(Entry(element, blocks, message, [at for at in blocks if not body[at] or at in lines]))
        taken = end
    return posts


def _starts(page: Page, kept: list[int], openings: Floats) -> list[int]:
    """The places in *kept* at which a message starts. A thread has one template, so alike ones are judged together.

    A notice over the first post is in none.
    """
    of_entries = _starts_of_entries(page, kept)
    boxes = {bisect_left(kept, start): element for element, _, start, end in page.boxes if _holds(kept, start, end)}
    evidence, alike = [], defaultdict(list)
    for place, (before, at) in enumerate(pairwise([-1, *kept])):
        evidence.append(float(openings[before + 1 : at + 1].max()) + _OF_ENTRY * (at in of_entries))
        alike[at > before + 1, _look_of(page, boxes.get(place))].append(place)
    starts = []
    for (has_gap, _), places in alike.items():
        if mean(evidence[each] for each in places) > (_LEAST_AFTER_GAP if has_gap else _LEAST_WITHOUT_GAP):
            starts += places
    first = min(starts, default=len(kept))
    likeliest = max(range(first), key=evidence.__getitem__, default=None)
    if likeliest is not None and (not starts or evidence[likeliest] > _LEAST_FOR_FIRST):
        starts.append(likeliest if starts else 0)
    return sorted(starts)


def _holds(kept: list[int], start: int, end: int) -> bool:
    return bisect_left(kept, start) < bisect_left(kept, end)


def _look_of(page: Page, box: Element | None) -> Hashable:
    return None if box is None else (str(box.tag), structure_of(page).layout.names(box)[:1])


def _starts_of_entries(page: Page, kept: list[int]) -> set[int]:
    is_kept = set(kept).__contains__
    return {next(filter(is_kept, entry.blocks), -1) for run in structure_of(page).voices for entry in run.entries}


def _box_of(page: Page, message: list[int], lowest: int, limit: int) -> tuple[Element, int, int]:
    """The largest element around the message that holds no other, and the range of their blocks.

    Where messages stand side by side in one element, it is that of the first block.
    """
    first = page.blocks[message[0]].element
    box = first, message[0], message[-1] + 1
    for element in (first, *first.iterancestors()):
        start, end = page.boxes.ranges.get(element, box[1:])
        if start < lowest or end > limit:
            break
        box = element, start, max(end, message[-1] + 1)
        if _wordless_before(page, element, lowest):
            break
    return box


def _wordless_before(page: Page, box: Element, lowest: int) -> list[Element]:
    """The dated boxes like it that stand between it and the block *lowest*, the nearest first."""
    structure, ranges = structure_of(page), page.boxes.ranges
    shown = (each for each in box.itersiblings(preceding=True) if each in ranges)
    between = takewhile(lambda each: ranges[each][0] >= lowest, shown)
    alike = [each for each in between if box in ranges and _look_of(page, each) == _look_of(page, box)]
    if not alike or box.tag == "td":  # The cell before a message is its writer's profile.
        return []
    place = structure.layout.place
    own = set(map(place, range(*ranges[box])))
    dated = next((place(at) for at in range(*ranges[box]) if structure.cue_at(at) & WHEN), None)

    def is_post(places: list[Place]) -> bool:
        return len(own) > 1 and dated in places and sum(each in own for each in places) >= _MOSTLY * len(places)

    return [each for each in alike if is_post([place(at) for at in range(*ranges[each])])]
