"""Suggest options for each site, where they gain on pages that the search did not see."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from ..article import article_of
from ..errors import MainTextError
from ..labels.labelled import LabelledPage
from ..options import DEFAULTS, Options
from ..page.domains import site_of
from ..page.read import read_page
from ..settings import SiteOptions
from .search import Trial, search

_MOST_FOLDS = 10  # With more pages than this, several are left out at a time.
_LEAST_GAIN = 0.002
_LEAST_PAGES = 2  # One to search on, and one to test on.


@dataclass(frozen=True)
class Suggestion:
    domain: str
    pages: int
    before: float
    after: float  # On the pages left out, in turn.
    options: Options | None  # None where no change gains.

    def __str__(self) -> str:
        if self.options:
            return f"F1 {self.before:.3f} before, {self.after:.3f} after (leave-one-out, {self.pages} pages)"
        reason = (
            "label a second page to test a change"
            if self.pages < _LEAST_PAGES
            else f"no change gains on {self.pages} pages"
        )
        return f"F1 {self.before:.3f}; {reason}"


def by_entry(pages: Iterable[LabelledPage], settings: SiteOptions) -> dict[str, list[LabelledPage]]:
    """By the entry of ``MAINTEXT_DOMAINS`` that would hold their options."""
    sites = defaultdict(list)
    for page in pages:
        sites[domain_to_tune(page.url, settings)].append(page)
    return dict(sites)


def tune(pages: Sequence[LabelledPage], settings: SiteOptions) -> Suggestion:
    """Tune the one site that *pages* are from."""
    url = pages[0].url
    if not site_of(url):
        raise MainTextError(f"{url!r} is not an absolute URL, so it names no site")
    options = settings.for_url(url)
    domain = domain_to_tune(url, settings)
    before = [_f1(page, options) for page in pages]
    unchanged = Suggestion(domain, len(pages), mean(before), mean(before), None)
    if len(pages) < _LEAST_PAGES:
        return unchanged
    trials = [Trial(page, options) for page in pages]
    if not (changes := search(trials, options)):
        return unchanged
    after, folds = list(before), min(len(pages), _MOST_FOLDS)
    for fold in range(folds):
        found = options.updated(search([trial for at, trial in enumerate(trials) if at % folds != fold], options))
        after[fold::folds] = [_f1(page, found) for page in pages[fold::folds]]
    tuned = options.updated(changes)
    if min(mean(after), mean(_f1(page, tuned) for page in pages)) < mean(before) + _LEAST_GAIN:
        return unchanged
    return Suggestion(domain, len(pages), mean(before), mean(after), tuned)


def domain_to_tune(url: str, settings: SiteOptions) -> str:
    """The page's site, unless a longer entry, with "www.", would hide a new one."""
    return max(site_of(url), settings.entry_for(url), key=len)


def _f1(page: LabelledPage, options: Options) -> float:
    try:
        return page.f1(article_of(read_page(page.html, page.url, options), options).text)
    except MainTextError as error:
        raise MainTextError(f"{page.url}: {error}") from None


def domains_setting(settings: SiteOptions, changed: Mapping[str, Options]) -> dict[str, dict[str, Any]]:
    """The whole of ``MAINTEXT_DOMAINS``, so that pasting it loses none of the entries there now."""
    return {
        domain: {
            name: list(value) if isinstance(value, tuple) else value
            for name in DEFAULTS
            if (value := getattr(options, name)) != getattr(settings.default, name)
        }
        for domain, options in (settings.by_domain | dict(changed)).items()
    }


def as_python(domains: Mapping[str, Mapping[str, Any]], remarks: Mapping[str, object]) -> str:
    lines = ["MAINTEXT_DOMAINS = {"]
    for domain in dict.fromkeys((*domains, *remarks)):
        if domain in remarks:
            lines.append(
                f"    # {remarks[domain]}" if domain in domains else f"    # {_literal(domain)}: {remarks[domain]}"
            )
        if domain in domains:
            entry = ", ".join(f"{_literal(name)}: {_literal(value)}" for name, value in domains[domain].items())
            lines.append(f"    {_literal(domain)}: {{{entry}}},")
    return "\n".join([*lines, "}"])


def _literal(value: object) -> str:
    """In double quotes where JSON and Python spell it alike. Nothing unprintable reaches a terminal."""
    spelling = json.dumps(value, ensure_ascii=False)
    return spelling if spelling.isprintable() and not isinstance(value, bool | None) else repr(value)
