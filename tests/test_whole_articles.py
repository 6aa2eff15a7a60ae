"""Crawls that give only the wanted kinds, once each, with all their pages."""

from pathlib import Path

import pytest
from samples import LISTING, POSTS, STORY, THREAD, TITLE, page, story
from spiders import ADDON

from scrapy_maintext import MainTextError, extract
from scrapy_maintext.crawl.seen import Seen
from scrapy_maintext.options import ATTRIBUTES

RELEASED = Path(__file__).parent / "released/0.1.0"


def part(number, following):
    link = f'<div class="pager"><a href="{following}" rel="next">Next</a></div>' if following else ""
    return page("".join(f"<p>{text}</p>" for text in story(number)) + link, title=TITLE + "!" * (number - 1))


def text_of(*numbers):
    return "\n\n".join(text for number in numbers for text in story(number))


def test_only_the_wanted_kinds_come_out(crawl, site):
    urls = [site.add("/story", page()), site.add("/news", LISTING), site.add("/thread", THREAD)]
    done = crawl("url_only", urls, **ADDON, MAINTEXT_KINDS=["article"])
    assert list(done.by("url")) == urls[:1]
    assert [done.stats[f"maintext/kinds/{kind}"] for kind in ("article", "listing", "forum")] == [1, 1, 1]
    assert done.stats["maintext/dropped/kind"] == 2


@pytest.mark.parametrize("workers", [0, 1])
def test_every_attribute_reaches_the_item_and_each_feed(crawl, site, tmp_path, workers):
    feeds = {str(tmp_path / f"out.{form}"): {"format": form} for form in ("json", "jsonl", "csv", "xml")}
    url = site.add("/thread", THREAD)
    done = crawl("url_only", [url], **ADDON, MAINTEXT_FIELDS=ATTRIBUTES, MAINTEXT_WORKERS=workers, FEEDS=feeds)
    assert done.items == [{"url": url, "type": "dict"} | extract(THREAD, url).to_dict()]
    for path in feeds:
        assert POSTS[2][0] in Path(path).read_text("utf-8")


def test_a_version_1_model_has_every_attribute():
    values = extract(THREAD, model=str(next(RELEASED.glob("*.npz")))).to_dict()
    assert (values["kind"], len(values["posts"])) == ("forum", len(POSTS))


def test_duplicates_are_dropped_also_after_a_pause(crawl, site, tmp_path):
    settings = ADDON | {"MAINTEXT_DROP_DUPLICATES": True, "JOBDIR": str(tmp_path / "job")}
    copies = [f"{site.url}/story?utm_source={number}" for number in range(5)]
    alike = site.add("/alike", page(STORY.replace("six weeks", "ten weeks")))
    empty = [site.add(f"/empty{number}", "<html></html>") for number in range(2)]
    done = crawl("url_only", [*copies, alike, *empty], **settings)
    assert (len(done.items), done.stats["maintext/dropped/duplicate"]) == (4, 4)
    assert crawl("url_only", [f"{site.url}/later"], **settings).items == []


def test_the_record_of_bodies_survives_a_kill_and_names_a_newer_version(tmp_path):
    path = tmp_path / "seen"
    seen = Seen(path)
    seen.add(["one"])
    seen.close()
    path.write_bytes(path.read_bytes() + b"half")
    assert ["one" in Seen(path), "two" in Seen(path)] == [True, False]
    path.write_bytes(path.read_bytes().replace(b"version 1", b"version 9"))
    with pytest.raises(MainTextError, match="version 9"):
        Seen(path)


@pytest.mark.parametrize("workers", [0, 1])
def test_pages_are_joined_once_and_loops_end(crawl, site, workers):
    first = site.add("/pier", part(1, "?page=2"))
    second = site.add("/pier?page=2", part(2, "?page=3"))
    site.add("/pier?page=3", part(3, "?page=4"))
    site.add("/pier?page=4", "", status=302, Location="/pier")
    settings = {"MAINTEXT_MAX_PAGES": 9, "MAINTEXT_WORKERS": workers, "CONCURRENT_REQUESTS": 1}
    done = crawl("url_only", [first, second], **ADDON, **settings)
    assert [(item["url"], item["title"], item["text"]) for item in done.items] == [(first, TITLE, text_of(1, 2, 3))]


def test_a_later_page_that_fails_costs_only_itself(crawl, site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /barred?page=2", "text/plain")
    site.routes[None] = 404, {}, page().encode()
    urls = [site.add(f"/{name}", part(1, "?page=2")) for name in ("gone", "barred")]
    done = crawl("url_only", urls, **ADDON, MAINTEXT_MAX_PAGES=3, ROBOTSTXT_OBEY=True)
    assert [item["text"] for item in done.items] == [text_of(1)] * 2
    assert done.stats["maintext/pages/failed"] == done.log.count("goes on without its page") == 2
    assert "/barred?page=2" not in site.requests
