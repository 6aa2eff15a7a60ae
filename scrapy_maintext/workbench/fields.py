"""A page's title, authors, date and kind as the workbench shows them, and what a click on a row means for each."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..article import Article
from ..errors import OptionError
from ..labels.labelled import FIELD_KEYS, checked_field, is_same_value
from ..metadata.stated import readings_of, value_in
from ..options import KINDS
from ..page.characters import letters, one_line
from ..page.walk import Block
from ..page.whole import Match
from ..text.dates import day_of, swapped
from ..tuning.explanation import source_of

_DAY_AND_MONTH = re.compile(r"(?<![\d./-])\d\d?[./-]\d\d?[./-]\d\d")
_LONGEST_LINE, _MOST_LINKS = 400, 3


def fields_of(article: Article, labelled: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each with its value, its source, the row that shows it and, if it has one, its label."""
    fields: dict[str, dict[str, Any]] = {
        name: {"value": getattr(article, name), "source": source_of(article, name), "row": _row_of(article, name)}
        for name in FIELD_KEYS
    }
    fields["kind"] = {"value": article.kind, "source": "treat_as" if article.options.treat_as else None}
    for name, right in labelled.items():
        value = fields[name]["value"]
        fields[name] |= {
            "label": right,
            "isRight": value == right if name == "kind" else is_same_value(name, value, right),
        }
    return fields


def checked_fields(stated: Mapping[str, Any]) -> dict[str, Any]:
    """None says that the page has none."""
    fields = {}
    for name, value in stated.items():
        if name == "kind" and value in KINDS:
            fields[name] = value
        elif name in FIELD_KEYS:
            try:
                fields[name] = checked_field(name, value) if value else None
            except ValueError as error:
                raise OptionError(str(error)) from None
        else:
            raise OptionError(f"{name} cannot be labelled {value!r}")
    return fields


def values_in_row(article: Article, field: str, at: int) -> list[Any]:
    """A date in numbers has two, whatever the page's language: the user may be here to correct just that."""
    block = article.page.blocks[at]
    match = Match(block.text, [block], at)
    if field == "title":
        return list(filter(None, [value_in(article.sources, field, [match])]))
    if field == "authors":
        return _names_in(block, value_in(article.sources, field, [match]))
    days = [day_of(when) for when in readings_of(article.page, match, article.sources.spoken)]
    if days and _DAY_AND_MONTH.search(block.text):
        days.append(swapped(days[0]))
    return [day.isoformat() for day in dict.fromkeys(days)]


def _names_in(block: Block, read: list[str]) -> list[list[str]]:
    """The reader may have found no name, or taken other words with it. A link then shows where the name ends."""
    links = (one_line(piece) for piece, owner in zip(block.pieces, block.owners, strict=True) if owner.tag == "a")
    linked = [text for text in links if text and text not in read and (not read or text in " ".join(read))]
    return list(filter(None, [read, *([text] for text in linked[:_MOST_LINKS])]))


def _row_of(article: Article, field: str) -> int | None:
    """The first that shows the value, of those by the headline and then of all."""
    page, sources, value = article.page, article.sources, getattr(article, field)
    if not value:
        return None
    if field == "title":
        rows = [] if page.headline is None else [page.headline]
    else:
        opening = sources.posts[0].lines if sources.is_thread and sources.posts else []
        rows = [*opening, *sources.header]
    if field == "title" or article.choice_of(field).is_stated:
        rows += range(len(page.blocks))
    return next((at for at in rows if _shows(article, field, at, value)), None)


def _shows(article: Article, field: str, at: int, value: Any) -> bool:
    text = article.page.blocks[at].text
    if len(text) > _LONGEST_LINE:
        return False
    if field == "published":
        return value[:10] in values_in_row(article, field, at)
    return letters(value if field == "title" else value[0]) in letters(text)
