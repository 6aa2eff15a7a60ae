"""Where a link to a place in the page leads in its Markdown, which has no anchors but those of its headings."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from ..page.elements import HEADINGS
from ..page.page import Page
from ..page.subtrees import Element
from .outline import Node
from .sections import at_start_of

_IN_SLUGS = "L", "M", "Nd", "Nl", "Pc"  # Unicode's letters, marks, digits and connectors.


def anchors_of(page: Page, nodes: Sequence[Node], title: str | None) -> dict[str, str]:
    """For each id in the page, the anchor of the heading that it stands at or under. *title* is the first heading."""
    headings = list(_headings(nodes))
    texts = [" ".join(line.text for line in each.lines) for each in headings]
    if not headings:
        return {}
    slugs = _slugs(texts) if texts[0] == title else _slugs([title or "", *texts])[1:]
    at_heading: dict[Element, str] = {}
    for heading, slug in zip(headings, slugs, strict=True):
        at_heading |= {each: slug for each in at_start_of(heading.element) if each not in at_heading}
    anchors, current = {slug: slug for slug in slugs}, ""
    for element in page.tree.root.iter():
        current = at_heading.get(element, current)
        if current and (name := element.get("id") or element.get("name")):
            anchors[name] = current
    return anchors


def _headings(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.tag in HEADINGS:
            yield node
        elif node.tag != "table":  # A cell can hold none.
            yield from _headings(node.children)


def _slugs(texts: list[str]) -> list[str]:
    """As GitHub and VS Code make them."""
    seen: Counter[str] = Counter()
    slugs = []
    for text in texts:
        kept = (each for each in text.lower() if each in "- " or unicodedata.category(each).startswith(_IN_SLUGS))
        slug = plain = "".join(kept).replace(" ", "-")
        while slug in seen:
            seen[plain] += 1
            slug = f"{plain}-{seen[plain]}"
        seen[slug] = 0
        slugs.append(slug)
    return slugs
