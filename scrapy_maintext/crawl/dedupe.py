"""Give each article once and whole: gather its pages, and refuse what an earlier item has given.

A *story* is an article with all its pages. Many items are under way at once, and the spider may reach a story's pages
in any order, so they agree through keys (see reservations.py):

- A "page" key stands for an address, and a "body" key for a text. An item holds these until it has passed every
  pipeline, and they then count as given. Another item with the same key waits for that, and is then refused. If the
  first item is dropped or fails, its keys are free again and the second item goes through.
- A "story" key is only a lock, so that one item at a time gathers the pages of a story.

Bodies have keys only with MAINTEXT_DROP_DUPLICATES, and pages only with MAINTEXT_MAX_PAGES over 1.
"""

from __future__ import annotations

from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import NamedTuple

from scrapy.http import Response

from ..filters import Unwanted, why_unwanted
from ..metadata.paging import number_in, unnumbered
from ..options import Options
from ..read import Input
from .extractor import Extractor
from .job import Extraction
from .observer import Observer
from .reservations import Reservations
from .stats import Reporter
from .stories import FurtherPages, Story, StoryPage, has_other_pages, joined, page_key


class Gathered(NamedTuple):
    url: str | None  # Of its first page.
    extraction: Extraction
    keys: list[str]  # They are held. The caller must release them, or call `hold_until_item_ends`.


class Deduplicator:
    def __init__(
        self,
        reservations: Reservations,
        extractor: Extractor,
        pages: FurtherPages,
        reporter: Reporter,
        drops_duplicates: bool,
        observer: Observer,
    ) -> None:
        self._reservations = reservations
        self._extractor = extractor
        self._pages = pages
        self._reporter = reporter
        self._drops_duplicates = drops_duplicates
        self._observer = observer

    async def take(self, page: Input, response: Response | None, options: Options) -> Gathered:
        """Extract the page, with the other pages of its story. Raises Unwanted if it is to give no item."""
        url = page.url
        if options.max_pages == 1 or url is None:
            extraction = await self._extract(page, response, options)
            return await self._take_single(page, extraction, options, page_keys=[])
        async with AsyncExitStack() as stack:
            # Another item may be gathering this page's story. It can then use this download.
            stack.enter_context(self._pages.offering(url, page))
            # An address such as "?page=2" names its story. Waiting for the lock now spares extracting the page, since
            # the item that has the lock most likely takes this page in.
            is_numbered = number_in(url) is not None
            if is_numbered:
                await stack.enter_async_context(self._story_lock(url))
            await self._refuse_given_page(url)
            own = StoryPage(url, page, await self._extract(page, response, options))
            if not has_other_pages(own):
                return await self._take_single(page, own.extraction, options, [page_key(url)] if is_numbered else [])
            if not is_numbered:  # Only the extraction has shown that it belongs to a story.
                # A first page's address may be unlike the others', so the lock is named after the second page.
                await stack.enter_async_context(self._story_lock(own.pager.next_page or url))
                await self._refuse_given_page(url)
            self._refuse_given_body(own.extraction)
            story = await self._pages.story_of(own, response, options)
            return await self._take_story(own, story, options)

    def _story_lock(self, later_url: str) -> AbstractAsyncContextManager[None]:
        """All the later pages of a story have one address, once their numbers are taken out."""
        return self._reservations.holding(f"story {unnumbered(later_url)}")

    async def _extract(self, page: Input, response: Response | None, options: Options) -> Extraction:
        extraction = await self._extractor.extract(page, options, response)
        self._reporter.count_result(extraction.values, page.url)
        return extraction

    async def _take_single(
        self, page: Input, extraction: Extraction, options: Options, page_keys: list[str]
    ) -> Gathered:
        self._refuse_unwanted(page, extraction, options)
        keys = [*self._body_keys_to_hold(extraction), *page_keys]
        await self._reservations.hold(keys)
        with self._reservations.releasing_on_error(keys):
            self._refuse_given_body(extraction)
            self._observer.see(page, options, extraction, unwanted=None)
        return Gathered(page.url, extraction, keys)

    async def _take_story(self, own: StoryPage, story: Story, options: Options) -> Gathered:
        """Join the pages of *story* that no item has given. *own* is the one that the spider has yielded."""
        keys_of = {part.url: [*part.keys, *self._body_keys_to_hold(part.extraction)] for part in story.in_order()}
        keys = [key for keys_of_part in keys_of.values() for key in keys_of_part]
        await self._reservations.hold(keys)
        with self._reservations.releasing_on_error(keys):
            # While the pages were fetched, another item may have given some of them, under another address.
            parts = [part for part in story.in_order() if not any(map(self._is_given, keys_of[part.url]))]
            self._refuse_given_body(own.extraction)
            if not any(part is own for part in parts):
                raise _later_page()
            first, *later = parts
            whole = await joined(story, parts, self._extractor, options)
            # A site may also show the whole story on one page, so the joined text gets a key too. Waiting for it with
            # the other keys held cannot deadlock: whoever holds it has all its own keys, and waits for no more.
            keys_of_whole = [key for key in self._body_keys_to_hold(whole) if key not in keys]
            await self._reservations.hold(keys_of_whole)
            keys.extend(keys_of_whole)  # In place, so that an error releases these too.
            self._refuse_given_body(whole)
            try:
                self._refuse_unwanted(first.page, whole, options)
            except Unwanted:
                # Note its pages as given. Otherwise each would gather the story again, only to be refused too.
                self._reservations.record.add([key for part in parts for key in part.keys])
                raise
            self._observer.see(first.page, options, whole, unwanted=None)
        self._reporter.count("pages/joined", by=len(later))
        return Gathered(first.url, whole, keys)

    def _refuse_unwanted(self, first_page: Input, extraction: Extraction, options: Options) -> None:
        """By the user's filters, such as MAINTEXT_KINDS."""
        if unwanted := why_unwanted(extraction.values, options):
            self._observer.see(first_page, options, extraction, unwanted)
            raise unwanted

    async def _refuse_given_page(self, url: str) -> None:
        """If an item that holds the page is under way, wait to see how that ends."""
        async with self._reservations.holding(page_key(url)):
            if self._is_given(page_key(url)):
                raise _later_page()

    def _refuse_given_body(self, extraction: Extraction) -> None:
        if self._drops_duplicates and any(map(self._is_given, extraction.body_keys)):
            raise Unwanted.duplicate()

    def _body_keys_to_hold(self, extraction: Extraction) -> list[str]:
        """Its own key, or none.

        An archive page that shows one whole post has that post's key as its second. That key is checked but never
        held, so the archive page is refused after the post, and the post is not refused after the archive page.
        """
        return extraction.body_keys[:1] if self._drops_duplicates else []

    def _is_given(self, key: str) -> bool:
        return key in self._reservations.record


def _later_page() -> Unwanted:
    return Unwanted("later_page", "it is a part of another item")
