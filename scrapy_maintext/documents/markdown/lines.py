"""What the parser's rules for blocks share."""

from __future__ import annotations

from markdown_it.ruler import RuleOptionsType
from markdown_it.rules_block import StateBlock

INTERRUPTS: RuleOptionsType = {"alt": ["paragraph", "reference", "blockquote", "list"]}  # It needs no blank line first.


def start_of(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def text_of(state: StateBlock, line: int) -> str:
    return state.src[start_of(state, line) : state.eMarks[line]].rstrip()


def add_html(state: StateBlock, markup: str) -> None:
    """Markup of our own, which needs no check."""
    state.push("own_html", "", 0).content = markup


def read_indented(state: StateBlock, start: int, end: int) -> None:
    """Go on at *start*. What is indented there is the content of the line before, and no code."""
    state.line = first = min(state.skipEmptyLines(start), end)
    if first < end and state.sCount[first] > state.blkIndent:
        outer, state.blkIndent = state.blkIndent, state.sCount[first]
        state.push("content_open", "div", 1)
        state.md.block.tokenize(state, first, end)
        state.push("content_close", "div", -1)
        state.blkIndent = outer
