"""Which words a model learns, and the model that training starts from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..algorithms.learned.block_features import Indexes, centred
from ..algorithms.learned.entry_features import ENTRY_FEATURES
from ..algorithms.learned.model import Model
from ..algorithms.learned.network import LAYERS, WIDTHS
from ..algorithms.learned.tokens import BUCKETS
from .examples import Example

# Words that few sites use would only teach the model to recognise those sites.
_SITES_FOR_LABEL, _SITES_FOR_WORD = 15, 40
_PAGES_FOR_OWN_LABEL = 3
_MOST_WORDS = 20_000
_EMBEDDING_SPREAD = 0.03
_UNCALIBRATED = {"F1 odds": (1.0, 0.0), "recall odds": (0.0, 1.0)}  # What the network itself expects.


def new_model(examples: Sequence[Example], random: np.random.Generator) -> Model:
    sites = defaultdict(list)
    for example in examples:
        sites[example.site].append(example.graph)
    labels = _common(([graph.label_words for graph in graphs] for graphs in sites.values()), _SITES_FOR_LABEL)
    words = _common(([graph.words for graph in graphs] for graphs in sites.values()), _SITES_FOR_WORD)
    weights = {}
    for name, buckets in ("labels", labels), ("words", words):
        weights[name] = random.normal(0, _EMBEDDING_SPREAD, (len(buckets) + 1, WIDTHS["embedding"])).astype(np.float32)
        weights[name][0] = 0
    for name, layer in LAYERS.items():
        inputs, outputs = sum(WIDTHS[each] for each in layer.inputs.values()), WIDTHS[layer.output]
        weights[name] = random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(outputs, np.float32)
    return Model(weights, labels, words, _UNCALIBRATED)


def extended_model(model: Model, examples: Sequence[Example]) -> Model:
    """*model* with room for the class names of a user's own sites, which it is meant to recognise."""
    used = _common(([example.graph.label_words] for example in examples), _PAGES_FOR_OWN_LABEL)
    added = np.setdiff1d(used, model.label_buckets)
    weights = model.weights | {"labels": np.pad(model.weights["labels"], ((0, len(added)), (0, 0)))}
    if model.reads_entries:  # Examples have no such features. So it starts as on a page that has no entries.
        of_entries, weights["block"] = np.split(weights["block"], [len(ENTRY_FEATURES)])
        weights["block_bias"] = weights["block_bias"] + centred(np.zeros(len(of_entries), np.float32)) @ of_entries
    buckets = np.concatenate((model.label_buckets, added))
    return replace(model, weights=weights, label_buckets=buckets, reads_entries=False)


def _common(groups: Iterable[list[Indexes]], least: int) -> Indexes:
    counts = np.zeros(BUCKETS, np.intp)
    for group in groups:
        counts[np.concatenate(group, None)] += 1
    counts[0] = 0
    most_common = np.argsort(-counts, kind="stable")[:_MOST_WORDS]
    return np.sort(most_common[counts[most_common] >= least])
