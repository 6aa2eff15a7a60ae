"""What an element's class names and id say. They are read by whole words, and a build tool's hash has none."""

from __future__ import annotations

import re
from functools import lru_cache

_LONGEST_LABEL = 300
_PART = re.compile(r"[^\W_]+")
_CAMEL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_DIGIT_WITHIN = re.compile(r"\d[a-zA-Z]")
_SHORTEST_REAL_WORD, _LONGEST_SCRAP = 5, 2
# Words that names are run together with, as in "commentlist" and "photocaption".
_FILLERS = """all area article author block body box container content count data div entry fb fig figure form foto
    image img info item left line link list listing main meta most news panel photo post quote right section story sub
    text thread thumb title topic txt ul user video wp wrap wrapper"""
_FILLER = f"(?:(?:{'|'.join(_FILLERS.split())})s?){{0,2}}"


def whole_words(words: str) -> re.Pattern[str]:
    """A pattern that finds one of *words*, or its plural, in what `spelt_out` gives."""
    return re.compile(rf"\b{_FILLER}(?:{words})s?{_FILLER}\b")


@lru_cache(maxsize=16_384)
def spelt_out(label: str) -> str:
    """Its names in lower case, with a hyphen between the words of each: "div PostBody_x7Qa" is "div post-body"."""
    names = ("-".join(_words(name)) for name in label[:_LONGEST_LABEL].split())
    return " ".join(filter(None, names)).lower()


def _words(name: str) -> list[str]:
    return [word for part in _PART.findall(name) if not _is_generated(part) for word in _CAMEL_WORD.findall(part)]


def _is_generated(part: str) -> bool:
    """Changes of case or digits cut a hash into scraps, where they would cut a name into words."""
    sizes = [len(word) for word in _CAMEL_WORD.findall(part) if word.isalpha()]
    is_cut_up = len(sizes) > 1 or _DIGIT_WITHIN.search(part) is not None
    return is_cut_up and min(sizes) <= _LONGEST_SCRAP and max(sizes) < _SHORTEST_REAL_WORD
