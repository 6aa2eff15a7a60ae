"""Read dates as people write them in many languages and calendars, and the time stamps that machines write."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from .clocks import CLOCK, time_of

if TYPE_CHECKING:
    from babel import Locale

_ANYWHERE = "en_US", "en_GB", "de", "zh", "ko"  # Their forms are seen on pages in any language.
# Where the same language has other names for the months.
_VARIANTS = {"de": ("de_AT",), "ar": ("ar_SY", "ar_DZ", "ar_MA"), "sr": ("sr_Latn",), "no": ("nb",), "iw": ("he",)}
_SPOKEN_WORDS = (
    "st",
    "nd",
    "rd",
    "th",
    "er",
    "º",
    "°",
    "of",
    "de",
    "del",
    "năm",
    "พ.ศ",
    "ค.ศ",
)  # CLDR's patterns lack these.
_MONTH_WORDS = {"월"}  # CLDR has it in the names of the months, and not in the patterns.
_FIELD = re.compile(r"'[^']*'|([A-Za-z])\1*|[^A-Za-z']+")
_MARKS = r"[\s,،.'’/()-]"
# It keeps each character's place. Direction marks are no part of a date, and Turkish has two kinds of i.
_PLAIN = str.maketrans("\u200e\u200f\u061c\u202a\u202b\u202cİıيك", "      iiیک")
_MAY_HAVE_DATE = re.compile(r"\d{4}|\d[./-] ?\d\d?[./-] ?\d|年")
_IN_NUMBERS = re.compile(
    r"(?<![\d.])(?P<first>\d{4}|\d\d?) ?(?P<mark>[-/.]) {0,2}(?P<second>\d\d?) ?(?P=mark) {0,2}(?P<third>\d{4}|\d\d?)"
    r"(?!\d(?!\d:))"
)
_DAY_AND_MONTH = re.compile(r"(?<![\w./-])([0-3]?\d)[-/]([0-3]?\d)[-/](?:19|20)?\d\d(?![\w/-])")
_IN_ERA = re.compile(r"(?P<era>令和|平成|昭和|民[國国])\s?(?P<y>\d{1,3}|元)\s?年\s?(?P<M>\d\d?)\s?月\s?(?P<d>\d\d?)")
_YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_BEFORE_SHORT_DATE = re.compile(r"(?:^|\W|\b(?:on|am|vom|le|el|il|op|den|dat\w+|stand))\s*$")
_AFTER_SHORT_DATE = re.compile(r"[\w/-]|\.\d")
_MONTHS, _YEAR_DIGITS = 12, 4
_GREGORIAN_YEARS = range(1801, 2100)
_SOLAR_HIJRI_YEARS, _BUDDHIST_YEARS = range(1300, 1480), range(2440, 2640)
_BUDDHIST_OFFSET = -543
_BUDDHIST_2000 = 2000 - _BUDDHIST_OFFSET
_LAST_SHORT_YEAR = 50  # 50 is 2050, and 51 is 1951.

_LONGEST_STAMP = 100
_ISO_DAY = re.compile(r"\d{4}-?\d\d-?\d\d")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
_EPOCH = re.compile(r"(\d{10})(?:\d{3})?")


class Written(NamedTuple):
    """A date in a text. 03/04/2024 has two readings, unless the page says where it is from."""

    readings: list[date]
    start: int
    end: int


class _Habits(NamedTuple):
    language: str
    forms: list[re.Pattern[str]]  # Those with words.
    months: dict[str, int]
    order: str | None  # Of a date in numbers alone, such as "dMy". None where a language has several.


def dates_in(text: str, language: str | None, order: str | None = None) -> Iterator[Written]:
    """*order*, such as "DMY", is how the site writes a date in numbers, whatever its language."""
    if not _MAY_HAVE_DATE.search(text):
        return
    habits, text, end = _habits(language or "en"), _plain(text), 0
    matches = (found for form in (_IN_NUMBERS, *habits.forms) for found in form.finditer(text))
    for found in sorted(matches, key=re.Match.start):
        if found.start() >= end:
            numbers = _in_numbers(found, habits, order) if found.re is _IN_NUMBERS else [_in_words(found, habits)]
            if readings := [day for each in numbers if (day := _day(*each, habits.language))]:
                end = found.end()
                yield Written(readings, *found.span())


def is_day_first(text: str) -> bool | None:
    """What the dates in numbers show, if any of them can be read in only one way, and they all agree."""
    pairs = [(int(first), int(second)) for first, second in _DAY_AND_MONTH.findall(text)]
    orders = {first > _MONTHS for first, second in pairs if min(first, second) <= _MONTHS < max(first, second)}
    return orders.pop() if len(orders) == 1 else None


def swapped(day: date) -> date:
    """With its day as its month, if that can be."""
    return date(day.year, day.day, day.month) if day.day <= _MONTHS else day


def is_plausible(day: date) -> bool:
    """Templates with no date to give fall back on year 1 or the Unix epoch."""
    return day.year in _GREGORIAN_YEARS and not date(1969, 12, 31) <= day <= date(1970, 1, 1)


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_PLAIN).lower()


def _in_words(found: re.Match[str], habits: _Habits) -> tuple[int, int, int]:
    parts = found.groupdict()
    year = (1 if parts["y"] == "元" else int(parts["y"])) + _YEAR_BEFORE_ERA.get(parts.get("era", ""), 0)
    return year, habits.months.get(parts["M"]) or int(parts["M"]), int(parts["d"])


def _in_numbers(found: re.Match[str], habits: _Habits, order: str | None) -> list[tuple[int, int, int]]:
    """The year, month and day that three numbers can be."""
    first, second, third = (int(found[name]) for name in ("first", "second", "third"))
    if len(found["first"]) == _YEAR_DIGITS:
        return [(first, second, third)]
    if len(found["third"]) != _YEAR_DIGITS:
        # After an English word it is a template's own form, whatever the page's language.
        is_year_first = (habits.order or "").startswith("y") and not found.string.endswith("on ", 0, found.start())
        is_year_first = order == "YMD" if order else is_year_first
        if len(found["first" if is_year_first else "third"]) == 1 or not _stands_alone(found):
            return []
        year = first if is_year_first else third
        if habits.language == "th" and year >= _BUDDHIST_2000 % 100:
            year += _BUDDHIST_2000 // 100 * 100
        else:
            year += 2000 if year <= _LAST_SHORT_YEAR else 1900
        if is_year_first:
            return [(year, second, third)]
        third = year
    day_first, month_first = (third, second, first), (third, first, second)
    if order in ("DMY", "MDY") and max(first, second) <= _MONTHS:
        return [day_first if order == "DMY" else month_first]
    if order == "MDY" and second > _MONTHS:
        return [month_first]
    if found["mark"] == "." or first > _MONTHS or first == second:
        return [day_first]
    if second > _MONTHS or habits.order == "Mdy":
        return [month_first]
    return [day_first] if habits.order == "dMy" else [day_first, month_first]


def _stands_alone(found: re.Match[str]) -> bool:
    """Three short numbers are also a version, as in "Python 3.11.12", or a part of a path."""
    before = found.string[: found.start()]
    is_joined = before.endswith(("/", "-")) or before[-1:].isalnum()
    is_joined = is_joined or _AFTER_SHORT_DATE.match(found.string, found.end()) is not None
    return not is_joined and _BEFORE_SHORT_DATE.search(before.rstrip()) is not None


def _day(year: int, month: int, day: int, language: str) -> date | None:
    try:
        if year in _SOLAR_HIJRI_YEARS and language == "fa":
            import jdatetime

            found: date = jdatetime.date(year, month, day).togregorian()
        else:
            is_buddhist = year in _BUDDHIST_YEARS and language in ("th", "lo", "km")
            found = date(year + _BUDDHIST_OFFSET if is_buddhist else year, month, day)
    except ValueError:
        return None
    return found if is_plausible(found) else None


@lru_cache(maxsize=256)
def _habits(tag: str) -> _Habits:
    language = tag.partition("-")[0]
    # CLDR's plain English is American, and that of most other places is "en_001".
    own = _locales(tag.replace("-", "_"), "en_001" if language == "en" else language, *_VARIANTS.get(language, ()))
    months = _month_names([*_locales("en_GB", "en", "vi"), *reversed(own)])
    if language == "fa":
        import jdatetime

        months |= {_plain(name): number for number, name in enumerate(jdatetime.date.j_months_fa, 1)}
    patterns = [each.pattern for locale in (*own, *_locales(*_ANYWHERE)) for each in locale.date_formats.values()]
    # English is written in both orders, so only a country settles it.
    order = _fields_of(own[0].date_formats["short"].pattern) if own and tag != "en" else None
    return _Habits(language, [_IN_ERA, *_forms(patterns, months)], months, order)


def _locales(*names: str) -> list[Locale]:
    from babel import Locale
    from babel.localedata import exists

    return [Locale.parse(name) for name in dict.fromkeys(names) if exists(name)]


def _month_names(locales: list[Locale]) -> dict[str, int]:
    return {
        _plain(name).rstrip("."): number
        for locale in locales
        for context in ("stand-alone", "format")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
        if not name[0].isdigit()
    }


def _fields_of(pattern: str) -> str:
    return "".join(found[1] for found in _FIELD.finditer(pattern) if found[1] in ("y", "M", "d"))


def _forms(patterns: list[str], months: dict[str, int]) -> Iterator[re.Pattern[str]]:
    """A form for each order of the fields. Between them may stand marks, and any word that some pattern has."""
    literals = (found[0] for pattern in patterns for found in _FIELD.finditer(pattern) if not found[1])
    words = {word for literal in literals for word in re.split(_MARKS, _plain(literal)) if word} | _MONTH_WORDS
    word = f"(?:{_any_of({*words, *_SPOKEN_WORDS})})"
    gap = f"{_MARKS}{{0,3}}(?:{word}{_MARKS}{{0,3}}){{0,3}}"
    fields = {
        "y": r"(?<!\d)(?P<y>\d{4})(?!\d(?!\d:))",
        "M": rf"(?P<M>{_any_of(set(months))})(?!(?!{word})[a-z]|(?<=\d)\d)",
        "d": r"(?<![\d:])(?P<d>\d\d?)(?!\d(?!\d:)|:\d)",
    }
    for order in sorted(set(map(_fields_of, patterns))):
        start = r"(?<![a-z])" if order.startswith("M") else ""
        yield re.compile(start + gap.join(fields[each] for each in order))
    # In East Asia the months have numbers, and the words stand after the fields.
    yield re.compile(rf"{fields['y']} ?{word} ?(?P<M>\d\d?) ?{word} ?{fields['d']}")
    yield re.compile(rf"(?<![a-z]){fields['M']} +{fields['d']} \d\d:\d\d:\d\d (?:\S{{2,5}} )?{fields['y']}")  # As in C.
    yield re.compile(rf"{fields['y']} (?P<M>\d\d) ?/ ?{fields['d']}(?!/)")  # As on the leaf of a calendar.


def _any_of(words: set[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def read_stamp(text: str, language: str | None, order: str | None = None) -> date | None:
    """A date, or a datetime, from a field that holds nothing else."""
    readings = stamp_readings(text, language, order)
    return readings[0] if len(readings) == 1 else None


def stamp_readings(text: str, language: str | None, order: str | None = None) -> list[date]:
    """Of two, the first has the day first."""
    text = text.strip()[:_LONGEST_STAMP]
    try:
        when = _in_standard_form(text)
    except ValueError:
        when = None
    return [when] if when and is_plausible(day_of(when)) else _in_free_form(text, language, order)


def day_of(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when


def _in_standard_form(text: str) -> date:
    if _ISO_DAY.fullmatch(text):
        return date.fromisoformat(text)
    if compact := _COMPACT.fullmatch(text):
        return datetime.fromisoformat("T".join(compact.groups()))
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    return datetime.fromisoformat(text).replace(microsecond=0)


def _in_free_form(text: str, language: str | None, order: str | None) -> list[date]:
    clock = CLOCK.search(text)
    if clock:  # It may stand between the day and the year.
        text = f"{text[: clock.start()].rstrip()} {text[clock.end() :].lstrip()}"
    days = next((written.readings for written in dates_in(text, language, order)), [])
    try:
        return [datetime.combine(day, time_of(clock)) for day in days] if clock else days
    except ValueError:
        return days
