"""The parts of a page that never hold its text: scripts, styles, drawings and menus.

They are most of a page's bytes and a third of its elements, so they are left out of the tree that is read.
Menus are only set aside, since a page's tags and its pager stand in them.
"""

from __future__ import annotations

from turbohtml import Document, Element, Node, Text

FEED = "[type*=rss], [type*=atom]"
_DROPPED = f"""script:not([type*="ld+json" i], [type^="math/tex"]), style,
    link:not([rel*=canonical i], [rel~=next i], {FEED}), template:not([shadowrootmode], [shadowmode], [shadowroot])"""
_EMPTIED = "svg, select"
_SHORTEST_STATE = 25
_LANDMARKS = "h1", "main", "article"
_LONGEST_MENU_ITEM = 48
_LONGEST_MENU_LABEL = 30
_LONGEST_MENU_NOTE = 100
_MOST_MENU_NOTES = 300  # Characters, in all.


class Unread:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._menus = [nav for nav in document.select("nav:not(nav *)") if not _holds_article(nav)]
        self._menu_items = _menu_items(document)
        self._dropped, self._emptied = document.select(_DROPPED), document.select(_EMPTIED)
        self._set_aside: list[tuple[Node, Node]] = []  # Each with the node that keeps its place.

    def fates(self) -> dict[str, list[Element]]:
        """An element is emptied where the fact that it stood there says something of the text beside it."""
        return {"dropped": self._dropped + self._menu_items, "emptied": self._emptied + self._menus}

    def take_out(self) -> None:
        self._set_aside = [(item, Text("")) for item in self._menu_items]
        self._set_aside += [(menu, Element("nav")) for menu in self._menus]
        for part, stand_in in self._set_aside:
            part.replace_with(stand_in)
        for element in self._dropped:
            element.decompose()
        for element in self._emptied:
            element.clear()

    def scripts(self) -> list[str]:
        return [text for each in self.script_tags() if len(text := each.text) >= _SHORTEST_STATE]

    def script_tags(self) -> list[Element]:
        return [each for each in self._dropped if each.tag == "script"]

    def with_menus(self) -> Document:
        while self._set_aside:
            part, stand_in = self._set_aside.pop()
            if stand_in.parent is not None:  # Otherwise it stood in something that was emptied.
                stand_in.replace_with(part)
        return self._document


def _holds_article(nav: Element) -> bool:
    """A <nav> that was left open does, and some pages use one for their layout."""
    if nav.select_one(", ".join(_LANDMARKS)) is not None:
        return True
    if nav.select_one("p, br, pre") is None:
        return False
    if _sizes(nav, "", _LONGEST_MENU_NOTE):
        return True
    return sum(_sizes(nav, "or ancestor::a", _LONGEST_MENU_LABEL)) > _MOST_MENU_NOTES


def _sizes(element: Element, excluded: str, least: int) -> list[int]:
    """The lengths of the pieces of text in *element* that are longer than *least*."""
    texts = element.xpath(f".//text()[string-length() > {least}][not(parent::script or parent::style {excluded})]")
    assert isinstance(texts, list)
    return [size for text in texts if (size := len(str(text).strip())) > least]


def _menu_items(document: Document) -> list[Element]:
    """List items that are one short link, before the page's first landmark or after its main part."""
    found = document.select("h1, main, article, footer, li:not(main *, article *)")
    tags = [element.tag for element in found]
    start = min((tags.index(tag) for tag in _LANDMARKS if tag in tags), default=None)
    if start is None:
        return []
    last = {tag: at for at, tag in enumerate(tags)}
    end = last.get("main", last.get("footer", -1))
    if end < start or any(found[at].closest("main") is None for at in range(end, len(tags)) if tags[at] == "h1"):
        end = len(found)
    return [element for element in found[:start] + found[end:] if element.tag == "li" and _is_short_link(element)]


def _is_short_link(item: Element) -> bool:
    link = item.select_one("a, li")
    if link is None or link.tag != "a" or item.select_one("li") is not None:
        return False
    text = item.text.strip()
    return len(text) <= _LONGEST_MENU_ITEM and text == link.text.strip()
