"""The data that a page's scripts hold for an application to start from. Nothing is run."""

from __future__ import annotations

import json
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder(strict=False)
_OPENS_AS_JSON = re.compile(r'\s*+\[*+\s*+(?:\{\s*+"|(?<=\[)")')
_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')|(?P<word>!?[\w$.]++)|\\.|[][{}:,;]""", re.DOTALL
)
_CONSTANTS = {"true": True, "!0": True, "false": False, "!1": False}
FLIGHT = "self.__next_f.push("
_FLIGHT_ROW = re.compile(rb"([\da-f]*):(?:([TAOobUSsLlGgMmV])([\da-f]{1,8}),)?")
_FLIGHT_REFERENCE = re.compile(r"\$[L@]?([\da-f]+)(:.*)?")
_MOST_TRIES = 5  # Each that fails may have read the whole script.
_MOST_WRAPPERS = 10
_PROPS = 3  # The place of a React element's properties.


def is_too_large(source: str, most_values: int) -> bool:
    """Each value takes a hundred times the room in memory that it takes in the source."""
    return len(source) > most_values and source.count(",") + source.count("[") + source.count(":") > most_values


def state_in(scripts: Iterable[str]) -> list[Any]:
    """Lists and objects. One may be a part of several others, and even of itself."""
    found: list[Any] = []
    flight: list[bytes] = []
    for script in scripts:
        if FLIGHT in script:
            parts = (_json_in(each) for each in script.split(FLIGHT)[1:])
            flight += map(_flight_chunk, parts)
        else:
            found += [data] if (data := unpacked(script)) else _literals(script)
    return found + _flight_rows(b"".join(flight))


def _flight_chunk(pushed: Any) -> bytes:
    """Next.js marks text with 1, and sends what is no text in base64, marked with 3."""
    match pushed:
        case [1, str(text)]:
            return text.encode(errors="replace")
        case [3, str(encoded)]:
            with suppress(ValueError):
                return b64decode(encoded)
    return b""


def unpacked(text: str) -> Any:
    """The data in a string that is JSON, as a cached response is."""
    data = _json_in(text) if _OPENS_AS_JSON.match(text) else None
    return _unflattened(data) if isinstance(data, list) and _is_flat(data) else data


def _json_in(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text.lstrip())[0]
    return None


def _is_flat(values: list[Any]) -> bool:
    """Nuxt and Remix send one list, in which each object has the places of its values."""
    places = [place for each in map(_as_json, values) if isinstance(each, dict) for place in each.values()]
    return bool(places) and all(type(place) is int and place < len(values) for place in places)


def _unflattened(values: list[Any]) -> Any:
    def at(place: Any, depth: int = 0) -> Any:
        value = values[place] if type(place) is int and 0 <= place < len(values) and depth < _MOST_WRAPPERS else None
        return at(value.place, depth + 1) if isinstance(value, _Wrapper) else value

    values = list(map(_as_json, values))
    for value in values:
        if isinstance(value, list):
            value[:] = map(at, value)
        elif isinstance(value, dict):
            for key, place in list(value.items()):
                name = at(int(key[1:])) if re.fullmatch(r"_[0-9]{1,9}", key) else key
                del value[key]
                value[name if isinstance(name, str) else key] = at(place)
    return at(0)


class _Wrapper(NamedTuple):
    """Such as Vue's `Ref`. It stands for the value at another place."""

    place: int


def _as_json(value: Any) -> Any:
    """A type that JSON lacks is a list that starts with the type's name: devalue's word, or turbo-stream's letter."""
    match value:
        case ["null", *pairs]:
            return {key: place for key, place in zip(pairs[::2], pairs[1::2], strict=False) if isinstance(key, str)}
        case ["Map" | "M", *pairs]:
            return {f"_{key}": place for key, place in zip(pairs[::2], pairs[1::2], strict=False)}
        case ["Set" | "S", *places]:
            return places
        case ["N", dict(places)]:
            return places
        case [str(), int(place), *_]:
            return _Wrapper(place)
        case [str(), *rest]:  # A date or an address, as it is written.
            return rest[0] if rest and isinstance(rest[0], str) else None
    return value


def _literals(script: str) -> list[Any]:
    """The literals in JavaScript, with None for whatever would have to be run.

    They stand amid code, and hold calls and variables, so a parser of JSON5 refuses them.
    """
    found: list[Any] = []
    opened: list[Any] = [found]
    key = last = None
    at, tries = 0, _MOST_TRIES
    while token := _TOKEN.search(script, at):
        at = token.end()
        # Most state is plain JSON within a line of code, and a library reads that ten times as fast.
        if tries and len(opened) == 1 and script.startswith('{"', token.start()):
            try:
                value, at = _DECODER.raw_decode(script, token.start())
                found.append(value)
                continue
            except (ValueError, RecursionError):
                tries -= 1
        text = token[0]
        if text in ("}", "]"):
            del opened[max(len(opened) - 1, 1) :]
        if text in ("{", "[") or token.lastgroup:
            value = _value_of(token)
            if key is not None and isinstance(opened[-1], dict):
                opened[-1][key] = value
            elif value is not None:
                (opened[-1] if isinstance(opened[-1], list) else found).append(value)
            if text in ("{", "["):
                opened.append(value)
            last = value if isinstance(value, str) else text
        # In `published: new Date("...")`, the key waits for the string.
        key = last if text == ":" else key if token["word"] and text not in _CONSTANTS else None
    return found


def _value_of(token: re.Match[str]) -> Any:
    if token["word"]:
        return int(token[0]) if re.fullmatch(r"[0-9]{1,15}", token[0]) else _CONSTANTS.get(token[0])
    if not token["string"]:
        return {} if token[0] == "{" else []
    if "\\" not in token[0]:
        return token[0][1:-1]
    import pyjson5

    with suppress(pyjson5.Json5Exception):
        return pyjson5.decode(token[0])
    return None


def _flight_rows(stream: bytes) -> list[Any]:
    """Next.js streams rows of JSON, and texts of a stated length, which refer to each other by their ids."""
    rows: dict[str, Any] = {}
    at = 0
    while row := _FLIGHT_ROW.match(stream, at):
        name, start = row[1].decode(), row.end()
        if row[2]:  # A text, or an array of numbers.
            at = start + int(row[3], 16)
            rows[name] = stream[start:at].decode(errors="replace") if row[2] == b"T" else None
        else:
            at = stream.find(b"\n", start) + 1 or len(stream)
            rows[name] = _json_in(stream[start:at].decode(errors="replace"))
    for holder in list(_holders(list(rows.values()))):
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(value, str) and value.startswith("$") and len(value) > 1:
                holder[key] = _referred(value, rows)
    return list(rows.values())


def _holders(value: Any) -> Iterator[Any]:
    pending = [value]
    while pending:
        yield (holder := pending.pop())
        inner = holder.values() if isinstance(holder, dict) else holder
        pending += [each for each in inner if isinstance(each, dict | list)]


def _referred(text: str, rows: dict[str, Any]) -> Any:
    if not (reference := _FLIGHT_REFERENCE.fullmatch(text)):
        return {"$$": text[1:], "$D": text[2:]}.get(text[:2])  # A dollar sign, or a date.
    value: Any = rows.get(reference[1])
    for step in (reference[2] or "").split(":")[1:]:
        try:
            value = value[step] if isinstance(value, dict) else value[_PROPS if step == "props" else int(step)]
        except (LookupError, TypeError, ValueError):
            return None
    return value
