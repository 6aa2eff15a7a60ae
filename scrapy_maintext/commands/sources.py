"""The pages that a command line names: files, folders, JSON Lines, standard input and URLs."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..crawl.settings import read_settings
from ..errors import MainTextError
from ..labels.labelled import read_records
from ..options import Options
from ..page.page import Page
from ..page.read import read_page
from ..settings import SiteOptions, configure

if TYPE_CHECKING:
    from scrapy.settings import Settings

_PAGE_SUFFIXES = ".html", ".htm", ".xhtml", ".shtml"
_FLAGS = "algorithm", "threshold", "select", "remove", "encoding", "model"


@dataclass(frozen=True)
class Source:
    name: str
    url: str | None
    content: str | bytes | Path | MainTextError  # A file is read when its turn comes.

    def read(self, options: Options) -> str | bytes:
        if isinstance(self.content, MainTextError):
            raise self.content
        content = self.content
        if isinstance(content, Path):
            try:
                with content.open("rb") as file:
                    content = file.read(options.max_size + 1)
            except OSError as error:
                raise MainTextError(error.strerror) from None
        if not content:
            raise MainTextError("it is empty")
        return content


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def is_json_lines(name: str) -> bool:
    return not is_url(name) and name.lower().removesuffix(".gz").removesuffix(".xz").endswith(
        (".jsonl", ".jl", ".ndjson")
    )


def options_for(url: str | None, domains: SiteOptions, arguments: argparse.Namespace) -> Options:
    """The command line's options take the place of a request's."""
    flags = {name: value for name in _FLAGS if (value := getattr(arguments, name)) is not None}
    return configure(domains.for_url(url), flags)


def expanded(names: Sequence[str]) -> list[str]:
    """*names* with each folder replaced by the pages in it."""
    found = []
    for name in names:
        is_folder = not is_url(name) and Path(name).is_dir()
        pages = (
            [str(path) for path in Path(name).rglob("*") if path.suffix.lower() in _PAGE_SUFFIXES] if is_folder else []
        )
        found += sorted(pages) or [name]
    return found


def sources(names: Sequence[str], arguments: argparse.Namespace, settings: Settings) -> Iterator[Source]:
    fetched = {}
    if urls := list(filter(is_url, names)):
        from .fetch import fetch

        fetched = fetch(urls, settings, arguments.encoding)
    for name in names:
        if name in fetched:
            yield Source(name, *fetched[name])
        elif name == "-":
            yield Source("standard input", arguments.url, sys.stdin.buffer.read())
        elif Path(name).is_dir():
            yield Source(name, None, MainTextError("no HTML files in this folder"))
        elif is_json_lines(name):
            yield from _records(Path(name))
        else:
            yield Source(name, arguments.url, Path(name))


def _records(path: Path) -> Iterator[Source]:
    try:
        for number, record in read_records(path):
            name = f"{path}, line {number}"
            if isinstance(record, MainTextError):
                yield Source(name, None, record)
                continue
            url, html = record.get("url"), record.get("html")
            content = html if isinstance(html, str) else MainTextError('"html" is missing or not a string')
            yield Source(name, url if isinstance(url, str) else None, content)
    except MainTextError as error:
        yield Source(str(path), None, MainTextError(str(error).removeprefix(f"{path}: ")))


def one_page(arguments: argparse.Namespace, project: Settings) -> tuple[str | bytes, Page, Options]:
    """The HTML, parsed page and options of the single page that a command is about."""
    domains = read_settings(project).domains
    options_for(None, domains, arguments)  # A bad flag is reported before anything is fetched.
    if is_json_lines(arguments.source) or Path(arguments.source[:255]).is_dir():
        raise MainTextError(f"{arguments.source}: give one page: a file, a URL or -")
    source = next(sources([arguments.source], arguments, project))
    options = options_for(source.url, domains, arguments)
    try:
        html = source.read(options)
        return html, read_page(html, source.url, options), options
    except MainTextError as error:
        raise MainTextError(f"{source.name}: {error}") from None
