"""What earlier crawls gave, so that a later one gives only what is new or has changed.

The file is an SQLite database, with the format's version as its `user_version`.
"""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import MainTextError

FORMAT_VERSION = 1
COMPARED = "text", "markdown", "title"

_APPLICATION = int.from_bytes(b"mtxh")
_DIGEST_BYTES, _BATCH = 16, 500
_SCHEMA = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS articles (url TEXT PRIMARY KEY, digest BLOB NOT NULL, body BLOB) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_body ON articles (body);
CREATE TABLE IF NOT EXISTS gone (url TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS visits (url TEXT PRIMARY KEY, run INTEGER, validators TEXT, links BLOB);
CREATE TABLE IF NOT EXISTS runs (run INTEGER PRIMARY KEY, spider TEXT, plan BLOB, options BLOB, is_over INTEGER);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Visit(NamedTuple):
    """A page that `ArticleSpider` is done with."""

    run: int
    validators: dict[str, str]  # The headers of a conditional request.
    links: list[str]


class Run(NamedTuple):
    number: int
    is_resumed: bool
    first_alike: int  # The first of the runs since which pages are extracted as they are now.


class History:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._failing_clearly():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, isolation_level=None)
        try:
            self._prepare()
        except MainTextError:
            self.close()
            raise

    def _prepare(self) -> None:
        application, version = self._one("PRAGMA application_id"), self._one("PRAGMA user_version")
        if application != _APPLICATION and self._one("SELECT count(*) FROM sqlite_master"):
            raise MainTextError(f"cannot use the history {self._path}: it is a database of something else")
        if version not in (0, FORMAT_VERSION):
            cause = f"it has format version {version}; this release reads version {FORMAT_VERSION}"
            raise MainTextError(f"cannot use the history {self._path}: {cause}")
        with self._failing_clearly():  # So each change outlives a kill, and none waits for the disk.
            self._database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")

    def close(self) -> None:
        self._database.close()

    def change_in(self, url: str, values: Mapping[str, Any]) -> str | None:
        known = self._one("SELECT digest FROM articles WHERE url = ?", url)
        return "new" if known is None else None if known == _digest_of(values) else "changed"

    def has_elsewhere(self, body: str, url: str) -> bool:
        return bool(self._one("SELECT 1 FROM articles WHERE body = ? AND url != ?", _hash(body), url))

    def free_body(self, url: str) -> None:
        self._rows("UPDATE articles SET body = NULL WHERE url = ?", url)

    def remember(self, url: str, values: Mapping[str, Any], body: str | None) -> None:
        self._rows("REPLACE INTO articles VALUES (?, ?, ?)", url, _digest_of(values), body and _hash(body))
        self._rows("DELETE FROM gone WHERE url = ?", url)

    def __contains__(self, url: str) -> bool:
        return bool(self._one("SELECT 1 FROM articles WHERE url = ?", url))

    def forget(self, url: str, is_gone: bool = False) -> None:
        if is_gone:
            self._rows("REPLACE INTO gone VALUES (?)", url)
        for table in "visits", "articles", *([] if is_gone else ["gone"]):
            self._rows(f"DELETE FROM {table} WHERE url = ?", url)

    def articles(self) -> Iterator[str]:
        return self._urls("articles")

    def gone(self) -> Iterator[str]:
        return self._urls("gone")

    def _urls(self, table: str) -> Iterator[str]:
        """A batch at a time, so that the table may change meanwhile."""
        after = ""
        while rows := self._rows(f"SELECT url FROM {table} WHERE url > ? ORDER BY url LIMIT {_BATCH}", after):
            yield from (url for (url,) in rows)
            after = rows[-1][0]

    def start_run(self, spider: str, plan: str, options: str) -> Run:
        """The last one goes on if it was cut short, and was the same crawl."""
        query = "SELECT run, plan = ? AND options = ? AND NOT is_over FROM runs WHERE spider = ? ORDER BY run DESC"
        number, is_resumed = next(iter(self._rows(f"{query} LIMIT 1", _hash(plan), _hash(options), spider)), (0, False))
        if not is_resumed:
            insert = "INSERT INTO runs VALUES (NULL, ?, ?, ?, 0) RETURNING run"
            number = self._one(insert, spider, _hash(plan), _hash(options))
        unlike = self._one("SELECT max(run) FROM runs WHERE spider = ? AND options != ?", spider, _hash(options))
        return Run(number, bool(is_resumed), (unlike or 0) + 1)

    def end_run(self, run: Run) -> None:
        self._rows("UPDATE runs SET is_over = 1 WHERE run = ?", run.number)

    def visit_to(self, url: str) -> Visit | None:
        for run, validators, links in self._rows("SELECT run, validators, links FROM visits WHERE url = ?", url):
            return Visit(run, json.loads(validators), zlib.decompress(links).decode().split())
        return None

    def note_visit(self, url: str, visit: Visit) -> None:
        links = zlib.compress("\n".join(visit.links).encode(errors="replace"), 1)
        self._rows("REPLACE INTO visits VALUES (?, ?, ?, ?)", url, visit.run, json.dumps(visit.validators), links)

    def _one(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self._rows(query, *values)), None)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._failing_clearly():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise HistoryError(f"cannot use the history {self._path}: {error}") from None


class HistoryError(MainTextError):
    """The history cannot be read or written."""


def _digest_of(values: Mapping[str, Any]) -> bytes:
    return _hash(json.dumps([values.get(name) for name in COMPARED]))


def _hash(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=_DIGEST_BYTES).digest()
