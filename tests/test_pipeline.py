import re

import pytest
from samples import PARAGRAPHS, STORY, TEXT, TITLE, page
from scrapy.settings import Settings
from spiders import ADDON, ITEM_TYPES, PIPELINE, OwnPipeline

from scrapy_maintext import Addon, OptionError
from scrapy_maintext.settings import read_settings

FIELDS = {"url", "type", "text", "title", "authors", "published", "language", "confidence"}


@pytest.mark.parametrize(("callback", "settings"), [("with_html", PIPELINE), ("url_only", ADDON)])
def test_one_setting_gives_article_items(site, crawl, callback, settings):
    done = crawl(callback, [f"{site.url}/1"], **settings)
    [item] = done.items
    assert set(item) == FIELDS
    assert (item["text"], item["title"], item["language"]) == (TEXT, TITLE, "en")
    assert item["confidence"] > 0.8
    assert done.stats["maintext/extracted"] == 1
    assert not re.search("WARNING|ERROR", done.log)


def test_every_item_type_is_filled_and_loses_its_html(site, crawl):
    items = crawl("each_item_type", [site.url], **PIPELINE).by("type")
    assert set(items) == {each.__name__ for each in ITEM_TYPES}
    for item in items.values():
        assert (item["text"], item["title"], item.get("html")) == (TEXT, TITLE, None)


def test_html_may_be_of_any_kind(site, crawl):
    done = crawl("each_kind_of_html", [site.url], **ADDON)
    assert len(done.items) == 7
    assert {(item["text"], "html" in item) for item in done.items} == {(TEXT, False)}
    assert done.alive == 0


def test_an_item_may_name_the_url_that_redirected(site, crawl):
    old = site.add("/old", "", status=301, Location="/dir/new")
    site.add("/dir/new", page(STORY.replace("town pier", '<a href="pier">town pier</a>')))
    [item] = crawl("requested_url", [old], MAINTEXT_FIELDS=["markdown"], **ADDON).items
    assert item["url"] == old
    assert f"({site.url}/dir/pier)" in item["markdown"]


def test_items_that_are_not_pages_pass_untouched(site, crawl):
    done = crawl("not_pages", [site.url + "/", site.url + "/other", {"url": "https://example.org/"}], **ADDON)
    untouched = [item for item in done.items if "text" not in item]
    assert {"price": 3, "type": "dict"} in untouched
    assert {"url": site.url + "/other", "label": "a link", "type": "dict"} in untouched
    assert {"url": "https://example.org/", "type": "dict"} in untouched
    assert len(untouched) == 4


def test_a_value_that_the_spider_set_stays(site, crawl):
    [item] = crawl(
        "with_own_values", [site.add("/", page(head='<meta name="author" content="Ann Lee">'))], **ADDON
    ).items
    assert (item["title"], item["authors"], item["language"]) == ("Mine", [], "en")


def test_an_item_of_another_class_passes_with_no_error_unless_nothing_else_is_filled(site, crawl):
    done = crawl("with_author", [site.url + "/1"], **ADDON)
    assert sorted(each.get("text") or each["name"] for each in done.items) == sorted([TEXT, "Ida Voss"])
    assert "ERROR" not in done.log
    assert "Author has no field 'text'" in crawl("author_only", [site.url + "/1"], **ADDON).log


def test_a_class_without_a_body_field_gets_one_error_and_keeps_its_html(site, crawl):
    done = crawl("bodiless", [f"{site.url}/{n}" for n in range(3)], **PIPELINE)
    assert [(item["html"], item["title"]) for item in done.items] == [(page(), TITLE)] * 3
    assert done.log.count("Bodiless has no field 'text'") == 1


@pytest.mark.parametrize("callback", ["url_only", "holding_response"])
def test_earlier_pipelines_may_replace_and_drop_without_stalling_the_crawl(site, crawl, callback):
    big = page(head=f"<style>{'a{}' * 70_000}</style>")
    urls = [site.add(f"/{n}", big) for n in range(60)]
    done = crawl(
        callback, urls, ITEM_PIPELINES={"spiders.DropOdd": 1, "spiders.Replace": 2}, CLOSESPIDER_TIMEOUT=60, **ADDON
    )
    assert [item["text"] for item in done.items] == [TEXT] * 30
    assert done.stats["finish_reason"] == "finished"
    assert done.alive == 0


@pytest.mark.parametrize("settings", [PIPELINE, ADDON])
def test_request_beats_domain_beats_global_setting(site, crawl, settings):
    other = site.url.replace("127.0.0.1", "localhost")
    requests = [
        f"{other}/global",
        f"{site.url}/domain",
        (f"{site.url}/request", {"maintext": {"select": "//div[@class='story']/p[3]"}}),
        (f"{site.url}/skip", {"maintext": False}),
        (f"{site.url}/bad", {"maintext": {"treshold": 1}}),
    ]
    domains = {"127.0.0.1:80": {"select": ".story p:nth-child(2)"}}
    done = crawl("with_html", requests, MAINTEXT_SELECT=".story p:first-child", MAINTEXT_DOMAINS=domains, **settings)
    texts = {item["url"].rpartition("/")[2]: item.get("text") for item in done.items}
    assert texts == {
        "global": PARAGRAPHS[0],
        "domain": PARAGRAPHS[1],
        "request": PARAGRAPHS[2],
        "skip": None,
        "bad": "",
    }
    assert "did you mean 'threshold'" in done.log


def test_bad_pages_keep_their_html_and_the_crawl_goes_on(site, crawl):
    urls = [
        site.add("/empty", "<html></html>"),
        site.add("/pdf", b"%PDF-1.7"),
        site.add("/big", page() * 9),
        f"{site.url}/raise",
        f"{site.url}/fine",
    ]
    done = crawl("with_body", urls, MAINTEXT_MAX_SIZE=5_000, MAINTEXT_ALGORITHM="spiders.treacherous", **ADDON)
    items = done.by("url")
    for url in urls[:4]:
        assert set(items[url]) == FIELDS | {"html"}
        assert (items[url]["text"], items[url]["authors"], items[url]["confidence"]) == ("", [], 0)
    assert items[urls[4]]["text"] == TEXT
    assert (done.stats["maintext/failed"], done.stats["maintext/empty"]) == (3, 1)
    assert done.stats["maintext/sites/127.0.0.1/failed"] == 3
    assert "MAINTEXT_MAX_SIZE" in done.log


def test_a_failing_attribute_costs_only_itself(site, crawl):
    done = crawl("with_broken_authors", [site.url], **ADDON)
    [item] = done.items
    assert (item["text"], item["title"], item["authors"]) == (TEXT, TITLE, [])
    assert (done.stats["maintext/attribute_failed/authors"], done.stats["maintext/extracted"]) == (1, 1)
    assert "No authors for" in done.log


def test_dropping_is_opt_in_and_logs_no_page(site, crawl):
    done = crawl("each_item_type", [site.url], MAINTEXT_MIN_LENGTH=10_000, **PIPELINE)
    assert not done.items
    assert done.stats["maintext/dropped"] == len(ITEM_TYPES)
    assert "MAINTEXT_MIN_LENGTH" in done.log
    assert "<article>" not in done.log


def test_field_names_are_settings(site, crawl):
    names = {"MAINTEXT_URL_FIELD": "link", "MAINTEXT_HTML_FIELD": "raw", "MAINTEXT_KEEP_HTML": True}
    [item] = crawl("renamed", [site.url + "/"], MAINTEXT_FIELDS={"text": "body"}, **names, **PIPELINE).items
    assert item == {"link": site.url + "/", "raw": page(), "body": TEXT, "type": "dict"}


def test_clean_html_may_take_the_place_of_the_raw(site, crawl):
    [item] = crawl("with_html", [site.url], MAINTEXT_FIELDS="html,title", **PIPELINE).items
    assert item["html"] == STORY.replace("</p><p>", "</p>\n<p>")


def test_a_bad_setting_stops_the_crawl_before_any_request(site, start_crawl):
    with start_crawl("url_only", [site.url], MAINTEXT_DOMAINS={"example.com": {"select": "div["}}, **ADDON) as process:
        assert "MAINTEXT_DOMAINS['example.com']: bad selector 'div['" in process.communicate(timeout=60)[1]
    assert not site.requests


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("MAINTEXT_TRESHOLD", 0.5, "did you mean 'MAINTEXT_THRESHOLD'"),
        ("MAINTEXT_THRESHOLD", "high", "MAINTEXT_THRESHOLD: threshold must be a number from 0 to 1"),
        ("MAINTEXT_WORKERS", -1, "MAINTEXT_WORKERS"),
        ("MAINTEXT_SITE_MEMORY", "perhaps", "MAINTEXT_SITE_MEMORY"),
        ("MAINTEXT_FIELDS", ["author"], "did you mean 'authors'"),
        ("MAINTEXT_FIELDS", {"text": "body", "markdown": "body"}, "of its own"),
        ("MAINTEXT_DOMAINS", "{oops", "MAINTEXT_DOMAINS"),
        ("MAINTEXT_DOMAINS", ["example.com"], "must map domains"),
        ("MAINTEXT_MODEL", "missing.npz", "cannot load the model missing.npz"),
    ],
)
def test_a_bad_setting_is_named(name, value, message):
    with pytest.raises(OptionError, match=message):
        read_settings(Settings({name: value}))


def test_settings_may_be_command_line_strings():
    found = read_settings(
        Settings({"MAINTEXT_DOMAINS": '{"example.com": 0.7}', "MAINTEXT_WORKERS": "2", "MAINTEXT_KEEP_HTML": "0"})
    )
    assert (found.domains.for_url("http://example.com").threshold, found.workers, found.keep_html) == (0.7, 2, False)


@pytest.mark.parametrize(
    "pipelines", [{OwnPipeline: 5}, {"scrapy_maintext.MainTextPipeline": None, "gone.Class": None}]
)
def test_the_addon_respects_what_the_user_listed(pipelines):
    settings = Settings({"ITEM_PIPELINES": pipelines})
    Addon().update_settings(settings)
    assert settings.getdict("ITEM_PIPELINES") == pipelines
    assert list(settings.getdict("DOWNLOADER_MIDDLEWARES").values()) == [585]
