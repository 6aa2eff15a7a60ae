"""Runs the crawl that a test describes. It has no main guard, as many users' scripts have none."""

import gc
import pickle
import sys
import warnings
from pathlib import Path

import scrapy
import spiders
from itemadapter import ItemAdapter
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.exceptions import ScrapyDeprecationWarning
from scrapy.http import Response

folder = Path(sys.argv[1])
callback, requests, settings = pickle.loads((folder / "job.pickle").read_bytes())
if "TWISTED_REACTOR" not in settings:  # Newer versions of Scrapy deprecate every other reactor.
    warnings.simplefilter("error", ScrapyDeprecationWarning)
warnings.filterwarnings("error", module="scrapy_maintext")
items = []


class Spider(scrapy.Spider):
    name = "test"

    async def start(self):
        for request in requests:
            if isinstance(request, dict):
                yield request
            else:
                url, meta = (request, {}) if isinstance(request, str) else request
                yield scrapy.Request(url, meta=meta, dont_filter=True)

    def parse(self, response):
        more = [self.settings] if callback == "extracting" else []
        yield from getattr(spiders, callback)(response, *more)


def collect(item):
    repr(item)
    plain = str | bytes | list | float | int | None
    fields = {name: value if isinstance(value, plain) else "object" for name, value in ItemAdapter(item).items()}
    items.append(fields | {"type": type(item).__name__})
    print("collected", file=sys.stderr, flush=True)


quiet = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "LOG_LEVEL": "INFO", "FEED_MODE": "create"}
process = (CrawlerProcess if "TWISTED_REACTOR" in settings else AsyncCrawlerProcess)(quiet | settings)
crawler = process.create_crawler(Spider)
crawler.signals.connect(collect, scrapy.signals.item_scraped)
process.crawl(crawler)
if settings.get("NO_GARBAGE_COLLECTION"):  # As in a crawl that waits, and so makes no garbage.
    gc.disable()
process.start()
if gc.isenabled():
    gc.collect()
alive = sum(isinstance(each, Response) for each in gc.get_objects())
(folder / "result.pickle").write_bytes(pickle.dumps((items, crawler.stats.get_stats() if crawler.stats else {}, alive)))
