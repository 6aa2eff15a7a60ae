"""Hash the first words of many short strings at once, in any script."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

BUCKETS = 1 << 18
_STEM = 6  # Bytes: "commen" stands for comment, comments and commentlist; in Chinese, two characters.

_LOWER, _UPPER, _WIDE = 1, 2, 3
_SHAPE = np.zeros(256, np.uint8)
_SHAPE[ord("a") : ord("z") + 1] = _SHAPE[ord("0") : ord("9") + 1] = _SHAPE[0x80:] = _LOWER
_SHAPE[ord("A") : ord("Z") + 1] = _UPPER
_SHAPE[0xE3:0xEA] = _WIDE  # First bytes of kana and ideographs, each of which starts a word.
_SHAPES = _SHAPE.tobytes()
_FOLD = bytes.maketrans(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789", b"abcdefghijklmnopqrstuvwxyz000000000")
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_STEM + 1)], np.uint64)

_COUNTED = (b"0123456789", range(65, 91), b" ", b",;", b".!?", b":/|()[]-@#$%&", range(0xE3, 0xEE), range(0xC3, 0xE2))
_COUNTERS = np.zeros((256, len(_COUNTED)), np.uint8)
for _column, _members in enumerate(_COUNTED):
    _COUNTERS[list(_members), _column] = 1
WIDE_COUNT = 6


class Strings:
    """Strings of under 256 characters, laid end to end so that NumPy reads them in one go."""

    def __init__(self, strings: Iterable[str]) -> None:
        self._data = b"\0%b\0       " % "\0".join(strings).encode()
        self._bytes = np.frombuffer(self._data, np.uint8)
        self._bounds = (self._bytes == 0).nonzero()[0]

    def words(self, slots: int) -> NDArray[np.intp]:
        """The buckets of each string's first words, as a (slots, strings) matrix. 0 is no word."""
        shape = np.frombuffer(self._data.translate(_SHAPES), np.uint8)
        inside = shape > 0
        starts = (shape[1:] > shape[:-1]).nonzero()[0] + 1  # This splits camelCase too.
        stops = (inside[1:] < inside[:-1]).nonzero()[0] + 1
        firsts = starts.searchsorted(self._bounds)
        ranks = firsts[:-1] + np.arange(slots)[:, None]
        present = ranks < firsts[1:]
        chosen = ranks[present]
        start = starts[chosen]
        stop = stops[stops.searchsorted(start, "right")]
        following = starts.take(chosen + 1, mode="clip")
        stop = np.where((shape[following] == _UPPER) & (following > start), np.minimum(stop, following), stop)
        windows = np.ndarray(len(self._data) - 7, "<u8", self._data.translate(_FOLD), strides=(1,))
        buckets = np.zeros(ranks.shape, np.intp)
        buckets[present] = bucket(windows[start] & _MASKS.take(stop - start, mode="clip"))
        return buckets

    def counts(self, strings: int) -> NDArray[np.uint8]:
        """For each of the first *strings*, how many digits, capitals, spaces, stops, ideographs and so on it has."""
        packed = _COUNTERS.view(np.uint64).ravel().take(self._bytes[: self._bounds[strings]])
        return np.add.reduceat(packed, self._bounds[:strings]).view(np.uint8).reshape(-1, len(_COUNTED))


def bucket(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return (keys * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(46)
