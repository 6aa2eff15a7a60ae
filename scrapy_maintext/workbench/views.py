"""What the workbench shows of a sample under some options, as plain data."""

from __future__ import annotations

from functools import lru_cache
from hashlib import sha256
from typing import Any

from ..article import Article, article_of
from ..labels.labelled import LabelledPage
from ..labels.store import Sample
from ..options import Options
from ..page.page import Page
from ..page.read import read_page
from ..tuning.explanation import plot, verdicts
from .layout import Layout

_METADATA = (
    "kind", "title", "authors", "published", "modified", "language", "site_name", "description", "canonical_url",
    "image", "next_page",
)  # fmt: skip
MOST_COMPARED = 50  # Samples of one site.


def article_for(sample: Sample, options: Options) -> Article:
    return article_of(
        _parsed(sample.url, sample.html, options.updated({"algorithm": None, "threshold": None})), options
    )


@lru_cache(maxsize=3 * MOST_COMPARED)
def _parsed(url: str, html: str, options: Options) -> Page:
    return read_page(html, url, options)


def layout_of(article: Article) -> Layout:
    return article.page.once(Layout, lambda: Layout(article.page))


def version_of(sample: Sample, options: Options) -> str:
    """It changes with anything that could change the rows or their marks."""
    return sha256(f"{options} {sample.html}".encode(errors="replace")).hexdigest()


def view_of(sample: Sample, article: Article, form: str) -> dict[str, Any]:
    layout = layout_of(article)
    judged = list(zip(verdicts(article), article.verdict.scores.astype(float).round(2).tolist(), strict=True))
    return {
        "id": sample.id,
        "url": sample.url,
        "site": sample.site,
        "version": version_of(sample, article.options),
        "structure": article.page.once(Layout.structure, layout.structure),
        "marks": [("removed", 0) if at is None else judged[at] for _, at in layout.rows],
        "label": sample.label,
        "wanted": sample.label and layout.rows_of(sample.label),
        "f1": _f1(sample, article),
        "threshold": article.verdict.threshold,
        "isSelected": article.page.is_selected,
        "plot": plot(article),
        "output": getattr(article, form),
        "confidence": article.confidence,
        "metadata": article.to_dict(_METADATA),
        "voices": article.to_dict(("posts", "comments")),
        "notices": _notices(article),
    }


def effect_on(sample: Sample, before: Article, after: Article) -> dict[str, Any]:
    scores = sample.label and [_f1(sample, before), _f1(sample, after)]
    return {"id": sample.id, "characters": [len(before.text), len(after.text)], "f1": scores}


def _f1(sample: Sample, article: Article) -> float | None:
    return None if sample.label is None else LabelledPage("", "", sample.label.text).f1(article.text)


def _notices(article: Article) -> list[str]:
    page, options = article.page, article.options
    notices = {
        "Select decides here, so the algorithm and the threshold have no effect.": page.is_selected,
        "Select matches no text on this page, so the algorithm decides.": options.select and not page.is_selected,
        "Remove matches nothing on this page.": options.remove and not page.tree.removed,
        "This body comes from the page's scripts, not from its markup.": page.is_embedded,
    }
    return [notice for notice, applies in notices.items() if applies]
