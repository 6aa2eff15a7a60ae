"""What a site puts around every body."""

from __future__ import annotations

import re
from copy import deepcopy
from functools import cache

from lxml import etree

from ...labels.labelled import MOSTLY, LabelledPage, align
from ...options import Options
from ...page.page import Page
from ...page.walk import Block
from ...read import read_page
from . import clutter
from .composer import Composer
from .dead_ends import consent_banner

BODY, NEXT_BODY = "[the body]", "[the next body]"
_LEAST_PARAGRAPHS, _PARAGRAPH_LENGTH = 4, 100
_CLAIMS = re.compile(r"<meta [^>]*>|<script[^>]*>[^<]*</script>|(?<=<body)[^>]*|</?article[^>]*>|<time[^>]*>[^<]*")


class RealParts:
    """Real pages taken apart, each at most once."""

    def __init__(self) -> None:
        self.body = cache(_real_body)
        self.frame = cache(_real_frame)


def without_claims(frame: str) -> str:
    """*frame* without the marks by which it says that it holds an article."""
    return _CLAIMS.sub("", frame)


def _labelled_blocks(source: LabelledPage) -> tuple[Page, list[Block]]:
    page = read_page(source.html, source.url, Options())
    share = align([block.text for block in page.blocks], source).share
    return page, [block for at, block in enumerate(page.blocks) if share[at] > MOSTLY and at != page.headline]


def _real_body(source: LabelledPage) -> str | None:
    """The markup of the smallest element that holds the whole body, but no headline."""
    page, body = _labelled_blocks(source)
    if not body:
        return None
    around_last = set(body[-1].element.iterancestors())
    holder = next((each for each in body[0].element.iterancestors() if each in around_last), None)
    if holder is None or holder.tag not in ("div", "section", "article", "main"):
        return None
    if page.headline is not None:
        page.blocks[page.headline].element.clear(keep_tail=True)
    return etree.tostring(holder, method="html", encoding="unicode", with_tail=False)


def _real_frame(source: LabelledPage, following: int = 0) -> str | None:
    """*source* with a marker for its body and, as preloaded ones, *following* copies of its article."""
    page, body = _labelled_blocks(source)
    paragraphs = [block.element for block in body if block.tag == "p" and len(block.text) > _PARAGRAPH_LENGTH]
    holds_others = any(block.element.find(".//p") is not None for block in body)
    if page.headline is None or len(paragraphs) < _LEAST_PARAGRAPHS or holds_others:
        return None
    place, headline = paragraphs[1], page.blocks[page.headline].element
    for block in body:
        block.element.clear(keep_tail=True)
    place.tag, place.text = "marker", BODY
    around_body = set(place.iterancestors())
    article = next((each for each in headline.iterancestors() if each in around_body), None)
    if following and article is not None and article.tag not in ("html", "body"):
        headline.set("data-headline", "")
        copy = deepcopy(article)
        for element in copy.iter():
            if element.tag == "marker":
                element.text = NEXT_BODY
            elif element.get("data-headline") is not None:
                words = page.blocks[page.headline].text.split()
                element.clear(keep_tail=True)
                element.text = " ".join(word[::-1] for word in words)
        for _ in range(following):
            article.addnext(deepcopy(copy))
    etree.strip_tags(page.root, "marker")
    return etree.tostring(page.root, method="html", encoding="unicode")


def invented_frame(w: Composer, title: str, article: str, after: str, is_bare: bool = False) -> str:
    site = w.phrase(2, 3).title()
    menu = w.wrap("nav", "menu|navigation|nav|", w.links(3, 8, 2))
    header = w.wrap(
        "header", "header|site-header|top|", w.wrap(w.pick("div", "div", "h1"), "logo|brand|", w.link(site)) + menu
    )
    about = (
        w.wrap("div", "widget|about|", f"<p>{w.other(3)}</p>")
        if w.chance(0.5)
        else w.maybe(0.6, f"<p>{w.other(2)}</p>")
    )
    sidebar = w.maybe(
        0.8,
        w.wrap("aside", "sidebar|side|rail|secondary|", clutter.related(w) + about + w.maybe(0.2, clutter.teasers(w))),
    )
    footer = w.wrap(
        "footer",
        "footer|site-footer|bottom|",
        w.links(2, 6, 3) + f"<p>© {2005 + w.number() % 22} {site}. {w.other(1)}</p>",
    )
    main = w.nest(w.wrap("main", "main|content|primary|", article + after), "container|wrapper|column|")
    columns = (main, sidebar) if w.chance(0.7) else (sidebar, main)
    layout = w.random.choices(
        ["plain", "table", "form", "noscript", "open aside", "streamed", "bare"], [30, 3, 2, 2, 2, 2, 6]
    )[0]
    layout = "bare" if is_bare else layout
    page = {
        "table": f"<table><tr><td colspan=2>{header}</td></tr>"
        f"<tr><td>{'</td><td>'.join(columns)}</td></tr></table>{footer}",
        "form": f"<form>{header}{''.join(columns)}{footer}</form>",
        "noscript": f"{header}<noscript>{main}</noscript>{sidebar}{footer}",
        "open aside": f"{header}<div>{sidebar.removesuffix('</aside>')}{main}</div>{footer}",
        "streamed": f'{header}<main><p>Loading…</p></main>{sidebar}{footer}<div hidden id="S:1">{article}</div>',
        "bare": article,
    }.get(layout) or header + w.nest("".join(columns), "page|layout|row|") + footer
    if layout != "bare" and w.chance(0.15):
        page = consent_banner(w) + page if w.chance(0.5) else page + consent_banner(w)
    return f"<html><head><title>{title}{w.one_of(f'| - {site}| – {site}')}</title></head><body>{page}</body></html>"
