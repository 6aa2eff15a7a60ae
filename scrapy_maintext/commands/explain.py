"""``scrapy maintext explain``."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from ..article import Article, article_of
from ..metadata.date_lines import date_with_two_readings
from ..options import STATED_FIELDS
from ..page.characters import one_line
from ..render.posts import Post
from ..tuning.explanation import candidates_for, plot, verdicts
from ..tuning.selectors import selector_path
from ..tuning.snippet import as_literal
from ..tuning.value_selectors import options_for_value
from .sources import one_page
from .terminal import report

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
_SELECTOR_WIDTH, _MOST_FOUND, _POST_OPENING = 32, 3, 50


def run(arguments: argparse.Namespace, project: Settings) -> int:
    _, page, options = one_page(arguments, project)
    article = article_of(page, options)
    if arguments.plot:
        arguments.plot.write_text(plot(article), encoding="utf-8")
    console = Console()
    if arguments.find:
        return _find(article, arguments.find)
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
    lines.append(Text(f"\nkind: {article.kind}" + (', by "treat_as"' if options.treat_as else ""), "bold"))
    for field in STATED_FIELDS:
        lines += _lines_on(article, field)
    if article.posts:
        lines.append(Text(f"\nposts: {len(article.posts)}", "bold"))
        lines += [Text(f"  {_line_on_post(post)}") for post in article.posts]
    console.print(Text("\n").join(lines), soft_wrap=True)
    return 0


def _find(article: Article, wanted: list[tuple[str, str]]) -> int:
    status = 0
    for field, text in wanted:
        value = [part.strip() for part in text.split(",")] if field in ("authors", "tags") else text
        options = list(islice(options_for_value(article, field, value), _MOST_FOUND))
        for changes in options:
            print(", ".join(f"{as_literal(name)}: {as_literal(each)}" for name, each in changes.items()))
        if not options:
            hint = "" if field == "published" else ". Write it as the page does"
            report(f"no selector gives the {field} {as_literal(value)} on this page{hint}")
            status = 1
    return status


def _lines_on(article: Article, field: str) -> Iterator[Text]:
    """Its value, and then each candidate with the option that would make it the value."""
    choice, option = article.choice_of(field), f"{field}_from"
    yield Text(f"\n{field}: {_as_text(choice.value)}", "bold")
    if article.options.selectors_of(field) and not choice.is_stated:
        yield Text(f'  "{option}" gives no value on this page, so one was chosen as usual.', "red")
    if (
        field == "published"
        and not choice.value
        and (shown := date_with_two_readings(article.page, article.sources.spoken))
    ):
        yield Text(f'  {as_literal(shown)} has two readings. Set "date_order" to "DMY" or "MDY".', "yellow")
    candidates = candidates_for(article, field)
    if not candidates:
        yield Text(f"  No candidates. If the page shows it, --find {field}=VALUE gives a selector.", "dim")
    for candidate in candidates:
        score = "" if candidate.score is None else f"{candidate.score:.1f}"
        line = f"{'*' if candidate.is_chosen else ' '} {score:>5}  {_as_text(candidate.value)}  ({candidate.source})"
        yield Text(line, "green" if candidate.is_chosen else "")
        if candidate.selector:
            yield Text(f'         "{option}": {as_literal(candidate.selector)}', "dim")


def _line_on_post(post: Post) -> str:
    return "  ".join(map(_as_text, (post["author"], post["published"], one_line(post["text"] or "")[:_POST_OPENING])))


def _as_text(value: object) -> str:
    return as_literal(value) if value else "none"
