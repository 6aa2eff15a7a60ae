"""A random site goes through random edits, moves and failures, and its crawls through kills and full disks."""

import errno
import json
import os
import random
import signal
import time
from functools import partial
from itertools import count
from pathlib import Path

import pytest
import yaml
from blogs import SHELL, Crawler, canonical, listing, post, sitemap
from conftest import HTML
from samples import story

from scrapy_maintext.history.database import HistoryError
from scrapy_maintext.sites.ledger import Ledger

SEEDS = range(int(os.environ.get("RANDOM_SITES", 6)))
RUNS = 6
NOTICE = 999  # At a new address it may pass for an article.
TROUBLES = [
    (503, {}, b""),
    (403, HTML, b"No"),
    (200, HTML, SHELL.encode()),
    (
        200,
        HTML,
        post(
            NOTICE, paragraphs=["Please log in to read the rest of this report from the pier, or subscribe."]
        ).encode(),
    ),
    (302, {"Location": "/blog/"}, b""),
    (404, {}, b""),
]
QUICK = "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=8", "-s", "RETRY_ENABLED=0"


class Blog:
    def __init__(self, site, draw):
        self.site, self.draw, self.numbers = site, draw, count()
        self.articles = {}  # By path, each one's number and how often it was edited.
        self.copies, self.redirects, self.troubles = {}, {}, {}
        self.has_said_gone = set()
        site.routes[None] = self.answer
        for _ in range(8):
            self.add()

    def new_path(self):
        return f"/blog/{self.draw.choice(['a', 'notes/b', 'category/c'])}{next(self.numbers)}"

    def add(self):
        self.articles[self.new_path()] = next(self.numbers), 0

    def change(self):
        path = self.draw.choice(list(self.articles))
        number, edits = self.articles[path]
        match self.draw.choice(["add", "edit", "copy", "move", "rename", "delete", "shift"]):
            case "edit":
                self.articles[path] = number, edits + 1
            case "copy":
                self.copies[self.new_path()] = number, self.draw.random() < 0.5
            case "move":
                self.redirects[path] = self.new_path()
                self.articles[self.redirects[path]] = self.articles.pop(path)
            case "rename":
                self.articles[self.new_path()] = self.articles.pop(path)
            case "shift":  # A new article comes first, and each moves to the next address.
                paths = [*self.articles, self.new_path()]
                self.articles = dict(zip(paths, [(next(self.numbers), 0), *self.articles.values()], strict=True))
            case "delete" if len(self.articles) > 3:
                del self.articles[path]
                self.copies = {each: copy for each, copy in self.copies.items() if copy[0] != number}
            case _:
                self.add()

    def answer(self, request):
        time.sleep(random.random() / 50)  # The answers come in any order.
        path, paths = request.path, {number: each for each, (number, _) in self.articles.items()}
        if self.troubles.get(path) == "notice":
            paragraphs = [*story(NOTICE), f"If you write to us, please quote the reference {random.random()}"]
            return 200, HTML, post(NOTICE, paragraphs=paragraphs).encode()
        if path in self.troubles:
            if self.troubles[path][0] == 404:
                self.has_said_gone.add(path)
            return self.troubles[path]
        if path == "/blog/":
            return 200, HTML, listing([*list(self.articles)[::2], *self.copies]).encode()
        if path == "/blog/sitemap.xml":
            return 200, {}, sitemap(self.site.url + each for each in list(self.articles)[1::2]).encode()
        if path in self.redirects:
            return 301, {"Location": self.redirects[path]}, b""
        number, is_named = self.copies.get(path) or (self.articles.get(path, [None])[0], False)
        if number is None:
            self.has_said_gone.add(path)
            return 404, {}, b""
        paragraphs = story(number) + [story(1000 + at)[0] for at in range(self.articles[paths[number]][1])]
        html = post(number, head=canonical(paths[number]) * is_named, paragraphs=paragraphs)
        return 200, HTML | {"ETag": f'"{hash(html)}"'} if number % 2 else HTML, html.encode()

    def is_withdrawn(self, path):
        return self.is_withdrawn(self.redirects[path]) if path in self.redirects else path in self.has_said_gone


def strike(mishap, at):
    """Just before or after the command has, for the *at*-th time, written to its ledger or put a file in place."""
    steps = count()

    def step(error):
        if next(steps) >= at:
            if mishap == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise error

    def watched(method, error):
        def call(*arguments):
            step(error)
            result = method(*arguments)
            step(error)
            return result

        return call

    Path.replace = watched(Path.replace, OSError(errno.ENOSPC, "No space left on device"))
    for name in "renew", "keep", "note_file", "withdraw", "forget":
        setattr(Ledger, name, watched(getattr(Ledger, name), HistoryError("database or disk is full")))


def records_in(crawler, out):
    """Each with its text, as the user has it."""
    if out == "out/":
        return [facts | {"whole": text} for text in crawler.contents.values() for facts in [facts_in(text)]]
    lines = (crawler.folder / out).read_text("utf-8").splitlines() if (crawler.folder / out).exists() else []
    return [json.loads(line) | {"whole": line} for line in lines]


def facts_in(text):
    return yaml.safe_load(text.split("---\n")[1])


def number_in(record):
    return int(record["title"].split()[2])


def trouble(blog, draw):
    paths = ["/blog/", "/blog/sitemap.xml", *blog.articles, *blog.copies]
    kinds = draw.choice([[*TROUBLES, "notice"], ["notice"]])
    blog.troubles = {path: draw.choice(kinds) for path in draw.sample(paths, draw.choice([0, 1, 2, len(paths) - 2]))}


def change(blog, draw):
    """Whether pages have shifted."""
    before = dict(blog.articles)
    for _ in range(draw.randrange(5)):
        blog.change()
    return any(path in before and before[path][0] != number for path, (number, _) in blog.articles.items())


def reported(run, *fates):
    return {row["url"] for row in run.lines("report.jsonl") if row["fate"] in fates}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_version_is_lost_and_in_the_end_the_output_is_that_of_a_fresh_crawl(site, tmp_path_factory, seed):
    draw = random.Random(seed)
    blog, out = Blog(site, draw), "items.jsonl" if seed % 3 == 2 else "out/"
    run, fresh = (Crawler(site, tmp_path_factory.mktemp(name)) for name in ("kept", "fresh"))
    options, has_shifted, was_cut = (*QUICK, *["--prune"] * (out == "out/")), False, False
    for _ in range(RUNS):
        before = records_in(run, out)
        trouble(blog, draw)
        mishap = draw.choice([None, None, "kill", "kill", "full disk"])
        done = run.start(*options, out=out, before=mishap and partial(strike, mishap, draw.randrange(70))).wait()
        assert "Traceback" not in done.said, done.said
        after = records_in(run, out)
        saved = [path.read_text("utf-8") for path in run.folder.rglob("*.bak")]
        everything = "\n".join([*saved, *(record["whole"] for record in after)])
        assert [record["url"] for record in before if record["whole"] not in everything] == [], done.said

        # A lone notice of an article's length may pass for its new text, and a shift may replace it too.
        paths = {record["url"].removeprefix(site.url): number_in(record) for record in before}
        lost = [path for path, number in paths.items() if number not in (*map(number_in, after), NOTICE)]
        is_explained = has_shifted or list(blog.troubles.values()).count("notice") or was_cut
        assert is_explained or all(map(blog.is_withdrawn, lost)), done.said
        if not mishap and after:
            then, now = ({record["url"]: record["whole"] for record in records} for records in (before, after))
            written = {url for url in now if now[url] != then.get(url)}
            assert reported(run, "new", "changed") == written or was_cut, done.said
            assert reported(run, "same", "held") & then.keys() <= now.keys() or was_cut
        was_cut = bool(mishap)
        has_shifted |= change(blog, draw)
    blog.troubles = {}
    for crawler in run, run, fresh:
        crawler(*options, "--force", out=out)
    assert sorted(each["whole"] for each in records_in(run, out)) == sorted(
        each["whole"] for each in records_in(fresh, out)
    )
    assert sorted(map(number_in, records_in(run, out))) == sorted(number for number, _ in blog.articles.values())


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_stream_gives_what_its_report_says_and_its_reader_ends_with_each_article(site, tmp_path, seed):
    draw, index = random.Random(seed), {}
    blog, run = Blog(site, draw), Crawler(site, tmp_path)
    for at in range(RUNS + 2):
        is_last = at >= RUNS
        blog.troubles = {}
        if not is_last:
            change(blog, draw)
            trouble(blog, draw)
        said = run.start(*QUICK, "-s", "MAINTEXT_HISTORY=history", *["--force"] * is_last, out="-").wait().said
        given = [json.loads(line) for line in said.splitlines() if line.startswith("{")]
        assert sorted(record["url"] for record in given) == sorted(reported(run, "new", "changed")), said
        index = {url: number for url, number in index.items() if url not in reported(run, "gone")}
        index |= {record["url"]: number_in(record) for record in given}
    assert sorted(index.values()) == sorted(number for number, _ in blog.articles.values())
