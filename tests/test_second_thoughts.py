"""No guess of a crawl is final: the backup, --accept, and articles that come back."""

import json
import time
from contextlib import closing
from itertools import count

import pytest
from blogs import SHELL, add_posts, listing, post, sitemap
from conftest import HTML
from samples import story

from scrapy_maintext.history.database import Database
from scrapy_maintext.history.versions import digest_of
from scrapy_maintext.sites.export.folder import Folder
from scrapy_maintext.sites.export.pictures import Pictures

GIF = bytes.fromhex("47494638396101000100800000000000ffffff21f90401000000002c00000000010001000002024401003b")
HISTORY = "-s", "MAINTEXT_HISTORY=history"


def backups(folder):
    return {path.name: path.read_bytes() for path in folder.glob(".maintext-backup/**/*") if path.is_file()}


def cut(number):
    return post(number, paragraphs=story(number)[:1])


def notice(reference):
    return post(50, paragraphs=[*story(50)[:3], f"If you write to us, please quote the reference {reference}."])


def with_picture(number, source):
    return post(number, paragraphs=[*story(number)[:2], f'<img src="{source}" alt="The plan">', *story(number)[2:]])


def test_what_is_replaced_or_deleted_is_in_the_backup(blog, run):
    blog.add("/blog/2", with_picture(2, blog.add("/plan.gif", GIF, "image/gif")))
    assert "replaced or deleted" not in run("--images")
    run.files["0"].write_text(run.files["0"].read_text() + "My own remark.\n")
    before = {f"{name}.md.bak": run.files[name].read_bytes() for name in "02"}
    del blog.routes["/blog/2"]
    said = run("--force", "--prune")
    saved = backups(run.folder / "out")
    assert (before.items() <= saved.items(), GIF in saved.values(), len(saved)) == (True, True, 3)
    assert f"kept for 30 days: 3 files in {run.folder}/out/.maintext-backup/2" in said


def test_a_restored_file_stays_and_a_replaced_text_is_named(blog, run):
    run()
    blog.add("/blog/1", post(60))
    assert "/blog/1: changed, most of its text is another now" in run()
    run.files["1"].write_bytes(restored := backups(run.folder / "out")["1.md.bak"])
    run()
    assert run.files["1"].read_bytes() == restored


def test_without_a_backup_nothing_is_replaced(blog, run):
    run()
    before = run.contents
    (run.folder / "out/.maintext-backup").touch()
    blog.add("/blog/1", post(1, "Corrected report"))
    assert ("cannot make a backup in" in run(status=1), run.contents) == (True, before)


def test_a_limit_costs_no_article_that_has_shifted(blog, run):
    add_posts(blog, range(3))
    run(out="items.jsonl")
    blog.add("/blog/", listing([blog.add(f"/blog/{at}", post(number)) for at, number in enumerate([9, 0, 1, 2])]))
    run("--limit", "3", out="items.jsonl")
    assert [each["title"].split()[2] for each in run.lines()] == [*"9012"]


def test_each_run_has_its_own_backup_and_old_ones_expire(blog, run):
    run()
    for name in "2020-01-01T00-00-00Z", "2020 notes":
        (run.folder / "out/.maintext-backup" / name).mkdir(parents=True)
    for title in "Corrected report", "Final report":
        blog.add("/blog/1", post(1, title))
        run()
    runs = sorted((run.folder / "out/.maintext-backup").iterdir())
    assert (runs[0].name, [len(list(each.rglob("1.md.bak"))) for each in runs]) == ("2020 notes", [0, 1, 1])


@pytest.mark.parametrize("feed", ["items.jsonl", "items.json", "items.csv"])
def test_a_feed_is_backed_up_only_when_it_loses_something(blog, run, feed):
    run(out=feed)
    add_posts(blog, [0, 1, 3])
    run(out=feed)
    assert not backups(run.folder)
    before = (run.folder / feed).read_bytes()
    del blog.routes["/blog/1"]
    run(out=feed)
    lost = before.splitlines(keepends=True)[1] if feed.endswith("l") else before
    assert backups(run.folder) == {f"{feed}.bak": lost}


def test_accept_takes_one_held_page_and_leaves_the_others(blog, run):
    run()
    run.files["2"].write_text(run.files["2"].read_text() + "My own remark.\n")
    for number in 0, 1:
        blog.add(f"/blog/{number}", cut(number))
    blog.add("/blog/2", post(2, "Corrected report"))
    assert "--accept ADDRESS takes what its page shows now" in run()
    run("--accept", f"{blog.url}/blog/0")
    assert [run.fate(f"/blog/{each}") for each in range(3)] == ["changed", "held shrunk", "held edited"]
    run("--accept", f"{blog.url}/blog/")
    assert [run.fate(f"/blog/{each}") for each in range(3)] == ["same", "changed", "held edited"]
    assert "names no address" in run("--accept", f"{blog.url}/blog/2", "--accept", f"{blog.url}/blog/22")
    assert (run.fate("/blog/2"), b"My own remark" in backups(run.folder / "out")["2.md.bak"]) == ("changed", True)


@pytest.mark.parametrize("out", ["out/", "items.jsonl"])
def test_an_unlisted_article_is_asked_for_a_while_after_a_404(blog, run, out):
    def crawl():
        run(*["--prune"] * (out == "out/"), at="/map.xml", out=out)
        return run.fate("/blog/0") if "/blog/0" in blog.requests else "not asked"

    urls, page = add_posts(blog, range(3)), blog.routes["/blog/0"]
    blog.add("/map.xml", sitemap(urls), "text/xml")
    crawl()
    blog.add("/map.xml", sitemap(urls[1:]), "text/xml")
    del blog.routes["/blog/0"]
    assert [crawl(), crawl()] == ["gone HTTP 404", "dropped withdrawn"]
    blog.routes["/blog/0"] = page
    assert crawl() == "new"
    del blog.routes["/blog/0"]
    crawl()
    with closing(Database(next(run.folder.rglob(".*history")))) as database:
        database.execute("UPDATE addresses SET withdrawn = withdrawn - 31 * 86400")
    assert crawl() == "not asked"


def test_a_site_may_retire_its_articles_one_by_one(blog, run):
    add_posts(blog, range(5))
    run()
    for number in range(4):
        blog.add(f"/blog/{number}", "", status=301, Location="/blog/")
        blog.add("/blog/4", post(4, f"Report of day {number}"))
        run()
        assert run.fate("/blog/4") == "changed"


def test_an_article_that_has_recovered_counts_again(blog, run):
    add_posts(blog, range(3))
    run()
    blog.add("/blog/0", SHELL)
    run()
    add_posts(blog, range(3))
    run()
    blog.routes |= {f"/blog/{each}": (200, HTML, SHELL.encode()) for each in range(3)}
    assert "is broken" in run(status=1)


def test_a_copy_of_long_standing_does_not_let_a_notice_in(blog, run):
    add_posts(blog, [0, 1], [blog.add("/blog/copy", post(1))])
    run()
    blog.add("/blog/1", cut(9))
    blog.add("/blog/copy", post(1) + "<!-- Made anew. -->")
    run()
    assert (run.fate("/blog/1"), run.fate("/blog/copy")) == ("held shrunk", "dropped duplicate /blog/1")


def test_a_stream_gives_no_notice_and_does_give_a_rewritten_article(blog, run):
    add_posts(blog, range(6))
    run(*HISTORY, out="-")
    for number, html in enumerate([notice(7001), notice(7002), post(60)]):
        blog.add(f"/blog/{number}", html)
    given = [json.loads(line)["url"] for line in run(*HISTORY, out="-").splitlines() if line.startswith("{")]
    assert (given, run.fate("/blog/0")) == ([f"{blog.url}/blog/2"], "held notice")


def test_a_picture_that_is_signed_anew_changes_nothing(blog, run):
    visits = count()
    blog.routes["/blog/1"] = lambda request: (200, HTML, with_picture(1, f"/a.gif?Signature={next(visits)}").encode())
    blog.routes[None] = lambda request: (200, {}, GIF) if "a.gif" in request.path else (404, {}, b"")
    for options in [], ["--images"]:
        run(*options)
        before = run.contents
        run(*options)
        assert (run.fate("/blog/1"), run.contents) == ("same", before)
    assert (len(list(run.folder.glob("out/_images/*"))), backups(run.folder / "out")) == (1, {})


def test_files_of_a_site_that_was_not_asked_are_named(blog, other_site, run):
    assert "also has files" not in run()
    other_site.routes |= blog.routes
    assert f"out/ also has files of {blog.url[7:]} (3)" in run(at=f"{other_site.url}/blog/")


def wait_a_week():
    now = time.time
    time.time = lambda: now() + 8 * 86_400


def test_a_page_that_was_too_old_is_not_fetched_on_each_run_and_still_leads_on(blog, run):
    def crawl(since, **named):
        run("--since", since, **named)
        return [path for path in ("/blog/0", "/blog/1", "/blog/2") if path in blog.requests], sorted(run.files)

    assert crawl("2026-03-02") == (["/blog/0", "/blog/1", "/blog/2"], ["1", "2"])
    assert crawl("2026-03-03")[0] == ["/blog/1", "/blog/2"]
    assert (run.fate("/blog/1"), crawl("2026-03-03")[0]) == ("dropped since", ["/blog/2"])
    assert len(crawl("2026-03-03", before=wait_a_week)[0]) == 3
    assert crawl("2026-03-01")[1] == ["0", "1", "2"]


def test_a_signed_picture_that_0_4_0_saved_is_still_found(tmp_path):
    url = "https://coast.example/a.gif?Signature=1"
    (tmp_path / "_images").mkdir()
    (tmp_path / (name := f"_images/{digest_of(url)[:20]}.gif")).write_bytes(GIF)
    assert Pictures(Folder(tmp_path)).name_of(url) == name
