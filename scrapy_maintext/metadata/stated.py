"""The values that a user's selectors name. What they select is read as any byline or date line is."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from ..page.characters import letters, one_line
from ..page.page import Page
from ..page.whole import Match
from ..structure import structure_of
from ..structure.cues import as_name
from ..text.dates import dates_in, day_of, stamp_readings
from ..text.names import BY
from .date_lines import Role, dates_in_line, in_own_order
from .sources import Sources
from .stated_names import is_one_name, names_in_byline

_LONGEST_TITLE, _LONGEST_LINE, _MOST_MATCHES = 500, 400, 100
_ROLES = Role.PUBLISHED, Role.BARE, Role.OTHER, Role.UPDATED  # Of several dates in what is selected, the first.
_TAG_SEPARATOR = re.compile(r"\s*[,;，、|·•]\s*|\s+(?=#)")
_TAG_LABEL = re.compile(r"^[^,:：]{1,20}[:：]\s")  # As "Filed under: ".


def stated_value(sources: Sources, field: str, selectors: Sequence[str]) -> Any:
    """That of the first selector which gives one, or None."""
    for selector in selectors:
        matches = sources.page.matcher.matches(selector)[:_MOST_MATCHES]
        if value := value_in(sources, field, _own(sources, matches)):
            return value
    return None


def value_in(sources: Sources, field: str, matches: list[Match]) -> Any:
    return _READERS[field](sources, matches)


def _own(sources: Sources, matches: list[Match]) -> list[Match]:
    """A selector may also match in teasers, comments and replies. Those count only if it matches nowhere else."""
    if len(matches) == 1:
        return matches
    return [match for match in matches if match.at is None or not _is_of_others(sources, match.at)] or matches


def _is_of_others(sources: Sources, at: int) -> bool:
    regions = structure_of(sources.page).regions
    is_comment = not sources.body[at] and (regions.is_for_comments(at) or regions.follows_comments_heading(at))
    return is_comment or sources.is_of_others(at)


def _title(sources: Sources, matches: list[Match]) -> str | None:
    return matches[0].text[:_LONGEST_TITLE] if matches else None


def _authors(sources: Sources, matches: list[Match]) -> list[str]:
    if sources.is_thread:
        return list(filter(None, [member_in(matches, sources.spoken)]))
    names = (name for match in matches for name in _names_in(match, sources.spoken))
    return list({letters(name) or name: name for name in names}.values())


def member_in(matches: list[Match], language: str | None) -> str | None:
    """The one writer of a post. A member may have any name, so only a line that says more is taken apart."""
    for match in matches:
        is_line = len(match.blocks) > 1 or BY.search(match.text) or any(dates_in(match.text, language))
        names = _names_in(match, language) if is_line else [as_name(match.text) or match.text[:_LONGEST_LINE]]
        if names:
            return names[0]
    return None


def _names_in(match: Match, language: str | None) -> list[str]:
    if match.element is not None and match.element.tag in ("a", "meta") and is_one_name(match.text):
        return [match.text]
    lines = [block.text for block in match.blocks] or [match.text]
    return names_in_byline("; ".join(lines)[:_LONGEST_LINE], language)


def _published(sources: Sources, matches: list[Match]) -> str | None:
    return date_in(sources.page, matches, sources.spoken)


def date_in(page: Page, matches: list[Match], language: str | None) -> str | None:
    """None too for a date that has two readings."""
    for match in matches:
        if readings := readings_of(page, match, language):
            return readings[0].isoformat() if len(readings) == 1 else None
    return None


def readings_of(page: Page, match: Match, language: str | None) -> list[date]:
    stamp = match.element is not None and (match.element.get("datetime") or match.element.get("content"))
    if readings := stamp_readings(stamp or "", language, page.date_order):
        return in_own_order(page, readings)
    shown = [found for block in match.blocks for found in dates_in_line(page, block, language, is_header=True)]
    if len(shown) > 1 or (shown and shown[0].readings[0] != day_of(shown[0].readings[0])):
        return min(shown, key=lambda found: _ROLES.index(found.role)).readings
    if readings := stamp_readings(match.text, language, page.date_order) or (shown[0].readings if shown else []):
        return in_own_order(page, readings)
    # Alone, three short numbers are a date. After a word they may have been taken for a version.
    line = match.text[:_LONGEST_LINE]
    written = (found for text in (line, *line.split()) for found in dates_in(text, language, page.date_order))
    return in_own_order(page, next((found.readings for found in written), []))


def _tags(sources: Sources, matches: list[Match]) -> list[str]:
    tags = (tag.removeprefix("#").strip() for match in matches for tag in _tags_in(match))
    return list({tag.casefold(): tag for tag in tags if tag}.values())


def _tags_in(match: Match) -> list[str]:
    """Its links, or else the items of its list."""
    if match.element is not None and (links := list(match.element.iter("a"))):
        return [one_line("".join(link.itertext())) for link in links]
    lines = [block.text for block in match.blocks] or [match.text]
    return [tag for line in lines for tag in _TAG_SEPARATOR.split(_TAG_LABEL.sub("", f"{line} "))]


_READERS: dict[str, Callable[[Sources, list[Match]], Any]] = {
    "title": _title,
    "authors": _authors,
    "published": _published,
    "tags": _tags,
}
