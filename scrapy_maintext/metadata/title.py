"""The article's title, without the site's name."""

from __future__ import annotations

import re

from ..page.characters import one_line
from ..page.domains import site_of
from ..page.page import Page
from ..page.roles import letters
from .identity import site_name
from .sources import Sources, value_of

_SEPARATOR = re.compile(r"( [-–—·•»«/>~]+ | ?[|｜]+ ?| ::? |_|(?<=[^\0-\u2e7f])-+|-+(?=[^\0-\u2e7f]))")


def title(sources: Sources) -> str | None:
    """The headline that a reader sees, unless the page states a title that says it better."""
    page, site_names = sources.page, _site_names(sources)
    claims = [each for each in (sources.linked.text("headline"), *page.titles) if each]
    claims = claims or [value_of(each) for each in sources.microdata("headline")]
    stated = _shortest_form([text for each in claims if (text := _without_site_name(each, site_names))])
    if page.headline is None:
        return stated
    shown, block = _headline_text(page, page.headline), page.blocks[page.headline]
    if stated is None or letters(shown) == letters(stated):
        return shown
    if letters(shown) in site_names:
        return stated

    words, stated_words = (set(re.findall(r"\w+", text.casefold())) for text in (shown, stated))
    has_parts = len(block.runs) > 2 or shown != block.text
    if len(stated_words) > 2 and stated in shown and (has_parts or shown.endswith(stated)):
        return stated  # The rest is a kicker, a date or a badge.
    if block.tag != "h1":
        return stated if len(words) < len(stated_words) * 0.7 else shown
    if sources.linked.is_writing or page.first_meta("og:type") == "article" or any(shown in each for each in claims):
        return shown
    # On a page that is no article, a short heading that the title does not echo is a slogan.
    is_slogan = len(words) < 9 and len(words & stated_words) < len(words | stated_words) / 4
    return stated if is_slogan and len(stated_words) > 1 else shown


def _shortest_form(titles: list[str]) -> str | None:
    """Where the first title is another with something added, that is the site or the section."""
    forms = [each for each in titles if titles[0].startswith(each) and _SEPARATOR.match(titles[0], len(each))]
    return min(forms + titles[:1], key=len, default=None)


def _headline_text(page: Page, at: int) -> str:
    """A headline may be several blocks: broken into lines, or led by a kicker."""
    block = page.blocks[at]
    heading = next((each for each in (block.element, *block.element.iterancestors("h1")) if each.tag == "h1"), None)
    start, end = (at, at + 1) if heading is None else page.boxes.ranges[heading]
    lines = (
        "".join(piece for piece, owner in zip(each.pieces, each.owners, strict=True) if owner.tag != "button")
        for each in page.blocks[start:end]
    )
    whole = one_line(" ".join(lines)) or block.text
    is_whole_already = any(letters(block.text) == letters(each) for each in page.titles)
    return block.text if end - start > 1 and (len(whole) > 200 or is_whole_already) else whole


def _without_site_name(text: str, site_names: set[str]) -> str:
    def is_site(part: str) -> bool:
        part = letters(part)
        return any(
            (name in part and len(part) < len(name) + 15) or (len(part) > 3 and part in name) for name in site_names
        )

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
    names = site_name(sources) or "", domain, max(domain.split(".")[:-1], key=len, default="")
    return set(map(letters, names)) - {""}
