"""The article's title, without the site's name."""

from __future__ import annotations

import re
from itertools import chain, islice, takewhile

from ..page.characters import one_line
from ..page.domains import site_of
from ..page.page import Page
from ..page.roles import letters
from ..page.subtrees import Element
from .identity import site_name
from .sources import Sources, value_of

_SEPARATOR = re.compile(r"( [-–—·•»«/>~]++ | ?[|｜]++ ?| ::? |_|(?<=[^\0-\u2e7f])-++|(?<!-)-++(?=[^\0-\u2e7f]))")
_KICKER = re.compile(
    r"kicker|eyebrow|overline|topline|dachzeile|su(?:pe?r?|r)-?(?:title|titre|head)|pre-?(?:title|head)|roofline|"
    r"badge|category",
    re.IGNORECASE,
)
_LONGEST_TITLE, _LONGEST_JOINED, _LONGEST_NAMES = 500, 200, 200
_MOST_LINES, _DEEPEST_PART = 10, 4
_LEAST_PROPER_SHARE = 0.33  # With less left, the name was of the headline itself.
_LEAST_STATED_WORDS = 3
_LEAST_SHARE_OF_WORDS = 0.7  # Of the stated title's, for a heading that is no <h1>.
_MOST_SLOGAN_WORDS, _SLOGAN_OVERLAP = 8, 0.25
_SITE_NAME_EXTRA, _SHORTEST_SITE_NAME = 15, 4


def title(sources: Sources) -> str | None:
    """The headline that a reader sees, unless the page states a title that says it better."""
    page, site_names = sources.page, _site_names(sources)
    claims = [each for each in (sources.linked.text("headline"), *page.titles) if each]
    claims = [each[:_LONGEST_TITLE] for each in claims or map(value_of, sources.microdata("headline"))]
    stated = _shortest_form([text for each in claims if (text := _without_site_name(each, site_names))])
    if page.headline is None:
        return stated
    (shown, with_kicker), block = _headline_text(page, page.headline), page.blocks[page.headline]
    if stated is None or letters(shown) == letters(stated):
        return shown
    if letters(shown) in site_names or letters(with_kicker) == letters(stated):  # That has a mark after the kicker.
        return stated

    words, stated_words = (set(re.findall(r"\w+", text.casefold())) for text in (shown, stated))
    has_parts = len(block.pieces) > 1 or shown != block.text
    if len(stated_words) >= _LEAST_STATED_WORDS and stated in shown and (has_parts or shown.endswith(stated)):
        return stated  # The rest is a kicker, a date or a badge.
    if block.tag != "h1":
        return stated if len(words) < len(stated_words) * _LEAST_SHARE_OF_WORDS else shown
    if sources.linked.is_writing or page.first_meta("og:type") == "article" or any(shown in each for each in claims):
        return shown
    # On a page that is no article, a short heading that the title does not echo is a slogan.
    overlap = len(words & stated_words) / max(1, len(words | stated_words))
    is_slogan = len(words) <= _MOST_SLOGAN_WORDS and overlap < _SLOGAN_OVERLAP
    return stated if is_slogan and len(stated_words) > 1 else shown


def _shortest_form(titles: list[str]) -> str | None:
    """Where the first title is another with something added, that is the site or the section."""
    forms = [each for each in titles if titles[0].startswith(each) and _SEPARATOR.match(titles[0], len(each))]
    return min(forms + titles[:1], key=len, default=None)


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
    text = proper.lstrip(":|–—·• ") if len(proper) > len(whole) * _LEAST_PROPER_SHARE else whole
    return block.text if end - start > 1 and len(text) > _LONGEST_JOINED else text, whole


def _is_aside(element: Element, heading: Element) -> bool:
    """Whether *element* is in a kicker, a badge or a button within *heading*."""
    for each in takewhile(
        lambda each: each is not heading, chain([element], islice(element.iterancestors(), _DEEPEST_PART))
    ):
        if each.tag == "button" or _KICKER.search(each.get("class", "")[:_LONGEST_NAMES]):
            return True
    return False


def _without_site_name(text: str, site_names: set[str]) -> str:
    def is_site(part: str) -> bool:
        part = letters(part)
        holds_name = any(name in part and len(part) < len(name) + _SITE_NAME_EXTRA for name in site_names)
        return holds_name or (len(part) >= _SHORTEST_SITE_NAME and any(part in name for name in site_names))

    parts = _SEPARATOR.split(text)  # By turns, a part and a separator.
    if len(parts) > 1 and is_site(parts[0]) and not is_site(parts[-1]):
        return "".join(parts[2:])
    count = len(parts)
    while len(parts) > 1:
        # A bar sets off the site. Chinese titles use "_" for it, and list the sections in the same way.
        is_bar = parts[-2].strip() in ("|", "｜") or (parts[-2] == "_" and not text.isascii())
        is_section = not parts[-1].isascii() and len(parts[-1]) < len(parts[0]) / 2
        if not (is_site(parts[-1]) or (is_bar and (len(parts) == count or is_section))):
            break
        del parts[-2:]
    return "".join(parts)


def _site_names(sources: Sources) -> set[str]:
    domain = site_of(sources.page.url)
    names = (site_name(sources) or "")[:_LONGEST_TITLE], domain, max(domain.split(".")[:-1], key=len, default="")
    return set(map(letters, names)) - {""}
