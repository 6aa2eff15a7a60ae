"""The memory of every site in a crawl, within a bound, and its file."""

from __future__ import annotations

import json
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from ...errors import MainTextError
from .template import Observation, Template

FORMAT_VERSION = 1
_BLOCKS_PER_SITE, _PLACES_PER_SITE = 4_000, 500
_TITLES_PER_BLOCK = 6
_SITE_OVERHEAD = 10  # An empty site takes as much room as this many blocks.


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
