"""What site memory and tuning gain on sites with ten or more pages."""

from __future__ import annotations

import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import mean

from corpora import Record, corpora, f1, model_for, parser_for, print_row, scores, snapshots
from training_set import with_bodies

from scrapy_maintext import Article, Options, extract
from scrapy_maintext.algorithms import Verdict
from scrapy_maintext.crawl.job import run_job
from scrapy_maintext.crawl.site_memory import SiteMemory
from scrapy_maintext.labels.labelled import LabelledPage, align, labelled_page
from scrapy_maintext.page.urls import site_of
from scrapy_maintext.read import Input, read_page
from scrapy_maintext.settings import SiteOptions
from scrapy_maintext.tuning.tune import tune

LEAST_PAGES, TUNED_ON, SAMPLES = 10, 3, 17
HARMFUL = 0.1


def texts(pages: list[Record], options: Options, memory: SiteMemory | None = None) -> list[str]:
    found = []
    for page in pages:
        extraction = run_job(Input(page["html"], page["url"]), options, (), memory and memory.template("site"))
        if memory and extraction.observation:
            memory.learn("site", extraction.observation)
        found.append(extraction.values["text"])
    return found


def best_possible(record: Record) -> str:
    """The body that a perfect choice of blocks would give."""
    page = read_page(record["html"], record["url"], Options())
    shares = align([block.text for block in page.blocks], labelled_page(record)).share
    return Article(page, Verdict.cut(shares, 0.51), Options()).text


def posts_in(arguments: Namespace) -> Iterator[Record]:
    """Each post's own page. A thread's body is the messages that its page shows."""
    for site in snapshots(arguments.sites):
        labelled = {row["url"] for row in site if "text" in row}
        for row in with_bodies(site):
            if row["url"] in labelled:
                yield row | {"model": model_for(row["url"], arguments.folds)}


def measure(corpus: str, sites: list[list[Record]], algorithm: str) -> None:
    results: dict[str, list[tuple[float, float]]] = defaultdict(list)
    slowest, losses = 0.0, []

    def note(name: str, pages: list[Record], before: list[str], after: list[str]) -> None:
        results[name] += [
            (f1(corpus, page, old), f1(corpus, page, new)) for page, old, new in zip(pages, before, after, strict=True)
        ]

    for pages in sites:
        options = Options(algorithm, model=pages[0]["model"])
        plain = texts(pages, options)
        note("site memory, from cold", pages, plain, texts(pages, options, SiteMemory(100_000)))
        note("perfect choice of blocks", pages, plain, [best_possible(page) for page in pages])
        ranked = sorted(pages, key=lambda page: extract(page["html"], page["url"], **vars(options)).confidence)
        start, others = time.process_time(), ranked[TUNED_ON:]
        samples = [LabelledPage(page["url"], page["html"]) for page in others[:SAMPLES]]
        labels = [replace(labelled_page(page), fields={}, kinds=()) for page in ranked[:TUNED_ON]]
        suggestion = tune([*labels, *samples], SiteOptions(options, {}))
        suggested = options.updated(suggestion.changes.get(suggestion.key, {}))
        slowest = max(slowest, time.process_time() - start)
        plain_of = dict(zip(map(id, pages), plain, strict=True))
        before, after = [plain_of[id(page)] for page in others], texts(others, suggested)
        note("tuned, on the other pages", others, before, after)
        for page, old, new in zip(others, before, after, strict=True):
            losses.append(scores(corpus, page, old)[1] - scores(corpus, page, new)[1])
    for name, pairs in results.items():
        before, after = map(mean, zip(*pairs, strict=True))
        counted = f"{len(sites)} sites, {len(pairs)} pages"
        print_row(
            corpus, algorithm, name, counted, before, after, f"error cut by {(after - before) / (1 - before):.0%}"
        )
    cut = sum(each > HARMFUL for each in losses)
    print(f"Tuning cost {cut} pages over {HARMFUL} of their recall, and at most {max(losses):.2f}.")
    print(f"The slowest tuning took {slowest:.1f} s.")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--algorithm", default="learned")
    parser.add_argument("--sites", type=Path, help="a folder of snapshots of whole sites, to measure as well")
    arguments = parser.parse_args()
    found = chain(corpora(arguments), [("sites", list(posts_in(arguments)))] if arguments.sites else [])
    for corpus, records in found:
        by_site = defaultdict(list)
        for record in records:
            by_site[record.get("site") or site_of(record["url"])].append(record)
        if large := [pages for pages in by_site.values() if len(pages) >= LEAST_PAGES]:
            measure(corpus, large, arguments.algorithm)
