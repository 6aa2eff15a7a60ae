"""Markdown, plain text and PDF: by themselves, in a crawl and in archives."""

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

from scrapy_maintext import LimitError, NotHtmlError, extract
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
    assert article.text == "A List<String> has a <title> and\n\nmore\n\nThe end."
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


def test_a_pdf_gives_its_paragraphs_and_what_it_states():
    lines = list(set_lines([*PARAGRAPHS[:2], ("Costs", 14), *PARAGRAPHS[2:]]))
    article = extract(pdf(lines, Title=TITLE, Author="Ida Voss; Ann Lee", CreationDate="D:20260304120000Z"))
    assert (article.title, article.authors, article.published) == (TITLE, ["Ida Voss", "Ann Lee"], "2026-03-04")
    assert article.markdown == "\n\n".join([*PARAGRAPHS[:2], "## Costs", *PARAGRAPHS[2:]])


def test_a_pdf_that_states_a_files_name_has_its_heading_as_title_and_no_default_author():
    lines = list(set_lines([(TITLE, 16), *PARAGRAPHS]))
    article = extract(pdf(lines, Title="Microsoft Word - pier.doc", Author="Microsoft Office User"))
    assert (article.title, article.authors, article.text) == (TITLE, [], TEXT)


def test_a_paragraph_runs_on_past_the_end_of_a_page_and_its_margins():
    long = " ".join(PARAGRAPHS).replace(".", ",")
    lines = [text for text, _, _ in set_lines([long])]
    pages = [
        [
            ("Coast News", 9, 800),
            *((text, 10, 700 - 12 * at) for at, text in enumerate(lines[start : start + 2])),
            (f"Page {start // 2 + 7}", 9, 30),
        ]
        for start in range(0, len(lines), 2)
    ]
    assert len(pages) > 2
    assert extract(pdf(*pages)).text == long


def test_a_pdf_is_under_the_same_limits_and_a_damaged_one_is_named():
    with pytest.raises(LimitError, match="MAINTEXT_MAX_SIZE"):
        extract(REPORT, max_size=500)
    with pytest.raises(LimitError, match="lines"):
        extract(pdf(*[[]] * 200), max_elements=100)
    with pytest.raises(NotHtmlError, match="PDF document cannot be read"):
        extract(REPORT[:200])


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
    assert "32 PDF documents could not be read. For those, pip install 'scrapy-maintext[pdf]'." in said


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


def test_numbered_headings_are_no_running_heads_and_a_broken_word_is_mended():
    lines = [("The planks of the old deck were taken up and thor-", 10, 650), ("oughly dried.", 10, 638)]
    text = extract(pdf(*([(f"Part {at}", 16, 700), *lines] for at in range(1, 4)), Title=TITLE)).text
    whole = "The planks of the old deck were taken up and thoroughly dried."
    assert text == "\n\n".join(f"Part {at}\n\n{whole}" for at in range(1, 4))


def test_the_items_of_a_list_in_plain_text_keep_their_lines():
    items = "\n".join(f"- {each[:68]}".strip() for each in PARAGRAPHS)
    assert extract(items, content_type="text/plain").text == items


def test_documents_are_no_samples(documents, run):
    run("-s", "MAINTEXT_SAMPLES=samples")
    with closing(Store(run.folder / "samples")) as store:
        assert {each["url"].rpartition("/")[2] for each in store.pages("127.0.0.1")} == {"", "0", "1", "2"}
