"""Read and check the ``MAINTEXT_*`` settings. A bad one stops the crawl before it starts."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from ..article import ATTRIBUTES
from ..errors import OptionError
from ..options import DEFAULTS, Options, SiteOptions, checked_number, did_you_mean

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.settings import BaseSettings

PREFIX = "MAINTEXT_"
DEFAULT_FIELDS = "text", "title", "authors", "published", "language", "confidence"


def _count(default: int, least: int) -> Any:
    return field(default=default, metadata={"low": least, "high": float("inf"), "whole": True})


@dataclass(frozen=True)
class CrawlSettings:
    """The settings that hold for a whole crawl. Each field is ``MAINTEXT_<NAME>``."""

    domains: SiteOptions
    fields: Mapping[str, str]  # From an article's attribute to an item's field.
    url_field: str = "url"
    html_field: str = "html"
    keep_html: bool = False
    workers: int = _count(0, 0)
    timeout: float = field(default=30, metadata={"low": 0.01, "high": 86_400, "whole": False})
    site_memory: bool = False
    site_memory_blocks: int = _count(500_000, 1_000)
    samples: str = ""
    samples_per_site: int = _count(20, 1)

    def options_for(self, url: str | None, request: Request | None) -> Options | None:
        """The options of a page, or None if its request says to skip it."""
        changes = None if request is None else request.meta.get("maintext")
        options = self.domains.for_url(url)
        try:
            return (
                None
                if changes is False
                else options
                if changes is None or changes is True
                else options.updated(changes)
            )
        except OptionError as error:
            raise OptionError(f'meta["maintext"]: {error}') from None


def read_settings(settings: BaseSettings) -> CrawlSettings:
    own = {each.name: each for each in fields(CrawlSettings)}
    names = {PREFIX + name.upper(): name for name in (*own, *DEFAULTS)}
    options = Options()
    values: dict[str, Any] = {}
    for setting in settings:
        if not str(setting).startswith(PREFIX) or (value := settings[setting]) is None:
            continue
        if setting not in names:
            raise OptionError(f"unknown setting {setting}{did_you_mean(setting, names)}")
        name = names[setting]
        try:
            if name in DEFAULTS:
                options = options.updated({name: value})
            elif own[name].metadata:
                values[name] = checked_number(name, value, **own[name].metadata)
            elif isinstance(own[name].default, bool):
                values[name] = settings.getbool(setting)
            elif name in ("domains", "fields"):
                values[name] = (
                    json.loads(value) if isinstance(value, str) and value.lstrip()[:1] in ("{", "[") else value
                )
            elif isinstance(value, str) or hasattr(value, "__fspath__"):
                values[name] = str(value)
            else:
                raise OptionError(f"it must be a string, not {value!r}")
        except ValueError as error:
            raise OptionError(f"{setting}: {error}") from None
    return _assembled(options, values)


def _assembled(options: Options, values: dict[str, Any]) -> CrawlSettings:
    domains = values.pop("domains", {})
    if not isinstance(domains, Mapping):
        raise OptionError(f"MAINTEXT_DOMAINS must map domains to options, not {domains!r}")
    found = CrawlSettings(SiteOptions(options, domains), _item_fields(values.pop("fields", DEFAULT_FIELDS)), **values)
    if found.keep_html and found.html_field in found.fields.values():
        raise OptionError(f"MAINTEXT_FIELDS writes to {found.html_field!r}, which MAINTEXT_KEEP_HTML keeps")
    return found


def _item_fields(value: Any) -> dict[str, str]:
    if isinstance(value, str):
        value = [name.strip() for name in value.split(",")]
    if not isinstance(value, Mapping | list | tuple) or not value:
        raise OptionError(f"MAINTEXT_FIELDS must be a list of attributes, or map them to fields, not {value!r}")
    for name in value:
        if name not in ATTRIBUTES:
            raise OptionError(f"MAINTEXT_FIELDS: an article has no {name!r}{did_you_mean(name, ATTRIBUTES)}")
    mapping = dict(value) if isinstance(value, Mapping) else {name: name for name in value}
    if not all(isinstance(each, str) for each in mapping.values()) or len(set(mapping.values())) < len(mapping):
        raise OptionError(f"MAINTEXT_FIELDS must give each attribute a field name of its own, not {mapping!r}")
    return mapping
