"""Writes a crawl's output from its ledger. A kill or a full disk between any two steps loses nothing."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ...crawl.history import end_last_line
from ...crawl.waiting import result_of
from ...history.addresses import site_in
from ...settings import Settings
from ..ledger import Ledger
from ..ledger.rows import File, Row
from ..ledger.settle import FOUND, Fate, Ruling
from .folder import Folder, body_of, checksum_of, content_of, with_body
from .links import Linker, without_own_links
from .pictures import PICTURE_NAME, Pictures
from .records import Form, json_line, writer_to

_TO_WRITE = Fate.NEW, Fate.CHANGED


class Export:
    """`write` yields the ruling of each article that it has dealt with, as that has turned out."""

    count = 0  # Of the crawl's articles in the output, or of those added to it.
    removed: int | None = None
    left_out = 0  # Articles of other start addresses, which the output had and has no more.
    is_replaced = False  # As a whole, by each run.
    failure: OSError | None = None  # What stopped it during the crawl.

    def __init__(self, history: Path | None) -> None:
        self.history = history

    def prepare(self, ledger: Ledger) -> None:
        """Before the crawl."""

    def is_due(self, row: Row) -> bool:
        """Whether the article that it shows is to be written."""
        return self.is_replaced or not row.is_same

    async def receive(self, ledger: Ledger, row: Row) -> None:
        """During the crawl, for each article that is sure to be wanted."""

    def past_limit(self, rulings: Sequence[Ruling], limit: int) -> list[Ruling]:
        """Requests that were under way may have brought more articles than were asked for."""
        return [each for each in rulings if each.fate in FOUND and self.is_due(each.row)][limit:]

    def has_unknown_articles(self, ledger: Ledger) -> bool:
        """Whether writing would replace articles that the ledger cannot fill in."""
        return False

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        raise NotImplementedError


class FolderExport(Export):
    def __init__(self, root: Path, prunes: bool, is_forced: bool, has_relative_links: bool) -> None:
        self._folder, self._prunes, self._is_forced = Folder(root), prunes, is_forced
        self._has_relative_links = has_relative_links
        self.pictures = Pictures(self._folder)
        super().__init__(self._folder.root / ".maintext-history")

    def prepare(self, ledger: Ledger) -> None:
        """A history of format 1 does not name its files."""
        with ledger.database.transaction():
            for row in ledger.articles_without_file():
                if path := self._folder.file_of(row.url):
                    ledger.note_file(row.url, File(self._folder.name_of(path), ()))

    def is_due(self, row: Row) -> bool:
        return not row.is_same or not self._path_of(row)

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        self.removed = 0 if self._prunes else None
        saved = []
        for ruling in rulings:
            if ruling.fate in FOUND:
                saved.append(self._saved(ledger, ruling))
                self.count += 1
                yield saved[-1]
            elif ruling.keeps_earlier:
                self.count += bool(self._path_of(ruling.row)) or self._restore(ledger, ruling.row)
        # Only now, so that an article that has moved is at no time without a file.
        yield from (self._withdrawn(ledger, each) for each in rulings if each.fate == Fate.GONE)
        for url in (each.row.url for each in saved if each.fate == Fate.NEW and self.removed):
            self._take_plain_name(ledger, ledger.row(url))
        self._link(ledger)
        if self.removed is not None:
            self.removed += self._prune_pictures()

    def _link(self, ledger: Ledger) -> None:
        """Any article's links may have to change, since their targets come, move and go."""
        linker = Linker(ledger, self._folder, self.pictures.name_of)
        for row in map(ledger.row, ledger.articles()):
            values, path = ledger.values(row.url, is_kept=True), row.file and self._folder.file_named(row.file.path)
            if values and path and row.file and checksum_of(content := path.read_bytes()) in row.file.checksums:
                linked = with_body(content, linker.linked(body_of(values), row.file.path, self._has_relative_links))
                if checksum_of(linked) != checksum_of(content):
                    self._replace(ledger, row, path, linked)

    def _prune_pictures(self) -> int:
        """A file of the user's own may show one too."""
        files = (each for each in self._folder.root.rglob("*.md") if each.is_file()) if self.pictures else ()
        return self.pictures.prune({name for each in files for name in PICTURE_NAME.findall(each.read_text("latin-1"))})

    def _restore(self, ledger: Ledger, row: Row) -> bool:
        if values := ledger.values(row.url, is_kept=True):
            self._replace(ledger, row, None, content_of(row.url, values))
        return bool(values)

    def _take_plain_name(self, ledger: Ledger, row: Row) -> None:
        """Pruning may have freed it, as when /intro.html has moved to /intro/."""
        if row.file and (path := self._path_of(row)) and not self._folder.is_plain(path, row.url):
            place = self._free_place_for(ledger, row)
            if self._folder.is_plain(place, row.url):
                place.parent.mkdir(parents=True, exist_ok=True)
                path.replace(place)
                ledger.note_file(row.url, row.file._replace(path=self._folder.name_of(place)))

    def _free_place_for(self, ledger: Ledger, row: Row) -> Path:
        return self._folder.free_place_for(row.url, lambda name: ledger.is_file_of_another(name, row.url))

    def _withdrawn(self, ledger: Ledger, ruling: Ruling) -> Ruling:
        row, path = ruling.row, self._path_of(ruling.row)
        if path and (not self._prunes or self._is_protected(row, path)):
            ledger.note_gone(row.url)
            return ruling._replace(fate=Fate.HELD, reason="edited") if self._prunes else ruling
        if path:
            self._folder.remove(path)
            self.removed = (self.removed or 0) + 1
        ledger.forget_article(row.url)
        return ruling

    def _saved(self, ledger: Ledger, ruling: Ruling) -> Ruling:
        row, path = ruling.row, self._path_of(ruling.row)
        assert row.answer.shown
        if path and row.file and row.is_same and not self._is_forced and path.stat().st_size:
            if not row.file.checksums:
                self._adopt(ledger, row, path)
            ledger.keep(row.url, row.answer.shown)
            return ruling
        content = content_of(row.url, ledger.values(row.url, is_kept=False) or {})
        is_written = path is not None and _is_alike(path.read_bytes(), content, row.url)
        if path and not is_written and self._is_protected(row, path):
            return ruling._replace(fate=Fate.HELD, reason="edited")
        if not path:  # Then the ledger comes first: it makes good a missing file, but would not know of a stray one.
            ledger.keep(row.url, row.answer.shown)
        if not (is_written and row.is_same):
            self._replace(ledger, row, path, content)
            ruling = ruling._replace(fate=Fate.CHANGED if path and row.kept else Fate.NEW)
        if path:
            ledger.keep(row.url, row.answer.shown)
        return ruling

    def _replace(self, ledger: Ledger, row: Row, path: Path | None, content: bytes) -> None:
        """The ledger learns of the new content first. So after a kill, neither one is taken for the owner's edit."""
        ours = [checksum_of(path.read_bytes())] if path else []
        path = path or self._free_place_for(ledger, row)
        ledger.note_file(row.url, File(self._folder.name_of(path), [*ours, checksum_of(content)]))
        self._folder.replace(path, content)

    def _adopt(self, ledger: Ledger, row: Row, path: Path) -> None:
        """A file that has no checksum yet is as we wrote it, if it ends in the body that its page still has."""
        values, found = ledger.values(row.url, is_kept=False) or {}, path.read_bytes()
        ending = f"\n---\n\n{values.get('markdown')}\n".encode(errors="replace")
        ours = found if found.replace(b"\r\n", b"\n").endswith(ending) else content_of(row.url, values)
        ledger.note_file(row.url, File(self._folder.name_of(path), [checksum_of(ours)]))

    def _is_protected(self, row: Row, path: Path) -> bool:
        """Whether its owner may have edited it. Of one from a history of format 1, that cannot be told."""
        if self._is_forced or (row.file and not row.file.checksums) or not path.stat().st_size:
            return False
        return not row.file or checksum_of(path.read_bytes()) not in row.file.checksums

    def _path_of(self, row: Row) -> Path | None:
        """A file that is not where we left it is told by its front matter."""
        return (self._folder.file_named(row.file.path) if row.file else None) or self._folder.file_of(row.url)


def _is_alike(found: bytes, content: bytes, url: str) -> bool:
    """But for where its links lead, which is settled last."""
    first, second = (without_own_links(each.decode(errors="replace"), url).encode() for each in (found, content))
    return checksum_of(first) == checksum_of(second)


class _OneFile(Export):
    def __init__(self, path: Path, history: Path | None, settings: Settings) -> None:
        super().__init__(history)
        self._path, self._settings = path.resolve(), settings

    def _record_of(self, ledger: Ledger, ruling: Ruling) -> dict[str, Any] | None:
        values = ledger.values(ruling.row.url, is_kept=ruling.fate not in FOUND)
        fields = {field: values.get(name) for name, field in self._settings.fields.items()} if values else None
        return fields and {self._settings.url_field: ruling.row.url, **fields}

    def _note(self, ledger: Ledger, rulings: Sequence[Ruling]) -> None:
        with ledger.database.transaction():
            for row, fate, _, _ in rulings:
                if fate in FOUND and row.answer.shown:
                    ledger.keep(row.url, row.answer.shown)
                elif fate == Fate.GONE:
                    ledger.forget(row.url)


class FeedExport(_OneFile):
    """One file with every article. It is written anew, and then takes the earlier one's place."""

    is_replaced = True

    def __init__(self, path: Path, settings: Settings, form: Form) -> None:
        super().__init__(path, path.resolve().with_name(f".{path.resolve().name}.history"), settings)
        self._form = form

    def past_limit(self, rulings: Sequence[Ruling], limit: int) -> list[Ruling]:
        """The articles that it has already count first, and all of them stay."""
        known = sum(each.keeps_earlier or each.fate in (Fate.SAME, Fate.CHANGED) for each in rulings)
        return [each for each in rulings if each.fate == Fate.NEW][max(limit - known, 0) :]

    def has_unknown_articles(self, ledger: Ledger) -> bool:
        return self._path.exists() and self._path.stat().st_size > 0 and not ledger.articles()

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        # The ledger must know of all that the feed has, since the next feed is written from it alone.
        with writer_to(self._path, self._form, when_whole=lambda: self._note(ledger, rulings)) as writer:
            for each in rulings:
                if (each.fate in FOUND or each.keeps_earlier) and (record := self._record_of(ledger, each)):
                    writer.write_record(record)
        self.count = writer.written
        yield from rulings
        others = set(ledger.articles()) - {each.row.url for each in rulings} if self.count else set()
        self.left_out = len(others)
        for url in others:
            ledger.forget(url)


class ChangesExport(_OneFile):
    """JSON Lines with the user's own history: each run adds what is new or has changed."""

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path, Path(settings.history), settings)

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        due = [each for each in rulings if each.fate in _TO_WRITE]
        self._path.touch()
        size = end_last_line(self._path)
        try:
            with self._path.open("a", encoding="utf-8", newline="\n") as file:
                for each in due:
                    print(json_line({**(self._record_of(ledger, each) or {}), "change": each.fate}), file=file)
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            os.truncate(self._path, size)
            raise
        self.count = len(due)
        yield from rulings
        self._note(ledger, rulings)


class StreamExport(_OneFile):
    """JSON Lines on standard output, as the articles come. With the user's history, only what is new or changed."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(Path(), Path(settings.history) if settings.history else None, settings)
        self._file, self._given = sys.stdout, set[tuple[str, str | None]]()
        self._writer = ThreadPoolExecutor(1)  # A slow reader holds up the pages, and not the event loop.

    async def receive(self, ledger: Ledger, row: Row) -> None:
        if line := self._line_of(ledger, Ruling(row, Fate.CHANGED if row.kept else Fate.NEW)):
            await result_of(self._writer.submit(self._print, line))

    def past_limit(self, rulings: Sequence[Ruling], limit: int) -> list[Ruling]:
        due = [each for each in rulings if each.fate in _TO_WRITE and self._key_of(each.row) not in self._given]
        return due[limit - self.count :]

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        """Those that had to wait for their copies."""
        self._writer.shutdown()
        for each in rulings:
            if each.fate in _TO_WRITE and (line := self._line_of(ledger, each)):
                self._print(line)
        yield from rulings
        self._note(ledger, rulings)

    def _print(self, line: str) -> None:
        print(line, file=self._file, flush=True)

    def _line_of(self, ledger: Ledger, ruling: Ruling) -> str | None:
        """None for an article that it has given."""
        if self._key_of(ruling.row) in self._given:
            return None
        self._given.add(self._key_of(ruling.row))
        self.count += 1
        change = {"change": ruling.fate} if self.history else {}
        return json_line((self._record_of(ledger, ruling) or {}) | change)

    def _key_of(self, row: Row) -> tuple[str, str | None]:
        assert row.answer.shown
        return site_in(row.url), row.answer.shown.body if self._settings.drop_duplicates else row.url


def write_report(path: Path, rulings: Sequence[Ruling]) -> None:
    with writer_to(path, "jsonl") as writer:
        for row, fate, reason, of in rulings:
            record = {"url": row.url, "site": site_in(row.url), "fate": fate, "reason": reason, "of": of}
            writer.write_record({name: value for name, value in record.items() if value})
