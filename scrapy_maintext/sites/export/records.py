"""One file of records, in any of the formats."""

from __future__ import annotations

import asyncio
import inspect
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TextIO

from scrapy.exporters import BaseItemExporter, CsvItemExporter
from scrapy.utils.misc import build_from_crawler, load_object

from ...errors import MainTextError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

Form = str | Callable[[IO[bytes]], BaseItemExporter]  # One of ours by name, or one of Scrapy's.

RECORD_FORMATS = "jsonl", "json"
FORM_OF_SUFFIX = {
    ".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html", ".json": "json",
    ".jsonl": "jsonl", ".jl": "jsonl", ".ndjson": "jsonl", ".jsonlines": "jsonl",
}  # fmt: skip
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def feed_form(path: Path, crawler: Crawler) -> Form:
    if (form := FORM_OF_SUFFIX.get(path.suffix.lower())) in RECORD_FORMATS:
        return str(form)
    exporters = {**crawler.settings.getwithbase("FEED_EXPORTERS"), "csv": _CsvExporter}
    if not (exporter := exporters.get(path.suffix.lower().removeprefix("."))):
        known = " .".join(sorted(name for name in exporters if exporters[name]))
        raise MainTextError(f"{path}: end a folder's name in /, or a file's in one of .{known}")
    return partial(build_from_crawler, load_object(exporter), crawler, encoding="utf-8")


class _CsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        """A spreadsheet would run a page's text as a formula."""
        cell = super().serialize_field(field, name, value)
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS) else cell


def json_line(record: Mapping[str, Any]) -> str:
    # A row's own columns may hold lone surrogates, which only an escape can spell.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace").decode()


class Writer:
    def __init__(self, file: TextIO, form: Form) -> None:
        self.file = file
        self._form = form if isinstance(form, str) else ""
        self._exporter = None if isinstance(form, str) else form(file.buffer)
        self.written = 0
        if self._exporter:
            _complete(self._exporter.start_exporting())

    def write_record(self, record: Mapping[str, Any]) -> None:
        if self._exporter:
            _complete(self._exporter.export_item(record))
        elif self._form == "jsonl":
            self.file.write(f"{json_line(record)}\n")
        else:
            self.file.write(f"{',' if self.written else '['}\n{json_line(record)}")
        self.written += 1

    def finish(self) -> None:
        if self._exporter:
            _complete(self._exporter.finish_exporting())
        elif self._form == "json":
            self.file.write("\n]\n" if self.written else "[]\n")


def _complete(result: object) -> None:
    """A project's exporter may be asynchronous."""
    if inspect.iscoroutine(result):
        asyncio.run(result)


def is_special(path: Path) -> bool:
    """Such as /dev/stdout or a pipe."""
    return path.exists() and not path.is_file()


@contextmanager
def writer_to(
    path: Path | None,
    form: Form,
    when_whole: Callable[[Path], None] = lambda draft: None,
) -> Iterator[Writer]:
    """An earlier file is replaced only once the new one is on the disk, and only by one that has some page.

    *when_whole* is called with the new one just before that.
    """
    if path is None or is_special(path):
        with path.open("w", encoding="utf-8", newline="\n") if path else nullcontext(sys.stdout) as file:
            yield (writer := Writer(file, form))
            writer.finish()
        return
    target = path.resolve()
    draft = target.with_name(f"{target.name}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            yield (writer := Writer(file, form))
            writer.finish()
            file.flush()
            os.fsync(file.fileno())
        if writer.written:
            when_whole(draft)
    except (OSError, MainTextError):  # Most likely the disk is full.
        draft.unlink(missing_ok=True)
        raise
    if not writer.written:
        draft.unlink()
        return
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)
