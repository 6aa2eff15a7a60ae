"""What ``extract`` writes for each page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from ..errors import MainTextError
from ..page.characters import one_line
from ..render.markdown import escaped
from ..sites.export.backup import Backup
from ..sites.export.folder import FRONT_MATTER, Folder, checksum_of, content_of
from ..sites.export.records import FORM_OF_SUFFIX, RECORD_FORMATS, Writer
from .sources.source import Source

ATTRIBUTES_OF_FORM = {
    "text": ("text",),
    "html": ("html",),
    "markdown": ("markdown", "title"),
    "folder": (*FRONT_MATTER, "markdown"),
}
_OTHER_FORMATS = ".csv", ".tsv", ".xml", ".xlsx", ".parquet", ".pickle", ".gz", ".xz", ".bz2", ".zip"


def format_of(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix in _OTHER_FORMATS:
        raise MainTextError(
            f"{path}: cannot write {suffix} files; choose .jsonl, .json, .md, .html or .txt, or give -f"
        )
    return FORM_OF_SUFFIX.get(suffix, "text")


class PageWriter:
    def __init__(self, writer: Writer, form: str, fields: Mapping[str, str]) -> None:
        self._writer, self._form, self._fields = writer, form, fields

    def write_page(self, source: Source, values: Mapping[str, Any], is_alone: bool) -> None:
        name = one_line(source.name)
        if self._form in RECORD_FORMATS:
            record = {"source": name, "url": source.url and one_line(source.url), **source.columns}
            # As in a crawl, a value that the row has is kept.
            record |= {field: values.get(name) for name, field in self._fields.items() if record.get(field) is None}
            self._writer.write_record(record)
            return
        if is_alone:
            print(values.get(self._form, ""), file=self._writer.file)
        elif self._form == "markdown":
            heading = f"# {escaped(one_line(values.get('title') or name))}\n"
            address = [f"{escaped(one_line(source.url))}\n"] if source.url else []
            print(
                f"<!-- {escape(name)} -->",
                heading,
                *address,
                values.get("markdown", ""),
                "",
                sep="\n",
                file=self._writer.file,
            )
        else:
            title = f"==> {name} <==" if self._form == "text" else f"<!-- {escape(name)} -->"
            print(title, values.get(self._form, ""), "", sep="\n", file=self._writer.file)
        self._writer.written += 1


class FolderWriter:
    """It has no ledger to tell the user's edits by, so each file that it changes goes to the backup first."""

    def __init__(self, root: Path) -> None:
        self._folder = Folder(root)
        self.backup = Backup(self._folder.root)
        self.backup.expire()
        self._written: Counter[str] = Counter()

    def write_page(self, source: Source, values: Mapping[str, Any], is_alone: bool) -> None:
        if values["text"]:
            address = source.url or source.name
            self._written[address] += 1
            if (count := self._written[address]) > 1:  # An archive may have a page as it was on several days.
                address += f"#{count}"
            chosen = {name: values.get(name) for name in ATTRIBUTES_OF_FORM["folder"]}
            self._write(address, chosen, "url" if source.url else "source")

    def _write(self, address: str, values: Mapping[str, Any], key: str) -> None:
        """*key* is what the front matter calls the *address*."""
        path, content = self._folder.file_of(address, key), content_of(address, values, key)
        if path and checksum_of(path.read_bytes()) != checksum_of(content):
            self.backup.save(path)
        self._folder.replace(path or self._folder.free_place_for(address), content)
