"""Find the runs of entries on a page: alike elements that each have a header in the same place."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..page.elements import HEADINGS
from ..page.subtrees import Element
from ..page.walk import Block
from .cues import TITLE, WHEN, WHO
from .layout import TAG_AND_NAME, Layout, Place
from .regions import Regions

_REACH = 9  # Elements, from a header's line up to its entry.
_MOST_ENTRIES = 5_000  # More alike lines are a table or a log.
_LEAST_WHOLE = 0.6  # The share of a run's entries that must have both a header and a message.
_FULL_MESSAGE = 300  # Characters. More say no more for an entry.
_OF_FAIR_ENTRY = math.log(_FULL_MESSAGE)  # The merit of one with a full message and one cue.
_WITHOUT_ELEMENT = 0.8  # A factor, for entries that no one element holds.


class Span(NamedTuple):
    """An entry's first element and the range of its blocks. Replies to it may lie within."""

    start: int
    end: int
    element: Element


class Candidate(NamedTuple):
    merit: float
    spans: list[Span]
    lines: list[int]  # The blocks by which it was found.


def _own_length(block: Block) -> int:
    """Links are no part of a message, unless they are addresses that someone has pasted."""
    return len(block.text) if block.text.startswith("http") else max(len(block.text) - block.linked, 0)


class RunFinder:
    def __init__(self, layout: Layout, cues: list[int], regions: Regions) -> None:
        self._layout, self._cues, self._regions = layout, cues, regions
        blocks = layout.page.blocks
        prose = [
            0 if cue or (block.tag in HEADINGS and regions.is_comments_heading(at)) else _own_length(block)
            for at, (block, cue) in enumerate(zip(blocks, cues, strict=True))
        ]
        self._prose_before = list(accumulate(prose, initial=0))
        self._cues_before = [list(accumulate([cue & each for cue in cues], initial=0)) for each in (WHEN, WHO, TITLE)]

    def candidates(self) -> list[Candidate]:
        """For each place that headers stand in, its best run. Comments come first, and then the best."""
        by_place: dict[tuple[Place, bool, bool], list[int]] = defaultdict(list)
        for at, cue in enumerate(self._cues):
            if cue == TITLE or (cue and not self._regions.is_quoted(at)):
                is_comment, place = self._regions.is_for_comments(at), self._layout.place(at)
                # A comment's further names tell of its state: it has replies, or it is the post's author's.
                by_place[place[:TAG_AND_NAME] if is_comment else place, cue == TITLE, is_comment].append(at)
        found = (self._best_run(lines) for lines in by_place.values() if len(lines) <= _MOST_ENTRIES)
        return sorted(filter(None, found), key=lambda each: (not self._are_comments(each), -each.merit))

    def _are_comments(self, run: Candidate) -> bool:
        """As against posts that were found by the comments on them."""
        start, end, _ = run.spans[0]
        return all(map(self._regions.is_for_comments, (run.lines[0], (start + end) // 2)))

    def _best_run(self, lines: list[int]) -> Candidate | None:
        """Go up from all the lines in step, since alike entries hold their headers equally deep."""
        # Nothing repeats where there is one comment, so only a name or a heading can tell it.
        first, is_named = lines[0], self._regions.is_for_comments
        if len(lines) == 1 and not (is_named(first) or is_named(first + 1) or self._opens_comments(first)):
            return None
        best = None
        elements = list(dict.fromkeys(self._layout.page.blocks[at].element for at in lines))
        for _ in range(_REACH):
            parents = list(dict.fromkeys(up for each in elements if (up := each.getparent()) is not None))
            for spans, factor in self._cuttings(self._alike(elements), are_siblings=len(parents) < len(elements)):
                is_run = len(spans) > 1 or self._is_one_comment(spans[0])
                if is_run and (merit := factor * self._merit(spans)) > (best.merit if best else 0):
                    best = Candidate(merit, spans, lines)
            if not self._may_be_larger(best, elements, parents):
                break
            elements = parents
        return best

    def _may_be_larger(self, best: Candidate | None, elements: list[Element], parents: list[Element]) -> bool:
        if len(parents) != 1:
            # Fewer entries may still be better, if those so far were only the parts of a header.
            return bool(parents) and (
                not best or len(parents) > _LEAST_WHOLE * len(best.spans) or len(parents) * _OF_FAIR_ENTRY > best.merit
            )
        is_whole = elements[0].tag in ("li", "article", "dt") or "comment" in self._layout.names(elements[0])
        if best and (is_whole or len(best.spans) > 1):
            return False
        start, end = self._layout.ranges[parents[0]]
        return self._regions.is_for_comments(end - 1) or self._opens_comments(start)

    def _opens_comments(self, at: int) -> bool:
        """A line with a <time>, right under their heading."""
        return at > 0 and "time" in self._layout.page.blocks[at].label and self._regions.is_comments_heading(at - 1)

    def _is_one_comment(self, span: Span) -> bool:
        holds_headline = span.start <= (self._layout.page.headline or 0) < span.end
        rest = range(min(span.start + 1, span.end - 1), span.end)  # Its first line may stand outside what is named.
        return not holds_headline and (
            all(map(self._regions.is_for_comments, rest)) or self._opens_comments(span.start)
        )

    def _alike(self, elements: list[Element]) -> list[Element]:
        """Those with the commonest tag and name, and their siblings with that tag."""
        if len(set(map(self._layout.labels.__getitem__, elements))) <= 1:
            return elements
        keys = [[(each.tag, name) for name in self._layout.names(each) or ("",)] for each in elements]
        if all(own == keys[0] for own in keys):
            return elements
        [(commonest, _)] = Counter(key for own in keys for key in own).most_common(1)
        parents = {each.getparent() for each, own in zip(elements, keys, strict=True) if commonest in own}
        return [each for each in elements if each.tag == commonest[0] and each.getparent() in parents]

    def _cuttings(self, elements: list[Element], are_siblings: bool) -> Iterator[tuple[list[Span], float]]:
        """An entry is one element or, like a <dt> with its <dd>, the siblings after or before that one too."""
        ranges = self._layout.ranges
        spans = sorted((Span(*ranges[each], each) for each in elements), key=lambda span: (span.start, -span.end))
        yield spans, 1
        has_gaps = are_siblings and any(before.end < after.start for before, after in pairwise(spans))
        if has_gaps or spans[0].element.tag == "dt":
            for is_forward in True, False:
                yield self._stretched(spans, is_forward), _WITHOUT_ELEMENT

    def _stretched(self, spans: list[Span], is_forward: bool) -> list[Span]:
        """The last one takes only such siblings as stand between the others."""
        ranges, heads = self._layout.ranges, {span.element for span in spans}
        between: set[Place] = set()
        stretched = []
        for start, end, element in spans if is_forward else reversed(spans):
            siblings: list[Element] = []
            for sibling in element.itersiblings(preceding=not is_forward):
                if sibling in heads:
                    between.update(self._layout.place(ranges[each][0]) for each in siblings)
                    break
                if sibling in ranges:
                    siblings.append(sibling)
            else:
                siblings = [each for each in siblings if self._layout.place(ranges[each][0]) in between] or siblings[:1]
            far_start, far_end = ranges[siblings[-1]] if siblings else (start, end)
            stretched.append(Span(min(start, far_start), max(end, far_end), element))
        return stretched if is_forward else stretched[::-1]

    def _merit(self, spans: list[Span]) -> float:
        """Each entry counts by how much its header tells and, far less than in proportion, by its message."""
        prose, (when, who, title) = self._prose_before, self._cues_before
        merit = whole = 0.0
        for (start, end, _), following in zip(spans, [*spans[1:], None], strict=True):
            if following:
                end = max(start, min(end, following.start))
            message, is_teaser = prose[end] - prose[start], title[end] > title[start]
            if message or is_teaser:
                cues = (when[end] > when[start]) + (who[end] > who[start]) + is_teaser
                merit += math.sqrt(cues) * math.log(2 + min(message, _FULL_MESSAGE))
                whole += cues > 0
        return merit if whole >= _LEAST_WHOLE * len(spans) else 0
