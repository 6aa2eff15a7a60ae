"""Read dates as people write them, in any language and in several calendars."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

_YEAR = r"(?P<year>\d{4})"
_NAME = r"(?P<name>[^\W\d][^\s\d,/|·•:-]{1,13}?)\.?"
_MONTH, _DAY = r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_ORDINAL = r"(?:st|nd|rd|th|er|[.º°])?"
_FORMS = [
    re.compile(rf"(?<![\d.]){form}(?!\d(?!\d:))")
    for form in (
        rf"{_YEAR}\s?[-/.年년 ]\s?{_MONTH}\s?[-/.月월]\s?{_DAY}",
        rf"{_DAY}{_ORDINAL}[\s-]?(?:(?:de|of) )?{_NAME}[,،\s-]+(?:del? |พ\.ศ\. ?)?{_YEAR}",
        rf"\b{_NAME} {_DAY}{_ORDINAL}(?:\s?,\s?|\s){_YEAR}",
        rf"{_YEAR}(?:\.| m\.|\. gada) (?:{_NAME} ){_DAY}\b",
        rf"{_DAY} [Tt]háng {_MONTH},? (?:năm )?{_YEAR}",
        rf"{_DAY}(?P<mark>[-/.]) ?{_MONTH}(?P=mark) ?{_YEAR}",
        rf"(?<![\w/-]){_DAY}(?P<mark>[/.]){_MONTH}(?P=mark)(?P<short>(?P<year>\d\d))(?![\w/-]|\.\d)",
        rf"(?P<era>令和|平成|昭和|民[國国])\s?(?P<year>\d{{1,3}}|元)\s?年\s?{_MONTH}\s?月\s?{_DAY}",
    )
]
_MAY_HAVE_DATE = re.compile(r"\d{4}|\d[./]\d\d?[./]\d\d|年")
_BEFORE_SHORT_DATE = re.compile(r"(?:^|\W|\b(?:on|am|vom|le|el|il|op|den|dat\w+|stand))\s*$", re.IGNORECASE)
_MONTHS = 12
_GREGORIAN_YEARS = range(1801, 2100)
_SOLAR_HIJRI_YEARS, _BUDDHIST_YEARS = range(1300, 1480), range(2440, 2640)
_BUDDHIST_OFFSET, _MINGUO_OFFSET = -543, 1911
_LAST_SHORT_YEAR = 50  # 50 is 2050, and 51 is 1951.
_ARABIC_AS_PERSIAN = str.maketrans("يك", "یک")
# Where the same language has other names for the months.
_VARIANTS = {"de": ("de_AT",), "ar": ("ar_SY", "ar_DZ", "ar_MA"), "en": ("en_GB",), "sr": ("sr_Latn",)}


class Written(NamedTuple):
    """A date in a text. 03/04/2024 has two readings, unless the page says where it is from."""

    readings: list[date]
    start: int
    end: int


def dates_in(text: str, language: str | None) -> Iterator[Written]:
    if not _MAY_HAVE_DATE.search(text):
        return
    end = 0
    for found in sorted((found for form in _FORMS for found in form.finditer(text)), key=re.Match.start):
        if found.start() >= end and (readings := _readings(found, language)):
            end = found.end()
            yield Written(readings, *found.span())


def is_plausible(day: date) -> bool:
    """Templates with no date to give fall back on year 1 or the Unix epoch."""
    return day.year in _GREGORIAN_YEARS and not date(1969, 12, 31) <= day <= date(1970, 1, 1)


def _readings(found: re.Match[str], language: str | None) -> list[date]:
    parts, primary = found.groupdict(), (language or "en").partition("-")[0]
    year, day = 1 if parts["year"] == "元" else int(parts["year"]), int(parts["day"])
    if "era" in parts:
        year += _era_offset(parts["era"])
    elif parts.get("short"):
        if not _BEFORE_SHORT_DATE.search(found.string[: found.start()].rstrip()):  # As in "Python 3.11.12".
            return []
        year += 2000 if year <= _LAST_SHORT_YEAR else 1900
    if "name" in parts:
        name = parts["name"].casefold()
        if year in _SOLAR_HIJRI_YEARS:
            return _solar_hijri(year, name, day)
        orders = [(_months(primary).get(name) or _months("en").get(name, 0), day)]
    else:
        orders = _orders(day, int(parts["month"]), parts.get("mark", "."), language)
    if year in _SOLAR_HIJRI_YEARS and primary == "fa":
        return _solar_hijri(year, *orders[0])
    if year in _BUDDHIST_YEARS and primary in ("th", "lo", "km"):
        year += _BUDDHIST_OFFSET
    try:
        return list(filter(is_plausible, [date(year, month, day) for month, day in orders]))
    except ValueError:
        return []


def _orders(first: int, second: int, mark: str, language: str | None) -> list[tuple[int, int]]:
    """The month and day that two numbers can be. The day comes first, except in the United States."""
    if mark == "." or first > _MONTHS or first == second:
        return [(second, first)]
    if second > _MONTHS or language == "en-US":
        return [(first, second)]
    return [(second, first), (first, second)] if language in (None, "en") else [(second, first)]


def _solar_hijri(year: int, month: int | str, day: int) -> list[date]:
    import jdatetime

    try:
        if isinstance(month, str):
            month = jdatetime.date.j_months_fa.index(month.translate(_ARABIC_AS_PERSIAN)) + 1
        return [jdatetime.date(year, month, day).togregorian()]
    except ValueError:
        return []


def _era_offset(name: str) -> int:
    if name.startswith("民"):
        return _MINGUO_OFFSET
    from japanera import ERA_DATA_GENERAL

    return int(next(era.since.year for era in ERA_DATA_GENERAL if era.kanji == name)) - 1


@lru_cache(maxsize=256)
def _months(language: str) -> dict[str, int]:
    from babel import Locale, UnknownLocaleError

    try:
        locales = [Locale.parse(each) for each in (*_VARIANTS.get(language, ()), language)]
    except (UnknownLocaleError, ValueError):
        return {}
    return {
        name.casefold().split()[-1].rstrip("."): number
        for locale in locales
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
        if locale.language != "ar" or " " not in name  # Two Levantine months end in the same word.
    }
