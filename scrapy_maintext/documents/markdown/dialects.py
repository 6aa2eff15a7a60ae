"""What other dialects add to CommonMark: formulas, containers, titles of listings, and ids of headings."""

from __future__ import annotations

import re
from collections import Counter
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.container import container_plugin

from ...page.elements import VERBATIM
from ...page.maths import IN_SINGLE_DOLLARS, tex_line
from .lines import INTERRUPTS, add_html, text_of

_FORMULA = re.compile(rf"\$\$[^$`]++\$\$|\\\([^\n`]{{1,300}}?\\\)|(?![^$\n]*`){IN_SINGLE_DOLLARS.pattern}")
_NO_TEX = re.compile(r"#{1,6} |```|~~~|$")
_NO_MARKER = re.compile(r"\[\^(?![^\]\s]{1,100}+\])")
_TITLE = re.compile(r"""\b(?:title|label)=["']([^"']++)""")
_HEADING_ID = re.compile(r"\{(?::|/\*)? *+#([\w-]++)[^{}]{0,80}\}$")
_CONTAINER = re.compile(r"\s*+(?!\w+\.\w)\S")  # "::: pkg.Class" asks for a class's docs, and holds nothing.
_IN_BACKTICKS = re.compile(r"\$`([^`\n]{1,1000}+)`\$")  # GitHub's form.
_FORMULA_ENDS = {"$$": "$$", "\\[": "\\]"}
_LONGEST_FORMULA = 100  # Lines.
_NOTICE_OF_INDEX = re.compile(r"/llms(?:-full)?\.txt")


def dialects_plugin(parser: MarkdownIt) -> None:
    parser.use(container_plugin, "any", validate=lambda opening, _: bool(_CONTAINER.match(opening)), render=_container)
    parser.block.ruler.before("fence", "formula", _formula_lines, INTERRUPTS)
    parser.inline.ruler.before("escape", "formula", _formula_in_text)
    parser.inline.ruler.before("link", "no_marker", _no_marker)
    parser.core.ruler.before("inline", "heading_ids", _heading_ids)
    parser.core.ruler.before("inline", "notice_of_index", _drop_notice_of_index)
    parser.core.ruler.before("footnote_tail", "unused_notes", _keep_unused_notes)
    parser.add_render_rule("fence", _fence)


def _formula_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Its lines may start like the items of a list. A blank line or a heading shows that it is none."""
    first = text_of(state, start)
    if not (first == "\\[" or first.startswith("$$")) or "$" in first[2:] or state.is_code_block(start):
        return False
    for last in range(start + 1, min(end, start + _LONGEST_FORMULA)):
        if _NO_TEX.match(line := text_of(state, last)):
            break
        if line.endswith(_FORMULA_ENDS[first[:2]]):
            if not silent:
                source = state.getLines(start, last + 1, state.blkIndent, False).strip()[2:-2]
                add_html(state, f"<p>$${escape(tex_line(source))}$$</p>")
                state.line = last + 1
            return True
    return False


def _formula_in_text(state: StateInline, silent: bool) -> bool:
    """Its backslashes and stars are not Markdown's."""
    if state.src[state.pos] not in "$\\":
        return False
    quoted = _IN_BACKTICKS.match(state.src, state.pos, state.posMax)
    if found := quoted or _FORMULA.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else tex_line(f"\\({quoted[1]}\\)" if quoted else found[0])
        state.pos = found.end()
    return found is not None


def _no_marker(state: StateInline, silent: bool) -> bool:
    """The rule for footnotes would look for its end through all that follows."""
    if found := _NO_MARKER.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return found is not None


def _heading_ids(state: StateCore) -> None:
    for opening, text in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open" and (found := _HEADING_ID.search(text.content)):
            opening.attrs["id"], text.content = found[1], text.content[: found.start()].rstrip()


def _drop_notice_of_index(state: StateCore) -> None:
    """Some hosts put a quote over each page's title, to send programs to the site's llms.txt."""
    tokens = state.tokens
    if tokens and tokens[0].type == "blockquote_open":
        end = next(at for at, token in enumerate(tokens) if at and not token.level) + 1
        is_over_title = end < len(tokens) and tokens[end].tag == "h1"
        if is_over_title and any(_NOTICE_OF_INDEX.search(token.content) for token in tokens[:end]):
            del tokens[:end]


def _keep_unused_notes(state: StateCore) -> None:
    """The plugin would leave out a note that has no marker, or whose label a later one has too."""
    inline = (token for block in state.tokens for token in block.children or ())
    marked = {token.meta["label"] for token in inline if token.type == "footnote_ref"}
    left = Counter(token.meta["label"] for token in state.tokens if token.type == "footnote_reference_open")
    are_unused = []
    for at, token in enumerate(state.tokens):
        if token.type == "footnote_reference_open":
            label = token.meta["label"]
            left[label] -= 1
            are_unused.append(label not in marked or left[label] > 0 or False in are_unused)
            if are_unused[-1]:
                token.type = "own_html"
                if at + 2 < len(state.tokens) and (words := state.tokens[at + 2].children):
                    words.insert(0, Token("text", "", 0, content=f"[^{label}]: "))
        elif token.type == "footnote_reference_close" and are_unused.pop():
            token.type = "own_html"


def _container(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    """As in ":::warning Mind the gap"."""
    if tokens[at].nesting < 0:
        return "</div>"
    kind, title = [*re.split(r"[\s\[]", tokens[at].info.strip().rstrip("]"), maxsplit=1), ""][:2]
    return f'<div class="admonition"><p class="title">{escape(title or kind.capitalize())}</p>'


def _fence(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    title = _TITLE.search(tokens[at].info)
    listing = str(type(renderer).fence(renderer, tokens, at, options, env))
    if tokens[at].content.strip():
        listing = listing.replace("<pre>", f'<pre {VERBATIM}="1">', 1)
    return f"<p>{escape(title[1])}</p>{listing}" if title else listing
