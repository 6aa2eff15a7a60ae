"""Pages of documentation."""

from __future__ import annotations

from .bodies import bullets, callout, code, definitions, named_list, paragraph, paragraphs, table
from .composer import Composer

# Headings of manuals, whose generated ids look like the names of boilerplate.
_TOPICS = (
    "Comments|Cookies|Sharing data|Related work|Navigation|Sidebar|Footer|Header|Menu|Advertising|Social login|Search|"
    "Newsletter|Tags|Login|Widgets|Banner|Pagination|Modal|Privacy|Subscriptions|Overview|Usage|Options|Examples"
)


def manual(w: Composer) -> str:
    before, after = w.maybe(0.25, _navigation(w)), w.maybe(0.3, w.pick(_navigation, _navigation, _subjects)(w))
    opening = paragraphs(w, 0, 3)
    if w.chance(0.2):
        return before + opening + "".join(definitions(w) for _ in w.times(2, 6)) + after
    if opening and w.chance(0.25):
        return before + opening + paragraphs(w, 0, 4) + callout(w) + after
    if opening and w.chance(0.12):
        return before + opening + _chapter(w) + after
    if w.chance(0.2):
        return before + opening + "".join(_members(w) for _ in w.times(1, 3)) + after
    topics = [w.one_of(_TOPICS) if w.chance(0.6) else w.phrase(1, 4) for _ in w.times(2, 6)]
    contents = w.maybe(0.25, _contents(w, topics))
    opening = w.pick(contents + opening, opening + contents)
    is_sectioned, is_linked = w.chance(0.6), w.chance(0.25)
    return before + opening + "".join(_section(w, topic, is_sectioned, is_linked) for topic in topics) + after


def _section(w: Composer, topic: str, is_sectioned: bool, is_linked: bool) -> str:
    title = f'<a href="#{_anchor(topic)}">{w.say(topic)}</a>' if is_linked else w.say(topic)
    parts = paragraph, paragraph, paragraph, callout, callout, code, bullets, table, definitions, named_list
    content = paragraph(w) + "".join(w.pick(*parts)(w) for _ in w.times(0, 2))
    if is_sectioned:
        return f'<section id="{_anchor(topic)}"><h2>{title}</h2>{content}</section>'
    return (w.wrap("div", "heading|", f"<h3>{title}</h3>") if w.chance(0.2) else f"<h2>{title}</h2>") + content


def _members(w: Composer) -> str:
    """In a generated reference, most members have only a signature, whose types are links."""
    heading, tag = f"<h2>{w.say(w.phrase(1, 3))}</h2>", w.pick("h3", "h4", "dt", "div")
    keyword, described = w.one_of("def |fn |func |public |static |"), w.pick(0, 0.3, 0.8)

    names = [w.phrase(1, 1) for _ in w.times(2, w.pick(6, 30))]
    has_source = w.chance(0.25)

    def member(name: str) -> str:
        types = [w.phrase(1, 1) for _ in w.times(1, 3)]
        w.say(f"{keyword}{name}({', '.join(types)})")
        signature = w.wrap(tag, "signature|proto|", f"{keyword}{w.link(name)}({', '.join(map(w.link, types))})")
        about = paragraph(w) if w.chance(described) else ""
        source = _folded_source(w, f"{keyword}{name}") if has_source else ""
        return w.wrap("section", "member|method|item|", signature + w.pick(about + source, source + about))

    return heading + w.nest("".join(map(member, names)), "members|details|")


def _folded_source(w: Composer, start: str) -> str:
    lines = "".join(f"\n    {w.phrase(1, 1).lower()} = {w.phrase(1, 1)}({w.number()})" for _ in w.times(1, 12))
    label = w.one_of("View Source|Source code|Expand source code|Show source|Source")
    return w.wrap("details", "source|source-code|quote|", f"<summary>{label}</summary><pre>{start}(){lines}</pre>")


def _chapter(w: Composer) -> str:
    """The list of its sections, each on a page of its own, is most of what a chapter's first page says."""
    number = w.number() % 30
    titles = (w.say(w.pick(f"{number}.{at + 1} ", "") + w.phrase(1, 5)) for at in w.times(3, 12))
    return w.wrap("ul", "toctree|mini-toc|chapters|section-list||", "".join(f"<li>{w.link(x)}</li>" for x in titles))


def _anchor(topic: str) -> str:
    return topic.lower().replace(" ", "-")


def _contents(w: Composer, topics: list[str]) -> str:
    """It only repeats the headings."""
    items = "".join(f'<li><a href="#{_anchor(topic)}">{topic}</a></li>' for topic in topics)
    title = w.maybe(0.6, f"<div>{w.one_of('Contents|Table of Contents|On this page')}</div>")
    return w.wrap("div", "toc|toc|contents|table-of-contents|", f"{title}<ul>{items}</ul>")


def _navigation(w: Composer) -> str:
    """Links to the pages before and after, or to all those on the same subject, as a table within the content."""

    def cell() -> str:
        return f"<td>{w.link(w.phrase(1, 4)) if w.chance(0.75) else w.phrase(1, 4)}</td>"

    columns = w.times(1, 3)
    rows = "".join(f"<tr>{''.join(cell() for _ in columns)}</tr>" for _ in w.times(1, w.pick(2, 2, 12, 50)))
    names = "navbar|navbox|navigation|navheader|navfooter|nav-table|dropdown|menu|pager"
    return w.wrap("div", names, w.nest(f"<table>{rows}</table>", "inner|group|"))


def _subjects(w: Composer) -> str:
    """A wiki's box of the pages on like subjects: each row has a label and a line of links."""

    def row() -> str:
        links = w.one_of(" · | • |, ").join(w.link(w.phrase(1, 3)) for _ in w.times(2, 9))
        return f"<tr><th>{w.phrase(1, 2)}</th><td>{links}</td></tr>"

    return w.wrap("div", "navbox|navbox|related-pages|", f"<table>{''.join(row() for _ in w.times(1, 4))}</table>")
