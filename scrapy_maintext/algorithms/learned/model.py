"""A trained model: its weights, what it says of a page, and its file.

The file is NumPy arrays in a zip, with a format version and no pickle. Beside the weights, the array "description"
is JSON with the network's widths, the names of each layer's inputs, the calibration, the names of the features
of a page's kind, and the weights of a user's fields.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...blas import one_thread
from ...errors import OptionError
from ...options import KINDS
from . import version_1
from .block_features import Floats, Indexes
from .entry_features import ENTRY_FEATURES
from .graph import Graph
from .kinds import KindModel
from .network import (
    BODY_LAYERS,
    EMBEDDINGS,
    KIND_LAYERS,
    LAYERS,
    NUMBER,
    POST_LAYERS,
    Arithmetic,
    Layer,
    forward,
    kind_logits,
    layers_for,
    opening_logits,
    sigmoid,
)
from .tokens import BUCKETS

FORMAT_VERSION = 4
_TRUST_IN_WORDS_OF_VERSION_2 = 1.5
_HEAVIEST_FIELD_WEIGHT = 20
SHIPPED = Path(__file__).with_name("default.npz")
_DAMAGE = (
    ValueError, KeyError, TypeError, IndexError, AttributeError, EOFError, RuntimeError, SyntaxError,
    zipfile.BadZipFile, zlib.error,
)  # fmt: skip


class Prediction(NamedTuple):
    belief: Floats  # For each block, the probability that it is body.
    blocks: Floats  # What it knows of each, from which the posts are told.
    summary: Floats  # Of the page, from which its kind is told.


@dataclass(frozen=True, eq=False)
class Model:
    weights: dict[str, Floats]
    label_buckets: Indexes  # The words that have an embedding. Row 0 stands for all others.
    word_buckets: Indexes
    calibration: dict[str, tuple[float, float]]  # For each piece of evidence, its weight for F1 and for wholeness.
    kinds: KindModel = field(default_factory=KindModel)
    reads_entries: bool = False  # Then the ENTRY_FEATURES come first among a block's inputs.
    fields: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # What it adds to the ranker's weights.

    @property
    def knows_kinds(self) -> bool:
        return KIND_LAYERS.keys() <= self.weights.keys()

    @property
    def knows_posts(self) -> bool:
        return POST_LAYERS.keys() <= self.weights.keys()

    @cached_property
    def _rows(self) -> list[np.ndarray]:
        tables = []
        for buckets in self.label_buckets, self.word_buckets:
            tables.append(np.zeros(BUCKETS, np.uint16))
            tables[-1][buckets] = np.arange(1, len(buckets) + 1)
        return tables

    def encode(self, graph: Graph) -> Graph:
        """*graph* with its words as rows of this model's embeddings."""
        labels, words = self._rows
        return replace(graph, label_words=labels.take(graph.label_words), words=words.take(graph.words))

    def predict(self, graph: Graph) -> Prediction:
        with one_thread():
            rounds, blocks, summary = forward(self.weights, self.encode(graph), Arithmetic())
        return Prediction(sigmoid(rounds[-1]), blocks, summary)

    def guess_openings(self, graph: Graph, prediction: Prediction) -> Floats:
        """For each block, the probability that a post's message starts with it."""
        every = np.arange(len(prediction.belief))
        with one_thread():
            return sigmoid(opening_logits(self.weights, prediction.blocks, graph, every, Arithmetic()))

    def guess_kind(self, prediction: Prediction) -> Floats:
        """For each of KINDS, the network's logit."""
        return np.asarray(kind_logits(self.weights, prediction.summary, Arithmetic())[0])


def save_model(model: Model, path: Path) -> None:
    layers = layers_for(model.reads_entries)
    description = {
        "widths": _widths(model.weights),
        "inputs": {name: list(layer.inputs) for name, layer in layers.items() if name in model.weights},
        "calibration": model.calibration,
        "fields": model.fields,
        "signs": model.kinds.features,
        "trust in network": model.kinds.trust_in_network,
        "trust in confidence": model.kinds.trust_in_confidence,
    }
    kinds = {
        "kind_words": model.kinds.of_words,
        "kind_signs": model.kinds.of_features,
        "kind_hidden": model.kinds.of_hidden,
    }
    arrays = {name: values.astype(np.float16) for name, values in (model.weights | kinds).items()}
    draft = path.with_name(f"{path.name}.part")
    with draft.open("wb") as file:
        np.savez_compressed(
            file,
            allow_pickle=False,
            version=FORMAT_VERSION,
            description=json.dumps(description).encode(),
            label_buckets=model.label_buckets.astype(np.int32),
            word_buckets=model.word_buckets.astype(np.int32),
            kind_buckets=model.kinds.buckets.astype(np.int32),
            **arrays,
        )
    draft.replace(path)


@lru_cache(maxsize=32)
def load_model(path: str | None) -> Model:
    """The model at *path*, or the shipped one."""
    try:
        with open(path or SHIPPED, "rb") as file, np.load(file, allow_pickle=False) as stored:
            return _model_in(stored)
    except (OSError, OptionError) as error:
        raise OptionError(f"cannot load the model {path}: {getattr(error, 'strerror', None) or error}") from None
    except _DAMAGE:
        message = "it is damaged, or not a file from 'scrapy maintext train'"
        raise OptionError(f"cannot load the model {path}: {message}") from None


def _model_in(stored: Mapping[str, Any]) -> Model:
    version = int(stored["version"])
    if version not in range(1, FORMAT_VERSION + 1):
        raise OptionError(f"it has format version {version}; this release reads 1 to {FORMAT_VERSION}")
    if version == 1:
        description = version_1.description(_widths(stored), stored["calibration"].tolist())
    else:
        description = json.loads(stored["description"].item())
    widths, inputs = description["widths"], description["inputs"]
    if not BODY_LAYERS.keys() <= inputs.keys() <= LAYERS.keys():
        raise OptionError("its network has other layers than this release's")

    weights, reads_entries = {}, not set(ENTRY_FEATURES).isdisjoint(inputs["block"])
    buckets = stored["label_buckets"], stored["word_buckets"]
    for name, words in zip(EMBEDDINGS, buckets, strict=True):
        if words.dtype.kind != "i" or words.ndim != 1 or not np.all((words >= 0) & (words < BUCKETS)):
            raise OptionError(f"its vocabulary of {name} is damaged")
        weights[name] = _checked(stored, name, len(words) + 1, widths["embedding"])
    for name, own_inputs in inputs.items():
        layer = layers_for(reads_entries)[name]
        if unknown := [each for each in own_inputs if each not in layer.inputs]:
            raise OptionError(f"it reads {unknown[0]!r}, which this release does not measure")
        sizes = [widths[layer.inputs[each]] for each in own_inputs]
        matrix = _checked(stored, name, sum(sizes), widths[layer.output])
        weights[name] = _with_all_inputs(
            dict(zip(own_inputs, np.split(matrix, np.cumsum(sizes)), strict=False)), layer, widths
        )
        weights[f"{name}_bias"] = _checked(stored, f"{name}_bias", widths[layer.output])
    calibration = {name: (float(f1), float(whole)) for name, (f1, whole) in description["calibration"].items()}
    return Model(weights, *buckets, calibration, _kinds_in(stored, description), reads_entries, _fields_in(description))


def _fields_in(description: Mapping[str, Any]) -> dict[str, dict[str, float]]:
    """Versions up to 3 have none."""
    stated = description.get("fields", {})
    fields = {name: {cue: float(weight) for cue, weight in own.items()} for name, own in stated.items()}
    if not all(abs(weight) <= _HEAVIEST_FIELD_WEIGHT for own in fields.values() for weight in own.values()):
        raise OptionError("its weights for the fields are damaged")
    return fields


def _kinds_in(stored: Mapping[str, Any], description: Mapping[str, Any]) -> KindModel:
    """Version 1 has none of this, and version 2 only the words."""
    if "kind_words" not in stored:
        return KindModel()
    buckets = stored["kind_buckets"].astype(np.int32).ravel()
    of_words = _checked(stored, "kind_words", len(buckets), len(KINDS))
    if "signs" not in description:
        return KindModel(1, buckets, of_words * np.float32(_TRUST_IN_WORDS_OF_VERSION_2))
    features, width = tuple(description["signs"]), len(stored["kind_hidden"])
    of_features = _checked(stored, "kind_signs", len(features), len(KINDS) + width)
    of_hidden = _checked(stored, "kind_hidden", width, len(KINDS))
    in_network, in_confidence = float(description["trust in network"]), float(description.get("trust in confidence", 0))
    return KindModel(in_network, buckets, of_words, features, of_features, of_hidden, in_confidence)


def _checked(stored: Mapping[str, Any], name: str, *shape: int) -> Floats:
    values: Floats = stored[name].astype(np.float32)
    if values.shape != shape:
        raise OptionError(f"its array {name!r} has the shape {values.shape}, not {shape}")
    if not np.isfinite(values).all():
        raise OptionError(f"its array {name!r} has values that are no numbers")
    return values


def _with_all_inputs(rows: Mapping[str, Floats], layer: Layer, widths: Mapping[str, int]) -> Floats:
    """An input that was added after the model was trained has no weight."""
    unused = {name: np.zeros((widths[width], widths[layer.output]), np.float32) for name, width in layer.inputs.items()}
    return np.vstack([rows.get(name, zeros) for name, zeros in unused.items()])


def _widths(weights: Mapping[str, Floats]) -> dict[str, int]:
    outputs = {layer.output: weights[name].shape[1] for name, layer in LAYERS.items() if name in weights}
    return outputs | {"embedding": weights["labels"].shape[1], NUMBER: 1}
