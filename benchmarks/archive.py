"""The extract command on a large WARC, beside a trafilatura loop on as many cores."""

from __future__ import annotations

import io
import logging
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

import trafilatura
from corpora import Record, corpora, megabytes, parser_for, print_row
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

PEER_PAGES, REPORTS = 1_500, 5


def write_warc(path: Path, pages: list[Record], size: float) -> int:
    """Repeats *pages* until the file has *size* bytes, and returns their number."""
    headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html; charset=utf-8")], "HTTP/1.1")
    records = []
    for page in pages:
        writer, body = WARCWriter(record := io.BytesIO(), gzip=False), page["html"].encode()
        writer.write_record(writer.create_warc_record(page["url"], "response", io.BytesIO(body), http_headers=headers))
        records.append(record.getvalue())
    count = 0
    with path.open("wb") as file:
        for each in cycle(records):
            if file.tell() >= size:
                break
            file.write(each)
            count += 1
    return count


def ours(path: Path, count: int) -> float:
    command = [sys.executable, "-m", "scrapy.cmdline", "maintext", "extract", "-f", "jsonl", str(path)]
    start, memory, done = time.monotonic(), [], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for done, _ in enumerate(process.stdout, 1):
            if done % (count // (REPORTS + 1)) == 0 and len(memory) < REPORTS:
                memory.append(megabytes(process.pid))
    rate = count / (time.monotonic() - start)
    print_row("maintext", f"{done} of {count} pages", f"{rate:.0f} a second", f"MB along the way: {memory}")
    return rate


def with_trafilatura(page: tuple[str, bytes]) -> str | None:
    return trafilatura.extract(page[1], page[0], output_format="json", with_metadata=True, include_comments=False)


def pages_in(path: Path) -> Iterator[tuple[str, bytes]]:
    with path.open("rb") as file:
        for record in ArchiveIterator(file):
            yield record.rec_headers["WARC-Target-URI"], record.content_stream().read()


def theirs(path: Path) -> float:
    with Pool() as pool:
        start = time.monotonic()
        count = sum(1 for _ in pool.imap(with_trafilatura, islice(pages_in(path), PEER_PAGES), 8))
    rate = count / (time.monotonic() - start)
    print_row("trafilatura", f"the first {count} pages", f"{rate:.0f} a second")
    return rate


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--gigabytes", type=float, default=5)
    arguments = parser.parse_args()
    logging.disable()
    with TemporaryDirectory() as folder:
        warc = Path(folder, "pages.warc")
        total = write_warc(warc, [page for _, pages in corpora(arguments) for page in pages], arguments.gigabytes * 1e9)
        print_row("speed", f"{ours(warc, total) / theirs(warc):.1f}x")
