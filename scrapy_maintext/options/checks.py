"""Checks of a value from a user. Each returns the value in its proper type, or says what it must be.

Strings count as numbers, switches and mappings too, because the command line gives nothing else.
"""

from __future__ import annotations

import difflib
import json
import math
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import MISSING, Field, field
from typing import Any, Literal, TypeAlias

from ..decoding import known_encoding
from ..errors import OptionError

Check: TypeAlias = Callable[[str, Any], Any]  # Takes the option's name and its value.

_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8})*")
OR_NONE = "false"  # After selectors: where they find nothing, there is no value. As CSS it selects nothing.
_SWITCHES = {"1": True, "true": True, "0": False, "false": False}


def option(check: Check, default: Any = MISSING) -> Any:
    """A dataclass field that a user may set."""
    return field(default=default, metadata={"check": check})


def checked(option: Field[Any], value: Any) -> Any:
    return option.metadata["check"](option.name, value)


def number(low: float, high: float = math.inf, *, whole: bool = False) -> Check:
    kind = "a whole number" if whole else "a number"
    bounds = f"of {low} or more" if high == math.inf else f"from {low} to {high}"

    def check(name: str, value: Any) -> float:
        try:
            found = float(value)
        except (TypeError, ValueError, OverflowError):
            found = math.nan
        if isinstance(value, bool) or not low <= found <= high or (whole and not found.is_integer()):
            raise OptionError(f"{name} must be {kind} {bounds}, not {value!r}")
        return int(found) if whole else found

    return check


def whole_number(low: int, high: float = math.inf) -> Check:
    return number(low, high, whole=True)


def switch(name: str, value: Any) -> bool:
    if (spelling := str(value).lower()) not in _SWITCHES:
        raise OptionError(f"{name} must be True or False, not {value!r}")
    return _SWITCHES[spelling]


def string(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise OptionError(f"{name} must be a string, not {value!r}")
    return str(value)


def selectors(name: str, value: Any) -> tuple[str, ...]:
    listed = (value,) if isinstance(value, str) else value
    if not isinstance(listed, list | tuple) or not all(isinstance(each, str) for each in listed):
        raise OptionError(f"{name} must be a selector or a list of selectors, not {value!r}")
    return tuple(listed)


def selectors_or_false(name: str, value: Any) -> tuple[str, ...] | Literal[False]:
    if value is True:
        raise OptionError(f"{name} must be a selector, a list of selectors or False, not True")
    *first, last = value if isinstance(value, list | tuple) and value else [value]
    if _SWITCHES.get(str(last).strip().lower()) is False:
        return (*selectors(name, first), OR_NONE) if first else False
    return selectors(name, value)


def one_of(known: tuple[str, ...]) -> Check:
    by_spelling = {each.lower(): each for each in known}

    def check(name: str, value: Any) -> str:
        if (spelling := str(value).strip().lower()) not in by_spelling:
            raise OptionError(f"{name} must be one of {', '.join(known)}, not {value!r}")
        return by_spelling[spelling]

    return check


def some_of(known: tuple[str, ...]) -> Check:
    def check(name: str, value: Any) -> tuple[str, ...]:
        value = from_json(name, value)
        given = value.split(",") if isinstance(value, str) else value
        if not isinstance(given, list | tuple | set | frozenset) or not given:
            raise OptionError(f"{name} must be one or more of {', '.join(known)}, not {value!r}")
        chosen = {str(each).strip().lower() for each in given}
        if unknown := sorted(chosen - set(known)):
            raise OptionError(f"{name} has {unknown[0]!r}, which is none of {', '.join(known)}")
        return tuple(each for each in known if each in chosen)

    return check


def languages(name: str, value: Any) -> tuple[str, ...]:
    value = from_json(name, value)
    given = value.split(",") if isinstance(value, str) else value
    is_listed = isinstance(given, list | tuple | set | frozenset)
    tags = sorted({str(each).strip().lower().replace("_", "-") for each in given} - {""}) if is_listed else []
    if not is_listed or not all(map(_LANGUAGE_TAG.fullmatch, tags)):
        raise OptionError(f"{name} must be language tags such as 'en' or 'pt-BR', not {value!r}")
    return tuple(tags)


def encoding(name: str, value: Any) -> str:
    if not known_encoding(string(name, value)):
        raise OptionError(f"unknown encoding {value!r}")
    return str(value)


def from_json(name: str, value: Any) -> Any:
    """The mapping or list that a string spells. Any other value is returned as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith(("{", "["))):
        return value
    try:
        return json.loads(value)
    except ValueError as error:
        hint = "; JSON writes false, true and null" if re.search(r"\b(?:False|True|None)\b", value) else ""
        raise OptionError(f"{name} is not valid JSON: {error}{hint}") from None


def did_you_mean(name: object, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(name), known, n=1)
    return f"; did you mean {close[0]!r}?" if close else ""
