"""The version of each article that the user has."""

from __future__ import annotations

import json
from typing import Any

from .addresses import key_of
from .database import Database
from .packing import unpacked
from .versions import Version

_KEEP = """INSERT INTO addresses (key, url, kept, kept_body) VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT (key) DO UPDATE SET kept = ?3, kept_body = ?4, is_gone = 0, is_troubled = 0, withdrawn = NULL"""


class Articles:
    def __init__(self, database: Database) -> None:
        self.database = database

    def kept(self, url: str) -> Version | None:
        version = self.database.value("SELECT kept FROM addresses WHERE key = ?", key_of(url))
        return Version(*json.loads(version)) if version else None

    def kept_with(self, body: str | None) -> list[tuple[str, Version]]:
        rows = self.database.execute("SELECT url, kept FROM addresses WHERE kept_body = ? AND NOT is_gone", body)
        return [(url, Version(*json.loads(version))) for url, version in rows]

    def values(self, url: str, is_kept: bool) -> dict[str, Any] | None:
        """Those of the article that the output has, or else of the one that the address last showed."""
        column = "kept" if is_kept else "coalesce(shown, kept)"
        blob = self.database.value(f"SELECT {column} FROM contents WHERE key = ?", key_of(url))
        return unpacked(blob) if blob else None

    def keep(self, url: str, version: Version) -> None:
        with self.database.transaction():
            self.database.execute(_KEEP, key_of(url), url, json.dumps(version), version.body)
            self.database.execute(
                "UPDATE contents SET kept = shown, shown = NULL WHERE key = ? AND shown NOT NULL", key_of(url)
            )

    def note_given(self, url: str, version: Version) -> None:
        """It is on its way to the output. Unless `keep_given` follows, this is forgotten."""
        query = "REPLACE INTO given VALUES (?, ?, ?, ?)"
        self.database.execute(query, key_of(url), url, json.dumps(version), version.body)

    def given(self, url: str) -> Version | None:
        version = self.database.value("SELECT version FROM given WHERE key = ?", key_of(url))
        return Version(*json.loads(version)) if version else None

    def keep_given(self) -> None:
        with self.database.transaction():
            for url, version in self.database.iterate("SELECT url, version FROM given"):
                self.keep(url, Version(*json.loads(version)))
