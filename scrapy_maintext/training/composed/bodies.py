"""Bodies of the kinds that a crawl meets."""

from __future__ import annotations

from html import escape

from . import clutter
from .composer import Composer


def paragraph(w: Composer) -> str:
    return f"<p>{w.say(w.sentences())}</p>"


def paragraphs(w: Composer, least: int, most: int) -> str:
    return "".join(paragraph(w) for _ in w.times(least, most))


def heading(w: Composer, level: int = 2) -> str:
    return f"<h{level}>{w.say(w.phrase(1, 6))}</h{level}>"


def bullets(w: Composer, depth: int = 0) -> str:
    tag, is_short = w.pick("ul", "ol"), w.chance(0.65)
    items = "".join(
        f"<li>{w.say(w.phrase(1, 5) if is_short else w.sentences(1))}"
        f"{bullets(w, depth + 1) if w.chance(0.2 - depth / 10) else ''}</li>"
        for _ in w.times(1 if depth else 2, 5)
    )
    return f"<{tag}>{items}</{tag}>"


def table(w: Composer, most: int = 6) -> str:
    numeric = [False, *(w.chance(0.6) for _ in w.times(1, 4))]
    cell = w.pick("th", "th", "td")
    head = "".join(f"<{cell}>{w.say(w.phrase(1, 2))}</{cell}>" for _ in numeric)
    rows = "".join(
        "<tr>" + "".join(f"<td>{w.say(str(w.number()) if each else w.phrase(1, 4))}</td>" for each in numeric) + "</tr>"
        for _ in w.times(2, most)
    )
    return w.nest(f"<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>", "table-wrap|scroll|")


def _call(w: Composer) -> str:
    return "{}.{}({}={})".format(*(w.phrase(1, 1).lower() for _ in range(3)), w.number())


def code(w: Composer, most: int = 6) -> str:
    lines = "\n".join(
        w.say(w.one_of("|  |const x = |$ |# ") + w.pick(_call(w), _call(w), w.phrase(1, 6) + w.one_of(":|,| {")))
        for _ in w.times(1, most)
    )
    toolbar = w.maybe(0.2, f"<button>{w.one_of('Copy|Copy code')}</button>")
    return w.nest(f"{toolbar}<pre>{lines}</pre>", "highlight|code-block|snippet|")


def callout(w: Composer) -> str:
    title = ""
    if w.chance(0.6):
        label = w.say(w.one_of("Note|Warning|Tip|Important|Caution"))
        title = w.wrap(w.pick("p", "p", "h3", "div"), "title|admonition-title|", label)
    names = w.one_of(
        "admonition warning|callout|note|alert alert-info|notice|tip|callout is-warning|alert|infobox|hint|caution"
    )
    text = w.say(w.sentences(2))
    tag, role = w.pick("div", "aside"), w.pick("", "", ' role="note"', ' role="alert"')
    return f'<{tag} class="{names}"{role}>{title}{f"<p>{text}</p>" if title or w.chance(0.6) else text}</{tag}>'


def quotation(w: Composer) -> str:
    if w.chance(0.4):
        return f"<blockquote>{paragraphs(w, 1, 2)}</blockquote>"
    post, signature = paragraph(w), w.say(f"— {w.phrase(2, 2)} (@{w.phrase(1, 1)})")
    name = w.one_of("twitter-tweet|twitter-tweet|bluesky-embed|mastodon-embed|instagram-media")
    quote = f'<blockquote class="{name}">{post}{signature} {w.link(w.say(clutter.day(w)))}</blockquote>'
    return w.nest(quote, "embed|social-media|widget social|embed-twitter|")


def definitions(w: Composer, depth: int = 0) -> str:
    entries = "".join(
        f"<dt><code>{w.say(w.phrase(1, 1) if depth else _call(w))}</code></dt><dd><p>{w.say(w.phrase(2, 9) + '.')}</p>"
        f"{definitions(w, 1) if not depth and w.chance(0.5) else ''}</dd>"
        for _ in w.times(1, 3)
    )
    return w.wrap("dl", "field-list|params|" if depth else "function|method|api|", entries)


def footnotes(w: Composer) -> str:
    notes = "".join(f"<li>{paragraph(w) if w.chance(0.6) else w.say(w.sentences(1))}</li>" for _ in w.times(1, 4))
    tag, names = (
        w.pick("div", "section", "aside"),
        w.one_of('footnotes|footnotes|endnotes|footnotes" role="doc-endnotes'),
    )
    return f'<{tag} class="{names}"><ol>{notes}</ol></{tag}>'


def references(w: Composer) -> str:
    title = w.say(w.one_of("References|Sources|Notes|Bibliography|Works cited|Literatur"))
    tag, is_linked = w.pick("div", "p", "li"), w.chance(0.4)

    def entry(number: int) -> str:
        mark = w.one_of("[{}]|{}.").format(number + 1)
        if is_linked:
            address = f"https://{w.phrase(1, 1).lower()}.example/{w.number()}"
            w.say(f"{mark} {address}")
            return f'<{tag}><a href="#ref{number}">{mark}</a> <a href="{address}">{address}</a></{tag}>'
        work = w.say(
            f"{w.phrase(2, 2).title()}. {w.phrase(3, 8)}. {w.phrase(1, 3)}. {1990 + w.number() % 35};{w.number()}."
        )
        return w.wrap(tag, "reference|citation|ref|", f"<a>{w.say(mark)}</a> {w.wrap(w.pick('div', 'span'), '', work)}")

    entries = "".join(map(entry, w.times(1, 6)))
    if is_linked and w.chance(0.6):
        w.body.remove(title)
        return f"<hr>{entries}"
    return w.wrap("section", "references|bibliography|sources|", f"<h3>{title}</h3>{entries}")


def formula(w: Composer) -> str:
    letters = w.random.choices("abcnxyQP", k=4)
    tex = w.say(w.pick(r"{} = \sum_{} {}_{}", r"\frac{{{}}}{{{}}} \le {}^{}", "{}({}) = {} + {}").format(*letters))
    return w.pick(f'<div class="math">\\[{tex}\\]</div>', f'<math display="block" alttext="{tex}"></math>')


def named_list(w: Composer) -> str:
    """Short items, which only the sentence before them ties to the body."""
    opening, is_linked = f"<p>{w.say(w.phrase(5, 12) + ':')}</p>", w.chance(0.5)
    items = (w.say(w.phrase(1, 3)) for _ in w.times(3, 10))
    return opening + w.wrap("ul", "list|items||", "".join(f"<li>{w.link(x) if is_linked else x}</li>" for x in items))


def linked_note(w: Composer) -> str:
    def sentence() -> str:
        before, linked, after = w.phrase(1, 6), w.phrase(2, 6).lower(), w.phrase(1, 5).lower()
        w.say(f"{before} {linked} {after}.")
        return f"{before} {w.link(linked)} {after}."

    return "".join(f"<p>{' '.join(sentence() for _ in w.times(1, 2))}</p>" for _ in w.times(2, 5))


def snippet(w: Composer) -> str:
    """A few short sentences around code."""
    lines = (f"<p>{w.say(w.phrase(3, 9) + ':')}</p>{code(w, w.pick(6, 25))}" for _ in w.times(1, 2))
    return "".join(lines) + f"<p>{w.say(w.phrase(4, 10) + '.')}</p>"


def long_read(w: Composer) -> str:
    is_sectioned = w.chance(0.4)

    def section() -> str:
        markup = heading(w) if w.chance(0.6) else ""
        markup += "".join(f"<p>{w.say(w.mixed())}</p>" for _ in w.times(2, 12))
        if w.chance(0.3):
            markup += w.pick(bullets, quotation, callout, definitions, clutter.interruption)(w)
        return w.wrap("section", "section|chunk|", w.wrap("div", "inner|text|", markup)) if is_sectioned else markup

    return "".join(section() for _ in w.times(5, 16))


_INSERTS = (
    heading, heading, bullets, bullets, table, code, code, quotation, quotation, callout, formula, named_list,
    named_list, callout, definitions,
)  # fmt: skip


def article(w: Composer) -> str:
    style = w.pick("p", "p", "p", "p", "p", "div", "br", "split")
    if style == "br":
        gap = w.pick("<br>", "<br><br>")
        return w.wrap(w.pick("font", "span", "div"), "", gap.join(w.say(w.sentences()) for _ in w.times(3, 10)))
    parts = []
    for index in w.times(3, 11):
        if index and w.chance(0.22):
            parts.append(w.pick(*_INSERTS)(w))
        elif index and w.chance(0.15):
            parts.append(clutter.interruption(w))
        text = w.wrap("div", "para|text|", w.say(w.sentences())) if style == "div" else paragraph(w)
        if style == "split":
            text = w.wrap("div", "block|section|chunk|", w.wrap("div", "text|rich-text|", text + paragraphs(w, 0, 2)))
            text += w.maybe(0.5, clutter.advert(w))
        parts.append(text)
    if w.chance(0.2):
        parts.append(w.pick(bullets, table, code, quotation, callout, formula)(w))
    return "".join(parts) + w.maybe(0.15, clutter.related(w))


def brief(w: Composer) -> str:
    return "".join(f"<p>{w.say(w.sentences(2))}</p>" for _ in w.times(1, w.pick(1, 2, 4)))


def live_blog(w: Composer) -> str:
    tag, has_titles = w.pick("article", "div", "li"), w.chance(0.6)
    return "".join(
        w.wrap(
            tag,
            "live-post|update|entry|liveblog-item|",
            f"<time>{w.number() % 24}:{10 + w.number() % 50}</time>"
            f"{heading(w, 3) if has_titles else ''}{paragraphs(w, 1, 2)}",
        )
        for _ in w.times(3, 9)
    )


def transcript(w: Composer) -> str:
    speakers, tag, has_times = [w.phrase(2, 2).title() for _ in w.times(2, 3)], w.pick("p", "div"), w.chance(0.6)

    def turn() -> str:
        name, time = w.pick(*speakers), f"({w.number() % 60}:{10 + w.number() % 50})" if has_times else ""
        words = w.sentences() if w.chance(0.7) else w.phrase(1, 4) + "."
        w.say(f"{name} {time} {words}")
        return w.wrap(tag, "turn|segment|line|", f"<b>{name}</b> {time and w.link(time)} {escape(words)}")

    return "".join(turn() for _ in w.times(4, 16))


def questions(w: Composer) -> str:
    form = w.pick(
        "<details><summary>{}</summary>{}</details>",
        '<div class="accordion-item"><h3><button>{}</button></h3><div class="accordion-panel" hidden>{}</div></div>',
        '<div><button aria-expanded="false">{}</button><div style="display:none">{}</div></div>',
        '<div class="faq"><div class="question">{}</div><div class="answer collapse">{}</div></div>',
        "<dl><dt>{}</dt><dd>{}</dd></dl>",
    )
    return paragraphs(w, 0, 1) + "".join(form.format(w.say(w.phrase(4, 9) + "?"), paragraph(w)) for _ in w.times(3, 8))


def round_up(w: Composer) -> str:
    opening, items = paragraphs(w, 1, 1), []
    for _ in w.times(4, 10):
        title, remark = w.phrase(5, 10), w.one_of(": | – ") + w.phrase(1, 7).lower() + "."
        w.say(title + remark)
        items.append(f"<li>{w.link(title)}{remark}</li>")
    return f"{opening}<ul>{''.join(items)}</ul>{paragraphs(w, 0, 1)}"


def one_table(w: Composer) -> str:
    return paragraphs(w, 0, 1) + table(w, 30)


def recipe(w: Composer) -> str:
    opening, box = paragraphs(w, 1, 3), w.maybe(0.5, '<input type="checkbox">')
    title = heading(w, 3)
    amounts = "".join(
        f"<li>{box}<span>{w.say(f'{w.number()} {w.phrase(1, 3).lower()}')}</span></li>" for _ in w.times(4, 9)
    )
    method = (
        heading(w, 3) + "<ol>" + "".join(f"<li>{w.say(w.phrase(4, 14) + '.')}</li>" for _ in w.times(2, 6)) + "</ol>"
    )
    return opening + w.wrap("div", "recipe|recipe-card|card|", title + w.wrap("ul", "ingredients|", amounts) + method)


def verse(w: Composer) -> str:
    opening, refrain = paragraphs(w, 0, 1), [w.phrase(4, 8) + "."] if w.chance(0.5) else []
    stanzas = ([w.phrase(3, 8) + w.one_of(",||;") for _ in w.times(2, 4)] + refrain for _ in w.times(2, 6))
    return opening + "".join(w.wrap("p", "verse|stanza|", "<br>".join(map(w.say, lines))) for lines in stanzas)


def log(w: Composer) -> str:
    form, line = w.pick("<p>{}</p>", "{}<br>", "<font>{}<br>", "<div>{}</div>", "<li><span>{}"), w.phrase(1, 6)
    is_numbered = w.chance(0.5)
    lines = "".join(
        form.format(w.say(f"{line} {index}." if is_numbered else line))
        for index in w.times(30, w.pick(100, 100, 1_200))
    )
    return (f"<ul>{lines}</ul>" if "li" in form else lines) + paragraphs(w, 2, 4)
