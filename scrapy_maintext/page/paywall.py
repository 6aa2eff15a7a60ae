"""Whether the page says that a part of its article is withheld."""

from __future__ import annotations

import re
from collections.abc import Mapping

from .linked_data import LinkedData
from .page import Page

_NOTICE = re.compile(
    r"(?:subscribe|sign (?:in|up)|log ?in|register|become a member)\b[^.!?]{0,60}\bto (?:continue|keep) reading|"
    r"\bto (?:continue reading|read the (?:full|rest of \w+) \w+)[^.!?]{0,40}\b(?:subscri|sign (?:in|up)|log ?in)|"
    r"this (?:article|post|story|content) is (?:\w+ ){0,2}(?:for|to) (?:pa[iy]\w+ )?(?:subscribers|members)|"
    r"réservée? aux abonnés|exclusivo para (?:suscriptores|assinantes)|riservato agli abbonati|"
    r"(?:nur|exklusiv) für abonnent|weiterlesen mit \w+\s?(?:\+|plus)|有料会員限定|付费(?:后|解锁)",
    re.IGNORECASE,
)
_AROUND_END = range(-1, 8)  # Blocks, from the body's last.
_LONGEST_NOTICE = 300


def is_paywalled(page: Page, linked: LinkedData, end: int) -> bool:
    """*end* is the body's last block."""
    parts = [each for each in linked.values("hasPart") if isinstance(each, Mapping)]
    stated = [linked.first("isAccessibleForFree"), *(each.get("isAccessibleForFree") for each in parts)]
    if any(str(each).lower().endswith("false") for each in stated):
        return True
    if page.first_meta("article:content_tier") == "locked":
        return True
    blocks = page.blocks
    near = (blocks[at].text for step in _AROUND_END if 0 <= (at := end + step) < len(blocks))
    return any(len(text) <= _LONGEST_NOTICE and _NOTICE.search(text) for text in near)
