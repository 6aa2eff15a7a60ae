"""What the threshold of the default algorithm does to the bodies of a folder of sites, threads aside."""

from __future__ import annotations

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from corpora import model_for, print_row, snapshots

from scrapy_maintext import Options
from scrapy_maintext.article import article_of
from scrapy_maintext.labels.labelled import shingles, tokens
from scrapy_maintext.read import read_page

THRESHOLDS = 0.1, 0.3, 0.5, 0.7, 0.9
DEFAULT = 0.5

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder of snapshots")
    parser.add_argument("--folds", type=Path, help="from 'train --keep-folds': use a model that has not seen the site")
    arguments = parser.parse_args()
    results = defaultdict(list)
    for rows in snapshots(arguments.sites):
        for post in (row for row in rows if row.get("text") and row["kind"] != "forum"):
            page, wanted = read_page(post["html"], post["url"], Options()), shingles(tokens(post["text"]))
            model = model_for(post["url"], arguments.folds)
            texts = {each: article_of(page, Options(threshold=each, model=model)).text for each in THRESHOLDS}
            for threshold, text in texts.items():
                found = shingles(tokens(text))
                common = (found & wanted).total()
                precision = common / found.total() if found else 1
                results[threshold].append((precision, common / (wanted.total() or 1), text != texts[DEFAULT]))
    for threshold, rows in results.items():
        precision, recall, changed = map(mean, zip(*rows, strict=True))
        print_row(str(threshold), f"{len(rows)} pages", precision, recall, f"{changed:.0%} differ from the default")
