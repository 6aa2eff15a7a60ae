"""Print a line for each item of a feed: python summary.py articles.jsonl"""

import json
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

table = Table("kind", "conf.", "lang.", "published", "chars", "voices", "headline", box=None)
with Path(sys.argv[1]).open(encoding="utf-8") as feed:
    items = sorted(map(json.loads, feed), key=lambda item: -item["confidence"])
for item in items:
    facts = f"{item['confidence']:.2f}", item["language"], (item["published"] or "")[:10], f"{len(item['text']):,}"
    voices = ", ".join(f"{len(item[name])} {name}" for name in ("posts", "comments") if item[name])
    cells = item["kind"], *facts, voices, item["headline"]
    table.add_row(*(Text(cell or "", no_wrap=True, overflow="ellipsis") for cell in cells))
Console().print(table, Text(f"\n{len(items)} items in {sys.argv[1]}"))
