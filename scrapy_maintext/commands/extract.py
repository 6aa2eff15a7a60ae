"""``scrapy maintext extract``."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..crawl.job import Extraction, Extras, megabytes_for, run_job, warm_up
from ..crawl.seen import Seen
from ..crawl.workers import WorkerPool, core_count
from ..errors import MainTextError
from ..filters import Unwanted, check_wanted, needed_to_judge
from ..history.locks import locked
from ..options import Options
from ..settings import read_settings
from ..sites.export.folder import is_folder
from ..sites.export.records import RECORD_FORMATS, is_special, writer_to
from .output import ATTRIBUTES_OF_FORM, FolderWriter, PageWriter, format_of
from .sources import SourceReader, options_for
from .sources.source import Source
from .terminal import progress, report

if TYPE_CHECKING:
    from scrapy.settings import Settings

_FIELDS = (
    "text", "title", "authors", "published", "modified", "language", "description", "site_name", "canonical_url",
    "image", "confidence",
)  # fmt: skip
_SETTINGS = {"kind": "MAINTEXT_KINDS", "language": "MAINTEXT_LANGUAGES", "duplicate": "MAINTEXT_DROP_DUPLICATES"}
_WORTH_WORKERS = 100  # Fewer pages are done before the workers have started.
_JOBS_AHEAD = 4  # For each worker.


def run(arguments: argparse.Namespace, project: Settings) -> int:
    settings = read_settings(project)
    options_for(None, settings.domains, arguments)  # A bad flag is one error, not one a page.
    output = Path(arguments.output) if arguments.output else None
    form = _form(arguments, output)
    fields = settings.fields if project.get("MAINTEXT_FIELDS") else {name: name for name in _FIELDS}
    attributes = tuple(fields) if form in RECORD_FORMATS else ATTRIBUTES_OF_FORM[form]
    if output and output.is_file():
        _check_not_input(output, arguments.sources)
    sources = SourceReader(arguments.sources, arguments, project)
    rest = iter(sources)
    first = list(islice(rest, _WORTH_WORKERS))
    total = len(first) if len(first) < _WORTH_WORKERS else None
    jobs = arguments.jobs or (1 if total is not None else core_count())

    extras = Extras.SHOWS_ANOTHER_PAGE if settings.drop_duplicates else Extras.NONE
    extract = partial(run_job, may_stop=True, extras=extras)
    failures, sieve = 0, _Sieve(settings.drop_duplicates)
    missed: Counter[str] = Counter()  # By option, the pages on which it found nothing.
    with ExitStack() as stack:
        writer = stack.enter_context(_writing(output, form, fields))
        pool = stack.enter_context(closing(WorkerPool(jobs, settings.timeout, warm_up(settings))))
        advance = stack.enter_context(
            progress("Extracting", total, shown=total != 1 and not (output is None and sys.stdout.isatty()))
        )

        def start(source: Source) -> Callable[[], Extraction]:
            options = options_for(source.url, settings.domains, arguments)
            job = source.read(), options, (*attributes, *needed_to_judge(options, settings.drop_duplicates))
            if (megabytes := megabytes_for(job[0])) or jobs > 1:
                return pool.submit(extract, *job, megabytes=megabytes).result
            return partial(extract, *job)

        for source, result in _in_order(chain(first, rest), start, ahead=_JOBS_AHEAD * jobs):
            if isinstance(result, Exception):
                problems = [str(result)]
            else:
                problems = [f"no {attribute}: {failure}" for attribute, failure in result.failures.items()]
                missed.update(option for option, has_found in result.notes.found.items() if not has_found)
                if sieve.passes(result, options_for(source.url, settings.domains, arguments)):
                    writer.write_page(source, result.values, is_alone=total == 1)
            for problem in problems:
                report(f"{source}: {problem}")
            failures += len(problems)
            advance()
    if sources.skipped:
        print(f"Skipped records that are no page: {sources.skipped:,}.", file=sys.stderr)
    for option, count in missed.items():
        print(f'"{option}" found nothing on {count:,} page{"" if count == 1 else "s"}.', file=sys.stderr)
    if sieve.dropped:
        causes = ", ".join(f"{count:,} by {setting}" for setting, count in sieve.dropped.most_common())
        print(f"Dropped pages: {causes}.", file=sys.stderr)
    return 1 if failures else 0


class _Sieve:
    """It drops what a crawl would."""

    def __init__(self, drops_duplicates: bool) -> None:
        self._seen = Seen(None) if drops_duplicates else None
        self.dropped: Counter[str] = Counter()

    def passes(self, extraction: Extraction, options: Options) -> bool:
        try:
            check_wanted(extraction.values, options)
            if self._seen:
                if any(key in self._seen for key in extraction.body_keys):
                    raise Unwanted.duplicate()
                self._seen.add(extraction.body_keys[:1])
        except Unwanted as unwanted:
            self.dropped[_SETTINGS.get(unwanted.reason, f"MAINTEXT_{unwanted.reason.upper()}")] += 1
            return False
        return True


@contextmanager
def _writing(output: Path | None, form: str, fields: Mapping[str, str]) -> Iterator[PageWriter | FolderWriter]:
    if output and form == "folder":
        folder = FolderWriter(output)
        try:
            yield folder
        finally:
            for line in folder.backup.lines():
                print(line, file=sys.stderr)
        return
    lock = locked(output) if output and not is_special(output) else nullcontext()
    with lock, writer_to(output, form) as writer:
        yield PageWriter(writer, form, fields)


def _form(arguments: argparse.Namespace, output: Path | None) -> str:
    if not (output and is_folder(arguments.output)):
        return str(arguments.format or format_of(output))
    if arguments.format not in (None, "markdown"):
        raise MainTextError(f"{output} is a folder, which gets Markdown and not {arguments.format}")
    return "folder"


def _check_not_input(output: Path, names: Iterable[str]) -> None:
    for path in map(Path, names):
        is_within = output.suffix.lower() in (".html", ".htm") and path.resolve() in output.resolve().parents
        if is_within or (os.path.exists(path) and output.samefile(path)):
            raise MainTextError(f"{output} is also an input; it would be overwritten")


def _in_order(
    pages: Iterable[Source], start: Callable[[Source], Callable[[], Extraction]], ahead: int
) -> Iterator[tuple[Source, Extraction | Exception]]:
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
