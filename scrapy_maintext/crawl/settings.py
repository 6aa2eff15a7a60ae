"""Read and check the ``MAINTEXT_*`` settings. A bad one stops the crawl before it starts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from ..article import ATTRIBUTES
from ..errors import OptionError
from ..options import DEFAULTS, Options, checks
from ..options.checks import checked, did_you_mean, from_json, number, option, whole_number
from ..settings import SiteOptions, configure

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.settings import BaseSettings

PREFIX = "MAINTEXT_"
DEFAULT_FIELDS = "text", "title", "authors", "published", "language", "confidence"


def _domains(name: str, value: Any) -> Mapping[str, Any]:
    domains = from_json(name, value)
    if not isinstance(domains, Mapping):
        raise OptionError(f"it must map domains to options, not {value!r}")
    return domains


def _item_fields(name: str, value: Any) -> dict[str, str]:
    value = from_json(name, value)
    if isinstance(value, str):
        value = [each.strip() for each in value.split(",")]
    if not isinstance(value, Mapping | list | tuple) or not value:
        raise OptionError(f"it must be a list of attributes, or map them to fields, not {value!r}")
    for attribute in value:
        if attribute not in ATTRIBUTES:
            raise OptionError(f"an article has no {attribute!r}{did_you_mean(attribute, ATTRIBUTES)}")
    mapping = dict(value) if isinstance(value, Mapping) else {each: each for each in value}
    if not all(isinstance(each, str) for each in mapping.values()) or len(set(mapping.values())) < len(mapping):
        raise OptionError(f"it must give each attribute a field name of its own, not {mapping!r}")
    return mapping


@dataclass(frozen=True)
class CrawlSettings:
    """The settings that hold for a whole crawl. Each field is ``MAINTEXT_<NAME>``."""

    domains: SiteOptions = option(_domains)
    fields: Mapping[str, str] = option(_item_fields)  # From an article's attribute to an item's field.
    url_field: str = option(checks.string, "url")
    html_field: str = option(checks.string, "html")
    keep_html: bool = option(checks.switch, False)
    workers: int = option(whole_number(0), 0)
    timeout: float = option(number(0.01, 86_400), 30)
    site_memory: bool = option(checks.switch, False)
    site_memory_blocks: int = option(whole_number(1_000), 500_000)
    samples: str = option(checks.string, "")
    samples_per_site: int = option(whole_number(1), 20)

    def __post_init__(self) -> None:
        if self.keep_html and self.html_field in self.fields.values():
            raise OptionError(f"MAINTEXT_FIELDS writes to {self.html_field!r}, which MAINTEXT_KEEP_HTML keeps")

    def options_for(self, url: str | None, request: Request | None) -> Options | None:
        """The options of a page, or None if its request says to skip it."""
        changes = None if request is None else request.meta.get("maintext")
        if changes is False:
            return None
        options = self.domains.for_url(url)
        if changes is None or changes is True:
            return options
        try:
            return configure(options, changes)
        except OptionError as error:
            raise OptionError(f'meta["maintext"]: {error}') from None


def read_settings(settings: BaseSettings) -> CrawlSettings:
    own = {each.name: each for each in fields(CrawlSettings)}
    names = {PREFIX + name.upper(): name for name in (*own, *DEFAULTS)}
    options = Options()
    values: dict[str, Any] = {"fields": {name: name for name in DEFAULT_FIELDS}}
    for setting in settings:
        if not str(setting).startswith(PREFIX) or (value := settings[setting]) is None:
            continue
        if setting not in names:
            raise OptionError(f"unknown setting {setting}{did_you_mean(setting, names)}")
        name = names[setting]
        try:
            if name in own:
                values[name] = checked(own[name], value)
            else:
                options = configure(options, {name: value})
        except OptionError as error:
            raise OptionError(f"{setting}: {error}") from None
    return CrawlSettings(SiteOptions(options, values.pop("domains", {})), **values)
