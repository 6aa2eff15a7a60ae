"""The `crawl` command on one large site, and again when nothing has changed."""

from __future__ import annotations

import argparse
import asyncio
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress
from itertools import islice
from multiprocessing.sharedctypes import Synchronized
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from corpora import corpora, parser_for, print_row

LISTED_ON_A_PAGE, IN_THE_MENU = 50, 60
LINK = re.compile(rb"""\bhref\s*=\s*["']?""", re.IGNORECASE)


def links(paths: list[str]) -> bytes:
    return "".join(f'<li><a href="{each}">Another page</a>' for each in paths).encode()


def page_at(path: str, pages: list[bytes], count: int) -> bytes | None:
    """Each article has words of its own and the site's menu, and a paged index lists them all."""
    kind, _, number = path.strip("/").partition("/")
    if kind == "post" and number.isdecimal():
        menu = links([f"/post/{at}" for at in range(IN_THE_MENU)])
        return pages[int(number) % len(pages)].replace(b"</p>", b" %b</p>" % number.encode()) + b"<nav>%b</nav>" % menu
    if kind not in ("", "page"):
        return None
    first = int(number or 0) * LISTED_ON_A_PAGE
    onward = [f"/page/{int(number or 0) + 1}"] if first + LISTED_ON_A_PAGE < count else []
    return b"<h1>All posts</h1>" + links([f"/post/{at}" for at in range(first, first + LISTED_ON_A_PAGE)] + onward)


def serve(listener: socket.socket, pages: list[bytes], count: int, has_etags: bool, first: Synchronized) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                first.value = first.value or time.time()
                is_same = b"if-none-match" in request.lower()
                body = b"" if is_same else page_at(request.split()[1].decode(), pages, count)
                status = 304 if is_same else 404 if body is None else 200
                head = f"HTTP/1.1 {status} -\r\nContent-Type: text/html\r\nContent-Length: {len(body or b'')}"
                writer.write(head.encode() + b'\r\nETag: "1"' * has_etags + b"\r\n\r\n" + (body or b""))
                await writer.drain()

    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(forever())


def crawl(url: str, output: str, first: Synchronized) -> tuple[float, float]:
    """Its CPU time and its wall time."""
    first.value, started = 0, time.time()
    command = subprocess.Popen([sys.executable, "-m", "scrapy", "maintext", "crawl", url, "-o", output])
    usage = os.wait4(command.pid, 0)[2]
    cpu, wall = usage.ru_utime + usage.ru_stime, time.time() - started
    memory, wait = f"{usage.ru_maxrss / 1024:.0f} MB", f"first request after {first.value - started:.1f} s"
    print_row(f"{cpu:.0f} s of CPU", f"{wall:.0f} s", memory, wait)
    return cpu, wall


def pages_of(arguments: argparse.Namespace) -> list[bytes]:
    """Their own links lead to another host."""
    found = (page["html"].encode() for _, pages in corpora(arguments) for page in islice(pages, 300))
    return [LINK.sub(rb"\g<0>//elsewhere.test/", each) for each in found]


def run_server(listener: socket.socket, arguments: argparse.Namespace, first: Synchronized) -> None:
    serve(listener, pages_of(arguments), arguments.pages, not arguments.no_etags, first)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--no-etags", action="store_true", help="the server allows no conditional request")
    parser.add_argument("--output", default="site/", help="or a feed, such as site.jsonl")
    arguments, first = parser.parse_args(), multiprocessing.Value("d")
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        multiprocessing.Process(target=run_server, args=(listener, arguments, first), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        urlopen(url).close()  # The server is ready.
        runs = [crawl(url, f"{folder}/{arguments.output}", first) for _ in range(2)]
    print_row(
        "the second run",
        *(f"{again / fresh:.2f} of the {name} time" for name, fresh, again in zip(("CPU", "wall"), *runs, strict=True)),
    )
