"""What the report needs to know of a page beside its values, as plain data."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..algorithms.learned import assessment_of
from ..article import Article
from ..body.edits import has_matched
from ..metadata.date_lines import date_with_two_readings
from ..options import KINDS, STATED_FIELDS
from ..page.shell import is_shell

_DOUBTFUL = 0.4  # The ranker's own chance of being wrong.


class Selector(NamedTuple):
    option: str
    text: str


@dataclass(frozen=True)
class Notes:
    kind: str | None = None  # As far as that is known.
    is_shell: bool = False
    rivals: Mapping[str, Any] = field(default_factory=dict)  # For each field in doubt, the next best value or None.
    stated: Collection[str] = ()  # The fields that the user's options have decided.
    unordered_date: str | None = None  # As "12/04/2025", on a page that got no date.
    found: Mapping[str, bool] = field(default_factory=dict)  # By options such as `select`, whether they found anything.
    edits: Mapping[Selector, bool] = field(default_factory=dict)  # Whether each of `include` and `remove` matched.
    cut_by: Sequence[str] = ()  # The selectors that have taken text from the body.


def notes_on(article: Article, attributes: Collection[str]) -> Notes:
    """Only the *attributes* that have been worked out are looked at, so this costs next to nothing."""
    page, options = article.page, article.options
    choices = {name: article.choice_of(name) for name in STATED_FIELDS if name in attributes}
    found = {f"{name}_from": choice.is_stated for name, choice in choices.items() if options.selectors_of(name)}
    if options.select:
        found["select"] = page.is_selected
    selectors = [Selector(option, text) for option in ("include", "remove") for text in getattr(options, option)]
    lacks_date = "published" in choices and not article.published and not choices["published"].is_stated
    stated = [name for name, choice in choices.items() if choice.is_stated]
    if options.date_order and "published" in choices and article.published:
        stated.append("published")
    if options.treat_as:
        stated.append("kind")
    rivals = {name: choice.rival for name, choice in choices.items() if choice.value and choice.doubt > _DOUBTFUL}
    return Notes(
        _kind_of(article, attributes),
        is_shell(page, len(article.text)),
        {name: None if rival == article.site_name else rival for name, rival in rivals.items()},
        stated,
        date_with_two_readings(page, article.sources.spoken) if lacks_date else None,
        {} if page.is_document else found,
        {} if page.is_document else {selector: has_matched(page, selector.text) for selector in selectors},
        [*(options.select if page.is_selected else ()), *(options.remove if article.removed.any() else ())],
    )


def _kind_of(article: Article, attributes: Collection[str]) -> str | None:
    """The network's own guess does, where nothing else has needed the page's structure."""
    page = article.page
    if page.is_document:  # Few have a byline, as with a manual.
        return "documentation"
    if "kind" in attributes or page.treat_as or not page.blocks:
        return article.kind
    if "authors" not in attributes and "published" not in attributes:
        return None
    if article.sources.may_have_entries:
        return article.kind
    return KINDS[int(assessment_of(page, article.options.model).guess.argmax())]
