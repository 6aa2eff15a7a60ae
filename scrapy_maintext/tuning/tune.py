"""Suggest options for each site, where they gain on pages that the search did not see."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any

from ..article import article_of
from ..errors import MainTextError
from ..labels.labelled import LabelledPage, Shingles, overlap_scores, shingles, tokens
from ..options import DEFAULTS, Options
from ..page.read import read_page
from ..page.urls import site_of
from ..settings import SiteOptions
from .search import Choices, Trial, search

_MOST_FOLDS = 10  # With more pages than this, several are left out at a time.
_LEAST_GAIN = 0.002
_MOST_OTHERS = 100
_COPY, _LEAST_COPY = 0.9, 20  # The F1 of two labels against each other, and their words.
_LEAST_PAGES = 2  # One to search on, and one to test on.


@dataclass(frozen=True)
class Suggestion:
    domain: str
    pages: int
    before: float
    after: float  # On the pages left out, in turn.
    options: Options | None  # None where no change gains.
    of_project: float | None = None  # Where other options than the project's are being tried.

    def __str__(self) -> str:
        if self.options:
            stated = "" if self.of_project is None else f"; {self.of_project:.3f} with the project's settings"
            return f"F1 {self.before:.3f} before, {self.after:.3f} after (leave-one-out, {self.pages} pages{stated})"
        reason = (
            "label a second story to test a change"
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


def tune(
    pages: Sequence[LabelledPage],
    settings: SiteOptions,
    unlabelled: Sequence[LabelledPage] = (),
    project: SiteOptions | None = None,
) -> Suggestion:
    """Tune the one site that *pages* are from. *settings* may be a draft, which the *project* could beat."""
    url = pages[0].url
    if not site_of(url):
        raise MainTextError(f"{url!r} is not an absolute URL, so it names no site")
    domain, stories = domain_to_tune(url, settings), _distinct(pages)
    own = _tuned(domain, stories, unlabelled, settings.for_url(url))
    if project is None or (stated := project.for_url(url)) == settings.for_url(url):
        return own
    afresh = _tuned(domain, stories, unlabelled, stated)
    if afresh.after > own.after:
        own = replace(own, after=afresh.after, options=afresh.options or stated)
    return replace(own, of_project=afresh.before)


def _distinct(pages: Sequence[LabelledPage]) -> list[LabelledPage]:
    """A copy that is left out would only confirm its original."""
    found: list[tuple[Shingles, LabelledPage]] = []
    for page in pages:
        own = shingles(tokens(page.text or " ".join(page.wanted)))
        is_long = own.total() >= _LEAST_COPY
        if not any(
            page.html == each.html or (is_long and overlap_scores(own, other)[0] >= _COPY) for other, each in found
        ):
            found.append((own, page))
    return [page for _, page in found]


def _tuned(domain: str, pages: list[LabelledPage], unlabelled: Sequence[LabelledPage], options: Options) -> Suggestion:
    before = [_f1(page, options) for page in pages]
    unchanged = Suggestion(domain, len(pages), mean(before), mean(before), None)
    if len(pages) < _LEAST_PAGES:
        return unchanged
    trials, others = [Trial(page, options) for page in pages], []
    for page in unlabelled[:_MOST_OTHERS]:
        with suppress(MainTextError):
            others.append(Choices(page.html, page.url, options))
    if not (changes := search(trials, others, options)):
        return unchanged
    after, folds = list(before), min(len(pages), _MOST_FOLDS)
    for fold in range(folds):
        rest = [trial for at, trial in enumerate(trials) if at % folds != fold]
        found = options.updated(search(rest, others, options))
        after[fold::folds] = [_f1(page, found) for page in pages[fold::folds]]
    tuned = options.updated(changes)
    if not (_gains(before, after) and _gains(before, [_f1(page, tuned) for page in pages])):
        return unchanged
    return Suggestion(domain, len(pages), mean(before), mean(after), tuned)


def _gains(before: list[float], after: list[float]) -> bool:
    """Clearly on the whole, or on several pages at no cost to any."""
    gains = [new - old for old, new in zip(before, after, strict=True)]
    return mean(gains) >= _LEAST_GAIN or (min(gains) >= 0 and sum(each > 0 for each in gains) >= _LEAST_PAGES)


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
