"""The CPU time of each way in, beside a peer that does the same job on the same pages.

Each command runs in a process of its own, with no workers, and its start-up counts. The best of a few runs is taken.
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from archive import write_warc
from corpora import corpora, parser_for, print_row

PAGES, RUNS = 400, 2
LEAST_DONE = 0.9  # The share of the pages that a command must have given for its time to count.

PROGRAMS = Path(sys.executable).parent
OURS = [str(PROGRAMS / "scrapy"), "maintext"]
NO_WORKERS = ["-s", "MAINTEXT_WORKERS=0"]
PEER = [str(PROGRAMS / "trafilatura"), "--with-metadata", "--config-file", "peer.cfg", "--parallel", "1"]
AS_MARKDOWN = ["--markdown", "--links", "--images"]

CRAWL_SITE = """
import sys, scrapy_maintext
for item in scrapy_maintext.crawl_site(sys.argv[1], settings={"MAINTEXT_WORKERS": 0}):
    print(item["url"])
"""
SPIDER = """
import scrapy
class Site(scrapy.Spider):
    name, start_urls = "site", open("urls.txt").read().split()
    custom_settings = {
        "ADDONS": {"scrapy_maintext.Addon": 100},
        "MAINTEXT_KINDS": ["article"], "MAINTEXT_DROP_DUPLICATES": True, "MAINTEXT_MAX_PAGES": 10,
    }
    def parse(self, response):
        yield {"url": response.url}
"""
PEER_SPIDER = """
import scrapy, trafilatura
class Site(scrapy.Spider):
    name, start_urls = "site", open("urls.txt").read().split()
    def parse(self, response):
        if found := trafilatura.bare_extraction(response.text, response.url, with_metadata=True):
            yield {"url": response.url, "text": found.text, "title": found.title, "published": found.date}
"""
PEER_WARC = """
import trafilatura, warcio
for record in warcio.ArchiveIterator(open("pages.warc", "rb")):
    print(trafilatura.extract(record.content_stream().read(), output_format="json", with_metadata=True))
"""
CRAWL4AI = """
import asyncio, pathlib
from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig, DefaultMarkdownGenerator, PruningContentFilter
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
async def main():
    writer = DefaultMarkdownGenerator(content_filter=PruningContentFilter())
    config = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, markdown_generator=writer, verbose=False)
    pathlib.Path("out").mkdir()
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy(), base_directory=".") as crawler:
        for number, url in enumerate(open("urls.txt").read().split()):
            if (result := await crawler.arun(url, config=config)).success:
                pathlib.Path(f"out/{number}.md").write_text(result.markdown.fit_markdown)
asyncio.run(main())
"""


class Way(NamedTuple):
    ours: list[str]
    peer: list[str]
    pages: int = PAGES


def ways_to(site: str) -> dict[str, Way]:
    """trafilatura's commands are given the addresses, so they are spared finding them."""
    sitemap, crawl, python = f"{site}/sitemap.xml", [*OURS, "crawl", *NO_WORKERS], [sys.executable, "-c"]
    to_folder = [*PEER, "-i", "urls.txt", "-o", "out", *AS_MARKDOWN]
    to_lines = [*PEER, "-i", "urls.txt", "--json", "--formatting", "--links", "--images"]
    in_scrapy = [str(PROGRAMS / "scrapy"), "runspider", "--nolog", "-o", "out.jsonl"]
    return {
        "crawl, from a sitemap to a folder": Way([*crawl, sitemap, "-o", "out/"], to_folder),
        "crawl, by links to a folder": Way([*crawl, f"{site}/news/", "--deny", "sitemap", "-o", "out/"], to_folder),
        "crawl, from a sitemap to a feed": Way([*crawl, sitemap, "-o", "out.jsonl"], to_lines),
        "crawl_site()": Way([*python, CRAWL_SITE, sitemap], to_lines),
        "the add-on": Way([*in_scrapy, "ours.py"], [*in_scrapy, "peer.py"]),
        "extract, on a WARC": Way([*OURS, "extract", "-j", "1", "-f", "jsonl", "pages.warc"], [*python, PEER_WARC]),
        "extract, on one page": Way([*OURS, "extract", "-f", "jsonl"], [*PEER, "--json"], pages=1),
    }


def serve(pages: list[str]) -> tuple[str, list[str]]:
    """A site on loopback, with a sitemap and an index of the pages. Gives its address, and theirs."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def do_GET(self) -> None:
            body = bodies.get(self.path, "").encode()
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/xml" if self.path.endswith(".xml") else "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    site = f"http://127.0.0.1:{server.server_port}"
    bodies = {f"/news/story-{number}.html": html for number, html in enumerate(pages)}
    urls = [site + path for path in bodies]
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    bodies["/sitemap.xml"] = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    bodies["/news/"] = "<h1>News</h1>" + "".join(f'<p><a href="{url}">{url}</a>' for url in urls)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return site, urls


def write_inputs(folder: Path, urls: list[str], pages: list[str]) -> None:
    # trafilatura's own settings, but with no pause between requests, and with loopback allowed.
    settings = files("trafilatura").joinpath("settings.cfg").read_text()
    settings = settings.replace("SLEEP_TIME = ", "SLEEP_TIME = 0\n# ").replace("PROTECTION = on", "PROTECTION = off")
    texts = {"peer.cfg": settings, "urls.txt": "\n".join(urls), "ours.py": SPIDER, "peer.py": PEER_SPIDER}
    for name, text in {**texts, "page.html": pages[0]}.items():
        (folder / name).write_text(text, "utf-8")
    records = [{"url": url, "html": html} for url, html in zip(urls, pages, strict=True)]
    write_warc(folder / "pages.warc", records, sum(len(html.encode()) for html in pages))


def milliseconds(command: list[str], inputs: Path, pages: int) -> float:
    """Of CPU time, for each page."""
    with TemporaryDirectory() as name, (inputs / "page.html").open("rb") as page:
        folder = Path(name)
        for path in inputs.iterdir():
            (folder / path.name).symlink_to(path)
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(command, cwd=folder, stdin=page, capture_output=True, env=environment, check=False)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        lines = (folder / "out.jsonl").read_bytes() if (folder / "out.jsonl").exists() else done.stdout
        given = sum(path.suffix in (".md", ".txt") for path in folder.glob("out/**/*")) or lines.count(b"\n")
    if given < LEAST_DONE * pages:
        sys.exit(f"{command[:3]} gave {given} of {pages} pages: {done.stderr.decode()[-500:]}")
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) / pages


def compare(name: str, way: Way, inputs: Path) -> None:
    turns = [[milliseconds(command, inputs, way.pages) for command in (way.ours, way.peer)] for _ in range(RUNS)]
    ours, peer = map(min, zip(*turns, strict=True))
    print_row(name, f"{ours:.1f} ms", f"{peer:.1f} ms", f"{peer / ours:.1f}×")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--crawl4ai", metavar="PYTHON", help="the Python of an environment that has Crawl4AI")
    parser.add_argument("--only", default="", metavar="WORDS", help="the rows that have these words")
    arguments = parser.parse_args()
    pages = [record["html"] for _, records in corpora(arguments) for record in records][:PAGES]
    if len(pages) < PAGES:
        parser.error(f"it needs {PAGES} pages")
    site, urls = serve(pages)
    ways = ways_to(site)
    if arguments.crawl4ai:
        ways["crawl, beside Crawl4AI"] = Way(next(iter(ways.values())).ours, [arguments.crawl4ai, "-c", CRAWL4AI])
    with TemporaryDirectory() as inputs:
        write_inputs(Path(inputs), urls, pages)
        for name, way in ways.items():
            if arguments.only in name:
                compare(name, way, Path(inputs))
