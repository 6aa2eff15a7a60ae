"""Every source makes a claim, with named evidence. The evidence for each value is pooled, and the best value wins.

weights.json has what each piece of evidence counts for. benchmarks/bylines.py fits it.
"""

from __future__ import annotations

import json
import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

T = TypeVar("T")

WEIGHTS = Path(__file__).with_name("weights.json")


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


def ranked(attribute: str, claims: list[Claim[T]]) -> list[tuple[float, Claim[T]]]:
    """Each with its score, the best first."""
    weights = _weights().get(attribute, {})
    scores = [sum([weights.get(name, 0) for name in claim.evidence]) for claim in claims]
    return sorted(zip(scores, claims, strict=True), key=lambda pair: -pair[0])


def best(attribute: str, claims: list[Claim[T]], or_none: bool = True) -> Choice[T]:
    """To give no value scores 0, so one must have more for it than against it. The scores are log odds."""
    options: list[tuple[float, T | None]] = [(score, claim.value) for score, claim in ranked(attribute, claims)]
    if or_none or not options:
        options = sorted([(0, None), *options], key=lambda pair: -pair[0])
    (top, value), *others = options
    doubt = 1 - 1 / sum(math.exp(score - top) for score, _ in options)
    return Choice(value, doubt, next((other for _, other in others if other is not None), None))


def facts(**named: object) -> set[str]:
    """The names of those that hold."""
    return {name.replace("_", " ") for name, holds in named.items() if holds}


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text("utf-8"))
    return weights
