"""Sample pages and their labels, in one SQLite file that a crawl and the workbench can share."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import MainTextError
from ..page.domains import site_of
from .labelled import LabelledPage, read_labelled

FORMAT_VERSION = 1
_APPLICATION = 0x4D545854  # "MTXT"
_SCHEMA = (
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        url TEXT NOT NULL UNIQUE,
        site TEXT NOT NULL,
        title TEXT,
        confidence REAL NOT NULL,
        rank REAL,           -- The highest is evicted first. NULL for a page that a user added.
        label TEXT,          -- The right body.
        label_blocks TEXT,   -- The same as JSON: [[a block's text, which of its occurrences], ...]
        html BLOB NOT NULL   -- UTF-8, compressed with zlib.
    )""",
    "CREATE INDEX pages_by_site ON pages (site, rank)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


@dataclass(frozen=True)
class Sample:
    id: int
    url: str
    site: str
    html: str
    label: str | None
    label_blocks: list[tuple[str, int]]


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        if not create and not path.is_file():
            raise MainTextError(f"{path}: no such file")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=10, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            raise MainTextError(f"{path}: cannot open the samples: {error}") from None
        self._db.row_factory = sqlite3.Row
        try:
            self._prepare()
        except (sqlite3.Error, ValueError) as error:
            self.close()
            raise MainTextError(f"{path}: cannot open the samples: {error}") from None

    def _prepare(self) -> None:
        if not self._value("PRAGMA application_id"):
            with self._transaction():
                if not self._value("SELECT count(*) FROM sqlite_master"):
                    for statement in _SCHEMA:
                        self._db.execute(statement)
        if self._value("PRAGMA application_id") != _APPLICATION:
            raise ValueError("it is another program's database")
        if (version := self._value("PRAGMA user_version")) != FORMAT_VERSION:
            raise ValueError(f"it has format version {version}; this release reads {FORMAT_VERSION}")
        self._db.execute("PRAGMA journal_mode = WAL")  # Readers do not wait for the writer.
        self._db.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        self._db.close()

    def offer(self, url: str, html: str, title: str | None, confidence: float, per_site: int) -> None:
        """Keep a crawled page if it ranks among its site's *per_site*. Labelled pages always stay."""
        # Some chance in the rank keeps a few ordinary pages among the doubtful ones.
        rank = confidence + zlib.crc32(url.encode()) / 2**32 / 2
        evictable = "FROM pages WHERE site = :site AND label IS NULL AND rank IS NOT NULL"
        keys = {"site": site_of(url), "rank": rank, "url": url, "most": per_site}
        better = self._value(f"SELECT count(*) {evictable} AND rank <= :rank AND url != :url", keys)
        if better >= per_site and not self._value("SELECT count(*) FROM pages WHERE url = :url", keys):
            return
        with self._transaction():
            self._put(url, html, title, confidence, rank)
            self._db.execute(
                f"DELETE FROM pages WHERE id IN (SELECT id {evictable} ORDER BY rank LIMIT -1 OFFSET :most)", keys
            )

    def add(self, url: str, html: str, title: str | None, confidence: float) -> int:
        """Keep a user's own page for good."""
        with self._transaction():
            if self._value("SELECT count(*) FROM pages WHERE url = ? AND label IS NOT NULL", (url,)):
                raise MainTextError(f"a labelled page has the URL {url}; give another, or clear that label")
            self._put(url, html, title, confidence, None)
            return int(self._value("SELECT id FROM pages WHERE url = ?", (url,)))

    def _put(self, url: str, html: str, title: str | None, confidence: float, rank: float | None) -> None:
        self._db.execute(
            """INSERT INTO pages (url, site, title, confidence, rank, html) VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT (url) DO UPDATE SET (title, confidence, rank, html) =
                (excluded.title, excluded.confidence, excluded.rank, excluded.html)
            WHERE label IS NULL AND (rank IS NOT NULL OR excluded.rank IS NULL)""",
            (url, site_of(url), title, confidence, rank, zlib.compress(html.encode(errors="replace"), 3)),
        )

    def set_label(self, page_id: int, label: str | None, blocks: list[tuple[str, int]]) -> None:
        self._db.execute(
            "UPDATE pages SET label = ?, label_blocks = ? WHERE id = ?", (label, json.dumps(blocks), page_id)
        )

    def sites(self) -> list[dict[str, Any]]:
        return self._rows(
            """SELECT site, count(*) AS pages, count(label) AS labelled, avg(confidence) AS confidence
            FROM pages GROUP BY site ORDER BY avg(confidence), site"""
        )

    def pages(self, site: str) -> list[dict[str, Any]]:
        query = "SELECT id, url, title, confidence, label IS NOT NULL AS labelled FROM pages WHERE site = ?"
        return self._rows(f"{query} ORDER BY confidence, id", site)

    def sample(self, page_id: int) -> Sample | None:
        return next(self._samples("id = ?", page_id), None)

    def labelled(self, site: str | None = None) -> Iterator[LabelledPage]:
        for sample in self._samples("label IS NOT NULL AND site = coalesce(?, site)", site):
            yield LabelledPage(sample.url, sample.html, sample.label)

    def _samples(self, condition: str, value: object) -> Iterator[Sample]:
        for row in self._db.execute(f"SELECT * FROM pages WHERE {condition} ORDER BY id", (value,)):
            blocks = [(text, occurrence) for text, occurrence in json.loads(row["label_blocks"] or "[]")]
            yield Sample(
                row["id"], row["url"], row["site"], zlib.decompress(row["html"]).decode(), row["label"], blocks
            )

    def _rows(self, query: str, *values: object) -> list[dict[str, Any]]:
        return [dict(row) for row in self._db.execute(query, values)]

    def _value(self, query: str, values: Any = ()) -> Any:
        return self._db.execute(query, values).fetchone()[0]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield


def is_store(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(15) == b"SQLite format 3"
    except OSError:
        return False


def read_labels(path: Path) -> list[LabelledPage]:
    """The labelled pages of a store or of a JSON Lines file."""
    if not is_store(path):
        return read_labelled(path)
    store = Store(path)
    try:
        pages = list(store.labelled())
    finally:
        store.close()
    if not pages:
        raise MainTextError(f"{path}: no page has a label yet; label some with 'scrapy maintext serve'")
    return pages
