"""Brings a folder up to date with a settled ledger.

The ledger has two versions of an article: the one that its page has *shown* in this run, and the one that is *kept* in
the folder. It also has the checksum of what we wrote, so a file with another checksum is one that the user has edited.

The order of the steps is what makes a kill harmless:

1. The old file goes to the backup.
2. The ledger gets the checksum of the new content, beside that of the old.
3. The file is replaced in one step, and the old checksum is dropped.
4. The ledger notes the shown version as kept.

For a new article step 4 comes first: the next run restores a missing file, but would not know of a stray one.
Files are deleted after all others are written, and links are rewritten last.

To *adopt* a file is to note its checksum, where a ledger of an old format has none.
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
        """An edited file is replaced only if the run *is_forced*, or its exact address is *accepted*."""
        self._folder = Folder(root)
        self._prunes = prunes
        self._is_forced = is_forced
        self._accepted = set(map(key_of, accepted))
        self._has_relative_links = has_relative_links
        self.pictures = Pictures(self._folder)
        self.backup = Backup(self._folder.root)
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
        new_urls = []
        for ruling in rulings:
            if ruling.fate in FOUND:
                outcome = self._save(ledger, ruling)
                self.count += 1
                if outcome.fate == Fate.NEW:
                    new_urls.append(ruling.row.url)
                yield outcome
            elif ruling.keeps_earlier and (self._folder.path_of(ruling.row) or self._restore(ledger, ruling.row)):
                self.count += 1
        # Deleting comes second, so that an article that has moved always has a file.
        for ruling in rulings:
            if ruling.fate == Fate.GONE:
                yield self._withdraw(ledger, ruling)
        if self.removed:
            for url in new_urls:
                self._take_plain_name(ledger, ledger.row(url))
        adopt_the_rest(ledger, self._folder)
        self._rewrite_links(ledger)
        if self._prunes:
            self._prune_pictures()

    def _save(self, ledger: Ledger, ruling: Ruling) -> Ruling:
        """Gives the ruling as it has turned out for the file."""
        row = ruling.row
        path = self._folder.path_of(row)
        if path and row.file and row.is_same and not self._is_forced and not _is_empty(path):
            self._leave_unchanged(ledger, row, path)
            return ruling
        content = content_of(row.url, ledger.values(row.url, is_kept=False) or {})
        if not path:
            ledger.keep(row.url, row.shown)
            self._replace(ledger, row, None, content)
            return ruling._replace(fate=Fate.NEW)
        file_matches = _is_alike(path.read_bytes(), content, row.url)  # As after a kill between steps 3 and 4.
        if not file_matches and self._is_protected(row, path):
            return ruling._replace(fate=Fate.HELD, reason="edited")
        if not (file_matches and row.is_same):  # With both, only --force has led here, and there is nothing to write.
            self.backup.save(path)
            self._replace(ledger, row, path, content)
            ruling = ruling._replace(fate=Fate.CHANGED if row.kept else Fate.NEW)
        ledger.keep(row.url, row.shown)
        return ruling

    def _leave_unchanged(self, ledger: Ledger, row: Row, path: Path) -> None:
        assert row.file and row.kept
        if not row.file.checksums:
            adopt_unchanged(ledger, self._folder, row, path)
        if row.shown.digest == row.kept.digest:
            ledger.keep(row.url, row.shown)
        else:  # `is_same` overlooks such things as a picture's new signature. The kept version stays that of the file.
            ledger.note_unchanged(row.url)

    def _restore(self, ledger: Ledger, row: Row) -> bool:
        """Write a missing file again, if the ledger has its article."""
        if values := ledger.values(row.url, is_kept=True):
            self._replace(ledger, row, None, content_of(row.url, values))
        return bool(values)

    def _withdraw(self, ledger: Ledger, ruling: Ruling) -> Ruling:
        """The file of an article that is gone is deleted only by pruning, and only if it is not edited."""
        row = ruling.row
        if path := self._folder.path_of(row):
            if not self._prunes:
                ledger.note_gone(row.url)
                return ruling
            if self._is_protected(row, path):
                ledger.note_gone(row.url)
                return ruling._replace(fate=Fate.HELD, reason="edited")
            self._delete(path)
        ledger.withdraw(ruling)
        return ruling

    def _take_plain_name(self, ledger: Ledger, row: Row) -> None:
        """Rename intro-3f2a.md to intro.md if pruning has freed that name, as when /intro.html has moved to /intro/."""
        path = self._folder.path_of(row)
        if not row.file or not path or self._folder.is_plain(path, row.url):
            return
        place = self._free_place_for(ledger, row)
        if self._folder.is_plain(place, row.url):
            place.parent.mkdir(parents=True, exist_ok=True)
            path.replace(place)
            ledger.note_file(row.url, row.file._replace(path=self._folder.name_of(place)))

    def _rewrite_links(self, ledger: Ledger) -> None:
        """In every file that is not edited, since the articles that it links to may have come, moved or gone."""
        linker = Linker(ledger, self._folder, self.pictures.name_of)
        for row in map(ledger.row, ledger.articles()):
            values = ledger.values(row.url, is_kept=True)
            if not values or not row.file or not (path := self._folder.file_named(row.file.path)):
                continue
            content = path.read_bytes()
            checksum = checksum_of(content)
            if checksum not in row.file.checksums:
                continue
            linked = with_body(content, linker.linked(body_of(values), row.file.path, self._has_relative_links))
            if checksum_of(linked) != checksum:
                if not _is_alike(content, linked, row.url):  # A change of links alone needs no backup.
                    self.backup.save(path)
                self._replace(ledger, row, path, linked)

    def _prune_pictures(self) -> None:
        """Delete those that no Markdown file in the folder shows, the user's own files included."""
        if not self.pictures:
            return
        files = (path for path in self._folder.root.rglob("*.md") if path.is_file())
        shown = {name for path in files for name in PICTURE_NAME.findall(path.read_text("latin-1"))}
        for path in self.pictures.unused(shown):
            self._delete(path)

    def _replace(self, ledger: Ledger, row: Row, path: Path | None, content: bytes) -> None:
        """Steps 2 and 3. Without a *path*, the article gets a new file."""
        old = [checksum_of(path.read_bytes())] if path else []
        new = [checksum_of(content)]
        path = path or self._free_place_for(ledger, row)
        name = self._folder.name_of(path)
        ledger.note_file(row.url, File(name, old + new))
        self._folder.replace(path, content)
        if old:  # If the user now puts the old content back, that is an edit.
            ledger.note_file(row.url, File(name, new))

    def _delete(self, path: Path) -> None:
        self.backup.save(path)
        self._folder.remove(path)
        self.removed = (self.removed or 0) + 1

    def _free_place_for(self, ledger: Ledger, row: Row) -> Path:
        return self._folder.free_place_for(row.url, lambda name: ledger.is_file_of_another(name, row.url))

    def _is_protected(self, row: Row, path: Path) -> bool:
        """Whether the file may have the user's edits, and the user has not allowed us to overwrite them."""
        if self._is_forced or key_of(row.url) in self._accepted or _is_empty(path):
            return False
        if not row.file:  # The ledger does not know it, so it may have anything.
            return True
        if not row.file.checksums:  # A ledger of format 1 cannot tell. The backup keeps what is replaced.
            return False
        return checksum_of(path.read_bytes()) not in row.file.checksums


def _is_empty(path: Path) -> bool:
    """As a power cut may leave it. That is damage, and no edit."""
    return not path.stat().st_size


def _is_alike(found: bytes, content: bytes, url: str) -> bool:
    """Whether they are the same apart from the addresses of pictures and of links within the site."""
    first, second = (without_own_links(text.decode(errors="replace"), url).encode() for text in (found, content))
    return checksum_of(first) == checksum_of(second)
