"""Users' selectors: CSS or XPath, in parsel's dialect."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from lxml import etree

from ..errors import OptionError
from .subtrees import Element


@lru_cache(maxsize=1024)
def compile_selector(selector: str) -> etree.XPath:
    """A selector that starts with ``/``, ``./`` or ``(`` is XPath; any other is CSS."""
    import parsel  # Also registers has-class().
    from cssselect import SelectorError

    is_xpath = selector.lstrip().startswith(("/", "./", "("))
    try:
        path = selector if is_xpath else parsel.css2xpath(selector)
        compiled = etree.XPath(path, namespaces={"re": "http://exslt.org/regular-expressions"})
        found = compiled(etree.HTML("<div>-<p id=a>-</p></div>"))  # Some faults show only in use.
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise OptionError(f"bad selector {selector!r}: {error}") from None
    last_step = path.rpartition("/")[2].strip()
    if not isinstance(found, list) or last_step.startswith(("text()", "@")):
        raise OptionError(f"bad selector {selector!r}: it must select elements")
    return compiled


def matching(root: Element, selectors: Iterable[str]) -> set[Element]:
    return {found for each in selectors for found in compile_selector(each)(root) if etree.iselement(found)}
