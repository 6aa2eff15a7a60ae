"""What a run replaces or deletes is first copied here, so that no guess of ours is final."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from ...errors import MainTextError

_DAYS = 30
_HOME, _SUFFIX = ".maintext-backup", ".bak"  # So no search for *.md or *.jsonl finds an old version.
_STAMP = "%Y-%m-%dT%H-%M-%SZ"
_RUN = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\dZ(?:-\d+)?")


class Backup:
    """Each run has a folder of its own, in which a file has its path within *root*."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.folder: Path | None = None  # It is made when it is needed.
        self.files = 0

    def save(self, path: Path) -> None:
        if path.stat().st_size:
            shutil.copy2(path, self._place_for(path))

    def save_lines(self, path: Path, lines: Iterable[bytes]) -> None:
        with self._place_for(path).open("wb") as file:
            shutil.copymode(path, file.name)
            file.writelines(lines)

    def lines(self) -> list[str]:
        """What to tell the user."""
        files = f"{self.files:,} file{'' if self.files == 1 else 's'}"
        return (
            [f"What it replaced or deleted is kept for {_DAYS} days: {files} in {self.folder}"] if self.folder else []
        )

    def expire(self) -> None:
        oldest = (datetime.now(UTC) - timedelta(days=_DAYS)).strftime(_STAMP)
        for folder in (self._root / _HOME).glob("*"):
            if _RUN.fullmatch(folder.name) and folder.name < oldest:
                shutil.rmtree(folder, ignore_errors=True)

    def _place_for(self, path: Path) -> Path:
        self.folder = self.folder or self._new_folder()
        place = self.folder / path.relative_to(self._root).with_name(path.name + _SUFFIX)
        place.parent.mkdir(parents=True, exist_ok=True)
        self.files += 1
        return place

    def _new_folder(self) -> Path:
        stamp = datetime.now(UTC).strftime(_STAMP)
        for number in count(1):
            folder = self._root / _HOME / (stamp if number == 1 else f"{stamp}-{number}")
            if not folder.exists():
                break
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            raise MainTextError(
                f"cannot make a backup in {folder.parent}: {error.strerror}. Nothing is replaced"
            ) from None
        return folder
