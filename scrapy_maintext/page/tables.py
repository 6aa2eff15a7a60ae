"""Which tables hold data, and where each of their cells stands."""

from __future__ import annotations

from .subtrees import Element, opening_text

_LONGEST_PLAIN_CELL = 400
_WIDEST_SPAN = 1_000  # As in browsers.
_MOST_DIGITS = 9
_MOST_BLANKS = 20  # For each real cell. Past this, spans are ignored, so that output stays linear.
_SECTIONS = "thead", "tbody", "tfoot"


def is_data_table(table: Element) -> bool:
    """Tables that only lay out a page have one row or column, or hold whole articles or further tables."""
    if table.get("role") == "presentation":
        return False
    rows = rows_of(table)
    if not any(len(row) > 1 for row in rows) or next(table.iterdescendants("h1", "article", "form"), None) is not None:
        return False
    if len(rows) == 1 and table.find("colgroup") is None:
        return False
    if len(rows[0]) == 1 and _is_numbered_code(rows[-1]):
        return False
    has_header = table.find("thead") is not None or (len(rows[0]) > 1 and all(each.tag == "th" for each in rows[0][1:]))
    if has_header:
        return True
    if next(table.iterdescendants("table"), None) is not None or any(map(_has_heading, rows)):
        return False
    return all(_text_length(cell) <= _LONGEST_PLAIN_CELL for cell in table.iter("td"))


def rows_of(table: Element) -> list[Element]:
    """Without those of the tables within it. A table made by roles may have wrappers around its rows."""
    rows: list[Element] = []
    pending = list(reversed(table))
    while pending:
        part = pending.pop()
        if part.tag == "tr":
            rows.append(part)
        elif part.tag in (*_SECTIONS, "div"):
            pending += reversed(part)
    return rows


def _is_numbered_code(row: Element) -> bool:
    """A code block beside its line numbers. Another row may have its file's name."""
    if [next(cell.iter("pre"), None) is not None for cell in row] != [True, True]:
        return False
    numbers = opening_text(row[0], " ").split()
    return len(numbers) > 0 and all(map(str.isdecimal, numbers))


def _has_heading(row: Element) -> bool:
    """A heading with a row to itself only names a group of rows."""
    return len(row) > 1 and next(row.iterdescendants("h2"), None) is not None


def _text_length(cell: Element) -> int:
    return sum(map(len, map(str.strip, cell.itertext()))) if len(cell) else len((cell.text or "").strip())


def span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    if not (value.isascii() and value.isdigit()):
        return 1
    return min(int(value[:_MOST_DIGITS]), _WIDEST_SPAN) or (_WIDEST_SPAN if name == "rowspan" else 1)


def cells_of(row: Element) -> list[Element]:
    return list(row.iterchildren("td", "th"))


def columns_of(table: Element) -> dict[Element, int]:
    """The column in which each cell starts, counting only columns in which some cell starts."""
    rows = [(row.getparent(), cells_of(row)) for row in rows_of(table)]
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
