"""A page as arrays: the densities of each block, and the tree of containers around the blocks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...page.characters import printable
from .tokens import BUCKETS, WIDE_COUNT, Strings, bucket

if TYPE_CHECKING:
    from ...page.page import Page

Floats: TypeAlias = NDArray[np.float32]
Indexes: TypeAlias = NDArray[np.intp]

BLOCK_MEASURES = 34
CONTAINER_MEASURES = 8
_OPENING = 60  # How many characters of a block are read.
_SENTENCE_ENDS = frozenset(".!?…\"”»)。！？」”।॥۔؟։።။។")
_RANKS = {"h1": 1, "h2": 2, "h3": 3, "h4": 3, "h5": 3, "h6": 3}
_SCHEMA_TYPE = re.compile(r'"@type" ?: ?\[?"(?:Web(?=Page)|Image|Org|Pers|List|Bread|Search|Web|Entry|Read|Prop|(\w+))')
_CHAIN = np.arange(4)[:, None]
_BESIDE = np.array([-2, -1, 1, 2])


def _index_of(rows: str, axis: int = 0) -> Any:
    """Mark a field as row numbers of another, so that pages can be joined into a batch."""
    return field(metadata={"of": rows, "axis": axis})


@dataclass
class Graph:
    """A container is an element with two or more blocks; wrappers of the same blocks count as one."""

    measures: Floats  # A row for each block.
    container_measures: Floats
    weight: Floats  # A block's length, with ideographs counted as several letters.
    prose: Floats  # A first guess, from length and link density, that a block is body.
    words: Indexes = field(metadata={"axis": 1})
    label_words: Indexes = field(metadata={"axis": 1})  # A column for each distinct label.
    peers: Indexes = _index_of("measures")  # The first block with the same path from the root.
    labels: Indexes = _index_of("label_words", 1)  # Of the elements that hold this block alone.
    inline_labels: Indexes = _index_of("label_words", 1)
    container_labels: Indexes = _index_of("label_words", 1)
    starts: Indexes = _index_of("measures")  # The range of blocks in each container.
    ends: Indexes = _index_of("measures")
    above: Indexes = _index_of("container_measures")  # A block's parent, grandparent, root, and ancestor with the headline.
    container_roots: Indexes = _index_of("container_measures")
    beside: Indexes = _index_of("measures")  # Two blocks before, two after, and the last heading.
    headline: Indexes = _index_of("measures")


def graph_of(page: Page) -> Graph:
    """The graph of a page that has at least one block."""
    blocks, count = page.blocks, len(page.blocks)
    position = np.arange(count)
    roots = [(None, label, 0, count) for label in _page_labels(page)]
    _, box_labels, box_starts, box_ends = zip(*page.boxes, *roots, strict=True)

    numbers = {"": 0}
    box_label = np.array([numbers.setdefault(label, len(numbers)) for label in box_labels])
    inline = [numbers.setdefault(block.label, len(numbers)) for block in blocks]
    label_words = Strings([label[:150] for label in numbers]).words(10)
    label_words[0, 1:] ^= 1  # The tag <content> is not the class "content".

    # Boxes come inner first, so the wrappers of the same blocks are neighbours.
    box_start, box_end = np.array(box_starts), np.array(box_ends)
    last = np.ones(len(box_label), bool)
    last[:-1] = (box_start[:-1] != box_start[1:]) | (box_end[:-1] != box_end[1:])
    last[-1 - len(roots)] = True
    high = last.nonzero()[0] + 1
    low = np.concatenate(([0], high[:-1]))
    chain = np.maximum(low + _CHAIN, (high - 4 + _CHAIN) * (_CHAIN > 1))  # The two innermost and outermost.
    group_labels = box_label.take(chain, mode="clip") * (chain < high)
    starts, ends = box_start[low], box_end[low]
    is_container = ends - starts > 1
    is_container[-1] = True
    is_leaf = ~is_container
    labels = np.zeros((4, count), np.intp)
    labels[:, starts[is_leaf]] = group_labels[:, is_leaf]
    starts, ends = starts[is_container], ends[is_container]
    opens, closes = np.bincount(starts, minlength=count + 1), np.bincount(ends, minlength=count + 1)
    depth = (opens - closes).cumsum()[:-1]
    headline = -1 if page.headline is None else page.headline
    has_headline = (starts <= headline) & (headline < ends)
    has_headline[-1] = True
    around = has_headline.nonzero()[0]
    remoteness = np.maximum((-starts[around]).searchsorted(-position), ends[around].searchsorted(position, "right"))
    above = np.concatenate((_ancestors(starts, ends, depth), around[remoteness, None]), 1)

    step = (label_words[0] * 1009 + label_words[1])[box_label]
    path = (np.bincount(box_start, step, count + 1) - np.bincount(box_end, step, count + 1)).cumsum()[:-1]
    peers = _first_equal(path.tolist())

    texts = [block.text for block in blocks]
    openings = Strings([text[:_OPENING] for text in texts])
    edges = np.array([[ord(text[0]) for text in texts], [ord(text[-1]) for text in texts]], np.uint64)
    words = np.concatenate((openings.words(8), bucket(edges + np.array([[1 << 50], [1 << 51]], np.uint64)).view(np.intp)))
    lengths = page.lengths
    shares = openings.counts().T / np.minimum(lengths, _OPENING)
    size = np.minimum(lengths * (1 + 1.5 * shares[WIDE_COUNT]), 3_000)
    first_copy = _first_equal(texts)
    copies = np.bincount(first_copy)[first_copy]
    weight = size / copies  # Saying a thing again adds nothing.
    linked = np.minimum(np.array([block.linked for block in blocks]) / lengths, 1)
    prose = (1 - linked) ** 2 * np.minimum(size / 120, 1)
    ranks = np.array([_RANKS.get(block.element.tag, 0) for block in blocks])  # type: ignore[arg-type]
    summary = page.first_meta("og:description", "description") or ""
    in_title = np.zeros(BUCKETS // 32, bool)
    in_title[Strings([" ".join(page.titles)[:250] + " " + summary[:200]]).words(60) >> 5] = True
    in_title[0] = False
    distance = (position - headline) * (headline >= 0)
    h1_count = (ranks == 1).cumsum()

    # Counts enter as logarithms, and are capped at what real pages reach.
    counts = np.array([
        size, [block.inlines for block in blocks], copies - 1,
        np.bincount(peers)[peers] - 1, depth, opens[:-1], closes[1:], np.maximum(distance, 0),
        np.maximum(-distance, 0), position, position[::-1], remoteness, in_title[words[:8] >> 5].sum(0),
        [text.count(",") for text in texts],
    ], np.float32)  # fmt: skip
    facts = np.array([
        linked, prose, ranks == 1, ranks == 2, ranks == 3, position == headline, first_copy < position,
        (h1_count > h1_count[headline]), position / count, [block.continues for block in blocks],
        [text[-1] in _SENTENCE_ENDS for text in texts], [len(text) > 25 and text[:25] in summary for text in texts],
    ], np.float32)  # fmt: skip
    counts = np.log1p(np.minimum(counts, 1_000)) / 2.5
    measures = np.concatenate((counts, facts, np.sqrt(shares)), dtype=np.float32).T

    sums = np.zeros((3, count + 1))
    np.cumsum((weight, weight * linked, ranks > 0), axis=1, out=sums[:, 1:])
    total, total_linked, headings = sums[:, ends] - sums[:, starts]
    held = ends - starts
    container_measures = np.array([
        np.log(np.minimum(held, 1_000)) / 3, np.log1p(total / held) / 3, total_linked / total, headings / held,
        has_headline, (starts > headline) * (headline >= 0), starts / count, held / count,
    ], np.float32).T  # fmt: skip

    beside = np.empty((count, 5), np.intp)
    beside[:, :4] = np.minimum(np.maximum(position[:, None] + _BESIDE, 0), count - 1)
    beside[:, 4] = np.maximum.accumulate(position * (ranks > 0))
    return Graph(
        measures, container_measures, weight.astype(np.float32), prose.astype(np.float32), words, label_words,
        peers, labels, np.array([inline]), group_labels[:, is_container], starts, ends, above,
        np.full(len(starts), len(starts) - 1), beside, np.full(count, max(headline, 0)),
    )  # fmt: skip


def _page_labels(page: Page) -> list[str]:
    """What the page and its address say of its kind: "article", "product", "forum", "docs"."""
    *folders, name = (page.url or "").partition("?")[0].rstrip("/").split("/")[2:] or [""]
    address = " ".join(folders[1:3]) + (" slug" if name.count("-") > 3 else f" {name}" if folders else " home")
    dated = "dated" * ("article:published_time" in page.meta)
    types = dict.fromkeys(name for text in page.linked_data for name in _SCHEMA_TYPE.findall(text))
    labels = f"page {page.first_meta('og:type') or ''} {dated}", f"address {address}", f"schema {' '.join(types)}"
    return [printable(label) for label in labels]


def _ancestors(starts: Indexes, ends: Indexes, depth: Indexes) -> Indexes:
    """A block's ancestor at some depth is the last container of that depth to start before it."""
    count, root = len(depth), len(starts) - 1
    order = np.lexsort((-np.arange(root + 1), starts))  # The order in which they open.
    level = np.empty_like(order)
    level[order] = np.arange(1, root + 2) - ends.searchsorted(starts[order], "right")
    keys = level * count + starts
    by_key = keys.argsort()
    wanted = np.maximum(depth[:, None] - (0, 1, count + 1), 1) * count + np.arange(count)[:, None]
    return by_key[keys[by_key].searchsorted(wanted, "right") - 1]


def _first_equal(values: list[Any]) -> Indexes:
    first: dict[Any, int] = {}
    return np.array(list(map(first.setdefault, values, range(len(values)))))
