"""What the benchmarks share: labelled corpora, their scoring rule, and the model for each page."""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import psutil

from scrapy_maintext.labels.labelled import labelled_page, overlap_scores
from scrapy_maintext.labels.records import read_records
from scrapy_maintext.training.examples import fold_of, owner_of

Record = dict[str, Any]

_OUR_KINDS = {"collection": "listing", "service": "other"}
_KIND_OF_CORPUS = dict.fromkeys(("news", "fundus", "press", "daniel", "blogs"), "article") | {"products": "product"}
_PATHS = "{}", "en/{}", "docs/{}", "a/b/{}.html", "guide/{}", "{}.html", "wiki/{}", "2.1/reference/{}"


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder of NAME.jsonl or NAME.jsonl.xz files")
    parser.add_argument("-c", "--corpus", action="append", help="default: all in the folder")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth page")
    parser.add_argument("--folds", type=Path, help="from 'train --keep-folds': use a model that has not seen the site")
    return parser


def corpora(arguments: argparse.Namespace) -> Iterator[tuple[str, list[Record]]]:
    for path in sorted(arguments.data.glob("*.jsonl*")):
        name = path.name.partition(".")[0]
        if name in (arguments.corpus or [name]):
            records = [prepared(name, record) for _, record in read_records(path)][:: arguments.every]
            for record in records:
                record["model"] = model_for(record["url"], arguments.folds)
            yield name, records


def model_for(url: str, folds: Path | None) -> str | None:
    """The one that saw nothing of its site."""
    count = _count_in(folds) if folds else 0
    return str(folds / f"fold-{fold_of(owner_of(url), count)}-of-{count}.npz") if count else None


@cache
def _count_in(folds: Path) -> int:
    return len(list(folds.glob("fold-*.npz")))


def snapshots(folder: Path) -> Iterator[list[Record]]:
    """The rows of each whole site."""
    return ([row for _, row in read_records(path)] for path in sorted(folder.glob("*.jsonl*")))


def prepared(corpus: str, record: Record) -> Record:
    """*record* with its kind in our words. A manual's site is its generator, so that none is on both sides."""
    if corpus == "manuals":
        generator = record["kind"].partition("-")[0].removesuffix("tor")  # Asciidoctor is as AsciiDoc.
        # Their paths are made up. With a path of any sort, the model cannot lean on it.
        path = Random(record["id"]).choice(_PATHS).format(record["url"].rpartition("/")[2].partition(".")[0])
        return record | {
            "kind": "documentation",
            "site": record["url"].split("/")[2],
            "url": f"https://{generator}.example/{path}",
        }
    return record | {"kind": _KIND_OF_CORPUS.get(corpus) or _OUR_KINDS.get(record.get("kind"), record.get("kind"))}


def scores(corpus: str, record: Record, text: str) -> tuple[float, float]:
    """F1 and recall."""
    if corpus == "wcxb":  # That benchmark's own rule compares bags of words.
        return overlap_scores(*(Counter(re.findall(r"\w+", each.lower())) for each in (text, record["text"])))
    return labelled_page(record).scores(text)


def f1(corpus: str, record: Record, text: str) -> float:
    return scores(corpus, record, text)[0]


def megabytes(pid: int) -> int:
    """The resident memory of a process and its children."""
    resident, process = 0, psutil.Process(pid)
    for each in process, *process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            resident += each.memory_info().rss
    return resident >> 20


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
