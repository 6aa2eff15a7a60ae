import json
import re
from contextlib import closing

import pytest
from blogs import listing
from conftest import scrapy
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from samples import NOTICE, PARAGRAPHS, POSTS, STORY, TEXT, THREAD, page, site_page, story

from scrapy_maintext import OptionError, Options, extract
from scrapy_maintext.labels.labelled import LabelledPage, labelled_page, names_of
from scrapy_maintext.labels.store import Label, Store
from scrapy_maintext.options import ATTRIBUTES, BODIES
from scrapy_maintext.page.places import place_of
from scrapy_maintext.settings import SiteOptions
from scrapy_maintext.tuning.snippet import as_python
from scrapy_maintext.tuning.tune import tune

DEFAULTS = SiteOptions(Options(), {})
CLOSING = "place: div.story > p.closing"
OF_BODY = *BODIES, "sections", "chunks", "links", "fingerprint"
OTHERS = [each for each in ATTRIBUTES if each not in OF_BODY]


def labelled(number, name="closing", wanted=False):
    html = site_page(number, f'<p class="{name}">{NOTICE}</p>')
    return LabelledPage(f"https://www.example.com/{number}", html, "\n\n".join(story(number) + [NOTICE] * wanted))


def clicked(html, number, is_clicked):
    """As the workbench labels it."""
    article = extract(html, url := f"https://example.com/{number}")
    rows = zip(names_of(article.page.blocks), article.page.blocks, article.body, strict=True)
    names = tuple(name for name, block, is_kept in rows if is_kept != is_clicked(block))
    return LabelledPage(url, html, "\n\n".join(text for text, _ in names), blocks=names)


def edits_of(pages, given=DEFAULTS):
    options = tune(pages, given).options or Options()
    return {"include": options.include, "remove": options.remove}


def test_a_place_that_was_clicked_off_twice_is_removed_on_other_pages():
    suggestion = tune([labelled(number) for number in range(2)], DEFAULTS)
    assert (suggestion.domain, suggestion.options, suggestion.advice) == ("example.com", Options(remove=CLOSING), [])
    assert suggestion.before < 0.9 < suggestion.after
    assert extract(labelled(9).html, remove=CLOSING).text == labelled(9).text
    assert NOTICE in extract(labelled(9, "closing own").html, remove=CLOSING).text


def test_a_place_that_was_missed_twice_is_included():
    pages = [clicked(site_page(at, ""), at, lambda block: "©" in block.text) for at in range(2)]
    edits = edits_of(pages)
    assert extract(site_page(9, ""), **edits).text == "\n\n".join([*story(9), "© Coast News. All rights reserved."])


@pytest.mark.parametrize(
    "line", ["Read\xa0on.", "Read on,<br>and on.", 'He said "it\'s fine".', "We correct mistakes at once. " * 9]
)
def test_a_line_among_the_bodys_own_is_removed_by_its_words(line):
    def with_line(number):
        return page("".join(f"<p>{each}</p>" for each in [*story(number)[:2], line, *story(number)[2:]]))

    pages = [LabelledPage(f"https://example.com/{at}", with_line(at), "\n\n".join(story(at))) for at in range(2)]
    assert extract(with_line(9)).text != extract(with_line(9), **edits_of(pages)).text == "\n\n".join(story(9))


def test_one_heading_that_recurs_does_not_take_other_pages_subheadings_along():
    def with_heading(number, heading):
        return page(
            f"<p>{story(number)[0]}</p><h2>{heading}</h2>" + "".join(f"<p>{each}</p>" for each in story(number)[1:])
        )

    pages = [clicked(with_heading(at, "Read also"), at, lambda block: block.text == "Read also") for at in range(2)]
    assert edits_of(pages)["remove"] == ("line: Read also",)


@pytest.mark.parametrize(
    ("pages", "said"),
    [
        ([labelled(number, wanted=True) for number in range(3)], "no change is needed"),
        ([labelled(0)], "Label a second story"),
        (
            [labelled(0), LabelledPage("https://example.com/print", f"{labelled(0).html} ", labelled(0).text)],
            "second story",
        ),
        ([labelled(0), labelled(1), labelled(2, wanted=True)], "you kept the same words"),
        ([labelled(0), LabelledPage("https://example.com/1", site_page(1, ""), labelled(1).text)], "in one story only"),
        (
            [LabelledPage(f"https://example.com/{at}", site_page(at, ""), "\n".join(story(at)[1:])) for at in range(2)],
            "div.story > p, also has text that you kept",
        ),
    ],
)
def test_where_nothing_can_be_suggested_it_says_why(pages, said):
    suggestion = tune(pages, DEFAULTS)
    assert suggestion.options is None
    assert said in " ".join([str(suggestion), *suggestion.advice])


def test_options_set_by_hand_stay_and_a_place_that_a_label_contradicts_goes():
    given = SiteOptions(Options(), {"example.com": {"threshold": 0.4, "remove": [".advert", CLOSING, "line: Share"]}})
    tuned = tune([labelled(0), labelled(1, wanted=True)], given).options
    assert tuned == Options(threshold=0.4, remove=[".advert", "line: Share"])


PARTS = (
    "<p>{}</p>",
    '<p class="note">{}</p>',
    '<p class="note own">{}</p>',
    '<div class="note">Read also<p>{}</p></div>',
    '<ul><li><a href="/more">{}</a><ul><li>Share this</ul></ul>',
    "<h2>Read also</h2>",
    '<p class="byline">By Ida Voss, <time datetime="2026-03-04">4 March 2026</time></p>',
    '<figure><img src="/pier.jpg"></figure><p>{}<br>Share this</p>',
    '<aside class="css-1k9x2a"><p>{}</p></aside>',
)
LAYOUTS = st.lists(st.sampled_from(PARTS), min_size=1, max_size=6)


@settings(max_examples=60)
@given(st.lists(LAYOUTS, min_size=3, max_size=4), st.data())
def test_a_suggestion_changes_only_what_was_clicked_and_no_other_attribute(layouts, data):
    htmls = [
        site_page(number, "".join(part.format(story(50 + 10 * number + at)[0]) for at, part in enumerate(layout)))
        for number, layout in enumerate(layouts)
    ]
    blocks = extract(htmls[0]).page.blocks
    names = data.draw(
        st.sets(st.sampled_from([name for each in blocks for name in (each.text, place_of(each.element))]))
    )

    def is_clicked(block):
        return not names.isdisjoint((block.text, place_of(block.element)))

    pages = [clicked(html, at, is_clicked) for at, html in enumerate(htmls[:-1])]
    clicks = set()
    for each in pages:
        article = extract(each.html, each.url)
        for block, is_kept in zip(article.page.blocks, article.body.tolist(), strict=True):
            clicks |= {(block.text, is_kept), (place_of(block.element), is_kept)} if is_clicked(block) else set()
    edits = edits_of(pages)
    for html in htmls:
        before, after = extract(html, pages[0].url), extract(html, pages[0].url, **edits)
        for block, was_kept, is_kept in zip(before.page.blocks, before.body, after.body, strict=True):
            assert was_kept == is_kept or {(block.text, was_kept), (place_of(block.element), was_kept)} & clicks
        assert after.to_dict(OTHERS) == before.to_dict(OTHERS)


def test_label_tune_and_crawl_again(blog, run):
    """Each line and each attribute of each item."""
    for at in range(8):
        byline = f'<p class="when">Posted on {at + 1} March 2026 by Ida Voss, who has covered the pier for years.</p>'
        blog.add(f"/blog/{at}", site_page(at, f'{byline}<p class="closing">{NOTICE} It is number {at}.</p>'))
    blog.add("/blog/", listing([f"/blog/{at}" for at in range(8)]))
    fields = "-s", f"MAINTEXT_FIELDS={','.join(ATTRIBUTES)}"
    run(*fields, "-s", "MAINTEXT_SAMPLES=samples", out="before.jsonl")
    with closing(Store(run.folder / "samples")) as store:
        for row in store.pages("127.0.0.1")[:2]:
            label = clicked(
                store.sample(row["id"]).html, 0, lambda block: block.text.startswith((NOTICE, "Posted", "©"))
            )
            store.replace_label(row["id"], None, Label(label.text, list(label.blocks)))
    domains = scrapy("maintext", "tune", "samples", "--json", cwd=run.folder).stdout
    run(*fields, "-s", f"MAINTEXT_DOMAINS={domains}", out="after.jsonl")
    pairs = list(zip(run.lines("before.jsonl"), run.lines("after.jsonl"), strict=True))
    assert len(pairs) == 8
    for at, (before, after) in enumerate(pairs):
        assert NOTICE in before["text"]
        assert after["text"] == after["markdown"] == "\n\n".join([*story(at), "© Coast News. All rights reserved."])
        assert [after[name] for name in OTHERS] == [before[name] for name in OTHERS]


def test_remove_leaves_the_metadata_and_the_other_blocks_alone():
    html = page(f'<img src="/a.jpg">{STORY}', byline='<p class="by">By Ann Lee, 4 March 2026</p>')
    before, after = extract(html), extract(html, remove=[".by", "h1", "img", "//div[@class='story']/p[position() > 1]"])
    assert (before.published, after.text, after.images) == ("2026-03-04", PARAGRAPHS[0], [])
    assert after.to_dict(set(OTHERS) - {"images"}) == before.to_dict(set(OTHERS) - {"images"})


def test_remove_reaches_superscripts_captions_and_posts():
    figure = '<figure><img src="/a.jpg"><figcaption>The deck in May.</figcaption></figure>'
    html = page(STORY.replace("</p>", f"<sup>[1]</sup></p>{figure}", 1))
    assert extract(html, remove=["sup", "figcaption"]).markdown == TEXT.replace("\n\n", "\n\n![](/a.jpg)\n\n", 1)
    first, second, *others = extract(THREAD).posts
    lines = [f"line: {each}" for each in second["text"].splitlines() if each]
    assert extract(THREAD, remove=lines).posts == [first, *others]


def test_a_removal_leaves_the_other_blocks_as_they_were_set():
    first, second = PARAGRAPHS[:2]
    quoted = page(f"<p>{first}</p><blockquote><p>{second}</p></blockquote>")
    assert extract(quoted, select=".story", remove=f"line: {first}").markdown == f"> {second}"
    warned = page(f'<p>{first}</p><div class="admonition warning"><p class="title">Warning</p><p>{second}</p></div>')
    assert extract(warned, select=".story", remove="line: Warning").markdown == f"{first}\n\n> {second}"


def test_a_place_brings_no_picture_and_neither_fills_nor_empties_a_body():
    box = '<aside class="box"><p>Sponsored by</p><img src="/logo.png"></aside>'
    html = page().replace("</body>", f"{box}</body>")
    assert [len(extract(html, include=each).images) for each in ("place:aside.box>p", "aside.box")] == [0, 1]
    assert extract(html, include="place:aside.box>p").text.endswith("Sponsored by")
    assert extract(box, include="place: aside.box > p", threshold=1).text == ""
    assert extract(html, remove="place: div.story > p").text == TEXT
    with pytest.raises(OptionError, match="bad place"):
        extract(html, remove="place: div.story p")


def test_include_adds_by_any_selector_and_remove_wins():
    assert extract(page(), include=".legal").text == f"{TEXT}\n\n© Coast News. All rights reserved."
    assert extract(page(), include=".legal", remove="line: © Coast News.  All rights reserved.").text == TEXT


@pytest.mark.parametrize(
    "name", ["css-1k9x2a", "post-4182", "Story_body__x7Fq2", "sc-bdVaJa", "kQWxyz", "tag-harbour", "md:flex", "a'b"]
)
def test_a_place_has_no_generated_name(name):
    [element] = etree.HTML(f'<main class="a"><div class="{name} col-8 articleBody"><ul class="{name}"><li>').iter("li")
    assert place_of(element) == "div.articleBody.col-8 > ul > li"


def test_an_exported_label_whose_text_was_edited_means_its_text():
    record = {"url": "https://a.example/", "html": "", "blocks": [["One.", 0], ["Two.", 0]]}
    assert [len(labelled_page(record | {"text": each}).blocks) for each in ("One.\n\nTwo.", "One.")] == [2, 0]


def test_the_command_prints_settings_to_paste(tmp_path):
    lines = [json.dumps({"url": each.url, "html": each.html, "text": each.text}) for each in map(labelled, range(3))]
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    command = "maintext", "tune", tmp_path / "labels.jsonl", "-s", 'MAINTEXT_DOMAINS={"other.example": 0.7}'
    printed, pasted = scrapy(*command).stdout, {}
    exec(printed, pasted)
    expected = {"other.example": {"threshold": 0.7}, "example.com": {"remove": [CLOSING]}}
    assert pasted["MAINTEXT_DOMAINS"] == json.loads(scrapy(*command, "--json").stdout) == expected
    assert "before, 1.000 after" in printed


@given(st.text(), st.text(), st.integers(1, 9))
def test_odd_text_stays_text_in_the_settings(text, remark, count):
    domains, pasted = {'a"}\n#.example': {"remove": [f"line: {text}"] * count, "threshold": None}}, {}
    exec(as_python(domains, {"b\nraise SystemExit": [f"{remark}\rraise SystemExit"]}), pasted)
    assert pasted["MAINTEXT_DOMAINS"] == domains


def test_the_commands_use_the_options_in_a_samples_file(tmp_path):
    with closing(Store(tmp_path / "samples", create=True)) as store:
        for each in map(labelled, range(2)):
            store.replace_label(store.add(each.url, each.html, None, 1), None, Label(each.text, []))
        store.set_draft("example.com", {"remove": ["p.closing"]})
    assert "F1 1.000 on 2 labelled pages; no change" in scrapy("maintext", "tune", tmp_path / "samples").stdout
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


def test_an_include_that_a_label_contradicts_goes():
    given = SiteOptions(Options(), {"example.com": {"include": [CLOSING]}})
    assert tune([labelled(0)], given).options == Options()


def test_an_earlier_suggestion_hides_no_click():
    line = SiteOptions(Options(), {"example.com": {"remove": [f"line: {NOTICE}"]}})
    assert CLOSING in tune([labelled(0), labelled(1)], line).options.remove


def test_a_threads_header_goes_into_its_post_and_the_opening_byline_outlasts_a_removal():
    assert extract(THREAD, include=".profile div").posts[1]["text"] == f"Posts: 120\n\n{POSTS[1][2]}"
    assert extract(THREAD, remove=f"line: {POSTS[0][2]}").authors == [POSTS[0][0]]


def test_a_selector_that_matches_nothing_changes_nothing():
    html = '<title>Coast News</title><div id="app"><script>start()</script><style>p {}</style></div>'
    assert extract(html, remove=".none").page.whole.text == extract(html).page.whole.text
