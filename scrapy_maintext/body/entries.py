"""Entries: the parts of a page that repeat one structure, as posts and comments do, each with its writer and date."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypedDict

from ..metadata.post_lines import author_in
from ..page.page import Page
from ..page.subtrees import Element
from ..page.walk import Block
from ..render.outline import outline
from ..render.text import render_text
from ..structure.date_lines import Role, dates_of

_VARYING = re.compile(r"[-_]?\d[\da-f-]*")
_MOST_NAMES = 5
_LONGEST_NAME, _LONGEST_LINE, _MOST_LINES, _MOST_OWNERS = 50, 200, 25, 12


class Post(TypedDict):
    author: str | None
    published: str | None
    text: str


class Entry(NamedTuple):
    """An element, and the range of its blocks. Replies to it may lie within."""

    element: Element
    start: int
    end: int


def repeated_parts(boxes: Iterable[tuple[Element, str, int, int]]) -> dict[str, list[Entry]]:
    """*boxes* by what they have in common: their tag and one name or, with no name, their parent's."""
    groups = defaultdict(list)
    for element, label, start, end in boxes:
        keys = _keys(label)
        if not keys and (parent := element.getparent()) is not None:
            keys = (f"{parent.tag!s} {_VARYING.sub('', parent.get('class', '')[:_LONGEST_NAME])} > {label}",)
        for key in keys:
            groups[key].append(Entry(element, start, end))
    return groups


@lru_cache(maxsize=4096)
def _keys(label: str) -> tuple[str, ...]:
    tag, *names = label.split(maxsplit=_MOST_NAMES + 1)[: _MOST_NAMES + 1]
    return tuple({f"{tag} {_VARYING.sub('', name)}": None for name in names})


def own_ranges(entries: Sequence[Entry]) -> Iterator[tuple[Entry, int]]:
    """In page order, each entry with the end of its own blocks, which is where its first reply starts."""
    ordered = sorted(entries, key=lambda entry: (entry.start, -entry.end))
    for entry, following in zip(ordered, [*ordered[1:], None], strict=True):
        end = entry.end if following is None else min(entry.end, following.start)
        if end > entry.start:
            yield entry, end


def post_of(page: Page, text: Sequence[int], lines: Sequence[int], language: str | None) -> Post:
    """*text* and *lines* are indexes of blocks: what was written, and what stands around it."""
    lines = [at for at in lines if page.lengths[at] <= _LONGEST_LINE][:_MOST_LINES]
    blocks = [page.blocks[at] for at in text]
    return {
        "author": author_in([page.blocks[at] for at in lines]),
        "published": _date_in(page, lines, language),
        "text": render_text(outline(blocks, holders_of(blocks))),
    }


def holders_of(blocks: Sequence[Block]) -> set[Element]:
    """The nearest elements that hold all of *blocks*."""
    first, last = (
        {each.element, *islice(each.element.iterancestors(), _MOST_OWNERS)} for each in (blocks[0], blocks[-1])
    )
    return {each for each in first & last if each.tag != "blockquote"}


def _date_in(page: Page, lines: Sequence[int], language: str | None) -> str | None:
    shown = (each for at in lines for each in dates_of(page, at, language))
    days = (readings for readings, role in shown if role in (Role.PUBLISHED, Role.BARE))
    readings = next(days, [])
    return readings[0].isoformat() if len(readings) == 1 else None
