import json
from contextlib import closing

import pytest
from conftest import scrapy
from samples import NOTICE, PARAGRAPHS, STORY, TEXT, TITLE, URL, page, site_page

from scrapy_maintext import extract
from scrapy_maintext.labels.store import Label, Store
from scrapy_maintext.settings import read_settings
from scrapy_maintext.workbench.app import create_app
from scrapy_maintext.workbench.fields import values_in_row
from scrapy_maintext.workbench.uploads import LARGEST_UPLOAD

TOKEN = "secret"


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "samples.sqlite", create=True)) as opened:
        opened.add(URL, page(), None, 0.5)
        yield opened


@pytest.fixture
def client(store, tmp_path):
    made = create_app(tmp_path / "samples.sqlite", lambda: read_settings({}), TOKEN).test_client()
    made.environ_base["HTTP_X_WORKBENCH"] = TOKEN
    return made


def with_options(client, number=1, **options):
    return client.put(f"/api/pages/{number}/options", json={"options": options})


def label(client, view, rows, **headers):
    body = {"version": view["version"], "shown": view["label"], "rows": rows}
    return client.put(f"/api/pages/{view['id']}/label", json=body, headers=headers)


def marked(view, mark):
    pairs = zip(view["structure"]["blocks"], view["marks"], strict=True)
    return [block["text"] for block, (verdict, _) in pairs if verdict == mark]


@pytest.mark.parametrize("host", ["evil.example", "127.0.0.1.evil.example:8765", "localhost.evil.example"])
def test_other_hosts_are_refused(client, host):
    assert client.get("/api/sites", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize("path", ["/", "/api/sites", "/api/pages/1", "/labels.jsonl"])
def test_nothing_is_shown_without_the_token(client, path):
    label(client, client.get("/api/pages/1").json, [5])
    del client.environ_base["HTTP_X_WORKBENCH"]
    for token, status in ("", 403), ("gué", 403), (TOKEN, 200):
        with client.get(path, query_string={"token": token}) as answer:
            assert answer.status_code == status


@pytest.mark.parametrize("origin", ["https://evil.example", "null", "http://localhost:1"])
def test_cross_site_writes_are_refused(client, origin):
    assert label(client, client.get("/api/pages/1").json, [0], Origin=origin).status_code == 403
    assert client.get("/api/pages/1").json["label"] is None


@pytest.mark.parametrize(
    "options", [{"algorithm": "os.system"}, {"model": "/etc/passwd"}, {"threshold": 7}, {"select": ["p["]}]
)
def test_a_request_cannot_name_code_or_files(client, options):
    answer = with_options(client, **options)
    assert (answer.status_code, list(answer.json)) == (400, ["error"])


def test_nor_can_a_samples_file(client, store):
    store.set_draft("news.example.com", {"algorithm": "os.system", "model": "/etc/passwd", "threshold": 0.7})
    assert '"news.example.com": {"threshold": 0.7}' in client.get("/api/pages/1").json["settings"]


@pytest.mark.parametrize(
    ("query", "body", "cause"),
    [
        ("url=https://a.example/", b" " * (LARGEST_UPLOAD + 1), "limit"),
        ("url=https://ida:s3%23cret@a.example/", page().encode(), "write # as %23"),
        ("url=https://ida:12%2334@a.example/", page().encode(), "write # as %23"),
        ("url=https://a.example/", b"div > p { color: red }", "no HTML tags"),
        (f"url={URL}", page().encode(), "remove that page"),
    ],
    ids=range(5),
)
def test_what_is_no_new_page_is_refused(client, query, body, cause):
    assert cause in client.post(f"/api/pages?{query}", data=body).json["error"]


def test_a_page_is_the_same_pasted_or_uploaded(client, store):
    html = page(STORY.replace("cafe", "café"), head='<meta charset="iso-8859-1">')
    queries = "url=https://a.example/1", "url=https://a.example/2&file=a.HTML"
    added = [client.post(f"/api/pages?{query}", data=html.encode()).json["id"] for query in queries]
    assert [store.sample(each).html for each in added] == [html, html]


def test_removed_blocks_stay_on_the_page(client):
    view = with_options(client, remove=["//p[2]"]).json
    assert marked(view, "removed") == PARAGRAPHS[1:2]
    assert "\n\n".join(marked(view, "kept")) == view["output"] == "\n\n".join([PARAGRAPHS[0], *PARAGRAPHS[2:]])


def test_remove_works_on_a_body_from_json_ld(client, store):
    stated = json.dumps({"@type": "NewsArticle", "articleBody": f'{STORY}<p class="promo">Subscribe today.</p>'})
    number = store.add("https://a.example/", f'<script type="application/ld+json">{stated}</script>', None, 1)
    view = with_options(client, number, remove=[".promo"]).json
    assert (view["output"], marked(view, "removed")) == (TEXT, ["Subscribe today."])


def test_a_label_outlasts_a_change_in_how_pages_are_cut(client, store):
    store.replace_label(1, None, Label(TEXT, [(" ".join(PARAGRAPHS), 0)]))
    view = client.get("/api/pages/1").json
    assert [view["structure"]["blocks"][at]["text"] for at in view["wanted"]] == PARAGRAPHS


def test_a_stale_view_cannot_label(client):
    view = client.get("/api/pages/1").json
    fresh = label(client, view, [5]).json
    assert label(client, view, [6]).status_code == 409  # As from a second tab.
    with_options(client, select=["h1"])
    assert label(client, fresh, [6]).status_code == 409
    assert client.get("/api/pages/1").json["label"] == fresh["label"]


def test_the_list_has_the_confidence_that_the_page_shows(client):
    view = with_options(client, threshold=0).json
    client.post("/api/pages/1/effects")
    assert client.get("/api/pages?site=news.example.com").json[0]["confidence"] == view["confidence"] != 0.5


def test_a_click_under_other_selectors_changes_only_its_own_block(client, store):
    extra = "Divers come in autumn to look at the piles."
    number = store.add("https://a.example/", page(f'{STORY}<p id="more" hidden>{extra}</p>'), None, 1)
    view = with_options(client, number, select=["div.story > p"]).json
    label(client, view, [at for at, (mark, _) in enumerate(view["marks"]) if mark == "kept"])
    view = with_options(client, number, select=[]).json
    view = label(client, view, view["wanted"][1:]).json
    assert store.sample(number).label.text == "\n\n".join([*PARAGRAPHS[1:], extra])
    label(client, view, [view["wanted"][0] - 1, *view["wanted"]])
    assert store.sample(number).label.text == f"{TEXT}\n\n{extra}"


def test_a_click_under_an_inline_remove_takes_no_words_from_another_block(client, store):
    first = f"{PARAGRAPHS[0]} Then run cargo fix once more."
    html = page(f"<p>{first}</p><h2>cargo fix</h2>{STORY.replace('Surveyors', '<a href=/s>Surveyors</a>')}")
    number = store.add("https://a.example/", html, None, 1)
    view = client.get(f"/api/pages/{number}").json
    label(client, view, [at for at, (mark, _) in enumerate(view["marks"]) if mark == "kept"])
    before = store.sample(number).label.text
    view = with_options(client, number, remove=["a"]).json
    label(client, view, [at for at in view["wanted"] if view["structure"]["blocks"][at]["text"] != "cargo fix"])
    assert store.sample(number).label.text == before.replace("\n\ncargo fix\n\n", "\n\n") != before


def test_the_workbench_the_samples_file_and_the_export_are_tuned_alike(client, store, tmp_path):
    for at in range(3):
        number = store.add(
            f"https://a.example/{at}", site_page(at, f'<p class="end">{NOTICE}</p><p>* * *</p>'), None, 1
        )
        view = with_options(client, number, select=["div.story"]).json
        label(client, view, [at for at, (mark, _) in enumerate(view["marks"]) if mark == "kept"][:-2])
    with client.get("/labels.jsonl") as exported:
        (tmp_path / "labels.jsonl").write_bytes(exported.data)
    printed = [
        scrapy("maintext", "tune", tmp_path / each, "--json").stdout for each in ("samples.sqlite", "labels.jsonl")
    ]
    exec(client.post(f"/api/pages/{number}/tune").json["settings"], pasted := {})
    expected = {"a.example": {"select": ["div.story"], "remove": ["place: div.story > p.end", "line: * * *"]}}
    assert [*map(json.loads, printed), pasted["MAINTEXT_DOMAINS"]] == [expected] * 3


def test_an_added_page_keeps_no_password_and_may_have_any_name(client, store):
    added = client.post("/api/pages?url=https://ida:s3cret@a.example/1&file=story.php.json", data=page().encode()).json
    assert store.sample(added["id"]).url == added["url"] == "https://a.example/1"


def test_the_filter_opens_the_page_of_that_address_and_counts_what_it_does_not_show(client, store):
    for site, numbers in ("b.example", [*range(10, 22), 1]), ("a.example", [12]):
        for each in numbers:
            store.add(f"https://{site}/ticket/{each}", "<p>", None, 0.9 if each == 1 else 0.5)
    answer = client.get("/api/sites?filter=/ticket/1").json
    assert answer["first"]["found"][0]["url"] == "https://b.example/ticket/1"
    assert [(len(each["found"]), each["more"]) for each in answer["sites"]] == [(1, 0), (5, 6)]
    assert len(client.get("/api/sites?filter=b.example").json["sites"][0]["found"]) == 13


def test_the_label_of_a_large_page_can_be_changed_and_undone(client, store):
    number = store.add("https://a.example/", page(f"{STORY}<p>{'word ' * 1_100_000}</p>"), None, 1)
    view = client.get(f"/api/pages/{number}").json
    first = label(client, view, list(range(len(view["marks"])))).json
    second = label(client, first, first["wanted"][1:]).json
    undone = client.put(f"/api/pages/{number}/label", json={"shown": second["label"], "label": first["label"]})
    assert undone.json["wanted"] == first["wanted"] != second["wanted"]


def test_only_the_page_that_was_named_is_removed_and_its_sites_options_stay(client, store):
    with_options(client, threshold=0.7)
    assert client.delete("/api/pages/1", json={"url": "https://other.example/"}).status_code == 409
    assert client.delete("/api/pages/1", json={"url": URL}).status_code == 200
    assert (store.sample(1), store.drafts()["news.example.com"].options) == (None, {"threshold": 0.7})


def test_a_subdomain_can_clear_its_parents_draft(client, store):
    with_options(client, store.add("https://example.com/", page(), None, 1), threshold=0.7)
    assert client.get("/api/pages/1").json["options"]["threshold"] == 0.7
    assert '"news.example.com": {}' in with_options(client, threshold=None).json["settings"]


def test_a_stored_selector_that_fails_does_not_break_its_site(client, store):
    store.set_draft("news.example.com", {"remove": ['//h1[ends-with(@id, "x")]'], "threshold": 0.7})
    assert '"news.example.com": {"threshold": 0.7}' in client.get("/api/pages/1").json["settings"]


def with_fields(client, number, **fields):
    shown = client.get(f"/api/pages/{number}").json["label"]
    return client.put(f"/api/pages/{number}/label", json={"shown": shown, "fields": fields})


def test_a_field_is_labelled_beside_the_body_and_its_page_is_kept(client, store):
    store.offer(url := "https://a.example/1", page(byline="<p>By Ida Voss on 03/04/2025</p>"), None, 1, 1)
    view = with_fields(client, 2, authors=["Jo Tan"], published=None, kind="article").json
    assert (view["wanted"], view["f1"], view["fields"]["authors"]["isRight"], view["fields"]["kind"]["isRight"]) == (
        None,
        None,
        False,
        True,
    )
    row = view["fields"]["authors"]["row"]
    assert view["structure"]["blocks"][row]["text"].startswith("By Ida Voss")
    assert client.get(f"/api/pages/2/values?field=published&row={row}").json == ["2025-04-03", "2025-03-04"]
    label(client, view, [row + 1])
    store._db.execute("UPDATE pages SET held_until = 0, label = NULL")
    store.offer("https://a.example/2", page(), None, 0, 1)
    with client.get("/labels.jsonl") as exported:
        assert json.loads(exported.data) == {
            "url": url,
            "html": store.sample(2).html,
            "authors": ["Jo Tan"],
            "date": False,
            "kind": "article",
        }
    for fields in {"published": "soon"}, {"kind": "blog"}, {"model": "a"}, {"authors": [1]}:
        assert with_fields(client, 2, **fields).status_code == 400


def test_an_export_has_only_what_was_changed_and_a_later_setting_wins(client, tmp_path):
    label(client, with_options(client, threshold=0.7, remove=[".a"]).json, [5])
    with client.get("/labels.jsonl") as exported:
        (path := tmp_path / "labels.jsonl").write_bytes(exported.data)
    assert json.loads(path.read_text())["drafts"]["news.example.com"]["options"] == {"threshold": 0.7, "remove": [".a"]}
    later = {"news.example.com": {"remove": [".b"], "select": ["main"]}}
    command = "maintext", "tune", path, "--json", "-s", f"MAINTEXT_DOMAINS={json.dumps(later)}"
    assert json.loads(scrapy(*command).stdout) == {"news.example.com": later["news.example.com"] | {"threshold": 0.7}}
    as_of_0_4_0 = {"algorithm": "learned", "threshold": 0.7, "select": [], "remove": [], "include": []}
    path.write_text(json.dumps({"url": URL, "html": page(), "text": TEXT, "options": as_of_0_4_0}))
    assert json.loads(scrapy(*command).stdout) == {"news.example.com": later["news.example.com"] | {"threshold": 0.7}}


@pytest.mark.parametrize(
    ("options", "removed", "fields"),
    [
        ({"remove": ["img"]}, ["Picture: https://a.example/a.jpg"], []),
        ({"title_from": ["h3"]}, [], [["title", TITLE, "Most read"]]),
    ],
)
def test_changes_has_the_pictures_and_the_fields(client, store, options, removed, fields):
    number = store.add("https://a.example/", page(STORY.replace("</p>", '</p><img src="/a.jpg">', 1)), None, 1)
    with_options(client, number, **options)
    [effect] = client.post(f"/api/pages/{number}/effects").json["effects"]
    assert (effect["removed"], effect["added"], effect["fields"]) == (removed, [], fields)


def test_a_kind_gets_an_entry_with_a_path_that_adds_to_the_sites_and_both_are_reset(client, store):
    numbers = [store.add(f"https://a.example/talk/{at}", site_page(at), None, 1) for at in range(2)]
    before = with_options(client, numbers[0], threshold=0.7).json["drafts"]
    for number in numbers:
        with_fields(client, number, kind="documentation")
    view = client.post(f"/api/pages/{numbers[0]}/tune").json
    exec(view["settings"], pasted := {})
    assert pasted["MAINTEXT_DOMAINS"] == {
        "a.example": {"threshold": 0.7},
        "a.example/talk/": {"treat_as": "documentation"},
    }
    assert '"a.example/talk/": {"threshold": null' in with_options(client, numbers[0], threshold=None).json[
        "settings"
    ].replace("None", "null")
    assert (
        client.put(f"/api/pages/{numbers[0]}/drafts", json={"shown": view["drafts"], "drafts": before}).status_code
        == 409
    )
    assert client.delete(f"/api/pages/{numbers[0]}/options").json["settings"] == "MAINTEXT_DOMAINS = {\n}"


@pytest.mark.parametrize(
    ("wanted", "first"),
    [
        ("deck PIER'S", 2),
        ("the pier's deck", 3),
        ("https://www.a.example/b?id=7&utm_source=feed#top", 3),
        ("a.example/b?id=70", 2),
    ],
)
def test_the_filter_takes_words_in_any_order_and_an_address_as_it_is_copied(client, store, wanted, first):
    store.add("https://a.example/b?id=70", "<p>", "More on the pier’s deck", 0.1)
    store.add("https://a.example/b?id=7", "<p>", "The pier’s deck", 0.9)
    assert client.get("/api/sites", query_string={"filter": wanted}).json["first"]["found"][0]["id"] == first


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ('By Ida Marsh in <a href="/news">News</a>', [["Ida Marsh"]]),
        ('By <a href="/ida">Ida Marsh</a>', [["Ida Marsh"]]),
        ('By <a href="/ida">Ida Marsh</a> Senior Boatwright', [["Ida Marsh Senior Boatwright"], ["Ida Marsh"]]),
    ],
)
def test_a_clicked_line_offers_its_link_where_the_name_may_end_with_it(line, offered):
    assert values_in_row(extract(f"<body><p>{line}</p><p>{TEXT}</p>"), "authors", 0) == offered
