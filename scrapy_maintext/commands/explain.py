"""``scrapy maintext explain``."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from ..article import article_of
from ..page.characters import one_line
from ..tuning.explanation import plot, verdicts
from ..tuning.selectors import selector_path
from .sources import one_page

if TYPE_CHECKING:
    from scrapy.settings import Settings

_STYLES = {
    "kept": "green",
    "dropped": "dim",
    "headline": "bold cyan",
    "caption": "blue",
    "surplus": "yellow",
    "removed": "red",
}
_SELECTOR_WIDTH = 32


def run(arguments: argparse.Namespace, project: Settings) -> int:
    _, page, options = one_page(arguments, project)
    article = article_of(page, options)
    if arguments.plot:
        arguments.plot.write_text(plot(article), encoding="utf-8")
    console = Console()
    lines = [Text(f"score  verdict   {'selector':{_SELECTOR_WIDTH}}  text", "bold")]
    for block, score, verdict in zip(article.page.blocks, article.verdict.scores, verdicts(article), strict=True):
        line = (
            f"{score:5.2f}  {verdict:8}  {selector_path(block.element):{_SELECTOR_WIDTH}}  {one_line(block.text[:150])}"
        )
        lines.append(Text(line, _STYLES[verdict]))
        if console.is_terminal:
            lines[-1].truncate(console.width, overflow="ellipsis")
    kept = f"{article.body.sum()} of {len(article.body)} blocks kept"
    how = (
        "your selector"
        if article.page.is_selected
        else f"{options.algorithm} at threshold {article.verdict.threshold:g}"
    )
    lines.append(Text(f"\n{kept} by {how}; confidence {article.confidence:.2f}", "bold"))
    console.print(Text("\n").join(lines), soft_wrap=True)
    return 0
