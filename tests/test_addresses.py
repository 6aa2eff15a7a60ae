"""The normal form of an address, a crawl's folder, its frontier, and the lists that it reads."""

import gzip
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import Response

from scrapy_maintext.history import addresses
from scrapy_maintext.history.addresses import key_of
from scrapy_maintext.sites.spider.frontier import Frontier, Lead, Scope
from scrapy_maintext.sites.spider.lists import list_in

SITE = "https://coast.example"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://WWW.Coast.example:80", f"{SITE}/"),
        ("https://me:secret@coast.example/a", f"{SITE}/a"),
        ("https://bücher.example/", "https://xn--bcher-kva.example/"),
        (f"{SITE}/文档/a b_(c)", f"{SITE}/%e6%96%87%E6%A1%A3/a%20b_%28c%29"),
        (f"{SITE}/a/../b/./c", f"{SITE}/b/c"),
        (f"{SITE}/a?utm_source=x&b=2&a=1&", f"{SITE}/a?a=1&b=2"),
        (f"{SITE}/a;jsessionid=AB?sid={'f' * 32}", f"{SITE}/a"),
    ],
)
def test_one_address(one, other):
    assert key_of(one) == key_of(other)


def test_different_addresses():
    paths = "/a /a/ /A //a /a%2Fb /a/b /a?sid=101 /a?sid=102 /a?s=word /a?ref=main /a?q=c++ /a?q=c%2B%2B /a?x=1&x=2 /a?x=2&x=1 :81/a"
    assert len({key_of(SITE + each) for each in paths.split()}) == len(paths.split())


@given(st.lists(st.sampled_from([*"/.?&#%[]:@ é\ud800", "http://", "%2", "..", "a"])).map("".join))
def test_any_string_has_a_key_that_can_be_stored(url):
    assert key_of(url).isascii()


@pytest.mark.parametrize(
    ("asked", "final", "links", "folder"),
    [
        ("/docs/", "/docs/", [], "/docs/"),
        ("/docs/intro", "/docs/intro", ["/docs/intro/", "/docs/intro/plan.png"], "/docs/"),
        ("/docs/intro.html", "/docs/intro.html", ["/docs/intro.html/typo"], "/docs/"),
        ("/blog", "/blog", ["/blog/first"], "/blog/"),
        ("/blog", "/blog", ["/blogger"], "/"),
        ("/docs", "/docs/start/intro", [], "/docs/"),
        ("/docs/", "/manual/2/", [], "/manual/2/"),
    ],
)
def test_the_folder(asked, final, links, folder):
    assert Scope.around(SITE + asked, SITE + final, [SITE + each for each in links]) == Scope("coast.example", folder)


def far_lead(path, distance=5):
    return Lead(SITE, SITE, Scope("coast.example", "/"), distance=distance).onward(SITE + path, SITE, is_allowed=True)


def test_what_is_near_and_what_breeds_nothing_is_not_given_up():
    frontier = Frontier()
    for breeds in False, True:
        for _ in range(100):
            frontier.note_barren(far_lead("/shop/a"), breeds)
        assert frontier.is_spent(far_lead("/shop/b")) == breeds
    assert not frontier.is_spent(far_lead("/shop/b", distance=1))
    assert not frontier.is_spent(far_lead("/blog/b"))
    frontier.note_fruit(far_lead("/shop/a").onward(f"{SITE}/blog/b", SITE, is_allowed=True))
    assert not frontier.is_spent(far_lead("/shop/b"))


def test_a_trap_of_ever_new_families_ends_but_spares_one_that_has_led_to_articles():
    frontier = Frontier()
    frontier.note_fruit(far_lead("/blog/a"))
    for at in range(1_000):
        lead = far_lead(f"/{'x' * (at + 1)}/a")
        assert not frontier.is_spent(lead)
        frontier.note_barren(lead, breeds=True)
    assert [frontier.is_spent(far_lead(path)) for path in ("/new/a", "/blog/b")] == [True, False]


LINK = f"{SITE}/a?x=1&y=2"
ESCAPED = LINK.replace("&", "&amp;")
SPACES = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:x="urn:other"'
LISTS = [
    f'<?xml version="1.0"?><urlset {SPACES}><url><x:link href="/de"/><x:image><x:loc>/i</x:loc></x:image><loc>\n{ESCAPED}\n</loc></url></urlset>',
    f"\ufeff\r\n<?xml version='1.0'?>\r\n<!-- Made today --><urlset><url><loc>{LINK}</loc></url><url/></urlset>",
    f"<urlset><url><loc><![CDATA[{LINK}]]></loc></url><url><loc>javascript:x</loc></url></urlset>",
    f"\ufeff\r\n{LINK}  \r\n\r\n",
    f"# Made today\r{LINK}\r\r",
    f"<!DOCTYPE rss><rss><channel><title>Caf&eacute;</title><link>/</link><item><link>{ESCAPED}</link></item></channel></rss>",
    f"<rss><channel><item><link>{LINK}</link></item></channel></rss>",
    f'<rss><channel><item><guid>{ESCAPED}</guid></item><item><guid isPermaLink="false">7</guid></item></channel></rss>',
    '<feed xmlns="http://www.w3.org/2005/Atom"><entry xml:base="/"><link rel="edit" href="e"/><link href="a?x=1&amp;y=2"/></entry></feed>',
]  # fmt: skip


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("content", LISTS)
def test_lists(content, pack):
    assert [each.url for each in list_in(Response(f"{SITE}/lists/one", body=pack(content.encode()))).entries] == [LINK]


@pytest.mark.parametrize(
    ("rest", "fault"),
    [
        ("</urlset>\n<!-- Cached -->", None),
        ("<url><loc>https://coast.exa", "it is cut off"),
        ("<url><LOC>/b</LOC></url></urlset>", "some of its entries have no <loc>"),
    ],
)
def test_a_damaged_sitemap_gives_what_it_has_and_says_so(rest, fault):
    listed = list_in(Response(SITE, body=f"<urlset><url><loc>{LINK}</loc></url>{rest}".encode()))
    assert ([each.url for each in listed.entries], listed.fault) == ([LINK], fault)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
@pytest.mark.parametrize("content", [f"\ufeff{LINK}\r\n", f"\ufeff<urlset><url><loc>{ESCAPED}</loc></url></urlset>"])
def test_a_list_in_utf_16_is_refused(content, encoding):
    body = content.removeprefix("\ufeff" * (encoding == "utf-16")).encode(encoding)
    assert list_in(Response(SITE, body=body)) == ([], "a sitemap must be in UTF-8")


@pytest.mark.parametrize(
    ("body", "cause"),
    [(gzip.compress(bytes(65 * 2**20), 1), "unpacks to over"), (gzip.compress(LISTS[0].encode())[:-30], "cut off")],
    ids=["bomb", "cut"],
)
def test_a_list_that_cannot_be_read_says_why(body, cause):
    assert cause in list_in(Response(SITE, body=body)).fault


def test_a_text_sitemap_says_that_it_has_other_lines():
    listed = list_in(Response(SITE, body=f"{LINK}\n/b\n{SITE}/c\t2026-03-01".encode()))
    assert ([each.url for each in listed.entries], "no whole address" in listed.fault) == ([LINK], True)


def test_the_quick_way_to_a_key_gives_what_the_thorough_one_does(monkeypatch):
    chance = random.Random(0)
    hosts = "a.example", "www.a.example", "www.www.b", "A.example", "a.example.", "a:80", "a:443", "a:8080", "a:99999"
    steps = "", "a", "B.html", ".", "..", ".x", "a;jsessionid=1", "%41", "é", "a=b", "?utm_a=1", "?b&a", "#c", "@d:e"
    urls = [f"https://{chance.choice(hosts)}/{'/'.join(chance.choices(steps, k=size % 4))}" for size in range(3000)]
    quick = [(key_of(url), addresses.site_in(url)) for url in urls]
    monkeypatch.setattr(addresses, "_PLAIN", re.compile("(?!)"))
    thorough = map(key_of.__wrapped__, urls)
    assert quick == [(key, key.partition("/")[0]) for key in thorough]
