"""``scrapy maintext extract``."""

from __future__ import annotations

import argparse
import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..article import ATTRIBUTES
from ..crawl.job import Outcome, run_job
from ..crawl.settings import read_settings
from ..crawl.workers import WorkerPool, core_count
from ..errors import MainTextError
from ..page.characters import one_line
from .sources import Source, expanded, is_json_lines, options_for, sources
from .terminal import progress, report

if TYPE_CHECKING:
    from scrapy.settings import Settings

_FORMATS = {".md": "markdown", ".html": "html", ".htm": "html", ".jsonl": "jsonl", ".jl": "jsonl"}
_WORTH_WORKERS = 100  # Fewer pages are done before the workers have started.


def run(arguments: argparse.Namespace, project: Settings) -> int:
    settings = read_settings(project)
    options_for(None, settings.domains, arguments)  # A bad flag is one error, not one a page.
    output: Path | None = arguments.output
    form = arguments.format or _FORMATS.get(output.suffix.lower() if output else "", "text")
    fields = (
        settings.fields
        if project.get("MAINTEXT_FIELDS")
        else {name: name for name in ATTRIBUTES if name not in ("markdown", "html")}
    )
    attributes = tuple(fields) if form == "jsonl" else (form,)
    names = expanded(arguments.sources)
    if output and output.exists() and any(Path(name).exists() and output.samefile(name) for name in names):
        raise MainTextError(f"{output} is also an input; it would be overwritten")
    total = None if any(map(is_json_lines, names)) else len(names)
    jobs = arguments.jobs or (core_count() if total is None or total >= _WORTH_WORKERS else 1)

    failures = 0
    with ExitStack() as stack:
        file = stack.enter_context(output.open("w", encoding="utf-8", newline="\n")) if output else sys.stdout
        pool = stack.enter_context(closing(WorkerPool(jobs, settings.timeout))) if jobs > 1 else None
        advance = stack.enter_context(progress("Extracting", total, shown=total != 1 and not file.isatty()))

        def start(source: Source) -> Callable[[], Outcome]:
            options = options_for(source.url, settings.domains, arguments)
            job = source.read(options), source.url, options, attributes
            return pool.submit(run_job, *job).result if pool else partial(run_job, *job)

        for source, result in _in_order(sources(names, arguments, project), start, ahead=4 * jobs):
            if isinstance(result, Exception):
                report(f"{source.name}: {result}")
                failures += 1
                advance()
                continue
            for attribute, failure in result.failures.items():
                report(f"{source.name}: no {attribute}: {failure}")
                failures += 1
            if form == "jsonl":
                record: dict[str, Any] = {"source": one_line(source.name), "url": source.url and one_line(source.url)}
                record |= {field: result.values.get(name) for name, field in fields.items()}
                print(json.dumps(record, ensure_ascii=False), file=file)
            elif total == 1:
                print(result.values.get(form, ""), file=file)
            else:
                name = one_line(source.name)
                print(
                    f"==> {name} <==" if form == "text" else f"<!-- {escape(name)} -->",
                    result.values.get(form, ""),
                    "",
                    sep="\n",
                    file=file,
                )
            advance()
    return int(failures > 0)


def _in_order(
    pages: Iterable[Source], start: Callable[[Source], Callable[[], Outcome]], ahead: int
) -> Iterator[tuple[Source, Outcome | Exception]]:
    """Keep *ahead* jobs going. A page that fails gives its error and stops no other."""

    def attempt(step: Callable[..., Any], *values: Any) -> Any:
        try:
            return step if isinstance(step, Exception) else step(*values)
        except Exception as error:
            return error

    started: deque[tuple[Source, Any]] = deque()
    for source in pages:
        started.append((source, attempt(start, source)))
        if len(started) > ahead:
            first, finish = started.popleft()
            yield first, attempt(finish)
    yield from ((source, attempt(finish)) for source, finish in started)
