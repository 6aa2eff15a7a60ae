"""What a crawl is told of its pages: stats and log lines."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..errors import MainTextError
from ..page.urls import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(f"{__package__}.pipeline")

_MOST_SITES = 500


class Reporter:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._troubled_sites: set[str] = set()

    def log(self, level: int, message: str, *arguments: Any, traceback: bool = False) -> None:
        logger.log(level, message, *arguments, exc_info=traceback, extra={"spider": self._crawler.spider})

    def count(self, name: str, url: str | None = None, by: int = 1) -> None:
        """Trouble, which comes with its *url*, is also counted by site."""
        assert self._crawler.stats
        self._crawler.stats.inc_value(f"maintext/{name}", by)
        site = site_of(url)
        if site and (site in self._troubled_sites or len(self._troubled_sites) < _MOST_SITES):
            self._troubled_sites.add(site)
            self._crawler.stats.inc_value(f"maintext/sites/{site}/{name}", by)

    def count_result(self, values: Mapping[str, Any], url: str | None) -> None:
        if "kind" in values:
            self.count(f"kinds/{values['kind']}")
        if "text" not in values:  # It was not read any further.
            return
        if not values["text"]:
            self.log(logging.INFO, "No article found in %s", url)
            self.count("empty", url)
            return
        self.count("extracted")

    def count_failure(self, error: Exception, url: str | None) -> None:
        # A bad page needs one line. Anything else is a fault of ours, and gets its traceback.
        is_ours = not isinstance(error, MainTextError)
        self.log(logging.WARNING, "No article from %s: %s", url, str(error), traceback=is_ours)
        self.count("failed", url)
        self.count(f"failed/{type(error).__name__}")
        # Its frames hold the response in a cycle, and Scrapy stops downloading until a large one is freed.
        error.__traceback__ = None

    def count_drop(self, reason: str, url: str | None) -> None:
        self.count("dropped", url if reason.startswith("min_") else None)
        self.count(f"dropped/{reason}")

    def counted(self, name: str) -> int:
        assert self._crawler.stats
        return int(self._crawler.stats.get_value(f"maintext/{name}", 0))
