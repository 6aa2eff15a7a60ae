"""What a line says of the entry that it stands in: who wrote it, when, where it leads, or what a reader may do."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from typing import Final

from ..page.characters import one_line
from ..page.elements import HEADINGS
from ..page.walk import Block, first_owner, link_of

# Plain bits, since every short block of every page is tested. For the same reason most patterns are for lower case.
WHEN: Final = 1
WHO: Final = 2
TITLE: Final = 4  # A heading that leads to another page.

_DIGIT = re.compile(r"\d")
_WHEN = re.compile(
    r"\d(?::\d\d|[./-]\d\d?[./-]\d\d|(?<=19|20)(?<!\d\d\d)\d\d(?!\d)| ?(?:[mhd]|min|hrs?)\b|.{0,14}(?: ago\b|назад|前)|"
    r"(?<=vor \d|y a \d|ace \d)|(?<=(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) \d))"
)
_WHEN_IN_WORDS = " ago", "esterday"
_SAYS = "says", "said", "wrote", "writes", "sagt", "schrieb", "dit", "dice", "dijo", "disse", "schreef"
_ENDS_IN_SAYS = (*(f" {form}" for word in _SAYS for form in (word, word.title())), "说", "说道")
_WRITTEN = "posted|submitted|comment|added|opened|reported|started|asked|answered|written|created|changed|sent"
_BY_WRITER = re.compile(rf"by |By: |(?i:(?:{_WRITTEN})(?: [^a-z]{{4,40}}| on .{{4,40}}| .{{4,20}} ago)? by\b)")
_STATED_NAME = re.compile(
    rf"(?:(?:^|\b(?:{_WRITTEN}|ago|\d(?:\d| ?[ap]m)) |(?<=\d:\d\d)(?: ?[ap]m)? )(?:by|von|par|por):?|^[—–](?=.* on )) "
    r"(?P<after>.{2,40}?)(?: on | at |$|\s?[|»(,–—])|"
    rf"^(?P<before>.{{2,40}}?),? (?:a dit|a écrit|commented|replied|{'|'.join(_SAYS)}|说)\b|"
    r"^(?:schrieb|Kommentar von) (?P<after_verb>.{2,40})",
    re.IGNORECASE,
)
_IN_MESSAGE = re.compile(r"^https?://\S+$|\w,? @[^\W\d]")  # An address that was pasted, or a member who is spoken to.
_PERSON_WORDS = "autor", "author", "auteur", "name", "user", "nick", "poster", "commenter", "creator", "fn", "cite"
_PERSON = re.compile(
    r"auth?or(?!i[tz])|auteur|(?:user|screen|display)[_-]?name|nick|poster|commenter|creator|^cite\b|"
    r"(?<![a-z])(?:name|user|fn)\b"
)
_NOT_PERSON = re.compile(r"avatar|title|rank|status|stats|count|date|time|badge|by(?:post|user)|says|extra")
_PROFILE = re.compile(
    r"(?:^|/)(?:u|users?|members?|profiles?|people|authors?)[/.?-]|profile|member|showuser|[?&;]u(?:id)?=|/[~@]\w"
)
_NOT_NAME = re.compile(
    r"[\W\d]*|https?:.*|(?:sign|log) ?in\b.*|.*\d:\d\d.*|(?:.*[ ./])?(?:19|20)\d\d\b.*|.* ago|.*[?→]|(?:re|aw): .*|"
    rf"(?:posted |comment |added |updated )?(?:by|von|par|por|on|at)|"
    r"(?:post |topic )?author|permanent link|joined|opened|posted|last (?:edited|modified|updated)|"
    rf"(?:in )?reply to|(?:{'|'.join(_SAYS)})\W*"
)
_CONTROL = re.compile(
    r"[\W\d]*+(?:(?:reply|like[sd]?|share|report|abuse|flag|quote|edit|delete|permalink|link|votes?|recommend|top|"
    r"log in to|to this|comments?|antworten|zitieren|melden|répondre|responder|ответить|返信|回复|举报|"
    r"loading)[\W\d]*+)++"
)
GAP = re.compile(r" [-–—/|·•] ")  # Between the fields of a line.
_SENTENCE_ENDS = ".", "!", "?", "。", "！", "？"
LONGEST_LINE = 160
_MOST_WORDS, _LONGEST_CONTROL, _LONGEST_NAME = 22, 60, 50
_MOST_PIECES, _NAME_REACH, _LONGEST_NAMES = 30, 3, 200
_LONGEST_UNSPACED = 20
_MOSTLY = 0.8


def cue_of(block: Block, label: str) -> int:
    """*label* is that of the block's element."""
    text, cue = block.text, 0
    if len(text) > LONGEST_LINE or block.is_code:
        return 0
    is_by_avatar = "avatar" in block.label and len(text) <= _LONGEST_NAME and not text.endswith(_SENTENCE_ENDS)
    is_heading, is_called_title = block.tag in HEADINGS, "itle" in label
    if is_by_avatar or _names_person(label) or _names_person(block.label) or _states_writer(text):
        cue = WHO
    may_be_title = (is_heading and is_called_title) if cue else (is_heading or is_called_title)
    if may_be_title and block.linked >= _MOSTLY * len(text) and _leads_on(block):
        return TITLE
    if "time" in block.label or text.endswith(_WHEN_IN_WORDS) or (_DIGIT.search(text) and _WHEN.search(text.lower())):
        cue |= WHEN
    return cue if cue and not _is_sentence(block) else 0


def _states_writer(text: str) -> bool:
    return ("y " in text and _BY_WRITER.match(text) is not None) or text.rstrip(":：. …").endswith(_ENDS_IN_SAYS)


def _is_sentence(block: Block) -> bool:
    text = block.text
    if text.count(" ") > _MOST_WORDS or (("@" in text or "://" in text) and _IN_MESSAGE.search(text)):
        return True
    if "。" in text or "，" in text:  # These stand in prose alone, where a script has no spaces to count.
        return "。" in text or (len(text) > _LONGEST_UNSPACED and not re.search(r"\d:\d\d", text))
    is_header = "time" in block.label or (block.linked > 0 and _BY_WRITER.match(text) is not None)
    is_plain = not block.inlines or (text.count(" ") > _MOST_WORDS / 2 and not is_header)
    return text.endswith(_SENTENCE_ENDS) and is_plain and not text.endswith(("m.", "M.", "..."))


@lru_cache(maxsize=8192)
def _names_person(label: str) -> bool:
    label = label[:_LONGEST_NAMES].lower()
    return any(map(label.__contains__, _PERSON_WORDS)) and _PERSON.search(label) is not None


def _leads_on(block: Block) -> bool:
    """To another page, and not to a person's."""
    link = link_of(block)
    target = "#" if link is None else link.get("href", "#")
    return "#" not in target and not _PROFILE.search(target)


def is_control(block: Block) -> bool:
    """Buttons, or links that do what buttons do."""
    text = block.text
    if len(text) > _LONGEST_CONTROL:
        return False
    is_links = block.linked >= _MOSTLY * len(text) and "://" not in text and "@" not in text
    return is_links or is_button(block) or reads_as_control(block)


def reads_as_control(block: Block) -> bool:
    return len(block.text) <= _LONGEST_CONTROL and _CONTROL.fullmatch(block.text.lower()) is not None


def is_button(block: Block) -> bool:
    if "button" not in block.label or len(block.text) > _LONGEST_CONTROL:
        return False
    owner = first_owner(block)
    return block.text in (owner.text or "") and "button" in (owner.tag, owner.get("role"))


def marked_name(line: Block) -> str | None:
    """A name in a link to a profile, or in an element that is called an author."""
    for piece, owner in islice(zip(line.pieces, line.owners, strict=True), _MOST_PIECES):
        for element in (owner, *islice(owner.iterancestors(), _NAME_REACH - 1)) if piece.strip() else ():
            label = f"{element.tag!s} {element.get('class', '')} {element.get('itemprop', '')}"[:_LONGEST_NAMES]
            if _NOT_PERSON.search(label.lower()):
                break
            if (_names_person(label) or _PROFILE.search(element.get("href", ""))) and (name := as_name(piece)):
                return name
    return None


def as_name(text: str) -> str | None:
    name = one_line(text).strip(":·•|–—-,/ ").removesuffix("<").strip()
    if stated := _STATED_NAME.search(name):
        name = stated["after"] or stated["before"] or stated["after_verb"]
    first, *rest = GAP.split(name)
    if any(map(_DIGIT.search, rest)):  # A date follows it.
        name = first
    is_other = _NOT_NAME.fullmatch(name.lower()) or _CONTROL.fullmatch(name.lower())
    return name if 1 < len(name) <= _LONGEST_NAME and not is_other else None
