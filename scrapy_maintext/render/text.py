"""The body as plain text."""

from __future__ import annotations

from collections.abc import Sequence

from ..page.page import Mask, Page
from ..page.subtrees import Element
from ..page.walk import Block
from .outline import LISTS, Node, grid, leaves, only_line, outline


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
    if line := only_line(cell):
        return line.text
    return " ".join(
        [" ".join(line.text.split()) for leaf in leaves(cell.children) if not leaf.is_implied for line in leaf.lines]
    )


def text_of(page: Page, body: Mask, wrappers: set[Element]) -> str:
    return render_text(outline([page.blocks[at] for at in body.nonzero()[0].tolist()], wrappers))


def text_of_blocks(blocks: list[Block]) -> str:
    return render_text(outline(blocks, around(blocks[0], blocks[-1]))) if blocks else ""


def wrappers_of(page: Page, body: Mask) -> set[Element]:
    """The elements that hold the whole body."""
    at = body.nonzero()[0]
    return around(page.blocks[at[0]], page.blocks[at[-1]]) if len(at) else set()


def around(first: Block, last: Block) -> set[Element]:
    return {first.element, *first.element.iterancestors()} & {last.element, *last.element.iterancestors()}
