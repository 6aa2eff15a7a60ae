"""Markdown and plain text as HTML, so that they are read, made safe and written out like any page."""

from __future__ import annotations

import re
import textwrap
from contextlib import suppress
from functools import cache
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from .elements import BLOCK_TAGS
from .maths import IN_SINGLE_DOLLARS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w(?:.*\n){1,200}?)(?:---|\.\.\.)[ \t]*(?:\n|$)")
_IMPORTS = re.compile(r"""\A(?:\s*+import .* from ['"].*\n)*+""")  # MDX's.
_PROPERTIES = {
    "headline": ("title",),
    "author": ("author", "authors"),
    "datePublished": ("date", "published", "pubdate"),
    "dateModified": ("updated", "modified", "lastmod"),
    "description": ("description", "summary"),
    "keywords": ("tags", "keywords"),
    "articleSection": ("category", "categories"),
}
_CODE_OR_TEX = re.compile(
    rf"""(```|~~~)(?s:.*?)(?:\1|\Z) | `[^`\n]*+` | ^(?:\ {{4}}|\t)[^\n]*+
    | (?P<tex> \$\$[^$]++\$\$ | \\\([^\n]{{1,300}}?\\\) | {IN_SINGLE_DOLLARS.pattern} )""",
    re.VERBOSE | re.MULTILINE,
)
# Any other tag is text: a component of MDX, the <T> of a type, or a <title> that would swallow all that follows.
_SHOWN_TAGS = BLOCK_TAGS | frozenset(
    """a abbr b br cite code col colgroup del em font hr i img ins kbd mark picture pre q s samp small source span
    strike strong sub sup tt u var video wbr""".split()  # noqa: SIM905
)
_TAG = re.compile(
    r"(?P<unread><(script|style|iframe|svg)\b[^<>]*+>.{0,20000}?</\2>)|</?(?P<name>[a-zA-Z][\w-]*+)", re.DOTALL
)

_BLANK_LINES = re.compile(r"\n(?:[ \t\f]*+\n)++")
_UNDERLINED = re.compile(r"(?:[=*#-]{3,}\n)?(.+)\n\s*+([=~*#-])\2{2,}")
_COLUMNS = re.compile(r"\S(?: {3,}|\t)\S")
_ITEM = re.compile(r"\s*(?:[-*•+>]|\w{1,3}[.)]|[\w-]+:) ")
_NARROWEST_WRAP, _WIDEST_WRAP, _RAGGED = 50, 100, 8  # Characters.
_CODE_INDENT = " " * 4


def read_markdown(source: str) -> tuple[str, dict[str, Any]]:
    """Its body, and what its front matter states, by JSON-LD's names."""
    import yaml

    facts = None
    if found := _FRONT_MATTER.match(source):
        with suppress(yaml.YAMLError, RecursionError):
            facts = yaml.load(found[1], yaml.BaseLoader)  # It builds nothing but strings, lists and dicts.
    if found and isinstance(facts, dict):
        source, facts = source[found.end() :], {key.lower(): value for key, value in facts.items()}
    else:
        facts = {}
    stated = {name: next(filter(None, map(facts.get, keys)), None) for name, keys in _PROPERTIES.items()}
    return str(_parser().render(_CODE_OR_TEX.sub(_spared, _IMPORTS.sub("", source)))), stated


def _spared(found: re.Match[str]) -> str:
    """Markdown would take a formula's backslashes and stars for its own."""
    return re.sub(r"[\\*_`\[\]<]", r"\\\g<0>", found[0]) if found["tex"] else found[0]


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.tasklists import tasklists_plugin

    parser = MarkdownIt("commonmark", {"alerts": True, "maxNesting": 100}).enable(["table", "strikethrough"])
    for rule in "html_block", "html_inline":
        parser.add_render_rule(rule, lambda renderer, tokens, at, *_: _TAG.sub(_as_tag_or_text, tokens[at].content))
    return parser.use(admon_plugin).use(footnote_plugin).use(tasklists_plugin)


def _as_tag_or_text(found: re.Match[str]) -> str:
    name = found["name"] or ""
    is_tag = found["unread"] or (
        name.lower() in (*_SHOWN_TAGS, "input") and (name.islower() or (len(name) > 1 and name.isupper()))
    )
    return found[0] if is_tag else escape(found[0])


def read_text(source: str) -> tuple[str, dict[str, Any]]:
    """Its paragraphs. A first one of a single short line is the title."""
    passages = [each for each in _BLANK_LINES.split(textwrap.dedent(source).strip("\n")) if each.strip()]
    lengths = sorted(len(line.rstrip()) for line in source.splitlines() if line.strip())
    width = lengths[len(lengths) * 9 // 10] if lengths else 0  # A few lines, with an address, are longer.
    parts = [_html_of(each.rstrip(), width) for each in passages]
    opening = passages[0].strip() if len(passages) > 1 else ""
    if 0 < len(opening) <= _WIDEST_WRAP and "\n" not in opening and not opening.endswith((".", ",", ":", "。")):
        parts[0] = f"<h1>{escape(opening)}</h1>"
    elif parts:
        parts[0] = parts[0].replace("h2>", "h1>")
    return "".join(parts), {}


def _html_of(passage: str, width: int) -> str:
    """Lines that were only broken to fit the *width* are joined."""
    if heading := _UNDERLINED.fullmatch(passage.strip()):
        return f"<h2>{escape(heading[1])}</h2>"
    lines = passage.split("\n")
    if _COLUMNS.search(passage) or all(line.startswith((_CODE_INDENT, "\t")) for line in lines):
        return f"<pre>{escape(passage)}</pre>"
    pieces = [escape(lines[0])]
    for line, following in pairwise(lines):
        is_full = len(line) + len(following.split()[0]) >= width - _RAGGED if following.strip() else False
        is_wrapped = _NARROWEST_WRAP <= width <= _WIDEST_WRAP and is_full and not _ITEM.match(following)
        pieces += " " if is_wrapped else "<br>", escape(following)
    return f"<p>{''.join(pieces)}</p>"
