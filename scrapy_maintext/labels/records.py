"""Read JSON Lines, compressed or not, as far as they go."""

from __future__ import annotations

import codecs
import gzip
import io
import json
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import MainTextError

DAMAGE = OSError, EOFError, zlib.error, lzma.LZMAError
GZIP = b"\x1f\x8b"


def read_records(path: Path) -> Iterator[tuple[int, dict[str, Any] | MainTextError]]:
    """Each line's number, and its object with its keys in lower case or what is wrong with it."""
    try:
        with open_file(path) as file:
            for number, record in records_in(file):
                yield (
                    number,
                    record
                    if isinstance(record, MainTextError)
                    else {key.strip().lower(): record[key] for key in record},
                )
    except (MainTextError, *DAMAGE) as error:
        raise MainTextError(f"{path}: {reason_for(error)}") from None


def open_file(path: Path) -> io.BufferedReader:
    """It may be ``.gz`` or ``.xz``."""
    opener: Any = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix.lower())
    return io.BufferedReader(_AsFarAsItGoes(opener(path))) if opener else path.open("rb")


def unpacked(file: io.BufferedReader) -> io.BufferedReader:
    """For a stream with no name to tell by."""
    return io.BufferedReader(_AsFarAsItGoes(gzip.open(file))) if file.peek().startswith(GZIP) else file


class _AsFarAsItGoes(io.RawIOBase):
    """A damaged file's own `read` would lose all that it had unpacked in that call."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._file.readinto1(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


def reason_for(error: Exception) -> str:
    if isinstance(error, EOFError | zlib.error | lzma.LZMAError | gzip.BadGzipFile):
        return f"it is damaged or cut off ({error})"
    return str(getattr(error, "strerror", None) or error)


def records_in(file: io.BufferedReader) -> Iterator[tuple[int, dict[str, Any] | MainTextError]]:
    if file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise MainTextError("not UTF-8 text; save it as UTF-8")
    return (
        (number, _record(line)) for number, line in enumerate(file, 1) if line.removeprefix(codecs.BOM_UTF8).strip()
    )


def _record(line: bytes) -> dict[str, Any] | MainTextError:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return MainTextError("not UTF-8 text; save it as UTF-8")
    except (ValueError, RecursionError) as error:
        return MainTextError(f"not one JSON object a line ({getattr(error, 'msg', error)})")
    return record if isinstance(record, dict) else MainTextError("not a JSON object")
