"""What a PDF gives, and what it may cost."""

import sys

import pytest
from conftest import scrapy
from pdfs import pdf, set_lines
from samples import PARAGRAPHS, TEXT, TITLE
from spiders import ADDON

from scrapy_maintext import LimitError, NotHtmlError, extract

URL = "https://example.org/pier.pdf"
PROSE = list(set_lines(PARAGRAPHS))
REPORT = pdf(list(set_lines([(TITLE, 16), *PARAGRAPHS])))
FULL = "The ferry crew had warned the council more than once that the oldest of the"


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


def test_numbered_headings_are_no_running_heads_and_a_broken_word_is_mended():
    lines = [("The planks of the old deck were taken up and thor-", 10, 650), ("oughly dried.", 10, 638)]
    text = extract(pdf(*([(f"Part {at}", 16, 700), *lines] for at in range(1, 4)), Title=TITLE)).text
    whole = "The planks of the old deck were taken up and thoroughly dried."
    assert text == "\n\n".join(f"Part {at}\n\n{whole}" for at in range(1, 4))


@pytest.mark.parametrize("stated", ["DRAFT", "Contents", "Microsoft Word - pier v3", "Layout 1"])
def test_what_a_program_calls_it_is_no_title(stated):
    assert extract(pdf(list(set_lines([(TITLE, 16), *PARAGRAPHS])), Title=stated)).title == TITLE
    assert extract(pdf(list(set_lines([(stated, 16), *PARAGRAPHS])))).title is None


@pytest.mark.parametrize("before", [b"\xef\xbb\xbf", b"\r\n" * 20, b"\0\0"])
def test_it_is_a_pdf_after_a_few_blank_bytes(before):
    assert extract(before + REPORT).text == TEXT


@pytest.mark.parametrize(
    ("lines", "markdown"),
    [
        ([("if wet:", 10, 500, 50, "Code"), ("stay(home)", 10, 488, 74, "Code")], "```\nif wet:\n    stay(home)\n```"),
        ([(r"\225 Rope", 10, 500), (r"\225 Boots", 10, 488), ("Then go.", 10, 464)], "- Rope\n- Boots\n\nThen go."),
        ([("3. Open it.", 10, 500), ("4. Wait.", 10, 488)], "3. Open it.\n4. Wait."),
        ([("It holds 10", 10, 500), ("6", 6, 504, 97), (" litres.", 10, 500, 101)], "It holds 10⁶ litres."),
        ([(f"A long-term plan. {FULL} long-", 10, 500), ("term plans.", 10, 488)], "of the long-term plans."),
        ([(f"{FULL} --dry-", 10, 500), ("run and 10-", 10, 488), ("20 more.", 10, 476)], "--dry-run and 10-20 more."),
        ([("Costs . . . . . . . . 4", 10, 500), ("Planks . . . . . . . . 9", 10, 488)], "Costs … 4\n\nPlanks … 9"),
        ([("See <b>the</b> form", 10, 500)], "See \\<b>the\\</b> form"),
        (
            [
                (a, 10, 500 - 12 * at, 50 + 150 * x)
                for at, row in enumerate([("Oak", "Ash", "Elm"), ("Fir", "Yew", "Box"), ("Bay", "Fig", "Gum")])
                for x, a in enumerate(row)
            ],
            "| Fir | Yew | Box |",
        ),
    ],
    ids=["code", "bullets", "numbers", "raised", "hyphen", "option", "contents", "markup", "table"],
)
def test_its_structure_is_kept(lines, markdown):
    assert markdown in extract(pdf([*PROSE, *lines])).markdown


def test_a_link_is_kept():
    content = pdf([*PROSE, ("Send the form now.", 10, 500)], link=("75 497 114 510", "https://example.org/form"))
    assert extract(content).markdown.endswith("Send [the form](https://example.org/form) now.")


def test_a_paragraph_goes_on_in_the_next_column():
    lines = list(set_lines([" ".join(PARAGRAPHS * 3).replace(".", ",")]))
    half = len(lines) // 2
    columns = [
        (text, 7, 700 - 9 * (at % half), 40 + 270 * (at // half)) for at, (text, _, _) in enumerate(lines[: 2 * half])
    ]
    assert extract(pdf(columns)).text.split() == " ".join(text for text, *_ in columns).split()


def test_a_note_at_the_foot_of_a_page_splits_no_sentence():
    first = [*PROSE, (FULL, 10, 500), ("1 It is in the minutes.", 7, 200)]
    text = extract(pdf(first, [(f"gates, {FULL}", 10, 700), ("walls would fall.", 10, 688)])).text
    assert text.endswith(f"{FULL} gates, {FULL} walls would fall.\n\n1 It is in the minutes.")


def test_a_head_that_changes_with_the_chapter_goes():
    names = "Oak", "Ash", "Elm", "Fir"
    pages = (
        [(f"{name} planks {at + 5}", 10, 730), *set_lines([f"{name}: {each}" for each in PARAGRAPHS])]
        for at, name in enumerate(names)
    )
    assert "Ash planks" not in extract(pdf(*pages)).text


def test_lines_at_a_pages_edges_that_differ_only_in_numbers_stay():
    rows = [f"{1800 + at} planks were counted" for at in range(4 * 64)]
    pages = ([(text, 10, 800 - 12 * at) for at, text in enumerate(rows[top : top + 64])] for top in range(0, 256, 64))
    assert extract(pdf(*pages)).text.split() == " ".join(rows).split()


def test_a_footer_of_two_lines_goes():
    feet = ([("Valley Water Board", 8, 50), (f"Mill Lane - Page {at + 1} of 4", 8, 40)] for at in range(4))
    pages = ([*set_lines([f"{at}: {text}" for text in PARAGRAPHS]), *foot] for at, foot in enumerate(feet))
    text = extract(pdf(*pages)).text
    assert "Valley" not in text and "Mill Lane" not in text


def test_an_aligned_listing_is_read_line_by_line_even_if_it_is_most_of_the_text():
    rows = [(f"base{at}:", f"value{at}") for at in range(10, 40)]
    lines = [
        (cell, 10, 500 - 12 * at, 50 + 120 * x, "Code") for at, row in enumerate(rows) for x, cell in enumerate(row)
    ]
    assert "\n".join(f"{name:20}{value}" for name, value in rows) in extract(pdf([*PROSE, *lines])).markdown


def test_a_heading_that_opens_a_few_pages_is_no_running_head():
    pages = [list(set_lines([f"{at}: {text}" for text in PARAGRAPHS])) for at in range(12)]
    for lines in pages[1:10:4]:
        lines.insert(0, ("Examples", 12, 730, 50, "Prose"))
    assert extract(pdf(*pages)).text.count("Examples") == 3


def test_a_small_file_with_more_text_than_the_limit_is_refused():
    content = pdf([(f"{at} {FULL}", 4, 800 - 5 * at) for at in range(150)], is_packed=True)
    with pytest.raises(LimitError, match="characters"):
        extract(content, max_size=len(content))


def test_unreadable_characters_lower_the_confidence():
    content = pdf([("ab" * 20, 10, 500)]).replace(b"/WinAnsiEncoding", b"<</Differences[97/uniE000]>>")
    assert extract(content).confidence < 0.6


def test_another_alphabet_that_comes_out_as_accented_letters_is_unreadable():
    def read(codes):
        return extract(pdf([("".join(f"\\{code:03o}" for code in codes), 10, 500)]))

    assert read("Введение в создание пакетов для начинающих".encode("cp1251")).confidence < 0.3
    accented = "Þú átt að læra þýðingu. Hääyöaie. Ação créée à Noël."
    article = read(accented.encode("cp1252"))
    assert (article.text, article.confidence) == (accented, 1)


def test_sections_and_chunks_name_their_page():
    pages = [list(set_lines([(f"Part {name}", 16), *(f"{name}: {each}" for each in PARAGRAPHS)])) for name in "AB"]
    article = extract(pdf(*pages, list(set_lines(PARAGRAPHS)), Title=TITLE), URL, chunk_size=250)
    assert [each["url"] for each in article.sections] == [f"{URL}#page=1", f"{URL}#page=2"]
    assert article.chunks[-1]["url"] == f"{URL}#page=3"


def test_pages_without_text_lower_the_confidence_and_cost_only_themselves():
    article = extract(pdf(PROSE, [], ["BT ( << ] garbage"], []))
    assert (article.text, article.confidence, extract(REPORT).confidence) == (TEXT, 0.25, 1)


def test_a_long_list_of_contents_does_not_decide_the_language():
    contents = [
        [(f"{at}.{line} Xq{at}z{line} " + ". " * 40 + "7", 8, 700 - 10 * line) for line in range(55)] for at in range(4)
    ]
    assert extract(pdf(*contents, PROSE, PROSE)).language == "en"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_one_that_needs_too_much_memory_is_refused_and_the_next_is_read(site, crawl, tmp_path):
    heavy = pdf([*PROSE, "0 0 1 1 re f\n" * 2_500_000], is_packed=True)
    urls = site.add("/a", heavy, "application/pdf"), site.add("/b", REPORT, "application/pdf")
    done = crawl("url_only", list(urls), **ADDON, CONCURRENT_REQUESTS=1)
    assert (done.by("url")[urls[1]]["text"], "MB of memory" in done.log) == (TEXT, True)
    (tmp_path / "a.pdf").write_bytes(heavy)
    for command in "extract", "explain":
        assert "MB of memory" in scrapy("maintext", command, "a.pdf", cwd=tmp_path).stderr
