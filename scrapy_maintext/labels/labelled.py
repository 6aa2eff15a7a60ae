"""Labelled pages: their JSON Lines format, and how close an extraction comes to a label."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import MainTextError
from ..options import KINDS
from ..page.linked_data import listed
from .records import read_records

Shingles: TypeAlias = Counter[tuple[str, ...]]

SHINGLE = 4
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
tokens = re.compile(f"[{_IDEOGRAPHS}]|[^\\W{_IDEOGRAPHS}]+").findall


@dataclass(frozen=True)
class LabelledPage:
    """A page with its right body, or with snippets that the body must and must not hold."""

    url: str
    html: str
    text: str | None = None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()  # It is of one of these.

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
        return LabelledPage(url, html, record["text"], kinds=kinds)
    if kinds and record.get("with") is None:
        return LabelledPage(url, html, kinds=kinds)
    wanted, unwanted = record.get("with"), record.get("without") or []
    if not wanted or not all(isinstance(each, list) and set(map(type, each)) <= {str} for each in (wanted, unwanted)):
        raise ValueError('it needs "text", a string, or "with" and "without", lists of strings')
    wanted, unwanted = (tuple(" ".join(text.split()) for text in each) for each in (wanted, unwanted))
    return LabelledPage(url, html, None, wanted, unwanted, kinds)
