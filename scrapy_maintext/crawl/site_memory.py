"""Site memory: what a crawl has learned of each site's template, within a bound, and its file."""

from __future__ import annotations

import json
import re
from collections import Counter, OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from ..algorithms import Verdict
from ..article import Article
from ..errors import MainTextError
from ..page.elements import HEADINGS
from ..page.page import Mask, Page

_LEAST_PAGES = 2  # On which a block must have stood before, to count as template.
_NEARLY_ALL = 0.8
_PRIOR, _LEAST_FACTOR = 0.5, 0.1  # Pages, and the most that a place can count against a block.
_LEAST_OWN = 100  # Characters.
_SHORT = 30  # Characters. Shorter blocks say little about their place.
_LONGEST_MENU_ITEM = 24  # Characters. A longer link may be a title.
_STRUCTURE = HEADINGS | {"th", "td", "dt", "dd"}
_VARYING = re.compile(r"\S*\d\S*")

FORMAT_VERSION = 1
_BLOCKS_PER_SITE, _PLACES_PER_SITE = 4_000, 500
_TITLES_PER_BLOCK = 6
_SITE_OVERHEAD = 10  # An empty site takes as much room as this many blocks.


@dataclass(frozen=True)
class Template:
    """What is known of a site. A block is named by a hash of its text and place."""

    pages: int = 0
    # On how many pages a block stood, and the titles that it stood under.
    recurring: dict[int, tuple[int, tuple[int, ...]]] = field(default_factory=dict)
    # On how many pages a place had text of its own, and the sum of the shares of it that were body.
    places: dict[int, tuple[int, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Observation:
    """What one page adds to the memory."""

    blocks: dict[int, tuple[int, ...]]  # With the titles that each stood under.
    body: dict[int, int]  # The length of each block of the body.
    places: dict[int, float]


def recall(article: Article, template: Template) -> tuple[Article, Observation]:
    page = article.page
    places = _places(page)
    names = [
        crc32(block.text.encode(), place) | (len(block.text) & 0xFFFF) << 32
        for block, place in zip(page.blocks, places, strict=True)
    ]
    titles = _titles(page)
    counts = np.zeros(len(names), int)
    for at, name in enumerate(names):
        count, owners = template.recurring.get(name, (0, ()))
        # What stood under this page's own headline was this article, quoted or reprinted.
        counts[at] = count * (page.headline is None or titles[at][0] not in owners)
    is_template = _template_blocks(page, counts, template.pages, article.chosen)

    text: Counter[int] = Counter()
    body: Counter[int] = Counter()
    for place, length, is_body in zip(
        places, page.lengths.tolist(), (article.chosen & ~is_template).tolist(), strict=True
    ):
        text[place] += length
        body[place] += length * is_body
    observation = Observation(
        dict(zip(names, titles, strict=True)),
        {names[at]: int(page.lengths[at]) for at in article.chosen.nonzero()[0].tolist()},
        {place: body[place] / length for place, length in text.items() if length >= _SHORT},
    )
    if page.is_selected or not names:  # With a selector, the user has said what the body is.
        return article, observation
    verdict = _weighed_by_place(article, [template.places.get(place, (0, 0)) for place in places])
    verdict = replace(verdict, scores=verdict.scores * ~is_template, kept=verdict.kept & ~is_template)
    if page.lengths @ verdict.kept < min(
        _LEAST_OWN, int(page.lengths @ article.chosen)
    ):  # The whole body recurs: it is a copy.
        return article, observation
    return Article(page, verdict, article.options), observation


def _weighed_by_place(article: Article, records: list[tuple[int, float]]) -> Verdict:
    """Where scores are probabilities, a place that has seldom held body lowers their odds."""
    verdict = article.verdict
    if article.options.algorithm != "learned":
        return verdict
    pages, as_body = np.array(records).T
    factor = np.clip((as_body + _PRIOR) / (pages - as_body + _PRIOR), _LEAST_FACTOR, 1)
    odds = verdict.scores * np.where(article.page.lengths < _SHORT, 1, factor)
    return Verdict.cut(odds / (odds + 1 - verdict.scores), verdict.threshold)


def _template_blocks(page: Page, counts: np.ndarray, pages: int, body: Mask) -> Mask:
    """What nearly every page has before or after its own text. Code, tables and headings recur by right."""
    recurs = counts >= _LEAST_PAGES
    found = recurs & (counts >= _NEARLY_ALL * pages)
    if len(own := (body & ~recurs).nonzero()[0]):
        found[: own[0]] &= page.lengths[: own[0]] > 2 * _SHORT  # A short line there may head the text.
        found[own[0] : own[-1]] = False
    for at in found.nonzero()[0].tolist():
        found[at] = not page.blocks[at].is_code and page.blocks[at].tag not in _STRUCTURE
    return found


def _places(page: Page) -> list[int]:
    """For each block, a hash of the tags and first names on the way down to it."""
    steps = np.zeros(len(page.blocks) + 1, np.int64)
    known: dict[str, int] = {}
    for element, label, start, end in page.boxes:
        if element.tag not in ("html", "body"):
            if label not in known:
                known[label] = crc32(" ".join(_VARYING.sub("", label).split()[:2]).encode(errors="replace"))
            steps[start] += known[label]
            steps[end] -= known[label]
    places: list[int] = (steps.cumsum()[:-1] & 0xFFFFFFFF).tolist()
    return places


def _titles(page: Page) -> list[tuple[int, ...]]:
    """For each block, the page's headline and the last heading or linked title before it."""
    headline = last = 0 if page.headline is None else crc32(page.blocks[page.headline].text.encode())
    titles: list[tuple[int, ...]] = []
    for block in page.blocks:
        titles.append((headline, last))
        is_linked = block.linked >= 0.9 * len(block.text)
        if block.tag in ("h1", "h2") or (is_linked and (block.tag in HEADINGS or len(block.text) > _LONGEST_MENU_ITEM)):
            last = crc32(block.text.encode())
    return titles


@dataclass
class _Site:
    pages: int = 0
    # Each dictionary has its least recently seen entry first. Most blocks are seen only once.
    once: dict[int, tuple[int, ...]] = field(default_factory=dict)
    recurring: dict[int, tuple[int, tuple[int, ...]]] = field(default_factory=dict)
    places: dict[int, tuple[int, float]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return _SITE_OVERHEAD + len(self.once) + len(self.recurring) + len(self.places)

    def has_own_body(self, observation: Observation) -> bool:
        """Whether the page has a body of its own. A copy would make that body look like template."""
        unseen = sum(
            length for name, length in observation.body.items() if name not in self.once and name not in self.recurring
        )
        repeated = sum(length for name, length in observation.body.items() if name in self.once)
        return unseen > 0 and unseen >= repeated / 10

    def learn(self, observation: Observation) -> None:
        self.pages += 1
        for name, titles in islice(observation.blocks.items(), _BLOCKS_PER_SITE // 4):
            count, earlier = (1, self.once.pop(name)) if name in self.once else self.recurring.pop(name, (0, ()))
            if count:
                self.recurring[name] = count + 1, tuple(dict.fromkeys(earlier + titles))[:_TITLES_PER_BLOCK]
            else:
                self.once[name] = titles
        for place, share in observation.places.items():
            count, total = self.places.pop(place, (0, 0.0))
            self.places[place] = count + 1, total + share
        _trim(self.recurring, _BLOCKS_PER_SITE // 2)
        _trim(self.once, _BLOCKS_PER_SITE // 2)
        _trim(self.places, _PLACES_PER_SITE)


def _trim(entries: dict[int, Any], most: int) -> None:
    for name in list(islice(entries, max(0, len(entries) - most))):
        del entries[name]


class SiteMemory:
    """Past *most_blocks* in all, the site that was visited longest ago is forgotten."""

    def __init__(self, most_blocks: int) -> None:
        self._most_blocks = most_blocks
        self._sites: OrderedDict[str, _Site] = OrderedDict()
        self.size = 0

    def template(self, site: str) -> Template:
        known = self._sites.get(site)
        # A copy, because a worker's thread may pickle it while another page is learned.
        return Template(known.pages, known.recurring.copy(), known.places.copy()) if known else Template()

    def learn(self, site: str, observation: Observation) -> None:
        known = self._sites.pop(site, None)
        self.size -= known.size if known else 0
        known = known or _Site()
        if known.has_own_body(observation):
            known.learn(observation)
        self._add(site, known)

    def _add(self, site: str, known: _Site) -> None:
        self._sites[site] = known
        self.size += known.size
        while self.size > self._most_blocks:
            self.size -= self._sites.popitem(last=False)[1].size

    def save(self, path: Path) -> None:
        """Write JSON Lines: the format's version, then a site a line."""
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.part")
        with draft.open("w", encoding="utf-8") as file:
            print(json.dumps({"version": FORMAT_VERSION}), file=file)
            for site, known in self._sites.items():
                tables = {name: list(getattr(known, name).items()) for name in ("once", "recurring", "places")}
                print(json.dumps({"site": site, "pages": known.pages, **tables}), file=file)
        draft.replace(path)

    def load(self, path: Path) -> None:
        try:
            with path.open(encoding="utf-8-sig") as file:
                records: Iterator[dict[str, Any]] = (json.loads(line) for line in file if line.strip())
                if (version := next(records, {}).get("version")) != FORMAT_VERSION:
                    raise ValueError(f"it has format version {version}; this release reads {FORMAT_VERSION}")
                for record in records:
                    once = {name: tuple(titles) for name, titles in record["once"]}
                    recurring = {name: (count, tuple(titles)) for name, (count, titles) in record["recurring"]}
                    places = {place: (count, total) for place, (count, total) in record["places"]}
                    self._add(record["site"], _Site(record["pages"], once, recurring, places))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise MainTextError(f"cannot read the site memory {path}: {error}. Delete it to start afresh.") from None
