"""What a page calls its parts, by class names and headings in many languages. This is evidence, and decides nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Final

from ..page.class_names import spelt_out, whole_words
from ..page.elements import HEADINGS
from ..page.subtrees import Element, inherited
from ..page.walk import Block
from .layout import Layout

_COMMENTS: Final = 1
_ASIDE: Final = 2
_QUOTE: Final = 4
_SIGNATURE: Final = 8
_FORM: Final = 16  # For writing a comment. Its fields are named after comments too.
_LIST: Final = 32  # Of comments. Some themes set it within the form's wrapper.
_NAMES = {
    _COMMENTS: "comment(?:aire|er|i)?|kommentare?|komentar(?:z[ey]?|j?i)?|koment|coment(?:ario?)?|cmt|disqus|dsq|"
    "discussion|replies|reaction|reactie|pinglun|yorum(?:lar)?",
    _ASIDE: "recent(?:ly|comment|change)?|latest|popular|most(?:read|viewed|commented)?|related|"
    "recommend(?:ed|er|ation)?|similar|teaser|pingback|trackback|sidebar$",
    _FORM: r"respond|comments?-?form(?:-(?:wrap\w*|container|area))?$",
    _LIST: "^comments$|comments?-?list",
    _QUOTE: "(?<!block)quoted?",
    _SIGNATURE: "sig|signature|post-?profile|user-?(?:info|details|extras)|edited|last-?edit(?:ed)?",
}
_PATTERNS = {region: whole_words(names) for region, names in _NAMES.items()}
_ANY_NAME = re.compile("|".join(_NAMES.values()))  # Most names have none of them even as a part, which is quick to see.
_PART_OF_COMMENTS = re.compile(_NAMES[_COMMENTS])
# These tell what an element has, or what it is about, and not what it is.
_STATE = re.compile(r"^(?:has|no|with(?:out)?|tag|category)-|comments-(?:open|closed|enabled|disabled)$")
_MESSAGE = re.compile(r"message|post|comment")  # Some forums set every message in a <blockquote>.
_OVER_COMMENTS = re.compile(
    r"\W*(?:\w+ ){0,2}(?:comments?|responses?|replies|thoughts|kommentare?|commentaires?|comentarios?|commenti|"
    r"reacties|komentarze?|комментари\w+)\b.*|.{0,6}(?:评论|評論|コメント|댓글).{0,10}",
    re.IGNORECASE,
)
_LONGEST_LABEL, _LONGEST_HEADING, _LONGEST_NAMES = 20, 200, 300
_HEADING_REACH, _BYLINE_REACH, _TEXT_REACH = 4, 4, 20  # Blocks.
_LEAST_TEXT = 120  # Characters.


class Regions:
    def __init__(self, layout: Layout) -> None:
        self._labels, self._blocks = layout.labels, layout.page.blocks
        # Layouts name the wrappers of the whole article after what stands beside it: "has-sidebar", "comments-open".
        headline = layout.page.headline
        around = [] if headline is None else self._blocks[headline].element.iterancestors()
        self._known: dict[Element | None, int] = dict.fromkeys([None, *around], 0)
        self._headings: dict[int, bool] = {}
        self._byline = range(0)  # It may be named for its count of comments.
        if headline is not None:
            near = range(headline, min(headline + _TEXT_REACH, len(self._blocks)))
            at = max(near, key=lambda at: len(self._blocks[at].text) - self._blocks[at].linked)
            text = self._blocks[at]
            if len(text.text) >= _LEAST_TEXT:  # The headline may stand in a banner, over the wrapper of this.
                self._known |= {each: self._of(each) & ~_ASIDE for each in text.element.iterancestors()}
                if not self.is_for_comments(at):
                    self._byline = range(headline - _BYLINE_REACH, min(headline + _BYLINE_REACH, at))

    def is_for_comments(self, at: int) -> bool:
        regions = self._of(self._blocks[at].element) if at < len(self._blocks) else 0
        return regions & (_COMMENTS | _ASIDE | _FORM) == _COMMENTS and at not in self._byline

    def is_aside(self, element: Element) -> bool:
        """In a sidebar, a form, or a box of related or recent things."""
        return bool(self._of(element) & (_ASIDE | _FORM))

    def is_quoted(self, at: int) -> bool:
        return bool(self._of(self._blocks[at].element) & _QUOTE)

    def is_signature(self, at: int) -> bool:
        """Or a member's profile, or the note of an edit."""
        return bool(self._of(self._blocks[at].element) & _SIGNATURE)

    def is_comments_heading(self, at: int) -> bool:
        if at not in self._headings:
            self._headings[at] = is_comments_heading(self._blocks[at])
        return self._headings[at]

    def follows_comments_heading(self, at: int) -> bool:
        return any(map(self.is_comments_heading, range(max(0, at - _HEADING_REACH), at)))

    def _of(self, element: Element) -> int:
        return inherited(element, self._known, self._extend)

    def _extend(self, outer: int, element: Element) -> int:
        own = _of_label(self._labels.get(element, ""))
        return own | (outer & ~_FORM if own & _LIST else outer)


def is_comments_heading(block: Block) -> bool:
    longest = _LONGEST_HEADING if block.tag in HEADINGS else _LONGEST_LABEL
    return not block.linked and len(block.text) <= longest and _OVER_COMMENTS.fullmatch(block.text) is not None


def name_comments(labels: Iterable[str]) -> bool:
    """Whether one of them does."""
    return any(_of_label(label) & _COMMENTS for label in labels if _PART_OF_COMMENTS.search(label.lower()))


@lru_cache(maxsize=8192)
def _of_label(label: str) -> int:
    label = label[:_LONGEST_NAMES]
    if label.startswith(("html", "body")):
        return 0
    regions = _QUOTE if label.startswith("blockquote") and not _MESSAGE.search(spelt_out(label)) else 0
    for name in label.split():
        if "." not in name:  # A manual's id, such as "ast.For.type_comment", tells of its topic.
            regions |= _of_name(name)
    is_aside = label.partition(" ")[0] == "aside" and not regions & _LIST
    return regions | _ASIDE if is_aside else regions


@lru_cache(maxsize=16384)
def _of_name(name: str) -> int:
    if not _ANY_NAME.search(name.lower().replace("_", "-")) or _STATE.search(words := spelt_out(name)):
        return 0
    return sum(region for region, pattern in _PATTERNS.items() if pattern.search(words))
