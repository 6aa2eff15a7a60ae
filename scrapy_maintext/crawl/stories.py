"""Gather the pages of one story, whichever of them the spider reached first, and make one article of them."""

from __future__ import annotations

import logging
import re
from collections import ChainMap
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.spidermiddlewares.referer import RefererMiddleware
from w3lib.url import canonicalize_url

from ..body.fingerprint import fingerprint_of
from ..errors import MainTextError
from ..labels.labelled import tokens
from ..metadata.paging import Pager, first_address, series_of, untracked, with_number
from ..options import Options
from ..page.urls import site_of
from ..read import Input
from .extractor import Extractor
from .failures import cause_of
from .job import Extraction
from .origins import is_success
from .stats import Reporter

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

_PAGED_KINDS = "article", "forum"
# What Scrapy notes in a request of that one download.
_META_OF_ONE_DOWNLOAD = "redirect_", "retry_times", "download_slot", "download_latency", "cached_response", "_"
_HEADERS_OF_ONE_DOWNLOAD = b"Content-", b"If-", b"Range", b"Referer", b"Host"
_PAGE_MARK = re.compile(r"\d+|page|seite|pagina|página|[页頁第]")

_SEPARATORS = {"text": "\n\n", "markdown": "\n\n", "html": "\n"}
_LISTS = "posts", "sections", "chunks", "links", "images"
_LEAST_REPEAT = 80  # Characters. Two pages may well both start with "Thanks!"


@dataclass(frozen=True)
class StoryPage:
    """One page of a story. It holds no response, since Scrapy stops downloading while too many are alive."""

    url: str
    page: Input
    extraction: Extraction

    @property
    def values(self) -> dict[str, Any]:
        return self.extraction.values

    @property
    def pager(self) -> Pager:
        return self.extraction.pager

    @property
    def keys(self) -> list[str]:
        """Only its text tells whether "?page=1" is the first page under another name, or the second."""
        if self.pager.number > 1:
            return [page_key(self.url)]
        return [page_key(self.url), f"{page_key(first_address(self.url))} {fingerprint_of(self.values['text'])}"]


@dataclass
class Story:
    parts: dict[int, StoryPage]  # By their numbers.
    missing: dict[int, str] = field(default_factory=dict)
    has_ended: bool = False  # Its last page leads back to an earlier one.

    def in_order(self) -> list[StoryPage]:
        return [self.parts[number] for number in sorted(self.parts)]

    def address_of(self, number: int) -> str | None:
        if (before := self.parts.get(number - 1)) and before.pager.next_page:
            return before.pager.next_page
        nearest = sorted(self.parts, key=lambda each: abs(each - number))
        return next(filter(None, (self.parts[each].pager.others.get(number) for each in nearest)), None)


def page_key(url: str) -> str:
    return f"page {canonicalize_url(untracked(url))}"


def has_other_pages(part: StoryPage) -> bool:
    """A later page lacks much of what tells an article, so there only a listing is ruled out."""
    if not part.values.get("text"):
        return False
    if part.pager.number > 1:
        return part.values.get("kind") not in ("listing", "product")
    return part.pager.next_page is not None and part.values.get("kind") in _PAGED_KINDS


class FurtherPages:
    def __init__(self, crawler: Crawler, extractor: Extractor, given: Container[str], reporter: Reporter) -> None:
        self._crawler, self._extractor, self._reporter = crawler, extractor, reporter
        self._given = given  # The keys of pages that another item has.
        self._at_hand: dict[str, Input] = {}

    @contextmanager
    def offering(self, url: str, given: Input) -> Iterator[None]:
        """While a page waits for its story to be gathered, it need not be fetched for that."""
        self._at_hand[page_key(url)] = given
        try:
            yield
        finally:
            self._at_hand.pop(page_key(url), None)

    async def story_of(self, own: StoryPage, response: Response | None, options: Options) -> Story:
        """Stories are cut after each *max_pages*, counted from page 1, so that the order of the crawl is no matter."""
        number = own.pager.number
        first = number - (number - 1) % options.max_pages
        story = Story({number: own})
        for numbers in range(number - 1, first - 1, -1), range(number + 1, first + options.max_pages):
            await self._follow(story, own, numbers, response, options)
        return story

    async def _follow(
        self, story: Story, own: StoryPage, numbers: range, response: Response | None, options: Options
    ) -> None:
        for number in numbers:
            stated = story.address_of(number)
            # Few pages link back, and a missing one cannot link on. There the address is worked out.
            if number < own.pager.number:
                url = stated or with_number(own.url, own.pager.number, number)
            else:
                url = stated or with_number(story.missing.get(number - 1, ""), number - 1, number)
            if not url or page_key(url) in self._given:
                return
            try:
                part = await self._part_at(url, response, options)
                if any(_is_same_page(part, each) for each in story.parts.values()):
                    if story.address_of(number + 1) and stated and number > own.pager.number:
                        raise MainTextError("it shows an earlier page")
                    story.has_ended = True  # Past their last page, some sites show an earlier one.
                    return
                _check_belongs(part, own, url)
            except Exception as error:
                error.__traceback__ = None  # Its frames hold the response.
                if not stated and number > own.pager.number:
                    return
                self._reporter.log(logging.WARNING, "%s goes on without its page %s: %s", own.url, url, cause_of(error))
                self._reporter.count("pages/failed", own.url)
                story.missing[number] = url
            else:
                story.parts[number] = part

    async def _part_at(self, url: str, like: Response | None, options: Options) -> StoryPage:
        given = self._at_hand.get(page_key(url)) or await self._fetched(url, like, options)
        return StoryPage(given.url or url, given, await self._extractor.extract(given, options, is_part=True))

    async def _fetched(self, url: str, like: Response | None, options: Options) -> Input:
        """Through the downloader's middlewares, so robots.txt, offsite rules, delays and the cache apply."""
        request = _request_like(like.request if like else None, url)
        if like and (referer := self._crawler.get_spider_middleware(RefererMiddleware)):
            referer.get_processed_request(request, like)
        assert self._crawler.engine
        response = await self._crawler.engine.download_async(request)
        if not is_success(response):
            raise MainTextError(f"HTTP status {response.status}")
        return self._extractor.input_of(response, response.url, options)


def _request_like(earlier: Request | None, url: str) -> Request:
    """Any of its headers may be a credential, so another origin gets none of them."""
    if earlier is None:
        return Request(url)
    meta = {key: value for key, value in earlier.meta.items() if not key.startswith(_META_OF_ONE_DOWNLOAD)}
    headers = {name: value for name, value in earlier.headers.items() if not name.startswith(_HEADERS_OF_ONE_DOWNLOAD)}
    if urlsplit(url)[:2] != urlsplit(earlier.url)[:2]:
        meta = {key: value for key, value in meta.items() if not key.startswith("http_")}
        headers = {name: value for name, value in headers.items() if name == b"Proxy-Authorization"}
    return Request(url, headers=headers, meta=meta)


def _is_same_page(part: StoryPage, other: StoryPage) -> bool:
    return page_key(part.url) == page_key(other.url) or part.values["text"] == other.values["text"]


def _check_belongs(part: StoryPage, own: StoryPage, asked_for: str) -> None:
    if site_of(part.url) != site_of(own.url) or series_of(part.url) != series_of(asked_for):
        raise MainTextError(f"it leads to {part.url}")
    if not part.values["text"]:
        raise MainTextError("no text was found in it")
    if part.values.get("kind") == "other" and not part.pager.others and len(own.pager.others) > 1:
        raise MainTextError("it has no pager, and may be a notice of an error")
    words, own_words = _title_words(part), _title_words(own)
    if 2 * len(words & own_words) < min(len(words), len(own_words)):
        raise MainTextError(f"it has another title, {part.values['title']!r}")


def _title_words(part: StoryPage) -> set[str]:
    return set(tokens(_PAGE_MARK.sub("", (part.values.get("title") or "").lower())))


def repeated_lines(text: str, earlier: str) -> frozenset[str]:
    """Those at either end of a later page that an earlier one has too, as a lead or an opening post."""
    known, lines = set(earlier.splitlines()), text.splitlines()
    ends = (list(takewhile(known.__contains__, each)) for each in (lines, reversed(lines)))
    return frozenset(line for end in ends if sum(map(len, end)) >= _LEAST_REPEAT for line in end)


async def joined(story: Story, parts: list[StoryPage], extractor: Extractor, options: Options) -> Extraction:
    """The metadata and the confidence are the first page's, so a weak later one does not cost the item."""
    pages = [parts[0].values]
    for part in parts[1:]:
        if repeats := repeated_lines(part.values["text"], pages[0]["text"]):
            pages.append((await extractor.extract(part.page, options, leave_out=repeats, is_part=True)).values)
        else:
            pages.append(part.values)
    values = dict(pages[0])
    for name in values:
        found = [each[name] for each in pages if name in each]
        if name in _SEPARATORS:
            values[name] = _SEPARATORS[name].join(filter(None, found))
        elif name in _LISTS:
            values[name] = [each for page in found for each in page]
        elif name == "comments":  # Most sites show them under every page.
            values[name] = list({tuple(each.values()): each for page in found for each in page}.values())
        elif name == "anchors":
            values[name] = dict(ChainMap(*found))
        elif name == "paywalled":
            values[name] = any(found)
    if "fingerprint" in values:
        values["fingerprint"] = fingerprint_of(values["text"])
    following = None if story.has_ended else pages[-1].get("next_page")
    values["next_page"] = story.missing[min(story.missing)] if story.missing else following
    return replace(parts[0].extraction, values=values)
