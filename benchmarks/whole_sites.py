"""Crawl snapshots of whole sites, and count what a user gets.

A post is got if an item has nine tenths of its text. Junk is the share of the items that are an index, a utility page
or a second item of a post. A site is perfect if every post is got and there is no junk.
"""

from __future__ import annotations

import argparse
import multiprocessing
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import scrapy
import trafilatura
from corpora import Record, print_row, snapshots
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy.linkextractors import LinkExtractor

from scrapy_maintext import ArticleSpider, extract
from scrapy_maintext.labels.labelled import LabelledPage

Site = dict[str, Record]  # By address.

GOT = 0.9
SHARES = {"got": "posts", "junk": "items", "perfect": "sites"}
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


class Replay:
    """A downloader middleware that answers from the snapshot, so that the sites keep their own addresses."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Replay:
        return cls(crawler)

    def process_request(self, request: scrapy.Request) -> Response:
        row = self.crawler.spider.site.get(key_of(request.url))
        if row is None:
            return Response(request.url, status=404)
        if "location" in row:
            return Response(request.url, status=301, headers={"Location": row["location"]})
        kind, body = (HtmlResponse, row["html"]) if "html" in row else (TextResponse, row["body"])
        if request.url.endswith("/robots.txt"):  # No server is there to spare, so a wait only slows the run.
            body = "\n".join(line for line in body.splitlines() if "crawl-delay" not in line.lower())
        content_type = f"{row.get('content_type', 'text/html')}; charset=utf-8"
        return kind(request.url, headers={"Content-Type": content_type}, body=body.encode())


REPLAYED = QUIET | {"DOWNLOADER_MIDDLEWARES": {Replay: 950}}
CRAWLS = {
    "trafilatura": (WithTrafilatura, {}),
    "the add-on": (EveryLink, ADDON),
    "ArticleSpider": (ArticleSpider, {"AUTOTHROTTLE_ENABLED": False}),
}


def key_of(url: str) -> str:
    return unquote(url.partition("#")[0])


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


def crawl(name: str, sites: list[Site]) -> dict[str, Counter[str]]:
    """The counts for each kind of site, and for all."""
    spider, settings = CRAWLS[name]
    process, crawls = AsyncCrawlerProcess(REPLAYED | settings), []
    for site in sites:
        crawler, items, post = process.create_crawler(spider), [], next(row for row in site.values() if "text" in row)
        if spider is not ArticleSpider:
            crawler.settings.set("MAINTEXT_KINDS", KINDS[post["kind"]])
        crawler.signals.connect(lambda item, items=items: items.append(item), scrapy.signals.item_scraped, weak=False)
        process.crawl(crawler, site=site, start_urls=[next(iter(site.values()))["url"]])
        crawls.append((post["kind"], site, items))
    # Imports and models are loaded before the clock starts.
    trafilatura.bare_extraction(post["html"], with_metadata=True)
    extract(post["html"]).to_dict()
    start = time.process_time()
    process.start(install_signal_handlers=False)  # Or the pool could not end it.
    totals = {kind: Counter() for kind in KINDS} | {"all": Counter(seconds=time.process_time() - start)}
    for kind, site, items in crawls:
        for group in kind, "all":
            totals[group].update(judged(site, items))
    return totals


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder of snapshots")
    sites = [{key_of(row["url"]): row for row in rows} for rows in snapshots(parser.parse_args().sites)]
    for name in CRAWLS:  # A reactor runs once, so each has a process.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            totals = pool.apply(crawl, (name, sites))
        for kind, total in totals.items():
            if total["sites"]:
                shares = (f"{total[part] / max(total[whole], 1):.1%} {part}" for part, whole in SHARES.items())
                print_row(name, f"{kind}, {total['sites']} sites", *shares)
        print_row(name, f"{1000 * totals['all']['seconds'] / totals['all']['got']:.0f} ms of CPU for each post got")
