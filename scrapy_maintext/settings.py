"""Options as a user gives them: by domain, and with all that they name found before any page is read."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .algorithms import load_algorithm
from .algorithms.learned.files import load_model
from .errors import OptionError
from .options import Options
from .page.domains import domain_of
from .page.selectors import compile_selector


def configure(options: Options, changes: Mapping[str, Any] | float) -> Options:
    """*options* with a user's *changes*. Raises an OptionError for a bad selector, algorithm or model too."""
    options = options.updated(changes)
    for selector in (*options.select, *options.remove):
        compile_selector(selector)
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
