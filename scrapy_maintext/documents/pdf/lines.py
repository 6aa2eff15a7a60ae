"""The lines of LiteParse's blocks. Its own text for a block joins paragraphs and drops indents, so it is not used."""

import re
from collections.abc import Callable, Iterator
from html import escape
from itertools import pairwise
from math import inf
from typing import NamedTuple

from liteparse import AnnotationRect, LayoutBlock, LiteParse, ParsedPage, TextItem, WordBox

from ...errors import LimitError
from ...options import Options

Edge = Callable[[TextItem], float]

_PAGES_AT_ONCE, _NARROWEST_COLUMN, _UNEVEN = 100, 100, 1.25  # Pages, points, and a ratio of letters' widths.
_FIXED_WIDTH = re.compile(r"mono|courier|consol|code|typewriter|menlo|[cse][mcf]tt\d|txtt|nimbusmon", re.IGNORECASE)
_RAISED = re.compile(r"([\w ,.)]{1,12}?)(?<! )<sup>([\w+−-]{1,4})</sup>")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


class Line(NamedTuple):
    text: str
    html: str
    page: int
    left: float
    right: float
    top: float
    size: float
    is_fixed_width: bool
    opens: str  # The tag of the block that it is the first of, or "".


def lines_in(content: bytes, pages: int, options: Options) -> list[Line]:
    """A small file may unpack to any amount of text."""
    parser = LiteParse(
        ocr_enabled=False, quiet=True, max_pages=pages, continue_on_page_error=True, skip_diagonal_text=True,
        extract_blocks=True, extract_annotations=True, emit_word_boxes=True, preserve_very_small_text=True,
        keep_headers_footers=True,  # It would take a table's last rows for them too.
    )  # fmt: skip
    lines: list[Line] = []
    for batch in parser.parse_batches(content, _PAGES_AT_ONCE):
        lines += [line for page in batch.result.pages for line in _lines_on(page)]
        if len(lines) + pages > options.max_elements:
            raise LimitError.past("max_elements", options.max_elements, "lines")
        if sum(len(line.text) for line in lines) > options.max_size:
            raise LimitError.past("max_size", options.max_size, "characters")
    return lines


def _lines_on(page: ParsedPage) -> Iterator[Line]:
    blocks = [block for block in page.blocks or () if block.bbox and block.kind not in ("rule", "figure")]
    owners = {at: block for block in blocks for at in block.text_item_indices}
    items: dict[int, list[TextItem]] = {id(block): [] for block in blocks}
    for at, item in enumerate(page.text_items):
        owner = owners.get(at) or next((block for block in blocks if _is_in(item, block.bbox)), None)
        items.get(id(owner), []).append(item)
    for block, following in reversed(list(pairwise(blocks))):  # An aligned listing is taken for several columns.
        own, more = items[id(block)], items[id(following)]
        if own and more and _is_listing(own + more) and min(item.y for item in more) <= max(item.y for item in own):
            own += items.pop(id(following))
    for block in blocks:
        yield from _lines_of(block, items[id(block)], page) if id(block) in items else ()


def _is_listing(items: list[TextItem]) -> bool:
    """An item has the font of its first word, which may be code in a line of prose. So the letters are measured."""
    widths = [word.width / len(word.text) for item in items for word in item.words if word.text.isalpha()] or [0]
    return all(_FIXED_WIDTH.search(item.font_name or "") for item in items) and max(widths) <= _UNEVEN * min(widths)


def _lines_of(block: LayoutBlock, items: list[TextItem], page: ParsedPage) -> Iterator[Line]:
    cells = [[escape(cell.text) for cell in row] for row in (block.header or [], *(block.rows or ())) if row]
    is_listing = bool(items) and _is_listing(items)
    if cells and len(cells[0]) > 1 and not is_listing:  # A listing in a frame is taken for a table of one column.
        table = "".join(f"<tr><td>{'<td>'.join(row)}" for row in cells)
        yield Line(" ".join(map(" ".join, cells)), table, page.page_num, 0, 0, page.height / 2, 0, False, "table")
        return
    tag = f"h{min((block.level or 1) + 1, 6)}" if block.kind == "heading" else "li" if block.marker else "p"
    raised = _RAISED.findall(block.text or "")
    for at, row in enumerate(row for column in ([items] if is_listing else _columns(items)) for row in _rows(column)):
        line = _line_of(row, page, "" if at else tag)
        for before, above in raised:
            place = rf"(?<={re.escape(before)}) ?{re.escape(above)}(?!\w)"
            line = line._replace(html=re.sub(place, f"<sup>{above}</sup>", line.html, count=1))
        yield line


def _columns(items: list[TextItem]) -> list[list[TextItem]]:
    """A paragraph may go on in the next one."""
    columns = _runs(items, lambda item: item.x, lambda item: item.x + item.width)
    are_wide = all(len(column) > 1 and max(item.width for item in column) > _NARROWEST_COLUMN for column in columns)
    return columns if are_wide else [items]


def _rows(items: list[TextItem]) -> list[list[TextItem]]:
    return _runs(items, lambda item: item.y + item.height / 2, lambda item: item.y + item.height)


def _runs(items: list[TextItem], start: Edge, end: Edge) -> list[list[TextItem]]:
    """Those that overlap along one axis."""
    runs: list[list[TextItem]] = []
    reach = -inf
    for item in sorted(items, key=start):
        runs += [[]] if start(item) > reach else []
        runs[-1].append(item)
        reach = max(reach, end(item))
    return runs


def _line_of(row: list[TextItem], page: ParsedPage, opens: str) -> Line:
    longest, text, html = max(row, key=lambda item: len(item.text)), "", ""
    is_code = _is_listing(row)
    row.sort(key=lambda item: item.x, reverse=bool(_RIGHT_TO_LEFT.search(longest.text)))
    for last, item in zip([row[0], *row], row, strict=False):
        space = max(item.x - last.x - last.width, last.x - item.x - item.width)
        gap = " " * (round(space * len(last.text) / max(last.width, 1)) if is_code else space > longest.height / 10)
        text, html = text + gap + item.text, html + gap + _with_links(item, page)
    left, right = min(item.x for item in row), max(item.x + item.width for item in row)
    return Line(text, html, page.page_num, left, right, longest.y, longest.font_size or 1, is_code, opens)


def _with_links(item: TextItem, page: ParsedPage) -> str:
    html = escape(item.text)
    for link in page.annotations or ():
        if link.uri and (words := escape(" ".join(word.text for word in item.words if _is_in(word, link.rect)))):
            return html.replace(words, f'<a href="{escape(link.uri)}">{words}</a>', 1)
    return html


def _is_in(inner: TextItem | WordBox, box: AnnotationRect | None) -> bool:
    x, y = inner.x + inner.width / 2, inner.y + inner.height / 2
    return box is not None and box.x <= x <= box.x + box.width and box.y <= y <= box.y + box.height
