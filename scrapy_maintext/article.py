"""``extract()`` and its result: decode, parse, cut into blocks, judge, render."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .algorithms import Verdict, learned
from .body.choice import choose
from .body.cleanup import body_of
from .body.comments import comments_in
from .body.confidence import confidence
from .body.edits import edited
from .body.fingerprint import fingerprint_of
from .metadata import dates, identity, paging, title
from .metadata.bylines import Byline, Headers
from .metadata.claims import Choice
from .metadata.post_headers import header_of_post
from .metadata.post_links import link_to
from .metadata.sources import Sources
from .metadata.values import choice_of, guess
from .options import ATTRIBUTES, TO_READ, Options, check_attribute
from .page.language import language
from .page.outlinks import Outlinks, outlinks_of
from .page.page import Page
from .page.paywall import is_paywalled
from .page.shell import is_shell
from .page.subtrees import Element
from .read import input_of, is_response, meta_of, page_of
from .render.anchors import anchors_of
from .render.chunks import chunks_of
from .render.figures import Image, Link, illustrated, images_in, links_in
from .render.footnotes import Footnotes, footnotes_of
from .render.html import HtmlWriter
from .render.inline import Inlines
from .render.markdown import MarkdownWriter
from .render.outline import Node, outline
from .render.posts import Post, holders_of, message_of, with_bylines
from .render.sections import Part, Section, parts_of, section_of
from .render.text import text_of, wrappers_of
from .settings import configure, read_settings, remembered_settings
from .structure.entries import Entry

_DEFAULT_SETTINGS = read_settings({})
_of_response: WeakKeyDictionary[Any, Article] = WeakKeyDictionary()


def extract(
    html: Any,
    url: str | None = None,
    *,
    content_type: str | bytes | None = None,
    settings: Mapping[Any, Any] | None = None,
    **options: Any,
) -> Article:
    """Return the article in *html*: a string, bytes, a Scrapy response, a parsel selector or an lxml element.

    Markdown, plain text and, with the extra ``pdf``, the bytes of a PDF are articles as they stand.
    *options* are the fields of :class:`Options`. They beat a response's ``meta["maintext"]``, which beats the
    ``MAINTEXT_*`` values in *settings*. Raises a ``MainTextError`` for a bad option, for input that is not HTML,
    and for a page past a limit.
    """
    given = input_of(html, url, content_type)
    chosen = _DEFAULT_SETTINGS if settings is None else remembered_settings(settings)
    address = given.url if isinstance(given.url, str) else None
    base = chosen.options_for(address, meta_of(html)) or chosen.domains.for_url(address)
    page_options = configure(base, options) if options else base
    is_as_received = is_response(html) and given.url == html.url and content_type is None
    if is_as_received and (known := known_article(html, page_options)):
        return known
    article = article_of(page_of(given, page_options), page_options)
    if is_as_received:
        _of_response[html] = article
    return article


def known_article(response: object, options: Options) -> Article | None:
    """The article that was last extracted from *response*, if that was with the same options."""
    article = _of_response.get(response) if is_response(response) else None
    return article if article and article.options == options else None


def article_of(page: Page, options: Options) -> Article:
    return Article(*choose(page, options), options)


class Article:
    """A page's body and metadata. Each attribute is worked out when it is first read."""

    def __init__(self, page: Page, verdict: Verdict, options: Options) -> None:
        self.page = page
        self.verdict = verdict
        self.options = options
        # The body before the user's `include` and `remove`. All that is not a form of the body is read from it.
        self.chosen = body_of(page, verdict, options.model)
        self.written, included, self.removed, self._included_pictures = edited(page, self.chosen, options)
        self.body = (self.chosen | included) & ~self.removed

    def leave_out(self, blocks: Sequence[bool]) -> None:
        """Before any attribute is read."""
        self.removed = self.removed | np.array(blocks, bool)
        self.body = self.body & ~self.removed

    def __repr__(self) -> str:
        return f"<Article {self.title!r}, {len(self.text):,} characters>"

    def to_dict(self, fields: Iterable[str] | None = None) -> dict[str, Any]:
        """The named attributes, or all of them, as plain data."""
        names = ATTRIBUTES if fields is None else [fields] if isinstance(fields, str) else list(fields)
        for name in names:
            check_attribute(name)
        return {name: getattr(self, name) for name in names}

    def choice_of(self, field: str) -> Choice[Any]:
        """How it came by its title, authors, published or tags."""
        return self.sources.once((choice_of, field), lambda: choice_of(self.sources, field, self.options))

    @cached_property
    def text(self) -> str:
        """The body, its paragraphs apart by a blank line; ``""`` when there is none."""
        return text_of(self.written, self.body, self._wrappers)

    @cached_property
    def markdown(self) -> str:
        """The body as GitHub-flavoured Markdown, with links and images."""
        return "\n\n".join([markdown for _, markdown in self._parts if markdown])

    @cached_property
    def html(self) -> str:
        """The body as a sanitised fragment with absolute URLs."""
        return HtmlWriter(self._inlines).write(self.nodes)

    @cached_property
    def title(self) -> str | None:
        return self.choice_of("title").value

    @cached_property
    def authors(self) -> list[str]:
        return self.choice_of("authors").value or []

    @cached_property
    def published(self) -> str | None:
        """ISO 8601 in the page's own zone, or a date alone."""
        return self.choice_of("published").value

    @cached_property
    def modified(self) -> str | None:
        return dates.modified(self.sources)

    @cached_property
    def language(self) -> str | None:
        """A BCP 47 tag."""
        return language(self.page, self.chosen)

    @cached_property
    def description(self) -> str | None:
        return identity.description(self.sources)

    @cached_property
    def site_name(self) -> str | None:
        return self.sources.site_name

    @cached_property
    def canonical_url(self) -> str | None:
        return identity.canonical_url(self.sources)

    @cached_property
    def image(self) -> str | None:
        unedited = self
        if self.written is not self.page or self.options.data_images:
            plain = self.options.updated({"include": None, "remove": None, "data_images": None})
            unedited = Article(self.page, self.verdict, plain)
        return identity.image(self.sources, lambda: (each["url"] for each in unedited.images))

    @cached_property
    def confidence(self) -> float:
        """From 0 to 1: how likely it is that ``text`` is the page's main content, and all of it."""
        return confidence(self.page, self.verdict, self.chosen, self.options.model) if self.body.any() else 0.0

    @cached_property
    def kind(self) -> str:
        """One of "article", "documentation", "forum", "listing", "product" or "other"."""
        return self.sources.kind

    @cached_property
    def posts(self) -> list[Post]:
        """A thread's posts, the opening one first."""
        return [
            _as_post(self.written, entry, message, header_of_post(self.sources, entry, self.options))
            for entry, message in self._messages
        ]

    @cached_property
    def comments(self) -> list[Post]:
        """Readers' comments under any page that is no thread."""
        entries = (
            [] if self.kind == "forum" or self.page.is_document else comments_in(self.page, self.verdict, self.chosen)
        )
        if not entries:
            return []
        headers = Headers(self.sources, entries)
        return [_as_post(self.page, entry, entry.message, headers.byline_of(entry)) for entry in entries]

    @cached_property
    def sections(self) -> list[Section]:
        return [section_of(part, markdown, self.page.url) for part, markdown in self._parts]

    @cached_property
    def chunks(self) -> list[Section]:
        """The sections, split and merged so that the Markdown of each fits ``chunk_size``."""
        return chunks_of(self._parts, self._writer, self.options.chunk_size, self.title, self.page.url)

    @cached_property
    def links(self) -> list[Link]:
        return links_in(self.nodes, self._inlines)

    @cached_property
    def images(self) -> list[Image]:
        return images_in(self.nodes, self._inlines, self.written)

    @cached_property
    def tags(self) -> list[str]:
        return self.choice_of("tags").value or []

    @cached_property
    def category(self) -> str | None:
        return guess(self.sources, "category").value

    @cached_property
    def paywalled(self) -> bool:
        return is_paywalled(self.page, self.sources.linked, max(self.sources.body_blocks, default=0))

    @cached_property
    def next_page(self) -> str | None:
        return self.pager.next_page

    @cached_property
    def fingerprint(self) -> str | None:
        return fingerprint_of(self.text)

    @cached_property
    def pager(self) -> paging.Pager:
        return paging.Pager(1, None, {}) if self.page.is_document else paging.pager_of(self.page, self.kind)

    @cached_property
    def anchors(self) -> dict[str, str]:
        return anchors_of(self.page, self.nodes, self.title)

    @cached_property
    def outlinks(self) -> Outlinks:
        return outlinks_of(self.page)

    @cached_property
    def shows_another_page(self) -> bool:
        if self.page.is_document:
            return False
        return self.kind == "listing" or learned.assessment_of(self.page, self.options.model).has_borrowed_heading

    @cached_property
    def is_shell(self) -> bool:
        return is_shell(self.page, len(self.text) if self.kind in TO_READ else 0)

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.page, self.chosen, self.options)

    @cached_property
    def _messages(self) -> list[tuple[Entry, list[int]]]:
        """Each post with its blocks, as `include` and `remove` leave them."""
        added = set((self.body & ~self.chosen).nonzero()[0].tolist())
        posts = self.sources.posts if self.kind == "forum" else []
        messages = ((each, sorted(added.intersection(each.blocks).union(each.message))) for each in posts)
        return [(each, left) for each, message in messages if (left := [at for at in message if not self.removed[at]])]

    @cached_property
    def _inlines(self) -> Inlines:
        return Inlines(self.page, has_data_images=self.options.data_images)

    @cached_property
    def nodes(self) -> list[Node]:
        page = self.written
        # The pictures are those of the chosen body, so that no edit takes one along.
        also = self._conserved_beside_body().union((self.body & ~self.chosen).nonzero()[0].tolist())
        parts = illustrated(page, self.chosen, self._inlines, also, self._included_pictures)
        removed = [page.blocks[at] for at in self.removed.nonzero()[0].tolist()]
        if gone := set(map(id, removed)):
            parts = [part for part in parts if id(part) not in gone]
        wrappers = self._wrappers
        messages = self._messages if self.sources.is_thread else []  # That is quicker to rule out than a kind to tell.
        if entries := [replace(entry, message=message) for entry, message in messages]:
            parts = with_bylines(page, parts, list(zip(entries, self.posts, strict=True)))
            wrappers = wrappers.union(*(holders_of(page, each) for each in entries))
        return outline(parts, wrappers, is_rich=True, notes=self._footnotes.notes, removed=removed)

    @cached_property
    def _wrappers(self) -> set[Element]:
        return wrappers_of(self.page, self.chosen if self.chosen.any() else self.body)

    def _conserved_beside_body(self) -> set[int]:
        """The sure captions, and a sure headline that did not become the title. `text` has neither."""
        page, left_out = self.page, (self.verdict.sure & ~self.chosen).nonzero()[0].tolist()
        headline = None if page.headline is None else page.blocks[page.headline].text
        headlines = [at for at in left_out if page.blocks[at].text == headline]
        is_lost = headline and headlines and not title.is_title(headline, self.title)
        return page.captions.intersection(left_out).union(headlines[:1] if is_lost else ())

    @cached_property
    def _parts(self) -> list[tuple[Part, str]]:
        """The body cut at its headings, each part with its Markdown."""
        return [(part, self._writer.write(part.nodes)) for part in parts_of(self.nodes)]

    @cached_property
    def _writer(self) -> MarkdownWriter:
        links, images = self.options.markdown_links, self.options.markdown_images
        markers = self._footnotes.markers
        is_plain = links and images and not markers
        inlines = self._inlines if is_plain else Inlines(self.page, links, images, markers, self.options.data_images)
        return MarkdownWriter(self.page, inlines, self._footnotes)

    @cached_property
    def _footnotes(self) -> Footnotes:
        found = footnotes_of(self.written, self.body)
        # A story's pages may each count from 1, and are joined into one text.
        return found.prefixed(f"{self.pager.number}-") if found.notes and self.pager.number > 1 else found


def _as_post(page: Page, entry: Entry, message: list[int], byline: Byline) -> Post:
    author, published = byline
    said = [at for at in message if at not in entry.lines or page.blocks[at].text != author]
    text = message_of(page, replace(entry, message=said))
    return {
        "author": author,
        "published": published,
        "url": link_to(page, replace(entry, message=message)),
        "text": text,
    }
