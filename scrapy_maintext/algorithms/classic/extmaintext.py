"""ExtMainText, by Elias Soong: the share of a subtree's HTML that is text."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate

import numpy as np

from ...options import Options
from ...page.page import Page
from .. import Verdict
from .markup import Stream, stream_of

THRESHOLD = 0.5
_MOSTLY = 0.5  # How much of a block must be within the run.


def extmaintext(page: Page, options: Options) -> Verdict:
    """Keep the dense subtree, or dense run of siblings, that has the most text."""
    threshold, tree = options.threshold_or(THRESHOLD), _tree_of(page)
    start, end = tree.best_run(threshold)
    inside = np.zeros(len(tree.stream.tags))
    inside[start:end] = 1
    share = tree.stream.by_block(inside)
    return Verdict(
        tree.scores, share > (_MOSTLY if share.max() > _MOSTLY else 0), threshold
    )  # It may be within a block.


def extmaintext_filter(page: Page, options: Options) -> Verdict:
    """Keep every dense subtree."""
    return Verdict.cut(_tree_of(page).scores, options.threshold_or(THRESHOLD))


def _tree_of(page: Page) -> _Subtrees:
    return page.once(_Subtrees, lambda: _Subtrees(stream_of(page)))


class _Subtrees:
    """A node is named by its first entry in the stream. Text beside elements is a node of its own."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        tags = stream.tags
        lengths = stream.lengths + np.array([tag == "br" for tag in tags])
        self._text = list(accumulate(lengths.tolist(), initial=0))
        self._html = list(accumulate(stream.sizes.tolist(), initial=0))
        self._ends = list(range(1, len(tags) + 1))
        self._children: dict[int, list[int]] = {}
        is_text = stream.is_text.tolist()
        opened: list[int] = []
        for at, tag in enumerate(tags):
            if tag[:1] == "/":
                node = opened.pop()
                self._ends[node] = at + 1
                if len(self._children[node]) == 1 and not tags[self._children[node][0]]:
                    self._children[node] = []  # A leaf's text is judged with its tags.
            elif tag or is_text[at]:
                if opened:
                    self._children[opened[-1]].append(at)
                if tag:
                    opened.append(at)
                    self._children[at] = []

        text, html = (np.array(sums)[self._ends] - sums[:-1] for sums in (self._text, self._html))
        self._densities: list[float] = (text / np.maximum(html, 1)).tolist()

        # A block scores the highest density on the way down to its text.
        highest = self._densities.copy()
        for node, children in self._children.items():
            density = highest[node]
            for child in children:
                if highest[child] < density:
                    highest[child] = density
            if not children:
                highest[node + 1] = density
        self.scores = np.minimum(stream.by_block(np.array(highest)), 1)

    def best_run(self, threshold: float) -> tuple[int, int]:
        candidates, pending = [], [0]
        while pending:
            node = pending.pop()
            if self._text[node] == self._text[self._ends[node]]:
                continue
            if self._densities[node] >= threshold:
                candidates.append((node, self._ends[node]))
            elif children := self._children.get(node):
                pending += reversed(children)
                candidates += self._runs(children, threshold) if len(children) > 1 else ()
        return max(
            candidates, key=lambda run: (self._text[run[1]] - self._text[run[0]], run[0] - run[1]), default=(0, 0)
        )

    def _runs(self, children: list[int], threshold: float) -> list[tuple[int, int]]:
        """For each child, the longest dense run that ends with it."""
        text, html, ends = self._text, self._html, self._ends
        surpluses = (text[ends[at]] - text[at] - threshold * (html[ends[at]] - html[at]) for at in children)
        sums = list(accumulate(surpluses, initial=0.0))
        falls = [-lowest for lowest in accumulate(sums, min)]
        firsts = ((bisect_left(falls, -total - 1e-9), last) for last, total in enumerate(sums[1:]))
        return [(children[first], ends[children[last]]) for first, last in firsts if first < last]
