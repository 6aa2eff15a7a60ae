"""Who wrote a post or a comment, and when."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..page.elements import HEADINGS
from ..page.page import Page
from ..page.walk import Block
from ..structure import structure_of
from ..structure.cues import GAP, LONGEST_LINE, WHEN, as_name, credited_name, marked_name, stated_name
from ..structure.entries import Entry
from .date_lines import Role, dates_of

Byline = tuple[str | None, str | None]  # An author and a date.

_OF_WRITING = Role.PUBLISHED, Role.BARE
_NAME_AND_DATE = 2
_POST_NUMBER = re.compile(r"\s*#\d+\s*")
_NUMBER = re.compile(r"(?<![\w-])\d")  # A name may end in one.
_MOST_LINES, _REACH, _MOST_WORDS = 25, 8, 4


def byline_of(page: Page, entry: Entry, language: str | None) -> Byline:
    """Its author and its date. Of several names, the writer's is the one beside that date, and not an editor's."""
    structure = structure_of(page)
    lines = [at for at in entry.lines if page.lengths[at] <= LONGEST_LINE and not is_subject(page, at)][:_MOST_LINES]
    shown = [
        (at, each)
        for at in lines
        for each, role in dates_of(page, at, language, is_header=bool(structure.cues[at] & WHEN))
        if role in _OF_WRITING
    ]
    dated, readings = shown[0] if shown else (None, [])
    if dated is not None:
        beside = set(structure.layout.around(dated, _REACH))
        lines.sort(key=lambda at: -len(beside.intersection(structure.layout.around(at, _REACH))))
    dated_lines = [at for at in lines if structure.cues[at] & WHEN]
    author = next(filter(None, _names(page, lines, dated_lines)), None)
    return author, readings[0].isoformat() if len(readings) == 1 else None


def is_subject(page: Page, at: int) -> bool:
    """A thread's title may hold a date, or read like a name."""
    block = page.blocks[at]
    is_in_title = block.tag in HEADINGS and any(block.text.removeprefix("Re: ") in title for title in page.titles)
    return at == page.headline or (is_in_title and not marked_name(block))


def _names(page: Page, lines: list[int], dated_lines: list[int]) -> Iterator[str | None]:
    """The surest first."""
    blocks = page.blocks
    yield from (credited_name(blocks[at], blocks[at + 1] if at + 1 in lines else None) for at in sorted(lines))
    for find in marked_name, stated_name, _set_off_name:
        yield from (find(page.blocks[at]) for at in lines)
    for at in dated_lines:  # What stands at an end of a date line, and is set apart from the date, is a name.
        parts = [part for piece in page.blocks[at].pieces for part in GAP.split(piece) if any(map(str.isalnum, part))]
        if len(parts) > 1:
            parts = parts[1:] if _POST_NUMBER.fullmatch(parts[0]) else parts
            ends = parts if len(parts) == _NAME_AND_DATE else parts[:1]
            yield from (as_name(each.strip().removesuffix(" on")) for each in ends if not _NUMBER.search(each))
    if lines and (first := page.blocks[min(lines)]).text.count(" ") < _MOST_WORDS:
        is_set_off = "avatar" in first.label or first.tag in HEADINGS
        yield as_name(first.text) if is_set_off or min(lines) + 1 in dated_lines else None


def _set_off_name(line: Block) -> str | None:
    """With nothing to mark it, a name is in bold or links to another site."""
    for piece, owner in zip(line.pieces, line.owners, strict=True):
        if any(map(str.isalpha, piece)):
            is_set_off = owner.tag in ("b", "strong") or "nofollow" in owner.get("rel", "")
            return as_name(piece) if is_set_off and not piece.rstrip().endswith((":", "：")) else None
    return None
