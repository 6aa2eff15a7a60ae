"""Fit the shipped weights for titles, authors, dates, tags and categories, and cross-validate them by site."""

from __future__ import annotations

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from corpora import Record, corpora, model_for, parser_for, print_row, snapshots

from scrapy_maintext import Article, extract
from scrapy_maintext.body.comments import comments_in
from scrapy_maintext.labels.labelled import words_of
from scrapy_maintext.metadata.bylines import Headers
from scrapy_maintext.metadata.claims import WEIGHTS, Claim, best
from scrapy_maintext.metadata.values import CLAIMS
from scrapy_maintext.page.linked_data import listed
from scrapy_maintext.render.posts import message_of
from scrapy_maintext.training.examples import owner_of
from scrapy_maintext.training.fields import FieldExample, Shrinkage, example_for, fitted, without_its_value

CORPORA = "fundus", "news", "wcxb", "dates"
DECLARED = {"tags": {"meta article:tag", "JSON-LD"}, "category": {"meta section", "JSON-LD"}}
FOLDS = 5
# By cross-validation. A word must be on four sites, so that no site's own gets into the weights.
SHRINKAGE = dict.fromkeys(CLAIMS, Shrinkage(0.3, 3, 4))
SHRINKAGE |= {"title": Shrinkage(1, 3, 4), "authors": Shrinkage(0.15, 2, 4), "poster": Shrinkage(0.1, 0.5, 4)}
# What a site's posts count for together, since they are all alike.
SITES = {"made": 3, "real": 5, "built": 3}
# What a page with no label counts for as one with no value. A corpus leaves out many a name that its page has.
UNLABELLED, SELF_LABELLED = 0.05, 0.15
WITHOUT_VALUE = 1
REPLIES, FIRST_WORDS = 3, 30  # What a page's replies count for together, and by how many words one is known.
# Too few labelled sites credit only a photographer, a theme or an editor, or state a title with its kicker or after
# "Topic". The fit starts from these, and may undo them.
NO_BYLINE = "by after other credit", "by in link", "by in colophon", "among comments", "quoted"
PRIORS = {
    "authors": dict.fromkeys(NO_BYLINE, -8.0)
    | {"opening post": 6.0, "another is opening post": -6.0, "by under headline": 3.0},
    "published": {"opening post": 4.0, "in sentence": -3.0},
    "title": {"whole headline stated": 3.0, "piece of headline": 1.0, "after word for topic": 5.0},
    "poster": {
        "opens date line": 3.0,
        "name number 0": 2.0,
        "label": -8.0,
        "marked": 4.0,
        "same in all": -4.0,
        "only name": 4.0,
        "claimed": 2.0,
        "by edit": -10.0,
        "after other credit": -6.0,
    },
}

Scored = tuple[str, str, FieldExample]  # Its field, and the row that it counts in or "".


def examples_of(source: str, page: Record) -> list[Scored]:
    article = extract(page["html"], page["url"], model=page.get("model"))
    sources = article.sources
    site, weight = page.get("site") or owner_of(page["url"]), page.get("weight", 1)
    row = f"real: {page['kind']}" if source == "real" else source if source in (*SITES, "dates") else "corpora"
    found = [("poster", row, example) for example in of_replies(article, page, site)] if source in SITES else []
    for field, claims_of in CLAIMS.items():
        label = page.get("date" if field == "published" else field)
        if any(map(words_of, listed(label))):
            example = example_for(field, claims_of(sources), label, site, weight)
            found.append((field, row, example))
            if field in ("authors", "published") and any(example.is_right):
                found.append((field, "", without_its_value(example, WITHOUT_VALUE)))
        elif source in SITES:
            # A made site's page with no label shows no term. It may still declare a name or a date.
            share = 1 if source == "made" and field in DECLARED else UNLABELLED
            found.append((field, "", example_for(field, claims_of(sources), None, site, share * weight)))
        elif source != "dates" and field in DECLARED:
            found += [(field, "", example) for example in self_labelled(field, site, claims_of(sources))]
        elif source != "dates" and field == "authors":
            found.append((field, "", example_for(field, claims_of(sources), None, site, UNLABELLED)))
    return found


def of_replies(article: Article, page: Record, site: str) -> list[FieldExample]:
    """The header of each post or comment whose words are those of a labelled one."""
    if article.kind == "forum":
        entries, opening = article.sources.posts, [{"text": page["text"], "author": page.get("authors")}]
    else:
        entries, opening = comments_in(article.page, article.verdict, article.chosen), []
    writers = {start_of(each["text"]): each["author"] for each in (*opening, *page["comments"])}
    headers = Headers(article.sources, entries)
    labelled = [
        (each, name)
        for each in entries
        if each.message and (name := writers.get(start_of(message_of(article.page, each))))
    ]
    weight = page.get("weight", 1) * min(1, REPLIES / max(len(labelled), 1))
    return [example_for("poster", headers.poster_claims(each), name, site, weight) for each, name in labelled]


def start_of(message: str) -> tuple[str, ...]:
    return tuple(words_of(message)[:FIRST_WORDS])


def self_labelled(field: str, site: str, claims: list[Claim[Any]]) -> Iterator[FieldExample]:
    """The corpora label no terms. What a page declares stands in, and also teaches to find the same among its links."""
    is_right = [bool(claim.evidence & DECLARED[field]) for claim in claims]
    if not any(is_right):  # Then keywords or a trail are the best that it has.
        is_right = [bool(claim.evidence & {"meta keywords", "JSON-LD trail"}) for claim in claims]
        if any(is_right) and not any("link" in claim.evidence for claim in claims):
            yield FieldExample(site, claims, is_right, SELF_LABELLED)
        return
    yield FieldExample(site, claims, is_right, SELF_LABELLED)
    shown = [at for at, claim in enumerate(claims) if claim.evidence & {"link", "no link"}]
    if any(is_right[at] for at in shown):
        yield FieldExample(
            site, [undeclared(claims[at]) for at in shown], [is_right[at] for at in shown], SELF_LABELLED
        )


def undeclared(claim: Claim[Any]) -> Claim[Any]:
    return replace(claim, evidence={name for name in claim.evidence if not name.startswith(("meta", "JSON-LD"))})


def weights_from(field: str, examples: list[FieldExample]) -> dict[str, float]:
    priors = PRIORS.get(field, {})
    added = fitted(field, examples, SHRINKAGE[field], priors)
    return {name: round(priors.get(name, 0) + added.get(name, 0), 2) for name in sorted({*priors, *added})}


def cross_validated(field: str, scored: list[tuple[str, FieldExample]]) -> dict[str, float]:
    """Gives the weights from all the examples."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for fold in range(FOLDS):
        is_held_out = [zlib.crc32(example.group.encode()) % FOLDS == fold for _, example in scored]
        others = [example for (_, example), is_out in zip(scored, is_held_out, strict=True) if not is_out]
        weights = weights_from(field, others)
        for (row, example), is_out in zip(scored, is_held_out, strict=True):
            if row and is_out:
                value = best(field, example.claims, weights).value
                right = [claim.value for claim, holds in zip(example.claims, example.is_right, strict=True) if holds]
                outcomes[row]["none" if value is None else "right" if value in right else "wrong"] += 1
    for row, counts in sorted(outcomes.items()):
        shares = (f"{counts[name] / counts.total():.1%} {name}" for name in ("right", "wrong"))
        print_row(field, row, f"{counts.total() - counts['right']} misses of {counts.total()}", *shares)
    return weights_from(field, [example for _, example in scored])


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("made", type=Path, help="a folder of snapshots of made sites")
    parser.add_argument("real", type=Path, help="a folder of snapshots of real sites")
    parser.add_argument("built", type=Path, help="a folder of the manuals from build_manuals.py")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    arguments.corpus = CORPORA
    pages = [(name, page) for name, records in corpora(arguments) for page in records]
    for source, of_site in SITES.items():
        for site in snapshots(getattr(arguments, source)):
            posts = [row for row in site if "text" in row]
            weight = min(1, of_site / len(posts))
            pages += [
                (source, row | {"model": model_for(row["url"], arguments.folds), "weight": weight}) for row in posts
            ]
    by_field = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for found in pool.map(examples_of, *zip(*pages, strict=True), chunksize=50):
            for field, row, example in found:
                by_field[field].append((row, example))
        weights = dict(zip(by_field, pool.map(cross_validated, by_field, by_field.values()), strict=True))
    if arguments.write:
        WEIGHTS.write_text(json.dumps(weights, indent=1, ensure_ascii=False) + "\n", "utf-8")
