"""From an algorithm's verdict to the body. This clean-up is the same for every algorithm."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice

import numpy as np
from lxml import etree

from ..algorithms import Verdict
from ..algorithms.learned import THRESHOLD, assessment_of, kind_of
from ..page.characters import letters
from ..page.code_blocks import code_language
from ..page.elements import HEADINGS
from ..page.page import Mask, Page
from ..page.rewrites import TAB_LABEL, TAB_PANEL
from ..page.subtrees import Element
from ..page.tables import is_data_table
from ..page.walk import Block
from ..structure import structure_of
from ..structure.layout import TAG_AND_NAME
from ..structure.regions import is_comments_heading, name_comments
from .comments import drop_comments

_SHORTEST_COPY = 80  # Bytes. Shorter text recurs on purpose: refrains, prices, "Thanks!"
_LONGEST_VERSE = 200
_LEAD_BLOCKS, _NEAR_LEAD = 3, 8
_LONG_PASSAGE = 400
_QUOTE_REACH = 4  # Elements.
_SHORTEST_QUOTE, _LONGEST_QUOTE, _MOST_QUOTES = 26, 400, 20
_QUOTE_PROBE = slice(2, 24)  # A part that is looked for as it stands, before the slower comparison.

Box = tuple[Element, str, int, int]

_LONGEST_HEADING = 80  # A longer one is text in its own right.
_LEAST_GALLERY, _GALLERY_SHARE = 200, 0.75  # Characters, and their share of the body.
_MOST_QUOTE_BLOCKS = 3
_BLOCKS_PER_ITEM = 1.5  # A list with more is one of posts or teasers.
_TEXT_RANK = 7  # Below that of <h6>.
_COUNT_ITEMS = etree.XPath("count(descendant::li)")
_LONGEST_CODE_BAR = 20


def drop_pull_quotes(page: Page, body: Mask, quotes: list[Box], sure: Mask) -> None:
    """A pull quote repeats a part of a paragraph. A quoted post in a forum comes from another container."""
    kept = body.nonzero()[0].tolist() if quotes else []
    for element, label, start, end in quotes[:_MOST_QUOTES]:
        quote = page.blocks[start].text.strip("\"'“”‘’„«»….,!? ")
        if not _SHORTEST_QUOTE <= len(quote) < _LONGEST_QUOTE:
            continue
        probe, is_named = quote[_QUOTE_PROBE], "pull" in label.lower()
        for at in kept:
            block = page.blocks[at]
            is_source = probe in block.text and body[at] and not start <= at < end
            if is_source and letters(quote) in letters(block.text) and (is_named or _is_beside(element, block)):
                rest = (letters(page.blocks[each].text) for each in range(start + 1, end) if sure[each])
                if all(text in letters(block.text) for text in rest):  # Or it says more, such as whose words they are.
                    body[start:end] = False
                break


def _is_beside(element: Element, block: Block) -> bool:
    return element.getparent() in list(islice(block.element.iterancestors(), 2))


def drop_copies(page: Page, body: Mask) -> None:
    """Templates repeat the lead, or a whole passage for another size of screen."""
    blocks, order = page.blocks, body.nonzero()[0].tolist()
    texts = [blocks[at].text for at in order]
    first: dict[str, int] = {}
    originals = list(map(first.setdefault, texts, range(len(texts))))
    rank = 0
    while rank < len(texts) and len(first) < len(texts):
        original, size = originals[rank], 0
        while original + size < rank and rank + size < len(texts) and texts[original + size] == texts[rank + size]:
            size += 1
        copy = order[rank : rank + size]
        if any(_never_recurs(page, at) for at in copy):
            is_lead = original < _LEAD_BLOCKS and rank < _NEAR_LEAD
            follows, is_long = original + size == rank, sum(map(len, texts[rank : rank + size])) > _LONG_PASSAGE
            # A writer's own repeat is set like its original, and has other text between.
            place = structure_of(page).layout.place
            is_set_otherwise = place(order[original]) != place(order[rank])
            if (is_set_otherwise and (is_lead or follows or is_long)) or (follows and (is_lead or is_long)):
                body[copy] = False
        rank += max(size, 1)


def _never_recurs(page: Page, at: int) -> bool:
    blocks, block = page.blocks, page.blocks[at]
    is_line = block.continues or (at + 1 < len(blocks) and blocks[at + 1].continues)
    if block.is_code or len(block.text.encode()) < (_LONGEST_VERSE if is_line else _SHORTEST_COPY):
        return False
    # Reference pages repeat descriptions in cells and lists, and replies quote what they answer.
    around = [block.element, *islice(block.element.iterancestors(), _QUOTE_REACH)]
    is_quoted = any(each.tag == "blockquote" for each in around) or structure_of(page).regions.is_quoted(at)
    return not is_quoted and not any(each.tag in ("td", "dd", "li") for each in around[:2])


def body_of(page: Page, verdict: Verdict, model: str | None = None) -> Mask:
    """The kept blocks with lists, tables and tabs made whole, and without what has a role of its own or is said twice.

    Each step that takes a sure block away must know where its text ends instead.
    """
    body = np.array(verdict.kept, bool)
    if page.is_document:
        body[list(page.set_apart)] = False
        return body
    kept_before = [0, *body.cumsum().tolist()]
    quotes, panels, around_body = [], [], set()
    for element, label, start, end in page.boxes:
        if TAB_PANEL in label:
            panels.append((element, label, start, end))
        if not (count := kept_before[end] - kept_before[start]):
            continue
        around_body.add(label)
        if label.startswith(("table", "dl", "ul", "ol")):
            is_mostly_kept = (end - start) / 2 <= count or _has_header(page, body, start, end)
            has_gaps = count < end - start and not page.is_selected
            if has_gaps and is_mostly_kept and _is_one_piece(element, end - start):
                body[start:end] |= not _holds_thread(page, start, end, model)
        elif count == end - start <= _MOST_QUOTE_BLOCKS and _may_be_pull_quote(label):
            quotes.append((element, label, start, end))
    if panels and not page.is_selected:
        _keep_tabs_whole(page, body, panels)
    if not page.is_selected and _may_have_comments(page, body, around_body, model):
        drop_comments(page, verdict, body)
    _drop_headline_and_captions(page, body)
    drop_pull_quotes(page, body, quotes, verdict.sure)
    _drop_code_bars(page.blocks, body)
    drop_copies(page, body)
    if not page.is_selected:
        _drop_empty_sections(page.blocks, body, verdict.sure)
    return body


def _may_have_comments(page: Page, body: Mask, labels: set[str], model: str | None) -> bool:
    """*labels* are those of the elements around the body's blocks. The replies of a thread are its body."""
    if not name_comments(labels) and not _has_comments_heading(page, body):
        return False  # As on most pages, whose entries then need not be found.
    structure, last = structure_of(page), body.nonzero()[0][-1:].tolist()
    in_runs = (body[run.blocks].any() for run in structure.runs if run.is_called_comments)
    return (any(map(structure.regions.is_for_comments, last)) or any(in_runs)) and kind_of(page, model) != "forum"


def _has_comments_heading(page: Page, body: Mask) -> bool:
    kept = body.nonzero()[0]
    return len(kept) > 0 and any(map(is_comments_heading, page.blocks[max(kept[0] - _LEAD_BLOCKS, 0) : kept[-1]]))


def _drop_headline_and_captions(page: Page, body: Mask) -> None:
    """Unless they are most of what there is, as in a gallery or a one-line post."""
    headline = None if page.headline is None else page.blocks[page.headline].text
    copies = [at for at in body.nonzero()[0][:_LEAD_BLOCKS].tolist() if page.blocks[at].text == headline]
    aside = [at for at in {*page.set_apart, *copies} if body[at]]
    size = page.lengths[aside].sum()
    if size < _LEAST_GALLERY or size < _GALLERY_SHARE * (page.lengths @ body):
        body[aside] = False


def _keep_tabs_whole(page: Page, body: Mask, panels: list[Box]) -> None:
    """Tabs tell one thing in several ways. Where one is kept whole, what is set like it in the others is kept too."""
    by_set = defaultdict(list)
    for element, _, start, end in panels:
        by_set[element.getparent()].append([at for at in range(start, end) if not _is_tab_label(page, at)])
    place = structure_of(page).layout.place
    for tabs in by_set.values():
        whole = [tab for tab in tabs if tab and body[tab].all()]
        settings = {place(at)[:TAG_AND_NAME] for tab in whole for at in tab}
        are_all_wanted = 2 * len(whole) > len(tabs)
        body[[at for tab in tabs for at in tab if are_all_wanted or place(at)[:TAG_AND_NAME] in settings]] = True
    for element, _, start, end in panels:
        label = start - 1 if element.tag == "pre" else start  # A code block cannot hold its label.
        if _is_tab_label(page, label):
            body[label] |= body[label + 1 : end].any()


def _is_tab_label(page: Page, at: int) -> bool:
    return page.blocks[at].element.get("class") == TAB_LABEL


def _has_header(page: Page, body: Mask, start: int, end: int) -> bool:
    """Whether a table's row of column names is kept, which says nothing without the other rows."""
    return end > start + 1 and all(body[at] and page.blocks[at].tag == "th" for at in (start, start + 1))


def _is_one_piece(element: Element, blocks: int) -> bool:
    """A table of data or a plain list, as against a layout or a list of posts."""
    if element.tag == "table":
        return is_data_table(element)
    return element.tag == "dl" or blocks <= int(_COUNT_ITEMS(element)) * _BLOCKS_PER_ITEM


def _holds_thread(page: Page, start: int, end: int, model: str | None) -> bool:
    """Its gaps are then the posts' headers."""
    assessment = assessment_of(page, model)
    is_thread = assessment.may_be("forum") and kind_of(page, model) == "forum"
    return is_thread and bool((assessment.openings[start + 1 : end] >= THRESHOLD).any())


def _may_be_pull_quote(label: str) -> bool:
    return label.startswith(("blockquote", "aside", "figure")) or "pull" in label or "Pull" in label


def _drop_code_bars(blocks: list[Block], body: Mask) -> None:
    """A line over a code block that only names its language, which Markdown has in the fence."""
    for at in body[:-1].nonzero()[0].tolist():
        code, bar = blocks[at + 1], blocks[at]
        if code.is_code and bar.tag == "div" and len(bar.text) <= _LONGEST_CODE_BAR and not bar.is_code:
            body[at] = bar.text.lower() != code_language(code.element)


def _drop_empty_sections(blocks: list[Block], body: Mask, sure: Mask) -> None:
    """A doubtful heading goes when the text under it was dropped. In a listing, though, headings are the text."""
    order = body.nonzero()[0].tolist()
    if 2 * sum(blocks[at].tag in HEADINGS for at in order) >= len(order):
        return
    next_rank = 1  # Of the next block that stays. The body's end closes every section, and text none.
    for at in reversed(order):
        block = blocks[at]
        rank = int(block.tag[1]) if block.tag in HEADINGS else _TEXT_RANK
        lost_text = next_rank <= rank < _TEXT_RANK and at + 1 < len(blocks) and not body[at + 1]
        if lost_text and not sure[at] and not block.linked and len(block.text) < _LONGEST_HEADING:
            body[at] = False
        else:
            next_rank = rank
