"""Fit the network's weights to examples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import autograd.numpy as anp
import numpy as np
from autograd import grad

from ..algorithms.learned.features import Floats, Graph
from ..algorithms.learned.model import Model
from ..algorithms.learned.network import LAYERS, Tensor, forward
from ..algorithms.learned.tokens import Strings
from .examples import Example, join_graphs
from .gradients import TrainingArithmetic

import os
H = dict(lr=1e-2, wd=0.05, ewd=1, drop=0.1, tok=0.25, muon=0.2, nolab=0.15, noword=0.25, f1=3.0, bce=1.0, pw=0.7, snip=0.5, ls=15, ws=40, batch=8, div=0.15)
H.update(eval(f"dict({os.environ.get('H', '')})"))
_BATCH = H["batch"]
_SEMANTIC_TAGS = "div article main section aside header footer nav figure p"


def fit(
    model: Model, examples: Sequence[Example], epochs: int, pace: float, random: np.random.Generator, advance: Callable[[], None]
) -> Model:
    """AdamW, with a learning rate that warms up and then falls to nothing."""
    # One flat vector, because autograd is slow to take a dictionary apart.
    values = np.concatenate([each.ravel() for each in model.weights.values()])
    ends = np.cumsum([each.size for each in model.weights.values()])

    def named(flat: Tensor) -> dict[str, Tensor]:
        parts = zip(model.weights.items(), ends, strict=True)
        return {name: flat[end - like.size : end].reshape(like.shape) for (name, like), end in parts}

    def loss(flat: Tensor, graph: Graph, batch: list[Example]) -> Tensor:
        return _loss(forward(named(flat), graph, arithmetic), batch)

    mean, square, decay = np.zeros_like(values), np.zeros_like(values), np.full_like(values, H["wd"])
    named(decay)["labels"][:] = named(decay)["words"][:] = H["ewd"]
    arithmetic, disguise = TrainingArithmetic(random, H["drop"]), _Disguise(model, random)
    real, composed = (np.flatnonzero([each.is_composed == kind for each in examples]) for kind in (False, True))
    drawn = min(len(composed), int(len(real) * H.get("comp", 0.25)))
    batches = -(-(len(real) + drawn) // _BATCH)
    step, steps = 0, epochs * batches
    for _ in range(epochs):
        epoch = np.concatenate((real, random.choice(composed, drawn, replace=False)))
        for chosen in np.array_split(random.permutation(epoch), batches):
            batch = [examples[index] for index in chosen]
            graph = join_graphs([disguise(example.graph) for example in batch])
            gradient = grad(loss)(values, graph, batch)
            named(gradient)["labels"][0] = named(gradient)["words"][0] = 0  # The row of unknown words.
            gradient /= max(1.0, float(np.linalg.norm(gradient)))
            step += 1
            now = pace * H["lr"] * min(step / (0.05 * steps), (steps - step + 1) / (0.95 * steps))
            mean += 0.1 * (gradient - mean)
            square += 0.005 * (gradient * gradient - square)
            update = (1 - 0.995**step) ** 0.5 * mean / (np.sqrt(square) + H.get("eps", 1e-4))
            if H.get("muon"):
                momentum = named(0.9 * mean + 0.1 * gradient)
                for name, matrix in named(update).items():
                    if name in LAYERS and matrix.shape[1] > 1:
                        matrix[:] = H["muon"] * max(matrix.shape) ** 0.5 * _orthogonal(momentum[name])
            values -= now * (decay * values + update)
        advance()
    return replace(model, weights=named(values))


def _orthogonal(matrix: Floats) -> Floats:
    """*matrix* with all its singular values near 1, by Newton-Schulz steps."""
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-9))
    for _ in range(5):
        gram = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * gram @ gram - 4.775 * gram)
    return matrix


def _loss(rounds: list[Tensor], batch: Sequence[Example]) -> Tensor:
    """Cross-entropy for honest probabilities, plus a smooth form of each page's F1."""
    target = np.concatenate([example.target for example in batch])
    emphasis = np.concatenate([_emphasis(example) for example in batch])
    sizes = np.zeros((len(batch), len(target)), np.float32)
    start = 0
    for row, example in zip(sizes, batch, strict=True):
        row[start : start + len(example.size)] = example.size * (H["snip"] * 60 if example.is_partial else 1)
        start += len(example.size)
    trust = np.array([H["snip"] if e.is_partial else 1 for e in batch], np.float32)
    loss = 0
    for logits in rounds:
        entropy = anp.dot(anp.logaddexp(np.float32(0), logits) - logits * target, emphasis)
        belief = anp.exp(-anp.logaddexp(np.float32(0), -logits))
        f1 = (2 * anp.dot(sizes, belief * target) + 5) / (anp.dot(sizes, belief + target) + 5)
        loss += (H["bce"] * entropy + H["f1"] * anp.dot(1 - f1, trust)) * (1 if logits is rounds[-1] else 0.3)
    return loss / len(batch)


def _emphasis(example: Example) -> Floats:
    """Pages count alike, and within a page long blocks count more, but less than in proportion."""
    size = example.size ** np.float32(H["pw"])
    if example.is_composed:  # Their labels are exact, down to the shortest block.
        size = example.size ** np.float32(H.get("cpw", 0.25))
        return size * (H.get("cw", 3) / (size.sum() + 3))
    if example.is_partial:
        return size * (H["snip"] / (size.sum() + 1))
    a = H.get("a", 0.5)
    return size * (1 + H.get("pos", 1) * example.target) / ((size @ example.target + 20) ** a * (size.sum() + 20) ** (1 - a))


class _Disguise:
    """Hides what a page could as well be without: its class names, its language, its semantic tags."""

    def __init__(self, model: Model, random: np.random.Generator) -> None:
        self._model, self._random = model, random
        self._div, *self._semantic = Strings(_SEMANTIC_TAGS.split()).words(1)[0] ^ 1

    def __call__(self, graph: Graph) -> Graph:
        chance = self._random.random
        labels = graph.label_words * (chance(graph.label_words.shape) > (1 if chance() < H["nolab"] else H["tok"]))
        labels[0] = graph.label_words[0]
        if chance() < H["div"]:
            labels[0, np.isin(labels[0], self._semantic if chance() < 0.5 else self._semantic[:-1])] = self._div
        words = graph.words * (chance(graph.words.shape) > (1 if chance() < H["noword"] else H["tok"]))
        return self._model.encode(replace(graph, label_words=labels, words=words))
