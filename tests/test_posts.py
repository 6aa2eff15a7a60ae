"""How forums and issue trackers set a post's header, and the rules that mend the network's verdict."""

import json

import numpy as np
import pytest
from conftest import TESTS
from samples import LISTING, PARAGRAPHS, STORY, THREAD, URL, page, story

from scrapy_maintext import extract
from scrapy_maintext.algorithms.learned import Assessment
from scrapy_maintext.algorithms.learned.corrections import keep_authored, keep_like_messages
from scrapy_maintext.body.comments import posts_in
from scrapy_maintext.metadata.bylines import byline_of
from scrapy_maintext.metadata.sources import Sources
from scrapy_maintext.options import Options
from scrapy_maintext.read import read_page

CASES = [json.loads(line) for line in (TESTS / "cases/voices.jsonl").read_text("utf-8").splitlines()]
MESSAGES = [story(number)[0] for number in range(3)]
NAMES = "gull1975", "user-1923", "Ida Marsh"


def posts_of(markup, title="Rotten planks"):
    """Given the right body, so that no model has a say."""
    parsed = read_page(f"<title>{title}</title><h1>{title}</h1>{markup}", URL, Options())
    body = np.array([block.text in MESSAGES for block in parsed.blocks])
    posts = posts_in(parsed, body)
    return [(*byline_of(parsed, each, "en"), *(parsed.blocks[at].text for at in each.message)) for each in posts]


def thread_of(post, count=3):
    return "".join(post.format(name=NAMES[at], day=f"1{at} March 2024", text=MESSAGES[at]) for at in range(count))


def expected(count=3):
    return [(NAMES[at], f"2024-03-1{at}", MESSAGES[at]) for at in range(count)]


@pytest.mark.parametrize(
    "post",
    [
        "<div class=post><h4>#1234 - {name} - {day}</h4><div class=body>{text}</div></div>",
        "<div class=post><div class=body>{text}</div><div class=meta>Posted on {day} 20:39 by {name}</div></div>",
        "<div class=post><p class=meta>Added by <a href=/users/1>{name}</a> <i>{day}</i></p><p>Assignee: "
        "<a class=user href=/users/2>Bo Chen</a></p><div class=body>{text}</div></div>",
        "<div class=post><h3 class=first>Re: Planks of 26.10.2012</h3><p class=author>by <b>{name}</b> » {day}</p>"
        "<div class=body>{text}</div></div>",
    ],
)
def test_each_form_of_header_gives_its_writer_and_its_day(post):
    assert posts_of(thread_of(post), "Planks of 26.10.2012") == expected()


def test_a_header_may_have_a_row_of_its_own():
    post = """<tr class=head><td class=postername>{name}</td><td>{day}</td></tr>
        <tr class=main><td><div class=posterinfo>Member</div><div>Joined: 10 2005</div></td><td class=text>{text}</td>"""
    assert posts_of(f"<table>{thread_of(post)}</table>") == expected()


def test_a_ticket_has_its_reporter_in_a_field():
    fields = "<table><tr><th>Owned by:<td><a href=/users/2>Bo Chen</a><tr><th>Reported by:<td>gull1975</table>"
    assert posts_of(f"{fields}<p>{MESSAGES[0]}</p>") == [("gull1975", None, MESSAGES[0])]


def test_posts_that_are_built_unlike_each_other_are_parted_at_their_headers():
    first = "<p>by gull1975 on 10 March 2024</p>" + f"<p>{MESSAGES[0]}</p>"
    second = f"<section><h5>by user-1923 on 11 March 2024</h5><div>{MESSAGES[1]}</div></section>"
    assert posts_of(first + second) == expected(2)


def test_what_follows_a_line_of_underscores_is_a_signature():
    post = (
        "<div class=post><h4>#1 - {name} - {day}</h4><div class=body>{text}<br>_________________<br>Tight lines {name}"
    )
    parsed = read_page(thread_of(f"{post}</div></div>"), URL, Options())
    posts = posts_in(parsed, np.ones(len(parsed.blocks), bool))
    assert [[parsed.blocks[at].text for at in each.message] for each in posts] == [[each] for each in MESSAGES]


def test_a_table_of_posts_is_not_made_whole_with_its_headers():
    post = "<tr><td class=author>{name}<br>{day}</td><td class=message><p>{text}</p><p>{text} Again.</p><p>So.</p></td>"
    html = f"<title>Planks</title><h1>Planks</h1><table><tr><th>Author<th>Message{thread_of(post)}</table>"
    article = extract(html, "https://talk.example.com/viewtopic.php?t=7")
    assert (article.kind, MESSAGES[2] in article.text, "March 2024" in article.text) == ("forum", True, False)


def corrected(rule, html, *more):
    """The texts that *rule* brings back, where only the story was kept."""
    parsed = read_page(html, URL, Options())
    before = np.array([block.text in PARAGRAPHS for block in parsed.blocks])
    scores = before.astype(np.float32)
    rule(parsed, scores, *(each(before) for each in more))
    return [parsed.blocks[at].text for at in np.flatnonzero((scores >= 0.5) & ~before)]


LINKS = [f"The surveyors' report on the pier, part {number}" for number in range(2)]


@pytest.mark.parametrize(
    ("markup", "site", "wanted"),
    [
        ("<ul>{}</ul>", "https://elsewhere.example", LINKS),
        ('<ul class="wp-block-list">{}</ul>', "https://elsewhere.example", LINKS),
        ("<ul>{}</ul>", "", []),
        ('<ul class="partners">{}</ul>', "https://elsewhere.example", []),
        ("<div><ul>{}</ul></div>", "https://elsewhere.example", []),
    ],
)
def test_a_writers_own_list_of_links_comes_back_and_a_templates_does_not(markup, site, wanted):
    items = "".join(f'<li><a href="{site}/report">{each}</a></li>' for each in LINKS)
    assert corrected(keep_authored, page(STORY + markup.format(items))) == wanted


def test_one_short_line_does_not_come_back():
    assert corrected(keep_authored, page(f"{STORY}<p>Tell a friend!</p>")) == []


def test_a_lone_reply_is_kept_if_it_is_named_like_the_first_post():
    posts = "".join(f'<div class="Message">{each}</div><div>Quote</div>' for each in (PARAGRAPHS[0], "Me too."))
    assert corrected(keep_like_messages, page(posts), np.copy) == ["Me too."]


def believing(monkeypatch, html, is_believed):
    """With a network that believes in just those blocks."""
    monkeypatch.setattr(
        Assessment, "belief", property(lambda self: np.array([float(is_believed(each)) for each in self.page.blocks]))
    )
    return extract(html, URL)


def test_an_opening_paragraph_that_the_network_doubts_comes_back(monkeypatch):
    assert believing(monkeypatch, page(), lambda block: block.text in PARAGRAPHS[1:]).text == "\n\n".join(PARAGRAPHS)


def test_a_reply_outside_the_run_of_posts_comes_back(monkeypatch):
    html = THREAD.replace(
        "</div></body>",
        '<section><div class="postbody"><div class="content">Me too.</div></div></section></div></body>',
    )
    assert believing(monkeypatch, html, lambda block: len(block.text) > 70).text.endswith("Me too.")


@pytest.mark.parametrize(("html", "may_have_entries"), [(THREAD, True), (page() + LISTING, False)])
def test_no_block_of_anothers_entry_escapes_the_quick_look(html, may_have_entries):
    sources = extract(html, URL, select=".story, .content").sources
    sources.may_have_entries = may_have_entries
    of_others = [at for at in sources._of_others.nonzero()[0].tolist() if may_have_entries or not sources.body[at]]
    assert of_others
    assert all(map(sources.is_of_others, of_others))


def test_a_threads_opener_beats_a_declared_name_that_stands_by_its_subject():
    html = THREAD.replace("</title>", '</title><meta name="author" content="Ann Lee">')
    article = extract(html.replace("</h1>", "</h1><p>Last post: Ann Lee</p>"), "https://example.org/threads/nails.5/")
    assert article.authors == ["oldsalt"]


@pytest.mark.parametrize("case", [each for each in CASES if "html" in each], ids=lambda each: each["id"])
def test_sparing_the_search_for_entries_changes_no_byline(case, monkeypatch):
    fields = "authors", "published", "modified"
    quick = extract(case["html"], case.get("url")).to_dict(fields)
    monkeypatch.setattr(Sources, "_may_be_in_entry", lambda self, at: True)
    assert extract(case["html"], case.get("url")).to_dict(fields) == quick
