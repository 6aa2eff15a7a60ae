"""Keep some of a crawl's pages for the workbench."""

from __future__ import annotations

import logging
import sqlite3
from pathlib import Path

from ..documents import form_of_text, is_pdf
from ..filters import Unwanted
from ..labels.store import Store
from ..options import TO_READ, Options
from ..read import Input, markup_of
from ..report import SiteReport
from ..settings import Settings
from .job import Extraction
from .stats import Reporter

SAMPLED = "title", "confidence", "kind"


class Sampler:
    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self._store = Store(Path(settings.samples), create=True)
        self._per_site, self._reporter = settings.samples_per_site, reporter

    def offer(
        self,
        given: Input,
        options: Options,
        extraction: Extraction,
        unwanted: Unwanted | None,
        report: SiteReport | None,
    ) -> None:
        if not given.url or is_pdf(given.html):
            return
        if form_of_text(markup := markup_of(given, options), given.media_type, given.url):  # It has nothing to tune.
            return
        values, dropped = extraction.values, str(unwanted) if unwanted else None
        title, confidence = values.get("title"), values.get("confidence", 0)
        is_aside = values.get("kind") not in TO_READ
        is_shell = extraction.notes.is_shell and values.get("kind") not in ("listing", "product")
        try:
            self._store.offer(given.url, markup, title, confidence, self._per_site, dropped, is_aside, is_shell)
            if report:
                findings = [(finding.problem, finding.advice, finding.url) for finding in report.findings]
                self._store.set_report(report.site, report.trouble, report.figures, findings)
        except sqlite3.Error as error:
            self._reporter.log(logging.WARNING, "Could not keep %s as a sample: %s", given.url, str(error))

    def close(self) -> None:
        self._store.close()
