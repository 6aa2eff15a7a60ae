"""Files that a release wrote must open in every later one, and give the results that they gave then.

Each folder in released/ was written by the release that it is named after. Never write one again.
Its model is that release's own, with the vocabulary cut to the words of these pages.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from samples import NOTICE, URL

from scrapy_maintext import Options, extract
from scrapy_maintext.algorithms.learned.files import load_model
from scrapy_maintext.algorithms.learned.graph import graph_of
from scrapy_maintext.crawl.job import run_job
from scrapy_maintext.crawl.memory.sites import SiteMemory
from scrapy_maintext.labels.store import Store, read_labels
from scrapy_maintext.page.inputs import Input
from scrapy_maintext.settings import read_settings
from scrapy_maintext.workbench.app import create_app

RELEASE = Path(__file__).parent / "released/0.1.0"
RESULTS = json.loads((RELEASE / "results.json").read_text("utf-8"))
SITE = "news.example.com"


def html_of(name):
    return (RELEASE / f"pages/{name}.html").read_text("utf-8")


@pytest.mark.parametrize("name", RESULTS["model"])
def test_a_model_scores_each_block_as_it_did(name):
    model, then = str(RELEASE / "model.npz"), RESULTS["model"][name]
    article = extract(html_of(name), URL, model=model)
    probabilities = np.clip(load_model(model).predict(graph_of(article.page)).belief.astype(float), 1e-4, 1 - 1e-4)
    assert np.log(probabilities / (1 - probabilities)) == pytest.approx(then["logits"], abs=0.02)
    assert article.text == then["text"]
    assert article.confidence > 0.8


def test_a_site_memory_knows_the_same_blocks_and_places():
    memory, then = SiteMemory(10_000), RESULTS["memory"]
    memory.load(RELEASE / "memory.jsonl")
    outcome = run_job(Input(html_of("report"), URL), Options(), ("text",), memory.template(SITE))
    assert NOTICE in extract(html_of("report"), URL).text
    assert outcome.values["text"] == then["text"]
    assert outcome.observation.blocks == {name: tuple(titles) for name, titles in then["blocks"]}
    assert sorted(outcome.observation.places) == then["places"]


def test_a_samples_store_has_every_page_and_label(tmp_path):
    path = Path(shutil.copy(RELEASE / "samples.sqlite", tmp_path))
    with closing(Store(path)) as store:
        ids = {row["url"].rpartition("/")[2]: row["id"] for row in store.pages(SITE)}
        assert {name: store.sample(ids[name]).html for name in ids} == {
            name: html_of(name) for name in ("news", "chinese", "report")
        }
    assert [each.text for each in read_labels(path)] == [each["label"] for each in RESULTS["samples"].values()]
    workbench = create_app(path, read_settings({}), "t").test_client()
    for name, then in RESULTS["samples"].items():
        shown = workbench.get(f"/api/pages/{ids[name]}?token=t").json
        assert [shown["structure"]["blocks"][at]["text"] for at in shown["wanted"]] == then["blocks"]
