"""What a user states of a site: entries with a path, where its fields stand, its order of dates and its kinds."""

import re
from ast import literal_eval

import pytest
from conftest import scrapy
from samples import POSTS, STORY, TEXT, THREAD, TITLE, URL, page

from scrapy_maintext import OptionError, extract
from scrapy_maintext.settings import SiteOptions, read_settings

ENTRIES = {
    "example.com": {"threshold": 0.1, "remove": ".promo"},
    "www.example.com": {"threshold": 0.2},
    "https://Example.com/forum/": {"min_length": 1},
    "example.com/forum/old": 0.3,
    "example.com/caf%C3%A9/": {"remove": None},
    "example.com/index.php?topic=": {"min_length": 2},
    "example.org/docs/": {"min_length": 3},
    "example.org/[old]/*/index.html": {"min_length": 4},
}


@pytest.mark.parametrize(
    ("address", "threshold", "min_length", "removes"),
    [
        ("example.com/news/forum/", 0.1, 0, True),
        ("example.com/forum/7?page=2", 0.1, 1, True),
        ("example.com/forum", 0.1, 1, True),
        ("example.com/forums", 0.1, 0, True),
        ("example.com/forum/old/7", 0.3, 0, True),
        ("m.example.com:8080/forum/7", 0.1, 1, True),
        ("www.example.com/forum/7", 0.2, 1, False),
        ("example.com/café/7", 0.1, 0, False),
        ("example.com/index.php?topic=7", 0.1, 2, True),
        ("example.com/index.php?board=7", 0.1, 0, True),
        ("example.org/docs/a", 0.9, 3, False),
        ("example.org/[old]/2008/09/index.html", 0.9, 4, False),
        ("example.org/[old]/2008/09/pier.html", 0.9, 0, False),
        ("example.org/", 0.9, 0, False),
    ],
)
def test_the_longest_path_adds_to_its_domains_entry(address, threshold, min_length, removes):
    domains = read_settings({"MAINTEXT_DOMAINS": ENTRIES, "MAINTEXT_THRESHOLD": 0.9}).domains
    options = domains.for_url(f"https://{address}")
    assert (options.threshold, options.min_length, bool(options.remove)) == (threshold, min_length, removes)
    assert SiteOptions(domains.default, domains.entries()).for_url(f"https://{address}") == options


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"/forum/": {}}, "not a domain"),
        ({"*.example.com": {}}, "not a domain"),
        ({"example.com/forum": {}, "example.com/forum/": {}}, "another entry"),
        ('{"example.com": {"authors_from": False}}', "JSON writes false"),
        ({"example.com/a/": {}, "http://example.com/a/": {}}, "another entry"),
        ({"example.com/a/": {"select": "p["}}, "bad selector"),
    ],
)
def test_a_bad_entry_is_named(entries, cause):
    with pytest.raises(OptionError, match=f"MAINTEXT_DOMAINS.*{cause}"):
        read_settings({"MAINTEXT_DOMAINS": entries})


@pytest.mark.parametrize(
    ("listing", "left"),
    [
        ('<div class="line">open(<a>gate</a>);</div><div class="ttc"><div>A gate</div></div><div class="line">  done();</div>', "open(gate);\n  done();"),
        ('<code><span class="ttc">$ </span>ls\n<span class="ttc">$ </span>  pwd</code>', "ls\n  pwd"),
        ('<code class="ttc">ls</code>', None),
    ],
)  # fmt: skip
def test_remove_works_within_a_listing_of_code(listing, left):
    article = extract(page(f"{STORY}<pre>{listing}</pre>"), URL, select=".story", remove=".ttc")
    assert article.text == (f"{TEXT}\n\n{left}" if left else TEXT)
    assert article.markdown == (f"{TEXT}\n\n```\n{left}\n```" if left else TEXT)
    assert "A gate" not in article.html


HEAD = """<meta name="x-writer" content="Petra Lindgrove"><meta name="keys" content="piers, sea walls">
    <script>var story = {made: 1744452000, by: "Olu Adeyemi"};</script>"""
EXTRAS = """<nav><a class="who" href="/me">Nils Ek</a> <time class="day" datetime="2024-02-03T10:00+01:00">then</time></nav>
    <div hidden><h2 class="short">A new <b>deck</b><a class="headerlink" href="#a">¶</a></h2></div>
    <p class="filed">Filed under: <a href="/t/1">Boats, old</a> <a href="/t/2">#Tides</a></p><p class="plain">Tags: #a #b, c</p>"""


def stated(line="", **options):
    html = page(head=HEAD, byline=f'<div class="meta">{line}</div>' * bool(line)) + EXTRAS
    return extract(html, "https://news.example.com/pier", **options)


@pytest.mark.parametrize(
    ("field", "selector", "value"),
    [
        ("title", ".short", "A new deck"),
        ("title", "title", f"{TITLE} | Coast News"),
        ("title", "substring-after(//h1, 'to get ')", "a new deck before the summer"),
        ("title", [".nothing", "h3"], "Most read"),
        ("title", "place: aside.sidebar > h3", "Most read"),
        ("title", ".nothing", TITLE),
        ("title", False, None),
        ("authors", "nav .who", ["Nils Ek"]),
        ("authors", ".who::text", ["Nils Ek"]),
        ("authors", "meta[name=x-writer]", ["Petra Lindgrove"]),
        ("authors", "meta[name=x-writer]::attr(content), .who", ["Petra Lindgrove", "Nils Ek"]),
        ("authors", """substring-before(substring-after(//script, 'by: "'), '"')""", ["Olu Adeyemi"]),
        ("published", ".day", "2024-02-03T10:00:00+01:00"),
        ("published", "//time/@datetime", "2024-02-03T10:00:00+01:00"),
        ("published", "nav", "2024-02-03T10:00:00+01:00"),
        ("published", "substring-before(substring-after(//script, 'made: '), ',')", "2025-04-12T10:00:00+00:00"),
        ("tags", ".filed", ["Boats, old", "Tides"]),
        ("tags", ".filed a", ["Boats, old", "Tides"]),
        ("tags", ".plain", ["a", "b", "c"]),
        ("tags", "meta[name=keys]", ["piers", "sea walls"]),
        ("tags", "false", []),
    ],
)
def test_a_value_may_stand_anywhere(field, selector, value):
    article = stated(**{f"{field}_from": selector})
    assert getattr(article, field) == value
    assert (article.text, article.confidence) == (stated().text, stated().confidence)


@pytest.mark.parametrize(
    ("line", "authors", "published"),
    [
        ("Posted by Ida Marsh on 12/04/2025", ["Ida Marsh"], "2025-04-12"),
        ("12/04/2025 | Ida Marsh", ["Ida Marsh"], "2025-04-12"),
        ("Ida Marsh 12.04.25 14:30", ["Ida Marsh"], "2025-04-12"),
        ("Published 12 April 2025 by <a>Ida Marsh</a> and <a>Jo Tan</a> in <a>News</a>", ["Ida Marsh", "Jo Tan"], "2025-04-12"),
        ("Updated 3 May 2025. Published 12 April 2025, by Ida Marsh", ["Ida Marsh"], "2025-04-12"),
        ("<p>By</p><p>Ida Marsh</p><p>12 April 2025</p>", ["Ida Marsh"], "2025-04-12"),
        ("Veröffentlicht am 12.04.2025 von Ida Marsh", ["Ida Marsh"], "2025-04-12"),
        ("Ida von Marsh, 2025-04-12", ["Ida von Marsh"], "2025-04-12"),
        ("作者：孙雨桐 2025年4月12日", ["孙雨桐"], "2025-04-12"),
        ("By Ida Marsh for the paper" + ", and so on" * 12 + ", 12 April 2025", ["Ida Marsh"], "2025-04-12"),
    ],
)  # fmt: skip
def test_one_line_serves_for_the_authors_and_the_date(line, authors, published):
    article = stated(line, authors_from=".meta", published_from=".meta", date_order="dmy")
    assert (article.authors, article.published) == (authors, published)
    assert article.choice_of("published").is_stated


@pytest.mark.parametrize(
    ("shown", "order", "day"),
    [
        ("12/04/2025", None, None),
        ("12/04/2025", "DMY", "2025-04-12"),
        ("12/04/2025", "MDY", "2025-12-04"),
        ("12.04.2025", "MDY", "2025-12-04"),
        ("04.25.2025", "MDY", "2025-04-25"),
        ("25/04/2025", "MDY", "2025-04-25"),
        ("12-04-25", "YMD", "2012-04-25"),
        ("12-04-25", "DMY", "2025-04-12"),
        ("2025-04-12", "DMY", "2025-04-12"),
    ],
)
def test_the_order_of_a_date_in_numbers(shown, order, day):
    assert extract(page(byline=f"<p>Posted on {shown}</p>"), date_order=order).published == day
    assert extract(page(head=f'<meta name="pubdate" content="{shown}">'), date_order=order).published == day


def test_false_says_that_a_site_has_none_whatever_it_declares():
    html = page(
        head='<meta name="author" content="Joomla Templates">', byline='<p class="byline">By Joomla Templates</p>'
    )
    assert extract(html).authors == ["Joomla Templates"]
    assert extract(html, settings={"MAINTEXT_AUTHORS_FROM": "False"}).authors == []


def test_a_selector_that_also_matches_in_the_comments_gives_the_articles_own():
    comments = "".join(
        f'<li class="comment"><b class="name">{name}</b> <time>{day}</time><p>{text}</p></li>'
        for name, day, text in POSTS
    )
    html = page(byline='<p><b class="name">Ida Voss</b></p>').replace(
        "</main>", f'</main><ol id="comments">{comments}</ol>'
    )
    article = extract(html, URL, authors_from=".name")
    assert article.authors == ["Ida Voss"]
    assert [comment["author"] for comment in article.comments] == [name for name, _, _ in POSTS]


def odd_thread(header):
    html = THREAD
    for number, (name, _, _) in enumerate(POSTS):
        link = f'<a class="username" href="/members/{name}">{name}</a>'
        html = html.replace(link, link + header.format(name=f"{name}, Jr & co", day=f"0{number + 1}/02/2020"))
    return html.replace("<h1>", '<p class="real">Guest</p><h1>')


@pytest.mark.parametrize(
    ("header", "authors_from", "published_from"),
    [
        ('<div class="real">{name}</div><div class="on">{day}</div>', ".thread .real", ".on"),
        ('<i data-name="{name}" data-on="{day}"></i>', "i::attr(data-name)", "//i/@data-on"),
        ('<div class="real">[{name}] {day}</div>', "substring-before(substring-after(//div[@class='real'], '['), ']')", "place: div.profile > div.real"),
    ],
)  # fmt: skip
def test_on_a_thread_each_post_has_its_own(header, authors_from, published_from):
    options = {"authors_from": authors_from, "published_from": published_from, "date_order": "DMY"}
    article = extract(odd_thread(header), URL, **options)
    wanted = [(f"{name}, Jr & co", f"2020-02-0{number + 1}") for number, (name, _, _) in enumerate(POSTS)]
    assert [(post["author"], post["published"]) for post in article.posts] == wanted
    assert (article.authors, article.published) == ([wanted[0][0]], wanted[0][1])
    assert [post["author"] for post in extract(THREAD, URL, authors_from=False).posts] == [None] * 3
    assert [post["author"] for post in extract(THREAD, URL, **options).posts] == [name for name, _, _ in POSTS]


def test_a_page_is_of_the_kind_that_it_is_treated_as():
    lone = THREAD[: THREAD.index('<div class="post">', THREAD.index("oldsalt"))]
    assert [post["text"] for post in extract(lone, URL, treat_as="Forum").posts] == [POSTS[0][2]]
    as_article = extract(THREAD, URL, treat_as="article")
    assert (as_article.kind, as_article.posts) == ("article", [])
    assert extract("# Notes\n\nSome words.", treat_as="documentation").kind == "documentation"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"title_from": "count(//h1)"}, "must select elements, attributes or text"),
        ({"title_from": "nonsense(//h1)"}, "bad selector"),
        ({"authors_from": True}, "or False"),
        ({"published_from": "place: p[x]"}, "bad place"),
        ({"tags_from": "line: Tags"}, "bad selector"),
        ({"select": "string(//h1)"}, "must select elements"),
        ({"date_order": "DM"}, "one of DMY, MDY, YMD"),
        ({"treat_as": "blog"}, "one of article"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(OptionError, match=cause):
        extract(page(), **options)


def explained(tmp_path, html, *arguments):
    (tmp_path / "a.html").write_text(html, "utf-8")
    return scrapy("maintext", "explain", "a.html", *arguments, cwd=tmp_path)


def test_explain_gives_each_candidate_with_a_selector_that_is_ready_to_paste(tmp_path):
    head = """<meta name="author" content="Joomla Templates"><script type="application/ld+json">{"@type": "Article",
        "headline": "A new deck", "author": {"@type": "Person", "name": "Olu Adeyemi"}}</script>"""
    html = page(head=head, byline='<p class="byline">By <a rel="author" href="/ida">Ida Voss</a> on 12/04/2025</p>')
    said = explained(tmp_path, html, "--tags-from", ".none").stdout
    shown = re.findall(r"(?m)^[* ] +-?\d+\.\d  (.*)  \((.*)\)\n +(\"(\w+)_from\": .*)", said)
    assert {(value, source) for value, source, _, _ in shown} >= {
        ('"A new deck"', "JSON-LD"),
        ('["Olu Adeyemi"]', "JSON-LD"),
        ('["Joomla Templates"]', "<meta>"),
        ('["Ida Voss"]', "byline, link"),
    }
    for value, _, option, field in shown:
        assert getattr(extract(html, **literal_eval(f"{{{option}}}")), field) == literal_eval(value)
    assert '"12/04/2025" has two readings' in said
    assert '"tags_from" gives no value' in said
    assert "(authors_from)" in explained(tmp_path, html, "--authors-from", "False").stdout


@pytest.mark.parametrize(
    ("field", "value"),
    [("title", "new deck before"), ("authors", "Ida Voss, Jo Tan"), ("published", "2025-12-04"), ("tags", "Oak, Ash")],
)
def test_explain_finds_the_selector_of_a_value_that_is_no_candidate(tmp_path, field, value):
    html = page() + """<dl><dt>It's "by"<dd><i>Ida Voss</i> <i>Jo Tan</i><dt>On<dd>12/04/2025<dd>Oak, Ash</dl>"""
    first = explained(tmp_path, html, "--find", f"{field}={value}").stdout.splitlines()[0]
    found = getattr(extract(html, **literal_eval(f"{{{first}}}")), field)
    assert found == (value.split(", ") if field in ("authors", "tags") else value)
    missing = explained(tmp_path, html, "--find", f"{field}=1999-01-01")
    assert (missing.returncode, "no selector gives" in missing.stderr) == (1, True)


@pytest.mark.parametrize(
    ("markup", "authors"),
    [
        ("<p class=z>Posted by Ross at 08:23 AM | Comments (29)</p>", ["Ross"]),
        ("<p class=z lang=pt>Enviado por maira em ter, 05/06/2012 - 15:15</p>", ["maira"]),
        ("<p class=z>Autor: cendi7 Fecha: 19/05/2011</p>", ["cendi7"]),
        ("<p class=z>Inviato da mario il Mar, 05/06/2012 - 15:15</p>", ["mario"]),
        ("<p class=z>Publié par Jean d’Arc dans Actualités</p>", ["Jean d’Arc"]),
        ("<p class=z>Ayşe Yılmaz tarafından 03.05.2020 tarihinde yazıldı</p>", ["Ayşe Yılmaz"]),
        ("<p class=z>投稿者：山田太郎</p>", ["山田太郎"]),
        ("<p class=z>作者：张三 来源：新华社</p>", ["张三"]),
        ("<ul class=z><li>By Ida Marsh</li><li>Jo Tan</li></ul>", ["Ida Marsh", "Jo Tan"]),
        ("<a class=z>Marsh, Ida</a> <a class=z>Man in Black</a> <a class=z>Q</a>", ["Marsh, Ida", "Man in Black", "Q"]),
    ],
)
def test_a_byline_gives_its_names_and_none_of_its_other_words(markup, authors):
    assert stated(markup, authors_from=".z").authors == authors


@pytest.mark.parametrize("last", [False, "false"])
def test_false_after_a_selector_leaves_nothing_to_guess(last):
    html = page(STORY, '<meta name="author" content="Joomla Templates">', byline="<p class=z>Ida Marsh</p>")
    assert extract(html, authors_from=[".z", last]).authors == ["Ida Marsh"]
    assert (extract(html, authors_from=[".y", last]).authors, bool(extract(html, authors_from=".y").authors)) == (
        [],
        True,
    )
    posts = extract(THREAD, authors_from=["a[href$=marram]", last]).posts
    assert [post["author"] for post in posts] == [None, "marram", None]


def test_select_keeps_no_cell_that_it_does_not_name():
    rows = "".join(f"<tr><td class=z>Pier {n}</td><td class=z>{n} m</td><td>Edit</td></tr>" for n in range(4))
    assert (
        "Edit"
        not in extract(page(f"<table><tr><th>Name</th><th>Length</th><th>Do</th></tr>{rows}</table>"), select=".z").text
    )


def test_explain_finds_what_holds_for_each_post_and_lists_them(tmp_path):
    html = THREAD.replace("<time ", '<time class="first" ', 1)
    assert '"published_from": "time.first"' not in explained(tmp_path, html, "--find", "published=2026-03-01").stdout
    assert 'posts: 3\n  "oldsalt"  "2026-03-01"  "The planks' in explained(tmp_path, html).stdout


def test_explain_cuts_where_each_page_is_alike(tmp_path):
    html = page(STORY, byline="<p class=z>Destination: at around 18/12/2013</p>")
    assert explained(tmp_path, html, "--find", "title=at").stdout.startswith(
        """"title_from": "substring-before(substring-after(normalize-space(//p[has-class('z')]), 'Destination: '), ' around ')\""""
    )


def test_the_extract_command_says_which_option_found_nothing(tmp_path):
    (tmp_path / "page.html").write_text(page(STORY))
    said = scrapy("maintext", "extract", "page.html", "--select", ".nope", cwd=tmp_path).stderr
    assert said == '"select" found nothing on 1 page.\n'


def test_a_stated_date_with_two_readings_is_none():
    assert extract(page(byline='<p class="on">12/04/2025</p>'), published_from=".on").published is None


def test_a_selector_that_matches_only_among_the_comments_still_counts():
    replies = "".join(f'<li class="comment"><b class="who">{name}</b><p>{text}</p></li>' for name, _, text in POSTS)
    html = page().replace("</body>", "") + f'<div id="comments"><h2>Comments</h2><ol>{replies}</ol></div>'
    assert extract(html, authors_from=".who").authors[:2] == ["oldsalt", "marram"]
