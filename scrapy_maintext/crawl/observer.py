"""Sees each page once its fate is known, for the stats, the sites' report and the samples."""

from __future__ import annotations

import logging

from ..filters import Unwanted
from ..options import Options
from ..page.urls import site_of
from ..read import Input
from ..report import Report
from ..report.tally import DOUBTFUL
from ..settings import Settings, parts_of
from .job import Extraction
from .sampler import Sampler
from .stats import Reporter


class Observer:
    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self.report, self._reporter = Report(), reporter
        self._sampler = Sampler(settings, reporter) if settings.samples else None
        self._domains = settings.domains
        self._idle_entries = {key for key in settings.domains.entries() if parts_of(key)[1]}

    def see(self, first_page: Input, options: Options, extraction: Extraction, unwanted: Unwanted | None) -> None:
        """Of a page or a story that is no copy of an earlier one."""
        url, values, notes = first_page.url, extraction.values, extraction.notes
        if values.get("text") and not unwanted and values.get("confidence", 1) < DOUBTFUL:
            self._reporter.count("doubtful", url)
        missed = [option for option, has_found in notes.found.items() if not has_found]
        if missed and not (unwanted and unwanted.reason == "kind"):
            self._reporter.count("selector_missed", url)
        if not url:
            return
        if self._idle_entries:
            self._idle_entries.discard(self._domains.key_for(url))
        self.report.note(url, values, notes, unwanted)
        if self._sampler:
            self._sampler.offer(first_page, options, extraction, unwanted, self.report.of_site(site_of(url)))

    def close(self) -> None:
        for key in sorted(self._idle_entries):
            self.report.note_idle_entry(key)
        for site, count in self.report.unmatched_edits().items():
            self._reporter.count("selector_missed", f"//{site}", by=count)
        for report in self.report.worst():
            self._reporter.log(logging.INFO, "%s", report.figures_line())
            for line in report.finding_lines():
                self._reporter.log(logging.WARNING, "%s", line)
        if self._sampler:
            self._sampler.close()
