"""Chunks: the body's sections, split and merged to a size."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from ..page.characters import one_line
from ..page.elements import HEADINGS
from ..page.walk import Block
from .markdown import MarkdownWriter
from .outline import LISTS, Node, implied, leaves
from .sections import Part, Section, section_of
from .text import render_text

_GAP = "\n\n"
_SMALL = 0.15  # Of the size. A section that is smaller joins its neighbour.
_SHORTEST_CUT = 20  # Characters. If so few do not fit, their links are to blame.
_FARTHEST_CUT = 2_000  # Characters from the middle of a text.
_MOST_WEIGHED = 64  # Children. More are halved by their number.
# Where a text is cut, the best place first.
_IN_PROSE = re.compile(r"(?<=[.!?…؟।])[\"'”’)»]*\s|[。！？；]"), re.compile(r"[,;:]\s|[，、]"), re.compile(r"\s")
_IN_CODE = re.compile(r"\n(?=\n)"), re.compile(r"\n"), re.compile(r" ")


def chunks_of(
    parts: Sequence[tuple[Part, str]], writer: MarkdownWriter, size: int, title: str | None, url: str | None
) -> list[Section]:
    chunks: list[Section] = []
    for part, markdown in parts:
        if not markdown:
            continue
        section = section_of(part, markdown, url)
        if title and section["headings"][:1] != [title]:
            section["headings"].insert(0, title)
        if len(markdown) <= size:
            _add(chunks, section, size, is_same_section=False)
            continue
        # What must not stand alone, a heading or a small chunk, leaves less room for the piece after it.
        for at, node in enumerate(part.nodes):
            waiting = len(chunks[-1]["markdown"]) + len(_GAP) if chunks else size
            room = size - waiting if waiting < _SMALL * size else size
            whole = _written_within(size, node, writer)
            pieces = _pieces(node, writer, room) if whole is None else [(node, whole)]
            for number, (piece, written) in enumerate(pieces):
                if written:
                    chunk: Section = {**section, "text": render_text([piece]), "markdown": written}
                    is_heading = piece.tag in HEADINGS
                    _add(chunks, chunk, size, is_same_section=at + number > 0, starts_anew=is_heading and room == size)
    return chunks


def _add(chunks: list[Section], chunk: Section, size: int, is_same_section: bool, starts_anew: bool = False) -> None:
    lengths = len(chunks[-1]["markdown"]) if chunks else size, len(chunk["markdown"])
    belongs = is_same_section or (min(lengths) < _SMALL * size and not starts_anew)
    if not belongs or sum(lengths) + len(_GAP) > size:
        chunks.append({**chunk, "headings": list(chunk["headings"])})
        return
    last = chunks[-1]
    shared = takewhile(lambda pair: pair[0] == pair[1], zip(last["headings"], chunk["headings"], strict=False))
    last["headings"] = [heading for heading, _ in shared]
    last["text"] = _GAP.join(filter(None, (last["text"], chunk["text"])))
    last["markdown"] += _GAP + chunk["markdown"]


def _pieces(node: Node, writer: MarkdownWriter, room: int) -> Iterator[tuple[Node, str]]:
    """Halves, so that no piece is a stub."""
    pending = [node]
    while pending:
        piece = pending.pop()
        if (markdown := _written_within(room, piece, writer)) is None:
            pending += reversed(_halves(piece))
        else:
            yield piece, markdown


def _written_within(room: int, node: Node, writer: MarkdownWriter) -> str | None:
    """Its Markdown, if that fits. Where the text alone does not, nothing is written, or each halving would."""
    if any(total > room + 1 for total in accumulate(_line_lengths(node))):
        return None
    markdown = writer.write([node])
    return markdown if len(markdown) <= room else None


def _halves(node: Node) -> list[Node]:
    """Each is whole in itself: a list with its numbers, a table with its header, a code block within its fence."""
    if node.children:
        node = _innermost_alike(node)
        header = node.children[:1] if node.tag == "table" else []
        children = node.children[len(header) :]
        if len(children) > 1:
            is_many = len(children) > _MOST_WEIGHED
            middle = len(children) // 2 if is_many else _middle([sum(_line_lengths(each)) for each in children])
            return [replace(node, children=[*header, *half]) for half in (children[:middle], children[middle:])]
        if node.tag in ("table", "tr") or len(render_text([node])) < _SHORTEST_CUT:  # Not even one row fits.
            return list(leaves([node]))
        return [replace(node, children=[half]) for half in _halves(children[0])]
    if len(node.lines) > 1:
        middle = _middle([len(line.text) for line in node.lines])
        return [replace(node, lines=node.lines[:middle]), replace(node, lines=node.lines[middle:])]
    if not node.lines:  # A picture with a very long address.
        return []
    if len((line := node.lines[0]).text) < _SHORTEST_CUT:
        return [Node("p", node.element, (), [implied(line.text)])]
    return [replace(node, lines=[half]) for half in _cut(line) if half.text.strip()]


def _innermost_alike(node: Node) -> Node:
    """A quote or a list around nothing but another adds no more than marks, which every piece would repeat."""
    found = inner = node
    while node.tag in ("blockquote", *LISTS) and len(inner.children) == 1:
        inner = inner.children[0]
        if inner.tag == node.tag:
            found = inner
    return found


def _line_lengths(node: Node) -> Iterator[int]:
    return (len(line.text) + 1 for leaf in leaves([node]) for line in leaf.lines)


def _middle(sizes: list[int]) -> int:
    ends = list(accumulate(sizes))
    return min(max(bisect(ends, ends[-1] / 2), 1), len(sizes) - 1)


def _cut(block: Block) -> list[Block]:
    source = "".join(block.pieces)
    middle, reach = len(source) // 2, min(len(source) // 4, _FARTHEST_CUT)
    places = (
        [found.end() for found in each.finditer(source, middle - reach, middle + reach)]
        for each in (_IN_CODE if block.is_code else _IN_PROSE)
    )
    place = min(next(filter(None, places), [middle]), key=lambda each: abs(each - middle))
    first: list[object] = []
    second: list[object] = []
    for piece, owner, piece_end in zip(block.pieces, block.owners, accumulate(map(len, block.pieces)), strict=True):
        cut = max(place - (piece_end - len(piece)), 0)
        is_picture = not piece
        if cut > 0:
            first += piece[:cut], owner
        if piece[cut:] or (is_picture and cut == 0):
            second += piece[cut:], owner
    texts = [each.strip("\n") if block.is_code else one_line(each) for each in (source[:place], source[place:])]
    return [replace(block, text=text, runs=runs) for text, runs in zip(texts, (first, second), strict=True)]
