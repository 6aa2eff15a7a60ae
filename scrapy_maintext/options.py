"""Every per-page option with its default, and the lookup of options by domain."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from .algorithms import load_algorithm
from .decoding import known_encoding
from .errors import OptionError
from .page.selectors import compile_selector


def _number(default: float | None, low: float, high: float = float("inf"), *, whole: bool = False) -> Any:
    return field(default=default, metadata={"low": low, "high": high, "whole": whole})


@dataclass(frozen=True)
class Options:
    """How to extract one page. Each field is also the setting ``MAINTEXT_<NAME>``."""

    algorithm: str = "learned"
    threshold: float | None = _number(None, 0, 1)
    select: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    encoding: str | None = None
    model: str | None = None

    # Parameters of the classic algorithms.
    blur_range: int | None = _number(None, 1, 1_000, whole=True)
    blur_passes: int = _number(20, 1, 1_000, whole=True)
    density_gap: int = _number(4, 1, whole=True)
    min_stop_words: int = _number(3, 0, whole=True)

    # A crawl drops the items that fall short of these.
    min_length: int = _number(0, 0, whole=True)
    min_confidence: float = _number(0.0, 0, 1)

    max_size: int = _number(25_000_000, 1, whole=True)
    max_attributes: int = _number(2_000, 100, whole=True)
    max_depth: int = _number(10_000, 2_048, whole=True)

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if value is option.default:
                continue
            if option.metadata:
                value = checked_number(option.name, value, **option.metadata)
            elif option.default == ():
                value = _checked_selectors(option.name, value)
            else:
                value = _checked_name(option.name, value)
            object.__setattr__(self, option.name, value)

    def updated(self, changes: Mapping[str, Any] | float) -> Options:
        """Return these options with *changes*. A bare number is a threshold; ``None`` is the default."""
        if not isinstance(changes, Mapping):
            changes = {"threshold": changes}
        for name in changes:
            if name not in DEFAULTS:
                raise OptionError(f"unknown option {name!r}{did_you_mean(name, DEFAULTS)}")
        changes = {name: DEFAULTS[name] if value is None else value for name, value in changes.items()}
        return replace(self, **changes) if changes else self

    def threshold_or(self, default: float) -> float:
        return default if self.threshold is None else self.threshold


DEFAULTS = {option.name: option.default for option in fields(Options)}


class SiteOptions:
    """Options by domain. An entry covers its subdomains, and the longest match wins."""

    def __init__(self, default: Options, domains: Mapping[str, Any]) -> None:
        self.default = default
        self.by_domain: dict[str, Options] = {}
        for spelling, changes in domains.items():
            try:
                domain = domain_of(spelling if "//" in str(spelling) else f"//{spelling}")
                if not domain or "*" in domain or " " in domain or "/" in spelling.split("//")[-1].rstrip("/"):
                    raise OptionError("this is not a domain; write it like 'example.com'")
                if domain in self.by_domain:
                    raise OptionError(f"another entry names {domain} too")
                self.by_domain[domain] = default.updated(changes)
            except (OptionError, AttributeError) as error:
                raise OptionError(f"MAINTEXT_DOMAINS[{spelling!r}]: {error}") from None

    def for_url(self, url: str | None) -> Options:
        return self.by_domain.get(self.entry_for(url), self.default)

    def entry_for(self, url: str | None) -> str:
        """The domain whose entry covers *url*, or ``""``."""
        domain = domain_of(url) if self.by_domain else ""
        while domain and domain not in self.by_domain:
            domain = domain.partition(".")[2]
        return domain


def domain_of(url: str | None) -> str:
    """The host of *url* in one spelling: lower case, ASCII, without port or outer dots."""
    try:
        return _ascii_host(urlsplit(url or "").hostname or "")
    except ValueError:
        return ""


def site_of(url: str | None) -> str:
    """The name under which a site's stats, memory and samples are kept."""
    return domain_of(url).removeprefix("www.")


@lru_cache(maxsize=4096)
def _ascii_host(host: str) -> str:
    if not host.isascii():
        import idna

        host = idna.encode(host.strip("."), uts46=True).decode()
    return host.strip(".")


def did_you_mean(name: object, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(name), known, n=1)
    return f"; did you mean {close[0]!r}?" if close else ""


def checked_number(name: str, value: Any, low: float, high: float, whole: bool) -> float:
    """Strings count too, because settings from the command line arrive as strings."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = float("nan")
    if isinstance(value, bool) or not low <= number <= high or (whole and not number.is_integer()):
        bounds = f"of {low} or more" if high == float("inf") else f"from {low} to {high}"
        raise OptionError(f"{name} must be a {'whole ' * whole}number {bounds}, not {value!r}")
    return int(number) if whole else number


def _checked_selectors(name: str, value: Any) -> tuple[str, ...]:
    selectors = (value,) if isinstance(value, str) else value
    if not isinstance(selectors, list | tuple) or not all(isinstance(each, str) for each in selectors):
        raise OptionError(f"{name} must be a selector or a list of selectors, not {value!r}")
    for selector in selectors:
        compile_selector(selector)
    return tuple(selectors)


def _checked_name(name: str, value: Any) -> str:
    if name == "model":
        from .algorithms.learned.model import load_model

        load_model(str(value))
        return str(value)
    if not isinstance(value, str):
        raise OptionError(f"{name} must be a string, not {value!r}")
    if name == "algorithm":
        load_algorithm(value)
    elif not known_encoding(value):
        raise OptionError(f"unknown encoding {value!r}")
    return value
