"""A short CSS selector for an element, for people to read and to start their own from."""

from __future__ import annotations

import re
from itertools import islice

from ..page.places import is_stable
from ..page.subtrees import Element

_MOST_CLASSES, _ANCESTOR_REACH = 4, 30
_TELLING_TAGS = "article", "main", "aside", "footer", "header", "form", "figure", "blockquote"


def selector_path(element: Element) -> str:
    """The element by its own name, or within its nearest named ancestor."""
    if own := _own_selector(element):
        return own
    tag = re.sub(r"[^\w-]", "", str(element.tag), flags=re.ASCII)
    for distance, ancestor in enumerate(islice(element.iterancestors(), _ANCESTOR_REACH)):
        if named := _own_selector(ancestor):
            return f"{named}{' ' if distance else ' > '}{tag}"
    return tag


def _own_selector(element: Element) -> str | None:
    tag = str(element.tag)
    if not tag.isalnum() or not tag.isascii() or tag in ("html", "body"):
        return None
    names = [("#", element.get("id", "")), *((".", name) for name in element.get("class", "").split()[:_MOST_CLASSES])]
    found = (f"{tag}{mark}{name}" for mark, name in names if is_stable(name))
    return next(found, tag if tag in _TELLING_TAGS else None)
