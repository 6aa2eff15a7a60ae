"""Where a thread's posts start, and how forums, trackers and mailing lists set a post's header."""

import json

import numpy as np
import pytest
from conftest import TESTS
from samples import LISTING, PARAGRAPHS, THREAD, URL, page, story

from scrapy_maintext import extract
from scrapy_maintext.body.posts import posts_in
from scrapy_maintext.metadata.bylines import Headers
from scrapy_maintext.metadata.sources import Sources
from scrapy_maintext.options import Options
from scrapy_maintext.read import read_page

CASES = [json.loads(line) for line in (TESTS / "cases/voices.jsonl").read_text("utf-8").splitlines()]
MESSAGES = [story(number)[0] for number in range(3)]
NAMES = "gull1975", "user-1923", "Ida Marsh"


def posts_of(markup, title="Rotten planks"):
    """Given the right body and openings, so that no network has a say."""
    parsed = read_page(f"<html lang=en><title>{title}</title><h1>{title}</h1>{markup}", URL, Options())
    body = np.array([block.text in MESSAGES for block in parsed.blocks])
    posts = posts_in(parsed, body, body.astype(np.float32))
    headers = Headers(Sources(parsed, body, Options()), posts)
    bylines = (headers.byline_of(each) for each in posts)
    return [
        (author, when and when[:10], *(parsed.blocks[at].text for at in post.message))
        for (author, when), post in zip(bylines, posts, strict=True)
    ]


def thread_of(post, count=3):
    return "".join(post.format(name=NAMES[at], day=f"1{at} March 2024", text=MESSAGES[at]) for at in range(count))


def forum(markup, lang="en", **options):
    html = f"<html lang={lang}><title>Rotten planks</title><h1>Rotten planks</h1>{markup}"
    return extract(html, "https://talk.example.com/t/7", treat_as="forum", **options)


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


@pytest.mark.parametrize(
    ("header", "lang"),
    [
        ("<p>On {day}, {name} wrote:</p>", "en"),
        ("<p>At {day}, <a href=https://x.example rel=nofollow>{name}</a> said...</p>", "en"),
        ("<p>{name} commented on {day}</p>", "en"),
        ("<p>{name} at {day}</p>", "en"),
        ("<p>{name} {day}</p>", "en"),
        ("<h4>{number}. {name} | {day}</h4>", "en"),
        ("<p>Monday, {day}</p><p>{name}</p>", "en"),
        ("<p>Published {day}</p><p>{name}</p>", "en"),
        ("<p><b>{name}:</b></p><small>{day}</small>", "en"),
        ("<p>Am {number}. März 2021 um 10:15 Uhr schrieb {name}:</p>", "de"),
        ("<p>{name} am {number}. März 2021 um 10:15 Uhr</p>", "de"),
        ("<p>Le {number} mars 2021 à 10:15, {name} a dit :</p>", "fr"),
        ("<p>{name} el {number} de marzo de 2021 a las 10:15</p>", "es"),
    ],
)
def test_no_part_of_a_date_is_taken_for_a_commenters_name(header, lang):
    names = ["Ida Marsh", "Tom Okafor", "周建华"]
    headers = (
        header.format(name=name, number=number, day=f"March {number}, 2021 at 10:15 am")
        for number, name in enumerate(names, 1)
    )
    comments = "".join(
        f"<li class=comment>{header}<div class=comment-content><p>{message}</p></div>"
        for header, message in zip(headers, MESSAGES, strict=True)
    )
    body = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
    html = f"<html lang={lang}><article><h1>Pier</h1>{body}</article><h2>3 comments</h2><ol id=comments>{comments}</ol>"
    assert [comment["author"] for comment in extract(html, URL).comments] == names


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
    assert [each["text"] for each in forum(thread_of(f"{post}</div></div>")).posts] == MESSAGES


def test_a_table_of_posts_is_not_made_whole_with_its_headers():
    post = "<tr><td class=author>{name}<br>{day}</td><td class=message><p>{text}</p><p>{text} Again.</p><p>So.</p></td>"
    html = f"<title>Planks</title><h1>Planks</h1><table><tr><th>Author<th>Message{thread_of(post)}</table>"
    article = extract(html, "https://talk.example.com/viewtopic.php?t=7")
    assert (article.kind, MESSAGES[2] in article.text, "March 2024" in article.text) == ("forum", True, False)


POST = "<div class=post {extra}><div class=meta><a href=/users/1>{{name}}</a> {header}</div><div class=body>{{text}}</div></div>"


@pytest.mark.parametrize(
    ("header", "lang", "time"),
    [
        ("{day} 12:03 pm", "en", "T12:03:00"),
        ("{day} 12:03 a.m.", "en", "T00:03:00"),
        ("{day}, 4:41PM +1", "en", "T16:41:00"),
        ("{day} 16:41:07 +0100", "en", "T16:41:07+01:00"),
        ("{day} 16:41 -03:30", "en", "T16:41:00-03:30"),
        ("{day} at 16:41 UTC", "en", "T16:41:00+00:00"),
        ("{day} 16:41 CST", "en", "T16:41:00"),
        ("16:41, {day}", "en", "T16:41:00"),
        ("{day} à 16h41", "fr", "T16:41:00"),
        ("{day} 下午 4:41", "en", "T16:41:00"),
        ("{day} 4:41 μ.μ.", "el", "T16:41:00"),
        ("{day} 4:41 ÖS", "tr", "T16:41:00"),
        ("{day} ÖS 4:41", "tr", "T16:41:00"),
        ("{day} 04:41 CH", "vi", "T16:41:00"),
        ("{day}<br>16:41", "en", "T16:41:00"),
        ("{day} 09:00 (edited 2 May 2024 10:30)", "en", "T09:00:00"),
        ("{day} (edited at 10:30 and 11:30)", "en", ""),
        ("{day} (edited at 10:30)", "en", ""),
        ("{day} 25:61", "en", ""),
    ],
)
def test_a_post_keeps_its_time_of_day(header, lang, time):
    posts = forum(thread_of(POST.format(extra="", header=header)), lang).posts
    assert [each["published"] for each in posts] == [f"2024-03-1{at}{time}" for at in range(3)]


def test_a_post_has_no_date_if_its_day_and_month_cannot_be_told_apart():
    posts = forum(thread_of(POST.format(extra="", header="03/04/2024"))).posts
    assert [post["published"] for post in posts] == [None] * 3


def test_an_edited_post_has_the_date_that_it_states():
    header = """<meta itemprop=datePublished content="2020-01-02T03:04:05Z"><time itemprop=dateModified>{day}</time>
        <time itemprop=dateModified datetime=2024-03-20></time>"""
    posts = forum(thread_of(POST.format(extra="", header=f"Edited {header}"))).posts
    assert {each["published"] for each in posts} == {"2020-01-02T03:04:05+00:00"}


@pytest.mark.parametrize(
    ("extra", "header", "url"),
    [
        ("id=p5N", '<a href="/reply?quote=5N">Quote</a> <a href="/t/7?p=5N#p5N"><img src=a.gif></a>', "/t/7?p=5N#p5N"),
        ("id=post-5N", '<a href="/posts/5N/report/5N">Report</a> <a href="/t/7/post-5N">#N</a>', "/t/7/post-5N"),
        ("id=post-5N", '<a href="/posts/quote/5N">Quote</a> <a href="#post-12">In reply to</a>', "/t/7#post-5N"),
        ("", '<a name="5N"></a><a href="#5N">Link</a>', "/t/7#5N"),
        ("id=options1", '<a href="#options1">More</a> <a href="/day/2024">2024</a>', None),
        ("id=p5N", '<a href="javascript:copy()#p5N">Link</a>', "/t/7#p5N"),
    ],
)
def test_a_post_has_its_own_link(extra, header, url):
    post = POST.format(extra=extra, header=f"{{day}} {header}")
    markup = "".join(
        post.replace("N", str(at)).format(name=NAMES[at], day="3 March 2024", text=MESSAGES[at]) for at in range(3)
    )
    wanted = [url and f"https://talk.example.com{url.replace('N', str(at))}" for at in range(3)]
    assert [each["url"] for each in forum(markup).posts] == wanted


def test_a_table_in_a_post_is_no_post():
    rows = "".join(
        f"<tr><td><a href=/users/{at}>sailor{at}</a><td>{at + 1} May 2024<td>Won the race" for at in range(5)
    )
    table = f"<table><tr><th>Name<th>Day<th>Result{rows}</table>"
    markup = thread_of(POST.format(extra="", header="{day}")).replace(MESSAGES[1], f"<p>{MESSAGES[1]}</p>{table}")
    posts = forum(markup).posts
    assert [each["author"] for each in posts] == list(NAMES)
    assert posts[1]["text"].count("Won the race") == 5


@pytest.mark.parametrize("wordless", [0, 1])
def test_a_post_with_only_a_picture_gives_its_header_to_no_other(wordless):
    article = forum(thread_of(POST.format(extra="", header="{day}")).replace(MESSAGES[wordless], "<img src=a.jpg>"))
    others = [each for at, each in enumerate(expected()) if at != wordless]
    assert [(each["author"], each["published"], each["text"]) for each in article.posts] == others
    assert (article.authors, article.published) == ([NAMES[0]], "2024-03-10")


def test_a_cell_with_a_dated_profile_is_no_post():
    post = "<tr><td class=row><b>{name}</b><br>Joined: 2 May 2005<td class=row>Posted: {day}<br>{text}"
    assert posts_of(f"<table>{thread_of(post)}</table>") == expected()


def test_a_thread_takes_no_date_from_a_reply():
    markup = thread_of(POST.format(extra="", header="{day} 10:00"))
    for at, day in enumerate(("01/04/23", "02/04/23", "04/04/23")):
        markup = markup.replace(f"1{at} March 2024", day)
    assert forum(markup).published is None


def test_a_selector_prefers_what_is_within_the_post_to_a_note_over_it():
    note = "<aside><a class=who href=/users/9>triagebot</a> added a label</aside>"
    markup = thread_of(note + POST.format(extra="", header="{day}").replace("<a ", "<a class=who "))
    assert [each["author"] for each in forum(markup, authors_from="a.who").posts] == list(NAMES)


def starts(markup, openings):
    """The first text of each post, where the network believes only in these *openings*."""
    parsed = read_page(markup, URL, Options())
    body = np.array([block.text not in NAMES for block in parsed.blocks])
    belief = np.array([openings.get(block.text, 0) for block in parsed.blocks], np.float32)
    return [parsed.blocks[each.message[0]].text for each in posts_in(parsed, body, belief)]


PLAIN = thread_of("<section><b>{name}</b><div>{text}</div></section>")


def test_a_post_that_the_network_misses_is_found_by_its_likes():
    assert starts(PLAIN, {MESSAGES[0]: 0.9, MESSAGES[2]: 0.9}) == MESSAGES


def test_a_notice_over_the_first_post_is_in_none_and_an_opening_post_is_one():
    sure = dict.fromkeys(MESSAGES, 0.9)
    assert starts(f"<p>Closed.</p>{PLAIN}", sure) == MESSAGES
    assert starts(f"<p>Why?</p>{PLAIN}", sure | {"Why?": 0.2}) == ["Why?", *MESSAGES]


MAIL = f"""<title>[Piers] Rotten planks</title><h1>[Piers] Rotten planks</h1>
    <b>Ida Marsh</b> <a href="mailto:piers@example.org">ida at example.org</a><br><i>Fri Mar 5 10:11:07 CET 2010</i>
    <ul><li>Previous message: <a href="000122.html">[Piers] Ferry times</a>
    <li>Next message: <a href="000124.html">[Piers] Rotten planks</a>
    <li><b>Messages sorted by:</b> <a href="date.html#123">[ date ]</a> <a href="thread.html#123">[ thread ]</a></ul>
    <hr><pre>Hello all,\n\n{PARAGRAPHS[0]}\n\n{PARAGRAPHS[1]}\n\nIda</pre><hr>
    <a href="/mailman/listinfo/piers">More information about the Piers mailing list</a>"""


def test_a_message_of_a_mailing_list_is_a_post_or_for_those_who_read_no_threads_an_article():
    url = "https://lists.example.org/pipermail/piers/2010-March/000123.html"
    [post] = extract(MAIL, url).posts
    assert (post["author"], post["published"], post["text"][:9]) == (
        "Ida Marsh",
        "2010-03-05T10:11:07+01:00",
        "Hello all",
    )
    article = extract(MAIL, url, kinds=["article"])
    assert article.to_dict(["kind", "authors", "published", "posts"]) == {
        "kind": "article",
        "authors": ["Ida Marsh"],
        "published": post["published"],
        "posts": [],
    }
    assert extract(THREAD, url, kinds=["article"]).kind == "forum"


@pytest.mark.parametrize(
    ("pager", "following"),
    [
        (
            '<div class=pagelinks>Pages: [<b>1</b>] <a href="?topic=7.15">2</a> <a href="?topic=7.30">3</a></div>',
            "7.15",
        ),
        ('<a href="?topic=7.15">Next page</a>', "7.15"),
        ('<div class=votes><b>1</b> <a href="?topic=7.15">2</a></div>', None),
        ('<a href="?topic=8.0">Next</a>', None),
    ],
)
def test_a_threads_pager_may_have_any_addresses(pager, following):
    url = "https://talk.example.com/index.php?topic="
    html = THREAD.replace("</h1>", f"</h1>{pager}")
    assert extract(html, f"{url}7.0", treat_as="forum").next_page == (following and url + following)
    assert extract(html, f"{url}7.0", treat_as="article").next_page is None


@pytest.mark.parametrize("may_have_entries", [True, False])
def test_no_block_of_anothers_entry_escapes_the_quick_look(may_have_entries):
    html = page() + LISTING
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
