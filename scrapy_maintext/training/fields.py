"""Fit the weights by which titles, authors, dates and terms are ranked.

Each is a choice among a page's claims and no value at all, which is a conditional logit.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ..article import extract
from ..errors import MainTextError
from ..labels.labelled import FIELD_KEYS, LabelledPage, is_same_value, words_of
from ..metadata.bylines import post_headers
from ..metadata.claims import NEVER_NONE, OF_OTHERS, Claim, Weights, is_token, shipped_weights
from ..metadata.values import CLAIMS
from ..page.linked_data import listed

_OUT_OF_REACH = 0.2  # What a page counts for whose value is no claim. Its label may be loose.


class FieldExample(NamedTuple):
    group: str  # A word counts as an input once several groups have it, such as sites.
    claims: Sequence[Claim[Any]]
    is_right: Sequence[bool]
    weight: float


class Shrinkage(NamedTuple):
    of_facts: float
    of_tokens: float
    least_groups: int


_ADAPTING = Shrinkage(0.2, 0.02, 2)  # A user's own class names are what there is to learn.


def example_for(field: str, claims: Sequence[Claim[Any]], label: Any, group: str, weight: float = 1) -> FieldExample:
    """With no *label*, the page has none."""
    is_right = [bool(label) and agrees(field, claim.value, label) for claim in claims]
    return FieldExample(group, claims, is_right, weight * (_OUT_OF_REACH if label and not any(is_right) else 1))


def without_its_value(example: FieldExample, weight: float) -> FieldExample:
    """As if the page showed none of its own. Few labelled pages teach that a commenter's is then no stand-in."""
    pairs = zip(example.claims, example.is_right, strict=True)
    others = [claim for claim, is_right in pairs if not is_right and claim.evidence & OF_OTHERS]
    return FieldExample(example.group, others, [False] * len(others), weight * example.weight)


def agrees(field: str, value: Any, label: Any) -> bool:
    """By the day, or by the words in any order. Labels do not all cut a list of names alike."""
    if field == "published":
        return is_same_value(field, value, label)
    first, second = (set(words_of(" ".join(listed(each)))) for each in (value or "", label))
    return first == second


def fitted(field: str, examples: Sequence[FieldExample], shrinkage: Shrinkage, base: Weights) -> dict[str, float]:
    """What is to be added to the *base*."""
    may_be_none = field not in NEVER_NONE
    examples = [example for example in examples if example.claims and (may_be_none or any(example.is_right))]
    if not examples:
        return {}
    names = _inputs_of(examples, shrinkage.least_groups)
    column = {name: at for at, name in enumerate(names)}
    claims = [claim for example in examples for claim in example.claims]
    rows = [sorted(column[name] for name in claim.evidence if name in column) for claim in claims]
    columns = [at for row in rows for at in row]
    matrix = csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), (len(rows), len(names)))
    known = np.array([sum(base.get(name, 0) for name in sorted(claim.evidence)) for claim in claims])
    page = np.repeat(np.arange(len(examples)), [len(example.claims) for example in examples])
    is_right = np.concatenate([example.is_right for example in examples])
    has_none = np.array([not any(example.is_right) for example in examples])
    weight = np.array([example.weight for example in examples])
    pull = np.array([shrinkage.of_tokens if is_token(name) else shrinkage.of_facts for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(known + matrix @ weights)
        total, right = np.bincount(page, odds) + may_be_none, np.bincount(page, odds * is_right) + has_none
        gradient = matrix.T @ (odds * weight[page] * (1 / total[page] - is_right / right[page]))
        return weight @ np.log(total / right) + (pull * weights) @ weights, gradient + 2 * pull * weights

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x.round(2).tolist()
    return {name: value for name, value in zip(names, found, strict=True) if value}


def _inputs_of(examples: Sequence[FieldExample], least_groups: int) -> list[str]:
    groups = defaultdict(set)
    for example in examples:
        for claim in example.claims:
            for name in claim.evidence:
                groups[name].add(example.group)
    return sorted(name for name, own in groups.items() if len(own) >= least_groups or not is_token(name))


def adapted_fields(pages: Sequence[LabelledPage]) -> Mapping[str, Weights]:
    """For each field that the user has labelled, what is to be added to the shipped weights."""
    examples: dict[str, list[FieldExample]] = {field: [] for field in (*FIELD_KEYS, "poster")}
    for page in (page for page in pages if page.fields):
        try:
            sources = extract(page.html, page.url).sources
        except MainTextError:
            continue
        for field, label in page.fields.items():
            examples[field].append(example_for(field, CLAIMS[field](sources), label, page.url))
        if page.fields.get("authors") and sources.is_thread and sources.posts:
            claims = post_headers(sources).poster_claims(sources.posts[0])
            examples["poster"].append(example_for("poster", claims, page.fields["authors"], page.url))
    return {field: fitted(field, own, _ADAPTING, shipped_weights()[field]) for field, own in examples.items() if own}
