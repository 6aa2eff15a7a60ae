"""Files that a release wrote must open in every later one, and give the results that they gave then.

Each folder in released/ was written by the release that it is named after. Never write one again.
Where a release brought a new format of model, it has its own, with the vocabulary cut to the words of these pages.
"""

import base64
import json
import re
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from conftest import HTML, scrapy
from samples import NOTICE, URL
from spiders import ADDON

from scrapy_maintext import Options, extract
from scrapy_maintext.algorithms.learned import assessment_of
from scrapy_maintext.crawl.job import run_job
from scrapy_maintext.crawl.site_memory import SiteMemory
from scrapy_maintext.labels.store import Store, read_labels
from scrapy_maintext.read import Input
from scrapy_maintext.settings import read_settings
from scrapy_maintext.workbench.app import create_app

RELEASED = Path(__file__).parent / "released"
RESULTS = {each.name: json.loads((each / "results.json").read_text("utf-8")) for each in sorted(RELEASED.iterdir())}
SITE = "news.example.com"
LESS_CLUTTERED = "chinese", "listing"  # Before 0.3.0, their bodies had comments and bylines, whatever the model.
ARGUABLE = ("news",)  # Models differ on its last lines.


def html_of(release, name):
    return (RELEASED / release / f"pages/{name}.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("release", "name"), [(release, name) for release in RESULTS for name in RESULTS[release].get("model", ())]
)
def test_a_model_scores_each_block_as_it_did(release, name):
    model, then = str(RELEASED / release / "model.npz"), RESULTS[release]["model"][name]
    article = extract(html_of(release, name), URL, model=model)
    probabilities = np.clip(assessment_of(article.page, model).prediction.belief.astype(float), 1e-4, 1 - 1e-4)
    assert np.log(probabilities / (1 - probabilities)) == pytest.approx(then["logits"], abs=0.02)
    if name in LESS_CLUTTERED and release < "0.3.0":
        assert set(article.text.splitlines()) <= set(then["text"].splitlines())
        return
    assert article.text == then["text"]
    if "kind" in then:
        assert (article.kind, article.confidence) == (then["kind"], pytest.approx(then["confidence"], abs=0.01))
    else:
        assert article.confidence > 0.8


def test_a_site_memory_knows_the_same_blocks_and_places():
    memory, then, html = SiteMemory(10_000), RESULTS["0.1.0"]["memory"], html_of("0.1.0", "report")
    memory.load(RELEASED / "0.1.0/memory.jsonl")
    outcome = run_job(Input(html, URL), Options(), ("text",), memory.template(SITE))
    assert NOTICE in extract(html, URL).text
    assert outcome.values["text"] == then["text"]
    assert outcome.observation.blocks == {name: tuple(titles) for name, titles in then["blocks"]}
    assert sorted(outcome.observation.places) == then["places"]


@pytest.mark.parametrize("release", RESULTS)
def test_a_samples_store_has_every_page_label_and_option(release, tmp_path):
    path, results = Path(shutil.copy(RELEASED / release / "samples.sqlite", tmp_path)), RESULTS[release]
    with closing(Store(path)) as store:
        ids = {row["url"].rpartition("/")[2]: row["id"] for row in store.pages(SITE)}
        assert {name: store.sample(ids[name]).html for name in ids} == {
            name: html_of(release, name) for name in ("news", "chinese", "report")
        }
        assert {domain: each.options for domain, each in store.drafts().items()} == results.get("options", {})
    assert [each.text for each in read_labels(path)] == [each["label"] for each in results["samples"].values()]
    workbench = create_app(path, lambda: read_settings({}), "t").test_client()
    for name, then in results["samples"].items():
        shown = workbench.get(f"/api/pages/{ids[name]}?token=t").json
        assert [shown["structure"]["blocks"][at]["text"] for at in shown["wanted"]] == then["blocks"]
        assert shown["threshold"] == results.get("options", {}).get(SITE, {}).get("threshold", 0.5)


def test_a_record_of_bodies_drops_what_its_crawl_had_seen(crawl, site, tmp_path):
    (tmp_path / "job").mkdir()
    shutil.copy(RELEASED / "0.2.0/maintext-seen", tmp_path / "job")
    seen = [name for name in RESULTS["0.2.0"]["seen"] if name not in (*LESS_CLUTTERED, *ARGUABLE)]
    assert seen
    urls = [site.add(f"/{name}", html_of("0.2.0", name)) for name in (*seen, "report")]
    done = crawl("url_only", urls, **ADDON, MAINTEXT_DROP_DUPLICATES=True, JOBDIR=str(tmp_path / "job"))
    assert list(done.by("url")) == urls[-1:]


@pytest.fixture
def release():
    return "0.3.0"


@pytest.fixture
def crawl_again(release, site, tmp_path):
    """In a copy of what the release stored, on the site as it last saw it. A proxy gives that site its old address."""
    shutil.copytree(RELEASED / release, tmp_path, dirs_exist_ok=True)
    site.routes[None] = 404, {}, b""
    for row in map(json.loads, (tmp_path / "site.jsonl").read_text("utf-8").splitlines()):
        body = row["html"].encode() if "html" in row else base64.b64decode(row["base64"])
        site.routes[row["url"]] = 200, HTML | row["headers"], body

    def crawl(*arguments):
        done = scrapy("maintext", "crawl", f"http://{SITE}/blog/", *arguments, cwd=tmp_path, proxy=site.url)
        assert done.returncode == 0, done.stderr
        return done.stderr

    return crawl


def files_in(folder):
    """Without the title as a heading, which 0.3.0 did not write."""
    return {path.name: re.sub(rb"(\n---\n\n)# .*\n\n", rb"\1", path.read_bytes()) for path in folder.rglob("*.md")}


def test_a_crawled_folder_is_found_unchanged_and_what_had_gone_can_be_pruned(crawl_again, tmp_path):
    then = files_in(tmp_path / "folder")
    assert "0 new, 0 changed, 5 same" in crawl_again("-o", "folder/")
    assert files_in(tmp_path / "folder") == then
    crawl_again("-o", "folder/", "--prune")
    del then["withdrawn.md"]
    assert files_in(tmp_path / "folder") == then


@pytest.mark.parametrize("release", ["0.4.0"])
def test_a_folder_with_pictures_is_found_unchanged_and_no_picture_is_fetched_again(crawl_again, site, tmp_path):
    def stored():
        return {path.name: path.read_bytes() for path in (tmp_path / "folder").rglob("[!.]*.*") if path.is_file()}

    then = stored()
    assert "0 new, 0 changed, 4 same" in crawl_again("-o", "folder/", "--images")
    assert stored() == then
    crawl_again("-o", "folder/", "--images", "--prune")
    then["withdrawn.md.bak"] = then.pop("withdrawn.md")
    assert stored() == then
    assert not [url for url in site.requests if url.endswith((".gif", ".svg"))]


@pytest.mark.parametrize("release", ["0.4.0"])
def test_a_feed_is_written_again_from_its_ledger_when_a_page_fails(crawl_again, site, tmp_path):
    def stored():
        """The confidence is that of today's model."""
        return re.sub(rb'"confidence": [\d.]+', b"", (tmp_path / "whole.jsonl").read_bytes())

    then = stored()
    assert "0 new, 0 changed, 4 same" in crawl_again("-o", "whole.jsonl")
    assert stored() == then
    shutil.copy(RELEASED / "0.4.0/.whole.jsonl.history", tmp_path)
    site.add(f"http://{SITE}/blog/pictured", "", status=500)
    assert "0 new, 0 changed, 3 same" in crawl_again("-o", "whole.jsonl")
    assert stored() == then


@pytest.mark.parametrize("release", ["0.4.0"])
def test_the_history_of_any_spider_drops_what_it_had_given(crawl_again, crawl, site, tmp_path):
    requests = [(f"http://{SITE}/blog/{name}", {"proxy": site.url}) for name in ("plain", "pictured", "thread", "walk")]
    done = crawl("url_only", requests, **ADDON, MAINTEXT_HISTORY=str(tmp_path / "addon.history"))
    assert [(item["url"], item["change"]) for item in done.items] == [(f"http://{SITE}/blog/walk", "new")]


@pytest.mark.parametrize("release", ["0.3.0", "0.4.0"])
def test_a_file_that_was_edited_under_the_old_release_is_left_when_its_page_changes_later(crawl_again, site, tmp_path):
    edited, url = next(tmp_path.rglob("plain.md")), f"http://{SITE}/blog/plain"
    edited.write_text(edited.read_text("utf-8") + "My own remark.\n", "utf-8")
    crawl_again("-o", "folder/")
    site.add(url, site.routes[url][2].replace(b"Report number", b"Corrected report"))
    assert "1 held" in crawl_again("-o", "folder/")
    assert "My own remark" in edited.read_text("utf-8")


@pytest.mark.parametrize(("release", "count"), [("0.3.0", 5), ("0.4.0", 4)])
def test_a_feed_with_a_history_gains_only_what_changed(crawl_again, site, tmp_path, count):
    arguments, feed = ("-o", "feed.jsonl", "-s", "MAINTEXT_HISTORY=feed.history"), tmp_path / "feed.jsonl"
    then, url = feed.read_bytes(), f"http://{SITE}/blog/plain"
    assert f"0 new, 0 changed, {count} same" in crawl_again(*arguments)
    assert feed.read_bytes() == then
    site.routes.pop(f"http://{SITE}/blog/copy-of-plain", None)
    site.add(url, site.routes[url][2].replace(b"Report number", b"Corrected report"))
    crawl_again(*arguments)
    added = json.loads(feed.read_bytes().removeprefix(then))
    assert (added["url"], added["change"]) == (url, "changed")


@pytest.mark.parametrize("release", ["0.4.0"])
def test_a_corrected_date_reaches_a_released_folder(crawl_again, site, tmp_path):
    url = f"http://{SITE}/blog/pictured"
    site.add(url, site.routes[url][2].replace(b"2026-03-02", b"2026-03-09"))
    assert "0 new, 1 changed, 3 same" in crawl_again("-o", "folder/")
    assert "2026-03-09" in next(tmp_path.rglob("pictured.md")).read_text("utf-8")


@pytest.mark.parametrize("release", ["0.4.0"])
def test_stated_values_reach_a_released_history_and_later_ones_are_compared(crawl_again, crawl, site, tmp_path):
    def changed(**settings):
        requests = [(f"http://{SITE}/blog/{name}", {"proxy": site.url}) for name in ("plain", "pictured")]
        done = crawl("url_only", requests, **ADDON, MAINTEXT_HISTORY=str(tmp_path / "addon.history"), **settings)
        return {item["url"].rpartition("/")[2]: item["authors"] for item in done.items}

    stating = {f"{SITE}/blog/plain": {"authors_from": False}}
    assert changed(MAINTEXT_DOMAINS=stating) == {"plain": []}
    assert changed(MAINTEXT_DOMAINS=stating) == {}
    url = f"http://{SITE}/blog/pictured"
    site.add(url, site.routes[url][2].replace(b"Ida Voss", b"Jo Tan"))
    assert changed(MAINTEXT_DOMAINS=stating) == {"pictured": ["Jo Tan"]}


def test_a_row_of_0_3_0_takes_its_size_and_checksum_from_its_file(crawl_again, site, tmp_path):
    edited, url = next(tmp_path.rglob("plain.md")), f"http://{SITE}/blog/plain"
    whole = site.routes[url][2]
    site.add(url, re.sub(rb"(?s)(<p>[^<]{60,}</p>).*<p>[^<]{60,}</p>", rb"\1", whole))
    assert "far shorter" in crawl_again("-o", "folder/")
    edited.write_text(edited.read_text("utf-8") + "My own remark.\n", "utf-8")
    site.add(url, whole.replace(b"Report number", b"Corrected report"))
    assert "its file is not as a crawl left it" in crawl_again("-o", "folder/")


def test_a_list_asks_for_the_articles_of_0_3_0_that_it_no_longer_has(crawl_again, site, tmp_path):
    url = f"http://{SITE}/blog/plain"
    site.add(f"http://{SITE}/blog/", f"<urlset><url><loc>{url}</loc></url></urlset>", "text/xml")
    assert "0 new, 0 changed, 5 same" in crawl_again("-o", "folder/")
