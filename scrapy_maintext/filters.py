"""Which articles a user wants. A crawl and the commands decide that alike."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Any

from .body.fingerprint import fingerprint_of
from .options import KINDS, Options

_SHORT_BODY = 1_000  # Characters. Different articles may show the same notice or teaser, so the title counts too.


class Unwanted(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason  # As the stats name it.

    @classmethod
    def duplicate(cls) -> Unwanted:
        return cls("duplicate", "an earlier item has the same body")


def needed_to_judge(options: Options, drops_duplicates: bool) -> list[str]:
    """The attributes that the functions below read."""
    needs = {
        "kind": options.kinds != KINDS,
        "language": options.languages,
        "confidence": options.min_confidence,
        "title": drops_duplicates,
    }
    return [name for name, is_needed in needs.items() if is_needed]


def check_wanted(values: Mapping[str, Any], options: Options) -> None:
    if unwanted := why_unwanted(values, options):
        raise unwanted


def why_unwanted(values: Mapping[str, Any], options: Options, since: date | None = None) -> Unwanted | None:
    """A page that failed has no kind, and so is not refused for one. Nor is one with no date too old."""
    if (kind := values.get("kind")) and kind not in options.kinds:
        return Unwanted("kind", f"its kind, {kind}, is not in MAINTEXT_KINDS")
    if (language := values.get("language")) and not _is_among(language, options.languages):
        return Unwanted("language", f"its language, {language}, is not in MAINTEXT_LANGUAGES")
    if since and (published := values.get("published")) and published < since.isoformat():
        return Unwanted("since", f"it was published before {since}")
    for name, value in {
        "min_length": len(values.get("text", "")),
        "min_confidence": values.get("confidence", 0),
    }.items():
        if value < (least := getattr(options, name)):
            return Unwanted(name, f"{value} is under MAINTEXT_{name.upper()} ({least})")
    return None


def _is_among(language: str, wanted: tuple[str, ...]) -> bool:
    """So "pt" covers "pt-BR". A page that says only "pt" may be in "pt-BR", so it is kept too."""
    own = f"{language.lower()}-"
    return not wanted or any(own.startswith(f"{each}-") or f"{each}-".startswith(own) for each in wanted)


def body_keys(values: Mapping[str, Any], shows_another_page: bool) -> list[str]:
    """The key under which a body is recorded, and then any other under which it would be a duplicate.

    An archive that shows a post is a duplicate of that post, but never the post of the archive.
    """
    if not (text := values.get("text")):
        return []
    title = values.get("title") if len(text) < _SHORT_BODY else None
    key = f"body {values.get('fingerprint') or fingerprint_of(text)} {title or ''}"
    return [f"shown {key}", key] if shows_another_page else [key]
