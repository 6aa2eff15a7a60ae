"""From an algorithm's verdict to the body. This clean-up is the same for every algorithm."""

from __future__ import annotations

from itertools import takewhile

import numpy as np
from lxml import etree

from ..algorithms.learned import kind_of
from ..page.elements import HEADINGS
from ..page.listings import code_language
from ..page.page import Mask, Page
from ..page.subtrees import Element
from ..page.tables import is_data_table
from ..page.tabs import TAB_LABEL
from ..page.walk import Block
from ..structure import structure_of
from .repeats import drop_copies, drop_pull_quotes

_LONGEST_HEADING = 80  # A longer one is text in its own right.
_LEAST_GALLERY = 200  # Characters.
_MOST_QUOTE_BLOCKS = 3
_LEAD_BLOCKS = 3
_BLOCKS_PER_ITEM = 1.5  # A list with more is one of posts or teasers.
_TEXT_RANK = 7  # Below that of <h6>.
_COUNT_ITEMS = etree.XPath("count(descendant::li)")
_LONGEST_CODE_BAR = 20
_TAB_LABEL = f"p {TAB_LABEL}"


def body_of(page: Page, kept: Mask, model: str | None = None) -> Mask:
    """*kept* with lists and tables made whole, and without what has a role of its own or is said twice."""
    body = np.array(kept, bool)
    kept_before = [0, *body.cumsum().tolist()]
    quotes = []
    for element, label, start, end in page.boxes:
        if label == _TAB_LABEL:  # It goes with its panel.
            body[start] = body[end : end + 1].any()
        if not (count := kept_before[end] - kept_before[start]):
            continue
        if label.startswith(("table", "dl", "ul", "ol")):
            if (end - start) / 2 <= count < end - start and _is_one_piece(element, end - start):
                body[start:end] = True
        elif count == end - start <= _MOST_QUOTE_BLOCKS and _may_be_pull_quote(label):
            quotes.append((element, label, start, end))
    if not page.is_selected:
        _drop_comments(page, body, model)
    headline = None if page.headline is None else page.blocks[page.headline].text
    copies = [at for at in body.nonzero()[0][:_LEAD_BLOCKS].tolist() if page.blocks[at].text == headline]
    aside = [at for at in {*page.set_apart, *copies} if body[at]]
    # Unless they are all that there is, as in a gallery or a one-line post.
    if len(aside) < body.sum() or page.lengths[aside].sum() < _LEAST_GALLERY:
        body[aside] = False
    drop_pull_quotes(page, body, quotes)
    _drop_code_bars(page.blocks, body)
    drop_copies(page, body)
    if not page.is_selected:
        _drop_empty_sections(page.blocks, body)
    return body


def _drop_comments(page: Page, body: Mask, model: str | None) -> None:
    """Unless they are the replies of a thread, or follow no text."""
    structure = structure_of(page)
    in_runs = {at for run in structure.runs if run.is_called_comments for at in run.blocks}
    kept = body.nonzero()[0].tolist()
    # What ends the body, and stands where the page says that its comments are, goes even if no entry was found.
    last = takewhile(lambda at: at in in_runs or structure.regions.is_for_comments(at), reversed(kept))
    comments = sorted(in_runs.intersection(kept).union(last))
    has_text_before = comments and not page.set_apart.issuperset(body[: min(comments)].nonzero()[0].tolist())
    if has_text_before and kind_of(page, model) != "forum":
        body[comments] = False


def _is_one_piece(element: Element, blocks: int) -> bool:
    """A table of data or a plain list, as against a layout or a list of posts."""
    if element.tag == "table":
        return is_data_table(element)
    return element.tag == "dl" or blocks <= int(_COUNT_ITEMS(element)) * _BLOCKS_PER_ITEM


def _may_be_pull_quote(label: str) -> bool:
    return label.startswith(("blockquote", "aside", "figure")) or "pull" in label or "Pull" in label


def _drop_code_bars(blocks: list[Block], body: Mask) -> None:
    """A line over a listing that only names its language, which Markdown has in the fence."""
    for at in body[:-1].nonzero()[0].tolist():
        listing, bar = blocks[at + 1], blocks[at]
        if listing.is_code and bar.tag == "div" and len(bar.text) <= _LONGEST_CODE_BAR and not bar.is_code:
            body[at] = bar.text.lower() != code_language(listing.element)


def _drop_empty_sections(blocks: list[Block], body: Mask) -> None:
    """A heading goes when the text under it was dropped. In a listing, though, headings are the text."""
    order = body.nonzero()[0].tolist()
    if 2 * sum(blocks[at].tag in HEADINGS for at in order) >= len(order):
        return
    next_rank = 1  # Of the next block that stays. The body's end closes every section, and text none.
    for at in reversed(order):
        block = blocks[at]
        rank = int(block.tag[1]) if block.tag in HEADINGS else _TEXT_RANK
        lost_text = next_rank <= rank < _TEXT_RANK and at + 1 < len(blocks) and not body[at + 1]
        if lost_text and not block.linked and len(block.text) < _LONGEST_HEADING:
            body[at] = False
        else:
            next_rank = rank
