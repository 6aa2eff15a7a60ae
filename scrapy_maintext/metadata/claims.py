"""Every source makes a claim, with named evidence, and the value with the best claims wins.

A piece of evidence is a fact such as "in body", or a token such as "near:byline", which is a word of the page.
weights.json has what each counts for. benchmarks/bylines.py fits it.
"""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import Generic, TypeVar

from ..algorithms.learned.model import Model

T = TypeVar("T")
Weights = Mapping[str, float]

WEIGHTS = Path(__file__).with_name("weights.json")
OF_OTHERS = frozenset(("of others", "among comments", "in sentence"))  # Evidence that it is no byline of the page.
NEVER_NONE = ("title",)  # Some title is better than none.


@dataclass(slots=True)
class Claim(Generic[T]):
    value: T
    key: Hashable  # The same for claims that differ only in spelling or in detail.
    evidence: set[str]


@dataclass(frozen=True, slots=True)
class Choice(Generic[T]):
    value: T | None
    doubt: float = 0  # The chance that another claim is right, or none.
    rival: T | None = None  # The best of the others.
    is_stated: bool = False  # By the user.


def pooled(claims: Iterable[Claim[T]]) -> list[Claim[T]]:
    """One claim for each key, with the value of the first."""
    by_key: dict[Hashable, Claim[T]] = {}
    for claim in claims:
        by_key.setdefault(claim.key, Claim(claim.value, claim.key, {"claimed"})).evidence |= claim.evidence
    return list(by_key.values())


def ranked(claims: Sequence[Claim[T]], weights: Weights) -> list[tuple[float, Claim[T]]]:
    """The best claim of each value, with the log odds of them all. The best value comes first."""
    odds: dict[Hashable, float] = defaultdict(float)
    strongest: dict[Hashable, tuple[float, Claim[T]]] = {}
    for claim in claims:
        own = math.exp(math.fsum(map(weights.get, claim.evidence, repeat(0))))  # The same in any order of the set.
        odds[claim.key] += own
        if claim.key not in strongest or own > strongest[claim.key][0]:
            strongest[claim.key] = own, claim
    return sorted(((math.log(odds[key]), claim) for key, (_, claim) in strongest.items()), key=lambda pair: -pair[0])


def best(field: str, claims: Sequence[Claim[T]], weights: Weights) -> Choice[T]:
    """To give no value scores 0, so one must have more for it than against it."""
    options: list[tuple[float, T | None]] = [(score, claim.value) for score, claim in ranked(claims, weights)]
    if field not in NEVER_NONE or not options:
        options = sorted([(0, None), *options], key=lambda pair: -pair[0])
    (top, value), *others = options
    doubt = 1 - 1 / sum(math.exp(score - top) for score, _ in options)
    return Choice(value, doubt, next((other for _, other in others if other is not None), None))


def facts(**named: object) -> set[str]:
    """The names of those that hold."""
    return {name.replace("_", " ") for name, holds in named.items() if holds}


def is_token(name: str) -> bool:
    return ":" in name.partition(" ")[0]


@cache
def shipped_weights() -> dict[str, Weights]:
    weights: dict[str, Weights] = json.loads(WEIGHTS.read_text("utf-8"))
    return weights


@lru_cache(maxsize=128)
def weights_of(model: Model, field: str) -> Weights:
    """A user's model may add to the shipped ones."""
    shipped, added = shipped_weights()[field], model.fields.get(field, {})
    return {**shipped, **{name: shipped.get(name, 0) + weight for name, weight in added.items()}}
