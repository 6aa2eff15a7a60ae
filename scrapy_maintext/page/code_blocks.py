"""The text of a code block: its indentation and line ends, without line numbers, headers and buttons."""

from __future__ import annotations

import re
from collections.abc import Container
from itertools import islice, pairwise

from lxml import etree

from .characters import printable
from .elements import BLOCK, BLOCK_TAGS, BREAK, CODE, DIAGRAM, HIDDEN, IGNORED, LINE_NAME, VERBATIM, WIDGET, describe
from .subtrees import Element, opening_text

_GUTTER_NAME = re.compile(r"\b(?:ln|gutter|line-?num\w*|toolbar|select-none|no-?select|unselectable|unspoken)\b")
_GUTTER_CHARACTERS = "0123456789 \n\xa0.:|"
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none")
_NUMBER_TOKEN = re.compile(r"\b(?:m[ifho]?|dv|num|number|numeric|literal|constant)\b")  # Highlighters' names.
_POPUPS = " twoslash-popup-container", " v-popper__popper", " annottext"  # A type, shown where the pointer rests.
_SIGNS = {"-": {"remove", "removed", "del", "deleted"}, "+": {"add", "added", "ins", "inserted"}}
_LONGEST_HEADER, _LONGEST_BUTTON = 80, 40
_LONGEST_NUMBER = 6
_LEAST_NUMBERED_LINES = 2
_LANGUAGE = re.compile(r"(?:\b(?:language|lang|highlight(?:-source)?)-|brush:\s*|sourceCode )([\w+#]+)", re.ASCII)
_NO_LANGUAGE = ("none", "default", "plain", "plaintext", "wrapper", "container", "auto", "sourcecode", "undefined")
_WRAPPERS, _LONGEST_NAMES = 3, 300


def spell_code(code_block: Element, left_out: Container[Element] = ()) -> str:
    if _numbers_next_cell(code_block):
        return ""
    is_verbatim, code_block = code_block.get(VERBATIM), _without_header(code_block)
    if code_block in left_out:
        return ""
    pieces = ["\n"]
    numbers: list[int] = []  # The indexes of the pieces that may be line numbers.
    ends_line: list[bool] = []
    walker = etree.iterwalk(code_block, events=("start", "end"))
    for event, element in walker:
        if event == "end":
            if element is not code_block:
                _close(element, ends_line.pop(), pieces)
            continue
        kind, label = describe(element) if element is not code_block else (BLOCK, "")
        text = element.text
        is_unread = kind in (IGNORED, HIDDEN, WIDGET) or element in left_out or label.endswith(_POPUPS)
        if is_unread or _is_button(element, label) or _is_gutter(element, text, label):
            ends_line.append(False)
            walker.skip_subtree()
            continue
        ends_line.append(_is_line(element, kind, label))
        if sign := _sign_of_change(element, label):
            pieces.append(sign)
        if kind == BLOCK and text and text.isspace() and len(element) and element[0].tag in BLOCK_TAGS:
            continue  # It only indents the markup.
        if kind == BREAK or (ends_line[-1] and not text and not len(element)):
            pieces.append("\n")
        elif text:
            if pieces[-1].endswith("\n") and _may_be_line_number(element, text, label):
                numbers.append(len(pieces))
            pieces.append(text)
    _drop_if_counting(pieces, numbers)
    lines = printable("".join(pieces).replace("\xa0", " ")).split("\n")
    return "\n".join(lines if is_verbatim else map(str.rstrip, lines)).strip("\n")


def _numbers_next_cell(code_block: Element) -> bool:
    """Whether it only counts the lines of the code block in the next cell of a table."""
    cell = code_block.getparent()
    if cell is None or cell.tag != "td" or (beside := cell.getnext()) is None or beside.find("pre") is None:
        return False
    numbers = opening_text(code_block).split()
    return cell.getprevious() is None and numbers == [str(at + 1) for at in range(len(numbers))]


def _without_header(code_block: Element) -> Element:
    """The one <code> in a code block, where all else is a bar with its language, file name or buttons."""
    codes = list(islice(code_block.iterdescendants("code"), 2))
    if len(codes) != 1 or (code_block.text or "").strip():
        return code_block
    inner, outside = codes[0], 0
    while inner is not code_block and (parent := inner.getparent()) is not None:
        bars = [each for each in parent if each is not inner]
        if (inner.tail or "").strip() or (parent.text or "").strip() or any(each.tag != "div" for each in bars):
            return code_block
        outside += sum(len(opening_text(each).strip()) + len((each.tail or "").strip()) for each in bars)
        inner = parent
    return codes[0] if outside <= _LONGEST_HEADER else code_block


def _close(element: Element, ends_line: bool, pieces: list[str]) -> None:
    tail = element.tail
    if ends_line:
        if not pieces[-1].endswith("\n"):
            pieces.append("\n")
        if tail and tail.isspace():  # It only indents the markup.
            return
    elif element.tag == "td" and element.getnext() is not None:
        tail = None if pieces[-1][-1].isspace() or pieces[-1].isdigit() else " "
    if tail:
        pieces.append(tail)


def _is_button(element: Element, label: str) -> bool:
    """One with much text was left open."""
    return label.startswith("button") and len(opening_text(element).strip()) <= _LONGEST_BUTTON


def _is_gutter(element: Element, text: str | None, label: str) -> bool:
    if text and text.strip(_GUTTER_CHARACTERS):
        return False
    is_marked = _GUTTER_NAME.search(label) or _UNSELECTABLE.search(element.get("style", ""))
    return bool(is_marked) and not opening_text(element).strip(_GUTTER_CHARACTERS)


def _sign_of_change(element: Element, label: str) -> str | None:
    """A line that is removed or added may be told by its colour alone."""
    if "line" not in label or not LINE_NAME.search(label):
        return None
    words = {word for name in label.split() for word in (name.split("-") if "line" in name else [name])}
    sign = next((sign for sign, names in _SIGNS.items() if not names.isdisjoint(words)), None)
    return None if sign is None or opening_text(element).startswith(sign) else sign


def _is_line(element: Element, kind: int, label: str) -> bool:
    """Some highlighters end lines only through their style sheet."""
    if kind in (BLOCK, CODE):
        return element.tag != "td" and not _is_number_cell(element)
    after = element.getnext()
    if label.startswith("code"):
        return after is not None and after.tag == "code" and not element.tail
    if "line" not in label or not LINE_NAME.search(label) or (element.tail or "").startswith("\n"):
        return False
    return after is None or after.tag != "br"


def _is_number_cell(element: Element) -> bool:
    """A number that stands beside its line, in a row of two."""
    if len(element) or not (element.text or "").strip().isdecimal() or element.getprevious() is not None:
        return False
    after = element.getnext()
    return after is not None and after.getnext() is None and after.get("class") != element.get("class")


def _may_be_line_number(element: Element, text: str, label: str) -> bool:
    text = text.strip()
    return text.isdecimal() and len(text) <= _LONGEST_NUMBER and not len(element) and not _NUMBER_TOKEN.search(label)


def _drop_if_counting(pieces: list[str], numbers: list[int]) -> None:
    """Numbers of no name are a gutter if each opens a line of more, and they count every line."""
    numbers = [at for at in numbers if not pieces[at].endswith("\n")]
    if len(numbers) < _LEAST_NUMBERED_LINES or len(numbers) <= "".join(pieces).strip("\n").count("\n"):
        return
    counts = all(int(pieces[after]) == int(pieces[before]) + 1 for before, after in pairwise(numbers))
    has_more = any(at + 1 < len(pieces) and not pieces[at + 1].startswith("\n") for at in numbers)
    if counts and has_more:
        for at in numbers:
            pieces[at] = ""


def code_language(code_block: Element) -> str:
    for element in (*islice(code_block.iter("code"), 1), code_block, *islice(code_block.iterancestors(), _WRAPPERS)):
        named = element.get("data-lang") or element.get("data-language")
        for name in _LANGUAGE.findall(f"lang-{named or ''} {element.get('class', '')}"[:_LONGEST_NAMES]):
            if name.lower() not in _NO_LANGUAGE:
                return str(name).lower()
    return DIAGRAM if DIAGRAM in code_block.get("class", "").split() else ""
