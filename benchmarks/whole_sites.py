"""Crawl snapshots of whole sites from a loopback server, and count what a user gets.

A post is got if an item has nine tenths of its text. Junk is the share of the items that are an index, a utility page
or a second item of a post. A site is perfect if every post is got and there is no junk.
"""

from __future__ import annotations

import argparse
import asyncio
import multiprocessing
import socket
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import scrapy
import trafilatura
from corpora import Record, print_row, snapshots
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.linkextractors import LinkExtractor

from scrapy_maintext import ArticleSpider, extract
from scrapy_maintext.labels.labelled import LabelledPage

Site = dict[str, Record]  # By address.

GOT = 0.9
KINDS = {"article": ["article"], "documentation": ["article", "documentation"], "forum": ["forum"]}
QUIET = {"LOG_LEVEL": "CRITICAL", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
ADDON = {"ADDONS": {"scrapy_maintext.Addon": 100}, "MAINTEXT_DROP_DUPLICATES": True, "MAINTEXT_MAX_PAGES": 10}


class EveryLink(scrapy.Spider):
    """It is spared the links that lead out of the snapshot."""

    name = "every link"
    links = LinkExtractor()

    async def start(self) -> AsyncIterator[scrapy.Request]:
        yield scrapy.Request(self.start_urls[0])

    def parse(self, response: scrapy.http.Response) -> Iterator[Any]:
        if isinstance(response, scrapy.http.HtmlResponse):
            yield from self.items_of(response)
            yield from response.follow_all(
                each for each in self.links.extract_links(response) if key_of(each.url) in self.site
            )

    def items_of(self, response: scrapy.http.Response) -> Iterator[Record]:
        yield {"url": response.url}


class WithTrafilatura(EveryLink):
    """It keeps each body that has a title and a date, once."""

    def items_of(self, response: scrapy.http.Response) -> Iterator[Record]:
        found = trafilatura.bare_extraction(
            response.text, response.url, only_with_metadata=True, include_comments=False
        )
        if found and found.text not in vars(self).setdefault("bodies", set()):
            self.bodies.add(found.text)
            yield {"url": response.url, "text": found.text}


class Proxy:
    def process_request(self, request: scrapy.Request) -> None:
        request.meta["proxy"] = self.address


CRAWLS = {
    "trafilatura": (WithTrafilatura, {}),
    "the add-on": (EveryLink, ADDON),
    "ArticleSpider": (ArticleSpider, {"AUTOTHROTTLE_ENABLED": False}),
}


def key_of(url: str) -> str:
    return unquote(url.partition("#")[0])


def serve(listener: socket.socket, rows: Site) -> None:
    """Answers as a proxy would, so that the sites keep their own addresses."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                row = rows.get(key_of((await reader.readuntil(b"\r\n\r\n")).split()[1].decode()), {})
                status = (
                    f"301 Moved\r\nLocation: {row['location']}"
                    if "location" in row
                    else "200 OK"
                    if row
                    else "404 Gone"
                )
                body = (row.get("html") or row.get("body") or "").encode()
                kind = f"Content-Type: {row.get('content_type', 'text/html')}; charset=utf-8"
                writer.write(f"HTTP/1.1 {status}\r\n{kind}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
                await writer.drain()

    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(forever())


def judged(site: Site, items: list[Record]) -> Counter[str]:
    rows = [(site.get(key_of(item["url"]), {}), item) for item in items]
    by_post = defaultdict(list)
    for row, item in rows:
        by_post[row.get("post")].append(item.get("text") or "")
    counts = Counter(items=sum("kind" in row for row, _ in rows))
    counts["junk"] = counts["items"] - len({row["post"] for row, _ in rows if "kind" in row and "post" in row})
    for post in (row for row in site.values() if "text" in row):
        replies = [each["text"] for each in post["comments"]] if post["kind"] == "forum" else []
        label = LabelledPage("", "", " ".join([post["text"], *replies]))
        counts.update(posts=1, got=any(label.scores(text)[1] >= GOT for text in by_post[post["post"]]))
    return counts + Counter(sites=1, perfect=counts["got"] == counts["posts"] and not counts["junk"])


def crawl(name: str, sites: list[Site], port: int) -> Counter[str]:
    spider, settings = CRAWLS[name]
    Proxy.address = f"http://127.0.0.1:{port}"
    process, crawls = AsyncCrawlerProcess(QUIET | settings | {"DOWNLOADER_MIDDLEWARES": {Proxy: 50}}), []
    for site in sites:
        crawler, items, post = process.create_crawler(spider), [], next(row for row in site.values() if "text" in row)
        crawler.settings.set("MAINTEXT_KINDS", KINDS[post["kind"]])
        crawler.signals.connect(lambda item, items=items: items.append(item), scrapy.signals.item_scraped, weak=False)
        process.crawl(crawler, site=site, start_urls=[f"http://{urlsplit(post['url']).netloc}/"])
        crawls.append((site, items, crawler))
    # Imports and models are loaded before the clock starts.
    trafilatura.bare_extraction(post["html"], with_metadata=True)
    extract(post["html"]).to_dict()
    start = time.process_time()
    process.start(install_signal_handlers=False)  # Or the pool could not end it.
    requests = sum(crawler.stats.get_value("downloader/request_count") for _, _, crawler in crawls)
    costs = Counter(seconds=time.process_time() - start, requests=requests)
    return sum((judged(site, items) for site, items, _ in crawls), costs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder of snapshots")
    sites = [{key_of(row["url"]): row for row in rows} for rows in snapshots(parser.parse_args().sites)]
    context = multiprocessing.get_context("spawn")
    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        every_row = {address: row for site in sites for address, row in site.items()}
        context.Process(target=serve, args=(listener, every_row), daemon=True).start()
        for name in CRAWLS:  # A reactor runs once, so each has a process.
            with context.Pool(1) as pool:
                total = pool.apply(crawl, (name, sites, listener.getsockname()[1]))
            shares = (
                (part, total[part] / total[whole])
                for part, whole in (("got", "posts"), ("junk", "items"), ("perfect", "sites"))
            )
            cost = f"{1000 * total['seconds'] / total['got']:.0f} ms of CPU for each post got"
            print_row(name, *(f"{share:.1%} {part}" for part, share in shares), f"{total['requests']:,} requests", cost)
