"""From the blocks that a user has corrected to the places and lines that they stand for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..article import Article
from ..labels.labelled import LabelledPage, judgements
from ..page.places import place_of
from ..page.selectors import LINE, PLACE

LEAST_STORIES = 2  # What was clicked on one page may be that page's own.


class Judged(NamedTuple):
    """A block of a labelled page."""

    story: int  # Copies of one story have the same.
    place: str  # As a selector, like the line.
    line: str | None  # Code has none.
    text: str
    is_wanted: bool
    is_kept: bool  # Before any place or line is included or removed.

    @property
    def is_clicked(self) -> bool:
        return self.is_wanted != self.is_kept


def judged_blocks(article: Article, label: LabelledPage, story: int) -> Iterator[Judged]:
    blocks = article.page.blocks
    for block, is_wanted, is_kept in zip(blocks, judgements(blocks, label), article.body.tolist(), strict=True):
        if is_wanted is not None:
            line = None if block.is_code else f"{LINE} {block.text}"
            yield Judged(story, f"{PLACE} {place_of(block.element)}", line, block.text, is_wanted, is_kept)


class Clicks:
    def __init__(self, blocks: Sequence[Judged]) -> None:
        self._clicked = [each for each in blocks if each.is_clicked]
        self._by_selector: dict[str, list[Judged]] = defaultdict(list)
        for block in blocks:
            for selector in filter(None, (block.place, block.line)):
                self._by_selector[selector].append(block)

    def to_include(self) -> list[str]:
        return sorted({each.place for each in self._clicked if each.is_wanted and self._holds(each.place, True)})

    def to_remove(self) -> list[str]:
        """A place's lines where they say all that was clicked there, and it has no name to tell it from the body."""
        clicked = [each for each in self._clicked if not each.is_wanted]
        by_line = {each for each in clicked if each.line and self._holds(each.line, False)}
        varying = {each.place for each in clicked if each not in by_line or _is_named(each.place)}
        places = {each for each in varying if self._holds(each, False)}
        return sorted(places) + sorted({str(each.line) for each in by_line if each.place not in places})

    def is_contradicted(self, selector: str, is_wanted: bool) -> bool:
        return any(each.is_wanted != is_wanted for each in self._by_selector.get(selector, ()))

    def left_over(self, selectors: Sequence[str]) -> list[Judged]:
        """The first click of each place that none of *selectors* answers."""
        left = (each for each in self._clicked if each.place not in selectors and each.line not in selectors)
        by_place: dict[tuple[str, bool], Judged] = {}
        for block in left:
            by_place.setdefault((block.place, block.is_wanted), block)
        return list(by_place.values())

    def _holds(self, selector: str, is_wanted: bool) -> bool:
        """Whether the labels of several stories say so of its blocks, and none says otherwise."""
        stories = {each.story for each in self._by_selector[selector]}
        return len(stories) >= LEAST_STORIES and not self.is_contradicted(selector, is_wanted)


def _is_named(place: str) -> bool:
    """By a class name of its own."""
    return "." in place.rpartition(">")[2]
