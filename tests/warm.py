"""What every forked process would otherwise load for itself."""

import gc
from contextlib import suppress

import feedparser  # noqa: F401
import pathvalidate  # noqa: F401
import rich.table  # noqa: F401
import scrapy.cmdline
import scrapy.core.downloader.handlers.http11  # noqa: F401
import spiders  # noqa: F401
import yaml  # noqa: F401
from samples import URL, page
from scrapy.settings import default_settings
from scrapy.utils.misc import load_object

import scrapy_maintext.commands.crawl
import scrapy_maintext.commands.extract
import scrapy_maintext.commands.serve

for name in "DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE", "EXTENSIONS_BASE":
    for component in getattr(default_settings, name):
        with suppress(ImportError):
            load_object(component)
scrapy_maintext.extract(page(), URL).to_dict()
gc.freeze()
