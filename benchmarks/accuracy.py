"""Accuracy and CPU time beside the peers. The extractors take turns on each page, so noise hits them alike."""

from __future__ import annotations

import logging
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import lxml.html
import trafilatura
from corpora import Record, corpora, f1, parser_for, print_row, scores
from releases import release, timed_text

from scrapy_maintext import extract
from scrapy_maintext.algorithms import ALGORITHMS

Found = dict[str, Any]
METADATA = "title", "authors", "date"
CUT_RECALL, BADLY_CUT_RECALL, HALF_RECALL, SURE = 0.9, 0.8, 0.5, 0.8
FALL = 0.3  # Of one page's F1.


def ours(page: Record, algorithm: str = "learned", body: str = "text") -> Found:
    article = extract(page["html"], page["url"], algorithm=algorithm, model=page["model"])
    return {"text": getattr(article, body)}


def ours_with_metadata(page: Record) -> Found:
    article = extract(page["html"], page["url"], model=page["model"])
    return {"text": article.text, "title": article.title, "authors": article.authors, "date": article.published}


def ours_with_everything(page: Record) -> Found:
    return extract(page["html"], page["url"], model=page["model"]).to_dict()


def with_trafilatura(page: Record, **options: Any) -> Found:
    return {"text": trafilatura.extract(page["html"], url=page["url"], include_comments=False, **options)}


def trafilatura_with_metadata(page: Record, comments: bool = False) -> Found:
    found = trafilatura.bare_extraction(page["html"], url=page["url"], include_comments=comments, with_metadata=True)
    return {"text": found.text, "title": found.title, "authors": [found.author or ""], "date": found.date}


def with_readability(page: Record) -> Found:
    from readability import Document

    tree = lxml.html.fromstring(Document(page["html"]).summary())
    for element in tree.iter("p", "div", "li", "td", "th", "br", "pre", "h1", "h2", "h3", "h4"):
        element.tail = f"\n{element.tail or ''}"
    return {"text": tree.text_content()}


def with_resiliparse(page: Record) -> Found:
    from resiliparse.extract.html2text import extract_plain_text

    return {"text": extract_plain_text(page["html"], main_content=True, alt_texts=False, comments=False)}


def parse_only(page: Record) -> Found:
    lxml.html.fromstring(page["html"].encode(), parser=lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    return {}


# In each suite, times are given against the first.
SUITES: dict[str, dict[str, Callable[[Record], Found]]] = {
    "text": {"trafilatura": with_trafilatura, "maintext": ours, "lxml alone": parse_only},
    "peers": {"trafilatura": with_trafilatura, "readability": with_readability, "resiliparse": with_resiliparse},
    "metadata": {"trafilatura": trafilatura_with_metadata, "maintext": ours_with_metadata},
    "everything": {"trafilatura": partial(trafilatura_with_metadata, comments=True), "maintext": ours_with_everything},
    "markdown": {
        "trafilatura": partial(with_trafilatura, output_format="markdown", include_links=True, include_images=True),
        "maintext": partial(ours, body="markdown"),
    },
    "classic": {"trafilatura": with_trafilatura}
    | {name: partial(ours, algorithm=name) for name in list(ALGORITHMS)[1:]},
}


def is_miss(field: str, page: Record, found: Found) -> bool:
    def words(value: Any) -> set[str]:
        return set(re.findall(r"\w+", (" ".join(value) if isinstance(value, list) else value or "").lower()))

    if not page.get(field):
        return False
    return (
        str(found.get(field))[:10] != page[field] if field == "date" else words(found.get(field)) != words(page[field])
    )


def run_suite(suite: str, corpus: str, pages: list[Record]) -> None:
    results, seconds = defaultdict(list), defaultdict(float)
    for page in {page["model"]: page for page in pages}.values():  # Imports and models load first.
        for extractor in SUITES[suite].values():
            attempt(extractor, page)
    for page in pages:
        for name, extractor in SUITES[suite].items():
            start = time.process_time()
            results[name].append(attempt(extractor, page))
            seconds[name] += time.process_time() - start
    for name, found in results.items():
        scored = [scores(corpus, page, each.get("text") or "") for page, each in zip(pages, found, strict=True)]
        misses = [f"{sum(map(partial(is_miss, field), pages, found))} {field} misses" for field in METADATA]
        speed = f"{1000 * seconds[name] / len(pages):.1f} ms", f"{seconds['trafilatura'] / seconds[name]:.1f}x"
        cut = f"{mean(recall < CUT_RECALL for _, recall in scored):.1%} cut"
        lost = f"{sum(recall < HALF_RECALL for _, recall in scored)} under half"
        print_row(corpus, name, mean(score for score, _ in scored), cut, lost, *speed, *misses * (suite == "metadata"))


def attempt(extractor: Callable[[Record], Found], page: Record) -> Found:
    try:
        return extractor(page)
    except Exception:
        return {}


def calibration(pages: list[tuple[str, Record]]) -> None:
    bands, misled = defaultdict(list), 0
    for corpus, page in pages:
        article = extract(page["html"], page["url"], model=page["model"])
        band = max(low for low in (0, 0.5, 0.7, 0.9) if article.confidence >= low)
        score, recall = scores(corpus, page, article.text)
        bands[band].append((article.confidence, score))
        misled += article.confidence >= SURE and recall < BADLY_CUT_RECALL
    print_row("badly cut, yet sure", f"{misled / len(pages):.1%}")
    for band, rows in sorted(bands.items()):
        print_row(f"confidence from {band}", f"{len(rows)} pages", *map(mean, zip(*rows, strict=True)))


def against(commit: str, pages: list[tuple[str, Record]]) -> None:
    """List each page that fell since *commit*. A mean would hide a few that fall to nothing."""
    changes, seconds = [], [0.0, 0.0]
    with release(commit) as earlier:
        for extractor in earlier, timed_text:  # Imports and models load first.
            extractor(pages[0][1])
        for corpus, page in pages:
            results = earlier(page), timed_text(page)
            then, now = (f1(corpus, page, text) for text, _ in results)
            seconds = [total + spent for total, (_, spent) in zip(seconds, results, strict=True)]
            changes.append(now - then)
            if then - now > FALL:
                print_row(corpus, page["url"], then, now)
    fell, rose = (sum(sign * each > FALL for each in changes) for sign in (-1, 1))
    print_row(f"{len(pages)} pages", f"{fell} fell", f"{rose} rose", f"{seconds[1] / seconds[0]:.2f} of the CPU time")


def conservation(pages: list[tuple[str, Record]]) -> None:
    """List the text that the network is sure of, and that is in no attribute."""
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from conservation import lost_text

    losses = [(corpus, page["url"], lost_text(page["html"], page["url"], page["model"])) for corpus, page in pages]
    for corpus, url, texts in losses:
        for text in texts:
            print_row(corpus, url, text[:60])
    print_row(f"{len(pages)} pages", f"{sum(bool(texts) for _, _, texts in losses)} lose sure text")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--suite", choices=[*SUITES, "confidence", "conservation"], default="text")
    parser.add_argument("--against", metavar="COMMIT", help="compare the shipped models, page by page")
    arguments = parser.parse_args()
    logging.disable()
    with_bodies = ((name, pages) for name, pages in corpora(arguments) if pages[0].keys() & {"text", "with"})
    of_all_pages = {"confidence": calibration, "conservation": conservation}
    if report := partial(against, arguments.against) if arguments.against else of_all_pages.get(arguments.suite):
        report([(corpus, page) for corpus, pages in with_bodies for page in pages])
    else:
        for corpus, pages in with_bodies:
            run_suite(arguments.suite, corpus, pages)
