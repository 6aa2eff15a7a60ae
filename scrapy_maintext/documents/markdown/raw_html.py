"""Which of a document's tags are HTML. Any other is text: the <T> of a type, or a <script> that prose only names."""

from __future__ import annotations

import re
from collections.abc import Container
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_core import StateCore

from ...page.elements import BLOCK_TAGS
from .components import opens_with_component
from .lines import INTERRUPTS, start_of, text_of

_NEVER_CLOSED = frozenset(("br", "col", "hr", "img", "li", "p", "td", "th", "tr", "wbr"))
_HIDING = frozenset(("iframe", "script", "style", "video"))  # What stands in these is not shown.
_KNOWN_TAGS = (BLOCK_TAGS | _NEVER_CLOSED | _HIDING).union(
    """a abbr b cite code colgroup del em font i input ins kbd mark picture pre q s samp small source
    span strike strong sub sup tt u var""".split()  # noqa: SIM905
)
# CommonMark lets these run on past blank lines, and to the document's end if nothing closes them.
_RUNS_ON = re.compile(r"<(?P<name>script|style|pre|textarea)(?=[\s>]|$)[^>]*+>?|<!--|<[?!]", re.IGNORECASE)
_MARKDOWN_LINE = re.compile(r"^[ \t]*+(?:```|~~~)|\n\n#{1,6} ", re.MULTILINE)
_DRAWING = re.compile(r"<svg\b(?:(?!<svg\b).){0,20000}?</svg>", re.DOTALL)
_CLOSED = re.compile(r"</(\w+)>")
_OPENED = re.compile(r"<(\w++)")
_TAG = re.compile(r"</?(?P<name>[a-zA-Z][\w-]*+)(?P<has_attributes>\s+[\w-]+=)?")


def raw_html_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("html_block", _closed_html_block, INTERRUPTS)
    parser.core.ruler.after("inline", "named_tags", _escape_named_tags)
    parser.add_render_rule("own_html", lambda renderer, tokens, at, options, env: tokens[at].content)


def _closed_html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if opens_with_component(state, start):
        return False
    opening = _RUNS_ON.match(line := text_of(state, start))
    return (not opening or _is_closed(state, start, line, opening)) and html_block(state, start, end, silent)


def _is_closed(state: StateBlock, start: int, line: str, opening: re.Match[str]) -> bool:
    name = (opening["name"] or "").lower()
    closing = f"</{name}>" if name else "-->" if opening[0] == "<!--" else ">"
    if closing in line.lower():
        return True
    if closing == ">" or (name and name != "pre" and line[opening.end() :]):  # As in "<script> tags load code."
        return False
    here = start_of(state, start)
    end = _next(state, re.compile(re.escape(closing), re.IGNORECASE), here)
    return end < len(state.src) and (name in ("", "pre") or end < _next(state, _MARKDOWN_LINE, here))


def _next(state: StateBlock, pattern: re.Pattern[str], start: int) -> int:
    """Where it next matches, or the end. That is remembered, since a thousand lines may ask."""
    since, place = state.env.get(pattern.pattern, (0, -1))
    if not since <= start <= place:
        place = found.start() if (found := pattern.search(state.src, start)) else len(state.src)
        state.env[pattern.pattern] = start, place
    return int(place)


def _escape_named_tags(state: StateCore) -> None:
    by_block = [
        [each for each in block.children or [block] if each.type in ("html_block", "html_inline")]
        for block in state.tokens
    ]
    closed = {name for tokens in by_block for token in tokens for name in _CLOSED.findall(token.content.lower())}
    opened = set(_OPENED.findall(state.src.lower()))
    for tokens in filter(None, by_block):
        closed_here = {name for token in tokens for name in _CLOSED.findall(token.content.lower())}
        if not tokens[0].block:  # Amid a paragraph, they are spoken of.
            closed_here -= {"script", "style"}
        for token in tokens:
            token.content = _with_real_tags(token.content, opened, closed, closed_here)


def _with_real_tags(markup: str, opened: Container[str], closed: Container[str], closed_here: Container[str]) -> str:
    def as_tag_or_text(found: re.Match[str]) -> str:
        name = found["name"]
        tag = name.lower() if len(name) > 1 and name.isupper() else name
        is_used = (
            tag in closed_here if tag in _HIDING else tag in _NEVER_CLOSED or tag in closed or found["has_attributes"]
        )
        return found[0] if tag in _KNOWN_TAGS and tag in opened and is_used else escape(found[0])

    return _TAG.sub(as_tag_or_text, _DRAWING.sub("", markup))
