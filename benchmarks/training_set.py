"""Write the corpora that the shipped model is trained on, with their kinds and sites as `train` takes them."""

from __future__ import annotations

import json
from pathlib import Path

from corpora import corpora, parser_for

TRAINED_ON = "wcxb", "news", "fundus", "chinese", "snippets", "manuals", "forums", "recipes", "press", "products"

if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("output", type=Path, help="a folder")
    arguments = parser.parse_args()
    arguments.corpus = arguments.corpus or TRAINED_ON
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, records in corpora(arguments):
        (arguments.output / f"{name}.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
