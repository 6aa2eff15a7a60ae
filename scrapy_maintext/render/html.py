"""The body as an HTML fragment. It is safe because it is written anew, and no markup is copied."""

from __future__ import annotations

from html import escape

from .inline import Inlines, Mark, code_language
from .outline import CELLS, Node, numbers
from .tables import cells_of, span


class HtmlWriter:
    def __init__(self, inlines: Inlines) -> None:
        self._inlines = inlines

    def write(self, nodes: list[Node]) -> str:
        return "\n".join([text for node in nodes if (text := self._node(node))])

    def _node(self, node: Node, attributes: str = "") -> str:
        tag = node.tag
        if tag == "hr":
            return "<hr>"
        if tag == "img":
            picture = self._inlines.picture(node.element)
            return _inline([picture]) if picture else ""
        if tag == "pre":
            language = code_language(node.element)
            attributes = f' class="language-{language}"' if language else ""
            return f"<pre><code{attributes}>{escape(node.lines[0].text, quote=False)}</code></pre>"
        if tag == "ol":
            shown = numbers(node)
            attributes = f' start="{shown[0]}"' if shown[0] != 1 else ""
            values = [f' value="{number}"' * (number != shown[0] + index) for index, number in enumerate(shown)]
            inner = "\n".join(map(self._node, node.children, values))
        elif tag == "tr":  # Empty cells keep the others in their columns.
            filled = {cell.element: cell for cell in node.children}
            inner = "".join(
                [self._node(filled.get(cell) or Node(str(cell.tag), cell)) for cell in cells_of(node.element)]
            )
        elif node.lines or ([child.tag for child in node.children] == ["p"] and tag not in ("blockquote", "figure")):
            inner = "<br>".join([_inline(self._inlines.of(line)) for line in node.lines or node.children[0].lines])
        else:
            inner = self.write(node.children)
        if tag in CELLS:
            spans = {name: span(node.element, name) for name in ("colspan", "rowspan")}
            attributes = "".join([f' {name}="{size}"' for name, size in spans.items() if size > 1])
        return f"<{tag}{attributes}>{inner}</{tag}>" if inner or tag in CELLS else ""


def _inline(content: list[Mark | str]) -> str:
    return "".join([escape(part, quote=False) if isinstance(part, str) else _mark(part) for part in content])


def _mark(mark: Mark) -> str:
    if mark.tag == "img":
        return f'<img src="{escape(mark.url)}" alt="{escape(str(mark.content[0]))}">'
    inner = _inline(mark.content)
    if mark.tag == "a":
        return f'<a href="{escape(mark.url)}">{inner}</a>'
    return f'<span class="math">\\({inner}\\)</span>' if mark.tag == "math" else f"<{mark.tag}>{inner}</{mark.tag}>"
