"""Is this a copy? A stream asks that of the rows that it has so far, and the settling of them all.

Only the very same text is one. Two versions of a manual may differ in a word, and losing one would be worse.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from ...history.addresses import site_in
from ...history.claims import Claim, best_of, is_markdown
from ...history.versions import Version
from ...page.characters import letters
from .rows import Row

_ENDING = re.compile(r"(?:/index)?(?:\.html?)?(?:\.md|\.mdx|\.markdown|/)?$")
_AS_HTML = "", "/", ".html", "/index.html"
_AS_MARKDOWN = ".md", ".mdx", ".html.md", "/index.md", "/index.html.md"


class Copies:
    def __init__(self, rivals_of: Callable[[Row], Iterable[Row]], twins_of: Callable[[Row], Iterable[Row]]) -> None:
        """Each gives the other rows that may have a claim to a row's article."""
        self._rivals_of, self._twins_of = rivals_of, twins_of
        self._best: dict[tuple[str, str | None], Claim] = {}  # By site and body. Thousands of pages may show one.

    def original_of(self, row: Row) -> Claim | None:
        """The better claim to the article that *row* shows, if there is one."""
        article = row.shown
        if row.is_given:
            return None
        key = site_in(row.url), article.body
        if key not in self._best:
            claims = [claim for rival in (row, *self._rivals_of(row)) if (claim := _claim_to(article, rival))]
            self._best[key] = best_of(claims)
        best = self._best[key]
        if best.url == row.url and (twins := list(self._twin_claims(row))):
            best = best_of([_plain_claim(row, article), *twins])
        return None if best.url == row.url else best

    def _twin_claims(self, row: Row) -> Iterator[Claim]:
        """Many sites give each page as Markdown too, with a slightly other text. The title tells that they are one."""
        title = letters(row.shown.title or "")
        for twin in self._twins_of(row):
            version = twin.shown if twin.shows_article else twin.article
            other_title = letters(version.title or "") if version else ""
            if version and (title in other_title or other_title in title):  # Markdown may have none.
                yield _plain_claim(twin, version)


def _claim_to(article: Version, row: Row) -> Claim | None:
    """An article that is held, or has failed, keeps its place."""
    is_kept = row.article is not None and row.article.holds(article)
    if row.shows_article and row.shown.holds(article):
        return _plain_claim(row, row.shown)._replace(has_more=row.shown.body != article.body, is_kept=is_kept)
    return Claim(row.url, row.article, is_fixed=True) if row.article and is_kept else None


def _plain_claim(row: Row, version: Version) -> Claim:
    return Claim(row.url, version, is_fixed=row.is_given, is_known=bool(row.kept) or row.was_withdrawn)


def stem_of(url: str) -> str:
    """What the addresses of twins have in common."""
    return _ENDING.sub("", url, count=1)


def twin_addresses(url: str) -> list[str]:
    stem = stem_of(url)
    return [stem + ending for ending in (_AS_HTML if is_markdown(url) else _AS_MARKDOWN)]
