"""What a site's options change on one sample, against the project's: its lines, its Markdown and its fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import Any

from ..article import Article
from ..body.confidence import surely_body
from ..labels.store import Sample
from .views import f1_of

_FIELDS = "title", "authors", "published", "tags", "kind"
_LEAST_LOSS = 0.1  # Of a body.


def effect_on(sample: Sample, before: Article, after: Article) -> dict[str, Any]:
    scores = [f1_of(sample, before), f1_of(sample, after)]
    is_labelled = scores[0] is not None
    is_same = before.options == after.options
    old, new = (Counter(), Counter()) if is_same else _contents_of(before, after)
    return {
        "id": sample.id,
        "characters": [len(before.text), len(after.text)],
        "f1": scores if is_labelled else None,
        # What a label says is the measure. Without one, a page loses if it is cut of what is surely its body.
        "isLoss": not is_labelled and not is_same and _loses_body(before, after),
        "added": list((new - old).elements()),
        "removed": list((old - new).elements()),
        "fields": [] if is_same else list(_changed_fields(before, after)),
    }


def _loses_body(before: Article, after: Article) -> bool:
    sure = surely_body(before.page, before.options.model) & before.body if before.page.blocks else before.body
    kept = {block.text for block in compress(after.page.blocks, after.body)}
    lost = sum(len(block.text) for block in compress(before.page.blocks, sure) if block.text not in kept)
    return min(len(before.text) - len(after.text), lost) > _LEAST_LOSS * len(before.text)


def _contents_of(before: Article, after: Article) -> tuple[Counter[str], Counter[str]]:
    """Their lines and pictures or, where those are alike, the lines of their Markdown."""
    old, new = _lines_and_pictures(before), _lines_and_pictures(after)
    if old != new:
        return old, new
    return Counter(filter(None, before.markdown.splitlines())), Counter(filter(None, after.markdown.splitlines()))


def _lines_and_pictures(article: Article) -> Counter[str]:
    contents = Counter(block.text for block in compress(article.written.blocks, article.body))
    for image in article.images:
        contents.update([f"Picture: {image['url']}", *([f"Caption: {image['caption']}"] if image["caption"] else [])])
    return contents


def _changed_fields(before: Article, after: Article) -> Iterator[tuple[str, Any, Any]]:
    for name in _FIELDS:
        if getattr(before, name) != getattr(after, name):
            yield name, getattr(before, name), getattr(after, name)
    for key in "author", "published":
        old, new = ([post[key] or "none" for post in article.posts] for article in (before, after))
        if old != new and old and new:
            yield f"each post's {key}", old, new
