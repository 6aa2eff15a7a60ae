"""A PDF's text as HTML. A PDF has only lines, so their sizes and places must tell its paragraphs and headings."""

from __future__ import annotations

import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from ctypes import c_double
from functools import cache
from html import escape
from importlib.util import find_spec
from itertools import chain, pairwise, takewhile
from math import hypot
from statistics import median_low
from typing import Any, NamedTuple

from ..errors import LimitError, NotHtmlError
from ..options import Options
from ..page.characters import one_line

PDF_ADVICE = "pip install 'scrapy-maintext[pdf]'"

_LOCK = threading.Lock()  # PDFium is not safe for threads.
_BROKEN_WORD = "\ufffe"  # It stands for a hyphen at a line's end.
_LINE = re.compile(rf"\S[^\r\n{_BROKEN_WORD}]*+{_BROKEN_WORD}?")
_PAGE_NUMBER = re.compile(r"(?:^|(?i:page|seite|[-–—|]) ?|(?= \d+$) )(\d{1,5})\b(?![.,]\d|\. )")
_ROMAN = re.compile(r"\b[ivxlc]+$")
_ITEM = re.compile(r"[•◦▪‣●∙\uf0b7]|(?:\d{1,2}|[a-z])[.)] |\[\d+\] ")
_SENTENCE_END = re.compile(r"""[.!?:。！？]["'”’)]*$""")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_NO_TITLE = re.compile(
    r"(?:.*\.[a-z]{3,4}|\S*[_/\\]\S*|untitled.*|(?:document|presentation|slide) ?\d*|)", re.IGNORECASE
)
_NO_AUTHOR = re.compile(r"(?:.*\buser|owner|admin(?:istrator)?|unknown|anonymous|)", re.IGNORECASE)
# Of the usual size of a line, and of the usual step between two.
_OTHER_SIZE, _HEADING_SIZE, _MARGIN, _WIDE_STEP = 0.12, 1.15, 1.7, 1.2
_LEAST_FULL_LINE, _LONGEST_HEADING = 25, 200  # Characters.
_NEIGHBOURS, _LEAST_REPEATS = 2, 3


class _Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    base: float  # Its height on the page.
    size: float


@cache
def can_read_pdf() -> bool:
    return find_spec("pypdfium2") is not None


def read_pdf(content: bytes, options: Options) -> tuple[str, dict[str, Any]]:
    """Its body, and what it states of itself, by JSON-LD's names."""
    if not can_read_pdf():
        raise NotHtmlError(f"the input is a PDF document. To read those, {PDF_ADVICE}")
    import pypdfium2

    try:
        with _LOCK, closing(pypdfium2.PdfDocument(content)) as document:
            facts = {name: one_line(document.get_metadata_value(name)) for name in ("Title", "Author", "CreationDate")}
            pages = list(_pages_of(document, options))
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        raise NotHtmlError(f"the PDF document cannot be read: {error}") from None
    sizes: Counter[float] = Counter()
    for line in chain.from_iterable(pages):
        sizes[line.size] += len(line.text)
    usual_size = max(sizes, key=sizes.__getitem__, default=0)
    paragraphs = list(_paragraphs(_without_running_heads(pages, usual_size)))
    day = _DATE.match(facts["CreationDate"])
    stated = {
        "headline": _largest(paragraphs, usual_size) if _NO_TITLE.fullmatch(facts["Title"]) else facts["Title"],
        "author": None if _NO_AUTHOR.fullmatch(facts["Author"]) else facts["Author"].split(";"),
        "datePublished": day and "-".join(day.groups()),
    }
    return "".join(_html_of(text, first, usual_size) for text, first in paragraphs), stated


def _pages_of(document: Any, options: Options) -> Iterator[list[_Line]]:
    """A small file may unpack to any amount of text."""
    characters = lines = 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as text:
            if (characters := characters + text.count_chars()) > options.max_size:
                raise LimitError.past("max_size", options.max_size, "characters")
            found = _whole_lines(_lines_in(text, number))
        if (lines := lines + len(found) + 1) > options.max_elements:
            raise LimitError.past("max_elements", options.max_elements, "lines")
        yield found


def _lines_in(text: Any, page: int) -> Iterator[_Line]:
    whole = text.get_text_range()
    is_narrow = max(whole, default="") <= "\uffff"  # PDFium counts in UTF-16.
    for found in _LINE.finditer(whole):
        start, end = found.start(), found.start() + len(found[0].rstrip())
        places = start, whole.rfind(" ", start, (start + end) // 2) + 1 or start, end - 1
        units = places if is_narrow else [len(whole[:each].encode("utf-16-le")) // 2 for each in places]
        lefts, rights, bases, sizes = zip(*(_place_of(text, each) for each in units), strict=True)
        if shown := one_line(found[0].replace(_BROKEN_WORD, "")):
            ending = _BROKEN_WORD if found[0].endswith(_BROKEN_WORD) else ""
            yield _Line(shown + ending, page, lefts[0], rights[-1], median_low(bases), median_low(sizes))


def _place_of(text: Any, place: int) -> tuple[float, float, float, float]:
    """A character's left and right edge, base line and size."""
    from pypdfium2 import raw

    index, matrix = max(raw.FPDFText_GetCharIndexFromTextIndex(text, place), 0), raw.FS_MATRIX()
    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    raw.FPDFText_GetMatrix(text, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(text, index)) * hypot(matrix.c, matrix.d)
    return x.value, text.get_charbox(index)[2], y.value, round(size, 1)


def _whole_lines(parts: Iterable[_Line]) -> list[_Line]:
    """PDFium breaks a line at a raised or a lowered character."""
    lines: list[_Line] = []
    for part in parts:
        last = lines[-1] if lines else None
        if last and part.left > last.left and abs(part.base - last.base) < max(part.size, last.size) / 2:
            longer = max(last, part, key=lambda each: len(each.text))
            lines[-1] = longer._replace(text=f"{last.text} {part.text}", left=last.left, right=part.right)
        else:
            lines.append(part)
    return lines


def _without_running_heads(pages: Sequence[list[_Line]], usual_size: float) -> list[_Line]:
    """Lines in the margin that recur at one place on several pages, or that count the pages."""

    def marks_of(line: _Line) -> set[tuple[int, object]]:
        numbers = [int(each) - line.page for each in _PAGE_NUMBER.findall(line.text)]
        return {(round(line.base), each) for each in (_ROMAN.sub("", line.text), *numbers)}

    margins = [line for lines in pages for line in _in_margins(lines) if line.size < _HEADING_SIZE * usual_size]
    counts = Counter(mark for line in margins for mark in marks_of(line))
    least = max(min(_LEAST_REPEATS, len(pages)), 2)
    heads = {line for line in margins if any(counts[mark] >= least for mark in marks_of(line))}
    return [line for lines in pages for line in lines if line not in heads]


def _in_margins(lines: list[_Line]) -> Iterator[_Line]:
    """A page's highest and lowest line, where it stands apart from the others."""
    by_height = sorted(lines, key=lambda line: line.base)
    for outer, inner in (by_height[:2], by_height[:-3:-1]) if len(lines) > 1 else ():
        if abs(outer.base - inner.base) > _MARGIN * max(outer.size, inner.size):
            yield outer


def _paragraphs(lines: Sequence[_Line]) -> Iterator[tuple[str, _Line]]:
    """Each with its first line."""
    steps = Counter(round((one.base - other.base) / one.size, 1) for one, other in pairwise(lines) if one.size)
    usual_step = max((each for each in steps if each > 0), key=steps.__getitem__, default=1)
    pieces: list[str] = []
    first = 0
    for at, line in enumerate(lines):
        joint = _joint(lines, at, usual_step) if at + 1 < len(lines) else None
        pieces += line.text.removesuffix(_BROKEN_WORD), joint or ""
        if joint is None:
            yield "".join(pieces), lines[first]
            pieces, first = [], at + 1


def _joint(lines: Sequence[_Line], at: int, usual_step: float) -> str | None:
    """What stands between a line and the next. None where a paragraph ends."""
    line, following = lines[at], lines[at + 1]
    if line.text.endswith(_BROKEN_WORD):
        return "" if following.text[0].islower() else "-"
    step, ends_sentence = line.base - following.base, _SENTENCE_END.search(line.text) is not None
    is_elsewhere = following.page != line.page or step < -line.size  # On the next page, or in the next column.
    is_apart = not is_elsewhere and step > _WIDE_STEP * usual_step * line.size
    if is_apart or abs(following.size - line.size) > _OTHER_SIZE * line.size:
        return None
    near = (each for each in lines[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1] if each.left < line.right)
    edge = max((each.right for each in near if each.page == line.page), default=line.right)
    next_word = (len(following.text.partition(" ")[0]) + 2) * (line.right - line.left) / len(line.text)
    is_full = len(line.text.encode()) >= _LEAST_FULL_LINE and line.right + next_word >= edge
    is_indented = not is_elsewhere and following.left > line.left + line.size / 2
    if ends_sentence and (not is_full or _ITEM.match(following.text) or (is_indented and not _ITEM.match(line.text))):
        return None
    if not is_full or (_ITEM.match(following.text) and not following.text[0].isalnum()):
        return None if is_elsewhere else "\n"
    return " " if line.text[-1] < "\u2e80" or "\uac00" <= line.text[-1] <= "\ud7a3" else ""  # Chinese has no spaces.


def _is_heading(text: str, first: _Line, usual_size: float) -> bool:
    return first.size >= _HEADING_SIZE * usual_size and len(text) <= _LONGEST_HEADING and any(map(str.isalpha, text))


def _largest(paragraphs: Sequence[tuple[str, _Line]], usual_size: float) -> str | None:
    """The largest heading on the first page."""
    opening = takewhile(lambda each: each[1].page == paragraphs[0][1].page, paragraphs)
    headings = [each for each in opening if _is_heading(*each, usual_size)]
    return one_line(max(headings, key=lambda each: each[1].size)[0]) if headings else None


def _html_of(text: str, first: _Line, usual_size: float) -> str:
    if _is_heading(text, first, usual_size):
        return f"<h2>{escape(text)}</h2>"
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>"
