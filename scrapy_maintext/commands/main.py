"""The subcommands' arguments, and how their errors reach the user."""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
from collections.abc import Callable
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from .. import __version__
from ..errors import MainTextError
from ..garbage import collect_less_often
from ..options import STATED_FIELDS
from .terminal import INTERRUPTED, report, show

if TYPE_CHECKING:
    from scrapy.settings import Settings

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([^\0-\x1f\x7f]*)", re.ASCII)
_EXTRAS = {
    "autograd": "train",
    "scipy": "train",
    "tldextract": "train",
    "warcio": "warc",
    "flask": "workbench",
    "werkzeug": "workbench",
    "waitress": "workbench",
}


def main(arguments: list[str], settings: Settings, tell: Callable[[int, str], None] = show) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    collect_less_often()
    try:
        parsed = _parser().parse_args(arguments or ["--help"], argparse.Namespace(tell=tell))
        return int(import_module(f"{__package__}.{parsed.command}").run(parsed, settings))
    except MainTextError as error:
        report(error)
    except BrokenPipeError:  # As in `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        report(f"{error.filename}: {error.strerror}" if error.filename else error)
    except ModuleNotFoundError as error:
        if (library := str(error.name).partition(".")[0]) not in _EXTRAS:
            raise
        report(f'{library} is missing; install the extra from a clone: pip install ".[{_EXTRAS[library]}]"')
    except KeyboardInterrupt:
        return INTERRUPTED
    return 1


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        report(message)
        raise SystemExit(2)


def _count(text: str) -> int:
    if not text.isdigit():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date like 2026-03-31") from None


def _header(text: str) -> tuple[str, str]:
    if not (found := _HEADER.fullmatch(text.strip())):  # It may be a secret, so it is not repeated.
        raise argparse.ArgumentTypeError("a header is one line, written like 'Name: value'")
    return found[1], found[2]


def _field_and_value(text: str) -> tuple[str, str]:
    field, _, value = (part.strip() for part in text.partition("="))
    if field.lower() not in STATED_FIELDS or not value:
        raise argparse.ArgumentTypeError(f"write it like 'title=The right one', with one of {', '.join(STATED_FIELDS)}")
    if field.lower() == "published":
        _day(value[:10])
    return field.lower(), value


def _parser() -> argparse.ArgumentParser:
    epilog = "Scrapy's own options work too, such as -s NAME=VALUE."
    parser = _Parser(prog="scrapy maintext", epilog=epilog)
    parser.add_argument("--version", action="version", version=f"scrapy-maintext {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, *, reads_pages: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, epilog=epilog)
        if reads_pages:
            added.add_argument("--url", help="the address of a page from a file or standard input")
            added.add_argument("-a", "--algorithm")
            added.add_argument("-t", "--threshold", help="from 0 to 1; higher keeps less")
            added.add_argument("--select", action="append", metavar="SELECTOR", help="where the body is")
            added.add_argument("--include", action="append", metavar="SELECTOR", help="what to add to the body")
            added.add_argument("--remove", action="append", metavar="SELECTOR", help="what to leave out")
            for field, name in {
                "title": "title stands",
                "authors": "authors stand",
                "published": "date stands",
                "tags": "tags stand",
            }.items():
                added.add_argument(f"--{field}-from", action="append", metavar="SELECTOR", help=f"where the {name}")
            added.add_argument("--date-order", metavar="ORDER", help="of dates in numbers: DMY, MDY or YMD")
            added.add_argument("--treat-as", metavar="KIND", help="the pages' kind, such as article or forum")
            added.add_argument("--encoding", help="the pages' encoding, whatever they say")
            added.add_argument("--model", metavar="FILE", help="a model from 'train'")
        return added

    crawl = command("crawl", "save a site's articles, as a folder of Markdown files or as a feed")
    crawl.add_argument("urls", nargs="*", metavar="URL", help="a page to start at, a sitemap, a feed or an llms.txt")
    crawl.add_argument("-i", "--input", action="append", default=[], metavar="FILE", help="more such, one a line")
    crawl.add_argument("-o", "--output", required=True, metavar="OUT", help="FOLDER/, a file such as a.jsonl, or -")
    crawl.add_argument(
        "-H",
        "--header",
        action="append",
        type=_header,
        default=[],
        metavar="'NAME: VALUE'",
        help="for these sites alone",
    )
    crawl.add_argument("--allow", action="append", default=[], metavar="REGEX", help="keep only such addresses")
    crawl.add_argument("--deny", action="append", default=[], metavar="REGEX", help="never fetch such addresses")
    crawl.add_argument("--limit", type=_count, metavar="N", help="stop after N articles")
    crawl.add_argument("--since", type=_day, metavar="DATE", help="skip what was published before DATE")
    crawl.add_argument("--render", action="store_true", help="fetch pages that scripts build again, in a browser")
    crawl.add_argument("--images", action="store_true", help="save the articles' pictures in the folder")
    crawl.add_argument("--absolute-links", action="store_true", help="let links lead to the site, and not to files")
    crawl.add_argument("--prune", action="store_true", help="delete the files of articles that are gone")
    crawl.add_argument(
        "--accept", action="append", default=[], metavar="ADDRESS", help="take what held pages at or under it show now"
    )
    crawl.add_argument("--force", action="store_true", help="accept every held page, and overwrite edited files")
    crawl.add_argument("--report", type=Path, metavar="FILE", help="write each address's fate, as JSON Lines")

    extract = command(
        "extract", "print the articles of files, folders, feeds, archives, standard input or URLs", reads_pages=True
    )
    extract.add_argument("sources", nargs="*", default=["-"], metavar="SOURCE")
    extract.add_argument(
        "-f",
        "--format",
        type=str.lower,
        choices=["text", "markdown", "html", "jsonl", "json"],
        help="default: by the output's suffix, or text",
    )
    extract.add_argument("-o", "--output", metavar="OUT", help="a file, or FOLDER/ for a Markdown file a page")
    extract.add_argument(
        "-j", "--jobs", type=_count, metavar="N", help="processes; default: every core, if there are many pages"
    )

    explain = command(
        "explain", "show a page's blocks and the candidates for its fields, with scores and selectors", reads_pages=True
    )
    explain.add_argument("source", help="a file, a URL or -")
    explain.add_argument(
        "--find",
        action="append",
        type=_field_and_value,
        default=[],
        metavar="FIELD=VALUE",
        help="give the selectors of the right title, authors, published or tags",
    )
    explain.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the score along the page")

    compare = command("compare", "run every algorithm on a page or on labelled pages", reads_pages=True)
    compare.add_argument("source", help="a page, labelled JSON Lines or a samples file")

    tune = command("tune", "suggest MAINTEXT_DOMAINS from labelled pages")
    tune.add_argument("file", type=Path, help="labelled JSON Lines or a samples file")
    tune.add_argument("--json", action="store_true", help="print only the value, as JSON")

    train = command("train", "train a model for the learned algorithm")
    train.add_argument("files", nargs="+", type=Path, metavar="FILE", help="labelled JSON Lines or samples files")
    train.add_argument("-o", "--output", type=Path, default=Path("maintext-model.npz"), metavar="FILE")
    train.add_argument(
        "--scratch",
        action="store_true",
        help="start from nothing, not from the shipped model; needs thousands of pages",
    )
    train.add_argument("--kinds-only", action="store_true", help="keep the shipped network, and learn only page kinds")
    train.add_argument("--epochs", type=_count, metavar="N", help="passes over the pages")
    train.add_argument(
        "--folds", type=_count, default=5, metavar="N", help="of cross-validation by site; 0 skips it (default: 5)"
    )
    train.add_argument("--keep-folds", type=Path, metavar="FOLDER", help="save each fold's model, for benchmarks")
    train.add_argument("--seed", type=_count, default=0, metavar="N")

    serve = command("serve", "open the workbench on a samples file")
    serve.add_argument("file", nargs="?", type=Path, help="default: MAINTEXT_SAMPLES")
    serve.add_argument("--port", type=_count, default=8765, help="0 picks a free one (default: 8765)")
    return parser
