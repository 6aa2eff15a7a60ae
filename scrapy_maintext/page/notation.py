"""Spell as plain text what depends on layout: superscripts and subscripts, and the gaps between fields."""

from __future__ import annotations

import re

from .characters import one_line
from .subtrees import Element

_RAISED = str.maketrans("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[-+−–=()0-9ni]+")
_READS_AS_IS = re.compile(r"\[.*\]|\W+|st|nd|rd|th|[èe]?[mr]?es?|er|[oaº]|TM|SM|.{12,}", re.IGNORECASE)
_LONGEST_MARKER = 4

_FIELD_NAME = re.compile(
    r"classifier|label|badge|chip|date|time|author|value|unit|price|title|desc|count|role|tag|meta|since|version",
    re.IGNORECASE,
)
_STACK_NAME = re.compile(r"(?<![a-z])(?:lines|flex|grid|stack)(?![a-z])")
_MEANINGFUL_NAME = re.compile(r"[a-z]{4}")
_SHORTEST_FIELD, _LONGEST_FIELD = 3, 25  # A shorter piece is a drop capital or a prefix.
_LONGEST_NAMES = 200


def spell_script(element: Element, before: str) -> tuple[str, Element]:
    """Return the text of a superscript or a subscript, and the element that it belongs to."""
    raw = "".join(element.itertext())
    text, parent = one_line(raw), element.getparent()
    assert parent is not None
    link = parent if parent.tag == "a" and not parent.text else next(element.iter("a"), None)
    owner = element if link is None else link
    if link is not None and len(text) <= _LONGEST_MARKER and text.isalnum():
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
    lead, trail = (" " if end.isspace() else "" for end in (raw[:1], raw[-1:]))
    return f"{lead}{text}{trail}", owner


def is_set_apart(element: Element, text: str, before: str) -> bool:
    """Whether a style sheet parts this element's *text* from that *before* it, as in <a>News</a><a>Sport</a>."""
    if len(before) < _SHORTEST_FIELD or not text[0].isalnum() or not (before[-1].isalnum() or before[-1] in ".:,)"):
        return False
    previous, parent = element.getprevious(), element.getparent()
    if previous is None or parent is None or previous.tail or previous.tag == "wbr":
        return False
    own, other = element.get("class", "")[:_LONGEST_NAMES], previous.get("class", "")[:_LONGEST_NAMES]
    layout = f"{parent.get('class', '')} {parent.get('style', '')}"[:_LONGEST_NAMES]
    if _STACK_NAME.search(layout) or (before[-1].isalnum() and _FIELD_NAME.search(own)):
        is_field = True
    elif not text[0].isupper() or before[-1].isupper():
        is_field = False
    elif before[-1] in ".:,)":  # Unless it is a dotted name.
        is_field = before[-1] != "." or " " in before.strip()
    elif element.tag == "a" or previous.tag == "a":
        is_field = True
    else:  # Editors cut a sentence into spans anywhere, even within a word.
        is_named = own != other and _MEANINGFUL_NAME.search(own + other) is not None
        is_field = is_named or (max(len(before), len(text)) <= _LONGEST_FIELD and not (parent.text or "").strip())
    return is_field and next(element.iterancestors("code"), None) is None
