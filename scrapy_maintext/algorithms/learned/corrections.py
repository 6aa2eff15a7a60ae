"""Rules on top of the network. docs/algorithms.md has what each gains."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from ...page.elements import HEADINGS
from ...page.page import Mask, Page
from ...page.walk import Block
from ...render.manuals import is_admonition
from .measures import Floats
from .tree import Indexes

LIKELY, SURE = 0.5, 0.9
_DOUBTFUL, _CLUTTER = 0.25, 0.08
_LONGEST_HOLE = 3  # Blocks.
_MOST_LINKED = 0.3
_TELLING_TAGS = "aside", "dialog", "figure", "footer", "form", "header", "nav", "noscript"
_DOCUMENT_PARAGRAPHS, _PARAGRAPH_LENGTH, _DOCUMENT_BELIEF = 3, 80, 0.9
_JUST_OVER = 1.5
_LEAST_PEERS = 3
_LONGEST_NAMED_LIST = 12  # Blocks.
_DATED_ADDRESS = re.compile(r"/(?:20\d\d/[01]\d|[012]\d/[01]\d/[0-3]\d)/")
_CONTENTS = frozenset(("toc", "TOC", "table-of-contents", "tableofcontents"))


def corrected(page: Page, scores: Floats, peers: Indexes) -> Floats:
    follow_peers(page, scores, peers)
    for rule in fill_holes, keep_named_lists, keep_admonitions, keep_openings, drop_contents:
        rule(page, scores)
    return scores


def is_blog_post(page: Page) -> bool:
    """Many comments make a post look like a thread. But a thread has no dated address, and in hAtom many entries."""
    entries = sum("hentry" in label for label in page.boxes.labels)
    is_post = entries == 1 or _DATED_ADDRESS.search(page.url or "") is not None
    return is_post and not {"comment", "comments"}.isdisjoint(" ".join(set(page.boxes.labels)).split())


def is_mostly_kept(page: Page, kept: Mask, peers: Indexes) -> Mask:
    """For each block, whether most of its peers' text is kept."""
    return np.asarray(np.bincount(peers, np.where(kept, page.lengths, -page.lengths))[peers] > 0)


def follow_peers(page: Page, scores: Floats, peers: Indexes) -> None:
    """Doubtful prose stays if most text on the same path from the root does."""
    is_kept = scores >= LIKELY
    for at in (~is_kept & (scores >= _DOUBTFUL) & is_mostly_kept(page, is_kept, peers)).nonzero()[0].tolist():
        if page.blocks[at].linked <= _MOST_LINKED * page.lengths[at]:
            scores[at] = LIKELY


def fill_holes(page: Page, scores: Floats) -> None:
    """Amid a body, code or a formula stays. So does a doubtful line that is set like its neighbours, or heads one."""
    for before, after in pairwise((scores >= LIKELY).nonzero()[0].tolist()):
        if not 1 < after - before <= _LONGEST_HOLE + 1:
            continue
        settings = _setting(page.blocks[before]), _setting(page.blocks[after])
        for at in range(before + 1, after):
            block = page.blocks[at]
            is_notation = block.is_code or block.element in page.formulas
            if (scores[at] < _CLUTTER and not is_notation) or block.linked > _MOST_LINKED * len(block.text):
                continue
            if is_notation or _setting(block) in settings or (block.tag in HEADINGS and at + 1 == after):
                scores[at] = min(scores[before], scores[after])


def keep_named_lists(page: Page, scores: Floats) -> None:
    """A doubtful list amid a body stays if the sentence before it ends in a colon."""
    for before, after in pairwise((scores >= LIKELY).nonzero()[0].tolist()):
        if 1 < after - before <= _LONGEST_NAMED_LIST + 1 and page.blocks[before].text.endswith((":", "：")):
            items = slice(before + 1, after)
            if all(block.tag == "li" for block in page.blocks[items]) and scores[items].min() >= _CLUTTER:
                scores[items] = min(scores[before], scores[after])


def keep_admonitions(page: Page, scores: Floats) -> None:
    """A tip or a warning that follows a paragraph of the body."""
    for at in (scores >= SURE).nonzero()[0].tolist():
        if (following := page.blocks[at].element.getnext()) is not None and is_admonition(following):
            box = slice(*page.boxes.ranges.get(following, (0, 0)))
            if sum(block.linked for block in page.blocks[box]) <= _MOST_LINKED * page.lengths[box].sum():
                scores[box] = np.maximum(scores[box], LIKELY)


def keep_openings(page: Page, scores: Floats) -> None:
    """A doubtful block before the body stays if it is wrapped as several parts of it are, as an opening post is."""
    sure = (scores >= SURE).nonzero()[0].tolist()
    doubtful = (scores[: sure[0]] >= _CLUTTER).nonzero()[0].tolist() if sure else []
    if doubtful := [at for at in doubtful if scores[at] < LIKELY and not page.blocks[at].linked]:
        holders = {page.blocks[at].element.getparent() for at in sure}
        names = Counter(each.get("class") for each in holders if each is not None)
        for at in doubtful:
            holder = page.blocks[at].element.getparent()
            if holder is not None and (name := holder.get("class")) and names[name] >= _LEAST_PEERS:
                scores[at] = LIKELY


def drop_contents(page: Page, scores: Floats) -> None:
    """A table of contents that only repeats the body's own headings."""
    kept = (page.blocks[at] for at in (scores >= LIKELY).nonzero()[0].tolist())
    if not any(2 * block.linked > len(block.text) for block in kept):  # Most bodies have no line that is a link.
        return
    headings = {_without_number(block.text) for block in page.blocks if block.tag in HEADINGS}
    for _, label, start, end in page.boxes:
        if not _CONTENTS.isdisjoint(label.split()):
            entries = page.blocks[start:end]
            is_repeat = len(entries) <= len(headings) and all(
                _without_number(block.text) in headings for block in entries
            )
            if is_repeat and 2 * sum(block.linked > 0 for block in entries) > len(entries):
                scores[start:end] = np.minimum(scores[start:end], _CLUTTER)


def _without_number(text: str) -> str:
    return text.lstrip("0123456789. ")


def _setting(block: Block) -> tuple[object, ...]:
    return block.element.getparent(), block.tag, block.element.get("class")


def with_bare_text(page: Page, belief: Floats, lowest_cut: float) -> Floats:
    """Without menus, text in no named element has no template to be part of. Fragments and plain documents are so.

    The network has seen few such pages but error messages. One or two sentences may well be one,
    so they are kept with little confidence.
    """
    if any(2 * block.linked > len(block.text) for block in page.blocks):
        return belief
    named = {element for element, label, _, _ in page.boxes if " " in label or label in _TELLING_TAGS}
    is_bare = ~page.within({element for element in named if element.tag not in ("html", "body")})
    if belief.max() < lowest_cut:  # However it is wrapped, an <article> is not empty.
        is_bare |= page.within({element for element in page.boxes.elements if element.tag == "article"})
    is_document = np.count_nonzero(page.lengths[is_bare] >= _PARAGRAPH_LENGTH) >= _DOCUMENT_PARAGRAPHS
    least = belief[is_bare].max(initial=_DOCUMENT_BELIEF if is_document else _JUST_OVER * lowest_cut)
    return np.where(is_bare, least, belief)
