"""Takes over the files of a ledger of format 1, which has neither their names nor their checksums."""

from __future__ import annotations

from pathlib import Path

from ...history.migrations import text_of
from ...history.sketches import sketch_of
from ..ledger import Ledger
from ..ledger.rows import File, Row
from .folder import Folder, checksum_of, content_of


def find_unnamed_files(ledger: Ledger, folder: Folder) -> None:
    """Before the crawl: note each article's file, and measure its text so that versions can be compared."""
    with ledger.database.transaction():
        for row in ledger.articles_without_checksum():
            if row.kept and (path := folder.path_of(row)):
                ledger.note_file(row.url, File(folder.name_of(path), ()))
                if row.article and not row.kept.size:
                    text = text_of(path.read_bytes())
                    ledger.keep(row.url, row.kept._replace(size=len(text), sketch=sketch_of(text)))


def adopt_unchanged(ledger: Ledger, folder: Folder, row: Row, path: Path) -> None:
    """The page has not changed. So its file is as we wrote it if it ends in the page's body, and edited if not."""
    values, found = ledger.values(row.url, is_kept=False) or {}, path.read_bytes()
    ending = f"\n---\n\n{values.get('markdown')}\n".encode(errors="replace")
    ours = found if found.replace(b"\r\n", b"\n").endswith(ending) else content_of(row.url, values)
    ledger.note_file(row.url, File(folder.name_of(path), [checksum_of(ours)]))


def adopt_the_rest(ledger: Ledger, folder: Folder) -> None:
    """There is nothing to compare these files with. Take them as they are, so that later edits are noticed."""
    for row in ledger.articles_without_checksum():
        if row.file and (path := folder.path_of(row)):
            ledger.note_file(row.url, File(folder.name_of(path), [checksum_of(path.read_bytes())]))
