"""Rewrite what a page says through roles, styles and tabs, or in an odd order, as plain HTML that looks the same."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import islice
from typing import cast

from lxml import etree
from turbohtml import Document

from .characters import one_line, printable
from .class_names import spelt_out, whole_words
from .elements import HIDING_CLASSES, hides_by_style
from .subtrees import Element, is_small, opening_text
from .tables import cells_of, rows_of

_HIDDEN = ":is([hidden], .hidden, .d-none, [style*=none])"
TABS = [
    "[role=tab]",
    "[class*=tab] > li:nth-child(2)",
    "[class*=tab] > label ~ label",
    f":is([class*=tab], :has(+ * + {_HIDDEN}, + * > {_HIDDEN})) > button + button",
]
TAB_LABEL, TAB_PANEL = "tab-label", "tabpanel"

_TAB_LISTS = etree.XPath("/descendant::*/@role[. = 'tablist']/..")
_NAMED = whole_words("tab(?:bed|ber|bable|bar|nav|page|pane|set)?")
_MOST_TABS, _LONGEST_LABEL = 20, 60
_REACH = 3  # How many wrappers may stand around a bar, or between it and its panels.

_TAG_OF_ROLE = {
    "table": "table", "grid": "table", "treegrid": "table", "rowgroup": "tbody", "row": "tr",
    "cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th",
}  # fmt: skip
_TABLE_PARTS = frozenset(("table", "thead", "tbody", "tfoot", "tr", "td", "th"))
_PLACE_IN_TABLE = {"caption": -2, "thead": -1, "tfoot": 1}
_WITH_ROLE = etree.XPath("/descendant::*/@role/..")
_WITH_WHITE_SPACE = etree.XPath("//*[contains(@style, 'pre') or contains(@class, 'whitespace-pre')]")
_WHITE_SPACE = re.compile(r"white-?space(?:-|\s*:\s*)pre(-wrap|-line)?(?![\w-])", re.IGNORECASE)
_MONOSPACE = re.compile(r"mono|courier|consolas|menlo|\bcode", re.IGNORECASE)
_CODE_TAGS = "div", "p", "code"
_RANKS = "1", "2", "3", "4", "5", "6"
_PICTURE_ATTRIBUTES = "data-bg", "data-background-image", "data-background"
_HAS_BACKGROUND = f""":is([style*="url("], {", ".join(f"[{name}]" for name in _PICTURE_ATTRIBUTES)})"""
_BACKGROUNDS = etree.XPath(f"//*[contains(@style, 'url(') or @{' or @'.join(_PICTURE_ATTRIBUTES)}]")
_CSS_URL = re.compile(r"""url\(\s*+["']?([^"')]++)""")
_LONGEST_ANSWER, _LARGEST_ICON, _MOST_ICONS = 25, 32, 4
_MARKER = re.compile(r"(?P<bullet>[•·▪◦‣●○■§o*–—-])|(?P<number>[0-9]{1,4})[.)]|\(?(?:[a-z]{1,4}|[0-9]{1,4})\)|[a-z]\.")
_ICONS = (
    "> :is(img[alt], [aria-label], i[title], span[title]):only-child, > span > img[alt], > .sr-only, > .visually-hidden"
)
_KEEPS_WHITE_SPACE = '[style*="space:pre" i], [style*="space: pre" i], [class*=whitespace-pre]'
_FOR_READERS = re.compile("sr-only|visually-?hidden")
_MAIL_PATH = "/cdn-cgi/l/email-protection#"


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


def standardise(root: Element, document: Document) -> None:
    for rewrite, selectors in _REWRITES.items():
        if any(map(document.select, selectors)):
            rewrite(root)


def _follow_roles(root: Element) -> None:
    for element in _WITH_ROLE(root):
        if (tag := _TAG_OF_ROLE.get(element.get("role"))) and element.tag not in _TABLE_PARTS:
            element.tag = tag
        elif element.get("role") == "heading" and element.tag in ("div", "span", "p"):
            element.tag = f"h{level if (level := element.get('aria-level')) in _RANKS else 2}"


def _order_tables(root: Element) -> None:
    for table in root.iter("table"):
        parts = sorted(table, key=lambda part: _PLACE_IN_TABLE.get(str(part.tag), 0))
        if parts != list(table):
            table.extend([part for part in parts if part.tag not in _PLACE_IN_TABLE or part.tag == "tfoot"])
            if parts[0].tag == "caption":
                table.insert(0, parts[0])


def _spell_icons(root: Element) -> None:
    """In a table of data, a cell may say yes or no by an icon alone."""
    for table in list(root.iter("table")):
        cells = [cell for row in rows_of(table) for cell in cells_of(row)]
        if not any(cell.tag == "th" for cell in cells):
            continue
        icons = {cell: icon for cell in cells if cell.tag == "td" and (icon := _lone_icon(cell)) is not None}
        sources = {icon.get("src") for icon in icons.values()}
        recur = len(sources) < len(icons) and len(sources) <= _MOST_ICONS
        for cell, icon in icons.items():
            width = icon.get("width", "")[:4]
            if icon.tag != "img" or recur or (width.isdecimal() and int(width) <= _LARGEST_ICON):
                cell[:], cell.text = [], _name_of(icon)


def _lone_icon(cell: Element) -> Element | None:
    if not len(cell):
        return None
    if text := opening_text(cell).strip():  # Its name may be there for screen readers alone.
        spoken = (each for each in cell if _FOR_READERS.search(each.get("class", "")))
        return next((each for each in spoken if _name_of(each) == text), None)
    inner = list(islice(cell.iterdescendants(), _MOST_ICONS))
    named = [each for each in inner if 0 < len(_name_of(each)) <= _LONGEST_ANSWER]
    return named[0] if len(named) == 1 and all(each.tag not in ("a", "button", "input") for each in inner) else None


def _name_of(icon: Element) -> str:
    return one_line(icon.get("alt") or icon.get("aria-label") or icon.get("title") or icon.text or "")


def _list_tables(root: Element) -> None:
    """Word processors set each item of a list as a table of one row: its marker, and then its text."""
    last: Element | None = None
    for table in list(root.iter("table")):
        rows = rows_of(table)
        *margin, text = (cells_of(rows[0]) if len(rows) == 1 else None) or [table]
        if not (marker := _MARKER.fullmatch("".join(map(opening_text, margin)).strip())):
            continue
        text.tag, text.tail = "li", None
        if marker["number"]:
            text.set("value", marker["number"])
        elif not marker["bullet"]:  # Others refer to "(a)", so it stays.
            holder = text[0] if len(text) and not (text.text or "").strip() else text
            holder.text = f"{marker[0]} {holder.text or ''}"
        table.tag, table.text, table[:] = "ol" if marker["number"] else "ul", None, [text]
        if last is not None and last.tag == table.tag and last.getnext() is table and not (last.tail or "").strip():
            last.append(text)
            last.tail = table.tail
            cast(Element, table.getparent()).remove(table)
        else:
            last = table


def _show_backgrounds(root: Element) -> None:
    """A background is a picture if it has a caption."""
    for element in _BACKGROUNDS(root):
        after, parent = element.getnext(), element.getparent()
        is_captioned = after is not None and "caption" in f"{after.tag} {after.get('class')}"
        is_figure = parent is not None and "figure" in (element.tag, parent.tag)
        if (is_captioned or is_figure) and element.tag != "img" and next(element.iter("img"), None) is None:
            stated = next(filter(None, map(element.get, _PICTURE_ATTRIBUTES)), "")
            found = _CSS_URL.search(stated or element.get("style", ""))
            if source := found[1] if found else stated:
                element.insert(0, etree.Element("img", src=source, alt=_name_of(element)))


def _reveal_addresses(root: Element) -> None:
    """Cloudflare hides whatever looks like a mail address, even `package@1.0`, for a script to put back."""
    for element in root.xpath("//*[@data-cfemail] | //a[contains(@href, $path)]", path=_MAIL_PATH):
        with suppress(ValueError):
            key, *hidden = bytes.fromhex(element.get("data-cfemail") or element.get("href", "").partition("#")[2])
            address = printable(bytes(each ^ key for each in hidden).decode())
            if element.get("data-cfemail"):
                element.tag, element.text, element[:] = "span", address, []
                element.attrib.clear()
            else:
                element.set("href", f"mailto:{address}")


def _follow_white_space(root: Element) -> None:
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
    if element.tag in _CODE_TAGS and (is_monospace or (has_lines and not wraps)):
        if has_lines or (element.tag == "div" and element.find("div") is not None):
            element.tag = "pre"
    elif has_lines and not len(element):
        element.text, *lines = printable(element.text or "").split("\n")
        for line in lines:
            etree.SubElement(element, "br").tail = line


# Each with what a page must have to need it. One selector that ends in a tag is ten times as quick as any other.
_REWRITES = {
    _follow_roles: ["[role=row], [role=heading]"],
    _order_tables: ["tfoot", "* + thead", "* + caption"],
    _spell_icons: [f"td:has({_ICONS})"],
    _list_tables: ["table + table"],
    _show_backgrounds: [
        f"figure:is({_HAS_BACKGROUND}, :has(> {_HAS_BACKGROUND}))",
        f"{_HAS_BACKGROUND} + [class*=caption]",
    ],
    _reveal_addresses: [f'a:is([data-cfemail], [href*="{_MAIL_PATH}"])', "span[data-cfemail]"],
    _follow_white_space: [_KEEPS_WHITE_SPACE],
    label_panels: TABS,
}
