"""Write what the shipped model is trained on: bodies/ for the network, and kinds/ for the model of kinds."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from corpora import Record, corpora, parser_for, snapshots

WITH_BODIES = "wcxb", "news", "fundus", "chinese", "snippets", "manuals", "forums", "recipes", "press", "products"
# What is known of the pages that have no kind of ours.
TEXTS, INDEXES = ["article", "documentation"], ["listing", "other"]
POSSIBLE_KINDS = {"snippets": TEXTS, "dates": TEXTS, "paging": ["listing", "forum"], "fronts": INDEXES}


def with_kind(corpus: str, record: Record) -> Record:
    return record | {"kind": POSSIBLE_KINDS[corpus]} if record["kind"] in ("page", "front") else record


def write(path: Path, records: Iterable[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(each)}\n" for each in records))


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("sites", type=Path, help="a folder of snapshots of made sites")
    parser.add_argument("real", type=Path, help="a folder of snapshots of real sites")
    parser.add_argument("output", type=Path, help="a folder")
    arguments = parser.parse_args()
    arguments.corpus = arguments.corpus or {*WITH_BODIES, *POSSIBLE_KINDS}
    for name, records in corpora(arguments):
        if name in WITH_BODIES:
            write(arguments.output / f"bodies/{name}.jsonl", records)
        write(arguments.output / f"kinds/{name}.jsonl", (with_kind(name, each) for each in records))
    # The same texts recur on all these sites, so they go in with their kinds alone.
    rows = (row for site in snapshots(arguments.sites) for row in site if "kind" in row)
    write(arguments.output / "kinds/sites.jsonl", ({key: row[key] for key in ("url", "html", "kind")} for row in rows))
    # A manual's text goes along, since stubs are composed in its frame.
    rows = (row for site in snapshots(arguments.real) for row in site if "kind" in row)
    rows = (row if row["kind"] == "documentation" else row | {"text": None} for row in rows)
    write(arguments.output / "kinds/real.jsonl", rows)
