"""``scrapy maintext compare``."""

from __future__ import annotations

import argparse
import time
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..algorithms import ALGORITHMS
from ..article import article_of
from ..errors import MainTextError
from ..labels.store import is_store, read_labels
from ..options import Options
from ..page.characters import one_line
from ..read import Input, page_of
from ..settings import read_settings
from ..tuning.drafts import settings_in
from .sources import is_json_lines, one_page, options_for
from .terminal import progress, report

if TYPE_CHECKING:
    from scrapy.settings import Settings

Results = dict[str, tuple[str, float]]  # By algorithm: the text, and milliseconds of CPU.
_POOR = 0.5
_EXCERPT = 24


def run(arguments: argparse.Namespace, project: Settings) -> int:
    if is_json_lines(arguments.source) or is_store(Path(arguments.source)):
        return _compare_labelled(arguments, project)
    given, _, options = one_page(arguments, project)
    _each_algorithm(given, options, arguments)  # The first run pays for imports.
    table = _table("characters", "ms")
    for side in "starts", "ends":
        table.add_column(side)  # A narrow terminal cuts these, and no figure.
    for name, (text, time_taken) in _each_algorithm(given, options, arguments).items():
        ends = (Text(end, no_wrap=True) for end in (one_line(text)[:_EXCERPT], one_line(text)[-_EXCERPT:]))
        table.add_row(Text(name), f"{len(text):,}", f"{time_taken:.1f}", *ends)
    Console().print(table)
    return 0


def _compare_labelled(arguments: argparse.Namespace, project: Settings) -> int:
    path = Path(arguments.source)
    pages = [page for page in read_labels(path) if page.has_body]
    if not pages:
        raise MainTextError(f"{path}: no page has its body labelled")
    domains = settings_in(path, pages, read_settings(project).domains)
    rows: dict[str, list[tuple[float, int, float]]] = {}
    failures = 0
    with progress("Comparing", len(pages)) as advance:
        for page in pages:
            options = options_for(page.url, domains, arguments)
            try:
                if not rows:  # The first run pays for imports.
                    _each_algorithm(Input(page.html, page.url), options, arguments)
                results = _each_algorithm(Input(page.html, page.url), options, arguments)
                for name, (text, time_taken) in results.items():
                    rows.setdefault(name, []).append((page.f1(text), len(text), time_taken))
            except MainTextError as error:
                report(f"{page.url}: {error}")
                failures += 1
            advance()
    table = _table("F1", "pages under 0.5", "characters", "ms")
    table.caption = f"means over {len(pages) - failures} pages"
    for name, row in rows.items():
        scores, sizes, times = zip(*row, strict=True)
        poor = sum(score < _POOR for score in scores)
        table.add_row(Text(name), f"{mean(scores):.3f}", str(poor), f"{mean(sizes):,.0f}", f"{mean(times):.1f}")
    Console().print(table)
    return int(failures > 0)


def _each_algorithm(given: Input, options: Options, arguments: argparse.Namespace) -> Results:
    """A site's own threshold and `select` are for its own algorithm, so the others run without them."""
    results = {}
    for name in dict.fromkeys((*ALGORITHMS, options.algorithm)):
        others = {"algorithm": name, "threshold": arguments.threshold, "select": arguments.select}
        trial = options if name == options.algorithm else options.updated(others)
        start = time.thread_time()
        text = article_of(page_of(given, trial), trial).text
        results[name] = text, 1_000 * (time.thread_time() - start)
    return results


def _table(*figures: str) -> Table:
    columns = (Column(name, justify="right", no_wrap=True) for name in figures)
    return Table(Column("algorithm", no_wrap=True), *columns, box=None)
