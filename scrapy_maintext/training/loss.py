"""What training makes small: errors on blocks, on whole bodies and on kinds."""

from __future__ import annotations

from collections.abc import Sequence

import autograd.numpy as anp
import numpy as np

from ..algorithms.learned.measures import Floats
from ..algorithms.learned.network import Tensor
from ..options import KINDS
from .examples import Example

_ENTROPY, _F_SCORE, _KIND = 0.5, 3.0, 0.3  # The weight of each part.
_EARLIER_ROUND = 0.3
_RECALL = 0.6  # A lost word's weight in the F-score, where a word too many has the rest of 1.
_SMOOTHING = 2.5  # Tokens.
_TRUST_IN_SNIPPETS, _TOKENS_PER_SNIPPET = 0.8, 50
# A long block counts more, but less than in proportion. Composed labels are exact, down to the shortest block.
_SIZE_POWER, _COMPOSED_SIZE_POWER = np.float32(0.7), np.float32(0.25)
_TRUST_IN_COMPOSED, _SMALL_PAGE, _SMALL_COMPOSED_PAGE = 2.5, 20, 3
_TRUST_IN_COMPOSED_KIND = 0.3
_KIND_SMOOTHING = 0.03


def body_loss(rounds: list[Tensor], batch: Sequence[Example]) -> Tensor:
    """Cross-entropy, plus a smooth form of each page's F-score. The last round counts most."""
    target = np.concatenate([example.target for example in batch])
    emphasis = np.concatenate([_emphasis(example) for example in batch])
    trust = np.array([_TRUST_IN_SNIPPETS if example.is_partial else 1 for example in batch], np.float32)
    sizes, start = np.zeros((len(batch), len(target)), np.float32), 0
    for row, example in zip(sizes, batch, strict=True):
        row[start : start + len(example.size)] = example.size * (_TOKENS_PER_SNIPPET if example.is_partial else 1)
        start += len(example.size)
    wanted = _RECALL * (sizes @ target) + _SMOOTHING
    loss = 0
    for logits in rounds:
        softplus = anp.logaddexp(np.float32(0), logits)
        entropy, belief = anp.dot(softplus - logits * target, emphasis), anp.exp(logits - softplus)
        score = (anp.dot(sizes, belief * target) + _SMOOTHING) / ((1 - _RECALL) * anp.dot(sizes, belief) + wanted)
        share = 1 if logits is rounds[-1] else _EARLIER_ROUND
        loss += share * (_ENTROPY * entropy + _F_SCORE * anp.dot(1 - score, trust))
    return loss / len(batch)


def kind_loss(logits: Tensor, batch: Sequence[Example]) -> Tensor:
    targets = np.zeros((len(batch), len(KINDS)), np.float32)
    for row, example in zip(targets, batch, strict=True):
        if example.kind is not None:
            row += _KIND_SMOOTHING / len(KINDS)
            row[example.kind] += 1 - _KIND_SMOOTHING
            row *= _TRUST_IN_COMPOSED_KIND if example.is_composed else 1
    logits = logits - anp.max(logits, 1, keepdims=True)
    surprise = anp.log(anp.sum(anp.exp(logits), 1, keepdims=True)) - logits
    return _KIND * anp.sum(surprise * targets) / len(batch)


def _emphasis(example: Example) -> Floats:
    """Each block's weight in the cross-entropy."""
    size = example.size ** (_COMPOSED_SIZE_POWER if example.is_composed else _SIZE_POWER)
    if example.is_composed:
        share = _TRUST_IN_COMPOSED / (size.sum() + _SMALL_COMPOSED_PAGE)
    elif example.is_partial:
        share = _TRUST_IN_SNIPPETS / (size.sum() + 1)
    else:  # Losing a block of the body is the worse mistake.
        share = (1 + example.target) / np.sqrt((size @ example.target + _SMALL_PAGE) * (size.sum() + _SMALL_PAGE))
    return np.asarray(size * share, np.float32)
