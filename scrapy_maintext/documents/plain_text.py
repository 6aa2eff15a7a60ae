"""Plain text as HTML, so that it is read and written out like any page."""

from __future__ import annotations

import re
import textwrap
from html import escape
from itertools import pairwise
from typing import Any

_BLANK_LINES = re.compile(r"\n(?:[ \t\f]*+\n)++")
_UNDERLINED = re.compile(r"(?:[=*#-]{3,}\n)?(.+)\n\s*+([=~*#-])\2{2,}")
_COLUMNS = re.compile(r"\S(?: {3,}|\t)\S")
_ITEM = re.compile(r"\s*(?:[-*•+>]|\w{1,3}[.)]|[\w-]+:) ")
_NARROWEST_WRAP, _WIDEST_WRAP, _RAGGED = 50, 100, 8  # Characters.
_BROKEN_WORD = re.compile(r"\w-\s*$")  # The hyphen may be the word's own, so it stays.
_WORD = re.compile(r"(?<!\S)[^\W\d_]+[.,;:]?(?!\S)")
_LEAST_WORDS, _SHARE_OF_WORDS = 5, 0.75
_CODE_INDENT = " " * 4


def read_text(source: str) -> tuple[str, dict[str, Any]]:
    """Its paragraphs. A first one of a single short line is the title."""
    passages = [each for each in _BLANK_LINES.split(textwrap.dedent(source).strip("\n")) if each.strip()]
    lengths = sorted(len(line.rstrip()) for line in source.splitlines() if line.strip())
    width = lengths[len(lengths) * 9 // 10] if lengths else 0  # A few lines, with an address, are longer.
    parts = [_html_of(each.rstrip(), width) for each in passages]
    opening = passages[0].strip() if len(passages) > 1 else ""
    if 0 < len(opening) <= _WIDEST_WRAP and "\n" not in opening and not opening.endswith((".", ",", ":", "。")):
        parts[0] = f"<h1>{escape(opening)}</h1>"
    elif parts:
        parts[0] = parts[0].replace("h2>", "h1>")
    return "".join(parts), {}


def _html_of(passage: str, width: int) -> str:
    """Lines that were only broken to fit the *width* are joined."""
    if heading := _UNDERLINED.fullmatch(passage.strip()):
        return f"<h2>{escape(heading[1])}</h2>"
    lines = passage.split("\n")
    is_indented = all(line.startswith((_CODE_INDENT, "\t")) for line in lines)
    if _COLUMNS.search(passage) or (is_indented and not _is_prose(passage)):
        return f"<pre>{escape(passage)}</pre>"
    pieces = [escape(lines[0].strip())]
    for line, following in pairwise(lines):
        is_full = len(line) + len(following.split()[0]) >= width - _RAGGED if following.strip() else False
        is_wrapped = _NARROWEST_WRAP <= width <= _WIDEST_WRAP and is_full and not _ITEM.match(following)
        gap = "" if _BROKEN_WORD.search(line) else " "
        pieces += gap if is_wrapped else "<br>", escape(following.strip())
    return f"<p>{''.join(pieces)}</p>"


def _is_prose(passage: str) -> bool:
    words = passage.split()
    return len(_WORD.findall(passage)) >= max(_LEAST_WORDS, _SHARE_OF_WORDS * len(words)) and words[-1][-1] in ".:?!)"
