"""Starts from a file, log-ins, standard output, and the crawl as a function."""

import asyncio
import base64
import json
import logging
import re
import time

import psutil
import pytest
from blogs import add_posts, post
from conftest import HTML, scrapy
from samples import page, story
from scrapy.settings import Settings

from scrapy_maintext import MainTextError, __version__, crawl_site
from scrapy_maintext.sites.spider.credentials import LogIns


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_starts_from_a_file_and_articles_on_standard_output(blog, other_site, tmp_path):
    urls = [blog.url + f"/blog/{at}" for at in range(3)] + add_posts(other_site, [7])
    (tmp_path / "sites.txt").write_text(f"# Mine\r\n{blog.url}/blog/\r\n\r\n {other_site.url}/blog/ \r\n", "utf-8-sig")
    done = scrapy("maintext", "crawl", "-i", "sites.txt", "-o", "-", cwd=tmp_path)
    assert sorted(json.loads(line)["url"] for line in done.stdout.splitlines()) == sorted(urls), done.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["sites.txt"]


def test_a_file_in_the_place_of_an_address_is_not_fetched(tmp_path):
    (tmp_path / "sites.txt").touch()
    done = scrapy("maintext", "crawl", "sites.txt", "-o", "out/", cwd=tmp_path)
    assert (done.returncode > 0, "-i sites.txt" in done.stderr) == (True, True)


def test_version():
    assert __version__ in scrapy("maintext", "--version").stdout


@pytest.mark.parametrize(
    ("name", "value", "how"),
    [
        ("Cookie", "key=1", ["-H", "cookie: key=1"]),
        ("Cookie", "key=1", ["-s", 'DEFAULT_REQUEST_HEADERS={"Cookie": "key=1"}']),
        ("Authorization", "Basic " + base64.b64encode(b"ida:p@ss").decode(), []),
    ],
)
def test_a_log_in_reaches_its_site_alone_and_no_output(blog, other_site, run, name, value, how):
    leaked = []

    def for_members(request):
        return (200, HTML, post(1).encode()) if request.headers[name] == value else (403, {}, b"")

    blog.routes["/blog/1"] = for_members
    blog.add("/robots.txt", f"Sitemap: {other_site.url}/map.xml", "text/plain")
    other_site.routes["/map.xml"] = lambda request: (leaked.append(request.headers[name]), (404, {}, b""))[1]
    said = run(*how, at=(blog.url if how else blog.url.replace("//", "//ida:p%40ss@")) + "/blog/")
    assert ("1" in run.files, leaked) == (True, [None])
    written = b"".join(each.read_bytes() for each in run.folder.rglob("*") if each.is_file())
    assert "p%40ss" not in said + written.decode("latin-1")


def test_crawl_site_twice_and_in_a_running_loop(blog):
    async def in_loop():
        crawl = crawl_site(blog.url + "/blog/", deny=re.compile("/1$"), settings={"MAINTEXT_FIELDS": ["text"]})
        return [each async for each in crawl], list(crawl)

    expected = [{"url": f"{blog.url}/blog/{at}", "text": "\n\n".join(story(at))} for at in (0, 2)]
    assert asyncio.run(in_loop()) == (expected, expected)


def test_a_slow_reader_holds_the_crawl_back_and_leaving_stops_it(blog):
    add_posts(blog, range(400))
    before = set(psutil.Process().children(recursive=True))
    for _ in crawl_site(blog.url + "/blog/"):
        asked = None
        while asked != (asked := len(blog.requests)):
            time.sleep(1)
        started = set(psutil.Process().children(recursive=True)) - before
        break
    assert asked < 200
    assert started
    assert psutil.wait_procs(started, timeout=20)[1] == []


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [("/none", {}, "HTTP 404"), ("/blog/", {"allow": "("}, "regular expression"), ("/blog/", {"limit": -1}, "limit")],
)
def test_a_failure_to_start_is_our_error(blog, path, options, cause):
    with pytest.raises(MainTextError, match=cause):
        list(crawl_site(blog.url + path, **options))


@pytest.mark.parametrize(("url", "may"), [("https://www.a.example/x", True), ("http://a.example/x", False)])
def test_what_was_given_for_https_is_never_sent_in_the_clear(url, may):
    log_ins = LogIns(["https://ida:word@a.example/"], Settings())
    assert (log_ins.may_go_to(url), bool(log_ins.authorization_for(url, None))) == (may, may)


def test_each_start_has_its_own_password(blog, run):
    sent = {}

    def noting(status, body="", **headers):
        def route(request):
            sent[request.path] = base64.b64decode(request.headers.get("Authorization", "")[6:]).decode()
            return status, HTML | headers, body.encode()

        return route

    blog.routes |= {
        "/robots.txt": noting(404),
        "/ann/": noting(200, post(1, links=["/ann/away", "/ann/out", "/ann/next"])),
        "/ann/next": noting(302, Location="/open/there"),
        "/ann/away": noting(302, Location="/bob/there"),
        "/ann/out": noting(302, Location="/elsewhere"),
        "/bob/index.html": noting(200, post(2, links=["/bob/out"])),
        "/bob/out": noting(302, Location="/further"),
        "/open/": noting(200, post(3)),
        "/bob/within/": noting(200, post(5)),
    }
    blog.routes |= dict.fromkeys(["/open/there", "/bob/there", "/elsewhere", "/further"], noting(200, post(4)))
    ann, bob = (blog.url.replace("//", f"//{name}:{name[0]}@") for name in ("ann", "bob"))
    run(bob + "/bob/index.html", blog.url + "/open/", blog.url + "/bob/within/", at=ann + "/ann/")
    assert sent == {
        **dict.fromkeys(["/robots.txt", "/ann/", "/ann/away", "/ann/out", "/ann/next", "/elsewhere"], "ann:a"),
        **dict.fromkeys(["/bob/index.html", "/bob/out", "/bob/there", "/bob/within/", "/further"], "bob:b"),
        **dict.fromkeys(["/open/", "/open/there"], ""),
    }


def test_of_two_starts_in_one_folder_each_crawl_has_its_own_password():
    log_ins = LogIns(["http://ann:a@a.example/one.html", "http://bob:b@a.example/two.html"], Settings())
    found = [
        log_ins.authorization_for("http://a.example/x", f"http://a.example/{name}.html") for name in ("one", "two")
    ]
    assert found == [b"Basic " + base64.b64encode(pair) for pair in (b"ann:a", b"bob:b")]
    assert log_ins.authorization_for("http://b.example/x", "http://a.example/one.html") is None


@pytest.mark.parametrize(
    "how", [["-H", "user-agent: pierbot/1.0"], ["-s", 'DEFAULT_REQUEST_HEADERS={"User-Agent": "pierbot"}']]
)
def test_a_user_agent_in_a_header_chooses_the_rules_of_robots_txt(blog, run, how):
    blog.add("/robots.txt", "User-agent: pierbot\nDisallow: /blog/1\n\nUser-agent: *\nDisallow: /blog/2", "text/plain")
    run(*how)
    assert (sorted(run.files), "/blog/1" in blog.requests) == (["0", "2"], False)
    assert run.fate("/blog/1") == "skipped robots"


def test_a_story_whose_last_page_comes_first_is_streamed_once(blog):
    for at in range(1, 5):
        onward = f'<a rel="next" href="/blog/walk/p{at + 1}">Next</a>' * (at < 4)
        blog.add(f"/blog/walk/p{at}", page("".join(f"<p>{each}</p>" for each in story(at)) + onward))
    add_posts(blog, [], [f"/blog/walk/p{at}" for at in range(1, 5)])
    items = crawl_site(blog.url + "/blog/", settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert [each["url"] for each in items] == [blog.url + "/blog/walk/p1"]


@pytest.mark.parametrize(("command", "password", "cause"), [("extract", "s3cret", "404"), ("crawl", "s3cret#1", "%23")])
def test_no_error_shows_a_password(blog, tmp_path, command, password, cause):
    done = scrapy("maintext", command, blog.url.replace("//", f"//ida:{password}@"), "-o", "a.jsonl", cwd=tmp_path)
    assert (cause in done.stderr, "s3cret" in done.stderr) == (True, False)


def test_a_password_logs_the_extract_command_in_too(blog):
    blog.routes["/1"] = lambda request: (200 if request.headers["Authorization"] else 401, HTML, post(1).encode())
    assert story(1)[0] in scrapy("maintext", "extract", blog.url.replace("//", "//ida:s3cret@") + "/1").stdout


def test_a_first_run_in_which_most_pages_fail_is_an_error(blog, run):
    add_posts(blog, range(10, 20), more=[f"/blog/dead-{number}" for number in range(30)])
    for number in range(11, 20):
        blog.add(f"/blog/{number}", "", status=503)
    assert "is broken: over half of the requests for its pages failed" in run("-s", "RETRY_TIMES=0", status=1)
    assert list(run.files) == ["10"]
    blog.add("/blog/10", post(10, title="Corrected report"))
    assert "1 changed" in run("-s", "RETRY_TIMES=0", status=1)
    add_posts(blog, range(10, 17), more=[f"/blog/{name}" for name in (17, 18, 19, *range(30, 60))])
    assert "broken" not in run("-s", "RETRY_TIMES=0")


def test_crawl_site_logs_what_failed_and_raises_for_a_broken_site_after_its_articles(blog, caplog):
    url, quick = blog.url + "/blog/", {"RETRY_TIMES": 0}
    caplog.set_level(logging.INFO)
    assert len(list(crawl_site(url))) == 3
    assert {record.levelname for record in caplog.records} == {"INFO"}
    blog.add("/blog/1", "", status=503)
    assert len(list(crawl_site(url, settings=quick))) == 2
    assert ("scrapy_maintext", logging.WARNING, f"- {url}1: failed, HTTP 503") in caplog.record_tuples
    blog.routes[None] = 503, {}, b""
    blog.add("/robots.txt", "", status=404)
    add_posts(blog, [7], more=[f"/blog/{number}" for number in range(10, 19)])
    items = iter(crawl_site(url, settings=quick))
    assert next(items)["url"] == url + "7"
    with pytest.raises(MainTextError, match="is broken"):
        next(items)
