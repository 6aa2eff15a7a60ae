"""An article as it was at one time."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from .addresses import lasting_address
from .sketches import hashes_in, share_in

COMPARED = "text", "markdown", "title"  # An article has changed if one of them has.
FACTS = "authors", "published", "tags", "category", "kind"  # Or one of these, if it was asked for both times.
_DIGEST_BYTES, FACT_DIGITS = 16, 8
_MOST, _MARKS = 1 / 2, 8  # Of a text, and of its sketch.
_ADDRESS_WITH_CODES = re.compile(r"https?://[^\s()?;]*+[?;][^\s()]*+")
_COUNT_AFTER_FILE_SIZE = re.compile(  # As in "(81 KiB) Viewed 22 times".
    r"(\d ?(?:[KMGКМ]i?[BoБ]|Bytes)(?:[),]| ·)[^\d\n]{1,30})\d[\d,.]*(?=[^\d\n]{0,20}$)", re.IGNORECASE | re.MULTILINE
)


class Version(NamedTuple):
    """An article as it was at one time. One from a history of format 1 has only the first two."""

    digest: str
    body: str | None  # Copies have the same.
    size: int = 0  # Characters of text.
    title: str | None = None
    canonical: str | None = None  # Another address, which it names as its own.
    is_borrowed: bool = False  # The page shows another page's post, as an archive does.
    is_paywalled: bool = False
    is_partial: bool = False  # One of its pages is missing, or its download broke off.
    parts: Sequence[str] = ()  # The body of each page, if it has several.
    facts: str = ""  # For each of FACTS a digest, or nothing, apart by commas. A ledger has many of these in memory.
    stated: Sequence[str] = ()  # Those that the user's options have decided.
    cut_by: str | None = None  # A digest of the user's selectors that have cut its body. None if that is not known.
    meaning: str | None = None  # A digest too, of all but what is new at each visit.
    sketch: str = ""

    @property
    def bodies(self) -> list[str | None]:
        return [self.body, *self.parts]

    @property
    def known_facts(self) -> dict[str, str]:
        return {name: digest for name, digest in zip(FACTS, self.facts.split(","), strict=False) if digest}

    @property
    def marks(self) -> list[str]:
        """Two versions that are alike have one of these in common, but for a small chance."""
        return [*filter(None, self.bodies), *hashes_in(self.sketch)[:_MARKS]]

    def holds(self, other: Version) -> bool:
        """Whether it has the very text of the *other*, or of each of its pages."""
        return other.body in self.bodies or (bool(other.parts) and set(other.parts) <= set(self.bodies))

    def is_mostly_in(self, other: Version) -> bool:
        return self.digest == other.digest or other.holds(self) or share_in(self.sketch, other.sketch) >= _MOST

    def is_like(self, other: Version) -> bool:
        return other.holds(self) or (self.is_mostly_in(other) and other.is_mostly_in(self))

    def is_same_as(self, earlier: Version) -> bool:
        """Where the earlier one does not say what a fact was, it counts as changed only if the user has stated it."""
        if self is earlier:
            return True
        has_same_meaning = self.meaning is not None and self.meaning == earlier.meaning
        then = earlier.known_facts
        return (self.digest == earlier.digest or has_same_meaning) and all(
            then[name] == digest if name in then else name not in self.stated
            for name, digest in self.known_facts.items()
        )


def meaning_of(values: Mapping[str, Any]) -> str | None:
    """Signatures and tracking codes in addresses are no change, nor is the count of a forum attachment's views."""
    if (markdown := values.get("markdown")) is None:
        return None
    lasting = _ADDRESS_WITH_CODES.sub(lambda found: lasting_address(found[0].replace("\\&", "&")), markdown)
    if values.get("kind") == "forum":
        lasting = _COUNT_AFTER_FILE_SIZE.sub(r"\1", lasting)
    return digest_of(f"{values.get('title')}\n{lasting}")


def facts_in(values: Mapping[str, Any]) -> str:
    return ",".join(digest_of(json.dumps(values[name]))[:FACT_DIGITS] if name in values else "" for name in FACTS)


def digest_of(content: str | bytes) -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return blake2b(data, digest_size=_DIGEST_BYTES).hexdigest()
