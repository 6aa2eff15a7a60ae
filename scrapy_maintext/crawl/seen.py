"""A set of hashes that costs little more than their bytes, and outlasts a pause."""

from __future__ import annotations

from collections import defaultdict
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

from ..errors import MainTextError

FORMAT_VERSION = 1
_HEADER_START = b"scrapy-maintext seen, version "
_HEADER = b"%b%d\n" % (_HEADER_START, FORMAT_VERSION)
_HASH_BYTES = 16
_BUCKETS = 4_096


class Seen:
    """Its file is a line with the format's version, and then the hashes one after another."""

    def __init__(self, path: Path | None) -> None:
        # Python's own set would take a hundred bytes for each.
        self._buckets: dict[int, bytearray] = defaultdict(bytearray)
        self._path = path
        self._file: BinaryIO | None = None
        if path and path.exists() and path.stat().st_size:
            self._load(path)

    def __contains__(self, key: str) -> bool:
        digest = _hash(key)
        return digest in self._bucket(digest)

    def add(self, key: str) -> bool:
        """Returns whether *key* is new."""
        digest = _hash(key)
        if digest in (bucket := self._bucket(digest)):
            return False
        bucket += digest
        if self._path:
            self._opened(self._path).write(digest)
        return True

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _bucket(self, digest: bytes) -> bytearray:
        return self._buckets[int.from_bytes(digest[:2]) % _BUCKETS]

    def _opened(self, path: Path) -> BinaryIO:
        if self._file is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("ab")
            if not self._file.tell():
                self._file.write(_HEADER)
        return self._file

    def _load(self, path: Path) -> None:
        with path.open("r+b") as file:
            if (header := file.readline(2 * len(_HEADER))) != _HEADER:
                version = header.removeprefix(_HEADER_START).strip().decode(errors="replace")
                cause = f"it has format version {version}" if header.startswith(_HEADER_START) else "it is damaged"
                raise MainTextError(f"cannot read {path}: {cause}; this release reads version {FORMAT_VERSION}")
            while len(digest := file.read(_HASH_BYTES)) == _HASH_BYTES:
                self._bucket(digest).extend(digest)
            file.truncate(file.tell() - len(digest))  # A crawl that was killed may have written half of one.


def _hash(key: str) -> bytes:
    return blake2b(key.encode(errors="surrogatepass"), digest_size=_HASH_BYTES).digest()
