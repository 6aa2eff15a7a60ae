"""An article as it was at one time."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

COMPARED = "text", "markdown", "title"  # An article has changed if one of them has.
FACTS = "authors", "published", "tags", "category", "kind"  # Or one of these, if it was asked for both times.
_DIGEST_BYTES, FACT_DIGITS = 16, 8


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
    facts: Mapping[str, str] = {}  # A digest of each.
    stated: Sequence[str] = ()  # Those that the user's options have decided.
    cut_by: str | None = None  # A digest of the user's selectors that have cut its body. None if that is not known.

    def is_same_as(self, earlier: Version) -> bool:
        """Where the earlier one does not say what a fact was, it counts as changed only if the user has stated it."""
        return self.digest == earlier.digest and all(
            earlier.facts[name] == digest if name in earlier.facts else name not in self.stated
            for name, digest in self.facts.items()
        )


def facts_in(values: Mapping[str, Any]) -> dict[str, str]:
    return {name: digest_of(json.dumps(values[name]))[:FACT_DIGITS] for name in FACTS if name in values}


def digest_of(content: str | bytes) -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return blake2b(data, digest_size=_DIGEST_BYTES).hexdigest()
