"""Whatever the order of a crawl, each page's text is in exactly one item."""

import json
import re
from collections import Counter
from random import Random
from urllib.request import urlopen

import pytest
from conftest import start_sharing_crawler
from samples import page, story
from spiders import ADDON

from scrapy_maintext import extract

SETTINGS = ADDON | {
    "MAINTEXT_KINDS": "article",
    "MAINTEXT_MAX_PAGES": 10,
    "MAINTEXT_DROP_DUPLICATES": True,
    "RETRY_ENABLED": False,
}


def add_story(site, name, count, failing=(), folder="news", counts_from=1):
    """Returns the address and the mark of each page that answers."""
    paths = [f"/{folder}/{name}" + f"?page={number - 1 + counts_from}" * (number > 1) for number in range(1, count + 1)]
    found = {}
    for number, path in enumerate(paths, 1):
        mark = f"M{name}p{number}"
        pager = "".join(
            f'<a href="{each}">{at}</a> ' if at != number else f"<b>{at}</b> " for at, each in enumerate(paths, 1)
        )
        pager += f'<a rel="next" href="{paths[number]}">Next</a>' if number < count else ""
        body = "".join(f"<p>{text}</p>" for text in story(mark)).replace(".</p>", f" in file {mark}.</p>", 1)
        html = page(
            body, title=f"Harbour story {name} of the week", byline="<p>By Ida Voss, <time>3 May 2021</time></p>"
        )
        url = site.add(
            path,
            html.replace("</main>", f'<div class="pager">{pager}</div></main>'),
            status=500 if number in failing else 200,
        )
        found |= {} if number in failing else {url: mark}
    return found


def drawn(site, seed):
    random, marks, starts = Random(seed), [], []
    for number in range(8):
        count = random.choice([1, 2, 3, 9, 10, 11, random.randint(1, 30)])
        failing = {at for at in range(2, count + 1) if random.random() < 0.1}
        for folder in ["news", "reprint"][: random.choice([1, 1, 2])]:
            pages = add_story(site, f"s{number}", count, failing, folder, counts_from=number % 2)
            starts += random.sample(sorted(pages), random.randint(1, min(3, len(pages))))
        marks += pages.values()
    random.shuffle(starts)
    return starts, marks


def marks_in(items):
    found = [re.findall(r"M(s\d+)p(\d+)", each["text"]) for each in items]
    assert all(len({name for name, _ in each}) == 1 for each in found)
    return Counter(f"M{name}p{number}" for each in found for name, number in each)


@pytest.mark.parametrize(
    ("seed", "more"), [(0, {}), (1, {}), (2, {"CONCURRENT_REQUESTS": 1}), (3, {"MAINTEXT_WORKERS": 2})]
)
def test_each_page_comes_once(site, crawl, seed, more):
    starts, marks = drawn(site, seed)
    assert marks_in(crawl("following", starts, **SETTINGS, **more).items) == Counter(marks)


def test_also_over_a_pause(site, crawl, tmp_path):
    starts, marks = drawn(site, 4)
    settings = SETTINGS | {"JOBDIR": str(tmp_path / "job"), "CONCURRENT_REQUESTS": 2}
    before = crawl("following", starts, **settings, CLOSESPIDER_ITEMCOUNT=2).items
    after = crawl("following", starts, **settings).items
    assert before
    assert after
    assert marks_in(before + after) == Counter(marks)


def test_and_with_two_crawlers(site, redis_server, tmp_path):
    firsts, marks = [], []
    for number in range(100):
        for folder in "news", "reprint":
            pages = add_story(site, f"s{number}", 2 + number % 2, folder=folder)
            firsts.append(next(iter(pages)))
        marks += pages.values()
    site.add("/", "<ul>" + "".join(f'<li><a href="{each}">A story</a>' for each in firsts))
    site.routes[None] = 404, {}, b""
    feeds = [tmp_path / f"{name}.jsonl" for name in "ab"]
    crawlers = [start_sharing_crawler(redis_server, f"{site.url}/", each, WAIT_FOR_WORK_SECONDS=4) for each in feeds]
    assert [each.wait(180) for each in crawlers] == [0, 0]
    items = [json.loads(line) for each in feeds for line in each.read_text("utf-8").splitlines()]
    assert (len(items), marks_in(items)) == (100, Counter(marks))


@pytest.mark.parametrize("count", [2, 3, 10, 25])
def test_no_pager_is_in_the_text(site, count):
    for url in add_story(site, "s2", count):
        with urlopen(url) as response:
            assert "1 2" not in extract(response.read(), url).text


@pytest.mark.parametrize("order", [1, -1])
def test_a_view_of_all_its_pages_is_a_copy_of_the_story(site, crawl, order):
    pages = add_story(site, "s1", 3)
    text = "".join(f"<p>{line}</p>" for url in pages for line in extract(urlopen(url).read()).text.split("\n\n"))
    whole = site.add("/whole/s1", page(text, title="Harbour story s1 of the week"))
    items = crawl("following", [next(iter(pages)), whole][::order], **SETTINGS, CONCURRENT_REQUESTS=1).items
    assert marks_in(items) == Counter(pages.values())


def add_with_neighbours(site, paths):
    """A story whose pages link only to the one before and the one after."""
    for number, path in enumerate(paths):
        text = "".join(f"<p>{each}</p>" for each in story(path)).replace(".</p>", f" in file Ms1p{number}.</p>", 1)
        pager = f'<a href="{paths[number - 1]}">Previous page</a> ' * (number > 0)
        pager += "".join(f'<a href="{each}">Next page</a>' for each in paths[number + 1 : number + 2])
        site.add(path, page(text).replace("</main>", f'<div class="pager">{pager}</div></main>'))
    return [site.url + each for each in paths], Counter(f"Ms1p{number}" for number in range(len(paths)))


@pytest.mark.parametrize("start", [0, 1, 2])
def test_a_story_is_gathered_backwards_by_its_links(site, crawl, start):
    urls, marks = add_with_neighbours(site, ["/2021/05/pier/", "/2021/05/pier/2/", "/2021/05/pier/3/"])
    items = crawl("following", [urls[start]], **SETTINGS).items
    assert (len(items), marks_in(items)) == (1, marks)


@pytest.mark.parametrize("start", [0, 1, 2])
def test_no_page_is_lost_where_nothing_shows_that_they_count_from_zero(site, crawl, start):
    urls, marks = add_with_neighbours(site, ["/news/pier", "/news/pier?page=1", "/news/pier?page=2"])
    assert marks_in(crawl("following", [urls[start]], **SETTINGS | {"MAINTEXT_DROP_DUPLICATES": False}).items) == marks


def test_the_first_page_is_known_under_its_number_too(site, crawl):
    pages = add_story(site, "s1", 3)
    site.routes["/news/s1?page=1"] = site.routes["/news/s1"]
    starts = [f"{site.url}/news/s1?page=1", *pages]
    items = crawl("following", starts, **SETTINGS | {"MAINTEXT_DROP_DUPLICATES": False}).items
    assert (len(items), marks_in(items)) == (1, Counter(pages.values()))


def test_a_notice_in_place_of_a_page_is_a_gap(site, crawl):
    first, second, _ = add_story(site, "s1", 3)
    site.add("/news/s1?page=2", "<title>Harbour story s1 of the week</title><h1>Too many requests</h1><p>Try later.")
    [item] = crawl("following", [first], **SETTINGS, MAINTEXT_FIELDS="text,next_page").items
    assert ("Try later" in item["text"], item["next_page"]) == (False, second)
