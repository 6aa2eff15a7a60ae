import pytest
from hard_pages import PAGES
from hypothesis import given
from hypothesis import strategies as st
from samples import rendered

from scrapy_maintext import LimitError, NotHtmlError, Options, extract
from scrapy_maintext.algorithms import ALGORITHMS
from scrapy_maintext.article import ATTRIBUTES, article_of
from scrapy_maintext.page.read import read_page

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
    page = read_page(hard.build(), "https://example.org/", Options())
    article = article_of(page, Options())
    if hard.shown:
        assert hard.shown in " ".join(article.text.split())
    elif "self_closed" not in name:
        assert not page.blocks
    # XHTML does close an element with "/>", so there the text is given the benefit of the doubt.
    assert not hard.hidden or "self_closed" in name or hard.hidden not in article.text
    assert len(article.markdown) >= len(article.text.strip()) / 2 <= len(article.html)
    for algorithm in () if name in HUGE else ALGORITHMS:
        assert len(article_of(page, Options(algorithm=algorithm)).body) == len(page.blocks)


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
