"""The body's structure, free of the page's layout: paragraphs within lists, quotes, tables and figures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from ..page.elements import HEADINGS
from ..page.subtrees import Element
from ..page.walk import Block
from .tables import columns_of, is_data_table

LISTS = ("ul", "ol")
CELLS = ("td", "th")
_GROUPS = HEADINGS | {*LISTS, *CELLS, "li", "blockquote", "dl", "dt", "dd", "figure", "figcaption", "tr", "table"}
_DEEPEST = 24
_LONGEST_HEADING = 300  # Longer, it is a paragraph in a heading that was left open.

Path: TypeAlias = tuple[Element, ...]
T = TypeVar("T")


@dataclass(slots=True)
class Node:
    """A group has children. A paragraph, heading or listing has lines. A picture or rule has neither."""

    tag: str
    element: Element
    children: list[Node] = field(default_factory=list)
    lines: list[Block] = field(default_factory=list)


def outline(parts: Iterable[Block | Element], wrappers: set[Element]) -> list[Node]:
    """Arrange blocks and figures. *wrappers* hold the whole body, so they are only layout."""
    paths = _Paths(wrappers)
    top: list[Node] = []
    opened: list[Node] = []
    last_path: Path = ()
    last_leaf: Node | None = None
    siblings = top
    for part in parts:
        element = part.element if isinstance(part, Block) else part
        path, heading = paths.of(element), None
        if path and path[-1].tag in HEADINGS:
            path, heading = path[:-1], str(path[-1].tag)
        if path != last_path:
            shared = 0
            while shared < min(len(path), len(opened)) and opened[shared].element is path[shared]:
                shared += 1
            del opened[shared:]
            for group in path[shared:]:
                node = Node(str(group.tag), group)
                _place_for(node.tag, opened, top).append(node)
                opened.append(node)
            last_path, siblings = path, _place_for("p", opened, top)

        if not isinstance(part, Block):
            last_leaf = Node("hr" if element.tag == "hr" else "img", element)
        elif part.continues and last_leaf and last_leaf.lines and last_leaf.element is element:
            last_leaf.lines.append(part)
            continue
        else:
            tag = "pre" if part.is_code else heading if heading and len(part.text) <= _LONGEST_HEADING else "p"
            last_leaf = Node(tag, element, [], [part])
        siblings.append(last_leaf)
    return top


def _place_for(tag: str, opened: list[Node], top: list[Node]) -> list[Node]:
    """Lists hold only items, and tables only rows of cells, whatever the page put there."""
    if not opened:
        return top
    parent = opened[-1]
    if parent.tag in LISTS and tag != "li":
        if not parent.children:
            parent.children.append(Node("li", parent.element))
        return parent.children[-1].children
    if (parent.tag == "table" and tag != "tr") or (parent.tag == "tr" and tag not in CELLS):
        table = next(index for index, node in enumerate(opened) if node.tag == "table")
        return _place_for(tag, opened[:table], top)
    return parent.children


class _Paths:
    """The groups around each element, outermost first."""

    def __init__(self, wrappers: set[Element]) -> None:
        self._known: dict[Element | None, Path] = {None: ()}
        self._known.update((each, ()) for each in wrappers if each.tag in (*CELLS, "li", "dd", "blockquote", "figure"))

    def of(self, element: Element) -> Path:
        return inherited(element, self._known, self._extend)

    @staticmethod
    def _extend(path: Path, element: Element) -> Path:
        tag = element.tag
        if tag not in _GROUPS or len(path) > _DEEPEST:
            return path
        if path and path[-1].tag in HEADINGS:
            path = path[:-1]
        within = path[-1].tag if path else None
        if tag == "li":
            fits = within in LISTS
        elif tag in LISTS:  # Forums and live blogs mark up their posts as lists.
            fits = not len(element) or next(element[0].iter("article"), None) is None
        elif tag == "table":
            fits = is_data_table(element)
        elif tag == "tr":
            fits = within == "table"
        elif tag in CELLS:
            fits = within == "tr" and element.getparent() is path[-1]
        elif tag in ("dt", "dd", "figcaption"):
            fits = within == ("figure" if tag == "figcaption" else "dl")
        else:
            fits = True
        is_astray = within in ("table", "tr") and tag not in ("tr", *CELLS)
        return (*path, element) if fits and not is_astray else path


def inherited(element: Element, known: dict[Element | None, T], extend: Callable[[T, Element], T]) -> T:
    """A value that each element derives from its parent's. *known* remembers them all."""
    unknown: list[Element] = []
    ancestor: Element | None = element
    while ancestor is not None and ancestor not in known:
        unknown.append(ancestor)
        ancestor = ancestor.getparent()
    value = known[ancestor]
    for each in reversed(unknown):
        value = known[each] = extend(value, each)
    return value


def leaves(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from leaves(node.children) if node.children else (node,)


def grid(table: Node, render: Callable[[Node], str]) -> list[list[str]]:
    """The table's rows, with a blank for each column that a span covers."""
    columns, rows = columns_of(table.element), []
    for row in table.children:
        cells: list[str] = []
        for cell in row.children:
            cells += [""] * (columns[cell.element] - len(cells)) + [render(cell)]
        rows.append(cells)
    return rows


def numbers(ordered: Node) -> list[int]:
    """The number that a browser shows for each item."""
    items = list(ordered.element.iterchildren("li"))
    step = 1 if ordered.element.get("reversed") is None else -1
    number = _number(ordered.element.get("start"), 1 if step > 0 else len(items)) - step
    shown = {}
    first = number + step
    for item in items:
        number = shown[item] = _number(item.get("value"), number + step)
    return [max(0, shown.get(item.element, first + index)) for index, item in enumerate(ordered.children)]


def _number(value: str | None, default: int) -> int:
    value = (value or "").strip()
    return int(value) if value.isascii() and value.isdigit() and len(value) < 9 else default
