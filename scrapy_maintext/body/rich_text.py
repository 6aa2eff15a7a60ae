"""A body that is kept as data, as HTML: a string of HTML, Markdown or lines, or a tree of an editor's or React's."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from html import escape
from itertools import groupby
from typing import Any

from ..documents.markdown import read_markdown
from ..errors import LimitError
from ..options import Options
from ..page.linked_data import listed, unescaped

PLAIN = '<p class="plain">'  # A line of text that had no markup.

_HTML = re.compile(r"\A\s*<[a-z][a-z\d]*[\s>]|</p>|<br\b")
_MARKDOWN = re.compile(r"^(?:#{1,6} |```|[-*>] )|\]\(|\*\*\w", re.MULTILINE)
_INLINE_HTML = re.compile(r"</(?:a|b|i|p|em|strong|code|span|mark|li|h\d)>|<br ?/?>|&(?:#\d+|[a-z]+);")
_LONGEST_MARKDOWN = 500_000  # Its parser is slow.
_DEEPEST, _LONGEST_NAME = 60, 40

# Editors agree on what a node is, and differ in the words for it.
_TYPES = "listItem", "style", "tagName", "tag", "type", "_type", "nodeType", "blockName", "kind", "__typename"
_CONTENTS = (
    "children",
    "content",
    "content_elements",
    "rows",
    "cells",
    "items",
    "text",
    "value",
    "html",
    "code",
    "spans",
    "data",
    "root",
    "blocks",
)
_RANKS = "one", "two", "three", "four", "five", "six"
_TAGS = {
    "li": r"list.?item|^li$|^bullet$|^number$",
    "ol": r"(?<!un)ordered|numbered|^ol$",
    "ul": r"list|^ul$",
    "h": r"head(?:ing|er)|^h[1-6]$|^subhead",
    "blockquote": r"quote",
    "code": r"inline.?code|^code$",
    "pre": r"code|^pre",
    "tr": r"table.?row|^tr$",
    "td": r"table.?(?:header.?)?cell|^t[dh]$",
    "table": r"table",
    "br": r"break$|^br$",
    "img": r"image|^img$",
    "a": r"link|^a$",
    "strong": r"^(?:strong|bold|b)$",
    "em": r"^(?:em|emphasis|italic|i)$",
    "p": r"paragraph|^p$|^block$|^unstyled$",
    "script": r"^(?:script|style|ad|advert\w*|related\w*|promo\w*|newsletter\w*)$",
}
_PARTS = {"table": "tr", "tr": "td"}
_TYPE = re.compile("|".join(f"(?P<{tag}>{names})" for tag, names in _TAGS.items()))
_PLAIN_TAG = re.compile(r"[a-z][a-z\d]{0,15}")
_ELEMENT_SIZE = len(("$", "tag", "key", "properties"))


def html_of_text(text: str) -> str:
    markup = unescaped(text) if "&lt;p" in text and "<p" not in text and "\n\n" not in text else text
    if _HTML.search(markup) and "\n```" not in markup:
        return markup
    if _MARKDOWN.search(markup) and "\n\n" in markup and len(markup) <= _LONGEST_MARKDOWN:
        with suppress(LimitError):  # Its lines lose no word either.
            return read_markdown(markup, Options())[0]
    return "".join(f"{PLAIN}{escape(unescaped(line))}</p>" for line in markup.splitlines() if line.strip())


def is_element(value: Any) -> bool:
    """Whether it is one of React's."""
    return isinstance(value, list) and len(value) >= _ELEMENT_SIZE and value[0] == "$" and isinstance(value[3], dict)


def is_tagged(value: Any) -> bool:
    """Whether it is an element as Nuxt Content has it: a tag, its attributes, and then its children."""
    return isinstance(value, list) and len(value) > 1 and isinstance(value[0], str) and isinstance(value[1], dict)


class RichText:
    """Data can refer to one value many times, so all that is written together has a *budget* of characters."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._definitions: dict[str, dict[str, Any]] = {}  # Portable Text names its links, and its spans refer to them.

    def html(self, value: Any) -> str:
        if isinstance(value, str):
            return html_of_text(value) if self._affords(value) else ""
        return self._node(value, 0, "") if is_element(value) else self._nodes(value, 0, "", are_blocks=True)

    def _affords(self, value: Any) -> bool:
        self._budget -= len(value) + 1 if isinstance(value, str | list | dict) else 1
        return self._budget > 0

    def _nodes(self, values: Iterable[Any], depth: int, within: str, are_blocks: bool = False) -> str:
        parts = []
        for value in values if self._budget > 0 else ():
            is_bare_part = isinstance(value, list) and within in _PARTS  # A row may be just a list of its cells.
            part = self._node(value, depth + 1, _PARTS[within] if is_bare_part else within, are_blocks)
            if within in ("ul", "ol") and part and not part.startswith("<li"):
                part = f"<li>{part}</li>"
            elif (cell := _PARTS.get(within)) and not part.startswith(f"<{cell}"):
                part = f"<{cell}>{part}</{cell}>"
            elif are_blocks and not part.startswith("<li>"):
                part = f"<div>{part}</div>"
            parts.append(part)
        # Some editors have items and no lists.
        runs = groupby(parts, lambda part: part.startswith("<li>") and within not in ("ul", "ol"))
        return "".join(f"<ul>{''.join(run)}</ul>" if are_items else "".join(run) for are_items, run in runs)

    def _node(self, value: Any, depth: int, within: str, is_block: bool = False) -> str:
        if depth > _DEEPEST or not self._affords(value):
            return ""
        if isinstance(value, str):
            return value if within not in ("pre", "code", "text") and _INLINE_HTML.search(value) else escape(value)
        if is_element(value):
            return self._element(value[1], value[3], value[3].get("children"), depth)
        if is_tagged(value) and _PLAIN_TAG.fullmatch(value[0]):
            return self._element(value[0], value[1], value[2:], depth)
        if isinstance(value, list):
            return self._nodes(value, depth, within)
        return self._block(value, depth, within, is_block) if isinstance(value, dict) else ""

    def _element(self, tag: Any, properties: dict[str, Any], children: Any, depth: int) -> str:
        raw = properties.get("dangerouslySetInnerHTML")
        html = raw.get("__html") if isinstance(raw, dict) else None
        inner = html if isinstance(html, str) and self._affords(html) else self._node(children, depth + 1, "text")
        if not isinstance(tag, str) or not _PLAIN_TAG.fullmatch(tag):
            return inner
        return self._tagged(tag, inner, {"class": properties.get("className"), **properties})

    def _block(self, node: dict[str, Any], depth: int, within: str, is_block: bool) -> str:
        facts = node.copy()
        for key in "data", "attrs", "properties":
            facts = (node[key] if isinstance(node.get(key), dict) else {}) | facts
        tag = _tag_of(node, facts, is_block)
        if (within == "pre" and tag != "br") or (tag in ("ul", "ol") and within in ("ul", "ol") and "type" not in node):
            tag = ""  # It only holds the parts of the node around it.
        links = (each for each in listed(node.get("markDefs")) if isinstance(each, dict))
        self._definitions |= {name: each for each in links if isinstance(name := each.get("_key"), str)}
        content = next((node[key] for key in _CONTENTS if node.get(key)), None)
        if content is None and is_block and tag != "img":
            content = max(
                (each for each in node.values() if isinstance(each, str) and " " in each), key=len, default=""
            )
        is_leaf = not is_block and not tag and any(node.get(key) in ("span", "text") for key in _TYPES)
        if tag == "table" and isinstance(content, list) and isinstance(node.get("header"), list):
            content = [node["header"], *content]
        if is_block and not tag and isinstance(content, str) and "\n\n" in content:
            return self.html(content)
        inner = self._node(content, depth + 1, "pre" if within == "pre" else "text" if is_leaf else tag or within)
        for mark in listed(node.get("marks")):
            stated = self._definitions.get(mark, {"type": mark}) if isinstance(mark, str) else mark
            inner = self._marked(inner, stated) if isinstance(stated, dict) else inner
        return self._tagged(tag, inner, _addresses(facts)) if tag else inner

    def _marked(self, inner: str, mark: dict[str, Any]) -> str:
        tag, facts = _tag_of(mark, {}, is_block=False), mark.get("attrs")
        is_inline = tag in ("a", "strong", "em", "code") and self._affords(inner)
        return self._tagged(tag, inner, _addresses(facts if isinstance(facts, dict) else mark)) if is_inline else inner

    def _tagged(self, tag: str, inner: str, attributes: dict[str, Any]) -> str:
        values = ((name, attributes.get(name)) for name in ("class", "id", "href", "src", "alt"))
        shown = (
            f' {name}="{escape(value)}"' for name, value in values if isinstance(value, str) and self._affords(value)
        )
        return f"<{tag}{''.join(shown)}>" + ("" if tag in ("img", "br", "hr") else f"{inner}</{tag}>")


def _tag_of(node: dict[str, Any], facts: dict[str, Any], is_block: bool) -> str:
    names = [name[:_LONGEST_NAME].lower() for key in _TYPES if isinstance(name := node.get(key), str)]
    tag = next((found.lastgroup for name in names if (found := _TYPE.search(name))), None) or ""
    if tag == "h":
        level = facts.get("level") or facts.get("depth")
        stated = " ".join([str(level) if isinstance(level, int | str) else "", *names])
        return next((f"h{at}" for at, word in enumerate(_RANKS, 1) if word in stated or str(at) in stated), "h2")
    if tag == "ul" and any(facts.get(key) in ("ordered", "number", True) for key in ("style", "list_type", "ordered")):
        return "ol"
    return "pre" if tag == "code" and is_block else tag


def _addresses(facts: dict[str, Any]) -> dict[str, Any]:
    holder = facts["file"] if isinstance(facts.get("file"), dict) else facts
    address = next(filter(None, map(holder.get, ("href", "url", "uri", "src"))), None)
    return {"href": address, "src": address, "alt": facts.get("alt")}
