"""The files that ``extract`` and ``crawl`` write, and their formats."""

from __future__ import annotations

import asyncio
import inspect
import json
import os
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from html import escape
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TextIO

from scrapy.exporters import BaseItemExporter, CsvItemExporter
from scrapy.utils.misc import build_from_crawler, load_object

from ..errors import MainTextError
from ..page.characters import one_line
from ..render.markdown import escaped
from .folder import FRONT_MATTER, Folder

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from .sources.source import Source

Form = str | Callable[[IO[bytes]], BaseItemExporter]  # One of ours by name, or one of Scrapy's.

RECORD_FORMATS = "jsonl", "json"
ATTRIBUTES_OF_FORM = {
    "text": ("text",),
    "html": ("html",),
    "markdown": ("markdown", "title"),
    "folder": (*FRONT_MATTER, "markdown"),
}
_BY_SUFFIX = {
    ".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html", ".json": "json",
    ".jsonl": "jsonl", ".jl": "jsonl", ".ndjson": "jsonl", ".jsonlines": "jsonl",
}  # fmt: skip
_OTHER_FORMATS = ".csv", ".tsv", ".xml", ".xlsx", ".parquet", ".pickle", ".gz", ".xz", ".bz2", ".zip"
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def format_of(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix in _OTHER_FORMATS:
        raise MainTextError(
            f"{path}: cannot write {suffix} files; choose .jsonl, .json, .md, .html or .txt, or give -f"
        )
    return _BY_SUFFIX.get(suffix, "text")


def feed_form(path: Path, crawler: Crawler) -> Form:
    if (form := _BY_SUFFIX.get(path.suffix.lower())) in RECORD_FORMATS:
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
    def __init__(self, file: TextIO, form: Form, fields: Mapping[str, str]) -> None:
        self.file, self._fields = file, fields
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

    def write_page(self, source: Source, values: Mapping[str, Any], is_alone: bool) -> None:
        name = one_line(source.name)
        if self._form in RECORD_FORMATS:
            record = {"source": name, "url": source.url and one_line(source.url), **source.columns}
            # As in a crawl, a value that the row has is kept.
            record |= {field: values.get(name) for name, field in self._fields.items() if record.get(field) is None}
            self.write_record(record)
            return
        if is_alone:
            print(values.get(self._form, ""), file=self.file)
        elif self._form == "markdown":
            heading = f"# {escaped(one_line(values.get('title') or name))}\n"
            address = [f"{escaped(one_line(source.url))}\n"] if source.url else []
            print(
                f"<!-- {escape(name)} -->", heading, *address, values.get("markdown", ""), "", sep="\n", file=self.file
            )
        else:
            title = f"==> {name} <==" if self._form == "text" else f"<!-- {escape(name)} -->"
            print(title, values.get(self._form, ""), "", sep="\n", file=self.file)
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


class FolderWriter(Folder):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._written: Counter[str] = Counter()

    def write_page(self, source: Source, values: Mapping[str, Any], is_alone: bool) -> None:
        if values["text"]:
            address = source.url or source.name
            self._written[address] += 1
            if (count := self._written[address]) > 1:  # An archive may have a page as it was on several days.
                address += f"#{count}"
            chosen = {name: values.get(name) for name in ATTRIBUTES_OF_FORM["folder"]}
            self.write(address, chosen, "url" if source.url else "source")


def is_special(path: Path) -> bool:
    """Such as /dev/stdout or a pipe."""
    return path.exists() and not path.is_file()


@contextmanager
def writer_to(
    path: Path | None,
    form: Form,
    fields: Mapping[str, str] | None = None,
    when_whole: Callable[[], None] = lambda: None,
) -> Iterator[Writer]:
    """An earlier file is replaced only once the new one is on the disk, and only by one that has some page.

    *when_whole* is called just before that.
    """
    if path is None or is_special(path):
        with path.open("w", encoding="utf-8", newline="\n") if path else nullcontext(sys.stdout) as file:
            yield (writer := Writer(file, form, fields or {}))
            writer.finish()
        return
    target = path.resolve()
    draft = target.with_name(f"{target.name}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            yield (writer := Writer(file, form, fields or {}))
            writer.finish()
            file.flush()
            os.fsync(file.fileno())
        if writer.written:
            when_whole()
    except (OSError, MainTextError):  # Most likely the disk is full.
        draft.unlink(missing_ok=True)
        raise
    if not writer.written:
        draft.unlink()
        return
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)
