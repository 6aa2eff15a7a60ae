import re

from hypothesis import given
from hypothesis import strategies as st
from samples import PARAGRAPHS, STORY, TITLE, URL

from scrapy_maintext import extract


def article(body, size):
    return extract(
        f"<title>{TITLE}</title><h1>{TITLE}</h1>{body}", URL, algorithm="samples.everything", chunk_size=size
    )


def test_small_sections_merge_and_headings_start_with_the_title():
    chunks = article(f'<h2 id="a">Plan</h2><h3>Deck</h3>{STORY}<h2 id="b">Costs</h2>{STORY}', 600).chunks
    assert [(each["headings"], each["url"]) for each in chunks] == [
        ([TITLE, "Plan"], f"{URL}#a"),
        ([TITLE, "Costs"], f"{URL}#b"),
    ]


@given(st.integers(200, 900))
def test_a_heading_over_another_goes_with_that(size):
    chunks = article(f"<p>{PARAGRAPHS[0]}</p><h2>Plan</h2><h3>Deck</h3>{STORY}", size).chunks
    assert not any(each["text"].endswith(("Plan", "Deck")) for each in chunks)


def test_a_long_paragraph_is_cut_between_sentences():
    assert [each["text"] for each in article(f"<p>{' '.join(PARAGRAPHS)}</p>", 150).chunks] == PARAGRAPHS


def test_a_listing_keeps_its_fence_and_a_table_its_header():
    code = "\n".join(f"    plank({number})" for number in range(40))
    chunks = [each["markdown"] for each in article(f'<pre class="language-c">{code}</pre>', 200).chunks]
    assert len(chunks) > 3
    assert all(each.startswith("```c\n    plank(") and each.endswith(")\n```") for each in chunks)
    rows = "".join(f"<tr><td>{number}<td>oak" for number in range(40))
    chunks = [each["markdown"] for each in article(f"<table><tr><th>No.<th>Wood{rows}</table>", 200).chunks]
    assert len(chunks) > 2
    assert all(each.startswith("| No. | Wood |\n| --- | --- |\n") for each in chunks)


WORDS = st.lists(
    st.sampled_from([*PARAGRAPHS, "*", "x" * 300, "港。" * 90, f'<a href="/{"y" * 150}">plan</a>', "<br>"]),
    min_size=1,
    max_size=4,
).map(" ".join)
FORMS = (
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<pre>{}</pre>",
    "<ol><li>{}<li>b</ol>",
    "<blockquote>{}</blockquote>",
    "<table><tr><th>a<th>b<tr><td>{}<td>c</table>",
)
MARKUP = st.recursive(
    WORDS,
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), st.lists(inner, max_size=3).map("".join)),
    max_leaves=6,
)


@given(MARKUP, st.sampled_from([100, 350, 2_000]))
def test_chunks_fit_and_lose_no_text(markup, size):
    whole = article(markup, size)
    assert all(0 < len(each["markdown"]) <= size for each in whole.chunks)
    given_back = iter("".join(each["text"] for each in whole.chunks))
    assert all(letter in given_back for letter in "".join(whole.text.split()))


def test_the_pieces_of_a_text_within_many_quotes_stand_within_one():
    nested = f"{'<blockquote>' * 15}<p>{' '.join(PARAGRAPHS)}</p>{'</blockquote>' * 15}"
    assert [each["markdown"] for each in article(STORY + nested, 150).chunks[len(PARAGRAPHS) :]] == [
        f"> {each}" for each in PARAGRAPHS
    ]


SENTENCES = st.lists(st.sampled_from(PARAGRAPHS), min_size=1, max_size=6).map(" ".join)


@given(st.lists(st.lists(SENTENCES, min_size=1, max_size=3), min_size=2, max_size=6), st.integers(200, 900))
def test_a_term_stays_with_its_description_and_gives_its_chunks_its_anchor(descriptions, size):
    entries = (
        f'<dt id="t{at}">term_{at}</dt><dd>{"".join(f"<p>In {at}, {each}</p>" for each in paragraphs)}</dd>'
        for at, paragraphs in enumerate(descriptions)
    )
    first, *others = article(f'<h2 id="all">Settings</h2><dl>{"".join(entries)}</dl>', size).chunks
    assert first["url"] == f"{URL}#all"
    assert not any(re.search(r"(term_\d|Settings)$", each["text"]) for each in (first, *others))
    for chunk in others:
        assert re.search(r"#t\d$", chunk["url"])
        if opening := re.match(r"(?:term_|In )(\d)", chunk["text"]):
            assert chunk["url"] == f"{URL}#t{opening[1]}"


@given(
    st.lists(st.tuples(SENTENCES, st.integers(1, 40)), min_size=1, max_size=4),
    st.sampled_from(["<p>{} Like so:</p><pre>{}</pre>", "<p>{}</p><p>deck.py</p><pre>{}</pre>"]),
    st.sampled_from(["{}", "<ol><li>{}</ol>", "<blockquote>{}</blockquote>"]),
    st.integers(200, 900),
)
def test_a_listing_stays_with_the_line_that_introduces_it(listings, form, holder, size):
    body = "".join(form.format(f"{at}) {text}", f"plank({at})\n" * lines) for at, (text, lines) in enumerate(listings))
    chunks = article(f"<p>{PARAGRAPHS[0]}</p>{holder.format(body)}", size).chunks
    assert not any(each["text"].endswith(("so:", "deck.py")) for each in chunks)
