"""Many sites give each page as Markdown too, at its address with ".md". The two texts differ a little, and are one."""

from __future__ import annotations

import re
from collections.abc import Callable

from ...documents import MARKDOWN_SUFFIXES, suffix_of
from ...history.versions import Version
from ...page.roles import letters
from .rows import Outcome, Row

_ENDING = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md|\.mdx|\.markdown|/)?$")
_AS_HTML = "", "/", ".html", "/index.html"
_AS_MARKDOWN = ".md", ".html.md", "/index.md", "/index.html.md"
_HAS_LEFT = Outcome.MISSING, Outcome.MOVED


def is_markdown(url: str) -> bool:
    return suffix_of(url) in MARKDOWN_SUFFIXES


def stem_of(url: str) -> str:
    """What the addresses of twins have in common."""
    return _ENDING.sub("", url, count=1)


def twin_addresses(url: str) -> list[str]:
    stem = stem_of(url)
    return [stem + each for each in (_AS_HTML if is_markdown(url) else _AS_MARKDOWN)]


def better_twin(row: Row, row_at: Callable[[str], Row | None]) -> Row | None:
    """The one that the output has already or, of two new ones, the web page. The address hints, and the title tells."""
    for twin in filter(None, map(row_at, twin_addresses(row.url))):
        if _is_same_title(row.answer.shown, _article_of(twin)) and _rank(twin) < _rank(row):
            return twin
    return None


def _article_of(row: Row) -> Version | None:
    if row.answer.outcome == Outcome.ARTICLE:
        return row.answer.shown
    return None if row.is_gone or row.answer.outcome in _HAS_LEFT else row.kept


def _is_same_title(one: Version | None, other: Version | None) -> bool:
    """Markdown may have none, where the page gets its own from a template."""
    if one is None or other is None:
        return False
    first, second = letters(one.title or ""), letters(other.title or "")
    return first in second or second in first


def _rank(row: Row) -> tuple[bool, bool]:
    return not row.kept or row.is_gone, is_markdown(row.url)
