import json
import os
import pty
import re
import subprocess
import sys

import pytest
from conftest import ENVIRONMENT, EXAMPLE_PROJECT, SCRAPY, scrapy
from lxml import etree
from samples import PARAGRAPHS, STORY, TEXT, TITLE, URL, page

from scrapy_maintext.algorithms import ALGORITHMS
from scrapy_maintext.errors import MainTextError
from scrapy_maintext.labels.labelled import LabelledPage, read_labelled

LINE = json.dumps({"url": URL, "html": page(), "text": TEXT})


@pytest.fixture
def maintext(tmp_path):
    (tmp_path / "page.html").write_text(page(), "utf-8")
    (tmp_path / "labels.jsonl").write_text(LINE)
    (tmp_path / "bad.jsonl").write_text(f'{LINE}\n\n{{"url": "x"}}')
    return lambda *arguments, **more: scrapy("maintext", *arguments, cwd=tmp_path, **more)


def on_terminal(*arguments, cwd):
    ours, theirs = pty.openpty()
    environment = ENVIRONMENT | {"TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen([*SCRAPY, "maintext", *arguments], cwd=cwd, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65_536):
                shown += chunk
        except OSError:  # Linux's way to say that the other end has closed.
            pass
    os.close(ours)
    return shown.decode()


def test_extract_a_file_or_standard_input(maintext):
    assert maintext("extract", "page.html").stdout == TEXT + "\n"
    linked = page(STORY.replace("town pier", '<a href="/p">town pier</a>')).encode()
    assert "(https://news.example.com/p)" in maintext("extract", "-f", "markdown", "--url", URL, stdin=linked).stdout


@pytest.mark.parametrize("jobs", [1, 2])
def test_extract_reports_a_bad_file_and_goes_on(maintext, tmp_path, jobs):
    (tmp_path / "pages/deep").mkdir(parents=True)
    for name, content in ("a.html", page()), ("b.html", "%PDF-1.4"), ("deep/C.HTM", page()), ("notes.txt", ""):
        (tmp_path / "pages" / name).write_text(content, "utf-8")
    done = maintext("extract", "pages", "gone.html", "bad.jsonl", "-o", "out.jsonl", "-j", jobs)
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(each["source"], each["title"]) for each in records] == [
        (name, TITLE) for name in ("pages/a.html", "pages/deep/C.HTM", "bad.jsonl, line 1")
    ]
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [
        "pages/b.html",
        "gone.html",
        "bad.jsonl, line 3 (x)",
    ]


def test_extract_shows_progress_on_a_terminal(maintext, tmp_path):
    assert "Extracting" in on_terminal("extract", "page.html", "page.html", "-o", "out.md", cwd=tmp_path)


def test_extract_names_a_broken_connection_in_words(maintext, site):
    cut = site.add("/cut", page(), Content_Length=10**6)
    said = maintext("extract", cut, cut.replace("http:", "https:"), "-s", "RETRY_TIMES=0").stderr
    assert f"error: {cut}: the connection was closed before the whole answer came" in said
    assert "/cut: the TLS connection failed" in said


def test_urls_are_fetched_with_the_projects_settings(site):
    site.add("/robots.txt", "User-agent: *\nDisallow: /private", "text/plain")
    url = site.add("/story", page(STORY + f'<p class="corrections-policy">{PARAGRAPHS[0][::-1]}</p>'))
    done = scrapy(
        "maintext",
        "extract",
        "-f",
        "jsonl",
        url,
        f"{site.url}/private",
        site.add("/gone", "", status=404),
        cwd=EXAMPLE_PROJECT,
    )
    record = json.loads(done.stdout)
    assert (record["url"], record["headline"], record["text"]) == (url, TITLE, TEXT)
    assert "robots.txt" in done.stderr
    assert "HTTP status 404" in done.stderr


def test_explain_gives_score_verdict_and_selector(maintext):
    blocks = maintext("explain", "page.html").stdout.partition("\n\n")[0]
    rows = [line.split(maxsplit=2) for line in blocks.splitlines()[1:]]
    kept = [(float(score), rest) for score, verdict, rest in rows if verdict == "kept"]
    assert [score >= 0.5 and rest.startswith("div.story > p") for score, rest in kept] == [True] * 4
    assert {verdict for _, verdict, _ in rows} == {"kept", "dropped", "headline"}


def test_on_a_terminal_a_pages_text_stays_text(maintext, tmp_path):
    (tmp_path / "page.html").write_text(page("<p>[red]a[/red] \x1b]0;title\x07</p>" + STORY))
    shown = on_terminal("explain", "page.html", cwd=tmp_path)
    assert "\x1b[32m" in shown
    assert "[red]a[/red] ]0;title" in shown


@pytest.mark.parametrize(("algorithm", "shape"), [("learned", "title"), ("ccb", "polyline")])
def test_explain_draws_a_plot(maintext, tmp_path, algorithm, shape):
    (tmp_path / "page.html").write_text(page("<p>&lt;script> &amp;</p>" + STORY))
    maintext("explain", "page.html", "-a", algorithm, "-t", "0.6", "--plot", "plot.svg")
    drawing = etree.parse(tmp_path / "plot.svg").getroot()
    assert drawing.find(f".//{{*}}{shape}") is not None
    assert "threshold 0.6" in "".join(drawing.itertext())


def test_extracting_into_a_folder_backs_up_an_edited_file_and_no_other(maintext, tmp_path):
    for _ in range(2):
        assert "kept for" not in maintext("extract", "page.html", "-o", "out/").stderr
    (file,) = (tmp_path / "out").rglob("*.md")
    file.write_text(edited := file.read_text() + "My note.")
    assert "is kept for 30 days: 1 file" in maintext("extract", "page.html", "-o", "out/").stderr
    assert [backup.read_text() for backup in (tmp_path / "out").rglob("*.bak")] == [edited]
    assert "My note." not in file.read_text()


def test_compare_cuts_no_figure_to_fit_a_narrow_terminal(maintext):
    header, *rows = maintext("compare", "page.html").stdout.splitlines()
    assert header.split()[:3] == ["algorithm", "characters", "ms"]
    assert all(re.match(r" *\S+ +[\d,]+ +\d+\.\d ", row) for row in rows)


def test_compare_lists_every_algorithm(maintext):
    assert [line.split()[0] for line in maintext("compare", "page.html").stdout.splitlines()[1:]] == list(ALGORITHMS)
    assert maintext("compare", "labels.jsonl").stdout.splitlines()[1].split()[:2] == ["learned", "1.000"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["extract"], "standard input: it is empty"),
        (["explain", "gone.html"], "gone.html: No such file"),
        (["extract", "page.html", "-a", "magic"], "'magic'"),
        (["extract", "page.html", "-o", "page.html"], "overwritten"),
        (["extract", "page.html", "-s", "MAINTEXT_THRESHOLD=2"], "MAINTEXT_THRESHOLD"),
        (["compare", "bad.jsonl"], 'bad.jsonl, line 3: "html"'),
        (["tune", "gone.jsonl"], "gone.jsonl"),
        (["train", "page.html"], "page.html, line 1"),
        (["serve", "page.html"], "not a database"),
        (["polish"], "'polish'"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(maintext, arguments, named):
    done = maintext(*arguments)
    [line] = done.stderr.splitlines()
    assert named in line
    assert done.returncode != 0


def test_each_subcommand_has_its_own_help(maintext):
    assert "--plot" in maintext("explain", "--help").stdout


def test_other_scrapy_commands_load_nothing_heavy():
    code = "import sys, scrapy_maintext.commands; print(sorted(m for m in sys.modules if m.startswith(('scrapy_maintext', 'numpy'))))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True)
        == "['scrapy_maintext', 'scrapy_maintext.commands']\n"
    )


@pytest.mark.parametrize(
    "content", [f"\ufeff{LINE}", f"\r\n{LINE}\r\n \r\n", LINE.replace('"url"', '"URL"').replace('"text"', '"Text"')]
)
def test_labels_read_alike_however_they_were_saved(tmp_path, content):
    (tmp_path / "labels.jsonl").write_bytes(content.encode())
    assert read_labelled(tmp_path / "labels.jsonl") == [LabelledPage(URL, page(), TEXT)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINE.encode("utf-16"), "not UTF-8"),
        (f"[{LINE}]".encode(), "line 1: not a JSON object"),
        (b"", "no labelled pages"),
    ],
)
def test_unreadable_labels_name_the_cause(tmp_path, content, message):
    (tmp_path / "labels.jsonl").write_bytes(content)
    with pytest.raises(MainTextError, match=message):
        read_labelled(tmp_path / "labels.jsonl")
