"""Markdown as HTML, so that it is read, made safe and written out like any page. No word of it may be lost.

Each dialect is a rule of the parser. So none of them ever sees a line of code.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from ...options import Options
from .front_matter import split_front_matter

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def read_markdown(source: str, options: Options) -> tuple[str, dict[str, Any]]:
    """Its body, and what its front matter states, by JSON-LD's names."""
    stated, rest = split_front_matter(source)
    return str(_parser().render(rest, {"options": options})), stated


@cache
def _parser() -> MarkdownIt:
    """Most crawls meet no Markdown, so this is imported late."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.tasklists import tasklists_plugin

    from .components import components_plugin
    from .dialects import dialects_plugin
    from .limits import limits_plugin
    from .raw_html import raw_html_plugin

    parser = MarkdownIt("commonmark", {"alerts": True}).enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(footnote_plugin, inline=False).use(tasklists_plugin)
    return parser.use(raw_html_plugin).use(components_plugin).use(dialects_plugin).use(limits_plugin)
