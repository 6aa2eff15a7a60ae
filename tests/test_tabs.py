"""Each tab's label stands over its panel, and setting them out never loses text."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import STORY, TEXT, URL, page, rendered

from scrapy_maintext import Verdict, extract

RADIOS = """<div class="tabbed-set"><input type="radio" checked><label>pip</label><div class="tabbed-content"><p>Run pip.</p></div>
    <input type="radio"><label>conda</label><div class="tabbed-content"><p>Run conda.</p></div></div>"""


@pytest.mark.parametrize("count", [1, 5])
def test_labels_may_stand_between_their_panels(count):
    assert rendered(RADIOS * count).markdown == "\n\n".join(["**pip**\n\nRun pip.\n\n**conda**\n\nRun conda."] * count)


def test_a_layout_with_a_button_is_no_bar_of_tabs():
    html = f"""<div class="container"><main><div class="inner">{"<i></i>" * 30}<article>{STORY}</article></div>
    <button>Back to top</button></main></div><div class="dialog"></div><div class="consent" hidden></div>{RADIOS}"""
    assert extract(html, URL, select="article").text == TEXT


def shown_only(page, options):
    is_kept = [not block.text.startswith(("npm", "Node", "Buy")) for block in page.blocks]
    return Verdict.cut(page.lengths * 0.0 + is_kept, 0.5)


def test_what_is_kept_in_one_panel_is_kept_in_the_others():
    tabs = """<ul role="tablist"><li role="tab">Python</li><li role="tab">Node</li></ul><div>
    <div role="tabpanel"><pre class="code">pip install weir</pre></div>
    <div role="tabpanel" hidden><pre class="code">npm install weir</pre><div class="advert">Buy the book</div></div></div>"""
    text = extract(page(STORY + tabs), URL, algorithm="test_tabs.shown_only").text
    assert "Python\n\npip install weir\n\nNode\n\nnpm install weir" in text
    assert "Buy" not in text


ELEMENTS = st.recursive(
    st.just("{}"),
    lambda inner: st.builds(
        lambda tag, names, parts: f"<{tag} {names}>{''.join(parts)}</{tag}>",
        st.sampled_from(["div", "div", "label", "button", "ul", "li"]),
        st.sampled_from(["", 'class="tabs"', 'class="tab-pane"', 'role="tablist"', 'role="tab"']),
        st.lists(inner, max_size=4),
    ),
    max_leaves=30,
)


@given(st.lists(ELEMENTS, max_size=4).map("".join))
def test_no_word_is_lost_in_any_nesting(markup):
    words = [f"w{at}x" for at in range(markup.count("{}"))]
    text = rendered(markup.format(*words)).text
    assert [word for word in words if word not in text] == []


@pytest.mark.parametrize(
    "bar",
    [
        f"<li>One{'<i></i>' * 30}, and the rest</li><li>Two</li>",
        "<div><article>One, and the rest</article></div><button>Top</button>",
    ],
    ids=["too large to be a label", "not alike"],
)
def test_what_is_no_label_stays_where_it_is(bar):
    article = rendered(f'<ul role="tablist">{bar}</ul><div>Shown</div><div hidden>Hidden</div><i role="tab"></i>')
    assert article.text.startswith("One, and the rest")
    assert "**" not in article.markdown


def test_a_panel_that_is_kept_in_part_adds_nothing():
    tabs = '<div><div role="tabpanel"><p>Open the gate.</p><p>Buy the book</p></div><div role="tabpanel"><p>Buy more</p></div></div>'
    assert "Buy" not in extract(page(STORY + tabs), URL, algorithm="test_tabs.shown_only").text


def without_labels(page, options):
    is_kept = [block.element.get("class") != "tab-label" and "Not" not in block.text for block in page.blocks]
    return Verdict.cut(np.array(is_kept, float), 0.5)


def test_a_set_that_is_mostly_kept_is_kept_whole_with_the_labels_around_it():
    def radios(**panels):
        return (
            '<div class="tabs">'
            + "".join(f"<label>{name}</label><div>{inner}</div>" for name, inner in panels.items())
            + "</div>"
        )

    inner = radios(Debian="<pre>apt</pre>", Mac='<p class="warning">Not supported.</p>', Fedora="<pre>dnf</pre>")
    text = extract(radios(Unix=inner, Windows="<pre>choco</pre>"), algorithm="test_tabs.without_labels").text
    assert text.split("\n\n") == ["Unix", "Debian", "apt", "Mac", "Not supported.", "Fedora", "dnf", "Windows", "choco"]
