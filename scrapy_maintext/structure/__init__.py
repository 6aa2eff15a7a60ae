"""A page's runs of entries, which are teasers, posts or comments. They are found when something asks for them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from weakref import proxy

from ..page.page import Page
from .cues import LONGEST_LINE, TITLE, WHEN, WHO, cue_of
from .entries import Entry, EntryReader
from .layout import Layout
from .regions import Regions
from .runs import Candidate, RunFinder, Span

_LEAST_EXCERPTS = 3
_MOSTLY = 2 / 3


@dataclass(frozen=True)
class Run:
    entries: list[Entry]
    is_teasers: bool  # They lead to other pages.
    is_aside: bool
    is_called_comments: bool = False

    @cached_property
    def blocks(self) -> list[int]:
        return [at for entry in self.entries for at in entry.blocks]

    @cached_property
    def messages(self) -> list[int]:
        return [at for entry in self.entries for at in entry.message]

    @cached_property
    def lines(self) -> list[int]:
        return [at for entry in self.entries for at in entry.lines]


class Structure:
    def __init__(self, page: Page) -> None:
        self.page = page = proxy(page)  # The page holds this, and a cycle would keep both in memory.
        self.layout = Layout(page)
        self._taken: set[int] = set()
        self._known_cues: dict[int, int] = {}

    @cached_property
    def cues(self) -> list[int]:
        labels = self.layout.labels
        cues = [cue_of(block, labels[block.element]) for block in self.page.blocks]
        self._known_cues.update(enumerate(cues))
        return cues

    def has_cue(self, cue: int, start: int, end: int) -> bool:
        """Whether a block in that range has it. This spares reading all the others."""
        return any(self.cue_at(at) & cue for at in range(max(start, 0), min(end, len(self.page.blocks))))

    def cue_at(self, at: int) -> int:
        if at not in self._known_cues:
            block = self.page.blocks[at]
            self._known_cues[at] = cue_of(block, self.layout.labels[block.element])
        return self._known_cues[at]

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.layout)

    @cached_property
    def runs(self) -> list[Run]:
        runs = []
        for candidate in RunFinder(self.layout, self.cues, self.regions).candidates():
            if (run := self._run_of(candidate)) and run.entries:
                runs.append(run)
                self._taken.update(run.blocks)
        return runs

    @cached_property
    def thread(self) -> Run | None:
        """The posts, if the page is a thread."""
        said = [run for run in self.runs if not run.is_teasers]
        return max(said, key=lambda run: (not run.is_aside, self.page.lengths[run.messages].sum()), default=None)

    @cached_property
    def voices(self) -> list[Run]:
        """The posts, and the remarks on them."""
        return [run for run in self.runs if run is self.thread or run.is_called_comments]

    def headers_of(self, run: Run) -> list[int]:
        """The lines that tell who wrote an entry or when. One that is set like a message may be a sentence of it."""
        of_messages = set(map(self.layout.place, run.messages))
        return [at for at in run.lines if self.cues[at] & (WHO | WHEN) and self.layout.place(at) not in of_messages]

    def _run_of(self, candidate: Candidate) -> Run | None:
        """None if a likelier run has its headers. Other runs may lie within its entries."""
        headers = set(candidate.lines) - self._taken
        if 2 * len(headers) <= len(candidate.lines):
            return None
        entries = [each for each in self._entries(candidate.spans) if not headers.isdisjoint(each.blocks)]
        if len(entries) < min(2, len(candidate.spans)):
            return None
        regions, last = self.regions, entries[-1].blocks
        is_aside = all(regions.is_aside(each.element) for each in entries)
        is_named = regions.is_for_comments(last[-1]) or regions.is_for_comments(last[len(last) // 2])
        is_named = is_named or regions.follows_comments_heading(entries[0].blocks[0])
        is_called_comments = (
            is_named and not is_aside and all(self.page.headline not in each.blocks for each in entries)
        )
        if self._have_titles(entries) and not (is_called_comments and self._have_prose(entries)):
            return Run(entries, True, is_aside)
        read = [each for each in EntryReader(self.layout, self.cues, regions, headers).read(entries) if each.message]
        return Run(read, True, is_aside) if self._are_excerpts(read) else Run(read, False, is_aside, is_called_comments)

    def _entries(self, spans: list[Span]) -> list[Entry]:
        """Each block belongs to the innermost entry around it."""
        innermost: dict[int, int] = {}
        for number, (start, end, _) in enumerate(spans):
            innermost.update(dict.fromkeys(range(start, end), number))
        entries = [Entry(span.element, [], [], []) for span in spans]
        for at in sorted(innermost.keys() - self._taken):
            entries[innermost[at]].blocks.append(at)
        return entries

    def _have_titles(self, entries: list[Entry]) -> bool:
        titles = {self.page.blocks[at].text for entry in entries for at in entry.blocks if self.cues[at] == TITLE}
        return len(titles) > _MOSTLY * len(entries)

    def _have_prose(self, entries: list[Entry]) -> bool:
        """Comments may have subjects that are links. A list of discussions has little else."""
        blocks = self.page.blocks
        with_prose = sum(any(len(blocks[at].text) > LONGEST_LINE for at in each.blocks) for each in entries)
        return 3 * with_prose >= len(entries)

    def _are_excerpts(self, entries: list[Entry]) -> bool:
        """A box of the site's latest comments cuts each of them short."""
        ends = [self.page.blocks[each.message[-1]].text for each in entries]
        return len(ends) >= _LEAST_EXCERPTS and all(text.endswith(("...", "…")) for text in ends)


def structure_of(page: Page) -> Structure:
    return page.once(Structure, lambda: Structure(page))
