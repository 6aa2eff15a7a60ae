"""One extraction as plain data in and plain data out, so that it runs alike here or in a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import partial
from typing import Any

from ..algorithms.learned import kind_of
from ..article import Article, article_of, extract
from ..body.choice import is_surely_unwanted
from ..documents import is_pdf
from ..filters import body_keys
from ..metadata.paging import Pager, likely_number
from ..options import KINDS, Options
from ..page.outlinks import Outlinks, outlinks_of
from ..page.page import Page
from ..page.shell import is_shell
from ..read import Input, page_of
from ..report.notes import Notes, notes_on
from ..settings import Settings, configure
from .site_memory import Observation, Template, recall

_PDF_MEGABYTES, _PDF_GROWTH = 300, 100  # For any file, and times its size.
_SAMPLE = """<html lang="en"><h1>A page to start on</h1><p>By Ann Lee, 3 May 2021</p>
    <p>This page is read once by each worker, so that its libraries and models are loaded before any is timed.</p>"""


class Extras(Flag):
    """What a crawl may need beside the attributes. An article and an extraction have each under its name."""

    NONE = 0
    PAGER = auto()
    OUTLINKS = auto()
    SHOWS_ANOTHER_PAGE = auto()
    IS_SHELL = auto()


@dataclass(frozen=True)
class Extraction:
    values: dict[str, Any]  # By attribute; with text, unless the job stopped early.
    pager: Pager = field(default_factory=lambda: Pager(1, None, {}))
    outlinks: Outlinks = field(default_factory=lambda: Outlinks([], []))
    shows_another_page: bool = False
    is_shell: bool = False
    observation: Observation | None = None
    notes: Notes = field(default_factory=Notes)
    failures: dict[str, str] = field(default_factory=dict)  # By name, what went wrong. It has no value.

    @property
    def body_keys(self) -> list[str]:
        return body_keys(self.values, self.shows_another_page)


def megabytes_for(given: Input) -> int | None:
    """The memory that its job may take. A few bytes of PDF can unpack to any amount, within a library."""
    return _PDF_MEGABYTES + _PDF_GROWTH * len(given.html) // 2**20 if is_pdf(given.html) else None


def run_job(
    given: Input,
    options: Options,
    attributes: Sequence[str],
    template: Template | None = None,
    leave_out: frozenset[str] = frozenset(),
    may_stop: bool = False,
    extras: Extras = Extras.NONE,
) -> Extraction:
    """If it *may_stop*, a page of an unwanted kind gets only that and its links."""
    page = page_of(given, options)
    if may_stop and options.kinds != KINDS and is_surely_unwanted(page, options):
        kind = kind_of(page, options.model)
        if kind != "other" or likely_number(page.url or "") == 1:  # A story's last page may be a few lines.
            return _of_unwanted(page, kind, extras)
    return extraction_of(article_of(page, options), attributes, extras, template, leave_out)


def _of_unwanted(page: Page, kind: str, extras: Extras) -> Extraction:
    is_for_spider = Extras.OUTLINKS in extras
    shell = (is_for_spider or kind == "other") and is_shell(page, 0)
    stopped = Extraction({"kind": kind}, is_shell=shell, notes=Notes(kind, shell))
    return replace(stopped, outlinks=outlinks_of(page)) if is_for_spider else stopped


def extraction_of(
    article: Article,
    attributes: Sequence[str],
    extras: Extras,
    template: Template | None,
    leave_out: frozenset[str] = frozenset(),
) -> Extraction:
    """*leave_out* has lines that an earlier page of the same story gives."""
    observation = None
    if template is not None and not article.page.is_document:
        article, observation = recall(article, template)
    if leave_out:
        article = Article(article.page, article.verdict, article.options)  # The callback may hold the first.
        article.leave_out([leave_out.issuperset(block.text.splitlines()) for block in article.written.blocks])
    failures: dict[str, str] = {}

    def read(names: Iterable[str]) -> dict[str, Any]:
        """A failure costs only its own value."""
        values = {}
        for name in names:
            try:
                values[name] = getattr(article, name)
            except Exception as error:
                failures[name] = f"{type(error).__name__}: {error}"
        return values

    values = {"text": article.text, **read(attributes)}
    return Extraction(
        values,
        **read(str(each.name).lower() for each in extras),
        observation=observation,
        notes=Notes() if failures else notes_on(article, values),
        failures=failures,
    )


def warm_up(settings: Settings) -> Callable[[], None]:
    """What a worker does before its first page."""
    return partial(_load, settings.domains.all_options())


def _load(all_options: set[Options]) -> None:
    for options in all_options:
        configure(options, {})
    extract(_SAMPLE, "https://example.org/").to_dict()
