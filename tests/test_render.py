import io
import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from samples import PARAGRAPHS, STORY, TEXT, URL, page, rendered
from scrapy import exporters

from scrapy_maintext import extract
from scrapy_maintext.options import ATTRIBUTES
from scrapy_maintext.page.characters import one_line

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
GFM.validateLink = lambda url: True  # As a careless renderer would.


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>un<wbr>break<b>able</b> <i>words</i></p>", "unbreakable words"),
        ("<div>loose<p>block</p>text</div>", "loose\n\nblock\n\ntext"),
        ("<p><a href=/a>News</a><a href=/b>Sport</a></p>", "News Sport"),
        ("<p>one<br>two<br> <br>three</p>", "one\ntwo\n\nthree"),
        ("<p>soft\xadware  and\xa0\n more</p>", "software and more"),
        (
            "<p>10<sup>-6</sup> m<sup>2</sup>, 1<sup>st</sup>, x<sup>a+b</sup>, H<sub>2</sub>O</p>",
            "10⁻⁶ m², 1st, x^(a+b), H2O",
        ),
        ("<p>1840<sup><a href=#n>2</a></sup> or 12<a href=#n><sup>3</sup></a></p>", "1840[2] or 12[3]"),
        ("<p><ruby>港<rp>(</rp><rt>みなと</rt><rp>)</rp></ruby>へ</p>", "港へ"),
        ('<p><i class="material-icons">check</i>Done<span class="sr-only"> (new window)</span></p>', "Done"),
        ('<p>Fine <img class="emoji" alt="👍" src=a.png> indeed</p>', "Fine 👍 indeed"),
        ("<p><math><mfrac><mi>a</mi><msqrt><mi>b</mi></msqrt></mfrac></math></p>", r"\frac{a}{\sqrt{b}}"),
        ('<p>So <span class="MathJax">x2</span><script type="math/tex">x^2</script> grows</p>', "So x^2 grows"),
        ('<pre><span class="ln">1</span>if a:\n<span class="ln">2</span>\tb()</pre>', "if a:\n\tb()"),
        ("<table><tr><td><pre>1\n2</pre><td><pre>a\n b</pre></table>", "a\n b"),
        ('<table><tr><td class="gutter"><pre>1\n2</pre><td><pre>a\n b</pre></table>', "a\n b"),
        (
            '<pre><span class="code-line">a</span><span class="line">b</span>\n<span class="line">c\n</span>d</pre>',
            "a\nb\nc\nd",
        ),
        ("<pre><div>a</div><div></div><div>b<br></div></pre>", "a\n\nb"),
        ("<ul><li>one<ul><li>two</ul><li>three</ul>", "one\ntwo\nthree"),
        ("<table><tr><th>a<th>b<th>c<tr><td rowspan=2>1<td colspan=2>2<tr><td><td>3</table>", "a\tb\tc\n1\t2\n\t\t3"),
        ('<p>seen</p><p style="DISPLAY: none">not</p><div class="accordion-body" hidden>later</div>', "seen\n\nlater"),
        (
            '<p class="hidden">not</p><p class="hidden md:block">wide <i class=icon aria-hidden=true>star</i></p>',
            "wide",
        ),
        ("<pre><span><b>9</b><i>a</i></span>\n<span><b>10</b><i>b</i></span></pre>", "a\nb"),
        ('<pre><span class="mi">1</span> a\n<span class="mi">2</span> b</pre>', "1 a\n2 b"),
        ("<pre><b>1</b>\n<b>2</b></pre>", "1\n2"),
        ("<pre><div><div>sql</div><div><code>select 1</code></div></div></pre>", "select 1"),
        ('<div><div>sql <button>Copy</button></div><pre class="lang-sql">select 1</pre></div>', "select 1"),
        ('<div class="fragment"><div class="line">if a:</div>\n<div class="line">  b</div></div>', "if a:\n  b"),
        ('<p style="white-space: pre-line">one\ntwo</p>', "one\ntwo"),
        ('<p><b>deep</b><span class="classifier">bool</span></p>', "deep bool"),
        (
            '<p>It ran on Power<span class="c1">Shell and on Java</span><span class="c2">Script too.</span></p>',
            "It ran on PowerShell and on JavaScript too.",
        ),
        ('<p>A <span>weir<span class="tooltip-content">a low dam</span></span> holds</p>', "A weir holds"),
        ('<p>Sum:</p><div class="math"><span>(1)</span>\\[a^2\\]</div>', "Sum:\n\na^2"),
        (
            "<p><math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mi>sin</mi><mi>x</mi></math></p>",
            r"∑_{i}^{n}\sin x",
        ),
        ('<p><i class="icon" aria-hidden="true">Left open, it holds the text.</p>', "Left open, it holds the text."),
        ("<p>* # &lt;tag&gt; 2019.</p>", "* # <tag> 2019."),
    ],
)
def test_text(markup, text):
    assert rendered(markup).text == text


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<p>a<b> bold </b>and <i><b>both</b></i>, <s>gone</s></p>", "a **bold** and ***both***, ~~gone~~"),
        ("<p>x<b>(y)</b>z</p>", "x<strong>(y)</strong>z"),
        ("<p>2019. A *star*, snake_case, &lt;tag&gt;</p>", r"2019\. A \*star\*, snake_case, \<tag>"),
        ("<p>Wow!<a href='a b(1)'>link</a></p>", r"Wow\![link](https://news.example.com/2026/a%20b%281%29)"),
        ('<p>See <a href=" JaVa&#9;Script:x()">this</a></p>', "See this"),
        ("<p>Call <a href=/f><code>f(`x`)</code></a></p>", "Call [``f(`x`)``](https://news.example.com/f)"),
        ('<p>a</p><div class="highlight-python"><pre>b</pre></div>', "a\n\n```python\nb\n```"),
        ("<ol start=9><li>a<li>b<ul><li>c</ul><li value=20>d</ol>", "9. a\n10. b\n    - c\n\n<!-- -->\n\n20. d"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        ("<p>a</p><blockquote><p>b</p><pre>c</pre></blockquote>", "a\n\n> b\n>\n> ```\n> c\n> ```"),
        (
            "<table><tr><th>a<th>b<tr><td rowspan=2>1<td>x|y<tr><td>2<br>3</table>",
            "| a | b |\n| --- | --- |\n| 1 | x\\|y |\n|  | 2<br>3 |",
        ),
        ("<table><tr><td><p>Only</p><p>layout</p></table>", "Only\n\nlayout"),
        ("<p>a</p><h2><b>1</b><b>. Bold</b></h2><p>b<sup>[4]</sup></p>", "a\n\n## 1. Bold\n\nb\\[4\\]"),
        ("<table><tr><td>a<td>b<td>c<tr><td>1<td>2<td>3</table>", "| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | 3 |"),
        ("<p>a</p><h2>C#</h2><hr><p>b</p>", "a\n\n## C\\#\n\n***\n\nb"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n\n<!-- -->\n\n1. b"),
        ("<ol><li>a</ol><ol><li>b</ol>", "1. a\n\n<!-- -->\n\n1. b"),
        ("<ul><li><input type=checkbox>flour<li>salt</ul>", "- flour\n- salt"),
        ("<p>It costs $5.</p><p>From $5 to $7.</p>", "It costs $5.\n\nFrom \\$5 to \\$7."),
        ("<p>So \\(a_i\\) and $$b^2$$, but \\(see above\\).</p>", r"So $a_i$ and $b^2$, but \\(see above\\)."),
        ('<p>a</p><div class="admonition tip"><p class="title">Hint</p><p>b</p></div>', "a\n\n> **Hint**\n>\n> b"),
        ('<p>a</p><div class="callout callout-warning">Mind the gap.</div>', "a\n\n> **Warning**\n>\n> Mind the gap."),
        (
            '<p>a</p><div class="note"><table><tr><td><img alt="[Note]" src=n.png><th>Note<tr><td><td>b</table></div>',
            "a\n\n> **Note**\n>\n> b",
        ),
        (
            '<p>a</p><dl class="py class"><dt>A(<em>x</em>)<dd>b<dl class="py method"><dt>f()<dd>c</dl></dl>',
            "a\n\n## `A(x)`\n\nb\n\n### `f()`\n\nc",
        ),
        ("<dl><dt>weir<dd>A low dam.</dl>", "**weir**\n\nA low dam."),
        ('<p>a</p><a href="/2"><img alt="Next" src="n.png"></a><p>b</p>', "a\n\nb"),
        ('<p>a</p><video><source src="/v.mp4"></video><p>b</p>', "a\n\n[Video](https://news.example.com/v.mp4)\n\nb"),
        ('<p>If <math alttext="a<b"></math> holds</p>', r"If $a<b$ holds"),
    ],
)
def test_markdown(markup, markdown):
    assert rendered(markup).markdown == markdown


@pytest.mark.parametrize(
    "picture",
    [
        '<img src="/big.jpg">',
        '<img src="data:image/gif;base64,AA" data-src="/big.jpg">',
        '<img src="/small.jpg" srcset="/small.jpg 300w, /big.jpg 1200w,/mid.jpg 900w">',
        '<img src="/blank.gif"><noscript><img src="/big.jpg"></noscript>',
        '<picture><source srcset="/big.jpg 2x"><img></picture>',
        '<img src="/big.jpg"><img src="/count.gif" width=1 height=1>',
    ],
)
def test_a_picture_has_its_real_source_and_its_caption(picture):
    article = extract(
        page(STORY.replace("</p>", f"</p><figure>{picture}<figcaption>The old deck</figcaption></figure>", 1)), URL
    )
    assert article.text == TEXT
    assert article.markdown == "\n\n".join(
        [PARAGRAPHS[0], "![](https://news.example.com/big.jpg)", "The old deck", *PARAGRAPHS[1:]]
    )
    assert (
        '<figure><img src="https://news.example.com/big.jpg" alt="">\n<figcaption>The old deck</figcaption></figure>'
        in article.html
    )


def test_html_keeps_structure_and_nothing_else():
    markup = '<div onclick="x()"><ol start=3><li class=a>b</ol><table><tr><th><th>c<tr><td colspan=2 style="">d</table></div>'
    assert (
        rendered(markup).html
        == '<ol start="3"><li>b</li></ol>\n<table><tr><th></th><th>c</th></tr>\n<tr><td colspan="2">d</td></tr></table>'
    )


def test_html_keeps_the_ids_that_are_linked_to():
    markup = """<p id="lead">a<sup><a href="#n1">1</a></sup></p><section id='b"c'><h2>b</h2><p id="d">d</p></section>
        <ol><li id="n1"><p>note</p></ol>"""
    assert rendered(markup, None).html == (
        '<p>a<sup><a href="#n1">[1]</a></sup></p>\n<h2 id="b&quot;c">b</h2>\n<p>d</p>\n<ol><li id="n1">note</li></ol>'
    )


def test_a_pull_quote_is_not_repeated():
    quote = '<blockquote class="pullquote">“One plank in five had rotted through”</blockquote>'
    assert extract(page(quote + STORY), select=".story").text == TEXT


def test_a_manual_may_give_a_note_again():
    note = "<p>This function is not safe to call from more than one thread at a time, so take the lock before.</p>"
    assert rendered(STORY + "".join(f"<h2>{name}</h2>{note}" for name in "ab")).text.count("take the lock") == 2


def test_a_reply_may_quote_a_post():
    html = f"<div><p>{PARAGRAPHS[0]}</p></div><div><blockquote>{PARAGRAPHS[0]}</blockquote><p>I doubt it.</p></div>"
    assert rendered(html).text.count(PARAGRAPHS[0]) == 2


NASTY = st.lists(
    st.sampled_from(
        [*"*_`~[]()<>!#|\\&$-+=:. 1a", "&amp;", "<script>", "](javascript:x)", "```", "---", "1.", "é", "港", "。"]
    ),
    min_size=1,
    max_size=6,
).map("".join)
LINKS = st.sampled_from(
    [
        "/a",
        "javascript:x",
        "\x01javascript:x",
        "data:text/html,x",
        'a"onload="x',
        "a) <script>",
        "&#106;avascript:x",
        "vbscript:x",
    ]
)


def wrapped(inner, tags):
    return st.builds(
        "<{0}>{1}</{0}>".format, st.sampled_from(tags), st.lists(inner, min_size=1, max_size=3).map("".join)
    )


INLINE = st.recursive(
    NASTY.map(escape) | st.just("<br>"),
    lambda inner: (
        wrapped(inner, ["b", "i", "s", "code", "span"])
        | st.builds('<a href="{}">{}</a>'.format, LINKS.map(escape), inner)
    ),
    max_leaves=6,
)
BLOCKS = st.recursive(
    wrapped(INLINE, ["p", "h3", "pre"]),
    lambda inner: (
        wrapped(inner, ["div", "blockquote"])
        | wrapped(wrapped(inner, ["li"]), ["ul", "ol"])
        | st.builds("<table><tr><th>a</th><th>b</th></tr><tr><td>{}</td><td>{}</td></tr></table>".format, inner, inner)
    ),
    max_leaves=4,
)
UNSAFE = st.builds('<img src="{}" alt="{}" onerror="x">'.format, LINKS.map(escape), NASTY.map(escape)) | st.builds(
    '<p>a <math alttext="{}"></math></p>'.format, NASTY.map(escape)
)


def letters_of(markup):
    return "".join("".join(etree.HTML(f"<body>{markup}").itertext()).split())


@given(BLOCKS)
def test_a_reader_of_any_output_sees_the_same_text(markup):
    article = rendered(f"<p>Start</p>{markup}")
    assert letters_of(GFM.render(article.markdown)) == letters_of(article.html) == "".join(article.text.split())


@given(st.lists(BLOCKS | UNSAFE, max_size=4).map("".join), st.sampled_from([URL, None]))
def test_no_output_can_run_a_script(markup, url):
    article = rendered(f"<p>Start</p>{markup}", url)
    for element in etree.HTML(article.html + GFM.render(article.markdown)).iter():
        assert element.tag != "script"
        assert set(element.attrib) <= {"href", "src", "alt", "class", "start", "value"}
        assert not re.match(r"\W*(javascript|vbscript|data):", element.get("href") or element.get("src") or "")


@given(st.text(st.characters() | st.characters(categories=["Cs", "Cc"]) | st.sampled_from("\ufffe\uffff"), max_size=20))
def test_every_exporter_can_write_every_attribute(text):
    quoted = escape(text) + "".join(f"&#{ord(each)};" for each in text)
    escapes = "".join(f"\\u{ord(each):04x}" for each in text if ord(each) < 0x10000)
    head = f'<meta name="description" content="{quoted}"><link rel=canonical href="/{quoted}"><script type="application/ld+json">'
    head += (
        f'{{"@type": "Article", "author": "Ann{escapes}", "image": "/{escapes}", "publisher": "{escapes}"}}</script>'
    )
    body = f'<p>a{quoted} <a href="/{quoted}">b</a><img src=/a alt="{quoted}"></p><pre>{quoted}</pre>'
    article = extract(page(body, head, title=f"T{quoted}"), URL, select=".story")
    item = {name: getattr(article, name) for name in ATTRIBUTES}
    for exporter in exporters.CsvItemExporter, exporters.JsonLinesItemExporter, exporters.XmlItemExporter:
        writer = exporter(file := io.BytesIO(), encoding="utf-8")
        writer.export_item(item)
        writer.finish_exporting() if exporter is exporters.CsvItemExporter else None
        assert not re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]", file.getvalue().decode())


@given(st.text())
def test_one_line_is_settled_at_once(text):
    assert one_line(one_line(text)) == one_line(text) == " ".join(one_line(text).split())


TEX = st.sampled_from(
    [
        *[
            r"\|",
            r"|",
            r"\$5",
            r"*",
            r"^*",
            r"_i",
            r"{a}",
            r"\\",
            r"&",
            r"<",
            r">",
            r"x",
            r"\begin{align*}",
            r"[",
            r"]",
            r"(",
            r")",
            r"~",
            r"#",
            r"\,",
            r"\operatorname*",
            r"\`{a}",
            r"<b>",
            r"</i>",
        ],
        " ",
    ]
)


@given(st.lists(TEX, max_size=10).map("".join), st.booleans())
def test_a_formula_reads_back_the_same(middle, is_in_table):
    tex = " ".join(f"a{middle}z".split())
    formula = f'So <math alttext="{escape(tex)}"></math> holds'
    markdown = rendered(f"<table><tr><th>a<th>b<tr><td>{formula}<td>c</table>" if is_in_table else formula).markdown
    inline = [
        each
        for token in MarkdownIt().enable("table").use(dollarmath_plugin).parse(markdown)
        for each in token.children or ()
    ]
    (found,) = [each.content for each in inline if each.type == "math_inline"]
    # A space, which TeX ignores, keeps a tag or a link harmless for a reader that knows no maths.
    assert found == tex or (found.replace(" ", "") == tex.replace(" ", "") and ("<" in tex or "](" in tex))
    assert not any(
        each.type in ("html_inline", "link_open")
        for token in MarkdownIt().parse(markdown)
        for each in token.children or ()
    )


@pytest.mark.parametrize(
    ("markup", "code"),
    [
        ('<pre><span class="line diff remove">  --insecure</span>\n<span class="line line-add">  --safe</span>', "-  --insecure\n+  --safe"),
        ('<pre><span class="line removed">-old</span>\n<span class="line added">+new</span>', "-old\n+new"),
        ('<pre><span class="add">sum</span>\n<span class="line add-comment">note</span>', "sum\nnote"),
        ('<pre>let <span><span class="twoslash-popup-container"><p>A number</p></span>port</span> = 80', "let port = 80"),
        ('<div class="mermaid">graph TD<br>A --> B</div>', "graph TD\nA --> B"),
    ],
)  # fmt: skip
def test_a_listing_has_its_signs_and_no_popups(markup, code):
    assert rendered(markup).text == code


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("请<b>重新</b>\n启动\n<b>电脑</b>", "请**重新**启动**电脑**"),
        ("请<b>重新</b> 启动\nLinux", "请**重新** 启动 Linux"),
        ("다시\n<b>시작</b>", "다시 **시작**"),
    ],
)
def test_a_wrapped_line_is_no_space_only_between_chinese_or_japanese(markup, markdown):
    article = rendered(f"<p>{markup}")
    assert (article.markdown, article.text) == (markdown, markdown.replace("*", ""))
