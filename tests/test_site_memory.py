import pytest
from samples import NOTICE, page, site_page, story
from spiders import ADDON

from scrapy_maintext import MainTextError, Options
from scrapy_maintext.crawl.job import run_job
from scrapy_maintext.crawl.site_memory import SiteMemory
from scrapy_maintext.read import Input

REMEMBERING = {"MAINTEXT_SITE_MEMORY": True, "CONCURRENT_REQUESTS": 1, **ADDON}


def visit(memory, html, site="example.com", **options):
    extraction = run_job(Input(html, f"https://{site}/"), Options(**options), (), memory.template(site))
    memory.learn(site, extraction.observation)
    return extraction.values["text"]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


@pytest.fixture
def memory():
    return SiteMemory(100_000)


@pytest.mark.parametrize("algorithm", ["learned", "extmaintext"])
def test_what_recurs_on_a_site_is_template(memory, algorithm):
    texts = [visit(memory, site_page(number), algorithm=algorithm) for number in range(5)]
    assert [NOTICE in text for text in texts] == [True, True, False, False, False]
    assert texts[-1] == "\n\n".join(story(4))
    assert NOTICE in visit(memory, site_page(5), "other.example", algorithm=algorithm)


@pytest.mark.parametrize("retitled", [False, True])
def test_a_copy_or_reprint_keeps_its_whole_body(memory, retitled):
    for number in range(6):
        html = page(paragraphs(story(0)), title=f"Pier closes, says report {number * retitled}")
        assert visit(memory, html) == "\n\n".join(story(0))


def test_an_article_that_grows_keeps_its_whole_body(memory):
    texts = []
    for number in range(6):
        texts += story(number)
        assert visit(memory, page(paragraphs(texts))) == "\n\n".join(texts)


def test_an_article_quoted_on_listings_keeps_its_lead(memory):
    def teaser(number):
        return f'<h2><a href="/{number}">Report number {number} from the pier</a></h2>{paragraphs(story(number)[:2])}'

    for listing in range(1, 6):
        visit(
            memory,
            page(
                teaser(0) + teaser(10 * listing) + teaser(10 * listing + 1), title=f"Everything under topic {listing}"
            ),
        )
    assert visit(memory, site_page(0, notice="")) == "\n\n".join(story(0))


def test_a_manuals_subheadings_and_code_may_recur(memory):
    for number in range(6):
        first, *rest = story(number)
        text = visit(
            memory,
            page(
                f"<p>{first}</p><h2>Example</h2><pre>import pier</pre>{paragraphs(rest)}",
                title=f"Function {number} of the library",
            ),
        )
    assert "Example\n\nimport pier" in text


def test_memory_is_bounded_per_site_and_in_all():
    one, many = SiteMemory(100_000), SiteMemory(1_000)
    for number in range(12):
        visit(one, page(paragraphs(f"Line {line} of report {number}, which goes on." for line in range(900))))
    for number in range(80):
        visit(many, site_page(number), f"site{number}.example")
    assert 2_000 < one.size < 4_600
    assert 900 < many.size <= 1_000
    assert (many.template("site0.example").pages, many.template("site79.example").pages) == (0, 1)


@pytest.mark.parametrize("workers", [0, 1])
def test_memory_survives_a_pause(site, crawl, tmp_path, workers):
    urls = [site.add(f"/{number}", site_page(number)) for number in range(4)]
    settings = {"JOBDIR": str(tmp_path / "job"), "MAINTEXT_WORKERS": workers, **REMEMBERING}
    assert NOTICE in crawl("url_only", urls[:3], **settings).items[0]["text"]
    assert crawl("url_only", urls[3:], **settings).items[0]["text"] == "\n\n".join(story(3))


def test_the_first_format_opens(memory, tmp_path):
    file = tmp_path / "memory.jsonl"
    file.write_text(
        '{"version": 1}\n{"site": "a.example", "pages": 2, "once": [[1, [5, 6]]], "recurring": [[2, [2, [7]]]], "places": [[3, [2, 1.5]]]}\n'
    )
    memory.load(file)
    known = memory.template("a.example")
    assert (known.pages, known.recurring, known.places) == (2, {2: (2, (7,))}, {3: (2, 1.5)})
    memory.save(tmp_path / "again.jsonl")
    assert (tmp_path / "again.jsonl").read_text() == file.read_text()


@pytest.mark.parametrize(
    ("content", "message"), [('{"version": 99}', "format version 99"), ("oops", "cannot read the site memory")]
)
def test_an_unreadable_memory_is_named(memory, tmp_path, content, message):
    (tmp_path / "memory.jsonl").write_text(content)
    with pytest.raises(MainTextError, match=message):
        memory.load(tmp_path / "memory.jsonl")
