"""Give each story once and whole: gather its pages, and refuse what an earlier item has given."""

from __future__ import annotations

from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import NamedTuple

from scrapy.http import Response

from ..filters import Unwanted, body_keys, check_wanted
from ..metadata.page_numbers import number_in, unnumbered
from ..options import Options
from ..page.inputs import Input
from .claims import Claims
from .extractor import Extractor
from .further_pages import FurtherPages, Part, Story, Values, has_other_pages, page_key
from .joining import joined
from .stats import Reporter


class Taken(NamedTuple):
    url: str | None  # Of its first page.
    values: Values
    keys: list[str]  # They are held, until the item's end is known.


class Once:
    def __init__(
        self, claims: Claims, extractor: Extractor, pages: FurtherPages, reporter: Reporter, drops_duplicates: bool
    ) -> None:
        self._claims, self._extractor, self._pages, self._reporter = claims, extractor, pages, reporter
        self._drops_duplicates = drops_duplicates

    async def take(self, given: Input, response: Response | None, options: Options) -> Taken:
        """Raises Unwanted for a page that is to give no item."""
        url = given.url
        if options.max_pages == 1 or url is None:
            return await self._alone(url, await self._read(given, response, options), options)
        async with AsyncExitStack() as stack:
            stack.enter_context(self._pages.offering(url, given))
            # One item at a time gathers a story. A later page most often finds then that it need not be read.
            if is_numbered := number_in(url) is not None:
                await stack.enter_async_context(self._turn(url))
            await self._check_page_is_new(url)
            own = Part(url, given, await self._read(given, response, options))
            if not has_other_pages(own):
                return await self._alone(url, own.values, options, [page_key(url)] if is_numbered else [])
            if not is_numbered:
                await stack.enter_async_context(self._turn(own.pager.next_page or url))
                await self._check_page_is_new(url)
            self._check_body_is_new(own.values)
            return await self._whole(own, await self._pages.story_of(own, response, options), options)

    def _turn(self, later_url: str) -> AbstractAsyncContextManager[None]:
        return self._claims.holding(f"story {unnumbered(later_url)}")

    async def _read(self, given: Input, response: Response | None, options: Options) -> Values:
        values = await self._extractor.extract(given, options, response)
        self._reporter.count_result(values, given.url)
        return values

    async def _alone(self, url: str | None, values: Values, options: Options, pages: list[str] | None = None) -> Taken:
        check_wanted(values, options)
        keys = [*self._body_keys(values)[:1], *(pages or ())]
        await self._claims.hold(keys)
        with self._claims.releasing_on_error(keys):
            self._check_body_is_new(values)
        return Taken(url, values, keys)

    async def _whole(self, own: Part, story: Story, options: Options) -> Taken:
        keys_of = {part.url: [*part.keys, *self._body_keys(part.values)[:1]] for part in story.in_order()}
        keys = [key for each in keys_of.values() for key in each]
        await self._claims.hold(keys)
        with self._claims.releasing_on_error(keys):
            # Another item may have given some of them meanwhile, under another address.
            parts = [part for part in story.in_order() if not any(map(self._is_given, keys_of[part.url]))]
            self._check_body_is_new(own.values)
            if all(part is not own for part in parts):
                raise _later_page()
            first, *later = parts
            values = await joined(story, parts, self._extractor, options)
            # A site may also show the whole story on one page. No holder of that key waits for another.
            of_whole = [key for key in self._body_keys(values)[:1] if key not in keys]
            await self._claims.hold(of_whole)
            keys += of_whole
            self._check_body_is_new(values)
            try:
                check_wanted(values, options)
            except Unwanted:  # Each of its pages would gather it again, to the same end.
                self._claims.record.add([key for part in parts for key in part.keys])
                raise
        self._reporter.count("pages/joined", by=len(later))
        return Taken(first.url, values, keys)

    async def _check_page_is_new(self, url: str) -> None:
        async with self._claims.holding(page_key(url)):
            if self._is_given(page_key(url)):
                raise _later_page()

    def _check_body_is_new(self, values: Values) -> None:
        if any(map(self._is_given, self._body_keys(values))):
            raise Unwanted.duplicate()

    def _body_keys(self, values: Values) -> list[str]:
        return body_keys(values) if self._drops_duplicates else []

    def _is_given(self, key: str) -> bool:
        return key in self._claims.record


def _later_page() -> Unwanted:
    return Unwanted("later_page", "it is a part of another item")
