import json

import pytest
from conftest import scrapy
from lxml import etree
from samples import NOTICE, site_page, story

from scrapy_maintext import Options, extract
from scrapy_maintext.labels.labelled import LabelledPage
from scrapy_maintext.settings import SiteOptions
from scrapy_maintext.tuning.selectors import own_selectors
from scrapy_maintext.tuning.tune import as_python, tune

DEFAULTS = SiteOptions(Options(), {})


def labelled(number, name="closing", wanted=False):
    html = site_page(number, f'<p class="{name}">{NOTICE}</p>')
    return LabelledPage(f"https://www.example.com/{number}", html, "\n\n".join(story(number) + [NOTICE] * wanted))


def test_a_change_that_gains_holds_on_other_pages():
    suggestion = tune([labelled(number) for number in range(3)], DEFAULTS)
    assert (suggestion.domain, suggestion.options.remove) == ("example.com", ("p.closing",))
    assert suggestion.before < 0.9 < suggestion.after
    assert extract(labelled(9).html, remove=suggestion.options.remove).text == labelled(9).text


def test_select_finds_a_body_that_no_threshold_would():
    pages = [
        LabelledPage(each.url, each.html, "© Coast News. All rights reserved.") for each in map(labelled, range(3))
    ]
    assert tune(pages, DEFAULTS).after == 1


@pytest.mark.parametrize(
    "pages",
    [
        [labelled(number, wanted=True) for number in range(3)],
        [labelled(0)],
        [labelled(0), labelled(1, wanted=True), labelled(2, wanted=True)],
    ],
    ids=["right already", "one page", "one page's whim"],
)
def test_no_change_without_a_gain_on_pages_left_out(pages):
    assert tune(pages, DEFAULTS).options is None


@pytest.mark.parametrize(
    "name", ["css-1k9x2a", "post-4182", "Story_body__x7Fq2", "sc-bdVaJa", "kQWxyz", "tag-harbour", "md:flex", "a'b"]
)
def test_generated_names_are_not_suggested(name):
    assert own_selectors(etree.Element("div", {"class": f"{name} articleBody col-8"})) == [
        "div.articleBody",
        "div.col-8",
    ]


def test_the_command_prints_settings_to_paste(tmp_path):
    lines = [json.dumps({"url": each.url, "html": each.html, "text": each.text}) for each in map(labelled, range(3))]
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    command = "maintext", "tune", tmp_path / "labels.jsonl", "-s", 'MAINTEXT_DOMAINS={"other.example": 0.7}'
    printed, pasted = scrapy(*command).stdout, {}
    exec(printed, pasted)
    expected = {"other.example": {"threshold": 0.7}, "example.com": {"remove": ["p.closing"]}}
    assert pasted["MAINTEXT_DOMAINS"] == json.loads(scrapy(*command, "--json").stdout) == expected
    assert "before, 1.000 after" in printed


def test_odd_text_stays_text_in_the_settings():
    domains, pasted = {'a"}\n#.example': {"select": ["p[title='\"😀']"], "threshold": None}}, {}
    exec(as_python(domains, {"b\nraise SystemExit": "no change"}), pasted)
    assert pasted["MAINTEXT_DOMAINS"] == domains
