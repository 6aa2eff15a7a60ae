"""Suggest for each site what to include and to remove: the user's own clicks, carried over to its other pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean

from ..article import Article, article_of
from ..errors import MainTextError
from ..labels.labelled import LabelledPage, overlap_scores, shingles, tokens
from ..options import Options
from ..page.read import read_page
from ..page.selectors import PLACE, of_elements
from ..page.urls import site_of
from ..settings import SiteOptions
from .clicks import LEAST_STORIES, Clicks, Judged, judged_blocks

_COPY, _LEAST_COPY = 0.9, 20  # The F1 of two labels against each other, and their words.
_MOST_ADVICE, _EXCERPT = 3, 50


@dataclass(frozen=True)
class Suggestion:
    domain: str
    pages: int
    before: float  # The F1 of the labelled pages.
    after: float
    options: Options | None  # None where nothing is to change.
    advice: Sequence[str]  # Which clicks were not enough, and what to do next.

    def __str__(self) -> str:
        pages = f"{self.pages} labelled page{'s' * (self.pages != 1)}"
        if self.options:
            return f"F1 {self.before:.3f} before, {self.after:.3f} after, on {pages}"
        return f"F1 {self.before:.3f} on {pages}; {'no change' if self.advice else 'no change is needed'}"


def by_entry(pages: Iterable[LabelledPage], settings: SiteOptions) -> dict[str, list[LabelledPage]]:
    """By the entry of ``MAINTEXT_DOMAINS`` that would hold their options."""
    sites = defaultdict(list)
    for page in pages:
        sites[domain_to_tune(page.url, settings)].append(page)
    return dict(sites)


def domain_to_tune(url: str, settings: SiteOptions) -> str:
    """The page's site, unless an entry with "www." or with a path would hide a new one."""
    return max(site_of(url), settings.key_for(url), key=lambda key: ("/" in key, len(key)))


def tune(pages: Sequence[LabelledPage], settings: SiteOptions) -> Suggestion:
    """Tune the one site that *pages* are from. Earlier places and lines stay, unless a label says otherwise."""
    url = pages[0].url
    if not site_of(url):
        raise MainTextError(f"{url!r} is not an absolute URL, so it names no site")
    options, stories = settings.for_url(url), _stories_of(pages)
    by_hand = options.updated({"include": of_elements(options.include), "remove": of_elements(options.remove)})
    articles = [_article(page, by_hand) for page in pages]
    judged = map(judged_blocks, articles, pages, stories)
    clicks = Clicks([block for blocks in judged for block in blocks])
    include = [each for each in options.include if not clicks.is_contradicted(each, is_wanted=True)]
    remove = [each for each in options.remove if not clicks.is_contradicted(each, is_wanted=False)]
    include, remove = (
        list(dict.fromkeys(include + clicks.to_include())),
        list(dict.fromkeys(remove + clicks.to_remove())),
    )
    tuned = options.updated({"include": include, "remove": remove})

    left_over = clicks.left_over(include + remove)
    advice = [_advice_on(each, clicks) for each in left_over[:_MOST_ADVICE]]
    if len(left_over) > _MOST_ADVICE:
        advice.append(f"The clicks in {len(left_over) - _MOST_ADVICE} more places were not enough either.")
    if any(page.text and not each.text for page, each in zip(pages, articles, strict=True)):
        advice.insert(0, "A labelled page has no body at all, and tuning only adds to one. Set `select` for this site.")
    if left_over and len(set(stories)) < LEAST_STORIES:
        advice.insert(0, "Label a second story of this site. Copies of one story count as one.")
    before, after = (mean(page.f1(_article(page, each).text) for page in pages) for each in (options, tuned))
    return Suggestion(
        domain_to_tune(url, settings), len(pages), before, after, None if tuned == options else tuned, advice
    )


def _advice_on(click: Judged, clicks: Clicks) -> str:
    text = click.text if len(click.text) <= _EXCERPT else f"{click.text[:_EXCERPT]}…"
    said = f"{text!r} was clicked {'on' if click.is_wanted else 'off'}"
    if not clicks.is_contradicted(click.place, click.is_wanted):
        return f"{said} in one story only. Label another page that has its like."
    place = click.place.removeprefix(PLACE).strip()
    if click.is_wanted:
        return f"{said}, but its place, {place}, also has text that you left out. Write an `include` for it."
    if click.line and not clicks.is_contradicted(click.line, is_wanted=False):
        step = "Click the same line off on another page, or write a `remove` for it."
        return f"{said}, but its place, {place}, also has text that you kept. {step}"
    return f"{said}, but you kept the same words elsewhere. Correct that label, or write a `remove` for it."


def _stories_of(pages: Sequence[LabelledPage]) -> list[int]:
    """For each page, the first that has its story. A copy would only confirm its original."""
    bodies = [shingles(tokens(page.text or " ".join(page.wanted))) for page in pages]

    def are_copies(one: int, other: int) -> bool:
        is_long = bodies[one].total() >= _LEAST_COPY
        return pages[one].html == pages[other].html or (
            is_long and overlap_scores(bodies[one], bodies[other])[0] >= _COPY
        )

    return [next(other for other in range(at + 1) if are_copies(at, other)) for at in range(len(pages))]


def _article(page: LabelledPage, options: Options) -> Article:
    try:
        return article_of(read_page(page.html, page.url, options), options)
    except MainTextError as error:
        raise MainTextError(f"{page.url}: {error}") from None
