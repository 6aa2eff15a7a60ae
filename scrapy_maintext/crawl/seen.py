"""The record of the bodies and pages that a crawl has given: in memory, in its job's folder, or in its Redis."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol

from ..errors import MainTextError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

FORMAT_VERSION = 1
_HEADER_START = b"scrapy-maintext seen, version "
_HEADER = b"%b%d\n" % (_HEADER_START, FORMAT_VERSION)
_HASH_BYTES = 16
_BUCKETS = 4_096
_LONGEST_HOLD = 300  # Seconds. A crawler may be killed, and a pipeline may keep an item for good.
_HOLD_ALL = """
if redis.call("exists", unpack(KEYS)) > 0 then return 0 end
for _, key in ipairs(KEYS) do redis.call("set", key, "", "ex", ARGV[1]) end
return 1
"""


class SeenKeys(Protocol):
    def __contains__(self, key: Any, /) -> bool: ...

    def add(self, keys: Collection[str]) -> None: ...

    def hold(self, keys: Collection[str]) -> bool:
        """Take all of *keys* for a while or, if someone holds one of them, none."""

    def release(self, keys: Collection[str]) -> None: ...

    def close(self) -> None: ...


def seen_keys_for(crawler: Crawler, job_folder: Path | None) -> SeenKeys:
    """Crawlers that share their requests through scrapy-redis share this too."""
    from scrapy.utils.misc import load_object

    scheduler = load_object(crawler.settings["SCHEDULER"])
    if any(each.__module__.startswith("scrapy_redis.") for each in scheduler.__mro__):
        return SharedSeen(crawler)
    return Seen(job_folder and job_folder / "maintext-seen")


class Seen:
    """Its file is a line with the format's version, and then the hashes one after another."""

    def __init__(self, path: Path | None) -> None:
        # Python's own set would take a hundred bytes for each.
        self._buckets: dict[int, bytearray] = defaultdict(bytearray)
        self._held_until: dict[str, float] = {}
        self._path = path
        self._file: BinaryIO | None = None
        if path and path.exists() and path.stat().st_size:
            self._load(path)

    def __contains__(self, key: Any, /) -> bool:
        digest = _hash(key)
        return digest in self._bucket(digest)

    def add(self, keys: Collection[str]) -> None:
        for digest in {_hash(key) for key in keys if key not in self}:
            self._bucket(digest).extend(digest)
            if self._path:
                self._opened(self._path).write(digest)

    def hold(self, keys: Collection[str]) -> bool:
        now = time.monotonic()
        if any(self._held_until.get(key, now) > now for key in keys):
            return False
        self._held_until |= dict.fromkeys(keys, now + _LONGEST_HOLD)
        return True

    def release(self, keys: Collection[str]) -> None:
        for key in keys:
            self._held_until.pop(key, None)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _bucket(self, digest: bytes) -> bytearray:
        return self._buckets[int.from_bytes(digest[:2]) % _BUCKETS]

    def _opened(self, path: Path) -> BinaryIO:
        if self._file is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("ab")
            if not self._file.tell():
                self._file.write(_HEADER)
        return self._file

    def _load(self, path: Path) -> None:
        with path.open("r+b") as file:
            if (header := file.readline(2 * len(_HEADER))) != _HEADER:
                version = header.removeprefix(_HEADER_START).strip().decode(errors="replace")
                cause = f"it has format version {version}" if header.startswith(_HEADER_START) else "it is damaged"
                raise MainTextError(f"cannot read {path}: {cause}; this release reads version {FORMAT_VERSION}")
            while len(digest := file.read(_HASH_BYTES)) == _HASH_BYTES:
                self._bucket(digest).extend(digest)
            file.truncate(file.tell() - len(digest))  # A crawl that was killed may have written half of one.


class SharedSeen:
    """A Redis set of the same hashes, which lasts as long as the scheduler's own record of requests does."""

    def __init__(self, crawler: Crawler) -> None:
        from scrapy_redis.connection import get_redis_from_settings

        assert crawler.spider
        self._redis: Any = get_redis_from_settings(crawler.settings)
        self._name = f"{crawler.spider.name}:maintext-seen-{FORMAT_VERSION}"
        self._persists = crawler.settings.getbool("SCHEDULER_PERSIST")
        # Someone who has cleared the record of requests means to start afresh.
        requests = crawler.settings.get("SCHEDULER_DUPEFILTER_KEY", "%(spider)s:dupefilter")
        is_cleared = not self._redis.exists(requests % {"spider": crawler.spider.name})
        if is_cleared or crawler.settings.getbool("SCHEDULER_FLUSH_ON_START"):
            self._redis.delete(self._name)

    def __contains__(self, key: Any, /) -> bool:
        return bool(self._redis.sismember(self._name, _hash(key)))

    def add(self, keys: Collection[str]) -> None:
        if keys:
            self._redis.sadd(self._name, *map(_hash, keys))

    def hold(self, keys: Collection[str]) -> bool:
        return bool(self._redis.eval(_HOLD_ALL, len(keys), *self._holds(keys), _LONGEST_HOLD))

    def release(self, keys: Collection[str]) -> None:
        if keys:
            self._redis.delete(*self._holds(keys))

    def close(self) -> None:
        if not self._persists:
            self._redis.delete(self._name)
        self._redis.close()

    def _holds(self, keys: Collection[str]) -> list[str]:
        return [f"{self._name}:held:{_hash(key).hex()}" for key in keys]


def _hash(key: str) -> bytes:
    return blake2b(key.encode(errors="surrogatepass"), digest_size=_HASH_BYTES).digest()
