"""Kinds, posts, comments, sections and the other attributes that tell what a page holds."""

import json
from itertools import starmap
from random import Random

import numpy as np
import pytest
from samples import LISTING, NOTICE, PARAGRAPHS, POSTS, STORY, TEXT, THREAD, TITLE, URL, page, rendered, story

from scrapy_maintext import OptionError, extract
from scrapy_maintext.algorithms.learned import Assessment, assessment_of
from scrapy_maintext.algorithms.learned.kinds import KindModel
from scrapy_maintext.options import ATTRIBUTES, KINDS

COMMENTS = [
    ("gullwatcher", "I said all of this years ago, and nobody listened."),
    ("Bea Thackeray", "Good news at last."),
]


@pytest.mark.parametrize("url", [URL, None])
@pytest.mark.parametrize(("html", "kind"), [(page(), "article"), (LISTING, "listing"), (THREAD, "forum")], ids=len)
def test_kind_needs_no_url(html, kind, url):
    assert extract(html, url).kind == kind


def test_a_listing_borrows_nothing_from_its_teasers():
    article = extract(LISTING, "https://news.example.com/news/")
    assert (article.published, article.authors) == (None, [])


def test_each_post_has_its_author_and_date():
    article = extract(THREAD, "https://talk.example.com/threads/pier.7/")
    assert article.posts == [
        {"author": author, "published": day, "url": None, "text": text} for author, day, text in POSTS
    ]
    assert article.comments == []
    for author, day, text in POSTS:
        header = article.markdown.partition(text)[0].strip().rpartition("\n")[2]
        assert author in header
        assert day in header


def test_comments_stand_apart_from_the_body():
    comments = "".join(
        f'<li class="comment"><span class="comment-author">{author}</span> <time datetime="2026-03-02">2 March 2026</time>'
        f'<div class="comment-content"><p>{text}</p></div><a href="#reply">Reply</a></li>'
        for author, text in COMMENTS
    )
    article = extract(page().replace("</article>", f'</article><div id="comments"><ol>{comments}</ol></div>'), URL)
    assert article.text == TEXT
    assert article.comments == [
        {"author": name, "published": "2026-03-02", "url": None, "text": text} for name, text in COMMENTS
    ]
    assert extract(page(), URL).comments == article.posts == []


def test_comments_in_a_definition_list_without_their_heading():
    comments = "".join(
        f'<dt class="comment"><cite>{author}</cite> 2 March 2026</dt><dd class="comment"><p>{text}</p></dd>'
        for author, text in COMMENTS
    )
    below = f'</article><div id="comments"><p>{{ 2 comments… add one }}</p><dl>{comments}</dl></div>'
    found = extract(page().replace("</article>", below), URL).comments
    assert [(each["author"], each["text"]) for each in found] == COMMENTS


def comments_under(markup):
    return [each["text"] for each in extract(page().replace("</article>", f"</article>{markup}"), URL).comments]


def test_a_lone_comment_is_told_from_the_tools_and_the_header_around_it():
    author, text = COMMENTS[0]
    header = f'<div class="comment-header"><h4>{author}</h4></div><div>2 March 2026</div>'
    comment = f'<div id="comment_17">{header}<p>{text}</p></div>'
    assert comments_under(f'<div id="comments"><p>Sort by oldest or newest</p>{comment}</div>') == [text]


def test_comments_under_a_heading_are_found_beside_a_form_that_is_named_for_them():
    comments = "".join(f"<div>{text}</div><p>posted on 2 March 2026 at 9:46 by {name}</p>" for name, text in COMMENTS)
    form = '<div id="PostComment"><p>Your name</p><p>Your message</p></div>'
    assert comments_under(f"<footer><h3>Comments</h3>{comments}</footer>{form}") == [text for _, text in COMMENTS]


def test_excerpts_of_the_sites_latest_comments_are_not_the_pages():
    excerpt = "<li><p><cite>Ann</cite> 2 March 2026</p><p>One thing that I would add to number {} is...</p></li>"
    assert comments_under(f'<div class="site-comments"><ul>{"".join(map(excerpt.format, range(4)))}</ul></div>') == []


def test_sections_hold_the_whole_body_and_open_at_their_heading():
    article = rendered('<p>Lead.</p><h2 id="deck">Deck</h2><p>Planks.</p><h3 id="bolts">Bolts</h3><p>Rust.</p>')
    assert [each["url"] for each in article.sections] == [URL, f"{URL}#deck", f"{URL}#bolts"]
    assert "\n\n".join(each["markdown"] for each in article.sections) == article.markdown


def test_links_and_images_are_the_bodys_own():
    body = STORY.replace("town pier", '<a href="/pier">town pier</a>').replace(
        "<p>Anglers",
        '<figure><img src="/deck.jpg" alt="Planks"><figcaption>The old deck</figcaption></figure><p>Anglers',
    )
    article = extract(page(body), URL)
    assert [(each["url"], each["text"]) for each in article.links] == [("https://news.example.com/pier", "town pier")]
    assert article.images == [{"url": "https://news.example.com/deck.jpg", "alt": "Planks", "caption": "The old deck"}]
    assert "/pier" not in extract(page(body), URL, markdown_links=False).markdown
    assert "deck.jpg" not in extract(page(body), URL, markdown_images=False).markdown


def test_a_picture_after_every_paragraph_is_a_button():
    assert extract(page(STORY.replace("</p>", '</p><img src="/quote.gif" alt="Reply with quote">')), URL).images == []


def test_tags_category_and_paywall():
    stated = {
        "@type": "NewsArticle",
        "keywords": "Pier, Repairs, 98be933f-0000-4fba-b6c6-ad438e82aaaa",
        "articleSection": "Town",
        "isAccessibleForFree": False,
    }
    article = extract(page(head=f'<script type="application/ld+json">{json.dumps(stated)}</script>'), URL)
    assert (article.tags, article.category, article.paywalled) == (["Pier", "Repairs"], "Town", True)
    plain = extract(page(), URL)
    assert (plain.tags, plain.category, plain.paywalled) == ([], None, False)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ('<a href="?page=2">Next</a>', f"{URL}?page=2"),
        ('<a href="/2026/pier/2/" rel="next">»</a>', f"{URL}/2/"),
        ('<a href="/2026/pier_2.html">Next page</a>', f"{URL}_2.html"),
        ('<a href="?after=t3_k9x">Next</a>', f"{URL}?after=t3_k9x"),
        ('<a href="/2026/seals?after=pier">Next</a>', None),
        ('<a href="/2026/seals" rel="next">Next</a>', None),
        ('<a href="https://other.example/2026/pier?page=2">Next</a>', None),
    ],
)
def test_next_page_is_never_another_article(link, expected):
    assert extract(page(STORY + link), URL).next_page == expected


def test_fingerprint_is_of_the_body_alone():
    own = extract(page(), URL).fingerprint
    assert own == extract(page(title="Another headline").replace("Most read", "Popular")).fingerprint
    assert own != extract(page(STORY.replace("six weeks", "ten weeks"))).fingerprint
    assert extract("<html></html>").fingerprint is None


def test_to_dict_is_plain_data():
    article = extract(THREAD, URL)
    assert list(json.loads(json.dumps(article.to_dict()))) == list(ATTRIBUTES)
    assert article.to_dict(["kind"]) == {"kind": "forum"}
    with pytest.raises(OptionError, match="titel"):
        article.to_dict(["titel"])


def test_a_pages_own_repeats_stay():
    dish = "<p>Lentil soup with smoked paprika, a heel of rye bread, and baked apples with a spoonful of cream to follow.</p>"
    days = "".join(f"<h2>Day {day}</h2><p>{text}</p>{dish}" for day, text in enumerate(PARAGRAPHS))
    assert extract(page(days), URL).text.count("Lentil soup") == len(PARAGRAPHS)


@pytest.mark.parametrize(
    ("control", "is_kept"),
    [('<button aria-controls="rest">Open</button>', True), ("<button>Print</button>", False), ("", False)],
)
def test_hidden_text_is_kept_only_where_a_control_reveals_it(control, is_kept):
    hidden = "Divers will inspect the iron piles in the autumn, when the water is at its clearest. " * 5
    article = extract(page(f'{STORY}{control}<div id="rest" hidden><p>{hidden}</p></div>'), URL)
    assert ("Divers" in article.text) == is_kept


def test_a_threads_text_is_its_messages_whole():
    def post(number, text):
        return f"""<div class="post"><div class="profile"><a class="username" href="/members/{number}">salt{number}</a></div>
        <div class="postbody"><h3>Re: Nails in old planks</h3><div>Posted on 2 March 2026 at 10:1{number}</div>
        <div class="content">{text}</div><div class="signature">{NOTICE}</div><a href="/reply">Reply</a></div></div>"""

    messages = [*PARAGRAPHS, "Mine have lasted since 2019", "+1", *(text for _, _, text in POSTS)]
    posts = "".join(starmap(post, enumerate(messages)))
    article = extract(THREAD.partition('<div class="post">')[0] + posts, "https://talk.example.com/threads/pier.7/")
    assert article.text.split("\n\n") == messages


@pytest.mark.parametrize(
    "reply", ['Thank you <a href="/members/7">@oldsalt</a>', "https://tools.example/2019/claw-bar"]
)
def test_a_short_reply_is_not_taken_for_a_header(reply):
    thread = THREAD.replace(POSTS[1][2], reply).replace(POSTS[2][2], reply.replace("claw", "pry").replace("you", "u"))
    assert [each["author"] for each in extract(thread, URL).posts] == [author for author, _, _ in POSTS]


def test_a_dated_post_stays_an_article_under_many_comments():
    comments = "".join(
        f"""<li class="comment"><div class="profile"><a class="username" href="/members/{number}">salt{number}</a></div>
        <div>Posted on 2 March 2026 at 10:{number}</div><div class="message">{story(number)[0]}</div>
        <a href="/reply">Reply</a> <a href="/quote">Quote</a></li>"""
        for number in range(10, 50)
    )
    html = page().replace("</article>", f"</article><ul>{comments}</ul>")
    article = extract(html, "https://example.com/2026/03/nails")
    assert (article.kind, article.text, len(article.comments)) == ("article", TEXT, 40)


def test_a_comment_that_is_only_an_address_keeps_its_own_writer():
    said = {"Tom": "https://tools.example/claw-bar", "Ann": story(1)[0]}
    shown = said | {"Tom": f'<a href="{said["Tom"]}">{said["Tom"]}</a>'}
    comments = "".join(
        f'<li class="comment"><div class="author">{name} says:</div><p>{text}</p></li>' for name, text in shown.items()
    )
    found = extract(page().replace("</article>", f'</article><ol class="comments">{comments}</ol>'), URL).comments
    assert {each["author"]: each["text"] for each in found} == said


@pytest.mark.parametrize(
    "line",
    [
        '码头于<a href="/y">{}年</a>4月1日关闭，随后重新开放。',
        'The pier was shut on <a href="/y">1 April {}</a>, and it stayed so for the rest of that summer.',
    ],
)
def test_dated_sentences_within_a_post_are_no_headers(line):
    story_of_pier = "".join(f"<p>{line.format(year)}</p><p>{story(year)[0]}</p>" for year in range(2015, 2019))
    article = extract(THREAD.replace(POSTS[0][2], story_of_pier), URL)
    assert [each["author"] for each in article.posts] == [author for author, _, _ in POSTS]
    assert all(str(year) in article.posts[0]["text"] for year in range(2015, 2019))


COMMENT_HEADERS = [
    '<div class="comment-author">{avatar}<cite>{name}</cite> says:</div><div class="comment-meta">{date}</div>{text}',
    '{avatar}<h4>{name}</h4>{text}<div class="comment-meta">{date}</div>',
    '{avatar}<h4 class="media-heading">{name} <small>· {date}</small></h4>{text}',
    '<div class="head">{avatar}<span>{date}</span> <span>{name}</span></div>{text}',
    '{text}<p class="comment-meta">{name} / {date}</p>',
    '<h4 class="author">{name} - {date}</h4>{text}',
    "<header>{avatar}<strong>{name}</strong><br>{date}</header>{text}",
    "<div>by <b>{name}</b> on Tuesday, @09:07AM</div>{text}",
]
COMMENT_SECTIONS = [
    '<div id="comments">{}</div>',
    '<aside id="comments">{}</aside>',
    '<div id="respond"><div class="comments">{}</div></div>',
    '<section id="comments" style="display:none">{}</section>',
    "<section><h3>3 thoughts on this</h3>{}</section>",
]
POST_LAYOUTS = [
    "<main><article><h1>{title}</h1>{story}</article>{comments}</main>",
    '<div class="banner"><h1>{title}</h1></div><div class="row right-sidebar"><article>{story}</article>{comments}</div>',
]


@pytest.mark.parametrize("seed", range(60))
def test_comments_keep_their_writers_however_they_are_set(seed):
    random = Random(seed)
    header, avatar = random.choice(COMMENT_HEADERS), random.choice(['<img class="avatar" src="a.png">', ""])
    date = random.choice(["2 March 2026", '<a href="#c">March 2, 2026 at 9:46 am</a>', "<time>4 days ago</time>"])
    said = list(zip(["Bea Thackeray", "gullwatcher", "孙雨桐"], story(seed), strict=False))[: random.randint(1, 3)]
    entries = "".join(
        f'<li class="comment {random.choice(["", "parent", "byuser"])}">'
        + header.format(avatar=avatar, name=name, date=date, text=f'<div class="comment-content"><p>{text}</p></div>')
        for name, text in said
    )
    comments = random.choice(COMMENT_SECTIONS).format(f"<ol>{entries}</ol>")
    body = random.choice(POST_LAYOUTS).format(title=TITLE, story=f"<p>{' '.join(PARAGRAPHS)}</p>", comments=comments)
    article = extract(f"<title>{TITLE}</title>{body}", "https://blog.example.com/2026/03/pier")
    assert [(each["author"], each["text"]) for each in article.comments] == said


@pytest.mark.parametrize("texts", [["Thanks!"], ["+1", "+1"], ["草", "👍"]])
@pytest.mark.parametrize("names", ["comment", "mt-4"])
def test_the_shortest_comments_are_kept_and_lend_the_article_nothing(texts, names):
    comments = "".join(
        f'<div class="{names}"><div><b class="name">Reader {"AB"[at]}</b> <time>1{at} March 2024</time></div>'
        f"<p>{text}</p></div>"
        for at, text in enumerate(texts)
    )
    article = extract(page().replace("</main>", f"<section><h2>2 comments</h2>{comments}</section></main>"), URL)
    assert ([each["text"] for each in article.comments], article.authors, article.published) == (texts, [], None)


@pytest.mark.parametrize(
    ("logits", "wanted", "kind"),
    [
        ({"documentation": 5, "article": 3}, KINDS, "documentation"),
        ({"documentation": 5, "article": 3}, ["article"], "article"),
        ({"documentation": 5, "article": 3, "forum": 4}, ["article", "forum"], "forum"),
        ({"documentation": 9, "article": 3}, ["article"], "documentation"),
        ({"listing": 5, "article": 4}, ["article"], "listing"),
        ({"article": 5, "listing": 4}, ["listing"], "article"),
    ],
)
def test_a_page_that_is_torn_between_kinds_to_read_is_of_the_one_asked_for(monkeypatch, logits, wanted, kind):
    monkeypatch.setattr(Assessment, "kind_logits", np.array([logits.get(each, -9) for each in KINDS]))
    assert extract(page(), URL, kinds=wanted).kind == kind


@pytest.mark.parametrize(("confidence", "kind"), [(0.9, "article"), (0.01, "listing")])
def test_in_doubt_a_body_of_no_confidence_is_nothing_to_read(monkeypatch, confidence, kind):
    monkeypatch.setattr(KindModel, "logits", lambda *_: np.array([1.0, -9, -9, 0, -9, -9]))
    monkeypatch.setattr(Assessment, "guess", np.zeros(len(KINDS)))
    monkeypatch.setattr(Assessment, "confidence_in", lambda *_: confidence)
    assert extract(page(), URL).kind == kind


@pytest.mark.parametrize(
    ("path", "sense"),
    [
        ("/taxonomy/term/3", "term"),
        ("/blog/page/2/", "later page"),
        ("/api/genindex.html", "index"),
        ("/viewforum.php?f=3", "board"),
        ("/viewtopic.php?t=31", "thread"),
        ("/users/158", "person"),
        ("/w/index.php?title=Pier&action=edit", "action"),
        ("/2026/a-new-deck-for-the-pier", None),
    ],
)
def test_addresses_of_many_engines_share_a_feature(path, sense):
    article = extract(page(), f"https://example.com{path}")
    features = assessment_of(article.page, None).kind_features
    found = [name.removeprefix("address: of ") for name in features if "address: of " in name and features[name]]
    assert found == [sense] * bool(sense)


def test_a_plain_document_and_an_article_at_an_indexs_address_are_to_be_read():
    plain = "<h1>Note from the pier</h1>" + "".join(f"<p>{each}</p>" for each in story(40))
    assert extract(plain, "https://example.com/app/").kind in ("article", "documentation")
    signed = page(byline='<p class="byline">By Ida Voss <time datetime="2026-03-05">in March</time></p>')
    assert extract(signed, "https://example.com/blog/category/c3").kind == "article"
