"""Readers' comments under an article."""

from __future__ import annotations

import re
from itertools import accumulate, pairwise

import numpy as np

from ..page.elements import HEADINGS
from ..page.page import Mask, Page
from ..page.walk import Block
from .entries import Entry, Post, marked_author, own_ranges, post_of, repeated_parts

_NAMED = re.compile(
    r"comment(?!ary|ator)|komm?ent|coment|commentaire|cmt|disqus|dsq|discussion|replies|reacti|pinglun", re.IGNORECASE
)
_NOT_COMMENTS = re.compile(
    r"recent|latest|popular|most|widget|sidebar|related|respond\b|form\b|policy|rules|guidelines|pingback|trackback|"
    r"^(?:form|aside)\b",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"(?:\w+ ){0,2}(?:comments?|responses?|replies|thoughts|kommentare?|commentaires?|comentarios?|commenti|"
    r"reacties|komentarze?|комментари\w+)\b.{0,150}|.{0,6}(?:评论|評論|コメント|댓글).{0,10}",
    re.IGNORECASE,
)
_WHEN = re.compile(
    r"\d:\d\d|\b(?:19|20)\d\d\b|\d[./]\d\d?[./]\d\d|\bago\b|\bvor \d|il y a|hace \d|назад|前|\b\d+ ?(?:[mhd]|min|hrs?)\b|"
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|yesterday",
    re.IGNORECASE,
)
_SAYS = re.compile(r"(?:says|said|wrote|sagt|schrieb|dit|dijo|说)\W{0,4}$")
_CONTROL = re.compile(
    r"(?:\W|\d|reply|like[sd]?|share|report|abuse|flag|quote|edit|permalink|link|votes?|recommend|log in to|to this|"
    r"comment|antworten|melden|répondre|responder|回复|举报|loading)*+",
    re.IGNORECASE,
)
_LONGEST_LINE, _LONGEST_CONTROL, _MOST_LINE_WORDS = 130, 60, 16
_MOST_IN_BODY = 0.5
_LEAST_VALID = 0.6  # The share of a group's entries that must look like comments.


def comments_of(page: Page, body: Mask, language: str | None) -> list[Post]:
    region = _region(page, body)
    if not region.any():
        return []
    places = region.nonzero()[0].tolist()
    is_line, is_text = np.zeros((2, len(body)), bool)
    is_line[places] = [_is_header(page.blocks[at]) for at in places]
    is_text[places] = [not is_line[at] and not _is_control(page.blocks[at]) for at in places]
    comments = []
    for start, end in _ranges(page, region, is_line, is_text):
        text = [at for at in range(start, end) if is_text[at]]
        comments.append(post_of(page, text, [at for at in range(start, end) if not is_text[at]], language))
    return comments


def _region(page: Page, body: Mask) -> Mask:
    """The blocks past the body's start that are in an element named for comments, or under such a heading."""
    text_before = list(accumulate((page.lengths * body).tolist(), initial=0))
    first = int(body.argmax())
    region, excluded = np.zeros((2, len(body)), bool)
    verdicts = {label: (_NAMED.search(label), _NOT_COMMENTS.search(label)) for label in set(page.boxes.labels)}
    for _, label, start, end in page.boxes:
        is_named, is_other = verdicts[label]
        if (
            (is_named or is_other)
            and start > first
            and text_before[end] - text_before[start] <= _MOST_IN_BODY * text_before[-1]
        ):
            is_entry = is_named and label.startswith(("li", "article")) and "back" not in label
            (excluded if is_other and not is_entry else region)[start:end] = True
    if not (region & ~excluded).any():
        headings = (
            at for at, block in enumerate(page.blocks) if block.tag in HEADINGS and at > first and not excluded[at]
        )
        if (heading := next((at for at in headings if _HEADING.fullmatch(page.blocks[at].text)), None)) is not None:
            around = (page.boxes.ranges.get(each, (0, 0)) for each in page.blocks[heading].element.iterancestors())
            region[heading + 1 : next((end for _, end in around if end > heading + 2), 0)] = True
    return region & ~excluded & ~body


def _is_header(block: Block) -> bool:
    """A line that says who wrote a comment, or when."""
    text = block.text
    if len(text) > _LONGEST_LINE or text.count(" ") > _MOST_LINE_WORDS:
        return False
    if _SAYS.search(text):
        return True
    is_sentence = (
        text.endswith((".", "!", "?", "。")) and not text.lower().endswith(("a.m.", "p.m.")) and not block.linked
    )
    return not is_sentence and bool(_WHEN.search(text) or marked_author(block))


def _is_control(block: Block) -> bool:
    text = block.text
    return len(text) <= _LONGEST_CONTROL and (block.linked >= len(text) - 1 or _CONTROL.fullmatch(text) is not None)


def _ranges(page: Page, region: Mask, is_line: Mask, is_text: Mask) -> list[tuple[int, int]]:
    """The own blocks of each comment: of the repeated elements that have a header and text, those with most."""
    inside, lines, text = ([0, *each.cumsum().tolist()] for each in (region, is_line, page.lengths * is_text))

    def valid(entries: list[Entry]) -> list[tuple[int, int]]:
        ranges = [(entry.start, end) for entry, end in own_ranges(entries)]
        found = [(start, end) for start, end in ranges if lines[end] > lines[start] and text[end] > text[start]]
        return found if len(found) >= _LEAST_VALID * len(ranges) else []

    def merit(ranges: list[tuple[int, int]]) -> tuple[float, int]:
        covered = sum(text[end] - text[start] for start, end in ranges)
        return len(ranges) * covered, sum(lines[end] - lines[start] for start, end in ranges)

    boxes = (box for box in page.boxes if 2 * (inside[box[3]] - inside[box[2]]) > box[3] - box[2])
    best = max(map(valid, repeated_parts(boxes).values()), key=merit, default=[])
    return _split_at_headers(best[0], is_line, is_text) if len(best) == 1 else best


def _split_at_headers(whole: tuple[int, int], is_line: Mask, is_text: Mask) -> list[tuple[int, int]]:
    """Where no element holds one comment, as in a <dl>, each starts or ends with its header."""
    roles = [(at, bool(is_line[at])) for at in range(*whole) if is_line[at] or is_text[at]]
    opens_with_header = roles[0][1]
    starts = [at for (_, before), (at, now) in pairwise(roles) if before != now == opens_with_header]
    ranges = zip([whole[0], *starts], [*starts, whole[1]], strict=True)
    return [(start, end) for start, end in ranges if is_text[start:end].any() and is_line[start:end].any()]
