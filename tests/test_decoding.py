import gzip
import random
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings
from spiders import ADDON, PIPELINE

from scrapy_maintext import DecodingMiddleware, extract
from scrapy_maintext.decoding import decode

RUSSIAN = "Зимой паром на остров будет ходить каждые два часа, а цена билета не изменится."
JAPANESE = "港の広場で日曜日に朝市が開かれ、夜明け前から多くの人が列を作りました。"
GERMAN = "Über die Brücke fährt täglich ein großer Bus – für 2 €."
POLISH = "Łódź rybacka wróciła późnym wieczorem, a załoga była zmęczona."


def html(text, charset=None):
    return f'<html lang="x"><head>{f"<meta charset={charset}>" * bool(charset)}</head><body><p>{text}</p></body></html>'


def twice(text):
    return text.encode().decode("latin-1")


CASES = {
    "header says latin-1 of utf-8": ("text/html; charset=iso-8859-1", html(GERMAN).encode(), GERMAN),
    "header says utf-8 of cp1251": ("text/html; charset=utf-8", html(RUSSIAN).encode("cp1251"), RUSSIAN),
    "header says latin-1, meta is right": (
        "text/html; charset=latin-1",
        html(POLISH, "iso-8859-2").encode("iso-8859-2"),
        POLISH,
    ),
    "header is right, meta is stale": ("text/html; charset=cp1251", html(RUSSIAN, "utf-8").encode("cp1251"), RUSSIAN),
    "another script's label": ("text/html; charset=windows-1250", html(RUSSIAN * 5).encode("koi8-r"), RUSSIAN),
    "no label": ("text/html", html(JAPANESE).encode("euc-jp"), JAPANESE),
    "no content type": (None, html(RUSSIAN).encode("cp1251"), RUSSIAN),
    "served as plain text": ("text/plain", html(GERMAN).encode(), GERMAN),
    "served as json": ("application/json", html(GERMAN).encode("cp1252"), GERMAN),
    "odd header": ("text/html; windows-1251", html("Да").encode("cp1251"), "Да"),
    "subset label": ("text/html; charset=gb2312", html("镕铸䶮").encode("gb18030"), "镕铸䶮"),
    "meta says utf-16": ("text/html", html(GERMAN, "utf-16").encode(), GERMAN),
    "header says utf-16 of ascii": ("text/html; charset=utf-16", html("Plain").encode(), "Plain"),
    "utf-16 with no mark": (None, html(JAPANESE).encode("utf-16-le"), JAPANESE),
    "utf-32": ("text/html", html(GERMAN).encode("utf-32"), GERMAN),
    "false byte order mark": ("text/html", b"\xef\xbb\xbf" + html(RUSSIAN).encode("cp1251"), RUSSIAN),
    "label that browsers refuse": ("text/html; charset=hz-gb-2312", html("港口新闻").encode("hz"), "港口新闻"),
    "escapes with no label": ("text/html", html(JAPANESE).encode("iso2022_jp"), JAPANESE),
    "dos code page": ("text/html; charset=cp850", html("Über die Brücke").encode("cp850"), "Über die Brücke"),
    "stray bytes": ("text/html", html(RUSSIAN + " @").encode().replace(b"@", b"caf\xe9"), RUSSIAN + " café"),
    "cut in a character": (
        "text/html",
        html(JAPANESE).encode().partition("。".encode())[0] + b"\xe3\x80",
        JAPANESE[:-1],
    ),
    "corrupt byte": (
        "text/html",
        html(JAPANESE + " @ " + JAPANESE).encode("shift_jis").replace(b" @ ", b" \xff "),
        JAPANESE,
    ),
    "encoded twice": ("text/html; charset=utf-8", html(twice(RUSSIAN)).encode(), RUSSIAN),
    "partly encoded twice": ("text/html", html(f"{twice(GERMAN)}</p><p>Café").encode(), f"{GERMAN}</p><p>Café"),
    "cp1252 that is valid utf-8": (
        "text/html; charset=cp1252",
        html("Viel Spaß… im CAFÉ®").encode("cp1252"),
        "Viel Spaß… im CAFÉ®",
    ),
    "utf-8 that looks encoded twice": (
        "text/html",
        html("Spaß… und Gruß» im CAFÉ®").encode(),
        "Spaß… und Gruß» im CAFÉ®",
    ),
    "mojibake as an example": ("text/html", html("é turns into Ã© if misread").encode(), "é turns into Ã© if misread"),
    "punctuation alone": (
        "text/html; charset=cp1252",
        html("\xa0«\xa0»\xa0© ®\xa0«\xa0\xa0£").encode("cp1252"),
        "«\xa0»\xa0© ®",
    ),
    "a codec that is not for pages": ("text/html; charset=unicode_escape", html(r"C:\new").encode(), r"C:\new"),
    "a codec without ascii": ("text/html; charset=cp037", html("Plain").encode(), "Plain"),
    "pounds": ("text/html", html("It costs £5 or £12").encode("cp1252"), "It costs £5 or £12"),
}


def through_middleware(response):
    return DecodingMiddleware(SimpleNamespace(settings=Settings(), stats=Mock())).process_response(
        Request(response.url), response
    )


def response_of(body, content_type, url="http://example.com/page"):
    headers = {"Content-Type": content_type} if content_type else {}
    return responsetypes.from_args(body=body, url=url, headers=HtmlResponse(url, headers=headers).headers)(
        url, headers=headers, body=body
    )


def test_every_spider_sees_the_right_text(site, crawl):
    urls = [site.add(f"/{number}", body, content_type) for number, (content_type, body, _) in enumerate(CASES.values())]
    done = crawl("as_seen", urls, **ADDON)
    seen = done.by("path")
    assert [name for number, name in enumerate(CASES) if CASES[name][2] not in seen[str(number)]["seen"]] == []
    assert "maintext/decoding/failed" not in done.stats


def test_relabelling_keeps_the_bytes_and_the_encoding_of_queries(site, crawl):
    body = html(f'{RUSSIAN} <a href="/find?q=мир">мир</a>').encode("cp1251")
    url = site.add("/zipped", gzip.compress(body), "text/html; charset=utf-8", Content_Encoding="gzip")
    [item] = crawl("as_seen", [url], **ADDON).items
    assert (item["body"], item["links"]) == (body, [f"{site.url}/find?q=%EC%E8%F0"])


@pytest.mark.parametrize("callback", ["with_html", "with_body"])
def test_the_pipeline_alone_decodes_its_pages_too(site, crawl, callback):
    urls = [
        site.add("/false", html(RUSSIAN).encode("cp1251"), "text/html; charset=utf-8"),
        site.add("/true", html("Да").encode("koi8-r"), "text/html; charset=koi8-r"),
    ]
    assert {item["text"] for item in crawl(callback, urls, MAINTEXT_SELECT="p", **PIPELINE).items} == {RUSSIAN, "Да"}


def test_a_domain_can_force_its_encoding(site, crawl):
    url = site.add("/forced", html("Да").encode("koi8-r"), "text/html; charset=cp1251")
    [item] = crawl("as_seen", [url], MAINTEXT_DOMAINS={"127.0.0.1": {"encoding": "koi8-r"}}, **ADDON).items
    assert "Да" in item["seen"]


@pytest.mark.parametrize(
    "response",
    [
        response_of(html(GERMAN).encode(), "text/html; charset=utf-8"),
        response_of(html(RUSSIAN * 9, "windows-1251").encode("cp1251"), "text/html"),
        response_of(html("Plain").encode(), "text/html"),
        response_of(html(JAPANESE).encode("shift_jis"), "text/html; charset=shift_jis"),
        HtmlResponse("http://example.com/", body=html(RUSSIAN, "cp1251"), encoding="utf-8"),
        response_of(b"%PDF-1.4 \xe9", "text/html; charset=utf-8"),
        response_of(random.Random(1).randbytes(5_000), "text/html"),
        response_of('{"a": "é"}'.encode("cp1252"), "text/html; charset=utf-8"),
        response_of(b"<?xml version='1.0'?><urlset>\xe9</urlset>", "text/html; charset=utf-8"),
        response_of(b"# caf\xe9\nUser-agent: *", "text/html; charset=utf-8", "http://example.com/robots.txt"),
        response_of(b"", "text/html"),
    ],
)
def test_healthy_pages_and_other_content_are_the_same_object(response):
    assert through_middleware(response) is response


def test_extract_decodes_bytes_alike():
    assert extract(html(RUSSIAN, "utf-8").encode("cp1251"), select="p").text == RUSSIAN


@given(
    st.binary(max_size=200),
    st.sampled_from([None, "utf-8", "gbk", "utf-16", "hz", "idna", "zip", "unicode_escape", "latin-1"]),
)
def test_any_bytes_give_valid_utf8(data, charset):
    assert decode(html("@", charset).encode().replace(b"@", data)).startswith("<html")


@given(st.text(st.characters(codec="utf-8", min_codepoint=0x100), max_size=60))
def test_sound_utf8_is_never_changed(text):
    body = html(text, "utf-8").encode()
    assert decode(body) == body.decode()


def test_double_encoded_text_in_highlighted_code_is_left_alone():
    listing = '<pre><span class="s">"cafÃ©"</span> <span>"naÃ¯ve"</span></pre>'
    assert decode(f"<p>DÃ©jÃ\xa0 vu, cafÃ©</p>{listing}".encode()) == f"<p>Déjà vu, café</p>{listing}"
