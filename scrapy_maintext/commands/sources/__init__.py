"""The pages that a command line names: files, folders, feeds, archives, standard input and URLs."""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ...crawl.job import megabytes_for, run_job, warm_up
from ...crawl.workers import WorkerPool
from ...documents import is_document, suffix_of
from ...errors import MainTextError
from ...labels.records import DAMAGE, open_file, reason_for, unpacked
from ...options import Options
from ...page.page import Page
from ...page.urls import public_url
from ...read import MHTML, WARC, Input, page_of
from ...settings import SiteOptions, configure, read_settings
from .archives import ARC, ZIP, cached_page, is_cached_response, mhtml_page, wacz_pages, warc_pages
from .feeds import json_lines_pages, json_pages
from .source import Source

if TYPE_CHECKING:
    from scrapy.settings import Settings

_IN_FOLDERS = re.compile(r"\.(?:[xs]?html|htm|mhtml|mht|w?arc|wacz)(?:\.gz|\.xz)?$", re.IGNORECASE)
_JSON_LINES = re.compile(r"\.(?:jsonl|jl|ndjson|jsonlines)(?:\.gz|\.xz)?$", re.IGNORECASE)
_JSON = re.compile(r"\.json(?:\.gz|\.xz)?$", re.IGNORECASE)
_FLAGS = (
    "algorithm", "threshold", "select", "remove", "include", "title_from", "authors_from", "published_from",
    "tags_from", "date_order", "treat_as", "encoding", "model",
)  # fmt: skip


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_json_lines(name: str) -> bool:
    return not is_url(name) and _JSON_LINES.search(name) is not None


def _is_read_in_folder(name: str) -> bool:
    """A text file beside saved pages is seldom an article, so it is read only by name."""
    return bool(_IN_FOLDERS.search(name)) or (suffix_of(name) != "txt" and is_document("", name))


def options_for(url: str | None, domains: SiteOptions, arguments: argparse.Namespace) -> Options:
    """The command line's options take the place of a request's."""
    flags = {name: value for name in _FLAGS if (value := getattr(arguments, name)) is not None}
    return configure(domains.for_url(url), flags)


class SourceReader:
    """The pages, one at a time. What cannot be read comes out as a source that holds its error."""

    def __init__(self, names: Sequence[str], arguments: argparse.Namespace, project: Settings) -> None:
        self._names, self._arguments, self._project = names, arguments, project
        self._settings = read_settings(project)
        self._most = 1 + max(options.max_size for options in self._settings.domains.all_options())
        self._output = Path(name).resolve() if (name := getattr(arguments, "output", None)) else None
        self.skipped = 0  # Records that are no page.

    def __iter__(self) -> Iterator[Source]:
        fetched = {}
        if urls := list(filter(is_url, self._names)):
            from .fetch import fetch

            fetched = fetch(urls, self._project, self._arguments.encoding)
        for name in self._names:
            if name in fetched:
                yield Source(public_url(name) or name, public_url(fetched[name][0]), *fetched[name][1:])
            elif os.path.isdir(name):
                yield from self._in_folder(name)
            else:
                yield from self._counted(name)

    def _in_folder(self, folder: str) -> Iterator[Source]:
        is_empty = True
        for parent, folders, files in os.walk(folder):
            folders[:] = sorted(each for each in folders if Path(parent, each).resolve() != self._output)
            names = [os.path.join(parent, each) for each in sorted(files) if _is_read_in_folder(each)]
            names = [each for each in names if Path(each).resolve() != self._output]
            for name in [parent] if is_cached_response(Path(parent)) else names:
                is_empty = False
                yield from self._counted(name)
        if is_empty:
            yield Source(
                folder, None, MainTextError("no HTML files, documents, archives or cached responses in this folder")
            )

    def _counted(self, name: str) -> Iterator[Source]:
        is_empty = True
        try:
            for source in self._in_file(name):
                is_empty = False
                if source is None:
                    self.skipped += 1
                else:
                    yield source
            if is_empty:
                raise MainTextError("it is empty")
        except (MainTextError, *DAMAGE) as error:
            yield Source(name, None, MainTextError(reason_for(error)))

    def _in_file(self, name: str) -> Iterator[Source | None]:
        if os.path.isdir(name):
            yield cached_page(Path(name), self._most)
            return
        is_piped = name == "-"
        with nullcontext(cast(io.BufferedReader, sys.stdin.buffer)) if is_piped else open_file(Path(name)) as given:
            file = unpacked(given)
            name, opening = "standard input" if is_piped else name, file.peek().decode("latin-1")
            if _JSON_LINES.search(name):
                yield from json_lines_pages(file, name, self._settings)
            elif _JSON.search(name):
                yield from json_pages(file, name, self._settings)
            elif file.peek().startswith(ZIP):
                yield from wacz_pages(file, name, self._most)
            elif WARC.match(opening) or opening.startswith(ARC):
                yield from warc_pages(file, name, self._most)
            elif MHTML.match(opening):
                yield mhtml_page(file, name)
            else:
                yield Source(name, self._arguments.url, file.read(self._most))


def one_page(arguments: argparse.Namespace, project: Settings) -> tuple[Input, Page, Options]:
    """The input, parsed page and options of the single page that a command is about."""
    domains = read_settings(project).domains
    options_for(None, domains, arguments)  # A bad flag is reported before anything is fetched.
    found = list(islice(SourceReader([arguments.source], arguments, project), 2))
    if len(found) != 1 or is_json_lines(arguments.source) or os.path.isdir(arguments.source):
        raise MainTextError(f"{public_url(arguments.source)}: give one page: a file, a URL or -")
    source = found[0]
    options = options_for(source.url, domains, arguments)
    try:
        _check_cost(source.read(), options, project)
        return source.read(), page_of(source.read(), options, keeps_whole=True), options
    except MainTextError as error:
        raise MainTextError(f"{source.name}: {error}") from None


def _check_cost(given: Input, options: Options, project: Settings) -> None:
    """A PDF is first read in a worker, which can be held to a time and to its memory."""
    if megabytes := megabytes_for(given):
        settings = read_settings(project)
        with closing(WorkerPool(1, settings.timeout, warm_up(settings))) as pool:
            pool.submit(run_job, given, options, (), megabytes=megabytes).result()
