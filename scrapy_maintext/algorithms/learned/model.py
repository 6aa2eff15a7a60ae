"""A trained model, and its file: NumPy arrays in a zip, with a format version and no pickle."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ...errors import OptionError
from .graph import Graph
from .measures import Floats
from .network import LAYERS, Arithmetic, forward, sigmoid
from .tokens import BUCKETS
from .tree import Indexes

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("default.npz")


@dataclass(frozen=True, eq=False)
class Model:
    weights: dict[str, Floats]
    label_buckets: Indexes  # The words that have an embedding. Row 0 stands for all others.
    word_buckets: Indexes
    calibration: Floats  # Turns the evidence for a body into a confidence.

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

    def predict(self, graph: Graph) -> Floats:
        """For each block, the probability that it is body."""
        with _one_thread():
            return sigmoid(forward(self.weights, self.encode(graph), Arithmetic())[-1])

    def save(self, path: Path) -> None:
        arrays = {name: values.astype(np.float16) for name, values in self.weights.items()}
        draft = path.with_name(f"{path.name}.part")
        with draft.open("wb") as file:
            np.savez_compressed(
                file,
                allow_pickle=False,
                version=FORMAT_VERSION,
                label_buckets=self.label_buckets.astype(np.int32),
                word_buckets=self.word_buckets.astype(np.int32),
                calibration=self.calibration,
                **arrays,
            )
        draft.replace(path)


@lru_cache(maxsize=32)
def load_model(path: str | None = None) -> Model:
    try:
        with open(path or SHIPPED, "rb") as file, np.load(file, allow_pickle=False) as stored:
            if (version := int(stored["version"])) != FORMAT_VERSION:
                raise OptionError(f"it has format version {version}; this release reads {FORMAT_VERSION}")
            names = ["labels", "words", *LAYERS, *(f"{name}_bias" for name in LAYERS)]
            weights = {name: stored[name].astype(np.float32) for name in names}
            return Model(weights, stored["label_buckets"], stored["word_buckets"], stored["calibration"])
    except (OSError, OptionError) as error:
        raise OptionError(f"cannot load the model {path}: {getattr(error, 'strerror', error)}") from None
    except (
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        NotImplementedError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ):
        raise OptionError(f"cannot load the model {path}: it is not a file from 'scrapy maintext train'") from None


@contextmanager
def _one_thread() -> Iterator[None]:
    """On matrices this small, more threads only spin and double the CPU time.

    threadpoolctl's own `limit` asks each library many things, and takes a tenth as long as the network.
    """
    threaded = [(library, count) for library in _blas_libraries() if (count := library.get_num_threads()) != 1]
    for library, _ in threaded:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in threaded:
            library.set_num_threads(count)


@cache
def _blas_libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
