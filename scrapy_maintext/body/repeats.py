"""Text that a template shows twice. What the writer says twice stays."""

from __future__ import annotations

from itertools import islice

from ..page.page import Mask, Page
from ..page.roles import letters
from ..page.subtrees import Element
from ..page.walk import Block
from ..structure import structure_of

_SHORTEST_COPY = 80  # Bytes. Shorter text recurs on purpose: refrains, prices, "Thanks!"
_LONGEST_VERSE = 200
_LEAD_BLOCKS, _NEAR_LEAD = 3, 8
_LONG_PASSAGE = 400
_QUOTE_REACH = 4  # Elements.
_SHORTEST_QUOTE, _LONGEST_QUOTE, _MOST_QUOTES = 26, 400, 20
_QUOTE_PROBE = slice(2, 24)  # A part that is looked for as it stands, before the slower comparison.

Box = tuple[Element, str, int, int]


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
