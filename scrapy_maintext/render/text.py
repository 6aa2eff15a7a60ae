"""The body as plain text."""

from __future__ import annotations

from collections.abc import Sequence

from .outline import LISTS, Node, grid, leaves


def render_text(nodes: Sequence[Node], separator: str = "\n\n") -> str:
    return separator.join([text for node in nodes if (text := _text(node, separator))])


def _text(node: Node, separator: str) -> str:
    if node.is_implied:
        return ""
    if node.lines:
        return "\n".join([line.text for line in node.lines])
    if node.tag == "table":
        return "\n".join(map("\t".join, grid(node, _cell)))
    return render_text(node.children, "\n" if node.tag in LISTS else separator)


def _cell(cell: Node) -> str:
    if len(cell.children) == 1 and len(lines := cell.children[0].lines) == 1 and not lines[0].is_code:
        return lines[0].text
    return " ".join(
        [" ".join(line.text.split()) for leaf in leaves(cell.children) if not leaf.is_implied for line in leaf.lines]
    )
