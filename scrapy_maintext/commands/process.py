"""A crawl of a command's own, with the project's middlewares and settings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.settings import default_settings

if TYPE_CHECKING:
    from scrapy.settings import Settings


def private_settings(project: Settings, priority: str) -> Settings:
    """It must not touch the project's feeds, pipelines, queue or log."""
    settings = project.copy()
    private: dict[str, Any] = {"FEEDS": {}, "ITEM_PIPELINES": {}, "JOBDIR": None}
    private |= {name: getattr(default_settings, name) for name in ("SCHEDULER", "DUPEFILTER_CLASS")}
    settings.setdict(private | {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}, priority)
    settings.setdict({"LOG_LEVEL": "CRITICAL", "LOG_FILE": None}, "spider")  # The command line can still set these.
    return settings


def process_for(settings: Settings) -> AsyncCrawlerProcess | CrawlerProcess:
    is_asyncio = "asyncio" in str(settings["TWISTED_REACTOR"]) or not settings.getbool("TWISTED_REACTOR_ENABLED", True)
    return AsyncCrawlerProcess(settings) if is_asyncio else CrawlerProcess(settings)
