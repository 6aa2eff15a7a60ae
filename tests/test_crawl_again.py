"""A second crawl, of a site that has changed, moved or broken."""

import signal
import sqlite3
import time
from contextlib import closing

import pytest
from blogs import SHELL, add_posts, add_story, canonical, listing, part, post, read, sitemap
from conftest import HTML
from samples import LISTING, story

from scrapy_maintext.history.database import Database, HistoryError
from scrapy_maintext.sites.ledger import Ledger

PAYWALL = '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": false}</script>'


def test_it_rewrites_only_what_changed_and_deletes_only_when_asked(blog, run):
    add_posts(blog, range(8))
    run()
    written = {name: path.stat().st_mtime_ns for name, path in run.files.items()}
    (run.files["0"].parent / "8.md").write_text("My own notes")
    blog.add("/blog/", listing(["/blog/8"]))
    blog.add("/blog/0", "Not sent again", ETag='"0"')
    blog.add("/blog/2", post(2, "Corrected report"))
    blog.add("/blog/3", post(3, paragraphs=[*story(3), story(9)[0]]))
    blog.add("/blog/4", post(4).replace("Ida Voss", "Ida Lund"))
    blog.add("/blog/5", "Gone", status=410)
    blog.add("/blog/6", "Down", status=500)
    blog.add("/blog/8", post(8))
    said = run()
    assert "1 new, 3 changed, 3 same, 1 gone, 1 failed" in said
    assert f"Needs a look:\n- {blog.url}/blog/6: failed, HTTP 500" in said
    assert sorted(name for name, then in written.items() if run.files[name].stat().st_mtime_ns != then) == [*"234"]
    for name in "16":
        run.files[name].unlink()
    run.files["7"].write_text("")
    assert "Deleted 1 file." in run("--prune")
    assert sorted(name[:2] for name in run.files) == [*"0123467", "8", "8-"]
    assert run.files["8"].read_text() == "My own notes"
    assert story(7)[0] in run.files["7"].read_text()


def test_a_page_that_is_as_it_was_is_not_read_again_and_still_leads_on(blog, run):
    blog.add("/blog/0", post(0, links=["/blog/2"]), Last_Modified="Mon, 02 Mar 2026 10:00:00 GMT")
    blog.add("/blog/1", post(1, links=["/blog/3"]))
    run()
    blog.routes["/blog/0"] = lambda request: (304 if request.headers["If-Modified-Since"] else 500, {}, b"")
    blog.add("/blog/3", post(3))
    assert "'maintext/history/not_modified': 3" in run("-L", "INFO")
    assert run.fate("/blog/3") == "new"


def test_other_options_have_each_page_read_again(run):
    run()
    assert "3 changed" in run("-s", "MAINTEXT_REMOVE=.story p:first-child")


def test_one_slow_answer_does_not_slow_autothrottle_for_good(blog, run):
    add_posts(blog, range(30))
    run()
    front = blog.routes["/blog/"]
    blog.routes["/blog/"] = lambda request: (time.sleep(1), front)[1]
    (run.folder / "delays.py").write_text(
        "import scrapy\nclass Extension:\n    @classmethod\n    def from_crawler(cls, crawler):\n"
        "        show = lambda: print('delay', [each.delay for each in crawler.engine.downloader.slots.values()][0] < 0.2)\n"
        "        crawler.signals.connect(show, scrapy.signals.spider_idle, weak=False)\n        return cls()\n"
    )
    throttled = "AUTOTHROTTLE_ENABLED=1", "AUTOTHROTTLE_START_DELAY=0", 'EXTENSIONS={"delays.Extension": 1}'
    assert "delay True" in run(*(word for each in throttled for word in ("-s", each)))


@pytest.mark.parametrize(
    ("old", "fate"),
    [
        ((301, {"Location": "/blog/new"}, b""), "gone redirect /blog/new"),
        ((302, {"Location": "/blog/new"}, b""), "gone redirect /blog/new"),
        ((404, {}, b""), "gone HTTP 404 /blog/new"),
        ((200, HTML, post(1, head=canonical("/blog/new")).encode()), "gone duplicate /blog/new"),
    ],
)
def test_an_article_that_has_moved_has_one_file(blog, run, old, fate):
    run()
    blog.add("/blog/", listing(["/blog/0", "/blog/1", "/blog/new"]))
    blog.add("/blog/new", post(1))
    blog.routes["/blog/1"] = old
    run("--prune")
    assert (sorted(run.files), run.fate("/blog/1")) == (["0", "2", "new"], fate)


def test_a_moved_article_takes_over_its_files_name(blog, run):
    run()
    blog.add("/blog/1", "", status=301, Location=blog.add("/blog/1/", post(1)))
    run("--prune")
    assert (sorted(run.files), read(run.files["1"])[0]["url"]) == (["0", "1", "2"], f"{blog.url}/blog/1/")


def test_the_name_of_a_deleted_file_goes_to_no_other_article(blog, run):
    blog.add("/blog/", listing([blog.add("/blog/b.html", post(1))]))
    run()
    run.files["b"].unlink()
    blog.add("/blog/", listing([blog.add("/blog/b", post(2))]))
    run()
    assert (len(run.contents), read(run.files["b"])[0]["url"]) == (2, f"{blog.url}/blog/b.html")


def test_a_move_is_gone_only_once_its_new_address_has_given_an_article(blog, run):
    run()
    blog.add("/blog/1", "", status=301, Location="/blog/xmlrpc-guide")
    blog.add("/blog/xmlrpc-guide", "Down", status=503)
    assert "0 gone" in run("--prune")
    blog.add("/blog/xmlrpc-guide", post(1))
    run("--prune")
    assert sorted(run.files) == ["0", "2", "xmlrpc-guide"]


def test_a_site_that_has_moved_is_followed(blog, other_site, run):
    run()
    other_site.routes |= blog.routes
    blog.routes.clear()
    blog.routes[None] = lambda request: (301, {"Location": other_site.url + request.path}, b"")
    run("--prune")
    assert sorted(run.contents) == [f"{other_site.url}/blog/{each}" for each in range(3)]


def test_what_was_gone_and_is_back_is_not_pruned_and_does_not_break_its_site(blog, run):
    urls = add_posts(blog, range(7))
    blog.add("/map.xml", sitemap(urls), "text/xml")
    run(at="/map.xml")
    blog.add("/map.xml", sitemap(urls[6:]), "text/xml")
    for numbers in (0, 1), (2, 3), (4,):
        for number in numbers:
            del blog.routes[f"/blog/{number}"]
        run(at="/map.xml")
    blog.add("/blog/0", post(0))
    run("--prune", at="/map.xml")
    assert sorted(run.files) == ["0", "5", "6"]


def test_copies_are_judged_within_a_site(blog, other_site, run):
    blog.add("/blog/", listing(["/blog/1", "/blog/copy", "/blog/2", "/blog/the-real-2"]))
    blog.add("/blog/copy", post(1))
    blog.add("/blog/2", post(2, head=canonical("/blog/the-real-2")))
    blog.add("/blog/the-real-2", post(2))
    other_site.routes |= blog.routes
    said = run(f"{other_site.url}/blog/")
    assert (len(run.contents), said.count(": 2 new")) == (4, 2)
    assert [run.fate(f"/blog/{each}") for each in ("copy", "2")] == [
        "dropped duplicate /blog/1",
        "dropped duplicate /blog/the-real-2",
    ]


@pytest.mark.parametrize(
    ("route", "fate"),
    [
        ((200, HTML, SHELL.encode()), "held shell"),
        ((200, HTML, LISTING.encode()), "held kind: listing"),
        ((200, {"Content-Type": "text/plain"}, b"Try again"), "held kind: other"),
        ((200, {"Content-Type": "image/png"}, b"\x89PNG"), "held file"),
        ((200, HTML, post(1, paragraphs=story(1)[:1]).encode()), "held shrunk"),
        ((200, HTML, post(1, head=PAYWALL, paragraphs=story(1)[:3]).encode()), "held paywalled"),
        ((200, HTML | {"Content-Length": None}, post(1).partition(story(1)[3])[0].encode()), "held partial"),
        ((200, HTML, post(0).encode()), "held duplicate /blog/0"),
        ((302, {"Location": "/blog/"}, b""), "held redirect /blog/"),
        ((503, {}, b""), "failed HTTP 503"),
    ],
)
def test_an_article_that_its_page_no_longer_shows_stays(blog, run, route, fate):
    run()
    run(out="items.jsonl")
    before = run.contents, run.lines()
    blog.routes["/blog/1"] = route
    for _ in range(2):
        assert f"- {blog.url}/blog/1: {fate.split()[0]}" in run("--prune")
    run(out="items.jsonl")
    assert (run.fate("/blog/1"), (run.contents, run.lines())) == (fate, before)


def test_a_story_is_held_while_a_page_fails_and_changes_with_any_page(blog, run):
    blog.add("/map.xml", sitemap(add_story(blog, 3)[:1]), "text/xml")
    run(at="/map.xml")
    before, second = run.contents, blog.routes["/blog/walk?page=2"]
    blog.add("/blog/walk?page=2", "Down", status=503)
    run(at="/map.xml", status=1)
    assert (run.fate("/blog/walk"), run.contents) == ("held partial", before)
    blog.routes["/blog/walk?page=2"] = second
    blog.add("/blog/walk?page=3", part(3, 3).replace(story(503)[0], story(9)[0]))
    assert "1 article in" in run(at="/map.xml")
    assert story(9)[0] in run.files["walk"].read_text()


def test_an_edited_file_is_left_until_forced(blog, run):
    run()
    for name in "01":
        run.files[name].write_text(run.files[name].read_text() + "My own remark.\n")
    run.files["2"].write_bytes(b"\xef\xbb\xbf" + run.files["2"].read_bytes().replace(b"\n", b"\r\n"))
    blog.add("/blog/0", post(0, "Corrected report"))
    blog.add("/blog/2", post(2, "Corrected report"))
    del blog.routes["/blog/1"]
    run("--prune")
    assert [run.fate(f"/blog/{each}") for each in range(3)] == ["held edited", "held edited", "changed"]
    assert all("My own remark" in run.files[name].read_text() for name in "01")
    run("--prune", "--force")
    assert (sorted(run.files), "My own remark" in run.files["0"].read_text()) == (["0", "2"], False)


def test_without_its_ledger_a_folder_keeps_the_files_that_may_be_edited(run):
    run()
    run.files["0"].write_text(run.files["0"].read_text() + "My own remark.\n")
    (run.folder / "out/.maintext-history").unlink()
    for _ in range(2):
        run()
        assert (len(run.files), run.fate("/blog/0"), "My own" in run.files["0"].read_text()) == (3, "held edited", True)
    assert run.fate("/blog/1") == "same"


@pytest.mark.parametrize("route", [(200, HTML, SHELL.encode()), (404, {}, b""), (200, HTML, post(50).encode())])
def test_a_broken_site_is_named_on_each_run_and_left_until_forced(blog, run, route):
    add_posts(blog, range(5))
    run()
    before = run.contents
    blog.routes |= {f"/blog/{each}": route for each in range(3)}
    blog.add("/blog/3", post(3, "Corrected report"))
    for _ in range(2):
        assert f"{blog.url[7:]} is broken" in run("--prune", status=1)
    assert (run.contents, run.fate("/blog/3")) == (before, "held broken: changed")
    run("--prune", "--force")
    assert ("Corrected" in run.files["3"].read_text(), "2" in run.files) == (True, False)
    run()


def test_a_site_that_is_down_is_not_to_be_accepted(blog, run):
    add_posts(blog, range(5))
    run()
    blog.routes |= {f"/blog/{number}": (500, {}, b"") for number in range(3)}
    said = run(status=1)
    assert ("Run it again later" in said, "--accept" in said) == (True, False)


def test_a_gone_article_brings_the_advice_to_prune(blog, run):
    add_posts(blog, range(5))
    assert "--prune" not in run()
    del blog.routes["/blog/0"]
    assert "stay until you pass --prune" in run()


def test_a_crawl_that_is_not_whole_prunes_nothing(blog, run):
    add_posts(blog, range(30))
    run()
    blog.add("/blog/", listing(["/blog/0"]))
    del blog.routes["/blog/0"]
    run("--prune", "-s", "CLOSESPIDER_PAGECOUNT=8")
    assert (len(run.files), run.fate("/blog/0")) == (30, "held unconfirmed")


def test_going_on_asks_again_for_an_article_that_was_in_trouble(blog, run):
    run()
    first_post, last_post = blog.routes["/blog/0"], blog.routes["/blog/2"]
    blog.add("/blog/0", SHELL + '<a href="/blog/2"></a>')
    blog.routes["/blog/2"] = lambda request: (first.send(signal.SIGKILL), last_post)[1]
    first = run.start()
    first.wait()
    blog.routes |= {"/blog/0": first_post, "/blog/2": last_post}
    said = run()
    assert "3 same" in said and "It resumed an earlier run" in said


def test_a_redirect_takes_no_validator_along(blog, run):
    run()
    blog.add("/blog/1", "", status=301, Location=blog.add("/blog/new", post(1), ETag='"1"'))
    run()
    assert run.fate("/blog/new") == "new"


def test_the_ledger_forgets_what_is_no_article_and_no_longer_linked(blog, run):
    add_posts(blog, [0, 1], [f"/blog/dead-{at}" for at in range(9)])
    run()
    add_posts(blog, [0])
    run()
    with closing(sqlite3.connect(run.folder / "out/.maintext-history")) as ledger:
        assert ledger.execute("SELECT count(*) FROM addresses").fetchall() == [(3,)]


def test_a_run_that_was_cut_short_long_ago_is_not_gone_on_from(tmp_path, monkeypatch):
    with closing(Database(tmp_path / "history")) as database:
        ledger = Ledger(database)
        assert [ledger.start_run([], plan) for plan in "aab"] == [False, True, False]
        later = time.time() + 86_400 + 60
        monkeypatch.setattr(time, "time", lambda: later)
        assert not ledger.start_run([], "a")


def test_a_ledger_of_a_later_release_is_refused(tmp_path):
    Database(tmp_path / "history").close()
    with closing(sqlite3.connect(tmp_path / "history")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(HistoryError, match="version 99"):
        Database(tmp_path / "history")
