"""Short content that belongs to a page, though it looks like the links and labels around one."""

from __future__ import annotations

from .bodies import code, paragraph, paragraphs
from .composer import Composer

_DAYS = "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday", "Mo|Di|Mi|Do|Fr|Sa|So"


def _heading(w: Composer, titles: str) -> str:
    tag = w.pick("h2", "h3", "h4")
    return f"<{tag}>{w.say(w.one_of(titles) if w.chance(0.7) else w.phrase(1, 2))}</{tag}>"


def attachments(w: Composer) -> str:
    heading = _heading(w, "Downloads|Attachments|Documents|Files|Anhänge|Documents à télécharger|附件")
    tag, has_sizes = w.pick("div", "li", "p"), w.chance(0.8)

    def file() -> str:
        name, kind = w.phrase(2, 6), w.one_of("pdf|pdf|docx|xlsx|zip")
        size = f"{kind.upper()}{w.one_of(', | · | ')}{w.number()} {w.one_of('kB|KB|MB')}" if has_sizes else ""
        w.say(f"{name} {size}")
        return w.wrap(tag, "file|attachment|download|document|", f'<a href="/a.{kind}">{name}</a> <span>{size}</span>')

    files = "".join(file() for _ in w.times(1, 5))
    return w.nest(heading + (f"<ul>{files}</ul>" if tag == "li" else files), "attachments|downloads|files|")


def key_facts(w: Composer) -> str:
    def fact() -> tuple[str, str]:
        value = w.pick(w.phrase(1, 6).lower(), f"{w.phrase(1, 2).lower()} {w.number()} {w.phrase(1, 2).lower()}")
        return w.phrase(1, 2) + ":", value

    facts, names = [fact() for _ in w.times(3, 6)], "facts|key-facts|summary|at-a-glance|details|"
    if w.chance(0.3):
        return w.wrap("dl", names, "".join(f"<dt>{w.say(name)}</dt><dd>{w.say(value)}</dd>" for name, value in facts))
    for name, value in facts:
        w.say(f"{name} {value}")
    return w.wrap("ul", names, "".join(f"<li><strong>{name}</strong> {value}</li>" for name, value in facts))


def opening_hours(w: Composer) -> str:
    opening, days = paragraphs(w, 0, 1), w.pick(*_DAYS).split("|")[w.pick(0, 0, 1, 3) :: w.pick(1, 1, 2)]
    hours = [(day, f"{7 + w.number() % 4}:00 {w.one_of('-|–')} {12 + w.number() % 9}:30") for day in days]
    if w.chance(0.4):
        rows = "".join(f"<tr><td>{w.say(day)}</td><td>{w.say(time)}</td></tr>" for day, time in hours)
        return opening + w.wrap("table", "hours|times|", rows) + paragraphs(w, 0, 1)
    items = "".join(f"<li><span>{w.say(f'{day} {time}')}</span></li>" for day, time in hours)
    return opening + w.wrap("ul", "hours|schedule|times|", items) + paragraph(w)


def vacancies(w: Composer) -> str:
    heading = _heading(w, "Open roles|Open positions|Current vacancies|Jobs|Offene Stellen|Nos offres|Join us")
    place, is_one_link = w.phrase(1, 1), w.chance(0.6)

    def vacancy() -> str:
        title = w.wrap("div", "job-title|position|title|", w.say(w.phrase(1, 4)))
        terms = w.say(f"{place} · {w.one_of('Full time|Part time|Remote|Contract|Vollzeit')}")
        details = w.wrap("div", "job-meta|location|details|", terms)
        card = w.link(title + details) if is_one_link else w.link(title) + details
        return w.wrap("div", "job|vacancy|opening|role", card) if not is_one_link or w.chance(0.3) else card

    return heading + w.wrap("div", "jobs|vacancies|openings|careers|", "".join(vacancy() for _ in w.times(2, 8)))


def link_cards(w: Composer) -> str:
    """A listing in which each card is one link."""
    tag, has_summary = w.pick("span", "div"), w.chance(0.7)

    def card() -> str:
        fields = {"name|title": w.phrase(2, 6), "date|when": f"{1 + w.number() % 28} May 2024", "venue": w.phrase(1, 2)}
        fields |= {"summary|excerpt": w.sentences(1)} if has_summary else {}
        w.say(" ".join(fields.values()))
        parts = " ".join(w.wrap(tag, names, text.replace("<", "")) for names, text in fields.items())
        return f'<a class="item" href="/{w.number()}"><img src="/t.jpg">{parts}</a>'

    return w.wrap("div", "grid|events|cards|list|", "".join(card() for _ in w.times(4, 12)))


def tabs(w: Composer) -> str:
    """As they stand once each label has been put before its panel."""
    labels = w.one_of("Windows,macOS,Linux|npm,pnpm,yarn|Python,JavaScript|" + ",".join(w.phrase(1, 1) for _ in "ab"))
    content = w.pick(code, paragraph)
    panels = (
        f'<div role="tabpanel"><p class="tab-label"><b>{w.say(label)}</b></p>{content(w)}</div>'
        for label in labels.split(",")
    )
    return paragraph(w) + w.nest("".join(panels), "tabs|tabbed-set|code-group|") + paragraph(w)


def with_particulars(w: Composer) -> str:
    opening = paragraphs(w, 1, 6)
    return opening + w.pick(attachments, attachments, vacancies, vacancies, tabs, tabs)(w)
