"""Rewrite what a page says through roles and styles, or in an odd order, as the plain HTML that looks the same."""

from __future__ import annotations

import re

from lxml import etree

from .characters import printable
from .subtrees import Element, opening_text

# Few pages need any of this, and the parser's own selectors tell so quickly.
NEEDS_STANDARDISING = """[role=row], tfoot, tr + thead, tbody + thead, * + caption, [style*="space:pre" i],
    [style*="space: pre" i], [class*=whitespace-pre]"""

_TAG_OF_ROLE = {
    "table": "table", "grid": "table", "treegrid": "table", "rowgroup": "tbody", "row": "tr",
    "cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th",
}  # fmt: skip
_TABLE_PARTS = frozenset(("table", "thead", "tbody", "tfoot", "tr", "td", "th"))
_PLACE_IN_TABLE = {"caption": -2, "thead": -1, "tfoot": 1}
_WITH_ROLE = etree.XPath("//*[@role]")
_WITH_WHITE_SPACE = etree.XPath("//*[contains(@style, 'pre') or contains(@class, 'whitespace-pre')]")
_WHITE_SPACE = re.compile(r"white-?space(?:-|\s*:\s*)pre(-wrap|-line)?(?![\w-])", re.IGNORECASE)
_MONOSPACE = re.compile(r"mono|courier|consolas|menlo|\bcode", re.IGNORECASE)
_LISTING_TAGS = "div", "p", "code"


def standardise(root: Element) -> None:
    for element in _WITH_ROLE(root):
        if (tag := _TAG_OF_ROLE.get(element.get("role"))) and element.tag not in _TABLE_PARTS:
            element.tag = tag
    for table in root.iter("table"):
        parts = sorted(table, key=lambda part: _PLACE_IN_TABLE.get(str(part.tag), 0))
        if parts != list(table):
            table.extend([part for part in parts if part.tag not in _PLACE_IN_TABLE or part.tag == "tfoot"])
            if parts[0].tag == "caption":
                table.insert(0, parts[0])
    for element in _WITH_WHITE_SPACE(root):
        _keep_white_space(element)


def _keep_white_space(element: Element) -> None:
    """Code becomes a <pre>, and the line ends of other text become <br>."""
    look = f"{element.get('style', '')} {element.get('class', '')}"
    found = _WHITE_SPACE.search(look)
    if not found or element.tag == "pre" or next(element.iterancestors("pre"), None) is not None:
        return
    has_lines = "\n" in opening_text(element).strip()
    wraps, is_monospace = found[1] is not None, element.tag == "code" or _MONOSPACE.search(look) is not None
    if element.tag in _LISTING_TAGS and (is_monospace or (has_lines and not wraps)):
        if has_lines or (element.tag == "div" and element.find("div") is not None):
            element.tag = "pre"
    elif has_lines and not len(element):
        element.text, *lines = printable(element.text or "").split("\n")
        for line in lines:
            etree.SubElement(element, "br").tail = line
