"""MDX's components and scripts, the template tags of GitBook and Hugo, and MkDocs' tabs.

A component's tags go, and its content stays. Its attributes may hold its name, type, link and picture.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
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
    r"(?:\{%-?|\{\{[<%]) *+(?P<closes>end|/)?(?P<name>[\w-]++)(?P<attributes>.*?)(?:[>%]\}\}|%\})"
)
_CLOSING = re.compile(r"</([A-Z][\w.]*+)>|(?:\{%-? *+end|\{\{[<%] *+/)([\w-]++)")
_OPENING = re.compile(r"<([A-Z][\w.]*+)(?=\s++[\w{]|\s*+>)|\{[%{][-<%]? *+([\w-]++)")
_LITERAL = re.compile(r"(?:<[A-Z][^<>`]*+>\s*+)?\{`(?P<code>[^`]*+)`\}(?:\s*+</[A-Z]\w*+>)?")  # A listing in JSX.
_PROSE_IN_DATA = re.compile(r"""\b(?:description|title|label|text|content)["']?: *+["'`]""")
_PICTURE = re.compile(r"^data:image/|\.(?:png|jpe?g|gif|svg|webp|avif)\b|/[^./]*$", re.IGNORECASE)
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
_TEXTS = "description", "text", "tip", "message", "content"
_NOTICES = "note", "info", "tip", "important", "warning", "caution", "danger", "error"
_LOGIC = "if", "unless", "for", "case"  # Template tags whose branches would run together.
_LISTINGS = "highlight", "codeblock"  # Template tags around code.
_LONGEST_TAG, _LONGEST_SCRIPT = 3_000, 500  # Characters, and lines.


def components_plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.before("block", "closed_components", _note_closed)
    parser.block.ruler.before("html_block", "component", _component_line, INTERRUPTS)
    for rule in _template_tag, _tab, _literal:
        parser.block.ruler.before("html_block", rule.__name__, rule, INTERRUPTS)
    parser.block.ruler.before("table", "script", _script)
    parser.inline.ruler.before("autolink", "component", _component_in_text)


def _note_closed(state: StateCore) -> None:
    opened, closed = ({jsx or template for jsx, template in each.findall(state.src)} for each in (_OPENING, _CLOSING))
    state.env["closed"] = opened & closed


def _component_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A tag with nothing after it. Its attributes may take several lines."""
    here = start_of(state, start)
    tag = _JSX_TAG.match(state.src, here, min(here + _LONGEST_TAG, state.eMarks[end - 1]))
    if not tag or state.is_code_block(start) or (markup := _markup_for(tag, state.env["closed"])) is None:
        return False
    if (last := _line_that_ends_at(state, tag.end(), start, end)) is None:
        return False
    if not silent:
        add_html(state, f"<p>{markup}</p>" if _COMPONENT_NAME.match(tag["name"]) else markup)
        for listing in _listings_in(tag["attributes"]):
            add_html(state, f"<pre>{escape(listing)}</pre>")
        state.line = last + 1
        if not tag["closes"] and not tag["is_empty"]:
            read_indented(state, last + 1, end)
    return True


def _listings_in(attributes: str) -> Iterator[str]:
    """A component may get its code as an attribute, or its text as data."""
    for name, written in _ATTRIBUTE.findall(attributes):
        if name == "code":
            yield _values_in(f"code={written}").get("code", "")
        elif written.startswith("{") and _PROSE_IN_DATA.search(written):
            yield written[1:-1].strip()


def _literal(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    here = start_of(state, start)
    found = _LITERAL.match(state.src, here, min(here + _LONGEST_TAG, state.eMarks[end - 1]))
    if not found or state.is_code_block(start) or (last := _line_that_ends_at(state, found.end(), start, end)) is None:
        return False
    if not silent:
        add_html(state, f"<pre>{escape(found['code'])}</pre>")
        state.line = last + 1
    return True


def _line_that_ends_at(state: StateBlock, place: int, start: int, end: int) -> int | None:
    last = bisect_left(state.eMarks, place, start, end)
    return None if state.src[place : state.eMarks[last]].strip() else last


def opens_with_component(state: StateBlock, start: int) -> bool:
    """Such as <Frame>, which CommonMark takes for HTML's."""
    tag = _JSX_TAG.match(text_of(state, start), 0, _LONGEST_TAG)
    return bool(tag and _COMPONENT_NAME.match(tag["name"]) and tag["name"] in state.env["closed"])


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
        if not is_component:
            return None
        return "" if tag["closes"] else _heading_from(_values_in(attributes), name)
    if name == "button":
        return "" if "={" in attributes or tag["closes"] else None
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


def _heading_from(values: Mapping[str, str], tag: str = "") -> str:
    name = escape(next(filter(None, map(values.get, _NAMES)), ""))
    kinds = (tag, *(values.get(key, "") for key in ("type", "style", "variant")))
    notice = next((kind.capitalize() for kind in kinds if kind.lower() in _NOTICES), "")
    heading = f"<b>{name or notice}</b>" if name or notice else ""
    if link := values.get("href") or values.get("url") or (not _picture_in(values) and values.get("src")):
        heading = f'<a href="{escape(link)}">{heading or escape(link)}</a>'
    facts = [
        values.get("type", ""),
        *(flag for flag in ("required", "deprecated") if values.get(flag, "false") != "false"),
    ]
    facts.append(f"default {values['default']}" if values.get("default") else "")
    if name and any(facts) and not values.keys() & {"title", "label"}:  # A notice's type is only its colour.
        heading += escape(f" ({', '.join(filter(None, facts))})")
    return " ".join(filter(None, [heading, *(escape(values.get(key, "")) for key in _TEXTS), _picture_in(values)]))


def _picture_in(values: Mapping[str, str]) -> str:
    source = values.get("img") or values.get("image") or (_PICTURE.search(values.get("src", "")) and values["src"])
    return f'<img src="{escape(source)}" alt="{escape(values.get("alt", ""))}">' if source else ""


def _template_tag(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = text_of(state, start)
    tag = _TEMPLATE_TAG.match(line, 0, _LONGEST_TAG)
    if not tag or tag.end() < len(line) or state.is_code_block(start):
        return False
    name, attributes = tag["name"], tag["attributes"]
    if name in _LOGIC or (name not in state.env["closed"] and '="' not in attributes):
        return False
    if not silent and not (name in _LISTINGS and not tag["closes"] and _listing(state, start, end, tag)):
        title = _QUOTED.match(attributes)
        values = {"title": title[1]} if title else _values_in(attributes)
        add_html(state, "" if tag["closes"] else f"<p>{_heading_from(values, attributes.strip() or name)}</p>")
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
