"""Write an article's values into an item."""

from __future__ import annotations

import logging
from copy import deepcopy
from typing import Any

from scrapy.http import Response, TextResponse

from ..decoding import decode, is_binary
from ..options.attributes import BODIES, EMPTY
from ..settings import Settings
from .items import REMOVED, can_hold, html_of, is_text, is_unset, with_changes
from .stats import Reporter


class Filler:
    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self._settings, self._reporter = settings, reporter
        self._unfit_classes: set[type] = set()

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
            message = "%s has no field %r for the body, so its items keep their HTML. Add it, or set MAINTEXT_FIELDS."
            self._reporter.log(logging.ERROR, message, type(item).__name__, wanted[0])


def _as_text(html: str | bytes | Response) -> str:
    """Binary data becomes Latin-1, from which its bytes can be had again."""
    if isinstance(html, str):
        return html
    body = html.body if isinstance(html, Response) else html
    if is_binary(body):
        return body.decode("latin-1")
    return html.text if isinstance(html, TextResponse) else decode(body)
