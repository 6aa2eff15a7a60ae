import json
import re
import shutil
import signal
import subprocess
import time
from contextlib import closing, contextmanager
from functools import partial

import pytest
from blogs import listing
from conftest import EXAMPLE_PROJECT, program, scrapy
from demo_site import DemoSite
from forked import Command
from playwright.sync_api import expect
from samples import LISTING, PARAGRAPHS, STORY, TEXT, page, site_page, story
from spiders import ADDON
from websockets.sync.client import connect

from scrapy_maintext.labels.store import Label, Store, read_labels

POLICY = "We correct mistakes as soon as we learn of them"
expect.set_options(timeout=20_000)


@pytest.fixture
def tab(browser):
    opened = browser.new_context(
        viewport={"width": 1400, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
    ).new_page()
    faults = []
    opened.on("pageerror", lambda error: faults.append(error))
    yield opened
    opened.context.close()
    assert not faults


@contextmanager
def serving(folder):
    server = Command("maintext", "serve", "samples.sqlite", "--port", "0", cwd=folder)
    try:
        while not (found := re.search(r"(http://\S+) ", server.output_so_far())):
            time.sleep(0.02)
        yield found[1]
    finally:
        server.send(signal.SIGTERM)
        server.wait()


def test_crawl_look_click_paste(tab, tmp_path):
    project = shutil.copytree(EXAMPLE_PROJECT, tmp_path / "project")

    def paste(text):
        with (project / "articles/settings.py").open("a") as settings:
            settings.write(f"\n{text}\n")

    def crawl_story():
        scrapy("crawl", "site", "-a", f"url={demo.url}", "-O", "items.jsonl", cwd=project)
        items = map(json.loads, (project / "items.jsonl").read_text("utf-8").splitlines())
        return next(item["text"] for item in items if "/bakery" in item["url"])

    paste('MAINTEXT_DOMAINS = {}\nMAINTEXT_SAMPLES = "samples.sqlite"\nAUTOTHROTTLE_ENABLED = False')
    with closing(DemoSite()) as demo:
        before = crawl_story()
        assert POLICY in before
        with serving(project) as url:
            tab.goto(url)
            for title in "Harbour clock", "Seal count":
                tab.locator(".sample", has_text=title).first.click()
                expect(tab.locator("#metadata")).to_contain_text(title)
                tab.locator("#threshold").fill("0")
                expect(tab.locator("#output")).to_contain_text("Most read")
                expect(tab.locator(".sample", has_text="Bakery").first).to_contain_text("+")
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
            exported = [
                json.loads(line) for line in tab.request.get(url.replace("/?", "/labels.jsonl?")).text().splitlines()
            ]
            assert [POLICY in each["html"] and POLICY not in each["text"] for each in exported] == [True, True]
        assert crawl_story() == before.partition(f"\n\n{POLICY}")[0]


@pytest.fixture
def bait(tmp_path, site):
    """Write hostile.html, and return the address that it tries to load."""
    bait = f"{site.url}/bait"
    script = f"top.document.title = 'owned'; fetch('{bait}')"
    head = (
        f'<link rel=stylesheet href="{bait}"><script>{script}</script><meta http-equiv=refresh content="0; url={bait}">'
    )
    trap = f'<img src="{bait}" onerror="{script}"><iframe src="{bait}"></iframe><p>&lt;img src="{bait}"> and <a href="{bait}">a link</a> in prose.</p>'
    (tmp_path / "hostile.html").write_text(
        page(STORY.replace("</p>", "</p>" + trap, 1), head, title=f"&lt;img src={bait}> wins"), "utf-16"
    )
    return bait


def test_a_hostile_page_runs_nothing_and_loads_nothing(tab, tmp_path, site, bait):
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
        preview = tab.frame_locator("#preview iframe")
        expect(preview.locator("img")).to_have_attribute("src", bait)
        preview.get_by_text("a link").click()
        expect(preview.locator("[href*=bait]")).to_have_count(0)
        steps = tab.evaluate("history.length")
        for form in "text", "html":
            tab.locator(f"[data-view={form}]").click()
            expect(tab.locator(f"[data-view={form}]")).to_have_attribute("aria-pressed", "true")
        expect(preview.get_by_text(PARAGRAPHS[0])).to_be_visible()
        assert tab.evaluate("history.length") == steps
        tab.locator(".rail[title^='div.story']").click()
        expect(tab.locator(".block.extra")).to_have_count(5)
        assert tab.title() == "maintext workbench"
    assert not site.requests


@pytest.fixture
def firefox(tmp_path):
    """Send a WebDriver BiDi command to the system's own Firefox, which Playwright cannot drive."""
    command = [program("firefox-esr", "firefox"), "--headless", "--remote-debugging-port=0", "--profile", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None) as socket:

                def send(method, **params):
                    socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                    return json.loads(socket.recv(60)).get("result", {})

                send("session.new", capabilities={})
                yield send
        finally:
            process.terminate()


def value_in(firefox, context, expression):
    """Once it has one."""
    for _ in range(200):
        answer = firefox("script.evaluate", expression=expression, target={"context": context}, awaitPromise=False)
        if found := answer.get("result", {}).get("value"):
            return found
        time.sleep(0.1)
    pytest.fail(f"no value: {expression}")


def test_nor_in_firefox(firefox, tmp_path, site, bait):
    value = partial(value_in, firefox)
    with closing(Store(tmp_path / "samples.sqlite", create=True)) as store:
        store.add(bait, (tmp_path / "hostile.html").read_text("utf-16"), None, 1)
        store.set_draft("127.0.0.1", {"threshold": 0})
    with serving(tmp_path) as url:
        tab = firefox("browsingContext.create", type="tab")["context"]
        firefox("browsingContext.navigate", context=tab, url=url, wait="complete")
        assert f'<img src="{bait}">' in value(tab, "document.querySelector('#output').textContent")
        value(tab, "document.querySelector('[data-view=html]').click(), true")
        frame = value(tab, "document.querySelector('#preview iframe').contentWindow")["context"]
        assert value(frame, "document.readyState == 'complete' && document.querySelector('img').src") == bait
        value(frame, "document.querySelector('a').click(), true")
        assert value(tab, "document.title") == "maintext workbench"
    assert not site.requests


@pytest.fixture
def sample(crawl, tmp_path):
    """Run a crawl that writes to the workbench's store."""
    settings = {"MAINTEXT_SAMPLES": str(tmp_path / "samples.sqlite"), "MAINTEXT_SAMPLES_PER_SITE": 1}
    return lambda *urls: crawl("url_only", urls, **ADDON, **settings)


def labels(folder):
    return [each.text for each in read_labels(folder / "samples.sqlite")]


def enter(tab, field, selector):
    tab.locator(field).fill(selector)
    tab.locator(field).press("Enter")


def copied(tab):
    expect(tab.locator("#copy")).to_have_text("Copy settings")
    tab.locator("#copy").click()
    expect(tab.locator("#copy")).to_have_text("Copied")
    pasted = {}
    exec(tab.evaluate("navigator.clipboard.readText()"), pasted)
    return pasted["MAINTEXT_DOMAINS"]


def test_the_marks_equal_the_output_under_inline_and_hidden_selectors(tab, tmp_path, site, sample):
    counted = STORY.replace("</p>", ' <a class="count" href="#c">12</a></p>')
    with serving(tmp_path) as url:
        tab.goto(url)
        expect(tab.locator("#empty")).to_be_visible()
        sample(site.add("/pier", page(f'{counted}<p id="more" hidden>Divers come in <b>autumn</b>.</p>')))
        enter(tab, "#remove", "a.count")
        expect(tab.locator(".block.kept .words")).to_have_text(PARAGRAPHS)
        expect(tab.locator("#output")).to_have_text(TEXT)
        tab.locator("#accept").dblclick()
        expect(tab.locator("#label-state")).to_have_text("labelled; all right")
        for selector, kept in ("#more", "Divers come in autumn."), ("#more b", "autumn"):
            enter(tab, "#select", selector)
            expect(tab.locator("#output")).to_have_text(kept)
            expect(tab.locator(".block:is(.kept, .extra) .words")).to_have_text([kept])
        expect(tab.locator("#threshold")).to_be_disabled()
        enter(tab, "#select", "#nothing")
        expect(tab.locator("#notices")).to_contain_text("matches no text")


def test_the_clipboard_has_what_was_typed_for_every_site(tab, tmp_path, site, sample):
    sample(site.url, site.url.replace("127.0.0.1", "localhost"))
    first, second = {"127.0.0.1": {"remove": ['[style="a;b"]', ".广告"]}}, {"localhost": {"select": ["div.story"]}}
    tab.set_viewport_size({"width": 720, "height": 900})
    with serving(tmp_path) as url:
        tab.goto(url)
        tab.locator("#remove").fill('[style="a;b"]\n.广告')
        assert copied(tab) == first
        expect(tab.locator("#settings")).to_contain_text("广告")
        assert tab.evaluate("document.documentElement.scrollWidth") == 720
    with serving(tmp_path) as url:
        tab.goto(url)
        tab.locator(".site", has_text="localhost").click()
        expect(tab.locator("#url")).to_contain_text("localhost")
        tab.locator("#select").fill("div[")
        tab.locator("#copy").click()
        expect(tab.locator("#error")).to_contain_text("Not copied")
        tab.locator("#select").fill("div.story")
        assert copied(tab) == first | second
        tab.locator("#filter").fill("nowhere")
        expect(tab.locator("#sites")).to_have_text("No site or page matches.")


def test_a_label_survives_eviction_a_new_crawl_a_slip_and_a_failed_save(tab, tmp_path, site, sample):
    sample(site.add("/pier", page()))
    with serving(tmp_path) as url:
        tab.goto(url)
        expect(tab.locator("#output")).to_have_text(TEXT)
        sample(site.add("/pier", page("<p>Withdrawn.</p>")), *(site.add(f"/{n}", "<p>Gone.") for n in range(5)))
        tab.locator("#accept").click()
        expect(tab.locator("#label-state")).to_have_text("labelled; all right")
        tab.locator(".rail[title^='div.story']").click()
        expect(tab.locator("#label-state")).to_have_text("labelled; 4 wrong")
        tab.locator("#undo").click()
        expect(tab.locator("#label-state")).to_have_text("labelled; all right")
    tab.locator(".block", has_text=PARAGRAPHS[0]).click()
    expect(tab.locator("#error")).to_contain_text("Not saved")
    expect(tab.locator("#label-state")).to_have_text("labelled; all right")
    assert labels(tmp_path) == [TEXT]


def test_a_page_can_be_removed(tab, tmp_path, site, sample):
    sample(site.url)
    with serving(tmp_path) as url:
        tab.goto(url)
        tab.on("dialog", lambda dialog: dialog.accept())
        tab.locator("#discard").click()
        expect(tab.locator("#empty")).to_be_visible()


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "samples.sqlite", create=True)) as opened:
        for number in range(3):
            opened.add(
                f"https://bücher.example/{number}",
                site_page(number, f'<p class="end">{POLICY}, and say so at the foot.</p>'),
                f"Report {number}",
                0.5,
            )
        yield opened


@pytest.fixture
def bench(tab, tmp_path, store):
    with serving(tmp_path) as url:
        tab.goto(url)
        expect(tab.locator("#output")).to_contain_text(story(0)[0])
        yield tab


def block(tab, text):
    return tab.locator(".block", has_text=text)


def test_the_slider_and_the_clipboard_in_firefox(firefox, tmp_path, store):
    def click(selector, share=0.5):
        box = json.loads(value(f"JSON.stringify(document.querySelector('{selector}').getBoundingClientRect())"))
        move = {
            "type": "pointerMove",
            "x": int(box["x"] + box["width"] * share),
            "y": int(box["y"] + box["height"] / 2),
        }
        actions = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        firefox("input.performActions", context=tab, actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    with serving(tmp_path) as url:
        tab = firefox("browsingContext.create", type="tab")["context"]
        value = partial(value_in, firefox, tab)
        firefox("browsingContext.navigate", context=tab, url=url, wait="complete")
        value("document.querySelector('#output').textContent")
        click("#threshold", 0.01)
        assert value("document.querySelector('#output').textContent.includes('Most read')")
        click("#copy")
        value("document.querySelector('#copy').textContent == 'Copied'")
        click("#add")
        click("#new-html")
        keys = [{"type": "keyDown", "value": "\ue009"}, {"type": "keyDown", "value": "v"}]
        firefox("input.performActions", context=tab, actions=[{"type": "key", "id": "keys", "actions": keys}])
        assert '{"threshold": 0.0}' in value("document.querySelector('#new-html').value")


def test_the_filter_shows_and_opens_the_page_and_the_list_keeps_its_place(bench, store):
    for number in range(320):
        store.add(f"https://site{number}.example/", page(), "Other", 0)
    expect(bench.locator(".site")).to_have_count(301)
    expect(bench.locator(".sample.current")).to_be_in_viewport()
    expect(bench.locator(".site").last).to_contain_text("bücher.example")
    enter(bench, "#filter", "report 2")
    expect(bench.locator(".sample")).to_have_text([re.compile("Report 2")])
    expect(bench.locator("#url")).to_have_text("https://bücher.example/2")
    bench.locator("#filter").fill("")
    expect(bench.locator(".site")).to_have_count(301)
    expect(bench.locator(".sample.current")).to_be_in_viewport()
    bench.locator(".sample", has_text="Report 1").press("Enter")
    expect(bench.locator(".sample.current")).to_contain_text("Report 1")
    expect(bench.locator(".sample.current")).to_be_focused()


def test_an_answer_that_is_cut_off_is_a_failure(bench):
    def cut(route):
        route.fulfill(status=200, content_type="application/json", body='{"id": 1, "addr')

    bench.route("**/api/pages/*/effects?*", cut)
    with bench.expect_response("**/api/pages/*/effects?*"):
        enter(bench, "#remove", "h1")
    bench.route("**/api/pages/2?*", cut)
    bench.locator(".sample", has_text="Report 1").click()
    expect(bench.locator("#error")).to_contain_text("answer was cut off")


def test_a_click_moves_nothing_and_is_never_lost(bench, store):
    bench.set_viewport_size({"width": 1366, "height": 650})
    assert bench.locator("#result").bounding_box()["height"] > 230
    place = block(bench, story(0)[2]).bounding_box()
    block(bench, story(0)[0]).click()
    expect(bench.locator("#label-state")).to_have_text("labelled; 1 wrong")
    assert block(bench, story(0)[2]).bounding_box() == place
    bench.locator("#remove").fill("h1, .nothing")
    block(bench, story(0)[1]).click(delay=400)
    expect(bench.locator(".block.extra")).to_contain_text(story(0)[:2])
    expect(bench.locator(".block.extra")).to_have_count(2)
    held = []
    bench.route("**/api/pages/2?*", lambda route: held.append(route), times=1)
    bench.locator(".sample", has_text="Report 1").click()
    block(bench, story(0)[2]).click()
    held[0].continue_()
    expect(bench.locator("#url")).to_contain_text("/1")
    bench.locator(".sample", has_text="Report 0").click()
    expect(bench.locator("#url")).to_contain_text("/0")
    expect(bench.locator(".block.extra")).to_contain_text(story(0)[:3])
    expect(bench.locator(".block.extra")).to_have_count(3)


def test_undo_crosses_pages_takes_back_a_tuning_and_spares_another_tabs_label(bench, store):
    for number in 0, 1:
        bench.locator(".sample", has_text=f"Report {number}").click()
        expect(bench.locator("#url")).to_contain_text(f"/{number}")
        block(bench, POLICY).click()
        expect(bench.locator("#label-state")).to_have_text("labelled; 1 wrong")
    bench.locator("#tune").click()
    expect(bench.locator("#remove")).to_have_value("place: div.story > p.end")
    bench.locator("#undo").click()
    expect(bench.locator("#remove")).to_have_value("")
    store.replace_label(2, store.sample(2).label, Label("Another tab's", []))
    bench.locator("#undo").click()
    expect(bench.locator("#error")).to_contain_text("changed elsewhere")
    bench.locator("#undo").click()
    expect(bench.locator("#url")).to_contain_text("/0")
    assert [each.text for each in store.labelled()] == ["Another tab's"]


def test_a_tuning_shows_each_line_that_it_changes_and_all_fits_a_small_screen(bench, store):
    bench.set_viewport_size({"width": 1280, "height": 720})
    store.add(
        "https://bücher.example/3",
        site_page(3, '<p class="end">Divers come in autumn, to look at the piles.</p>'),
        "Own",
        1,
    )
    for number in range(12):
        store.set_draft(f"{number}.example", {"threshold": 0.7})
    block(bench, POLICY).click()
    bench.locator("#tune").click()
    expect(bench.locator("#advice")).to_contain_text("in one story only. Label another page")
    bench.locator(".sample", has_text="Report 1").click()
    expect(bench.locator("#url")).to_contain_text("/1")
    block(bench, POLICY).click()
    bench.locator("#tune").click()
    expect(bench.locator("#changes .removed")).to_have_text(
        [re.compile("Divers.*1 page"), re.compile(f"{POLICY}.*3 pages")]
    )
    expect(bench.locator(".sample", has_text="Report 2")).not_to_contain_text("loses body")
    entry, settings = (bench.locator(each).bounding_box() for each in ("#settings span", "#settings"))
    assert settings["y"] - 1 <= entry["y"] < settings["y"] + settings["height"] - 20 < 720
    value, reset = (bench.locator(each).bounding_box() for each in ("#threshold-value", "#reset"))
    assert value["x"] + value["width"] < reset["x"]
    expect(bench.locator(".site")).to_have_attribute("title", "bücher.example")


@pytest.mark.parametrize("pause", [0, 450])
def test_a_double_click_saves_no_label(bench, store, pause):
    box = block(bench, story(0)[1]).bounding_box()
    bench.mouse.move(box["x"] + 30, box["y"] + 10)
    for count in 1, 2:
        bench.mouse.down(click_count=count)
        bench.mouse.up(click_count=count)
        bench.wait_for_timeout(pause)
    assert copied(bench) == {}  # That waits for all that was clicked before.
    assert list(store.labelled()) == []


def test_the_slider_takes_each_key_and_a_reset_can_be_undone(bench):
    bench.route("**/options*", lambda route: (time.sleep(0.03), route.continue_()))
    for _ in range(20):
        bench.locator("#threshold").press("ArrowRight")
    assert copied(bench) == {"xn--bcher-kva.example": {"threshold": 0.7}}
    bench.locator("#reset").click()
    expect(bench.locator("#threshold-value")).to_have_text("0.50")
    bench.locator("#undo").click()
    expect(bench.locator("#threshold-value")).to_have_text("0.70")


def test_an_empty_export_and_a_large_upload_are_explained_and_enter_adds(bench, tmp_path):
    bench.locator("#export").click()
    expect(bench.locator("#error")).to_contain_text("no page has a label")
    bench.locator("#add").click()
    (tmp_path / "a.html").write_bytes(b"<p>" * 14_000_000)
    bench.locator("#new-file").set_input_files(tmp_path / "a.html")
    enter(bench, "#new-url", "https://c.example/")
    expect(bench.locator("#adding-error")).to_contain_text("limit of 10 MB")
    bench.locator("#new-html").fill(page())
    bench.locator("#new-url").press("Enter")
    expect(bench.locator("#url")).to_have_text("https://c.example/")
    bench.locator("#accept").click()
    with bench.expect_download() as download:
        bench.locator("#export").click()
    assert json.loads(download.value.path().read_text())["text"] == TEXT


def test_a_project_whose_name_starts_other_modules_names(tab, tmp_path, store):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/settings.py").write_text("MAINTEXT_THRESHOLD = 0.6")
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = p.settings")
    with serving(tmp_path) as url:
        tab.goto(url)
        expect(tab.locator("#threshold-value")).to_have_text("0.60")
        (tmp_path / "p/settings.py").write_text("MAINTEXT_THRESHOLD = 0.4")
        tab.reload()
        expect(tab.locator("#threshold-value")).to_have_text("0.40")


def test_a_loss_a_caption_and_a_page_that_fails_are_shown_as_such(bench, store):
    enter(bench, "#select", "p.end")
    expect(bench.locator(".sample", has_text="Report 1")).to_contain_text("loses body")
    figure = '<figure><img src="/a.jpg"><figcaption>The deck in May.</figcaption></figure>'
    bench.goto(
        f"{bench.url.partition('#')[0]}#{store.add('https://b.example/', page(STORY.replace('</p>', f'</p>{figure}', 1)), None, 1)}"
    )
    expect(block(bench, "The deck in May.")).to_contain_text("in Markdown")
    bench.goto(f"{bench.url.partition('#')[0]}#{store.add('https://bücher.example/deep', '<div>' * 100_000, None, 1)}")
    expect(bench.locator("#failure")).to_contain_text("MAINTEXT_MAX_DEPTH")
    with bench.expect_response("**/options*"):
        bench.locator("#reset-failed").click()
    assert store.drafts() == {}


def test_adding_shows_progress_and_can_be_cancelled(bench, store):
    held = []
    bench.route("**/api/pages?url=*", lambda route: held.append(route))
    bench.locator("#add").click()
    bench.locator("#new-url").fill("https://c.example/")
    bench.locator("#new-html").fill(page())
    bench.locator("#save").click()
    expect(bench.locator("#save")).to_have_text("Adding…")
    bench.locator("#cancel").click()
    with bench.expect_response(lambda response: response.request.method == "DELETE"):
        held[0].continue_()
    assert store.pages("c.example") == []


def test_a_stopped_server_is_noticed_and_an_old_address_explained(tab, tmp_path, store):
    with serving(tmp_path) as url:
        tab.goto(f"{url}-of-an-earlier-run")
        expect(tab.locator("body")).to_have_text(re.compile("^The workbench cannot be shown: open the whole address"))
        tab.goto(url)
        expect(tab.locator("#output")).to_be_visible()
    expect(tab.locator("#offline")).to_contain_text("does not answer")


def test_the_project_is_followed_while_the_server_runs(tab, tmp_path):
    project = shutil.copytree(EXAMPLE_PROJECT, tmp_path / "project")
    stated = (project / "articles/settings.py").read_text()

    def state(domains):
        (project / "articles/settings.py").write_text(f"{stated}\nMAINTEXT_DOMAINS = {domains!r}\n")

    state({})
    with closing(Store(project / "samples.sqlite", create=True)) as store:
        store.add("https://a.example/news", LISTING, None, 1)
    with serving(project) as url:
        tab.goto(url)
        expect(tab.locator("#notices")).to_contain_text("A crawl drops this page: its kind, listing")
        enter(tab, "#remove", ".promo")
        assert copied(tab) == {"a.example": {"remove": [".promo"]}}
        state(edited := {"a.example": {"remove": [".advert"]}, "b.example": {"threshold": 0.7}})
        assert copied(tab) == edited


def test_an_author_and_a_date_are_mended_by_clicks_and_the_next_crawl_has_them(tab, blog, run):
    names = "Ida Marsh", "Jo Tan", "Olu Adeyemi", "Nils Ek", "Bea Thackeray"
    for at, name in enumerate(names):
        html = site_page(at, "").replace("</head>", '<meta name="author" content="Joomla Templates"></head>')
        blog.add(
            f"/blog/{at}",
            html.replace("</footer>", f'<p class="sig">{name}</p><p class="on">0{at + 1}/11/2025</p></footer>'),
        )
    blog.add("/blog/", listing([f"/blog/{at}" for at in range(5)]))
    run("-s", "MAINTEXT_SAMPLES=samples.sqlite", out="items.jsonl")
    assert {(*item["authors"], item["published"]) for item in run.lines()}.isdisjoint({(names[4], "2025-11-05")})
    tab.set_viewport_size({"width": 1280, "height": 720})
    with serving(run.folder) as url:
        tab.goto(url)
        expect(tab.locator(".reason").first).to_contain_text("no date on 5 of 5 items")
        for at in range(2):
            tab.locator(".sample", has_text=f"number {at}").click()
            expect(tab.locator("#field-title")).to_contain_text(f"number {at}")
            expect(tab.locator("[data-fields=title]")).to_contain_text(f"number {at}")
            tab.locator("#field-authors").click()
            block(tab, names[at]).click()
            expect(tab.locator("#field-authors ins")).to_have_text(names[at])
            tab.locator("#field-published").click()
            block(tab, "/11/2025").click()
            tab.get_by_role("button", name=f"{at + 1} November 2025").click()
            expect(tab.locator("#field-published ins")).to_have_text(f"2025-11-0{at + 1}")
        tab.locator("#tune").click()
        expect(tab.locator("#tune-summary")).to_contain_text("4 after")
        expect(tab.locator("#changes .changed", has_text=f"→ {names[4]}")).to_be_visible()
        expect(tab.locator("[data-fields=authors]")).to_contain_text(names[1])
        domains = copied(tab)
    assert [each.text for each in read_labels(run.folder / "samples.sqlite")] == [None, None]
    run("-s", f"MAINTEXT_DOMAINS={json.dumps(domains)}", out="items.jsonl")
    assert [(*item["authors"], item["published"]) for item in run.lines()] == [
        (name, f"2025-11-0{at + 1}") for at, name in enumerate(names)
    ]


def test_undo_and_redo_take_one_step_of_any_kind_in_order(bench, store):
    def state():
        with bench.expect_response(re.compile(r"/pages/\d+\?form=markdown")):  # That waits for all that came before.
            bench.locator("[data-view=markdown]").click()
        with bench.expect_response(re.compile(r"/pages/\d+\?form=text")):
            bench.locator("[data-view=text]").click()
        return (
            {key: draft.options for key, draft in store.drafts().items()},
            [(each.text, each.fields, each.kinds) for each in store.labelled()],
            len(store.pages("xn--bcher-kva.example")),
        )

    def type_title():
        bench.locator("#field-title").click()
        enter(bench, "#field-value", "Another")

    bench.on("dialog", lambda dialog: dialog.accept())
    bench.locator("#more-options").click()
    states = [state()]
    for step in (
        block(bench, POLICY).click,
        partial(enter, bench, "#remove", ".mine"),
        type_title,
        partial(enter, bench, "#authors_from", "false"),
        partial(bench.locator("#field-kind").select_option, "forum"),
        bench.locator("#reset").click,
        bench.locator("#discard").click,
    ):
        step()
        states.append(state())
        assert states[-1] != states[-2]
    for button, expected in ("#undo", states[-2::-1]), ("#redo", states[1:]):
        for each in expected:
            bench.locator(button).click()
            assert state() == each
        expect(bench.locator(button)).to_be_disabled()


def test_clicks_just_before_a_reload_are_saved(bench, store):
    bench.route("**/label*", lambda route: None, times=1)  # It never arrives, and the second waits behind it.
    block(bench, story(0)[0]).click()
    block(bench, POLICY).click()
    bench.reload()
    expect(bench.locator(".block.extra")).to_have_count(2)
    assert [each.text for each in store.labelled()] == ["\n\n".join(story(0)[1:])]


def test_on_arrival_the_ranking_is_in_sight_beside_the_first_sites_pages(tab, tmp_path, store):
    for number in range(3, 40):
        store.add(f"https://bücher.example/{number}", page(), "Report", 0.5)
    for number in range(3):
        store.add(f"https://site{number}.example/", page(), "Other", 0.9)
    store.set_report("xn--bcher-kva.example", 1, "40 items.", [("no date on 38 of 40 items", '"date_order"', "")])
    tab.set_viewport_size({"width": 1280, "height": 720})
    with serving(tmp_path) as url:
        tab.goto(url)
        for each in tab.locator(".sample.current"), tab.locator(".reason"), tab.locator(".site", has_text="site2"):
            expect(each).to_be_in_viewport()
