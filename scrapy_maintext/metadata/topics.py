"""What the article is filed under: its tags and its category."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from ..page.characters import letters, one_line
from ..page.linked_data import listed, plain, types_of
from .claims import Claim, facts, pooled
from .pieces import evidence_for, pieces_in, rows_in_menus
from .sources import Sources

Terms = tuple[Iterable[str], Iterable[str]]  # With the evidence for them.
Found = Iterator[Terms]

_SEPARATOR = re.compile(r"\s*[,;，、|]\s*")
_INTERNAL = re.compile(r"[\w -]+(?::|/)\S.*|\w+_\w+|[\W\d]+|[\da-f-]{24,}", re.IGNORECASE)  # A publisher's own codes.
_PLACEHOLDER = re.compile(r"\W+|uncategori[sz]ed|home(?:page)?|articles?|posts?|none|null|undefined", re.IGNORECASE)
_KEYWORD_TAGS = "news_keywords", "parsely-tags", "sailthru.tags", "keywords"
_SECTION_TAGS = "article:section", "og:article:section", "parsely-section", "section", "category"
_FOR_TAG, _FOR_CATEGORY = evidence_for("tag"), evidence_for("category")
_FOR_TRAIL = evidence_for("trail") | {"JSON-LD trail"}
_FOR_TERMS = _FOR_TAG | _FOR_CATEGORY | _FOR_TRAIL
_MOST_TAGS, _LONGEST_TAG, _MOST_WORDS, _CLOUD = 50, 60, 6, 12
_TITLE_START = 15


def tag_claims(sources: Sources) -> list[Claim[list[str]]]:
    stated = (*_shown(sources), *_declared_tags(sources))
    found = ((_cleaned(terms, sources, are_linked="link to tag" in evidence), evidence) for terms, evidence in stated)
    claims = pooled(
        Claim(terms, frozenset(map(letters, terms)), {*evidence, *facts(one=len(terms) == 1, many=len(terms) > _CLOUD)})
        for terms, evidence in found
        if terms
    )
    spellings = [set(map(letters, claim.value)) for claim in claims]
    for claim, own in zip(claims, spellings, strict=True):
        as_tag, as_category = len(claim.evidence & _FOR_TAG), len(claim.evidence & _FOR_CATEGORY)
        claim.evidence |= facts(
            part_of_another=any(own < other for other in spellings),
            one_called_tag=len(own) == 1 and as_tag > as_category,
            never_called_category=as_tag and not as_category,
        )
    return claims


def category_claims(sources: Sources) -> list[Claim[str]]:
    shown = (each for each in _shown(sources) if not _are_stated_tags(*each, sources))
    found = (*shown, *_declared_categories(sources))
    claims = []
    for texts, evidence in found:
        terms = _cleaned(texts, sources)
        is_trail = not _FOR_TRAIL.isdisjoint(evidence)
        if terms := _without_own_step(terms, sources)[::-1] if is_trail else terms:
            claims.append(Claim(terms[0], letters(terms[0]), {*evidence, *facts(many=len(terms) > _CLOUD / 3)}))
    claims = pooled(claims)
    for claim in claims:  # As in "More posts in Travel".
        claim.evidence |= facts(
            holds_another=any(f" {each.value} " in f" {claim.value} " for each in claims if each is not claim)
        )
    return claims


def _are_stated_tags(texts: Iterable[str], evidence: Iterable[str], sources: Sources) -> bool:
    """Some generators file tags under /categories/. Then only the page's own word tells."""
    is_called_tag = "rel tag" in evidence and "rel category" not in evidence
    return is_called_tag and set(texts) <= set(sources.page.meta.get("article:tag", []))


def _shown(sources: Sources) -> list[Terms]:
    return sources.once(_shown_terms, lambda: list(_shown_terms(sources)))


def _shown_terms(sources: Sources) -> Found:
    """The pieces and the menus that anything at all speaks for."""
    if sources.is_listing:
        return
    for piece in pieces_in(sources, sources.wide_header):
        if not piece.marks(sources).isdisjoint(_FOR_TERMS):
            yield _split(piece.texts) if piece.spot.link is None else piece.texts, piece.evidence(sources)
    for texts, evidence in rows_in_menus(sources):
        if not evidence.isdisjoint(_FOR_TERMS):
            yield texts, evidence


def _declared_tags(sources: Sources) -> Found:
    meta = sources.page.meta
    stated = listed(meta.get("article:tag", []))
    yield _split(stated) if len(stated) == 1 else stated, ["meta article:tag"]
    yield _split(sources.linked.values("keywords")), ["JSON-LD"]
    # On a page that does not call itself an article, keywords are those of the whole site.
    if sources.linked.is_writing or sources.page.first_meta("og:type") == "article":
        yield from ((_split(meta.get(name, [])[:1]), ["meta keywords"]) for name in _KEYWORD_TAGS)


def _declared_categories(sources: Sources) -> Found:
    linked = sources.linked
    yield list(filter(None, [sources.page.first_meta(*_SECTION_TAGS)])), ["meta section"]
    yield _split([*linked.values("articleSection"), *linked.values("recipeCategory")]), ["JSON-LD"]
    trail = next((each for each in linked.things if "BreadcrumbList" in types_of(each)), {})
    steps = [each for each in listed(trail.get("itemListElement")) if isinstance(each, Mapping)]
    steps.sort(key=lambda step: str(step.get("position", "")).zfill(len(str(len(steps)))))
    names = (plain(each.get("name") or each.get("item"), "name") or "" for each in steps[1:])
    yield [name for name in names if "://" not in name], ["JSON-LD trail"]


def _split(values: Iterable[object]) -> list[str]:
    return [part for value in values for part in _SEPARATOR.split(plain(value, "name") or "")]


def _without_own_step(trail: list[str], sources: Sources) -> list[str]:
    """A trail may end in the article itself."""
    last = trail[-1] if trail else ""
    is_in_title = letters(last)[:_TITLE_START] in letters(" ".join(sources.page.titles))
    is_own = is_in_title and (" " in last or not last.isascii())
    return trail[:-1] if is_own else trail


def _cleaned(texts: Iterable[str], sources: Sources, are_linked: bool = False) -> list[str]:
    """A term that has a page of its own is meant for readers, whatever it looks like."""
    found: dict[str, str] = {}
    for text in islice(texts, _MOST_TAGS):
        name = one_line(plain(text) or "").removeprefix("#").strip(" ,")
        is_short = len(name) <= _LONGEST_TAG and name.count(" ") < _MOST_WORDS
        is_term = are_linked or not (_INTERNAL.fullmatch(name) or letters(name) in sources.site_names)
        if name and is_short and is_term and not _PLACEHOLDER.fullmatch(name):
            found.setdefault(name.casefold(), name)
    return list(found.values())
