"""The one record of a crawl: a row for each address, with its last answer and the output's article of it."""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntFlag
from typing import Any, NamedTuple

from ...history.addresses import key_of, site_in
from ...history.articles import Articles
from ...history.database import Database
from ...history.packing import packed, unpacked
from ...history.versions import Version, digest_of
from .copies import Copies, twin_addresses
from .rows import UNREACHED, Answer, Cache, File, Outcome, Row, Ruling
from .settle import Settlement

_DAY = 86_400  # Seconds.
_LONGEST_PAUSE = _DAY  # After that, the answers of a run that was cut short are too old to go on from.
_LONGEST_ABSENCE = 30 * _DAY  # For so long, a withdrawn article is still asked for.
_MOST_RIVALS = 10
_ROW = "url, answered, answer, kept, is_gone, file, checksums, shown_since, is_troubled, withdrawn"
_SHOWN_BODY = "json_extract(answer, '$[3][1]')"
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
            query = f"""UPDATE addresses SET answer = ?1,
                shown_since = CASE WHEN {_SHOWN_BODY} IS ?2 THEN shown_since ELSE ?3 END WHERE key = ?4"""
            self.database.execute(query, json.dumps(answer), answer.shown and answer.shown.body, self._run, key_of(url))
            self.database.execute("REPLACE INTO caches VALUES (?, ?)", key_of(url), cache and packed(cache))
            if values:
                query = "INSERT INTO contents VALUES (?1, ?2, NULL) ON CONFLICT (key) DO UPDATE SET shown = ?2"
                self.database.execute(query, key_of(url), packed(values))
            self.renew(url, start)

    def renew(self, url: str, start: str) -> None:
        """Its last answer holds in this run too."""
        query = """UPDATE addresses SET url = ?1, start = ?2, answered = ?3, met = ?3,
            ways = CASE WHEN met = ?3 THEN ways ELSE 0 END WHERE key = ?4"""
        self.database.execute(query, url, key_of(start), self._run, key_of(url))

    def row(self, url: str) -> Row:
        return next(self._rows("WHERE key = ?", key_of(url)), Row(url))

    def last_row(self, url: str) -> Row:
        """With its last answer, from whichever run."""
        return next(self._rows("WHERE key = ?", key_of(url), of_any_run=True), Row(url))

    def cached(self, url: str) -> Cached | None:
        query = (
            f"SELECT cache, answered, {_ROW} FROM addresses JOIN caches USING (key) WHERE key = ? AND cache NOT NULL"
        )
        for cache, answered, *columns in self.database.execute(query, key_of(url)):
            return Cached(
                self._row_of(columns, of_any_run=True), Cache(*unpacked(cache)), answered >= self._resumed_run
            )
        return None

    def rows(self) -> list[Row]:
        """Those that this run has met, and the known articles of its start addresses."""
        condition = f"WHERE met = ? OR (kept IS NOT NULL AND {_IS_OF_STARTS}) ORDER BY key"
        rows = self._rows(condition, self._run, self._starts)
        return list(map(self.as_given, rows) if self.database.value("SELECT 1 FROM given LIMIT 1") else rows)

    def copies_so_far(self) -> Copies:
        """For one question of a stream. Its rivals are what the user has already, and its canonical address."""

        def rivals_of(row: Row) -> list[Row]:
            query = "SELECT url FROM given WHERE body = ?1 UNION SELECT url FROM addresses WHERE kept_body = ?1"
            urls = [url for (url,) in self.database.execute(query, row.shown.body)]
            urls = [url for url in (row.shown.canonical, *urls) if url and site_in(url) == site_in(row.url)]
            return [self.as_given(self.row(url)) for url in urls[:_MOST_RIVALS]]

        def twins_of(row: Row) -> list[Row]:
            keys = json.dumps([key_of(url) for url in twin_addresses(row.url)])
            return list(map(self.as_given, self._rows("WHERE key IN (SELECT value FROM json_each(?))", keys)))

        return Copies(rivals_of, twins_of)

    def sites(self) -> set[str]:
        return {key.partition("/")[0] for (key,) in self.database.iterate("SELECT key FROM addresses")}

    def articles(self) -> list[str]:
        return [url for (url,) in self.database.execute("SELECT url FROM addresses WHERE kept IS NOT NULL")]

    def articles_without_checksum(self) -> list[Row]:
        return list(self._rows("WHERE kept IS NOT NULL AND coalesce(checksums, '') = ''"))

    def unasked_articles(self) -> list[tuple[str, str | None]]:
        """Known and lately withdrawn articles that this run has not fetched, each with the key of its start address."""
        query = """SELECT url, start FROM addresses
            WHERE (kept IS NOT NULL OR withdrawn > ?) AND (answered != ? OR answer LIKE ?)"""
        return self.database.execute(query, time.time() - _LONGEST_ABSENCE, self._run, f'["{Outcome.SKIPPED}"%')

    def files(self) -> Iterator[tuple[str, str]]:
        """Each with its article's address."""
        return self.database.iterate("SELECT url, file FROM addresses WHERE file IS NOT NULL")

    def note_file(self, url: str, file: File) -> None:
        query = "UPDATE addresses SET file = ?, checksums = ? WHERE key = ?"
        self.database.execute(query, file.path, " ".join(file.checksums), key_of(url))

    def is_file_of_another(self, path: str, url: str) -> bool:
        return bool(self.database.value("SELECT 1 FROM addresses WHERE file = ? AND key != ?", path, key_of(url)))

    def note_gone(self, url: str) -> None:
        self.database.execute("UPDATE addresses SET is_gone = 1 WHERE key = ?", key_of(url))

    def note_unchanged(self, url: str) -> None:
        self.database.execute("UPDATE addresses SET is_gone = 0, is_troubled = 0 WHERE key = ?", key_of(url))

    def note_troubles(self, settlement: Settlement) -> None:
        """On a site that is not broken. They do not count against it again."""
        with self.database.transaction():
            for ruling in settlement.rulings:
                if ruling.is_troubled and ruling.row.kept and site_in(ruling.row.url) not in settlement.broken:
                    self.database.execute("UPDATE addresses SET is_troubled = 1 WHERE key = ?", key_of(ruling.row.url))

    def withdraw(self, ruling: Ruling) -> None:
        """Its answer stays, so that links still lead to where it has moved. A 404 may prove false."""
        key, has_left = key_of(ruling.row.url), ruling.of and ruling.row.answer.outcome != Outcome.MISSING
        query = """UPDATE addresses SET kept = NULL, kept_body = NULL, file = NULL, checksums = NULL, is_gone = 0,
            is_troubled = 0, withdrawn = ? WHERE key = ?"""
        with self.database.transaction():
            self.database.execute(query, None if has_left else time.time(), key)
            self.database.execute("UPDATE contents SET kept = NULL WHERE key = ?", key)
            self.database.execute("DELETE FROM caches WHERE key = ?", key)  # Its values may be gone.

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

    def as_given(self, row: Row) -> Row:
        """A page that a stream has given stays an article, even if a story has taken it in since."""
        given = self.given(row.url)
        if given is None or (row.shows_article and row.shown.body != given.body):
            return row
        return row._replace(answer=Answer(Outcome.ARTICLE, shown=row.answer.shown or given), is_given=True)

    def _rows(self, condition: str, *values: object, of_any_run: bool = False) -> Iterator[Row]:
        found = self.database.execute(f"SELECT {_ROW} FROM addresses {condition}", *values)
        return (self._row_of(columns, of_any_run) for columns in found)

    def _row_of(self, columns: Sequence[Any], of_any_run: bool) -> Row:
        url, answered, answer, kept, is_gone, file, checksums, shown_since, is_troubled, withdrawn = columns
        is_answered = answered > 0 if of_any_run else answered == self._run
        outcome, reason, target, shown = json.loads(answer) if is_answered else UNREACHED
        kept = kept and json.loads(kept)
        kept_version = Version(*kept) if kept else None
        shown_version = kept_version if shown == kept else shown and Version(*shown)  # Most are one, in memory too.
        return Row(
            url,
            Answer(Outcome(outcome), reason, target, shown_version),
            kept_version,
            is_gone=bool(is_gone),
            file=File(file, checksums.split()) if file else None,
            is_fresh=shown_since >= self._resumed_run,
            was_troubled=bool(is_troubled),
            was_withdrawn=withdrawn is not None and withdrawn > time.time() - _LONGEST_ABSENCE,
        )
