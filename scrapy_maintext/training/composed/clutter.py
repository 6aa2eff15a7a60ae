"""What stands in and around a body without being part of it."""

from __future__ import annotations

from .composer import Composer

_PITCHES = (
    "Sign up for our newsletter and get the best stories in your inbox every week.|"
    "Subscribe now to keep reading. Get unlimited access for less than a coffee a month.|"
    "Already a subscriber? Log in to continue reading this article.|"
    "You have reached your limit of free articles. Become a member today.|"
    "Support our journalism with a donation. Every contribution makes a difference.|"
    "Enjoying this story? Follow us for daily updates, and never miss a thing.|"
    "Download our app to get breaking news alerts on your phone.|"
    "Jetzt abonnieren und alle Artikel ohne Einschränkung weiterlesen."
)
_DISCLAIMERS = (
    "Disclaimer: the views expressed here are the author's own, and do not reflect those of the publisher.|"
    "Notice: this content was uploaded by a user. The platform only stores it, and accepts no liability for it.|"
    "All rights reserved. This material may not be copied, rewritten or redistributed without permission.|"
    "免责声明：本文仅代表作者个人观点，与本网无关。其真实性未经证实，请读者仅作参考，并自行核实相关内容。|"
    "特别声明：以上内容由用户上传并发布，本平台只提供信息存储服务，如有侵权请联系删除。"
)
_READ_MORE = (
    "Read more: |READ MORE: |Related: |See also: |Also read: |Don’t miss: |Lesen Sie auch: |Lire aussi : |"
    "Lee también: |Leggi anche: |Leia também: |Читайте также: |Czytaj też: "
)
_READ_MORE_UNSPACED = (
    "相关阅读：|延伸阅读：|推荐阅读：|相關新聞：|延伸閱讀：|関連記事：|【関連記事】|あわせて読みたい："
)


def day(w: Composer) -> str:
    return f"{w.one_of('January|March|June|October|December')} {1 + w.number() % 28}, {2008 + w.number() % 19}"


def moment(w: Composer) -> str:
    date = w.pick(day(w), "{2}.{1:02}.{0}", "{0}-{1:02}-{2:02}", "{2}/{1}/{0}")
    date = date.format(2005 + w.number() % 22, 1 + w.number() % 12, 1 + w.number() % 28)
    hour, minute = w.number() % 24, 10 + w.number() % 50
    if w.chance(0.3):
        return f"{w.one_of('Mon |Thu |Sat, |')}{day(w)} {1 + hour % 12}:{minute} {w.one_of('am|pm|AM|PM')}"
    return f"{date} {hour}:{minute}"


def byline(w: Composer) -> str:
    if w.chance(0.2):  # Plain lines, with nothing to mark them.
        jobs = "Editor|Senior Engineer|Director of Research|Staff Composer|Chief Economist|Curator|Analyst"
        names = [w.phrase(2, 2).title() + w.maybe(0.6, f", {w.one_of(jobs)}") for _ in w.times(1, 3)]
        lines = [w.one_of(", and | and |; ").join(names), *[day(w)] * w.pick(0, 1, 1)]
        return "".join(f"<p>{line}</p>" for line in w.random.sample(lines, len(lines)))
    parts = [
        f"{w.one_of('By |Written by |')}{w.link(w.phrase(2, 2).title())}",
        f"<time>{day(w)}</time>",
        f"{w.number() % 20} min read",
    ]
    return w.wrap(
        w.pick("p", "div"), "byline|meta|post-meta|dateline|", " · ".join(w.random.sample(parts, w.pick(1, 2, 3)))
    )


def picture(w: Composer) -> str:
    return f'<figure><img src="/a.jpg">{w.maybe(0.6, f"<figcaption>{w.other(1)}</figcaption>")}</figure>'


def advert(w: Composer) -> str:
    return w.wrap("div", "ad|advert|ad-slot|", w.one_of("Advertisement|Anzeige|Sponsored|Story continues below|"))


def pitch(w: Composer) -> str:
    action = w.pick(
        '<form><input type="email"><button>Subscribe</button></form>', w.link(w.one_of("Subscribe|Join now|Log in"))
    )
    text = "".join(f"<p>{w.one_of(_PITCHES) if w.chance(0.75) else w.other(1)}</p>" for _ in w.times(1, 2))
    title = w.maybe(0.4, f"<h3>{w.phrase(2, 5)}</h3>")
    return w.wrap(w.pick("div", "aside"), "newsletter|paywall|cta|promo|subscribe|signup-box", title + text + action)


def read_more(w: Composer) -> str:
    lead = w.one_of(_READ_MORE if w.is_spaced else _READ_MORE_UNSPACED)
    form = w.pick("{}{}", "<strong>{}{}</strong>", "<strong>{}</strong>{}")
    return f"<p>{form.format(lead, w.link(w.phrase(4, 11)))}</p>"


def related(w: Composer) -> str:
    title = w.one_of("Related stories|More on this topic|You may also like|Read next|Popular now|More from us")
    return f"<h3>{title if w.chance(0.7) else w.phrase(1, 3)}</h3>{w.links(2, 6, 10)}"


def pager(w: Composer) -> str:
    """Of a story in several pages. It stands within the body's own wrapper."""
    count = w.random.randint(2, 9)
    own = w.random.randint(1, count)
    numbers = [f"<span>{each}</span>" if each == own else w.link(str(each)) for each in range(1, count + 1)]
    before = w.pick("", "", w.one_of("Pages:|Page|Seiten:"), w.link(w.one_of("Previous|« Prev|«|上一页")))
    after = w.maybe(0.5, w.link(w.one_of("Next|Next page|Next »|»|下一页")))
    line = f"{before} {w.pick(' ', ' ', ' | ').join(numbers)} {after}"
    return w.wrap(w.pick("div", "p"), "page-links|pagination|pager|pages||", line)


def card(w: Composer) -> str:
    title = w.wrap(w.pick("h3", "h5", "p"), "", w.link(w.phrase(5, 12)))
    return w.wrap(
        w.pick("div", "aside"),
        "teaser|related|inline-card|",
        f'<img src="/t.jpg">{title}{w.maybe(0.4, w.link(w.phrase(1, 2)))}',
    )


def interruption(w: Composer) -> str:
    return w.pick(advert, pitch, read_more, read_more, picture, card)(w)


def teasers(w: Composer) -> str:
    """On a portal they are many times the length of the article."""
    tag, title, text = w.pick("article", "div", "li"), w.pick("h2", "h3", "div", "b"), w.pick("p", "div")
    is_dated, is_wrapped = w.chance(0.35), w.chance(0.8)
    ending = w.pick("", "", "...", f" {w.link(w.pick('»', w.phrase(1, 2)))}")

    def teaser() -> str:
        date = w.wrap("div", "date|time|", moment(w)) if is_dated else ""
        markup = w.wrap(title, "", w.link(w.phrase(4, 10))) + date + f"<{text}>{w.other(3)}{ending}</{text}>"
        return w.wrap(tag, "teaser|card|item|news-item||", markup) if is_wrapped else markup

    cards = "".join(teaser() for _ in w.times(2, w.pick(5, 12, 40)))
    return w.wrap("section", "related|more|recommended|latest||", cards)


def author_box(w: Composer) -> str:
    name = w.phrase(2, 2).title()
    role = w.one_of(
        "is a reporter who covers|has written about|is an editor and writes on|writes about|joined us to report on"
    )
    title = w.pick("", f"<h4>{name}</h4>", "<h3>About the author</h3>", w.link(name), f"<div>{w.link(name)}</div>")
    subject = w.pick(f"{name} {role}", f"{name} {role}", w.one_of("I write about|I am a writer who covers|I work on"))
    text = f"<p>{subject} {w.phrase(3, 8).lower()}. {w.other(3)}</p>"
    return w.wrap(
        w.pick("div", "aside", "footer"),
        "author-box|author-bio|bio|about-author",
        w.maybe(0.5, '<img src="/me.jpg">') + title + text,
    )


def disclaimer(w: Composer) -> str:
    lines = "".join(f"<p>{w.one_of(_DISCLAIMERS)} {w.maybe(0.4, w.other(1))}</p>" for _ in w.times(1, 3))
    return w.wrap(w.pick("div", "div", "section"), "disclaimer|statement|copyright|legal|declare|notice|", lines)


def comments(w: Composer) -> str:
    """Under a popular post they are many times its length."""
    title = w.one_of(f"Comments|{w.number()} comments|{w.number()} responses|Discussion|Kommentare")
    tag, has_reply = w.pick("li", "li", "div", "div", "article", "dl", "table"), w.chance(0.6)
    form = w.pick("{} {}", "<cite>{}</cite> says:<div>{}</div>", "<div>{}</div><div>{}</div>", "{} on {} said:")

    when, has_paragraphs = w.pick(day, moment, moment), w.chance(0.55)

    def comment(depth: int) -> str:
        name = w.phrase(1, 2)
        header = form.format(w.pick(name, w.link(name)), when(w))
        lines = [w.other(4) for _ in w.times(1, w.pick(1, 1, 4))]
        text = "".join(f"<p>{line}</p>" for line in lines) if has_paragraphs else "<br>".join(lines)
        if tag == "table":
            return w.wrap(tag, "comment|opinion|", f"<tr><td>{header}</td></tr><tr><td>{text}</td></tr>")
        if tag == "dl":
            return w.wrap("dt", "comment-author|", header) + w.wrap("dd", "comment-body|comment|", text)
        own = w.wrap("div", "author|name|comment-meta|", header) + w.wrap("div", "comment-body|text|content|", text)
        replies = f"<ul>{comment(depth + 1)}</ul>" if tag == "li" and w.chance(0.25 - depth / 10) else ""
        return w.wrap(tag, "comment|comment-item|response", own + (w.link("Reply") if has_reply else "") + replies)

    entries = "".join(comment(0) for _ in w.times(1, w.pick(3, 5, 12, 30, 80)))
    entries = w.wrap({"li": "ol", "dl": "dl"}.get(tag, "div"), "commentlist|comment-list||", entries)
    heading = w.maybe(0.85, f"<h3>{title if w.chance(0.6) else w.phrase(1, 2)}</h3>")
    return w.wrap("section", "comments|comments-area|discussion", heading + entries)


def after_article(w: Composer) -> str:
    def boxed_links(w: Composer) -> str:
        return w.wrap("div", "related|more|tags|share|", related(w))

    parts = w.random.sample(
        [author_box, disclaimer, comments, comments, pitch, teasers, teasers, boxed_links], w.pick(1, 1, 2, 3)
    )
    return "".join(part(w) for part in parts)


def next_article(w: Composer) -> str:
    title, tag = w.phrase(4, 10), w.pick("h1", "h1", "h2")
    text = "".join(f"<p>{w.other(3)}</p>" for _ in w.times(4, 14))
    body = w.wrap("div", "content|entry-content|article-body|story|post-content|text|body|prose|rich-text||", text)
    heading = w.wrap(tag, "title|headline|entry-title||", w.link(title) if w.chance(0.5) else title)
    return w.one_of("||<div>Next story</div>") + w.wrap("article", "post|article|entry|story||", heading + body)
