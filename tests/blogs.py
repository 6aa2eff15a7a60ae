"""A small site to crawl, and ways to look at what the `crawl` command has made of it."""

import json

import pytest
import yaml
from forked import Command
from samples import LISTING, page, story

# Scrapy 2.14 calls back a tenth of a second late. A loopback site would be fetched whole by then.
UNHURRIED = "-s", "DOWNLOAD_DELAY=0.03"
SHELL = '<!doctype html><title>Coast News</title><div id="app"></div><script src="/app.js"></script>'


def post(number, title="Report", links=(), head="", paragraphs=None):
    byline = f'<p class="byline">By Ida Voss <time datetime="2026-03-{number % 28 + 1:02}">in March</time></p>'
    body = "".join(f"<p>{each}</p>" for each in paragraphs or story(number))
    return page(body, head, f"{title} number {number} from the pier", byline) + menu(links)


def part(number, count, path="/blog/walk"):
    """One page of a story."""
    onward = f'<a rel="next" href="{path}?page={number + 1}">Next</a>' * (number < count)
    body = "".join(f"<p>{each}</p>" for each in story(500 + number))
    return page(f'{body}<div class="pagination"><span>{number}</span> {onward}</div>', title="The long walk")


def add_story(site, count):
    return [
        site.add("/blog/walk" + f"?page={at}" * (at > 1), part(at, count), ETag=f'"{at}"') for at in range(1, count + 1)
    ]


def menu(links):
    return "<nav>" + "".join(f'<a href="{each}">More</a>' for each in links) + "</nav>"


def listing(links):
    return LISTING + menu(links)


def sitemap(urls):
    return f"<urlset>{''.join(f'<url><loc>{each}</loc></url>' for each in urls)}</urlset>"


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def add_posts(site, numbers, more=()):
    site.add("/blog/", listing([*(f"/blog/{each}" for each in numbers), *more]))
    return [site.add(f"/blog/{each}", post(each), ETag=f'"{each}"') for each in numbers]


@pytest.fixture
def blog(site):
    """Three posts, of which the last is linked only from the first."""
    site.routes[None] = 404, {}, b""
    add_posts(site, [0, 1], more=["/shop/1"])
    site.add("/blog/0", post(0, links=["/blog/2"]), ETag='"0"')
    site.add("/blog/2", post(2), ETag='"2"')
    site.add("/shop/1", post(9))
    return site


class Crawler:
    def __init__(self, site, folder):
        self.site, self.folder = site, folder

    def start(self, *more, at="/blog/", out="out/", **named):
        url = at if "://" in at else self.site.url + at
        return Command("maintext", "crawl", url, *more, "-o", out, "--report", "report.jsonl", cwd=self.folder, **named)

    def __call__(self, *more, status=0, **named):
        self.site.requests.clear()
        done = self.start(*more, **named).wait()
        assert (done.returncode, "Traceback" in done.said) == (status, False), done.said
        return done.said

    @property
    def files(self):
        return {path.stem: path for path in (self.folder / "out").rglob("*.md")}

    @property
    def contents(self):
        return {read(path)[0]["url"]: path.read_text("utf-8") for path in (self.folder / "out").rglob("*.md")}

    def lines(self, name="items.jsonl"):
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]

    def paths_in(self, name="items.jsonl"):
        return sorted(each["url"].removeprefix(self.site.url) for each in self.lines(name))

    def fate(self, path):
        """As in "dropped duplicate /blog/1"."""
        [row] = [each for each in self.lines("report.jsonl") if each["url"] in (path, self.site.url + path)]
        return " ".join(row[name].removeprefix(self.site.url) for name in ("fate", "reason", "of") if name in row)


@pytest.fixture
def run(blog, tmp_path):
    return Crawler(blog, tmp_path)


def read(path):
    facts, _, body = path.read_text("utf-8-sig").removeprefix("---\n").partition("\n---\n")
    return yaml.safe_load(facts), body.strip()
