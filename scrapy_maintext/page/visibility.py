"""Whether an element is hidden, and whether a reader can still get to see it."""

from __future__ import annotations

import re
from itertools import islice

from .class_names import spelt_out, whole_words
from .subtrees import Element

HIDING_CLASSES = frozenset(("hidden", "d-none", "is-hidden", "u-hidden"))
_SHOWING_CLASS = re.compile(r":|\bd-(?:sm|md|lg|xx?l)-|visible|show")  # On some sizes of screen.
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_OPENS_ON_CLICK = re.compile(
    r"accordion|collaps|answer|faq|spoiler|tab-?(?:pane|content)|expand|toggle-?content|(?:read|show)[-_]?more|"
    r" comments(?: |$)",
    re.IGNORECASE,
)
_STREAMED = re.compile(r"S:[\da-f]+")  # The ids of what React sends later, and moves into place.
_OVERLAY = whole_words(
    "modal|dialog|popup|(?:mega)?menu|nav(?:bar|igation)?|dropdown|search|share|cookie|log-?in|tooltip"
)
_CONTROL_TEXT = re.compile(
    r"\b(?:more|show|expand|continue|mehr|weiterlesen|suite|plus|más|mais)\b|展开|全文|続き", re.IGNORECASE
)
_REFERENCES = "onclick", "data-target", "aria-controls"
_CONTROL_REACH = 6  # How many elements of a neighbour are searched for the control.
_LONGEST_VALUE = 200


def hides_by_class(classes: str) -> bool:
    """For *classes* that have one of the HIDING_CLASSES."""
    return _SHOWING_CLASS.search(classes) is None


def hides_by_style(style: str) -> bool:
    return _HIDING_STYLE.search(style) is not None


def is_revealed(hidden: Element, label: str) -> bool:
    """Accordions, tabs, streamed content and whole pages start hidden, for a click or a script to show."""
    name = hidden.get("id", "")
    if hidden.tag in ("html", "body") or _OPENS_ON_CLICK.search(label) or _STREAMED.fullmatch(name):
        return True
    if hidden.get("role") == "region":
        return True
    if _OVERLAY.search(spelt_out(label)):  # A control opens these too, but over the page and not as a part of it.
        return False
    before = hidden.getprevious()
    if before is not None and before.tag == "dt":
        return True
    neighbours = [each for each in (before, hidden.getnext()) if each is not None]
    return any(_controls(each, name) for neighbour in neighbours for each in islice(neighbour.iter(), _CONTROL_REACH))


def _controls(element: Element, name: str) -> bool:
    if element.get("aria-expanded") == "false" and element.get("aria-controls", name) == name:
        return True
    if element.tag not in ("a", "button") and element.get("onclick") is None:
        return False
    if name and any(name in element.get(each, "")[:_LONGEST_VALUE] for each in _REFERENCES):
        return True
    target = element.get("href", "#")
    if name and target == f"#{name}":
        return True
    text = (element.text or "").strip()[:_LONGEST_VALUE]
    return target.startswith(("#", "javascript:")) and (text.endswith("?") or _CONTROL_TEXT.search(text) is not None)
