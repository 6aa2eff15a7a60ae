"""Rules on top of the network. docs/algorithms.md says why each is there."""

from __future__ import annotations

import re

import numpy as np

from ...page.elements import HEADINGS
from ...page.page import Mask, Page
from ...page.tables import is_data_table
from ...page.urls import absolute_url, site_of
from ...structure import structure_of
from .. import SURE
from .block_features import Floats

LIKELY = 0.5
_DOUBTFUL, _CLUTTER, _SLIGHT = 0.25, 0.08, 0.02
_TELLING_TAGS = "aside", "dialog", "figure", "footer", "form", "header", "nav", "noscript"
_DOCUMENT_PARAGRAPHS, _PARAGRAPH_LENGTH, _DOCUMENT_BELIEF = 3, 80, 0.9
_MOSTLY_LINKS, _ALL_LINKS = 0.6, 0.95
_POINTER = re.compile(r"^[^:：]{2,25}(?:：|: )| [·•|] ")
_SHORT_PARAGRAPH = 50
_JUST_OVER = 1.5
_CONTENTS = frozenset(("toc", "TOC", "table-of-contents", "tableofcontents"))
_PAGER = re.compile(r"\D{0,20}+(\d{1,4}+)[ |·…]++(\d{1,4}+)[\d |·….]*+\D{0,20}+")  # As "Previous 1 2 3 … 9 Next".


def keep_posts(page: Page, scores: Floats, belief: Floats, openings: Floats) -> None:
    """On a thread every message stays whole, and the headers, buttons and signatures go, as do notices over them."""
    structure, is_doubted, opens = structure_of(page), belief < SURE, openings >= LIKELY
    kept = (scores >= LIKELY) | opens
    for run in structure.voices:
        for entry in run.entries:
            believed = [at for at in entry.message if kept[at] or belief[at] > _SLIGHT]
            kept[[at for at in entry.message if believed and believed[0] <= at <= believed[-1]]] = True
        kept[[*structure.headers_of(run), *(at for at in run.lines if is_doubted[at] and not opens[at])]] = False
    kept |= _tables_in_messages(page, opens)
    first = int(np.argmax(openings > _DOUBTFUL))
    kept[:first] &= ~is_doubted[:first]
    scores[:] = np.where(kept, np.maximum(scores, LIKELY), np.where(scores < LIKELY, scores, _DOUBTFUL))


def _tables_in_messages(page: Page, opens: Mask) -> Mask:
    """One of names and dates looks like a list of threads."""
    starts = [page.blocks[at].element for at in opens.nonzero()[0].tolist()]
    messages = {each.getparent() if each.tag == "p" else each for each in starts}
    tables = (each for message in messages if message is not None for each in message.iterchildren("table"))
    return page.within(set(filter(is_data_table, tables))) & (opens.cumsum() > 0)


def drop_contents(page: Page, scores: Floats) -> None:
    """A table of contents that only repeats the body's own headings."""
    labels = f"{' '.join(page.boxes.labels)} "
    if not any(f" {name} " in labels for name in _CONTENTS):  # Most pages have none, and this is quick to see.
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


def drop_pagers(page: Page, scores: Floats) -> None:
    """A line of links to pages by their numbers. It would stand amid the text of a joined story."""
    for at in (scores >= LIKELY).nonzero()[0].tolist():
        block = page.blocks[at]
        found = _PAGER.fullmatch(block.text) if 3 * block.linked >= len(block.text) else None
        if found and int(found[2]) == int(found[1]) + 1:
            scores[at] = _CLUTTER


def drop_pointers(page: Page, scores: Floats, belief: Floats) -> None:
    """The lowered cut is there to save paragraphs, and not a label with links to the site's other pages."""
    if belief.max() < SURE:
        return
    for at in ((scores >= LIKELY) & (belief < LIKELY)).nonzero()[0].tolist():
        block = page.blocks[at]
        if _MOSTLY_LINKS < block.linked / len(block.text) < _ALL_LINKS and _POINTER.search(block.text):
            targets = (absolute_url(each.get("href"), page.base) for each in block.element.iter("a"))
            if all(site_of(each) == site_of(page.url) for each in targets):
                scores[at] = belief[at]


def _without_number(text: str) -> str:
    return text.lstrip("0123456789. ")


def is_plain_document(page: Page) -> bool:
    paragraphs = sum(block.tag == "p" and len(block.text) >= _SHORT_PARAGRAPH for block in page.blocks)
    return paragraphs >= _DOCUMENT_PARAGRAPHS and not _has_menus(page)


def _has_menus(page: Page) -> bool:
    return any(2 * block.linked > len(block.text) for block in page.blocks)


def with_bare_text(page: Page, belief: Floats, lowest_cut: float) -> Floats:
    """Without menus, text in no named element has no template to be part of. Fragments and plain documents are so.

    The network has seen few such pages but error messages. One or two sentences may well be one,
    so they are kept with little confidence.
    """
    if _has_menus(page):
        return belief
    named = {element for element, label, _, _ in page.boxes if " " in label or label in _TELLING_TAGS}
    is_bare = ~page.within({element for element in named if element.tag not in ("html", "body")})
    if belief.max() < lowest_cut:  # However it is wrapped, an <article> is not empty.
        is_bare |= page.within({element for element in page.boxes.elements if element.tag == "article"})
    is_document = np.count_nonzero(page.lengths[is_bare] >= _PARAGRAPH_LENGTH) >= _DOCUMENT_PARAGRAPHS
    least = belief[is_bare].max(initial=_DOCUMENT_BELIEF if is_document else _JUST_OVER * lowest_cut)
    return np.where(is_bare, least, belief)
