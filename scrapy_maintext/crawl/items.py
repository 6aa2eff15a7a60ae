"""Read and write items of every type that itemadapter knows, and fill them with an article's values."""

from __future__ import annotations

import copy
import logging
from collections.abc import Mapping, MutableMapping
from copy import deepcopy
from typing import Any

from itemadapter import ItemAdapter
from parsel import Selector
from scrapy.http import Response, TextResponse

from ..decoding import decode, is_binary
from ..options import BODIES, EMPTY
from ..settings import Settings
from .stats import Reporter

REMOVED: Any = object()
_NO_FIELD = "%s has no field %r for the body, so its items %s. Add it, or set MAINTEXT_FIELDS."


def url_of(item: Any, field: str) -> str | None:
    value = _value(item, field)
    return str(value) if value else None  # It may be a URL object.


def html_of(item: Any, field: str) -> str | bytes | Response | None:
    value = _value(item, field, is_joined=True)
    if isinstance(value, Selector):
        value = getattr(value, "response", None) or value.get()
    return value if value and isinstance(value, str | bytes | Response) else None


def is_text(item: Any, field: str) -> bool:
    value = _get(item, field)
    return all(isinstance(each, str) for each in (value if isinstance(value, list) else [value]))


def _value(item: Any, field: str, is_joined: bool = False) -> Any:
    """Item loaders and queries give lists."""
    value = _get(item, field) if ItemAdapter.is_item(item) else None
    if not isinstance(value, list) or not value:
        return value
    if is_joined and len(value) > 1 and all(isinstance(each, str | Selector) for each in value):
        return "".join(each if isinstance(each, str) else each.get() for each in value)
    return value[0]


def _get(item: Any, field: str) -> Any:
    try:
        return ItemAdapter(item).get(field)
    except AttributeError:  # It is declared with init=False.
        return None


def can_hold(item: Any, field: str) -> bool:
    declared = ItemAdapter.get_field_names_from_class(type(item))
    return declared is None or field in declared


def is_unset(item: Any, field: str) -> bool:
    """A class's field must have some value, so there an empty one is no more than its default."""
    value = _get(item, field)
    return value is None or (not isinstance(item, Mapping) and value in ("", [], (), 0))


def with_changes(item: Any, changes: Mapping[str, Any]) -> Any:
    """Change *item* or, if it is frozen, a copy of it."""
    if isinstance(item, MutableMapping):
        item.update({field: value for field, value in changes.items() if value is not REMOVED})
        for field in [field for field, value in changes.items() if value is REMOVED]:
            item.pop(field, None)
        return item
    # Deleting an attribute would break the item's repr().
    removed = {field: None for field, value in changes.items() if value is REMOVED}
    values = {field: value for field, value in changes.items() if field not in removed}
    try:
        ItemAdapter(item).update(values | removed)
    except (AttributeError, TypeError, ValueError):
        # It is frozen, or its validation refuses a value. The copy is not validated.
        if hasattr(item, "model_copy"):
            return item.model_copy(update=values | removed)
        item = copy.copy(item)
        for field, value in (values | removed).items():
            object.__setattr__(item, field, value)
    return item


class Filler:
    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self._settings, self._reporter = settings, reporter
        self._unfit_classes: set[type] = set()
        self._passed_classes: dict[type, str] = {}  # Each with a field that it lacks.

    def fits_nothing(self, item: Any) -> bool:
        """Whether it has a URL, and its class none of the fields."""
        fields = self._settings.fields.values()
        if not url_of(item, self._settings.url_field) or any(can_hold(item, each) for each in fields):
            return False
        self._passed_classes[type(item)] = next(iter(fields), "")
        return True

    def report_passed_classes(self) -> None:
        """For a crawl in which nothing was filled."""
        for item_class, field in self._passed_classes.items():
            self._reporter.log(logging.ERROR, _NO_FIELD, item_class.__name__, field, "were not filled")

    def filled(self, item: Any, values: dict[str, Any]) -> Any:
        """The page leaves the item only when its body has come in."""
        settings, html_field = self._settings, self._settings.html_field
        fields = {name: field for name, field in settings.fields.items() if can_hold(item, field)}
        self._check_class(item, fields)
        found = values if values.get("text") else {}
        is_free = {field: is_unset(item, field) for field in fields.values()}
        changes: dict[str, Any] = {}
        if not settings.keep_html and (html := html_of(item, html_field)):
            is_free[html_field] = bool(found)
            wants_body = any(name in BODIES for name in settings.fields)
            has_body = any(name in found and is_free[fields[name]] for name in BODIES if name in fields)
            if found and (has_body or not wants_body):
                changes[html_field] = REMOVED
            elif not is_text(item, html_field):  # A JSON feed would lose the item.
                changes[html_field] = _as_text(html)
        for name, field in fields.items():
            if is_free[field] and (field != html_field or changes.get(field, REMOVED) is REMOVED):
                changes[field] = deepcopy(found.get(name, EMPTY[name]))  # A page may have several items.
        return with_changes(item, changes)

    def _check_class(self, item: Any, fields: dict[str, str]) -> None:
        wanted = [field for name, field in self._settings.fields.items() if name in BODIES]
        if wanted and not any(name in fields for name in BODIES) and type(item) not in self._unfit_classes:
            self._unfit_classes.add(type(item))
            self._reporter.log(logging.ERROR, _NO_FIELD, type(item).__name__, wanted[0], "keep their HTML")


def _as_text(html: str | bytes | Response) -> str:
    """Binary data becomes Latin-1, from which its bytes can be had again."""
    if isinstance(html, str):
        return html
    body = html.body if isinstance(html, Response) else html
    if is_binary(body):
        return body.decode("latin-1")
    return html.text if isinstance(html, TextResponse) else decode(body)
