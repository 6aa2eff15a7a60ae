"""When the article was published and last changed. Each source makes a claim, and the claims are weighed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import chain, islice
from typing import NamedTuple

from ..page.language import declared_language, language
from ..written.stamps import day_of, read_stamp
from .date_lines import Role, dates_of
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

# The weight of each source.
_STAMP, _VAGUE_STAMP = 3.0, 1.5
_FURTHER_STAMP = 0.75  # One system writes them all, so a second adds little.
_RENEWED_STAMP = 0.6  # A factor. Some systems stamp each edit as the publication.
_URL, _MONTH_IN_URL = 2.5, 1.0
_NEAR = {Role.PUBLISHED: 3.5, Role.BARE: 2.4}  # By the headline, or at an end of the body.
_FAR = {Role.PUBLISHED: 2.0, Role.BARE: 1.0}
_LATER_LINE = 0.5  # A factor for each line after the likeliest.
_OFF_THE_ARTICLE = 0.5  # A factor. Above the headline it may be today's date, and under the body a reply's.
_EARLIER_LINE = 1.3  # A factor. A stamp is renewed more often than a date line is.
_LEAST_WEIGHT = 1.0

_WESTMOST, _EASTMOST = timedelta(hours=-10), timedelta(hours=13)
_SAME_MOMENT = timedelta(minutes=1)
_FIRST_YEAR_OF_WEB = 1991  # An earlier date, with no label, is of the subject and not of the page.
_MOST_TAGS = 2
_MOST_FAR_LINES, _LONGEST_FAR_LINE = 200, 250


class Claim(NamedTuple):
    when: date
    weight: float
    is_stamp: bool = False


def published(sources: Sources) -> str | None:
    stated = [*_stamps(sources), *_url_claims(sources)]
    known = {day_of(each.when) for each in stated}
    claims = stated + list(_near_claims(sources, declared_language(sources.page), known))
    if not claims and not sources.is_listing:  # The page may have declared no language, or a false one.
        spoken = language(sources.page, sources.body)
        claims = list(_near_claims(sources, spoken, known)) or _far_claims(sources, spoken)
    when = _best_supported(_in_own_zone(claims), sources.page.url or "")
    return when.isoformat() if when else None


def modified(sources: Sources) -> str | None:
    spoken = declared_language(sources.page)
    lines = (line for at in sources.byline_places for line in dates_of(sources.page, at, spoken))
    shown = (readings[0] for readings, role in lines if role is Role.UPDATED and len(readings) == 1)
    when = next(chain(_stated(sources, "dateModified", _MODIFIED_TAGS), shown), None)
    return when.isoformat() if when else None


def _best_supported(claims: list[Claim], url: str) -> date | None:
    by_day: dict[date, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_day[day_of(claim.when)].append(claim)

    def support(day: date) -> float:
        best, *further = sorted((each.weight for each in by_day[day] if each.is_stamp), reverse=True) or [0.0]
        others = sum(each.weight for each in by_day[day] if not each.is_stamp)
        in_url = _MONTH_IN_URL if f"/{day:%Y/%m}/" in url else 0
        return best + _FURTHER_STAMP * len(further) + others + in_url

    day = max(sorted(by_day), key=support, default=None)  # Of equals, the earliest.
    if day is None or support(day) < _LEAST_WEIGHT:
        return None
    return next((each.when for each in by_day[day] if isinstance(each.when, datetime)), day)


def _in_own_zone(claims: list[Claim]) -> list[Claim]:
    """Many systems write UTC whatever the publisher's zone, and that can be another day."""
    zoned = [each.when for each in claims if isinstance(each.when, datetime) and each.when.utcoffset()]
    days = [day_of(each.when) for each in claims if not (each.is_stamp and isinstance(each.when, datetime))]

    def localised(when: date) -> date:
        if not isinstance(when, datetime) or when.utcoffset() != timedelta(0):
            return when
        if same := next((each for each in zoned if abs(each - when) < _SAME_MOMENT), None):
            return same
        elsewhere = (when + _WESTMOST).date(), (when + _EASTMOST).date()
        return when if when.date() in days else next((day for day in days if day in elsewhere), when)

    return [each._replace(when=localised(each.when)) for each in claims]


def _stamps(sources: Sources) -> Iterator[Claim]:
    last_edit = next(_stated(sources, "dateModified", _MODIFIED_TAGS), None)
    for name, tags, weight in ("datePublished", _PUBLISHED_TAGS, _STAMP), ("dateCreated", _VAGUE_TAGS, _VAGUE_STAMP):
        for when in _stated(sources, name, tags):
            yield Claim(when, weight * _RENEWED_STAMP if when == last_edit else weight, is_stamp=True)


def _stated(sources: Sources, name: str, tags: re.Pattern[str]) -> Iterator[date]:
    """What JSON-LD, the first of the meta *tags* and microdata say."""

    def texts() -> Iterator[str | None]:
        yield sources.linked.text(name)
        yield from islice((values[0] for tag, values in sources.page.meta.items() if tags.search(tag)), _MOST_TAGS)
        yield next(map(value_of, sources.microdata(name)), None)

    spoken = declared_language(sources.page)
    return (when for text in texts() if text and (when := read_stamp(text, spoken)))


def _url_claims(sources: Sources) -> Iterator[Claim]:
    path = (sources.page.url or "").partition("?")[0]
    found = _DAY_IN_URL.search(path) or _DAY_FIRST_IN_URL.search(path)
    if (
        found
        and not sources.is_listing
        and (when := read_stamp("-".join(found.groups()), declared_language(sources.page)))
    ):
        yield Claim(when, _URL)


def _near_claims(sources: Sources, spoken: str | None, known: set[date]) -> Iterator[Claim]:
    """A date with two readings can only confirm one that is *known*."""
    factors = dict.fromkeys(_NEAR, 1.0)
    for at in sources.byline_places:
        for readings, role in dates_of(sources.page, at, spoken):
            when = next((each for each in readings if len(readings) == 1 or each in known), None)
            if role not in _NEAR or when is None or (role is Role.BARE and when.year < _FIRST_YEAR_OF_WEB):
                continue
            weight = _NEAR[role] * factors[role]
            if role is Role.BARE and not (sources.page.headline or 0) - 1 <= at <= sources.body_end + 1:
                weight *= _OFF_THE_ARTICLE
            elif known and day_of(when) < min(known):
                weight *= _EARLIER_LINE
            yield Claim(when, weight)
            factors[role] *= _LATER_LINE


def _far_claims(sources: Sources, spoken: str | None) -> list[Claim]:
    """Away from the headline, a date counts only if it is the one such date on the page."""
    blocks = sources.page.blocks
    places = (at for at, block in enumerate(blocks) if _HAS_NUMBER.search(block.text[:_LONGEST_FAR_LINE]))
    lines = [
        line
        for at in islice(places, _MOST_FAR_LINES)
        for line in dates_of(sources.page, at, spoken)
        if not sources.others[at] and (line.role is Role.PUBLISHED or not sources.is_aside(at))
    ]
    for role, weight in _FAR.items():
        found = [reading for line in lines if line.role is role for reading in line.readings]
        if found:
            return [Claim(each, weight) for each in found] if len(set(map(day_of, found))) == 1 else []
    return []
