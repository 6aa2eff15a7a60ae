"""Who wrote the article. Each declared name is a claim, as is each that a piece of the header may spell."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from ..page.characters import letters
from ..page.linked_data import listed, plain, types_of
from ..page.subtrees import Element
from ..structure import structure_of
from ..structure.cues import WHO, as_name
from ..text.names import BY, han_names_in, names_in
from .bylines import opening_byline
from .claims import Claim, facts
from .pieces import pieces_in, senses_in, word_before
from .sources import Sources, value_of

Names = list[str]
Mention = tuple[int | None, Names, Iterable[str]]  # With the line that shows them, and their evidence.
Found = Iterator[Mention]

_TAGS = "author", "article:author", "parsely-author", "citation_author", "dc.creator", "sailthru.author", "byl"
_ORIGINS = frozenset(
    ("JSON-LD", "meta author", "other meta", "microdata", "by", "opening post", "marked", "link", "no link")
)
_CREDITS = _ORIGINS - {"link", "no link"}
_FULL_NAME = re.compile(r"[A-ZÀ-Þ][a-zß-ž'’-]+(?:-[A-Z][a-z]+)?(?: [A-Z]\.)? [A-ZÀ-Þ][\w'’-]+")
_IDEOGRAPHS = re.compile(r"[\u3040-\ud7af·]{2,6}")  # Or kana, or Hangul.
_COLOPHON = re.compile(r"©|copyright|rights reserved|powered by|\btheme\b", re.IGNORECASE)
_BRACKETS = re.compile(r"[（(【][^（(【】)）]{4,60}[】)）]")
_MOST_MARKED, _MOST_WORDS, _OPENING = 10, 4, 120


def author_claims(sources: Sources, lines: list[int] | None = None) -> list[Claim[Names]]:
    """One for all the declarations of a name, and one for each line that shows it."""
    mentions: dict[str, dict[int | None, Claim[Names]]] = defaultdict(dict)
    # Some systems join several names with nothing between them, and another source has them apart.
    for at, names, evidence in sorted(
        (*_declarations(sources), *_shown(sources, sources.header if lines is None else lines)),
        key=lambda found: -len(found[1]),
    ):
        if names := _without_publisher(sources, names):
            key = letters("".join(names))
            mentions[key].setdefault(at, Claim(names, key, {"claimed"})).evidence.update(evidence)
    values = {key: next(iter(own.values())).value for key, own in mentions.items()}
    origins = {
        key: {name for claim in own.values() for name in claim.evidence & _ORIGINS} for key, own in mentions.items()
    }
    named = [(values[key], own) for key, own in origins.items() if own & _CREDITS]
    for key, own in mentions.items():
        shared = _of_names(sources, values[key], key) | _among(values[key], named)
        if shared & {"site name", "in title"} and any(name.startswith("another is") for name in shared):
            shared.add("site beside another")
        for claim in own.values():
            claim.value = values[key]
            claim.evidence |= shared | {f"also {name}" for name in origins[key] - claim.evidence}
            if len(claim.value) > 1:  # A row of links may be any menu.
                claim.evidence.add("several by" if claim.evidence & _CREDITS else "several")
    return [claim for own in mentions.values() for claim in own.values()]


def likely_lines(sources: Sources) -> list[int]:
    """Those by the headline that speak of a writer, or show a declared name."""
    declared, blocks = [names[0] for _, names, _ in _declarations(sources) if names], sources.page.blocks
    has_cue = structure_of(sources.page).has_cue
    return [
        at for at in sources.over_text if any(name in blocks[at].text for name in declared) or has_cue(WHO, at, at + 1)
    ]


def _declarations(sources: Sources) -> list[Mention]:
    return sources.once(_declared, lambda: list(_declared(sources)))


def _of_names(sources: Sources, names: Names, key: str) -> set[str]:
    page, words = sources.page, names[0].lower().split()
    is_full_name, is_site = all(map(_FULL_NAME.fullmatch, names)), key in sources.site_names
    return {f"word:{words[0]}", f"word:{words[-1]}"} | facts(
        site_name=is_site,
        person_as_site=is_site and is_full_name,
        has_site_name=any(name in key for name in sources.site_names),
        in_title=not is_site and any(names[0] in title for title in page.titles),
        full_name=is_full_name,
        one_word=len(words) == 1 and not _IDEOGRAPHS.fullmatch(names[0]),
        many_words=any(name.count(" ") >= _MOST_WORDS - 1 for name in names),
        lower_case=any(word[0].islower() for name in names for word in (name, name.split()[-1])),
        ideographs=_IDEOGRAPHS.fullmatch(names[0]),
    )


def _among(names: Names, named: list[tuple[Names, set[str]]]) -> set[str]:
    """How it stands to the other names that are declared, credited or marked, each with its origins."""
    others = [(other, origins) for other, origins in named if other is not names]
    evidence = {"nobody is named" if not named else "only one"} if not others else set()
    text = ", ".join(names).lower()
    for other, origins in others:
        other_text = ", ".join(other).lower()
        if len(names) != len(other) and (names[0] in other or other[0] in names):
            evidence.add("some of a list" if len(names) < len(other) else "whole list")
        elif text in other_text or other_text in text:
            relation = "part of" if text in other_text else "runs on from"
            evidence.update(f"{relation} {origin}" for origin in origins)
        else:
            evidence.update(f"another is {origin}" for origin in origins & _CREDITS)
    return evidence


def _without_publisher(sources: Sources, names: Names) -> Names:
    """It counts only if nobody else is named."""
    if len(names) < 2:
        return names
    distinct = {letters(name): name for name in names}
    return [name for key, name in distinct.items() if key not in sources.site_names] or list(distinct.values())


def _declared(sources: Sources) -> Found:
    things = sources.linked.values("author")
    is_person = any(isinstance(thing, Mapping) and types_of(thing) == ["Person"] for thing in things)
    yield (
        None,
        [name for thing in things for name in _linked_names(thing)],
        {"JSON-LD", *facts(declared_person=is_person)},
    )
    for tag in _TAGS:
        values = [plain(value) or "" for value in listed(sources.page.meta.get(tag, []))]
        if tag == "citation_author":
            values = [" ".join(reversed(value.split(", "))) for value in values]
        yield (
            None,
            [name for value in values for name in names_in(value)],
            {"meta author" if tag == "author" else "other meta"},
        )
    marked = list(islice(sources.microdata("author"), _MOST_MARKED))
    together = [each for each in marked if _is_near(each, marked[0])]
    yield None, [name for each in together for name in names_in(_microdata_name(each))], {"microdata"}


def _shown(sources: Sources, lines: list[int]) -> Found:
    lines = [at for at in lines if not sources.is_prose(at)]
    if opener := opening_byline(sources).author:
        yield None, [opener], ["opening post"]
    for at, names, evidence in (*_credited(sources, lines), *_in_pieces(sources, lines)):
        yield at, names, ("shown", *evidence)
        if len(names) == 1:
            yield from ((at, [part], ("shown", *evidence, *how)) for part, how in _parts_of(names[0]))
    yield None, _within_body(sources), ["in brackets"]


def _credited(sources: Sources, lines: list[int]) -> Found:
    """What follows "By" or its like, in however many pieces."""
    for at in lines:
        block, text = sources.page.blocks[at], sources.page.blocks[at].text
        if not text.isascii() and (names := han_names_in(text)):
            yield at, names, {"by", "labelled in Chinese", *sources.standing_of(at)}
        elif lead := BY.search(text):
            before = text[: lead.start()].rstrip()
            how = facts(
                by_opens_line=not before,
                by_amid_words=before[-1:].isalpha(),
                by_in_link=before[-1:].isalpha() and min(block.linked, len(block.pieces[0])) > lead.end(),
                by_under_headline=sources.is_by_headline(at),
                by_particle=lead["particle"],
                by_in_colophon=_COLOPHON.search(text),
                of_others=sources.is_of_others(at),
            )
            how |= {f"by after {sense}" for sense in senses_in(word_before(before))}
            how |= {f"lead:{lead[0].strip(' :').lower()}", f"before lead:{word_before(before)}"}
            yield at, names_in(text[lead.end() :]), {"by", *how, *sources.standing_of(at)}


def _in_pieces(sources: Sources, lines: list[int]) -> Found:
    for piece in pieces_in(sources, lines):
        texts = [text.lstrip("@ ") for text in piece.texts[:_MOST_MARKED]]
        names = [name for text in texts for name in names_in(text)]
        # A member may have any name.
        is_odd_name = len(texts) == 1 and names != texts and texts[0].count(" ") < 2 and as_name(texts[0]) == texts[0]
        if not (names or is_odd_name):
            continue
        evidence = piece.evidence(sources)
        is_marked = any(name.endswith("author") for name in evidence)
        how = facts(
            whole_piece=names == texts, marked=is_marked, of_others=is_marked and sources.is_of_others(piece.at)
        )
        yield piece.at, names, {*evidence, *how}
        if is_odd_name:
            yield piece.at, texts, {*evidence, *how, "odd name"}


def _parts_of(name: str) -> Iterator[tuple[str, set[str]]]:
    """A word that belongs to the byline may have run into it, as in "Ida Marsh publicado" or "Auteur Ida"."""
    first, *others = words = name.split()
    if others and senses_in(first):
        yield " ".join(others), {"without first word", f"cut:{first.lower()}"}
    own = next((at for at, word in enumerate(words) if at and word.islower()), None)
    if own and all(word.islower() for word in words[own:]) and len(words) <= _MOST_WORDS:
        yield " ".join(words[:own]), {"without last words", f"cut:{words[own]}"}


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
