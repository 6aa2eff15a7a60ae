"""Parent-node weights, with the rules of the Goose extractor: paragraphs of prose vote for their parent.

Prose is told by its stop words, in the page's own language.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import stopwordsiso

from ...options import Options
from ...page.language import language
from ...page.page import Page
from ...page.subtrees import Element
from ...page.walk import Block
from .. import Scores, Verdict

_WORD = re.compile(r"[^\s.,;:!?\"()\[\]“”„«»…।،؟]+")
_WITHOUT_SPACES = ("zh", "ja", "th", "ko")  # Korean has spaces, but joins its particles to words.

THRESHOLD = 0.5
_NOISE = re.compile(
    r"comment|foot(?!ball|note)|navbar|\bnav\b|sponsor|byline|breadcrumb|\bside(?:bar)?\b(?!-)|\baside\b|social|\bshare|"
    r"related|popup|cookie|consent|newsletter|subscribe|\btags\b|\bmenu\b",
    re.IGNORECASE,
)
_CANDIDATES = ("p", "pre", "td", "div", "section", "article")
_LANGUAGE_BLOCKS = 5  # The longest blocks tell the language.
# Goose's own figures.
_BOOST, _BOOST_REACH, _PROSE_STOP_WORDS = 50, 3, 5
_MANY_PARAGRAPHS, _EARLY_SHARE = 15, 0.75
_MOST_PENALTY, _BONUS_PAST_PENALTY = 40, 5


@cache
def stop_word_counter(language: str) -> Callable[[str], int]:
    language = {"nb": "no", "nn": "no"}.get(language, language)
    if not stopwordsiso.has_lang(language):  # About a third of the words of prose, in most languages.
        return lambda text: text.count(" ") // 3
    words = frozenset(word for word in stopwordsiso.stopwords(language) if word[0].isalpha())
    if language in _WITHOUT_SPACES:
        find = re.compile("|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))).findall
        return lambda text: len(find(text))
    return lambda text: sum(map(words.__contains__, _WORD.findall(text.lower())))


def parent_weight(page: Page, options: Options) -> Verdict:
    """A part of the winner with S stop words scores S / (S + 3), so the default keeps those with three."""
    scores = page.once(("parent-weight", options.min_stop_words), lambda: _scores(page, options.min_stop_words))
    threshold = options.threshold_or(THRESHOLD)
    return Verdict(scores, (scores >= threshold) & (scores > 0), threshold)


def votes(stop_words: Sequence[int], follows_prose: Sequence[bool]) -> list[int]:
    """Early paragraphs that follow prose get a bonus. In a long list the last, likely comments, lose."""
    count, boosted, found = len(stop_words), 0, []
    for index, (words, is_boosted) in enumerate(zip(stop_words, follows_prose, strict=True)):
        boosted += is_boosted
        bonus = _BOOST / boosted if is_boosted else 0.0
        if count > _MANY_PARAGRAPHS and (lateness := index - _EARLY_SHARE * count) >= 0:
            bonus = _BONUS_PAST_PENALTY if lateness**2 > _MOST_PENALTY else -(lateness**2)
        found.append(int(words + bonus))
    return found


def _scores(page: Page, least: int) -> Scores:
    blocks = page.blocks
    spoken = language(page, page.lengths >= np.sort(page.lengths)[-_LANGUAGE_BLOCKS:][0]) or "en"
    count = stop_word_counter(spoken.partition("-")[0])
    is_clean = ~_noise(page)
    words = np.array([count(block.text) if clean else 0 for block, clean in zip(blocks, is_clean, strict=True)])
    is_clean &= ~np.array(list(map(_is_link_heavy, blocks)))
    ranges = page.boxes.ranges
    winner = _winner(blocks, words, (is_clean & (words >= least)).nonzero()[0].tolist(), ranges)
    scores = np.zeros(len(blocks))
    if winner is None:
        return scores

    start, end = ranges[winner]
    words *= is_clean
    strength = words.astype(float)
    for child in winner:  # A list or a table is judged whole.
        first, last = ranges.get(child, (0, 0))
        is_links = (
            sum(block.linked for block in blocks[first:last]) * 2 > page.lengths[first:last].sum() and child.tag != "p"
        )
        strength[first:last] = 0 if is_links else words[first:last].sum()
    scores[start:end] = (strength / (strength + 3) * is_clean)[start:end]

    # Paragraphs just before the winner, such as a lead, join it if they are prose enough.
    typical = words[start:end].sum() / max(1, np.count_nonzero(words[start:end]))
    for sibling in winner.itersiblings(preceding=True):
        for at in range(*ranges.get(sibling, (0, 0))):
            if blocks[at].tag == "p" and (sibling.tag == "p" or words[at] > 0.3 * typical):
                scores[at] = words[at] / (words[at] + 3)
    return scores


def _winner(
    blocks: list[Block], words: np.ndarray, prose: list[int], ranges: dict[Element, tuple[int, int]]
) -> Element | None:
    candidates = [at for at in prose if blocks[at].tag in _CANDIDATES] or prose
    parents: list[Element] = []
    earlier: dict[Element, list[int]] = defaultdict(list)
    follows_prose = []
    for at in candidates:
        holder = blocks[at].element
        start, end = ranges[holder]
        parent = holder.getparent()
        parents.append(holder if end - start > 1 or parent is None else parent)  # Loose text is its own paragraph.
        follows_prose.append(any(each > _PROSE_STOP_WORDS for each in earlier[parents[-1]][-_BOOST_REACH:]))
        earlier[parents[-1]].append(words[at])
    totals: Counter[Element | None] = Counter()
    for parent, vote in zip(parents, votes(words[candidates].tolist(), follows_prose), strict=True):
        totals[parent] += vote
        totals[parent.getparent()] += vote // 2
    return next((element for element, _ in totals.most_common() if element in ranges), None)


def _noise(page: Page) -> np.ndarray:
    """Blocks in an element with a telling name, unless that holds the headline and so the article too."""
    is_noise = np.zeros(len(page.blocks), bool)
    headline = -1 if page.headline is None else page.headline
    verdicts: dict[str, bool] = {}
    for element, label, start, end in page.boxes:
        if label not in verdicts:
            verdicts[label] = _NOISE.search(label) is not None
        if verdicts[label] and not start <= headline < end and element.tag not in ("html", "body"):
            is_noise[start:end] = True
    return is_noise


def _is_link_heavy(block: Block) -> bool:
    links = len({owner for owner in block.owners if owner.tag == "a"}) if block.linked else 0
    return max(links, 1) * block.linked >= len(block.text)
