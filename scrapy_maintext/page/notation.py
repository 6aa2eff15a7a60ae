"""Spell as plain text what depends on layout: code listings, maths, superscripts."""

from __future__ import annotations

import re

from lxml import etree

from .characters import one_line, printable
from .elements import BLOCK, BREAK, CODE, HIDDEN, IGNORED, WIDGET, describe
from .subtrees import Element, opening_text

_RAISED = str.maketrans("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[-+−–=()0-9ni]+")
_READS_AS_IS = re.compile(r"\[.*\]|\W+|st|nd|rd|th|[èe]?[mr]?es?|er|[oaº]|TM|SM|.{12,}", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"\b(?:ln|gutter|line-?num\w*|toolbar)\b")
_LINE = re.compile(r"[ _-]line(?: |$)")
_MATH_FORMS = {
    "mfrac": "\\frac{{{}}}{{{}}}",
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
}


def spell_code(listing: Element) -> str:
    """The listing with its indentation and line ends, without line numbers and buttons."""
    pieces = ["\n"]
    walker = etree.iterwalk(listing, events=("start", "end"))
    ends_line: list[bool] = []
    for event, element in walker:
        if event == "start":
            kind, label = describe(element) if element is not listing else (BLOCK, "")
            is_number = _LINE_NUMBER.search(label) and not opening_text(element).strip("0123456789 \n")
            skipped = kind in (IGNORED, HIDDEN, WIDGET) or element.tag == "button" or bool(is_number)
            is_line = (kind in (BLOCK, CODE) and element.tag != "td") or _is_styled_line(element, label)
            ends_line.append(is_line and not skipped)
            if skipped:
                walker.skip_subtree()
            elif kind == BREAK:
                pieces.append("\n")
            elif element.text:
                pieces.append(element.text)
            elif ends_line[-1] and not len(element):
                pieces.append("\n")
        elif element is not listing:
            tail = element.tail
            if ends_line.pop():
                pieces.append("" if pieces[-1].endswith("\n") else "\n")
                tail = tail and tail.strip() and tail
            if tail:
                pieces.append(tail)
            elif not pieces[-1]:
                pieces.pop()
    lines = printable("".join(pieces).replace("\xa0", " ")).split("\n")
    return "\n".join(line.rstrip() for line in lines).strip("\n")


def _is_styled_line(element: Element, label: str) -> bool:
    """Some highlighters end lines only through their style sheet."""
    if "line" not in label or not _LINE.search(label) or "\n" in (element.tail or "")[:1]:
        return False
    after = element.getnext()
    return after is None or after.tag != "br"


def spell_notation(element: Element, before: str) -> tuple[str, Element]:
    """Return the text of maths, a superscript or a subscript, and the element that it belongs to."""
    if element.tag == "img":  # An emoji.
        return one_line(element.get("alt", "")), element
    if element.tag == "script":
        return one_line(element.text or ""), element
    if element.tag not in ("sup", "sub"):
        after = element.getnext()
        if after is not None and after.tag == "script" and after.get("type", "").startswith("math/tex"):
            return "", element  # The source follows its rendering.
        math = next(element.iter("math"), element)
        return _tex(math), math

    raw = "".join(element.itertext())
    text, parent = one_line(raw), element.getparent()
    assert parent is not None
    link = parent if parent.tag == "a" and not parent.text else next(element.iter("a"), None)
    owner = element if link is None else link
    if link is not None and len(text) < 5 and text.isalnum():
        text = f"[{text}]"  # A footnote marker.
    elif text.startswith("[") and link is None:
        owner = parent
    elif element.tag == "sub":
        if before[-1:].isdigit() and text.isdigit():
            text, owner = text.translate(_LOWERED), parent
    elif _EXPONENT.fullmatch(text):
        text, owner = text.translate(_RAISED), parent
    elif text and not _READS_AS_IS.fullmatch(text):
        text, owner = f"^{text}" if text.isalnum() else f"^({text})", parent
    return " " * raw[:1].isspace() + text + " " * raw[-1:].isspace(), owner


def _tex(math: Element) -> str:
    source = next((each.text for each in math.iter("annotation") if "tex" in each.get("encoding", "").lower()), None)
    if source := source or math.get("alttext"):
        return one_line(source)
    spelt: dict[Element, str] = {}
    for _, element in etree.iterwalk(math):
        parts = [spelt.pop(child) + (child.tail or "").strip() for child in element]
        form = _MATH_FORMS.get(str(element.tag), "")
        text = (element.text or "").strip() + "".join(parts)
        if form and len(parts) == form.format(*"\0\0\0").count("\0"):
            text = form.format(*parts)
        elif element.tag == "msqrt":
            text = f"\\sqrt{{{text}}}"
        spelt[element] = "" if element.tag in ("annotation", "annotation-xml") else text
    return one_line(spelt[math])
