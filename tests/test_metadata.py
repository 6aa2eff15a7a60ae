import json
import sys
import tempfile
from dataclasses import replace

import pytest
from samples import STORY, TITLE, URL, page, story

from scrapy_maintext import extract
from scrapy_maintext.algorithms.learned.model import load_model
from scrapy_maintext.metadata import authors
from scrapy_maintext.metadata.claims import Claim, best, shipped_weights, weights_of
from scrapy_maintext.metadata.values import CLAIMS
from scrapy_maintext.text.names import names_in

VAGUE, STAMP = 'class="timeline" title="See the log at 05/03/21"', "2021-05-03T08:00:00+00:00"
TERMS = '<a href="/tag/sea">The seafront</a>'
LONG_STORY = STORY.replace("</p><p>", " ", 1)


def linked(**values):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **values})}</script>'


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def test_every_attribute():
    head = (
        meta("og:site_name", "Coast News")
        + meta("og:description", "Planks &amp;amp; bolts")
        + meta("og:image", "/deck.jpg")
    )
    head += '<link rel="canonical" href="/pier">' + linked(
        author=[{"name": "Ann Lee"}, "Bo Chen"], dateModified="2026-02-04"
    )
    article = extract(
        page(head=head + meta("article:published_time", "2026-02-03T23:30:00.000-0500"), lang="EN_gb"), URL
    )
    assert (article.title, article.site_name, article.description) == (TITLE, "Coast News", "Planks & bolts")
    assert (article.canonical_url, article.image) == (
        "https://news.example.com/pier",
        "https://news.example.com/deck.jpg",
    )
    assert (article.authors, article.language) == (["Ann Lee", "Bo Chen"], "en-GB")
    assert (article.published, article.modified) == ("2026-02-03T23:30:00-05:00", "2026-02-04")


def test_what_is_not_stated_is_none():
    article = extract(page(), "https://example.com/pier")
    assert article.authors == []
    assert {article.published, article.modified, article.description, article.image, article.canonical_url} == {None}


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>Pier closes - and reopens | Coast News</title>", "Pier closes - and reopens"),
        ("<title>Example - Pier closes</title>", "Pier closes"),
        ("<title>码头下月关闭_海岸新闻网</title>", "码头下月关闭"),
        ("<title>Use snake_case</title>", "Use snake_case"),
        (
            "<title>Pier closes for six weeks</title><h1><span>Local:</span> Pier closes for six weeks</h1>",
            "Pier closes for six weeks",
        ),
        ('<h1><span class="story-kicker">Harbour</span><span>Pier closes in April</span></h1>', "Pier closes in April"),
        (
            '<title>Harbour: Pier closes in April</title><h1><b class="topline">Harbour</b>Pier closes in April</h1>',
            "Harbour: Pier closes in April",
        ),
        (f'<title>Pier closes – Page 2</title><h1><a href="a">Pier closes</a></h1><h1>s</h1>{STORY}', "Pier closes"),
        ("<title>Pier closes</title><h1>Pier closes for<br>six weeks</h1>", "Pier closes for six weeks"),
    ],
)
def test_title(html, title):
    assert extract(html + STORY, URL).title == title


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("By Ann Lee and Bo Chen", ["Ann Lee", "Bo Chen"]),
        ("Ann Lee, Senior Political Correspondent, Coast News", ["Ann Lee"]),
        ("Written by Ann Lee, PhD | May 3, 2021", ["Ann Lee"]),
        ("By Ann Lee (@annlee); Photographs by Cy Dunn", ["Ann Lee"]),
        ("Staff Writer Ann Lee", ["Ann Lee"]),
        ("Ann Lee →", ["Ann Lee"]),
        ("Martin King, Jr.", ["Martin King Jr."]),
        ("Von Jördis von Alm und Bo Chen", ["Jördis von Alm", "Bo Chen"]),
        ("作者：王海、李江", ["王海", "李江"]),
        ("https://social.example/annlee", []),
        ("admin", ["admin"]),
        ("4rozeN", ["4rozeN"]),
        ("5mins", []),
        ("Thu", []),
        ("CC BY-NC-SA", []),
        ("Jae In Park", ["Jae In Park"]),
        ("Von Miller", ["Von Miller"]),
        ("By Ana Ruiz y Luis Ortega y Gasset", ["Ana Ruiz", "Luis Ortega y Gasset"]),
        ("来源：海岸日报 记者 王海 李江 编辑：何平", ["王海", "李江"]),
        ("文/王海", ["王海"]),
    ],
)
def test_names(byline, names):
    assert names_in(byline) == names


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ('<p class="byline">By Ann Lee, Transport Editor</p>', ["Ann Lee"]),
        ('<p><a href="/author/ann">Ann Lee</a> and <a href="/author/bo">Bo Chen</a></p>', ["Ann Lee", "Bo Chen"]),
        ("<p>Ann Lee · 3 May 2021</p>", ["Ann Lee"]),
        ('<p>Posted in May by <a href="/author/ann">Ann Lee</a>.</p>', ["Ann Lee"]),
        ('<p>Par <a href="/ann">Ann Lee</a> | Catégorie : <a href="/category/port">Port</a></p>', ["Ann Lee"]),
        ('<p><a class="author-link" href="/posts">Author archive</a></p>', []),
        ("<p>Photo by Cy Dunn</p>", []),
        ("<p>A Step-by-Step Guide</p>", []),
        ('<p><a href="/a">Sorting Rows By Column</a></p>', []),
        ("<p>记者昨日从码头获悉，工程即将开始</p>", []),
        ('<div class="comment"><span class="author">Cy Dunn</span></div>', []),
    ],
)
def test_shown_authors(byline, authors):
    assert extract(page(byline=byline), URL).authors == authors


@pytest.mark.parametrize(
    ("parts", "published"),
    [
        ({"head": linked(datePublished="Tue, 03 Feb 2026 10:00:00 EST")}, "2026-02-03T10:00:00-05:00"),
        ({"head": linked(datePublished="0001-01-01T00:00:00Z")}, None),
        ({"head": linked(datePublished="3 Feb 2026 10:00 pm UTC+8")}, "2026-02-03T22:00:00+08:00"),
        ({"head": linked(datePublished="Tue Feb 03 10:00:00 CST 2026")}, "2026-02-03T10:00:00"),
        (
            {"head": linked(datePublished="2026-02-03"), "byline": "<p>It opened on 3 May 1921, to cheers.</p>"},
            "2026-02-03",
        ),
        ({"head": linked(datePublished="2026-02-03"), "byline": "<p>Published 3 May 2021</p>"}, "2021-05-03"),
        ({"byline": "<p>Built with Python 3.11.12</p>"}, None),
        ({"byline": "<p>1402/12/25</p>", "lang": "fa"}, "2024-03-15"),
        ({"byline": "<p>15 มี.ค. 2567</p>", "lang": "th"}, "2024-03-15"),
        ({"byline": "<p>平成元年3月15日</p>"}, "1989-03-15"),
        ({"byline": "<p>民國113年3月15日</p>"}, "2024-03-15"),
        ({"byline": "<p>2024. március 15.</p>", "lang": "hu"}, "2024-03-15"),
        ({"head": linked(dateModified="2026-02-03")}, None),
        (
            {"head": linked(datePublished="2026-02-04T03:00:00Z") + meta("pubdate", "2026-02-03T22:00:00-05:00")},
            "2026-02-03T22:00:00-05:00",
        ),
        ({"byline": "<p>Updated 5 May 2021</p><p>Published 3rd May 2021</p>"}, "2021-05-03"),
        ({"byline": '<time datetime="2021-05-03T08:00+02:00">Monday</time>'}, "2021-05-03T08:00:00+02:00"),
        ({"byline": "<p>3 мая 2021</p>", "lang": "ru"}, "2021-05-03"),
        ({"byline": "<p>3. März 2021</p>", "lang": "de"}, "2021-03-03"),
        ({"byline": "<p>2021年5月3日</p>"}, "2021-05-03"),
        ({"byline": "<p>05/03/2021</p>", "lang": "en-US"}, "2021-05-03"),
        ({"byline": "<p>03/05/2021</p>", "lang": "en-GB"}, "2021-05-03"),
        ({"byline": "<p>03/05/2021</p>"}, None),
        ({"byline": f'<p>Opened <a href="/log?from=2021-05-03T08%3A00%3A00Z" {VAGUE}>years ago</a></p>'}, STAMP),
        ({"byline": f"<p>This entry was posted in {TERMS} and tagged {TERMS} on 3 May 2021.</p>"}, "2021-05-03"),
        ({"body": f"{STORY}<p>Published 3 May 2021</p>{STORY.replace('The', 'That')}"}, "2021-05-03"),
    ],
)
def test_published(parts, published):
    assert extract(page(**parts), "https://example.com/pier").published == published


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("<p>Planks &amp; <b>bolts</b></p><p>Rust</p>", "Planks & bolts Rust"),
        ("Use <p> and Vec<T>", "Use <p> and Vec<T>"),
        ("a&section=1&copy=2", "a&section=1&copy=2"),
        (f"&#{'9' * 4_400};", f"&#{'9' * 4_400};"),
    ],
    ids=range(4),
)
def test_json_ld_loses_its_markup_and_none_of_its_text(value, text):
    assert extract(page(head=linked(description=value))).description == text


def test_the_language_needs_no_temporary_folder(monkeypatch):
    monkeypatch.delitem(sys.modules, "scrapy_maintext.text.detector", raising=False)  # So that its model loads again.
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    assert extract(page(lang="de")).language == "en"


def test_the_language_follows_the_text():
    assert extract(page(lang="de")).language == "en"
    assert extract('<html lang="de"><p>OK').language == "de"


@pytest.mark.parametrize(
    "script", ["{", "[[[" * 2_000, '{"@type": ["Article", 3], "author": {"@id": 1, "name": {}}, "headline": [[]]}']
)
def test_broken_json_ld_is_passed_over(script):
    article = extract(page(head=f'<script type="application/ld+json">{script}</script>'))
    assert (article.title, article.authors) == (TITLE, [])


def test_a_byline_that_is_named_for_its_count_of_comments_is_no_comment():
    byline = '<div class="meta meta-comments"><p>By Ann Lee</p><p><time>3 May 2021</time> | 33 replies</p></div>'
    article = extract(page(LONG_STORY, byline=byline), "https://example.com/pier")
    assert (article.authors, article.published, article.comments) == (["Ann Lee"], "2021-05-03", [])


@pytest.mark.parametrize("name", ["has-comments", "comments-open", "tag-comment", "category-discussion"])
def test_a_post_is_no_comment_for_a_name_that_tells_its_state(name):
    post = f'<div class="post {name}">{STORY}<p class="meta">By <a href="/author/ann">Ann Lee</a>, 3 May 2021</p></div>'
    article = extract(f"<title>{TITLE}</title><header><h1>{TITLE}</h1></header>{post}", "https://example.com/pier")
    assert (article.authors, article.published, article.comments) == (["Ann Lee"], "2021-05-03", [])


def test_a_list_of_the_latest_posts_dates_the_one_that_is_this_page():
    titles = {"Ferry fares to rise in the autumn": 9, TITLE: 3, "Lifeboat crew gets a new slipway": 1}
    latest = "".join(
        f'<li><h3><a href="/{day}">{title}</a></h3><div><time>{day} May 2021</time></div></li>'
        for title, day in titles.items()
    )
    assert extract(page().replace("</main>", f"<ul>{latest}</ul></main>"), "https://e.com/3").published == "2021-05-03"


@pytest.mark.parametrize(
    "line",
    [
        "Par Ida Voss le mardi 5 mars 2024",
        "<span>作者：Ida Voss</span> <span>发表于 2024-03-05</span>",
        "<span>March 5, 2024</span> · 3 min · Ida Voss",
    ],
)
def test_a_name_ends_where_the_next_field_starts(line):
    assert extract(page(byline=f'<div class="post-meta">{line}</div>'), URL).authors == ["Ida Voss"]


def test_a_tag_is_without_its_count():
    tags = '<p>Tags: <a href="/tags/ice">ice <span>3</span></a> <a href="/tags/pier">pier <span>(12)</span></a></p>'
    assert extract(page(byline=tags), URL).tags == ["ice", "pier"]


def test_a_stated_tag_is_no_category_wherever_it_is_filed():
    links = "".join(f'<a rel="tag" href="/categories/{name}/">{name}</a> ' for name in ("ice", "pier"))
    article = extract(
        page(head=meta("article:tag", "ice") + meta("article:tag", "pier"), byline=f"<p>{links}</p>"), URL
    )
    assert (article.tags, article.category) == (["ice", "pier"], None)


def test_the_link_home_is_no_headline_over_a_short_one():
    html = (
        f'<title>Coast Notes - Back</title><h1><a href="/">Coast Notes</a></h1><h2><a href="{URL}">Back</a></h2>{STORY}'
    )
    assert extract(html, URL).title == "Back"


@pytest.mark.parametrize(
    ("byline", "names", "moment"),
    [
        ("By Ida Voss <time>2 March 2026</time>", ["Ida Voss"], "2026-03-02T09:00:00+00:00"),
        (
            'By Ida Voss and Tom Reed <time datetime="2026-03-02T10:00:00+01:00">2 March 2026</time>',
            ["Ida Voss", "Tom Reed"],
            "2026-03-02T10:00:00+01:00",
        ),
    ],
)
def test_declarations_that_the_byline_bears_out_hide_nothing_that_it_adds(byline, names, moment):
    head = linked(author={"name": "Ida Voss"}, datePublished="2026-03-02T09:00:00Z")
    article = extract(page(head=head, byline=f'<p class="byline">{byline}</p>'), URL)
    full = best("authors", authors.author_claims(article.sources), shipped_weights()["authors"]).value
    assert (article.authors, article.published) == (full, moment)
    assert article.authors == names


@pytest.mark.parametrize(
    ("tab", "top", "heading", "title"),
    [
        ("Decks - The Pier Book", "<h1>The Pier Book</h1>", "<h1>Decks</h1>", "Decks"),
        ("Rotten planks - Pier talk", "<h1>Pier talk</h1><p>For those who fish</p>", "<h2>Rotten planks</h2>", None),
        ("Pier - Rotten planks again - Town Talk", "<h1>Pier</h1>", "<h2>Rotten planks again</h2>", None),
        ("Ida's notes", '<h1><a href="/">Ida\'s notes</a></h1>', "<h2>Rotten planks</h2>", "Rotten planks"),
        ("Rotten planks again - Sport - Town Talk", "", "<h1>Rotten planks again</h1><h2>Sport</h2>", None),
        ("Week 3 | Planks", "", "<h1>Week 3 | Planks</h1>", "Week 3 | Planks"),
        ("The deck_plan file", "", "<b>Notes</b>", "The deck_plan file"),
        ("Planks - Town Talk", "", "<h1>Planks <time>3 May 2021</time></h1>", "Planks"),
    ],
)
def test_the_title_is_the_pages_own_heading_and_all_of_it(tab, top, heading, title):
    html = f"<title>{tab}</title><div>{top}</div><div>{heading}{STORY}</div>"
    assert extract(html, URL).title == (title or heading[4:].partition("<")[0])


@pytest.mark.parametrize(
    ("byline", "head", "after", "day"),
    [
        ("03/04/2024", "", "", None),
        ("03/04/2024", "", "<p>Next walk: 25/04/2024</p>", "2024-04-03"),
        ("03/04/2024", "", "<p>Next walk: 04/25/2024</p>", "2024-03-04"),
        ("03/04/2024", "", "<p>The next walks are on 04/25/2024 and on 25/04/2024.</p>", None),
        ('<a href="/log?from=2024-03-04" title="03/04/2024 10:15 am">3 years</a> ago', "", "", "2024-03-04"),
        ("Fri Mar 30 12:01:02 CDT 2012", "", "", "2012-03-30"),
        ("http://example.org/2011-05-03/notes", "", "", None),
        ('<time datetime="2005-07-14T18:08">July 2005</time> <i class="date-updated" title="July 14, 2005 7:08PM">'
         "edited</i>", "", "", "2005-07-14"),
    ],
)  # fmt: skip
def test_a_date_is_read_with_what_the_rest_of_the_page_shows(byline, head, after, day):
    html = page(head=head, byline=f'<p class="byline">{byline}</p>').replace("<aside", f"<aside>{after}</aside><aside")
    published = extract(html, "https://example.com/pier").published
    assert (published and published[:10]) == day


def test_a_time_elements_stamp_settles_day_and_month():
    byline = '<p><time datetime="2018-11-01T09:00:00">01/11/2018</time></p>'
    assert extract(page(byline=byline, lang="en-US"), "https://example.com/pier").published == "2018-11-01T09:00:00"


@pytest.mark.parametrize("credit", ["© 2024. Skin by Dale Penrose", "Lighthouse theme by Dale Penrose"])
def test_a_themes_credit_is_no_byline(credit):
    assert extract(page().replace("</article>", f"</article><p>{credit}</p>"), URL).authors == []


def test_the_owner_of_a_personal_blog_is_its_author():
    head = meta("og:site_name", "Ida Marsh") + linked(author={"@type": "Person", "name": "Ida Marsh"})
    assert extract(page(head=head), URL).authors == ["Ida Marsh"]


@pytest.mark.parametrize("tags", [["Piers"], ["deck_plan", "CS:GO"]])
def test_linked_tags_count_however_few_and_odd(tags):
    links = " ".join(f'<a rel="tag" href="/tag/{at}x/">{tag}</a>' for at, tag in enumerate(tags))
    assert extract(page().replace("</article>", f'<p class="tags">{links}</p></article>'), URL).tags == tags


def test_the_default_fields_of_a_plain_article_need_no_search_for_entries(monkeypatch):
    monkeypatch.setattr("scrapy_maintext.structure.RunFinder", None)
    article = extract(page(LONG_STORY, head=linked(), byline="<p>By Ida Marsh, 3 May 2021</p>"), URL)
    assert (article.title, article.authors, article.published) == (TITLE, ["Ida Marsh"], "2021-05-03")


def test_a_dated_post_in_a_manuals_theme_is_an_article():
    manual = page(f"{STORY}<h2>Usage</h2><pre>pier.close()</pre>", head='<meta name="generator" content="mkdocs">')
    assert extract(manual, "https://example.org/docs/api/2023/03/04/pier/").kind == "article"


def test_a_table_whose_column_names_are_kept_is_kept_whole():
    rows = "".join(f"<tr><td>plank {at}<td>oak" for at in range(9))
    html = page(f"{STORY}<table><tr><th>Name of it<th>Wood of it{rows}</table>")
    assert extract(html, algorithm="samples.all_but_cells").text.count("\toak") == 9


def test_a_title_that_opens_with_the_sites_name_is_whole():
    title = "Coast News — a year in review"
    head = f'<meta property="og:title" content="{title}"><meta property="og:site_name" content="Coast News">'
    assert extract(page(head=head, title=title)).title == title


def test_a_class_is_called_by_its_heading_and_no_method_is_its_author():
    rows = '<tr><td>void<td><a class="memberNameLink" href="#t">timeout</a><td>Sets how long to wait for it.'
    body = f"<p>Menu</p><h2>Class Pier.Deck</h2>{STORY}<table><tr><th>Type<th>Method<th>Use{rows}</table>"
    article = extract(
        f"<title>Pier.Deck (Coast Works 1.2 API)</title>{body}<p>One.</p><p>Two.</p><p>Three.</p>", select="body"
    )
    assert (article.title.removeprefix("Class "), article.authors) == ("Pier.Deck", [])


def test_a_word_after_from_amid_a_manuals_text_is_no_author():
    html = page(f"{STORY}<p>From</p><p>try_into</p><p>It may fail.</p><p>So check it.</p>", lang="en")
    assert extract(html, select=".story").authors == []


@pytest.mark.parametrize("byline", ["Ida Marsh publicado", "Ida Marsh skrev", "Auteur Ida Marsh"])
def test_a_word_of_the_byline_is_no_part_of_the_name(byline):
    assert extract(f'<h1>Pier closes</h1><span class="author">{byline}</span>{STORY}', URL).authors == ["Ida Marsh"]


@pytest.mark.parametrize(
    ("field", "header", "part"),
    [
        ("title", "<h1>Topic: Old planks</h1>", "Old planks"),
        ("authors", '<h1>Old planks</h1><span class="author">Autor Ida</span>', ["Ida"]),
    ],
)
def test_a_value_without_its_label_is_a_candidate(field, header, part):
    assert part in [claim.value for claim in CLAIMS[field](extract(header + STORY, URL).sources)]


def test_two_claims_of_one_value_beat_a_slightly_stronger_one():
    claims = [Claim("Ida", "ida", {"weak"}), Claim("Tom", "tom", {"strong"}), Claim("Ida", "ida", {"weak"})]
    assert best("authors", claims, {"weak": 1, "strong": 1.5}).value == "Ida"


def test_a_doubtful_name_by_the_headline_gives_way_to_a_plain_byline_under_the_text(monkeypatch):
    text = "".join(f"<p>{paragraph}</p>" for number in range(6) for paragraph in story(number))
    byline = '<p class="byline author">Written by <a rel=author href="/author/ida">Ida Marsh</a></p>'
    html = f"<title>{TITLE}</title><article><h1>{TITLE}</h1><p>Posted by admin</p>{text}{byline}</article>"
    monkeypatch.setattr("scrapy_maintext.metadata.values._SURE", 0)  # So any name by the headline is doubtful.
    assert extract(html, URL).authors == ["Ida Marsh"]


def test_a_models_weights_add_to_the_shipped_ones():
    model, shipped = replace(load_model(None), fields={"authors": {"shown": 1, "near:pen": 2}}), shipped_weights()
    assert weights_of(model, "authors") == shipped["authors"] | {
        "shown": shipped["authors"]["shown"] + 1,
        "near:pen": 2,
    }
