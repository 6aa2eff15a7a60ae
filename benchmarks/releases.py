"""Run an earlier commit's package beside this one."""

from __future__ import annotations

import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

PACKAGE = "scrapy_maintext"


def timed_text(page: dict[str, Any]) -> tuple[str, float]:
    """The body, and the CPU seconds that it took."""
    from scrapy_maintext import extract

    start = time.process_time()
    return extract(page["html"], page["url"]).text, time.process_time() - start


@contextmanager
def release(commit: str) -> Iterator[Callable[[dict[str, Any]], tuple[str, float]]]:
    """Yield `timed_text` as it is at *commit*, in a process of its own."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, PACKAGE], cwd=Path(__file__).parent.parent)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        with multiprocessing.get_context("spawn").Pool(1, _import_from, [folder]) as pool:
            yield lambda page: pool.apply(timed_text, [page])


def _import_from(folder: str) -> None:
    """The new process has imported the main script, and with it today's package."""
    for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]
    sys.path.insert(0, folder)
