"""How time and memory grow when a page is ten times the size. Needs Linux, for its peak memory."""

from __future__ import annotations

import ctypes
import multiprocessing
import re
import time
from pathlib import Path
from statistics import median

from corpora import corpora, parser_for, print_row

from scrapy_maintext import extract
from scrapy_maintext.algorithms import ALGORITHMS
from scrapy_maintext.options import ATTRIBUTES

PAGES = 12
SMALL_PAGE = (
    "<title>A title</title><h1>A title</h1>" + "<p>This is a <a href=/a>short</a> paragraph of the page.</p>" * 9
)


def enlarged(html: str, times: int) -> str:
    """The whole document, again and again, each time with other words so that none is a repeat."""
    return "".join(re.sub(r"(<p\b[^>]*>)", rf"\1Part {number}: ", html) for number in range(times))


def read_everything(html: str, algorithm: str) -> None:
    article = extract(html, "https://example.org/", algorithm=algorithm)
    for name in ATTRIBUTES:
        getattr(article, name)


def kilobytes(name: str) -> int:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def cost(html: str, algorithm: str) -> tuple[float, int]:
    """CPU seconds, and the most memory that was taken at once."""
    # The code is paged in by a small page. This one would leave Python's pools ready for itself.
    read_everything(SMALL_PAGE, algorithm)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, seconds = kilobytes("VmRSS"), []
    read_everything(html, algorithm)
    memory = kilobytes("VmHWM") - before
    for _ in range(2):
        start = time.process_time()
        read_everything(html, algorithm)
        seconds.append(time.process_time() - start)
    return min(seconds), memory


if __name__ == "__main__":
    records = [record for _, pages in corpora(parser_for(__doc__).parse_args()) for record in pages]
    pages = [record["html"] for record in records[:: max(1, len(records) // PAGES)]]
    print(f"{len(pages)} pages, of median size {median(map(len, pages)):,.0f}")
    read_everything(pages[0], "learned")
    for algorithm in ALGORITHMS:
        read_everything(SMALL_PAGE, algorithm)
        with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
            usual, large = (
                pool.starmap(cost, [(enlarged(html, times), algorithm) for html in pages], 1) for times in (1, 10)
            )
        growth = [sum(each[at] for each in large) / sum(each[at] for each in usual) for at in (0, 1)]
        print_row(algorithm, f"time {growth[0]:.1f}x", f"memory {growth[1]:.1f}x")
