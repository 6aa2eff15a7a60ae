from itertools import islice

import numpy as np
import pytest
from samples import PARAGRAPHS, STORY, page
from test_extract import CASES

from scrapy_maintext import OptionError, Options, extract
from scrapy_maintext.algorithms import ALGORITHMS
from scrapy_maintext.algorithms.classic.blurring import blurred
from scrapy_maintext.algorithms.classic.density import grow_region
from scrapy_maintext.algorithms.classic.parent_weight import stop_word_counter, votes
from scrapy_maintext.article import article_of
from scrapy_maintext.read import read_page

EXAMPLE = '<div><a href="/x">Home</a><div></div><p>Hello brave world</p><p>Bye now</p></div>'


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_finds_a_plain_article(algorithm):
    text = extract(page(), algorithm=algorithm).text
    assert all(paragraph in text for paragraph in PARAGRAPHS[1:3])
    assert "Weather" not in text


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_higher_threshold_keeps_less(algorithm):
    for case in CASES:
        parsed = read_page(case["html"], case["url"], Options())
        verdicts = [article_of(parsed, Options(algorithm, threshold)).verdict for threshold in np.linspace(0, 1, 11)]
        sizes = [parsed.lengths @ each.kept for each in verdicts if len(each.kept) == len(parsed.blocks)]
        assert sizes == sorted(sizes, reverse=True), case["id"]


def test_extmaintext_takes_the_best_run_of_siblings():
    article = extract(EXAMPLE, algorithm="extmaintext")
    assert article.text == "Hello brave world\n\nBye now"
    assert article.verdict.scores[1:] == pytest.approx([17 / 24, 7 / 14])


def test_extmaintext_filter_takes_every_dense_node():
    html = f"<p>First part of it</p>{'<a href=/somewhere>x</a>' * 9}<p>Second part</p>"
    assert extract(html, algorithm="extmaintext-filter").text == "First part of it\n\nSecond part"
    assert extract(html, algorithm="extmaintext").text == "First part of it"


@pytest.mark.parametrize("algorithm", ["extmaintext", "extmaintext-filter"])
def test_extmaintext_keeps_text_before_a_first_child(algorithm):
    html = f"<div>Words before the child.{'<div><a href=/somewhere/far/away>x</a></div>' * 9}</div>"
    assert extract(html, algorithm=algorithm).text == "Words before the child."


def test_line_density_is_text_over_markup():
    assert extract("<p>Hello brave world</p>", algorithm="line-density").verdict.scores == pytest.approx([17 / 24])


def test_blurring_spreads_and_would_end_flat():
    first, *_, last = islice(blurred(np.array([0, 1, 0, 0, 1, 1, 1, 1, 0.0]), reach=1, sigma=1), 500)
    assert first == pytest.approx([0.38, 0.45, 0.27, 0.27, 0.73, 1, 1, 0.73, 0.38], abs=0.005)
    assert last == pytest.approx([0.59] * 9, abs=0.005)


@pytest.mark.parametrize("algorithm", ["ccb", "accb", "tccb"])
def test_blurring_stops_by_itself(algorithm):
    curves = [extract(page(), algorithm=algorithm, blur_passes=most).verdict.curve for most in (1, 20, 1_000)]
    assert np.array_equal(curves[1], curves[2])
    assert not np.array_equal(curves[0], curves[1])


def test_accb_spares_prose_that_is_full_of_links():
    html = page("<p>" + 'Some words and <a href="/wiki/A_rather_long_address">a link</a>. ' * 20 + "</p>")
    assert "a link" in extract(html, algorithm="accb").text
    assert "a link" not in extract(html, algorithm="ccb").text


def test_density_grows_its_region_within_the_gap():
    lengths = np.array([10, 0, 90, 5, 0, 40, 0, 0, 0, 60])
    assert grow_region(lengths, 0.333, 4) == (2, 5)
    assert grow_region(lengths, 0.333, 5) == (2, 9)
    assert grow_region(lengths, 0.5, 4) == (2, 2)


def test_parent_weight_votes():
    assert votes([6, 4, 8], [False, True, True]) == [6, 54, 33]
    assert votes([10] * 20, [False] * 20)[15:] == [10, 9, 6, 1, -6]


def test_parent_weight_passes_over_comments():
    assert extract(
        page().replace("</main>", f'<div class="comments">{STORY.replace("the", "a") * 3}</div></main>'),
        algorithm="parent-weight",
    ).text == "\n\n".join(PARAGRAPHS)


@pytest.mark.parametrize(
    ("language", "prose", "menu"),
    [
        ("de", "Er ist nicht mit dem Boot da.", "Sport Wetter"),
        ("zh", "我们已经把他的船修好了", "体育 财经"),
        ("ja", "これは港のことです", "天気"),
    ],
)
def test_stop_words_follow_the_language(language, prose, menu):
    count = stop_word_counter(language)
    assert count(prose) >= 3 > count(menu)


def wrong_shape(page, options):
    return [1]


def test_an_algorithm_with_a_wrong_answer_is_named():
    with pytest.raises(OptionError, match="must return a Verdict"):
        extract(page(), algorithm="test_algorithms.wrong_shape")
