"""Which block is the headline.

Each heading gets a score, and so does any other block that starts like a part of a title:

    its rank + its likeness to a title (0 to 1) + a little for its length - a penalty if it links to another page

The blocks are read from the top. The first with a high enough score is the headline, unless a later one beats it by
a margin. A block that only spells the site's name never is.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from .characters import letters, one_line
from .elements import HEADINGS
from .masthead import MAIN_HEADINGS, TITLE_GAP
from .subtrees import opening_text
from .urls import leads_here
from .walk import Block, link_of

NAME_AND_MANUAL = re.compile(r"(\S+) \(.* .*\)")  # Javadoc's title is "Name (The Manual)", over "Class Name".
_SEPARATORS = " -–—|·•»«:/"

_RANK_OF_H1, _RANK_OF_SUBHEADING = 1.0, 0.3
_MOST_FOR_LIKENESS = 1
_MOST_FOR_LENGTH, _FULL_LENGTH = 0.3, 30
_PENALTY_OF_LINK = 0.35
_LEAST_SCORE = 0.95
_MARGIN, _MARGIN_OVER_PROPER_H1 = 0.1, 0.35

# In characters.
_LONGEST_HEADLINE, _SHORTEST_PLAIN_HEADLINE, _SHORTEST_PROPER_H1 = 300, 8, 16
_START, _UNSPACED_START = 12, 10  # So much of a block is looked for in the titles.
# A headline that starts a title, or stands within it, is fully like it even if the title is this many times as long.
# The rest is the site's name.
_LONGER_IF_PREFIX, _LONGER_IF_WITHIN = 2.5, 1.5
_LEAST_WORDS = 3
# How much of a block's words a title must have. A subheading shares words with the title too, so it needs more.
_SHARED_BY_H1, _SHARED_BY_OTHERS = 0.5, 0.9


def find_headline(
    blocks: Sequence[Block], stated_titles: Sequence[str], site: str, masthead: str | None, url: str
) -> int | None:
    """*site* is the name that the site declares, and *masthead* the one that it shows."""
    titles = _Titles(stated_titles, masthead)
    site_names = {letters(site), letters(masthead or site)}
    best, score_to_beat = None, _LEAST_SCORE
    for at, block in enumerate(blocks):
        rank = _rank_of(block, none_found_yet=best is None) if block.tag in HEADINGS else 0
        if rank + _MOST_FOR_LIKENESS + _MOST_FOR_LENGTH <= score_to_beat:  # It cannot win, so spare the comparison.
            continue
        if block.tag not in HEADINGS and not titles.have_start_of(block.text):
            continue
        permalink = _permalink_text(block, titles, url) if best is None else None
        text, is_h1 = permalink or block.text, block.tag == "h1"
        if len(text) > _LONGEST_HEADLINE:
            continue
        likeness = titles.likeness_of(text, is_h1)
        score = rank + likeness + _MOST_FOR_LENGTH * min(len(text) / _FULL_LENGTH, 1)
        is_mostly_link = block.linked > len(text) / 2  # `linked` counts characters.
        if not permalink and is_mostly_link and not titles.match_whole_or_first_part(text):
            score -= _PENALTY_OF_LINK
        if score > score_to_beat and letters(text) not in site_names:
            is_proper_h1 = is_h1 and len(text) >= _SHORTEST_PROPER_H1 and not block.linked and likeness > 0
            best, score_to_beat = at, score + (_MARGIN_OVER_PROPER_H1 if is_proper_h1 else _MARGIN)
    return best


def _rank_of(heading: Block, none_found_yet: bool) -> float:
    """An <h4> or lower has a rank only while no headline has been found."""
    if heading.tag == "h1":
        return _RANK_OF_H1
    return _RANK_OF_SUBHEADING if heading.tag in MAIN_HEADINGS or none_found_yet else 0


def _permalink_text(block: Block, titles: _Titles, url: str) -> str | None:
    """A headline may link to its own page. Then only the link's text counts, and not a count of comments beside it."""
    link = link_of(block) if block.linked else None
    if link is None:
        return None
    text = one_line(opening_text(link))
    return text if titles.have_start_of(text) and leads_here(link.get("href"), base=url, url=url) else None


class _Titles:
    """The page's titles in lower case, each also without the name of its site or manual."""

    def __init__(self, stated: Sequence[str], masthead: str | None) -> None:
        titles = list(stated)
        if masthead and (rest := stated[-1].replace(masthead, "", 1).strip(_SEPARATORS)):
            longest_part = max(TITLE_GAP.split(rest), key=len)
            titles += [rest, longest_part] if longest_part else [rest]
        titles += [found[1] for title in titles if (found := NAME_AND_MANUAL.fullmatch(title))]
        self._titles = {title.casefold() for title in titles}
        self._joined = "\n".join(self._titles)

    def have_start_of(self, text: str) -> bool:
        """A quick test of whether a block that is no heading is worth comparing."""
        return len(text) >= _SHORTEST_PLAIN_HEADLINE and text[:_START].casefold() in self._joined

    def match_whole_or_first_part(self, text: str) -> bool:
        """Whether it is a whole title, or a first part that is over half of one. Such a link is no teaser."""
        text = text.casefold()
        return any(
            text == title or (len(text) > len(title) / 2 and text == TITLE_GAP.split(title)[0].strip())
            for title in self._titles
        )

    def likeness_of(self, text: str, is_h1: bool) -> float:
        return max((_likeness(text.casefold(), title, is_h1) for title in self._titles), default=0)


def _likeness(text: str, title: str, is_h1: bool) -> float:
    """From 0 to 1: by their lengths if one holds the other, and otherwise by the words that they share."""
    if text in title:
        allowance = _LONGER_IF_PREFIX if title.startswith(text) else _LONGER_IF_WITHIN
        return min(1.0, allowance * len(text) / len(title))
    if title in text and len(title) > len(text) / 2:
        return len(title) / len(text)
    words = text.split()
    if len(words) < _LEAST_WORDS:  # In a script without spaces, such as Chinese, the same start has to do.
        start = text[:_UNSPACED_START]
        return 1.0 if len(text) > _UNSPACED_START and not start.isascii() and start in title else 0.0
    shared = sum(len(word) + 1 for word in words if word.strip(":,.“”‘’\"'?!") in title) / (len(text) + 1)
    if shared <= (_SHARED_BY_H1 if is_h1 else _SHARED_BY_OTHERS):
        return 0.0
    return shared * min(1.0, _LONGER_IF_WITHIN * len(text) / len(title))
