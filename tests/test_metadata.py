import json

import pytest
from samples import STORY, TITLE, URL, page

from scrapy_maintext import extract
from scrapy_maintext.metadata.names import names_in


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
        ("Martin King, Jr.", ["Martin King Jr."]),
        ("Von Jördis von Alm und Bo Chen", ["Jördis von Alm", "Bo Chen"]),
        ("作者：王海、李江", ["王海", "李江"]),
        ("https://social.example/annlee", []),
        ("admin", []),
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
        ("<p>Photo by Cy Dunn</p>", []),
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
    ],
)
def test_published(parts, published):
    assert extract(page(**parts), "https://example.com/pier").published == published


def test_the_language_follows_the_text():
    assert extract(page(lang="de")).language == "en"
    assert extract('<html lang="de"><p>OK').language == "de"


@pytest.mark.parametrize(
    "script", ["{", "[[[" * 2_000, '{"@type": ["Article", 3], "author": {"@id": 1, "name": {}}, "headline": [[]]}']
)
def test_broken_json_ld_is_passed_over(script):
    article = extract(page(head=f'<script type="application/ld+json">{script}</script>'))
    assert (article.title, article.authors) == (TITLE, [])
