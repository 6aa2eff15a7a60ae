"""`ArticleSpider` in a project, and `MAINTEXT_HISTORY` with any spider."""

import json
import re
import resource
import signal
from contextlib import closing
from functools import partial

import pytest
from blogs import SHELL, add_posts, add_story, canonical, listing, post
from forked import Command
from samples import story
from spiders import ADDON

from scrapy_maintext.history.database import Database

HISTORY = "-s", "MAINTEXT_HISTORY=history"
SPIDERS = {
    "articles": "class Own(ArticleSpider):\n    start_urls = {urls!r}\n    {members}\n",
    "any": """class Own(scrapy.Spider):
    name, start_urls, custom_settings = "own", {urls!r}, {{"ADDONS": {{"scrapy_maintext.Addon": 100}}}}
    def parse(self, response):
        yield {{"url": response.url}}
""",
}


@pytest.fixture
def spider(blog, tmp_path):
    def start(*more, kind="articles", urls=None, members="pass", adds=False, **named):
        source = SPIDERS[kind].format(urls=urls or [f"{blog.url}/blog/"], members=members)
        (tmp_path / "own.py").write_text(
            f"import scrapy, scrapy_maintext\n{source.replace('(Art', '(scrapy_maintext.Art')}"
        )
        quiet = "-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0", "-L", "INFO"
        return Command(
            "runspider", "own.py", "-o" if adds else "-O", "items.jsonl", *quiet, *more, cwd=tmp_path, **named
        )

    def run(*more, **named):
        blog.requests.clear()
        run.said = start(*more, **named).wait().said
        assert "Traceback" not in run.said, run.said
        items = [json.loads(line) for line in (tmp_path / "items.jsonl").read_bytes().splitlines()]
        assert len({each["url"] for each in items}) == len(items)
        return {each["url"].removeprefix(blog.url): each for each in items}

    run.start = start
    return run


@pytest.mark.parametrize("first", ["/blog/", "/blog/llms.txt"])
def test_a_page_that_is_also_markdown_is_given_once(blog, spider, first):
    blog.add("/blog/2.md", "\n\n".join(["# Report number 2 from the pier", "In Markdown.", *story(2)]), "text/markdown")
    blog.add("/blog/llms.txt", "# News\n\n- [Two](2.md)", "text/plain")
    assert len({"/blog/2", "/blog/2.md"} & set(spider(*HISTORY, urls=[blog.url + first]))) == 1
    assert not {"/blog/2", "/blog/2.md"} & set(spider(*HISTORY))


def test_an_item_that_a_spider_middleware_has_copied_is_not_extracted_again(blog, spider):
    members = """class Copier:
        def process_spider_output(self, response, result):
            return (dict(found) if isinstance(found, dict) else found for found in result)
        async def process_spider_output_async(self, response, result):
            async for found in result:
                yield dict(found) if isinstance(found, dict) else found
    custom_settings = {"SPIDER_MIDDLEWARES": {Copier: 2000}}"""
    assert sorted(spider(members=members)) == ["/blog/0", "/blog/1", "/blog/2"]
    copied = re.search(r"'maintext/extracted': \d+", spider.said)[0]
    spider()
    assert copied in spider.said


def test_it_gives_each_article_once_and_whole_and_nothing_else(blog, spider):
    add_story(blog, 3)
    add_posts(blog, [0, 1], ["/blog/walk?page=2", "/blog/walk?page=3", "/blog/shell", "/blog/copy", "/shop/1"])
    blog.add("/blog/shell", SHELL)
    blog.add("/blog/copy", post(0, head=canonical("/blog/0")))
    items = spider()
    assert (sorted(items), items["/blog/walk"]["text"].count("\n\n")) == (["/blog/0", "/blog/1", "/blog/walk"], 11)
    assert "change" not in items["/blog/0"]
    assert re.search("'maintext/extracted': [45],", spider.said)  # The pipeline does not read them again.


@pytest.mark.parametrize(
    ("members", "paths"),
    [
        ("allow = '/2'", ["/blog/2"]),
        ("deny = ['/0']", ["/blog/1"]),
        ("stays_in_folder, deny = False, 'blog/.'", ["/shop/1"]),
        ("custom_settings = {'MAINTEXT_KINDS': ['forum']}", []),
    ],
)
def test_its_members_and_a_projects_settings(spider, members, paths):
    assert sorted(spider(members=members)) == paths


@pytest.mark.parametrize("order", [1, -1])
def test_the_canonical_address_wins_within_each_site(blog, other_site, spider, order):
    blog.add("/blog/", listing(["/blog/a", "/blog/b", "/blog/x", "/blog/y"][::order]))
    for name, number, named in ("a", 1, "b"), ("b", 1, "b"), ("x", 2, "y"), ("y", 2, "x"):
        blog.add(f"/blog/{name}", post(number, head=canonical(f"/blog/{named}")))
    other_site.routes |= blog.routes
    items = spider("-s", "CONCURRENT_REQUESTS=1", urls=[f"{each.url}/blog/" for each in (blog, other_site)])
    assert (len(items), {"/blog/b", f"{other_site.url}/blog/b"} <= set(items)) == (4, True)


def test_with_a_history_it_gives_what_is_new_changed_or_moved(blog, spider):
    add_posts(blog, range(8))
    spider(*HISTORY)
    blog.add("/blog/", listing(["/blog/moved", "/blog/renamed", "/blog/copy", "/blog/9"]))
    blog.add("/blog/0", "Not sent again", ETag='"0"')
    blog.add("/blog/1", post(1, "Corrected report"))
    blog.add("/blog/2", "", status=301, Location="/blog/moved")
    del blog.routes["/blog/3"]
    blog.add("/blog/5", post(5, paragraphs=["Please log in to read the rest of this report from the pier."]))
    for name, number in ("moved", 2), ("renamed", 3), ("copy", 4), ("9", 9):
        blog.add(f"/blog/{name}", post(number))
    changes = {path[6:]: each["change"] for path, each in spider(*HISTORY).items()}
    assert changes == {"1": "changed", "moved": "new", "renamed": "new", "9": "new"}
    assert all(f"'maintext/history/{each}" in spider.said for each in ("gone': 2", "held': 1"))
    assert spider(*HISTORY) == {}


def test_it_gives_no_notice_and_does_give_a_rewritten_or_accepted_article(blog, spider):
    add_posts(blog, range(8))
    spider(*HISTORY)
    for number in 0, 1:
        blog.add(f"/blog/{number}", post(50, paragraphs=[*story(50), f"Please quote the reference 700{number}."]))
    blog.add("/blog/2", post(60))
    assert list(spider(*HISTORY)) == ["/blog/2"]
    assert list(spider(*HISTORY, "-a", f"accept={blog.url}/blog/1")) == ["/blog/1"]


def test_a_site_whose_pages_mostly_fail_is_an_error_without_a_history_too(blog, spider):
    for url in add_posts(blog, range(10, 15))[1:]:
        blog.add(url.removeprefix(blog.url), "", status=403)
    assert (list(spider()), f"ERROR: {blog.url[7:]} is broken" in spider.said) == (["/blog/10"], True)


def test_a_broken_site_is_an_error(blog, spider):
    spider(*HISTORY)
    for number in range(3):
        blog.add(f"/blog/{number}", SHELL)
    assert (spider(*HISTORY), f"ERROR: {blog.url[7:]} is broken" in spider.said) == ({}, True)


def test_a_paused_job_gives_each_article_once(blog, spider, tmp_path):
    add_posts(blog, range(30))
    route, job = blog.routes["/blog/20"], ("-s", "JOBDIR=job")
    blog.routes["/blog/20"] = lambda request: (first.send(signal.SIGINT), route)[1]
    first = spider.start(*job, "-s", "DOWNLOAD_DELAY=0.02")
    first.wait()
    blog.routes["/blog/20"] = route
    given = len((tmp_path / "items.jsonl").read_bytes().splitlines())
    assert 0 < given == 30 - len(spider(*job)) < 30


@pytest.mark.parametrize("kind", SPIDERS)
def test_a_history_loses_no_article_to_a_kill(blog, spider, kind):
    urls = add_posts(blog, range(12))
    named = {"kind": kind, "urls": urls if kind == "any" else None}
    route = blog.routes["/blog/5"]
    blog.routes["/blog/5"] = lambda request: (first.send(signal.SIGKILL), route)[1]
    first = spider.start(*HISTORY, "-s", "DOWNLOAD_DELAY=0.05", **named)
    first.wait()
    blog.routes["/blog/5"] = route
    assert [len(spider(*HISTORY, **named)) for _ in range(2)] == [12, 0]


def test_a_history_loses_no_article_to_a_full_disk(blog, spider, tmp_path):
    urls = [
        blog.add(
            f"/{at}", post(at, paragraphs=[f"{line} and {at}. {'Words go on and on. ' * 99}" for line in range(99)])
        )
        for at in range(6)
    ]
    room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (700_000, 700_000))
    assert "will give articles again" in spider.start(*HISTORY, kind="any", urls=urls, before=room).wait().said
    again = spider.start(*HISTORY, "-s", "FEED_MODE=append", kind="any", urls=urls, adds=True).wait()
    assert again.returncode == 0, again.said[-600:]
    assert {json.loads(line)["url"] for line in (tmp_path / "items.jsonl").read_bytes().splitlines()} == set(urls)


def test_a_history_that_another_process_has_is_refused(blog, spider, tmp_path):
    with closing(Database(tmp_path / "history", locks=True)):
        said = spider.start(*HISTORY, kind="any").wait().said
    assert ("another run is writing to history" in said, blog.requests) == (True, [])


def test_a_history_gives_only_what_changed_and_got_through(site, crawl, tmp_path):
    urls = [site.add(f"/{number}", post(number)) for number in range(3)]
    settings = ADDON | {"MAINTEXT_HISTORY": str(tmp_path / "history"), "MAINTEXT_DROP_DUPLICATES": True}
    assert len(crawl("url_only", urls, **settings, ITEM_PIPELINES={"spiders.DropOdd": 300}).items) == 2
    site.add("/2", post(2, "Corrected report"))
    items = crawl("url_only", [*urls[1:], site.add("/copy", post(0))], **settings).items
    assert {each["url"]: each["change"] for each in items} == {urls[1]: "new", urls[2]: "changed"}
