from __future__ import annotations

import time
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider


class WaitForWork:
    """An empty shared queue may fill again from another process's pages, so wait before closing."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._last_work = time.monotonic()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls(crawler.settings.getfloat("WAIT_FOR_WORK_SECONDS"))
        crawler.signals.connect(extension.note_work, signals.response_received)
        crawler.signals.connect(extension.stay_open, signals.spider_idle)
        return extension

    def note_work(self) -> None:
        self._last_work = time.monotonic()

    def stay_open(self) -> None:
        if time.monotonic() - self._last_work < self._seconds:
            raise DontCloseSpider
