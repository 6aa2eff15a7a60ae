"""Every per-page option with its default, and the attributes of an article."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeAlias

from ..errors import OptionError
from . import checks
from .checks import checked, did_you_mean, number, option, whole_number

EMPTY: dict[str, Any] = {
    "text": "", "markdown": "", "html": "",
    "title": None, "authors": [], "published": None, "modified": None, "language": None, "description": None,
    "site_name": None, "canonical_url": None, "image": None, "confidence": 0.0,
    "kind": None, "posts": [], "comments": [], "sections": [], "chunks": [], "links": [], "images": [], "tags": [],
    "category": None, "paywalled": False, "next_page": None, "fingerprint": None,
}  # fmt: skip
ATTRIBUTES = tuple(EMPTY)
BODIES = "text", "markdown", "html"

KINDS = "article", "documentation", "forum", "listing", "product", "other"
TO_READ = "article", "documentation", "forum"  # The kinds that people crawl a site for.

STATED_FIELDS = "title", "authors", "published", "tags"  # Each has an option, such as `title_from`.
DATE_ORDERS = "DMY", "MDY", "YMD"
Selectors: TypeAlias = tuple[str, ...] | Literal[False]


def check_attribute(name: object) -> None:
    if name not in ATTRIBUTES:
        raise OptionError(f"an article has no {name!r}{did_you_mean(name, ATTRIBUTES)}")


@dataclass(frozen=True)
class Options:
    """How to extract one page. Each field is also the setting ``MAINTEXT_<NAME>``."""

    algorithm: str = option(checks.string, "learned")
    threshold: float | None = option(number(0, 1), None)
    select: tuple[str, ...] = option(checks.selectors, ())
    remove: tuple[str, ...] = option(checks.selectors, ())
    include: tuple[str, ...] = option(checks.selectors, ())

    # Where a value stands. False says that the site has none.
    title_from: Selectors = option(checks.selectors_or_false, ())
    authors_from: Selectors = option(checks.selectors_or_false, ())
    published_from: Selectors = option(checks.selectors_or_false, ())
    tags_from: Selectors = option(checks.selectors_or_false, ())
    date_order: str | None = option(checks.one_of(DATE_ORDERS), None)
    treat_as: str | None = option(checks.one_of(KINDS), None)

    encoding: str | None = option(checks.encoding, None)
    model: str | None = option(checks.string, None)
    markdown_links: bool = option(checks.switch, True)
    markdown_images: bool = option(checks.switch, True)
    data_images: bool = option(checks.switch, False)
    chunk_size: int = option(whole_number(100), 2_000)

    # Parameters of the classic algorithms.
    blur_range: int | None = option(whole_number(1, 1_000), None)
    blur_passes: int = option(whole_number(1, 1_000), 20)
    density_gap: int = option(whole_number(1), 4)
    min_stop_words: int = option(whole_number(0), 3)

    # A crawl drops the items that fall short of these.
    min_length: int = option(whole_number(0), 0)
    min_confidence: float = option(number(0, 1), 0.0)
    kinds: tuple[str, ...] = option(checks.some_of(KINDS), KINDS)
    languages: tuple[str, ...] = option(checks.languages, ())
    # How many pages of one article or thread a crawl joins.
    max_pages: int = option(whole_number(1), 1)

    max_size: int = option(whole_number(1), 25_000_000)
    max_elements: int = option(whole_number(100), 500_000)
    max_attributes: int = option(whole_number(100), 2_000)
    max_depth: int = option(whole_number(2_048), 10_000)

    def __post_init__(self) -> None:
        for each in fields(self):
            if (value := getattr(self, each.name)) is not each.default:
                object.__setattr__(self, each.name, checked(each, value))

    def updated(self, changes: Mapping[str, Any] | float) -> Options:
        """Return these options with *changes*. A bare number is a threshold; ``None`` is the default."""
        if not isinstance(changes, Mapping):
            changes = {"threshold": changes}
        for name in changes:
            if name not in DEFAULTS:
                raise OptionError(f"unknown option {name!r}{did_you_mean(name, DEFAULTS)}")
        changes = {name: DEFAULTS[name] if value is None else value for name, value in changes.items()}
        return replace(self, **changes) if changes else self

    def changes_from(self, other: Options) -> dict[str, Any]:
        return {name: value for name in DEFAULTS if (value := getattr(self, name)) != getattr(other, name)}

    def selectors_of(self, field: str) -> Selectors:
        selectors: Selectors = getattr(self, f"{field}_from")
        return selectors

    def may_guess(self, field: str) -> bool:
        """Where its selectors give no value."""
        selectors = self.selectors_of(field)
        return selectors is not False and checks.OR_NONE not in selectors

    @property
    def value_selectors(self) -> list[str]:
        return [
            *(self.title_from or ()),
            *(self.authors_from or ()),
            *(self.published_from or ()),
            *(self.tags_from or ()),
        ]

    def threshold_or(self, default: float) -> float:
        return default if self.threshold is None else self.threshold


DEFAULTS = {each.name: each.default for each in fields(Options)}
