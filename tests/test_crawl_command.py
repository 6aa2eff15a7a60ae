"""From an address to a folder of articles, and again."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
import yaml
from conftest import ENVIRONMENT, SCRAPY, scrapy
from hypothesis import given
from hypothesis import strategies as st
from samples import LISTING, page, story
from spiders import ADDON

from scrapy_maintext.commands.folder import Folder

QUICK = "-s", "AUTOTHROTTLE_ENABLED=0"


def post(number, title="Report", links=()):
    byline = f'<p class="byline">By Ida Voss <time datetime="2026-03-{number % 28 + 1:02}">in March</time></p>'
    body = "".join(f"<p>{each}</p>" for each in story(number))
    return page(body, title=f"{title} number {number} from the pier", byline=byline) + menu(links)


def menu(links):
    return "<nav>" + "".join(f'<a href="{each}">More</a>' for each in links) + "</nav>"


@pytest.fixture
def blog(site):
    site.add("/blog/", LISTING + menu(["/blog/0", "/blog/1", "/shop/1", "/blog/0?replytocom=4", "/blog/a.pdf"]))
    for number, links in (0, ["/blog/2"]), (1, []), (2, []):
        site.add(f"/blog/{number}", post(number, links=links), ETag=f'"{number}"')
    site.add("/shop/1", post(9))
    site.routes[None] = 404, {}, b""
    return site


@pytest.fixture
def run(tmp_path):
    def crawl(url, *more, out="out/", status=0):
        done = scrapy("maintext", "crawl", url, "-o", out, *QUICK, *more, cwd=tmp_path)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stderr

    return crawl


def files(tmp_path):
    return {path.stem: path for path in (tmp_path / "out").rglob("*.md")}


def read(path):
    facts, _, body = path.read_text("utf-8").removeprefix("---\n").partition("\n---\n")
    return yaml.safe_load(facts), body.strip()


def test_articles_are_found_by_links_sitemaps_and_feeds_within_the_folder(blog, run, tmp_path):
    blog.add("/robots.txt", f"User-agent: *\nDisallow: /blog/1\nSitemap: {blog.url}/map.xml", "text/plain")
    blog.add("/map.xml", f"<urlset><url><loc>{blog.add('/blog/3', post(3))}</loc></url></urlset>", "text/xml")
    blog.add(
        "/rss", f"<rss><channel><item><link>{blog.add('/blog/4', post(4))}</link></item></channel></rss>", "text/xml"
    )
    blog.add("/blog/", blog.routes["/blog/"][2] + b'<link rel="alternate" type="application/rss+xml" href="/rss">')
    assert "1 forbidden by robots.txt" in run(f"{blog.url}/blog/")
    assert sorted(files(tmp_path)) == ["0", "2", "3", "4"]
    facts, body = read(files(tmp_path)["2"])
    assert (facts["url"], facts["authors"], facts["published"]) == (f"{blog.url}/blog/2", ["Ida Voss"], "2026-03-03")
    assert body == "\n\n".join(story(2))
    assert not [each for each in blog.requests if "shop" in each or "reply" in each or "pdf" in each]


def test_a_sitemap_gives_just_what_it_lists(blog, run, tmp_path):
    listed = "".join(f"<url><loc>{each}</loc></url>" for each in (f"{blog.url}/blog/0", "file:///etc/passwd"))
    run(blog.add("/map.xml", f'<?xml version="1.0"?><urlset>{listed}</urlset>', "text/xml"), out="items.jsonl")
    assert [json.loads(line)["url"] for line in (tmp_path / "items.jsonl").read_text().splitlines()] == [
        f"{blog.url}/blog/0"
    ]
    assert [each.name for each in tmp_path.iterdir()] == ["items.jsonl"]


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (["--allow", "/2$"], "2"),
        (["--deny", "/0$"], "1"),
        (["--since", "2026-03-02"], "12"),
        (["-s", "MAINTEXT_LANGUAGES=de"], ""),
    ],
)
def test_it_can_be_narrowed(blog, run, tmp_path, flags, names):
    run(f"{blog.url}/blog/", *flags, status=int(not names))
    assert sorted(files(tmp_path)) == list(names)


def test_a_limit_is_exact(blog, run, tmp_path):
    run(f"{blog.url}/blog/", "--limit", "1")
    assert len(files(tmp_path)) == 1


def test_a_second_run_rewrites_only_what_changed_and_deletes_only_when_asked(blog, run, tmp_path):
    blog.add("/blog/1", post(1, links=["/blog/5", "/blog/6"]))
    for number in 5, 6:
        blog.add(f"/blog/{number}", post(number))
    run(f"{blog.url}/blog/")
    written = {name: path.stat().st_mtime_ns for name, path in files(tmp_path).items()}
    (files(tmp_path)["0"].parent / "3.md").write_text("My own notes")
    blog.add("/blog/0", "Not sent again", ETag='"0"')
    blog.add("/blog/2", post(2, "Corrected report", ["/blog/3"]))
    blog.add("/blog/3", post(3))
    blog.add("/blog/5", "Gone", status=410)
    blog.add("/blog/6", "Down", status=500)
    assert "1 new, 1 changed, 2 same, 1 gone" in run(f"{blog.url}/blog/")
    assert [name for name, then in written.items() if files(tmp_path)[name].stat().st_mtime_ns != then] == ["2"]
    files(tmp_path)["1"].unlink()
    assert "Deleted 1 file." in run(f"{blog.url}/blog/", "--prune")
    assert sorted(name[:2] for name in files(tmp_path)) == ["0", "1", "2", "3", "3-", "6"]
    assert files(tmp_path)["3"].read_text() == "My own notes"


@pytest.mark.parametrize(
    ("stop", "out"), [(signal.SIGKILL, "out/"), (signal.SIGINT, "out/"), (signal.SIGINT, "out.jsonl")]
)
def test_a_crawl_that_was_stopped_goes_on(blog, run, tmp_path, stop, out):
    for number in range(40):
        blog.add(f"/blog/{number}", post(number, links=[f"/blog/{(number + 1) % 40}"]))
    command = [*SCRAPY, "maintext", "crawl", f"{blog.url}/blog/", "-o", out, *QUICK, "-s", "DOWNLOAD_DELAY=0.1"]
    with subprocess.Popen(command, cwd=tmp_path, env=ENVIRONMENT, stderr=subprocess.DEVNULL) as process:
        while "/blog/12" not in blog.requests and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
    blog.requests.clear()
    assert "40 articles" in run(f"{blog.url}/blog/", out=out)
    assert len(files(tmp_path) or (tmp_path / out).read_text().splitlines()) == 40
    assert "/blog/5" not in blog.requests


def test_a_full_disk_stops_it_and_loses_nothing(blog, run, tmp_path):
    (tmp_path / "full.py").write_text(
        "import errno, pathlib\n"
        "def write(path, data):\n    path.write_text('half')\n    raise OSError(errno.ENOSPC, 'No space left on device')\n"
        "pathlib.Path.write_bytes = write\n"
        "class Extension: pass\n"
    )
    run(f"{blog.url}/blog/")
    before = files(tmp_path)["1"].read_text()
    blog.add("/blog/1", post(1, "Corrected report"))
    assert "No space left" in run(f"{blog.url}/blog/", "-s", 'EXTENSIONS={"full.Extension": 1}', status=1)
    assert files(tmp_path)["1"].read_text() == before
    assert "1 changed" in run(f"{blog.url}/blog/")


def test_an_endless_calendar_ends(blog, run, tmp_path):
    for year in range(2000, 2100):
        blog.add(f"/blog/{year}/01/", LISTING + menu([f"/blog/{year + 1}/01/"]))
    blog.add("/blog/1", post(1, links=["/blog/2000/01/"]))
    run(f"{blog.url}/blog/")
    assert len(files(tmp_path)) == 3
    assert len(blog.requests) < 20


def test_relative_links_end_on_a_server_that_answers_any_path(blog, run, tmp_path):
    blog.add("/blog/1", post(1, links=["news/", "/blog/rust/latest/rust/start"]))
    blog.add("/blog/rust/latest/rust/start", post(4))
    blog.routes[None] = 200, {"Content-Type": "text/html"}, post(3, links=["news/", "more/", "older/"]).encode()
    run(f"{blog.url}/blog/")
    assert len(list((tmp_path / "out").rglob("*.md"))) == 5
    assert len(blog.requests) < 400


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/robots.txt", "User-agent: *\nDisallow: /", 200, "robots.txt forbids"),
        ("/blog/", "Go away", 403, "refuses crawlers"),
        ("/blog/", '<div id="app"></div><script src="/app.js"></script>', 200, "built by scripts"),
    ],
)
def test_it_says_why_it_found_nothing_and_keeps_an_earlier_feed(blog, run, tmp_path, path, body, status, cause):
    blog.add(path, body, status=status)
    (tmp_path / "items.json").write_text("[1]")
    assert cause in run(f"{blog.url}/blog/", out="items.json", status=1)
    assert (tmp_path / "items.json").read_text() == "[1]"


PIECES = st.sampled_from(
    [*"/.?aAé", "..", "%2e%2e", "%2F", "%5C", "%00", "a.md", "index", ".html", "CON", "港" * 120, "e\u0301", "／", "~"]
)


@given(st.lists(st.lists(PIECES, max_size=8).map("".join), max_size=8, unique=True), st.text())
def test_each_address_gets_a_file_of_its_own_within_the_folder(tmp_path_factory, paths, title):
    root = tmp_path_factory.mktemp("hostile")
    (root / "out/a.example").mkdir(parents=True)
    (root / "out/a.example/a").symlink_to(root)
    folder = Folder(root / "out")
    for path in paths * 2:
        folder.write(f"https://a.example/{path}", {"title": title, "markdown": "Text"})
    written = [Path(each) for each in (root / "out").rglob("*.md") if each.is_file()]
    assert sorted(read(each)[0]["url"] for each in written) == sorted(f"https://a.example/{path}" for path in paths)
    assert all(read(each)[0]["title"] == title for each in written)
    assert len({str(each).casefold() for each in written}) == len(written)
    assert [each.name for each in root.iterdir()] == ["out"]


def test_any_spider_with_a_history_gives_only_what_changed_and_got_through(site, crawl, tmp_path):
    urls = [site.add(f"/{number}", post(number)) for number in range(3)]
    settings = ADDON | {"MAINTEXT_HISTORY": str(tmp_path / "history")}
    assert len(crawl("url_only", urls, **settings, ITEM_PIPELINES={"spiders.DropOdd": 300}).items) == 2
    site.add("/2", post(2, "Corrected report"))
    items = crawl("url_only", urls, **settings).items
    assert {each["url"]: each["change"] for each in items} == {urls[1]: "new", urls[2]: "changed"}


def test_a_history_of_another_kind_is_refused(blog, run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.maintext-history").write_text("My own notes, which are no database." * 9)
    assert "cannot use the history" in run(f"{blog.url}/blog/", status=1)


def test_a_move_is_gone_only_once_its_new_address_has_given_an_article(blog, run, tmp_path):
    run(f"{blog.url}/blog/")
    blog.add("/blog/1", "", status=301, Location="/blog/xmlrpc-guide")
    blog.add("/blog/xmlrpc-guide", "Down", status=503)
    assert "0 gone" in run(f"{blog.url}/blog/", "--prune")
    blog.add("/blog/xmlrpc-guide", post(1))
    run(f"{blog.url}/blog/", "--prune")
    assert sorted(files(tmp_path)) == ["0", "2", "xmlrpc-guide"]


def test_a_history_needs_a_feed_that_can_be_added_to(blog, run):
    assert "write JSON Lines" in run(f"{blog.url}/blog/", "-s", "MAINTEXT_HISTORY=h", out="items.csv", status=1)
