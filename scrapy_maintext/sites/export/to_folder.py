"""Brings a folder up to date with a settled ledger.

The order of the steps is what makes a kill harmless. A file goes to the backup, the ledger learns the checksum of its
new content beside that of the old, the file is replaced in one step, and only then is the new version noted as kept.
Files are deleted after all others are written, and links are settled last.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ...history.addresses import key_of, site_in
from ..ledger import Ledger
from ..ledger.rows import FOUND, Fate, File, Row, Ruling
from .adoption import adopt_the_rest, adopt_unchanged, find_unnamed_files
from .backup import Backup
from .base import Export
from .folder import Folder, body_of, checksum_of, content_of, with_body
from .links import Linker, without_own_links
from .pictures import PICTURE_NAME, Pictures


class FolderExport(Export):
    backup: Backup

    def __init__(
        self, root: Path, prunes: bool, is_forced: bool, accepted: Collection[str], has_relative_links: bool
    ) -> None:
        """An edited file is replaced only if the run *is_forced*, or its very address is *accepted*."""
        self._folder, self._prunes, self._is_forced = Folder(root), prunes, is_forced
        self._accepted, self._has_relative_links = set(map(key_of, accepted)), has_relative_links
        self.pictures, self.backup = Pictures(self._folder), Backup(self._folder.root)
        super().__init__(self._folder.root / ".maintext-history")

    def prepare(self, ledger: Ledger) -> None:
        find_unnamed_files(ledger, self._folder)

    def left_behind(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Counter[str]:
        asked = {site_in(ruling.row.url) for ruling in rulings}
        others = ((url, name) for url, name in ledger.files() if site_in(url) not in asked)
        return Counter(site_in(url) for url, name in others if self._folder.file_named(name))

    def is_due(self, row: Row) -> bool:
        return not row.is_same or not self._folder.path_of(row)

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        self.removed = 0 if self._prunes else None
        self.backup.expire()
        saved = []
        for ruling in rulings:
            if ruling.fate in FOUND:
                saved.append(self._saved(ledger, ruling))
                self.count += 1
                yield saved[-1]
            elif ruling.keeps_earlier:
                self.count += bool(self._folder.path_of(ruling.row)) or self._restore(ledger, ruling.row)
        # Only now, so that an article that has moved is at no time without a file.
        yield from (self._withdrawn(ledger, each) for each in rulings if each.fate == Fate.GONE)
        for url in (each.row.url for each in saved if each.fate == Fate.NEW and self.removed):
            self._take_plain_name(ledger, ledger.row(url))
        adopt_the_rest(ledger, self._folder)
        self._link(ledger)
        if self._prunes:
            self._prune_pictures()

    def _link(self, ledger: Ledger) -> None:
        """Any article's links may have to change, since their targets come, move and go."""
        linker = Linker(ledger, self._folder, self.pictures.name_of)
        for row in map(ledger.row, ledger.articles()):
            values, path = ledger.values(row.url, is_kept=True), row.file and self._folder.file_named(row.file.path)
            if values and path and row.file and checksum_of(content := path.read_bytes()) in row.file.checksums:
                linked = with_body(content, linker.linked(body_of(values), row.file.path, self._has_relative_links))
                if checksum_of(linked) != checksum_of(content):
                    if not _is_alike(content, linked, row.url):
                        self.backup.save(path)
                    self._replace(ledger, row, path, linked)

    def _prune_pictures(self) -> None:
        """A file of the user's own may show one too."""
        files = (path for path in self._folder.root.rglob("*.md") if path.is_file()) if self.pictures else ()
        shown = {name for path in files for name in PICTURE_NAME.findall(path.read_text("latin-1"))}
        for path in self.pictures.unused(shown):
            self._delete(path)

    def _delete(self, path: Path) -> None:
        self.backup.save(path)
        self._folder.remove(path)
        self.removed = (self.removed or 0) + 1

    def _restore(self, ledger: Ledger, row: Row) -> bool:
        if values := ledger.values(row.url, is_kept=True):
            self._replace(ledger, row, None, content_of(row.url, values))
        return bool(values)

    def _take_plain_name(self, ledger: Ledger, row: Row) -> None:
        """Pruning may have freed it, as when /intro.html has moved to /intro/."""
        if row.file and (path := self._folder.path_of(row)) and not self._folder.is_plain(path, row.url):
            place = self._free_place_for(ledger, row)
            if self._folder.is_plain(place, row.url):
                place.parent.mkdir(parents=True, exist_ok=True)
                path.replace(place)
                ledger.note_file(row.url, row.file._replace(path=self._folder.name_of(place)))

    def _free_place_for(self, ledger: Ledger, row: Row) -> Path:
        return self._folder.free_place_for(row.url, lambda name: ledger.is_file_of_another(name, row.url))

    def _withdrawn(self, ledger: Ledger, ruling: Ruling) -> Ruling:
        row, path = ruling.row, self._folder.path_of(ruling.row)
        if path and (not self._prunes or self._is_protected(row, path)):
            ledger.note_gone(row.url)
            return ruling._replace(fate=Fate.HELD, reason="edited") if self._prunes else ruling
        if path:
            self._delete(path)
        ledger.withdraw(ruling)
        return ruling

    def _saved(self, ledger: Ledger, ruling: Ruling) -> Ruling:
        row, path = ruling.row, self._folder.path_of(ruling.row)
        if path and row.file and row.kept and row.is_same and not self._is_forced and path.stat().st_size:
            if not row.file.checksums:
                adopt_unchanged(ledger, self._folder, row, path)
            if row.shown.digest == row.kept.digest:
                ledger.keep(row.url, row.shown)
            else:  # Only a signature or a counter differs, and the file keeps the one that it has.
                ledger.note_unchanged(row.url)
            return ruling
        content = content_of(row.url, ledger.values(row.url, is_kept=False) or {})
        is_written = path is not None and _is_alike(path.read_bytes(), content, row.url)
        if path and not is_written and self._is_protected(row, path):
            return ruling._replace(fate=Fate.HELD, reason="edited")
        if not path:  # Then the ledger comes first: it makes good a missing file, but would not know of a stray one.
            ledger.keep(row.url, row.shown)
        if not (is_written and row.is_same):
            if path:
                self.backup.save(path)
            self._replace(ledger, row, path, content)
            ruling = ruling._replace(fate=Fate.CHANGED if path and row.kept else Fate.NEW)
        if path:
            ledger.keep(row.url, row.shown)
        return ruling

    def _replace(self, ledger: Ledger, row: Row, path: Path | None, content: bytes) -> None:
        """The ledger learns of the new content first. So after a kill, neither one is taken for the owner's edit."""
        ours = [checksum_of(path.read_bytes())] if path else []
        path = path or self._free_place_for(ledger, row)
        ledger.note_file(row.url, File(self._folder.name_of(path), [*ours, checksum_of(content)]))
        self._folder.replace(path, content)
        if ours:  # From now on the old content would be the owner's choice, as when it is restored.
            ledger.note_file(row.url, File(self._folder.name_of(path), [checksum_of(content)]))

    def _is_protected(self, row: Row, path: Path) -> bool:
        """Whether its owner may have edited it. Of one from a history of format 1, that cannot be told."""
        if self._is_forced or key_of(row.url) in self._accepted:
            return False
        if (row.file and not row.file.checksums) or not path.stat().st_size:
            return False
        return not row.file or checksum_of(path.read_bytes()) not in row.file.checksums


def _is_alike(found: bytes, content: bytes, url: str) -> bool:
    """But for where its links lead, which is settled last."""
    first, second = (without_own_links(each.decode(errors="replace"), url).encode() for each in (found, content))
    return checksum_of(first) == checksum_of(second)
