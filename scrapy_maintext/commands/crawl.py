"""``scrapy maintext crawl``."""

from __future__ import annotations

import argparse
import logging
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.defer import deferred_from_coro

from ..crawl.addon import install
from ..crawl.history import History
from ..crawl.spider import ArticleSpider, patterns_in
from ..errors import MainTextError
from ..settings import Settings as OwnSettings
from ..settings import read_settings
from .feed import Feed
from .folder import FRONT_MATTER, Folder, is_folder
from .process import private_settings, process_for
from .summary import Summary
from .terminal import INTERRUPTED, progress, report

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import Settings

_HISTORY = ".maintext-history"
_CUT_SHORT = None, "shutdown", "memusage_exceeded", "cannot_write"  # Reasons for which a crawl ends.
_MOST_ERRORS = 5


@dataclass
class Delivery:
    """The last pipeline: it narrows the articles by date and number, and writes them to the folder if there is one."""

    arguments: argparse.Namespace
    own: OwnSettings
    folder: Folder | None
    advance: Callable[[], None]
    crawler: Crawler = field(init=False)
    count: int = 0
    error: str | None = None

    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        values = {name: item.get(field) for name, field in self.own.fields.items()}
        since, published = self.arguments.since, values.get("published")
        if not any(values.values()):  # It failed, and has been counted.
            raise DropItem("it has no article", "DEBUG")
        if since and published and published < since.isoformat():
            self.crawler.stats.inc_value("maintext/dropped/since")
            raise DropItem("it is too old", "DEBUG")
        if self.error or self.count == self.arguments.limit:
            raise DropItem("the crawl is closing", "DEBUG")
        try:
            if self.folder:
                self.folder.write(item[self.own.url_field], values)
        except OSError as error:
            self.error = f"cannot write to {self.folder and self.folder.root}: {error.strerror}"
            self._close("cannot_write")
            raise DropItem(self.error, "DEBUG") from None
        self.count += 1
        self.advance()
        if self.count == self.arguments.limit:
            self._close("closespider_limit")
        return item

    def _close(self, reason: str) -> None:
        assert self.crawler.engine
        deferred_from_coro(self.crawler.engine.close_spider_async(reason=reason))


def run(arguments: argparse.Namespace, project: Settings) -> int:
    _check(arguments)
    settings = private_settings(project, "spider")
    folder = Folder(Path(arguments.output)) if is_folder(arguments.output) else None
    feed = None if folder else Feed(Path(arguments.output), settings)
    _choose_fields(settings, arguments, is_for_folder=folder is not None)
    if folder:
        settings.set("MAINTEXT_HISTORY", folder.root / _HISTORY, "cmdline")
        _forget_missing(folder)
    own = read_settings(settings)

    with progress("Articles", arguments.limit) as advance:
        delivery = Delivery(arguments, own, folder, advance)
        stats = _crawl(arguments, settings, delivery)
    is_over = stats.get("finish_reason") not in _CUT_SHORT
    summary = Summary(stats, delivery.count, has_history=folder is not None or bool(project.get("MAINTEXT_HISTORY")))
    if feed:
        feed.finish(is_over, has_articles=summary.found > 0)
    removed = _prune(folder) if folder and arguments.prune and is_over else None
    print(summary.text(arguments.output, removed), file=sys.stderr)
    if (
        delivery.error
        or stats.get("maintext/history/failed")
        or any(key.startswith("feedexport/failed") for key in stats)
    ):
        report(delivery.error or "some of the result could not be written; run it again when there is room")
        return 1
    if not is_over:
        print("The crawl was cut short. Run it again to go on.", file=sys.stderr)
        return INTERRUPTED
    if not summary.found:
        report(f"no article was found: {summary.why_nothing()}")
    return 0 if summary.found and not stats.get("maintext/start_failed") else 1


def _check(arguments: argparse.Namespace) -> None:
    patterns_in([*arguments.allow, *arguments.deny])
    for url in arguments.urls:
        scheme, _, rest = url.partition("://") if "://" in url else ("", "", url)
        if scheme.lower() not in ("", "http", "https") or not rest.partition("/")[0].strip(". ") or " " in url.strip():
            raise MainTextError(f"{url!r} is not the address of a site")
    if arguments.limit == 0:
        raise MainTextError("--limit must be 1 or more")
    if arguments.prune and not is_folder(arguments.output):
        raise MainTextError("--prune is for a folder")


def _choose_fields(settings: Settings, arguments: argparse.Namespace, is_for_folder: bool) -> None:
    stated = read_settings(settings).fields if settings.get("MAINTEXT_FIELDS") else None
    if is_for_folder:  # A project's fields are those of its own items.
        asked = (
            stated
            if stated and settings.getpriority("MAINTEXT_FIELDS") == SETTINGS_PRIORITIES["cmdline"]
            else FRONT_MATTER
        )
        fields = {name: name for name in ("title", *asked, "markdown")}
    else:
        fields = dict(stated or {name: name for name in (*FRONT_MATTER, "text", "markdown")})
    if arguments.since:
        fields.setdefault("published", "published")
    settings.set("MAINTEXT_FIELDS", fields, "cmdline")


def _crawl(arguments: argparse.Namespace, settings: Settings, delivery: Delivery) -> dict[str, Any]:
    class Last:
        def process_item(self, item: Any) -> Any:
            return delivery.process_item(item)

    install(settings, "ITEM_PIPELINES", Last, 1_000)
    process = process_for(settings)
    crawler = delivery.crawler = process.create_crawler(ArticleSpider)
    if settings["LOG_LEVEL"] == "CRITICAL":
        crawler.signals.connect(_show_errors, signals.spider_opened)
    urls = [url.strip() for url in arguments.urls]
    process.crawl(crawler, start_urls=urls, allow=arguments.allow, deny=arguments.deny, since=arguments.since)
    process.start()
    stats: dict[str, Any] = crawler.stats.get_stats() if crawler.stats else {}
    if "start_time" not in stats:
        raise MainTextError("the crawl could not start; -L ERROR shows why")
    return stats


def _show_errors() -> None:
    """Scrapy's log is off, but the first few errors are worth a line each."""

    class Lines(logging.Handler):
        shown = 0

        def emit(self, record: logging.LogRecord) -> None:
            self.shown += 1
            if self.shown <= _MOST_ERRORS:
                report(record.getMessage() + (f": {record.exc_info[1]}" if record.exc_info else ""))

    for name in "scrapy_maintext", "scrapy.core.scraper", "scrapy.extensions.feedexport", ArticleSpider.name:
        logging.getLogger(name).addHandler(Lines(logging.ERROR))


def _forget_missing(folder: Folder) -> None:
    """An article whose file was deleted is written again."""
    with closing(History(folder.root / _HISTORY)) as history:
        for url in history.articles():
            if folder.file_of(url) is None:
                history.forget(url)


def _prune(folder: Folder) -> int:
    removed = 0
    with closing(History(folder.root / _HISTORY)) as history:
        for url in history.gone():
            removed += folder.remove(url)
            history.forget(url)
    return removed
