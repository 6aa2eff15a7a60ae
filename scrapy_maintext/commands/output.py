"""Where ``extract`` writes, and in which format."""

from __future__ import annotations

import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any, TextIO

from ..errors import MainTextError
from ..page.characters import one_line
from ..render.markdown import escaped
from .folder import FRONT_MATTER, Folder
from .sources.source import Source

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


def format_of(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix in _OTHER_FORMATS:
        raise MainTextError(
            f"{path}: cannot write {suffix} files; choose .jsonl, .json, .md, .html or .txt, or give -f"
        )
    return _BY_SUFFIX.get(suffix, "text")


class Writer:
    def __init__(self, file: TextIO, form: str, fields: Mapping[str, str]) -> None:
        self.file, self._form, self._fields = file, form, fields
        self.written = 0

    def write_page(self, source: Source, values: Mapping[str, Any], is_alone: bool) -> None:
        name = one_line(source.name)
        if self._form in RECORD_FORMATS:
            record = {"source": name, "url": source.url and one_line(source.url), **source.columns}
            # As in a crawl, a value that the row has is kept.
            record |= {field: values.get(name) for name, field in self._fields.items() if record.get(field) is None}
            # A row's own columns may hold lone surrogates, which only an escape can spell.
            line = json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace").decode()
            self.file.write(f"{line}\n" if self._form == "jsonl" else f"{',' if self.written else '['}\n{line}")
        elif is_alone:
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
        if self._form == "json":
            self.file.write("\n]\n" if self.written else "[]\n")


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


@contextmanager
def writer_to(path: Path | None, form: str, fields: Mapping[str, str]) -> Iterator[Writer | FolderWriter]:
    """An earlier file is replaced only once the work is done, and only by one that has some page."""
    if path is None:
        yield (writer := Writer(sys.stdout, form, fields))
        writer.finish()
        return
    if form == "folder":
        yield FolderWriter(path)
        return
    is_special = path.exists() and not path.is_file()  # Such as /dev/stdout or a pipe.
    target = path if is_special else path.resolve()
    draft = target if is_special else target.with_name(f"{target.name}.part")
    if not draft.parent.is_dir():
        raise MainTextError(f"{path}: its folder does not exist")
    with draft.open("w", encoding="utf-8", newline="\n") as file:
        yield (writer := Writer(file, form, fields))
        writer.finish()
    if is_special:
        return
    if not writer.written:
        draft.unlink()
        return
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)
