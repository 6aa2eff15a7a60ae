"""What every forked command would otherwise load for itself."""

import feedparser  # noqa: F401
import scrapy.cmdline
import scrapy.core.downloader.handlers.http11  # noqa: F401
from samples import URL, page

import scrapy_maintext.commands.crawl

scrapy_maintext.extract(page(), URL).to_dict()
