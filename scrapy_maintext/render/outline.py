"""The body's structure, free of the page's layout: paragraphs within lists, quotes, tables and figures.

It also knows what documentation tools mark by class names alone: admonitions and signatures.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias, cast

from lxml import etree

from ..page.elements import HEADINGS
from ..page.subtrees import Element, inherited
from ..page.tables import columns_of, is_data_table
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

LISTS = ("ul", "ol")
CELLS = ("td", "th")
FOOTNOTE = "footnote"
_GROUPS = HEADINGS | {
    *LISTS, *CELLS, "li", "blockquote", "dl", "dt", "dd", "figure", "figcaption", "tr", "table", "caption",
}  # fmt: skip
_MOST_DIGITS = 8
_CHECKBOX_REACH, _LABEL_DEPTH = 5, 2  # Elements.
_IMPLIED = "implied-label"
_DEEPEST = 20
_LONGEST_HEADING = 300  # Longer, it is a paragraph in a heading that was left open.

Path: TypeAlias = tuple[Element, ...]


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


@dataclass(slots=True)
class Node:
    """A group has children. A paragraph, heading, label or code block has lines. A figure or rule has neither."""

    tag: str
    element: Element
    children: Sequence[Node] = ()
    lines: Sequence[Block] = ()
    is_signature: bool = False
    is_implied: bool = False  # A label that is no text of the body.
    # The column of each cell, or the number of each item. The pieces that chunks cut from a node share it.
    places: dict[Element, int] | None = None


def outline(
    parts: Iterable[Block | Element],
    wrappers: set[Element],
    is_rich: bool = False,
    notes: Container[Element] = (),
    removed: Iterable[Block] = (),
) -> list[Node]:
    """Arrange blocks and figures. *wrappers* hold the whole body, so they are only layout.

    A rich outline also knows admonitions and signatures, which plain text has no form for.
    Each of the footnotes in *notes* is one node. An admonition whose label was *removed* gets no other.
    """
    unlabelled = {
        each for block in filter(is_label, removed) for each in islice(block.element.iterancestors(), _LABEL_DEPTH)
    }
    return _Builder(wrappers, is_rich, notes).build(parts, unlabelled)


class _Builder:
    def __init__(self, wrappers: set[Element], is_rich: bool, notes: Container[Element]) -> None:
        self._wrappers, self._is_rich, self._notes = wrappers, is_rich, notes
        # The groups around each element, outermost first.
        self._paths: dict[Element | None, Path] = {None: ()}
        self._paths.update((each, ()) for each in wrappers if each.tag in (*CELLS, "li", "dd", "blockquote", "figure"))
        self._admonitions: set[Element] = set()
        self._admonition_nodes: list[Node] = []
        self._top: list[Node] = []
        self._opened: list[tuple[Node, list[Node]]] = []  # Each with its children.
        self._rank = 1  # Of the last heading.

    def build(self, parts: Iterable[Block | Element], unlabelled: Container[Element]) -> list[Node]:
        last_path: Path = ()
        siblings = self._top
        lines: list[Block] = []
        for part in parts:
            element = part.element if isinstance(part, Block) else part
            path, heading = inherited(element, self._paths, self._extend), None
            if path and path[-1].tag in HEADINGS:
                path, heading = path[:-1], str(path[-1].tag)
            if path != last_path:
                self._open(path)
                last_path, siblings = path, self._place_for("p")
            if not isinstance(part, Block):
                siblings.append(Node("hr" if element.tag == "hr" else "img", element))
                lines = []
            elif part.continues and lines and lines[0].element is element:
                lines.append(part)
            else:
                lines = [part]
                siblings.append(self._leaf(lines, heading))
        for admonition in self._admonition_nodes:
            if admonition.element not in unlabelled:
                _add_label(admonition)
        return self._top

    def _leaf(self, lines: list[Block], heading: str | None) -> Node:
        block = lines[0]
        is_short = len(block.text) <= _LONGEST_HEADING
        if block.tag == _IMPLIED:
            return Node("label", block.element, (), lines, is_implied=True)
        if block.is_code:
            return Node("pre", block.element, (), lines)
        if heading and is_short:
            self._rank = int(heading[1])
            return Node(heading, block.element, (), lines)
        if self._is_rich and is_signature(block):
            depth = sum(map(is_api_list, islice(block.element.iterancestors("dl"), len(HEADINGS))))
            rank = min(self._rank + max(depth, 1), len(HEADINGS))
            return Node(f"h{rank}", block.element, (), lines, is_signature=True)
        return Node("p", block.element, (), lines)

    def _open(self, path: Path) -> None:
        opened = self._opened
        shared = min(len(path), len(opened))
        while shared and opened[shared - 1][0].element is not path[shared - 1]:
            shared -= 1
        del opened[shared:]
        for group in path[shared:]:
            children: list[Node] = []
            node = Node(self._tag_of(group), group, children)
            self._place_for(node.tag).append(node)
            if group in self._admonitions:
                self._admonition_nodes.append(node)
            opened.append((node, children))

    def _tag_of(self, group: Element) -> str:
        if group in self._notes and group.tag not in ("li", "dd"):
            return FOOTNOTE
        return "blockquote" if group in self._admonitions else str(group.tag)

    def _place_for(self, tag: str) -> list[Node]:
        """Lists hold only items, and tables only rows of cells, whatever the page put there."""
        for parent, children in reversed(self._opened):
            if parent.tag in LISTS and tag != "li":
                if not children:
                    children.append(Node("li", parent.element, []))
                return cast(list[Node], children[-1].children)
            if parent.tag not in ("table", "tr") or tag in (CELLS if parent.tag == "tr" else ("tr",)):
                return children
        return self._top

    def _extend(self, path: Path, element: Element) -> Path:
        tag = element.tag
        is_group = tag in _GROUPS
        if not (is_group or self._is_rich) or len(path) > _DEEPEST:
            return path
        if element in self._notes and tag not in ("li", "dd"):
            return (*path, element)
        if self._is_rich and element not in self._wrappers and is_admonition(element):
            if not self._admonitions.isdisjoint(path[-1:]) or (path and path[-1].tag in ("table", "tr", *HEADINGS)):
                return path
            self._admonitions.add(element)
            return (*path, element)
        if not is_group:
            return path
        if path and path[-1].tag in HEADINGS:
            path = path[:-1]
        within = path[-1].tag if path else None
        if tag == "caption":
            return path[:-1] if within == "table" else path
        is_astray = within in ("table", "tr") and tag not in ("tr", *CELLS)
        return (*path, element) if not is_astray and self._fits(element, path) else path

    def _fits(self, element: Element, path: Path) -> bool:
        around = path[-1] if path else None
        within = None if around is None or around in self._admonitions else self._tag_of(around)
        match element.tag:
            case "li":
                return within in LISTS
            case "ul" | "ol":  # Forums and live blogs mark up their posts as lists.
                return not len(element) or next(element[0].iter("article"), None) is None
            case "table":  # Some admonitions are laid out as one, beside an icon.
                is_frame = element.getparent() in self._admonitions and element.getprevious() is None
                return not is_frame and is_data_table(element)
            case "tr":
                return within == "table" and next(element.iterancestors("table"), None) is around
            case "td" | "th":
                return within == "tr" and element.getparent() is around
            case "dl":
                return not (self._is_rich and is_api_list(element))
            case "dt" | "dd":
                return within == "dl" and not (self._is_rich and is_api_list(cast(Element, element.getparent())))
            case "figcaption":
                return within == "figure"
        return True


def _add_label(admonition: Node) -> None:
    """Make an admonition's first line its label or, if that is none, give it one."""
    children = cast(list[Node], admonition.children)
    first = next((leaf for leaf in leaves(children) if leaf.lines), None)
    if first is None:
        return
    if is_label(first.lines[0]) and len(first.lines) == 1:
        first.tag = "label"
    elif text := implied_label(admonition.element, first.lines[0]):
        label = implied(text)
        children.insert(0, Node("label", label.element, (), [label], is_implied=True))


def implied(text: str) -> Block:
    """A label to put among the blocks of an outline."""
    element = etree.Element(_IMPLIED)
    return Block(text, element, _IMPLIED, [text, element], 0, 0, "", False)


def leaves(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.children:
            yield from leaves(node.children)
        else:
            yield node


def only_line(cell: Node) -> Block | None:
    """Most cells have one line of text, and nothing else."""
    lines = cell.children[0].lines if len(cell.children) == 1 else ()
    return lines[0] if len(lines) == 1 and not lines[0].is_code else None


def cell_lines(cell: Node) -> Iterator[list[Node]]:
    """The leaves in a cell, a line at a time. A row of a table within it is one line."""
    for node in cell.children:
        if node.tag == "tr" or not node.children:
            yield list(leaves([node]))
        else:
            yield from cell_lines(node)


def task_states(items: Sequence[Node]) -> list[bool | None]:
    """For each item of a task list whether it is done. A form's empty boxes make no task list."""
    boxes = [_checkbox(item.element) for item in items]
    states = [None if box is None else box.get("checked") is not None for box in boxes]
    is_task_list = any(states) or any(box is not None and box.get("disabled") is not None for box in boxes)
    return states if is_task_list else [None] * len(items)


def _checkbox(item: Element) -> Element | None:
    for element in islice(item.iter(), _CHECKBOX_REACH):
        if element.tag == "input":
            return element if element.get("type", "").lower() == "checkbox" else None
        if (element.text or "").strip():
            break
    return None


def grid(table: Node, render: Callable[[Node], str]) -> list[list[str]]:
    """The table's rows, with a blank for each column that a span covers."""
    columns = table.places = table.places or columns_of(table.element)
    rows = []
    for row in table.children:
        cells: list[str] = []
        for cell in row.children:
            cells += [""] * (columns.get(cell.element, 0) - len(cells)) + [render(cell)]
        rows.append(cells)
    return rows


def numbers(ordered: Node) -> list[int]:
    """The number that a browser shows for each item."""
    if ordered.places is None:
        ordered.places = _numbers_in(ordered.element)
    shown = ordered.places
    return [max(0, shown.get(item.element, shown[ordered.element] + at)) for at, item in enumerate(ordered.children)]


def _numbers_in(ordered: Element) -> dict[Element, int]:
    """The list's own is the number at which it starts."""
    items = list(ordered.iterchildren("li"))
    step = 1 if ordered.get("reversed") is None else -1
    shown = {ordered: _number(ordered.get("start"), 1 if step > 0 else len(items))}
    number = shown[ordered] - step
    for item in items:
        number = shown[item] = _number(item.get("value"), number + step)
    return shown


def _number(value: str | None, default: int) -> int:
    value = (value or "").strip()
    return int(value) if value.isascii() and value.isdigit() and len(value) <= _MOST_DIGITS else default
