"""The network's layers, and the name of every input of each.

A model stores these names with its weights. So an input can be added here, and older models ignore it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...options import KINDS
from .context_features import BLOCK_BELIEFS, CONTAINER_BELIEFS
from .entry_features import ENTRY_MEASURES
from .measures import BLOCK_MEASURES, CONTAINER_MEASURES

# A third round gained nothing on unseen sites; one round lost 0.01 of F1.
ROUNDS = 2
NUMBER = "number"
# Of a new model. Half these widths lost 0.004 of F1, also when distilled from two wide networks.
WIDTHS = {NUMBER: 1, "embedding": 24, "block": 64, "container": 48, "message": 24, "page": 24, "kinds": len(KINDS)}
OUTPUTS = NUMBER, "kinds"

ABOVE = "parent", "grandparent", "root", "container with headline"
BESIDE = "second before", "before", "after", "second after", "last heading"


class Layer(NamedTuple):
    """Each input by name, in the order in which they are joined, and the output. The values name widths."""

    inputs: Mapping[str, str]
    output: str


def _numbers(names: Sequence[str]) -> dict[str, str]:
    return dict.fromkeys(names, NUMBER)


_FIRST = {
    "block": Layer(
        _numbers(BLOCK_MEASURES) | dict.fromkeys(("labels", "inline labels", "words"), "embedding"), "block"
    ),
    "container": Layer(_numbers(CONTAINER_MEASURES) | {"labels": "embedding"}, "container"),
}
_EACH_ROUND = {
    "message": Layer({"block": "block"}, "message"),
    "container": Layer({"container": "container", "blocks": "message"} | _numbers(CONTAINER_BELIEFS), "container"),
    "answer": Layer({"container": "container"}, "message"),
    "block": Layer(
        {"block": "block", "enclosing": "container"}
        | dict.fromkeys((*ABOVE, *BESIDE, "peers"), "message")
        | _numbers(BLOCK_BELIEFS),
        "block",
    ),
    "logit": Layer({"block": "block"}, NUMBER),
}
KIND_LAYERS = {
    "page": Layer({"root": "container", "body": "block", "all blocks": "block"}, "page"),
    "kind": Layer({"page": "page"}, "kinds"),
}
BODY_LAYERS = _FIRST | {f"{name}{turn}": layer for turn in range(ROUNDS) for name, layer in _EACH_ROUND.items()}
LAYERS = BODY_LAYERS | KIND_LAYERS
EMBEDDINGS = "labels", "words"


def layers_for(reads_entries: bool) -> dict[str, Layer]:
    first = LAYERS["block"]
    return (
        LAYERS | {"block": Layer(_numbers(ENTRY_MEASURES) | dict(first.inputs), first.output)}
        if reads_entries
        else LAYERS
    )
