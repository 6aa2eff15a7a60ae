"""``scrapy maintext tune``."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

from ..errors import MainTextError
from ..labels.store import read_labels
from ..settings import read_settings
from ..tuning.drafts import settings_in
from ..tuning.snippet import as_python, domains_setting
from ..tuning.tune import by_entry, tune
from .terminal import progress, report

if TYPE_CHECKING:
    from scrapy.settings import Settings


def run(arguments: argparse.Namespace, project: Settings) -> int:
    pages = read_labels(arguments.file, with_samples=True)
    settings = settings_in(arguments.file, pages, read_settings(project).domains)
    sites = by_entry(pages, settings)
    suggestions = {}
    with progress("Tuning", len(sites)) as advance:
        for of_site in sites.values():
            try:
                suggestion = tune(of_site, settings)
                suggestions[suggestion.key] = suggestion
            except MainTextError as error:
                report(error)
            advance()
    for suggestion in suggestions.values():
        settings = suggestion.applied_to(settings)
    domains = domains_setting(settings)
    remarks = {key: [str(suggestion), *map(str, suggestion.advice)] for key, suggestion in suggestions.items()}
    print(json.dumps(domains) if arguments.json else as_python(domains, remarks))
    return int(len(suggestions) < len(sites))
