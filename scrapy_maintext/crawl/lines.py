"""A file of JSON Lines to which crawls add."""

from __future__ import annotations

import json
import os
from pathlib import Path

_STEP = 2**16  # Bytes.


def end_last_line(path: Path) -> int:
    """A kill or a full disk may have left half a line, which would spoil the next. Gives the file's size."""
    with path.open("r+b") as file:
        size = start = file.seek(0, os.SEEK_END)
        tail = b""
        while start and b"\n" not in tail:
            end, start = start, file.seek(max(start - _STEP, 0))
            tail = file.read(end - start) + tail
        last = tail.rpartition(b"\n")[2]
        if last.startswith(b"{") and not _is_json(last):
            return file.truncate(size - len(last))
        file.seek(size)
        return size + file.write(b"\n" if last else b"")


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
