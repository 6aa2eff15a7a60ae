"""The body as an HTML fragment. It is safe because it is written anew, and no markup is copied."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from itertools import pairwise
from urllib.parse import unquote

from ..page.code_blocks import code_language
from ..page.elements import HEADINGS
from ..page.tables import cells_of, span
from .inline import Inlines, Mark
from .outline import CELLS, FOOTNOTE, Node, leaves, numbers, task_states
from .sections import anchor_of

_CHECKBOXES = {None: "", False: '<input type="checkbox" disabled> ', True: '<input type="checkbox" disabled checked> '}


class HtmlWriter:
    def __init__(self, inlines: Inlines) -> None:
        self._inlines = inlines
        self._linked: set[str] = set()  # The fragments of the body's links.
        self._used: set[str] = set()

    def write(self, nodes: Sequence[Node]) -> str:
        owners = {owner for leaf in leaves(nodes) for line in leaf.lines if line.inlines for owner in line.owners}
        parents = {parent for owner in owners if (parent := owner.getparent()) is not None}
        references = {each.get("href", "") for each in owners | parents}
        self._linked = {unquote(each.partition("#")[2]) for each in references} - {""}
        return self._nodes(nodes)

    def _nodes(self, nodes: Sequence[Node]) -> str:
        return "\n".join([text for node in nodes if (text := self._node(node))])

    def _node(self, node: Node, attributes: str = "", lead: str = "") -> str:
        tag = node.tag
        if tag == FOOTNOTE:
            return self._nodes(node.children)
        if tag == "hr":
            return "<hr>"
        if tag == "img":
            picture = self._inlines.picture(node.element)
            return _inline([picture]) if picture else ""
        attributes += self._id(node)
        if tag == "pre":
            language = code_language(node.element)
            named = f' class="language-{language}"' if language else ""
            return f"<pre{attributes}><code{named}>{escape(node.lines[0].text, quote=False)}</code></pre>"
        if tag == "label":
            return f"<p{attributes}><strong>{_inline(self._inlines.of(node.lines[0], without='strong'))}</strong></p>"
        if tag == "ol" and (start := numbers(node)[0]) != 1:
            attributes += f' start="{start}"'
        if tag in CELLS:
            spans = {name: span(node.element, name) for name in ("colspan", "rowspan")}
            attributes += "".join([f' {name}="{size}"' for name, size in spans.items() if size > 1])
        inner = self._inner(node)
        return f"<{tag}{attributes}>{lead}{inner}</{tag}>" if inner or tag in CELLS else ""

    def _inner(self, node: Node) -> str:
        children = node.children
        if node.tag in ("ul", "ol"):
            leads = [_CHECKBOXES[is_done] for is_done in task_states(children)]
            return "\n".join(map(self._node, children, _values(node), leads))
        if node.tag == "tr":  # Empty cells keep the others in their columns.
            filled = {cell.element: cell for cell in children}
            return "".join(
                [self._node(filled.get(each) or Node(str(each.tag), each)) for each in cells_of(node.element)]
            )
        if node.is_signature:
            return "<br>".join(map(_inline, self._inlines.of_heading(node)))
        is_one_paragraph = len(children) == 1 and children[0].tag == "p" and node.tag not in ("blockquote", "figure")
        if is_one_paragraph and not self._is_linked(children[0]):
            node = children[0]
        if node.lines:
            return "<br>".join([_inline(self._inlines.of(line)) for line in node.lines])
        return self._nodes(children)

    def _id(self, node: Node) -> str:
        """Headings keep theirs, for links from outside. Other elements do if the body links to them."""
        if node.tag in HEADINGS:
            anchor = anchor_of(node.element, self._linked) or anchor_of(node.element)
        elif self._linked and (node.lines or node.tag in ("li", "dt")):
            anchor = anchor_of(node.element, self._linked)
        else:
            return ""
        if anchor is None or anchor in self._used:
            return ""
        self._used.add(anchor)
        return f' id="{escape(anchor)}"'

    def _is_linked(self, node: Node) -> bool:
        anchor = anchor_of(node.element, self._linked) if self._linked else None
        return anchor is not None and anchor not in self._used


def _values(items: Node) -> list[str]:
    """For each item, the attribute that it needs if its number does not follow from the last."""
    if items.tag != "ol":
        return [""] * len(items.children)
    shown = numbers(items)
    return ["", *(f' value="{number}"' if number != last + 1 else "" for last, number in pairwise(shown))]


def _inline(content: list[Mark | str]) -> str:
    return "".join([escape(part, quote=False) if isinstance(part, str) else _mark(part) for part in content])


def _mark(mark: Mark) -> str:
    if mark.tag == "img":
        return f'<img src="{escape(mark.url)}" alt="{escape(str(mark.content[0]))}">'
    inner = _inline(mark.content)
    if mark.tag == "a":
        return f'<a href="{escape(mark.url)}">{inner}</a>'
    return f'<span class="math">\\({inner}\\)</span>' if mark.tag == "math" else f"<{mark.tag}>{inner}</{mark.tag}>"
