"""The ways in which spiders and Scrapy's own tools meet the add-on."""

import json
import subprocess
import sys

from conftest import ENVIRONMENT, TESTS, scrapy
from samples import TEXT, TITLE, URL, page
from scrapy import Request
from scrapy.http import HtmlResponse
from spiders import ADDON

from scrapy_maintext import extract

SPIDER = """
import scrapy

class Spider(scrapy.Spider):
    name = "own"
    custom_settings = {"ADDONS": {"scrapy_maintext.Addon": 100}}

    async def start(self):
        yield scrapy.Request(self.url, errback=self.failed)

    def parse(self, response):
        yield {"url": response.url}

    def failed(self, failure):
        yield {"url": failure.request.url, "error": "failed"}
"""
IN_DAEMON = """
import multiprocessing, runpy, sys

process = multiprocessing.get_context("fork").Process(target=runpy.run_path, args=[sys.argv.pop(1)], daemon=True)
process.start()
process.join()
"""


def test_a_url_without_its_query_or_the_canonical_one_names_the_page(crawl, site):
    url = site.add("/story?from=home", page(head='<link rel="canonical" href="/2026/pier">'))
    assert [item["text"] for item in crawl("other_urls", [url], **ADDON).items] == [TEXT, TEXT]


def test_a_crawl_that_filled_nothing_says_why(crawl, site):
    done = crawl("unrelated_url", [site.url], **ADDON)
    assert done.stats["maintext/unmatched"] == 1
    assert "WARNING: No item was filled" in done.log


def test_html_stays_when_no_body_was_written(crawl, site):
    [item] = crawl("with_own_text", [site.url], **ADDON).items
    assert (item["text"], item["html"], item["title"]) == ("A link", page(), TITLE)


def test_an_empty_page_reaches_a_json_feed(crawl, site, tmp_path):
    feed = tmp_path / "out.json"
    crawl("with_body", [site.add("/empty", "<html></html>")], **ADDON, FEEDS={str(feed): {"format": "json"}})
    assert [item["html"] for item in json.loads(feed.read_text())] == ["<html></html>"]


def test_an_errbacks_item_is_not_filled_from_the_error_page(site, tmp_path):
    (tmp_path / "own.py").write_text(SPIDER)
    url = site.add("/gone", page(), status=404)
    done = scrapy("runspider", "own.py", "-a", f"url={url}", "-O", "-:jsonl", cwd=tmp_path)
    assert json.loads(done.stdout) == {"url": url, "error": "failed"}


def test_scrapy_parse_fills_the_item(site, tmp_path):
    (tmp_path / "own.py").write_text(SPIDER)
    (tmp_path / "project.py").write_text('SPIDER_MODULES = ["own"]')
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = project")
    assert TITLE in scrapy("parse", "--spider", "own", "--pipelines", "--nocolour", site.url, cwd=tmp_path).stdout


def test_workers_under_a_daemonic_parent_fail_at_the_start(site, start_crawl, tmp_path):
    with start_crawl("url_only", [site.url], **ADDON, MAINTEXT_WORKERS=1) as process:
        process.kill()  # Only its job is wanted.
    command = [sys.executable, "-c", IN_DAEMON, TESTS / "run_crawl.py", tmp_path]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=120)
    assert "daemonic" in done.stderr
    assert site.requests == []


def test_a_callback_sees_the_article_of_its_item(crawl, site):
    domains = {"127.0.0.1": {"remove": "div.story p:first-child"}}
    [item] = crawl("extracting", [site.url], **ADDON, MAINTEXT_DOMAINS=domains).items
    assert item["in_callback"] == item["text"] == TEXT.partition("\n\n")[2]


def test_a_response_brings_its_url_encoding_and_options_and_is_extracted_once():
    request = Request(URL, meta={"maintext": {"select": "footer"}})
    headers = {"Content-Type": "text/html; charset=windows-1252"}
    response = HtmlResponse(URL, body=page().encode("cp1252"), headers=headers, request=request)
    article = extract(response)
    assert (article.text, article.page.url) == ("© Coast News. All rights reserved.", URL)
    assert extract(response) is article
    assert extract(response, select="div.story").text == TEXT
