"""``scrapy maintext tune``."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

from ..errors import MainTextError
from ..labels.store import read_labels, read_unlabelled
from ..page.urls import site_of
from ..settings import read_settings
from ..tuning.drafts import settings_in
from ..tuning.tune import as_python, by_entry, domains_setting, tune
from .terminal import progress, report

if TYPE_CHECKING:
    from scrapy.settings import Settings


def run(arguments: argparse.Namespace, project: Settings) -> int:
    stated = read_settings(project).domains
    settings = settings_in(arguments.file, stated)
    sites = by_entry(read_labels(arguments.file), settings)
    suggestions = {}
    with progress("Tuning", len(sites)) as advance:
        for pages in sites.values():
            try:
                suggestion = tune(pages, settings, read_unlabelled(arguments.file, site_of(pages[0].url)), stated)
                suggestions[suggestion.domain] = suggestion
            except MainTextError as error:
                report(error)
            advance()
    domains = domains_setting(settings, {domain: each.options for domain, each in suggestions.items() if each.options})
    print(json.dumps(domains) if arguments.json else as_python(domains, suggestions))
    return int(len(suggestions) < len(sites))
