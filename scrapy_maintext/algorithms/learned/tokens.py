"""Hash the first words of many short strings at once, in any script."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_BITS = 18
BUCKETS = 1 << _BITS
_GOLDEN_RATIO, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - _BITS)  # Fibonacci hashing.
_STEM = 6  # Bytes: "commen" stands for comment, comments and commentlist; in Chinese, two characters.
_PADDING = b" " * 7  # So that eight bytes can be read from any place.

_LOWER, _UPPER, _WIDE = 1, 2, 3
_SHAPE = np.zeros(256, np.uint8)
_SHAPE[ord("a") : ord("z") + 1] = _SHAPE[ord("0") : ord("9") + 1] = _SHAPE[0x80:] = _LOWER
_SHAPE[ord("A") : ord("Z") + 1] = _UPPER
_SHAPE[0xE3:0xEA] = _WIDE  # First bytes of kana and ideographs, each of which starts a word.
_SHAPES = _SHAPE.tobytes()
_FOLD = bytes.maketrans(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789", b"abcdefghijklmnopqrstuvwxyz000000000")
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_STEM + 1)], np.uint64)

# Eight classes of byte, so that all their counts fit in one 64-bit number.
CHARACTER_CLASSES = {
    "digits": b"0123456789",
    "capitals": bytes(range(ord("A"), ord("Z") + 1)),
    "spaces": b" ",
    "pauses": b",;",
    "stops": b".!?",
    "symbols": b":/|()[]-@#$%&",
    "ideographs": bytes(range(0xE3, 0xEE)),
    "other letters": bytes(range(0xC3, 0xE2)),
}
_COUNTERS = np.array([[byte in each for each in CHARACTER_CLASSES.values()] for byte in range(256)], np.uint8)
_PACKED_COUNTERS = _COUNTERS.view(np.uint64).ravel()


class Strings:
    """Strings of under 256 characters, laid end to end so that NumPy reads them in one go."""

    def __init__(self, strings: Iterable[str]) -> None:
        self._data = b"\0%b\0%b" % ("\0".join(strings).encode(), _PADDING)
        self._bytes = np.frombuffer(self._data, np.uint8)
        self._bounds = (self._bytes == 0).nonzero()[0]

    def words(self, slots: int) -> NDArray[np.int32]:
        """The buckets of each string's first words, as a (slots, strings) matrix. 0 is no word."""
        shape = np.frombuffer(self._data.translate(_SHAPES), np.uint8)
        before, after = shape[:-1], shape[1:]
        is_start = after > before  # This splits camelCase too.
        starts = is_start.nonzero()[0] + 1
        stops = ((after == 0) & (before > 0) | (after == _UPPER) & is_start).nonzero()[0] + 1
        windows = np.ndarray(len(self._data) - len(_PADDING), "<u8", self._data.translate(_FOLD), strides=(1,))
        sizes = stops[stops.searchsorted(starts, "right")] - starts
        buckets: NDArray[np.int32] = np.append(bucket(windows[starts] & _MASKS.take(sizes, mode="clip")), np.int32(0))
        firsts = starts.searchsorted(self._bounds)
        ranks = firsts[:-1] + np.arange(slots)[:, None]
        ranks[ranks >= firsts[1:]] = len(starts)
        return np.asarray(buckets.take(ranks))

    def counts(self, strings: int) -> NDArray[np.uint8]:
        """For each of the CHARACTER_CLASSES, how many characters of it each of the first *strings* has."""
        packed = _PACKED_COUNTERS.take(self._bytes[: self._bounds[strings]])
        return np.add.reduceat(packed, self._bounds[:strings]).view(np.uint8).reshape(-1, len(CHARACTER_CLASSES)).T


def bucket(keys: NDArray[np.uint64]) -> NDArray[np.int32]:
    return ((keys * _GOLDEN_RATIO) >> _SHIFT).astype(np.int32)
