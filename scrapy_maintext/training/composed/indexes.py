"""Pages that lead to others or offer something: listings, products and a site's own tools."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from . import clutter
from .composer import Composer


def price(w: Composer) -> str:
    return w.wrap("div", "price|amount|", w.one_of("${}.99|{},00 €|¥{}|£{}|{} kr|{} руб.").format(w.number()))


def listing(w: Composer) -> str:
    tag, title = w.pick("article", "div", "li"), w.pick("h2", "h2", "h3", "div")
    has_picture, has_summary, has_date, has_price = (w.chance(each) for each in (0.6, 0.7, 0.5, 0.15))

    def entry() -> str:
        parts = ['<img src="/t.jpg">'] if has_picture else []
        parts.append(w.wrap(title, "title|entry-title|", w.link(w.phrase(4, 10))))
        if has_price:
            parts.append(price(w))
        elif has_date:
            parts.append(clutter.byline(w))
        if has_summary:
            parts.append(f"<p>{w.other(3)}</p>")
        return w.wrap(tag, "teaser|card|item|post|result|", "".join(parts))

    entries = "".join(entry() for _ in w.times(3, w.pick(8, 20)))
    pager = w.wrap("div", "pagination|pager|", " ".join(w.link(str(number)) for number in w.times(2, 6)))
    return (
        w.maybe(0.25, f"<p>{w.other(2)}</p>") + w.wrap("div", "list|posts|results|grid|", entries) + w.maybe(0.5, pager)
    )


def product(w: Composer) -> str:
    order = f"<form><select></select><input><button>{w.one_of(f'Add to cart|Buy now|{w.phrase(1, 2)}')}</button></form>"
    facts = "".join(
        f"<tr><th>{w.phrase(1, 2)}</th><td>{w.number()} {w.one_of('cm|kg|W|')}</td></tr>" for _ in w.times(2, 8)
    )
    description = w.wrap(
        "div", "description|details|", f"<p>{w.other(4)}</p>" + w.maybe(0.6, f"<table>{facts}</table>")
    )
    return w.wrap("div", "product|product-detail|item|", f'<img src="/p.jpg">{price(w)}{order}{description}')


def archive(w: Composer) -> str:
    """A blog's posts of one tag or month, in full. Often there is only one."""
    tag, title = w.pick("article", "article", "div"), w.pick("h2", "h2", "h1", "h3")

    def post() -> str:
        heading = w.wrap(title, "entry-title|post-title|", w.link(w.phrase(3, 9)))
        text = "".join(f"<p>{w.other(4)}</p>" for _ in w.times(2, 10))
        return w.wrap(tag, "post|hentry|entry|", heading + clutter.byline(w) + w.wrap("div", "entry-content|", text))

    return "".join(post() for _ in w.times(1, w.pick(1, 1, 3, 6)))


def link_index(w: Composer) -> str:
    """All of a site's pages, tags or threads."""
    if w.chance(0.5):
        return "".join(w.maybe(0.5, f"<h2>{w.phrase(1, 1)}</h2>") + w.links(2, 15, w.pick(1, 6)) for _ in w.times(1, 4))
    heads = "".join(f"<th>{each}</th>" for each in w.one_of("Topic,Replies,Last post|Summary,Id,Modified").split(","))
    row = "<tr><td>{}</td><td>{}</td><td>{} by {}</td></tr>"
    rows = (
        row.format(w.link(w.phrase(3, 8)), w.number(), clutter.moment(w), w.link(w.phrase(1, 1)))
        for _ in w.times(2, 20)
    )
    return f"<table><tr>{heads}</tr>{''.join(rows)}</table>"


def history(w: Composer) -> str:
    line = '<li><input type="checkbox"> {} {} {} – {} <span>+{} B</span></li>'
    lines = (
        line.format(w.link(w.one_of("diff|prev|cur")), clutter.moment(w), w.phrase(1, 1), w.phrase(1, 4), w.number())
        for _ in w.times(1, 12)
    )
    return w.maybe(0.5, f"<p>{w.other(2)}</p>") + f"<form><ul>{''.join(lines)}</ul><button>Compare</button></form>"


def editor(w: Composer) -> str:
    notice = f"<p>{w.other(2)}</p>"
    buttons = "<button>Save</button> <button>Preview</button>"
    return w.maybe(0.7, notice) + f"<form><textarea></textarea><input>{buttons}</form>" + w.maybe(0.3, notice)


def form(w: Composer) -> str:
    fields = "".join(f"<div><label>{w.phrase(1, 3)}</label><input></div>" for _ in w.times(1, 6))
    return w.maybe(0.5, f"<p>{w.other(1)}</p>") + f"<form>{fields}<button>{w.phrase(1, 1)}</button></form>"


def profile(w: Composer) -> str:
    facts = w.random.sample(["Joined", "Last seen", "Posts", "Location", "Website", "Groups", "Topics"], 4)
    rows = "".join(f"<dt>{each}</dt><dd>{w.pick(w.number(), clutter.day(w))}</dd>" for each in facts)
    return f'<img class="avatar" src="/me.jpg"><dl>{rows}</dl>' + w.maybe(0.5, w.links(1, 5, 6))


class Index(NamedTuple):
    kind: str
    write: Callable[[Composer], str]
    paths: str  # Where sites put such a page. {} is its title, and # a number.
    titles: str = "{}"


_ARCHIVES = "tag/{}/|tags/{}|category/{}/|author/{}/|topics/{}|20#/0#/|page/#/|?cat=#|?tag={}|{}/|label/{}"
_ARCHIVE_TITLES = "{}|{}|Tag: {}|Category: {}|Posts tagged {}|Archives|Articles by {}|Blog"
INDEXES = (
    Index("listing", listing, _ARCHIVES, _ARCHIVE_TITLES),
    Index("listing", listing, "{}|news/{}|search?q={}|{}/index.html|"),
    Index("listing", archive, _ARCHIVES, _ARCHIVE_TITLES),
    Index(
        "listing",
        link_index,
        "archives/|tags/|index|sitemap|forum/{}-#/|viewforum.php?f=#|issues|wiki/Special:AllPages",
        "{}|Index|Sitemap|Archives|Tags|All pages|Recent changes|Forums",
    ),
    Index("product", product, "product/{}|p/#|shop/{}|{}-#.html"),
    Index(
        "other",
        history,
        "{}?action=history|{}/history|{}?do=revisions|log/{}|{}?diff=#|{}/_history|{}?action=info",
        "{}|Revision history of {}|{} (history)|Changes to {}|Pages that link to {}",
    ),
    Index(
        "other",
        editor,
        "{}?action=edit|{}/edit|{}?do=edit|edit/{}|{}/reply|new|posting.php?mode=reply|{}?action=raw",
        "{}|Editing {}|View source for {}|Reply|New topic",
    ),
    Index(
        "other",
        form,
        "search|search.php|?action=search|preferences|settings|register|subscribe|upload|contact",
        "{}|Search|Advanced search|Preferences|Register|Upload",
    ),
    Index(
        "other",
        profile,
        "user/{}|members/{}.#/|profile/#|memberlist.php?mode=viewprofile&u=#|u/{}",
        "{}|Profile of {}|User {}",
    ),
)
