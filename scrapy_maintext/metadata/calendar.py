"""Read dates as machines and people write them."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import lru_cache

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NAME = r"(?P<name>[^\W\d][^\s\d.,/|·•:-]{1,13})\.?"
_DAY = r"(?P<day>\d\d?)"
_FORMS = [
    re.compile(rf"(?<![\d.]){form}(?!\d(?!\d:))")
    for form in (
        rf"{_YEAR}\s?[-/.年년]\s?(?P<month>\d\d?)\s?[-/.月월]\s?{_DAY}",
        rf"{_DAY}(?:st|nd|rd|th|er|[.º°])?[\s-]?(?:(?:de|of) )?{_NAME}[,\s-]+(?:del? )?{_YEAR}",
        rf"\b{_NAME} {_DAY}(?:st|nd|rd|th)?(?:\s?,\s?|\s){_YEAR}",
        rf"{_DAY}(?P<mark>[-/.]) ?(?P<month>\d\d?)[-/.] ?{_YEAR}",
    )
]
_HAS_YEAR = re.compile(r"19\d\d|20\d\d")
_ISO_DAY = re.compile(r"\d{4}-?\d\d-?\d\d")
_HAS_TIME = re.compile(r"\d:\d\d")
_ZONES = {
    name: hours * 3600
    for names, hours in {
        "EDT": -4,
        "EST CDT": -5,
        "MDT": -6,
        "MST PDT": -7,
        "PST": -8,
        "CET": 1,
        "CEST": 2,
        "JST KST": 9,
    }.items()
    for name in names.split()
}


def read_stamp(text: str, language: str | None) -> date | None:
    """A date, or a datetime, from a field that holds nothing else."""
    text = text.strip()[:100]
    try:
        if _ISO_DAY.fullmatch(text):
            return _plausible(date.fromisoformat(text))
        if text.isdigit() and len(text) in (10, 13):
            return _plausible(datetime.fromtimestamp(int(text[:10]), UTC))
        return _plausible(datetime.fromisoformat(text).replace(microsecond=0))
    except ValueError:
        day = next((found for found, _ in dates_in(text, language)), None)
    if _HAS_TIME.search(text) and (day or re.search(r"[A-Z][a-z]{2} \d\d .* \d{4}", text)):
        from dateutil import parser

        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # An unknown zone name leaves the time without a zone.
                stamp = parser.parse(text, tzinfos=_ZONES).replace(microsecond=0)
            stamp.utcoffset()
        except (ValueError, OverflowError):
            return day
        return _plausible(stamp) if day in (None, stamp.date()) else day
    return day


def dates_in(text: str, language: str | None) -> Iterator[tuple[date, int]]:
    """The whole dates in *text*, each with its position."""
    if not _HAS_YEAR.search(text):
        return
    for found in sorted((found for form in _FORMS for found in form.finditer(text)), key=re.Match.start):
        parts = found.groupdict()
        day = int(parts["day"])
        month = _month(parts["name"].casefold(), language) if "name" in parts else int(parts["month"])
        if parts.get("mark") in ("/", "-") and month:
            if month > 12 or (day <= 12 and language == "en-US"):
                day, month = month, day
            elif day <= 12 and day != month and language in (None, "en"):
                continue  # 03/04/2024 is March or April, and the page does not say where it is from.
        try:
            if month and (when := _plausible(date(int(parts["year"]), month, day))):
                yield when, found.start()
        except ValueError:
            continue


def day_of(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when


def _plausible(when: date) -> date | None:
    """Templates with no date to give fall back on year 1 or the Unix epoch."""
    return when if 1800 < when.year < 2100 and not date(1969, 12, 31) <= day_of(when) <= date(1970, 1, 1) else None


def _month(name: str, language: str | None) -> int | None:
    return _months((language or "en").partition("-")[0]).get(name) or _months("en").get(
        name.replace("sept", "sep", len(name) == 4)
    )


@lru_cache(maxsize=256)
def _months(language: str) -> dict[str, int]:
    from babel import Locale, UnknownLocaleError

    try:
        contexts = Locale.parse(language).months
    except (UnknownLocaleError, ValueError):
        return {}
    return {
        spelling: number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in contexts[context][width].items()
        for spelling in (name.casefold().rstrip(".").split()[-1],)
    }
