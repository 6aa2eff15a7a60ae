"""Suggest options for each site: the user's own labels, carried over to its other pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from ..errors import MainTextError
from ..labels.labelled import FIELD_KEYS, LabelledPage, is_same_value
from ..page.urls import site_of
from ..settings import SiteOptions, parts_of
from .clicks import Clicks
from .fields import FieldTuner
from .kinds import tuned_kinds
from .pages import Advice, TunedPage, are_enough, article_for, excerpt, with_stories

MOST_SAMPLES = 100  # Of one site.
_MOST_ADVICE = 5


@dataclass(frozen=True)
class Score:
    """On the labelled pages."""

    f1: float | None
    right: int  # Of the labelled values and kinds.


@dataclass(frozen=True)
class Suggestion:
    key: str
    changes: Mapping[str, Mapping[str, Any]]  # By the key of each entry.
    advice: Sequence[Advice]  # Which labels were not enough, and what to do next.
    pages: int
    values: int
    samples: int
    before: Score
    after: Score

    def applied_to(self, settings: SiteOptions) -> SiteOptions:
        return _changed(settings, self.changes)

    def __str__(self) -> str:
        before, after, scores = self.before, self.after, []
        if before.f1 is not None:
            scores.append(
                f"F1 {before.f1:.3f} before, {after.f1:.3f} after," if self.changes else f"F1 {before.f1:.3f}"
            )
        if self.values:
            right = f"{before.right} of {self.values} values right"
            scores.append(f"{right} before, {after.right} after," if self.changes else right)
        summary = f"{' and '.join(scores)} on {self.pages} labelled page{'s' * (self.pages != 1)}"
        if not self.changes:
            return f"{summary}; {'no change' if self.advice else 'no change is needed'}"
        return f"{summary}; checked on {self.samples or 'no'} other page{'s' * (self.samples > 1)}"


def by_entry(pages: Iterable[LabelledPage], settings: SiteOptions) -> dict[str, list[LabelledPage]]:
    """By the entry of ``MAINTEXT_DOMAINS`` that would hold their options. Each has some label."""
    sites = defaultdict(list)
    for page in pages:
        sites[key_to_tune(page.url, settings)].append(page)
    return {key: found for key, found in sites.items() if any(page.has_label for page in found)}


def key_to_tune(url: str, settings: SiteOptions) -> str:
    """The page's site, unless an entry with "www." or with a path would hide a new one."""
    key = settings.key_for(url)
    return key if parts_of(key)[1] else max(site_of(url), key, key=len)


def tune(pages: Sequence[LabelledPage], settings: SiteOptions) -> Suggestion:
    """Tune the one entry that *pages* are under. Those with no label are samples, on which each option is tried."""
    labelled = [page for page in pages if page.has_label]
    if not site_of(labelled[0].url):
        raise MainTextError(f"{labelled[0].url!r} is not an absolute URL, so it names no site")
    key, samples = key_to_tune(labelled[0].url, settings), [page for page in pages if not page.has_label][:MOST_SAMPLES]
    read = _read(labelled, samples, settings)
    kinds, advice = tuned_kinds(read, key, settings)
    changes: dict[str, dict[str, Any]] = {own_key: {"treat_as": kind} for own_key, kind in kinds.items()}
    if kinds:  # The body and the fields depend on them.
        read = _read(labelled, samples, _changed(settings, changes))
    own: dict[str, Any] = {}
    for field in FIELD_KEYS:
        found, more_advice = FieldTuner(field, read).tuned()
        own, advice = own | found, advice + more_advice
    found, more_advice = _tuned_body(read, settings, key)
    own, advice = own | found, advice + more_advice
    if own:
        changes = {key: own | changes.pop(key, {})} | changes
    if len(advice) > _MOST_ADVICE:
        advice[_MOST_ADVICE:] = [Advice(f"{len(advice) - _MOST_ADVICE} more labels were not enough either.")]
    before = _score(labelled, settings)
    after = _score(labelled, _changed(settings, changes)) if changes else before
    values = sum(len(page.fields) + bool(page.kind) for page in labelled)
    return Suggestion(key, changes, advice, len(labelled), values, len(read) - len(labelled), before, after)


def _tuned_body(pages: Sequence[TunedPage], settings: SiteOptions, key: str) -> tuple[dict[str, Any], list[Advice]]:
    with_body, options = [page for page in pages if page.label.has_body], settings.for_key(key)
    include, remove, advice = Clicks(pages).edits(options)
    if any(page.label.text and not page.article.text for page in with_body):
        advice.insert(0, Advice("A labelled page has no body at all, and tuning only adds to one. Set `select`."))
    advice += filter(None, map(_advice_on_snippets, with_body))
    if advice and not are_enough(with_body):
        advice.insert(0, Advice("Label a second story of this site. Copies of one story count as one."))
    edits = {"include": include, "remove": remove}
    return {name: selectors for name, selectors in edits.items() if tuple(selectors) != getattr(options, name)}, advice


def _advice_on_snippets(page: TunedPage) -> Advice | None:
    texts = [block.text for block in page.article.page.blocks]
    for snippet in *page.label.wanted, *page.label.unwanted:
        if not any(snippet in text for text in texts):
            return Advice(f"{excerpt(snippet)} is in no one block of its page, so it labels nothing.", page.url)
    return None


def _read(labelled: Sequence[LabelledPage], samples: Sequence[LabelledPage], settings: SiteOptions) -> list[TunedPage]:
    """With no `include` or `remove`. A sample that cannot be read is passed over."""
    pages, articles = [], []
    for page in *labelled, *samples:
        try:
            articles.append(article_for(page, settings.for_url(page.url).updated({"include": None, "remove": None})))
        except MainTextError:
            if page.has_label:
                raise
        else:
            pages.append(page)
    return with_stories(pages, articles)


def _changed(settings: SiteOptions, changes: Mapping[str, Mapping[str, Any]]) -> SiteOptions:
    for key, own in changes.items():
        settings = settings.changed(key, own)
    return settings


def _score(pages: Sequence[LabelledPage], settings: SiteOptions) -> Score:
    scores, right = [], 0
    for page in pages:
        article = article_for(page, settings.for_url(page.url))
        if page.has_body:
            scores.append(page.f1(article.text))
        right += sum(is_same_value(field, getattr(article, field), value) for field, value in page.fields.items())
        right += page.kind == article.kind
    return Score(mean(scores) if scores else None, right)
