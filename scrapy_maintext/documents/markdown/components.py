"""MDX's components and scripts, the template tags of GitBook and Hugo, and MkDocs' tabs.

A component's tags go, and its content stays. Its attributes may hold its name, type, link and picture.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Mapping
from html import escape, unescape

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from .lines import INTERRUPTS, add_html, read_indented, start_of, text_of

_EXPRESSION = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_ATTRIBUTE = re.compile(rf"""([\w:-]++)(?:=("[^"]*+"|'[^']*+'|{_EXPRESSION}))?""")
_JSX_TAG = re.compile(
    rf"<(?P<closes>/)?(?P<name>[A-Za-z][\w.]*+)(?P<attributes>(?:\s++(?:{_ATTRIBUTE.pattern}|{_EXPRESSION}))*+)\s*+(?P<is_empty>/)?>"
)
_TEMPLATE_TAG = re.compile(
    r"(?:\{%-?|\{\{[<%]) *+(?P<closes>end|/)?(?P<name>[\w-]++)(?P<attributes>.*?)(?:%\}|[>%]\}\})"
)
_CLOSING = re.compile(r"</([A-Z][\w.]*+)>|(?:\{%-? *+end|\{\{[<%] *+/)([\w-]++)")
_COMPONENT_NAME = re.compile(r"[A-Z]\w*[a-z]")
_QUOTED = re.compile(r'\s*"([^"]+)"')
_TAB = re.compile(r'===[+!]{0,2} +"(.+)"')
_COMMENT = re.compile(r"\{/\*.*?\*/\}", re.DOTALL)
_SCRIPT = re.compile(
    r"""import\ (?:[\w\s,{}*]+\ from\ )?['"][^'"\s]+['"];?$ | import\ (?:\w+,\ )?\{$
    | export\ (?: (?:const|let|var)\ \w+\ ?= | (?:default\ )?(?:async\ )?function\ ?\w*\( | default\ \w+;$ )""",
    re.VERBOSE,
)
_NAMES = "title", "label", "header", "heading", "name", "body", "path", "query", "param", "caption", "summary"
_LISTINGS = "highlight", "codeblock"  # Template tags around code.
_LONGEST_TAG, _LONGEST_SCRIPT = 3_000, 500  # Characters, and lines.


def components_plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.before("block", "closed_components", _note_closed)
    parser.block.ruler.before("html_block", "component", _component_line, INTERRUPTS)
    for rule in _template_tag, _tab:
        parser.block.ruler.before("html_block", rule.__name__, rule, INTERRUPTS)
    parser.block.ruler.before("table", "script", _script)
    parser.inline.ruler.before("autolink", "component", _component_in_text)


def _note_closed(state: StateCore) -> None:
    state.env["closed"] = {jsx or template for jsx, template in _CLOSING.findall(state.src)}


def _component_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A tag with nothing after it. Its attributes may take several lines."""
    here = start_of(state, start)
    tag = _JSX_TAG.match(state.src, here, min(here + _LONGEST_TAG, state.eMarks[end - 1]))
    if not tag or state.is_code_block(start) or (markup := _markup_for(tag, state.env["closed"])) is None:
        return False
    last = bisect_left(state.eMarks, tag.end(), start, end)
    if state.src[tag.end() : state.eMarks[last]].strip():
        return False
    if not silent:
        add_html(state, f"<p>{markup}</p>" if _COMPONENT_NAME.match(tag["name"]) else markup)
        state.line = last + 1
        if not tag["closes"] and not tag["is_empty"]:
            read_indented(state, last + 1, end)
    return True


def _component_in_text(state: StateInline, silent: bool) -> bool:
    limit = min(state.pos + _LONGEST_TAG, state.posMax)
    found = _JSX_TAG.match(state.src, state.pos, limit) or _COMMENT.match(state.src, state.pos, limit)
    markup = found and ("" if found.re is _COMMENT else _markup_for(found, state.env["closed"]))
    if not found or markup is None:
        return False
    if markup and not silent:
        state.push("own_html", "", 0).content = f"{markup} "
    state.pos = found.end()
    return True


def _markup_for(tag: re.Match[str], closed: set[str]) -> str | None:
    """None if it is no JSX: plain HTML, or the end of "List<String>"."""
    name, attributes = tag["name"], tag["attributes"]
    if _COMPONENT_NAME.match(name):
        is_component = name in closed or tag["is_empty"] or "=" in attributes
        return _heading_from(_values_in(attributes)) if is_component else None
    if "={" not in attributes:
        return None
    values = _values_in(attributes)
    if name == "img":
        return _picture_in(values)
    return f'<a href="{escape(values.get("href", ""))}">' if name == "a" and not tag["is_empty"] else ""


def _values_in(attributes: str) -> dict[str, str]:
    """Those that are text or a plain value, and no code."""
    values = {}
    for name, written in _ATTRIBUTE.findall(attributes):
        value = written[1:-1].strip()
        if not written.startswith("{") or value.isalnum():
            values[name] = unescape(value)
        elif len(value) > 1 and value[0] == value[-1] and value[0] in "\"'`":
            values[name] = value[1:-1]
    return values


def _heading_from(values: Mapping[str, str]) -> str:
    name = escape(next(filter(None, map(values.get, _NAMES)), ""))
    heading = f"<b>{name}</b>" if name else ""
    if link := values.get("href") or values.get("url"):
        heading = f'<a href="{escape(link)}">{heading or escape(link)}</a>'
    facts = [values.get("type", ""), "required" * (values.get("required", "false") != "false")]
    facts.append(f"default {values['default']}" if values.get("default") else "")
    if name and any(facts) and not values.keys() & {"title", "label"}:  # A notice's type is only its colour.
        heading += escape(f" ({', '.join(filter(None, facts))})")
    return " ".join(filter(None, [heading, escape(values.get("description", "")), _picture_in(values)]))


def _picture_in(values: Mapping[str, str]) -> str:
    source = values.get("img") or values.get("image") or values.get("src")
    return f'<img src="{escape(source)}" alt="{escape(values.get("alt", ""))}">' if source else ""


def _template_tag(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = text_of(state, start)
    tag = _TEMPLATE_TAG.match(line, 0, _LONGEST_TAG)
    if not tag or tag.end() < len(line) or state.is_code_block(start):
        return False
    name, attributes = tag["name"], tag["attributes"]
    if name not in state.env["closed"] and '="' not in attributes:
        return False
    if not silent and not (name in _LISTINGS and not tag["closes"] and _listing(state, start, end, tag)):
        title = _QUOTED.match(attributes)
        add_html(state, f"<p>{_heading_from({'title': title[1]} if title else _values_in(attributes))}</p>")
        state.line = start + 1
    return True


def _listing(state: StateBlock, start: int, end: int, opening: re.Match[str]) -> bool:
    for last in range(start + 1, min(end, start + _LONGEST_SCRIPT)):
        tag = _TEMPLATE_TAG.match(text_of(state, last), 0, _LONGEST_TAG)
        if tag and tag["closes"] and tag["name"] == opening["name"]:
            token = state.push("fence", "code", 0)
            token.info, token.content = opening["attributes"], state.getLines(start + 1, last, state.blkIndent, True)
            state.line = last + 1
            return True
    return False


def _tab(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    tab = None if state.is_code_block(start) else _TAB.fullmatch(text_of(state, start))
    if tab and not silent:
        add_html(state, f"<p>{_heading_from({'label': tab[1]})}</p>")
        read_indented(state, start + 1, end)
    return tab is not None


def _script(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """An import or an export. It ends where its brackets do, and only its indented lines may follow a blank one."""
    if state.level or state.sCount[start] or not _SCRIPT.match(text_of(state, start)):
        return False
    depth = 0
    for last in range(start, min(end, start + _LONGEST_SCRIPT)):
        line = text_of(state, last)
        if last > start and state.isEmpty(last - 1) and not state.sCount[last] and line[:1] not in ")]}":
            break
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        if depth <= 0 and not line.endswith(("=", "=>")):
            state.line = last + 1
            return True
    return False
