"""From the formats of earlier releases."""

from __future__ import annotations

import json
from sqlite3 import Connection

from ..article import extract
from ..errors import MainTextError
from .addresses import key_of
from .packing import unpacked
from .sketches import sketch_of
from .versions import Version, facts_in, meaning_of


def migrate_from_1(database: Connection) -> None:
    """It has no values, so its validators are of no use: each article is fetched once more."""
    query = "REPLACE INTO addresses (key, url, kept, kept_body, is_gone) VALUES (?, ?, ?, ?, ?)"
    for (url,) in database.execute("SELECT url FROM gone").fetchall():
        database.execute(query, (key_of(url), url, json.dumps(Version("", None)), None, True))
    for url, digest, body in database.execute("SELECT url, digest, body FROM articles").fetchall():
        version = Version(digest.hex(), body and body.hex())
        database.execute(query, (key_of(url), url, json.dumps(version), version.body, False))
    for table in "articles", "gone", "visits", "runs":
        database.execute(f"DROP TABLE {table}")


def migrate_from_2(database: Connection) -> None:
    """Its versions have no facts, meaning or sketch. A command's ledger has the values to take them from."""
    query = """SELECT key, addresses.kept, contents.kept FROM contents JOIN addresses USING (key)
        WHERE addresses.kept NOT NULL AND contents.kept NOT NULL"""
    for key, kept, blob in database.execute(query):
        values = unpacked(blob)
        text = values.get("text") or text_of((values.get("markdown") or "").encode(errors="replace"))
        sketch = sketch_of(text) if text else ""
        version = Version(*json.loads(kept))._replace(facts=facts_in(values), meaning=meaning_of(values), sketch=sketch)
        database.execute("UPDATE addresses SET kept = ? WHERE key = ?", (json.dumps(version), key))


def text_of(markdown: bytes) -> str:
    """A folder has its articles only as Markdown. Nothing if that cannot be read."""
    try:
        return extract(markdown, content_type="text/markdown; charset=utf-8").text if markdown else ""
    except MainTextError:
        return ""
