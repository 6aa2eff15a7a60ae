"""Callbacks, item types, pipelines and algorithms for the tests' crawls."""

import dataclasses
import logging
import multiprocessing
import os
import re
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import attrs
import pydantic
import scrapy
from scrapy.exceptions import DropItem
from scrapy.loader import ItemLoader

from scrapy_maintext import Article, MainTextPipeline, extract
from scrapy_maintext.algorithms.learned import learned

ADDON = {"ADDONS": {"scrapy_maintext.Addon": 100}}
PIPELINE = {"ITEM_PIPELINES": {"scrapy_maintext.MainTextPipeline": 100}}


def url_only(response):
    yield {"url": response.url}


def with_html(response):
    yield {"url": response.url, "html": response.text}


def with_body(response):
    yield {"url": response.url, "html": response.body}


def requested_url(response):
    yield {"url": response.meta["redirect_urls"][0]}


def as_seen(response):
    links = [response.follow(link).url for link in response.css("a")] if hasattr(response, "text") else []
    yield {
        "path": response.url.rpartition("/")[2],
        "seen": getattr(response, "text", None),
        "body": response.body,
        "links": links,
    }


def each_kind_of_html(response):
    kinds = {
        "str": response.text,
        "bytes": response.body,
        "response": response,
        "selector": response.selector,
        "query": response.css("article"),
    }
    for kind, html in kinds.items():
        yield {"kind": kind, "url": response.url, "html": html}
    yield {"kind": "no url", "html": response.text}
    loader = ItemLoader({})
    for name, value in ("kind", "loader"), ("url", response.url), ("html", response.text):
        loader.add_value(name, value)
    yield loader.load_item() | {"kind": "loader"}


def not_pages(response):
    yield {"price": 3}
    yield {"url": response.urljoin("/other"), "label": "a link"}
    yield {"url": response.url}


def other_urls(response):
    yield {"url": response.url.partition("?")[0]}
    yield {"url": response.urljoin(response.css("link::attr(href)").get())}


def unrelated_url(response):
    yield {"url": response.urljoin("/other")}


def with_own_text(response):
    yield {"url": response.url, "html": response.text, "text": "A link"}


def extracting(response, settings):
    yield {"url": response.url, "in_callback": extract(response, settings=settings).text}


def with_broken_authors(response):
    Article.authors = property(lambda article: [][0])
    yield {"url": response.url}


def with_own_values(response):
    yield {"url": response.url, "title": "Mine", "authors": [], "language": None}


class ScrapyItem(scrapy.Item):
    url, html, text, title = (scrapy.Field() for _ in range(4))


class Bodiless(scrapy.Item):
    url, html, title = (scrapy.Field() for _ in range(3))


def _class(name, decorate, *bases, **members):
    annotations = {"url": str, "html": str | None, "text": str, "title": str | None}
    return decorate(
        type(
            name, bases, {"__annotations__": annotations, "__module__": __name__, "text": "", "title": None, **members}
        )
    )


ITEM_TYPES = [
    dict,
    ScrapyItem,
    _class("Data", dataclasses.dataclass),
    _class("FrozenData", dataclasses.dataclass(frozen=True, slots=True)),
    _class("LateData", dataclasses.dataclass, text=dataclasses.field(init=False)),
    _class("Attrs", attrs.define),
    _class("FrozenAttrs", attrs.frozen),
    _class("Model", lambda made: made, pydantic.BaseModel),
    _class("FrozenModel", lambda made: made, pydantic.BaseModel, model_config={"frozen": True}),
]


def each_item_type(response):
    for item_type in ITEM_TYPES:
        yield item_type(url=response.url, html=response.text)


@dataclasses.dataclass
class Author:
    url: str
    name: str = "Ida Voss"


def with_author(response):
    yield Author(response.url)
    yield {"url": response.url}


def author_only(response):
    yield Author(response.url)


def bodiless(response):
    yield Bodiless(url=response.url, html=response.text)


def renamed(response):
    yield {"link": response.url, "raw": response.text}


def holding_response(response):
    yield {"url": response.url, "source": response}


class Replace:
    def process_item(self, item):
        return {name: value for name, value in item.items() if name != "source"}


class DropOdd:
    def process_item(self, item):
        if int(item["url"][-1]) % 2:
            raise DropItem("odd", log_level="DEBUG")
        return item


class OwnPipeline(MainTextPipeline):
    pass


def treacherous(page, options):
    """Fails in the way that the page's URL names."""
    if page.url.endswith("/die"):
        os.kill(os.getpid(), signal.SIGKILL)
    if page.url.endswith("/hang"):
        time.sleep(600)
    if page.url.endswith("/raise"):
        raise RuntimeError("a fault in the algorithm")
    return learned(page, options)


def laborious(page, options):
    """Slow in the crawler's own process, where it leaves a line in the log."""
    if not multiprocessing.current_process().daemon:
        logging.getLogger(__name__).warning("Without a worker")
        time.sleep(1.6)
    return learned(page, options)


def following(response):
    yield {"url": response.url}
    yield from response.follow_all(css=".pager a")


def as_zytes_item(response):
    recipes = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[1] / "docs/switching.md").read_text("utf-8"), re.DOTALL
    )
    exec(recipes[-1], names := {})
    yield from names["parse"](SimpleNamespace(settings={}), response)
