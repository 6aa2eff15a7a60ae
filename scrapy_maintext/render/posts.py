"""Posts and comments, as values and within a thread's Markdown."""

from __future__ import annotations

from typing import TypedDict

from lxml import etree

from ..page.page import Page
from ..page.subtrees import Element
from ..page.walk import Block
from ..structure.entries import Entry
from .outline import implied, outline
from .text import around, render_text


class Post(TypedDict):
    author: str | None
    published: str | None
    url: str | None
    text: str


def message_of(page: Page, entry: Entry) -> str:
    return render_text(outline([page.blocks[at] for at in entry.message], holders_of(page, entry)))


def holders_of(page: Page, entry: Entry) -> set[Element]:
    """The elements that hold its whole message, and so are only layout."""
    holders = around(page.blocks[entry.message[0]], page.blocks[entry.message[-1]])
    return {each for each in holders if each.tag != "blockquote"}


def with_bylines(page: Page, parts: list[Block | Element], posts: list[tuple[Entry, Post]]) -> list[Block | Element]:
    """*parts* with each post's author and date before it. Where it has neither, a rule parts it from the last."""
    bylines = {
        id(page.blocks[entry.message[0]]): " · ".join(filter(None, (post["author"], post["published"])))
        for entry, post in posts
    }
    found: list[Block | Element] = []
    for part in parts:
        if byline := bylines.get(id(part)):
            found.append(implied(byline))
        elif byline is not None and found:
            found.append(etree.Element("hr"))
        found.append(part)
    return found
