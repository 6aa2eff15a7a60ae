"""The pictures of a folder's articles. A file's name is a hash of its address, so the files are their own record."""

from __future__ import annotations

import re
from collections.abc import Container
from pathlib import Path

import filetype

from ...history.addresses import lasting_address
from ...history.versions import digest_of
from .drawings import inert_drawing
from .folder import Folder

LARGEST_PICTURE = 20 * 2**20  # Bytes.

_HOME = "_images"
_HASH_LENGTH = 20
PICTURE_NAME = re.compile(rf"{_HOME}/([\da-f]{{{_HASH_LENGTH}}})\.\w+")


class Pictures:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        names = (PICTURE_NAME.fullmatch(folder.name_of(each)) for each in folder.root.glob(f"{_HOME}/*"))
        self._names = {found[1]: found[0] for found in names if found}

    def __bool__(self) -> bool:
        return bool(self._names)

    def name_of(self, url: str) -> str | None:
        """Within the folder, if it is saved. 0.4.0 named it by its whole address."""
        if not self._names:
            return None
        return self._names.get(_hash_of(lasting_address(url))) or self._names.get(_hash_of(url))

    def save(self, url: str, content: bytes) -> bool:
        """As the type that it is, whatever its server says. False if it is no picture."""
        if kind := filetype.image_match(content):
            suffix = kind.extension
        elif drawing := inert_drawing(content):
            suffix, content = "svg", drawing
        else:
            return False
        digest = _hash_of(lasting_address(url))
        name = f"{_HOME}/{digest}.{suffix}"
        self._folder.replace(self._folder.root / name, content)
        self._names[digest] = name
        return True

    def unused(self, shown: Container[str]) -> list[Path]:
        """The files of those whose hash is not among the *shown*."""
        names = (name for digest, name in self._names.items() if digest not in shown)
        return list(filter(None, map(self._folder.file_named, names)))


def _hash_of(url: str) -> str:
    return digest_of(url)[:_HASH_LENGTH]
