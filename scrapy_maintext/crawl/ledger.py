"""The one record of a crawl: a row for each address, with its last answer and the article that the output has of it.

The file is an SQLite database, with the format's version as its `user_version`. Each change outlives a kill.
"""

from __future__ import annotations

import json
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from enum import IntFlag
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import MainTextError
from .addresses import key_of
from .locks import locked
from .rows import UNREACHED, Answer, Cache, File, Outcome, Row, Version, digest_of, facts_in

FORMAT_VERSION = 3

_APPLICATION = int.from_bytes(b"mtxh")
_LONGEST_PAUSE = 7 * 86_400  # Seconds, after which the answers of a run that was cut short are too old to go on from.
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
_ROW = "url, answered, answer, kept, is_gone, file, checksums"
_IS_OF_STARTS = "start IN (SELECT value FROM json_each(?))"
_KEEP = """INSERT INTO addresses (key, url, kept, kept_body) VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT (key) DO UPDATE SET kept = ?3, kept_body = ?4, is_gone = 0"""


class LedgerError(MainTextError):
    """The ledger cannot be read or written."""


class Way(IntFlag):
    """How a run has come to know of an address."""

    NONE = 0
    LINKED = 1
    LISTED = 2


class Cached(NamedTuple):
    row: Row  # With its last answer, from whichever run.
    cache: Cache
    is_done: bool  # By a run that was cut short, and that this one goes on from.


class Ledger:
    def __init__(self, path: Path | None, locks: bool = False) -> None:
        """With no *path* it lasts for one crawl. One that no locked output guards *locks* itself."""
        self.path = path
        self._run = self._resumed_run = -1
        self._starts = "[]"  # Their keys, as JSON. There may be more than a query can have parameters.
        with ExitStack() as opened, self._failing_clearly():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            if path and locks:
                opened.enter_context(locked(path))
            self._database = opened.enter_context(closing(sqlite3.connect(path or "", isolation_level=None)))
            self._prepare()
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def start_run(self, starts: Collection[str], plan: str) -> bool:
        """Whether it goes on from runs of the same *plan* that were cut short."""
        self._starts, plan = json.dumps([key_of(url) for url in starts]), digest_of(plan)
        self._execute("DELETE FROM open_runs WHERE started < ?", time.time() - _LONGEST_PAUSE)
        self._execute("INSERT INTO open_runs VALUES (NULL, ?, ?)", plan, time.time())
        [(self._resumed_run, self._run)] = self._execute(
            "SELECT min(run), max(run) FROM open_runs WHERE plan = ?", plan
        )
        return bool(self._resumed_run < self._run)

    def end_run(self) -> None:
        self._execute("DELETE FROM open_runs WHERE plan = (SELECT plan FROM open_runs WHERE run = ?)", self._run)

    def meet(self, url: str, start: str, way: Way) -> Way:
        """Gives the ways in which this run had met it before."""
        before = Way(self._value("SELECT ways FROM addresses WHERE key = ? AND met = ?", key_of(url), self._run) or 0)
        if not way or way not in before:
            self._execute(
                """INSERT INTO addresses (key, url, start, met, ways) VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT (key) DO UPDATE SET start = ?3, met = ?4, ways = ?5""",
                *(key_of(url), url, key_of(start), self._run, int(before | way)),
            )
        return before

    def has_met(self, url: str) -> bool:
        return bool(self._value("SELECT 1 FROM addresses WHERE key = ? AND met = ?", key_of(url), self._run))

    def note(
        self, url: str, start: str, answer: Answer, cache: Cache | None = None, values: Mapping[str, Any] | None = None
    ) -> None:
        with self.transaction():
            self.meet(url, start, Way.NONE)
            self._execute("UPDATE addresses SET answer = ? WHERE key = ?", json.dumps(answer), key_of(url))
            self._execute("REPLACE INTO caches VALUES (?, ?)", key_of(url), cache and _packed(cache))
            if values:
                query = "INSERT INTO contents VALUES (?1, ?2, NULL) ON CONFLICT (key) DO UPDATE SET shown = ?2"
                self._execute(query, key_of(url), _packed(values))
            self.renew(url, start)

    def renew(self, url: str, start: str) -> None:
        """Its last answer holds in this run too."""
        query = """UPDATE addresses SET url = ?1, start = ?2, answered = ?3, ways = ways * (met = ?3), met = ?3
            WHERE key = ?4"""
        self._execute(query, url, key_of(start), self._run, key_of(url))

    def row(self, url: str) -> Row:
        return next(self._rows("WHERE key = ?", key_of(url)), Row(url))

    def last_row(self, url: str) -> Row:
        """With its last answer, from whichever run."""
        for address, answered, *rest in self._execute(f"SELECT {_ROW} FROM addresses WHERE key = ?", key_of(url)):
            return _row_of(answered or -1, address, answered, *rest)
        return Row(url)

    def cached(self, url: str) -> Cached | None:
        query = f"SELECT cache, {_ROW} FROM addresses JOIN caches USING (key) WHERE key = ? AND cache NOT NULL"
        for cache, address, answered, *rest in self._execute(query, key_of(url)):
            row = _row_of(answered, address, answered, *rest)
            return Cached(row, Cache(*_unpacked(cache)), answered >= self._resumed_run)
        return None

    def rows(self) -> list[Row]:
        """Those that this run has met, and the known articles of its start addresses."""
        condition = f"WHERE met = ? OR (kept IS NOT NULL AND {_IS_OF_STARTS}) ORDER BY key"
        return list(self._rows(condition, self._run, self._starts))

    def articles(self) -> list[str]:
        return [url for (url,) in self._execute("SELECT url FROM addresses WHERE kept IS NOT NULL")]

    def articles_without_file(self) -> list[Row]:
        return list(self._rows("WHERE kept IS NOT NULL AND file IS NULL"))

    def unasked_articles(self) -> list[tuple[str, str | None]]:
        """Known articles that this run has not fetched, each with the key of its start address."""
        query = "SELECT url, start FROM addresses WHERE kept IS NOT NULL AND (answered != ? OR answer LIKE ?)"
        return self._execute(query, self._run, f'["{Outcome.SKIPPED}"%')

    def keepers_of(self, body: str | None) -> list[Row]:
        """The known articles that have this body."""
        return list(self._rows("WHERE kept_body = ? AND NOT is_gone", body))

    def values(self, url: str, is_kept: bool) -> dict[str, Any] | None:
        """Those of the article that the output has, or else of the one that the address last showed."""
        column = "kept" if is_kept else "coalesce(shown, kept)"
        packed = self._value(f"SELECT {column} FROM contents WHERE key = ?", key_of(url))
        return _unpacked(packed) if packed else None

    def keep(self, url: str, version: Version) -> None:
        with self.transaction():
            self._execute(_KEEP, key_of(url), url, json.dumps(version), version.body)
            self._execute(
                "UPDATE contents SET kept = shown, shown = NULL WHERE key = ? AND shown NOT NULL", key_of(url)
            )

    def note_given(self, url: str, version: Version) -> None:
        """It is on its way to the output. Unless `keep_given` follows, this is forgotten."""
        self._execute("REPLACE INTO given VALUES (?, ?, ?)", key_of(url), url, json.dumps(version))

    def given(self, url: str) -> Version | None:
        version = self._value("SELECT version FROM given WHERE key = ?", key_of(url))
        return Version(*json.loads(version)) if version else None

    def keep_given(self) -> None:
        with self.transaction():
            for url, version in self._database.execute("SELECT url, version FROM given"):
                self.keep(url, Version(*json.loads(version)))

    def note_file(self, url: str, file: File) -> None:
        query = "UPDATE addresses SET file = ?, checksums = ? WHERE key = ?"
        self._execute(query, file.path, " ".join(file.checksums), key_of(url))

    def is_file_of_another(self, path: str, url: str) -> bool:
        return bool(self._value("SELECT 1 FROM addresses WHERE file = ? AND key != ?", path, key_of(url)))

    def note_gone(self, url: str) -> None:
        self._execute("UPDATE addresses SET is_gone = 1 WHERE key = ?", key_of(url))

    def forget_article(self, url: str) -> None:
        """Its answer stays, so that links to it still lead to where it has moved."""
        query = "UPDATE addresses SET kept = NULL, kept_body = NULL, file = NULL, checksums = NULL, is_gone = 0"
        with self.transaction():
            self._execute(f"{query} WHERE key = ?", key_of(url))
            self._execute("UPDATE contents SET kept = NULL WHERE key = ?", key_of(url))

    def forget(self, url: str) -> None:
        with self.transaction():
            for table in "addresses", "caches", "contents":
                self._execute(f"DELETE FROM {table} WHERE key = ?", key_of(url))

    def forget_unmet(self) -> None:
        """After a whole run: what is no article, and is no longer linked or listed."""
        query = f"SELECT url FROM addresses WHERE {_IS_OF_STARTS} AND met < ? AND kept IS NULL AND file IS NULL"
        with self.transaction():
            for (url,) in self._execute(query, self._starts, self._run):
                self.forget(url)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._database.in_transaction:
            yield
            return
        with self._failing_clearly(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def _prepare(self) -> None:
        if self._value("PRAGMA application_id") != _APPLICATION and self._value("SELECT count(*) FROM sqlite_master"):
            raise self._failure("it is a database of something else")
        self._execute("PRAGMA journal_mode = WAL")  # So no change waits for the disk.
        self._execute("PRAGMA synchronous = NORMAL")
        self._execute("CREATE TEMP TABLE given (key TEXT PRIMARY KEY, url TEXT, version TEXT)")
        with self.transaction():
            version = self._value("PRAGMA user_version")
            if version > FORMAT_VERSION:
                raise self._failure(f"it has format version {version}; this release reads up to {FORMAT_VERSION}")
            for statement in _SCHEMA if version <= 1 else ():
                self._execute(statement)
            if version == 1:
                self._migrate_from_1()
            if version == 2:
                self._migrate_from_2()
            self._execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _migrate_from_1(self) -> None:
        """It has no values, so its validators are of no use: each article is fetched once more."""
        for (url,) in self._execute("SELECT url FROM gone"):
            self.keep(url, Version("", None))
            self.note_gone(url)
        for url, digest, body in self._execute("SELECT url, digest, body FROM articles"):
            self.keep(url, Version(digest.hex(), body and body.hex()))
        for table in "articles", "gone", "visits", "runs":
            self._execute(f"DROP TABLE {table}")

    def _migrate_from_2(self) -> None:
        """Its versions have no facts. A command's ledger has the values to take them from."""
        for row in self._rows("WHERE kept IS NOT NULL"):
            if row.kept and (values := self.values(row.url, is_kept=True)):
                version = json.dumps(row.kept._replace(facts=facts_in(values)))
                self._execute("UPDATE addresses SET kept = ? WHERE key = ?", version, key_of(row.url))

    def _rows(self, condition: str, *values: object) -> Iterator[Row]:
        return (
            _row_of(self._run, *columns)
            for columns in self._execute(f"SELECT {_ROW} FROM addresses {condition}", *values)
        )

    def _value(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self._execute(query, *values)), None)

    def _execute(self, query: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from None

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise self._failure(error) from None

    def _failure(self, cause: object) -> LedgerError:
        is_damaged = getattr(cause, "sqlite_errorcode", None) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
        return LedgerError(
            f"cannot use the history {self.path}: {cause}{'. Move it away to start afresh' * is_damaged}"
        )


def _row_of(
    run: int, url: str, answered: int, answer: str, kept: str | None, is_gone: int, file: str | None, checksums: str
) -> Row:
    return Row(
        url,
        _answer_of(*json.loads(answer)) if answered == run else UNREACHED,
        Version(*json.loads(kept)) if kept else None,
        bool(is_gone),
        File(file, checksums.split()) if file else None,
    )


def _answer_of(outcome: str, reason: str | None, target: str | None, shown: list[Any] | None) -> Answer:
    return Answer(Outcome(outcome), reason, target, Version(*shown) if shown else None)


def _packed(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode(), 1)


def _unpacked(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))
