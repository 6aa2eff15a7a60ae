import json
import operator
import re
import subprocess
import sys
from pathlib import Path

import pytest
from samples import PARAGRAPHS, STORY, TEXT, TITLE, URL, page

from scrapy_maintext import LimitError, NotHtmlError, OptionError, Options, extract
from scrapy_maintext.settings import SiteOptions

# Invented, model-labelled pages, each with one kind of fault.
CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).parent.glob("cases/*.jsonl"))
    for line in path.read_bytes().splitlines()
]


TESTS = {
    "": operator.eq,
    "not": operator.ne,
    "in": lambda value, wanted: value in wanted,
    "includes": lambda value, wanted: all(each in value for each in wanted),
    "has": lambda value, wanted: len(value) == len(wanted) and all(map(operator.contains, value, wanted)),
    "lacks": lambda value, wanted: not any(part in each for part in wanted for each in value),
}


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_pages_with_a_known_kind_of_fault(case):
    article = extract(case["html"], case["url"], **case.get("options", {}))
    text = squeezed(article.text)
    assert [each for each in case["with"] if squeezed(each) not in text] == []
    assert [each for each in case["without"] if squeezed(each) in text] == []
    assert [each for each in case.get("once", []) if text.count(squeezed(each)) > 1] == []
    assert [each for each in case.get("verbatim", []) if each not in article.text] == []
    assert [each for each in case.get("markdown_has", []) if not re.search(each, article.markdown)] == []
    assert [each for each in case.get("markdown_lacks", []) if each in article.markdown] == []
    assert {name: getattr(article, name) for name in case.get("is", {})} == case.get("is", {})
    found = {
        "title": article.title,
        "authors": article.authors,
        "date": str(article.published)[:10],
        "language": str(article.language)[:2],
    }
    assert {key: found[key] for key in found if key in case} == {key: case[key] for key in found if key in case}
    for key, wanted in case.get("expect", {}).items():  # "ATTRIBUTE[.FIELD] [TEST]"
        path, _, test = key.partition(" ")
        name, _, field = path.partition(".")
        value = getattr(article, name)
        if field:
            value = [each[field] and each[field][:10] if field == "published" else each[field] for each in value]
        assert TESTS[test](value, wanted), (key, value)


def test_the_core_does_not_import_scrapy():
    code = "import sys, scrapy_maintext as m; m.extract('<p>a', select='p').markdown; sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "html", [page(), page().encode(), "\ufeff" + page(), page().replace("\n", "\r\n").encode("utf-16")]
)
def test_a_page_gives_its_body_however_it_was_saved(html):
    assert extract(html, URL).text == TEXT


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("form", ["<p>{}</p>", "{}<br><br>", "<div>{}</div>"])
def test_a_bare_fragment_is_all_body(form, count):
    assert extract("".join(map(form.format, PARAGRAPHS[:count]))).text == "\n\n".join(PARAGRAPHS[:count])


def test_a_page_with_no_text_gives_an_empty_article():
    article = extract("<html><body><div id=app></div></body></html>")
    assert (article.text, article.markdown, article.html, article.authors, article.title, article.confidence) == (
        "",
        "",
        "",
        [],
        None,
        0,
    )


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Page not found</h1><p>We looked everywhere, but the page you asked for is not here.</p>",
        "<div id=root></div><noscript>This site needs JavaScript to work.</noscript>",
        "<h1>Log in</h1><p>Sign in with your account to see this content.</p><form><label>Password</label><input></form>",
        "<h1>Your privacy</h1><p>We and our partners use cookies to store data on your device and to personalise adverts.</p><button>Agree</button>",
    ],
)
def test_pages_with_nothing_to_read_have_low_confidence(body):
    assert extract(f"<html><body>{body}").confidence < 0.4


def test_confidence_is_of_the_text_whatever_chose_it():
    assert extract(page(), select=".story").confidence == 1  # It is the user's word.
    assert extract(page(), select=".story p:first-child").confidence < 0.5
    assert extract(page()).confidence > 0.8
    with_clutter = extract(page(), algorithm="samples.everything")
    assert 0.5 < with_clutter.confidence < extract(page()).confidence


def test_a_second_copy_of_the_headline_is_no_body():
    assert extract(page(f"<p>{TITLE}</p>{STORY}"), select="article").text == TEXT


def test_select_is_the_body_and_remove_cuts_from_it():
    html = page(STORY.replace("on Monday", 'on Monday<span class="promo"> (subscribe!)</span>'))
    assert extract(html, select=".legal").text == "© Coast News. All rights reserved."
    assert extract(html, select="div.story", remove=[".promo", "//p[4]"]).text == "\n\n".join(PARAGRAPHS[:3])


def test_select_reaches_inline_hidden_and_menu_elements():
    html = "<nav><p>Menu</p></nav><div hidden><p>Before <span>this</span> after</p></div>"
    assert extract(html, select=["span", "nav"]).text == "Menu\n\nthis"


def test_a_selector_that_matches_nothing_leaves_it_to_the_algorithm():
    assert extract(page(), select=".gone").text == TEXT


def test_removing_the_byline_keeps_a_stated_author():
    assert extract(page(byline='<p class="by" itemprop="author">Ann Lee</p>'), remove=".by").authors == ["Ann Lee"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 1.5}, "from 0 to 1"),
        ({"threshold": True}, "from 0 to 1"),
        ({"threshold": float("nan")}, "from 0 to 1"),
        ({"algorithm": "magic"}, "unknown algorithm 'magic'"),
        ({"algorithm": "no.such.module"}, "cannot import"),
        ({"select": "p::text"}, "must select elements"),
        ({"remove": "//p[nope()]"}, "bad selector"),
        ({"select": 3}, "list of selectors"),
        ({"encoding": "klingon"}, "unknown encoding"),
        ({"selct": "p"}, "did you mean 'select'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(OptionError, match=message):
        extract(page(), **options)


@pytest.mark.parametrize(
    "html", [None, b"%PDF-1.7", b"\x89PNG\r\n", bytes(range(256)).decode("latin-1"), b'{"title": "JSON"}']
)
def test_what_is_not_html_is_refused(html):
    with pytest.raises(NotHtmlError):
        extract(html)


def test_a_bad_url_is_named_or_mended():
    with pytest.raises(OptionError, match="url must be a string"):
        extract(page(), float("nan"))
    assert extract(page(), "https://example.com/a\ud83d/b").text == TEXT


def test_a_limit_names_its_setting():
    with pytest.raises(LimitError, match=r"limit.*MAINTEXT_MAX_SIZE"):
        extract(page(), max_size=100)


@pytest.mark.parametrize(
    ("url", "threshold"),
    [
        ("https://example.com/", 0.1),
        ("https://WWW.Example.COM.:8443/", 0.1),
        ("https://a.blog.example.com/", 0.2),
        ("https://xn--bcher-kva.example/", 0.3),
        ("https://www.BÜCHER.example/", 0.3),
        ("https://notexample.com/", 0.9),
        ("http://[broken", 0.9),
        (None, 0.9),
    ],
)
def test_the_longest_domain_wins_in_any_spelling(url, threshold):
    domains = SiteOptions(
        Options(threshold=0.9), {"Example.com.": 0.1, "blog.example.com:80": {"threshold": 0.2}, "bücher.example": 0.3}
    )
    assert domains.for_url(url).threshold == threshold


@pytest.mark.parametrize("domains", [{"*.example.com": 0.5}, {"": 0.5}, {3: 0.5}, {"a.com": 0.1, "A.com": 0.2}])
def test_what_is_no_domain_is_refused(domains):
    with pytest.raises(OptionError, match="MAINTEXT_DOMAINS"):
        SiteOptions(Options(), domains)


def test_a_heading_that_only_starts_like_the_title_is_no_headline():
    head = "<title>Waterfront pier to close for repairs all through the winter, says the council – Coast blog</title>"
    headline = "Waterfront pier to close for repairs all through the winter, says the council"
    body = f'<h3><a href="/pier">{headline}</a></h3>{STORY}<div><h4>Waterfront blogs</h4><a href="/a">Tides</a></div>'
    assert extract(f"<html><head>{head}</head><body>{body}</body></html>").title == headline
