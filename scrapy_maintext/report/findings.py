"""What a site's counts say, in words: what looks wrong, where to look and what to try."""

from __future__ import annotations

import json
import shlex
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..page.characters import one_line
from .notes import Selector
from .tally import FIELDS, Cases, Tally

_NAMES = {"title": "title", "authors": "author", "published": "date"}
_LEAST_PAGES, _LEAST_IF_ALL = 5, 3  # Fewer may be odd pages, and no fault of the template.
_MANY, _MOST, _NEARLY_ALL = 1 / 5, 1 / 2, 9 / 10  # Shares of a site.


class Finding(NamedTuple):
    problem: str
    advice: str
    url: str
    pages: int

    def __str__(self) -> str:
        return one_line(f"{self.problem}. Try {self.advice}. See: scrapy maintext explain {shlex.quote(self.url)}")


def figures_of(tally: Tally) -> str:
    parts = [f"{tally.items:,} item{'' if tally.items == 1 else 's'}"]
    asked = [name for name in FIELDS if tally.asked[name]]
    if asked:
        parts.append(", ".join(f"{_NAMES[name]} {tally.filled[name] / tally.asked[name]:.0%}" for name in asked))
    for name, values in tally.commonest.items():
        if (commonest := values.first()).count > 1:
            parts.append(f"commonest {_NAMES[name]} {_quoted(commonest.value)} {commonest.count / tally.items:.0%}")
    troubles = {"doubtful": tally.doubtful, "empty": tally.empty, "shells": tally.shells}
    parts.append(", ".join(f"{name} {cases.count / tally.pages:.0%}" for name, cases in troubles.items()))
    return one_line("; ".join(parts) + ".")


def findings_in(tally: Tally, matched: Collection[Selector]) -> list[Finding]:
    """*matched* are the selectors of `include` and `remove` that have matched anywhere."""
    missed = _missed_options(tally)
    found = [*_of_pages(tally), *missed.values(), *_of_edits(tally, matched)]
    for name in FIELDS:  # One each, and none where the user's own selector is the cause.
        if f"{name}_from" not in missed:
            found += list(_of_field(tally, name))[:1]
    return sorted(found, key=lambda finding: -finding.pages)


def _of_pages(tally: Tally) -> Iterator[Finding]:
    pages = tally.pages
    if _are(_MANY, tally.shells, pages):
        yield _finding(
            "a shell for scripts to fill on", tally.shells, pages, "pages", "a browser, as with crawl --render"
        )
    if _are(_MOST, tally.empty, pages):
        yield _finding("no body on", tally.empty, pages, "pages", '"select"')
    if _are(_MOST, tally.doubtful, tally.items):
        yield _finding("a doubtful body on", tally.doubtful, tally.items, "items", '"select" or "remove"')
    for reason, cases in tally.dropped.items():
        if _are(_MOST, cases, pages) and reason == "kind":
            yield _finding(
                "dropped", cases, pages, "pages", '"treat_as", or more MAINTEXT_KINDS', f" as {_quoted(cases.value)}"
            )
        elif _are(_MOST, cases, pages):
            yield _finding("dropped", cases, pages, "pages", '"select", or a lower minimum', f' by "{reason}"')


def _missed_options(tally: Tally) -> dict[str, Finding]:
    found = {}
    for option, cases in tally.missed.items():
        # Many a post has no tags.
        is_missed = cases.count == tally.tried[option] or (
            option != "tags_from" and _are(_MANY, cases, tally.tried[option])
        )
        if is_missed and not (option == "published_from" and tally.unordered_dates.count == cases.count):
            found[option] = _finding(
                f'"{option}" finds nothing on', cases, tally.tried[option], "items", "another selector"
            )
    return found


def _of_edits(tally: Tally, matched: Collection[Selector]) -> Iterator[Finding]:
    for option, text in sorted(tally.edits.difference(matched)):
        problem = f'{_quoted(text)} in "{option}" matches on none of {tally.items:,} items'
        yield Finding(problem, "another selector", tally.first_url, tally.items)
    for key in tally.idle_entries:
        problem = f"the entry {_quoted(key)} of MAINTEXT_DOMAINS covers none of {tally.pages:,} pages"
        yield Finding(problem, "another path", tally.first_url, 0)


def _of_field(tally: Tally, name: str) -> Iterator[Finding]:
    """The surest first."""
    items, noun, advice = tally.asked[name], _NAMES[name], f'"{name}_from"'
    if f"{name}_from" in tally.tried:
        advice = f"another selector in {advice}"
    missing, doubted, unordered = tally.missing[name], tally.doubted[name], tally.unordered_dates
    if name == "title" and _are(_MANY, same := tally.commonest[name].first(), items):
        yield _finding(f"the title {_quoted(same.value)} on", same, items, "items", advice)
    if name == "title" and _are(_NEARLY_ALL, affix := tally.title_affixes.first(), items):
        yield _finding(f"{_quoted(affix.value)} in the title of", affix, items, "items", advice)
    if name == "published" and _are(_MANY, unordered, items):
        example = f", though they show one such as {_quoted(unordered.value)}"
        yield _finding("no date on", unordered, items, "items", '"date_order"', example)
    # Many blogs never name their writer. One that does on some pages has it on the others too.
    is_expected = name != "authors" or tally.filled[name] >= _MANY * items
    if is_expected and _are(_MANY, missing, items):
        yield _finding(f"no {noun} on", missing, items, "items", advice)
    if _are(_MANY, doubted, items):
        rival = f", which may be {_quoted(doubted.rival)}" if doubted.rival else ""
        yield _finding(
            f"a doubtful {noun} on", doubted, items, "items", advice, f", such as {_quoted(doubted.value)}{rival}"
        )


def _are(share: float, cases: Cases, of: int) -> bool:
    return cases.count >= max(_LEAST_PAGES, share * of) or _LEAST_IF_ALL <= cases.count == of


def _finding(what: str, cases: Cases, of: int, noun: str, advice: str, more: str = "") -> Finding:
    return Finding(f"{what} {cases.count:,} of {of:,} {noun}{more}", advice, cases.url, cases.count)


def _quoted(text: str | None) -> str:
    """Nothing unprintable, such as a mark that turns the line round, reaches a terminal."""
    return json.dumps(text, ensure_ascii=not (text or "").isprintable())
