import json
import re

from conftest import EXAMPLE_PROJECT, scrapy, start_sharing_crawler
from demo_site import build_pages
from samples import STORY, page

QUICK = "-s", "AUTOTHROTTLE_ENABLED=0"
EVERY_PAGE = "-s", "MAINTEXT_DROP_DUPLICATES=0"  # The pages of the tests' own site are all alike.


def read_items(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_the_bundled_site_gives_each_whole_article_once(tmp_path):
    done = scrapy("crawl", "site", *QUICK, "-O", tmp_path / "items.jsonl", cwd=EXAMPLE_PROJECT)
    items = read_items(tmp_path / "items.jsonl")
    by_path = {item["url"].rpartition("/")[2].partition("?")[0]: item for item in items}
    assert {f"/{path}" for path in by_path} == set(build_pages()) - {
        "/robots.txt",
        "/",
        "/news",
        "/archive",
        "/login",
        "/dredger?page=2",
    }
    assert [len(by_path["forum"]["posts"]), len(by_path["clock"]["comments"])] == [3, 2]
    assert len(items) == len(by_path)
    assert not re.search("WARNING|ERROR", done.stderr)
    assert "Deprecat" not in done.stderr
    for path, language, words in [
        ("bakery", "en", "Zoë Marlowe"),
        ("leuchtturm", "de", "Windstärke"),
        ("huitres", "fr", "l’école primaire"),
        ("parom", "ru", "каждые два часа"),
        ("asaichi", "ja", "朝市が開かれ"),
        ("qawarib", "ar", "صناعة القوارب"),
        ("dredger", "en", "the sound of the pump.\n\nBy Thursday"),
        ("forum", "en", "still there after two tides"),
    ]:
        assert (by_path[path]["language"], words in by_path[path]["text"]) == (language, True)
    for clutter in (
        "cookies",
        "Advertisement",
        "correct mistakes",
        "parish meeting",
        "One letter a month",
        "You are visitor",
        "Posts:",
    ):
        assert not [item["url"] for item in items if clutter in item["text"]], clutter
    assert "```python\nreading = gauge.latest()" in by_path["manual"]["markdown"]


def test_any_site_is_crawled_within_its_robots_rules(site, tmp_path):
    site.add("/robots.txt", "User-agent: *\nDisallow: /sport", "text/plain")
    scrapy(
        "crawl",
        "site",
        "-a",
        f"url={site.url}/news",
        *QUICK,
        *EVERY_PAGE,
        "-O",
        tmp_path / "items.jsonl",
        cwd=EXAMPLE_PROJECT,
    )
    assert sorted(item["url"].removeprefix(site.url) for item in read_items(tmp_path / "items.jsonl")) == [
        "/a",
        "/contact",
        "/news",
        "/weather",
    ]


def test_flushing_the_scheduler_starts_afresh(site, redis_server, tmp_path):
    site.routes[None] = 404, {}, b""
    url, feed = site.add("/0", page()), tmp_path / "items.jsonl"
    for _ in range(2):
        crawler = start_sharing_crawler(redis_server, url, feed, WAIT_FOR_WORK_SECONDS=0, SCHEDULER_FLUSH_ON_START=1)
        assert (crawler.wait(60), len(read_items(feed))) == (0, 1)


def test_two_crawlers_share_a_site_through_redis(site, redis_server, tmp_path):
    for number in range(120):
        links = "".join(f'<a href="/{(number * 3 + step) % 120}">more</a>' for step in range(4))
        site.add(f"/{number}", page(STORY + links))
    settings = {
        "MAINTEXT_DROP_DUPLICATES": 0,
        "WAIT_FOR_WORK_SECONDS": 6,
        "DOWNLOAD_DELAY": 0.1,
        "CONCURRENT_REQUESTS": 2,
    }
    crawlers = [
        start_sharing_crawler(redis_server, f"{site.url}/0", tmp_path / f"{name}.jsonl", **settings) for name in "ab"
    ]
    assert [each.wait(180) for each in crawlers] == [0, 0]
    first, second = ([item["url"] for item in read_items(tmp_path / f"{name}.jsonl")] for name in "ab")
    assert sorted(first + second) == sorted(
        f"{site.url}/{path}" for path in (*range(120), "a", "news", "sport", "weather", "contact")
    )
    assert first
    assert second
