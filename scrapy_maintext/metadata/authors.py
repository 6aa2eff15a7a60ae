"""Who wrote the article."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from ..page.characters import one_line
from ..page.elements import HEADINGS
from ..page.language import declared_language
from ..page.linked_data import listed, plain
from ..page.roles import letters
from ..page.subtrees import Element, opening_text
from ..page.walk import Block
from ..written.calendar import dates_in
from ..written.names import BY, han_names_in, names_in
from .identity import site_name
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
_ORGANISATION = re.compile(
    r"\b(?:corporation|company|broadcasting|media|news|group|publishing|verlag|gmbh|inc|ltd|llc)\b|\.(?:com|org|net)\b",
    re.IGNORECASE,
)
_OTHER_CREDIT = re.compile(r"photo|foto|review|edit|check|image|illustr|sponsor|power", re.IGNORECASE)
_BRACKETS = re.compile(r"[（(【][^（(【】)）]{4,60}[】)）]")
_MOST_MARKED, _MOST_LINES_TO_DATE, _MOST_OWNERS = 10, 8, 30
_LONGEST_LABELLED, _MOST_WORDS, _OPENING = 80, 5, 120
_TWO_FULL_NAMES = 4  # Words.


def authors(sources: Sources) -> list[str]:
    """The first source that names a person. An organisation counts only if nobody else is named."""
    publisher = letters(site_name(sources) or "")
    fallback: list[str] = []
    for found, is_meta in _candidates(sources):
        names = list({letters(name): name for name in found}.values())
        others = [name for name in names if letters(name) != publisher]
        if others and not (is_meta and all(map(_ORGANISATION.search, others))):
            return _taken_apart(others, sources)
        if not fallback:  # Sites put their own name in the meta tags of every page.
            fallback = others if is_meta else names
    return fallback or [name for name in _beside_date(sources) if letters(name) != publisher]


def _candidates(sources: Sources) -> Iterator[tuple[list[str], bool]]:
    """Each source's names, and whether it is a meta tag."""
    yield [name for value in sources.linked.values("author") for name in _linked_names(value)], False
    for tag in _TAGS:
        values = [plain(value) or "" for value in listed(sources.page.meta.get(tag, []))]
        if tag == "citation_author":
            values = [" ".join(reversed(value.split(", "))) for value in values]
        yield [name for value in values for name in names_in(value)], True
    marked = list(islice(sources.microdata("author"), _MOST_MARKED))
    # In a forum every post has one, and only the first wrote the page.
    together = [each for each in marked if _is_near(each, marked[0])]
    yield [name for each in together for name in names_in(_microdata_name(each))], False
    for block in sources.byline_blocks:
        if names := _shown_names(block):
            yield names, False
    yield _within_body(sources), False


def _taken_apart(names: list[str], sources: Sources) -> list[str]:
    """Some systems join several names with nothing between them, and another source has them apart."""
    if len(names) > 1 or len(names[0].split()) < _TWO_FULL_NAMES:
        return names
    apart = (found for found, _ in _candidates(sources) if len(found) > 1)
    return next((found for found in apart if letters("".join(found)) == letters(names[0])), names)


def _within_body(sources: Sources) -> list[str]:
    """Chinese reports name their writers in brackets, at the start or the end."""
    body = sources.body.nonzero()[0]
    if sources.is_listing or not len(body):
        return []
    ends = f"{sources.page.blocks[body[0]].text[:_OPENING]} {sources.page.blocks[body[-1]].text[-_OPENING:]}"
    return next(filter(None, map(han_names_in, _BRACKETS.findall(ends))), [])


def _beside_date(sources: Sources) -> list[str]:
    """With nothing to mark it, a full name that shares the date line, or stands next to it, is the byline."""
    lines = [block.text for block in sources.byline_blocks[:_MOST_LINES_TO_DATE]]
    for at, line in enumerate(lines):
        if any(dates_in(line, declared_language(sources.page))):
            for text in line, *lines[max(0, at - 1) : at], *lines[at + 1 : at + 2]:
                if (found := _FULL_NAME.search(text)) and not _NOT_NAME_WORD.search(found[1]):
                    return names_in(found[1])
            break
    return []


def _linked_names(value: object) -> list[str]:
    if not isinstance(value, Mapping):
        return names_in(plain(value) or "")
    if not value.get("name"):
        return names_in(" ".join(filter(None, (plain(value.get("givenName")), plain(value.get("familyName"))))))
    texts = [plain(each, "name") or "" for each in listed(value["name"])[:_MOST_MARKED]]
    return [name for text in texts for name in names_in(text)]


def _is_near(element: Element, other: Element) -> bool:
    return not set(islice(element.iterancestors(), 2)).isdisjoint(islice(other.iterancestors(), 2))


def _microdata_name(element: Element) -> str:
    named = (each for each in element.iterdescendants() if each.get("itemprop") == "name")
    return value_of(next(named, element))


def _shown_names(block: Block) -> list[str]:
    text, owners = block.text, block.owners[:_MOST_OWNERS]
    if not text.endswith("。") and (names := han_names_in(text)):
        return names
    lead = BY.search(text)
    # "By" must open the line, or follow a date or a separator: "Photo by" names someone else.
    if lead and (before := text[: lead.start()].rstrip())[-1:].isalpha():
        if _OTHER_CREDIT.search(before) and text[lead.start()].islower():
            return []
        if text[lead.start()].islower() or _is_title(block):
            lead = None
    around = dict.fromkeys(each for owner in owners for each in (owner, owner.getparent()) if each is not None)
    if links := list(filter(_is_profile_link, around)):
        return [name for link in links for name in names_in(one_line(opening_text(link)))]
    if lead and text[lead.end() :]:
        return list(filter(_is_capitalised, names_in(text[lead.end() :])))
    parent = block.element.getparent()
    for element in dict.fromkeys((*owners, block.element, parent)):
        label = "" if element is None else f"{element.get('class', '')} {element.get('data-testid', '')}"
        if element is not None and _AUTHOR_LABEL.search(label) and not _NOT_NAME_LABEL.search(label):
            shown = text if element is parent else one_line(opening_text(element, " "))
            if len(shown) < _LONGEST_LABELLED:
                return [name for name in names_in(shown) if _is_capitalised(name) or " " not in name]
    return []


def _is_title(block: Block) -> bool:
    """A heading, or a link to one, which may have "By" amid its words."""
    return block.tag in HEADINGS or block.linked >= len(block.text)


def _is_profile_link(element: Element) -> bool:
    return element.tag == "a" and bool(
        "author" in element.get("rel", "") or _PROFILE_LINK.search(element.get("href", ""))
    )


def _is_capitalised(name: str) -> bool:
    words = name.split()
    return not words[0][0].islower() and not words[-1][0].islower() and len(words) <= _MOST_WORDS
