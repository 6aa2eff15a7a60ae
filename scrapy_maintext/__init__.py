"""Article extraction for Scrapy. Every public name loads on first use, so importing this is free."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .algorithms import Verdict
    from .article import Article, extract
    from .commands.in_python import crawl_site
    from .crawl.addon import Addon
    from .crawl.decoding import DecodingMiddleware
    from .crawl.origins import MainTextSpiderMiddleware
    from .crawl.pipeline import MainTextPipeline
    from .errors import LimitError, MainTextError, NotHtmlError, OptionError
    from .options import Options
    from .page.page import Page
    from .sites.spider import ArticleSpider

__version__ = "0.5.0"
__all__ = [
    "Addon",
    "Article",
    "ArticleSpider",
    "DecodingMiddleware",
    "LimitError",
    "MainTextError",
    "MainTextPipeline",
    "MainTextSpiderMiddleware",
    "NotHtmlError",
    "OptionError",
    "Options",
    "Page",
    "Verdict",
    "crawl_site",
    "extract",
]

_HOMES = {
    "algorithms": ["Verdict"],
    "article": ["Article", "extract"],
    "commands.in_python": ["crawl_site"],
    "crawl.addon": ["Addon"],
    "crawl.decoding": ["DecodingMiddleware"],
    "crawl.origins": ["MainTextSpiderMiddleware"],
    "crawl.pipeline": ["MainTextPipeline"],
    "sites.spider": ["ArticleSpider"],
    "errors": ["LimitError", "MainTextError", "NotHtmlError", "OptionError"],
    "options": ["Options"],
    "page.page": ["Page"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
