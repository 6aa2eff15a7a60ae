"""``scrapy maintext crawl``: fill a ledger, settle it, and write the output from it."""

from __future__ import annotations

import argparse
import asyncio
import logging
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.http import Headers
from scrapy.settings import SETTINGS_PRIORITIES

from ..errors import MainTextError
from ..history.addresses import whole_addresses
from ..history.database import Database
from ..history.locks import locked
from ..settings import AUTO, read_settings
from ..sites.conclusion import Conclusion, conclude
from ..sites.export.base import Export
from ..sites.export.folder import FRONT_MATTER, OF_BODY, is_folder
from ..sites.export.records import feed_form
from ..sites.export.to_feed import ChangesExport, FeedExport, StreamExport, write_report
from ..sites.export.to_folder import FolderExport
from ..sites.ledger import Ledger
from ..sites.saving import SavingSpider
from ..sites.spider.browser import install_browser
from ..sites.spider.gate import Patterns
from ..sites.spider.site import SiteSpider
from .process import private_settings, process_for
from .starts import starts_in
from .terminal import INTERRUPTED, progress, report

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import Settings


_STREAM = "-"
_FOR_SPIDER = "allow", "deny", "since", "limit", "images", "render", "force", "accept"
_MOST_ERRORS = 5


def run(arguments: argparse.Namespace, project: Settings) -> int:
    urls = starts_in(arguments.urls, arguments.input)
    _check(arguments)
    settings = private_settings(project, "spider")
    if arguments.images:
        settings.set("MAINTEXT_DATA_IMAGES", True, "addon")
    SiteSpider.update_settings(settings)
    settings.set("MAINTEXT_WORKERS", AUTO, "addon")
    headers = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS"))
    headers.update(dict(arguments.header))
    settings.set("DEFAULT_REQUEST_HEADERS", dict(headers), "cmdline")
    _choose_fields(settings, is_folder(arguments.output))
    if arguments.render:
        install_browser(settings)
    process = process_for(settings)
    crawler = process.create_crawler(SavingSpider)
    export = _export_for(arguments, crawler)
    has_own_history = bool(crawler.settings["MAINTEXT_HISTORY"]) and not isinstance(export, FolderExport)
    crawler.settings.set("MAINTEXT_HISTORY", None, "cmdline")  # The pipeline has no part in it.
    is_stream = arguments.output == _STREAM  # Then nothing else may be printed there.
    alone = redirect_stdout(sys.stderr) if is_stream else locked(Path(arguments.output), is_folder(arguments.output))
    with alone, closing(Database(export.history, locks=has_own_history)) as database:
        ledger = Ledger(database)
        export.prepare(ledger)
        if arguments.report and arguments.report.is_file() and not arguments.report.is_symlink():
            arguments.report.unlink()  # After a kill, it would pass for this run's.
        with _watching(crawler, arguments.limit):
            choices = {name: getattr(arguments, name) for name in _FOR_SPIDER}
            crawling = process.crawl(crawler, ledger, export, start_urls=urls, **choices)
            process.start()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # Scrapy has taken it over.
        stats = crawler.stats.get_stats() if crawler.stats else {}
        if "start_time" not in stats or stats.get("finish_reason") == "start_error":
            cause = None
            if isinstance(crawling, asyncio.Future) and crawling.done() and not crawling.cancelled():
                cause = crawling.exception()
            raise MainTextError(f"the crawl could not start: {cause or '-L ERROR shows why'}")
        assert isinstance(crawler.spider, SavingSpider)
        return _tell(conclude(crawler.spider, arguments.output), arguments)


def _tell(conclusion: Conclusion, arguments: argparse.Namespace) -> int:
    """Gives the exit status."""
    for line in conclusion.facts:
        arguments.tell(logging.INFO, line)
    for line in conclusion.warnings:
        arguments.tell(logging.WARNING, line)
    for problem in conclusion.problems:
        report(problem)
    if arguments.report:
        write_report(arguments.report, conclusion.rulings)
    if conclusion.is_interrupted:
        print("The crawl was cut short. Run it again to go on.", file=sys.stderr)
        return INTERRUPTED
    return int(conclusion.has_failed)


def _check(arguments: argparse.Namespace) -> None:
    Patterns([*arguments.allow, *arguments.deny])
    if arguments.limit == 0:
        raise MainTextError("--limit must be 1 or more")
    for flag in "prune", "images", "absolute_links":
        if getattr(arguments, flag) and not is_folder(arguments.output):
            raise MainTextError(f"--{flag.replace('_', '-')} is for a folder")


def _choose_fields(settings: Settings, is_for_folder: bool) -> None:
    stated = read_settings(settings).fields if settings.get("MAINTEXT_FIELDS") else None
    if is_for_folder:  # A project's fields are those of its own items.
        is_asked = settings.getpriority("MAINTEXT_FIELDS") == SETTINGS_PRIORITIES["cmdline"]
        facts = [name for name in stated if name not in OF_BODY] if stated and is_asked else FRONT_MATTER
        fields = {name: name for name in ("title", *facts, "markdown")}
    else:
        fields = dict(stated or {name: name for name in (*FRONT_MATTER, "text", "markdown")})
    settings.set("MAINTEXT_FIELDS", fields, "cmdline")


def _export_for(arguments: argparse.Namespace, crawler: Crawler) -> Export:
    path, own = Path(arguments.output), read_settings(crawler.settings)
    export: Export
    if arguments.output == _STREAM:
        export = StreamExport(own)
    elif is_folder(arguments.output):
        accepted = whole_addresses(arguments.accept)
        export = FolderExport(path, arguments.prune, arguments.force, accepted, not arguments.absolute_links)
    elif (form := feed_form(path, crawler)) != "jsonl" and own.history:  # No later run gives an article again.
        raise MainTextError(f"{path}: with MAINTEXT_HISTORY, write JSON Lines, to which each run can add")
    else:
        export = ChangesExport(path, own) if own.history else FeedExport(path, own, form)
    if (to := arguments.report) and (to.is_dir() or not to.parent.is_dir()):
        raise MainTextError(f"{to}: cannot write a file there")
    if to and to.resolve() in (path.resolve(), export.history and export.history.resolve()):
        raise MainTextError(f"{to}: the report needs a name of its own")
    return export


@contextmanager
def _watching(crawler: Crawler, limit: int | None) -> Iterator[None]:
    """Shows the crawl's progress and, where Scrapy's log is off, its first errors."""
    started = time.monotonic()

    def state() -> str:
        stats = dict(crawler.stats.get_stats()) if crawler.crawling and crawler.stats else {}  # The bar has a thread.
        queued = stats.get("scheduler/enqueued", 0) - stats.get("scheduler/dequeued", 0)
        rate = stats.get("downloader/response_count", 0) / (time.monotonic() - started)
        failed = sum(count for name, count in stats.items() if name.startswith("maintext/unfetched/"))
        return f"{queued:,} queued, {rate:.1f} pages a second, {failed + stats.get('maintext/failed', 0):,} failed"

    if crawler.settings["LOG_LEVEL"] == "CRITICAL":
        crawler.signals.connect(_show_errors, signals.spider_opened)
    with progress("Articles", limit, note=state) as advance:
        crawler.signals.connect(advance, signals.item_scraped)
        yield


def _show_errors() -> None:
    class Lines(logging.Handler):
        shown = 0

        def emit(self, record: logging.LogRecord) -> None:
            self.shown += 1
            if self.shown <= _MOST_ERRORS:
                report(record.getMessage() + (f": {record.exc_info[1]}" if record.exc_info else ""))

    for name in "scrapy_maintext", "scrapy.core.scraper", SiteSpider.name:
        logging.getLogger(name).addHandler(Lines(logging.ERROR))
