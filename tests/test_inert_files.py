"""What a crawl writes does nothing when it is opened."""

import re

import pytest
import yaml
from blogs import post
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt
from samples import story

from scrapy_maintext.sites.export.drawings import inert_drawing
from scrapy_maintext.sites.export.folder import content_of

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
# Each reaches for BAIT.
ACTIVE = [
    "<script>fetch('BAIT')</script>",
    '<script href="BAIT"/>',
    f"<h:script {XHTML.replace('xmlns', 'xmlns:h')}>fetch('BAIT')</h:script>",
    """<rect width="9" height="9" onmouseover="fetch('BAIT')"/><svg onload="fetch('BAIT')"/>""",
    """<a href="javascript:fetch('BAIT')"><text>One</text></a><a xlink:href="BAIT" ping="BAIT"><text>Two</text></a>""",
    '<a href="data:text/html,BAIT"><text>Three</text></a>',
    '<image href="BAIT"/><image xmlns:x="http://www.w3.org/1999/xlink" x:href="BAIT"/><image href="/bait"/>',
    '<use href="BAIT#a"/><use href="bait.svg#a"/><g xml:base="BAIT"><use href="#a"/></g>',
    '<filter id="f"><feImage href="BAIT"/></filter><rect width="9" height="9" filter="url(#f)"/>',
    """<rect width="9" height="9" fill="url(BAIT#a)" mask="URL( 'BAIT')" cursor="\\75rl(BAIT), auto"/>""",
    """<rect width="9" height="9" style="mask: image-set('BAIT' 1x)"/>""",
    "<style>@import 'BAIT'; @import url(BAIT); svg { background: url(BAIT) }</style>",
    "<style>svg { background: image-set('BAIT' 1x) }</style>",
    "<style>@font-face { font-family: a; src: url(BAIT) } svg { background: u\\72l(BAIT) }</style>",
    "<style><![CDATA[</style><script>fetch('BAIT')</script>]]></style>",
    """<a><set attributeName="href" to="javascript:fetch('BAIT')"/><text>Four</text></a>""",
    f'<foreignObject><div {XHTML}><img src="BAIT"/><iframe src="BAIT"/><link rel="stylesheet" href="BAIT"/></div></foreignObject>',
    f'<foreignObject><meta {XHTML} http-equiv="refresh" content="0; url=BAIT"/></foreignObject>',
]
DRAWING = f"""<defs><linearGradient id="sky"><stop stop-color="teal"/><stop offset="1" style="stop-color: white"/></linearGradient>
    <path id="wave" d="M0 0h30v9z"/><style>g &gt; .sky {{ fill: url(#sky) }} text {{ font: 12px serif }}</style></defs>
    <g><rect class="sky" width="90" height="40"/></g><use xlink:href="#wave" y="50"/>
    <a href="https://example.org/"><text y="80" xml:space="preserve">Pi<tspan fill="red">é</tspan><tspan>r</tspan>  end</text></a>
    <image y="90" width="9" height="9" href="data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUQAOw=="/>
    <foreignObject x="100" width="90" height="40"><div {XHTML} style="color: blue">A <b>label</b></div></foreignObject>"""


def svg(content, prologue=""):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'{prologue}<svg {names} viewBox="0 0 200 100">{content}</svg>'


@pytest.mark.parametrize("active", ACTIVE)
def test_a_drawing_keeps_nothing_active_and_no_outside_reference(active):
    saved = inert_drawing(svg(f'<circle r="4"/>{active}').replace("BAIT", "https://example.org/bait").encode())
    assert not re.search(b"bait|script|onload", saved)
    assert etree.fromstring(saved)[0].attrib == {"r": "4"}


def test_a_saved_drawing_looks_as_it_did_and_loads_nothing(blog, other_site, run, browser):
    active = svg(DRAWING + f'<g display="none">{"".join(ACTIVE)}</g>', '<?xml-stylesheet href="BAIT"?>')
    blog.add("/plan.svg", active.replace("BAIT", other_site.url + "/bait"), "image/svg+xml")
    blog.add("/blog/1", post(1, paragraphs=[*story(1)[:2], '<img src="/plan.svg" alt="The plan">', *story(1)[2:]]))
    run("--images")
    tab = browser.new_page()
    tab.goto(blog.add("/plain.svg", svg(DRAWING), "image/svg+xml"))
    wanted = tab.screenshot()
    tab.goto(next(run.folder.rglob("*.svg")).as_uri())
    assert (tab.screenshot() == wanted, other_site.requests) == (True, [])


@pytest.mark.parametrize(
    ("prologue", "encoding"),
    [
        ('\n<?xml version="1.0" encoding="latin1"?><!-- Made by hand. -->', "latin-1"),
        ('<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [<!ENTITY name "é">]>', "utf-8-sig"),
        ("", "utf-16"),
    ],
)
def test_a_drawing_is_read_as_editors_save_it(prologue, encoding):
    content = svg(f"<text>{'&name;' if 'ENTITY' in prologue else 'é'}</text>", prologue)
    assert "<text>é</text>" in inert_drawing(content.encode(encoding)).decode()


@pytest.mark.parametrize(
    "content",
    [
        "",
        "<html><body>Not found</body></html>",
        svg("<g>"),
        svg("<text>&secret;</text>", '<!DOCTYPE svg [<!ENTITY secret SYSTEM "README.md">]>'),
    ],
)
def test_what_is_no_drawing_is_not_saved(content):
    assert inert_drawing(content.encode()) is None


TEXTS = st.lists(st.sampled_from([*"<>[]()!\\\"'`:#- xé", "<img src=x>", "![a](//b)", "\\x3C"])).map("".join)


@given(TEXTS, st.lists(TEXTS, min_size=1))
@example("Why <img src=x onerror=alert(1)> is a danger", ["[a](javascript:b)"])
def test_front_matter_has_no_markup_and_reads_back_the_same(title, tags):
    facts = {"title": title, "tags": tags}
    front_matter = content_of("https://a.example/", facts).decode().partition("\n---\n")[0]
    assert yaml.safe_load(front_matter) == {"url": "https://a.example/", **facts}
    assert "<" not in front_matter
    assert not re.search("<img|<a ", MarkdownIt("commonmark").render(front_matter))
