"""The one file that a crawl writes its articles to."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import MainTextError

if TYPE_CHECKING:
    from scrapy.settings import Settings

_LINES = "jsonl", "jl", "jsonlines", "ndjson"  # The formats that can be added to.


class Feed:
    """It is written beside its place, and replaces an earlier one only when the crawl is over and has found something.

    With the user's history it has only what changed, so lines are added to the earlier ones.
    """

    def __init__(self, path: Path, settings: Settings) -> None:
        form = path.suffix.lower().removeprefix(".")
        if form not in (known := {*settings.getwithbase("FEED_EXPORTERS"), *_LINES}):
            raise MainTextError(f"{path}: end a folder's name in /, or a file's in one of .{' .'.join(sorted(known))}")
        if not path.parent.is_dir():
            raise MainTextError(f"{path}: its folder does not exist")
        self._path = self._draft = path.resolve()
        self._history, self._paused = (self._path.with_name(f".{path.name}.{each}") for each in ("history", "paused"))
        has_history = bool(settings.get("MAINTEXT_HISTORY"))
        if has_history and form not in _LINES:  # What a run has given, no later one gives again.
            raise MainTextError(f"{path}: with MAINTEXT_HISTORY, write JSON Lines, to which each run can add")
        if not has_history:
            self._draft = self._path.with_name(f"{path.name}.part")
            if not (self._paused.exists() and self._draft.exists()):  # A kill may have lost its last lines.
                self._clear(self._draft)
            self._paused.unlink(missing_ok=True)
        self._can_pause = form in _LINES and not has_history
        if self._can_pause:
            settings.set("MAINTEXT_HISTORY", self._history, "cmdline")
        self._draft.touch()
        options = {
            "format": "jsonlines" if form in _LINES else form,
            "encoding": "utf-8",
            "overwrite": form not in _LINES,
        }
        settings.set("FEEDS", {self._draft.as_uri().replace("%", "%%"): options}, "cmdline")

    def finish(self, is_over: bool, has_articles: bool) -> None:
        if self._can_pause and not is_over:
            self._paused.touch()
        elif self._draft != self._path:
            if has_articles and (is_over or not self._path.exists()):
                self._draft.replace(self._path)
            self._clear(self._draft)

    def _clear(self, *paths: Path) -> None:
        for path in *paths, *(Path(f"{self._history}{suffix}") for suffix in ("", "-wal", "-shm")):
            path.unlink(missing_ok=True)
