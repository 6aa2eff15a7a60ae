"""The masthead: the site's name as the top of a page shows it. It is found so that it is not taken for the headline."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .characters import letters
from .elements import HEADINGS
from .subtrees import Element
from .urls import leads_here, leads_up
from .walk import Block, link_of

TITLE_GAP = re.compile(r" [-–—|·•»«/>]+ |::? |[|｜]")  # Between the parts of a title, as in "Page - Site".
MAIN_HEADINGS = "h1", "h2", "h3"

_REACH_OF_LINK, _REACH_OF_HEADING = 6, 80  # How many blocks are searched for each.
_MOST_HEADINGS = 2
_LONGEST_LABEL = 30  # Characters. A longer line is prose.
_LONGEST_TAGLINE = 400  # Characters. More prose than this is the article's text.


def find_masthead(blocks: Sequence[Block], titles: Sequence[str], base: str) -> str | None:
    """*titles* has the title for social media first, if there is one, and that of the browser's tab last."""
    if not titles:
        return None
    return _link_home(blocks, titles, base) or _heading_of_site(blocks, titles)


def _link_home(blocks: Sequence[Block], titles: Sequence[str], base: str) -> str | None:
    """A link at the very top that leads up towards the home page, and whose text is in a title."""
    for block in blocks[:_REACH_OF_LINK]:
        if not block.linked or not any(block.text in title for title in titles):
            continue
        link = link_of(block)
        if link is not None and leads_up(link.get("href"), base) and not _is_subject(block, link, titles[-1], base):
            return block.text
    return None


def _is_subject(block: Block, link: Element, title: str, base: str) -> bool:
    """Whether it is a thread's subject. On /topic/7/2 that links to /topic/7, which is both above and the same page."""
    is_most_of_title = title.startswith(block.text) and len(title) / 2 < len(block.text) < len(title)
    return block.tag not in HEADINGS and is_most_of_title and leads_here(link.get("href"), base, url=base)


def _heading_of_site(blocks: Sequence[Block], titles: Sequence[str]) -> str | None:
    """An <h1> that spells one part of the title, where a later heading spells another part."""
    headings = [at for at, block in enumerate(blocks[:_REACH_OF_HEADING]) if block.tag == "h1"]
    parts = [letters(part) for part in TITLE_GAP.split(titles[-1])] if headings else []
    for at in headings[:_MOST_HEADINGS]:
        text = blocks[at].text
        if len(titles) > 1 and text == titles[0]:  # A title for social media names the page, and not the site.
            continue
        page_names = _other_parts(parts, letters(text))
        if page_names and _has_heading_for(page_names, "".join(parts), blocks[at + 1 : at + _REACH_OF_HEADING]):
            return text
    return None


def _other_parts(parts: list[str], site_name: str) -> list[str]:
    """The parts of a title that may name the page, supposing that *site_name* names the site. All are letters alone."""
    if not site_name or site_name not in "".join(parts):
        return []
    # The name may span several parts, as "Coast - Daily" does in "The pier - Coast - Daily".
    others = [part for part in parts if part not in site_name]
    # Or it may be short for a part, as "Coast" is in "The pier - Coast Daily".
    is_a_whole_part = any(part == site_name for part in parts)
    if not is_a_whole_part:
        others = [part for part in others if site_name not in part]
    # A short part that is not the first names a section, as in "Page - News - The Site".
    return [part for part in others if part == parts[0] or len(part) > len(site_name)]


def _has_heading_for(names: list[str], title: str, blocks: Sequence[Block]) -> bool:
    """Whether a heading among the *blocks* spells one of the *names*, before the article's text begins."""
    prose = 0
    for block in blocks:
        if block.tag in MAIN_HEADINGS:
            heading = letters(block.text)
            held = [name for name in names if name in heading]
            is_mostly_a_name = any(len(name) > len(heading) / 2 for name in held)
            # A headline such as "Pier: what now?" is cut into several parts, but the title has all of it.
            if is_mostly_a_name or (held and heading in title):
                return True
        elif len(block.text) - block.linked > _LONGEST_LABEL:
            prose += len(block.text)
        if prose > _LONGEST_TAGLINE:
            return False
    return False
