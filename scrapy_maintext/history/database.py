"""The history's file: an SQLite database, with the format's version as its `user_version`.

Each change outlives a kill.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from ..errors import MainTextError
from .locks import locked
from .migrations import migrate_from_1, migrate_from_2

FORMAT_VERSION = 3

_APPLICATION = int.from_bytes(b"mtxh")
_SCHEMA = (
    """CREATE TABLE addresses (
        key TEXT PRIMARY KEY, url TEXT NOT NULL,
        start TEXT,                               -- The start address whose crawl last met it,
        met INTEGER DEFAULT 0, ways INTEGER,      -- in which run, and how.
        answered INTEGER DEFAULT 0, answer TEXT,  -- In which run, and with what.
        kept TEXT, kept_body TEXT, is_gone INTEGER DEFAULT 0, file TEXT, checksums TEXT)""",
    "CREATE INDEX by_file ON addresses (file) WHERE file IS NOT NULL",
    "CREATE INDEX by_kept_body ON addresses (kept_body) WHERE kept_body IS NOT NULL",
    "CREATE TABLE caches (key TEXT PRIMARY KEY, cache BLOB)",
    # Articles' values. `shown` is null once it has become `kept`.
    "CREATE TABLE contents (key TEXT PRIMARY KEY, shown BLOB, kept BLOB)",
    "CREATE TABLE open_runs (run INTEGER PRIMARY KEY AUTOINCREMENT, plan TEXT, started REAL)",
    f"PRAGMA application_id = {_APPLICATION}",
)
_COLUMNS_OF_3 = (
    "shown_since INTEGER DEFAULT 0",  # The run from which it has shown the body that it shows now.
    "is_troubled INTEGER DEFAULT 0",  # An earlier run found its article held or failing, on a sound site.
    "withdrawn REAL",  # When its article left the output.
)


class HistoryError(MainTextError):
    """The history cannot be read or written."""


class Database:
    def __init__(self, path: Path | None, locks: bool = False) -> None:
        """With no *path* it lasts for one crawl. One that no locked output guards *locks* itself."""
        self.path = path
        with ExitStack() as opened, self._failing_clearly():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            if path and locks:
                opened.enter_context(locked(path))
            self._connection = opened.enter_context(closing(sqlite3.connect(path or "", isolation_level=None)))
            self._prepare()
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        with self._failing_clearly(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    def _prepare(self) -> None:
        if self.value("PRAGMA application_id") != _APPLICATION and self.value("SELECT count(*) FROM sqlite_master"):
            raise self._failure("it is a database of something else")
        self.execute("PRAGMA journal_mode = WAL")  # So no change waits for the disk.
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute("CREATE TEMP TABLE given (key TEXT PRIMARY KEY, url TEXT, version TEXT, body TEXT)")
        self.execute("CREATE INDEX temp.by_given_body ON given (body)")
        with self.transaction():
            version = self.value("PRAGMA user_version")
            if version > FORMAT_VERSION:
                raise self._failure(f"it has format version {version}; this release reads up to {FORMAT_VERSION}")
            for statement in _SCHEMA if version <= 1 else ():
                self.execute(statement)
            for column in _COLUMNS_OF_3 if version <= 2 else ():
                self.execute(f"ALTER TABLE addresses ADD COLUMN {column}")
            if version == 1:
                migrate_from_1(self._connection)
            if version == 2:
                migrate_from_2(self._connection)
            self.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def value(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self.execute(query, *values)), None)

    def iterate(self, query: str) -> Iterator[Any]:
        """For more rows than should be in memory at once."""
        with self._failing_clearly():
            yield from self._connection.execute(query)

    def execute(self, query: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from None

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise self._failure(error) from None

    def _failure(self, cause: object) -> HistoryError:
        is_damaged = getattr(cause, "sqlite_errorcode", None) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
        advice = ". Move it away to start afresh" if is_damaged else ""
        return HistoryError(f"cannot use the history {self.path}: {cause}{advice}")
