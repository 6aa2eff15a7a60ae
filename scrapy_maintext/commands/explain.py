"""``scrapy maintext explain``."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from ..article import article_of
from ..explanation import plot, reasons
from ..page.characters import one_line
from ..page.read import read_page
from .sources import one_page

if TYPE_CHECKING:
    from scrapy.settings import Settings

_STYLES = {"kept": "green", "dropped": "dim", "headline": "bold cyan", "caption": "blue", "repeat": "yellow"}
_SELECTOR_WIDTH = 32


def run(arguments: argparse.Namespace, project: Settings) -> int:
    html, url, options = one_page(arguments, project)
    article = article_of(read_page(html, url, options), options)
    if arguments.plot:
        arguments.plot.write_text(plot(article), encoding="utf-8")
    console = Console()
    lines = [Text(f"score  verdict   {'selector':{_SELECTOR_WIDTH}}  text", "bold")]
    for reason in reasons(article):
        line = f"{reason.score:5.2f}  {reason.verdict:8}  {reason.selector:{_SELECTOR_WIDTH}}  {one_line(reason.text[:150])}"
        lines.append(Text(line, _STYLES[reason.verdict]))
        if console.is_terminal:
            lines[-1].truncate(console.width, overflow="ellipsis")
    kept = f"{article.body.sum()} of {len(article.body)} blocks kept"
    how = "your selector" if article.page.selected else f"{options.algorithm} at threshold {article.verdict.threshold:g}"
    lines.append(Text(f"\n{kept} by {how}; confidence {article.confidence:.2f}", "bold"))
    console.print(Text("\n").join(lines), soft_wrap=True)
    return 0
