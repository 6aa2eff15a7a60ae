"""What the benchmarks share: labelled corpora, their scoring rule, and the model for each page."""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrapy_maintext.labels.labelled import labelled_page, overlap_f1, read_records
from scrapy_maintext.training.examples import fold_of, owner_of

Record = dict[str, Any]


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder of NAME.jsonl or NAME.jsonl.xz files")
    parser.add_argument("-c", "--corpus", action="append", help="default: all in the folder")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth page")
    parser.add_argument("--folds", type=Path, help="from 'train --keep-folds': use a model that has not seen the site")
    return parser


def corpora(arguments: argparse.Namespace) -> Iterator[tuple[str, list[Record]]]:
    folds = sorted(arguments.folds.glob("fold-*.npz")) if arguments.folds else []
    for path in sorted(arguments.data.glob("*.jsonl*")):
        name = path.name.partition(".")[0]
        if name in (arguments.corpus or [name]):
            records = [record for _, record in read_records(path)][:: arguments.every]
            for record in records:
                fold = fold_of(owner_of(record["url"]), len(folds)) if folds else None
                record["model"] = None if fold is None else str(arguments.folds / f"fold-{fold}-of-{len(folds)}.npz")
            yield name, records


def f1(corpus: str, record: Record, text: str) -> float:
    if corpus == "wcxb":  # That benchmark's own rule compares bags of words.
        return overlap_f1(*(Counter(re.findall(r"\w+", each.lower())) for each in (text, record["text"])))
    return labelled_page(record).f1(text)


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
