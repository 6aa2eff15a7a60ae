"""Cut the dates out of a line, each with its weekday, its time of day and the small words that lead up to them."""

from __future__ import annotations

import re
from functools import lru_cache

from .clocks import CLOCK
from .dates import dates_in

_BEFORE_DAY = "on", "at", "am", "vom", "le", "el", "il", "op", "em", "den"
_BEFORE_TIME = "at", "um", "à", "a las?", "alle", "om", "às", "kl.", "@"
_LEAD_OF_TIME = re.compile(rf"[\s,-]*(?:(?:{'|'.join(_BEFORE_TIME)}) )?")
_UNIT_OF_TIME = re.compile(r"\s*(?:Uhr\b)?")


def parts_beside_dates(line: str, language: str | None) -> list[str]:
    """Of "On Monday, 3 May 2021 at 10:15, Ida wrote" there remain "" and ", Ida wrote"."""
    parts, start = [], 0
    for written in dates_in(line, language):
        lead = _lead_of_day((language or "en").partition("-")[0])
        parts.append(lead.sub("", line[start : written.start], count=1))
        start = _end_of_time(line, written.end)
    return [*parts, line[start:]]


def _end_of_time(line: str, end_of_day: int) -> int:
    clock = CLOCK.match(line, _skip(_LEAD_OF_TIME, line, end_of_day))
    return _skip(_UNIT_OF_TIME, line, clock.end()) if clock else end_of_day


def _skip(pattern: re.Pattern[str], line: str, start: int) -> int:
    found = pattern.match(line, start)
    return found.end() if found else start


@lru_cache(maxsize=256)
def _lead_of_day(language: str) -> re.Pattern[str]:
    from babel import Locale
    from babel.localedata import exists

    weekdays = {
        re.escape(name.rstrip("."))
        for locale in filter(exists, (language, "en"))
        for width in ("abbreviated", "wide")
        for name in Locale.parse(locale).days["format"][width].values()
    }
    return re.compile(rf"(?:\b(?:{'|'.join(_BEFORE_DAY)}) )?(?:\b(?:{'|'.join(weekdays)})\.?,? )?$", re.IGNORECASE)
