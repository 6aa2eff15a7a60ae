"""Readers' comments under an article."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, pairwise, starmap

import numpy as np

from ..metadata.post_lines import is_control, is_header
from ..page.elements import HEADINGS
from ..page.page import Mask, Page
from ..page.subtrees import Element
from ..page.walk import Block
from .entries import Entry, Post, own_ranges, post_of, repeated_parts
from .repeats import setting_of

_NAMED = re.compile(r"comment(?!ary|ator)|komm?ent|coment|commentaire|cmt|disqus|dsq|discussion|replies|reacti|pinglun")
_NOT_COMMENTS = re.compile(
    r"recent|latest|popular|most|widget|sidebar|related|respond\b|\bform\b|commentform|more|policy|rules|guidelines|pingback|trackback|"
    r"^(?:form|aside)\b"
)
_ONE_COMMENT = re.compile(r"^(?:li|article|d[td]) (?:.* )?comment(?: |$)|[ _-]comment[_-]\d+(?: |$)")
_LABEL = re.compile(r"(?:\d+ )?comments?(?: \(\d+\))?:?", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:\w+ ){0,2}(?:comments?|responses?|replies|thoughts|kommentare?|commentaires?|comentarios?|commenti|"
    r"reacties|komentarze?|комментари\w+)\b.{0,150}|.{0,6}(?:评论|評論|コメント|댓글).{0,10}",
    re.IGNORECASE,
)
_COUNT = re.compile(r"\W{0,3}(?:\d+|one|no) (?:comments?|responses?)\b(?! [a-su-z])", re.IGNORECASE)
_HEADER_NAME = re.compile(r"comment[-_]*(?:head(?:er)?|meta|author)(?: |$)", re.IGNORECASE)
_LONGEST_NAMED_HEADER = 100
_LEAST_EXCERPTS, _MOST_HEADINGS = 3, 3
_LEAST_ARTICLE = 100  # Characters of body, before the comments.
_LEAST_VALID = 0.6  # The share of a group's entries that must look like comments.


def comments_of(page: Page, body: Mask, language: str | None) -> list[Post]:
    for region in _regions(page, body):
        is_text, ranges = _comments(page, region & ~body)
        if ranges:
            return [
                post_of(page, [at for at in own if is_text[at]], [at for at in own if not is_text[at]], language)
                for own in starmap(range, ranges)
            ]
    return []


def comment_blocks(page: Page, kept: Mask) -> Mask:
    """Those from the first comment to the last, which an algorithm may have taken for more of the article."""
    found = np.zeros(len(kept), bool)
    region = next(_regions(page, kept), found)  # Only the likeliest, since a mistake here cuts the body.
    if (region & kept).any() and (ranges := _comments(page, region)[1]):
        found[ranges[0][0] : ranges[-1][1]] = True
    found &= region
    return found if _follow_article(page, kept, found) else np.zeros_like(found)


def _follow_article(page: Page, kept: Mask, comments: Mask) -> bool:
    """If the rest of the body is set just like them, it is only the first of them, and the page is a thread."""
    theirs = {tuple(setting_of(page.blocks[at])) for at in (kept & comments).nonzero()[0]}
    rest = (kept & ~comments).nonzero()[0].tolist()
    longest = max(rest, key=page.lengths.__getitem__, default=None)
    return longest is not None and tuple(setting_of(page.blocks[longest])) not in theirs


def _comments(page: Page, region: Mask) -> tuple[Mask, list[tuple[int, int]]]:
    """Which blocks are what a reader wrote, and each comment's range."""
    places = region.nonzero()[0].tolist()
    is_line, is_text = np.zeros((2, len(region)), bool)
    is_line[places] = [is_header(page.blocks[at]) for at in places]
    is_text[places] = [not (is_line[at] or _stands_around(page.blocks[at])) for at in places]
    ranges = _ranges(page, region, is_line, is_text) if places else []
    return is_text, [] if _are_excerpts(page, is_text, ranges) else ranges


def _stands_around(block: Block) -> bool:
    """A button, a count of comments, or a line in an element that is named as a comment's header."""
    if is_control(block) or _counts_comments(block):
        return True
    holders = block.element, *islice(block.element.iterancestors(), 1)
    return len(block.text) <= _LONGEST_NAMED_HEADER and any(
        _HEADER_NAME.search(each.get("class", "")) for each in holders
    )


def _are_excerpts(page: Page, is_text: Mask, ranges: list[tuple[int, int]]) -> bool:
    """A box of the site's latest comments cuts each of them short."""
    cut_short = (
        any(is_text[at] and page.blocks[at].text.endswith(("...", "…")) for at in range(*each)) for each in ranges
    )
    return len(ranges) >= _LEAST_EXCERPTS and all(cut_short)


def _regions(page: Page, body: Mask) -> Iterator[Mask]:
    """Where comments may be, the likeliest first: in elements named for them, or under such a heading."""
    text_before = (page.lengths * body).cumsum()
    first = int(text_before.searchsorted(min(_LEAST_ARTICLE, text_before.max(initial=0))))
    opening = int(body.argmax()) if body.any() else 0
    earliest = min(first, opening, page.headline or first)  # A post may be only a picture, or one line.
    headings = [at for at in range(first + 1, len(body)) if _heads_comments(page.blocks[at])]
    labels = set(page.boxes.labels)
    if not headings and not _NAMED.search(" ".join(labels).lower()):
        return
    named, other, certain = np.zeros((3, len(body)), bool)
    masks = {label: _mask_for(label, named, other, certain) for label in labels}
    for _, label, start, end in page.boxes:
        if (mask := masks[label]) is not None and start > earliest:
            is_plain = mask is certain or (mask is named and "comments" in label.split())
            mask[start:end] |= is_plain or start > first
    if certain.sum() > 1:  # Then the headings, forms and notices around them are no comments. One block is a link.
        yield certain
        return
    if (named & ~other).any():
        yield named & ~other
    for heading in [at for at in headings if not other[at]][:_MOST_HEADINGS]:
        around = (page.boxes.ranges.get(each, (0, 0)) for each in page.blocks[heading].element.iterancestors())
        headed = np.zeros_like(named)
        headed[heading + 1 : next((end for _, end in around if end > heading + 2), 0)] = True
        yield headed & ~other


def _mask_for(label: str, named: Mask, other: Mask, certain: Mask) -> Mask | None:
    label = label.lower()
    if _NOT_COMMENTS.search(label) and not label.startswith(("li", "article")):
        return other
    if not _NAMED.search(label):
        return None
    if "back" in label or "recent" in label:  # Pingbacks, and the site's latest comments.
        return other
    return certain if _ONE_COMMENT.search(label) else named


def _counts_comments(block: Block) -> bool:
    return _COUNT.match(block.text) is not None or (block.tag in HEADINGS and _heads_comments(block))


def _heads_comments(block: Block) -> bool:
    return not block.linked and (_HEADING if block.tag in HEADINGS else _LABEL).fullmatch(block.text) is not None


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
    best = max(map(valid, repeated_parts(_with_term(page, *box) for box in boxes).values()), key=merit, default=[])
    if len(best) == 1 and not any(box[2:] == best[0] and _ONE_COMMENT.search(box[1]) for box in page.boxes):
        return _split_at_headers(best[0], is_line, is_text)
    return best


def _with_term(page: Page, element: Element, label: str, start: int, end: int) -> tuple[Element, str, int, int]:
    """A <dd> has its header in the <dt> before it."""
    if element.tag == "dd" and (term := element.getprevious()) is not None and term.tag == "dt":
        start = page.boxes.ranges.get(term, (start, end))[0]
    return element, label, start, end


def _split_at_headers(whole: tuple[int, int], is_line: Mask, is_text: Mask) -> list[tuple[int, int]]:
    """Where no element holds one comment, each starts or ends with its header."""
    roles = [(at, bool(is_line[at])) for at in range(*whole) if is_line[at] or is_text[at]]
    opens_with_header = roles[0][1]
    starts = [at for (_, before), (at, now) in pairwise(roles) if before != now == opens_with_header]
    ranges = zip([whole[0], *starts], [*starts, whole[1]], strict=True)
    return [(start, end) for start, end in ranges if is_text[start:end].any() and is_line[start:end].any()]
