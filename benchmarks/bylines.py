"""Fit the weights of the evidence for titles, authors, dates, tags and categories, and cross-validate them by site.

Each attribute is a choice among a page's claims and no value at all, which is a conditional logit.
"""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from corpora import Record, corpora, model_for, parser_for, print_row, snapshots
from scipy.optimize import minimize
from scipy.sparse import csr_array

from scrapy_maintext import extract
from scrapy_maintext.metadata import authors, claims, dates, title, topics
from scrapy_maintext.training.examples import fold_of, owner_of

CLAIMS = {
    "title": title.title_claims,
    "authors": authors.author_claims,
    "published": dates.date_claims,
    "tags": topics.tag_claims,
    "category": topics.category_claims,
}
CORPORA = "fundus", "news", "wcxb", "dates"
DECLARED = {"tags": {"meta article:tag", "JSON-LD"}, "category": {"meta section", "JSON-LD"}}
FOLDS = 5
# By cross-validation. Authors have the most evidence that only one theme shows.
SHRINKAGE = dict.fromkeys(CLAIMS, 0.3) | {"authors": 0.8}
# What a page counts for. A site's posts are all alike, and a corpus leaves out many a name that its page has.
SITES = {"made": 0.3, "real": 0.25}
UNLABELLED, SELF_LABELLED, OUT_OF_REACH = 0.05, 0.15, 0.2


class Choice(NamedTuple):
    source: str  # A corpus, "made", "real", or "" for one that is not scored.
    site: str
    evidence: list[set[str]]
    is_right: list[bool]
    weight: float


def words(value: Any) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", (" ".join(value) if isinstance(value, list) else value or "").lower()))


def is_same(attribute: str, value: Any, label: Any) -> bool:
    return str(value)[:10] == label if attribute == "published" else words(value) == words(label)


def weight_of_none(source: str, attribute: str) -> float:
    """A made site's page with no label shows no term. It may still declare a name or a date."""
    return SITES[source] if source == "made" and attribute in DECLARED else UNLABELLED


def choices_of(source: str, page: Record) -> Iterator[tuple[str, Choice]]:
    sources, site = extract(page["html"], page["url"], model=page.get("model")).sources, owner_of(page["url"])
    for attribute, claims_of in CLAIMS.items():
        label = page.get("date" if attribute == "published" else attribute)
        if source == "dates" and not label:
            continue
        found = claims_of(sources)
        evidence = [each.evidence for each in found]
        if words(label):
            is_right = [is_same(attribute, each.value, label) for each in found]
            weight = SITES.get(source, 1) * (1 if any(is_right) else OUT_OF_REACH)
            yield attribute, Choice(source, site, evidence, is_right, weight)
        elif attribute in DECLARED and source not in SITES:
            yield from ((attribute, each) for each in self_labelled(attribute, site, evidence))
        elif source in SITES or attribute == "authors":
            yield attribute, Choice("", site, evidence, [False] * len(found), weight_of_none(source, attribute))


def self_labelled(attribute: str, site: str, evidence: list[set[str]]) -> Iterator[Choice]:
    """The corpora label no terms. What a page declares stands in, and also teaches to find the same among its links."""
    is_right = [bool(each & DECLARED[attribute]) for each in evidence]
    if not any(is_right):  # Then keywords or a trail are the best that it has.
        is_right = [bool(each & {"meta keywords", "JSON-LD trail"}) for each in evidence]
        if any(is_right) and not any("link" in each for each in evidence):
            yield Choice("", site, evidence, is_right, SELF_LABELLED)
        return
    yield Choice("", site, evidence, is_right, SELF_LABELLED)
    shown = [at for at, each in enumerate(evidence) if each & {"link", "no link"}]
    if any(is_right[at] for at in shown):
        bare = [{name for name in evidence[at] if not name.startswith(("meta", "JSON-LD"))} for at in shown]
        yield Choice("", site, bare, [is_right[at] for at in shown], SELF_LABELLED)


def fitted(attribute: str, choices: list[Choice]) -> dict[str, float]:
    or_none, shrinkage = attribute != "title", SHRINKAGE[attribute]
    choices = [each for each in choices if each.evidence and (or_none or any(each.is_right))]
    names = sorted({name for choice in choices for each in choice.evidence for name in each})
    column = {name: at for at, name in enumerate(names)}
    rows = [[column[name] for name in each] for choice in choices for each in choice.evidence]
    columns = np.concatenate(rows)
    matrix = csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])))
    page = np.repeat(np.arange(len(choices)), [len(each.evidence) for each in choices])
    is_right = np.concatenate([each.is_right for each in choices])
    has_none, weight = np.array([[not any(each.is_right), each.weight] for each in choices]).T

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(matrix @ weights)
        total, right = np.bincount(page, odds) + or_none, np.bincount(page, odds * is_right) + has_none
        gradient = matrix.T @ (odds * weight[page] * (1 / total[page] - is_right / right[page]))
        return weight @ np.log(total / right) + shrinkage * weights @ weights, gradient + 2 * shrinkage * weights

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(value), 2) for name, value in zip(names, found, strict=True)}


def outcome(choice: Choice, weights: dict[str, float], or_none: bool) -> str:
    scores = [sum(weights.get(name, 0) for name in each) for each in choice.evidence]
    if not scores or (or_none and max(scores) <= 0):
        return "none"
    return "right" if choice.is_right[scores.index(max(scores))] else "wrong"


def cross_validate(attribute: str, choices: list[Choice]) -> None:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for fold in range(FOLDS):
        weights = fitted(attribute, [each for each in choices if fold_of(each.site, FOLDS) != fold])
        for choice in choices:
            if choice.source and fold_of(choice.site, FOLDS) == fold:
                source = choice.source if choice.source in (*SITES, "dates") else "corpora"
                outcomes[source][outcome(choice, weights, attribute != "title")] += 1
    for source, counts in outcomes.items():
        shares = (f"{counts[name] / counts.total():.1%} {name}" for name in ("right", "wrong"))
        print_row(attribute, source, f"{counts.total() - counts['right']} misses of {counts.total()}", *shares)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("made", type=Path, help="a folder of snapshots of made sites")
    parser.add_argument("real", type=Path, help="a folder of snapshots of real sites")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    arguments.corpus = CORPORA
    pages = [(name, page) for name, records in corpora(arguments) for page in records]
    for source in SITES:
        rows = [row for site in snapshots(getattr(arguments, source)) for row in site if "text" in row]
        pages += [(source, row | {"model": model_for(row["url"], arguments.folds)}) for row in rows]
    by_attribute = defaultdict(list)
    for source, page in pages:
        for attribute, choice in choices_of(source, page):
            by_attribute[attribute].append(choice)
    for attribute, found in by_attribute.items():
        cross_validate(attribute, found)
    if arguments.write:
        weights = {attribute: fitted(attribute, found) for attribute, found in by_attribute.items()}
        claims.WEIGHTS.write_text(json.dumps(weights, indent=1, ensure_ascii=False) + "\n", "utf-8")
