"""Chunks: the body's sections, split and merged to a size."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, takewhile

from ..page.characters import one_line
from ..page.elements import HEADINGS
from ..page.walk import Block
from .markdown import MarkdownWriter
from .outline import LISTS, Node, implied, leaves
from .sections import Part, Section, anchor_of, page_anchor, section_of, url_of
from .text import render_text

_GAP = "\n\n"
_SMALL = 0.15  # Of the size. A section that is smaller joins its neighbour.
_SHORTEST_CUT = 20  # Characters. If so few do not fit, their links are to blame.
_FARTHEST_CUT = 2_000  # Characters from the middle of a text.
_PASSAGE = "passage"
_LISTINGS = "pre", "table", *LISTS
_LONGEST_CAPTION = 80  # Such as a file's name over its code.
_MOST_WEIGHED = 64  # Children. More are halved by their number.
# Where a text is cut, the best place first.
_IN_PROSE = re.compile(r"(?<=[.!?…؟।])[\"'”’)»]*\s|[。！？；]"), re.compile(r"[,;:]\s|[，、]"), re.compile(r"\s")
_IN_CODE = re.compile(r"\n(?=\n)"), re.compile(r"\n"), re.compile(r" ")


def chunks_of(
    parts: Sequence[tuple[Part, str]], writer: MarkdownWriter, size: int, title: str | None, url: str | None
) -> list[Section]:
    chunks: list[Section] = []
    ends_on_heading = False
    for part, markdown in parts:
        if not markdown:
            continue
        section = section_of(part, markdown, url)
        if title and section["headings"][:1] != [title]:
            section["headings"].insert(0, title)
        # A heading with nothing under it but the next one belongs with that, and not with the text before it.
        follows_heading, ends_on_heading = ends_on_heading, part.nodes[-1].tag in HEADINGS
        limit = _room_after(chunks, size) if follows_heading else size
        if len(markdown) <= limit:
            _add(
                chunks,
                section,
                size,
                belongs=follows_heading or (_is_either_small(chunks, section, size) and not ends_on_heading),
            )
            continue
        for at, passage in enumerate(_passages(part.nodes)):
            room = _room_after(chunks, size)
            whole = _written_within(size if at else limit, passage, writer)
            pieces = _pieces(passage, writer, room) if whole is None else [(passage, whole)]
            for number, (piece, written) in enumerate(each for each in pieces if each[1]):
                address = url_of(part, url, page_anchor([piece]) or _anchor_of_term(piece))
                chunk: Section = {**section, "url": address, "text": render_text([piece]), "markdown": written}
                _add(chunks, chunk, size, belongs=at + number > 0 or _is_either_small(chunks, chunk, size))
    return chunks


def _room_after(chunks: list[Section], size: int) -> int:
    """A small chunk must not stand alone, and so leaves less room for the piece after it."""
    waiting = len(chunks[-1]["markdown"]) + len(_GAP) if chunks else size
    return size - waiting if waiting < _SMALL * size else size


def _is_either_small(chunks: list[Section], chunk: Section, size: int) -> bool:
    return any(len(each["markdown"]) < _SMALL * size for each in (*chunks[-1:], chunk))


def _passages(nodes: Sequence[Node]) -> Iterator[Node]:
    """Each node together with those that lead in to it."""
    for start, end in pairwise([0, *_places_to_cut(nodes), len(nodes)]):
        yield nodes[start] if end == start + 1 else Node(_PASSAGE, nodes[start].element, nodes[start:end])


def _places_to_cut(nodes: Sequence[Node]) -> list[int]:
    return [at for at in range(1, len(nodes)) if not _leads_in(nodes[at - 1], nodes[at])]


def _leads_in(node: Node, following: Node) -> bool:
    """Whether it ends in a heading, a term, or the line that introduces a listing."""
    while node.children and node.tag not in ("dt", "table"):
        node = node.children[-1]
    if node.tag in ("dt", "label", *HEADINGS):
        return True
    while following.children and following.tag not in _LISTINGS:
        following = following.children[0]
    line = node.lines[-1].text if node.tag == "p" and node.lines and following.tag in _LISTINGS else ""
    return line.endswith((":", "：")) or (0 < len(line) <= _LONGEST_CAPTION and line[-1] not in ".。!?")


def _anchor_of_term(piece: Node) -> str | None:
    """Of the term with which it starts, or in whose description."""
    while piece.children:
        terms = piece.element.itersiblings("dt", preceding=True) if piece.tag == "dd" else iter(())
        term = piece.element if piece.tag == "dt" else next(terms, None)
        if term is not None and (anchor := anchor_of(term)):
            return anchor
        piece = piece.children[0]
    return None


def _add(chunks: list[Section], chunk: Section, size: int, belongs: bool) -> None:
    """It joins the last chunk if it *belongs* there, and fits."""
    if not (chunks and belongs) or len(chunks[-1]["markdown"]) + len(_GAP) + len(chunk["markdown"]) > size:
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
            return [replace(node, children=[*header, *half]) for half in _in_two(children)]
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


def _in_two(nodes: Sequence[Node]) -> tuple[Sequence[Node], Sequence[Node]]:
    """Where all lead in to the last, the longest is cut instead, so that the two still meet in one half."""
    sizes = [1] * len(nodes) if len(nodes) > _MOST_WEIGHED else [sum(_line_lengths(each)) for each in nodes]
    middle = _middle(sizes)
    if places := _places_to_cut(nodes):
        middle = min(places, key=lambda each: abs(each - middle))
    elif max(sizes) > _SHORTEST_CUT and nodes[at := sizes.index(max(sizes))].tag not in ("dt", *HEADINGS):
        halves = _halves(nodes[at])
        if len(halves) > 1:
            return [*nodes[:at], halves[0]], [*halves[1:], *nodes[at + 1 :]]
    return nodes[:middle], nodes[middle:]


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
