"""What the article is filed under: its tags and its category."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from ..page.characters import one_line
from ..page.linked_data import listed, plain, types_of
from ..page.roles import letters
from .claims import Claim, facts, pooled
from .pieces import Piece, pieces_in, pieces_in_menus
from .sources import Sources

Found = Iterator[tuple[Iterable[str], Iterable[str]]]  # Terms, and the evidence for them.

_SEPARATOR = re.compile(r"\s*[,;，、|]\s*")
_INTERNAL = re.compile(r"[\w -]+(?::|/)\S.*|\w+_\w+|[\W\d]+|[\da-f-]{24,}", re.IGNORECASE)  # A publisher's own codes.
_PLACEHOLDER = re.compile(r"\W+|uncategori[sz]ed|home(?:page)?|articles?|posts?|none|null|undefined", re.IGNORECASE)
_KEYWORD_TAGS = "news_keywords", "parsely-tags", "sailthru.tags", "keywords"
_SECTION_TAGS = "article:section", "og:article:section", "parsely-section", "section", "category"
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
    for claim in claims:
        own = set(map(letters, claim.value))
        as_tag, as_category = (
            sum(each.endswith(f" {word}") for each in claim.evidence) for word in ("tag", "category")
        )
        claim.evidence |= facts(
            part_of_another=any(own < set(map(letters, each.value)) for each in claims),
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
        is_trail = any(each.endswith(" trail") for each in evidence)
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


def _shown(sources: Sources) -> Found:
    for field in sources.once(_fields, lambda: _fields(sources)):
        is_plain = "no link" in field.evidence
        yield _split(field.texts) if is_plain else field.texts, field.evidence


def _fields(sources: Sources) -> list[Piece]:
    """Those that anything at all speaks for."""
    fields = [] if sources.is_listing else pieces_in(sources, sources.wide_header) + pieces_in_menus(sources)
    return [each for each in fields if any(name.endswith((" tag", " category", " trail")) for name in each.evidence)]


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
