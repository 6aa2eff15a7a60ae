"""Count stop words, the mark of running prose, in a page's own language."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

import stopwordsiso

_WORD = re.compile(r"[^\s.,;:!?\"()\[\]“”„«»…।،؟]+")
_WITHOUT_SPACES = ("zh", "ja", "th", "ko")  # Korean has spaces, but joins its particles to words.


@cache
def stop_word_counter(language: str) -> Callable[[str], int]:
    language = {"nb": "no", "nn": "no"}.get(language, language)
    if not stopwordsiso.has_lang(language):  # About a third of the words of prose, in most languages.
        return lambda text: text.count(" ") // 3
    words = frozenset(word for word in stopwordsiso.stopwords(language) if word[0].isalpha())
    if language in _WITHOUT_SPACES:
        find = re.compile("|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))).findall
        return lambda text: len(find(text))
    return lambda text: sum(map(words.__contains__, _WORD.findall(text.lower())))
