"""Pages in WARC and MHTML files, and in Scrapy's HTTP cache. A record that is no page comes out as None."""

from __future__ import annotations

import ast
import email
import email.errors
import email.policy
import email.utils
import gzip
import http.client
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from w3lib.http import headers_raw_to_dict

from ...decoding import is_binary
from ...errors import MainTextError
from ...labels.records import DAMAGE, GZIP, reason_for, unpacked
from .source import Source, is_page, may_be_page

ZIP, ARC = b"PK\x03\x04", "filedesc://"
_OK = 200
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?[\s -~]*?<")  # A compressed stream may hold it too, after a header.
_CHUNK_SIZE = re.compile(rb"[\da-fA-F]{1,8}(?:;.*)?[ \t]*\r?\n")
_CUT_OFF = "the archive has only a part of it"


def warc_pages(file: IO[bytes], name: str, most: int) -> Iterator[Source | None]:
    """*most* is how many bytes of a page are read. It reads ARC files too."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    number, counted = 0, _Counted(file)
    records = ArchiveIterator(counted, arc2warc=True)
    try:
        for number, record in enumerate(records, 1):
            yield _warc_page(record, f"{name}, record {number}", most)
    except (ArchiveLoadFailed, AttributeError):  # The second is how warcio takes a header that is cut off.
        raise MainTextError(f"it is damaged or cut off after record {number}") from None
    if records.offset < counted.size:
        raise MainTextError(f"it is cut off after record {number}")


class _Counted:
    """warcio takes a file that ends too soon for one that has ended."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.size = file, 0

    def read(self, size: int = -1) -> bytes:
        try:
            data: bytes = getattr(self._file, "read1", self._file.read)(size)
        except EOFError as error:
            raise MainTextError(reason_for(error)) from None
        self.size += len(data)
        return data

    def tell(self) -> int:
        return self.size


def wacz_pages(file: IO[bytes], name: str, most: int) -> Iterator[Source | None]:
    try:
        with zipfile.ZipFile(file if file.seekable() else io.BytesIO(file.read())) as package:
            members = [each for each in package.namelist() if each.lower().endswith((".warc", ".warc.gz"))]
            if not members:
                raise MainTextError("it is a ZIP file with no WARC in it")
            for member in members:
                yield from _member_pages(package, member, f"{name}, {member}", most)
    except zipfile.BadZipFile as error:
        raise MainTextError(f"it is damaged or cut off ({error})") from None


def _member_pages(package: zipfile.ZipFile, member: str, name: str, most: int) -> Iterator[Source | None]:
    """Damage to one WARC costs none of the others."""
    try:
        with package.open(member) as inner:
            yield from warc_pages(unpacked(io.BufferedReader(inner)), name, most)  # type: ignore[arg-type]
    except (MainTextError, zipfile.BadZipFile, *DAMAGE) as error:
        yield Source(name, None, MainTextError(reason_for(error)))


def _warc_page(record: Any, name: str, most: int) -> Source | None:
    headers, url = record.rec_headers, record.rec_headers.get_header("WARC-Target-URI", "").strip("<>")
    stated: dict[str, str] = {}
    if record.rec_type == "response" and record.http_headers:
        head = _final_head(record)
        stated = {key.lower(): value for key, value in head.headers}
        code, content_type = head.get_statuscode(), stated.get("content-type", "")
        is_wanted = may_be_page(int(code) if code.isdecimal() else 0, content_type, url)
    else:
        content_type = record.content_type or ""
        is_wanted = record.rec_type == "resource" and may_be_page(_OK, content_type, url)
    payload = record.raw_stream.read(most) if is_wanted else b""
    while record.raw_stream.read(most):
        pass
    is_headless = record.rec_type == "response" and not record.length  # It is cut off within its own header.
    try:
        if record.length is None or is_headless or _is_unfinished(record):
            raise MainTextError("the file ends within this record")
        for mark in ("WARC-Truncated", "WARC-Segment-Number") if is_wanted else ():
            if value := headers.get_header(mark):
                raise MainTextError(f"{_CUT_OFF} ({mark}: {value})")
        body = _decoded(payload, stated, most) if is_wanted and len(payload) < most else payload
    except MainTextError as error:
        return Source(name, url, error)
    if not (is_wanted and is_page(content_type, body, url)):
        return None
    return Source(name, url, body, content_type, {"fetched": headers.get_header("WARC-Date")})


def _is_unfinished(record: Any) -> bool:
    """Of one that has been read to the end of its data."""
    return bool(record.raw_stream.tell() < record.length)


def _final_head(record: Any) -> Any:
    """Interim responses, such as 103 Early Hints, may stand before the one that has the page."""
    from warcio.statusandheaders import StatusAndHeadersParser

    head = record.http_headers
    with suppress(EOFError):
        while head.get_statuscode().startswith("1"):
            head = StatusAndHeadersParser([], verify=False).parse(record.raw_stream)
    return head


def _decoded(payload: bytes, headers: dict[str, str], most: int) -> bytes:
    """Some archivers store a payload decoded, under the headers that it came with."""
    length = headers.get("content-length", "").partition(",")[0].strip()  # A proxy may have repeated it.
    encoding = headers.get("content-encoding", "").strip().lower()
    if "chunked" in headers.get("transfer-encoding", "").lower() and _CHUNK_SIZE.match(payload):
        payload = _dechunked(payload)
    elif length.isdecimal() and len(payload) < int(length[:20]):
        raise MainTextError(f"{_CUT_OFF} ({len(payload):,} of {length} bytes)")
    if encoding in ("", "identity") or (is_page("", payload) and _MARKUP.match(payload)):
        return payload
    return decompressed(payload, encoding, most)


def _dechunked(payload: bytes) -> bytes:
    stream = io.BytesIO(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + payload)
    connection: Any = SimpleNamespace(makefile=lambda _: stream)
    response = http.client.HTTPResponse(connection)
    response.begin()
    try:
        return response.read()
    except http.client.HTTPException:
        raise MainTextError(f"{_CUT_OFF} (its last chunk is missing)") from None


def decompressed(payload: bytes, encoding: str, most: int) -> bytes:
    from urllib3 import HTTPResponse
    from urllib3.exceptions import HTTPError

    try:
        if payload.startswith(GZIP) and "," not in encoding:  # urllib3 would not notice that it is cut off.
            return gzip.GzipFile(fileobj=io.BytesIO(payload)).read(most)
        body = HTTPResponse(io.BytesIO(payload), {"content-encoding": encoding}, preload_content=False).read(most)
    except (HTTPError, *DAMAGE):
        raise MainTextError(f"its {encoding} content is damaged or cut off") from None
    if body == payload and is_binary(body):
        raise MainTextError(f"cannot decode its Content-Encoding, {encoding}")
    return body


def mhtml_page(file: IO[bytes], name: str) -> Source:
    message = email.message_from_binary_file(file, policy=email.policy.compat32)
    part = next((each for each in message.walk() if "html" in each.get_content_type()), None)
    if part is None:
        raise MainTextError("it holds no HTML page")
    is_open = any(isinstance(each, email.errors.CloseBoundaryNotFoundDefect) for each in message.defects)
    if is_open and part is list(message.walk())[-1]:
        raise MainTextError("it is cut off within its page")
    url, body = message["Snapshot-Content-Location"] or part["Content-Location"], part.get_payload(decode=True)
    assert isinstance(body, bytes)
    fetched = None
    with suppress(ValueError, OverflowError):
        fetched = _as_stamp(email.utils.parsedate_to_datetime(str(message["Date"])).timestamp())
    return Source(
        name, "".join(str(url).split()) if url else None, body, str(part["Content-Type"]), {"fetched": fetched}
    )


def _as_stamp(seconds: float) -> str:
    """As a WARC has it."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def is_cached_response(folder: Path) -> bool:
    return (folder / "response_body").is_file() and (folder / "meta").is_file()


def cached_page(folder: Path, most: int) -> Source | None:
    """The cache has pickles too, which could run code and are not read."""
    meta = (folder / "meta").read_bytes()
    opener: Any = gzip.open if meta.startswith(GZIP) else open  # As HTTPCACHEGZIP says.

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
        if not may_be_page(stated["status"], content_type, url := stated["response_url"]):
            return None
        body = read("response_body")
        body = decompressed(body, encoding, most) if (encoding := headers.get("content-encoding")) else body
        columns = {"fetched": _as_stamp(stated["timestamp"]) if "timestamp" in stated else None}
        return Source(str(folder), url, body, content_type, columns) if is_page(content_type, body, url) else None
    except (ValueError, SyntaxError, KeyError, TypeError) as error:
        raise MainTextError(f"this entry of the cache is damaged: {error}") from None
