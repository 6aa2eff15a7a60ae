"""When the article was published and last changed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from ..page.language import declared_language, language
from ..structure import structure_of
from ..structure.cues import WHEN, WHO
from ..text.dates import day_of, read_stamp, swapped
from ..text.names import BY
from .claims import Choice, Claim, best, facts, pooled
from .date_lines import Role, Shown, dates_of
from .sources import Sources, value_of

# The names of meta tags, with any prefix.
_PUBLISHED_TAGS = re.compile(
    r"(?:published|(?:publish(?:ed)?|publication|pub|release|reg|citation)[-_.]?(?:date|time|at)|issued|created)$"
)
_VAGUE_TAGS = re.compile(r"(?:^|\.)date$")
_MODIFIED_TAGS = re.compile(r"(?:modified|updated)(?:[-_.]?(?:date|time|at))?$")
_DAY_IN_URL = re.compile(r"(?<![\da-z])((?:19|20)\d\d)[-/_]?([01]\d)[-/_]?([0-3]\d)(?![\da-z])")
_DAY_FIRST_IN_URL = re.compile(r"/([0-3]\d)-([01]\d)-(20\d\d)(?![\da-z])")
_HAS_NUMBER = re.compile(r"\d\d")

_WESTMOST, _EASTMOST = timedelta(hours=-10), timedelta(hours=13)
_SAME_MOMENT = timedelta(minutes=1)
_FIRST_YEAR_OF_WEB = 1991  # An earlier date, with no label, is of the subject and not of the page.
_MOST_TAGS, _BYLINE_BLOCKS, _LONGEST_NAME = 2, 4, 24
_MOST_FAR_LINES, _LONGEST_FAR_LINE, _LONGEST_DATE_LINE = 200, 250, 40


class _Dated(NamedTuple):
    when: date
    evidence: set[str]


def published(sources: Sources) -> Choice[str]:
    agreed = _agreed(sources)
    return Choice(agreed.isoformat()) if agreed else best("published", date_claims(sources))


def _agreed(sources: Sources) -> date | None:
    """A moment whose day every stamp states, and the first date by the headline too. No other could beat it."""
    stamps = [] if sources.may_have_entries else list(_stamps(sources))
    if not stamps or not isinstance(stamps[0].when, datetime):
        return None
    spoken, blocks = declared_language(sources.page), sources.page.blocks
    lines = (at for at in sources.over_text if _HAS_NUMBER.search(blocks[at].text))
    shown = next((each for at in lines for each in dates_of(sources.page, at, spoken)), None)
    if not shown or shown.role not in (Role.PUBLISHED, Role.BARE) or len(shown.readings) > 1:
        return None
    found = _in_own_zone([*stamps, _Dated(shown.readings[0], set())])
    return found[0].when if len({day_of(each.when) for each in found}) == 1 else None


def modified(sources: Sources) -> str | None:
    spoken = declared_language(sources.page)
    shown = (
        readings[0] for _, (readings, role) in _shown(sources, spoken) if role is Role.UPDATED and len(readings) == 1
    )
    when = _last_edit(sources) or next(shown, None)
    return when.isoformat() if when else None


def date_claims(sources: Sources) -> list[Claim[str]]:
    stated = [*_stamps(sources), *_in_address(sources)]
    if opened := read_stamp(sources.opening[1] or "", None):
        stated.append(_Dated(opened, {"opening post"}))
    known = {day_of(each.when) for each in stated}
    found = stated + list(_in_header(sources, declared_language(sources.page), known))
    if not found and not sources.is_listing:  # The page may have declared no language, or a false one.
        spoken = language(sources.page, sources.body)
        found = list(_in_header(sources, spoken, known)) or _elsewhere(sources, spoken)
    found = sorted(_in_own_zone(found), key=lambda each: not isinstance(each.when, datetime))
    claims = pooled(Claim(when, day_of(when), evidence) for when, evidence in found)
    earliest = min((day_of(each.value) for each in claims), default=None)
    for claim in claims:
        day = day_of(claim.value)
        claim.evidence |= facts(
            only_one=len(claims) == 1,
            earliest=len(claims) > 1 and day == earliest,
            month_in_address=f"/{day.year}/{day.month:02}/" in (sources.page.url or ""),
        )
    return [Claim(claim.value.isoformat(), claim.key, claim.evidence) for claim in claims]


def _in_own_zone(found: list[_Dated]) -> list[_Dated]:
    """Many systems write UTC whatever the publisher's zone, and that can be another day."""
    zoned = [each.when for each in found if isinstance(each.when, datetime) and each.when.utcoffset()]
    days = [day_of(each.when) for each in found if not ("stamp" in each.evidence and isinstance(each.when, datetime))]

    def localised(when: date) -> date:
        if not isinstance(when, datetime) or when.utcoffset() != timedelta(0):
            return when
        if same := next((each for each in zoned if abs(each - when) < _SAME_MOMENT), None):
            return same
        elsewhere = (when + _WESTMOST).date(), (when + _EASTMOST).date()
        return when if when.date() in days else next((day for day in days if day in elsewhere), when)

    return [each._replace(when=localised(each.when)) for each in found]


def _last_edit(sources: Sources) -> date | None:
    stated = (when for when, _ in _stated(sources, "dateModified", _MODIFIED_TAGS))
    return sources.once(_last_edit, lambda: next(stated, None))


def _stamps(sources: Sources) -> Iterator[_Dated]:
    last_edit = _last_edit(sources)
    for name, tags in ("datePublished", _PUBLISHED_TAGS), ("dateCreated", _VAGUE_TAGS):
        for when, source in _stated(sources, name, tags):
            # Some systems stamp each edit as the publication.
            yield _Dated(when, {"stamp", f"{name} in {source}", *facts(also_last_edit=when == last_edit)})


def _stated(sources: Sources, name: str, tags: re.Pattern[str]) -> Iterator[tuple[date, str]]:
    """What JSON-LD, the first of the meta *tags* and microdata say."""

    def texts() -> Iterator[tuple[str | None, str]]:
        yield sources.linked.text(name), "JSON-LD"
        named = (values[0] for tag, values in sources.page.meta.items() if tags.search(tag))
        yield from ((text, "meta") for text in islice(named, _MOST_TAGS))
        yield next(map(value_of, sources.microdata(name)), None), "microdata"

    spoken, order = declared_language(sources.page), sources.page.date_order
    return ((when, source) for text, source in texts() if text and (when := read_stamp(text, spoken, order)))


def _in_address(sources: Sources) -> Iterator[_Dated]:
    path = "" if sources.is_listing else (sources.page.url or "").partition("?")[0]
    found = _DAY_IN_URL.search(path) or _DAY_FIRST_IN_URL.search(path)
    if found and (
        when := read_stamp("-".join(found.groups()), declared_language(sources.page), sources.page.date_order)
    ):
        yield _Dated(when, {"in address"})


def _in_header(sources: Sources, spoken: str | None, known: set[date]) -> Iterator[_Dated]:
    """A date with two readings can only confirm one that is *known*. That also beats the language's own order."""
    roles: set[Role] = set()
    for at, (readings, role) in _shown(sources, spoken):
        confirmed = (each for each in (*readings, *map(swapped, readings)) if each in known)
        when = next(confirmed, readings[0] if len(readings) == 1 else None)
        if when and (role is Role.PUBLISHED or (role is Role.BARE and when.year >= _FIRST_YEAR_OF_WEB)):
            rank = "later" if role in roles else "first"
            yield _Dated(when, {f"{rank} {role.name.lower()} line", *_of_line(sources, at)})
            roles.add(role)


def _shown(sources: Sources, spoken: str | None) -> Iterator[tuple[int, Shown]]:
    """The dates in the page's own header, each with its block."""
    for at in sources.date_lines:
        for shown in dates_of(sources.page, at, spoken):
            if shown.role is not Role.OTHER and not sources.is_of_others(at):
                yield at, shown


def _elsewhere(sources: Sources, spoken: str | None) -> list[_Dated]:
    """Away from the headline, a date counts only if it is the one such date on the page."""
    blocks = sources.page.blocks
    places = (at for at, block in enumerate(blocks) if _HAS_NUMBER.search(block.text[:_LONGEST_FAR_LINE]))
    lines = [
        (at, line)
        for at in islice(places, _MOST_FAR_LINES)
        if not (sources.is_amid_body(at) and len(blocks[at].text) > _LONGEST_DATE_LINE)
        for line in dates_of(sources.page, at, spoken)
        if line.role is Role.PUBLISHED or not (sources.is_aside(at) or sources.is_amid_body(at))
        if line.role is not Role.OTHER and not sources.is_of_others(at)
    ]
    for role in Role.PUBLISHED, Role.BARE:
        if found := [(at, when) for at, line in lines if line.role is role for when in line.readings]:
            if len({day_of(when) for _, when in found}) > 1:
                break
            return [_Dated(when, {f"far {role.name.lower()} line", *_of_line(sources, at)}) for at, when in found]
    return []


def _of_line(sources: Sources, at: int) -> set[str]:
    block, has_cue, top = sources.page.blocks[at], structure_of(sources.page).has_cue, sources.page.headline or at
    # A byline that says "3 hours ago" is the date line, so that a date further off is another's.
    follows_date_line = has_cue(WHEN, top, min(at, top + _BYLINE_BLOCKS))
    return sources.standing_of(at) | facts(
        time_element="time" in block.label,
        beside_a_title=block.linked > _LONGEST_NAME,
        follows_date_line=follows_date_line,
        with_a_name=has_cue(WHO, at, at + 1) or BY.match(block.text),
        set_as_text=sources.body[at] and block.tag in ("p", "li") and not block.inlines,
    )
