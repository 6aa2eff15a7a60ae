"""One extraction as plain data in and plain data out, so that it runs alike here or in a worker."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..article import article_of
from ..options import Options
from ..page.read import read_page
from .memory.template import Sighting, Template, recall


@dataclass(frozen=True)
class Outcome:
    values: dict[str, Any] = field(default_factory=dict)  # By attribute; always with text.
    sighting: Sighting | None = None
    selector_missed: bool = False
    failures: dict[str, str] = field(default_factory=dict)  # By attribute, what went wrong. It has no value.


def run_job(
    html: str | bytes, url: str | None, options: Options, attributes: tuple[str, ...], template: Template | None = None
) -> Outcome:
    article, sighting = article_of(read_page(html, url, options), options), None
    if template is not None:
        article, sighting = recall(article, template)
    values, failures = {"text": article.text}, {}
    for name in attributes:
        try:
            values[name] = getattr(article, name)
        except Exception as error:
            failures[name] = f"{type(error).__name__}: {error}"
    return Outcome(values, sighting, bool(options.select) and not article.page.is_selected, failures)
