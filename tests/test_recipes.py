"""The code in the docs, as it stands there."""

import gzip
import json
import re
import shlex
from contextlib import closing

import pandas as pd
from blogs import post
from conftest import TESTS, scrapy
from samples import TEXT, TITLE, URL, page
from spiders import ADDON
from test_archives import HTML, record


def code_in(name, language):
    return re.findall(f"```{language}\n(.*?)```", (TESTS.parent / "docs" / name).read_text("utf-8"), re.DOTALL)


PANDAS, _ = code_in("switching.md", "python")
INDEX, READ_REPORT, LOADER, DASK = code_in("recipes.md", "python")
MANUAL, MONITOR = code_in("recipes.md", "sh")


def run(command, site, folder):
    site.routes[None] = 404, {}, b""
    arguments = shlex.split(command.replace("https://example.com", site.url))[1:]
    assert scrapy(*arguments, cwd=folder).returncode == 0


def test_pandas():
    names = {"frame": pd.DataFrame({"url": [URL], "html": [page()]}, index=[7])}
    exec(PANDAS, names)
    assert names["frame"].loc[7, ["title", "text"]].tolist() == [TITLE, TEXT]


def test_zytes_item_under_the_addon(site, crawl):
    done = crawl("as_zytes_item", [site.add("/pier", page())], **ADDON)
    assert [(each["headline"], each["articleBody"]) for each in done.items] == [(TITLE, TEXT)]
    assert "ERROR" not in done.log


def test_a_search_index_loses_what_is_gone(site, tmp_path, monkeypatch):
    url = site.add("/docs/", page() + '<nav><a href="/docs/old">Old</a></nav>')
    old = site.add("/docs/old", post(1))
    monkeypatch.chdir(tmp_path)
    for wanted in [url, old], [url]:
        run(MANUAL, site, tmp_path)
        exec(INDEX, names := {})
        with closing(names["index"]) as index:
            assert [page for (page,) in index.execute("SELECT page FROM chunks ORDER BY page")] == wanted
            assert (url, TITLE) in index.execute("SELECT url, headings FROM chunks('planks')").fetchall()
        site.routes.pop("/docs/old", None)


def test_a_daily_monitor(site, tmp_path, monkeypatch, capsys):
    for html in page(), page(), page(title="Pier stays shut until the autumn"):
        site.add("/news/", html)
        run(MONITOR, site, tmp_path)
    lines = (tmp_path / "changes.jsonl").read_text().splitlines()
    assert [json.loads(each)["change"] for each in lines] == ["new", "changed"]
    monkeypatch.chdir(tmp_path)
    exec(READ_REPORT, {})
    assert f"changed {site.url}/news/ " in capsys.readouterr().out.splitlines()


def test_a_loader_for_langchain(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    site.routes[None] = 404, {}, b""
    url = site.add("/docs/", page())
    exec(LOADER, names := {})
    [document] = names["SiteLoader"](url).load()
    assert (document.page_content, document.metadata) == (TEXT, {"source": url, "headings": [TITLE]})


def test_many_warcs(tmp_path, monkeypatch):
    (tmp_path / "warcs").mkdir()
    for name in "ab":
        (tmp_path / f"warcs/{name}.warc.gz").write_bytes(gzip.compress(record(HTML)))
    monkeypatch.chdir(tmp_path)
    exec(DASK, {})
    assert [json.loads(each.read_text())["text"] for each in tmp_path.glob("warcs/*.jsonl")] == [TEXT] * 2
