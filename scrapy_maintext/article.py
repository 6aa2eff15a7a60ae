"""``extract()`` and its result: decode, parse, cut into blocks, judge, render."""

from __future__ import annotations

import re
from functools import cached_property
from html import escape, unescape
from typing import Any

import numpy as np

from .algorithms import Mask, Verdict
from .algorithms.learned import confidence
from .body import body_of, judge, wrappers_of
from .metadata import authors, dates, identity, language
from .metadata.linked_data import linked_data
from .metadata.sources import Sources
from .options import Options
from .page.page import Page
from .page.parse import parse
from .page.read import read_page
from .render.figures import illustrated
from .render.html import HtmlWriter
from .render.inline import Inlines
from .render.markdown import MarkdownWriter
from .render.outline import Node, outline
from .render.text import render_text

ATTRIBUTES = (
    "text", "markdown", "html", "title", "authors", "published", "modified",
    "language", "description", "site_name", "canonical_url", "image", "confidence",
)  # fmt: skip
_DEFAULTS = Options()
_LONGEST_STUB = 600  # A page that shows no more than this may hold its body in JSON-LD.


def extract(html: str | bytes, url: str | None = None, **options: Any) -> Article:
    """Return the article in *html*. *options* are the fields of :class:`Options`.

    Raises a ``ValueError`` for a bad option, for input that is not HTML, and for a page past a limit.
    """
    settled = _DEFAULTS.updated(options)
    return article_of(read_page(html, url, settled), settled)


def article_of(page: Page, options: Options) -> Article:
    article = Article(page, judge(page, options), options)
    shown = int(page.lengths @ article.body)
    if shown < _LONGEST_STUB and not page.selected and (embedded := _embedded_page(page, shown, options)):
        return Article(embedded, Verdict.cut(np.ones(len(embedded.blocks)), 0.5), options)
    return article


def text_of(page: Page, body: Mask) -> str:
    return render_text(outline([page.blocks[at] for at in body.nonzero()[0].tolist()], wrappers_of(page, body)))


def _embedded_page(page: Page, shown: int, options: Options) -> Page | None:
    """The body that a script would show, where the markup itself lacks it."""
    body = next(iter(linked_data(page).values("articleBody")), None)
    if not isinstance(body, str) or len(body) < 2 * shown + 100:
        return None
    markup = unescape(body) if "&lt;p" in body else body
    if not re.search(r"</p>|<br", markup):
        markup = "".join(f"<p>{escape(unescape(line))}</p>" for line in markup.splitlines())
    embedded = Page(page.root, page.url, options, parse(markup.encode(errors="ignore"), options))
    middle = embedded.blocks[len(embedded.blocks) // 2].text if embedded.blocks else ""
    phrase = middle[len(middle) // 2 :][:30]
    return None if any(phrase in block.text for block in page.blocks) or not phrase else embedded


class Article:
    """A page's body and metadata. Each attribute is worked out when it is first read."""

    def __init__(self, page: Page, verdict: Verdict, options: Options) -> None:
        self.page = page
        self.verdict = verdict
        self.options = options
        self.body = body_of(page, verdict.kept)
        self._sources = Sources(page, self.body)

    def __repr__(self) -> str:
        return f"<Article {self.title!r}, {len(self.text):,} characters>"

    @cached_property
    def text(self) -> str:
        """The body, its paragraphs apart by a blank line; ``""`` when there is none."""
        return text_of(self.page, self.body)

    @cached_property
    def markdown(self) -> str:
        """The body as GitHub-flavoured Markdown, with links and images."""
        return MarkdownWriter(self._inlines).write(self._illustrated)

    @cached_property
    def html(self) -> str:
        """The body as a sanitised fragment with absolute URLs."""
        return HtmlWriter(self._inlines).write(self._illustrated)

    @cached_property
    def title(self) -> str | None:
        return identity.title(self._sources)

    @cached_property
    def authors(self) -> list[str]:
        return authors.authors(self._sources)

    @cached_property
    def published(self) -> str | None:
        """ISO 8601 in the page's own zone, or a date alone."""
        return dates.published(self._sources)

    @cached_property
    def modified(self) -> str | None:
        return dates.modified(self._sources)

    @cached_property
    def language(self) -> str | None:
        """A BCP 47 tag."""
        return language.language(self._sources)

    @cached_property
    def description(self) -> str | None:
        return identity.description(self._sources)

    @cached_property
    def site_name(self) -> str | None:
        return identity.site_name(self._sources)

    @cached_property
    def canonical_url(self) -> str | None:
        return identity.canonical_url(self._sources)

    @cached_property
    def image(self) -> str | None:
        return identity.image(self._sources)

    @cached_property
    def confidence(self) -> float:
        """From 0 to 1: how likely it is that ``text`` is the page's main content."""
        if self.page.content is not self.page.root:
            return 0.9  # The publisher says that it is the body, and only structure may be lost.
        return round(confidence(self.page, self.body, self.options.model), 3)

    @cached_property
    def _inlines(self) -> Inlines:
        return Inlines(self.page.base)

    @cached_property
    def _illustrated(self) -> list[Node]:
        return outline(illustrated(self.page, self.body, self._inlines), wrappers_of(self.page, self.body))
