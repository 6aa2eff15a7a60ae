"""Sample pages and their labels, in one SQLite file that a crawl and the workbench can share."""

from __future__ import annotations

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import MainTextError
from ..page.urls import site_of
from .finding import closeness, is_found
from .labelled import Draft, LabelledPage, read_labelled

_APPLICATION = 0x4D545854  # "MTXT"
_VERSION_1 = (
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        url TEXT NOT NULL UNIQUE,
        site TEXT NOT NULL,
        title TEXT,
        confidence REAL NOT NULL,
        rank REAL,           -- NULL for a page that a user added.
        label TEXT,          -- The right body.
        label_blocks TEXT,   -- The same as JSON: [[a block's text, which of its occurrences], ...]
        html BLOB NOT NULL   -- UTF-8, compressed with zlib.
    )""",
    "CREATE INDEX pages_by_site ON pages (site, rank)",
    f"PRAGMA application_id = {_APPLICATION}",
)
_VERSION_2 = (
    "ALTER TABLE pages ADD COLUMN held_until REAL NOT NULL DEFAULT 0",  # Unix time.
    "CREATE TABLE drafts (domain TEXT PRIMARY KEY, options TEXT NOT NULL)",  # JSON, as in MAINTEXT_DOMAINS.
)
_VERSION_3 = (
    "ALTER TABLE pages ADD COLUMN dropped TEXT",  # Why the crawl gave no item for it.
    "ALTER TABLE drafts ADD COLUMN stated TEXT",  # JSON: the project's values, which the draft was to replace.
    # All of a site's articles in its last crawl, and the sum of their confidences.
    "CREATE TABLE tallies (site TEXT PRIMARY KEY, crawl REAL NOT NULL, items INTEGER NOT NULL, total REAL NOT NULL)",
)
_VERSION_4 = (
    "ALTER TABLE pages ADD COLUMN is_aside INTEGER NOT NULL DEFAULT 0",  # It is of no kind that people read.
    "UPDATE pages SET is_aside = dropped IS NOT NULL",
    # The site's score before its last crawl, and how many articles that stood for.
    "ALTER TABLE tallies ADD COLUMN earlier_items INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE tallies ADD COLUMN earlier_score REAL NOT NULL DEFAULT 0",
)
_VERSION_5 = (
    # What the last crawl's report said of a site. `findings` is JSON: [[problem, advice, address], ...]
    "CREATE TABLE reports (site TEXT PRIMARY KEY, trouble REAL, figures TEXT, findings TEXT)",
    # JSON: its right title, authors, published and kind, as far as they are labelled. null says that it has none.
    "ALTER TABLE pages ADD COLUMN label_fields TEXT",
)
_MIGRATIONS = _VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4, _VERSION_5
FORMAT_VERSION = len(_MIGRATIONS)

_HOLD_SECONDS = 24 * 3600  # For how long a page that was shown stays as it is.
_BUSY_SECONDS, _FLUSH_SECONDS = 10, 1
_MOST_ASIDE = 3  # For each site.
_COMPRESSION = 3
_SQLITE = b"SQLite format 3"
_IS_LABELLED = "(label IS NOT NULL OR label_fields IS NOT NULL)"
_IS_CRAWLS_OWN = f"NOT {_IS_LABELLED} AND rank IS NOT NULL AND held_until < :now"
# A short crawl replaces only as much of a site's score as it has articles.
_ITEMS = "max(items, earlier_items)"
_SCORE = f"(total + ({_ITEMS} - items) * earlier_score) / {_ITEMS}"
_TALLY = (
    f"""UPDATE tallies SET (crawl, items, total, earlier_items, earlier_score) = (:crawl, 0, 0, {_ITEMS}, {_SCORE})
    WHERE site = :site AND crawl != :crawl""",
    """INSERT INTO tallies (site, crawl, items, total) VALUES (:site, :crawl, 1, :score)
    ON CONFLICT (site) DO UPDATE SET items = items + 1, total = total + :score""",
)


class Label(NamedTuple):
    text: str | None  # None where only fields are labelled.
    blocks: list[tuple[str, int]]  # Each block's text, and which of its occurrences it is.
    fields: Mapping[str, Any] = {}


@dataclass(frozen=True)
class Sample:
    id: int
    url: str
    site: str
    html: str
    label: Label | None
    dropped: str | None = None

    def as_page(self) -> LabelledPage:
        text, blocks, fields = self.label or Label(None, [])
        values = {name: value for name, value in fields.items() if name != "kind"}
        kinds = (fields["kind"],) if "kind" in fields else ()
        return LabelledPage(self.url, self.html, text, kinds=kinds, blocks=tuple(blocks), fields=values)


class Store:
    def __init__(self, path: Path, create: bool = False) -> None:
        if not create and not path.is_file():
            raise MainTextError(f"{path}: no such file")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            raise MainTextError(f"{path}: cannot open the samples: {error}") from None
        self._db.row_factory = sqlite3.Row
        self._db.create_function("is_found", 4, is_found)
        self._opened_at, self._flushed_at = time.time(), 0.0
        try:
            self._prepare()
        except (sqlite3.Error, ValueError) as error:
            self.close()
            raise MainTextError(f"{path}: cannot open the samples: {error}") from None

    def _prepare(self) -> None:
        if self._version() < FORMAT_VERSION:
            with self._transaction():
                for migration in _MIGRATIONS[self._version() :]:  # Another process may have been first.
                    for statement in migration:
                        self._db.execute(statement)
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self._db.execute("PRAGMA journal_mode = WAL")  # Readers do not wait for the writer.
        self._db.execute("PRAGMA synchronous = NORMAL")

    def _version(self) -> int:
        application = self._value("PRAGMA application_id")
        if not application and not self._value("SELECT count(*) FROM sqlite_master"):
            return 0
        if application != _APPLICATION:
            raise ValueError("it is another program's database")
        if (version := int(self._value("PRAGMA user_version"))) > FORMAT_VERSION:
            raise ValueError(f"it has format version {version}; this release reads up to {FORMAT_VERSION}")
        return version

    def close(self) -> None:
        self._db.close()

    def offer(
        self,
        url: str,
        html: str,
        title: str | None,
        confidence: float,
        per_site: int,
        dropped: str | None = None,
        is_aside: bool = False,
        is_shell: bool = False,
    ) -> None:
        """Keep a crawled page if it is among its site's *per_site*. Labelled, added and open pages stay.

        Half are the most doubtful, and half are drawn by lot. A few that are nothing to read are kept aside, the
        most trusted first. They do not count in their site's score, but a shell counts as 0.
        """
        keys: dict[str, Any] = {"site": site_of(url), "url": url, "now": time.time(), "is_aside": is_aside}
        keys |= {"rank": -confidence if is_aside else confidence, "crawl": self._opened_at}
        most = min(per_site, _MOST_ASIDE) if is_aside else per_site
        rivals = f"FROM pages WHERE site = :site AND url != :url AND {_IS_CRAWLS_OWN} AND is_aside = :is_aside"
        with self._transaction():
            for statement in _TALLY if is_shell or not is_aside else ():
                self._db.execute(statement, keys | {"score": 0 if is_shell else confidence})
            is_full = self._value(f"SELECT count(*) {rivals}", keys) >= most
            rows = self._db.execute(f"SELECT rank, url {rivals}", keys) if is_full else ()
            evicted = _surplus([(keys["rank"], url), *map(tuple, rows)], most)
            if url not in evicted:
                self._put(url, html, title, confidence, keys["rank"], dropped, is_aside)
            for each in evicted:
                self._db.execute(f"DELETE FROM pages WHERE url = :url AND {_IS_CRAWLS_OWN}", keys | {"url": each})
        if time.monotonic() > self._flushed_at + _FLUSH_SECONDS:
            self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")
            self._flushed_at = time.monotonic()

    def set_report(self, site: str, trouble: float, figures: str, findings: list[tuple[str, str, str]]) -> None:
        self._db.execute("REPLACE INTO reports VALUES (?, ?, ?, ?)", (site, trouble, figures, json.dumps(findings)))

    def add(self, url: str, html: str, title: str | None, confidence: float) -> int:
        """Keep a user's own page for good."""
        with self._saving():
            if self._value("SELECT count(*) FROM pages WHERE url = ?", (url,)):
                raise MainTextError(f"a page has the address {url}; give another, or remove that page")
            self._put(url, html, title, confidence, None, None, False)
            return int(self._value("SELECT id FROM pages WHERE url = ?", (url,)))

    def _put(
        self,
        url: str,
        html: str,
        title: str | None,
        confidence: float,
        rank: float | None,
        dropped: str | None,
        is_aside: bool,
    ) -> None:
        packed = zlib.compress(html.encode(errors="replace"), _COMPRESSION)
        row = {"url": url, "site": site_of(url), "title": title, "confidence": confidence, "rank": rank, "html": packed}
        self._db.execute(
            f"""INSERT INTO pages (url, site, title, confidence, rank, html, dropped, is_aside)
            VALUES (:url, :site, :title, :confidence, :rank, :html, :dropped, :aside) ON CONFLICT (url) DO UPDATE
            SET (title, confidence, rank, html, dropped, is_aside) =
                (:title, :confidence, :rank, :html, :dropped, :aside)
            WHERE {_IS_CRAWLS_OWN}""",
            row | {"now": time.time(), "dropped": dropped, "aside": is_aside},
        )

    def remove(self, page_id: int) -> dict[str, Any] | None:
        """Gives what `restore` needs. Its site's options stay."""
        with self._saving():
            return next(iter(self._rows("DELETE FROM pages WHERE id = ? RETURNING *", page_id)), None)

    def restore(self, row: Mapping[str, Any]) -> None:
        """It takes the place of what a crawl has since kept of that address."""
        with self._saving():
            self._db.execute(f"DELETE FROM pages WHERE url = ? AND NOT {_IS_LABELLED}", (row["url"],))
            self._db.execute(
                f"INSERT INTO pages ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values())
            )

    def hold(self, page_id: int) -> None:
        """Keep a crawl from evicting or replacing a page that someone is looking at."""
        now = time.time()
        if self._rows("SELECT id FROM pages WHERE id = ? AND held_until < ?", page_id, now + _HOLD_SECONDS / 2):
            self._db.execute("UPDATE pages SET held_until = ? WHERE id = ?", (now + _HOLD_SECONDS, page_id))

    def replace_label(self, page_id: int, old: Label | None, new: Label | None) -> bool:
        """Returns False, and changes nothing, if the page is gone or its label is not *old*."""
        query = """UPDATE pages SET label = ?, label_blocks = ?, label_fields = ?
            WHERE id = ? AND label IS ? AND label_fields IS ?"""
        (text, blocks, fields), (old_text, _, old_fields) = _columns_of(new), _columns_of(old)
        with self._saving():
            return self._db.execute(query, (text, blocks, fields, page_id, old_text, old_fields)).rowcount == 1

    def set_confidences(self, by_page: Mapping[int, float]) -> None:
        with self._transaction():
            self._db.executemany(
                "UPDATE pages SET confidence = ? WHERE id = ?", zip(by_page.values(), by_page, strict=True)
            )

    def drafts(self) -> dict[str, Draft]:
        """By domain, the options that were tried in the workbench."""
        rows = self._rows("SELECT * FROM drafts ORDER BY domain")
        return {row["domain"]: Draft(json.loads(row["options"]), json.loads(row["stated"] or "null")) for row in rows}

    def set_draft(
        self, domain: str, options: Mapping[str, Any] | None, stated: Mapping[str, Any] | None = None
    ) -> None:
        with self._saving():
            self._db.execute("DELETE FROM drafts WHERE domain = ?", (domain,))
            if options is not None:
                self._db.execute(
                    "INSERT INTO drafts VALUES (?, ?, ?)", (domain, json.dumps(options), json.dumps(stated))
                )

    def sites(self, wanted: str = "") -> list[dict[str, Any]]:
        """Those with *wanted* in their name, or in a page's address or title. The worst comes first."""
        sites = self._rows(
            f"""SELECT site, count(*) AS pages, sum({_IS_LABELLED}) AS labelled, {_ITEMS} AS items, figures, findings,
                coalesce({_SCORE}, avg(iif(is_aside, NULL, confidence))) AS score
            FROM pages LEFT JOIN tallies USING (site) LEFT JOIN reports USING (site)
            GROUP BY site HAVING ? OR max(is_found(?, site, url, title))
            ORDER BY coalesce(trouble, 0) DESC, score NULLS LAST, site""",
            not wanted.strip(),
            wanted.strip(),
        )
        for site in sites:
            site["confidence"], site["findings"] = site.pop("score"), json.loads(site["findings"] or "[]")
        return sites

    def pages(self, site: str, wanted: str = "") -> list[dict[str, Any]]:
        """Those with *wanted* in their address or title. The best match comes first."""
        found = self._rows(
            f"""SELECT id, url, title, confidence, dropped, is_aside, {_IS_LABELLED} AS labelled FROM pages
            WHERE site = ? AND is_found(?, '', url, title) ORDER BY is_aside, confidence, id""",
            site,
            wanted.strip(),
        )
        return sorted(found, key=lambda row: -closeness(wanted, row["url"], row["title"]))

    def sample(self, page_id: int) -> Sample | None:
        return next(self._samples("id = ?", page_id), None)

    def labelled(self) -> Iterator[LabelledPage]:
        return (sample.as_page() for sample in self._samples(_IS_LABELLED))

    def of_labelled_sites(self, site: str | None = None) -> Iterator[LabelledPage]:
        """Their labelled pages, and the others as samples."""
        sites = f"SELECT site FROM pages WHERE {_IS_LABELLED} AND site = coalesce(?, site)"
        return (sample.as_page() for sample in self._samples(f"site IN ({sites})", site))

    def _samples(self, condition: str, *values: object) -> Iterator[Sample]:
        for row in self._db.execute(f"SELECT * FROM pages WHERE {condition} ORDER BY id", values):
            blocks = [(text, occurrence) for text, occurrence in json.loads(row["label_blocks"] or "[]")]
            fields = json.loads(row["label_fields"] or "{}")
            label = Label(row["label"], blocks, fields) if row["label"] is not None or fields else None
            html = zlib.decompress(row["html"]).decode()
            yield Sample(row["id"], row["url"], row["site"], html, label, row["dropped"])

    def _rows(self, query: str, *values: object) -> list[dict[str, Any]]:
        return [dict(row) for row in self._db.execute(query, values)]

    def _value(self, query: str, values: Any = ()) -> Any:
        return self._db.execute(query, values).fetchone()[0]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """A user's work goes on into the file itself, so that a copy without SQLite's log has it."""
        with self._transaction():
            yield
        self._db.execute("PRAGMA wal_checkpoint(FULL)")


def _columns_of(label: Label | None) -> tuple[str | None, str, str | None]:
    text, blocks, fields = label or Label(None, [])
    return text, json.dumps(blocks), json.dumps(fields, sort_keys=True) if fields else None


def _surplus(ranked: list[tuple[float, str]], most: int) -> list[str]:
    rest = [url for _, url in sorted(ranked)[most - most // 2 :]]
    return sorted(rest, key=lambda url: zlib.crc32(url.encode(errors="replace")))[most // 2 :]


def is_store(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except OSError:
        return False


def read_labels(path: Path, with_samples: bool = False) -> list[LabelledPage]:
    """The labelled pages of a store or of a JSON Lines file."""
    if not is_store(path):
        return read_labelled(path, with_samples)
    store = Store(path)
    try:
        pages = list(store.of_labelled_sites() if with_samples else store.labelled())
    finally:
        store.close()
    if not pages:
        raise MainTextError(f"{path}: no page has a label yet; label some with 'scrapy maintext serve'")
    return pages
