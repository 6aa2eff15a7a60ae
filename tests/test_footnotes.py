"""Footnotes, and maths between single dollars, as GitHub reads them."""

import pytest
from samples import PARAGRAPHS, TITLE, URL

from scrapy_maintext import extract

MARKER = '<sup><a href="#n1" id="r1">1</a></sup>'


def article(body, head="", url=URL):
    return extract(f"{head}<title>{TITLE}</title><h1>{TITLE}</h1>{body}", url, algorithm="samples.everything")


@pytest.mark.parametrize(
    "note",
    [
        '<ol><li id="n1"><p>By tape.</p><p>Twice. <a href="#r1">↩</a></p></ol>',
        '<aside id="n1" role="note"><span>[<a href="#r1">1</a>]</span><p>By tape.</p><p>Twice.</p></aside>',
        '<div id="n1"><p><a href="#r1"><sup>[1] </sup></a>By tape.</p><p>Twice.</p></div>',
        '<dl><dt id="n1"><a href="#r1">1</a></dt><dd><p>By tape.</p><p>Twice.</p></dd></dl>',
        '<table id="n1"><colgroup></colgroup><tr><td><a href="#r1">[1]</a><td><p>By tape.</p><p>Twice.</p></table>',
    ],
)
def test_a_marker_and_its_note(note):
    found = article(f"<p>It is long.{MARKER} Very.</p>{note}")
    assert found.markdown == "It is long.[^1] Very.\n\n[^1]: By tape.\n\n    Twice."
    assert ("[1]" in found.text, "By tape." in found.html, "<footnote" in found.html) == (True, True, False)


def test_a_note_without_a_marker_stays_in_sight():
    found = article(f'<p>It is long.{MARKER}</p><ol><li id="n1">1 mile.<li id="n2">Unmarked.</ol>')
    assert found.markdown == "It is long.[^1]\n\n[^1]: 1 mile.\n\n2. Unmarked."


@pytest.mark.parametrize(
    "body",
    [
        f"<p>It is long.{MARKER}</p>",
        '<p>See step <a href="#n1">1</a>.</p><ol><li id="n1">Saw.</ol>',
        f'<p>It is long.{MARKER}</p><p id="n1">Another paragraph.</p>',
        '<p>It is long.<sup><a href="/other#n1">1</a></sup></p><ol><li id="n1">Saw.</ol>',
        f'<p>A{MARKER} b<sup><a href="#n2">2</a></sup></p><p><a name="n1">1</a> One.<br><a name="n2">2</a> Two.</p>',
    ],
)
def test_what_is_no_pair_stays_a_link(body):
    assert "[^" not in article(body).markdown


def test_labels_are_unique_and_what_follows_a_marker_stays_text():
    notes = '<ol><li id="n1">One.</ol><ol><li id="m1">Two.</ol>'
    found = article(f'<p>{MARKER}: a!{MARKER}(b) c<sup><a href="#m1">1</a></sup></p>{notes}').markdown
    assert found.startswith("[^1]\\: a\\![^1]\\(b) c[^3]\n\n[^1]: One.")
    assert found.endswith("[^3]: Two.")


def test_a_later_page_has_labels_of_its_own():
    pager = f'<div class="pagination"><a href="{URL}">1</a> <span>2</span> <a rel="next" href="?page=3">3</a></div>'
    body = f'<p>{PARAGRAPHS[0]}{MARKER}</p><ol><li id="n1">One.</ol>{pager}'
    assert "[^2-1]: One." in article(body, url=f"{URL}?page=2").markdown


def test_single_dollars_are_maths_only_where_a_page_draws_it():
    body = "<p>With $2n_i$ gates, from $5 to $10, in $HOME/$USER.</p>"
    escaped = "gates, from \\$5 to \\$10, in \\$HOME/\\$USER."
    assert article(body, '<script src="/mathjax.js"></script>').markdown == f"With $2n_i$ {escaped}"
    assert article(body).markdown == f"With \\$2n_i\\$ {escaped}"
