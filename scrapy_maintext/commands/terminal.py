"""Messages and progress, on standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..page.characters import one_line

INTERRUPTED = 130  # As shells report Ctrl-C.


def show(level: int, line: str) -> None:
    """A line of a summary. The *level* is for a caller that logs it instead."""
    print(one_line(line), file=sys.stderr)


def report(problem: object) -> None:
    print(f"error: {one_line(str(problem))}", file=sys.stderr)


@contextmanager
def progress(
    title: str, total: int | None, shown: bool = True, note: Callable[[], str] | None = None
) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. Only a terminal gets the bar. *note* gives what stands after it."""
    if not (shown and sys.stderr.isatty()):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, ProgressColumn, Task
    from rich.text import Text

    class Note(ProgressColumn):
        def render(self, task: Task) -> Text:
            return Text(note() if note else "")

    columns = *Progress.get_default_columns(), MofNCompleteColumn(), Note()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)
