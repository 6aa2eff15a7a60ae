"""Pages that lead to others or offer something: listings and products."""

from __future__ import annotations

from . import clutter
from .writer import Writer


def price(w: Writer) -> str:
    return w.wrap("div", "price|amount|", w.one_of("${}.99|{},00 €|¥{}|£{}|{} kr|{} руб.").format(w.number()))


def listing(w: Writer) -> str:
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


def product(w: Writer) -> str:
    order = f"<form><select></select><input><button>{w.one_of(f'Add to cart|Buy now|{w.phrase(1, 2)}')}</button></form>"
    facts = "".join(
        f"<tr><th>{w.phrase(1, 2)}</th><td>{w.number()} {w.one_of('cm|kg|W|')}</td></tr>" for _ in w.times(2, 8)
    )
    description = w.wrap(
        "div", "description|details|", f"<p>{w.other(4)}</p>" + w.maybe(0.6, f"<table>{facts}</table>")
    )
    return w.wrap("div", "product|product-detail|item|", f'<img src="/p.jpg">{price(w)}{order}{description}')


OF_KIND = ("listing", listing), ("listing", listing), ("listing", listing), ("product", product)
