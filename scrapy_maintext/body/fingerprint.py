"""A short name for a body."""

from __future__ import annotations

from hashlib import blake2b

FINGERPRINT_BYTES = 16


def fingerprint_of(text: str) -> str | None:
    """Only the kind of white space is ignored, so that two articles that differ in one sign are two."""
    words = " ".join(text.split())
    return blake2b(words.encode(), digest_size=FINGERPRINT_BYTES).hexdigest() if words else None
