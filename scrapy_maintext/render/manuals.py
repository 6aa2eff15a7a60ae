"""What documentation tools mark by class names alone: admonitions and signatures."""

from __future__ import annotations

import re

from ..page.elements import HEADINGS
from ..page.subtrees import Element
from ..page.walk import Block

_KINDS = "note|tip|hint|important|warning|caution|danger|attention|info"
_ADMONITION = re.compile(
    rf"(?:^| )(?:(?:theme-)?admonition(?:block)?|(?:markdown-)?alert|callout|notecard|notice|{_KINDS})(?: |$)"
)
_KIND = re.compile(rf"(?<![a-z])({_KINDS})(?![a-z])")
_HOLDERS = frozenset(("div", "aside", "section", "details", "dl"))
_LABEL_NAME = re.compile(r"title|head|label", re.IGNORECASE)
_LABEL_TAGS = HEADINGS | {"th", "dt", "summary"}
_INLINE_LABEL = re.compile(r"\W{0,3}\w+(?: \w+)?\s?[:：!]")
_LONGEST_LABEL, _LONGEST_NAMES = 80, 200

_SIGNATURE = re.compile(r"(?:^| )(?:sig|(?:[a-z]+-)*signature|method-heading|func-head)(?: |$)")
_API_LIST = re.compile(r"\b(?:py|c|cpp|js|def\w*n?|function|(?:class|static)?method|class|attribute|exception|macro)\b")
_NOT_API = re.compile(r"\bdefinition")


def is_admonition(element: Element) -> bool:
    if element.tag not in _HOLDERS:
        return False
    classes = element.get("class", "")[:_LONGEST_NAMES]
    return element.get("role") in ("note", "alert") or (classes != "info" and _ADMONITION.search(classes) is not None)


def is_label(block: Block) -> bool:
    """Of an admonition's first block."""
    if block.is_code or len(block.text) > _LONGEST_LABEL:
        return False
    is_named = _LABEL_NAME.search(block.element.get("class", "")[:_LONGEST_NAMES]) is not None
    return is_named or block.tag in _LABEL_TAGS or _KIND.fullmatch(block.text.lower()) is not None


def implied_label(admonition: Element, first: Block) -> str:
    """The label that a style sheet or an icon gives, where the text has none."""
    kind = _KIND.search(admonition.get("class", "")[:_LONGEST_NAMES])
    return kind[1].capitalize() if kind and not _INLINE_LABEL.match(first.text) else ""


def is_api_list(element: Element) -> bool:
    """Whether a <dl> holds signatures and their descriptions."""
    first = next(iter(element), None)
    if element.tag != "dl" or first is None or first.tag != "dt":
        return False
    classes = element.get("class", "")[:_LONGEST_NAMES]
    is_named = _API_LIST.search(classes) is not None and not _NOT_API.search(classes)
    return is_named or _SIGNATURE.search(first.get("class", "")[:_LONGEST_NAMES]) is not None


def is_signature(block: Block) -> bool:
    if block.tag == "dt":
        parent = block.element.getparent()
        return parent is not None and is_api_list(parent)
    classes = block.element.get("class", "")[:_LONGEST_NAMES] if block.tag == "div" else ""
    return "(" in block.text and _SIGNATURE.search(classes) is not None  # A post's signature has this name too.
