"""A body's footnotes: the markers in its text, and the notes that they lead to.

GitHub hides a note that has no marker. So only a pair counts, and anything else stays a link and a paragraph.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from ..page.characters import one_line
from ..page.elements import HEADINGS
from ..page.page import Mask, Page
from ..page.subtrees import Element, opening_text
from ..page.urls import leads_here
from ..page.walk import Block

_LINKS_TO_PLACES = etree.XPath("/descendant::a[contains(@href, '#')]")
_NAMES = etree.XPath("/descendant::*/@id | /descendant::a/@name")
_LABEL = r"[\[(]?(\w{1,4}|[*†‡]{1,3})[\]).:]?"
_MARKER = re.compile(_LABEL)
_OPENING = re.compile(rf"\s*{_LABEL}[.:]?(?:\s+|$|(?<=[\])]))")
_MARKER_NAME = re.compile(r"note-?(?:ref|anchor)", re.IGNORECASE)
_MOST_BLOCKS = 20  # Of a note.


class Footnotes(NamedTuple):
    markers: dict[Element, str]  # Each link with its label, which no other note has.
    notes: dict[Element, str]
    shortened: dict[int, Block | None]  # By its id, each block that opens with a note's number, without that.

    def prefixed(self, prefix: str) -> Footnotes:
        markers, notes = (
            {each: prefix + label for each, label in labels.items()} for labels in (self.markers, self.notes)
        )
        return Footnotes(markers, notes, self.shortened)


def footnotes_of(page: Page, body: Mask) -> Footnotes:
    found = Footnotes({}, {}, {})
    pairs = list(_pairs(page, body))
    notes = {note for _, _, note, _ in pairs}
    spare = map(str, count(len(notes) + 1))
    labels: set[str] = set()
    for link, shown, note, first in pairs:
        if not notes.isdisjoint(note.iterancestors()):
            continue
        if note not in found.notes:
            label = shown.lower() if shown.isalnum() else next(spare)
            while label in labels:
                label = next(spare)
            labels.add(label)
            found.notes[note] = label
            if size := _label_size(first, shown):
                found.shortened[id(first)] = _without_start(first, size)
        found.markers[link] = found.notes[note]
    return found


def _pairs(page: Page, body: Mask) -> Iterator[tuple[Element, str, Element, Block]]:
    """Each marker with what it shows, its note, and the block that has the note's number or else opens it."""
    if not (markers := {link: shown for link in _LINKS_TO_PLACES(page.tree.root) if (shown := _shown_by(link, page))}):
        return
    by_name = {str(name): name.getparent() for name in reversed(_NAMES(page.tree.root))}
    targets = {link: by_name.get(unquote(link.get("href", "").partition("#")[2])) for link in markers}
    holders = {link: _holder_of(target, page) for link, target in targets.items() if target is not None}
    # Notes that share a paragraph cannot be told apart in Markdown.
    sharing = Counter(holder for holder, _ in {(holder, markers[link]) for link, holder in holders.items()})
    for at in body.nonzero()[0].tolist():
        for link in _links_in(page.blocks[at]):
            is_alone = link in holders and sharing[holders[link]] == 1
            if is_alone and (found := _note_in(holders[link], markers[link], at, page, body)):
                yield link, markers[link], *found


def _holder_of(target: Element, page: Page) -> Element:
    return next((each for each in (target, *target.iterancestors()) if each in page.boxes.ranges), page.tree.root)


def _shown_by(link: Element, page: Page) -> str | None:
    """The number or sign of a link that is set as a marker. "See step 3" has none."""
    text, parent, reference = opening_text(link).strip(), link.getparent(), link.get("href", "")
    if not (marker := _MARKER.fullmatch(text)):
        return None
    is_raised = link.find("sup") is not None or (parent is not None and parent.tag == "sup")
    is_marked = is_raised or text.startswith("[") or _MARKER_NAME.search(f"{link.get('class')} {link.get('role')}")
    is_own = reference.startswith("#") or leads_here(reference, page.base, page.url)
    return marker[1] if is_marked and is_own else None


def _links_in(block: Block) -> Iterator[Element]:
    for owner in dict.fromkeys(block.owners) if block.inlines else ():
        parent = owner.getparent()
        yield parent if parent is not None and parent.tag == "a" else owner


def _note_in(note: Element, shown: str, marker_at: int, page: Page, body: Mask) -> tuple[Element, Block] | None:
    ranges = page.boxes.ranges
    start, end = ranges.get(note, (0, 0))
    if start <= marker_at:  # It is the way back from a note.
        return None
    first = page.blocks[start]
    label_size = _label_size(first, shown)
    is_number_alone = bool(label_size) and not _without_start(first, label_size)
    if end == start + 1 and is_number_alone:
        following = note.getnext()
        if following is None or following not in ranges:
            return None
        note, end = following, ranges[following][1]
    blocks = page.blocks[start:end] if end - start <= _MOST_BLOCKS else []
    has_text = body[start + 1 if is_number_alone else start : end].any()
    is_note = blocks and has_text and all(each.tag not in HEADINGS for each in blocks)
    return (note, first) if is_note and (label_size or note.tag == "li") and note.tag not in ("td", "tr") else None


def _label_size(block: Block, shown: str) -> int:
    """How much of its source is the note's number. A numbered list's item may just start with that word."""
    source = "".join(block.pieces)
    if opening := _OPENING.match(source):
        is_bare = source[: opening.end()].strip().isalnum() and block.owners[0] is block.element
        is_listed = is_bare and next(block.element.iterancestors("ol"), None) is not None
        return opening.end() if opening[1] == shown and not is_listed else 0
    return len(block.pieces[0]) if block.pieces[0].strip() == shown else 0


def _without_start(block: Block, size: int) -> Block | None:
    runs: list[object] = []
    text = one_line("".join(block.pieces)[size:])
    for piece, owner in zip(block.pieces, block.owners, strict=True):
        if size <= 0 or piece[size:]:
            runs += piece[max(size, 0) :], owner
        size -= len(piece)
    return replace(block, text=text, runs=runs) if text else None
