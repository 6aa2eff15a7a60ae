"""Blocks with a role of their own: the headline and the captions."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence

from .elements import HEADINGS
from .walk import Block, Boxes, Figure

_NOT_WORD = re.compile(r"\W+")
_CAPTION = re.compile(r"caption|credit|bildunter", re.IGNORECASE)
_LONGEST_CAPTION = 450


def letters(text: str) -> str:
    """*text* without case, spaces and punctuation, which differ between a title and its headline."""
    return _NOT_WORD.sub("", text).casefold()


def find_headline(blocks: Sequence[Block], titles: Sequence[str], site: str) -> int | None:
    """The block that best combines a heading's rank with likeness to one of the page's titles."""
    titles = [title.casefold() for title in dict.fromkeys(titles)]
    joined, site = "\n".join(titles), letters(site)
    best, best_score = None, 0.95
    for index, block in enumerate(blocks):
        text, tag = block.text, block.tag
        if len(text) > 300 or not (tag in HEADINGS or (len(text) > 7 and text[:12].casefold() in joined)):
            continue
        rank = 1.0 if tag == "h1" else 0.3 if tag in HEADINGS else 0.0
        if rank + 1.3 <= best_score:
            continue
        # A subheading shares words with the title too, so short of an <h1> it must be a part of it.
        likeness = max((_likeness(text.casefold(), title, tag == "h1") for title in titles), default=0)
        score = rank + likeness + min(len(text), 30) / 100 - 0.35 * (block.linked > len(text) / 2)
        if score > best_score and letters(text) != site:
            # A later one must be clearly better, and after a proper <h1> much better.
            is_proper = tag == "h1" and len(text) > 15 and not block.linked
            best, best_score = index, score + (0.35 if is_proper else 0.1)
    return best


def _likeness(text: str, title: str, is_loose: bool) -> float:
    if text in title:
        return min(1.0, (2.5 if title.startswith(text) else 1.5) * len(text) / len(title))
    words = text.split()
    if len(words) < 3:
        return float(len(text) > 10 and text[:10] in title)
    found = sum(len(word) + 1 for word in words if word.strip(":,.“”‘’\"'?!") in title) / (len(text) + 1)
    return found * min(1.0, 1.5 * len(text) / len(title)) if found > (0.5 if is_loose else 0.9) else 0.0


def find_captions(blocks: Sequence[Block], boxes: Boxes, figures: Sequence[Figure]) -> set[int]:
    """Short text in a picture's <figure>, or named as a caption and next to a picture."""
    places = [index for element, index in figures if element.tag != "hr"]
    captions: set[int] = set()
    suspects = {
        label
        for label in set(boxes.labels)
        if "fig" in label or "aption" in label or "redit" in label or "ildunt" in label
    }
    for element, label, start, end in boxes if suspects else ():
        if label not in suspects or end - start > 4:
            continue
        tag = element.tag
        if tag in ("figure", "figcaption"):
            figure = element if tag == "figure" else element.getparent()
            others = ("table", "pre", "blockquote", *("figcaption",) * (tag == "figure" and end - start > 2))
            found = figure is not None and next(figure.iter(*others), None) is None
        else:
            nearest = bisect_left(places, start - 1)
            beside = nearest < len(places) and places[nearest] <= end
            found = beside and tag != "caption" and _CAPTION.search(label) is not None
            found = found and not any(block.tag in ("h1", "h2") for block in blocks[start:end])
        if found and sum(len(block.text) for block in blocks[start:end]) <= _LONGEST_CAPTION:
            captions.update(range(start, end))
    return captions
