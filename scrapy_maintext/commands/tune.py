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
    labelled = [each for each in read_labels(arguments.file) if each.has_body]
    if not labelled:
        raise MainTextError(f"{arguments.file}: no page has its body labelled")
    settings = settings_in(arguments.file, labelled, read_settings(project).domains)
    sites = by_entry(labelled, settings)
    suggestions = {}
    with progress("Tuning", len(sites)) as advance:
        for pages in sites.values():
            try:
                suggestion = tune(pages, settings)
                suggestions[suggestion.domain] = suggestion
            except MainTextError as error:
                report(error)
            advance()
    domains = domains_setting(settings, {domain: each.options for domain, each in suggestions.items() if each.options})
    remarks = {domain: [str(each), *each.advice] for domain, each in suggestions.items()}
    print(json.dumps(domains) if arguments.json else as_python(domains, remarks))
    return int(len(suggestions) < len(sites))
