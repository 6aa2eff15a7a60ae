"""Fit the weights of the words that tell a page's kind, by logistic regression."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from ..algorithms.learned.model import Model
from ..algorithms.learned.telling_words import telling_words
from ..options import KINDS
from .examples import Example

_LEAST_SITES = 10
_MOST_PAGES_A_SITE = 10  # A site with more counts for no more.
_LISTING_WEIGHT = 2.5  # Listings are few, and the ones that users most want to be rid of.
_SHRINKAGE, _STEPS = 0.01, 40


def with_kind_words(model: Model, examples: Sequence[Example]) -> Model:
    """*model* with its words fitted to *examples*. If it has some already, they move no further than they must."""
    examples = [each for each in examples if each.kind is not None and not each.is_composed]
    if not examples:
        return model
    pages = [telling_words(each.graph) for each in examples]
    by_site = defaultdict(list)
    for example, (words, _) in zip(examples, pages, strict=True):
        by_site[example.site].append(words)
    vocabulary, start = model.kind_buckets, model.kind_words.ravel().astype(float)
    if not len(vocabulary):
        words, sites = np.unique(
            np.concatenate([np.unique(np.concatenate(each)) for each in by_site.values()]), return_counts=True
        )
        vocabulary = words[sites >= _LEAST_SITES]
        start = np.zeros(len(vocabulary) * len(KINDS))
    if not len(vocabulary):
        return model

    columns, values = (np.concatenate(each) for each in zip(*pages, strict=True))
    matrix = csr_array((values, columns, np.cumsum([0, *(len(words) for words, _ in pages)])))
    matrix.resize((len(pages), max(columns.max(), vocabulary.max()) + 1))
    matrix = matrix[:, vocabulary]
    targets = np.eye(len(KINDS))[np.array([each.kind for each in examples])]
    targets[:, KINDS.index("listing")] *= _LISTING_WEIGHT
    targets *= [[min(1, _MOST_PAGES_A_SITE / len(by_site[each.site]))] for each in examples]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs, moved = log_softmax(matrix @ flat.reshape(-1, len(KINDS)), 1), flat - start
        gradient = matrix.T @ (np.exp(logs) * targets.sum(1, keepdims=True) - targets)
        return _SHRINKAGE * (moved @ moved) - (targets * logs).sum(), gradient.ravel() + 2 * _SHRINKAGE * moved

    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    return replace(model, kind_buckets=vocabulary, kind_words=fitted.reshape(-1, len(KINDS)).astype(np.float32))
