"""What the workbench shows of a sample under some options, as plain data."""

from __future__ import annotations

import json
from functools import lru_cache
from hashlib import sha256
from typing import Any

from ..article import Article, article_of
from ..filters import Unwanted, check_wanted, needed_to_judge
from ..labels.store import Label, Sample
from ..options import STATED_FIELDS, TO_READ, Options
from ..page.page import Page
from ..page.selectors import of_elements
from ..page.urls import readable_url
from ..read import read_page
from ..render.outline import leaves
from ..tuning.explanation import plot, verdicts
from .drawing import Drawing
from .fields import fields_of

_METADATA = (
    "kind", "title", "authors", "published", "tags", "modified", "language", "site_name", "description",
    "canonical_url", "image", "next_page",
)  # fmt: skip
MOST_COMPARED = 100  # Samples of one site.


def article_for(sample: Sample, options: Options) -> Article:
    of_tree: dict[str, Any] = {"include": of_elements(options.include), "remove": of_elements(options.remove)}
    of_tree |= dict.fromkeys(("algorithm", "threshold", *(f"{field}_from" for field in STATED_FIELDS)))
    return article_of(_parsed(sample.url, sample.html, options.updated(of_tree)), options)


@lru_cache(maxsize=2 * MOST_COMPARED)
def _parsed(url: str, html: str, options: Options) -> Page:
    return read_page(html, url, options, keeps_whole=True)


def layout_of(article: Article) -> Drawing:
    return article.page.once(Drawing, lambda: Drawing(article.page))


def version_of(sample: Sample, options: Options) -> str:
    """It changes with anything that could change the rows or their marks."""
    return sha256(f"{options} {sample.html}".encode(errors="replace")).hexdigest()


def stamp_of(label: Label | None) -> str | None:
    """It stands for a label in requests, since a label can be larger than a request may be."""
    return label and sha256(json.dumps([label.text, label.fields], sort_keys=True).encode()).hexdigest()


def heading_of(sample: Sample) -> dict[str, Any]:
    """What can be shown even of a page that fails."""
    return {
        "id": sample.id,
        "url": sample.url,
        "address": readable_url(sample.url),
        "site": sample.site,
        "label": stamp_of(sample.label),
    }


def view_of(sample: Sample, article: Article, form: str) -> dict[str, Any]:
    layout = layout_of(article)
    shown = {id(line) for leaf in leaves(article.nodes) for line in leaf.lines}
    pairs = zip(article.page.blocks, article.written.blocks, strict=True)
    judged = list(zip(verdicts(article), article.verdict.scores.astype(float).round(2).tolist(), strict=True))
    return {
        **heading_of(sample),
        "version": version_of(sample, article.options),
        "structure": article.page.once(Drawing.structure, layout.structure),
        "marks": judged,
        "shortened": {at: left.text for at, (whole, left) in enumerate(pairs) if left is not whole},
        "captions": [at for at in article.page.captions if id(article.written.blocks[at]) in shown],
        "wanted": layout.rows_of(sample.label) if sample.label and sample.label.text is not None else None,
        "fields": fields_of(article, sample.label.fields if sample.label else {}),
        "f1": f1_of(sample, article),
        "threshold": article.verdict.threshold,
        "isSelected": article.page.is_selected,
        "plot": plot(article),
        "output": getattr(article, form),
        "confidence": article.confidence,
        "metadata": article.to_dict(_METADATA),
        "voices": article.to_dict(("posts", "comments")),
        "notices": [*_fate(article), *_notices(article)],
    }


def f1_of(sample: Sample, article: Article) -> float | None:
    page = sample.as_page()
    return page.f1(article.text) if page.has_body else None


def _fate(article: Article) -> list[str]:
    """What a crawl does with the page, if it does not just give it."""
    options = article.options
    is_joined = options.max_pages > 1 and article.kind in TO_READ and (article.next_page or article.pager.number > 1)
    try:
        check_wanted(article.to_dict(("text", *needed_to_judge(options, drops_duplicates=False))), options)
    except Unwanted as unwanted:
        return [f"A crawl drops this page: {unwanted}."]
    return ["A crawl joins this page with the others of its story. Only this one is shown."] if is_joined else []


def _notices(article: Article) -> list[str]:
    page, options = article.page, article.options
    notices = {
        "Select decides here, so the algorithm and the threshold have no effect.": page.is_selected,
        "Select matches no text on this page, so the algorithm decides.": options.select and not page.is_selected,
        "Remove matches nothing on this page.": options.remove and not (page.tree.removed or article.removed.any()),
        **{
            f"{field}_from gives no value on this page.": options.selectors_of(field)
            and not article.choice_of(field).is_stated
            for field in STATED_FIELDS
        },
        "This body comes from the page's scripts, not from its markup.": page.is_embedded,
    }
    return [notice for notice, applies in notices.items() if applies]
