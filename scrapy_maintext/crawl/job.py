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
    values: dict[str, Any] = field(default_factory=dict)  # By attribute; always with text and confidence.
    sighting: Sighting | None = None
    selector_missed: bool = False


def run_job(
    html: str | bytes, url: str | None, options: Options, attributes: tuple[str, ...], template: Template | None = None
) -> Outcome:
    article, sighting = article_of(read_page(html, url, options), options), None
    if template is not None:
        article, sighting = recall(article, template)
    values = {name: getattr(article, name) for name in ("text", "confidence", *attributes)}
    return Outcome(values, sighting, bool(options.select) and not article.page.selected)
