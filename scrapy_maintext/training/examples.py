"""Labelled pages as the network sees them, and batches of them.

Disguises hide or falsify what a page could as well be without, so that the model depends on none of it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from hashlib import sha256
from random import Random
from string import ascii_lowercase
from typing import Any

import numpy as np
from tldextract import TLDExtract

from ..algorithms.learned.block_features import Floats, Indexes
from ..algorithms.learned.graph import Graph, graph_of
from ..algorithms.learned.tokens import Strings
from ..body.embedded import linked_body
from ..errors import MainTextError
from ..labels.labelled import MOSTLY, LabelledPage, align, tokens
from ..options import KINDS, Options
from ..page.page import Mask, Page
from ..page.urls import domain_of
from ..read import read_page

_LEAST_COVERAGE = 0.6  # Below this, the label is not of this page.
_FIRST_WORDS, _LEAST_POSTS_FOUND = 12, 0.9
_PROSE, _NO_PROSE = 0.5, 0.05
_SHORTEST_LOST_RUN = 4  # Paragraphs.
_TRUST_IN_PEER, _TRUST_IN_REST = np.float32(0.3), np.float32(0.03)  # Against 1 for a block that a snippet is in.

# The chance that a page loses all of something, and otherwise that each one is lost.
_ALL_NAMES, _EACH_NAME = 0.15, 0.25
_ALL_WORDS, _EACH_WORD = 0.25, 0.25
_SEMANTIC_TAGS, _PARAGRAPH_TAGS = 0.15, 0.5
_ADDRESS = 0.4
_MISNAMED, _GENERATED = 0.12, 0.1
_MOST_OF_BODY = 0.5


@dataclass(frozen=True)
class Example:
    site: str
    graph: Graph
    target: Floats
    size: Floats  # Each block's tokens; 0 for a block that teaches nothing.
    kind: int | None  # An index of KINDS.
    is_partial: bool  # Only a few blocks are labelled.
    is_composed: bool
    openings: Mask | None  # The blocks with which a post's message starts.


def example_of(label: LabelledPage, is_composed: bool = False) -> Example | None:
    try:
        page = read_page(label.html, label.url, Options())
    except MainTextError:
        return None
    if not page.blocks:
        return None
    aligned = align([block.text for block in page.blocks], label)
    is_found = aligned.coverage >= _LEAST_COVERAGE or _is_embedded(label, page)
    if not is_found and label.kind is None:
        return None
    # Sets of labels disagree on headlines and captions, and their role settles them anyway.
    size = aligned.size * np.float32(is_found)
    size[list(page.set_apart)] = 0
    graph, target = graph_of(page), aligned.share
    if label.text is None and size.any():
        target, size = _spread_to_peers(graph, target, size)
    elif not is_composed:  # They also disagree on embedded posts, which a body keeps.
        for _, name, start, end in page.boxes:
            if name.startswith("blockquote twitter"):
                size[start:end] *= target[start:end] > MOSTLY
        size[_cut_short(graph, target, is_thread=label.kind == "forum")] = 0
    kind = None if label.kind is None else KINDS.index(label.kind)
    openings = _openings(page, aligned.share > MOSTLY, label.posts) if label.posts and is_found else None
    return Example(owner_of(label.url), graph, target, size, kind, label.text is None, is_composed, openings)


def _openings(page: Page, is_body: Mask, posts: Sequence[str]) -> Mask | None:
    """Each post starts at the next block of the body that has its first words. None if too many are not found."""
    starts = {at: tokens(page.blocks[at].text.lower())[:_FIRST_WORDS] for at in np.flatnonzero(is_body).tolist()}
    found, last = np.zeros(len(is_body), bool), -1
    for post in posts:
        words = tokens(post.lower())[:_FIRST_WORDS]
        same = (at for at, own in starts.items() if at > last and own and own[: len(words)] == words[: len(own)])
        if words and (at := next(same, None)) is not None:
            found[at], last = True, at
    return found if found.sum() >= _LEAST_POSTS_FOUND * len(posts) else None


def _is_embedded(label: LabelledPage, page: Page) -> bool:
    """Whether the body is in JSON-LD. Then the label teaches that the markup's own blocks are a shell."""
    embedded = linked_body(page, 0, Options())
    return embedded is not None and align([each.text for each in embedded.blocks], label).coverage >= _LEAST_COVERAGE


def _cut_short(graph: Graph, target: Floats, is_thread: bool) -> Mask:
    """Where a label stops early, a long run of paragraphs like its own goes on. They teach nothing."""
    parent, is_body = graph.above[:, 0], target > MOSTLY
    rest = np.zeros(len(target), bool)
    if is_body.sum() > 1:
        last = np.flatnonzero(is_body)[np.argmax((graph.prose * np.arange(len(target)))[is_body])]
        is_beside = is_thread | (parent == parent[last])  # Each post has a parent of its own.
        rest = is_beside & (graph.peers == graph.peers[last]) & ~is_body & (graph.prose > _PROSE)
        rest[:last] = False
    return rest if rest.sum() >= _SHORTEST_LOST_RUN else np.zeros_like(rest)


def _spread_to_peers(graph: Graph, target: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Snippets label a few blocks. Prose on the same path from the root very likely shares their label."""
    wanted, unwanted = (np.bincount(graph.peers, size * each)[graph.peers] > 0 for each in (target, 1 - target))
    at = np.flatnonzero(target * size)
    position = np.arange(len(size))
    between = (at.min(initial=len(size)) < position) & (position < at.max(initial=0))
    body = (size == 0) & wanted & ~unwanted & between & (graph.prose > _PROSE)
    rest = (size == 0) & ~wanted & (unwanted | (~between & (graph.prose < _NO_PROSE)))
    return target + body, size + _TRUST_IN_PEER * body + _TRUST_IN_REST * rest


def owner_of(url: str) -> str:
    """The registered domain, so that a site's subdomains stay on one side of a split."""
    return _suffixes()(domain_of(url)).top_domain_under_public_suffix or domain_of(url)


def fold_of(site: str, folds: int) -> int:
    return int.from_bytes(sha256(site.encode()).digest()) % folds


@cache
def _suffixes() -> TLDExtract:
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def join_graphs(graphs: Sequence[Graph]) -> Graph:
    """One graph of many pages, none of which hears of another."""
    axes = {field.name: field.metadata.get("axis", 0) for field in fields(Graph)}
    joined: dict[str, Any] = {}
    for field in fields(Graph):
        parts = [getattr(graph, field.name) for graph in graphs]
        if rows := field.metadata.get("of"):
            offsets = np.cumsum([0] + [getattr(graph, rows).shape[axes[rows]] for graph in graphs[:-1]])
            parts = [part + offset for part, offset in zip(parts, offsets, strict=True)]
        joined[field.name] = np.concatenate(parts, axes[field.name])
    return Graph(**joined)


def _buckets(words: str) -> Indexes:
    return np.asarray(Strings(words.split()).words(1)[0])


_DIV, _ADDRESS_TAG, _PARAGRAPH, *_SEMANTIC = (
    _buckets("div address p article main section aside header footer nav figure") ^ 1
)
# Layouts name the body's own wrappers after what stands beside it: "has-sidebar", "comments-open".
_MISLEADING = _buckets("sidebar comment comments footer header nav menu related share ad widget promo social modal")
# Build tools add names like "css-1xKq9e", some of whose pieces happen to be words.
_NONSENSE = _buckets(" ".join("".join(Random(seed).choices(ascii_lowercase, k=1 + seed % 4)) for seed in range(2_000)))


def disguised(example: Example, random: np.random.Generator) -> Graph:
    graph, chance = example.graph, random.random
    labels = graph.label_words * (chance(graph.label_words.shape) > (1 if chance() < _ALL_NAMES else _EACH_NAME))
    labels[0] = graph.label_words[0]
    if chance() < _SEMANTIC_TAGS:
        tags = [*_SEMANTIC, _PARAGRAPH] if chance() < _PARAGRAPH_TAGS else _SEMANTIC
        labels[0, np.isin(labels[0], tags)] = _DIV
    if chance() < _ADDRESS:
        labels[1:, labels[0] == _ADDRESS_TAG] = 0
    if chance() < _GENERATED:
        labels[-3:-1] = random.choice(_NONSENSE, labels[-3:-1].shape) * (graph.label_words[1] > 0)
    if chance() < _MISNAMED and len(wrappers := _named_wrappers(example)):
        labels[-1, random.choice(wrappers)] = random.choice(_MISLEADING)
    words = graph.words * (chance(graph.words.shape) > (1 if chance() < _ALL_WORDS else _EACH_WORD))
    return replace(graph, label_words=labels, words=words)


def _named_wrappers(example: Example) -> Indexes:
    """The labels, with a name of their own, of the containers that hold most of the body."""
    graph = example.graph
    body_before = np.append(0, (example.target * example.size).cumsum())
    holds_body = body_before[graph.ends] - body_before[graph.starts] > _MOST_OF_BODY * body_before[-1]
    labels = graph.container_labels[:, holds_body].ravel()
    return np.asarray(labels[graph.label_words[1, labels] > 0])
