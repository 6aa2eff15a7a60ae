"""A settled ledger as one file or stream of records.

A feed is written from the ledger alone, so the ledger notes its articles as kept before the feed is replaced. Changes
and streams are given only once, so there the ledger comes last: a kill may repeat a record, and never loses one.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

from ...crawl.history import end_last_line
from ...crawl.waiting import result_of
from ...history.addresses import site_in
from ...history.versions import digest_of
from ...settings import Settings
from ..ledger import Ledger
from ..ledger.rows import FOUND, TO_WRITE, Fate, Row, Ruling
from .backup import Backup
from .base import Export
from .records import Form, json_line, writer_to


class _OneFile(Export):
    def __init__(self, path: Path, history: Path | None, settings: Settings) -> None:
        super().__init__(history)
        self._path, self._settings = path.resolve(), settings

    def _record_of(self, ledger: Ledger, ruling: Ruling) -> dict[str, Any] | None:
        """The article that this run has found, or else the one that an earlier run has kept."""
        values = ledger.values(ruling.row.url, is_kept=ruling.fate not in FOUND)
        if not values:
            return None
        fields = {field: values.get(name) for name, field in self._settings.fields.items()}
        return {self._settings.url_field: ruling.row.url, **fields}

    def _note(self, ledger: Ledger, rulings: Sequence[Ruling]) -> None:
        """Tell the ledger what the output now has."""
        with ledger.database.transaction():
            for ruling in rulings:
                if ruling.fate in FOUND:
                    ledger.keep(ruling.row.url, ruling.row.shown)
                elif ruling.fate == Fate.GONE:
                    ledger.withdraw(ruling)


class FeedExport(_OneFile):
    """One file with every article. It is written anew, and then takes the earlier one's place."""

    is_replaced = True
    backup: Backup

    def __init__(self, path: Path, settings: Settings, form: Form) -> None:
        super().__init__(path, path.resolve().with_name(f".{path.resolve().name}.history"), settings)
        self._form, self.backup = form, Backup(self._path.parent)

    def past_limit(self, rulings: Sequence[Ruling], limit: int) -> list[Ruling]:
        """The feed's earlier articles all stay, and new ones get the room that is left."""
        earlier = sum(ruling.keeps_earlier or ruling.fate in (Fate.SAME, Fate.CHANGED) for ruling in rulings)
        room = max(limit - earlier, 0)
        return [ruling for ruling in rulings if ruling.fate == Fate.NEW][room:]

    def has_unknown_articles(self, ledger: Ledger) -> bool:
        return self._path.exists() and self._path.stat().st_size > 0 and not ledger.articles()

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        def before_replacing(draft: Path) -> None:
            self._back_up(draft)
            self._note(ledger, rulings)

        self.backup.expire()
        with writer_to(self._path, self._form, when_whole=before_replacing) as writer:
            for ruling in rulings:
                if (ruling.fate in FOUND or ruling.keeps_earlier) and (record := self._record_of(ledger, ruling)):
                    writer.write_record(record)
        self.count = writer.written
        yield from rulings
        if self.count:  # With no record, the earlier feed was left in place.
            self._forget_other_starts(ledger, rulings)

    def _forget_other_starts(self, ledger: Ledger, rulings: Sequence[Ruling]) -> None:
        """Articles that only other start addresses lead to are no longer in the feed."""
        others = set(ledger.articles()) - {ruling.row.url for ruling in rulings}
        self.left_out = len(others)
        for url in others:
            ledger.forget(url)

    def _back_up(self, draft: Path) -> None:
        """If the *draft* lacks lines of the earlier feed, save them: alone for JSON Lines, or else the whole file."""
        if not self._path.exists():
            return
        with draft.open("rb") as new, self._path.open("rb") as earlier:
            staying = set(map(_digest_of_line, new))
            lost = (line for line in earlier if line.strip() and _digest_of_line(line) not in staying)
            if (first := next(lost, None)) is None:
                return
            if self._form == "jsonl":
                self.backup.save_lines(self._path, chain([first], lost))
            else:
                self.backup.save(self._path)


def _digest_of_line(line: bytes) -> str:
    """Without its comma, which the last record of a JSON feed gains when another follows it."""
    return digest_of(line.rstrip(b",\r\n"))


class ChangesExport(_OneFile):
    """JSON Lines with the user's own history: each run adds what is new or has changed."""

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path, Path(settings.history), settings)

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        due = [ruling for ruling in rulings if ruling.fate in TO_WRITE]
        self._path.touch()
        size = end_last_line(self._path)
        try:
            with self._path.open("a", encoding="utf-8", newline="\n") as file:
                for ruling in due:
                    record = self._record_of(ledger, ruling) or {}
                    print(json_line(record | {"change": ruling.fate}), file=file)
                file.flush()
                os.fsync(file.fileno())
        except BaseException:  # Take back a partial write. The next run gives all of it again.
            os.truncate(self._path, size)
            raise
        self.count = len(due)
        yield from rulings
        self._note(ledger, rulings)


class StreamExport(_OneFile):
    """JSON Lines on standard output, as the articles come. With the user's history, only what is new or changed."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(Path(), Path(settings.history) if settings.history else None, settings)
        self._file = sys.stdout
        self._writer = ThreadPoolExecutor(1)  # A slow reader holds up the pages, and not the event loop.

    async def receive(self, ledger: Ledger, row: Row) -> None:
        ledger.note_given(row.url, row.shown)  # For this process only: a kill forgets it.
        line = self._line_of(ledger, Ruling(row, Fate.CHANGED if row.kept else Fate.NEW))
        await result_of(self._writer.submit(self._print, line))

    def past_limit(self, rulings: Sequence[Ruling], limit: int) -> list[Ruling]:
        return _still_to_give(rulings)[max(limit - self.count, 0) :]

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        """Give the articles that `receive` did not get, since they were in doubt until the crawl had ended."""
        self._writer.shutdown()
        for ruling in _still_to_give(rulings):
            self._print(self._line_of(ledger, ruling))
        yield from rulings
        self._note(ledger, rulings)

    def _print(self, line: str) -> None:
        print(line, file=self._file, flush=True)

    def _line_of(self, ledger: Ledger, ruling: Ruling) -> str:
        self.count += 1
        change = {"change": ruling.fate} if self.history else {}
        return json_line((self._record_of(ledger, ruling) or {}) | change)


def _still_to_give(rulings: Sequence[Ruling]) -> list[Ruling]:
    return [ruling for ruling in rulings if ruling.fate in TO_WRITE and not ruling.row.is_given]


def write_report(path: Path, rulings: Sequence[Ruling]) -> None:
    with writer_to(path, "jsonl") as writer:
        for row, fate, reason, of in rulings:
            record = {"url": row.url, "site": site_in(row.url), "fate": fate, "reason": reason, "of": of}
            writer.write_record({name: value for name, value in record.items() if value})
