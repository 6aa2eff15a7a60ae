"""Fit the network's weights to examples."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import autograd.numpy as anp
import numpy as np
from autograd import grad

from ..algorithms.learned import EVIDENCE
from ..algorithms.learned.features import Floats, Graph, Indexes
from ..algorithms.learned.model import Model
from ..algorithms.learned.network import EMBEDDING, LAYERS, Arithmetic, Tensor, forward
from ..algorithms.learned.tokens import BUCKETS, Strings
from .examples import Example, join_graphs
from .gradients import TrainingArithmetic

import os
H = dict(lr=1e-2, wd=0.05, ewd=1, drop=0.1, tok=0.35, nolab=0.15, noword=0.25, f1=2.0, bce=1.0, pw=0.7, snip=0.5, ls=15, ws=40, batch=8, div=0.15)
H.update(eval(f"dict({os.environ.get('H', '')})"))
_BATCH = H["batch"]
_SEMANTIC_TAGS = "div article main section aside header footer nav figure p"


def new_model(examples: Sequence[Example], random: np.random.Generator) -> Model:
    labels = _common_words(examples, lambda graph: graph.label_words, H["ls"])
    words = _common_words(examples, lambda graph: graph.words, H["ws"])
    weights = {
        "labels": random.normal(0, 0.03, (len(labels) + 1, EMBEDDING)),
        "words": random.normal(0, 0.03, (len(words) + 1, EMBEDDING)),
    }
    for name, (inputs, outputs) in LAYERS.items():
        weights[name] = random.normal(0, inputs**-0.5, (inputs, outputs))
        weights[f"{name}_bias"] = np.zeros(outputs)
    weights["labels"][0] = weights["words"][0] = 0
    as_floats = {name: values.astype(np.float32) for name, values in weights.items()}
    return Model(as_floats, labels, words, np.zeros(EVIDENCE, np.float32))


def _common_words(examples: Sequence[Example], words: Callable[[Graph], Indexes], least_sites: int) -> Indexes:
    """Only words that many sites use are learned: the rest would teach the model to know sites."""
    by_site = defaultdict(list)
    for example in examples:
        by_site[example.site].append(words(example.graph).ravel())
    sites = np.zeros(BUCKETS, np.intp)
    for found in by_site.values():
        sites[np.concatenate(found)] += 1
    return np.flatnonzero(sites[1:] >= least_sites) + 1


def fit(
    model: Model, examples: Sequence[Example], epochs: int, rate: float, random: np.random.Generator, advance: Callable[[], None]
) -> Model:
    """AdamW, with a learning rate that warms up and then falls to nothing."""
    weights = {name: values.copy() for name, values in model.weights.items()}
    mean, square = ({name: np.zeros_like(values) for name, values in weights.items()} for _ in range(2))
    arithmetic, disguise = TrainingArithmetic(random, H["drop"]), _Disguise(model, random)
    real, composed = (np.flatnonzero([each.is_composed == kind for each in examples]) for kind in (False, True))
    drawn = min(len(composed), int(len(real) * H.get("comp", 0.5)))
    batches = -(-(len(real) + drawn) // _BATCH)
    step, steps = 0, epochs * batches
    for _ in range(epochs):
        epoch = np.concatenate((real, random.choice(composed, drawn, replace=False)))
        for chosen in np.array_split(random.permutation(epoch), batches):
            batch = [examples[index] for index in chosen]
            graph = join_graphs([disguise(example.graph) for example in batch])
            gradients = grad(_loss)(weights, graph, batch, arithmetic)
            gradients["labels"][0] = gradients["words"][0] = 0
            norm = sum(float(np.vdot(each, each)) for each in gradients.values()) ** 0.5
            step += 1
            now = rate * min(step / (0.05 * steps), (steps - step + 1) / (0.95 * steps))
            for name, values in weights.items():
                gradient = gradients[name] / max(norm, 1.0)
                mean[name] += 0.1 * (gradient - mean[name])
                square[name] += 0.005 * (gradient * gradient - square[name])
                values *= 1 - now * (H["ewd"] if name in ("labels", "words") else H["wd"])
                values -= now * (1 - 0.995**step) ** 0.5 * mean[name] / (np.sqrt(square[name]) + H.get("eps", 1e-4))
        advance()
    return replace(model, weights=weights)


def _loss(weights: dict[str, Tensor], graph: Graph, batch: Sequence[Example], do: Arithmetic) -> Tensor:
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
    rounds = forward(weights, graph, do)
    for logits in rounds:
        entropy = anp.dot(anp.logaddexp(np.float32(0), logits) - logits * target, emphasis)
        belief = anp.exp(-anp.logaddexp(np.float32(0), -logits))
        f1 = (2 * anp.dot(sizes, belief * target) + 5) / (anp.dot(sizes, belief + target) + 5)
        loss += (H["bce"] * entropy + H["f1"] * anp.dot(1 - f1, trust)) * (1 if logits is rounds[-1] else 0.3)
    return loss / len(batch)


def _emphasis(example: Example) -> Floats:
    """Pages count alike, and within a page long blocks count more, but less than in proportion."""
    size = example.size ** np.float32(H["pw"])
    if example.is_partial:
        return size * (H["snip"] / (size.sum() + 1))
    return size / (np.sqrt((size @ example.target + 20) * (size.sum() + 20)))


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
