"""What a model file of version 1 does not say of itself. This never changes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

_BLOCK = [
    "size", "inline elements", "commas", "copies", "peers", "topic words", "depth", "containers opened",
    "containers closed", "steps from headline", "blocks after headline", "blocks before headline", "blocks before",
    "blocks after", "link density", "prose", "h1", "h2", "minor heading", "after line break", "ends sentence",
    "summary", "headline", "repeat", "under later h1", "position", "digits", "capitals", "spaces", "pauses", "stops",
    "symbols", "ideographs", "other letters", "labels", "inline labels", "words",
]  # fmt: skip
_CONTAINER = [
    "blocks", "mean size", "link density", "headings", "holds headline", "after headline", "position",
    "share of blocks", "labels",
]  # fmt: skip
_STRETCHES = [
    "before", "from headline", "window before", "window after", "parent", "grandparent", "with headline", "peers",
    "siblings",
]  # fmt: skip
_EACH_ROUND = {
    "message": ["block"],
    "container": [
        "container", "blocks", "density in all", "density in children", "share in all", "share in children",
    ],
    "answer": ["container"],
    "block": [
        "block", "enclosing", "parent", "grandparent", "root", "container with headline", "second before", "before",
        "after", "second after", "last heading",
        *(f"{what} {stretch}" for what in ("density", "share") for stretch in _STRETCHES),
        "belief", "own share", "body size", "size before", "size from headline", "size peers",
    ],
    "logit": ["block"],
}  # fmt: skip
_EVIDENCE = "constant", "F1 odds", "precision odds", "F1", "doubt", "size", "shortness", "no headline"
_CERTAIN = 20  # As a logit. Version 1 has no estimate of whether a body is whole.


def description(widths: Mapping[str, int], calibration: Sequence[float]) -> dict[str, Any]:
    rounds = {f"{name}{turn}": inputs for turn in (0, 1) for name, inputs in _EACH_ROUND.items()}
    weights = {name: [weight, 0] for name, weight in zip(_EVIDENCE, calibration, strict=True)}
    weights["constant"][1] = _CERTAIN
    return {"widths": widths, "inputs": {"block": _BLOCK, "container": _CONTAINER, **rounds}, "calibration": weights}
