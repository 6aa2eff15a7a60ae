"""Read a time of day."""

from __future__ import annotations

import re
from datetime import time, timedelta, timezone
from functools import lru_cache

CLOCK = re.compile(
    r"""T?(?<![\d:+-])(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?!\d)
    (?:\s?(?P<half>[AaPp])\.?\s?[Mm]\b\.?)?
    \s?(?P<zone>Z|[A-Z]{2,4}(?![a-z]))?
    \s?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?""",
    re.VERBOSE,
)
# Hours from UTC. A name that several zones share, such as CST, IST or BST, gives a time with no zone.
_ZONES = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
    "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip
_HALF_DAY = 12
_ANYWHERE = "zh", "ja", "ko"  # Their words are in scripts of their own, so they are read on any page.


def times_in(line: str, language: str | None) -> list[time]:
    """Those in a line that a person reads. There are none if one of them cannot be."""
    halves = _halves_of_day((language or "en").partition("-")[0])
    try:
        return [_shown_time(clock, halves) for clock in CLOCK.finditer(line)]
    except ValueError:
        return []


def _shown_time(clock: re.Match[str], halves: dict[str, str]) -> time:
    before, after = clock.string[: clock.start()].rstrip().lower(), clock.string[clock.end() :].lower().split()[:1]
    after = [clock["zone"].lower()] if clock["zone"] else after  # Vietnamese has "CH".
    half = next((half for word, half in halves.items() if _ends_with(before, word) or [word] == after), None)
    is_offset = clock["zone"] in _ZONES or clock["minutes"]  # Otherwise "+1" may be a count of votes.
    found = time_of(clock, half)
    return found if is_offset else found.replace(tzinfo=None)


def _ends_with(text: str, word: str) -> bool:
    """A short word in Latin letters, such as the German "am", means other things before a time."""
    return not (word.isascii() and word.isalpha()) and text.endswith(word)


def time_of(clock: re.Match[str], half: str | None = None) -> time:
    hour = int(clock["hour"])
    if (half := clock["half"] or half) and hour <= _HALF_DAY:
        hour = hour % _HALF_DAY + (_HALF_DAY if half in "Pp" else 0)
    zone = None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    elif clock["zone"] in _ZONES:
        zone = timezone(timedelta(hours=_ZONES[clock["zone"]]))
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), tzinfo=zone)


@lru_cache(maxsize=256)
def _halves_of_day(language: str) -> dict[str, str]:
    """The language's words for before and after noon, each with "a" or "p"."""
    from babel import Locale
    from babel.localedata import exists

    periods = (
        Locale.parse(each).day_periods["format"]["abbreviated"] for each in (language, *_ANYWHERE) if exists(each)
    )
    return {names[half].lower(): half[0] for names in periods for half in ("am", "pm") if half in names}
