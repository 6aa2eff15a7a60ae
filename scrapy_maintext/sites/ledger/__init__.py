"""The one record of a crawl: a row for each address, with its last answer and the output's article of it."""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Iterator, Mapping
from enum import IntFlag
from typing import Any, NamedTuple

from ...history.addresses import key_of
from ...history.articles import Articles
from ...history.database import Database
from ...history.packing import packed, unpacked
from ...history.versions import Version, digest_of
from .rows import UNREACHED, Answer, Cache, File, Outcome, Row

_LONGEST_PAUSE = 7 * 86_400  # Seconds, after which the answers of a run that was cut short are too old to go on from.
_ROW = "url, answered, answer, kept, is_gone, file, checksums"
_IS_OF_STARTS = "start IN (SELECT value FROM json_each(?))"


class Way(IntFlag):
    """How a run has come to know of an address."""

    NONE = 0
    LINKED = 1
    LISTED = 2


class Cached(NamedTuple):
    row: Row  # With its last answer, from whichever run.
    cache: Cache
    is_done: bool  # By a run that was cut short, and that this one goes on from.


class Ledger(Articles):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._run = self._resumed_run = -1
        self._starts = "[]"  # Their keys, as JSON. There may be more than a query can have parameters.

    def start_run(self, starts: Collection[str], plan: str) -> bool:
        """Whether it goes on from runs of the same *plan* that were cut short."""
        self._starts, plan = json.dumps([key_of(url) for url in starts]), digest_of(plan)
        self.database.execute("DELETE FROM open_runs WHERE started < ?", time.time() - _LONGEST_PAUSE)
        self.database.execute("INSERT INTO open_runs VALUES (NULL, ?, ?)", plan, time.time())
        [(self._resumed_run, self._run)] = self.database.execute(
            "SELECT min(run), max(run) FROM open_runs WHERE plan = ?", plan
        )
        return bool(self._resumed_run < self._run)

    def end_run(self) -> None:
        self.database.execute(
            "DELETE FROM open_runs WHERE plan = (SELECT plan FROM open_runs WHERE run = ?)", self._run
        )

    def meet(self, url: str, start: str, way: Way) -> Way:
        """Gives the ways in which this run had met it before."""
        before = Way(
            self.database.value("SELECT ways FROM addresses WHERE key = ? AND met = ?", key_of(url), self._run) or 0
        )
        if not way or way not in before:
            self.database.execute(
                """INSERT INTO addresses (key, url, start, met, ways) VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT (key) DO UPDATE SET start = ?3, met = ?4, ways = ?5""",
                *(key_of(url), url, key_of(start), self._run, int(before | way)),
            )
        return before

    def has_met(self, url: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM addresses WHERE key = ? AND met = ?", key_of(url), self._run))

    def note(
        self, url: str, start: str, answer: Answer, cache: Cache | None = None, values: Mapping[str, Any] | None = None
    ) -> None:
        with self.database.transaction():
            self.meet(url, start, Way.NONE)
            self.database.execute("UPDATE addresses SET answer = ? WHERE key = ?", json.dumps(answer), key_of(url))
            self.database.execute("REPLACE INTO caches VALUES (?, ?)", key_of(url), cache and packed(cache))
            if values:
                query = "INSERT INTO contents VALUES (?1, ?2, NULL) ON CONFLICT (key) DO UPDATE SET shown = ?2"
                self.database.execute(query, key_of(url), packed(values))
            self.renew(url, start)

    def renew(self, url: str, start: str) -> None:
        """Its last answer holds in this run too."""
        query = """UPDATE addresses SET url = ?1, start = ?2, answered = ?3, ways = ways * (met = ?3), met = ?3
            WHERE key = ?4"""
        self.database.execute(query, url, key_of(start), self._run, key_of(url))

    def row(self, url: str) -> Row:
        return next(self._rows("WHERE key = ?", key_of(url)), Row(url))

    def last_row(self, url: str) -> Row:
        """With its last answer, from whichever run."""
        for address, answered, *rest in self.database.execute(
            f"SELECT {_ROW} FROM addresses WHERE key = ?", key_of(url)
        ):
            return _row_of(answered or -1, address, answered, *rest)
        return Row(url)

    def cached(self, url: str) -> Cached | None:
        query = f"SELECT cache, {_ROW} FROM addresses JOIN caches USING (key) WHERE key = ? AND cache NOT NULL"
        for cache, address, answered, *rest in self.database.execute(query, key_of(url)):
            row = _row_of(answered, address, answered, *rest)
            return Cached(row, Cache(*unpacked(cache)), answered >= self._resumed_run)
        return None

    def rows(self) -> list[Row]:
        """Those that this run has met, and the known articles of its start addresses."""
        condition = f"WHERE met = ? OR (kept IS NOT NULL AND {_IS_OF_STARTS}) ORDER BY key"
        return list(self._rows(condition, self._run, self._starts))

    def articles(self) -> list[str]:
        return [url for (url,) in self.database.execute("SELECT url FROM addresses WHERE kept IS NOT NULL")]

    def articles_without_file(self) -> list[Row]:
        return list(self._rows("WHERE kept IS NOT NULL AND file IS NULL"))

    def unasked_articles(self) -> list[tuple[str, str | None]]:
        """Known articles that this run has not fetched, each with the key of its start address."""
        query = "SELECT url, start FROM addresses WHERE kept IS NOT NULL AND (answered != ? OR answer LIKE ?)"
        return self.database.execute(query, self._run, f'["{Outcome.SKIPPED}"%')

    def keepers_of(self, body: str | None) -> list[Row]:
        """The known articles that have this body."""
        return list(self._rows("WHERE kept_body = ? AND NOT is_gone", body))

    def note_file(self, url: str, file: File) -> None:
        query = "UPDATE addresses SET file = ?, checksums = ? WHERE key = ?"
        self.database.execute(query, file.path, " ".join(file.checksums), key_of(url))

    def is_file_of_another(self, path: str, url: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM addresses WHERE file = ? AND key != ?", path, key_of(url)))

    def note_gone(self, url: str) -> None:
        self.database.execute("UPDATE addresses SET is_gone = 1 WHERE key = ?", key_of(url))

    def forget_article(self, url: str) -> None:
        """Its answer stays, so that links to it still lead to where it has moved."""
        query = "UPDATE addresses SET kept = NULL, kept_body = NULL, file = NULL, checksums = NULL, is_gone = 0"
        with self.database.transaction():
            self.database.execute(f"{query} WHERE key = ?", key_of(url))
            self.database.execute("UPDATE contents SET kept = NULL WHERE key = ?", key_of(url))

    def forget(self, url: str) -> None:
        with self.database.transaction():
            for table in "addresses", "caches", "contents":
                self.database.execute(f"DELETE FROM {table} WHERE key = ?", key_of(url))

    def forget_unmet(self) -> None:
        """After a whole run: what is no article, and is no longer linked or listed."""
        query = f"SELECT url FROM addresses WHERE {_IS_OF_STARTS} AND met < ? AND kept IS NULL AND file IS NULL"
        with self.database.transaction():
            for (url,) in self.database.execute(query, self._starts, self._run):
                self.forget(url)

    def _rows(self, condition: str, *values: object) -> Iterator[Row]:
        return (
            _row_of(self._run, *columns)
            for columns in self.database.execute(f"SELECT {_ROW} FROM addresses {condition}", *values)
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
