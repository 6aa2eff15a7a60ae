"""Who wrote the article."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from ..page.characters import one_line
from ..page.elements import Element
from ..page.roles import letters
from ..page.walk import Block
from .calendar import dates_in
from .identity import site_name
from .language import declared_language
from .linked_data import plain
from .names import BY, names_in
from .sources import Sources, value_of

_TAGS = "author", "article:author", "parsely-author", "citation_author", "dc.creator", "sailthru.author", "byl"
_AUTHOR_LABEL = re.compile(r"author|byline|autor|auteur|writer|username", re.IGNORECASE)
_NOT_NAME_LABEL = re.compile(r"bio|desc|role|job|position|title|date|time|social|follow|photo|label", re.IGNORECASE)
_FULL_NAME = re.compile(
    r"(?:^|[·•|] |\d{4} )([A-ZÀ-Þ][a-zß-ž-]+(?:-[A-Z][a-z]+)?(?: [A-Z]\.)? [A-ZÀ-Þ][a-zß-ž'’-]+)"
    r"(?=$| [·•|]| [A-Z][a-z]{2,8}\.? \d)"
)
_NOT_NAME_WORD = re.compile(
    r"(?:ing|ion|ment|ed|ics|ness|ity|ies|ews|ips|ts|ces)\b|\b(?:Read|Share|Home|Blog|Post|Time|Press|Guide|The|All|No|Last)\b"
)
_PROFILE_LINK = re.compile(
    r"/(?:authors?|autor(?:en|es)?|auteurs?|profiles?|staff|people|by|contributors?|writers?)/[^/]"
)


def authors(sources: Sources) -> list[str]:
    """The first source that names someone. The publisher itself counts only if nobody else is named."""
    publisher = letters(site_name(sources) or "")
    fallback: list[str] = []
    for is_stated, found in _candidates(sources):
        names = list({letters(name): name for name in found}.values())
        if people := [name for name in names if letters(name) != publisher]:
            return people
        fallback = fallback or names * is_stated
    return fallback


def _candidates(sources: Sources) -> Iterator[tuple[bool, list[str]]]:
    yield True, [name for value in sources.linked.values("author") for name in _linked_names(value)]
    for tag in _TAGS:
        values = [plain(value) or "" for value in sources.page.meta.get(tag, ())]
        if tag == "citation_author":
            values = [" ".join(reversed(value.split(", "))) for value in values]
        yield False, [name for value in values for name in names_in(value)]
    marked = list(islice(sources.microdata("author"), 10))
    # In a forum every post has one, and only the first wrote the page.
    together = [each for each in marked if _is_near(each, marked[0])]
    yield True, [name for each in together for name in names_in(_microdata_name(each))]
    for block in sources.byline_blocks:
        if (names := _shown_names(block)) and not sources.is_elsewhere(block.owners[0]):
            yield True, names
    yield False, _beside_date(sources)


def _beside_date(sources: Sources) -> list[str]:
    """With nothing to mark it, a full name that shares the date line, or stands next to it, is the byline."""
    lines = [block.text for block in sources.byline_blocks[:8]]
    for at, line in enumerate(lines):
        if next(dates_in(line, declared_language(sources)), None):
            for text in line, *lines[max(0, at - 1) : at], *lines[at + 1 : at + 2]:
                if (found := _FULL_NAME.search(text)) and not _NOT_NAME_WORD.search(found[1]):
                    return names_in(found[1])
            break
    return []


def _linked_names(value: object) -> list[str]:
    if isinstance(value, dict):
        parts = value.get("givenName"), value.get("familyName")
        value = value.get("name") or " ".join(filter(None, map(plain, parts)))
    return [name for each in (value if isinstance(value, list) else [value]) for name in names_in(plain(each) or "")]


def _is_near(element: Element, other: Element) -> bool:
    return not set(islice(element.iterancestors(), 2)).isdisjoint(islice(other.iterancestors(), 2))


def _microdata_name(element: Element) -> str:
    named = (each for each in element.iterdescendants() if each.get("itemprop") == "name")
    return value_of(next(named, element))


def _shown_names(block: Block) -> list[str]:
    text = block.text
    lead = BY.search(text)
    # "By" must open the line, or follow a date or a separator: "Photo by" names someone else.
    if lead and lead.start() and text[: lead.start()].rstrip()[-1].isalpha() and not text[lead.start()].isupper():
        if re.search(r"(?i)photo|foto|review|edit|check|image|illustr|sponsor|power", text[: lead.start()]):
            return []
        lead = None
    links = {link: None for owner in block.owners for link in (owner, owner.getparent()) if _is_profile_link(link)}
    if links:
        return [name for link in links if link is not None for name in names_in(one_line("".join(link.itertext())))]
    if lead and text[lead.end() :]:
        return [name for name in names_in(text[lead.end() :]) if _is_capitalised(name)]
    for element in dict.fromkeys((*block.owners, block.element, block.element.getparent())):
        label = "" if element is None else f"{element.get('class', '')} {element.get('data-testid', '')}"
        if element is not None and _AUTHOR_LABEL.search(label) and not _NOT_NAME_LABEL.search(label):
            shown = text if element is block.element.getparent() else one_line(" ".join(element.itertext()))
            if len(shown) < 80:
                return [name for name in names_in(shown) if _is_capitalised(name) or " " not in name]
    return []


def _is_profile_link(link: Element | None) -> bool:
    return (
        link is not None
        and link.tag == "a"
        and bool("author" in link.get("rel", "") or _PROFILE_LINK.search(link.get("href", "")))
    )


def _is_capitalised(name: str) -> bool:
    words = name.split()
    return not words[0][0].islower() and not words[-1][0].islower() and len(words) < 6
