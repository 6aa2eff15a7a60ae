"""Waiting that works under every kind of event loop."""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

T = TypeVar("T")


async def result_of(future: Future[T]) -> T:
    if is_asyncio_available():
        return await asyncio.wrap_future(future)
    from twisted.internet import reactor

    done: Deferred[None] = Deferred()
    future.add_done_callback(lambda _: reactor.callFromThread(done.callback, None))
    await done
    return future.result()


class InProgress:
    """Work under way, by a name of the caller's choice."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._waiting: dict[str, list[Deferred[None]]] = defaultdict(list)

    @contextmanager
    def of(self, name: str) -> Iterator[None]:
        self._counts[name] += 1
        try:
            yield
        finally:
            self._counts[name] -= 1
            if not self._counts[name]:
                del self._counts[name]
                for waiter in self._waiting.pop(name, ()):
                    waiter.callback(None)

    async def end_of(self, name: str) -> None:
        if name in self._counts:
            self._waiting[name].append(waiter := Deferred[None]())
            await maybe_deferred_to_future(waiter)
