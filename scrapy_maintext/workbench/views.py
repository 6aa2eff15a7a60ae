"""What the workbench shows of a sample under some options, as plain data."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from hashlib import sha256
from itertools import compress
from typing import Any

from ..article import Article, article_of
from ..body.confidence import surely_body
from ..filters import Unwanted, check_wanted, needed_to_judge
from ..labels.labelled import LabelledPage
from ..labels.store import Label, Sample
from ..options import TO_READ, Options
from ..page.page import Page
from ..page.read import read_page
from ..page.selectors import of_elements
from ..page.urls import domain_of, readable_name
from ..render.outline import leaves
from ..tuning.explanation import plot, verdicts
from .drawing import Drawing

_METADATA = (
    "kind", "title", "authors", "published", "modified", "language", "site_name", "description", "canonical_url",
    "image", "next_page",
)  # fmt: skip
_LEAST_LOSS = 0.1  # Of a body.
MOST_COMPARED = 100  # Samples of one site.


def article_for(sample: Sample, options: Options) -> Article:
    of_tree = {"include": of_elements(options.include), "remove": of_elements(options.remove)}
    return article_of(
        _parsed(sample.url, sample.html, options.updated(of_tree | {"algorithm": None, "threshold": None})), options
    )


@lru_cache(maxsize=2 * MOST_COMPARED)
def _parsed(url: str, html: str, options: Options) -> Page:
    return read_page(html, url, options)


def layout_of(article: Article) -> Drawing:
    return article.page.once(Drawing, lambda: Drawing(article.page))


def version_of(sample: Sample, options: Options) -> str:
    """It changes with anything that could change the rows or their marks."""
    return sha256(f"{options} {sample.html}".encode(errors="replace")).hexdigest()


def stamp_of(label: Label | None) -> str | None:
    """It stands for a label in requests, since a label can be larger than a request may be."""
    return label and sha256(label.text.encode(errors="replace")).hexdigest()


def heading_of(sample: Sample) -> dict[str, Any]:
    """What can be shown even of a page that fails."""
    domain = domain_of(sample.url)
    address = sample.url.replace(domain, readable_name(domain), 1)
    return {
        "id": sample.id,
        "url": sample.url,
        "address": address,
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
        "wanted": sample.label and layout.rows_of(sample.label),
        "f1": _f1(sample, article),
        "threshold": article.verdict.threshold,
        "isSelected": article.page.is_selected,
        "plot": plot(article),
        "output": getattr(article, form),
        "confidence": article.confidence,
        "metadata": article.to_dict(_METADATA),
        "voices": article.to_dict(("posts", "comments")),
        "notices": [*_fate(article), *_notices(article)],
    }


def effect_on(sample: Sample, before: Article, after: Article) -> dict[str, Any]:
    scores = sample.label and [_f1(sample, before), _f1(sample, after)]
    sure = surely_body(before.page, before.options.model) & before.body if before.page.blocks else before.body
    kept = {block.text for block in compress(after.page.blocks, after.body)}
    lost = sum(len(block.text) for block in compress(before.page.blocks, sure) if block.text not in kept)
    # What a label says is the measure. Without one, a page loses if it is cut of what is surely its body.
    is_loss = not sample.label and min(len(before.text) - len(after.text), lost) > _LEAST_LOSS * len(before.text)
    old, new = _lines_of(before), _lines_of(after)
    lines = {"added": list((new - old).elements()), "removed": list((old - new).elements())}
    return {
        "id": sample.id,
        "characters": [len(before.text), len(after.text)],
        "f1": scores,
        "isLoss": is_loss,
        **lines,
    }


def _lines_of(article: Article) -> Counter[str]:
    return Counter(block.text for block in compress(article.written.blocks, article.body))


def _f1(sample: Sample, article: Article) -> float | None:
    return None if sample.label is None else LabelledPage("", "", sample.label.text).f1(article.text)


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
        "This body comes from the page's scripts, not from its markup.": page.is_embedded,
    }
    return [notice for notice, applies in notices.items() if applies]
