"""Labelled pages: their JSON Lines format, which blocks a label means, and how close an extraction comes to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import MainTextError
from ..options import KINDS
from ..page.linked_data import listed
from ..page.walk import Block
from .records import read_records

BlockName: TypeAlias = tuple[str, int]  # Its text, and how often that came before.
Shingles: TypeAlias = Counter[tuple[str, ...]]

SHINGLE = 4
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
tokens = re.compile(f"[{_IDEOGRAPHS}]|[^\\W{_IDEOGRAPHS}]+").findall

MOSTLY, _WHOLE = 0.5, 0.9  # Shares of a block that are body.


@dataclass(frozen=True)
class LabelledPage:
    """A page with its right body, or with snippets that the body must and must not hold."""

    url: str
    html: str
    text: str | None = None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()  # It is of one of these.
    blocks: tuple[BlockName, ...] = ()  # Those of its text, if it was labelled by clicks.
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # Its site's, when it was exported.

    @property
    def kind(self) -> str | None:
        return self.kinds[0] if len(self.kinds) == 1 else None

    @property
    def has_body(self) -> bool:
        """Otherwise only its kind is labelled."""
        return self.text is not None or bool(self.wanted)

    def f1(self, found: str) -> float:
        return self.scores(found)[0]

    def scores(self, found: str) -> tuple[float, float]:
        """The F1 and the recall of an extracted text."""
        if self.text is not None:
            ours, wanted = shingles(tokens(found)), shingles(tokens(self.text))
            return overlap_scores(ours, wanted)
        found = " ".join(found.split())
        hits, leaks = (sum(each in found for each in snippets) for snippets in (self.wanted, self.unwanted))
        return 2 * hits / (hits + leaks + len(self.wanted)), hits / len(self.wanted)


def shingles(words: Sequence[str]) -> Shingles:
    if 0 < len(words) < SHINGLE:
        return Counter([tuple(words)])
    return Counter(zip(*(words[offset:] for offset in range(SHINGLE)), strict=False))


def overlap_scores(found: Counter[Any], wanted: Counter[Any]) -> tuple[float, float]:
    """F1 and recall."""
    if not wanted:
        return float(not found), 1.0
    common = (found & wanted).total()
    return 2 * common / (found.total() + wanted.total()), common / wanted.total()


def read_labelled(path: Path) -> list[LabelledPage]:
    pages = []
    for number, record in read_records(path):
        try:
            if isinstance(record, MainTextError):
                raise record
            pages.append(labelled_page(record))
        except ValueError as error:
            raise MainTextError(f"{path}, line {number}: {error}") from None
    if not pages:
        raise MainTextError(f"{path}: no labelled pages")
    return pages


def labelled_page(record: dict[str, Any]) -> LabelledPage:
    for key in "url", "html":
        if not isinstance(record.get(key), str):
            raise ValueError(f'"{key}" is missing or not a string')
    url, html = record["url"].strip(), record["html"]
    stated = [str(each).strip().lower() for each in listed(record.get("kind"))]
    kinds = tuple(each for each in KINDS if each in stated)  # Files have this key for ends of their own too.
    if isinstance(record.get("text"), str):
        options = record["options"] if isinstance(record.get("options"), dict) else {}
        return LabelledPage(url, html, record["text"], kinds=kinds, blocks=_blocks_in(record), options=options)
    if kinds and record.get("with") is None:
        return LabelledPage(url, html, kinds=kinds)
    wanted, unwanted = record.get("with"), record.get("without") or []
    if not wanted or not all(isinstance(each, list) and set(map(type, each)) <= {str} for each in (wanted, unwanted)):
        raise ValueError('it needs "text", a string, or "with" and "without", lists of strings')
    wanted, unwanted = (tuple(" ".join(text.split()) for text in each) for each in (wanted, unwanted))
    return LabelledPage(url, html, None, wanted, unwanted, kinds)


def _blocks_in(record: dict[str, Any]) -> tuple[BlockName, ...]:
    """They count only while they spell the text, which a user may have edited since."""
    stated = listed(record.get("blocks"))
    if not all(isinstance(each, list) and list(map(type, each)) == [str, int] for each in stated):
        return ()
    is_same = tokens(" ".join(text for text, _ in stated)) == tokens(record["text"])
    return tuple((text, occurrence) for text, occurrence in stated) if is_same else ()


def names_of(blocks: Sequence[Block]) -> list[BlockName]:
    seen: Counter[str] = Counter()
    names = []
    for block in blocks:
        names.append((block.text, seen[block.text]))
        seen[block.text] += 1
    return names


def judgements(blocks: Sequence[Block], label: LabelledPage) -> list[bool | None]:
    """For each block whether it is wanted, or None where the label does not say."""
    names, wanted = names_of(blocks), set(label.blocks)
    if wanted and wanted.issubset(names):
        return [name in wanted for name in names]
    # It was not labelled by clicks, or other options or another release cut the page otherwise.
    aligned = align([block.text for block in blocks], label)
    said = zip(names, aligned.share.tolist(), aligned.size.tolist(), strict=True)
    return [name in wanted or (share > MOSTLY if size else None) for name, share, size in said]


@dataclass(frozen=True)
class Alignment:
    share: NDArray[np.float32]  # How much of each block is body.
    size: NDArray[np.float32]  # Each block's tokens; 0 where the label says nothing of it.
    coverage: float  # How much of the label was found on the page.


def align(texts: Sequence[str], label: LabelledPage) -> Alignment:
    return _align_snippets(texts, label) if label.text is None else _align_body(texts, label.text)


def _align_body(texts: Sequence[str], body: str) -> Alignment:
    """Match the longest shared runs first, so that a teaser does not take the lead's place."""
    per_block = [tokens(text.lower()) for text in texts]
    size = np.array([len(words) for words in per_block], np.intp)
    words, wanted = [word for block in per_block for word in block], tokens(body.lower())
    unclaimed = shingles(wanted)
    stream = list(zip(*(words[offset:] for offset in range(SHINGLE)), strict=False))
    runs = [list(run) for found, run in groupby(range(len(stream)), lambda at: stream[at] in unclaimed) if found]
    covered = np.zeros(len(words), bool)
    for run in sorted(runs, key=len, reverse=True):
        for at in run:
            if unclaimed[stream[at]] > 0:
                unclaimed[stream[at]] -= 1
                covered[at : at + SHINGLE] = True
    found = np.bincount(np.repeat(np.arange(len(texts)), size), covered, len(texts))
    share = found / np.maximum(size, 1)

    # A block too short for a shingle counts if it is a line of the label, and near the rest.
    lines = Counter(tuple(tokens(line)) for line in body.lower().splitlines())
    lines.subtract(tuple(per_block[index]) for index in np.flatnonzero(share > _WHOLE))
    anchors = np.flatnonzero(share > MOSTLY) if share.any() else np.zeros(1)
    short = [
        index for index, block in enumerate(per_block) if block and share[index] <= _WHOLE and lines[tuple(block)] > 0
    ]
    for index in sorted(short, key=lambda index: np.abs(anchors - index).min(initial=len(texts))):
        if lines[line := tuple(per_block[index])] > 0:
            lines[line] -= 1
            share[index] = 1
    coverage = min(1.0, float(share @ size) / len(wanted)) if wanted else 1.0
    return Alignment(share.astype(np.float32), size.astype(np.float32), coverage)


def _align_snippets(texts: Sequence[str], label: LabelledPage) -> Alignment:
    share, size = np.zeros((2, len(texts)), np.float32)
    found = 0
    for snippet in label.unwanted:
        size[[index for index, text in enumerate(texts) if snippet in text]] = 1
    for snippet in label.wanted:
        if holders := [index for index, text in enumerate(texts) if snippet in text]:
            longest = max(holders, key=lambda index: len(texts[index]))
            share[longest] = size[longest] = 1
            found += 1
    return Alignment(share, size, found / len(label.wanted) if label.wanted else 1.0)
