"""``scrapy maintext``. Every ``scrapy`` call imports this module, so it loads nothing else until it runs."""

from __future__ import annotations

import argparse

from scrapy.commands import ScrapyCommand


class Command(ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "<crawl|extract|explain|compare|tune|train|serve> [options]"

    def short_desc(self) -> str:
        return "Crawl and extract articles, explain the choices and tune sites"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-h", "--help", action="store_true")  # Each subcommand has its own help.

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from .main import main

        assert self.settings is not None
        self.exitcode = main([*args, "--help"] if opts.help else args, self.settings)
