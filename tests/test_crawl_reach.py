"""Where a crawl goes, and how it behaves there."""

import gzip
import threading
import time
from email.utils import formatdate
from urllib.parse import quote

import pytest
from blogs import UNHURRIED, add_posts, add_story, canonical, listing, post, sitemap
from conftest import HTML
from samples import story
from scrapy.settings import default_settings

PASSWORD = "-s", "HTTPAUTH_USER=me", "-s", "HTTPAUTH_DOMAIN="  # For every host. Older versions of Scrapy lack these.
SECRETS = "-s", 'DEFAULT_REQUEST_HEADERS={"Authorization": "Bearer 1", "X-Key": "2", "Accept-Language": "en"}'


def test_links_sitemaps_and_feeds_within_the_folder(blog, other_site, run):
    blog.add("/robots.txt", f"User-agent: *\nDisallow: /blog/1\nSitemap: {other_site.url}/index.xml", "text/plain")
    packed = blog.add("/map.gz", gzip.compress(sitemap([blog.add("/blog/3", post(3))]).encode()), "application/gzip")
    text = blog.add("/map.txt", f"{blog.add('/blog/4', post(4))}\n{blog.url}/shop/1\n", "text/plain")
    maps = "".join(f"<sitemap><loc>{each}</loc></sitemap>" for each in (packed, text, f"{other_site.url}/index.xml"))
    other_site.add("/index.xml", f"<sitemapindex>{maps}</sitemapindex>", "text/xml")
    blog.add("/rss", f"<rss><channel><item><link>{blog.add('/blog/5', post(5))}</link></item></channel></rss>")
    blog.add("/blog/", blog.routes["/blog/"][2] + b'<link rel="alternate" type="application/rss+xml" href="/rss">')
    assert "1 forbidden by robots.txt" in run()
    assert (sorted(run.files), run.fate("/blog/1"), run.fate("/rss")) == (
        list("02345"),
        "skipped robots",
        "dropped list",
    )
    assert "/shop/1" not in blog.requests


@pytest.mark.parametrize("more", [(), ("-s", "ROBOTSTXT_OBEY=0")])
def test_the_folders_own_sitemap_stands_in_only_where_robots_names_none(blog, run, more):
    blog.add("/blog/sitemap.xml", sitemap([blog.add("/blog/3", post(3))]), "text/xml")
    run(*more)
    assert "3" in run.files
    blog.add("/robots.txt", "Sitemap: /lost.xml", "text/plain")
    run(*more)
    assert ("/blog/sitemap.xml" in blog.requests, run.fate("/lost.xml")) == (False, "failed HTTP 404")


def test_a_sitemap_gives_what_it_lists_whatever_that_looks_like_and_a_long_story_in_parts(blog, run):
    paths = ["/blog/0", "/setup.py", "/view?action=post&id=3", "/logout?x=1", "/news?sid=101", "/news?sid=102"]
    urls = [blog.add(path, post(at)) for at, path in enumerate(paths[1:], 10)]
    blog.add(
        "/map.xml", sitemap([f"{blog.url}/blog/0", *urls, add_story(blog, 5)[0], "file:///etc/passwd"]), "text/xml"
    )
    run("-s", "MAINTEXT_MAX_PAGES=3", at="/map.xml", out="items.jsonl")
    assert run.paths_in() == sorted([*paths, "/blog/walk", "/blog/walk?page=4"])
    assert all(story(500 + at)[0] in "".join(each["text"] for each in run.lines()) for at in range(1, 6))
    assert run.fate("/blog/walk?page=5") == "dropped later_page /blog/walk?page=4"


def test_a_redirect_within_the_folder_keeps_it_and_one_to_another_site_is_not_followed(blog, other_site, run):
    blog.add("/blog/", "", status=302, Location="/blog/start/intro")
    blog.add("/blog/start/intro", post(7, links=["/blog/1", "/blog/away"]))
    blog.add("/blog/away", "", status=301, Location=other_site.add("/blog/there", post(8)))
    run()
    assert (sorted(run.files), other_site.requests) == (["1", "intro"], [])
    assert run.fate("/blog/away") == f"dropped redirect {other_site.url}/blog/there"


def test_a_folder_of_listings_leads_to_the_whole_site(blog, run):
    blog.add("/news/", listing(["/news/page/2", "/blog/1"]))
    blog.add("/news/page/2", listing(["/shop/1"]))
    for _ in range(2):
        assert "its whole site was crawled" in run(at="/news/", out="items.jsonl")
        assert run.paths_in() == ["/blog/1", "/shop/1"]


@pytest.mark.parametrize("status", [404, 503])
def test_a_folder_whose_articles_are_missing_does_not(blog, run, status):
    run()
    for number in range(3):
        blog.add(f"/blog/{number}", "", status=status)
    blog.add("/blog/", listing(["/shop/1"]))
    run(status=1)
    assert "/shop/1" not in blog.requests


def test_two_starts_on_one_site_share_their_pages(blog, run):
    blog.add("/shop/", listing([]))
    blog.add("/blog/2", post(2, links=["/shop/2"]))
    blog.add("/shop/2", post(12))
    run(f"{blog.url}/shop/", out="items.jsonl")
    assert run.paths_in() == ["/blog/0", "/blog/1", "/blog/2", "/shop/1", "/shop/2"]


def test_one_address_is_fetched_once_and_in_another_spelling_if_it_fails(blog, run):
    home = "http://coast.example"
    links = ["/blog/1?utm_source=a", "/blog/%31", "/blog/1;jsessionid=AB", "http://www.coast.example/blog/2"]
    blog.add(f"{home}/blog/", listing([*links, "/blog/3?sid=" + "a" * 32]))
    for number, query in (1, ""), (2, ""), (3, "?sid=" + "a" * 32):
        blog.add(f"{home}/blog/{number}{query}", post(number))
    run(at=f"{home}/blog/", proxy=blog.url)
    assert (len(run.files), sum("blog/1" in each or "%31" in each for each in blog.requests)) == (3, 1)


@pytest.mark.parametrize("start", ["/sitemap.xml", "/post-sitemap2.xml.gz", "/blog/feed.xml", "/llms.txt"])
def test_a_list_that_answers_with_a_page_starts_no_crawl_by_links(blog, run, start):
    add_posts(blog, range(3))
    blog.add(start, listing(["/blog/0", "/blog/1", "/blog/2"]))
    assert "it is no sitemap or feed" in run(at=start, status=1)
    assert not run.files


def test_a_query_is_sent_in_its_pages_encoding(blog, run):
    blog.add("/blog/", post(0, links=["/blog/show?name=新闻"]).encode("gbk", "ignore"), "text/html; charset=gbk")
    blog.add(f"/blog/show?name={quote('新闻', encoding='gbk')}", post(1))
    assert "2 new" in run()


def test_a_page_that_redirects_to_set_a_cookie(blog, run):
    def answer(request):
        if "seen=1" in request.headers.get("Cookie", ""):
            return 200, HTML, post(1).encode()
        return 302, {"Location": "/blog/cookie"}, b""

    blog.routes["/blog/1"] = answer
    blog.add("/blog/cookie", "", status=302, Location="/blog/1", Set_Cookie="seen=1; Path=/")
    run()
    assert run.fate("/blog/1") == "new"


def test_files_and_actions_are_tried_last_and_given_up_by_what_they_are(blog, run):
    files = [f"/blog/{at}.zip" for at in range(30)]
    revisions = [f"/blog/1?oldid={at}" for at in range(30)]
    for at in range(30):
        blog.add(files[at], b"%PDF-" + bytes(99), "application/zip")
        blog.add(
            revisions[at],
            post(100 + at, head=canonical("/blog/1") if at % 2 else '<meta name="robots" content="NOINDEX">'),
        )
    blog.add("/blog/setup.py", post(3))
    blog.add("/blog/view?action=post&id=4", post(4))
    add_posts(
        blog, [0, 1], [*files, *revisions, "/blog/setup.py", "/blog/view?action=post&id=4", "/blog/?action=logout"]
    )
    run(*UNHURRIED)
    assert (len(run.files), run.fate("/blog/?action=logout")) == (4, "skipped action")
    assert sorted(blog.requests[6:8]) == ["/blog/0", "/blog/1"]
    for paths, fate in (files, "skipped file"), (revisions, "dropped view"):
        fates = [run.fate(each) for each in paths]
        assert (set(fates), fates.count(fate) >= 10) == ({fate, "skipped given_up"}, True)


def test_a_file_is_not_downloaded(blog, run):
    blog.add("/blog/2", bytes(70 * 2**20), "video/mp4")
    run("-s", "DOWNLOAD_MAXSIZE=0", "-L", "INFO").index(
        "'downloader/exception_type_count/scrapy.exceptions.StopDownload': 1"
    )
    assert run.fate("/blog/2") == "skipped file"


@pytest.mark.parametrize(
    "trap",
    [
        lambda path: listing([f"/blog/calendar?month={int(path.rpartition('=')[2] or 0) + 1}"]),
        lambda path: post(3, links=[f"/blog/calendar/{len(path) % 7}x{path.partition('calendar')[2]}"]),
    ],
)
def test_a_trap_ends_and_is_in_the_report(blog, run, trap):
    blog.routes[None] = lambda request: (
        (200, HTML, trap(request.path).encode()) if "calendar" in request.path else (404, {}, b"")
    )
    blog.add("/blog/1", post(1, links=["/blog/calendar?month="]))
    assert "1 given up on" in run()
    assert 100 < len(blog.requests) < 220


def test_a_long_index_is_followed_to_its_end_although_a_sitemap_lists_most_of_it(blog, run):
    for at in range(130):
        blog.add(f"/blog/page/{at}/" if at else "/blog/", listing([f"/blog/post-{at}", f"/blog/page/{at + 1}/"]))
    urls = [blog.add(f"/blog/post-{at}", post(at)) for at in range(130)]
    blog.add("/blog/sitemap.xml", sitemap(urls[:-1]), "text/xml")
    assert "130 new" in run()


def test_two_requests_at_a_time(blog, run):
    add_posts(blog, range(12))
    slots, were_free = threading.Semaphore(2), []

    def answer(request):
        were_free.append(slots.acquire(blocking=False))
        time.sleep(0.05)
        slots.release()
        return 200, HTML, post(int(request.path[6:])).encode()

    blog.routes |= {f"/blog/{at}": answer for at in range(12)}
    run()
    assert were_free == [True] * 12


@pytest.mark.parametrize("status", [503, 429])
def test_nothing_is_fetched_while_robots_fails(blog, run, status):
    blog.add("/robots.txt", "Down", status=status)
    run(status=1)
    assert set(blog.requests) == {"/robots.txt"}


def test_nothing_is_fetched_while_robots_cannot_be_reached(blog, run):
    blog.routes["/robots.txt"] = lambda request: 1 / 0
    run(status=1)
    assert set(blog.requests) == {"/robots.txt"}


def test_crawl_delay_is_kept(blog, run):
    blog.add("/robots.txt", "User-agent: *\nCrawl-delay: 0.4", "text/plain")
    started = time.monotonic()
    run()
    assert time.monotonic() - started > 0.4 * (len(blog.requests) - 2)


@pytest.mark.parametrize("stated", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_is_waited_for(blog, run, stated):
    times = []

    def answer(request):
        times.append(time.monotonic())
        return (200, HTML, post(1).encode()) if times[-1] > times[0] + 0.9 else (503, {"Retry-After": stated()}, b"")

    blog.routes["/blog/1"] = answer
    run()
    assert (run.fate("/blog/1"), len(times)) == ("new", 2)


def test_a_host_that_asks_for_too_long_a_wait_is_left_alone(blog, run):
    blog.add("/blog/2", "", status=429, Retry_After="301")
    run()
    assert (blog.requests.count("/blog/2"), "over 300 seconds" in run.fate("/blog/2")) == (1, True)


@pytest.mark.parametrize("more", [SECRETS, PASSWORD] if hasattr(default_settings, "HTTPAUTH_USER") else [SECRETS])
def test_another_host_gets_no_credentials(blog, other_site, run, more):
    got = {blog: set(), other_site: set()}
    for each in got:
        each.routes[None] = lambda request, each=each: (got[each].update(request.headers), (404, {}, b""))[1]
    blog.add("/robots.txt", f"Sitemap: {other_site.url}/map.xml\nSitemap: /lost.xml", "text/plain")
    run(*more)
    assert ("Authorization" in got[blog], other_site.requests) == (True, ["/robots.txt", "/map.xml"])
    assert got[other_site] <= {"Accept", "Accept-Encoding", "Accept-Language", "User-Agent", "Host"}


def test_a_public_site_cannot_lead_to_a_private_address(blog, other_site, run):
    """The site's name is known only to the proxy, which is the same server."""
    home, inner = "http://coast.example", other_site.url.replace("127.0.0.1", "localhost")
    blog.add(f"{home}/robots.txt", f"Sitemap: {other_site.url}/map.xml\nSitemap: {home}/map.xml", "text/plain")
    blog.add(f"{home}/map.xml", "", status=302, Location=f"{inner}/map.xml")
    blog.add(f"{home}/blog/", post(1))
    run(at=f"{home}/blog/", proxy=blog.url)
    assert [each for each in blog.requests if not each.startswith(home)] == []
    assert [run.fate(f"{each}/map.xml") for each in (other_site.url, inner)] == ["skipped private_address"] * 2


def test_a_private_site_can(blog, other_site, run):
    other_site.add("/map.xml", sitemap([blog.add("/blog/3", post(3))]), "text/xml")
    blog.add("/robots.txt", f"Sitemap: {other_site.url.replace('127.0.0.1', 'localhost')}/map.xml", "text/plain")
    run()
    assert "3" in run.files


def test_a_page_that_its_story_went_without_is_not_lost(blog, run):
    """Page 3 fails for the first gathering, and page 2 for the next."""
    blog.add("/map.xml", sitemap(add_story(blog, 3)[:1]), "text/xml")
    for path, failing in ("/blog/walk?page=3", 1), ("/blog/walk?page=2", 2):
        route = blog.routes[path]
        blog.routes[path] = lambda _, path=path, route=route, failing=failing: (
            (503, {}, b"") if blog.requests.count(path) == failing else route
        )
    run("-s", "RETRY_ENABLED=0", at="/map.xml")
    assert [sum(story(500 + at)[0] in each for each in run.contents.values()) for at in (1, 2, 3)] == [1, 1, 1]
