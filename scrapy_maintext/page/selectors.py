"""Users' selectors: CSS or XPath, in parsel's dialect. All but `select` may also name a place, and `include` and
`remove` a line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from lxml import etree

from ..errors import OptionError
from .characters import one_line
from .subtrees import Element

PLACE, LINE = "place:", "line:"

_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}
_FAULTS = etree.XPathError, ValueError, TypeError, re.error
_NAME = r"[^\W\d][\w.-]*+"
_TOKEN = re.compile(
    rf"""'[^']*'|"[^"]*"|(?:(?P<function>{_NAME}(?::{_NAME})?)\s*)?\(|\)"""
    rf"""|(?P<named>\${_NAME}|{_NAME}:(?:{_NAME}|\*))|{_NAME}"""
)
_FUNCTION = re.compile(r"\s*(?:re:)?[a-z-]+\s*\(")
_XPATH = re.compile(rf"\s*(?:\.?/|\()|{_FUNCTION.pattern}")
_OPERATORS = "and", "or", "div", "mod"


@lru_cache(maxsize=1024)
def compile_selector(selector: str, of_value: bool = False) -> etree.XPath:
    """A selector that starts with ``/``, ``./``, ``(`` or a function is XPath; any other is CSS.

    One *of_value* may also select attributes, text or a string.
    """
    import parsel  # Also registers has-class().
    from cssselect import SelectorError

    try:
        path = selector if _XPATH.match(selector) else parsel.css2xpath(selector)
        compiled, probe = etree.XPath(path, namespaces=_NAMESPACES), etree.HTML("<div>-<p id=a>-</p></div>")
        found = compiled(probe)
        # Some faults show only in use, and only on a page that leads to them. So each part is tried by itself.
        for part in _parts_of(path):
            probe.xpath(f"//p[{part}]", namespaces=_NAMESPACES)
    except (SelectorError, *_FAULTS) as error:
        raise OptionError(f"bad selector {selector!r}: {error}") from None
    if of_value and not isinstance(found, list | str):
        raise OptionError(f"bad selector {selector!r}: it must select elements, attributes or text")
    last_step = path.rpartition("/")[2].strip()
    if not of_value and (not isinstance(found, list) or last_step.startswith(("text()", "@"))):
        raise OptionError(f"bad selector {selector!r}: it must select elements")
    return compiled


def gives_string(selector: str) -> bool:
    return _FUNCTION.match(selector) is not None


def evaluated(selector: str, root: Element) -> list[Element | str]:
    """What the selector of a value finds."""
    try:
        found = compile_selector(selector, of_value=True)(root)
    except _FAULTS as error:
        raise OptionError(f"bad selector {selector!r}: {error}") from None
    return [found] if isinstance(found, str) else [each for each in found if isinstance(each, str | etree._Element)]


def _parts_of(path: str) -> Iterator[str]:
    """Each call, variable and prefixed name."""
    opened: list[int | None] = []
    for token in _TOKEN.finditer(path):
        if token["named"]:
            yield token[0]
        elif token[0].endswith("("):
            opened.append(None if token["function"] in (None, *_OPERATORS) else token.start())
        elif token[0] == ")" and (start := opened.pop()) is not None:
            yield path[start : token.end()]


def of_elements(selectors: Iterable[str]) -> list[str]:
    return [each for each in selectors if not each.startswith((PLACE, LINE))]


def named_by(prefix: str, selectors: Iterable[str]) -> set[str]:
    """The places, or the lines."""
    return {one_line(each.removeprefix(prefix)) for each in selectors if each.startswith(prefix)}


def matching(root: Element, selectors: Iterable[str]) -> dict[str, list[Element]]:
    """The elements of each."""
    found = {}
    for selector in of_elements(selectors):
        try:
            found[selector] = list(filter(etree.iselement, compile_selector(selector)(root)))
        except _FAULTS as error:
            raise OptionError(f"bad selector {selector!r}: {error}") from None
    return found
