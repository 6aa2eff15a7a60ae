"""Markdown, plain text and PDF: by themselves, in a crawl and in archives."""

import base64
import json
import textwrap
from contextlib import closing
from unittest import mock

import pytest
from blogs import listing, post, read
from conftest import scrapy
from hypothesis import given
from hypothesis import strategies as st
from pdfs import pdf, set_lines
from samples import PARAGRAPHS, TEXT, TITLE, story
from spiders import ADDON

from scrapy_maintext import extract
from scrapy_maintext.labels.store import Store

BODY = """It is **plain** `code`, with $a_1 * b_2$ and a note.[^1]

## Planks

- [x] oak
- [ ] ash

| Wood | Price |
| --- | --- |
| oak | 3 |

```python
cost = "$a_1$" * 2
```

[^1]: Counted twice."""
MARKDOWN = f"# {TITLE}\n\n{BODY}\n"
REPORT = pdf(list(set_lines([(TITLE, 16), *PARAGRAPHS])))


def as_markdown(number, title="Report"):
    return "\n\n".join([f"# {title} number {number} from the pier", "Also as Markdown.", *story(number)])


@pytest.mark.parametrize(
    "given_as",
    [
        {"html": MARKDOWN},
        {"html": MARKDOWN.encode(), "content_type": "text/plain"},
        {"html": "\ufeff" + MARKDOWN.replace("\n", "\r\n"), "url": "https://example.org/pier.MD?v=2"},
        {"html": MARKDOWN.encode("utf-16"), "content_type": "text/markdown"},
    ],
)
def test_markdown_is_an_article_as_it_stands(given_as):
    article = extract(**given_as)
    assert (article.title, article.markdown, article.kind, article.confidence) == (TITLE, BODY, "article", 1)


@pytest.mark.parametrize("facts", ['+++\ntitle = "Pier: the plan"\n+++', "---\ntitle: Pier: the plan\n---"])
def test_front_matter_in_toml_or_with_a_slip(facts):
    article = extract(f"{facts}\n{TEXT}")
    assert (article.title, article.text) == ("Pier: the plan", TEXT)


def test_plain_text_keeps_a_word_whole_and_indented_prose_as_prose():
    source = (
        f"{PARAGRAPHS[0][:60]} Build-\nDepends is set.\n\n{textwrap.indent(textwrap.fill(PARAGRAPHS[1], 64), '    ')}"
    )
    assert extract(source, content_type="text/plain").markdown.endswith(f"Build-Depends is set.\n\n{PARAGRAPHS[1]}")


def test_front_matter_gives_the_metadata():
    facts = "title: 'Pier: the plan'\nauthors: [Ida Voss, Ann Lee]\ndate: 2026-03-04\ntags:\n  - coast\n  - oak"
    article = extract(f"---\n{facts}\n---\n{TEXT}\n\n[More](more.md)", "https://example.org/a/pier.md")
    assert (article.title, article.authors) == ("Pier: the plan", ["Ida Voss", "Ann Lee"])
    assert (article.published, article.tags) == ("2026-03-04", ["coast", "oak"])
    assert article.markdown == f"{TEXT}\n\n[More](https://example.org/a/more.md)"


def test_markdown_loses_no_words_to_tags_and_brings_no_script():
    source = "# Types\n\nA List<String> has a <title> and\n\n<Note>\nmore\n</Note>\n\n<script>go()</script>\n\nThe end."
    article = extract(source)
    assert article.text == "A List<String> has a <title> and\n\nNote\n\nmore\n\nThe end."
    assert "<title>" not in article.html


@given(st.integers(60, 90), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "   "]))
def test_plain_text_keeps_its_paragraphs_however_it_is_wrapped(width, line_end, margin):
    wrapped = [textwrap.fill(each, width, break_on_hyphens=False) for each in PARAGRAPHS]
    source = textwrap.indent("\n\n".join([TITLE, *wrapped]), margin).replace("\n", line_end)
    article = extract(source, content_type="text/plain")
    assert (article.title, article.text) == (TITLE, TEXT)


def test_plain_text_keeps_short_lines_columns_and_signs():
    source = f"{TEXT}\n\nIda Voss <ida@example.org>\nThe Pier & Co\n\noak    3\nash   12"
    assert extract(source, "https://example.org/a.txt").text == source


@pytest.mark.parametrize("stated", [{"content_type": "text/plain"}, {"url": "https://example.org/README.md"}])
def test_a_page_is_html_whatever_it_is_called(stated):
    assert extract(post(1), **stated).text == "\n\n".join(story(1))


def test_a_notice_in_plain_text_is_no_article():
    assert extract("Not found", content_type="text/plain").kind == "other"


@pytest.fixture
def documents(blog):
    files = {
        "a.md": (MARKDOWN, "application/octet-stream"),
        "b.txt": ("\n\n".join(["On oak", *story(20)]), "text/plain"),
        "c.pdf": (REPORT, "application/pdf"),
        "get?id=4": (pdf(list(set_lines(story(21)))), "application/pdf"),
        "setup.py": ("\n\n".join(story(22)), "text/plain"),
        "sources/0.rst.txt": ("\n\n".join(story(23)), "text/plain"),
        "data": ('{"planks": 3}', "text/plain"),
    }
    for name, (content, content_type) in files.items():
        blog.add(f"/blog/{name}", content, content_type)
    blog.add("/blog/", listing(["/blog/0", "/blog/1", *files]))


def test_a_crawl_saves_documents_and_no_source_code_or_data(documents, run):
    run()
    assert sorted(run.files) == ["0", "1", "2", "a", "b", "c", "get-id-4"]
    assert read(run.files["a"])[1] == MARKDOWN.strip()
    assert {run.fate(f"/blog/{each}") for each in ("setup.py", "data", "sources/0.rst.txt")} == {"skipped file"}
    assert "7 same" in run()


def without_pdf_extra():
    mock.patch("scrapy_maintext.documents.pdf.find_spec", lambda name: None).start()


def test_without_the_extra_the_summary_counts_the_pdfs_and_says_what_to_install(documents, blog, run):
    more = [blog.add(f"/blog/more/{at}.pdf", REPORT, "application/pdf") for at in range(30)]
    blog.add("/blog/1", post(1, links=more))
    said = run(before=without_pdf_extra)
    assert "32 PDF documents could not be read. For those, install the extra" in said


def test_the_addon_and_the_command_read_documents(site, crawl, tmp_path):
    urls = site.add("/a", MARKDOWN, "text/markdown"), site.add("/b", REPORT, "application/pdf")
    items = crawl("url_only", list(urls), **ADDON, MAINTEXT_FIELDS=["markdown"]).by("url")
    assert [items[each]["markdown"] for each in urls] == [BODY, TEXT]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.md").write_text("Only *one* line of it, with a <b>tag</b> and no heading.")
    (tmp_path / "in/b.pdf").write_bytes(REPORT)
    done = scrapy("maintext", "extract", "in", *urls, "-f", "jsonl", "-s", "MAINTEXT_FIELDS=markdown", cwd=tmp_path)
    found = [json.loads(each)["markdown"] for each in done.stdout.splitlines()]
    assert found == ["Only *one* line of it, with a **tag** and no heading.", TEXT, BODY, TEXT]


@pytest.fixture
def twins(blog):
    """Two of the posts are also Markdown. A third document only has the address of one."""
    blog.add("/blog/0.md", as_markdown(0), "text/markdown")
    blog.add("/blog/1/index.html.md", as_markdown(1), "text/markdown")
    blog.add("/blog/2.md", as_markdown(30, "Notes"), "text/markdown")
    links = "".join(f"- [A post]({each})\n" for each in ("0.md", "1/index.html.md", "2.md", "http://other.invalid/"))
    blog.add("/blog/llms.txt", f"# Coast News\n\n{links}", "text/plain")


@pytest.mark.parametrize("out", ["items.jsonl", "-"])
def test_llms_txt_is_found_and_a_page_that_is_also_markdown_comes_once(twins, blog, run, out):
    said = run(out=out)
    assert [run.fate(f"/blog/{each}") for each in ("0.md", "1/index.html.md", "2.md", "llms.txt")] == [
        "dropped duplicate /blog/0",
        "dropped duplicate /blog/1",
        "new",
        "dropped list",
    ]
    assert len(run.lines()) == 4 if out != "-" else said.count('{"url"') == 4


def test_the_markdown_that_a_folder_has_keeps_its_place_against_its_page(twins, run):
    run(at="/blog/llms.txt")
    assert len(run.files) == 3
    run("--prune")
    assert (run.fate("/blog/0"), len(run.files)) == ("dropped duplicate /blog/0.md", 4)


def test_an_llms_txt_leads_to_no_other_site(blog, other_site, run):
    blog.add("/llms.txt", f"# News\n\n- [One](/blog/1)\n- [Source]({other_site.url}/code)", "text/plain")
    run(at="/llms.txt")
    assert (list(run.files), other_site.requests) == (["1"], [])


def test_the_items_of_a_list_in_plain_text_keep_their_lines():
    items = "\n".join(f"- {each[:68]}".strip() for each in PARAGRAPHS)
    assert extract(items, content_type="text/plain").text == items


def test_documents_are_no_samples(documents, run):
    run("-s", "MAINTEXT_SAMPLES=samples")
    with closing(Store(run.folder / "samples")) as store:
        assert {each["url"].rpartition("/")[2] for each in store.pages("127.0.0.1")} == {"", "0", "1", "2"}


def test_an_index_that_needs_its_tracking_code_still_leads_on(blog, run):
    blog.add("/llms.txt", "# News\n\n- [All](/all.md?utm_source=list)", "text/plain")
    blog.add("/all.md?utm_source=list", "# All\n\n- [Oak](/oak.md): wood\n- [Ash](/ash.md)", "text/markdown")
    blog.add("/oak.md", as_markdown(8), "text/markdown")
    blog.add("/ash.md", as_markdown(9), "text/markdown")
    run(at="/llms.txt")
    assert sorted(run.files) == ["ash", "oak"]


def test_markdown_indexes_lead_on_and_links_lead_to_the_saved_markdown(blog, run):
    blog.add(
        "/llms.txt", "<!-- Made each night. -->\n# News\n\n- [All](/_llms/all.md)\n- [Links](/links.md)", "text/plain"
    )
    blog.add("/_llms/all.md", "# All\n\n- [Oak](/docs/oak.md): wood\n- [Ash](/docs/ash.md)", "text/markdown")
    blog.add(
        "/links.md",
        "# Links\n\n" + "".join(f"- [{each}](http://other.invalid/a.md)\n" for each in story(7)),
        "text/markdown",
    )
    blog.add("/docs/oak.md", as_markdown(8) + "\n\n[More](/docs/ash)", "text/markdown")
    blog.add("/docs/ash.md", as_markdown(9), "text/markdown")
    run(at="/llms.txt")
    assert (sorted(run.files), run.fate("/_llms/all.md")) == (["ash", "links", "oak"], "dropped list")
    assert "[More](ash.md)" in run.files["oak"].read_text()


def test_a_folder_gets_what_the_roots_lists_have_within_it(blog, run):
    inside, listed, outside = (blog.add(path, post(at)) for at, path in enumerate(("/blog/x", "/blog/y", "/z"), 7))
    blog.add("/sitemap.xml", f"{inside}\n{outside}\n", "text/plain")
    blog.add("/llms.txt", f"# News\n\n- [Y]({listed})", "text/plain")
    run()
    assert sorted(run.files) == ["0", "1", "2", "x", "y"]


def test_a_feed_is_read_in_the_charset_of_its_header_and_a_cut_one_is_reported(blog, run):
    blog.add("/%D0%BF%D0%B8%D1%80%D1%81", post(7))
    feed = f"<rss version='2.0'><channel><item><link>{blog.url}/пирс</link></item><item><li"
    blog.add("/feed", feed.encode("koi8-r"), "application/rss+xml; charset=koi8-r")
    run(at="/feed")
    assert (list(run.files), run.fate("/feed")) == (["пирс"], "failed unreadable: it is cut off")


def test_a_whole_feed_with_a_slip_in_its_markup_is_not_called_cut(blog, run):
    blog.add(
        "/feed",
        f"<rss><channel><item><title>A & B</title><link>{blog.url}/blog/1</link></item></channel></rss>",
        "text/xml",
    )
    run(at="/feed")
    assert (list(run.files), run.fate("/feed")) == (["1"], "dropped list")


def test_a_placeholder_that_is_given_as_data_is_no_picture():
    html = post(0, paragraphs=[story(0)[0], '<img src="data:image/gif;base64,R0lGODlh" alt="Chart">', *story(0)[1:]])
    assert extract(html, data_images=True).images == []


def test_a_picture_that_is_given_as_data_is_saved_with_the_others(blog, run):
    chart = b"GIF89a" + bytes(2_000)
    picture = f'<img src="data:image/gif;base64,{base64.b64encode(chart).decode()}" alt="Chart">'
    html = post(0, paragraphs=[story(0)[0], picture, *story(0)[1:]])
    assert "data:" not in extract(html).markdown
    assert extract(html, data_images=True).image is None
    blog.add("/blog/0", html)
    run("--images")
    [saved] = run.folder.rglob("_images/*.gif")
    assert (saved.read_bytes(), f"/{saved.name})" in run.files["0"].read_text()) == (chart, True)
