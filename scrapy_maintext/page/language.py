"""The language of the text. A page's own claim counts only where the text does not refute it."""

from __future__ import annotations

import re
from functools import lru_cache

from .linked_data import linked_data
from .page import Mask, Page

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z])", re.IGNORECASE)
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_SAMPLE_BYTES, _LEAST_BYTES = 450, 60
_MOST_BLOCKS, _LEAST_PARAGRAPHS, _MOST_PARAGRAPHS = 200, 3, 20
_GLANCE = 3  # The sample is this many times as long.
# Too alike for a short sample to overrule the page.
_KIN = [set(group.split()) for group in ("no nb nn da", "hr bs sr sh cnr", "id ms", "tl fil", "he iw")]


def language(page: Page, body: Mask) -> str | None:
    declared = declared_language(page)
    sample = _sample(page, body)
    if len(sample.encode()) < _LEAST_BYTES:
        return declared
    from ..text.detector import detect

    primary = (declared or "").partition("-")[0]
    if declared and detect(sample[: len(sample) // _GLANCE]) == primary:  # It takes more only to overrule the page.
        return declared
    detected = detect(sample)
    is_alike = primary == detected or any({primary, detected} <= group for group in _KIN)
    return declared if declared and (is_alike or not _is_known(primary)) else detected


def declared_language(page: Page) -> str | None:
    claims = page.root.get("lang"), page.root.get(_XML_LANG), page.first_meta("og:locale", "language", "dc.language")
    for claim in (*claims, linked_data(page).text("inLanguage")):
        if found := _TAG.match((claim or "").strip()):
            return "-".join(filter(None, (found[1].lower(), (found[2] or "").title(), (found[3] or "").upper())))
    return None


@lru_cache(maxsize=256)
def _is_known(primary: str) -> bool:
    """Whether the detector could have answered with this language, or the tag is no language at all."""
    from babel.localedata import exists

    from ..text.detector import LANGUAGES

    return primary in LANGUAGES or not exists(primary)


def _sample(page: Page, body: Mask) -> str:
    """The openings of the longest paragraphs, so that one quotation does not decide."""
    places = body.nonzero()[0]
    stride = len(places) // _MOST_BLOCKS + 1 if page.is_document else 1  # A book opens with its contents.
    blocks = [page.blocks[at] for at in places[::stride][:_MOST_BLOCKS].tolist()]
    texts = sorted((block.text for block in blocks if not block.is_code), key=len, reverse=True)
    share = _SAMPLE_BYTES // max(1, min(_LEAST_PARAGRAPHS, len(texts)))
    openings = b" ".join(text[:share].encode()[:share] for text in texts[:_MOST_PARAGRAPHS])
    return openings[:_SAMPLE_BYTES].decode(errors="ignore")
