"""Which block is the headline."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .characters import letters, one_line
from .elements import HEADINGS
from .subtrees import Element, opening_text
from .urls import leads_here, leads_up
from .walk import Block, link_of

_SEPARATORS = " -–—|·•»«:/"
_TITLE_GAP = re.compile(r" [-–—|·•»«/>]+ |::? |[|｜]")
NAME_AND_MANUAL = re.compile(r"(\S+) \(.* .*\)")
_MASTHEAD_REACH, _SITE_HEADER = 6, 80  # Blocks.
_MOST_TOP_HEADINGS, _LONGEST_TAGLINE = 2, 400
_MAIN_HEADINGS = "h1", "h2", "h3"

# A headline's score is the sum of these and of its likeness to a title, which is from 0 to 1.
_H1, _SUBHEADING, _LINKED = 1.0, 0.3, -0.35
_MOST_FOR_LENGTH, _FULL_LENGTH = 0.3, 30
_LEAST_SCORE = 0.95
_MARGIN, _MARGIN_OVER_H1 = 0.1, 0.35  # By which a later block must beat an earlier one.
_LONGEST_HEADLINE, _SHORTEST_PLAIN_HEADLINE, _SHORTEST_PROPER_H1 = 300, 8, 16
_START = 12  # Characters, by which a plain block is seen to be worth comparing with the titles.
# A title may be this many times as long as its headline, the rest being the site's name.
_AS_START, _AS_PART = 2.5, 1.5
_LEAST_WORDS, _UNSPACED_START = 3, 10
_SHARED_BY_H1, _SHARED_BY_OTHERS = 0.5, 0.9


def find_masthead(blocks: Sequence[Block], titles: Sequence[str], base: str) -> str | None:
    """The site's name, as the top of the page shows it and a title has it too."""
    for block in blocks[:_MASTHEAD_REACH]:
        link = link_of(block) if block.linked and any(block.text in title for title in titles) else None
        if link is not None and leads_up(link.get("href"), base) and not _is_subject(block, link, titles, base):
            return block.text
    tops = [at for at, block in enumerate(blocks[:_SITE_HEADER]) if block.tag == "h1"] if titles else []
    for at in tops[:_MOST_TOP_HEADINGS]:
        is_social_title = len(titles) > 1 and blocks[at].text == titles[0]
        if not is_social_title and _is_over_headline(blocks, at, titles[-1]):
            return blocks[at].text
    return None


def _is_subject(block: Block, link: Element, titles: Sequence[str], base: str) -> bool:
    """A thread's subject opens its title, and may link to its own address less the last part of that."""
    is_opening = (
        block.tag not in HEADINGS and titles[-1].startswith(block.text) and 2 * len(block.text) > len(titles[-1])
    )
    return is_opening and block.text != titles[-1] and leads_here(link.get("href"), base, base)


def _is_over_headline(blocks: Sequence[Block], first: int, title: str) -> bool:
    """A title names the site and the page. Where a heading for each stands over the text, the later is the page's."""
    parts, own = [letters(part) for part in _TITLE_GAP.split(title)], letters(blocks[first].text)
    if not own or own not in "".join(parts):
        return False
    others = [part for part in parts if part not in own and (own in parts or own not in part)]
    others = [part for part in others if part == parts[0] or len(part) > len(own)]  # Not a section's name.
    prose = 0
    for block in blocks[first + 1 : first + _SITE_HEADER] if others else ():
        if block.tag in _MAIN_HEADINGS:
            text = letters(block.text)
            if any(part in text and (2 * len(part) > len(text) or text in "".join(parts)) for part in others):
                return True
        elif len(block.text) - block.linked > _FULL_LENGTH:
            prose += len(block.text)
        if prose > _LONGEST_TAGLINE:
            break
    return False


def find_headline(
    blocks: Sequence[Block], titles: Sequence[str], site: str, masthead: str | None, url: str
) -> int | None:
    """The block that best combines a heading's rank with likeness to one of the page's titles."""
    if masthead:
        rest = titles[-1].replace(masthead, "", 1).strip(_SEPARATORS)
        titles = [*titles, *filter(None, [rest, max(_TITLE_GAP.split(rest), key=len)])]
    # Javadoc's is "Name (The manual's name)", over the heading "Class Name".
    named = [found[1] for title in titles if (found := NAME_AND_MANUAL.fullmatch(title))]
    titles = [title.casefold() for title in dict.fromkeys([*titles, *named])]
    joined, of_site = "\n".join(titles), {letters(site), letters(masthead or site)}
    # A link that spells a whole title, or its greater part, is no teaser of another page.
    own = {*titles, *(part for title in titles if 2 * len(part := _TITLE_GAP.split(title)[0].strip()) > len(title))}
    best, score_to_beat = None, _LEAST_SCORE
    for index, block in enumerate(blocks):
        if block.tag in HEADINGS:
            is_h1 = block.tag == "h1"
            rank = _H1 if is_h1 else _SUBHEADING if block.tag in _MAIN_HEADINGS or best is None else 0
        elif score_to_beat < 1 + _MOST_FOR_LENGTH and _may_be_title(block.text, joined):
            rank, is_h1 = 0, False
        else:
            continue
        permalink = _permalink_text(block, joined, url) if best is None else None
        text = permalink or block.text
        is_link = not permalink and block.linked > len(text) / 2 and text.casefold() not in own
        if len(text) > _LONGEST_HEADLINE or rank + 1 + _MOST_FOR_LENGTH <= score_to_beat:
            continue
        likeness = max((_likeness(text.casefold(), title, is_h1) for title in titles), default=0)
        score = rank + likeness + _MOST_FOR_LENGTH * min(len(text) / _FULL_LENGTH, 1)
        if is_link:
            score += _LINKED
        if score > score_to_beat and letters(text) not in of_site:
            is_proper = is_h1 and len(text) >= _SHORTEST_PROPER_H1 and not block.linked and likeness > 0
            best, score_to_beat = index, score + (_MARGIN_OVER_H1 if is_proper else _MARGIN)
    return best


def _permalink_text(block: Block, titles: str, url: str) -> str | None:
    """A headline may link to its own page, with more beside that link, such as a count of comments."""
    link = link_of(block) if block.linked else None
    text = "" if link is None else one_line(opening_text(link))
    return text if link is not None and _may_be_title(text, titles) and leads_here(link.get("href"), url, url) else None


def _may_be_title(text: str, titles: str) -> bool:
    return len(text) >= _SHORTEST_PLAIN_HEADLINE and text[:_START].casefold() in titles


def _likeness(text: str, title: str, is_h1: bool) -> float:
    if text in title:
        return min(1.0, (_AS_START if title.startswith(text) else _AS_PART) * len(text) / len(title))
    if title in text and 2 * len(title) > len(text):
        return len(title) / len(text)
    words = text.split()
    if len(words) < _LEAST_WORDS:
        start = text[:_UNSPACED_START]
        return 1.0 if len(text) > _UNSPACED_START and not start.isascii() and start in title else 0.0
    shared = sum(len(word) + 1 for word in words if word.strip(":,.“”‘’\"'?!") in title) / (len(text) + 1)
    # A subheading shares words with the title too, so short of an <h1> it must be a part of it.
    if shared <= (_SHARED_BY_H1 if is_h1 else _SHARED_BY_OTHERS):
        return 0.0
    return shared * min(1.0, _AS_PART * len(text) / len(title))
