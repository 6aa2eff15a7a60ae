"""Which sites the report flags: of those where a labelled field is wrong on five pages, and of those with no fault."""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from corpora import Record, model_for, print_row, snapshots

from scrapy_maintext import Options
from scrapy_maintext.crawl.job import run_job
from scrapy_maintext.filters import why_unwanted
from scrapy_maintext.options import TO_READ
from scrapy_maintext.read import Input
from scrapy_maintext.report import Report
from scrapy_maintext.settings import DEFAULT_FIELDS
from scrapy_maintext.training.fields import agrees

LABELS = {"title": "title", "authors": "authors", "published": "date"}
LEAST_WRONG = 5


def judged(posts: list[Record], folds: Path | None) -> tuple[Counter[str], list[str]]:
    """The errors in each field, and the report's findings."""
    report, errors = Report(), Counter()
    for post in posts:
        options = Options(kinds=TO_READ, model=model_for(post["url"], folds))
        extraction = run_job(Input(post["html"], post["url"]), options, (*DEFAULT_FIELDS, "kind"))
        values = extraction.values
        report.note(post["url"], values, extraction.notes, why_unwanted(values, options))
        errors.update(
            name for name, key in LABELS.items() if post.get(key) and not agrees(name, values[name], post[key])
        )
    return errors, [line for site in report.worst() for line in site.finding_lines()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder of snapshots")
    parser.add_argument("--folds", type=Path, help="from 'train --keep-folds': use a model that has not seen the site")
    parser.add_argument("--lines", action="store_true", help="print the findings too")
    arguments = parser.parse_args()
    sites, flagged = Counter(), Counter()
    for rows in snapshots(arguments.sites):
        errors, lines = judged([row for row in rows if "text" in row], arguments.folds)
        most = max(errors.values(), default=0)
        group = (
            f"wrong on {LEAST_WRONG} pages or more" if most >= LEAST_WRONG else "a few faults" if most else "no fault"
        )
        sites[group] += 1
        flagged[group] += bool(lines)
        if arguments.lines:
            print(f"{rows[0]['site']}, {group}", *lines, sep="\n    ")
    for group, count in sites.items():
        print_row(group, f"{count} sites", f"{flagged[group]} flagged", f"{flagged[group] / count:.0%}")
