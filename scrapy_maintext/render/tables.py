"""Which tables hold data, and where each of their cells stands."""

from __future__ import annotations

from ..page.subtrees import Element

_LONGEST_PLAIN_CELL = 400
_WIDEST_SPAN = 1_000  # As in browsers.
_MOST_BLANKS = 20  # For each real cell. Past this, spans are ignored, so that output stays linear.


def is_data_table(table: Element) -> bool:
    """Tables that only lay out a page nest, or have one row or column, or hold whole articles."""
    if table.get("role") == "presentation":
        return False
    if next(table.iterdescendants("table", "h1", "h2", "article", "form"), None) is not None:
        return False
    rows = list(table.iter("tr"))
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return False
    if next(table.iter("thead"), None) is not None or (len(rows[0]) > 1 and rows[0][-1].tag == "th"):
        return True
    return all(sum(map(len, map(str.strip, cell.itertext()))) <= _LONGEST_PLAIN_CELL for cell in table.iter("td"))


def span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    if not (value.isascii() and value.isdigit()):
        return 1
    return min(int(value[:9]), _WIDEST_SPAN) or (_WIDEST_SPAN if name == "rowspan" else 1)


def cells_of(row: Element) -> list[Element]:
    return list(row.iterchildren("td", "th"))


def columns_of(table: Element) -> dict[Element, int]:
    """The column in which each cell starts, counting only columns in which some cell starts."""
    rows = [(row.getparent(), cells_of(row)) for row in table.iter("tr")]
    budget = _MOST_BLANKS * sum(len(cells) for _, cells in rows)
    starts: dict[Element, int] = {}
    hanging: dict[int, tuple[int, int]] = {}  # By first column: the column and row at which a cell ends.
    for number, (section, cells) in enumerate(rows):
        same_section = section is rows[number - 1][0]
        hanging = {first: end for first, end in hanging.items() if end[1] > number and same_section}
        if (budget := budget - len(hanging)) < 0:
            break
        column = 0
        for cell in cells:
            while column in hanging:
                column = hanging[column][0]
            starts[cell] = column
            column += span(cell, "colspan")
            if (height := span(cell, "rowspan")) > 1:
                hanging[starts[cell]] = column, number + height
    rank = {column: index for index, column in enumerate(sorted(set(starts.values())))}
    if budget < 0 or sum(rank[starts[cells[-1]]] for _, cells in rows if cells) > _MOST_BLANKS * len(starts):
        return {cell: index for _, cells in rows for index, cell in enumerate(cells)}
    return {cell: rank[column] for cell, column in starts.items()}
