"""How long a crawl of large three-page stories takes when it joins them, and when it does not."""

from __future__ import annotations

import multiprocessing
import time
from collections.abc import Iterator
from random import Random

from corpora import Record, corpora, parser_for, print_row
from scrapy.crawler import AsyncCrawlerProcess
from whole_sites import ADDON, REPLAYED, EveryLink, Site

HOME, STORIES, PAGES, PADDING, RUNS = "http://news.test/", 60, 3, 350_000, 3


def pages_of(number: int, paragraphs: list[str]) -> Iterator[Record]:
    urls = [f"{HOME}story-{number}" + f"?page={at + 1}" * bool(at) for at in range(PAGES)]
    for at, url in enumerate(urls):
        body = "".join(f"<p>{each}</p>" for each in Random(url).sample(paragraphs, 8))
        pager = f'<a rel="next" href="{urls[at + 1]}">Next page</a>' if at + 1 < PAGES else ""
        header = f"<title>Story {number}</title><article><h1>Story {number}</h1><p>By Ann Lee, 3 May 2021</p>"
        yield {"url": url, "html": f"{header}{body}</article>{pager}<script>/*{'x' * PADDING}*/</script>"}


def crawl(site: Site, most_pages: int) -> tuple[float, int]:
    process = AsyncCrawlerProcess(REPLAYED | ADDON | {"MAINTEXT_MAX_PAGES": most_pages})
    process.crawl(crawler := process.create_crawler(EveryLink), site=site, start_urls=[HOME])
    start = time.monotonic()
    process.start(install_signal_handlers=False)  # Or the pool could not end it.
    return time.monotonic() - start, crawler.stats.get_value("item_scraped_count")


if __name__ == "__main__":
    texts = (page.get("text") or "" for _, pages in corpora(parser_for(__doc__).parse_args()) for page in pages)
    paragraphs = [line for text in texts for line in text.splitlines() if len(line) > 200 and "<" not in line]
    site = {row["url"]: row for number in range(STORIES) for row in pages_of(number, paragraphs)}
    site[HOME] = {"html": "".join(f'<li><a href="/story-{number}">A story</a>' for number in range(STORIES))}
    context, seconds = multiprocessing.get_context("spawn"), {1: 0.0, 10: 0.0}
    for most_pages in [*seconds] * RUNS:
        with context.Pool(1) as pool:
            taken, items = pool.apply(crawl, (site, most_pages))
        seconds[most_pages] += taken
        print_row(f"MAINTEXT_MAX_PAGES = {most_pages}", f"{items} items", f"{taken:.1f} s")
    print_row("joining takes", f"{seconds[10] / seconds[1]:.2f} times as long")
