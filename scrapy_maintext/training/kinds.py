"""Fit the model of a page's kind."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from ..algorithms.learned.block_features import Floats, Indexes
from ..algorithms.learned.graph import graph_of
from ..algorithms.learned.kind_features import OF_ADDRESS, OF_NAMES, KindFeatures, kind_features_of
from ..algorithms.learned.kinds import PLACES, KindModel, telling_words
from ..algorithms.learned.tokens import BUCKETS
from ..errors import MainTextError
from ..labels.labelled import LabelledPage
from ..options import KINDS, TO_READ, Options
from ..read import read_page
from .examples import owner_of

_SITES_FOR_WORD, _SITES_FOR_FEATURE = 10, 5
_MOST_PAGES = 5  # A site with more of one kind counts for no more.
_TRUST_IN_COMPOSED, _TRUST_IN_NETWORK, _TRUST_IN_CONFIDENCE = 0.3, 0.5, 2.0
_PRICE_OF_LOSS = 3.0  # How many stray pages a lost one counts for.
_HIDDEN_UNITS, _SPREAD = 32, 0.1
_EPOCHS, _BATCH, _RATE, _ADAPTING_RATE = 20, 128, 0.02, 0.005
_DECAY, _DECAY_OF_WORDS = 0.1, 0.03
_MOMENTUM, _SQUARE_MOMENTUM, _EPSILON = 0.9, 0.99, 1e-5
# The chance that a page loses all of something, so that none of them decides alone.
_HIDES_FEATURES = {OF_ADDRESS: 0.35, OF_NAMES: 0.5, "states ": 0.3, "title: ": 0.3}
_HIDES_WORDS = {"labels": 0.4, "text": 0.4, "page labels": 0.5, "headline": 0.4, "short blocks": 0.4}
_HIDES_EACH = 0.1


class KindExample(NamedTuple):
    site: str
    kinds: tuple[str, ...]
    features: KindFeatures
    words: tuple[Indexes, Floats]
    is_composed: bool


def kind_example_of(label: LabelledPage, is_composed: bool = False) -> KindExample | None:
    try:
        page = read_page(label.html, label.url, Options()) if label.kinds else None
    except MainTextError:
        return None
    if page is None or not page.blocks:
        return None
    graph = graph_of(page)
    return KindExample(
        owner_of(label.url), label.kinds, kind_features_of(page, graph), telling_words(graph), is_composed
    )


def new_kinds(examples: Sequence[KindExample], random: np.random.Generator) -> KindModel:
    """Rare words and features would only teach it to recognise their sites."""
    buckets = _common(((each.site, each.words[0].tolist()) for each in examples), _SITES_FOR_WORD)
    features = _common(((each.site, each.features) for each in examples), _SITES_FOR_FEATURE)
    of_features, of_hidden = (
        random.normal(0, _SPREAD, shape).astype(np.float32)
        for shape in ((len(features), len(KINDS) + _HIDDEN_UNITS), (_HIDDEN_UNITS, len(KINDS)))
    )
    of_words = np.zeros((len(buckets), len(KINDS)), np.float32)
    words = np.array(buckets, np.int32)
    return KindModel(_TRUST_IN_NETWORK, words, of_words, tuple(features), of_features, of_hidden, _TRUST_IN_CONFIDENCE)


def _common(uses: Iterable[tuple[str, Iterable[Hashable]]], least: int) -> list[Any]:
    by_site: dict[str, set[Any]] = defaultdict(set)
    for site, used in uses:
        by_site[site].update(used)
    return sorted(
        each for each, sites in Counter(each for used in by_site.values() for each in used).items() if sites >= least
    )


def fit_kinds(
    model: KindModel, examples: Sequence[KindExample], random: np.random.Generator, is_new: bool
) -> KindModel:
    """By AdamW. A model that is only adapted decays towards what it was, and not towards nothing."""
    features = _matrix([model.known_features(each.features) for each in examples], len(model.features))
    words = _matrix([model.known_words(*each.words) for each in examples], len(model.buckets))
    of_features = np.array(
        [
            next((at for at, start in enumerate(_HIDES_FEATURES) if name.startswith(start)), -1)
            for name in model.features
        ],
        int,
    )
    chances_of_features, chances_of_words = [*_HIDES_FEATURES.values(), 0], [_HIDES_WORDS[each] for each in PLACES]
    targets, trust = np.array([[kind in each.kinds for kind in KINDS] for each in examples]), _trust(examples)

    start = model.of_features, model.of_hidden, model.of_words
    weights = [each.copy() for each in start]
    means, squares = ([np.zeros_like(each) for each in start] for _ in range(2))
    batches = [
        batch
        for _ in range(_EPOCHS)
        for batch in np.array_split(random.permutation(len(examples)), -(-len(examples) // _BATCH))
    ]
    for step, batch in enumerate(batches):
        shown_features = _disguised(features[batch], of_features, chances_of_features, random)
        shown_words = _disguised(words[batch], model.buckets // BUCKETS, chances_of_words, random)
        gradients = _gradients(weights, shown_features, shown_words, targets[batch], trust[batch])
        rate = (_RATE if is_new else _ADAPTING_RATE) * (1 - step / len(batches))
        for at, decay in enumerate((_DECAY, _DECAY, _DECAY_OF_WORDS)):
            means[at] += (1 - _MOMENTUM) * (gradients[at] - means[at])
            squares[at] += (1 - _SQUARE_MOMENTUM) * (gradients[at] ** 2 - squares[at])
            moved = weights[at] if is_new else weights[at] - start[at]
            weights[at] -= rate * (means[at] / (np.sqrt(squares[at]) + _EPSILON) + decay * moved)
    if is_new and "constant" in model.rows:  # When in doubt, keep.
        weights[0][model.rows["constant"], [KINDS.index(each) for each in TO_READ]] += np.log(_PRICE_OF_LOSS)
    return replace(model, of_features=weights[0], of_hidden=weights[1], of_words=weights[2])


def averaged(models: Sequence[KindModel]) -> KindModel:
    """One model that gives the mean of their logits. Single fits disagree on a page in a hundred."""
    direct, hidden = zip(*(np.split(each.of_features, [len(KINDS)], 1) for each in models), strict=True)
    return replace(
        models[0],
        of_features=np.hstack([np.mean(direct, 0), *hidden]),
        of_hidden=np.vstack([each.of_hidden for each in models]) / np.float32(len(models)),
        of_words=np.mean([each.of_words for each in models], 0),
    )


def _matrix(rows: list[tuple[Indexes, Floats]], width: int) -> Any:
    columns, values = (np.concatenate(each) for each in zip(*rows, strict=True))
    return csr_array((values, columns, np.cumsum([0, *(len(each) for each, _ in rows)])), (len(rows), width))


def _trust(examples: Sequence[KindExample]) -> Floats:
    alike = Counter((each.site, each.kinds) for each in examples if not each.is_composed)
    shares = (
        _TRUST_IN_COMPOSED if each.is_composed else _MOST_PAGES / alike[each.site, each.kinds] for each in examples
    )
    return np.minimum(np.fromiter(shares, np.float32), 1)


def _disguised(rows: Any, groups: Indexes, chances: list[float], random: np.random.Generator) -> Any:
    """*groups* says for each column which of the *chances* is its own."""
    is_shown = random.random((rows.shape[0], len(chances))) >= chances
    pages = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    rows.data *= is_shown[pages, groups[rows.indices]] & (random.random(len(pages)) >= _HIDES_EACH)
    return rows


def _gradients(weights: list[Floats], features: Any, words: Any, targets: Floats, trust: Floats) -> list[Floats]:
    """Of the surprise that a page is of one of its *targets*. The sums are those of `KindModel.logits`."""
    of_features, of_hidden, of_words = weights
    direct, hidden = np.split(features @ of_features, [len(KINDS)], 1)
    hidden = np.maximum(hidden, 0)
    logits = direct + hidden @ of_hidden + words @ of_words
    error = (softmax(logits, 1) - softmax(np.where(targets, logits, -np.inf), 1)) * trust[:, None] / len(trust)
    return [features.T @ np.hstack((error, error @ of_hidden.T * (hidden > 0))), hidden.T @ error, words.T @ error]
