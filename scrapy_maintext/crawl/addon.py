"""One line of settings that installs the pipeline and both middlewares."""

from __future__ import annotations

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from .decoding import DecodingMiddleware
from .origins import MainTextSpiderMiddleware
from .pipeline import MainTextPipeline


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        install(settings, "ITEM_PIPELINES", MainTextPipeline, 100)
        install_decoding(settings)
        # Near the engine, so that it sees the items as the pipelines will.
        install(settings, "SPIDER_MIDDLEWARES", MainTextSpiderMiddleware, 10)


def install_decoding(settings: BaseSettings) -> None:
    # After decompression (590), and before a <meta> refresh is read (580).
    install(settings, "DOWNLOADER_MIDDLEWARES", DecodingMiddleware, 585)


def install(settings: BaseSettings, name: str, component: type, priority: int) -> None:
    """Scrapy's own helper would run a user's subclass beside ours, and fails on a stale disabled entry."""
    components = settings.getdict(name)
    for key in components:
        try:
            listed = load_object(key)
        except (ImportError, NameError, ValueError):
            continue
        if isinstance(listed, type) and issubclass(listed, component):
            return
    settings.set(name, {**components, component: priority}, settings.getpriority(name) or 0)
