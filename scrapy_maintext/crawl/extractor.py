"""Runs a crawl's extractions: here or in workers, with each site's memory."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import partial
from multiprocessing import current_process
from pathlib import Path
from weakref import WeakKeyDictionary

from scrapy.http import HtmlResponse, Response

from ..article import known_article
from ..decoding import is_binary
from ..documents import media_type_of
from ..filters import needed_to_judge
from ..history.versions import COMPARED
from ..options import Options
from ..page.urls import site_of
from ..read import Input, input_of
from ..settings import AUTO, Settings
from .job import Extraction, Extras, extraction_of, megabytes_for, run_job, warm_up
from .sampler import SAMPLED
from .site_memory import SiteMemory
from .stats import Reporter
from .waiting import result_of
from .workers import Load, WorkerError, WorkerPool, core_count

_MOST_AUTO_WORKERS = 3  # One crawler keeps no more than these busy.


class Extractor:
    def __init__(self, settings: Settings, job_folder: Path | None, reporter: Reporter) -> None:
        self._settings, self._reporter = settings, reporter
        self._pool: WorkerPool | None = None
        self._for_pdfs = WorkerPool(1, settings.timeout, warm_up(settings))  # It starts at its first job.
        self._load = Load() if settings.workers == AUTO and core_count() > 1 else None
        self._is_decoded = False
        self.also_needed: tuple[str, ...] = ()  # What the spider reads.
        self.extras = Extras.SHOWS_ANOTHER_PAGE if settings.drop_duplicates else Extras.NONE
        self._memory = SiteMemory(settings.site_memory_blocks) if settings.site_memory else None
        self._memory_file = job_folder and job_folder / "maintext-memory.jsonl"
        if self._memory and self._memory_file and self._memory_file.exists():
            self._memory.load(self._memory_file)
        self._of_response: WeakKeyDictionary[Response, Extraction] = WeakKeyDictionary()  # For its further items.

    async def open(self, is_decoded: bool) -> None:
        """*is_decoded* says that our middleware has made each response's text right."""
        self._is_decoded = is_decoded
        if isinstance(self._settings.workers, int) and self._settings.workers:
            await self._start_workers(self._settings.workers)

    async def _start_workers(self, count: int) -> None:
        pool = WorkerPool(count, self._settings.timeout, warm_up(self._settings))
        try:
            for started in pool.start():
                await result_of(started)
        except BaseException:
            pool.close()
            raise
        self._pool = pool

    def close(self) -> None:
        self._for_pdfs.close()
        if self._pool:
            self._pool.close()
        if self._memory and self._memory_file:
            self._memory.save(self._memory_file)

    def input_of(self, page: str | bytes | Response, url: str | None, options: Options) -> Input:
        if self._is_decoded and isinstance(page, HtmlResponse) and len(page.body) <= options.max_size:
            content = page.body if is_binary(page.body) else page.text
            return Input(content, url, (), media_type_of(page.headers.get("Content-Type")))
        return input_of(page, url, None)

    async def extract(
        self,
        given: Input,
        options: Options,
        response: Response | None = None,
        leave_out: frozenset[str] = frozenset(),
        is_part: bool = False,
    ) -> Extraction:
        """What the item or the crawl needs. *response* is where *given* came from.

        A page that *is_part* of a story is read whatever its own kind.
        """
        url, whole = given.url, response if response is not None and _is_all_of(given, response) else None
        if whole is not None and whole in self._of_response:
            return self._of_response[whole]
        extraction = await self._extraction(whole, given, options, leave_out, not (is_part or self._settings.samples))
        for attribute, failure in extraction.failures.items():
            self._reporter.log(logging.WARNING, "No %s for %s: %s", attribute, url, failure)
            self._reporter.count(f"attribute_failed/{attribute}", url)
        if whole is not None:
            self._of_response[whole] = extraction
        return extraction

    async def _extraction(
        self, page: object, given: Input, options: Options, leave_out: frozenset[str], may_stop: bool
    ) -> Extraction:
        site, attributes = site_of(given.url), self._needed(options)
        extras = self.extras | Extras.PAGER if options.max_pages > 1 else self.extras
        template = self._memory.template(site) if self._memory and site else None
        if article := known_article(page, options):  # The callback has extracted it.
            extraction = extraction_of(article, attributes, extras, template)
        else:
            job = partial(run_job, given, options, attributes, template, leave_out, may_stop, extras)
            extraction = await self._run(job, megabytes_for(given))
        if self._memory and extraction.observation:
            self._memory.learn(site, extraction.observation)
        return extraction

    async def _run(self, job: Callable[[], Extraction], megabytes: int | None) -> Extraction:
        """Only a worker can be held to a time or to *megabytes*, so a PDF gets one in any crawl."""
        if self._load and (self._load.is_high or megabytes):
            self._load = None
            try:
                await self._start_workers(min(core_count(), _MOST_AUTO_WORKERS))
            except WorkerError as error:
                self._reporter.log(logging.INFO, "Going on without workers: %s", error)
        if megabytes and not self._pool and not current_process().daemon:  # A daemonic process may have no children.
            return await result_of(self._for_pdfs.submit(job, megabytes=megabytes))
        if self._pool:
            return await result_of(self._pool.submit(job, megabytes=megabytes))
        return self._load.timed(job) if self._load else job()

    def _needed(self, options: Options) -> tuple[str, ...]:
        names = [*self._settings.fields, *self.also_needed, *needed_to_judge(options, self._settings.drop_duplicates)]
        if self._settings.history:
            names += COMPARED
        if self._settings.samples:
            names += SAMPLED
        if options.max_pages > 1:
            names += "kind", "title", "next_page"
        return tuple(dict.fromkeys(names))


def _is_all_of(given: Input, response: Response) -> bool:
    return given.html is (getattr(response, "text", None) if isinstance(given.html, str) else response.body)
