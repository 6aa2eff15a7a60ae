import json
import re
from contextlib import closing

import pytest
from blogs import listing
from conftest import scrapy
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from samples import LISTING, NOTICE, PARAGRAPHS, POSTS, STORY, TEXT, THREAD, page, site_page, story

from scrapy_maintext import OptionError, Options, extract
from scrapy_maintext.labels.labelled import LabelledPage, labelled_page, names_of
from scrapy_maintext.labels.store import Label, Store
from scrapy_maintext.options import ATTRIBUTES, BODIES
from scrapy_maintext.page.places import place_of
from scrapy_maintext.settings import SiteOptions
from scrapy_maintext.tuning.pages import article_for
from scrapy_maintext.tuning.snippet import as_python, domains_setting
from scrapy_maintext.tuning.tune import tune
from scrapy_maintext.tuning.value_selectors import selectors_for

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
    options = options_from(pages, given)
    return {"include": options.include, "remove": options.remove}


def options_from(pages, given=DEFAULTS):
    return tune(pages, given).applied_to(given).for_url(pages[0].url)


def test_a_place_that_was_clicked_off_twice_is_removed_on_other_pages():
    suggestion = tune([labelled(number) for number in range(2)], DEFAULTS)
    assert (suggestion.changes, suggestion.advice) == ({"example.com": {"remove": [CLOSING]}}, [])
    assert suggestion.before.f1 < 0.9 < suggestion.after.f1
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
        ([labelled(0), labelled(1), labelled(2, wanted=True)], 'it is set just like "The people'),
        ([labelled(0), LabelledPage("https://example.com/1", site_page(1, ""), labelled(1).text)], "in one story only"),
        (
            [LabelledPage(f"https://example.com/{at}", site_page(at, ""), "\n".join(story(at)[1:])) for at in range(2)],
            "Only a selector of your own in `remove`",
        ),
    ],
)
def test_where_nothing_can_be_suggested_it_says_why(pages, said):
    suggestion = tune(pages, DEFAULTS)
    assert not suggestion.changes
    assert said in " ".join([str(suggestion), *map(str, suggestion.advice)])


def test_options_set_by_hand_stay_and_a_place_that_a_label_contradicts_goes():
    given = SiteOptions(Options(), {"example.com": {"threshold": 0.4, "remove": [".advert", CLOSING, "line: Share"]}})
    tuned = options_from([labelled(0), labelled(1, wanted=True)], given)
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
        byline = f'<p class="when">Posted here is the work of Ida Voss, who has covered the pier for years, as of {at + 1} March 2026.</p>'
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
    assert options_from([labelled(0)], given) == Options()


def test_an_earlier_suggestion_hides_no_click():
    line = SiteOptions(Options(), {"example.com": {"remove": [f"line: {NOTICE}"]}})
    assert CLOSING in options_from([labelled(0), labelled(1)], line).remove


def test_a_threads_header_goes_into_its_post_and_the_opening_byline_outlasts_a_removal():
    assert extract(THREAD, include=".profile div").posts[1]["text"] == f"Posts: 120\n\n{POSTS[1][2]}"
    assert extract(THREAD, remove=f"line: {POSTS[0][2]}").authors == [POSTS[0][0]]


def test_a_selector_that_matches_nothing_changes_nothing():
    html = '<title>Coast News</title><div id="app"><script>start()</script><style>p {}</style></div>'
    assert extract(html, remove=".none").page.whole.text == extract(html).page.whole.text


def unlabelled(number, html):
    return LabelledPage(f"https://example.com/{number}", html)


def paragraphs(number):
    return [f"<p>{text}</p>" for text in story(number)]


def test_the_largest_box_that_holds_only_unwanted_blocks_is_named():
    def with_contents(
        number, contents='<div class="contents topic"><div class="inner"><ul class="simple">{}</ul></div></div>'
    ):
        entries = "".join(f"<li>{text}</li>" for text in story(50 + number)[:2])
        return page(contents.format(entries) + "".join(paragraphs(number)))

    pages = [clicked(with_contents(at), at, lambda block: block.tag == "li" and not block.linked) for at in range(2)]
    assert edits_of(pages)["remove"] == ("div.contents.topic",)
    own_list = with_contents(9, '<ul class="simple">{}</ul>')
    assert story(59)[0] in extract(own_list, **edits_of(pages)).text


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ([*paragraphs(7), *(f'<p class="end">{text}</p>' for text in story(8))], "far more than you clicked"),
        ([*paragraphs(7)[:2], f'<p class="end">{story(8)[0]}</p>', *paragraphs(7)[2:]], "stands amid the body"),
        ([f'<p class="end">{text}</p>' for text in story(8)[:2]], "the whole body"),
    ],
)
def test_a_selector_whose_effect_elsewhere_is_unlike_the_clicks_waits_for_that_pages_label(other, reason):
    def is_end(block):
        return block.element.get("class") == "end"

    pages = [clicked(site_page(at, f'<p class="end">{story(50 + at)[0]}</p>'), at, is_end) for at in range(2)]
    html = page("".join(other))
    assert edits_of([*pages, unlabelled(8, site_page(8, ""))])["remove"] == ("place: div.story > p.end",)
    suggestion = tune([*pages, unlabelled(7, html)], DEFAULTS)
    [advice] = suggestion.advice
    assert (suggestion.changes, advice.url, reason in advice.text) == ({}, "https://example.com/7", True)
    assert edits_of([*pages, clicked(html, 7, is_end)])["remove"] == ("place: div.story > p.end",)
    assert (
        "Only a selector of your own" in tune([*pages, clicked(html, 7, lambda block: False)], DEFAULTS).advice[0].text
    )


def test_a_line_before_more_clutter_stands_at_the_edge():
    def ending(number, count):
        remarks = "".join(f'<p class="said">{text}</p>' for text in story(50 + number)[:count])
        return site_page(
            number, f'<p class="end">Remarks on number {number}, from the people who read this paper.</p>{remarks}'
        )

    pages = [clicked(ending(at, 1), at, lambda block: block.element.get("class") in ("end", "said")) for at in range(2)]
    last = unlabelled(7, ending(7, 2).replace("</div></article>", "<p>The end.</p></div></article>"))
    assert len(edits_of([*pages, last])["remove"]) == 2


@pytest.mark.parametrize(
    "line", ["<h2>Report {} from the pier</h2>", "<p>Filed under: piers, and {} other matters of the town</p>"]
)
def test_a_line_that_differs_on_each_page_goes_if_it_repeats_the_headline_or_opens_alike(line):
    def html(number):
        first, second, *rest = paragraphs(number)
        body = line.format(number) + first + second + f"<h2>Part {number}</h2>" + "".join(rest)
        return page(body, title=f"Log > Report {number} from the pier")

    pages = [clicked(html(at), at, lambda block: block.text.startswith(("Report", "Filed"))) for at in range(2)]
    first, second, *rest = story(9)
    assert (
        extract(html(9), **edits_of(pages)).text
        == "\n\n".join([first, second, "Part 9", *rest])
        != extract(html(9)).text
    )


def test_one_click_is_enough_for_a_line_that_other_samples_have_too():
    pages = [
        clicked(site_page(0), 0, lambda block: block.text == NOTICE),
        clicked(site_page(1, ""), 1, lambda block: False),
    ]
    assert tune([*pages, unlabelled(2, site_page(2))], DEFAULTS).advice[0].url == "https://example.com/2"
    assert edits_of([*pages, *(unlabelled(at, site_page(at)) for at in (2, 3))])["remove"] == (f"line: {NOTICE}",)


def test_a_remove_that_beats_a_click_is_taken_out_and_that_is_said():
    given = SiteOptions(Options(), {"example.com": {"remove": ["p.closing", ".advert"]}})
    suggestion = tune([labelled(number, wanted=True) for number in range(2)], given)
    assert suggestion.changes == {"example.com": {"remove": [".advert"]}}
    assert '"p.closing" is taken out of `remove`' in suggestion.advice[0].text


def signed(number, name="Ida Marsh", meta="Joomla Templates"):
    head = f'<meta name="author" content="{meta}">'
    footer = f'<div class="foot"><span class="sig">{name}</span> <span class="on">0{number + 1}/11/2025</span></div>'
    html = page("".join(paragraphs(number)), head, f"Topic: Report {number}", f'<p class="byline">By {meta}</p>')
    return html.replace("</footer>", f"{footer}</footer>")


def with_fields(number, html, **fields):
    return labelled_page({"url": f"https://example.com/{number}", "html": html, **fields})


def test_two_pages_mend_a_title_an_author_and_a_date():
    names = "Ida Marsh", "Jo Tan"
    pages = [
        with_fields(at, signed(at, name), title=f"Report {at}", authors=[name], date=f"2025-11-0{at + 1}")
        for at, name in enumerate(names)
    ]
    suggestion = tune([*pages, unlabelled(2, signed(2))], DEFAULTS)
    assert str(suggestion) == "0 of 6 values right before, 6 after, on 2 labelled pages; checked on 1 other page"
    article = extract(signed(5, "Olu Adeyemi"), **suggestion.changes["example.com"])
    assert (article.title, article.authors, article.published) == ("Report 5", ["Olu Adeyemi"], "2025-11-06")
    assert tune(pages, suggestion.applied_to(DEFAULTS)).changes == {}


def test_the_selector_that_holds_on_the_other_samples_is_chosen():
    def html(number, names):
        return (
            signed(number).replace('class="sig"', f'class="{names}"').replace("</span> <", "</span> and Top Hosting <")
        )

    pages = [with_fields(at, html(at, "gold sig"), authors="Ida Marsh") for at in range(2)]
    assert tune(pages, DEFAULTS).changes["example.com"] == {"authors_from": "span.gold"}
    assert tune([*pages, unlabelled(2, html(2, "sig"))], DEFAULTS).changes["example.com"] == {
        "authors_from": "span.sig"
    }


def test_where_only_some_pages_have_an_author_the_others_get_none():
    unsigned = signed(1).replace('<span class="sig">Ida Marsh</span>', "")
    pages = [with_fields(0, signed(0), authors="Ida Marsh"), with_fields(1, unsigned, authors=False)]
    suggestion = tune(pages, DEFAULTS)
    assert (suggestion.changes["example.com"], suggestion.after.right) == ({"authors_from": ["div.foot", False]}, 2)
    assert '"authors_from": ["div.foot", False]' in as_python(domains_setting(suggestion.applied_to(DEFAULTS)), {})


def test_a_tag_that_any_page_has_is_no_selector_alone():
    html = f"<body><span>Ida Marsh</span><h1>Report</h1>{''.join(paragraphs(0))}"
    whole = article_for(with_fields(0, html), Options())
    selectors = list(selectors_for(whole.sources, "authors", ["Ida Marsh"]))
    assert "body > span" in selectors and "span" not in selectors


def test_a_snippet_that_is_not_on_its_page_is_named():
    pages = [with_fields(at, site_page(at), **{"with": story(at)[:1], "without": ["Not here"]}) for at in range(2)]
    assert '"Not here" is in no one block' in tune(pages, DEFAULTS).advice[0].text
    with pytest.raises(ValueError, match='"with" and "without"'):
        with_fields(0, site_page(0), without=[NOTICE])


def test_a_value_that_looks_right_elsewhere_is_not_overruled():
    pages = [with_fields(at, signed(at), authors=["Ida Marsh"]) for at in range(2)]
    suggestion = tune([*pages, unlabelled(2, signed(2, "Jo Tan", meta="Ida Marsh"))], DEFAULTS)
    [advice] = suggestion.advice
    assert (suggestion.changes, advice.url) == ({}, "https://example.com/2")
    assert 'would change "Ida Marsh" to "Jo Tan"' in advice.text


@pytest.mark.parametrize(
    ("labels", "changes", "said"),
    [
        ([{"authors": False}] * 2, {"authors_from": False}, ""),
        ([{"authors": ["Joomla Templates"]}] * 2, None, ""),
        ([{"authors": ["Ida Marsh"]}, {"authors": []}], None, "in one story only"),
        ([{"authors": ["Nobody Here"]}] * 2, None, 'No selector gives the author "Nobody Here"'),
        ([{"authors": False}, {"authors": ["Ida Marsh"]}], None, "No one selector gives the author"),
    ],
)
def test_a_field_may_be_none_and_what_cannot_be_done_is_said(labels, changes, said):
    suggestion = tune([with_fields(at, signed(at), **label) for at, label in enumerate(labels)], DEFAULTS)
    assert suggestion.changes.get("example.com") == changes
    assert [said in advice.text for advice in suggestion.advice] == [True] * bool(said)


@pytest.mark.parametrize(
    ("paths", "key"),
    [
        (["talk/1", "talk/2"], "example.com/talk/"),
        (["index.php?topic=11", "index.php?topic=12"], "example.com/index.php?topic="),
    ],
)
def test_a_kind_is_stated_for_the_path_of_its_pages(paths, key):
    pages = [with_fields(path, site_page(at), kind="forum") for at, path in enumerate(paths)]
    assert tune([*pages, unlabelled("news/3", site_page(3))], DEFAULTS).changes == {key: {"treat_as": "forum"}}
    suggestion = tune([*pages, unlabelled(paths[0] + "0", LISTING)], DEFAULTS)
    assert (suggestion.changes, '"listing"' in suggestion.advice[0].text) == ({}, True)
    assert not tune([*pages, with_fields(paths[0] + "0", site_page(4), kind="article")], DEFAULTS).changes


def test_the_command_reads_fields_and_samples_and_names_a_bad_value(tmp_path):
    lines = [{"url": f"https://example.com/{at}", "html": signed(at)} for at in range(3)]
    for at in range(2):
        lines[at] |= {"date": f"2025-11-0{at + 1}T10:00:00", "title": None}
    (path := tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    exec(printed := scrapy("maintext", "tune", path).stdout, pasted := {})
    assert "checked on 1 other page" in printed
    assert extract(signed(7), "https://example.com/7", settings=pasted).published == "2025-11-08"
    path.write_text(json.dumps(lines[0] | {"date": "01/11/2025"}))
    assert 'line 1: "date" must be a date like' in scrapy("maintext", "tune", path).stderr
    path.write_text(json.dumps(lines[2]))
    assert "no labelled pages" in scrapy("maintext", "tune", path).stderr
