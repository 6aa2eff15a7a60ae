"""Tabs, set out as they would be printed: each label over its own panel."""

from __future__ import annotations

from itertools import islice

from lxml import etree

from .characters import one_line
from .class_names import spelt_out, whole_words
from .subtrees import Element, is_small, opening_text
from .visibility import HIDING_CLASSES, hides_by_style

_HIDDEN = ":is([hidden], .hidden, .d-none, [style*=none])"
TABS = [
    "[role=tab]",
    "[class*=tab] > li:nth-child(2)",
    "[class*=tab] > label ~ label",
    f":is([class*=tab], :has(+ * + {_HIDDEN}, + * > {_HIDDEN})) > button + button",
]
TAB_LABEL, TAB_PANEL = "tab-label", "tabpanel"

_TAB_LISTS = etree.XPath("//@role[. = 'tablist']/..")
_NAMED = whole_words("tab(?:bed|ber|bable|bar|nav|page|pane|set)?")
_MOST_TABS, _LONGEST_LABEL = 20, 60
_REACH = 3  # How many wrappers may stand around a bar, or between it and its panels.


def label_panels(root: Element) -> None:
    """Only a label is ever taken out of the page, and only to stand over its panel."""
    later = (each for each in root.iter("button", "label") if each.getprevious() is not None)
    rows = (parent for each in later if (parent := each.getparent()) is not None)
    for bar in dict.fromkeys((*_TAB_LISTS(root), *rows, *filter(_is_named, root.iter("ul", "ol")))):
        for tab, panel in _tabs_in(bar):
            line = etree.Element("p", {"class": TAB_LABEL})
            etree.SubElement(line, "strong").text = _label_of(tab)
            if panel.tag == "pre":
                panel.addprevious(line)
            else:
                line.tail, panel.text = panel.text, None
                panel.insert(0, line)
            panel.set("role", TAB_PANEL)  # So it is read though it is hidden.
            tab.clear(keep_tail=any(map(str.isalnum, tab.tail or "")))


def _tabs_in(bar: Element) -> list[tuple[Element, Element]]:
    """Each with its panel. That follows the bar or, where radio buttons switch them, its own label."""
    parts = [each for each in islice(bar, 3 * _MOST_TABS) if each.tag != "input" and opening_text(each).strip()]
    is_interleaved = _is_named(bar) and all((each.tag == "label") == (at % 2 == 0) for at, each in enumerate(parts))
    tabs = parts[::2] if is_interleaved else parts
    if len(tabs) <= 1 or len({each.tag for each in tabs}) > 1 or not all(map(_is_tab, tabs)):
        return []
    return list(zip(tabs, parts[1::2] if is_interleaved else _panels(bar, len(tabs)), strict=False))


def _is_tab(element: Element) -> bool:
    return is_small(element) and len(_label_of(element)) <= _LONGEST_LABEL and not _leads_away(element)


def _label_of(tab: Element) -> str:
    return one_line(opening_text(tab, " "))


def _leads_away(tab: Element) -> bool:
    link = next(islice(tab.iter("a"), 1), None)
    return link is not None and not link.get("href", "#").startswith(("#", "javascript:"))


def _panels(bar: Element, count: int) -> list[Element]:
    """As many alike elements as there are tabs, just after the bar. Either they are named so, or only one is shown."""
    is_named = _is_named(bar)
    for holder in (bar, *islice(bar.iterancestors(), _REACH)):
        panels = list(islice(holder.itersiblings(), count))
        for _ in range(_REACH):
            if len(panels) == count and len({each.tag for each in panels}) == 1:
                if all(map(_is_named, panels)) or sum(map(_is_hidden, panels)) == count - 1:
                    return panels
                if is_named and panels[0].getprevious() is None and panels[-1].getnext() is None:
                    return panels
            panels = list(islice(panels[0], count + 1)) if panels else []
    return []


def _is_named(element: Element) -> bool:
    names = f"{element.get('role')} {element.get('class')}"
    return "tab" in names.lower() and _NAMED.search(spelt_out(names)) is not None


def _is_hidden(element: Element) -> bool:
    is_of_class = not HIDING_CLASSES.isdisjoint(element.get("class", "").split())
    return is_of_class or element.get("hidden") is not None or hides_by_style(element.get("style", ""))
