"""From labelled titles, authors and dates to the options that give them, checked on the other pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ..labels.labelled import is_same_value
from ..metadata.values import choice_of, value_from
from ..options import DATE_ORDERS, TO_READ
from .pages import Advice, TunedPage, are_enough, excerpt
from .value_selectors import options_for_value, sources_in_order

Changes = dict[str, Any]

_MOST_TRIALS = 40  # From each labelled page.
_NOUNS = {"title": "title", "authors": "author", "published": "date"}
_SURER = 4  # How many times less doubtful a value must be than the wrong ones, to be trusted.
_SURE = 0.1


class Effect(NamedTuple):
    """Of some changes, on the pages that nobody has labelled."""

    overruled: list[tuple[TunedPage, Any]]  # Pages whose value looks right, each with the one that it would get.
    repeats: int  # Titles that are another page's too.
    found: int


class FieldTuner:
    def __init__(self, field: str, pages: Sequence[TunedPage]) -> None:
        self._field, self._noun = field, _NOUNS[field]
        self._labelled = [page for page in pages if field in page.label.fields]
        self._samples = [page for page in pages if field not in page.label.fields and page.article.kind in TO_READ]
        self._wrong = [page for page in self._labelled if not self._is_right(page, self._now(page))]

    def tuned(self) -> tuple[Changes, list[Advice]]:
        if not self._wrong:
            return {}, []
        if not are_enough(self._labelled):
            return {}, [Advice(f"The {self._noun} is labelled in one story only. Label it on another page too.")]
        fitting = [changes for changes in self._trials() if self._fits_labels(changes)]
        if not fitting:
            return {}, [self._why_nothing_fits()]
        effects = [(self._effect_of(changes), changes) for changes in fitting]
        effect, changes = min(effects, key=lambda pair: (len(pair[0].overruled), pair[0].repeats, -pair[0].found))
        if effect.overruled:
            page, value = effect.overruled[0]
            change = f"would change {excerpt(self._now(page))} to {excerpt(value)}"
            return {}, [Advice(f"What mends the {self._noun} here {change} on another page. Label it there.", page.url)]
        return changes, []

    def _trials(self) -> Iterator[Changes]:
        """The likeliest first."""
        option = f"{self._field}_from"
        with_value = [page for page in self._labelled if page.label.fields[self._field]]
        if not with_value:
            yield {option: False}
            return
        if self._field == "published":
            yield from ({"date_order": order} for order in DATE_ORDERS)
        found = []
        for page in [page for page in with_value if page in self._wrong] or with_value:
            value = page.label.fields[self._field]
            for changes in islice(options_for_value(page.article, self._field, value), _MOST_TRIALS):
                if changes not in found:
                    found.append(changes)
        yield from found
        if len(with_value) < len(self._labelled):  # Some pages have none, and must get no guess.
            yield from (changes | {option: [changes[option], False]} for changes in found)

    def _fits_labels(self, changes: Changes) -> bool:
        return all(self._is_right(page, self._value_with(page, changes)[0]) for page in self._labelled)

    def _effect_of(self, changes: Changes) -> Effect:
        results = [(page, *self._value_with(page, changes)) for page in self._samples]
        cuts = {_cut_off(self._now(page), page.label.fields[self._field]) for page in self._wrong} - {None}
        overruled = [
            (page, value)
            for page, value, _ in results
            if not is_same_value(self._field, value, self._now(page))
            and _cut_off(self._now(page), value) not in cuts
            and self._looks_right(page)
        ]
        titles = Counter(value for _, value, _ in results) if self._field == "title" else Counter()
        return Effect(overruled, titles.total() - len(titles), sum(is_found for _, _, is_found in results))

    def _looks_right(self, page: TunedPage) -> bool:
        """Its value is one that a label confirms, or the ranker is far surer of it than of any that was wrong."""
        choice = page.article.choice_of(self._field)
        if not choice.value or any(is_same_value(self._field, choice.value, self._now(wrong)) for wrong in self._wrong):
            return False
        if self._field == "authors" and any(self._is_right(labelled, choice.value) for labelled in self._labelled):
            return True
        doubts = [wrong.article.choice_of(self._field).doubt if self._now(wrong) else 1 for wrong in self._wrong]
        return choice.doubt < min(_SURE, min(doubts) / _SURER)

    def _value_with(self, page: TunedPage, changes: Changes) -> tuple[Any, bool]:
        """And whether it is a selector that gives it."""
        options = page.article.options.updated(changes)
        sources = sources_in_order(page.article, changes.get("date_order"))
        value = value_from(sources, self._field, options.selectors_of(self._field) or ())
        if value or not options.may_guess(self._field):
            return value, True
        plain = options.updated({f"{self._field}_from": None})
        return sources.once((FieldTuner, self._field), lambda: choice_of(sources, self._field, plain)).value, False

    def _why_nothing_fits(self) -> Advice:
        for page in self._wrong:
            value = page.label.fields[self._field]
            if value and not any(options_for_value(page.article, self._field, value)):
                problem = f"No selector gives the {self._noun} {excerpt(value)}. Is it written so on the page?"
                return Advice(problem, page.url)
        problem = f"No one selector gives the {self._noun} on all the labelled pages."
        return Advice(f"{problem} Write a list of them, or an entry for each path.", self._wrong[0].url)

    def _now(self, page: TunedPage) -> Any:
        return getattr(page.article, self._field)

    def _is_right(self, page: TunedPage, value: Any) -> bool:
        return is_same_value(self._field, value, page.label.fields[self._field])


def _cut_off(whole: object, part: object) -> tuple[str, str] | None:
    """What a title loses at each end. The same cut as on a labelled page is no surprise."""
    if not (isinstance(whole, str) and isinstance(part, str) and part in whole):
        return None
    before, _, after = whole.partition(part)
    return before, after
