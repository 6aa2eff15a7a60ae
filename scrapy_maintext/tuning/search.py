"""Search a site's options. To be quick, this counts aligned tokens and extracts nothing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..algorithms import ALGORITHMS
from ..body.choice import judge
from ..labels.alignment import align
from ..labels.labelled import LabelledPage, tokens
from ..options import Options
from ..page.page import Mask
from ..page.read import read_page
from .selectors import selectors_of

# What each kind of change must gain in F1. The more of the defaults it gives up, the likelier
# it is to fail on other pages.
_PRICE_OF_SELECTOR, _PRICE_OF_SELECTING, _PRICE_OF_THRESHOLD, _PRICE_OF_ALGORITHM = 0.002, 0.004, 0.01, 0.06
_LENIENT = 0.1  # With selectors to remove the clutter, a low threshold often wins.
_THRESHOLDS = 0.02, _LENIENT, 0.25, 0.5, 0.75, 0.9, 0.97
_CLASSIC_THRESHOLDS = 0.2, 0.35, 0.5, 0.65, 0.8
_MOST_SELECTED, _MOST_REMOVED = 3, 6
_TINY = 1e-9  # So that an empty body matches an empty label.


class Trial:
    """A labelled page, with the blocks that each algorithm, threshold and selector would pick."""

    def __init__(self, label: LabelledPage, options: Options) -> None:
        self.label = label
        page = read_page(label.html, label.url, options)
        aligned = align([block.text for block in page.blocks], label)
        size = aligned.size.astype(float)
        size[list(page.set_apart)] = 0
        self._weights = np.array([size * aligned.share, size]).T
        self._wanted = len(label.wanted) if label.text is None else len(tokens(label.text))

        self.verdicts: dict[tuple[str, float | None], Mask] = {}
        for algorithm in dict.fromkeys((options.algorithm, *ALGORITHMS)):
            thresholds = _THRESHOLDS if algorithm == "learned" else _CLASSIC_THRESHOLDS
            current = [options.threshold] if algorithm == options.algorithm else []
            for threshold in (*current, *thresholds):
                trial = options.updated({"algorithm": algorithm, "threshold": threshold})
                self.verdicts[algorithm, threshold] = judge(page, trial).kept
        self.nothing = np.zeros(len(size), bool)
        matches: dict[str, Mask] = defaultdict(self.nothing.copy)
        for element, _, start, end in page.boxes:
            for selector in selectors_of(element):
                matches[selector][start:end] = True
        self.matches = dict(matches)

    def f1(self, kept: Mask) -> Any:
        """For one mask, or for each row of a matrix of them."""
        right, found = (kept @ self._weights).T
        return (2 * right + _TINY) / (found + self._wanted + _TINY)


@dataclass
class _Plan:
    changes: dict[str, Any]
    kept: list[Mask]
    merit: float  # The mean F1, less a price for each change, since each may not hold on other pages.


def search(trials: Sequence[Trial], options: Options) -> dict[str, Any]:
    """The best changes to *options* for these pages. The user's own selectors stay."""
    seen = Counter(selector for trial in trials for selector in trial.matches)
    # Simple selectors come first, and so win ties. One that only one page has is tied to that page.
    shared = sorted(
        (each for each, count in seen.items() if count >= min(2, len(trials))),
        key=lambda each: (">" in each, -seen[each], len(each), each),
    )
    matches = [
        np.array([trial.matches.get(each, trial.nothing) for each in shared], bool).reshape(
            len(shared), len(trial.nothing)
        )
        for trial in trials
    ]

    def plan(algorithm: str, threshold: float | None) -> _Plan:
        kept = [trial.verdicts[algorithm, threshold] for trial in trials]
        merit = float(np.mean([trial.f1(each) for trial, each in zip(trials, kept, strict=True)]))
        if algorithm != options.algorithm:
            return _Plan({"algorithm": algorithm, "threshold": threshold}, kept, merit - _PRICE_OF_ALGORITHM)
        return (
            _Plan({}, kept, merit)
            if threshold == options.threshold
            else _Plan({"threshold": threshold}, kept, merit - _PRICE_OF_THRESHOLD)
        )

    def extended(start: _Plan, option: str, most: int) -> _Plan:
        """Add the selector that gains most, for as long as one gains enough."""
        for _ in range(most if shared else 0):
            masks = [
                kept | rows if option == "select" else kept & ~rows
                for kept, rows in zip(start.kept, matches, strict=True)
            ]
            gains = np.array(
                [trial.f1(rows) - trial.f1(kept) for trial, rows, kept in zip(trials, masks, start.kept, strict=True)]
            )
            if option == "remove":  # On another page, those paragraphs may be the body.
                gains *= [not each.endswith("> p") for each in shared]
            best = int(gains.mean(0).round(6).argmax())
            if (gain := gains[:, best].mean() - _PRICE_OF_SELECTOR) <= 0:
                break
            changes = start.changes | {option: [*start.changes.get(option, ()), shared[best]]}
            start = _Plan(changes, [rows[best] for rows in masks], start.merit + gain)
        return start

    plans = [plan(*choice) for choice in trials[0].verdicts]
    starts = [plans[0], *sorted(plans[1:], key=lambda each: -each.merit)[:2]]
    starts += [each for each in plans if each.changes == {"threshold": _LENIENT}]
    empty = _Plan(
        {},
        [trial.nothing for trial in trials],
        float(np.mean([trial.f1(trial.nothing) for trial in trials])) - _PRICE_OF_SELECTING,
    )
    if not options.select and (selecting := extended(empty, "select", _MOST_SELECTED)).changes:
        starts.append(selecting)
    changes = max((extended(start, "remove", _MOST_REMOVED) for start in starts), key=lambda each: each.merit).changes
    if "remove" in changes:
        changes["remove"] = [*options.remove, *changes["remove"]]
    return changes
