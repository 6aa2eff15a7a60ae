"""Pages in WARC and MHTML files, and in Scrapy's HTTP cache. A record that is no page comes out as None."""

from __future__ import annotations

import ast
import email
import email.policy
import gzip
import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from w3lib.http import headers_raw_to_dict

from ...errors import MainTextError
from .source import Source, is_page, may_be_page

_GZIP = b"\x1f\x8b"
_OK = 200


def warc_pages(file: IO[bytes], name: str, most: int) -> Iterator[Source | None]:
    """*most* is how many bytes of a page are read."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    number = 0
    try:
        for number, record in enumerate(ArchiveIterator(file), 1):
            yield _warc_page(record, f"{name}, record {number}", most)
    except ArchiveLoadFailed:
        raise MainTextError(f"it is damaged after record {number}") from None


def _warc_page(record: Any, name: str, most: int) -> Source | None:
    if record.rec_type == "response" and record.http_headers:
        code, content_type = record.http_headers.get_statuscode(), record.http_headers.get_header("Content-Type", "")
        status = int(code) if code.isdecimal() else 0
    elif record.rec_type == "resource":
        status, content_type = _OK, record.content_type or ""
    else:
        return None
    if not may_be_page(status, content_type):
        return None
    url, body = record.rec_headers.get_header("WARC-Target-URI", "").strip("<>"), record.content_stream().read(most)
    if len(body) < most and _is_cut_off(record):
        return Source(name, url, MainTextError("the file ends within this record"))
    if cause := record.rec_headers.get_header("WARC-Truncated"):
        return Source(name, url, MainTextError(f"the archive has only a part of it (WARC-Truncated: {cause})"))
    return Source(name, url, body, content_type) if is_page(content_type, body) else None


def _is_cut_off(record: Any) -> bool:
    record.raw_stream.read()
    return bool(getattr(record.raw_stream, "limit", 0) > 0)


def mhtml_page(file: IO[bytes], name: str) -> Source:
    message = email.message_from_binary_file(file, policy=email.policy.compat32)
    part = next((each for each in message.walk() if "html" in each.get_content_type()), None)
    if part is None:
        raise MainTextError("it holds no HTML page")
    url, body = message["Snapshot-Content-Location"] or part["Content-Location"], part.get_payload(decode=True)
    assert isinstance(body, bytes)
    return Source(name, "".join(str(url).split()) if url else None, body, str(part["Content-Type"]))


def is_cached_response(folder: Path) -> bool:
    return (folder / "response_body").is_file() and (folder / "meta").is_file()


def cached_page(folder: Path, most: int) -> Source | None:
    """The cache has pickles too, which could run code and are not read."""
    from urllib3 import HTTPResponse
    from urllib3.exceptions import HTTPError

    meta = (folder / "meta").read_bytes()
    opener: Any = gzip.open if meta.startswith(_GZIP) else open  # As HTTPCACHE_GZIP says.

    def read(name: str) -> bytes:
        with opener(folder / name, "rb") as file:
            return bytes(file.read(most))

    try:
        stated = ast.literal_eval(read("meta").decode())
        raw_headers = headers_raw_to_dict(read("response_headers")) or {}
        headers = {
            name.decode("latin-1").lower(): b", ".join(values).decode("latin-1") for name, values in raw_headers.items()
        }
        content_type = headers.get("content-type", "")
        if not may_be_page(stated["status"], content_type):
            return None
        encoding = {"content-encoding": headers.get("content-encoding", "")}
        body = HTTPResponse(io.BytesIO(read("response_body")), encoding, preload_content=False).read(most)
        return Source(str(folder), stated["response_url"], body, content_type) if is_page(content_type, body) else None
    except (ValueError, SyntaxError, KeyError, TypeError, HTTPError) as error:
        raise MainTextError(f"this entry of the cache is damaged: {error}") from None
