"""A page as the network's input: its blocks, and the tree of containers around them."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from ...page.characters import printable
from ...page.page import Page
from .block_features import OPENING, BlockFeatures, ContainerTree, Floats, Indexes, first_equal
from .tokens import BUCKETS, Strings, bucket

_WORDS = 10  # How many words of a block or label are read.
_LONGEST_LABEL, _LONGEST_TOPIC = 150, 300
_TOPIC_SHIFT = 5  # Coarser buckets, whose table is quicker to clear.
_FIRST_AND_LAST = np.array([[1 << 50], [1 << 51]], np.uint64)  # Set a block's end characters apart from words.
_STEP_FACTOR = 1009  # A prime, by which a tag and its first name make one step of a path.
_SLUG_HYPHENS = 3
# About _WORDS words, in characters. Text with over 2.2 bytes a character is in a script without spaces.
_SPACED_PIECE, _UNSPACED_PIECE, _UNSPACED_BYTES = 50, 12, 2.2
_SCHEMA_TYPE = re.compile(r'"@type" ?: ?\[?"(?:Web(?=Page)|Image|Org|Pers|List|Bread|Search|Web|Entry|Read|Prop|(\w+))')
_BESIDE = np.array([-2, -1, 1, 2, 0])


def _index_of(rows: str, axis: int = 0) -> Any:
    """Mark a field as row numbers of another, so that pages can be joined into a batch."""
    return field(metadata={"of": rows, "axis": axis})


@dataclass
class Graph:
    """A container is an element with two or more blocks; wrappers of the same blocks count as one."""

    features: Floats  # A row for each block.
    container_features: Floats
    weight: Floats  # A block's length, with ideographs counted as several letters.
    prose: Floats  # A first guess, from length and link density, that a block is body.
    # A column for each block: its words' buckets or, once encoded, their rows.
    words: Indexes = field(metadata={"axis": 1})
    label_words: Indexes = field(metadata={"axis": 1})  # A column for each distinct label.
    peers: Indexes = _index_of("features")  # The first block with the same path from the root.
    labels: Indexes = _index_of("label_words", 1)  # Of the elements that hold this block alone.
    inline_labels: Indexes = _index_of("label_words", 1)
    container_labels: Indexes = _index_of("label_words", 1)
    starts: Indexes = _index_of("features")  # The range of blocks in each container.
    ends: Indexes = _index_of("features")
    # A block's parent, grandparent, root, and nearest container that holds the headline too.
    above: Indexes = _index_of("container_features")
    container_roots: Indexes = _index_of("container_features")
    beside: Indexes = _index_of("features")  # Two blocks before, two after, and the last heading.
    headline: Indexes = _index_of("features")
    roots: Indexes = _index_of("container_features")  # One for each page.


def graph_of(page: Page) -> Graph:
    """The graph of a page that has at least one block."""
    boxes, size = page.boxes, len(page.blocks)
    headline = -1 if page.headline is None else page.headline

    # The page itself is the outermost container. Label 0 is no label.
    roots = _page_labels(page)
    labels = ["", *boxes.labels, *roots, *map(attrgetter("label"), page.blocks)]
    distinct: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(distinct.__getitem__, labels), np.intp, len(labels))
    box_labels, inline_labels = numbers[1:-size], numbers[None, -size:]
    starts, ends = np.array(boxes.starts + [0] * len(roots)), np.array(boxes.ends + [size] * len(roots))
    tree = ContainerTree(box_labels, starts, ends, len(roots), headline)

    texts = [block.text for block in page.blocks]
    topic = _in_pieces(" ".join([*page.titles[:1], page.summary])[:_LONGEST_TOPIC])
    strings = Strings([text[:OPENING] for text in texts] + [label[:_LONGEST_LABEL] for label in distinct] + topic)
    all_words, labels_end = strings.words(_WORDS), size + len(distinct)
    words, label_words, topic_words = all_words[:, :size], all_words[:, size:labels_end], all_words[:, labels_end:]
    label_words[0, 1:] ^= 1  # The tag <content> is not the class "content".

    steps = (label_words[0] * _STEP_FACTOR + label_words[1])[box_labels]
    paths = (np.bincount(starts, steps, size + 1) - np.bincount(ends, steps, size + 1)).cumsum()
    peers = first_equal(paths[:-1].tolist())
    features = BlockFeatures(page, texts, tree, peers, strings.counts(size), _count_shared(words, topic_words))

    position = np.arange(size)
    beside = np.minimum(np.maximum(position[:, None] + _BESIDE, 0), size - 1)
    beside[:, -1] = np.maximum.accumulate(position * features.is_heading)
    return Graph(
        features=features.of_blocks(),
        container_features=features.of_containers(),
        weight=features.weight.astype(np.float32),
        prose=features.prose.astype(np.float32),
        words=np.concatenate((words, _end_characters(texts))),
        label_words=label_words,
        peers=peers,
        labels=tree.block_labels,
        inline_labels=inline_labels,
        container_labels=tree.container_labels,
        starts=tree.starts,
        ends=tree.ends,
        above=tree.above,
        container_roots=np.full(len(tree.starts), len(tree.starts) - 1),
        roots=np.array([len(tree.starts) - 1]),
        beside=beside,
        headline=np.full(size, max(headline, 0)),
    )


def _count_shared(words: Indexes, others: Indexes) -> Indexes:
    """For each column of *words*, how many of them are among *others*."""
    is_other = np.zeros(BUCKETS >> _TOPIC_SHIFT, np.uint8)
    is_other[others >> _TOPIC_SHIFT] = 1
    is_other[0] = 0
    counts: Indexes = is_other.take(words >> _TOPIC_SHIFT).sum(0)
    return counts


def _end_characters(texts: list[str]) -> Indexes:
    characters = "".join([*map(itemgetter(0), texts), *map(itemgetter(-1), texts)])
    return bucket(np.frombuffer(characters.encode("utf-32-le"), "<u4").reshape(2, -1) | _FIRST_AND_LAST)


def _in_pieces(text: str) -> list[str]:
    """Pieces of about as many words as are read of a string."""
    step = _UNSPACED_PIECE if len(text.encode()) > _UNSPACED_BYTES * len(text) else _SPACED_PIECE
    return [text[start : start + step] for start in range(0, len(text), step)]


def _page_labels(page: Page) -> list[str]:
    """What the page and its address say of its kind: "article", "product", "forum", "docs"."""
    dated = "dated" if "article:published_time" in page.meta else ""
    types = dict.fromkeys(name for text in page.linked_data for name in _SCHEMA_TYPE.findall(text))
    labels = (
        f"page {page.first_meta('og:type') or ''} {dated}",
        f"address {_address_words(page.url or '')}",
        f"schema {' '.join(types)}",
    )
    return [printable(label) for label in labels]


def _address_words(url: str) -> str:
    """The first two folders, and what the last part of the path is like."""
    *folders, name = url.partition("?")[0].rstrip("/").split("/")[2:] or [""]  # The host is the first folder.
    if name.count("-") > _SLUG_HYPHENS:
        name = "slug"
    elif not folders:
        name = "home"
    return " ".join([*folders[1:3], name])
