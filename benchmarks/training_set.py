"""Write what the shipped model is trained on: bodies/ for the network, and kinds/ for the model of kinds."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from corpora import Record, corpora, parser_for, snapshots

from scrapy_maintext.labels.labelled import MOSTLY, LabelledPage, align
from scrapy_maintext.options import Options
from scrapy_maintext.read import read_page

WITH_BODIES = "wcxb", "news", "fundus", "chinese", "snippets", "manuals", "forums", "recipes", "press", "products"
# What is known of the pages that have no kind of ours.
TEXTS, INDEXES = ["article", "documentation"], ["listing", "other"]
POSSIBLE_KINDS = {"snippets": TEXTS, "dates": TEXTS, "paging": ["listing", "forum"], "fronts": INDEXES}
MAIL_ARCHIVERS = "pipermail", "hypermail"
INDEXES_APART = 6  # Of a real site's pages with no body, the network needs only a few to guess their kind.


def with_kind(corpus: str, record: Record) -> Record:
    return record | {"kind": POSSIBLE_KINDS[corpus]} if record["kind"] in ("page", "front") else record


def with_mail_as_threads(site: list[Record]) -> list[Record]:
    """The snapshots call a message of a mailing list an article."""
    return [row | {"kind": "forum"} if row["engine"] in MAIL_ARCHIVERS and "text" in row else row for row in site]


def with_bodies(site: list[Record]) -> Iterator[Record]:
    """The pages that have a kind. The body of a thread's page is those of its messages that it shows."""
    threads = {row["post"]: row for row in site if row.get("kind") == "forum" and "text" in row}
    for row in site:
        if "kind" in row and (thread := threads.get(row.get("post"))):
            shown = [block.text for block in read_page(row["html"], row["url"], Options()).blocks]
            messages = (each["text"] for each in (thread, *thread["comments"]))
            found = [each for each in messages if align(shown, LabelledPage("", "", each)).coverage > MOSTLY]
            yield row | {"text": "\n".join(found), "posts": found} if found else row
        elif "kind" in row:
            yield row


def write(path: Path, records: Iterable[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(each)}\n" for each in records))


def write_sites(folder: Path, output: Path, name: str) -> None:
    rows = [row for site in snapshots(folder) for row in with_bodies(with_mail_as_threads(site))]
    write(output / "kinds" / name, rows)
    indexes = [row for row in rows if "post" not in row][::INDEXES_APART]
    write(output / "bodies" / name, [row for row in rows if "text" in row] + indexes)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("sites", type=Path, help="a folder of snapshots of made sites")
    parser.add_argument("real", type=Path, help="a folder of snapshots of real sites")
    parser.add_argument("built", type=Path, help="a folder of the manuals from build_manuals.py")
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
    write_sites(arguments.real, arguments.output, "real.jsonl")
    write_sites(arguments.built, arguments.output, "built.jsonl")
