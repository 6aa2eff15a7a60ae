"""Invented pages for tests to build on."""

from random import Random

import numpy as np

from scrapy_maintext import Verdict, extract

URL = "https://news.example.com/2026/pier"
TITLE = "Pier to get a new deck before the summer"
PARAGRAPHS = [
    "The town pier will close for six weeks in April while its wooden deck is replaced, the council said on Monday.",
    "Surveyors found that one plank in five had rotted through, and that several of the bolts below had rusted away.",
    "Anglers will be allowed to use the north wall in the meantime, although the cafe at the far end has to shut.",
    "The old planks are to be sold to the public, and the money raised will pay for new benches along the front.",
]
STORY = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
TEXT = "\n\n".join(PARAGRAPHS)
MENU = "".join(f'<li><a href="/{name}">{name.title()}</a></li>' for name in ("news", "sport", "weather", "contact"))


def page(body=STORY, head="", title=TITLE, byline="", lang="en"):
    return f"""<!doctype html><html lang="{lang}"><head><title>{title} | Coast News</title>{head}</head><body>
    <div class="top"><ul class="menu">{MENU}</ul></div>
    <main><article><h1>{title}</h1>{byline}<div class="story">{body}</div></article></main>
    <aside class="sidebar"><h3>Most read</h3><ul><li><a href="/a">Lifeboat called out to a floating shed</a></li></ul></aside>
    <footer><p class="legal">© Coast News. All rights reserved.</p></footer></body></html>"""


def everything(page, options):
    """An algorithm that keeps every block."""
    return Verdict.cut(np.ones(len(page.blocks)), 0.5)


def all_but_cells(page, options):
    return Verdict.cut(np.array([float(block.tag != "td") for block in page.blocks]), 0.5)


def rendered(markup, url=URL):
    """The article of *markup* with nothing dropped, to test the renderers alone."""
    return extract(f"<body>{markup}", url, algorithm="samples.everything")


NOTICE = (
    "The people who make this paper live in the town that it serves, and have done so ever since the first edition."
)


def story(number):
    """Paragraphs that no other number's story has."""
    random = Random(number)
    return [" ".join(random.sample(text[:-1].lower().split(), 16)).capitalize() + "." for text in PARAGRAPHS]


def site_page(number, notice=f"<p>{NOTICE}</p>"):
    """A page of a site whose every story ends in a notice that reads like a part of it."""
    return page(
        "".join(f"<p>{text}</p>" for text in story(number)) + notice, title=f"Report number {number} from the pier"
    )


def _teaser(number):
    return f"""<article class="teaser"><h2><a href="/2026/{number}">{story(number)[0][:50]}</a></h2>
    <p class="byline">By Petra Lindgrove <time datetime="2026-03-1{number}">1{number} March 2026</time></p>
    <p>{story(number)[1]}</p><a href="/2026/{number}">Read more</a></article>"""


LISTING = f"""<!doctype html><html lang="en"><head><title>News | Coast News</title></head><body>
    <div class="top"><ul class="menu">{MENU}</ul></div>
    <main><h1>News</h1>{"".join(map(_teaser, range(9)))}</main></body></html>"""

POSTS = [
    (
        "oldsalt",
        "2026-03-01",
        "The planks that I bought from the pier are full of old nails. What should I do with them?",
    ),
    ("marram", "2026-03-02", "Just pull them out with a claw bar, and plane the faces afterwards. It took me a day."),
    ("tern_42", "2026-03-04", "No, do not plane them. You will miss one nail, and that will be the end of your blade."),
]
_POSTED = "".join(
    f"""<div class="post"><div class="profile"><a class="username" href="/members/{author}">{author}</a>
    <div>Posts: 120</div></div><div class="postbody"><time datetime="{day}">{day}</time>
    <div class="content">{text}</div><a href="/reply">Reply</a> <a href="/quote">Quote</a></div></div>"""
    for author, day, text in POSTS
)
THREAD = f"""<!doctype html><html lang="en"><head><title>Nails in old planks | Coast Forum</title></head><body>
    <div class="top"><ul class="menu">{MENU}</ul></div>
    <div class="thread"><h1>Nails in old planks</h1>{_POSTED}</div></body></html>"""
