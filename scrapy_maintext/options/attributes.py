"""The attributes of an article, each with its value when nothing is known."""

from __future__ import annotations

from typing import Any

from ..errors import OptionError
from .checks import did_you_mean

EMPTY: dict[str, Any] = {
    "text": "", "markdown": "", "html": "",
    "title": None, "authors": [], "published": None, "modified": None, "language": None, "description": None,
    "site_name": None, "canonical_url": None, "image": None, "confidence": 0.0,
    "kind": None, "posts": [], "comments": [], "sections": [], "chunks": [], "links": [], "images": [], "tags": [],
    "category": None, "paywalled": False, "next_page": None, "fingerprint": None,
}  # fmt: skip
ATTRIBUTES = tuple(EMPTY)
BODIES = "text", "markdown", "html"


def check_attribute(name: object) -> None:
    if name not in ATTRIBUTES:
        raise OptionError(f"an article has no {name!r}{did_you_mean(name, ATTRIBUTES)}")
