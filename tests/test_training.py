import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from conftest import scrapy
from samples import NOTICE, POSTS, THREAD, URL, page, site_page, story

from scrapy_maintext import OptionError, Options, extract
from scrapy_maintext.algorithms.learned.graph import graph_of
from scrapy_maintext.algorithms.learned.model import SHIPPED, load_model, save_model
from scrapy_maintext.labels.labelled import LabelledPage, align, is_same_value, labelled_page
from scrapy_maintext.read import read_page
from scrapy_maintext.training.composed import compose
from scrapy_maintext.training.examples import example_of, join_graphs, owner_of
from scrapy_maintext.training.fit import _batches, fit
from scrapy_maintext.training.vocabulary import extended_model, new_model

LAST_WORD = f'<p class="lastword">{NOTICE}</p>'
PAGES = [
    LabelledPage(f"https://site{number % 6}.com/{number}", site_page(number, LAST_WORD), "\n".join(story(number)))
    for number in range(24)
]


@pytest.fixture
def labels(tmp_path):
    (tmp_path / "labels.jsonl").write_text(
        "\n".join(json.dumps({"url": each.url, "html": each.html, "text": each.text}) for each in PAGES)
    )
    return tmp_path / "labels.jsonl"


@pytest.mark.parametrize("start", [[], ["--scratch", "--epochs", 50]])
def test_a_model_learns_what_the_labels_say(labels, tmp_path, start):
    done = scrapy("maintext", "train", labels, "-o", tmp_path / "model.npz", "--folds", 2, *start)
    assert "on 24 pages, cross-validated by site" in done.stdout, done.stderr
    assert "Fold 2 of 2" in done.stderr
    unseen = site_page(99, LAST_WORD)
    assert NOTICE in extract(unseen).text
    assert extract(unseen, model=tmp_path / "model.npz").text == "\n\n".join(story(99))


def test_training_is_reproducible(labels, tmp_path):
    for name in "ab":
        scrapy("maintext", "train", labels, "-o", tmp_path / name, "--folds", 0, "--epochs", 2)
    first, second = (load_model(str(tmp_path / name)).weights for name in "ab")
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_pages_in_a_batch_do_not_hear_of_each_other():
    model = extended_model(load_model(None), [])
    graphs = [graph_of(read_page(html, None, Options())) for html in (page(), "<p>One block", site_page(1))]
    assert model.predict(join_graphs(graphs)).belief == pytest.approx(
        np.concatenate([model.predict(each).belief for each in graphs]), abs=1e-4
    )


def test_a_label_on_a_body_from_json_ld_is_learned_from():
    body = "\n".join(story(1))
    stated = json.dumps({"@type": "NewsArticle", "articleBody": body})
    shell = page("<p>Loading the story.</p>", head=f'<script type="application/ld+json">{stated}</script>')
    example = example_of(LabelledPage("https://a.example/", shell, body))
    assert (example.size.any(), example.target.any()) == (True, False)


def test_a_model_of_the_wrong_shape_is_refused(tmp_path):
    with np.load(SHIPPED) as stored:
        np.savez(tmp_path / "cut.npz", **dict(stored) | {"block": stored["block"][1:]})
    with pytest.raises(OptionError, match="'block' has the shape"):
        extract(page(), model=tmp_path / "cut.npz")


def test_a_teaser_does_not_take_the_leads_place():
    lead, second = story(1)[:2]
    aligned = align(
        [lead, "Menu", "Notes", "Home", lead, second, "Notes"], LabelledPage("", "", f"{lead}\n{second}\nNotes")
    )
    assert aligned.share.tolist() == [0, 0, 0, 0, 1, 1, 1]


def test_a_label_of_another_page_is_not_learned_from():
    assert example_of(LabelledPage("https://example.com/", page(), "Nothing like this is on the page.")) is None


def test_composed_pages_hold_their_labels():
    sources = [
        LabelledPage(each.url, each.html, "\n".join(text * 2 for text in story(number)))
        for number, each in enumerate(PAGES)
    ]
    composed = list(compose(sources, 150, seed=1))
    assert composed == list(compose(sources, 150, seed=1))
    assert sum(example_of(each, is_composed=True) is not None for each in composed) >= 148


def test_subdomains_are_one_site():
    assert owner_of("https://news.example.co.uk/") == owner_of("http://example.co.uk") != owner_of("http://other.co.uk")
    assert owner_of("https://ida.github.io/") != owner_of("https://bo.github.io/")


def test_an_epoch_draws_only_some_pages_of_a_large_site():
    example = example_of(PAGES[0])
    examples = [replace(example, site=site) for site in ["large"] * 400 + ["small"] * 3]
    drawn = Counter(each.site for batch in _batches(examples, np.random.default_rng(0)) for each in batch)
    assert drawn == {"large": 80, "small": 3}


def test_the_shipped_model_is_small():
    assert SHIPPED.stat().st_size < 3_000_000


def test_a_file_that_is_no_model_is_refused(tmp_path):
    np.savez(tmp_path / "newer.npz", version=99)
    np.savez(tmp_path / "pickled.npz", version=np.array([{}], object))
    (tmp_path / "text.npz").write_text("hello")
    for name, message in ("newer", "format version 99"), ("pickled", "not a file from"), ("text", "not a file from"):
        with pytest.raises(OptionError, match=message):
            extract(page(), model=tmp_path / f"{name}.npz")


def signed_page(number):
    """Its writer is named where few sites do it, and the byline credits the agency."""
    writer = f"{('Ida', 'Tom', 'Ana', 'Leo')[number % 4]} {('Marsh', 'Brook', 'Vidal')[number % 3]}"
    body = "".join(f"<p>{each}</p>" for each in story(number))
    header = f'<h1>Pier {number} closes</h1><p class="byline">By Harbour Press</p><p class="pen">{writer}</p>'
    return {"url": f"https://example.com/{number}", "html": f"<article>{header}{body}</article>", "authors": [writer]}


@pytest.mark.parametrize("with_bodies", [False, True])
def test_a_model_learns_the_labelled_fields(tmp_path, with_bodies):
    pages = [signed_page(number) | ({"text": "\n".join(story(number))} if with_bodies else {}) for number in range(6)]
    pages[2]["date"] = "last week"
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, pages)))
    done = scrapy("maintext", "train", tmp_path / "labels.jsonl", "-o", tmp_path / "model.npz", "--epochs", 1)
    assert "Learned the fields authors." in done.stdout, done.stderr
    assert 'first is of https://example.com/2: "date" must be a date' in done.stdout
    unseen = signed_page(11)
    shipped, own = extract(unseen["html"]), extract(unseen["html"], model=tmp_path / "model.npz")
    assert (shipped.authors, own.authors) == (["Harbour Press"], unseen["authors"])
    assert own.title == shipped.title == "Pier 11 closes"
    assert with_bodies or own.text == shipped.text


def test_a_model_learns_that_a_site_has_no_author(tmp_path):
    pages = [signed_page(number) | {"authors": False} for number in range(6)]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, pages)))
    scrapy("maintext", "train", tmp_path / "labels.jsonl", "-o", tmp_path / "model.npz")
    assert extract(signed_page(11)["html"], model=tmp_path / "model.npz").authors == []


@pytest.mark.parametrize("weight", [1e9, float("nan"), "heavy", None])
def test_damaged_weights_of_a_field_are_refused(tmp_path, weight):
    save_model(replace(load_model(None), fields={"authors": {"claimed": weight}}), tmp_path / "model.npz")
    with pytest.raises(OptionError, match=r"model\.npz"):
        extract(site_page(1), model=tmp_path / "model.npz")


def test_a_labelled_name_is_the_same_with_its_accent_apart():
    assert is_same_value("authors", ["Zo\u00eb Marsh"], ["Zoe\u0308 Marsh"])


def test_a_label_says_where_each_post_starts():
    said = [text for _, _, text in POSTS]
    line = {"url": URL, "html": THREAD, "text": "\n".join(said), "posts": [said[0], {"text": said[1]}, said[2]]}
    blocks = read_page(THREAD, URL, Options()).blocks
    assert [blocks[at].text for at in example_of(labelled_page(line)).openings.nonzero()[0]] == said
    assert example_of(labelled_page(line | {"posts": ["Not on the page", *said]})).openings is None


def test_a_new_network_learns_where_posts_start():
    said = [text for _, _, text in POSTS]
    example = example_of(LabelledPage(URL, THREAD, "\n".join(said), posts=tuple(said)))
    random = np.random.default_rng(0)
    model = fit(new_model([example], random), [example], 60, 0.01, random, lambda: None)
    assert list(model.guess_openings(example.graph, model.predict(example.graph)) > 0.5) == list(example.openings)
