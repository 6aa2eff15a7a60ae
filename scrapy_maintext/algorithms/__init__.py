"""The interface of an algorithm: a function from a page and options to a verdict on each block."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pkgutil import resolve_name
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from ..errors import OptionError
from ..options import Options
from ..page.page import Mask, Page

Scores: TypeAlias = NDArray[np.floating[Any]]

SURE = 0.9  # A probability.


@dataclass(frozen=True)
class Verdict:
    scores: Scores  # From 0 to 1, for each block.
    kept: Mask
    threshold: float
    curve: Scores | None = None  # A finer score along the page, for plots.
    spans: NDArray[np.intp] | None = None  # Where each block starts and ends on the curve.
    belief: Scores | None = None  # The probability that each block is body, where the scores are not that.

    @classmethod
    def cut(cls, scores: Scores, threshold: float) -> Verdict:
        """Keep the blocks whose score reaches the threshold."""
        return cls(scores, scores >= threshold, threshold)

    @cached_property
    def sure(self) -> Mask:
        """The blocks that are conserved: each ends in the body or in another attribute, or repeats one that does."""
        return np.logical_and(self.kept, np.asarray(self.scores if self.belief is None else self.belief) >= SURE)


Algorithm: TypeAlias = Callable[[Page, Options], Verdict]

ALGORITHMS = {
    "learned": "learned:learned",
    "extmaintext": "classic.extmaintext:extmaintext",
    "extmaintext-filter": "classic.extmaintext:extmaintext_filter",
    "line-density": "classic.line_density:line_density",
    "ccb": "classic.blurring:ccb",
    "accb": "classic.blurring:accb",
    "tccb": "classic.blurring:tccb",
    "density": "classic.density:density",
    "parent-weight": "classic.parent_weight:parent_weight",
}


@cache
def load_algorithm(name: str) -> Algorithm:
    """Return a built-in algorithm, or the one at an import path."""
    if name in ALGORITHMS:
        return cast(Algorithm, resolve_name(f"{__name__}.{ALGORITHMS[name]}"))
    if "." not in name and ":" not in name:
        raise OptionError(f"unknown algorithm {name!r}; choose from {', '.join(ALGORITHMS)} or give an import path")
    try:
        algorithm = resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise OptionError(f"cannot import the algorithm {name!r}: {error}") from error
    if not callable(algorithm):
        raise OptionError(f"the algorithm {name!r} is not a function")
    return cast(Algorithm, algorithm)
