"""A crawl of a command's own, with the project's middlewares and settings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.settings import default_settings

if TYPE_CHECKING:
    from scrapy.settings import Settings

_SLOW_EXTENSIONS = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.",
}


def private_settings(project: Settings, priority: str) -> Settings:
    """It must not touch the project's feeds, pipelines, queue or log."""
    settings = project.copy()
    private: dict[str, Any] = {"FEEDS": {}, "ITEM_PIPELINES": {}, "JOBDIR": None}
    private |= {name: getattr(default_settings, name) for name in ("SCHEDULER", "DUPEFILTER_CLASS")}
    settings.setdict(private | dict.fromkeys(_SLOW_EXTENSIONS, False), priority)
    settings.setdict({"LOG_LEVEL": "CRITICAL", "LOG_FILE": None}, "spider")  # The command line can still set these.
    _leave_out_unused_extensions(settings)
    return settings


def _leave_out_unused_extensions(settings: Settings) -> None:
    """Scrapy imports an extension even when it is switched off, and these take a tenth of the start-up."""
    unused = tuple(module for switch, module in _SLOW_EXTENSIONS.items() if not settings.getbool(switch))
    extensions = settings.getdict("EXTENSIONS_BASE")
    settings["EXTENSIONS_BASE"] = {
        path: order for path, order in extensions.items() if not str(path).startswith(unused)
    }


def process_for(settings: Settings) -> AsyncCrawlerProcess | CrawlerProcess:
    is_asyncio = "asyncio" in str(settings["TWISTED_REACTOR"]) or not settings.getbool("TWISTED_REACTOR_ENABLED", True)
    return AsyncCrawlerProcess(settings) if is_asyncio else CrawlerProcess(settings)
