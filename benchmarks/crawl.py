"""Whole crawls of a loopback server: their throughput, or with --soak their endurance."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import socket
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import scrapy
from corpora import corpora, megabytes, parser_for, print_row
from scrapy.crawler import AsyncCrawlerProcess

from scrapy_maintext.options import ATTRIBUTES

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from hard_pages import PAGES as HARD_PAGES

ADDON = {"ADDONS": {"scrapy_maintext.Addon": 100}}
SOAK = {"MAINTEXT_WORKERS": 2, "MAINTEXT_SITE_MEMORY": True, "MAINTEXT_FIELDS": ATTRIBUTES}
DOMAINS, HARD_EVERY, REPORTS = 1_000, 250, 10


class TrafilaturaPipeline:
    def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        import trafilatura

        found = trafilatura.bare_extraction(
            item.pop("html"), url=item["url"], with_metadata=True, include_comments=False
        )
        return item | {"text": found and found.text}


def serve(listener: socket.socket, pages: list[bytes], hard: list[bytes]) -> None:
    """Answers as a proxy would, so that any number of made-up domains stay on loopback."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                number = int((await reader.readuntil(b"\r\n\r\n")).split()[1].rpartition(b"/")[2])
                if hard and number % HARD_EVERY == 0:
                    body = hard[number // HARD_EVERY % len(hard)]
                else:  # New words each time, so that site memory has to fill and forget.
                    body = pages[(number + number // DOMAINS) % len(pages)].replace(b"</p>", b" %d</p>" % number)
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n%b"
                    % (len(body), body)
                )
                await writer.drain()

    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(forever())


def crawl(port: int, count: int, settings: dict[str, Any]) -> dict[str, Any]:
    marks: list[tuple[float, float, int]] = []
    seen: list[str] = []

    meta = {"proxy": f"http://127.0.0.1:{port}"}
    requests = (scrapy.Request(f"http://site{n % DOMAINS}.test/{n}", meta=meta, dont_filter=True) for n in range(count))

    class Spider(scrapy.Spider):
        """Each page leads to one more, so that the queue's size does not hide the memory's."""

        name = "benchmark"

        async def start(self) -> AsyncIterator[scrapy.Request]:
            for request in islice(requests, 64):
                yield request

        def parse(self, response: scrapy.http.Response) -> Iterator[Any]:
            yield {"url": response.url} | ({} if "ADDONS" in settings else {"html": response.text})
            yield from islice(requests, 1)

    def note(item: dict[str, Any]) -> None:
        seen.append(item["url"])
        if len(seen) % (count // REPORTS) == 0:
            marks.append((time.monotonic(), time.process_time(), megabytes(os.getpid())))
            print(f"{len(seen)} of {count}", end="\r", file=sys.stderr, flush=True)

    quiet = {
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "METAREFRESH_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }
    process = AsyncCrawlerProcess(quiet | settings)
    crawler = process.create_crawler(Spider)
    crawler.signals.connect(note, scrapy.signals.item_scraped)
    process.crawl(crawler)
    process.start()
    timed = count - count // REPORTS  # The first tenth is warm-up.
    stats = {
        name: value
        for name, value in crawler.stats.get_stats().items()
        if name.startswith("maintext/") and "/sites/" not in name
    }
    return {
        "items": f"{len(seen)} items of {len(set(seen))} pages",
        "rate": f"{timed / (marks[-1][0] - marks[0][0]):.0f} pages a second",
        "cpu": f"{1000 * (marks[-1][1] - marks[0][1]) / timed:.1f} ms of the crawler's CPU a page",
        "memory": f"MB after each tenth: {[mark[2] for mark in marks]}",
        "stats": stats,
    }


def report(name: str, port: int, count: int, settings: dict[str, Any]) -> None:
    print_row(name, *crawl(port, count, settings).values())


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument(
        "--soak", action="store_true", help="one long crawl, with hard pages, workers, site memory and a history"
    )
    parser.add_argument("--pages", type=int)
    arguments = parser.parse_args()
    bodies = [page["html"].encode() for _, pages in corpora(arguments) for page in islice(pages, 300)]
    folder = TemporaryDirectory()
    runs = {"long crawl": ADDON | SOAK | {"MAINTEXT_HISTORY": f"{folder.name}/history"}} if arguments.soak else {
        "trafilatura pipeline": {"ITEM_PIPELINES": {TrafilaturaPipeline: 100}},
        "in-process": ADDON,
        "two workers": ADDON | {"MAINTEXT_WORKERS": 2},
    }  # fmt: skip
    context = multiprocessing.get_context("spawn")
    with folder, socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        hard = [page.build() for page in HARD_PAGES.values()] if arguments.soak else []
        context.Process(target=serve, args=(listener, bodies, hard), daemon=True).start()
        for name, settings in runs.items():  # A reactor runs once, so each crawl has a process.
            count = arguments.pages or (50_000 if arguments.soak else 1_500)
            crawler = context.Process(target=report, args=(name, listener.getsockname()[1], count, settings))
            crawler.start()
            crawler.join()
