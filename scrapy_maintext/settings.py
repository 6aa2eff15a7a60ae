"""Read and check the ``MAINTEXT_*`` settings, and all that they name, before any page is read."""

from __future__ import annotations

import glob
import re
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote, urlsplit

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
_SCHEME = re.compile(r"^(?:\w+:)?//")


def configure(options: Options, changes: Mapping[str, Any] | float) -> Options:
    """*options* with a user's *changes*. Raises an OptionError for a bad selector, algorithm or model too."""
    options = options.updated(changes)
    for selector in (*options.select, *of_elements([*options.include, *options.remove])):
        compile_selector(selector)
    for selector in options.value_selectors:
        if not selector.startswith(PLACE):
            compile_selector(selector, of_value=True)
    for place in named_by(PLACE, [*options.include, *options.remove, *options.value_selectors]):
        place_from(place)
    load_algorithm(options.algorithm)
    if options.model is not None:
        load_model(options.model)
    return options


class SiteOptions:
    """Options by domain and path. An entry covers its subdomains, and the longest match wins.

    An entry's *key* is a domain, as "example.com", or a domain with a path, as "example.com/forum/".
    """

    def __init__(self, default: Options, entries: Mapping[str, Any]) -> None:
        self.default = default
        self._by_domain: dict[str, Options] = {}
        self._by_path: dict[str, dict[str, dict[str, Any]]] = {}  # For each domain and path, what it changes.
        self._combined: dict[tuple[str, str], Options] = {}
        for spelling, changes in entries.items():
            try:
                self._add(_key_named(spelling), changes)
            except OptionError as error:
                raise OptionError(f"MAINTEXT_DOMAINS[{spelling!r}]: {error}") from None

    def _add(self, key: str, changes: Any) -> None:
        domain, path = parts_of(key)
        paths = (each.rstrip("/") for each in self._by_path.get(domain, ()))
        if path.rstrip("/") in paths if path else domain in self._by_domain:
            raise OptionError(f"another entry names {key} too")
        options = configure(self.default, changes)
        if path:
            names = changes if isinstance(changes, Mapping) else ["threshold"]
            self._by_path.setdefault(domain, {})[path] = {name: getattr(options, name) for name in names}
        else:
            self._by_domain[domain] = options

    def for_url(self, url: str | None) -> Options:
        keys = domain, path_key = self._domain_key(url), self._path_key(url)
        options = self._by_domain.get(domain, self.default)
        if not path_key:
            return options
        if keys not in self._combined:
            self._combined[keys] = options.updated(self._of_path(path_key))
        return self._combined[keys]

    def key_for(self, url: str | None) -> str:
        """That of the entry which has the last word on *url*, or ``""``."""
        return self._path_key(url) or self._domain_key(url)

    def entries(self) -> dict[str, dict[str, Any]]:
        """By its key, what each changes. They would give these options again."""
        entries = {domain: options.changes_from(self.default) for domain, options in self._by_domain.items()}
        for domain, paths in self._by_path.items():
            entries |= {domain + path: changes for path, changes in paths.items()}
        return entries

    def with_entry(self, key: str, changes: Mapping[str, Any]) -> SiteOptions:
        """A copy in which the entry *key* has these changes, which are not checked again."""
        changed, (domain, path) = copy(self), parts_of(key)
        changed._combined = {}
        options = self.default.updated(changes)
        if path:
            own = {name: getattr(options, name) for name in changes}
            changed._by_path = self._by_path | {domain: self._by_path.get(domain, {}) | {path: own}}
        else:
            changed._by_domain = self._by_domain | {domain: options}
        return changed

    def changed(self, key: str, changes: Mapping[str, Any]) -> SiteOptions:
        """A copy in which the pages of *key* have these changes, and all else as it is."""
        if parts_of(key)[1]:
            return self.with_entry(key, self._of_path(self._path_key(f"//{key}")) | dict(changes))
        return self.with_entry(key, self.for_key(key).updated(changes).changes_from(self.default))

    def for_key(self, key: str) -> Options:
        return self.for_url(f"//{key}")

    def _of_path(self, key: str) -> dict[str, Any]:
        domain, path = parts_of(key)
        return self._by_path.get(domain, {}).get(path, {})

    def all_options(self) -> set[Options]:
        return {self.default, *map(self.for_key, self.entries())}

    def _domain_key(self, url: str | None) -> str:
        domains = _domains_over(url) if self._by_domain else []
        return next((domain for domain in domains if domain in self._by_domain), "")

    def _path_key(self, url: str | None) -> str:
        domains = _domains_over(url) if self._by_path else []
        found = [
            (domain, path) for domain in domains for path in self._by_path.get(domain, ()) if _covers(path, url or "")
        ]
        return "".join(max(found, key=lambda parts: len(parts[1]), default=()))


def _domains_over(url: str | None) -> list[str]:
    """Its host and each domain that it is in, the longest first."""
    labels = domain_of(url).split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def _covers(path: str, url: str) -> bool:
    """By whole segments. One with a query covers all that starts like it. A star stands for any text."""
    parts = urlsplit(url)
    pattern = glob.escape(path).replace("[*]", "*")
    if "?" in path:
        return fnmatchcase(unquote(f"{parts.path or '/'}?{parts.query}"), f"{pattern}*")
    return fnmatchcase(f"{unquote(parts.path)}/", f"{pattern.rstrip('/')}/*")


def parts_of(key: str) -> tuple[str, str]:
    domain, slash, path = key.partition("/")
    return domain, slash + path


def _key_named(spelling: object) -> str:
    """In one spelling, from such as "Example.com" or "https://example.com/forum/"."""
    host, path = parts_of(_SCHEME.sub("", spelling.strip())) if isinstance(spelling, str) else ("", "")
    domain = "" if any(mark in host for mark in "*? ") else domain_of(f"//{host}")
    if not domain or "#" in path:
        raise OptionError("this is not a domain; write it like 'example.com' or 'example.com/forum/'")
    return domain + unquote(path) if path.strip("/") else domain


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
