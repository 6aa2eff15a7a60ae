import json
import re
from contextlib import closing

import pytest
from conftest import scrapy
from lxml import etree
from samples import NOTICE, page, site_page, story

from scrapy_maintext import OptionError, Options, extract
from scrapy_maintext.labels.labelled import LabelledPage
from scrapy_maintext.labels.store import Label, Store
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


def test_a_short_line_that_was_corrected_on_several_pages_is_mended():
    pages = []
    for number in range(3):
        lines = [each for part in range(25) for each in story(100 * number + part)]
        body = "".join(f"<p>{each}</p>" for each in lines).replace("</p>", '</p><p class="aside-x">Read on.</p>', 1)
        pages.append(LabelledPage(f"https://example.com/{number}", page(body), "\n\n".join(lines)))
    assert "Read on." in extract(pages[0].html).text
    assert tune(pages, DEFAULTS).options.remove == ("p.aside-x",)


@pytest.mark.parametrize("has_others", [True, False])
def test_no_suggestion_cuts_a_page_that_was_not_labelled(has_others):
    def with_clutter(number):
        html = site_page(number, f"<div><p>{NOTICE}</p></div><section><p>{NOTICE[::-1]}</p></section>")
        return LabelledPage(f"https://example.com/{number}", html, "\n\n".join(story(number)))

    points = "".join(f"<li>{each}</li>" for each in story(8) + story(9))
    other = LabelledPage("https://example.com/list", site_page(7, f"<ul>{points}</ul>"))
    options = tune([*map(with_clutter, range(3))], DEFAULTS, [other] * has_others).options or Options()
    assert (
        story(9)[0]
        in extract(other.html, select=options.select, remove=options.remove, threshold=options.threshold).text
    )


def test_copies_of_a_story_do_not_confirm_each_other():
    copy = LabelledPage("https://www.example.com/print", f"{labelled(0).html}<!-- -->", labelled(0).text)
    assert "label a second story" in str(tune([labelled(0), copy], DEFAULTS))


def test_a_poor_draft_is_measured_against_the_project():
    draft = SiteOptions(Options(), {"example.com": {"select": "footer"}})
    suggestion = tune([labelled(number, wanted=True) for number in range(3)], draft, project=DEFAULTS)
    assert (suggestion.options, suggestion.of_project) == (Options(), 1)


def test_the_commands_use_the_options_in_a_samples_file(tmp_path):
    with closing(Store(tmp_path / "samples", create=True)) as store:
        for each in map(labelled, range(2)):
            store.replace_label(store.add(each.url, each.html, None, 1), None, Label(each.text, []))
        store.set_draft("example.com", {"remove": ["p.closing"]})
    assert "F1 1.000; no change" in scrapy("maintext", "tune", tmp_path / "samples").stdout
    assert re.search(r"learned +1.000", scrapy("maintext", "compare", tmp_path / "samples").stdout)


@pytest.mark.parametrize(
    "selector",
    ['//b[ends-with(@id, "x")]', "//b[@id = $name]", "//b[@id and contains(@id)]", "//b/svg:g", '//b[re:test(., "(")]'],
)
def test_a_selector_that_fails_only_on_some_pages_is_refused_at_once(selector):
    with pytest.raises(OptionError, match="bad selector"):
        extract("<p>Text", remove=selector)


def test_but_not_one_that_only_looks_so():
    selector = """//p[(@id="a:b($c" or (position() = last())) and has-class("x") and not(self::b/child::text())]"""
    assert extract('<p class="x">Text', select=selector).text == "Text"


def test_a_line_with_no_class_is_removed_by_its_words_and_other_text_in_its_class_stays():
    def story_with(number, line):
        return LabelledPage(
            f"https://example.com/{number}",
            site_page(number, f'<p class="note">{line}</p>'),
            "\n\n".join(story(number)),
        )

    other = story_with(5, "The driver of the crane, who was thirty-three, has worked on the pier for nine years.")
    removed = tune([story_with(number, NOTICE) for number in range(3)], DEFAULTS, [other]).options.remove
    assert removed == (f'//p[normalize-space()="{NOTICE}"]',)
