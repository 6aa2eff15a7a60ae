"""Entries: the parts of a page that repeat one structure, as posts and comments do, each with its writer and date."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypedDict

from ..metadata.date_lines import Role, dates_of
from ..page.characters import one_line
from ..page.page import Page
from ..page.subtrees import Element, opening_text
from ..page.walk import Block
from ..render.outline import outline
from ..render.text import render_text

_VARYING = re.compile(r"[-_]?\d[\da-f-]*")
_MOST_NAMES = 5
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
_ENDS_IN_SAYS = re.compile(r"(?:says|said|wrote|sagt|schrieb|dit|dijo|说)\W{0,4}$")
_CONTROL = re.compile(
    r"(?:\W|\d|reply|like[sd]?|share|report|abuse|flag|quote|edit|permalink|link|votes?|recommend|log in to|to this|"
    r"comment|antworten|melden|répondre|responder|回复|举报|loading)*+",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"(?:Re|RE|AW|Aw): |by [^.!?]{2,40}$")
_LONGEST_HEADER, _LONGEST_CONTROL, _MOST_LINE_WORDS = 130, 60, 16
_LONGEST_NAME, _LONGEST_LINE, _MOST_LINES, _MOST_OWNERS, _NAME_REACH = 50, 200, 25, 12, 3


class Post(TypedDict):
    author: str | None
    published: str | None
    text: str


class Entry(NamedTuple):
    """An element, and the range of its blocks. Replies to it may lie within."""

    element: Element
    start: int
    end: int


def repeated_parts(boxes: Iterable[tuple[Element, str, int, int]]) -> dict[str, list[Entry]]:
    """*boxes* by what they have in common: their tag and one name or, with no name, their parent's."""
    groups = defaultdict(list)
    for element, label, start, end in boxes:
        keys = _keys(label)
        if not keys and (parent := element.getparent()) is not None:
            keys = (f"{parent.tag!s} {_VARYING.sub('', parent.get('class', '')[:_LONGEST_NAME])} > {label}",)
        for key in keys:
            groups[key].append(Entry(element, start, end))
    return groups


@lru_cache(maxsize=4096)
def _keys(label: str) -> tuple[str, ...]:
    tag, *names = label.split(maxsplit=_MOST_NAMES + 1)[: _MOST_NAMES + 1]
    return tuple({f"{tag} {_VARYING.sub('', name)}": None for name in names})


def own_ranges(entries: Sequence[Entry]) -> Iterator[tuple[Entry, int]]:
    """In page order, each entry with the end of its own blocks, which is where its first reply starts."""
    ordered = sorted(entries, key=lambda entry: (entry.start, -entry.end))
    for entry, following in zip(ordered, [*ordered[1:], None], strict=True):
        end = entry.end if following is None else min(entry.end, following.start)
        if end > entry.start:
            yield entry, end


def is_header(block: Block) -> bool:
    """A line that says who wrote a comment, or when."""
    text = block.text
    if len(text) > _LONGEST_HEADER or text.count(" ") > _MOST_LINE_WORDS:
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


def post_of(page: Page, text: Sequence[int], lines: Sequence[int], language: str | None) -> Post:
    """*text* and *lines* are indexes of blocks: what was written, and what stands around it."""
    lines = [at for at in lines if page.lengths[at] <= _LONGEST_LINE][:_MOST_LINES]
    blocks = [page.blocks[at] for at in text]
    return {
        "author": author_in([page.blocks[at] for at in lines]),
        "published": _date_in(page, lines, language),
        "text": render_text(outline(blocks, holders_of(blocks))),
    }


def holders_of(blocks: Sequence[Block]) -> set[Element]:
    """The nearest elements that hold all of *blocks*."""
    first, last = (
        {each.element, *islice(each.element.iterancestors(), _MOST_OWNERS)} for each in (blocks[0], blocks[-1])
    )
    return {each for each in first & last if each.tag != "blockquote"}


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


def _date_in(page: Page, lines: Sequence[int], language: str | None) -> str | None:
    shown = (each for at in lines for each in dates_of(page, at, language))
    days = (readings for readings, role in shown if role in (Role.PUBLISHED, Role.BARE))
    readings = next(days, [])
    return readings[0].isoformat() if len(readings) == 1 else None
