"""Documents: Markdown, plain text and PDF. Unlike a web page, one is nothing but its article."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import Any

from ..options import Options
from ..page.characters import letters, one_line
from ..page.elements import HEADINGS
from ..page.linked_data import plain
from ..page.page import Page
from ..page.parse import parse
from .markdown import read_markdown
from .pdf import can_read_pdf, read_pdf
from .plain_text import read_text


class Form(Enum):
    MARKDOWN = auto()
    TEXT = auto()
    PDF = auto()


VAGUE_TYPES = "", "text/plain", "application/octet-stream"
MARKDOWN_SUFFIXES = "md", "markdown", "mdx"
_BY_SUFFIX = {**dict.fromkeys(MARKDOWN_SUFFIXES, Form.MARKDOWN), "txt": Form.TEXT, "text": Form.TEXT, "pdf": Form.PDF}
_MARKDOWN_TYPES = "text/markdown", "text/x-markdown", "text/mdx"
_BY_TYPE = {**dict.fromkeys(_MARKDOWN_TYPES, Form.MARKDOWN), "application/pdf": Form.PDF}
# Text for programs, and the sources of a site's own pages: all of them in one file, or each as Sphinx keeps it.
_FOR_PROGRAMS = re.compile(
    r"(?:/(?:robots|ads|app-ads|humans|security|requirements|CMakeLists|llms(?:-[\w-]+)?)|\.(?:rst|md|ipynb))\.txt(?:[?#]|$)"
)
_SUFFIX = re.compile(r"[^?#]*(?<![/:])\.([a-z]\w{0,7})(?:\.gz|\.xz)?(?:[?#]|$)", re.IGNORECASE)
_ORIGIN = re.compile(r"^\w+://[^/]*")
_WHOLE_PAGE = re.compile(r"\s*+(?:<!--.*?-->\s*+)*+<(?:\?xml|!doctype|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"</[a-z][a-z\d]*>|<(?:p|br|div|img|li|h\d|meta|html|body|!doctype)[\s/>]", re.IGNORECASE)
_MARKDOWN_OPENING = re.compile(r"\s*+(?:#{1,6} \S|---\r?\n\w+:|\+\+\+\r?\n\w+ ?=)")
_MARKDOWN_SIGN = re.compile(r"^#{1,6} \S.*\n\r?\n|^```|\w\]\((?:https?:|[./#])|\*\*\w.{0,200}\w\*\*", re.MULTILINE)
_BLANK_LINE = re.compile(r"\S\s*?\n[ \t\r]*+\n\s*+\S")
_PDF_OPENING = re.compile(rb"(?:\xef\xbb\xbf|[\s\0]){0,1024}%PDF-")
_OPENING = 20_000  # Characters.
_TITLE_REACH = 5  # Blocks. Badges and notices may stand over a title.


def media_type_of(content_type: str | bytes | None) -> str:
    text = content_type.decode("latin-1") if isinstance(content_type, bytes) else content_type or ""
    return text.partition(";")[0].strip().lower()


def suffix_of(name: str | None) -> str:
    """Of a file or an address."""
    found = _SUFFIX.match(_ORIGIN.sub("", name or ""))
    return found[1].lower() if found else ""


def stated_form(media_type: str, name: str | None) -> Form | None:
    """What a document is said to be, before it is read. A name counts only where the server says little."""
    return _BY_TYPE.get(media_type) or (_BY_SUFFIX.get(suffix_of(name)) if media_type in VAGUE_TYPES else None)


def is_document(media_type: str, name: str) -> bool:
    """Whether a crawl or an archive is to give it. Plain text under another suffix is source code, a log or data."""
    form = stated_form(media_type, name)
    if form == Form.PDF:
        return can_read_pdf()
    is_text = form is not None or (media_type == "text/plain" and not suffix_of(name))
    return is_text and not _FOR_PROGRAMS.search(name)


def is_pdf(content: object) -> bool:
    return isinstance(content, bytes | bytearray | memoryview) and _PDF_OPENING.match(content) is not None


def form_of_text(text: str, media_type: str, name: str | None) -> Form | None:
    """None for HTML, which servers send under all sorts of types."""
    stated = stated_form(media_type, name)
    if (not stated and media_type not in VAGUE_TYPES) or _WHOLE_PAGE.match(text, 0, _OPENING):
        return None
    opening = text[:_OPENING]
    if stated == Form.MARKDOWN or (_MARKDOWN_OPENING.match(opening) and (stated or "</html" not in text)):
        return Form.MARKDOWN
    is_said_to_be_text = stated == Form.TEXT or (media_type == "text/plain" and not opening.lstrip().startswith("<"))
    if not is_said_to_be_text and (_TAG.search(text) or not _BLANK_LINE.search(opening)):
        return None
    return Form.MARKDOWN if _MARKDOWN_SIGN.search(opening) else Form.TEXT


def document_of(content: str | bytes, form: Form, url: str | None, options: Options) -> Page:
    stated: dict[str, Any]
    legibility = 1.0
    if isinstance(content, str):
        source = content.replace("\r\n", "\n").replace("\r", "\n")
        body, stated = read_markdown(source, options) if form == Form.MARKDOWN else read_text(source)
    else:
        body, stated, legibility = read_pdf(content[content.index(b"%PDF-") :], options)
    page = Page(parse(f"<body>{body}", options), url)
    page.is_document, page.captions, page.legibility = True, set(), legibility
    first = page.blocks[0] if page.blocks else None
    shown = first.text if first and first.tag in HEADINGS and form != Form.PDF else None
    headings = (each.text for each in page.blocks[:_TITLE_REACH] if each.tag == "h1")
    title = one_line(plain(stated.get("headline")) or next(headings, None) or shown or "")
    opening = [letters(each.text) for each in page.blocks[:_TITLE_REACH]]
    page.headline = opening.index(letters(title)) if letters(title) and letters(title) in opening else None
    page.titles = [title] if title else []
    page.stated = {name: value for name, value in (stated | {"headline": title}).items() if value}
    return page
