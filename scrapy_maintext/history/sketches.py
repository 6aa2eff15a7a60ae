"""A text's sketch tells how much of it another text has, without either being stored.

It is the lowest hashes of the text's sentences, which are a sample that any two texts draw alike (bottom-k MinHash).
"""

from __future__ import annotations

import re
import zlib

_SIZE, _DIGITS = 24, 6  # Hashes, and the hexadecimal digits of each.
_LARGEST_HASH = 16**_DIGITS - 1
_SENTENCE = re.compile(r"[^.!?。！？؟।\n]{12,}")  # A shorter one may be in any text.


def sketch_of(text: str) -> str:
    sentences = _SENTENCE.findall(text) or [text]
    hashes = {zlib.crc32(sentence.strip().encode(errors="replace")) & _LARGEST_HASH for sentence in sentences}
    return "".join(f"{number:0{_DIGITS}x}" for number in sorted(hashes)[:_SIZE])


def hashes_in(sketch: str) -> list[str]:
    """The lowest first."""
    return [sketch[at : at + _DIGITS] for at in range(0, len(sketch), _DIGITS)]


def share_in(sketch: str, other: str) -> float:
    """How much of the first text is in the *other*."""
    own, others = hashes_in(sketch), hashes_in(other)
    if len(others) == _SIZE:  # Whether the other text has a higher hash is not known.
        own = [each for each in own if each <= others[-1]]
    return len(set(own).intersection(others)) / len(own) if own else 0
