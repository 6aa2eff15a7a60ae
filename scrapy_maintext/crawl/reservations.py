"""Keys that an item holds while it goes through the pipelines.

A key is free, held or given. An item first holds its keys, which makes any other item with one of them wait. Scrapy's
signals then tell how it ended: its keys are given if it has passed every pipeline, and free again if it was dropped or
has failed. So an article is never lost because its first copy did not get through. A hold also ends by itself after
some minutes, in case no signal ever comes (see seen.py).

ArticleSpider fills its items itself, before they reach the pipeline. It marks their reservations as *prefilled*, and
the pipeline passes those items on as they are.
"""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.http import Response

from .items import url_of
from .seen import SeenKeys
from .waiting import sleep

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

# Seconds between tries. Keys are polled, since their holder may be another crawler that shares the Redis.
_FIRST_WAIT, _LONGEST_WAIT = 0.005, 0.25


class OwnDrop(DropItem):
    """An item that we dropped ourselves, and that so has no reservation."""


@dataclass(eq=False)
class Reservation:
    keys: Collection[str]
    forms: Collection[Any]  # The item before and after it was filled.
    url: str | None
    response_id: int
    on_passed: Callable[[], None] | None
    is_prefilled: bool = False  # Until its item has reached the pipeline.

    def is_for(self, item: Any) -> bool:
        return any(item is form for form in self.forms)


class Reservations:
    def __init__(self, crawler: Crawler, record: SeenKeys, url_field: str) -> None:
        self.record, self._url_field = record, url_field
        self._pending: list[Reservation] = []
        crawler.signals.connect(self._on_passed, signals.item_scraped)
        crawler.signals.connect(self._on_dropped, signals.item_dropped)
        crawler.signals.connect(self._on_failed, signals.item_error)

    async def hold(self, keys: Collection[str]) -> None:
        """Wait until no other item holds any of *keys*, and take them all at once. So no two wait for each other."""
        started = time.monotonic()
        while keys and not self.record.hold(keys):
            await sleep(min(max(_FIRST_WAIT, (time.monotonic() - started) / 4), _LONGEST_WAIT))

    @asynccontextmanager
    async def holding(self, key: str) -> AsyncIterator[None]:
        await self.hold([key])
        try:
            yield
        finally:
            self.record.release([key])

    @contextmanager
    def releasing_on_error(self, keys: Collection[str]) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.record.release(keys)
            raise

    def hold_until_item_ends(
        self, keys: Collection[str], items: list[Any], response: Response | None, on_passed: Callable[[], None] | None
    ) -> None:
        """*items* has the item before and after it was filled."""
        if keys or on_passed:
            url = url_of(items[-1], self._url_field)
            self._pending.append(Reservation(keys, items, url, id(response), on_passed))

    def mark_last_as_prefilled(self) -> None:
        self._pending[-1].is_prefilled = True

    def take_prefilled_mark(self, item: Any) -> bool:
        """Whether the item had that mark. A middleware may have replaced the item, and then its URL tells."""
        for reservation in (pending for pending in self._pending if pending.is_prefilled):
            url = url_of(item, self._url_field)
            if reservation.is_for(item) or (url and reservation.url == url):
                reservation.is_prefilled = False
                return True
        return False

    def give(self, keys: Collection[str]) -> None:
        self.record.add(keys)
        self.record.release(keys)

    def close(self) -> None:
        for reservation in self._pending:
            self.record.release(reservation.keys)
        self.record.close()

    def _on_passed(self, item: Any, response: object) -> None:
        if reservation := self._reservation_of(item, response):
            self.give(reservation.keys)
            if reservation.on_passed:
                reservation.on_passed()

    def _on_dropped(self, item: Any, response: object, exception: Exception) -> None:
        if isinstance(exception, OwnDrop):
            # The traceback would keep the response alive in a cycle, and Scrapy pauses while too many are alive.
            exception.__traceback__ = None
        else:
            self._on_failed(item, response)

    def _on_failed(self, item: Any, response: object) -> None:
        if reservation := self._reservation_of(item, response):
            self.record.release(reservation.keys)

    def _reservation_of(self, item: Any, response: object) -> Reservation | None:
        """Take it off the list. Another pipeline may have replaced the item: then its URL or its response tells."""
        if not self._pending:
            return None
        url = url_of(item, self._url_field)
        reservation = (
            next((pending for pending in self._pending if pending.is_for(item)), None)
            or next((pending for pending in self._pending if url and pending.url == url), None)
            or next((pending for pending in self._pending if not url and pending.response_id == id(response)), None)
        )
        if reservation:
            self._pending.remove(reservation)
        return reservation
