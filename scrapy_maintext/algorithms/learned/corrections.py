"""Rules on top of the network. docs/algorithms.md says why each is there."""

from __future__ import annotations

import re
from collections import Counter
from itertools import chain, islice

import numpy as np

from ...page.elements import HEADINGS
from ...page.page import Mask, Page
from ...page.subtrees import Element
from ...page.urls import absolute_url, site_of
from ...page.walk import Block
from ...structure import Run, structure_of
from .block_features import Floats

LIKELY = 0.5
_DOUBTFUL, _CLUTTER = 0.25, 0.08
_TELLING_TAGS = "aside", "dialog", "figure", "footer", "form", "header", "nav", "noscript"
_DOCUMENT_PARAGRAPHS, _PARAGRAPH_LENGTH, _DOCUMENT_BELIEF = 3, 80, 0.9
_AUTHORED_TAGS = HEADINGS | {"p", "ul", "ol", "li", "blockquote"}
_EDITORS_CLASS = "wp-block"
_AUTHORED_DEPTH, _FAIR_PART, _LONGEST_BYLINE = 7, 0.08, 60
_JUST_OVER = 1.5
_CONTENTS = frozenset(("toc", "TOC", "table-of-contents", "tableofcontents"))
_PAGER = re.compile(r"\D{0,20}+(\d{1,4}+)[ |·…]++(\d{1,4}+)[\d |·….]*+\D{0,20}+")  # As "Previous 1 2 3 … 9 Next".


def keep_posts(page: Page, scores: Floats, sure: Mask) -> None:
    """On a thread every message stays whole, and every header, button and signature goes.

    Remarks on a post, which stand within it, are left to the network.
    """
    structure = structure_of(page)
    assert structure.thread
    first, last = min(structure.thread.blocks), max(structure.thread.blocks)
    place, start = structure.layout.place, first if page.headline is None else page.headline + 1
    of_messages = set(map(place, structure.thread.messages))
    opening = [at for at in range(start, first) if place(at) in of_messages]  # It may have no header of its own.
    scores[opening] = np.maximum(scores[opening], LIKELY)
    over_subject = [at for at in range(min(first, page.headline or 0)) if not sure[at]]  # The board's own notices.
    scores[over_subject] = np.minimum(scores[over_subject], _DOUBTFUL)
    for run in structure.runs:
        if run is structure.thread or run.is_called_comments:
            lines = [*structure.headers_of(run), *(at for at in run.lines if not sure[at])]
            scores[lines] = np.minimum(scores[lines], _DOUBTFUL)
            if run is structure.thread or not first < run.blocks[0] < last:
                messages = _borne_out(page, run, scores)
                scores[messages] = np.maximum(scores[messages], LIKELY)


def _borne_out(page: Page, run: Run, scores: Floats) -> list[int]:
    """The messages that are set like some text that the network keeps. The others may be a profile or a sidebar."""
    place = structure_of(page).layout.place
    believed = {place(at) for at in run.blocks if scores[at] >= LIKELY}
    entries = [each for each in run.entries if not believed.isdisjoint(map(place, each.message))]
    is_table_of_facts = not believed and any(page.blocks[at].tag == "th" for at in run.messages)
    return [at for each in entries for at in each.message] if believed or is_table_of_facts else run.messages


def keep_like_messages(page: Page, scores: Floats, sure: Mask) -> None:
    """A lone reply is in no run of posts, but its element has the same name as the other messages'."""
    layout = structure_of(page).layout
    named = {layout.place(at) for at in sure.nonzero()[0].tolist() if layout.names(page.blocks[at].element)}
    start = page.headline or 0
    doubted = (at for at in (scores < LIKELY).nonzero()[0].tolist() if at > start and not page.blocks[at].linked)
    scores[[at for at in doubted if layout.place(at) in named]] = LIKELY


def keep_authored(page: Page, scores: Floats) -> None:
    """Plain paragraphs and lists beside the text are its writer's too, such as show notes or a closing section.

    A line or two of them may well be a plug, so they come back only where they are a fair part of the body.
    """
    kept = (scores >= LIKELY).nonzero()[0].tolist()
    paragraphs = [(at, page.blocks[at].element.getparent()) for at in kept if page.blocks[at].tag == "p"]
    by_parent: Counter[Element | None] = Counter()
    for at, parent in paragraphs:
        by_parent[parent] += len(page.blocks[at].text)
    host = max(by_parent, key=by_parent.__getitem__, default=None)
    if host is None or host.tag in ("body", "td") or 2 * by_parent[host] < by_parent.total():
        return
    first = next(at for at, parent in paragraphs if parent is host)
    while first and page.blocks[first - 1].element.getparent() is host and _is_paragraph(page.blocks[first - 1]):
        first -= 1
    dropped = (scores[first : page.boxes.ranges[host][1]] < LIKELY).nonzero()[0] + first
    found = [at for at in dropped.tolist() if _is_plain(page.blocks[at], host) and not _is_teaser(page, at)]
    if page.lengths[found].sum() > _FAIR_PART * page.lengths[kept].sum():
        scores[found] = LIKELY


def _is_paragraph(block: Block) -> bool:
    """Of whole sentences, as against a byline."""
    return block.tag == "p" and not block.linked and len(block.text) > _LONGEST_BYLINE and block.text.endswith(".")


def _is_plain(block: Block, host: Element) -> bool:
    """Whether only such markup as an editor writes stands between *host* and the block."""
    for each in islice(chain([block.element], block.element.iterancestors()), _AUTHORED_DEPTH):
        if each is host:
            return True
        if each.tag not in _AUTHORED_TAGS or not each.get("class", _EDITORS_CLASS).startswith(_EDITORS_CLASS):
            break
    return False


def _is_teaser(page: Page, at: int) -> bool:
    """Mostly a link to another page of the same site."""
    block = page.blocks[at]
    links = block.element.iter("a") if 2 * block.linked > len(block.text) else ()
    return any(site_of(absolute_url(each.get("href"), page.base)) == site_of(page.url) for each in islice(links, 1))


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


def _without_number(text: str) -> str:
    return text.lstrip("0123456789. ")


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
