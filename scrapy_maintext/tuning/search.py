"""Search a site's options. To be quick, this counts aligned tokens and extracts nothing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..algorithms import ALGORITHMS
from ..algorithms.learned import THRESHOLD
from ..body.choice import judge
from ..body.confidence import surely_body
from ..labels.labelled import MOSTLY, LabelledPage, align, tokens
from ..options import Options
from ..page.page import Mask
from ..page.read import read_page
from .selectors import by_text, selectors_of

# What each kind of change must gain in F1. The more of the defaults it gives up, the likelier
# it is to fail on other pages.
_PRICE_OF_SELECTOR, _PRICE_OF_SELECTING, _PRICE_OF_THRESHOLD, _PRICE_OF_ALGORITHM = 0.002, 0.004, 0.01, 0.06
_LENIENT = 0.1  # With selectors to remove the clutter, a low threshold often wins.
_THRESHOLDS = 0.02, _LENIENT, 0.25, 0.5, 0.75, 0.9, 0.97
_CLASSIC_THRESHOLDS = 0.2, 0.35, 0.5, 0.65, 0.8
_MOST_SELECTED, _MOST_REMOVED = 3, 6
_SPARE, _MOST_LOST = 0.01, 0.1  # Of an unlabelled page's sure text.
_TINY = 1e-9  # So that an empty body matches an empty label.


class Choices:
    """A page, with the blocks that each algorithm, threshold and selector would pick."""

    def __init__(self, html: str, url: str, options: Options) -> None:
        self.page = page = read_page(html, url, options)
        self._options = options
        self.nothing = np.zeros(len(page.blocks), bool)
        matches: dict[str, Mask] = defaultdict(self.nothing.copy)
        for element, _, start, end in page.boxes:
            for selector in selectors_of(element):
                matches[selector][start:end] = True
        for at, block in enumerate(page.blocks):
            if line := by_text(block):
                matches[line][at] = True
        self.matches = dict(matches)
        self.sure = surely_body(page, options.model) & self.kept_by({}) if page.blocks else self.nothing

    def kept_by(self, changes: Mapping[str, Any]) -> Mask:
        choice = {name: changes[name] for name in ("algorithm", "threshold") if name in changes}
        selected, removed = (self._matched(changes.get(name, ())) for name in ("select", "remove"))
        if selected.any():
            return selected & ~removed
        judged = self.page.once((judge, *choice.items()), lambda: judge(self.page, self._options.updated(choice)).kept)
        return judged & ~removed

    def _matched(self, selectors: Sequence[str]) -> Mask:
        return np.asarray(np.any([self.nothing, *(self.matches.get(each, self.nothing) for each in selectors)], 0))

    def lost_by(self, changes: Mapping[str, Any]) -> set[str]:
        """What they would drop of what is surely body."""
        return self.texts(self.sure & ~self.kept_by(changes))

    def texts(self, blocks: Mask) -> set[str]:
        return {self.page.blocks[at].text for at in blocks.nonzero()[0].tolist()}


class Trial(Choices):
    """A labelled page."""

    def __init__(self, label: LabelledPage, options: Options) -> None:
        super().__init__(label.html, label.url, options)
        aligned = align([block.text for block in self.page.blocks], label)
        size = aligned.size.astype(float)
        size[list(self.page.set_apart)] = 0
        self._weights = np.array([size * aligned.share, size]).T
        self._wanted = len(label.wanted) if label.text is None else len(tokens(label.text))
        self.is_wanted = aligned.share > MOSTLY

    def f1(self, kept: Mask) -> Any:
        """For one mask, or for each row of a matrix of them."""
        right, found = (kept @ self._weights).T
        return (2 * right + _TINY) / (found + self._wanted + _TINY)


@dataclass
class _Choice:
    changes: dict[str, Any]
    kept: list[Mask]
    merit: float  # The mean F1, less a price for each change, since each may not hold on other pages.


def search(trials: Sequence[Trial], others: Sequence[Choices], options: Options) -> dict[str, Any]:
    """The best changes to *options* for these pages that cut none of the *others*. The user's own selectors stay."""
    changes = _Search(trials, others, options).best()
    return changes | {"remove": [*options.remove, *changes["remove"]]} if "remove" in changes else changes


class _Search:
    def __init__(self, trials: Sequence[Trial], others: Sequence[Choices], options: Options) -> None:
        self._trials, self._others, self._options = trials, others, options
        self._several = min(2, len(trials))
        seen = Counter(selector for trial in trials for selector in trial.matches)
        # Simple selectors come first, and so win ties. One that only one page has is tied to that page.
        shared = (each for each, count in seen.items() if count >= self._several)
        self._selectors = sorted(
            shared, key=lambda each: (each.startswith("/"), ">" in each, -seen[each], len(each), each)
        )
        self._matches = [
            np.array([trial.matches.get(each, trial.nothing) for each in self._selectors]) for trial in trials
        ]

    def best(self) -> dict[str, Any]:
        plans = sorted(filter(self._is_harmless, self._thresholds()), key=lambda each: -each.merit)
        starts = [self._choice({}, 0), *plans[:2], *(each for each in plans if each.changes == {"threshold": _LENIENT})]
        if not self._options.select:
            nothing = [trial.nothing for trial in self._trials]
            empty = _Choice({}, nothing, self._f1(nothing) - _PRICE_OF_SELECTING)
            # The children of one kind, such as "div > p", are all of a body only until a page has a list.
            selecting = (self._extended(empty, "select", _MOST_SELECTED, each) for each in (False, True))
            starts += [each for each in selecting if each.changes and self._is_harmless(each)]
        ends = (self._extended(start, "remove", _MOST_REMOVED, takes_children=True) for start in starts)
        return max(ends, key=lambda each: each.merit).changes

    def _thresholds(self) -> Iterator[_Choice]:
        for algorithm in dict.fromkeys((self._options.algorithm, *ALGORITHMS)):
            for threshold in _THRESHOLDS if algorithm == "learned" else _CLASSIC_THRESHOLDS:
                if algorithm == self._options.algorithm:
                    yield self._choice({"threshold": threshold}, _PRICE_OF_THRESHOLD)
                else:
                    yield self._choice({"algorithm": algorithm, "threshold": threshold}, _PRICE_OF_ALGORITHM)

    def _choice(self, changes: dict[str, Any], price: float) -> _Choice:
        kept = [trial.kept_by(changes) for trial in self._trials]
        return _Choice(changes, kept, self._f1(kept) - price)

    def _f1(self, kept: list[Mask]) -> float:
        return float(np.mean([trial.f1(each) for trial, each in zip(self._trials, kept, strict=True)]))

    def _extended(self, plan: _Choice, option: str, most: int, takes_children: bool) -> _Choice:
        """Add the selector that gains most, for as long as one gains enough."""
        # On another page, the paragraphs that a selector removes here may be the body.
        is_barred = [
            each.endswith("> p") if option == "remove" else each.startswith("/") or (">" in each and not takes_children)
            for each in self._selectors
        ]
        for _ in range(most if self._selectors else 0):
            pairs = zip(plan.kept, self._matches, strict=True)
            masks = [kept | rows if option == "select" else kept & ~rows for kept, rows in pairs]
            gains = np.array(
                [each.f1(rows) - each.f1(kept) for each, rows, kept in zip(self._trials, masks, plan.kept, strict=True)]
            )
            # What a user corrected on several pages, and never kept, is mended however small it is.
            is_correction = ((gains > _TINY).sum(0) >= self._several) & (gains.min(0) >= 0) & (option == "remove")
            merits = np.where(is_barred, 0, gains.mean(0) - np.where(is_correction, 0, _PRICE_OF_SELECTOR))
            best = (at for at in np.argsort(-merits.round(6), kind="stable").tolist() if merits[at] > 0)
            longer = (
                _Choice(
                    plan.changes | {option: [*plan.changes.get(option, ()), self._selectors[at]]},
                    [rows[at] for rows in masks],
                    plan.merit + merits[at],
                )
                for at in best
            )
            if (
                found := next((each for each in longer if option == "select" or self._is_harmless(each)), None)
            ) is None:
                break
            plan = found
        return plan

    def _is_harmless(self, plan: _Choice) -> bool:
        """On other pages it may drop the sure text that the user has clicked off, and little else."""
        changes = plan.changes
        if not self._others:  # Only what cannot cut: a container, a removal, a lower threshold.
            is_stricter = changes.get("threshold", 0) > self._options.threshold_or(THRESHOLD)
            return not (is_stricter or "algorithm" in changes or any(">" in each for each in changes.get("select", ())))
        rejected = [
            each.texts(~each.is_wanted & ~kept & each.kept_by({}))
            for each, kept in zip(self._trials, plan.kept, strict=True)
        ]
        counts = Counter(text for texts in rejected for text in texts)
        # What differs from page to page, as a writer's biography does, can be known again only by its size.
        varying = max(sum(len(text) for text in texts if counts[text] == 1) for texts in rejected)
        for other in self._others:
            lost, sure = sum(map(len, other.lost_by(changes) - counts.keys())), other.page.lengths @ other.sure
            if lost > min(varying + _SPARE * sure, _MOST_LOST * sure):
                return False
        return True
