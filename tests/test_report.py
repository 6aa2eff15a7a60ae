"""The report for each site: in a crawl's log, in the command's summary and in the workbench."""

import json
import re
import tracemalloc
from contextlib import closing

import pytest
from blogs import SHELL, add_posts, listing
from samples import LISTING, page, story
from spiders import ADDON

from scrapy_maintext import Options, extract
from scrapy_maintext.crawl.job import run_job
from scrapy_maintext.filters import why_unwanted
from scrapy_maintext.labels.store import Store
from scrapy_maintext.read import Input
from scrapy_maintext.report import Report
from scrapy_maintext.report.notes import Notes
from scrapy_maintext.settings import DEFAULT_FIELDS

SIGNED = '<p class="byline">By Ida Voss, <time datetime="2026-03-02">2 March 2026</time></p>'
UNORDERED = '<p class="byline">Posted by Ida Voss on 12/04/2025</p>'
SEE = "See: scrapy maintext explain https://a.example/"


def post(number, byline=SIGNED, title=None, **named):
    body = "".join(f"<p>{text}</p>" for text in story(number))
    return page(body, byline=byline, title=title or f"Report number {number} from the pier", **named)


def report_on(pages, fields=DEFAULT_FIELDS, report=None, site="a.example", **options):
    report, options = report or Report(), Options(**options)
    for number, html in enumerate(pages):
        url = f"https://{site}/{number}"
        extraction = run_job(Input(html, url), options, (*fields, *(["kind"] if "kinds" in vars(options) else ())))
        report.note(url, extraction.values, extraction.notes, why_unwanted(extraction.values, options))
    return report


def lines_of(pages, **named):
    return [line for site in report_on(pages, **named).worst() for line in site.finding_lines()]


def test_a_sound_site_has_figures_and_no_finding():
    [site] = report_on([*map(post, range(8)), LISTING, SHELL]).worst()
    assert site.findings == []
    assert site.figures_line() == (
        'a.example: 8 items; title 100%, author 100%, date 100%; commonest author "Ida Voss" 100%; '
        "doubtful 0%, empty 0%, shells 11%."
    )


def test_a_blog_that_never_names_its_writer_and_a_manual_with_no_dates_are_sound():
    assert lines_of([post(number, "<time>2 March 2026</time>") for number in range(8)]) == []
    assert lines_of([post(number, "") for number in range(8)], treat_as="documentation") == []
    assert lines_of([post(number, "") for number in range(8)], fields=["title"]) == []


@pytest.mark.parametrize(
    ("pages", "line", "mended_by"),
    [
        (
            [post(number, UNORDERED) for number in range(6)],
            f'no date on 6 of 6 items, though they show one such as "12/04/2025". Try "date_order". {SEE}0',
            {"date_order": "DMY"},
        ),
        (
            [post(number, "") for number in range(3)],
            f'no date on 3 of 3 items. Try "published_from". {SEE}0',
            {"published_from": False},
        ),
        (
            [post(number, SIGNED if number < 4 else "<time>2 March 2026</time>") for number in range(9)],
            f'no author on 5 of 9 items. Try "authors_from". {SEE}4',
            {"authors_from": False},
        ),
        (
            [post(number, title="Drivers \x1b[1m Club" if number else None) for number in range(7)],
            f'the title "Drivers [1m Club" on 6 of 7 items. Try "title_from". {SEE}1',
            {"title_from": ".story p"},
        ),
    ],
)
def test_a_fault_is_named_with_an_address_and_the_option_that_mends_it(pages, line, mended_by):
    assert lines_of(pages) == [f"a.example: {line}"]
    assert lines_of(pages, **mended_by) == []


def test_the_rankers_own_doubt_counts(monkeypatch):
    report = Report()
    for number in range(30):
        notes = Notes("article", rivals={"authors": ["Ida Voss"]} if number > 23 else {})
        report.note(f"https://a.example/{number}?a&b", {"text": "Words", "authors": ["Joomla Templates"]}, notes)
    assert report.worst()[0].finding_lines() == [
        'a.example: a doubtful author on 6 of 30 items, such as "Joomla Templates", which may be "Ida Voss". '
        "Try \"authors_from\". See: scrapy maintext explain 'https://a.example/24?a&b'"
    ]
    torn = post(
        1, '<p><a class="author" href="/author/a">Jo Tan</a></p>', head='<meta name="author" content="Ida Voss">'
    )
    choice = extract(torn).choice_of("authors")
    assert sorted([choice.value, choice.rival]) == [["Ida Voss"], ["Jo Tan"]]
    for limit, rivals in (choice.doubt / 2, {"authors": choice.rival}), (choice.doubt * 2, {}):
        monkeypatch.setattr("scrapy_maintext.report.notes._DOUBTFUL", limit)
        assert run_job(Input(torn), Options(), ["authors"]).notes.rivals == rivals


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"authors_from": ".writer"}, '"authors_from" finds nothing on 2 of 2 items'),
        ({"select": ".text"}, '"select" finds nothing on 2 of 2 items'),
        ({"remove": [".legal", ".promo"]}, '".promo" in "remove" matches on none of 2 items'),
        ({"include": "place: div.end > p"}, '"place: div.end > p" in "include" matches on none of 2 items'),
    ],
)
def test_a_selector_that_finds_nothing_is_named(options, problem):
    assert lines_of([post(0), post(1)], **options) == [f"a.example: {problem}. Try another selector. {SEE}0"]


def test_a_selector_for_all_sites_need_match_on_only_one():
    report = report_on([post(0, '<p class="promo">Buy</p>')], remove=".promo")
    assert lines_of([post(1)], report=report, site="b.example", remove=".promo") == []


def test_shells_and_pages_that_the_settings_drop_are_named():
    assert "a shell for scripts to fill on 13 of 16 pages" in lines_of([SHELL] * 13 + [post(1)] * 3)[0]
    assert 'dropped 5 of 5 pages as "article". Try "treat_as"' in lines_of(map(post, range(5)), kinds=["forum"])[0]
    assert 'dropped 5 of 5 pages by "min_length"' in lines_of(map(post, range(5)), min_length=9_000)[0]


def test_it_names_the_ten_worst_of_any_number_of_sites_in_bounded_memory():
    report, sizes = Report(), []
    tracemalloc.start()
    for number in range(4_400):
        for at in range(3):
            values = {"text": "Words", "title": f"{number} {at}", "published": None if number % 400 == 7 else "2026"}
            report.note(f"https://s{number}.example/{at}", values | {"confidence": number != 7}, Notes("article"))
        if number in (2_199, 4_399):
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    worst = report.worst()
    assert (len(worst), worst[0].site, {len(site.findings) for site in worst[1:]}) == (10, "s7.example", {1})
    assert sizes[1] < 1.3 * sizes[0]


@pytest.mark.parametrize("workers", [0, 1])
def test_any_crawl_ends_with_it_and_counts_only_its_items(site, crawl, tmp_path, workers):
    pages = [*(post(number, UNORDERED) for number in range(5)), post(0, UNORDERED), *[SHELL] * 6, "<p>Not found."]
    urls = [site.add(f"/{number}", html) for number, html in enumerate(pages)]
    options = {"127.0.0.1": {"title_from": ".name", "remove": ".promo", "kinds": ["article"]}}
    options |= {"127.0.0.1/blogg/": 0.1, "127.0.0.1/1": 0.5, "other.example/blog/": 0.1}
    settings = {"MAINTEXT_DROP_DUPLICATES": True, "MAINTEXT_SAMPLES": str(tmp_path / "samples.sqlite")}
    done = crawl("url_only", urls, **ADDON, **settings, MAINTEXT_DOMAINS=options, MAINTEXT_WORKERS=workers)
    assert "INFO: 127.0.0.1: 5 items; title 100%" in done.log
    assert re.findall('the entry "(.*)" of MAINTEXT_DOMAINS covers none', done.log) == ["127.0.0.1/blogg/"]
    assert re.search("WARNING: 127.0.0.1: no date on 5 of 5 items, though", done.log)
    assert (done.stats["maintext/sites/127.0.0.1/selector_missed"], done.stats.get("maintext/doubtful")) == (6, None)
    with closing(Store(tmp_path / "samples.sqlite")) as store:
        store.add("https://sound.example/", post(1), None, 0.1)
        first, second = store.sites()
    assert (first["site"], first["confidence"] < 0.5, second["findings"]) == ("127.0.0.1", True, [])
    assert "a shell for scripts to fill on 6 of" in str(first["findings"])


def test_the_summary_has_it_and_the_next_crawl_brings_the_mended_values(blog, run):
    urls = add_posts(blog, range(6))
    for number, url in enumerate(urls):
        blog.add(url.removeprefix(blog.url), post(number, UNORDERED), ETag='"1"')
    blog.add("/blog/copy", post(0, UNORDERED))
    blog.add("/blog/", listing([*urls, "/blog/copy"]))
    assert 'no date on 6 of 6 items, though they show one such as "12/04/2025". Try "date_order".' in run()
    assert "127.0.0.1: " not in run()  # It has read too little to tell.
    said = run("-s", "MAINTEXT_DOMAINS=" + json.dumps({"127.0.0.1/blog/": {"date_order": "DMY"}}))
    assert ("6 changed" in said, "date 100%" in said, "Try" in said) == (True, True, False)
    assert "published: '2025-04-12'" in run.files["0"].read_text("utf-8")


def test_a_prefix_in_each_title_is_named_until_the_user_has_stated_the_title():
    pages = [post(number, title=f"Viewing: Pier number {number}") for number in range(6)]
    assert '"Viewing: " in the title of 6 of 6 items. Try "title_from".' in lines_of(pages)[0]
    assert lines_of(pages, title_from="h1") == []


def test_a_title_cannot_turn_the_line_round():
    assert "\u202e" not in "".join(lines_of([post(number, title="Pier \u202e news") for number in range(6)]))


def test_what_a_new_selector_cuts_is_not_held_but_a_later_loss_is(blog, run):
    add_posts(blog, range(4))
    run()
    first_only = "-s", "MAINTEXT_SELECT=.story p:first-of-type"
    assert "4 changed" in run(*first_only)
    blog.add("/blog/0", page("<p>The pier is shut today, said the council.</p>"))
    assert "far shorter text" in run(*first_only)


def test_tags_that_only_some_posts_have_are_no_fault():
    pages = [post(number, byline=SIGNED + '<p class="tags">Tides</p>' * (number < 2)) for number in range(9)]
    assert lines_of(pages, fields=(*DEFAULT_FIELDS, "tags"), tags_from=".tags") == []


def test_what_only_most_titles_open_with_is_not_the_templates():
    titles = [f"{'Tides: ' * (number < 8)}Report number {number}" for number in range(10)]
    assert lines_of([post(number, title=title) for number, title in enumerate(titles)]) == []
