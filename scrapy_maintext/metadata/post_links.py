"""A post's own address."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from urllib.parse import unquote, urldefrag

from ..page.page import Page
from ..page.subtrees import Element
from ..page.urls import absolute_url
from ..structure.entries import Entry

_NUMBER = re.compile(r"\d+")
_OF_POST = re.compile(r"(?:^[a-z]{0,3}|post|msg|message|comment|note|reply|entry|answer)[\W_]*\d+$", re.IGNORECASE)
_POST_NUMBER_OR_DATE = re.compile(r"#\s?\d+|.*(?:\d:\d\d|\d{4}|\bago\b).*")
_MOST_ELEMENTS = 300


def link_to(page: Page, entry: Entry) -> str | None:
    """A link in its header that leads to one of its anchors or, failing that, the anchor itself."""
    elements = list(islice(_around_message(page, entry), _MOST_ELEMENTS))
    anchors = [name for each in elements if (name := _anchor_of(each)) and _OF_POST.search(name)]
    links = [(each, each.get("href", "")) for each in elements if each.tag == "a"]
    numbers = {_NUMBER.findall(name)[-1] for name in anchors}
    to_anchor = (href for _, href in links if unquote(href.partition("#")[2]) in anchors)
    # The buttons to quote or report it have its number too.
    by_number = (href for each, href in links if _ends_in(href, numbers) and _shows_number_or_date(each))
    own = (
        f"{urldefrag(page.url or '').url}#{name}"
        for each in _wrappers(page, entry)
        if (name := _anchor_of(each)) in anchors
    )
    urls = (absolute_url(each, page.base) for each in chain(to_anchor, by_number, own))
    return next(filter(None, urls), None)


def _wrappers(page: Page, entry: Entry) -> list[Element]:
    """From the post's element down to its message."""
    first = page.blocks[entry.message[0]].element
    inner = takewhile(lambda each: each is not entry.element, (first, *first.iterancestors()))
    return [entry.element, *reversed(list(inner))] if entry.element in (first, *first.iterancestors()) else []


def _around_message(page: Page, entry: Entry) -> Iterator[Element]:
    """The elements of its header and footer, with those that show no text, and the message's wrappers."""
    wrappers, ranges, own = _wrappers(page, entry), page.boxes.ranges, set(entry.lines)
    yield from wrappers
    for holder in wrappers:
        for child in holder:
            start, end = ranges.get(child, (0, 0))
            is_in_message = holder is page.blocks[entry.message[0]].element and child not in ranges
            if not is_in_message and (start == end or (start in own and end - 1 in own)):
                yield from child.iter()
    for at in entry.lines:
        if page.blocks[at].element not in wrappers:
            yield from (
                each for owner in page.blocks[at].owners for each in (owner, *islice(owner.iterancestors("a"), 1))
            )


def _anchor_of(element: Element) -> str | None:
    return element.get("id") or (element.get("name") if element.tag == "a" else None)


def _ends_in(reference: str, numbers: set[str]) -> bool:
    return any(each in numbers for each in _NUMBER.findall(reference)[-1:])


def _shows_number_or_date(link: Element) -> bool:
    return link.find(".//time") is not None or bool(_POST_NUMBER_OR_DATE.fullmatch("".join(link.itertext()).strip()))
