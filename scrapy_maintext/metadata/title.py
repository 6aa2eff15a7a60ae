"""The article's title, without the site's name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from operator import add
from urllib.parse import unquote

from ..page.characters import letters, one_line
from ..page.elements import HEADINGS
from ..page.headline import NAME_AND_MANUAL
from ..page.page import Page
from ..page.subtrees import Element
from .claims import Claim, facts, is_token, pooled
from .pieces import markup_of, word_after, word_before
from .sources import Sources, value_of

_SEPARATOR = re.compile(r"( [-–—·•»«/>~]++ | ?[|｜]++ ?| ::? |(?<=[^\0-\u2e7f])[-_]++|(?<![-_])[-_]++(?=[^\0-\u2e7f]))")
_KICKER = re.compile(
    r"kicker|eyebrow|overline|topline|dachzeile|su(?:pe?r?|r)-?(?:title|titre|head)|pre-?(?:title|head)|roofline|"
    r"badge|category",
    re.IGNORECASE,
)
_TITLE_NAME = re.compile(r"title|headline|subject", re.IGNORECASE)
_LABEL = re.compile(r"(\w+)(?: \w+)?(?: #?\d+)?(?:: | - |：)")
_TOPIC = "topic", "thread", "subject", "thema", "sujet", "tema", "onderwerp", "temat", "тема", "主题"
_WHOLE = frozenset(("stated", "headline", "with kicker", "heading over body"))
_PATH_SIGN = re.compile(r"[a-z][:_/][a-z]")
_TOGGLE = re.compile(r"(?: ?\[(?:\W|src|source|edit)\])+$")
_LONGEST_TITLE, _LONGEST_JOINED, _LONGEST_NAMES = 500, 200, 200
_MOST_LINES, _DEEPEST_PART, _MOST_PARTS = 10, 4, 4
_BY_HEADLINE, _MOST_ECHOES = 4, 60  # Blocks.
_LEAST_PROPER_SHARE = 0.33  # With less left, the name was of the headline itself.
_START, _FEW_WORDS, _LONG, _OVER_BODY = 15, 3, 120, 12
_SHORTEST_ECHO = 4  # Bytes. Any title holds a letter or two.
_SITE_NAME_EXTRA, _SHORTEST_SITE_NAME = 15, 4


def is_title(headline: str, title: str | None) -> bool:
    """A headline may have a kicker that the title lacks."""
    shown, chosen = letters(headline), letters(title or "")
    return shown in chosen or (chosen in shown and len(chosen) > _LEAST_PROPER_SHARE * len(shown))


def title_claims(sources: Sources) -> list[Claim[str]]:
    page = sources.page
    if page.is_document:
        return [Claim(text, text, {"stated"}) for text in page.titles[:1]]
    # The first to give a title gives its spelling, and a kicker's is often run into its headline.
    found = sorted([*_shown(sources), *_stated(sources)], key=lambda each: "with kicker" in each[1])
    keys = {letters(text) for text, _ in found}
    found += [part for text, _ in found for part in _without_label(text, sources, keys)]
    claims = pooled(Claim(text, letters(text) or text, set(evidence)) for text, evidence in found if text)
    claims = [claim for claim in claims if claim.key not in sources.site_names] or claims
    is_writing = sources.linked.is_writing or page.first_meta("og:type") == "article"
    in_address, stated = letters(unquote(page.url or "")), letters(" ".join(page.titles))
    pieces = [] if page.headline is None else list(map(letters, page.blocks[page.headline].pieces))
    is_all_site = all(letters(each) in sources.site_names for each in page.titles)
    kind = "thread" if sources.is_thread else "manual" if sources.looks_like_manual else None
    lines = _lines_over_body(sources) if kind else []
    for claim in claims:
        key, words = str(claim.key), claim.value.count(" ") + 1
        others = [str(each.key) for each in claims if each is not claim and each.evidence & _WHOLE]
        is_shown_only = claim.evidence.isdisjoint(("stated", "part of title"))
        claim.evidence.add(f"word:{word_after(claim.value)}")
        claim.evidence |= facts(
            with_one_word_before=words > 1 and letters(claim.value.partition(" ")[2]) in keys,
            has_site_name=any(name in key for name in sources.site_names),
            in_address=key[:_START] in in_address,
            few_words=words < _FEW_WORDS and key.isascii(),
            whole_headline_stated={"with kicker", "stated"} <= claim.evidence,
            long=len(claim.value) > _LONG,
            has_separator=_SEPARATOR.search(claim.value),
            ends_another=any(other.endswith(key) for other in others),
            opens_another=any(other.startswith(key) for other in others),
            holds_another=any(other in key for other in others),
            cut_from_headline=any(key in each and key != each for each in pieces),
            piece_of_headline=key in pieces and "headline" not in claim.evidence,
            shown_and_stated="headline" in claim.evidence and "stated" in claim.evidence,
            only_shown_under_site_title=is_shown_only and is_all_site,
            like_an_address=" " not in claim.value.partition(" [")[0] and _PATH_SIGN.search(claim.value),
            only_shown_on_an_article=is_shown_only and is_writing,
            only_shown_and_in_title=is_shown_only and key in stated,
            only_shown_and_unlike_title=is_shown_only and not _shares_words(claim.value, stated),
        )
        if kind:
            claim.evidence |= _echoes(claim, lines)
            claim.evidence |= {f"{name} of {kind}" for name in claim.evidence if not is_token(name)}
    return claims


def _lines_over_body(sources: Sources) -> list[str]:
    start = sources.body_blocks[0] if sources.body_blocks else 0
    blocks = sources.page.blocks[max(start - _MOST_ECHOES, 0) : start + _OVER_BODY]
    return [block.text for block in blocks if len(block.text) < _LONGEST_TITLE]


def _echoes(claim: Claim[str], lines: list[str]) -> set[str]:
    """A thread's subject may be shown in no heading."""
    is_heading = not claim.evidence.isdisjoint(("headline", "heading over body"))
    holders = [line for line in lines if claim.value in line]
    return facts(
        not_shown=not holders and not is_heading,
        is_a_line=claim.value in holders and not is_heading,
        after_a_label=any(line.endswith(f": {claim.value}") for line in holders),
        opens_a_trail=any(line.startswith(f"{claim.value} ") for line in holders),
    )


def _shown(sources: Sources) -> Iterator[tuple[str, Iterable[str]]]:
    """The headline, and the other headings just over the body."""
    page, body = sources.page, sources.body_blocks
    opening = next((at for at in body if page.blocks[at].tag not in HEADINGS), page.headline or 0)
    near = {*range(opening - _OVER_BODY, opening)}
    if page.headline is not None:
        near.update(range(page.headline - _BY_HEADLINE, min(page.headline + _BY_HEADLINE, opening)))
    near.update(islice((at for at, block in enumerate(page.blocks[:opening]) if block.tag == "h1"), _MOST_PARTS))
    lines = (at for at in sorted(near) if 0 <= at < len(page.blocks) and page.lengths[at] <= _LONGEST_JOINED)
    headings = [at for at in lines if page.blocks[at].tag in HEADINGS]
    if page.headline is not None:
        headings = [at for at in headings if at == page.headline or not page.blocks[at].continues]
        block, (shown, with_kicker) = page.blocks[page.headline], _headline_text(page, page.headline)
        how = facts(
            h1=block.tag == "h1",
            plain_headline=block.tag not in HEADINGS,
            tops_page=page.headline < _BY_HEADLINE < opening - page.headline,
            linked=block.linked,
            in_parts=len(block.pieces) > 1,
            amid_body=body and body[0] < page.headline < body[-1],
            over_another_h1=any(page.blocks[at].tag == "h1" for at in headings if at > page.headline),
            far_from_body=abs(opening - page.headline) > _OVER_BODY,
        )
        yield shown, {"headline", *how, *markup_of(block.element, None, sources.around_article)}
        yield with_kicker if with_kicker != shown else "", ["with kicker"]
        if sources.is_thread:
            yield from _parts_of(shown, True, "part of shown headline")
    stated = letters(" ".join(page.titles))
    for at in headings:
        if at != page.headline:
            block, text = page.blocks[at], _headline_text(page, at)[0]
            how = facts(
                echoed_heading=(key := letters(text)) in stated and len(key.encode()) >= _SHORTEST_ECHO,
                other_h1=block.tag == "h1",
                highest_heading=block.tag == min(page.blocks[each].tag for each in headings),
                called_title=_TITLE_NAME.search(block.element.get("class", "")[:_LONGEST_NAMES]),
                heading_in_body=sources.body[at],
                only_heading=page.headline is None or not 0 < opening - page.headline <= _OVER_BODY,
            )
            yield text, ["heading over body", *how, *markup_of(block.element, None, sources.around_article)]


def _stated(sources: Sources) -> Iterator[tuple[str, Iterable[str]]]:
    page = sources.page
    stated = {"JSON-LD": sources.linked.text("headline"), "social title": page.first_meta("og:title", "twitter:title")}
    stated["tab title"] = page.titles[-1] if page.titles else None
    if not any(stated.values()):
        stated["microdata"] = next(map(value_of, sources.microdata("headline")), None)
    shown = None if page.headline is None else letters(page.blocks[page.headline].text)
    for source, text in stated.items():
        if text:
            cleaned = _without_site_name(text[:_LONGEST_TITLE], sources.site_names, shown)
            yield cleaned, ["stated", source]
            if letters(cleaned) != shown:
                how = facts(part_of_title=True, part_of_headline=source == "JSON-LD")
                yield from _parts_of(cleaned, sources.is_thread, *how)


def _parts_of(text: str, is_subject: bool, *evidence: str) -> Iterator[tuple[str, Iterable[str]]]:
    """What is left without its first part or its last. A thread's subject may be any stretch of a trail."""
    parts = _SEPARATOR.split(text)[::2]
    marks, count = _SEPARATOR.split(text)[1::2], len(parts)
    stretches = [(0, count - 1), (1, count)]
    if is_subject:
        stretches = [(start, end) for start in range(min(count, _MOST_PARTS)) for end in (count, count - 1)]
    elif parts[-1][:1].islower() and "." not in parts[-1]:  # The sentence goes on.
        return
    for start, end in stretches:
        if 0 < end - start < count:
            before = parts[start - 1] if start else ""
            how = facts(
                without_first_part=start,
                without_several_parts=start > 1,
                without_last_part=end < count,
                after_word_for_topic=any(word in before.lower() for word in _TOPIC),
                still_in_parts=end - start > 1,
            )
            how |= {f"cut:{word_before(before)}", f"mark:{marks[start - 1].strip()}"} if start else set()
            yield "".join(map(add, parts[start:end], [*marks[start : end - 1], ""])), [*evidence, *how]


def _without_label(text: str, sources: Sources, known: set[str]) -> Iterator[tuple[str, Iterable[str]]]:
    """As in "Topic: Old planks"."""
    if label := _LABEL.match(text):
        is_topic, rest = label[1].lower() in _TOPIC, text[label.end() :]
        if is_topic or (sources.is_thread and letters(rest) not in known):
            yield rest, ["without label", *facts(after_word_for_topic=is_topic)]


def _shares_words(text: str, stated: str) -> bool:
    words = [letters(word) for word in text.split()]
    return 2 * sum(len(word) for word in words if word in stated) > sum(map(len, words))


def _headline_text(page: Page, at: int) -> tuple[str, str]:
    """The headline without any kicker, and with it. It may be several blocks."""
    block = page.blocks[at]
    heading = block.element if block.tag == "h1" else next(block.element.iterancestors("h1"), block.element)
    start, end = page.boxes.ranges[heading] if heading.tag == "h1" else (at, at + 1)
    if end - start > _MOST_LINES or (end - start > 1 and letters(block.text) in map(letters, page.titles)):
        return block.text, block.text
    lines = [list(zip(each.pieces, each.owners, strict=True)) for each in page.blocks[start:end]]
    whole = one_line(" ".join("".join(piece for piece, _ in line) for line in lines))
    proper = one_line(
        " ".join("".join(piece for piece, owner in line if not _is_aside(owner, heading)) for line in lines)
    )
    text = _TOGGLE.sub("", proper.lstrip(":|–—·• ")) if len(proper) > len(whole) * _LEAST_PROPER_SHARE else whole
    return block.text if end - start > 1 and len(text) > _LONGEST_JOINED else text, whole


def _is_aside(element: Element, heading: Element) -> bool:
    """Whether *element* is in a kicker, a badge, a date or a button within *heading*."""
    for each in takewhile(
        lambda each: each is not heading, chain([element], islice(element.iterancestors(), _DEEPEST_PART))
    ):
        if each.tag in ("button", "time") or _KICKER.search(each.get("class", "")[:_LONGEST_NAMES]):
            return True
    return False


def _without_site_name(text: str, site_names: set[str], headline: str | None) -> str:
    def is_site(part: str) -> bool:
        part = letters(part)
        holds_name = any(name in part and len(part) < len(name) + _SITE_NAME_EXTRA for name in site_names)
        return holds_name or (len(part) >= _SHORTEST_SITE_NAME and any(part in name for name in site_names))

    if (named := NAME_AND_MANUAL.fullmatch(text)) and (headline or "").endswith(letters(named[1])):
        return named[1]
    parts = _SEPARATOR.split(text)  # By turns, a part and a separator.
    if len(parts) > 1 and is_site(parts[0]) and not is_site(parts[-1]) and letters(text) != headline:
        return "".join(parts[2:])
    count = len(parts)
    while len(parts) > 1:
        # A bar sets off the site. Chinese titles use "_" for it, and list the sections in the same way.
        is_bar = parts[-2].strip() in ("|", "｜") or (parts[-2] == "_" and not text.isascii())
        is_section = not parts[-1].isascii() and len(parts[-1]) < len(parts[0]) / 2
        is_own = letters("".join(parts)) == headline
        if not (is_site(parts[-1]) or (is_bar and not is_own and (len(parts) == count or is_section))):
            break
        del parts[-2:]
    return "".join(parts)
