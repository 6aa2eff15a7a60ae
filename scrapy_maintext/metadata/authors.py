"""Who wrote the article."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from ..page.linked_data import listed, plain, types_of
from ..page.page import Page
from ..page.roles import letters
from ..page.subtrees import Element
from ..structure import structure_of
from ..structure.cues import WHEN, WHO
from ..text.names import BY, han_names_in, names_in
from .claims import Choice, Claim, best, facts, pooled
from .pieces import fields_in
from .sources import Sources, value_of

Names = list[str]

_TAGS = "author", "article:author", "parsely-author", "citation_author", "dc.creator", "sailthru.author", "byl"
_DECLARATIONS = "JSON-LD", "meta author", "other meta", "microdata"
_CREDITS = {"by", "after author", "labelled in Chinese"}
_FULL_NAME = re.compile(r"[A-ZÀ-Þ][a-zß-ž'’-]+(?:-[A-Z][a-z]+)?(?: [A-Z]\.)? [A-ZÀ-Þ][\w'’-]+")
_IDEOGRAPHS = re.compile(r"[\u3040-\ud7af·]{2,6}")  # Or kana, or Hangul.
_NOT_NAME_WORD = re.compile(
    r"(?:ing|ion|ment|ed|ics|ness|ity|ies|ews|ips|ts|ces)\b|\b(?:Read|Share|Home|Blog|Post|Time|Press|Guide|Edit|Suggest|The|All|No|Last|About|My|Recent)\b"
)
_ORGANISATION = re.compile(
    r"\b(?:corporation|company|broadcasting|media|news|group|publishing|verlag|gmbh|inc|ltd|llc)\b|\.(?:com|org|net)\b",
    re.IGNORECASE,
)
_OTHER_CREDIT = re.compile(
    r"photo|foto|review|edit|check|image|illustr|sponsor|power|theme|design|hosted", re.IGNORECASE
)
# In the names of the evidence.
_MARK = re.compile(r"author|^by|meta|JSON|micro|post|Chinese|brackets")
_SUPPORT = re.compile(f"{_MARK.pattern}|date")
_FAINT_SUPPORT = {"far class author"}
_COLOPHON = re.compile(r"©|copyright|rights reserved|powered by|\btheme\b", re.IGNORECASE)
_AFTER_TIME = re.compile(r"(?:\d ?[ap]m| ago)$", re.IGNORECASE)
_BRACKETS = re.compile(r"[（(【][^（(【】)）]{4,60}[】)）]")
_SMALL_BOX = 6  # Blocks.
_MOST_MARKED, _MOST_WORDS, _OPENING, _CREDIT_REACH = 10, 4, 120, 16


def authors(sources: Sources) -> Choice[Names]:
    agreed = _agreed(sources)
    return Choice(agreed) if agreed else best("authors", author_claims(sources))


def _agreed(sources: Sources) -> Names | None:
    """People whom every declaration names, and the lines by the headline too. No other claim could beat them."""
    if sources.may_have_entries:
        return None
    claims = [_claim(sources, *each) for each in _declared_in_head(sources) if each[0]]
    if len({claim.key for claim in claims}) != 1 or not all(map(_FULL_NAME.fullmatch, claims[0].value)):
        return None
    names, lines = claims[0].value, (sources.page.blocks[at].text for at in sources.over_text)
    byline = next((line for line in lines if names[0].casefold() in line.casefold()), "")
    is_shown = all(name.casefold() in byline.casefold() for name in names) and len(names_in(byline)) <= len(names)
    return names if is_shown and claims[0].key not in sources.site_names else None


def author_claims(sources: Sources) -> list[Claim[Names]]:
    opener = sources.opening[0]  # A thread shows many names, and only its first post's is the writer's.
    found = (*_declared(sources), *([([opener], ["opening post"])] if opener else _shown(sources)))
    if opener:  # Its markup may run the name together with a rank.
        found = tuple(each for each in found if not any(name.startswith(f"{opener} ") for name in each[0]))
    # Some systems join several names with nothing between them, and another source has them apart.
    claims = pooled(sorted((_claim(sources, *each) for each in found if each[0]), key=lambda claim: -len(claim.value)))
    claims = [claim for claim in claims if _is_byline(claim.evidence)]
    header = letters(" ".join([sources.page.blocks[at].text for at in sources.header]))
    titles = letters(" ".join(sources.page.titles))
    masthead = letters(sources.page.blocks[0].text) if sources.page.blocks else ""
    credited = {claim.key for claim in claims if claim.evidence & _CREDITS and "by amid words" not in claim.evidence}
    things = (each for each in sources.linked.values("author") if isinstance(each, Mapping))
    persons = {letters(plain(each, "name") or "") for each in things if types_of(each) == ["Person"]}
    for claim in claims:
        names, key = claim.value, str(claim.key)
        others = [str(each.key) for each in claims if each is not claim]
        has_site_name = any(name in key for name in sources.site_names)
        claim.evidence |= facts(
            in_header=letters(names[0]) in header,
            site_name=key in sources.site_names,
            person_as_site=key in sources.site_names and _FULL_NAME.fullmatch(names[0]),
            site_is_credited=has_site_name and key in credited,
            site_is_a_person=has_site_name and key in persons,
            declared_person=key in persons,
            unmarked=not any(map(_MARK.search, claim.evidence)),
            as_masthead=key == masthead,
            in_title=key in titles and key not in sources.site_names,
            has_site_name=has_site_name,
            organisation=_ORGANISATION.search(names[0]),
            full_name=all(map(_FULL_NAME.fullmatch, names)),
            common_words=_NOT_NAME_WORD.search(names[0]),
            one_word=" " not in names[0] and not _IDEOGRAPHS.fullmatch(names[0]),
            many_words=any(name.count(" ") >= _MOST_WORDS for name in names),
            lower_case=any(word[0].islower() for name in names for word in (name, name.split()[-1])),
            another_is_credited=bool(credited) and key not in credited,
            several=len(names) > 1,
            only_one=len(claims) == 1,
            only_shown=claim.evidence.isdisjoint(_DECLARATIONS),
            ideographs=_IDEOGRAPHS.fullmatch(names[0]),
            part_of_another=any(key in other for other in others),
            holds_another=any(other in key for other in others),
        )
    return claims


def _claim(sources: Sources, names: Names, evidence: Iterable[str]) -> Claim[Names]:
    """The publisher counts only if nobody else is named."""
    distinct = {letters(name): name for name in names}
    distinct = {key: name for key, name in distinct.items() if key not in sources.site_names} or distinct
    return Claim(list(distinct.values()), "".join(distinct), set(evidence))


def _declared_in_head(sources: Sources) -> Iterator[tuple[Names, Iterable[str]]]:
    yield [name for value in sources.linked.values("author") for name in _linked_names(value)], ["JSON-LD"]
    for tag in _TAGS:
        values = [plain(value) or "" for value in listed(sources.page.meta.get(tag, []))]
        if tag == "citation_author":
            values = [" ".join(reversed(value.split(", "))) for value in values]
        names = [name for value in values for name in names_in(value)]
        yield names, ["meta author" if tag == "author" else "other meta"]


def _declared(sources: Sources) -> Iterator[tuple[Names, Iterable[str]]]:
    yield from _declared_in_head(sources)
    marked = list(islice(sources.microdata("author"), _MOST_MARKED))
    together = [each for each in marked if _is_near(each, marked[0])]
    yield [name for each in together for name in names_in(_microdata_name(each))], ["microdata"]


def _shown(sources: Sources) -> Iterator[tuple[Names, Iterable[str]]]:
    for at, names, evidence in _in_header(sources):
        if names and not _is_stray(names, set(evidence)) and not (_is_byline(evidence) and sources.is_of_others(at)):
            yield names, evidence
    yield _within_body(sources), ["in brackets"]


def _is_stray(names: Names, evidence: set[str]) -> bool:
    """Amid the text, a method's name or a column's may stand in something called "member"."""
    is_identifier = "in body" in evidence and names[0][0].islower()
    return "amid body" in evidence and (is_identifier or set(filter(_SUPPORT.search, evidence)) <= _FAINT_SUPPORT)


def _is_byline(evidence: Iterable[str]) -> bool:
    """A name alone is none."""
    return any(map(_SUPPORT.search, evidence))


def _in_header(sources: Sources) -> Iterator[tuple[int, Names, Iterable[str]]]:
    page, other_credits = sources.page, set()
    for at in sources.header:
        block, text = page.blocks[at], page.blocks[at].text
        if _COLOPHON.search(text) and not sources.is_by_headline(at):
            other_credits.add(at)
        elif not text.isascii() and not text.endswith("。") and (names := han_names_in(text)):
            yield at, names, ["labelled in Chinese", *sources.standing_of(at)]
        elif lead := BY.search(text):
            before = text[: lead.start()].rstrip()
            is_amid_words = before[-1:].isalpha() and not _AFTER_TIME.search(before)
            is_in_title = is_amid_words and min(block.linked, len(block.pieces[0])) > lead.end()
            if is_in_title or _OTHER_CREDIT.search(before[-_CREDIT_REACH:]):
                other_credits.add(at)
                continue
            how = facts(by_opens_line=not before, by_amid_words=is_amid_words, by_particle=lead["particle"])
            yield at, names_in(text[lead.end() :]), ["by", *how, *sources.standing_of(at)]
    for field in fields_in(sources, [at for at in sources.header if at not in other_credits]):
        if any("author" in each for each in field.evidence) or _FULL_NAME.match(field.texts[0]):
            names = [name for text in field.texts[:_MOST_MARKED] for name in names_in(text.lstrip("@ "))]
            yield field.at, names, field.evidence | _company_of(sources.page, field.at)


def _company_of(page: Page, at: int) -> set[str]:
    """What stands with a line makes it a byline, where nothing in it says so."""
    structure = structure_of(page)
    start, end = page.boxes.ranges[structure.layout.around(at, 2)[-1]]
    return facts(
        beside_date=structure.has_cue(WHEN, at - 1, at + 2),
        in_box_with_date=end - start <= _SMALL_BOX and structure.has_cue(WHEN, start, end),
        line_of_author=structure.has_cue(WHO, at, at + 1),
    )


def _within_body(sources: Sources) -> Names:
    """Chinese reports name their writers in brackets, at the start or the end."""
    if sources.is_listing or not sources.body_blocks:
        return []
    first, last = (sources.page.blocks[sources.body_blocks[at]].text for at in (0, -1))
    return next(filter(None, map(han_names_in, _BRACKETS.findall(f"{first[:_OPENING]} {last[-_OPENING:]}"))), [])


def _linked_names(value: object) -> Names:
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
