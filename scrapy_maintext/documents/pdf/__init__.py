"""A PDF as HTML. LiteParse finds its blocks and their order, and PDFium reads what it states of itself."""

import re
import threading
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from typing import Any

from ...errors import NotHtmlError
from ...options import Options
from ...page.characters import one_line

PDF_ADVICE = 'install the extra from a clone: pip install ".[pdf]"'

_LOCK = threading.Lock()  # PDFium is not safe for threads.
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_NO_TITLE = re.compile(
    r""".*\.[a-z]{3,4} | \S*[_/\\]\S* | (?:untitled|microsoft\ \w+\ -\ ).* | draft | (?:table\ of\ )?contents |
    | (?:document|(?:powerpoint\ )?presentation|slide|layout)\ ?\d* | \(anonymous\)""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_AUTHOR = re.compile(r"(?:.*\buser|owner|admin(?:istrator)?|unknown|anonymous|)", re.IGNORECASE)
# A font with no map to Unicode may give Cyrillic or Greek as a run of accented Latin letters, which no language has.
_UNREADABLE = re.compile("[\ufffd\ue000-\uf8ff\0-\x08\x0e-\x1f]|[À-ÿ]{4,}")


@cache
def can_read_pdf() -> bool:
    return all(map(find_spec, ("liteparse", "pypdfium2")))


def read_pdf(content: bytes, options: Options) -> tuple[str, dict[str, Any], float]:
    """Its body, what it states by JSON-LD's names, and how much of it could be read."""
    if not can_read_pdf():
        raise NotHtmlError(f"the input is a PDF document. To read those, {PDF_ADVICE}")
    from liteparse import ParseError
    from pypdfium2 import PdfDocument, PdfiumError

    from .lines import lines_in
    from .paragraphs import html_of

    try:
        with _LOCK, closing(PdfDocument(content)) as document:
            facts = {name: one_line(document.get_metadata_value(name)) for name in ("Title", "Author", "CreationDate")}
            pages, lines = len(document), lines_in(content, len(document), options)
    except (PdfiumError, ParseError, UnicodeError) as error:
        raise NotHtmlError(f"the PDF document cannot be read: {error}") from None
    body, headings = html_of(lines)
    headings = [text for text in headings if not (text.isupper() and text.isalpha())]  # As a man page's NAME.
    day, text = _DATE.match(facts["CreationDate"]), "".join(line.text for line in lines)
    stated = {
        "headline": next((each for each in (facts["Title"], *headings) if not _NO_TITLE.fullmatch(each)), None),
        "author": None if _NO_AUTHOR.fullmatch(facts["Author"]) else facts["Author"].split(";"),
        "datePublished": day and "-".join(day.groups()),
    }
    legible = len(_UNREADABLE.sub("", text)) / max(len(text), 1)
    return body, stated, legible * len({line.page for line in lines}) / max(pages, 1)
