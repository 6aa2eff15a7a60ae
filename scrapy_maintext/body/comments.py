"""Which of a page's entries are readers' comments, and which blocks are another's than its writer's.

Comments leave the body for an attribute of their own, and a name or a heading alone never makes one.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

import numpy as np

from ..algorithms import Verdict
from ..page.page import Mask, Page
from ..page.tables import is_data_table
from ..structure import Run, structure_of
from ..structure.cues import WHEN, WHO, as_name, marked_name
from ..structure.entries import Entry

_LONGEST_LEAD = 300  # Characters. With no more text than this before them, entries may be the article's own parts.

_LONGEST_FACT = 30


def drop_comments(page: Page, verdict: Verdict, body: Mask) -> None:
    """Remove comments from the body, unless no article text comes before them."""
    text = body.copy()
    text[list(page.set_apart)] = False
    for run in _named_comments(page, verdict):
        if text[: run.blocks[0]].any():
            body[run.blocks] = False
    # Their heading, their form and its rules are no entries. These go only where the algorithm has its doubts too.
    regions, kept = structure_of(page).regions, (body & text).nonzero()[0].tolist()
    last = list(takewhile(lambda at: regions.is_for_comments(at) and not verdict.sure[at], reversed(kept)))
    if 2 * page.lengths[last].sum() < page.lengths[kept].sum():
        body[last] = False


def comments_in(page: Page, verdict: Verdict, body: Mask) -> list[Entry]:
    """The entries that are called comments or, failing that, what several people wrote after the body."""
    found = _named_comments(page, verdict)
    if not found:
        end = body.nonzero()[0].max(initial=0)
        found = [run for run in structure_of(page).runs if run.blocks[0] > end and _is_of_readers(page, run)][:1]
    left_out = verdict.sure & ~body
    entries = []
    for run in found:
        left_out[structure_of(page).headers_of(run)] = False
        entries += [_with_blocks(entry, left_out) for entry in run.entries]
    return sorted(entries, key=lambda entry: entry.blocks[0])


def _with_blocks(entry: Entry, blocks: Mask) -> Entry:
    """A comment takes along all the text that it took from the body."""
    return replace(entry, message=sorted({*entry.message, *(at for at in entry.blocks if blocks[at])}))


def _named_comments(page: Page, verdict: Verdict) -> list[Run]:
    """Themes also give such names to the wrappers of an article, and manuals to a section or a column."""
    structure = structure_of(page)
    runs = [run for run in structure.runs if run.is_called_comments]
    if not runs:
        return []
    kept = page.lengths * verdict.kept
    kept[list(page.set_apart)] = 0
    others = kept.copy()
    others[[at for run in runs for at in run.blocks]] = 0
    sure = kept * verdict.sure
    is_under_heading, first = structure.regions.follows_comments_heading, min(run.blocks[0] for run in runs)
    holders = {page.blocks[at].element.getparent() for at in (others * verdict.sure)[:first].nonzero()[0].tolist()}

    def is_of_article(run: Run) -> bool:
        start, held = run.blocks[0], kept[run.blocks].sum()
        before, after = others[:start].sum(), others[start:].sum()
        size = page.lengths[run.blocks].sum()
        if 2 * held > size and _are_rows_of_data(run):
            return True
        if 2 * sure[run.blocks].sum() > size and not _have_writers(page, run):
            return True
        if not before and len(run.entries) > 1:  # Under a photo, or over the article.
            return False
        goes_on_after = after > before and sure[run.blocks].any()
        among_paragraphs = sum(sure[at] for at in run.blocks if page.blocks[at].element.getparent() in holders)
        if goes_on_after or 2 * among_paragraphs > held:
            return True
        if len(run.entries) == 1:
            return bool(held > before and not (before > _LONGEST_LEAD and is_under_heading(start)))
        # A name that the text before them has too does not set them apart from it.
        lead = sum(
            others[at] for at in others[:start].nonzero()[0].tolist() if not structure.regions.is_for_comments(at)
        )
        is_mostly_sure = 2 * sure[run.blocks].sum() > held > lead
        return bool(is_mostly_sure and lead <= _LONGEST_LEAD and not is_under_heading(start))

    comments = []
    for run in sorted(runs, key=lambda run: run.blocks[0]):
        if is_of_article(run):
            others[run.blocks] = kept[run.blocks]
        else:
            comments.append(run)
    return comments


def _are_rows_of_data(run: Run) -> bool:
    """Whatever its columns are called, even "Author" and "Comment"."""
    first = run.entries[0].element
    table = next(first.iterancestors("table"), None) if first.tag in ("tr", "td") else None
    return table is not None and is_data_table(table)


def _have_writers(page: Page, run: Run) -> bool:
    """Dates are no sign of readers: a log of changes has them too."""
    structure = structure_of(page)

    def has_writer(at: int) -> bool:
        line = page.blocks[at]
        if structure.cues[at] & WHO or marked_name(line):
            return True
        # Where the markup says that it is a comment, any name will do.
        return structure.regions.is_for_comments(at) and any(map(as_name, line.pieces))

    return 2 * sum(any(map(has_writer, entry.lines)) for entry in run.entries) > len(run.entries)


def _is_of_readers(page: Page, run: Run) -> bool:
    if run.is_teasers or run.is_aside or not any(structure_of(page).cues[at] & WHEN for at in run.lines):
        return False
    names = (filter(None, (marked_name(page.blocks[at]) for at in entry.lines)) for entry in run.entries)
    return len({next(each, None) for each in names} - {None}) > 1


def of_others(page: Page, body: Mask) -> Mask:
    """The blocks of every entry but the one with the page's headline or the start of its body.

    A list of the latest posts may hold this one too, and be the only place that shows its date.
    """
    found, own = np.zeros(len(body), bool), {page.headline, *body.nonzero()[0][:1].tolist()}
    headline = None if page.headline is None else page.blocks[page.headline].text
    for run in structure_of(page).runs:
        if run.is_teasers:
            own.update(at for at in run.blocks if page.blocks[at].text == headline)
        if run.is_teasers or run.is_called_comments or not (_is_in(body, page, run) or _are_facts(page, run)):
            found[[at for entry in run.entries if own.isdisjoint(entry.blocks) for at in entry.blocks]] = True
    return found


def _are_facts(page: Page, run: Run) -> bool:
    """As in "Published: 3 May" and "Reading time: 5 min"."""
    return all(len(page.blocks[at].text) <= _LONGEST_FACT and not page.blocks[at].linked for at in run.blocks)


def _is_in(body: Mask, page: Page, run: Run) -> bool:
    lengths = page.lengths[run.messages]
    return bool(2 * (lengths @ body[run.messages]) > lengths.sum())
