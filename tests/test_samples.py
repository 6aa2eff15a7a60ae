import shutil
import sqlite3
import zlib
from contextlib import closing
from statistics import mean

import pytest
from blogs import add_story, part
from samples import LISTING, TEXT, page, site_page
from spiders import ADDON

from scrapy_maintext import MainTextError
from scrapy_maintext.labels.labelled import LabelledPage
from scrapy_maintext.labels.store import Label, Store, read_labels


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "samples.sqlite", create=True)) as opened:
        yield opened


def test_each_site_keeps_a_bounded_number_favouring_doubt(store):
    for number in range(200):
        store.offer(f"https://www.a.example/{number}", "<p>", None, 0.1 if number % 50 == 7 else 0.99, per_site=6)
    store.offer("https://b.example/", "<p>", None, 0.9, per_site=6)
    ranked = [(each["site"], each["pages"], each["items"]) for each in store.sites()]
    assert ranked == [("b.example", 1, 1), ("a.example", 6, 200)]  # By all its items, and not by its samples.
    assert [each["confidence"] for each in store.pages("a.example")] == [0.1] * 3 + [0.99] * 3


def test_what_becomes_an_item_is_sampled_and_a_few_dropped_pages_apart(site, crawl, tmp_path):
    urls = [site.add(f"/{n}", site_page(n)) for n in range(3)] + [site.add(f"/tag/{n}", LISTING) for n in range(9)]
    crawl("url_only", urls, MAINTEXT_SAMPLES=str(tmp_path / "s"), MAINTEXT_KINDS="article", **ADDON)
    with closing(Store(tmp_path / "s")) as store:
        dropped = [each["dropped"] for each in store.pages("127.0.0.1")]
        assert dropped == [None] * 3 + ["its kind, listing, is not in MAINTEXT_KINDS"] * 3
        assert store.sites()[0]["items"] == 3


def test_only_pages_to_read_are_ranked_and_those_under_a_minimum_count(site, crawl, tmp_path):
    urls = [site.add(f"/{n}", site_page(n)) for n in range(5)] + [site.add(f"/tag/{n}", LISTING) for n in range(9)]
    for settings in {}, {"MAINTEXT_MIN_CONFIDENCE": 1}, {"MAINTEXT_KINDS": "listing"}:
        crawl("url_only", urls, MAINTEXT_SAMPLES=str(path := tmp_path / "".join(["s", *settings])), **ADDON, **settings)
        with closing(Store(path)) as store:
            [ranked], pages = store.sites(), store.pages("127.0.0.1")
        assert [each["is_aside"] for each in pages] == [0] * 5 + [1] * 3
        assert (ranked["items"], ranked["confidence"]) == (
            5,
            pytest.approx(mean(each["confidence"] for each in pages[:5])),
        )


def test_a_short_crawl_replaces_only_its_share_of_a_sites_score(tmp_path):
    scores = []
    for count, confidence in (100, 0.2), (2, 1), (100, 0.6):
        with closing(Store(tmp_path / "s", create=True)) as store:
            for number in range(count):
                store.offer(f"https://a.example/{number}", "<p>", None, confidence, per_site=2)
            scores.append(store.sites()[0]["confidence"])
    assert scores == pytest.approx([0.2, 0.216, 0.6])


def test_a_joined_story_is_sampled_at_its_first_page(site, crawl, tmp_path):
    first, _, last = add_story(site, 3)
    crawl("url_only", [last], MAINTEXT_SAMPLES=str(tmp_path / "s"), MAINTEXT_MAX_PAGES=5, **ADDON)
    with closing(Store(tmp_path / "s")) as store:
        assert (store.sample(1).url, store.sample(1).html) == (first, part(1, 3))


def test_a_crawl_never_evicts_or_changes_a_users_work(store):
    store.offer("https://a.example/labelled", "<p>old", None, 1, per_site=1)
    store.replace_label(1, None, Label("old", [("old", 0)]))
    added = store.add("https://a.example/added", "<p>mine", None, 1)
    for name in "labelled", "added", "x", "y":
        store.offer(f"https://a.example/{name}", "<p>new", None, 0, per_site=1)
    assert list(store.labelled()) == [LabelledPage("https://a.example/labelled", "<p>old", "old", blocks=(("old", 0),))]
    assert store.sample(added).html == "<p>mine"
    assert len(store.pages("a.example")) == 3


def test_the_store_can_be_read_during_a_crawl_and_after_it_is_killed(site, start_crawl, tmp_path):
    path = tmp_path / "samples.sqlite"
    with start_crawl(
        "url_only",
        [f"{site.url}/{n}" for n in range(5_000)],
        MAINTEXT_SAMPLES=str(path),
        MAINTEXT_SAMPLES_PER_SITE=5_000,
        **ADDON,
    ) as process:
        next(line for line in process.stderr if line == "collected\n")
        with closing(Store(path)) as store:
            store.replace_label(1, None, Label(TEXT, []))
            assert store.sample(1).html == page()
        process.kill()
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert [each.text for each in read_labels(path)] == [TEXT]


def test_a_saved_label_is_in_the_file_itself(store, tmp_path):
    store.add("https://a.example/", page(), None, 1)
    store.replace_label(1, None, Label(TEXT, []))
    copy = shutil.copy(tmp_path / "samples.sqlite", tmp_path / "copy.sqlite")
    assert [each.text for each in read_labels(copy)] == [TEXT]


@pytest.mark.parametrize(
    "wanted", ["www.bücher.example", "BÜCHER", "xn--bcher", "http://bucher.example/", "/n%65u", "über", "uber"]
)
def test_a_site_is_found_by_any_of_its_names(store, wanted):
    store.add("https://bücher.example/neu", "<p>", "Über uns", 1)
    store.add("https://other.example/", "<p>", None, 1)
    assert [each["site"] for each in store.sites(wanted)] == ["xn--bcher-kva.example"]


def test_the_first_format_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "v1.sqlite", isolation_level=None)) as database:
        database.executescript(
            """PRAGMA application_id = 1297373268; PRAGMA user_version = 1;
            CREATE TABLE pages (id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, site TEXT NOT NULL, title TEXT,
                confidence REAL NOT NULL, rank REAL, label TEXT, label_blocks TEXT, html BLOB NOT NULL)"""
        )
        database.execute(
            """INSERT INTO pages VALUES (1, 'http://a/', 'a', 'T', 0.5, 0.7, 'é', '[["é", 0]]', ?)""",
            [zlib.compress("<p>é".encode())],
        )
    assert read_labels(tmp_path / "v1.sqlite") == [LabelledPage("http://a/", "<p>é", "é", blocks=(("é", 0),))]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE other (a)", "another program's"),
        ("PRAGMA application_id = 1297373268; PRAGMA user_version = 9", "format version 9"),
    ],
)
def test_another_database_is_left_alone(tmp_path, script, message):
    with closing(sqlite3.connect(tmp_path / "other.sqlite")) as database:
        database.executescript(script)
    before = (tmp_path / "other.sqlite").read_bytes()
    with pytest.raises(MainTextError, match=message):
        Store(tmp_path / "other.sqlite", create=True)
    assert (tmp_path / "other.sqlite").read_bytes() == before


def test_pages_that_the_third_format_kept_apart_stay_so(store, tmp_path):
    store.offer("https://a.example/tag", "<p>", None, 1, per_site=5, dropped="its kind")
    with closing(sqlite3.connect(tmp_path / "samples.sqlite", isolation_level=None)) as database:
        database.executescript(
            """ALTER TABLE pages DROP COLUMN is_aside; ALTER TABLE tallies DROP COLUMN earlier_items;
            ALTER TABLE tallies DROP COLUMN earlier_score; DROP TABLE reports;
            ALTER TABLE pages DROP COLUMN label_fields; PRAGMA user_version = 3"""
        )
    with closing(Store(tmp_path / "samples.sqlite")) as migrated:
        assert [each["is_aside"] for each in migrated.pages("a.example")] == [1]
