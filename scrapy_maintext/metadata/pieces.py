"""What the page's own header shows, cut into fields: a name, a row of tags, a category. Each has its evidence."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ..page.characters import one_line
from ..page.subtrees import Element
from ..page.walk import Block
from .claims import facts
from .sources import Sources

# What a word says of the field that it stands before, in a line, a class name or a link. The weights do the rest.
_SENSES = {
    "author": r"auth?or(?!i)|auteur|byline|writer|redak|reporte|contribut|staff|people|profil|автор|作者|著者|"
    r"^(?:by|von|par|por|di|door|av|af|fn|user\w*|members?|person|u)$",
    "tag": r"^(?:tag(?!line|e)|hash)|tags?$|label|keyword|topic|schlagw|stichw|th[eè]m[ae]s|étiqu|etiqu|cl[ée]s|метки|"
    r"тег|标签|標籤|タグ|태그",
    "category": r"[ck]at[eé]gor|^cats?$|rubri|section|ressort|^folder|^(?:in|under|dans|unter|en)$|filed|рубрик|катего|"
    r"分类|分類|カテゴリ",
    "trail": r"crumb|^(?:trail|path)$",
    "other credit": r"photo|foto|review|edit|check|image|illustr|sponsor|power|owned|theme|credit|source|来源|编辑",
    "not a name": r"^(?:bio|desc\w*|role|job|position|title|date|time|social|follow|share|next|prev\w*|cloud|menu)$",
}
_SENSE_PATTERNS = {sense: re.compile(words) for sense, words in _SENSES.items()}
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MENUS_OF_TERMS = "article nav, nav[class*=crumb i], nav[aria-label*=crumb i]"
_JOINING = frozenset(("and", "und", "et", "y", "e"))
_LONGEST_FIELD, _LONGEST_LABEL, _LONGEST_NAMES, _LONGEST_ADDRESS = 100, 30, 120, 500
_MOST_PIECES, _MOST_MENUS, _NAME_REACH, _PHRASE_WORDS = 60, 5, 4, 3


class _Spot(NamedTuple):
    """Where a piece starts."""

    at: int
    owner: Element
    link: Element | None
    label: str  # The word before it.


@dataclass(slots=True)
class Piece:
    """Most pieces turn out to be no value, so the evidence is worked out only on request."""

    texts: list[str]  # Alike links in a row are one field.
    spot: _Spot
    at: int  # Its last block.
    alike: tuple[object, ...]

    def marks(self, sources: Sources) -> frozenset[str]:
        """What its label, its link and its markup say of it."""
        _, owner, link, label = self.spot
        markup = sources.once((owner, link), lambda: markup_of(owner, link, sources.around_article))
        return link_evidence(link).union(markup, _of_label(label))

    def evidence(self, sources: Sources) -> frozenset[str]:
        return self.marks(sources).union(sources.standing_of(self.spot.at), _of_text(self.texts[0]))


def evidence_for(sense: str) -> frozenset[str]:
    """Each way in which a label, a link or the markup can say that a piece is of that *sense*."""
    return frozenset(f"{way} {sense}" for way in ("after", "link to", "rel", "near class", "far class", "icon"))


def pieces_in(sources: Sources, lines: list[int]) -> list[Piece]:
    fields: list[Piece] = []
    label = ""
    for at in sorted(lines):
        last = fields[-1] if fields and fields[-1].at == at - 1 else None
        # A short line labels the next, and a row of links may go on in it.
        before = sources.page.blocks[at - 1]
        if at and not before.linked and len(before.text) <= _LONGEST_LABEL:
            label = word_before(before.text)
        elif last is None or last.alike[0] != label or not before.linked:
            label = ""
        for text, owner, link in texts_in(sources.page.blocks[at]):
            alike = (
                label,
                link is not None and (_senses_of_link(link.get("href", "")[:_LONGEST_ADDRESS]), link.get("rel")),
            )
            is_next_label = link is None and text.rstrip().endswith((":", "："))
            if link is not None and fields and fields[-1].alike == alike and fields[-1].at >= at - 1:
                fields[-1].texts.append(text)
                fields[-1].at = at
            elif len(text) <= _LONGEST_FIELD and not is_next_label and text.strip(", ").lower() not in _JOINING:
                fields.append(Piece([text], _Spot(at, owner, link, label), at, alike))
            if link is None and (word := word_before(text)) not in _JOINING:
                label = word
    return fields


def rows_in_menus(sources: Sources) -> Iterator[tuple[list[str], frozenset[str]]]:
    """Alike links, with their evidence. Some themes set an article's terms or its trail as a menu."""
    for menu in sources.page.whole.select(_MENUS_OF_TERMS)[:_MOST_MENUS]:
        names = {f"far class {sense}" for sense in senses_in(f"{menu.attr('class', '')} {menu.attr('aria-label', '')}")}
        rows = defaultdict(list)
        for link in menu.select("a[href]")[:_MOST_PIECES]:
            rel = {f"rel {each}" for each in str(link.attr("rel", "")).lower().split()}
            rows[_senses_of_link(str(link.attr("href"))[:_LONGEST_ADDRESS]) | rel].append(one_line(link.text))
        for evidence, texts in rows.items():
            yield texts, evidence.union(["menu"], names)


def texts_in(block: Block) -> Iterator[tuple[str, Element, Element | None]]:
    """The block's pieces that have a word, each with its element and its link. A link is one piece."""
    texts: list[list[str]] = []
    holders: list[tuple[Element, Element | None]] = []
    for piece, owner in islice(zip(block.pieces, block.owners, strict=True), _MOST_PIECES):
        link = None if not block.linked else owner if owner.tag == "a" else next(owner.iterancestors("a"), None)
        if link is not None and holders and holders[-1][1] is link:
            is_count = owner is not link and piece.strip("() \n").isdecimal()  # Of the posts that have this tag.
            texts[-1].append("" if is_count else piece)
        else:
            texts.append([piece])
            holders.append((owner, link))
    for pieces, (owner, link) in zip(texts, holders, strict=True):
        text = one_line("".join(pieces))
        for part in text.split(" · ") if link is None else [text]:
            if _WORD.search(part):
                yield part, owner, link


def word_before(text: str) -> str:
    words = _WORD.findall(text[-_LONGEST_LABEL:].lower())
    return str(words[-1]) if words else ""


def word_after(text: str) -> str:
    found = _WORD.search(text[:_LONGEST_LABEL].lower())
    return found[0] if found else ""


@lru_cache(maxsize=1024)
def _of_label(label: str) -> frozenset[str]:
    return frozenset((f"before:{label}", *(f"after {sense}" for sense in senses_in(label))))


def link_evidence(link: Element | None) -> frozenset[str]:
    if link is None:
        return frozenset(["no link"])
    relations = (f"rel {each}" for each in link.get("rel", "").lower().split())
    return _of_address(link.get("href", "")[:_LONGEST_ADDRESS]).union(relations)


def markup_of(owner: Element, link: Element | None, outer: Container[Element]) -> set[str]:
    """The names of the *outer* elements are of the whole post, as in "tag-pier category-news"."""
    evidence = {f"tag:{owner.tag!s}"}
    for step, element in enumerate((owner, *islice(owner.iterancestors(), _NAME_REACH - 1))):
        if element in outer:
            break
        names = f"{element.get('class', '')} {element.get('itemprop', '')} {element.get('data-testid', '')}"
        evidence |= name_evidence(names[:_LONGEST_NAMES], "near" if step < _NAME_REACH / 2 else "far")
    evidence.update(f"icon {sense}" for icon in _icons(owner if link is None else link) for sense in senses_in(icon))
    return evidence


def _of_text(text: str) -> set[str]:
    return facts(is_label=senses_in(word_before(text)), is_phrase=text.count(" ") >= _PHRASE_WORDS)


def _icons(element: Element) -> Iterator[str]:
    """The names of the empty elements just before it, or at its start."""
    parent = element.getparent()
    for each in element.getprevious(), next(iter(element), None), None if parent is None else parent.getprevious():
        if each is not None and each.tag in ("i", "svg", "span") and not each.text:
            yield each.get("class", "")


@lru_cache(maxsize=8192)
def name_evidence(names: str, reach: str) -> frozenset[str]:
    """Of an element's class names."""
    return frozenset().union(*(_word_evidence(word, reach) for word in _words_in(names)))


@lru_cache(maxsize=8192)
def _word_evidence(word: str, reach: str) -> frozenset[str]:
    return frozenset((f"{reach}:{word}", *(f"{reach} class {sense}" for sense in _senses_of_word(word))))


def _words_in(names: str) -> list[str]:
    spaced = names if names.islower() else _CAMEL.sub(" ", names).lower()
    return _WORD.findall(spaced)


@lru_cache(maxsize=8192)
def senses_in(names: str) -> frozenset[str]:
    return frozenset().union(*map(_senses_of_word, _words_in(names[:_LONGEST_NAMES])))


@lru_cache(maxsize=8192)
def _senses_of_word(word: str) -> frozenset[str]:
    return frozenset(sense for sense, pattern in _SENSE_PATTERNS.items() if pattern.search(word))


@lru_cache(maxsize=1024)
def _of_address(reference: str) -> frozenset[str]:
    """What stands before the last part of its address says where it leads: /tag/pier, ?cat=3, /tags#pier."""
    path = reference.partition("//")[2].partition("/")[2] if "//" in reference else reference
    path = path.removesuffix("index.html").rstrip("/")
    start = max(map(path.rfind, "/=#"))
    if start < 0 and not path.strip("."):
        return frozenset(("link", "link home"))
    folder = path[: max(start, 0)][-_LONGEST_LABEL:]
    return frozenset(("link", f"path:{word_before(folder)}", *(f"link to {sense}" for sense in senses_in(folder))))


def _senses_of_link(reference: str) -> frozenset[str]:
    return frozenset(name for name in _of_address(reference) if ":" not in name)
