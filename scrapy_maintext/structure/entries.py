"""Take each entry of a run apart: its message, and the lines that stand around that."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from ..page.subtrees import Element
from .cues import LONGEST_LINE, is_button, is_control, reads_as_control
from .layout import Layout, Place
from .regions import Regions

_RULE = re.compile("_{15,20}")
_LONGEST_SIGNATURE = 12  # Blocks.
_HOLDER_REACH = 4  # Elements.
_LONGEST_LABEL = 50
_FULL_BLOCK = 200  # Characters. One long block does not make its place that of the messages.


@dataclass(frozen=True)
class Entry:
    """A teaser, a post or a comment. The numbers are those of its own blocks, without the replies within it."""

    element: Element
    blocks: list[int]
    message: list[int]
    lines: list[int]  # Its header, controls and signature. A few blocks may be neither these nor the message.


class EntryReader:
    """A run repeats one layout, so each place in it is judged for all the entries at once."""

    def __init__(self, layout: Layout, cues: list[int], regions: Regions, found_by: set[int]) -> None:
        self._layout, self._cues, self._regions, self._found_by = layout, cues, regions, found_by
        self._blocks = layout.page.blocks

    def read(self, found: list[Entry]) -> list[Entry]:
        blocks, place = self._blocks, self._layout.place
        everything = [at for entry in found for at in entry.blocks]
        copies = Counter(blocks[at].text for at in everything)
        signatures = set(filter(self._regions.is_signature, everything))
        if len(signatures) == len(everything):  # Then the name is of something else.
            signatures.clear()
        signatures.update(at for entry in found for at in self._under_rule(entry.blocks))
        like_lines = {at for at in everything if self._cues[at] or is_control(blocks[at])}
        repeated = {at for at in everything if copies[blocks[at].text] > 1}
        if len(like_lines | repeated) < len(everything):  # Otherwise they all say the same, such as "+1".
            like_lines |= repeated

        prose: Counter[Place] = Counter()
        for at in everything:
            if at not in like_lines and at not in signatures and not self._regions.is_quoted(at):
                prose[place(at)] += min(len(blocks[at].text) - blocks[at].linked, _FULL_BLOCK)
        of_messages = max(prose, key=prose.__getitem__, default=None)

        # The places that most entries have, and that mostly hold such lines.
        entries_with = Counter(each for entry in found for each in set(map(place, entry.blocks)))
        blocks_in, lines_in = Counter(map(place, everything)), Counter(map(place, like_lines))
        of_lines = {
            each for each in lines_in if 2 * lines_in[each] > blocks_in[each] and 2 * entries_with[each] > len(found)
        } - {of_messages}

        entries = []
        for entry in found:
            own = entry.blocks
            lines = {at for at in own if at in signatures or (place(at) in of_lines and self._is_short_line(at))}
            lines.update(self._header(own, lines))
            message = self._message(own, lines, prose)
            # Whatever is short and stands before the message is of the header.
            lines.update(at for at in own if message and at < message[0] and self._is_label(at))
            buttons = {at for at in own if is_button(blocks[at])}
            lines = lines.difference(message) | buttons
            entries.append(Entry(entry.element, own, [at for at in message if at not in buttons], sorted(lines)))
        return entries

    def _under_rule(self, own: list[int]) -> list[int]:
        """Older forums set a signature off by nothing but a line of underscores."""
        return list(dropwhile(lambda at: not _RULE.fullmatch(self._blocks[at].text), own[1:][-_LONGEST_SIGNATURE:]))

    def _is_short_line(self, at: int) -> bool:
        block = self._blocks[at]
        return len(block.text) <= LONGEST_LINE and not block.is_code and not self._regions.is_quoted(at)

    def _is_label(self, at: int) -> bool:
        """As against a sentence, such as one that a reply quotes."""
        block = self._blocks[at]
        return self._is_short_line(at) and bool(self._cues[at] or block.linked or len(block.text) <= _LONGEST_LABEL)

    def _header(self, own: list[int], lines: set[int]) -> list[int]:
        """Where a header is set just like its message, it is the lines at one edge."""
        if not self._found_by.isdisjoint(lines):
            return []
        rest = [at for at in own if at not in lines]
        for edge in rest, rest[::-1]:
            header = list(takewhile(self._may_be_of_header, edge))
            if not self._found_by.isdisjoint(header):
                return header
        return []

    def _may_be_of_header(self, at: int) -> bool:
        return bool(self._cues[at]) or is_control(self._blocks[at]) or self._blocks[at].text.lstrip("#").isdecimal()

    def _message(self, own: list[int], lines: set[int], prose: Counter[Place]) -> list[int]:
        """From its likeliest block to the ends of the element that is named for it, or else to the nearest lines."""
        rest = [at for at in own if at not in lines]
        if not rest:
            return []
        seed = max(rest, key=lambda at: (prose[self._layout.place(at)], len(self._blocks[at].text)))
        start, end = self._holder(seed, rest)
        if start < own[0] or end > own[-1] + 1 or any(start <= at < end for at in self._found_by & lines):
            start = max((at + 1 for at in lines if at < seed), default=own[0])
            end = min((at for at in lines if at > seed), default=own[-1] + 1)
        within = [at for at in rest if start <= at < end]
        while len(within) > 1 and reads_as_control(self._blocks[within[-1]]):
            within.pop()
        return [at for at in own if within[0] <= at <= within[-1]]

    def _holder(self, seed: int, rest: list[int]) -> tuple[int, int]:
        """The range of the nearest named element. If that is one of several paragraphs, the one around them all."""
        layout = self._layout
        alike = [at for at in rest if layout.place(at) == layout.place(seed)]
        for element in layout.around(seed, _HOLDER_REACH):
            start, end = layout.ranges[element]
            if element.tag != "p" and layout.names(element) and start <= alike[0] and alike[-1] < end:
                return start, end
        return -1, -1
