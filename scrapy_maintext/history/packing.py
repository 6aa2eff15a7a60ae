"""Plain data as a blob of the database."""

import json
import zlib
from typing import Any


def packed(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode(), 1)


def unpacked(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))
