"""Read the time stamps that machines write."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, time, timedelta, timezone

from .calendar import dates_in, is_plausible

_LONGEST_STAMP = 100
_ISO_DAY = re.compile(r"\d{4}-?\d\d-?\d\d")
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})")
_EPOCH = re.compile(r"(\d{10})(?:\d{3})?")
_TIME = re.compile(
    r"""T?(?<![\d:+-])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?
    (?:\s?(?P<half>[AaPp])\.?[Mm]\b\.?)?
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


def read_stamp(text: str, language: str | None) -> date | None:
    """A date, or a datetime, from a field that holds nothing else."""
    text = text.strip()[:_LONGEST_STAMP]
    try:
        when = _in_standard_form(text)
    except ValueError:
        when = None
    return when if when and is_plausible(day_of(when)) else _in_free_form(text, language)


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


def _in_free_form(text: str, language: str | None) -> date | None:
    clock = _TIME.search(text)
    if clock:  # It may stand between the day and the year.
        text = f"{text[: clock.start()].rstrip()} {text[clock.end() :].lstrip()}"
    written = next(dates_in(text, language), None)
    if written is None or len(written.readings) > 1:
        return None
    try:
        return datetime.combine(written.readings[0], _time_of(clock)) if clock else written.readings[0]
    except ValueError:
        return written.readings[0]


def _time_of(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % _HALF_DAY + (_HALF_DAY if clock["half"] in "Pp" else 0)
    zone = None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    elif clock["zone"] in _ZONES:
        zone = timezone(timedelta(hours=_ZONES[clock["zone"]]))
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), tzinfo=zone)
