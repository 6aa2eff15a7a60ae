"""A page as arrays: the densities of each block, and the tree of containers around the blocks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...page.characters import printable
from ...page.page import Page
from .tokens import BUCKETS, WIDE_COUNT, Strings, bucket
from .tree import Indexes, Tree

Floats: TypeAlias = NDArray[np.float32]

BLOCK_MEASURES = 34
CONTAINER_MEASURES = 8
_OPENING, _WORDS = 70, 10  # How many characters and words of a block are read.
_SENTENCE_ENDS = frozenset('.!?…"”»)。！？」”।॥۔؟։።။។')
_RANKS = {"h1": 1, "h2": 2, "h3": 3, "h4": 3, "h5": 3, "h6": 3}
_SCHEMA_TYPE = re.compile(r'"@type" ?: ?\[?"(?:Web(?=Page)|Image|Org|Pers|List|Bread|Search|Web|Entry|Read|Prop|(\w+))')
_BESIDE = np.array([-2, -1, 1, 2, 0])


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
    # A block's parent, grandparent, root, and nearest container that holds the headline too.
    above: Indexes = _index_of("container_measures")
    container_roots: Indexes = _index_of("container_measures")
    beside: Indexes = _index_of("measures")  # Two blocks before, two after, and the last heading.
    headline: Indexes = _index_of("measures")


def graph_of(page: Page) -> Graph:
    """The graph of a page that has at least one block."""
    blocks, boxes, count = page.blocks, page.boxes, len(page.blocks)
    headline = -1 if page.headline is None else page.headline
    summary = page.first_meta("og:description", "description") or ""

    # The page itself is the outermost container. Label 0 is no label.
    roots, numbers = _page_labels(page), {"": 0}
    box_labels = np.array([numbers.setdefault(label, len(numbers)) for label in boxes.labels + roots])
    inline_labels = np.array([[numbers.setdefault(block.label, len(numbers)) for block in blocks]])
    box_starts, box_ends = np.array(boxes.starts + [0] * len(roots)), np.array(boxes.ends + [count] * len(roots))
    tree = Tree(box_labels, box_starts, box_ends, len(roots), headline)

    texts = [block.text for block in blocks]
    topic = _in_pieces(" ".join([*page.titles[:1], summary])[:300])
    strings = Strings([text[:_OPENING] for text in texts] + [label[:150] for label in numbers] + topic)
    all_words = strings.words(_WORDS)
    words, label_words = all_words[:, :count], all_words[:, count : count + len(numbers)]
    label_words[0, 1:] ^= 1  # The tag <content> is not the class "content".
    is_topic = np.zeros(BUCKETS >> 5, np.uint8)
    is_topic[all_words[:, count + len(numbers) :] >> 5] = 1
    is_topic[0] = 0
    edges = np.array(
        [[ord(text[0]) | 1 << 50 for text in texts], [ord(text[-1]) | 1 << 51 for text in texts]], np.uint64
    )

    steps = (label_words[0] * 1009 + label_words[1])[box_labels]
    paths = (np.bincount(box_starts, steps, count + 1) - np.bincount(box_ends, steps, count + 1)).cumsum()
    peers, first_copy = _first_equal(paths[:-1].tolist()), _first_equal(texts)
    copies = np.bincount(first_copy)[first_copy]

    own = [
        value
        for block, text in zip(blocks, texts, strict=True)
        for value in (
            block.linked, block.inlines, _RANKS.get(block.element.tag, 0), block.continues,  # type: ignore[arg-type]
            text.count(","), text[-1] in _SENTENCE_ENDS, len(text) > 25 and text[:25] in summary,
        )
    ]  # fmt: skip
    linked, inlines, ranks, continues, commas, ends_sentence, is_summary = (
        np.fromiter(own, float, len(own)).reshape(count, -1).T
    )
    lengths, position = page.lengths, np.arange(count)
    shares = strings.counts(count).T / np.minimum(lengths, _OPENING)
    size = np.minimum(lengths * (1 + 1.5 * shares[WIDE_COUNT]), 3_000)
    weight = size / copies  # Saying a thing again adds nothing.
    linked = np.minimum(linked / lengths, 1)
    prose = (1 - linked) ** 2 * np.minimum(size / 120, 1)
    is_heading, is_h1 = ranks > 0, ranks == 1
    h1_count, distance = is_h1.cumsum(), (position - headline) * (headline >= 0)
    counts = np.array([
        size, inlines, commas, copies - 1, np.bincount(peers)[peers] - 1, is_topic[words >> 5].sum(0),
        tree.depth, tree.opens, tree.closes, tree.remoteness, distance, -distance, position, position[::-1],
    ], np.float32)  # fmt: skip
    facts = np.array([
        linked, prose, is_h1, ranks == 2, ranks == 3, continues, ends_sentence, is_summary,
        position == headline, first_copy < position, h1_count > h1_count[headline], position / count,
    ], np.float32)  # fmt: skip
    # Counts enter as logarithms, capped at what real pages reach.
    logarithms = np.log1p(np.minimum(np.maximum(counts, 0), 1_000)) / 2.5
    measures = np.concatenate((logarithms, facts, np.sqrt(shares)), dtype=np.float32).T * 2 - 0.7

    starts, ends = tree.starts, tree.ends
    sums = np.zeros((3, count + 1))
    np.array([weight, weight * linked, is_heading]).cumsum(1, out=sums[:, 1:])
    (total, total_linked, headings), held = sums[:, ends] - sums[:, starts], ends - starts
    container_measures = np.array([
        np.log1p(np.minimum(held, 1_000)) / 3, np.log1p(total / held) / 3, total_linked / total, headings / held,
        tree.has_headline, (starts > headline) * (headline >= 0), starts / count, held / count,
    ], np.float32).T  # fmt: skip

    beside = np.minimum(np.maximum(position[:, None] + _BESIDE, 0), count - 1)
    beside[:, -1] = np.maximum.accumulate(position * is_heading)
    return Graph(
        measures=measures,
        container_measures=container_measures,
        weight=weight.astype(np.float32),
        prose=prose.astype(np.float32),
        words=np.concatenate((words, bucket(edges).view(np.intp))),
        label_words=label_words,
        peers=peers,
        labels=tree.block_labels,
        inline_labels=inline_labels,
        container_labels=tree.container_labels,
        starts=starts,
        ends=ends,
        above=tree.above,
        container_roots=np.full(len(starts), len(starts) - 1),
        beside=beside,
        headline=np.full(count, max(headline, 0)),
    )


def _in_pieces(text: str) -> list[str]:
    """Pieces of about as many words as are read of a string."""
    step = 12 if len(text.encode()) > 2.2 * len(text) else 50
    return [text[start : start + step] for start in range(0, len(text), step)]


def _page_labels(page: Page) -> list[str]:
    """What the page and its address say of its kind: "article", "product", "forum", "docs"."""
    *folders, name = (page.url or "").partition("?")[0].rstrip("/").split("/")[2:] or [""]
    address = " ".join(folders[1:3]) + (" slug" if name.count("-") > 3 else f" {name}" if folders else " home")
    dated = "dated" * ("article:published_time" in page.meta)
    types = dict.fromkeys(name for text in page.linked_data for name in _SCHEMA_TYPE.findall(text))
    labels = f"page {page.first_meta('og:type') or ''} {dated}", f"address {address}", f"schema {' '.join(types)}"
    return [printable(label) for label in labels]


def _first_equal(values: list[Any]) -> Indexes:
    first: dict[Any, int] = {}
    return np.array(list(map(first.setdefault, values, range(len(values)))))
