"""Characters that no output may hold."""

import re

# Controls, surrogates and non-characters break exporters. Soft hyphens, zero-width spaces and
# word joiners are invisible, and split words for a search index.
_UNWANTED = re.compile(
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]"
)
_NOT_WORD = re.compile(r"\W+")
_ODD_SPACE = re.compile("[\x0b\x0c\r\x1c-\x1f\x85]")
# Chinese and Japanese have no spaces, so a line of the source may end anywhere. Korean has them.
_UNSPACED = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60\U00020000-\U0003ffff]"
_WRAP = re.compile(rf"(?<={_UNSPACED})[ \t\r]*+\n[ \t\r\n]*+(?={_UNSPACED})")


def printable(text: str) -> str:
    """*text* without unwanted characters. Tabs, line feeds and spaces stay."""
    return text if text.isprintable() else _ODD_SPACE.sub(" ", _UNWANTED.sub("", text))


def is_wrap(text: str) -> bool:
    """Whether it has a line break that stands for no space."""
    return "\n" in text and _WRAP.search(text) is not None


def one_line(text: str) -> str:
    """*text* without unwanted characters, and with single spaces for all white space."""
    text = text.strip()
    if not text.isprintable() or "  " in text:
        if not text.isascii() and is_wrap(text):
            text = _WRAP.sub("", text)
        text = " ".join(text.split())
        if not text.isprintable():
            text = " ".join(printable(text).split())
    return text


def letters(text: str) -> str:
    """*text* without case, spaces and punctuation, which differ between a title and its headline."""
    return _NOT_WORD.sub("", text).casefold()
