"""Build small manuals with documentation generators, and label their pages by selectors, as training data.

build_manuals.toml describes each manual and names the Debian packages that must be there already. What comes from pip
or npm is installed into the manual's own folder. A manual that is built in the --work folder is only labelled again.
"""

from __future__ import annotations

import argparse
import json
import lzma
import os
import subprocess
import sys
import tempfile
import tomllib
from fnmatch import fnmatch
from pathlib import Path
from typing import Any
from urllib.parse import quote

import lxml.html
from lxml.html import HtmlElement, defs

Manual = dict[str, Any]
Row = dict[str, Any]

MOST_TEXTS, MOST_INDEXES, MOST_BYTES = 25, 3, 400_000
FEWEST_WORDS = 20
BLOCKS = (defs.block_tags - {"del", "ins"}) | {"article", "aside", "br", "details", "header", "section", "summary"}
NEVER_TEXT = "script, style, template, svg, button"


def build(manual: Manual, folder: Path) -> None:
    """Leave the manual's pages in folder/site."""
    if (folder / "built").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    path = os.pathsep.join([str(folder / "venv/bin"), str(folder / "node_modules/.bin"), os.environ["PATH"]])

    def run(*command: str) -> None:
        subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, check=True)

    if "pip" in manual:
        run(sys.executable, "-m", "venv", "venv")
        run("venv/bin/pip", "install", "--quiet", "--no-compile", *manual["pip"])
    if "npm" in manual:
        run("npm", "install", "--prefix", ".", "--no-audit", "--no-fund", "--ignore-scripts", *manual["npm"])
    run("bash", "-ec", manual["build"])
    (folder / "built").touch()


def lines_of(element: HtmlElement) -> list[str]:
    """A line for each block, and for each line of preformatted text."""

    def text_of(node: HtmlElement, in_pre: bool) -> str:
        if not isinstance(node.tag, str):
            return ""
        in_pre = in_pre or node.tag == "pre"
        newline = "\n" if in_pre else " "
        text = (node.text or "").replace("\n", newline)
        text += "".join(text_of(child, in_pre) + (child.tail or "").replace("\n", newline) for child in node)
        return f"\n{text}\n" if node.tag in BLOCKS else text

    return [" ".join(words) for line in text_of(element, False).split("\n") if (words := line.split())]


def drop(root: HtmlElement, selectors: list[str]) -> None:
    """All are matched before any is dropped, so that a selector may lean on a neighbour."""
    for element in root.cssselect(", ".join(selectors)):
        element.drop_tree()


def label(html: str, manual: Manual) -> tuple[str, str]:
    """The title and the body. Either is empty if the page has none."""
    root = lxml.html.document_fromstring(html.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    drop(root, [NEVER_TEXT, *manual["leave_out"]])
    title = ""
    for headline in root.cssselect(manual["title"])[:1]:
        title = " ".join(lines_of(headline))
        headline.drop_tree()
    return title, "\n".join(line for part in root.cssselect(manual["content"]) for line in lines_of(part))


def evenly(rows: list[Row], most: int) -> list[Row]:
    return rows if len(rows) <= most else [rows[at * len(rows) // most] for at in range(most)]


def matches(path: str, patterns: list[str]) -> bool:
    return any(fnmatch(path, pattern) for pattern in patterns)


def snapshot(name: str, manual: Manual, site: Path) -> list[Row]:
    texts, indexes = [], []
    for file in sorted(site.rglob("*.html")):
        path = file.relative_to(site).as_posix()
        if file.stat().st_size >= MOST_BYTES or matches(path, manual.get("skip", [])):
            continue
        url, html = f"https://{name}.example/{quote(path)}", file.read_text("utf-8", "replace")
        row = {"site": name, "engine": manual["engine"], "url": url, "html": html}
        if matches(path, manual.get("search", [])):
            indexes.append(row | {"kind": "other"})
        elif matches(path, manual.get("indexes", [])):
            indexes.append(row | {"kind": "listing"})
        elif matches(path, manual["pages"]):
            title, text = label(html, manual)
            if title and len(text.split()) >= FEWEST_WORDS:
                texts.append(row | {"kind": "documentation", "post": url, "text": text, "title": title, "comments": []})
    return evenly(texts, MOST_TEXTS) + evenly(indexes, MOST_INDEXES)


def main() -> None:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    manuals = {name: table["engines"].get(each["engine"], {}) | each for name, each in table["manuals"].items()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder for the snapshots, NAME.jsonl.xz")
    parser.add_argument("--work", type=Path, help="a folder to keep the builds in (default: a temporary one)")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(manuals)} (default: all)")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - set(manuals):
        parser.error(f"no such manual: {', '.join(sorted(unknown))}")

    arguments.output.mkdir(parents=True, exist_ok=True)
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names or manuals:
            folder = (arguments.work or Path(scratch)).resolve() / name
            try:
                build(manuals[name], folder)
            except (subprocess.CalledProcessError, FileNotFoundError) as error:
                failed.append(f"{name}: {error}")
                continue
            rows = snapshot(name, manuals[name], folder / "site")
            texts = sum("text" in row for row in rows)
            if not texts:
                failed.append(f"{name}: the selectors found no page with text")
                continue
            with lzma.open(arguments.output / f"{name}.jsonl.xz", "wt", encoding="utf-8") as file:
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            print(f"{name}: {texts} pages with text, {len(rows) - texts} indexes", flush=True)
    if failed:
        sys.exit("\n".join(failed))


if __name__ == "__main__":
    main()
