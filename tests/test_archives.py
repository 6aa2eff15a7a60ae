"""What people have already crawled, through the extract command."""

import gzip
import io
import json
import quopri

import pytest
from conftest import scrapy
from samples import STORY, TEXT, URL, page
from spiders import ADDON
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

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
    assert "Skipped 2 records" in log


@pytest.mark.parametrize("is_packed", [False, True])
def test_scrapys_own_cache(extracted, crawl, site, tmp_path, is_packed):
    url = site.add("/pier", gzip.compress(page().encode()), Content_Encoding="gzip")
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path / "cache"), "HTTPCACHE_GZIP": is_packed}
    crawl("url_only", [url], **ADDON, **cache)
    assert [(each["url"], each["text"]) for each in extracted("cache")[0]] == [(url, TEXT)]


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
