"""Markdown as HTML, so that it is read, made safe and written out like any page. No word of it may be lost."""

from __future__ import annotations

import re
import textwrap
import tomllib
from collections import Counter
from contextlib import suppress
from functools import cache, partial
from html import escape
from typing import TYPE_CHECKING, Any

from ...page.elements import BLOCK_TAGS
from ...page.maths import IN_SINGLE_DOLLARS, tex_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"(?P<fence>---|\+\+\+)[ \t]*\n(?P<facts>\w(?:.*\n){1,200}?)(?P=fence)[ \t]*(?:\n|$)")
_FACT = re.compile(r"^(\w+): +(.+)", re.MULTILINE)
_PROPERTIES = {
    "headline": ("title",),
    "author": ("author", "authors"),
    "datePublished": ("date", "published", "pubdate"),
    "dateModified": ("updated", "modified", "lastmod"),
    "description": ("description", "summary"),
    "keywords": ("tags", "keywords"),
    "articleSection": ("category", "categories"),
}
# What CommonMark would misread. Code comes first, so that nothing within it is touched.
_DIALECT = re.compile(
    rf"""(```|~~~)(?s:.*?)(?:\1|\Z) | `[^`\n]*+`
    | ^[ \t]*+(?P<component></?[A-Z][a-z][\w.]*+(?:\s[^<>]{{0,500}})?/?>)[ \t]*+$
    | ^(?:\ {{4}}|\t)(?![ \t]*+(?:```|~~~))[^\n]*+
    | (?P<tex> \$\$[^$]++\$\$ | \\\([^\n]{{1,300}}?\\\) | {IN_SINGLE_DOLLARS.pattern} )
    | (?P<script> ^import\ .*\ from\ ['"].*$ | ^export\ const\ .*;$ | \{{/\*[^\n]{{0,500}}?\*/\}} )
    | ^(?P<heading>\#{{1,6}}\ [^\n{{]*+)\{{\#(?P<id>[\w-]++)\}}[ \t]*+$
    | ^(?P<note>\[\^[^\]\s]{{1,100}}+\]):
    | (?P<no_marker>\[\^(?![^\]\s]{{1,100}}+\]))""",
    re.VERBOSE | re.MULTILINE,
)
_COMPONENT = "\0"  # Stands for the tag of one of MDX's.
_MARKER = re.compile(r"\[\^[^\]\s]{1,100}+\]")
_TITLE = re.compile(r"""\b(?:title|label)=["']([^"']++)""")
_DRAWING = re.compile(r"<svg\b.{0,20000}?</svg>", re.DOTALL)
_CLOSED = re.compile(r"</(\w+)>")
_TAG = re.compile(r"</?(?P<name>[a-zA-Z][\w-]*+)(?P<has_attributes>\s+[\w-]+=)?")
# Any other is text: the <T> of a type, the <dir> of a command line, or a <title> that would swallow all that follows.
_NEVER_CLOSED = frozenset(("br", "col", "hr", "img", "li", "p", "td", "th", "tr", "wbr"))
_KNOWN_TAGS = (BLOCK_TAGS | _NEVER_CLOSED).union(
    """a abbr b cite code colgroup del em font i iframe input ins kbd mark picture pre q s samp script small source
    span strike strong style sub sup tt u var video""".split()  # noqa: SIM905
)


def read_markdown(source: str) -> tuple[str, dict[str, Any]]:
    """Its body, and what its front matter states, by JSON-LD's names."""
    found = _FRONT_MATTER.match(source)
    if facts := {key.lower(): value for key, value in _facts_in(found).items()} if found else {}:
        source = _FRONT_MATTER.sub("", source, count=1)
    stated = {name: next(filter(None, map(facts.get, keys)), None) for name, keys in _PROPERTIES.items()}
    source = _DIALECT.sub(partial(_as_commonmark, Counter(_MARKER.findall(source))), source.replace(_COMPONENT, ""))
    first, *contents = source.split(_COMPONENT)
    source = "".join([first, *map(textwrap.dedent, contents)])  # A component's indented content is no code.
    return str(_parser().render(source, {"closed": set(_CLOSED.findall(source.lower()))})), stated


def _facts_in(front_matter: re.Match[str]) -> dict[str, Any]:
    import yaml

    text = front_matter["facts"]
    with suppress(yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        if front_matter["fence"] == "+++":
            return {key: each if isinstance(each, list) else str(each) for key, each in tomllib.loads(text).items()}
        facts = yaml.load(text, yaml.BaseLoader)  # It builds nothing but strings, lists and dicts.
        return facts if isinstance(facts, dict) else {}
    return dict(_FACT.findall(text))  # Most often a title has a colon, and no quotes.


def _as_commonmark(markers: Counter[str], found: re.Match[str]) -> str:
    if found["tex"]:  # Its backslashes, stars and line starts are not Markdown's.
        return re.sub(r"[\\*_`\[\]<]", r"\\\g<0>", tex_line(found[0]))
    if found["component"]:
        title = _TITLE.search(found[0])
        return f"\n**{title[1]}**\n{_COMPONENT}" if title else _COMPONENT
    if found["heading"]:
        return f'{found["heading"]}<a id="{found["id"]}"></a>'
    if found["note"] and markers[found["note"]] == 1:  # With no marker, it would be left out.
        return f"\n\\{found[0]}"
    if found["no_marker"]:  # The parser would look for its end through all that follows.
        return f"\\{found[0]}"
    return "" if found["script"] else found[0]


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.admon import admon_plugin
    from mdit_py_plugins.container import container_plugin
    from mdit_py_plugins.footnote import footnote_plugin
    from mdit_py_plugins.tasklists import tasklists_plugin

    parser = MarkdownIt("commonmark", {"alerts": True, "maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(footnote_plugin, inline=False).use(tasklists_plugin)
    parser.use(container_plugin, "any", validate=lambda opening, _: bool(opening.strip()), render=_container)
    parser.add_render_rule("html_block", _html)
    parser.add_render_rule("html_inline", _html)
    parser.add_render_rule("fence", _fence)
    return parser


def _container(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    """As in ":::warning Mind the gap"."""
    if tokens[at].nesting < 0:
        return "</div>"
    kind, title = [*re.split(r"[\s\[]", tokens[at].info.strip().rstrip("]"), maxsplit=1), ""][:2]
    return f'<div class="admonition"><p class="title">{escape(title or kind.capitalize())}</p>'


def _fence(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    title = _TITLE.search(tokens[at].info)
    return (f"<p>{escape(title[1])}</p>" if title else "") + str(
        type(renderer).fence(renderer, tokens, at, options, env)
    )


def _html(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    def as_tag_or_text(found: re.Match[str]) -> str:
        name = found["name"]
        tag = name.lower() if len(name) > 1 and name.isupper() else name
        is_used_as_tag = tag in _NEVER_CLOSED or tag in env["closed"] or found["has_attributes"]
        return found[0] if tag in _KNOWN_TAGS and is_used_as_tag else escape(found[0])

    return _TAG.sub(as_tag_or_text, _DRAWING.sub("", tokens[at].content))
