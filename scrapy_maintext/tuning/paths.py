"""The ways to name an element in a selector, each with a cost: how unlikely it is to hold on a site's other pages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..page.characters import one_line
from ..page.places import is_stable
from ..page.subtrees import Element, opening_text

_PLAIN_TAG = re.compile(r"[a-z][a-z\d-]*")
_PLAIN_VALUE = re.compile(r"[\w:.-]{1,40}", re.ASCII)
_KIND_OF_LINK = re.compile(r"(?:/[a-z_-]{1,20}/|[a-z]{3,20}\.php)(?=[^/]+/?$)", re.IGNORECASE)  # As in /author/ida.
_LABEL = re.compile(r"[^\W\d][^\d]{1,24}")
_LEAD = re.compile(r"[^\W\d]+(?: [^\W\d]+)?:? ")
_TELLING_TAGS = "title", "h1", "time", "article", "main", "header", "footer", "address"
_COMMON_TAGS = "div", "span", "p", "a", "li", "td", "tr", "*"  # Alone, one finds the right value only by chance.
_NAMING_ATTRIBUTES = "itemprop", "rel", "property", "name", "data-testid"
_MOST_CLASSES, _MOST_ANCESTORS, _ANCESTOR_REACH = 4, 3, 8
_NAMED, _TELLING_TAG, _BY_LINK, _PLAIN_TAG_COST = 1, 1.5, 2, 3
_WITHIN, _BY_NEIGHBOUR, _BY_POSITION = 0.3, 3.2, 5


class Path(NamedTuple):
    cost: float
    css: str | None  # None where only XPath can say it.
    xpath: str


def paths_to(element: Element) -> Iterator[Path]:
    steps = list(_steps_for(element))
    yield from (Path(step.cost, step.css, f"//{step.xpath}") for step in steps if step.css not in _COMMON_TAGS)
    for rank, (ancestor, outer) in enumerate(islice(_named_ancestors(element), _MOST_ANCESTORS), 1):
        for step in steps:
            cost = min(step.cost, _BY_LINK) + rank * _WITHIN
            yield Path(cost, f"{outer.css} {step.css}", f"//{outer.xpath}//{step.xpath}")
            if ancestor is element.getparent():
                yield Path(cost + _WITHIN / 2, f"{outer.css} > {step.css}", f"//{outer.xpath}/{step.xpath}")
        yield _by_position(element, ancestor, outer, _BY_POSITION + rank * _WITHIN)
    yield from _by_neighbour(element)


def _steps_for(element: Element) -> Iterator[Path]:
    tag = _tag_of(element)
    for name in filter(is_stable, element.get("class", "").split()[:_MOST_CLASSES]):
        yield Path(_NAMED, f"{tag}.{name}", f"{tag}[has-class('{name}')]")
    if is_stable(name := element.get("id", "")):
        yield Path(_NAMED + _WITHIN / 3, f"{tag}#{name}", f"{tag}[@id='{name}']")
    for attribute in _NAMING_ATTRIBUTES:
        if _PLAIN_VALUE.fullmatch(value := element.get(attribute, "")):
            yield Path(_NAMED, f"{tag}[{attribute}='{value}']", f"{tag}[@{attribute}='{value}']")
    if tag == "a" and (kind := _KIND_OF_LINK.search(element.get("href", ""))):
        yield Path(_BY_LINK, f"a[href*='{kind[0]}']", f"a[contains(@href, '{kind[0]}')]")
    yield Path(_TELLING_TAG if tag in _TELLING_TAGS else _PLAIN_TAG_COST, tag, tag)


def _named_ancestors(element: Element) -> Iterator[tuple[Element, Path]]:
    for ancestor in islice(element.iterancestors(), _ANCESTOR_REACH):
        if ancestor.tag == "body":  # Its names tell of the page, and not of the template.
            yield ancestor, Path(_PLAIN_TAG_COST, "body", "body")
        elif ancestor.tag != "html" and (step := min(_steps_for(ancestor))).cost < _BY_LINK:
            yield ancestor, step


def _by_position(element: Element, ancestor: Element, outer: Path, cost: float) -> Path:
    css, xpath = "", ""
    for inner in element, *element.iterancestors():
        if inner is ancestor:
            break
        tag, number = (
            _tag_of(inner),
            1 + sum(sibling.tag == inner.tag for sibling in inner.itersiblings(preceding=True)),
        )
        css, xpath = f" > {tag}:nth-of-type({number}){css}", f"/{tag}[{number}]{xpath}"
    return Path(cost, f"{outer.css}{css}" if "*" not in css else None, f"//{outer.xpath}{xpath}")


def _by_neighbour(element: Element) -> Iterator[Path]:
    """After the headline or a label such as "Author:", or with words such as "Posted by" at its start."""
    tag = _tag_of(element)
    if (before := element.getprevious()) is not None:
        label = one_line(opening_text(before))
        if before.tag in ("h1", "h2"):
            yield Path(_BY_NEIGHBOUR, f"{before.tag!s} + {tag}", f"//{before.tag!s}/following-sibling::*[1]")
        elif _LABEL.fullmatch(label):
            xpath = f"//{_tag_of(before)}[normalize-space()={literal(label)}]/following-sibling::{tag}[1]"
            yield Path(_BY_NEIGHBOUR, None, xpath)
    if lead := _LEAD.match(one_line(opening_text(element))):
        yield Path(_BY_NEIGHBOUR, None, f"//{tag}[starts-with(normalize-space(), {literal(lead[0].split()[0])})]")


def _tag_of(element: Element) -> str:
    return str(element.tag) if _PLAIN_TAG.fullmatch(str(element.tag)) else "*"


def literal(text: str) -> str:
    """XPath has no escapes."""
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('" + text.replace("'", """', "'", '""") + "')"
