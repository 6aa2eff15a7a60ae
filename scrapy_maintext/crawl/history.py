"""Lets only new and changed articles through. After a kill it may give one twice, but it loses none."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.extensions.feedexport import FeedExporter
from w3lib.url import file_uri_to_path

from ..history.addresses import address_of, key_of
from ..history.articles import Articles
from ..history.claims import Claim, best_of
from ..history.database import HistoryError
from ..history.sketches import sketch_of
from ..history.versions import COMPARED, FACT_DIGITS, Version, digest_of, facts_in, meaning_of
from .job import Extraction
from .stats import Reporter

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

_STEP = 2**16  # Bytes.

_SIGNAL_LOG = logging.getLogger("scrapy.utils.signal")


def end_last_line(path: Path) -> int:
    """A kill or a full disk may have left half a line, which would spoil the next. Gives the file's size."""
    with path.open("r+b") as file:
        size = start = file.seek(0, os.SEEK_END)
        tail = b""
        while start and b"\n" not in tail:
            end, start = start, file.seek(max(start - _STEP, 0))
            tail = file.read(end - start) + tail
        last = tail.rpartition(b"\n")[2]
        if last.startswith(b"{") and not _is_json(last):
            return file.truncate(size - len(last))
        file.seek(size)
        return size + file.write(b"\n" if last else b"")


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def version_of(url: str, extraction: Extraction) -> Version:
    values, cut_by = extraction.values, extraction.notes.cut_by
    canonical = address_of(values.get("canonical_url") or url)
    return Version(
        digest_of(json.dumps([values.get(name) for name in COMPARED])),
        digest_of(extraction.body_keys[-1]),
        len(values["text"]),
        values.get("title"),
        None if key_of(canonical) == key_of(address_of(url)) else canonical,
        extraction.shows_another_page,
        bool(values.get("paywalled")),
        facts=facts_in(values),
        stated=list(extraction.notes.stated),
        cut_by=digest_of(json.dumps(cut_by))[:FACT_DIGITS] if cut_by else "",
        meaning=meaning_of(values),
        sketch=sketch_of(values["text"]),
    )


class History:
    """A feed has its items for sure only once it is closed. So the history learns of them when the crawl has ended."""

    def __init__(self, crawler: Crawler, articles: Articles) -> None:
        self.articles, self._crawler, self._reporter = articles, crawler, Reporter(crawler)
        self._has_feed_failed = False
        _SIGNAL_LOG.addFilter(self._note_feed_error)
        if articles.database.path:
            _mend_feeds(crawler.settings.getdict("FEEDS"))
        crawler.signals.connect(self._close, signals.engine_stopped)

    def change_in(self, url: str, version: Version) -> str | None:
        known = self.articles.given(url) or self.articles.kept(url)
        if known is None:
            return "new"
        if not version.is_same_as(known):
            return "changed"
        knows_more = not version.known_facts.keys() <= known.known_facts.keys() or not known.sketch
        if knows_more:  # Store the fuller version, so that the next crawl can compare with it.
            self.note_given(url, version)
        return None

    def is_copy(self, url: str, version: Version) -> bool:
        """Of an article that an earlier crawl gave from another address."""
        given = [Claim(*kept, is_fixed=True) for kept in self.articles.kept_with(version.body)]
        return best_of([Claim(url, version), *given]).url != url

    def note_given(self, url: str, version: Version) -> None:
        """Its item has passed every pipeline."""
        with self._giving_again_on_error():
            self.articles.note_given(url, version)

    def _note_feed_error(self, record: logging.LogRecord) -> bool:
        """Scrapy only logs an item that it could not export. The record has the handler that failed."""
        handlers = record.args.values() if isinstance(record.args, Mapping) else ()
        if any(isinstance(getattr(handler, "__self__", None), FeedExporter) for handler in handlers):
            self._has_feed_failed = True
        return True

    def _close(self) -> None:
        assert self._crawler.stats
        _SIGNAL_LOG.removeFilter(self._note_feed_error)
        with closing(self.articles.database), self._giving_again_on_error():
            if self._has_feed_failed or any("feedexport/failed" in name for name in self._crawler.stats.get_stats()):
                raise HistoryError("a feed could not be written")
            self.articles.keep_given()

    @contextmanager
    def _giving_again_on_error(self) -> Iterator[None]:
        try:
            yield
        except HistoryError as error:
            self._reporter.log(logging.ERROR, "The next crawl will give articles again: %s", str(error))
            self._reporter.count("history/failed")


def _mend_feeds(feeds: Mapping[Any, Mapping[str, Any]]) -> None:
    """Scrapy would add the article that is given again to the half line that it has left."""
    for uri, options in feeds.items():
        path = Path(file_uri_to_path(str(uri)) if str(uri).startswith("file:") else uri)
        form = options.get("format") or path.suffix.removeprefix(".")
        if form in ("jsonlines", "jsonl", "jl") and not options.get("postprocessing") and os.path.isfile(path):
            end_last_line(path)
