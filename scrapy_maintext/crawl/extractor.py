"""Runs a crawl's extractions: here or in workers, with each site's memory, keeping samples."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
from concurrent.futures import Future
from pathlib import Path

from scrapy.utils.asyncio import is_asyncio_available
from twisted.internet.defer import Deferred

from ..decoding import decode
from ..labels.store import Store
from ..options import Options
from ..page.domains import site_of
from .job import Outcome, run_job
from .memory.sites import SiteMemory
from .settings import CrawlSettings
from .workers import WorkerPool

logger = logging.getLogger(__name__)


class Extractor:
    def __init__(self, settings: CrawlSettings, job_directory: str | None) -> None:
        self._settings = settings
        self._pool = WorkerPool(settings.workers, settings.timeout) if settings.workers else None
        self._memory = SiteMemory(settings.site_memory_blocks) if settings.site_memory else None
        self._memory_file = Path(job_directory, "maintext-memory.jsonl") if job_directory else None
        if self._memory and self._memory_file and self._memory_file.exists():
            self._memory.load(self._memory_file)
        self._samples = Store(Path(settings.samples), create=True) if settings.samples else None

    async def extract(
        self, html: str | bytes, url: str | None, options: Options, attributes: tuple[str, ...]
    ) -> Outcome:
        site = site_of(url)
        template = self._memory.template(site) if self._memory and site else None
        if self._samples:
            attributes += "title", "confidence"
        elif options.min_confidence:
            attributes += ("confidence",)
        if self._pool:
            outcome = await _result_of(self._pool.submit(run_job, html, url, options, attributes, template))
        else:
            outcome = run_job(html, url, options, attributes, template)
        if self._memory and outcome.sighting:
            self._memory.learn(site, outcome.sighting)
        if self._samples and url:
            self._keep_sample(self._samples, html, url, options, outcome)
        return outcome

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        if self._samples:
            self._samples.close()
        if self._memory and self._memory_file:
            self._memory.save(self._memory_file)

    def _keep_sample(self, samples: Store, html: str | bytes, url: str, options: Options, outcome: Outcome) -> None:
        text = html if isinstance(html, str) else decode(html, url, options.encoding)
        try:
            title, confidence = outcome.values.get("title"), outcome.values.get("confidence", 0)
            samples.offer(url, text, title, confidence, self._settings.samples_per_site)
        except sqlite3.Error as error:
            logger.warning("Could not keep %s as a sample: %s", url, error)


async def _result_of(future: Future[Outcome]) -> Outcome:
    if is_asyncio_available():
        return await asyncio.wrap_future(future)
    from twisted.internet import reactor

    done: Deferred[None] = Deferred()
    future.add_done_callback(lambda _: reactor.callFromThread(done.callback, None))
    await done
    return future.result()
