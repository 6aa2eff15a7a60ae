"""Read and check the ``MAINTEXT_*`` settings, and all that they name, before any page is read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from .algorithms import load_algorithm
from .algorithms.learned.model import load_model
from .errors import OptionError
from .options import DEFAULTS, Options, check_attribute, checks
from .options.checks import checked, did_you_mean, from_json, number, option, whole_number
from .page.places import place_from
from .page.selectors import PLACE, compile_selector, named_by, of_elements
from .page.urls import domain_of

AUTO = "auto"
PREFIX = "MAINTEXT_"
DEFAULT_FIELDS = "text", "title", "authors", "published", "language", "confidence"


def configure(options: Options, changes: Mapping[str, Any] | float) -> Options:
    """*options* with a user's *changes*. Raises an OptionError for a bad selector, algorithm or model too."""
    options = options.updated(changes)
    for selector in (*options.select, *of_elements([*options.include, *options.remove])):
        compile_selector(selector)
    for place in named_by(PLACE, [*options.include, *options.remove]):
        place_from(place)
    load_algorithm(options.algorithm)
    if options.model is not None:
        load_model(options.model)
    return options


class SiteOptions:
    """Options by domain. An entry covers its subdomains, and the longest match wins."""

    def __init__(self, default: Options, domains: Mapping[str, Any]) -> None:
        self.default = default
        self.by_domain: dict[str, Options] = {}
        for spelling, changes in domains.items():
            try:
                domain = _domain_named(spelling) if isinstance(spelling, str) else ""
                if not domain:
                    raise OptionError("this is not a domain; write it like 'example.com'")
                if domain in self.by_domain:
                    raise OptionError(f"another entry names {domain} too")
                self.by_domain[domain] = configure(default, changes)
            except OptionError as error:
                raise OptionError(f"MAINTEXT_DOMAINS[{spelling!r}]: {error}") from None

    def for_url(self, url: str | None) -> Options:
        return self.by_domain.get(self.entry_for(url), self.default)

    def entry_for(self, url: str | None) -> str:
        """The domain whose entry covers *url*, or ``""``."""
        domain = domain_of(url) if self.by_domain else ""
        while domain and domain not in self.by_domain:
            domain = domain.partition(".")[2]
        return domain


def _domain_named(spelling: str) -> str:
    """The domain in a key such as "Example.com" or "https://example.com/", or "" if it names more or less."""
    host = spelling.rpartition("//")[2].rstrip("/")
    return "" if any(mark in host.strip() for mark in "/* ") else domain_of(f"//{host}")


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
        check_attribute(attribute)
    mapping = dict(value) if isinstance(value, Mapping) else {each: each for each in value}
    if not all(isinstance(each, str) for each in mapping.values()) or len(set(mapping.values())) < len(mapping):
        raise OptionError(f"it must give each attribute a field name of its own, not {mapping!r}")
    return mapping


def _workers(name: str, value: Any) -> int | str:
    return AUTO if str(value).strip().lower() == AUTO else int(whole_number(0)(name, value))


@dataclass(frozen=True)
class Settings:
    """The settings that hold for a whole crawl. Each field is ``MAINTEXT_<NAME>``."""

    domains: SiteOptions = option(_domains)
    fields: Mapping[str, str] = option(_item_fields)  # From an article's attribute to an item's field.
    url_field: str = option(checks.string, "url")
    html_field: str = option(checks.string, "html")
    keep_html: bool = option(checks.switch, False)
    drop_duplicates: bool = option(checks.switch, False)
    history: str = option(checks.string, "")
    workers: int | str = option(_workers, 0)
    timeout: float = option(number(0.01, 86_400), 30)
    site_memory: bool = option(checks.switch, False)
    site_memory_blocks: int = option(whole_number(1_000), 500_000)
    samples: str = option(checks.string, "")
    samples_per_site: int = option(whole_number(1), 20)

    def __post_init__(self) -> None:
        if self.keep_html and self.html_field in self.fields.values():
            raise OptionError(f"MAINTEXT_FIELDS writes to {self.html_field!r}, which MAINTEXT_KEEP_HTML keeps")

    def options_for(self, url: str | None, meta: Mapping[str, Any]) -> Options | None:
        """The options of a page, or None if its request says to skip it."""
        changes = meta.get("maintext")
        if changes is False:
            return None
        options = self.domains.for_url(url)
        if changes is None or changes is True:
            return options
        try:
            return configure(options, changes)
        except OptionError as error:
            raise OptionError(f'meta["maintext"]: {error}') from None


def read_settings(settings: Mapping[Any, Any]) -> Settings:
    own = {each.name: each for each in fields(Settings)}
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
    return Settings(SiteOptions(options, values.pop("domains", {})), **values)


_last_frozen: tuple[object, Settings] | None = None


def remembered_settings(settings: Mapping[Any, Any]) -> Settings:
    """A crawl's settings cannot change, so a callback that passes them for each page has them read once."""
    global _last_frozen
    if not isinstance(settings, Mapping):
        raise OptionError(f"settings must be Scrapy's settings or a dict, not {type(settings).__name__}")
    if (last := _last_frozen) and last[0] is settings:
        return last[1]
    read = read_settings(settings)
    if getattr(settings, "frozen", False):
        _last_frozen = settings, read
    return read
