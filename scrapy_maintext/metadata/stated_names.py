"""The names in a text that the user has said is a byline. Knowing that, it can be cut more boldly than a guess."""

from __future__ import annotations

import re

from ..structure.cues import as_name
from ..text.dates import dates_in
from ..text.names import BY, han_names_in, names_in

# Too common in running text to be looked for on a whole page.
_OTHER_LEAD = re.compile(
    r"\b(?:(?:inviato|scritto|pubblicato|postato) da|przez|írta|napsal|kirjoittanut|بقلم|كتبه|نوشته|מאת)\s+"
    r"|(?:投稿者|執筆者|작성자|글쓴이)\s?[:：]?\s?",
    re.IGNORECASE,
)
_ENDS_IN_NAME = re.compile(r"(?:^|[|,;] )[A-ZÀ-Þ]\w+ $")
_NUMBERS = re.compile(r"(?<!\S)\d+(?:[./:-]\d+)+")  # A short date, or a time.
_NEXT_FACT = re.compile(
    r"""\ (?:\||\w+:\ )  # After a bar, or with a label of its own.
    | (?<=\w)\ (?:dans|dnia|tarafından|tarihinde|기자)\b
    | (?<=\w)\ (?:em|en|il|el|le|op|den|w)\ (?:\w+\.?,?\ )?\|  # Before a date, which may have its weekday.""",
    re.VERBOSE,
)
_ONE_NAME = re.compile(r"[^\W\d]+, [^\W\d]+(?: \w\.)*|[A-Z]\w+ (?:in|on|at|for|from) [A-Z]\w+")  # As "Marsh, Ida".
_HANDLE = re.compile(r"\w+")


def is_one_name(text: str) -> bool:
    """Whether the text of a link or of a tag is a name that would be cut in two, were it a byline."""
    return _ONE_NAME.fullmatch(text) is not None


def names_in_byline(text: str, language: str | None) -> list[str]:
    if names := han_names_in(text):
        return names
    lead = _lead_in(text)
    rest = _without_dates(text[lead.end() :].lstrip(";| ") if lead else text, language)
    if lead:
        return names_in(f"By {_before_next_fact(rest)}")
    first = _before_next_fact(rest.lstrip(" |"))
    return (
        names_in(rest if rest.lstrip(" |").startswith(f"{first} |") else first)
        or names_in(rest)
        or list(filter(None, [text if _HANDLE.fullmatch(text) else as_name(rest)]))
    )


def _lead_in(text: str) -> re.Match[str] | None:
    lead = BY.search(text)
    # In "Ida von Marsh" and "van Gogh" it is a part of the name, and in "Geschrieben von Ida Marsh" it is not.
    if lead and lead["particle"]:
        after = text[lead.end() :]
        is_surname = " " not in "".join(names_in(after)[:1])
        if (is_surname and _ENDS_IN_NAME.search(text, 0, lead.start())) or (not lead.start() and " " not in after):
            return None
    return lead or _OTHER_LEAD.search(text)


def _without_dates(text: str, language: str | None) -> str:
    for written in reversed(list(dates_in(text, language))):
        text = f"{text[: written.start].rstrip()} | {text[written.end :]}"
    return " ".join(_NUMBERS.sub(" | ", text).split())


def _before_next_fact(text: str) -> str:
    return _NEXT_FACT.split(text, maxsplit=1)[0]
