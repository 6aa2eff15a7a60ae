"""CSS selectors for a page's elements, made only of names that are likely to last."""

from __future__ import annotations

import re
from itertools import islice

from ..page.subtrees import Element
from ..page.walk import Block

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,40}")
# Hashes from build tools, and the ids, tags and categories of one post.
_GENERATED = re.compile(
    r"\d{3}|\d[A-Za-z]+\d|^(?:css|sc|jsx|svelte|astro|emotion|tag|category|author)-(?!(?:box|bio|info|name|list)$)|"
    r"[-_](?=[a-z]*[A-Z][a-z]?[A-Z\d]|[A-Za-z]+\d[A-Za-z]|\d[A-Za-z]{3})|^(?:[a-z]{0,2}[A-Z]){2,}[a-z]{0,3}$"
)
_MOST_CLASSES, _MOST_OF_PARENT, _ANCESTOR_REACH = 4, 2, 30
_LONGEST_LINE = 200
_TELLING_TAGS = ("article", "main", "aside", "footer", "header", "form", "figure", "blockquote")


def own_selectors(element: Element) -> list[str]:
    tag = str(element.tag)
    if not tag.isalnum() or not tag.isascii() or tag in ("html", "body"):
        return []
    names = [("#", element.get("id", "")), *((".", name) for name in element.get("class", "").split()[:_MOST_CLASSES])]
    found = [
        f"{tag}{mark}{name}" for mark, name in names if _PLAIN_NAME.fullmatch(name) and not _GENERATED.search(name)
    ]
    if element.get("itemprop") == "articleBody":
        found.append("[itemprop=articleBody]")
    return [*found, tag] if tag in _TELLING_TAGS else found


def selectors_of(element: Element) -> list[str]:
    """The element by its own names, and as a child of its parent."""
    parent, tag = element.getparent(), str(element.tag)
    if parent is None or not (tag.isalnum() and tag.isascii()):
        return []
    return own_selectors(element) + [f"{each} > {tag}" for each in own_selectors(parent)[:_MOST_OF_PARENT]]


def by_text(block: Block) -> str | None:
    """For a line that has nothing but its words to know it by. It can match nothing else."""
    is_plain = block.tag.isalnum() and block.tag.isascii() and '"' not in block.text and not block.is_code
    return f'//{block.tag}[normalize-space()="{block.text}"]' if is_plain and len(block.text) <= _LONGEST_LINE else None


def selector_path(element: Element) -> str:
    """A short selector for people to read: the element within its nearest named ancestor."""
    if own := own_selectors(element):
        return own[0]
    tag = re.sub(r"[^\w-]", "", str(element.tag), flags=re.ASCII)
    for distance, ancestor in enumerate(islice(element.iterancestors(), _ANCESTOR_REACH)):
        if named := own_selectors(ancestor):
            return f"{named[0]}{' ' if distance else ' > '}{tag}"
    return tag
