import pytest
from hard_pages import PAGES
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from parsel import Selector
from samples import STORY, page, rendered

from scrapy_maintext import LimitError, NotHtmlError, Options, extract
from scrapy_maintext.algorithms import ALGORITHMS
from scrapy_maintext.algorithms.learned import Assessment, network
from scrapy_maintext.article import article_of
from scrapy_maintext.options import ATTRIBUTES
from scrapy_maintext.read import read_page

REFUSED = {
    "unclosed_div_100000": "MAINTEXT_MAX_DEPTH",
    "deep_with_stray_end_tags": "MAINTEXT_MAX_DEPTH",
    "attributes_100k": "MAINTEXT_MAX_ATTRIBUTES",
    "page_30mb": "MAINTEXT_MAX_SIZE",
}
HUGE = [name for name in PAGES if name.endswith(("mb", "100k"))]


@pytest.mark.parametrize("name", [name for name in PAGES if name not in REFUSED and name != "binary"])
def test_what_a_browser_shows_comes_out(name):
    hard = PAGES[name]
    parsed = read_page(hard.build(), "https://example.org/", Options())
    article = article_of(parsed, Options())
    if hard.shown:
        assert hard.shown in " ".join(article.text.split())
    elif "self_closed" not in name:
        assert not parsed.blocks
    # XHTML does close an element with "/>", so there the text is given the benefit of the doubt.
    assert not hard.hidden or "self_closed" in name or hard.hidden not in article.text
    assert len(article.markdown) >= len(article.text.strip()) / 2 <= len(article.html)
    for algorithm in () if name in HUGE else ALGORITHMS:
        assert len(article_of(parsed, Options(algorithm=algorithm)).body) == len(parsed.blocks)


@pytest.mark.parametrize(("name", "setting"), REFUSED.items())
def test_past_a_limit_a_page_is_refused(name, setting):
    with pytest.raises(LimitError, match=setting):
        extract(PAGES[name].build())


@pytest.mark.parametrize("value", ['">"', "'\">'", '"</a>"', ' ">"'])
def test_quoted_brackets_do_not_hide_a_crowded_tag(value):
    with pytest.raises(LimitError):
        extract("<p " + " ".join(f"a{n}={value}" for n in range(20_000)) + ">")


def test_a_script_that_looks_like_a_crowded_tag_is_no_reason_to_refuse():
    assert rendered("<SCRIPT>if (a<b " + "c " * 9_000 + "</SCRIPT><p>Text").text == "Text"


def test_text_after_the_end_is_read():
    assert rendered('<p title="<textarea ">One</p></body></html><p>Two').text == "One\n\nTwo"


@pytest.mark.parametrize(
    ("markup", "setting"),
    [
        ("<p>a" * 1_001, "MAINTEXT_MAX_ELEMENTS"),
        (("<p " + " ".join(f"a{n}" for n in range(90)) + ">") * 200, "MAINTEXT_MAX_ELEMENTS"),
        ("<p>" + "".join(f"<b id={n}>" for n in range(15)) + "<p>a" * 400, "MAINTEXT_MAX_ELEMENTS"),
        ("<template>" + "<table><tr><td>" * 130 + "a<br>" * 3_000, "MAINTEXT_MAX_DEPTH"),
    ],
    ids=["elements", "attributes", "reopened formatting", "much at a depth"],
)
def test_what_would_cost_too_much_is_refused(markup, setting):
    with pytest.raises(LimitError, match=setting):
        extract(markup, max_depth=2_048, max_elements=1_000 if "ELEMENTS" in setting else None)


def test_tags_that_close_with_their_cell_are_no_depth():
    html = "<table>" + "<tr><td><font><b>a" * 3_000 + "</table>"
    assert len(extract(html, max_depth=2_048).page.blocks) == 3_000


def test_a_long_base_is_not_copied_into_each_link():
    html = f'<base href="/{"a" * 100_000}/">' + '<p><a href="x">b</a></p>' * 100
    assert len(rendered(html).markdown) < 10_000


def test_a_huge_page_is_scored_in_pieces_as_it_would_be_whole(monkeypatch):
    huge = read_page(PAGES["unclosed_span_per_item"].build(), None, Options())
    in_pieces = Assessment(huge, None).belief
    monkeypatch.setattr(network, "_ROWS_AT_ONCE", len(in_pieces))
    assert Assessment(huge, None).belief == pytest.approx(in_pieces, abs=1e-5)


@pytest.mark.parametrize("prologue", ['<?xml version="1.0"?>', ""])
def test_xhtml_may_close_any_element_with_a_slash(prologue):
    html = f'{prologue}<html xmlns="http://www.w3.org/1999/xhtml"><script src="a.js"/><div hidden="hidden"/><p>Text</p></html>'
    assert [block.text for block in extract(html).page.blocks] == ["Text"]


def test_selectors_see_the_tree_that_parsel_sees():
    html = "<table><tr><td>a</td></tr></table><div><style></style><svg><g/></svg><p>b</p><p>c</p></div>"
    selectors = ["table > tr > td", "svg:has(g) + p:nth-child(3)"]
    assert [Selector(html).css(each).xpath("string()").get() for each in selectors] == ["a", "b"]
    assert extract(html, select=selectors).text == "a\n\nb"


def test_a_selector_that_removes_nothing_changes_nothing():
    html = page(f"{STORY}<script>a</script><svg><text>b</text></svg><nav><a href=/>c</a></nav>")
    assert etree.tostring(extract(html, remove=".gone").page.root) == etree.tostring(extract(html).page.root)


def test_binary_gives_no_garbage():
    with pytest.raises(NotHtmlError):
        extract(PAGES["binary"].build()[8:])


def test_spans_cannot_blow_up_the_output():
    html = "<table><tr><th>a<th>b" + "<tr><td rowspan=1000 colspan=1000>x<td>y" * 2_000 + "</table>"
    assert len(rendered(html).markdown) < 2 * len(html)


@pytest.mark.parametrize(
    "markup",
    [
        '<input value="<script src=a>"><p>Text</p><script>b</script>',
        "<title>The <style> tag</title><p>Text</p><style>b</style>",
        "<!--\n<script> --><p>Text</p><script>b</script>",
        "<textarea>\n<script></textarea><p>Text</p><script>b</script>",
        '<script type="application/ld+json">"><script><\\/script>"</script><p>Text</p><script>b</script>',
        "<script>'\n<svg>'</script><p>Text</p><svg></svg>",
        "<div><svg><path></div><div>Text</div><div><svg></svg></div>",
        "<nav><h1>Text</h1></nav>",
    ],
)
def test_markup_within_markup_takes_no_text(markup):
    assert "Text" in [block.text for block in rendered(markup).page.blocks]


TAGS = """a b blockquote br button caption code dd div dl dt figcaption figure h1 h2 hr img li math mfrac nav noscript ol p pre
script span sub sup svg table tbody td template textarea th thead time title tr ul wbr""".split()  # noqa: SIM905
ATTRIBUTE = st.sampled_from(
    ["", "", " hidden", ' href="#"', ' href="http://[x"', " colspan=²", " rowspan=0", " start=-1", " class=katex", " class=author",
     " src=a.png", ' srcset=","', " class=caption", " itemprop=datePublished datetime=9999", ' type="application/ld+json"', " lang=zz"]
)  # fmt: skip
SOUP = st.lists(
    st.builds("<{}{}>".format, st.sampled_from(TAGS), ATTRIBUTE)
    | st.builds("</{}>".format, st.sampled_from(TAGS))
    | st.text(max_size=12)
    | st.sampled_from(
        [
            "A sentence of some length, to count as prose. " * 3,
            "By ",
            "12 May 2020",
            '{"@type": "Article", "author": [[]]}',
        ]
    ),
    max_size=40,
).map("".join)


@given(SOUP, st.sampled_from([*ALGORITHMS, "samples.everything"]))
def test_any_tag_soup_gives_every_attribute(soup, algorithm):
    article = extract("<html>" + soup, "https://example.org/", algorithm=algorithm)
    values = {name: getattr(article, name) for name in ATTRIBUTES}
    assert 0 <= values["confidence"] <= 1
    assert isinstance(values["text"], str)
    assert ((article.verdict.scores >= 0) & (article.verdict.scores <= 1)).all()


def test_the_limits_look_into_noscript():
    with pytest.raises(LimitError, match="MAINTEXT_MAX_DEPTH"):
        extract("<p>Text" + "<noscript>" * 2_000 + "<i></i>" * 30_000)
