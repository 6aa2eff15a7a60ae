"""A user's `include` and `remove`. They come last, so they change the blocks that they name and nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..options import Options
from ..page.characters import one_line
from ..page.code_blocks import spell_code
from ..page.notation import spell_script
from ..page.page import Mask, Page
from ..page.places import place_from, place_of
from ..page.selectors import LINE, PLACE, named_by, of_elements
from ..page.subtrees import Element
from ..page.walk import Block, Figure


class Edited(NamedTuple):
    page: Page  # To write out. It has the same blocks in the same order, less any words and pictures that are removed.
    included: Mask
    removed: Mask
    pictures: Sequence[Figure] = ()  # Those that are included.


def edited(page: Page, chosen: Mask, options: Options) -> Edited:
    """Places and lines are carried over from other pages. So they neither fill an empty body, nor empty one."""
    nothing = np.zeros(len(page.blocks), bool)
    if not (options.include or options.remove):
        return Edited(page, nothing, nothing)
    wanted, gone = _with_descendants(page.tree.included), _with_descendants(page.tree.removed)
    included = np.array([not wanted.isdisjoint(block.owners) for block in page.blocks], bool)
    if chosen.any():
        included |= blocks_named_by(options.include, page)
    # A superscript's text counts as that of the element around it. After a digit, a subscript is spelt otherwise.
    scripts = {spell_script(each, before) for each in gone if each.tag in ("sub", "sup") for before in ("", "0")}
    rests = [_rest_of(block, gone, scripts) if gone else block for block in page.blocks]
    removed, named = np.array([each is None for each in rests], bool), blocks_named_by(options.remove, page)
    if ((chosen | included) & ~named).any():
        removed |= named

    written = copy(page)
    written.blocks = [rest or block for rest, block in zip(rests, page.blocks, strict=True)]
    written.figures = [figure for figure in page.figures if figure[0] not in gone]
    written.captions = {at for at in page.captions if not removed[at]}
    return Edited(written, included, removed, [figure for figure in written.figures if figure[0] in wanted])


def has_matched(page: Page, selector: str) -> bool:
    """Of one in `include` or `remove`."""
    return selector in page.tree.matched if of_elements([selector]) else bool(blocks_named_by([selector], page).any())


def blocks_named_by(selectors: Sequence[str], page: Page) -> Mask:
    """By their place or their very words."""
    places, lines = set(map(place_from, named_by(PLACE, selectors))), named_by(LINE, selectors)
    found = (
        (lines and one_line(block.text) in lines) or (places and place_of(block.element) in places)
        for block in page.blocks
    )
    return np.fromiter(map(bool, found), bool, len(page.blocks))


def _with_descendants(elements: set[Element]) -> set[Element]:
    outermost = (each for each in elements if elements.isdisjoint(each.iterancestors()))
    return {inner for each in outermost for inner in each.iter()}


def _rest_of(block: Block, gone: set[Element], scripts: set[tuple[str, Element]]) -> Block | None:
    if block.is_code and not gone.isdisjoint(block.element.iterdescendants()):
        return _rest_of_code(block, gone)
    runs = list(zip(block.pieces, block.owners, strict=True))
    left = [run for run in runs if run[1] not in gone and run not in scripts]
    if len(left) == len(runs):
        return block
    text = one_line("".join(piece for piece, _ in left))
    return replace(block, text=text, runs=[each for run in left for each in run]) if text else None


def _rest_of_code(block: Block, gone: set[Element]) -> Block | None:
    code = spell_code(block.element, gone)
    return replace(block, text=code, runs=[code, block.element]) if code else None
