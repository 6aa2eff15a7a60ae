"""Text that the network is sure of ends in some attribute, whatever a theme calls its wrappers."""

import json
from pathlib import Path

import numpy as np
import pytest
from conservation import lost_text
from hypothesis import given
from hypothesis import strategies as st
from samples import PARAGRAPHS, POSTS, STORY, TEXT, THREAD, TITLE, URL, page, story

from scrapy_maintext import Options, Verdict, extract
from scrapy_maintext.algorithms.learned import Assessment
from scrapy_maintext.algorithms.learned.corrections import keep_posts
from scrapy_maintext.page.class_names import spelt_out, whole_words
from scrapy_maintext.read import read_page

CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).parent.glob("cases/*.jsonl"))
    for line in path.read_bytes().splitlines()
]
LEAD = '<p class="standfirst">After two dry summers the work is about to start, and the town has been told what it will cost.</p>'
BYLINE = '<p class="byline">By Ida Voss <time datetime="2026-03-02">2 March 2026</time></p>'
MISLEADING = "section-comment comments is-discussion Chunks-etcMtP commentary related caption credit tabs signature pull sidebar linenos headerlink".split()  # noqa: SIM905


def paragraphs(number):
    return "".join(f"<p>{text}</p>" for text in story(number))


def comment(number, inner=None):
    return f"""<div class="comment"><div class="meta"><b class="author">Reader {"ABCDEFGHIJ"[number]}</b>
    <time datetime="2026-04-1{number}">1{number} April 2026</time></div>
    <div class="message">{inner or f"<p>{story(90 + number)[0]}</p>"}</div></div>"""


def sure_of_all(page, options):
    """An algorithm that has doubts only of the site's frame, and of what says so."""
    blocks = page.blocks
    is_own = [any(each.tag == "article" for each in block.element.iterancestors()) for block in blocks]
    return Verdict.cut(
        page.lengths * 0.0
        + [own * (0.6 if "perhaps" in block.text else 1) for own, block in zip(is_own, blocks, strict=True)],
        0.5,
    )


def sure(body, **named):
    return extract(page(body, **named), URL, algorithm="test_conservation.sure_of_all")


PARTS = st.sampled_from(
    [
        "{text}",
        "<h2>What the surveyors found</h2>{text}",
        "<h2>What happens next</h2>",
        BYLINE + "{text}",
        '<img src="/deck.jpg">{text}',
        '<figure><img src="/pier.jpg"><figcaption>{line}</figcaption></figure>',
        "<figure><figcaption>{line}</figcaption></figure>",
        f"<blockquote><p>{PARAGRAPHS[1]}</p><p>{{line}}</p></blockquote>",
        "<div><button>One</button><button>Two</button></div><div>{text}</div><div hidden><p>{line}</p></div>",
        "<h3>2 comments</h3>" + comment(1, "{text}") + comment(2),
        comment(3, "<p>{line}</p><p>Thanks, and good luck.</p>") + comment(4) + comment(5),
        comment(6, "{text}"),
        '<div style="display:none">{text}{text}</div>',
    ]
)


@given(
    st.lists(st.tuples(PARTS, st.sampled_from(["", *MISLEADING])), min_size=1, max_size=6),
    st.sampled_from(["", LEAD, STORY]),
)
def test_no_sure_text_is_lost_from_a_random_page(parts, opening):
    wrapped = (
        f'<div class="{name}">{part.format(text=paragraphs(at), line=story(50 + at)[1])}</div>'
        for at, (part, name) in enumerate(parts)
    )
    assert lost_text(page(opening + "".join(wrapped)), URL) == []


def test_no_sure_text_is_lost_from_the_known_pages():
    assert [(case["id"], lost) for case in CASES if (lost := lost_text(case["html"], case["url"]))] == []


@pytest.mark.parametrize("name", MISLEADING)
@pytest.mark.parametrize("opening", ["", BYLINE])
def test_a_wrappers_name_never_takes_an_article(name, opening):
    article = extract(page(f'{LEAD}<div class="{name}">{opening}{STORY}{paragraphs(1)}</div>'), URL)
    assert TEXT in article.text
    assert article.comments == []


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("div ArticlePageChunksContent-etcMtP", "div article-page-chunks-content"),
        ("p PostBody_x7Qa css-1dsq3k", "p post-body css"),
        ("li comment_12 navBar HTMLBlock", "li comment-12 nav-bar html-block"),
    ],
)
def test_a_name_is_its_words_without_any_hash(label, words):
    assert spelt_out(label) == words


@pytest.mark.parametrize(
    ("label", "is_found"), [("commentlist", True), ("userComments", True), ("commentary", False), ("xcommentq", False)]
)
def test_a_word_is_found_whole_or_run_together_with_a_plain_one(label, is_found):
    assert bool(whole_words("comment").search(spelt_out(label))) is is_found


def test_comments_move_out_of_the_text_with_all_that_was_sure_in_them():
    aside = "The harbour master wrote the same to me in a letter last year."
    first = comment(1).removesuffix("</div>") + f'<div class="afterword"><p>{aside}</p></div></div>'
    article = sure(STORY + first + comment(2) + comment(3))
    assert article.text == TEXT
    assert [each["text"] for each in article.comments] == [f"{story(91)[0]}\n\n{aside}", story(92)[0], story(93)[0]]


def test_one_long_comment_is_a_comment_only_under_their_heading():
    long = comment(1, paragraphs(1) + paragraphs(2))
    assert story(2)[0] in sure(STORY + long).text
    assert story(2)[0] in sure(f"{STORY}<h3>1 comment</h3>{long}").comments[0]["text"]


@pytest.mark.parametrize(
    "body",
    [LEAD + comment(1) + comment(2) + comment(3), STORY + comment(1) + comment(2) + paragraphs(1) + paragraphs(2)],
    ids=["a live blog under its lead", "amid the text"],
)
def test_dated_entries_may_be_the_article(body):
    article = sure(body)
    assert story(91)[0] in article.text
    assert article.comments == []


def test_paragraphs_between_dated_boxes_stay_with_those_before_them():
    box = '<div class="box"><a href="/a">Ferry times</a> <time datetime="2026-01-01">1 January 2026</time></div>'
    article = sure(
        f'<div class="section-comment">{STORY}{box}{paragraphs(1)}{box}{paragraphs(2)}{box}{paragraphs(3)}</div>'
    )
    assert story(2)[1] in article.text


def test_only_doubtful_lines_go_for_standing_where_the_comments_are():
    assert sure(f'{STORY}<div id="comments"><p>Be kind, and perhaps brief.</p></div>').text == TEXT
    assert sure(f'{STORY}<div id="comments"><p>Be kind and brief.</p></div>').text.endswith("brief.")
    doubtful = "".join(f"<p>And perhaps {text}</p>" for text in PARAGRAPHS)
    assert PARAGRAPHS[3] in sure(f'{LEAD}<div id="comments">{doubtful}</div>').text


def kept_of_thread(html, belief_in):
    """What is kept of a thread, if the network believes in each block as *belief_in* its text says."""
    thread = read_page(html, URL, Options())
    scores = np.array([belief_in(block.text) for block in thread.blocks], np.float32)
    keep_posts(thread, scores, scores.copy(), np.zeros_like(scores))
    return [block.text for block, score in zip(thread.blocks, scores, strict=True) if score >= 0.5]


MESSAGES = [text for _, _, text in POSTS]


def test_a_thread_keeps_its_messages_and_its_other_sure_lines_but_no_header():
    assert kept_of_thread(THREAD, lambda text: 0.05) == MESSAGES
    assert kept_of_thread(THREAD, lambda text: 0.05 + 0.9 * (text in (MESSAGES[0], "marram", "2026-03-02"))) == MESSAGES
    assert kept_of_thread(THREAD, lambda text: 0.6 * (text == "Posts: 120") + (text in MESSAGES)) == MESSAGES
    assert kept_of_thread(THREAD, lambda text: text in (*MESSAGES, "Posts: 120")).count("Posts: 120") == 3


def test_a_box_that_is_built_like_a_post_is_not_made_one():
    box = """<div class="post"><div class="profile"><a class="username" href="/members/bot">bot</a></div>
    <div class="postbody"><time>2026-03-09</time><ul class="popular"><li>Ferry times, asked by someone</li></ul></div></div>"""
    assert kept_of_thread(THREAD.replace("</div></body>", f"{box}</div></body>"), MESSAGES.__contains__) == MESSAGES


def test_a_sure_heading_stays_though_its_section_went():
    blocks = f"{STORY}<h2>Tide tables{{}}</h2></div></article><p>Not kept.</p><article><div>"
    assert sure(blocks.format("")).text.endswith("Tide tables")
    assert sure(blocks.format(", perhaps")).text == TEXT


def test_a_pull_quote_goes_unless_it_says_more():
    quote = f"<blockquote><p>{PARAGRAPHS[1][:60]}</p>{{}}</blockquote>"
    assert sure(STORY + quote.format("")).text == TEXT
    assert sure(STORY + quote.format("<p>The chief surveyor</p>")).text.endswith("The chief surveyor")


def test_a_caption_without_a_picture_and_a_headline_that_is_no_title_are_in_the_markdown():
    head = '<meta property="og:type" content="article"><script type="application/ld+json">{"@type": "NewsArticle", "headline": "Six weeks of work on the front"}</script>'
    html = (
        page(f"{STORY}<figure><figcaption>The deck at low tide</figcaption></figure>", head)
        .replace(f"<title>{TITLE}", "<title>Six weeks of work on the front")
        .replace(f"<h1>{TITLE}", "<h1>Planks")
    )
    article = extract(html, URL, algorithm="test_conservation.sure_of_all")
    assert (article.title, article.text) == ("Six weeks of work on the front", TEXT)
    assert article.markdown == f"# Planks\n\n{TEXT}\n\nThe deck at low tide"
    assert TITLE not in sure(STORY).markdown


def test_captions_are_the_text_of_a_gallery():
    slides = "".join(f'<div><img src="/{at}.jpg"><p class="caption">{story(at)[0]}</p></div>' for at in range(9))
    assert story(8)[0] in sure(LEAD + slides).text


def test_a_body_in_a_script_keeps_the_lead_that_only_the_markup_has():
    linked = json.dumps({"@type": "NewsArticle", "articleBody": "\n\n".join(story(1) + story(2) + story(3))})
    article = extract(
        page(f"<p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1]}</p>", f'<script type="application/ld+json">{linked}</script>'),
        URL,
    )
    assert article.text == "\n\n".join(PARAGRAPHS[:2] + story(1) + story(2) + story(3))


def test_a_long_opening_goes_on_in_hidden_text_beside_it_and_nowhere_else():
    opening = "".join(f"<p>{' '.join(story(at)[:2])}</p>" for at in range(20, 24))
    rest = f'<div style="display:none">{"".join(map(paragraphs, range(9)))}</div>'
    assert story(8)[3] in extract(page(opening + rest), URL).text
    assert (
        story(8)[3] not in extract(page(opening).replace("<footer>", f"<div><div>{rest}</div></div><footer>"), URL).text
    )


def test_links_at_the_end_of_an_article_are_no_menu():
    links = '<ul><li><a href="/tides">Tide tables</a></li></ul>'
    html = f"<article><h1>{TITLE}</h1><blockquote>Aye.<footer>A sailor</footer></blockquote>{STORY}{links}</article>"
    assert extract(html, URL, algorithm="samples.everything").text.endswith("Tide tables")


STUB = """<html><head><title>License &#8212; Weirkit documentation</title></head><body><div class="document">
    <div class="documentwrapper"><div class="bodywrapper"><div class="body" role="main"><section id="license">
    <h1>License</h1><p>Weirkit is free software. See the file for details.</p></section></div></div></div>
    <div class="sphinxsidebar" role="navigation"><h1 class="logo"><a href="index.html">Weirkit</a></h1><h3>Navigation</h3>
    <ul><li class="toctree-l1"><a href="install.html">Install</a></li></ul><h3>Quick search</h3></div></div>
    <div class="footer">&#169;2026. | Powered by <a href="https://sphinx.example/">Sphinx 8</a></div></body></html>"""


def test_two_short_sentences_are_a_page_of_a_manual():
    article = extract(STUB, "https://weirkit.example/license.html")
    assert (article.text, article.kind) == ("Weirkit is free software. See the file for details.", "documentation")


@pytest.mark.parametrize(
    "top",
    [
        f'<h1><a href="/notes">Coast News</a></h1><h2>{TITLE}</h2>',
        f'<h2><a href="/notes/pier">{TITLE}</a> <a href="/notes/pier#comments">545</a></h2>',
    ],
    ids=["under a masthead that leads to its folder", "a link to itself with a count"],
)
def test_the_headline_over_the_text_beats_other_headings(top):
    html = f"<title>{TITLE} - Coast News</title>{top}{STORY}<div><h3>{TITLE}</h3></div>"
    found = extract(html, "https://news.example.com/notes/pier").page
    assert found.blocks[found.headline].tag == "h2"


def test_doubtful_entries_under_a_short_post_are_comments():
    doubtful = "".join(comment(at, f"<p>And perhaps {story(at)[0]}</p>") for at in range(4))
    article = sure(LEAD + doubtful)
    assert ("perhaps" in article.text, len(article.comments)) == (False, 4)


def sure_of_the_longest_stretch(page, options):
    """So it changes its mind when it is shown the hidden text."""
    has_hidden = any(block.text == story(8)[3] for block in page.blocks)
    wanted = [text for at in range(9) for text in story(at)] if has_hidden else PARAGRAPHS
    return Verdict.cut(np.array([float(block.text in wanted) for block in page.blocks]), 0.5)


def test_what_was_sure_stays_when_hidden_text_is_read_too():
    html = page(f'{STORY}<div style="display:none">{"".join(map(paragraphs, range(9)))}</div>')
    text = extract(html, URL, algorithm="test_conservation.sure_of_the_longest_stretch").text
    assert text.startswith(TEXT)
    assert text.endswith(story(8)[3])


def test_the_sentence_under_an_error_is_not_brought_back(monkeypatch):
    html = STUB.replace("License", "Page not found")
    assert extract(html, URL).kind == "other"
    monkeypatch.setattr(Assessment, "belief", property(lambda self: np.zeros(len(self.page.blocks))))
    assert (extract(html, URL).text, extract(STUB, URL).text[:7]) == ("", "Weirkit")


def test_a_thread_stays_one_at_a_dated_address_with_posts_that_are_called_comments():
    html = THREAD.replace('class="post"', 'class="post comment"')
    assert extract(html, "https://coast.example/forum/2026/03/nails-in-old-planks").kind == "forum"


@pytest.mark.parametrize("name", ["linenos", "headerlink"])
def test_a_name_for_line_numbers_or_a_button_takes_no_code_or_prose(name):
    markup = (
        f'<div class="{name}"><pre>gate.open()</pre></div><p class="{name}">{PARAGRAPHS[0]}</p><b class="{name}">12</b>'
    )
    assert sure(markup).text == f"gate.open()\n\n{PARAGRAPHS[0]}"


def test_comments_with_no_text_before_them_are_still_listed():
    assert len(sure(comment(1) + comment(2) + STORY).comments) == 2


def test_a_name_that_the_whole_article_has_makes_no_comments_of_its_timed_lines():
    lines = [story(20 + number)[0] for number in range(12)]
    rows = "".join(f"<tr><td>00:{10 + at}</td><td>{line}</td></tr>" for at, line in enumerate(lines))
    text = sure(f'<div class="reaction">{STORY}<table>{rows}</table></div>').text
    assert [line for line in lines if line not in text] == []


def test_nor_of_its_later_parts():
    def timed(number, form):
        return form.format(f'<p><time datetime="2026-04-1{number}">1{number} April 2026</time></p>{paragraphs(number)}')

    first = timed(1, '<section class="opening">{}</section>')
    later = "".join(timed(number, '<div class="update">{}</div>') for number in (2, 3))
    text = sure(f'<div class="reaction">{first}<div>{later}</div></div>').text
    assert [number for number in (1, 2, 3) if story(number)[0] not in text] == []


def log_of(entry):
    return "".join(entry.format(day=f"1{number} April 2026", text=story(90 + number)[0]) for number in range(4))


@pytest.mark.parametrize(
    "log",
    [
        "<h2>Comments</h2>" + log_of("<div><p><time>{day}</time></p><p>{text}</p></div>"),
        '<div class="comments">' + log_of('<div class="comment"><time>{day}</time><p>{text}</p></div>') + "</div>",
        "<table><tr><th>By<th>On<th>Comments" + log_of('<tr><td class="author">Ida Voss<td>{day}<td>{text}') + "</table>",
        '<table><tr><td>By<td>On<td>Comment' + log_of('<tr class="comment"><td class="author">Ida Voss<td>{day}<td>{text}') + "</table>",
    ],
    ids=["heading", "class", "column", "column without a header"],
)  # fmt: skip
def test_a_word_alone_takes_no_sure_text_for_comments(log):
    article = sure(STORY + log)
    assert [story(90 + number)[0] in article.text for number in range(4)] == [True] * 4
    assert article.comments == []


def test_the_confidence_knows_when_most_of_the_sure_text_has_left(monkeypatch):
    html = page(STORY + paragraphs(1) + paragraphs(2))
    assert extract(html, URL).confidence > 0.8

    def drop_two_thirds(page, body):
        body[body.nonzero()[0][4:]] = False

    monkeypatch.setattr("scrapy_maintext.body.cleanup.drop_copies", drop_two_thirds)
    assert extract(html, URL).confidence < 0.5
