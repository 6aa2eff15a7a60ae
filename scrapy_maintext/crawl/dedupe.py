"""Give each story once and whole: gather its pages, and refuse what an earlier item has given.

A body or a page counts as given once its item has passed every pipeline.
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
    keys: list[str]  # They are held, until the item's end is known.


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
        self._reservations, self._extractor, self._pages, self._reporter = reservations, extractor, pages, reporter
        self._drops_duplicates, self._observer = drops_duplicates, observer

    async def take(self, given: Input, response: Response | None, options: Options) -> Gathered:
        """Raises Unwanted for a page that is to give no item."""
        url = given.url
        if options.max_pages == 1 or url is None:
            return await self._alone(given, await self._read(given, response, options), options)
        async with AsyncExitStack() as stack:
            stack.enter_context(self._pages.offering(url, given))
            # One item at a time gathers a story. A later page most often finds then that it need not be read.
            if is_numbered := number_in(url) is not None:
                await stack.enter_async_context(self._turn(url))
            await self._check_page_is_new(url)
            own = StoryPage(url, given, await self._read(given, response, options))
            if not has_other_pages(own):
                return await self._alone(given, own.extraction, options, [page_key(url)] if is_numbered else [])
            if not is_numbered:
                await stack.enter_async_context(self._turn(own.pager.next_page or url))
                await self._check_page_is_new(url)
            self._check_body_is_new(own.extraction)
            return await self._whole(own, await self._pages.story_of(own, response, options), options)

    def _turn(self, later_url: str) -> AbstractAsyncContextManager[None]:
        return self._reservations.holding(f"story {unnumbered(later_url)}")

    async def _read(self, given: Input, response: Response | None, options: Options) -> Extraction:
        extraction = await self._extractor.extract(given, options, response)
        self._reporter.count_result(extraction.values, given.url)
        return extraction

    async def _alone(
        self, given: Input, extraction: Extraction, options: Options, pages: list[str] | None = None
    ) -> Gathered:
        self._check_wanted(given, extraction, options)
        keys = [*self._body_keys(extraction)[:1], *(pages or ())]
        await self._reservations.hold(keys)
        with self._reservations.releasing_on_error(keys):
            self._check_body_is_new(extraction)
            self._observer.see(given, options, extraction, None)
        return Gathered(given.url, extraction, keys)

    async def _whole(self, own: StoryPage, story: Story, options: Options) -> Gathered:
        keys_of = {part.url: [*part.keys, *self._body_keys(part.extraction)[:1]] for part in story.in_order()}
        keys = [key for each in keys_of.values() for key in each]
        await self._reservations.hold(keys)
        with self._reservations.releasing_on_error(keys):
            # Another item may have given some of them meanwhile, under another address.
            parts = [part for part in story.in_order() if not any(map(self._is_given, keys_of[part.url]))]
            self._check_body_is_new(own.extraction)
            if all(part is not own for part in parts):
                raise _later_page()
            first, *later = parts
            extraction = await joined(story, parts, self._extractor, options)
            # A site may also show the whole story on one page. No holder of that key waits for another.
            of_whole = [key for key in self._body_keys(extraction)[:1] if key not in keys]
            await self._reservations.hold(of_whole)
            keys += of_whole
            self._check_body_is_new(extraction)
            try:
                self._check_wanted(first.given, extraction, options)
            except Unwanted:  # Each of its pages would gather it again, to the same end.
                self._reservations.record.add([key for part in parts for key in part.keys])
                raise
            self._observer.see(first.given, options, extraction, None)
        self._reporter.count("pages/joined", by=len(later))
        return Gathered(first.url, extraction, keys)

    def _check_wanted(self, first_page: Input, extraction: Extraction, options: Options) -> None:
        if unwanted := why_unwanted(extraction.values, options):
            self._observer.see(first_page, options, extraction, unwanted)
            raise unwanted

    async def _check_page_is_new(self, url: str) -> None:
        async with self._reservations.holding(page_key(url)):
            if self._is_given(page_key(url)):
                raise _later_page()

    def _check_body_is_new(self, extraction: Extraction) -> None:
        if any(map(self._is_given, self._body_keys(extraction))):
            raise Unwanted.duplicate()

    def _body_keys(self, extraction: Extraction) -> list[str]:
        return extraction.body_keys if self._drops_duplicates else []

    def _is_given(self, key: str) -> bool:
        return key in self._reservations.record


def _later_page() -> Unwanted:
    return Unwanted("later_page", "it is a part of another item")
