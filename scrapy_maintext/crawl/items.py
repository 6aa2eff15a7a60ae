"""Read and write items of every type that itemadapter knows."""

from __future__ import annotations

import copy
from collections.abc import Mapping, MutableMapping
from typing import Any

from itemadapter import ItemAdapter
from parsel import Selector
from scrapy.http import Response

REMOVED: Any = object()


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
