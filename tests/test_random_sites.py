"""A random site goes through random edits, moves and failures, and its crawls through kills and full disks."""

import errno
import os
import random
import signal
import time
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from blogs import SHELL, Crawler, canonical, listing, post, read, sitemap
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
        match self.draw.choice(["add", "edit", "copy", "move", "rename", "delete"]):
            case "edit":
                self.articles[path] = number, edits + 1
            case "copy":
                self.copies[self.new_path()] = number, self.draw.random() < 0.5
            case "move":
                self.redirects[path] = self.new_path()
                self.articles[self.redirects[path]] = self.articles.pop(path)
            case "rename":
                self.articles[self.new_path()] = self.articles.pop(path)
            case "delete" if len(self.articles) > 3:
                del self.articles[path]
                self.copies = {each: copy for each, copy in self.copies.items() if copy[0] != number}
            case _:
                self.add()

    def answer(self, request):
        time.sleep(random.random() / 50)  # The answers come in any order.
        path, paths = request.path, {number: each for each, (number, _) in self.articles.items()}
        if path in self.troubles:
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
    for name in "renew", "keep", "note_file", "forget":
        setattr(Ledger, name, watched(getattr(Ledger, name), HistoryError("database or disk is full")))


def numbers_in(crawler, out):
    """Each saved article's address and number."""
    if out == "out/":
        records = [read(path)[0] for path in (crawler.folder / out).rglob("*.md")]
    else:
        records = crawler.lines(out) if (crawler.folder / out).exists() else []
    return {each["url"].removeprefix(crawler.site.url): int(each["title"].split()[2]) for each in records}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_article_is_lost_and_in_the_end_the_output_is_that_of_a_fresh_crawl(site, tmp_path_factory, seed):
    draw = random.Random(seed)
    blog, out = Blog(site, draw), "items.jsonl" if seed % 3 == 2 else "out/"
    run, fresh = (Crawler(site, tmp_path_factory.mktemp(name)) for name in ("kept", "fresh"))
    options = *QUICK, *["--prune"] * (out == "out/")
    for _ in range(RUNS):
        before = numbers_in(run, out)
        paths = ["/blog/", "/blog/sitemap.xml", *blog.articles, *blog.copies]
        blog.troubles = {
            path: draw.choice(TROUBLES) for path in draw.sample(paths, draw.choice([0, 1, 2, len(paths) - 2]))
        }
        mishap = draw.choice([None, None, "kill", "kill", "full disk"])
        done = run.start(*options, out=out, before=mishap and partial(strike, mishap, draw.randrange(70))).wait()
        assert "Traceback" not in done.said, done.said
        after = numbers_in(run, out)
        lost = [path for path, number in before.items() if number not in (*after.values(), NOTICE)]
        assert [path for path in lost if not blog.is_withdrawn(path)] == [], done.said
        if not mishap:
            reported = [each["url"].removeprefix(site.url) for each in run.lines("report.jsonl")]
            assert (len(set(reported)), set(reported) >= set(before)) == (len(reported), True)
        for _ in range(draw.randrange(5)):
            blog.change()
    blog.troubles = {}
    for crawler in run, run, fresh:
        crawler(*options, "--force", out=out)
    assert (run.contents == fresh.contents) if out == "out/" else (run.lines() == fresh.lines())
    assert sorted(numbers_in(run, out).values()) == sorted(number for number, _ in blog.articles.values())
