"""What people have already crawled, through the extract command."""

import gzip
import io
import json
import quopri
import sys
import zipfile
import zlib
from datetime import datetime

import brotli
import pytest
from conftest import scrapy
from samples import LISTING, STORY, TEXT, TITLE, URL, page
from spiders import ADDON
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from scrapy_maintext import MainTextError
from scrapy_maintext.commands.sources.archives import warc_pages
from scrapy_maintext.commands.sources.source import Source
from scrapy_maintext.labels.records import unpacked

if sys.version_info < (3, 14):
    from backports import zstd
else:
    from compression import zstd

ROW = {"id": 7, "url": URL, "html": page()}
LINE = json.dumps(ROW).encode() + b"\n"
MHTML = (
    (
        f'From: <Saved>\r\nSnapshot-Content-Location: {URL}\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"'
        "\r\n\r\n--b\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    ).encode()
    + quopri.encodestring(page().encode())
    + b"\r\n--b--\r\n"
)


@pytest.fixture
def extracted(tmp_path):
    def run(*arguments):
        done = scrapy("maintext", "extract", "-f", "jsonl", *arguments, cwd=tmp_path)
        assert "Traceback" not in done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr

    return run


@pytest.mark.parametrize(("name", "jobs"), [("crawl.warc", 1), ("crawl.warc.gz", 2)])
def test_a_warc_gives_its_pages_with_their_urls_and_encodings(extracted, tmp_path, name, jobs):
    responses = [
        ("200 OK", "text/html; charset=iso-8859-15", page(STORY.replace("money", "€90")).encode("iso-8859-15")),
        ("200 OK", "image/png", b"\x89PNG"),
        ("404 Not Found", "text/html", page().encode()),
    ]
    with (tmp_path / name).open("wb") as file:
        writer = WARCWriter(file, gzip=name.endswith(".gz"))
        for status, content_type, body in responses:
            headers = StatusAndHeaders(status, [("Content-Type", content_type)], "HTTP/1.1")
            writer.write_record(
                writer.create_warc_record(URL, "response", io.BytesIO(body), len(body), http_headers=headers)
            )
    records, log = extracted(name, "-j", jobs)
    assert [(each["url"], each["text"]) for each in records] == [(URL, TEXT.replace("money", "€90"))]
    assert "Skipped records that are no page: 2." in log
    assert datetime.fromisoformat(records[0]["fetched"]).year >= 2026


@pytest.mark.parametrize("is_packed", [False, True])
def test_scrapys_own_cache(extracted, crawl, site, tmp_path, is_packed):
    url = site.add("/pier", gzip.compress(page().encode()), Content_Encoding="gzip")
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path / "cache"), "HTTPCACHE_GZIP": is_packed}
    crawl("url_only", [url], **ADDON, **cache)
    [row], _ = extracted("cache")
    assert (row["url"], row["text"], datetime.fromisoformat(row["fetched"]).year >= 2026) == (url, TEXT, True)


def test_feeds_keep_their_columns_and_saved_pages_their_address(extracted, tmp_path):
    files = {"a.json": b"[\n%b]" % LINE, "b.jsonl": LINE, "c.mhtml": MHTML, "d.html.gz": gzip.compress(page().encode())}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    found = [(each.get("id"), each["url"], each["text"]) for each in extracted(*files)[0]]
    assert found == [(7, URL, TEXT), (7, URL, TEXT), (None, URL, TEXT), (None, None, TEXT)]


def test_damage_costs_only_the_damaged_part(extracted, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(LINE + b'{"html": "\xff"}\n' + LINE)
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(LINE) + gzip.compress(LINE)[:60])
    (tmp_path / "c.jsonl").touch()
    records, log = extracted("a.jsonl", "b.jsonl.gz", "c.jsonl")
    assert "c.jsonl: it is empty" in log
    assert [each["source"] for each in records] == ["a.jsonl, line 1", "a.jsonl, line 3", "b.jsonl.gz, line 1"]
    assert ["a.jsonl, line 2" in log, "b.jsonl.gz" in log] == [True, True]


def test_earlier_output_and_logs_are_not_lost(site, tmp_path):
    for name in "out.json", "crawl.log":
        (tmp_path / name).write_text("earlier")
    assert scrapy("maintext", "extract", "typo.html", "-o", "out.json", cwd=tmp_path).returncode == 1
    assert (tmp_path / "out.json").read_text() == "earlier"
    (tmp_path / "project.py").write_text('LOG_FILE = "crawl.log"\nLOG_FILE_APPEND = False')
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = project")
    scrapy("maintext", "extract", site.url, "-o", "out.json", cwd=tmp_path)
    assert [each["text"] for each in json.loads((tmp_path / "out.json").read_text("utf-8"))] == [TEXT]
    assert (tmp_path / "crawl.log").read_text() == "earlier"


def chunked(body):
    return b"".join(b"%x\r\n%b\r\n" % (len(part), part) for part in (body[:300], body[300:], b""))


def record(payload, headers="", marks="", interim=""):
    block = f"{interim}HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{headers}\r\n".encode() + payload
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {URL}\r\n{marks}Content-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


HTML = page().encode()
WHOLE = [
    record(brotli.compress(HTML), "Content-Encoding: br\r\n"),
    record(zstd.compress(HTML), "Content-Encoding: zstd\r\n"),
    record(chunked(gzip.compress(HTML)), "Transfer-Encoding: Chunked\r\nContent-Encoding: gzip\r\n"),
    record(HTML, "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"),  # It was stored decoded.
    record(gzip.compress(HTML, compresslevel=0), "Content-Encoding: gzip\r\n"),
    record(zlib.compress(HTML, level=0), "Content-Encoding: deflate\r\n"),
    record(HTML, interim="HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"),
]
PARTIAL = [
    record(HTML[:700], f"Content-Length: {len(HTML)}\r\n"),
    record(HTML[:700], f"Content-Length: {len(HTML)}, {len(HTML)}\r\n"),
    record(HTML[:700], f"Transfer-Encoding: chunked\r\nContent-Length: {len(HTML)}\r\n"),
    record(chunked(HTML)[:700], "Transfer-Encoding: chunked\r\n"),
    record(gzip.compress(HTML)[:-40], "Content-Encoding: gzip\r\n"),
    record(HTML[:700], marks="WARC-Segment-Number: 1\r\n"),
]


def test_each_whole_record_is_decoded_and_each_other_is_reported(extracted, tmp_path):
    (tmp_path / "a.warc").write_bytes(b"".join(PARTIAL + WHOLE))
    rows, errors = extracted("a.warc")
    assert [each["text"] for each in rows] == [TEXT] * len(WHOLE)
    assert errors.count("error: ") == errors.count(f"({URL}): ") == len(PARTIAL)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_wherever_an_archive_is_cut_that_is_said_and_the_earlier_pages_come(pack):
    first, second = pack(record(HTML)), pack(record(HTML))
    for size in range(2, len(second) - 4):
        found = []
        try:
            found += warc_pages(unpacked(io.BufferedReader(io.BytesIO(first + second[:size]))), "a", 10**6)
        except MainTextError as error:
            found.append(Source("a", None, error))
        assert found[0].content == HTML, size
        assert isinstance(found[-1] and found[-1].content, MainTextError), size


def test_arc_wacz_and_gzip_on_standard_input(extracted, tmp_path):
    block = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML
    version = "1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    opening = f"filedesc://a.arc 0.0.0.0 20260301000000 text/plain {len(version)}\n{version}\n"
    (tmp_path / "a.arc").write_bytes(
        f"{opening}{URL} 0.0.0.0 20260301000000 text/html {len(block)}\n".encode() + block + b"\n"
    )
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as package:
        package.writestr("archive/data.warc.gz", gzip.compress(record(HTML)))
    rows, errors = extracted("a.arc", "a.wacz")
    assert ([(each["url"], each["text"]) for each in rows], "error" in errors) == ([(URL, TEXT)] * 2, False)
    assert scrapy("maintext", "extract", stdin=gzip.compress(record(HTML))).stdout == f"{TEXT}\n"


def test_a_cut_warc_costs_no_other_of_its_wacz(extracted, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as package:
        package.writestr("archive/1.warc.gz", gzip.compress(record(HTML))[:-200])
        package.writestr("archive/2.warc.gz", gzip.compress(record(HTML)))
    rows, errors = extracted("a.wacz")
    assert ([each["text"] for each in rows], "1.warc.gz" in errors) == ([TEXT], True)


def test_a_warc_gives_its_documents_too(extracted, tmp_path):
    (tmp_path / "a.warc").write_bytes(
        record(f"# {TITLE}\n\n{TEXT}".encode()).replace(b"text/html\r\n", b"text/mdx \r\n")
    )
    assert [(each["title"], each["text"]) for each in extracted("a.warc")[0]] == [(TITLE, TEXT)]


def test_an_mht_of_one_part(extracted, tmp_path):
    head = f"MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\nContent-Location: {URL}\n\n"
    (tmp_path / "a.mht").write_bytes(head.encode() + quopri.encodestring(HTML))
    assert [(each["url"], each["text"]) for each in extracted("a.mht")[0]] == [(URL, TEXT)]


def test_a_feed_that_scrapy_wrote_keeps_all_its_columns(extracted, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([ROW | {"id": 2**70, "price": float("nan"), "title": "Mine"}] * 2))
    assert [(each["id"], each["title"], each["text"]) for each in extracted("a.json")[0]] == [(2**70, "Mine", TEXT)] * 2


def test_mhtml_has_its_shadow_roots_and_is_not_taken_when_cut(extracted, tmp_path):
    shadowed = page(f'<x-story><template shadowmode="open">{STORY}</template></x-story>').encode()
    (tmp_path / "a.mhtml").write_bytes(MHTML.replace(quopri.encodestring(HTML), quopri.encodestring(shadowed)))
    (tmp_path / "cut.mhtml").write_bytes(MHTML[:900])
    rows, errors = extracted("a.mhtml", "cut.mhtml")
    assert ([each["text"] for each in rows], "cut off" in errors) == ([TEXT], True)


def test_extract_drops_what_a_crawl_would_and_writes_a_folder(tmp_path):
    for name, html in {
        "a.html": page(),
        "b.html": page(),
        "c.html": LISTING,
        "map.html": "<urlset><url/></urlset>",
    }.items():
        (tmp_path / name).write_text(html)
    settings = "-s", "MAINTEXT_KINDS=article", "-s", "MAINTEXT_DROP_DUPLICATES=1"
    errors = scrapy("maintext", "extract", ".", "-o", "out/", *settings, cwd=tmp_path).stderr
    assert [each.name for each in (tmp_path / "out").iterdir()] == ["a.md"]
    assert all(each in errors for each in ("1 by MAINTEXT_KINDS", "1 by MAINTEXT_DROP_DUPLICATES", "a sitemap"))
    assert (
        scrapy("maintext", "extract", "a.html", "b.html", "-f", "markdown", cwd=tmp_path).stdout.count(f"# {TITLE}")
        == 2
    )
