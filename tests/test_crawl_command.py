"""The `crawl` command's options and outputs."""

import csv
import os
import pty
import resource
import signal
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest
from blogs import SHELL, UNHURRIED, add_posts, add_story, listing, post, read, sitemap
from conftest import ENVIRONMENT, HTML, SCRAPY
from forked import Command
from hypothesis import given
from hypothesis import strategies as st
from samples import story
from spiders import ADDON

from scrapy_maintext.history.database import Database
from scrapy_maintext.sites.export.folder import FRONT_MATTER, Folder, content_of

HISTORY = "-s", "MAINTEXT_HISTORY=news.history"


def limit_files_to(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_each_article_is_a_file_with_front_matter(blog, run):
    blog.add("/blog/", listing(["/blog/Intro.html", "/blog/" + "x" * 300]))
    url = blog.add("/blog/Intro.html", post(2))
    blog.add("/blog/" + "x" * 300, post(3))
    said = run()
    assert sorted(run.files) == ["intro", "x" * 100]
    assert run.files["intro"] == run.folder / "out" / blog.url[7:].replace(":", "-") / "blog/intro.md"
    facts, body = read(run.files["intro"])
    assert (facts["url"], facts["authors"], facts["published"]) == (url, ["Ida Voss"], "2026-03-03")
    assert (set(facts) <= {"url", *FRONT_MATTER}, body) == (True, "\n\n".join([f"# {facts['title']}", *story(2)]))
    assert said.startswith(f"2 articles in out/, from 8 requests.\n{blog.url[7:]}: 2 new, 0 changed, 0 same, 0 gone")


def test_other_fields_reach_new_files_and_with_force_all(blog, run):
    (run.folder / "out").mkdir()
    run(out="out")
    blog.add("/blog/1", post(1, "Corrected report"))
    run("-s", "MAINTEXT_FIELDS=authors")
    assert [list(read(run.files[name])[0]) == ["url", "title", "authors"] for name in "01"] == [False, True]
    run("-s", "MAINTEXT_FIELDS=authors", "--force")
    assert list(read(run.files["0"])[0]) == ["url", "title", "authors"]


@pytest.mark.parametrize(
    ("flags", "names", "fate"),
    [
        (["--allow", "/2$"], "2", "dropped allow"),
        (["--deny", "/0$"], "1", "skipped deny"),
        (["--since", "2026-03-02"], "12", "dropped since"),
        (["-s", "MAINTEXT_LANGUAGES=de"], "", "dropped language"),
        (["-s", "MAINTEXT_MIN_LENGTH=9000"], "", "dropped min_length"),
    ],
)
def test_it_can_be_narrowed(run, flags, names, fate):
    run(*flags, status=int(not names))
    assert (sorted(run.files), run.fate("/blog/0")) == (list(names), fate)


def test_patterns_are_in_any_script_and_deny_holds_for_redirects_and_further_pages(blog, run):
    add_story(blog, 3)
    blog.add("/blog/", listing(["/blog/новости", "/blog/walk", "/blog/away"]))
    blog.add("/blog/away", "", status=302, Location="/blog/walk?page=2")
    run("--deny", "page=", "--deny", "новости")
    assert not [each for each in blog.requests if "page=" in each or "%" in each]
    assert run.fate("/blog/walk") == "new partial"


def test_since_spares_what_a_sitemap_says_is_older_and_keeps_what_has_no_date(blog, run):
    blog.add("/blog/2", post(2).replace("datetime", "title"))
    days = {0: "2026-03-01", 1: "2026-03-02", 2: "2026-04-01T10:00:00Z"}
    entries = "".join(f"<url><loc>{blog.url}/blog/{at}</loc><lastmod>{day}</lastmod></url>" for at, day in days.items())
    blog.add("/map.xml", f"<urlset>{entries}</urlset>", "text/xml")
    run("--since", "2026-03-02", at="/map.xml")
    assert (sorted(run.files), run.fate("/blog/0"), "/blog/0" in blog.requests) == (["1", "2"], "skipped since", False)


def test_a_limit_is_exact_and_the_next_run_takes_more(blog, run):
    add_posts(blog, range(40))
    for count in 3, 6:
        assert "3 new" in run("--limit", "3", *UNHURRIED)
        assert (len(run.files), len(blog.requests) < 30 + count) == (count, True)
    for limit, count in (2, 2), (2, 2), (5, 5), (1, 5):
        run("--limit", limit, out="items.jsonl")
        assert len(run.lines()) == count


def test_feeds_in_each_format(blog, run):
    blog.add("/blog/1", post(1, "=SUM(A1)"))
    for name in "items.jsonl", "items.CSV", "items.xml":
        assert f"3 articles in {name}" in run(out=name)
    assert list(run.lines()[0]) == ["url", *FRONT_MATTER, "text", "markdown"]
    assert len(ElementTree.parse(run.folder / "items.xml").getroot()) == 3
    with (run.folder / "items.CSV").open(encoding="utf-8", newline="") as file:
        assert [row["title"][:5] for row in csv.DictReader(file)] == ["Repor", "'=SUM", "Repor"]
    run("-s", 'MAINTEXT_FIELDS={"title": "headline"}', out="items.jsonl")
    assert list(run.lines()[0]) == ["url", "headline"]


def test_it_takes_a_projects_settings_but_not_its_feeds_pipelines_or_queue(run):
    (run.folder / "scrapy.cfg").write_text("[settings]\ndefault = shop\n")
    (run.folder / "shop.py").write_text(
        "FEED_EXPORT_BATCH_ITEM_COUNT = 1\nFEED_EXPORT_FIELDS = ['price']\nFEEDS = {'shop.csv': {'format': 'csv'}}\n"
        "ITEM_PIPELINES = {'missing.Pipeline': 1}\nJOBDIR = 'job'\nMAINTEXT_FIELDS = ['title']\n"
    )
    assert "Spider opened" in run("-L", "INFO", out="items.jsonl")
    assert [list(each) for each in run.lines()] == [["url", "title"]] * 3
    assert not {"shop.csv", "job"} & set(os.listdir(run.folder))


def test_a_history_adds_what_changed_and_mends_half_a_line(blog, run):
    assert "3 articles added to" in run(*HISTORY, out="items.jsonl")
    with (run.folder / "items.jsonl").open("a") as feed:
        feed.write('{"url": "cut by a ki')
    blog.add("/blog/1", post(1, paragraphs=[*story(1), *story(7)]))
    run(*HISTORY, out="items.jsonl")
    assert [each["change"] for each in run.lines()] == ["new", "new", "new", "changed"]
    assert "write JSON Lines" in run(*HISTORY, out="items.csv", status=1)


@pytest.mark.parametrize(("out", "more"), [("items.csv", ()), ("items.jsonl", HISTORY), ("out/", ())])
def test_a_full_disk_costs_neither_the_earlier_output_nor_an_article(blog, run, out, more):
    run(*more, out=out)
    output = run.files["1"] if out == "out/" else run.folder / out
    before = output.read_bytes()
    # It is long, but packs well. So the ledger has room for it, and the output has none.
    blog.add("/blog/1", post(1, paragraphs=[f"{at}. {' '.join(story(1)) * 5}" for at in range(400)]))
    said = run(*more, out=out, status=1, before=partial(limit_files_to, 600_000))
    assert (f"cannot write to {out}" in said, "0 changed" in said, output.read_bytes()) == (True, True, before)
    assert (run.fate("/blog/1"), list(run.folder.rglob("*.part"))) == ("failed unwritten", [])
    assert "1 changed" in run(*more, out=out)


def test_a_ledger_that_cannot_be_written_ends_the_crawl(blog, run):
    add_posts(blog, range(60))
    assert "when there is room" in run(*UNHURRIED, status=1, before=partial(limit_files_to, 300_000))
    assert len(blog.requests) < 50
    assert "60 new" in run()


def test_a_crawl_that_a_setting_ends_keeps_its_feed_whole(blog, run):
    add_posts(blog, range(30))
    early = "-s", "CLOSESPIDER_PAGECOUNT=8"
    (run.folder / "items.jsonl").write_text("{}\n")
    assert "left as it was" in run(*early, out="items.jsonl", status=1)
    assert run.lines() == [{}]
    run(out="items.jsonl")
    assert "ended early" in run(*early, out="items.jsonl")
    assert len(run.lines()) == 30
    assert "skipped unreached" in {run.fate(f"/blog/{each}") for each in range(30)}


def test_a_feed_has_nothing_of_another_crawl_or_of_what_is_now_denied(blog, run):
    run(out="items.jsonl")
    run("--deny", "/1$", out="items.jsonl")
    assert run.paths_in() == ["/blog/0", "/blog/2"]
    assert "no longer has 3 articles" in run(at="/shop/1", out="items.jsonl")
    assert run.paths_in() == ["/shop/1"]


def test_a_first_crawl_names_what_may_hide_articles_and_keeps_a_feed_that_it_does_not_know(blog, run):
    add_posts(blog, range(7))
    for number in 0, 1, 2:
        blog.add(
            f"/blog/{number}",
            "<title>Just a moment</title><h1>Checking your browser</h1><p>Please enable cookies and wait.</p>",
        )
    blog.add("/blog/3", SHELL)
    for number in 4, 5:
        blog.add(f"/blog/{number}", post(number, paragraphs=[each for at in range(4) for each in story(at)]))
    (run.folder / "items.jsonl").write_text("{}\n")
    said = run(out="items.jsonl", status=1)
    assert all(each in said for each in ("3 pages show a wall", "3: dropped, it shows no text", "under another title"))
    assert run.lines() == [{}]
    run("--force", out="items.jsonl")
    assert len(run.lines()) == 2


def test_it_says_why_it_could_not_start(run):
    assert "not a whole number" in run("--limit", "x", status=2)
    assert "No module named 'missing'" in run("-s", 'EXTENSIONS={"missing.Extension": 1}', status=1)


@pytest.mark.parametrize("out", ["out/", "items.csv"])
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_crawl_that_was_stopped_goes_on(blog, run, stop, out):
    for number in range(40):
        blog.add(f"/blog/{number}", post(number, links=[f"/blog/{(number + 1) % 40}"]))
    route = blog.routes["/blog/12"]
    blog.routes["/blog/12"] = lambda request: (first.send(stop), route)[1]
    first = run.start("-s", "DOWNLOAD_DELAY=0.02", out=out)
    assert first.wait().returncode == (130 if stop == signal.SIGINT else -stop)
    blog.routes["/blog/12"] = route
    assert "40 articles" in run(out=out)
    assert "/blog/5" not in blog.requests
    run(out=out)
    assert "/blog/5" in blog.requests


@contextmanager
def held_up(blog, run, *more, **named):
    """A run that waits for one of its pages until the block ends."""
    is_waiting, may_go_on = threading.Event(), threading.Event()
    blog.routes["/blog/1"] = lambda request: (is_waiting.set(), may_go_on.wait(60), (200, HTML, post(1).encode()))[-1]
    first = run.start(*more, **named)
    is_waiting.wait(60)
    yield
    may_go_on.set()
    assert first.wait().returncode == 0


def test_a_second_run_on_one_output_is_refused(blog, run):
    with held_up(blog, run, out="items.jsonl"):
        assert "another run is writing" in run(out="items.jsonl", status=1)
        (run.folder / "a.html").write_text(post(5))
        assert Command("maintext", "extract", "a.html", "-o", "items.jsonl", cwd=run.folder).wait().returncode == 1
        lock = (run.folder / ".items.jsonl.lock").stat().st_ino
    assert len(run.lines()) == 3
    assert (run.folder / ".items.jsonl.lock").stat().st_ino == lock  # Whoever has opened it meanwhile locks the same.
    assert sorted(os.listdir(run.folder)) == [
        ".items.jsonl.history",
        ".items.jsonl.lock",
        "a.html",
        "items.jsonl",
        "report.jsonl",
    ]


def test_a_second_run_on_one_history_is_refused(blog, run, start_crawl):
    history = run.folder / "new/news.history"
    with held_up(blog, run, "-s", f"MAINTEXT_HISTORY={history}", out="-"):
        assert f"another run is writing to {history}" in run(
            "-s", f"MAINTEXT_HISTORY={history}", out="b.jsonl", status=1
        )
        with start_crawl("url_only", [blog.url + "/shop/1"], **ADDON, MAINTEXT_HISTORY=str(history)) as process:
            assert "another run is writing" in process.communicate(timeout=60)[1]
    assert "/shop/1" not in blog.requests
    assert "3 same" in run("-s", f"MAINTEXT_HISTORY={history}", out="b.jsonl")


def test_the_spiders_of_one_process_may_share_a_history(blog, run):
    history = run.folder / "news.history"
    with closing(Database(history, locks=True)):
        Database(history, locks=True).close()
        assert "another run is writing" in run("-s", f"MAINTEXT_HISTORY={history}", out="-", status=1)
    run("-s", f"MAINTEXT_HISTORY={history}", out="-")


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/robots.txt", "User-agent: *\nDisallow: /", 200, "robots.txt forbids"),
        ("/robots.txt", "Down", 503, "robots.txt could not be fetched"),
        ("/blog/", "Go away", 403, "refuses crawlers"),
        ("/blog/", "Not here", 404, "could not be fetched"),
        ("/blog/", SHELL, 200, "built by scripts"),
    ],
)
def test_it_says_why_it_found_nothing_and_keeps_an_earlier_feed(blog, run, path, body, status, cause):
    blog.add(path, body, status=status)
    (run.folder / "items.json").write_text("[1]")
    assert cause in run(out="items.json", status=1)
    assert (run.folder / "items.json").read_text() == "[1]"


def test_a_start_that_fails_costs_no_other(blog, other_site, run):
    assert f"Cannot start at {other_site.url}/: HTTP 404" in run(f"{other_site.url}/", status=1)
    assert len(run.files) == 3


def test_a_broken_connection_is_named_in_words(blog, other_site, run):
    cut = blog.add("/blog/1", post(1), Content_Length=10**6)
    without_tls = other_site.url.replace("http:", "https:") + "/"
    said = run(without_tls, "-s", "RETRY_TIMES=0", status=1)
    assert f"Cannot start at {without_tls}: robots.txt: the TLS connection failed" in said
    assert any(cut in line and "closed before the whole answer came" in line for line in said.splitlines())
    assert (sorted(run.files), "Traceback" in said, "Failure" in said) == (["0", "2"], False, False)


def test_a_terminal_gets_the_queue_the_rate_and_the_failures(blog, run):
    blog.add("/map.xml", sitemap([f"{blog.url}/blog/{each}" for each in range(4)]), "text/xml")
    ours, theirs = pty.openpty()
    command, shown = [*SCRAPY, "maintext", "crawl", f"{blog.url}/map.xml", "-o", "out/"], b""
    with subprocess.Popen(command, cwd=run.folder, env=ENVIRONMENT | {"TERM": "xterm"}, stderr=theirs):
        os.close(theirs)
        with open(ours, "rb", 0) as terminal, suppress(OSError):
            while more := terminal.read(4096):
                shown += more
    assert all(each in shown.decode() for each in ("0 queued", "pages a second", "1 failed"))


def test_a_history_of_another_kind_is_refused(run):
    (run.folder / "out").mkdir()
    (run.folder / "out/.maintext-history").write_text("My own notes, which are no database." * 9)
    assert "cannot use the history" in run(status=1)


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
        url = f"https://a.example/{path}"
        content = content_of(url, {"title": title, "markdown": "Text"})
        folder.replace(folder.file_of(url) or folder.free_place_for(url), content)
    written = [Path(each) for each in (root / "out").rglob("*.md") if each.is_file()]
    assert sorted(read(each)[0]["url"] for each in written) == sorted(f"https://a.example/{path}" for path in paths)
    assert all(read(each)[0]["title"] == title for each in written)
    assert len({str(each).casefold() for each in written}) == len(written)
    assert [each.name for each in root.iterdir()] == ["out"]
