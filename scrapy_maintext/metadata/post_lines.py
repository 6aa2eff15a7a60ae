"""The lines around a post or a comment: its writer, its time, its buttons and its signature."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np

from ..page.characters import one_line
from ..page.elements import HEADINGS
from ..page.page import Mask, Page
from ..page.subtrees import opening_text
from ..page.walk import Block

_AUTHOR_NAME = re.compile(
    r"author|user-?_?name|nick|poster|commenter|creator|screen-?name|display-?name|\bfn\b|(?<![a-z])(?:name|user)\b",
    re.IGNORECASE,
)
_NOT_AUTHOR_NAME = re.compile(
    r"avatar|title|rank|status|stats|count|date|time|badge|by(?:post|user)|says", re.IGNORECASE
)
_PROFILE = re.compile(r"/(?:u|users?|members?|profiles?|people|authors?)[/.-]|profile|member|showuser|[?&;]u(?:id)?=")
_SAYS = re.compile(r"(?P<name>.{2,40}?),? (?:says|said|wrote|writes|sagt|schrieb|dit|dijo|说)\b")
_POSTED_BY = re.compile(
    r"(?:^|\b(?:posted|submitted|comment) )(?:by|von):? (?P<name>.{2,40}?)(?: on | at |$|\s?[|»(,–—])", re.IGNORECASE
)
_NOT_NAME = re.compile(
    r"[\W\d]*|https?:.*|reply|quote|report|permalink|link|share|like|top|edit|antworten|zitieren|"
    r"(?:sign|log) ?in\b.*|.*\d:\d\d.*|.*\b(?:19|20)\d\d\b.*|.* ago",
    re.IGNORECASE,
)
_WHEN = re.compile(
    r"\d:\d\d|\b(?:19|20)\d\d\b|\d[./]\d\d?[./]\d\d|\bago\b|\bvor \d|il y a|hace \d|назад|前|yesterday|"
    r"\b\d+ ?(?:[mhd]|min|hrs?)\b|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d",
    re.IGNORECASE,
)
_IN_MESSAGE = re.compile(r"^https?://\S+$|\w,? @\w")  # An address that was pasted, or a member who is spoken to.
_ENDS_IN_SAYS = re.compile(r"(?:says|said|wrote|sagt|schrieb|dit|dijo|说)(?![.!?。]$)\W{0,4}$")
_CONTROL = re.compile(
    r"(?:\W|\d|reply|like[sd]?|share|report|abuse|flag|quote|edit|permalink|link|votes?|recommend|log in to|to this|"
    r"comment|antworten|melden|répondre|responder|回复|举报|loading)*+",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"(?:Re|RE|AW|Aw): |by [^.!?]{2,40}$")
_MOST_COPIES = 2
_AROUND_POST = re.compile(
    r"(?<![a-z])(?:signature|sig|post-?profile|user-?(?:info|details|extras)|last-?edit\w*|edited)(?![a-z])",
    re.IGNORECASE,
)
_LEAST_UNSIGNED = 0.3  # Of the body.
_LONGEST_HEADER, _LONGEST_CONTROL, _MOST_LINE_WORDS = 130, 60, 16
_LONGEST_NAME, _LONGEST_LINE, _MOST_OWNERS, _NAME_REACH = 50, 200, 12, 3


def signatures(page: Page, body: Mask) -> Mask:
    """What is named as a signature, a profile or a note of an edit. If that is most of *body*, the names lie."""
    names = {label for label in set(page.boxes.labels) if _AROUND_POST.search(label)}
    named = page.within({element for element, label, _, _ in page.boxes if label in names})
    return named if page.lengths @ (body & ~named) > _LEAST_UNSIGNED * (page.lengths @ body) else np.zeros_like(named)


def written_in(page: Page, body: Mask) -> Mask:
    """*body* without the headers, buttons and signatures that an algorithm has let in."""
    kept = body.nonzero()[0].tolist()
    copies = Counter(page.blocks[at].text for at in kept)
    title = None if page.headline is None else page.blocks[page.headline].text

    def is_written(block: Block) -> bool:
        if next(block.element.iterancestors("blockquote"), None) is not None or block.tag == "blockquote":
            return True
        is_title = title is not None and block.tag in HEADINGS and title in block.text
        is_standing = copies[block.text] > _MOST_COPIES
        return not (is_title or is_standing or is_header(block) or (is_control(block) and len(block.text) > 1))

    written = np.zeros(len(body), bool)
    written[kept] = [is_written(page.blocks[at]) for at in kept]
    return written if written.any() else body


def is_header(block: Block) -> bool:
    """A line that says who wrote a comment, or when."""
    text = block.text
    if len(text) > _LONGEST_HEADER or text.count(" ") > _MOST_LINE_WORDS or _IN_MESSAGE.search(text):
        return False
    if _ENDS_IN_SAYS.search(text) or _SUBJECT.match(text):
        return True
    is_sentence = (
        text.endswith((".", "!", "?", "。")) and not text.lower().endswith(("a.m.", "p.m.")) and not block.linked
    )
    return not is_sentence and bool(_WHEN.search(text) or marked_author(block))


def is_control(block: Block) -> bool:
    text = block.text
    return len(text) <= _LONGEST_CONTROL and (
        (block.linked >= len(text) - 1 and "://" not in text) or _CONTROL.fullmatch(text) is not None
    )


def author_in(lines: Sequence[Block]) -> str | None:
    for find in marked_author, _stated_author, _linked_author:
        if name := next(filter(None, map(find, lines)), None):
            return name
    return None


def marked_author(line: Block) -> str | None:
    """A name in a link to a profile, or in an element that is called an author."""
    for piece, owner in islice(zip(line.pieces, line.owners, strict=True), _MOST_OWNERS):
        if name := _as_name(piece):
            for element in (owner, *islice(owner.iterancestors(), _NAME_REACH - 1)):
                names = f"{element.get('class', '')} {element.get('itemprop', '')}"[:_LONGEST_LINE]
                if _NOT_AUTHOR_NAME.search(names):
                    break
                if element.tag == "cite" or _AUTHOR_NAME.search(names) or _PROFILE.search(element.get("href", "")):
                    return _stated_author(line) if name.lower().startswith(("by", "posted", "von")) else name
    return None


def _stated_author(line: Block) -> str | None:
    found = _SAYS.match(line.text) or _POSTED_BY.search(line.text)
    return _as_name(found["name"]) if found else None


def _linked_author(line: Block) -> str | None:
    """With nothing to mark it, a name is in bold or links to another site."""
    owner = line.owners[0]
    is_set_off = owner.tag in ("b", "strong") or "nofollow" in owner.get("rel", "")
    return _as_name(opening_text(owner)) if is_set_off else None


def _as_name(text: str) -> str | None:
    name = one_line(text).strip(":·•|–—-, ")
    if said := _SAYS.match(name):
        name = said["name"]
    return (
        name
        if 1 < len(name) <= _LONGEST_NAME and not _NOT_NAME.fullmatch(name) and not name.endswith(("says", "?"))
        else None
    )
