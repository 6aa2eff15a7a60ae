"""The title, and the other plain facts: site name, description, address and picture."""

from __future__ import annotations

import re

from ..options import site_of
from ..page.characters import one_line
from ..page.roles import letters
from ..page.urls import absolute_url
from .linked_data import plain, types_of
from .sources import Sources, value_of

_SEPARATOR = re.compile(r"( [-–—·•»«/>~]+ | ?[|｜]+ ?| ::? |_|(?<=[^\0-\u2e7f])-+|-+(?=[^\0-\u2e7f]))")


def title(sources: Sources) -> str | None:
    """The headline that a reader sees, unless the page states a title that says it better."""
    page = sources.page
    claims = [each for each in (sources.linked.text("headline"), *page.titles) if each]
    claims = claims or [value_of(each) for each in sources.microdata("headline")]
    stated = [text for each in claims if (text := _without_site_name(each, sources))]
    # Where one title is another with something added, that is the site or the section.
    stated = [
        min(
            (other for other in stated if _SEPARATOR.match(each, len(other)) and each.startswith(other)),
            key=len,
            default=each,
        )
        for each in stated
    ]
    if page.headline is None:
        return stated[0] if stated else None
    shown = _headline_text(sources)
    if not stated or any(letters(shown) == letters(each) for each in stated[:1]):
        return shown
    if letters(shown) in {letters(name) for name in _site_names(sources)}:
        return stated[0]
    block, best = page.blocks[page.headline], stated[0]
    words, stated_words = (set(re.findall(r"\w+", text.casefold())) for text in (shown, best))
    if len(stated_words) > 2 and best in shown and (len(block.runs) > 2 or shown != block.text or shown.endswith(best)):
        return best  # The rest is a kicker, a date or a badge.
    if block.element.tag != "h1":
        return best if len(words) < len(stated_words) * 0.7 else shown
    is_article = sources.linked.is_writing or page.first_meta("og:type") == "article"
    is_unrelated = len(words & stated_words) < len(words | stated_words) / 4 and not any(
        shown in each for each in claims
    )
    # On a page that is no article, a short heading that the titles do not echo is a slogan.
    return best if is_unrelated and not is_article and len(words) < 9 and len(stated_words) > 1 else shown


def _headline_text(sources: Sources) -> str:
    """A headline may be several blocks: broken into lines, or led by a kicker."""
    page = sources.page
    at = page.headline
    assert at is not None
    block = page.blocks[at]
    heading = next((each for each in (block.element, *block.element.iterancestors("h1")) if each.tag == "h1"), None)
    start, end = page.boxes.ranges[heading] if heading is not None else (at, at + 1)
    runs = (
        run for each in page.blocks[start:end] for run in (*zip(each.pieces, each.owners, strict=True), (" ", None))
    )
    whole = one_line("".join(piece for piece, owner in runs if owner is None or owner.tag != "button")) or block.text
    if end - start > 1 and (len(whole) > 200 or any(letters(block.text) == letters(each) for each in page.titles)):
        return block.text
    return whole


def _without_site_name(text: str, sources: Sources) -> str:
    names = {letters(name) for name in _site_names(sources)} - {""}
    parts = _SEPARATOR.split(text)

    def is_site(part: str) -> bool:
        part = letters(part)
        return any((name in part and len(part) < len(name) + 15) or (len(part) > 3 and part in name) for name in names)

    if len(parts) > 1 and is_site(parts[0]) and not is_site(parts[-1]):
        return "".join(parts[2:])
    if len(parts) > 1 and (
        is_site(parts[-1]) or parts[-2].strip() in "|｜" or (parts[-2] == "_" and not text.isascii())
    ):
        del parts[-2:]
    while len(parts) > 1 and (
        is_site(parts[-1])
        or (parts[-2].strip() in "|｜_" and not parts[-1].isascii() and len(parts[-1]) < len(parts[0]) / 2)
    ):
        del parts[-2:]
    return "".join(parts)


def _site_names(sources: Sources) -> list[str]:
    domain = site_of(sources.page.url)
    return [name for name in (site_name(sources), domain, max(domain.split(".")[:-1], key=len, default="")) if name]


def site_name(sources: Sources) -> str | None:
    linked = sources.linked
    websites = (plain(thing.get("name")) for thing in linked.things if "WebSite" in types_of(thing))
    return (
        sources.page.first_meta("og:site_name")
        or linked.text("publisher")
        or next(filter(None, websites), None)
        or sources.page.first_meta("application-name")
    )


def description(sources: Sources) -> str | None:
    stated = sources.page.first_meta("og:description", "description", "twitter:description")
    return plain(stated) or sources.linked.text("description")


def canonical_url(sources: Sources) -> str | None:
    page = sources.page
    links = (link.get("href") for link in page.root.iter("link") if "canonical" in link.get("rel", "").lower())
    return absolute_url(next(links, None) or page.first_meta("og:url") or sources.linked.text("url"), page.base)


def image(sources: Sources) -> str | None:
    page = sources.page
    stated = page.first_meta("og:image", "og:image:url", "twitter:image") or sources.linked.text("image", "url")
    marked = (each.get("content") or each.get("src") for each in sources.microdata("image"))
    return absolute_url(stated or next(filter(None, marked), None), page.base)
