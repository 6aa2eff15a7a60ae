"""What a Markdown document states of itself, in YAML or TOML at its start."""

from __future__ import annotations

import re
import tomllib
from contextlib import suppress
from typing import Any

_FENCED = re.compile(r"(?P<fence>---|\+\+\+)[ \t]*\n(?P<facts>[\w#](?:.*\n){1,200}?)(?P=fence)[ \t]*(?:\n|$)")
_FACT = re.compile(r"^([\w.-]+):(?: +(.*)|$)", re.MULTILINE)
_NO_YAML = re.compile(r"^(?![\w.-]+:(?: |$)|[\s#\]}-]|$)", re.MULTILINE)  # A line of prose.
_PROPERTIES = {
    "headline": ("title",),
    "author": ("author", "authors"),
    "datePublished": ("date", "published", "pubdate"),
    "dateModified": ("updated", "modified", "lastmod"),
    "description": ("description", "summary"),
    "keywords": ("tags", "keywords"),
    "articleSection": ("category", "categories"),
}


def split_front_matter(source: str) -> tuple[dict[str, Any], str]:
    """Its facts by JSON-LD's names, and the rest. Prose between two rules is none, even as "Note: mind the gap"."""
    found = _FENCED.match(source)
    facts = _facts_in(found["facts"], is_toml=found["fence"] == "+++") if found else {}
    by_key = {key.lower(): value for key, value in facts.items()}
    stated = {name: next(filter(None, map(by_key.get, keys)), None) for name, keys in _PROPERTIES.items()}
    if found and (any(stated.values()) or any(key[:1].islower() for key in facts)):
        return stated, source[found.end() :]
    return {}, source


def _facts_in(text: str, is_toml: bool) -> dict[str, Any]:
    import yaml

    if not is_toml and _NO_YAML.search(text) and not text.lower().startswith("title:"):
        return {}
    with suppress(yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        if is_toml:
            return {key: each if isinstance(each, list) else str(each) for key, each in tomllib.loads(text).items()}
        facts = yaml.load(text, yaml.BaseLoader)  # It builds nothing but strings, lists and dicts.
        return facts if isinstance(facts, dict) else {}
    return dict(_FACT.findall(text))  # Most often a title has a colon, and no quotes.
