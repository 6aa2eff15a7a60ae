"""What site memory and tuning gain on sites with ten or more pages."""

from __future__ import annotations

import time
from collections import defaultdict
from statistics import mean

from corpora import Record, corpora, f1, parser_for, print_row, scores

from scrapy_maintext import Options
from scrapy_maintext.algorithms import Verdict
from scrapy_maintext.body.cleanup import body_of
from scrapy_maintext.crawl.job import run_job
from scrapy_maintext.crawl.site_memory import SiteMemory
from scrapy_maintext.labels.labelled import LabelledPage, align, labelled_page
from scrapy_maintext.page.read import Input, read_page
from scrapy_maintext.page.urls import site_of
from scrapy_maintext.render.text import text_of
from scrapy_maintext.settings import SiteOptions
from scrapy_maintext.tuning.tune import tune

LEAST_PAGES, TUNED_ON = 10, 3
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
    return text_of(
        page,
        body_of(page, Verdict.cut(align([block.text for block in page.blocks], labelled_page(record)).share, 0.51)),
    )


def measure(corpus: str, sites: list[list[Record]], algorithm: str, samples: int) -> None:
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
        start = time.process_time()
        labelled, others = [labelled_page(page) for page in pages[:TUNED_ON]], pages[TUNED_ON:]
        unlabelled = [LabelledPage(page["url"], page["html"]) for page in others[:samples]]
        tuned = texts(others, tune(labelled, SiteOptions(options, {}), unlabelled).options or options)
        slowest = max(slowest, time.process_time() - start)
        note("tuned, on the other pages", others, plain[TUNED_ON:], tuned)
        for page, old, new in zip(others, plain[TUNED_ON:], tuned, strict=True):
            losses.append(scores(corpus, page, old)[1] - scores(corpus, page, new)[1])
        note("perfect choice of blocks", pages, plain, [best_possible(page) for page in pages])
    for name, pairs in results.items():
        before, after = map(mean, zip(*pairs, strict=True))
        print_row(
            corpus,
            algorithm,
            name,
            f"{len(sites)} sites, {len(pairs)} pages",
            before,
            after,
            f"error cut by {(after - before) / (1 - before):.0%}",
        )
    cut = sum(each > HARMFUL for each in losses)
    print(f"Tuning cost {cut} pages over {HARMFUL} of their recall, and at most {max(losses):.2f}.")
    print(f"The slowest tuning took {slowest:.1f} s.")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--algorithm", default="learned")
    parser.add_argument("--samples", type=int, default=17, help="how many other pages tuning may see, unlabelled")
    arguments = parser.parse_args()
    for corpus, records in corpora(arguments):
        by_site = defaultdict(list)
        for record in records:
            by_site[record.get("site") or site_of(record["url"])].append(record)
        if large := [pages for pages in by_site.values() if len(pages) >= LEAST_PAGES]:
            measure(corpus, large, arguments.algorithm, arguments.samples)
