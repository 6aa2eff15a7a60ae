"""Keeps two runs from writing to one output or history. A lock ends with its process, even after a kill.

Its empty file stays. Were that deleted, one run could lock the old file while another locks a new one.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import MainTextError


@contextmanager
def locked(output: Path, is_folder: bool = False) -> Iterator[None]:
    target = output.resolve()
    path = target / ".maintext-lock" if is_folder else target.with_name(f".{target.name}.lock")
    if not path.parent.is_dir():
        raise MainTextError(f"{output}: its folder does not exist")
    try:
        # The spiders of one process may share a history, since they take turns in one thread.
        lock = FileLock(path, is_singleton=True).acquire(blocking=False)
    except Timeout:
        raise MainTextError(f"another run is writing to {output}") from None
    with lock:
        yield
