"""What the workbench shows of a sample, as plain data. No markup of a crawled page is ever sent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..article import Article, article_of
from ..body.cleanup import text_of
from ..labels.alignment import align
from ..labels.labelled import LabelledPage
from ..labels.store import Sample
from ..options import Options
from ..page.page import Mask, Page
from ..page.read import read_page
from ..tuning.explanation import plot, verdicts
from ..tuning.selectors import selector_path

T = TypeVar("T", bound=Hashable)
_METADATA = (
    "title",
    "authors",
    "published",
    "modified",
    "language",
    "site_name",
    "description",
    "canonical_url",
    "image",
)
_DEEPEST = 14


class ParsedSample:
    """A parsed sample. It is shown whole, whatever the options select or remove."""

    def __init__(self, url: str, html: str, options: Options) -> None:
        self._url, self._html = url, html
        self._options = options
        self._last: tuple[tuple[object, ...], Page] | None = None

    @cached_property
    def whole(self) -> Article:
        options = self._options.updated({"select": None, "remove": None})
        return article_of(read_page(self._html, self._url, options), options)

    def article(self, options: Options) -> Article:
        key = options.select, options.remove
        if not any(key):
            page = self.whole.page
            return self.whole if page.is_embedded else article_of(page, options)
        last = self._last
        if last is None or last[0] != key:
            last = self._last = key, read_page(self._html, self._url, options)
        return article_of(last[1], options)

    def structure(self) -> dict[str, Any]:
        page = self.whole.page
        blocks = [
            {
                "text": block.text,
                "tag": "pre" if block.is_code else str(block.tag),
                "linked": block.linked > len(block.text) / 2,
                "selector": selector_path(block.element),
            }
            for block in page.blocks
        ]
        # Of the wrappers of the same blocks, the innermost that has a name stands for all.
        names: dict[tuple[int, int], str] = {}
        for element, _, start, end in page.boxes:
            if 1 < end - start < len(blocks) and " " in names.get((start, end), " "):
                names[start, end] = selector_path(element)
        containers: list[dict[str, Any]] = []
        open_ends: list[int] = []
        for start, end in sorted(names, key=lambda span: (span[0], -span[1])):
            open_ends = [each for each in open_ends if each > start]
            if len(open_ends) < _DEEPEST:
                open_ends.append(end)
                containers.append({"start": start, "end": end, "selector": names[start, end]})
        return {"blocks": blocks, "containers": containers, "headline": page.headline}

    def result(self, options: Options, view: str) -> dict[str, Any]:
        article, whole = self.article(options), self.whole.page
        found = list(zip(verdicts(article), article.verdict.scores.astype(float).round(2).tolist(), strict=True))
        if article.page is not whole:
            by_key = dict(zip(_keys(article.page), found, strict=True))
            found = [by_key.get(key, ("removed", 0)) for key in _keys(whole)]
        return {
            "blocks": found,
            "threshold": article.verdict.threshold,
            "plot": plot(article),
            "output": getattr(article, view),
            "confidence": article.confidence,
            "metadata": {name: getattr(article, name) for name in _METADATA},
        }

    def label_of(self, chosen: Sequence[int]) -> tuple[str, list[tuple[str, int]]]:
        """A label as it is stored: its text, and its blocks in a form that outlasts their numbers."""
        page = self.whole.page
        keys = _numbered(block.text for block in page.blocks)
        mask: Mask = np.isin(np.arange(len(keys)), chosen)
        return text_of(page, mask), [keys[at] for at in mask.nonzero()[0]]

    def labelled_blocks(self, sample: Sample) -> list[int] | None:
        if sample.label is None:
            return None
        texts, wanted = [block.text for block in self.whole.page.blocks], set(sample.label_blocks)
        found = [at for at, key in enumerate(_numbered(texts)) if key in wanted]
        if len(found) < len(wanted):  # The release that stored the label cut the page otherwise.
            return [int(at) for at in np.flatnonzero(align(texts, LabelledPage("", "", sample.label)).share > 0.5)]
        return found


def _numbered(values: Iterable[T]) -> list[tuple[T, int]]:
    """Each value with how often it came before."""
    seen: Counter[T] = Counter()
    found = []
    for value in values:
        found.append((value, seen[value]))
        seen[value] += 1
    return found


def _keys(page: Page) -> list[tuple[tuple[str, str], int]]:
    return _numbered((block.text, selector_path(block.element)) for block in page.blocks)
