"""The dates that a page shows, each with what the page calls it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from ..page.characters import one_line
from ..page.elements import HEADINGS
from ..page.page import Page
from ..page.subtrees import Element, opening_text
from ..page.walk import Block
from ..text.dates import Written, dates_in, day_of, is_day_first, stamp_readings, swapped


class Role(Enum):
    PUBLISHED = auto()
    UPDATED = auto()
    BARE = auto()  # It stands in a date line, with no word on what it is.
    OTHER = auto()  # It is of something else, or a part of a sentence.


class Shown(NamedTuple):
    readings: list[date]
    role: Role


_LABELS = {
    Role.UPDATED: r"""updat|modif|edited|last\ edit|reviewed|revised|aktualis|aktualiz|ge?ändert|änderung|bearbeitet
        |mise?\ à\ jour|actualiz|atualiz|aggiorn|bijgewerkt|oppdater|uppdater|güncel|обновл|更新|修改|수정""",
    Role.OTHER: r"""joined|founded|registered|since|registriert|anmelde|dabei\ seit|注册|received|accepted
        |retrieved|accessed|abgerufen|\bborn\b|\bdied\b|deadline|expires|until|\bbis\b|effective|version|出生""",
    Role.PUBLISHED: r"""publi[scéek]|posted|started\ by|^opened|submitted|created|written|veröffentlich|erstellt
        |erschienen|verfasst|geschrieben|(?:artikel|beitrag|eintrag)\ wurde|\bdat(?:e|um)\s?:|^dat(?:e|um)\b
        |pubblicat|gepubliceerd|opublikow|опубликов|发布|發佈|發布|发表|公開|掲載|投稿|입력|등록|انتشار|เผยแพร่""",
}
_LABEL = re.compile("|".join(f"(?P<{role.name}>{words})" for role, words in _LABELS.items()), re.VERBOSE)
_DATE_NAME = re.compile(r"date|time|publish|created|posted", re.IGNORECASE)
_MOMENT = re.compile(r".{6,30}\d:\d\d.{0,20}")
_ADDRESS = re.compile(r"\w+://\S+")
_TOOLTIPS = etree.XPath("//@title", smart_strings=False)
_LINKED_MOMENT = re.compile(r"=(\d{4}-\d\d-\d\dT[^&]{5,30})")  # A date may lead to that moment in a timeline.
_HAS_NUMBER = re.compile(r"\d\d")
_DAY_AND_MONTH = re.compile(r"\d[/-]\d")
_BRACKETED = re.compile(r"[(\[][^()\[\]]{6,30}[)\]]")
_LONGEST_LINE, _LONGEST_LABEL, _LABEL_REACH = 120, 25, 45
_LONGEST_READ, _MOST_OWNERS = 300, 30
_SENTENCE_WORDS, _LINE_WORDS = 3, 8  # So many in lower case make a sentence, with a full stop and without.
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-zß-ÿа-я]{2,}(?!\S)")
_SENTENCE_ENDS = "。", "！", "？", "?", "!"


def dates_of(page: Page, at: int, language: str | None, is_header: bool = False) -> list[Shown]:
    """The dates in the block at an index. One that *is_header* of an entry is a date line, however it reads."""
    before = page.blocks[at - 1].text if at else ""
    if len(before) > _LONGEST_LABEL or _HAS_NUMBER.search(before) or at - 1 == page.headline:
        before = ""  # It is no label of this block.
    return dates_in_line(page, page.blocks[at], language, is_header, before)


def dates_in_line(page: Page, block: Block, language: str | None, is_header: bool, before: str = "") -> list[Shown]:
    """*before* is the line over it, if that may be its label."""
    if block.is_code:
        return []
    text = _ADDRESS.sub("", block.text) if "://" in block.text else block.text
    if len(text) > _LONGEST_READ:  # A paragraph may open with its date line.
        opening = _BRACKETED.match(text)
        text = opening[0] if opening else text[:_LONGEST_LINE] if role_in(text[:_LABEL_REACH]) else ""
    written: list[Written] = []
    if block.inlines and text == block.text and _HAS_NUMBER.search(text):  # A style sheet may set its parts apart.
        spaced = one_line(" ".join(block.pieces))
        if written := list(dates_in(spaced, language, page.date_order)):
            text = spaced
    written = written or list(dates_in(text, language, page.date_order))
    unlabelled = Role.BARE if is_header or _is_date_line(block, text or block.text) else Role.OTHER
    reach = _LABEL_REACH + block.linked  # As in "Posted in A, B and C on 3 May".
    shown = list(_with_roles(written, text, before, unlabelled, reach))
    shown = [Shown(in_own_order(page, readings), role) for readings, role in shown]
    for element, stamp in _stamps(page, block, language):
        shown = _with_stamp(shown, element, stamp, text or block.text, before, unlabelled)
    return shown


def date_with_two_readings(page: Page, language: str | None) -> str | None:
    """The first, as it is written."""
    for block in page.blocks:
        if len(block.text) <= _LONGEST_LINE and not block.is_code and _DAY_AND_MONTH.search(block.text):
            for readings, start, end in dates_in(block.text, language, page.date_order):
                if len(in_own_order(page, readings)) > 1:
                    return block.text[start:end]
    return None


def in_own_order(page: Page, readings: list[date]) -> list[date]:
    """03/04/2024 is read as the page's other dates are, such as 25/04/2024."""
    if len(readings) <= 1:
        return readings
    day_first = page.once(is_day_first, lambda: is_day_first(" ".join(_short_texts(page))))
    return readings if day_first is None else [readings[0 if day_first else 1]]


def _short_texts(page: Page) -> list[str]:
    lines = [block.text for block in page.blocks if len(block.text) <= _LONGEST_LINE and not block.is_code]
    return [*lines, *_TOOLTIPS(page.tree.root)]


def _with_roles(written: list[Written], text: str, before: str, unlabelled: Role, reach: int) -> Iterator[Shown]:
    last = 0
    for readings, start, end in written:
        lead = text[max(last, start - reach) : start] if start else before
        is_last = len(text) - end < _LONGEST_LABEL / 2  # Some languages put the label after the date.
        role = role_in(lead) or role_in(text[end:] if is_last else "")
        yield Shown(readings, role or unlabelled)
        last = end


def role_in(lead: str) -> Role | None:
    """The label nearest to the date counts."""
    labels = [found.lastgroup for found in _LABEL.finditer(lead.lower())]
    return Role[str(labels[-1])] if labels else None


def _is_date_line(block: Block, text: str) -> bool:
    """As against a heading, a teaser or a sentence that mentions a date."""
    words = len(_LOWER_CASE_WORD.findall(text))
    is_teaser = block.linked > _LABEL_REACH and any(len(each) > _LABEL_REACH for each in block.pieces)
    opening = block.pieces[0]
    if (
        block.owners[0].tag == "a"
        and len(_LOWER_CASE_WORD.findall(opening)) >= _SENTENCE_WORDS
        and not _HAS_NUMBER.search(opening)
    ):
        return False  # A title that leads to another page.
    if block.tag in HEADINGS or is_teaser:
        return words <= 1 and len(text) < _LABEL_REACH
    most_words = _SENTENCE_WORDS if text.endswith((".", ":")) else _LINE_WORDS
    return words < most_words and not text.endswith(_SENTENCE_ENDS)


def _stamps(page: Page, block: Block, language: str | None) -> Iterator[tuple[Element, date]]:
    """The stamps in the attributes of the block's elements."""
    owners = islice(dict.fromkeys(block.owners), _MOST_OWNERS)
    for element in dict.fromkeys(each for owner in owners for each in (owner, owner.getparent())):
        if element is not None:
            readings = (
                _as_linked(element, stamp_readings(text, language, page.date_order)) for text in _stamp_texts(element)
            )
            stamps = (in_own_order(page, each) for each in readings)
            if stamp := next((each[0] for each in stamps if len(each) == 1), None):
                yield element, stamp


def _as_linked(element: Element, readings: list[date]) -> list[date]:
    """A date may lead to that day's archive, whose address has it in one order only."""
    return [each for each in readings if day_of(each).isoformat() in element.get("href", "")] or readings


def _stamp_texts(element: Element) -> Iterator[str]:
    """The most exact first."""
    if stated := element.get("datetime"):
        yield stated
    if linked := _LINKED_MOMENT.search(element.get("href", "")):
        yield unquote(linked[1])
    if (title := element.get("title")) and (_MOMENT.fullmatch(title) or _DATE_NAME.search(element.get("class", ""))):
        yield title


def _with_stamp(
    shown: list[Shown], element: Element, stamp: date, text: str, before: str, unlabelled: Role
) -> list[Shown]:
    """A stamp adds the time to the date that it stands for. If it says another day, the reader's date counts."""
    for at, each in sorted(enumerate(shown), key=lambda pair: day_of(stamp) not in pair[1].readings):
        readings = [day_of(stamp)] if swapped(day_of(stamp)) in each.readings else each.readings
        days = [reading for reading in readings if not isinstance(reading, datetime)]  # The others have their stamps.
        if near := [reading for reading in days if abs((day_of(stamp) - day_of(reading)).days) <= 1]:
            exact = [stamp] if day_of(stamp) in near else near
            role = _role_by_name(element) or each.role if each.role is unlabelled else each.role
            return [*shown[:at], Shown(exact, role), *shown[at + 1 :]]
    own = one_line(opening_text(element))
    if shown and any(dates_in(own, None)):
        return shown
    start = max(0, text.find(own))
    lead = text[max(0, start - _LABEL_REACH) : start + _LONGEST_LABEL // 2] if start else f"{before} {own}"
    return [*shown, Shown([stamp], role_in(lead) or _role_by_name(element) or unlabelled)]


def _role_by_name(element: Element) -> Role | None:
    names = f"{element.get('class', '')} {element.get('itemprop', '')}".lower()
    if "publish" in names or element.get("pubdate") is not None:
        return Role.PUBLISHED
    if "modif" in names or "update" in names:
        return Role.UPDATED
    return Role.BARE if element.tag == "time" and "date" in names else None
