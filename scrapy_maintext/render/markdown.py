"""The body as GitHub-flavoured Markdown. A page's own text never turns into markup."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..page.code_blocks import code_language
from ..page.maths import DELIMITED, IN_SINGLE_DOLLARS
from ..page.page import Page
from ..page.walk import Block
from .footnotes import Footnotes
from .inline import Inlines, Mark
from .outline import FOOTNOTE, LISTS, Node, cell_lines, grid, numbers, only_line, task_states

_SPECIAL = re.compile(r"[\\`*\[\]<~|$_&](?:(?<![_&])|(?<=&)(?=#?\w{1,32};)|(?<=_)(?:(?<![^\W_]_)|(?![^\W_])))")
_LINE_START = re.compile(r"\d+(?=[.)](?: |$))|(?=[#>=+-]|:-)")
_BACKTICKS = re.compile(r"`+")
_SHORTEST_FENCE = 3
_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
# Marks that may stand right outside a delimiter that has punctuation on its inside.
_OUTSIDE = frozenset(" .,:;!?()\"'“”‘’—–-/，。、：；！？（）")
# TeX ignores spaces, so one makes these harmless for a reader that knows no maths: a tag, an autolink and a link.
_LIVE_IN_TEX = re.compile(
    r"<(?=[/!?]|[a-z][a-z\d-]*+(?:(?:\s++[a-z_:][\w.:-]*+)++\s*+(?:=|/?>)|\s*+/?>)|[^\s<>:@]++[:@][^\s<>]*+>)|\](?=\()",
    re.IGNORECASE,
)
_DELIMITER_IN_TEX = re.compile(r"\\.|\$([^$`\\]*+)\$|[$`\\]")
_FORMULA = re.compile(f"{DELIMITED.pattern}|(?P<dollars>{IN_SINGLE_DOLLARS.pattern})")
_TEX_SIGN = re.compile(r"[\\_^=<>+]|^\s*\w{1,2}\s*$")  # Without one, it may be a pattern's brackets or a shell's $$.
_LIST_BREAK = "<!-- -->"  # Without it, readers join two lists and number the second on from the first.
_NOTE = re.compile(r"\[\^[\w-]+\]: ")
_NOTE_INDENT = " " * 4
_TASK_MARKS = {None: "", False: "[ ] ", True: "[x] "}
_NAME_AND_VALUE, _WIDEST_FILLED = 2, 30  # Columns.


class MarkdownWriter:
    def __init__(self, page: Page, inlines: Inlines, footnotes: Footnotes) -> None:
        self._page, self._inlines, self._footnotes = page, inlines, footnotes

    def write(self, nodes: Sequence[Node], is_item: bool = False) -> str:
        parts: list[str] = []
        last_tag = ""
        for node in nodes:
            if text := self._node(node):
                is_note = bool(node.children) and _NOTE.match(text) is not None
                if is_note and last_tag == "hr":  # Readers draw their own.
                    del parts[-2:]
                if node.tag == last_tag == "ol" and not is_note:
                    parts += "\n\n", _LIST_BREAK
                # Only these may follow a paragraph directly, which keeps a list tight.
                is_tight = is_item and node.tag in LISTS and last_tag != "ol" and text.startswith(("- ", "1. "))
                parts += "\n" if is_tight else "\n\n", text
                last_tag = node.tag
        return "".join(parts[1:])

    def _node(self, node: Node) -> str:
        if node.children and (label := self._footnotes.notes.get(node.element)):
            text = self.write(node.children)
            return text and _indented(text, f"[^{label}]: ", _NOTE_INDENT)
        match node.tag:
            case "p":
                return "  \n".join([_guard_start(self._line(line)) for line in self._unnumbered(node.lines)])
            case "label":
                return self._strong(node.lines[0])
            case "dt" if len(node.children) == 1 and node.children[0].tag == "p":
                return "  \n".join(map(self._strong, self._unnumbered(node.children[0].lines)))
            case "pre":
                code = node.lines[0].text
                fence = "`" * max(_SHORTEST_FENCE, _longest_backticks(code) + 1)
                return f"{fence}{code_language(node.element)}\n{code}\n{fence}"
            case "img":
                picture = self._inlines.picture(node.element)
                return _inline([picture]) if picture else ""
            case "hr":
                return "***"
            case "ul" | "ol":
                return self._list(node)
            case "table":
                return self._table(node)
        if node.lines:
            return self._heading(node)
        text = self.write(node.children)
        return _indented(text, "> ", "> ") if node.tag == "blockquote" and text else text

    def _unnumbered(self, lines: Sequence[Block]) -> Iterator[Block]:
        """A footnote has its number as its label."""
        return filter(None, [self._footnotes.shortened.get(id(line), line) for line in lines])

    def _heading(self, node: Node) -> str:
        title = " ".join([_inline(self._with_formulas(line)) for line in self._inlines.of_heading(node)])
        return heading_of(int(node.tag[1]), title)

    def _strong(self, line: Block) -> str:
        return _inline([Mark("strong", "", self._inlines.of(line, without="strong"))])

    def _line(self, line: Block) -> str:
        content = self._with_formulas(self._inlines.of(line))
        is_formula = len(content) == 1 and isinstance(content[0], Mark) and content[0].tag == "math"
        if is_formula and not IN_SINGLE_DOLLARS.fullmatch(line.text):
            return f"${_inline(content)}$"
        text = _inline(content)
        is_lone_dollar = line.text.count("$") == 1 and text.count("$") == 1 and not line.continues
        return text.replace("\\$", "$") if is_lone_dollar and "\\$" not in line.text else text

    def _list(self, node: Node) -> str:
        shown = numbers(node) if node.tag == "ol" else [None] * len(node.children)
        items, last = [], None
        for number, is_done, item in zip(shown, task_states(node.children), node.children, strict=True):
            if item.element in self._footnotes.notes:
                items.append(f"\n{self._node(item)}\n")
                last = None
            elif text := self.write(item.children, is_item=True):
                marker = "- " if number is None else f"{number}. "
                if last is not None and number != last + 1:
                    items.append(f"\n{_LIST_BREAK}\n")
                items.append(_indented(_TASK_MARKS[is_done] + text, marker, " " * len(marker)))
                last = number
        return "\n".join(items).replace("\n\n\n[^", "\n\n[^").strip("\n")

    def _table(self, table: Node) -> str:
        rows = grid(table, self._cell)
        width = max(map(len, rows), default=0)
        if not width:
            return ""
        # Markdown needs a header. With two columns, an unmarked first row is likelier a name and its value.
        first = table.children[0]
        is_marked = all(cell.tag == "th" for cell in first.children[-1:]) or _in_head(first)
        has_header = is_marked or (width > _NAME_AND_VALUE and len(rows) > 1)
        header = rows.pop(0) if has_header else []
        # Readers fill short rows themselves, and on a very wide table that keeps the output linear.
        rows = [row + [""] * (min(width, _WIDEST_FILLED) - len(row)) for row in rows]
        lines = [header + [""] * (width - len(header)), ["---"] * width, *rows]
        return "\n".join([f"| {' | '.join(cells)} |" for cells in lines])

    def _cell(self, cell: Node) -> str:
        if line := only_line(cell):
            return _inline(self._with_formulas(self._inlines.of(line)), in_table=True)
        lines = []
        for leaves in cell_lines(cell):
            parts = [_inline(line, in_table=True) for leaf in leaves for line in self._lines_of(leaf)]
            lines += [" ".join(parts)] if len(leaves) > 1 else parts
        return "<br>".join(lines)

    def _lines_of(self, leaf: Node) -> list[list[Mark | str]]:
        if leaf.tag == "pre":
            return [[Mark("code", "", [line])] for line in leaf.lines[0].text.split("\n") if line]
        if leaf.tag == "img" and (picture := self._inlines.picture(leaf.element)):
            return [[picture]]
        return list(map(self._inlines.of, leaf.lines))

    def _with_formulas(self, content: list[Mark | str]) -> list[Mark | str]:
        """TeX that the page left between delimiters, for a script to draw."""
        found: list[Mark | str] = []
        for part in content:
            if isinstance(part, str) and ("\\" in part or "$" in part):
                found += filter(None, self._split_at_formulas(part))
            else:
                found.append(part)
        return found

    def _split_at_formulas(self, text: str) -> Iterator[Mark | str]:
        start = 0
        for formula in _FORMULA.finditer(text):
            tex = formula[0][1:-1] if formula["dollars"] else formula[formula.lastindex or 0]
            is_tex = self._page.renders_maths if formula["dollars"] else _TEX_SIGN.search(tex)
            if is_tex and "%" not in tex.replace("\\%", ""):  # Where its comment ended is no longer known.
                yield from (text[start : formula.start()], Mark("math", "", [tex]))
                start = formula.end()
        yield text[start:]


def _in_head(row: Node) -> bool:
    section = row.element.getparent()
    return section is not None and section.tag == "thead"


def _indented(text: str, first: str, rest: str) -> str:
    indented = text.replace("\n", f"\n{rest}")
    for _ in range(2):  # Blank lines get no trailing spaces. In a run of them, one pass finds every other.
        indented = indented.replace(f"\n{rest}\n", f"\n{rest.rstrip()}\n")
    return first + indented


def _guard_start(line: str) -> str:
    found = _LINE_START.match(line)
    return f"{found[0]}\\{line[found.end() :]}" if found else line


def heading_of(rank: int, markdown: str) -> str:
    return f"{'#' * rank} {markdown[:-1]}\\#" if markdown.endswith("#") else f"{'#' * rank} {markdown}"


def escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: "\\" + found[0], text)


def _inline(content: list[Mark | str], in_table: bool = False, edge: str = " ") -> str:
    """*edge* stands for the characters before and after *content*."""
    parts: list[str] = []
    for index, part in enumerate(content):
        if isinstance(part, str):
            parts.append(escaped(part))
            continue
        before = parts[-1][-1:] if parts else edge
        after = content[index + 1] if index + 1 < len(content) else edge
        if part.tag in ("a", FOOTNOTE) and before == "!":
            parts[-1] = parts[-1][:-1] + "\\!"
        parts.append(_mark(part, before, after[0] if isinstance(after, str) else "*", in_table))
    return "".join(parts)


def _mark(mark: Mark, before: str, after: str, in_table: bool) -> str:
    tag = mark.tag
    if tag == FOOTNOTE:  # What follows must not make a link or a note of it.
        return f"[^{mark.url}]\\" if after in "(:" else f"[^{mark.url}]"
    if tag in ("code", "math", "img"):
        text = "".join([part for part in mark.content if isinstance(part, str)])
        if tag == "img":
            return f"![{escaped(text)}]({_destination(mark.url)})"
        if tag == "math":
            return f"${_tex(text, in_table)}$"
        if before == "`" or not text or (in_table and "\\|" in text):
            return f"<code>{escaped(text)}</code>"
        fence, pad = "`" * (_longest_backticks(text) + 1), " " if "`" in (text[0], text[-1]) else ""
        return fence + pad + (text.replace("|", "\\|") if in_table else text) + pad + fence
    if tag == "a":
        return f"[{_inline(mark.content, in_table, '(')}]({_destination(mark.url)})"
    delimiter = _DELIMITERS.get(tag)
    # Where CommonMark would not read the delimiters as emphasis, HTML says the same.
    stands_free = before in _OUTSIDE and after in _OUTSIDE
    inner = _inline(mark.content, in_table, " " if stands_free and len(mark.content) == 1 else "*")
    if not inner:
        return ""
    opens = before in _OUTSIDE or (inner[0].isalnum() and before not in "*~" and "*" not in inner)
    closes = after in _OUTSIDE or (inner[-1].isalnum() and after not in "*~" and "*" not in inner)
    return f"{delimiter}{inner}{delimiter}" if delimiter and opens and closes else f"<{tag}>{inner}</{tag}>"


def _tex(source: str, in_table: bool) -> str:
    def respelt(found: re.Match[str]) -> str:
        """What would end the formula early, or open code that ends outside it."""
        if found[1] is not None:
            return rf"\({found[1]}\)"
        return {"$": r"\$", "`": r"\lq ", "\\": r"\ {}"}.get(found[0], found[0])

    tex = _LIVE_IN_TEX.sub(r"\g<0> ", _DELIMITER_IN_TEX.sub(respelt, source.strip())).strip()
    return tex.replace("|", r"\|") if in_table else tex


def _destination(url: str) -> str:
    return re.sub(r"&(?=#?\w+;)", r"\\&", url) if ";" in url else url


def _longest_backticks(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0)
