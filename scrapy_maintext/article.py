"""``extract()`` and its result: decode, parse, cut into blocks, judge, render."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from .algorithms import Verdict, learned
from .body.choice import choose
from .body.cleanup import body_of, text_of, wrappers_of
from .metadata import authors, dates, identity, language, title
from .metadata.sources import Sources
from .options import Options
from .page.page import Page
from .page.read import read_page
from .render.figures import illustrated
from .render.html import HtmlWriter
from .render.inline import Inlines
from .render.markdown import MarkdownWriter
from .render.outline import Node, outline
from .settings import configure

ATTRIBUTES = (
    "text", "markdown", "html", "title", "authors", "published", "modified",
    "language", "description", "site_name", "canonical_url", "image", "confidence",
)  # fmt: skip
_DEFAULTS = Options()


def extract(html: str | bytes, url: str | None = None, **options: Any) -> Article:
    """Return the article in *html*. *options* are the fields of :class:`Options`.

    Raises a ``ValueError`` for a bad option, for input that is not HTML, and for a page past a limit.
    """
    chosen = configure(_DEFAULTS, options)
    return article_of(read_page(html, url, chosen), chosen)


def article_of(page: Page, options: Options) -> Article:
    return Article(*choose(page, options), options)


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
        return title.title(self._sources)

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
        if not self.body.any():
            return 0.0
        # Any other body is as good as the default one, times how far the two agree.
        page, model = self.page, self.options.model
        kept = learned.scores_of(page, model) >= learned.THRESHOLD
        default = self.body if np.array_equal(kept, self.verdict.kept) else body_of(page, kept)
        agreement = 2 * (page.lengths @ (default & self.body)) / (page.lengths @ default + page.lengths @ self.body)
        return round(learned.expected_f1(page, default, model) * float(agreement), 3)

    @cached_property
    def _inlines(self) -> Inlines:
        return Inlines(self.page)

    @cached_property
    def _illustrated(self) -> list[Node]:
        return outline(
            illustrated(self.page, self.body, self._inlines), wrappers_of(self.page, self.body), is_rich=True
        )
