"""The body as GitHub-flavoured Markdown. A page's own text never turns into markup."""

from __future__ import annotations

import re

from ..page.walk import Block
from .inline import Inlines, Mark, code_language
from .outline import LISTS, Node, grid, leaves, numbers

_SPECIAL = re.compile(r"[\\`*\[\]<~|_&](?:(?<![_&])|(?<=&)(?=#?\w+;)|(?<=_)(?:(?<![^\W_]_)|(?![^\W_])))")
_LINE_START = re.compile(r"\d+(?=[.)](?: |$))|(?=[#>=+-]|:-)")
_BACKTICKS = re.compile(r"`+")
_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
# Marks that may stand right outside a delimiter that has punctuation on its inside.
_OUTSIDE = frozenset(" .,:;!?()\"'“”‘’—–-/，。、：；！？（）")
_TEX_AS_TEXT = str.maketrans({"<": r"\lt ", ">": r"\gt ", "`": "'", "$": "", "|": r"\vert ", "*": r"\ast "})


class MarkdownWriter:
    def __init__(self, inlines: Inlines) -> None:
        self._inlines = inlines

    def write(self, nodes: list[Node]) -> str:
        return "\n\n".join([text for node in nodes if (text := self._node(node))])

    def _node(self, node: Node) -> str:
        tag = node.tag
        if tag == "p":
            return "  \n".join([_guard_start(self._line(line)) for line in node.lines])
        if tag == "pre":
            code = node.lines[0].text
            fence = "`" * max(3, _longest_backticks(code) + 1)
            return f"{fence}{code_language(node.element)}\n{code}\n{fence}"
        if node.lines:
            title = " ".join([_inline(self._inlines.of(line, without="strong")) for line in node.lines])
            return f"{'#' * int(tag[1])} {title[:-1]}\\#" if title.endswith("#") else f"{'#' * int(tag[1])} {title}"
        if tag == "img":
            picture = self._inlines.picture(node.element)
            return _inline([picture]) if picture else ""
        if tag in LISTS:
            return self._list(node)
        if tag == "table":
            return self._table(node)
        text = "***" if tag == "hr" else self.write(node.children)
        return _indented(text, "> ", "> ") if tag == "blockquote" and text else text

    def _line(self, line: Block) -> str:
        content = self._inlines.of(line)
        if len(content) == 1 and isinstance(content[0], Mark) and content[0].tag == "math":
            return f"${_inline(content)}$"
        return _inline(content)

    def _list(self, node: Node) -> str:
        markers = [f"{number}. " for number in numbers(node)] if node.tag == "ol" else ["- "] * len(node.children)
        items = []
        for marker, item in zip(markers, node.children, strict=True):
            text = ""
            for child in item.children:
                if part := self._node(child):
                    # Only these may follow a paragraph directly, which keeps the list tight.
                    is_tight = child.tag in LISTS and part.startswith(("- ", "1. "))
                    text += ("\n" if is_tight else "\n\n") * bool(text) + part
            if text:
                items.append(_indented(text, marker, " " * len(marker)))
        return "\n".join(items)

    def _table(self, table: Node) -> str:
        rows = grid(table, self._cell)
        width = max(map(len, rows), default=0)
        if not width:
            return ""
        # Markdown needs a header. With two columns, an unmarked first row is likelier a name and its value.
        first = table.children[0]
        has_header = width > 2 or all(cell.tag == "th" for cell in first.children[-1:]) or _in_head(first)
        header = rows.pop(0) if has_header else []
        # Readers fill short rows themselves, and on a very wide table that keeps the output linear.
        rows = [row + [""] * (min(width, 30) - len(row)) for row in rows]
        lines = [header + [""] * (width - len(header)), ["---"] * width, *rows]
        return "\n".join([f"| {' | '.join(cells)} |" for cells in lines])

    def _cell(self, cell: Node) -> str:
        lines: list[list[Mark | str]] = []
        for leaf in leaves(cell.children):
            if leaf.tag == "pre":
                lines += [[Mark("code", "", [line])] for line in leaf.lines[0].text.split("\n") if line]
            elif leaf.tag == "img" and (picture := self._inlines.picture(leaf.element)):
                lines.append([picture])
            else:
                lines += map(self._inlines.of, leaf.lines)
        return "<br>".join([_inline(line, in_table=True) for line in lines])


def _in_head(row: Node) -> bool:
    return next(row.element.iterancestors("thead"), None) is not None


def _indented(text: str, first: str, rest: str) -> str:
    head, *lines = text.split("\n")
    return "\n".join([first + head, *[rest + line if line else rest.rstrip() for line in lines]])


def _guard_start(line: str) -> str:
    found = _LINE_START.match(line)
    return f"{found[0]}\\{line[found.end() :]}" if found else line


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: "\\" + found[0], text)


def _inline(content: list[Mark | str], in_table: bool = False, edge: str = " ") -> str:
    """*edge* stands for the characters before and after *content*."""
    parts: list[str] = []
    for index, part in enumerate(content):
        if isinstance(part, str):
            parts.append(_escaped(part))
            continue
        before = parts[-1][-1:] if parts else edge
        after = content[index + 1] if index + 1 < len(content) else edge
        if part.tag == "a" and before == "!":
            parts[-1] = parts[-1][:-1] + "\\!"
        parts.append(_mark(part, before, after[0] if isinstance(after, str) else "*", in_table))
    return "".join(parts)


def _mark(mark: Mark, before: str, after: str, in_table: bool) -> str:
    tag = mark.tag
    if tag in ("code", "math", "img"):
        text = "".join([part for part in mark.content if isinstance(part, str)])
        if tag == "img":
            return f"![{_escaped(text)}]({_destination(mark.url)})"
        if tag == "math":
            return "$" + text.translate(_TEX_AS_TEXT).replace("](", "] (").strip() + "$"
        if before == "`" or not text or (in_table and "\\|" in text):
            return f"<code>{_escaped(text)}</code>"
        fence, pad = "`" * (_longest_backticks(text) + 1), " " * ("`" in (text[0], text[-1]))
        return fence + pad + (text.replace("|", "\\|") if in_table else text) + pad + fence
    if tag == "a":
        return f"[{_inline(mark.content, in_table, '(')}]({_destination(mark.url)})"
    delimiter = _DELIMITERS.get(tag)
    # Where CommonMark would not read the delimiters as emphasis, HTML says the same.
    stands_free = before in _OUTSIDE and after in _OUTSIDE
    inner = _inline(mark.content, in_table, " " if stands_free and len(mark.content) == 1 else "*")
    opens = before in _OUTSIDE or (inner[0].isalnum() and before not in "*~" and "*" not in inner)
    closes = after in _OUTSIDE or (inner[-1].isalnum() and after not in "*~" and "*" not in inner)
    return f"{delimiter}{inner}{delimiter}" if delimiter and opens and closes else f"<{tag}>{inner}</{tag}>"


def _destination(url: str) -> str:
    return re.sub(r"&(?=#?\w+;)", r"\\&", url) if ";" in url else url


def _longest_backticks(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0)
