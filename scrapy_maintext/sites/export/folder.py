"""A folder with one Markdown file for each article, at a path that mirrors its address.

A file's front matter says whose it is. So a file that we did not write is left alone.
"""

from __future__ import annotations

import codecs
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...history.versions import digest_of
from ...options import ATTRIBUTES, BODIES
from ...page.characters import one_line
from ...render.markdown import escaped, heading_of
from ..ledger.rows import Row

FRONT_MATTER = (
    "title", "authors", "published", "modified", "language", "description", "site_name", "canonical_url", "image",
    "kind", "category", "tags", "confidence",
)  # fmt: skip
OF_BODY = *BODIES, "sections", "chunks", "posts"  # A file has these as its Markdown, and not once more.
_ADDRESS = re.compile(r"(?:[a-zA-Z]+://)?([^?#]*)\??([^#]*)")
_ROUTE = re.compile(r"(?:/index\.html?|/)?#!?/")  # What follows it names a page, as a path does.
_AWKWARD = re.compile(r"[\s:/\\?&=;%#$`'!~]+")  # In a shell or in a link.
_PAGE_SUFFIX = re.compile(r"\.(?:[xs]?html?|php|aspx?|mht(?:ml)?)$", re.IGNORECASE)
_DOCUMENT_SUFFIX = re.compile(r"(?:\.html)?\.(?:mdx?|markdown|txt|pdf)$")
_LONGEST_NAME, _LONGEST_PATH, _HASH_BYTES = 100, 400, 6  # Bytes.
_NO_WRAPPING = 2**30


def is_folder(name: str) -> bool:
    return name.endswith(("/", os.sep)) or os.path.isdir(name)


class Folder:
    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()

    def free_place_for(self, address: str, reserved: Callable[[str], bool] = lambda name: False) -> Path:
        """A name may be *reserved* for another article, whose file is missing for now."""
        return next(each for each in self._paths(address) if self._is_free(each) and not reserved(self.name_of(each)))

    def is_plain(self, path: Path, address: str) -> bool:
        return path == next(self._paths(address))

    def replace(self, path: Path, content: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.root / f".maintext-{os.getpid()}.part"
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def path_of(self, row: Row) -> Path | None:
        """The article's file. If it is not where the ledger says, it is looked for by its front matter."""
        return (self.file_named(row.file.path) if row.file else None) or self.file_of(row.url)

    def file_named(self, name: str) -> Path | None:
        path = self.root / name
        return path if path.is_file() and self._is_within(path) else None

    def file_of(self, address: str, key: str = "url") -> Path | None:
        opening = _opening(address, key)
        for path in self._paths(address):
            with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
                if file.read(len(opening)) == opening and self._is_within(path):
                    return path
        return None

    def remove(self, path: Path) -> None:
        path.unlink()
        with suppress(OSError):
            for parent in path.relative_to(self.root).parents[:-1]:
                (self.root / parent).rmdir()

    def _paths(self, address: str) -> Iterator[Path]:
        """The plain one, and those for when it is taken. In lower case, they collide alike on every file system."""
        found = _ADDRESS.match(_ROUTE.sub("/", address, count=1))
        assert found
        *folders, name = [each for each in found[1].split("/") if each.strip(".")] or ["index"]
        if not folders and "://" in address:
            folders, name = [name], "index"
        name = _safe(f"{_PAGE_SUFFIX.sub('', name)} {found[2]}")
        parent = Path(*(_safe(each).replace(".md", "-md") for each in folders))
        digest = blake2b(address.encode(errors="replace"), digest_size=_HASH_BYTES).hexdigest()
        if len(os.fsencode(parent)) <= _LONGEST_PATH:
            if _DOCUMENT_SUFFIX.search(name):
                yield self.root / parent / f"{_safe(_DOCUMENT_SUFFIX.sub('', name))}.md"
            yield self.root / parent / f"{name}.md"
            yield self.root / parent / f"{name}-{digest}.md"
        yield self.root / f"{name}-{digest}.md"
        yield self.root / f"{name}-{digest}-2.md"

    def _is_free(self, path: Path) -> bool:
        nearest = next(each for each in path.parents if os.path.lexists(each))
        return not os.path.lexists(path) and nearest.is_dir() and self._is_within(path)

    def _is_within(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.root)


def content_of(address: str, values: Mapping[str, Any], key: str = "url") -> bytes:
    facts = {name: value for name, value in values.items() if name == "title" or value not in (None, "", [])}
    facts = {name: value for name, value in facts.items() if name in ATTRIBUTES and name not in OF_BODY}
    return f"{_opening(address, key)}{_as_yaml(facts)}---\n\n{body_of(values)}".encode(errors="replace")


def body_of(values: Mapping[str, Any]) -> str:
    """What follows the front matter: the title as a heading, and the Markdown."""
    heading, markdown = heading_of(1, escaped(values.get("title") or "")), values.get("markdown") or ""
    has_heading = not values.get("title") or f"{markdown}\n".lstrip("#").startswith(f"{heading[1:]}\n")
    return f"{markdown}\n" if has_heading else f"{heading}\n\n{markdown}\n"


def with_body(content: bytes, body: str) -> bytes:
    front_matter, end, _ = content.replace(b"\r\n", b"\n").partition(b"\n---\n\n")
    return front_matter + end + body.encode(errors="replace")


def checksum_of(content: bytes) -> str:
    """An editor or git may add a byte order mark and change the line ends, and that is no edit."""
    return digest_of(content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))


def _safe(part: str) -> str:
    from pathvalidate import sanitize_filename

    name = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", one_line(unquote(part))).casefold())
    name = _AWKWARD.sub("-", name).strip(".-")
    return str(sanitize_filename(name, max_len=_LONGEST_NAME, fs_encoding="utf-8")).strip(".-").lower() or "_"


def _opening(address: str, key: str) -> str:
    return f"---\n{_as_yaml({key: one_line(address)})}"


def _as_yaml(facts: Mapping[str, Any]) -> str:
    """A viewer may take it for Markdown. So what would open a tag or a link's address is spelt as an escape."""
    import yaml

    if not facts:
        return ""
    text = yaml.dump(facts, Dumper=_dumper(), allow_unicode=True, sort_keys=False, width=_NO_WRAPPING)
    return text.replace("<", r"\x3C").replace("](", r"]\x28")


@cache
def _dumper() -> Any:
    import yaml

    def represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
        style = '"' if "<" in text or "](" in text else None  # Only that has escapes.
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)

    dumper: Any = type("Dumper", (getattr(yaml, "CSafeDumper", yaml.SafeDumper),), {})
    dumper.add_representer(str, represent_text)
    return dumper
