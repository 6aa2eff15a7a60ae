import json
import re
import shutil
import subprocess
from contextlib import closing, contextmanager

import pytest
from conftest import ENVIRONMENT, EXAMPLE_PROJECT, SCRAPY, scrapy
from demo_site import DemoSite
from playwright.sync_api import expect
from samples import PARAGRAPHS, STORY, TEXT, URL, page

from scrapy_maintext import Options
from scrapy_maintext.labels.store import Store
from scrapy_maintext.settings import SiteOptions
from scrapy_maintext.workbench.app import LARGEST_UPLOAD, create_app

OWN = {"X-Workbench": "1"}
POLICY = "We correct mistakes as soon as we learn of them"
expect.set_options(timeout=20_000)


@pytest.fixture
def client(tmp_path):
    with closing(Store(tmp_path / "samples.sqlite", create=True)) as store:
        store.add(URL, page(), None, 0.5)
    return create_app(tmp_path / "samples.sqlite", SiteOptions(Options(), {})).test_client()


@pytest.mark.parametrize("host", ["evil.example", "127.0.0.1.evil.example:8765", "localhost.evil.example"])
def test_other_hosts_are_refused(client, host):
    assert client.get("/api/sites", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [{}, OWN | {"Origin": "https://evil.example"}, OWN | {"Origin": "null"}, OWN | {"Origin": "http://localhost:1"}],
)
def test_cross_site_writes_are_refused(client, headers):
    assert client.put("/api/pages/1/label", json={"blocks": [0]}, headers=headers).status_code == 403
    assert client.get("/api/pages/1").json["label"] is None


@pytest.mark.parametrize(
    "options", [{"algorithm": "os.system"}, {"model": "/etc/passwd"}, {"threshold": 7}, {"select": ["p["]}]
)
def test_a_request_cannot_name_code_or_files(client, options):
    answer = client.post("/api/pages/1/result", json={"options": options, "view": "text"}, headers=OWN)
    assert (answer.status_code, list(answer.json)) == (400, ["error"])


def test_uploads_have_a_limit(client):
    answer = client.post(f"/api/pages?url={URL}", data=b" " * (LARGEST_UPLOAD + 1), headers=OWN)
    assert (answer.status_code, "limit" in answer.json["error"]) == (413, True)


def test_removed_blocks_stay_on_the_page(client):
    texts = [block["text"] for block in client.get("/api/pages/1").json["blocks"]]
    result = client.post(
        "/api/pages/1/result", json={"options": {"remove": ["//p[2]"]}, "view": "text"}, headers=OWN
    ).json
    assert [result["blocks"][texts.index(each)][0] for each in PARAGRAPHS] == ["kept", "removed", "kept", "kept"]


def test_a_label_outlasts_a_change_in_how_pages_are_cut(client, tmp_path):
    with closing(Store(tmp_path / "samples.sqlite")) as store:
        store.set_label(1, TEXT, [(" ".join(PARAGRAPHS), 0)])
    shown = client.get("/api/pages/1").json
    assert [shown["blocks"][at]["text"] for at in shown["label"]] == PARAGRAPHS


@pytest.fixture
def tab(browser):
    opened = browser.new_context(
        viewport={"width": 1400, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
    ).new_page()
    faults = []
    opened.on("pageerror", lambda error: faults.append(error))
    yield opened
    assert not faults


@contextmanager
def serving(folder):
    command = [*SCRAPY, "maintext", "serve", "samples.sqlite", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            server.terminate()


def test_crawl_look_click_paste(tab, tmp_path):
    project = shutil.copytree(EXAMPLE_PROJECT, tmp_path / "project")

    def paste(text):
        with (project / "articles/settings.py").open("a") as settings:
            settings.write(f"\n{text}\n")

    def crawl_story():
        scrapy("crawl", "site", "-a", f"url={demo.url}", "-O", "items.jsonl", cwd=project)
        items = map(json.loads, (project / "items.jsonl").read_text("utf-8").splitlines())
        return next(item["text"] for item in items if item["url"].endswith("/bakery"))

    paste('MAINTEXT_DOMAINS = {}\nMAINTEXT_SAMPLES = "samples.sqlite"\nAUTOTHROTTLE_ENABLED = False')
    with closing(DemoSite()) as demo:
        before = crawl_story()
        assert POLICY in before
        with serving(project) as url:
            tab.goto(url)
            for title in "Harbour clock", "Seal count":
                tab.locator(".sample", has_text=title).click()
                expect(tab.locator("#metadata")).to_contain_text(title)
                tab.locator("#threshold").fill("0")
                expect(tab.locator("#output")).to_contain_text("Most read")
                expect(tab.locator(".sample", has_text="Bakery")).to_contain_text("+")
                tab.locator("#reset").click()
                expect(tab.locator("#output")).not_to_contain_text("Most read")
                tab.locator(".block", has_text=POLICY).click()
                expect(tab.locator(".block.extra")).to_contain_text(POLICY)
                expect(tab.locator(".sample.current")).to_contain_text("✓")
            tab.reload()
            expect(tab.locator("#label-state")).to_have_text("labelled; 1 wrong")
            tab.locator("#tune").click()
            expect(tab.locator("#tune-summary")).to_contain_text("1.000 after")
            expect(tab.locator("#label-state")).to_have_text("labelled; all right")
            tab.locator("#copy").click()
            expect(tab.locator("#copy")).to_have_text("Copied")
            paste(tab.evaluate("navigator.clipboard.readText()"))
            exported = [json.loads(line) for line in tab.request.get(url + "labels.jsonl").text().splitlines()]
            assert [POLICY in each["html"] and POLICY not in each["text"] for each in exported] == [True, True]
        assert crawl_story() == before.partition(f"\n\n{POLICY}")[0]


def test_a_hostile_page_runs_nothing_and_loads_nothing(tab, tmp_path, site):
    bait = f"{site.url}/bait"
    script = f"top.document.title = 'owned'; fetch('{bait}')"
    head = (
        f'<link rel=stylesheet href="{bait}"><script>{script}</script><meta http-equiv=refresh content="0; url={bait}">'
    )
    trap = f'<img src="{bait}" onerror="{script}"><iframe src="{bait}"></iframe><p>&lt;img src="{bait}"> and <a href="{bait}">a link</a> in prose.</p>'
    (tmp_path / "hostile.html").write_text(
        page(STORY.replace("</p>", "</p>" + trap, 1), head, title=f"&lt;img src={bait}> wins"), "utf-16"
    )
    with serving(tmp_path) as url:
        tab.goto(url)
        expect(tab.locator("#empty")).to_be_visible()
        tab.locator("#add").click()
        tab.locator("#new-file").set_input_files(tmp_path / "hostile.html")
        tab.locator("#save").click()
        expect(tab.locator("#adding-error")).to_contain_text("full address")
        tab.locator("#new-url").fill(bait)
        tab.locator("#save").click()
        tab.locator("#threshold").fill("0")
        expect(tab.locator("#output")).to_contain_text(f'<img src="{bait}">')
        tab.locator("[data-view=html]").click()
        preview = tab.frame_locator("#preview")
        expect(preview.locator("img")).to_have_attribute("src", bait)
        preview.get_by_text("a link").focus()
        tab.keyboard.press("Enter")
        tab.locator(".rail[title^='div.story']").click()
        expect(tab.locator(".block.extra")).to_have_count(5)
        assert tab.title() == "maintext workbench"
    assert not site.requests
