"""Pages of documentation."""

from __future__ import annotations

from .bodies import bullets, callout, code, definitions, paragraph, paragraphs, table
from .writer import Writer

# Headings of manuals, whose generated ids look like the names of boilerplate.
_TOPICS = (
    "Comments|Cookies|Sharing data|Related work|Navigation|Sidebar|Footer|Header|Menu|Advertising|Social login|Search|"
    "Newsletter|Tags|Login|Widgets|Banner|Pagination|Modal|Privacy|Subscriptions|Overview|Usage|Options|Examples"
)


def manual(w: Writer) -> str:
    parts = [paragraphs(w, 0, 3)]
    if w.chance(0.2):
        return parts[0] + "".join(definitions(w) for _ in w.times(2, 6))
    is_sectioned, is_linked = w.chance(0.6), w.chance(0.25)
    for _ in w.times(2, 6):
        topic = w.one_of(_TOPICS) if w.chance(0.6) else w.phrase(1, 4)
        name = topic.lower().replace(" ", "-")
        title = w.say(topic)
        title = f'<a href="#{name}">{title}</a>' if is_linked else title
        content = "".join(
            w.pick(paragraph, paragraph, paragraph, callout, code, bullets, table, definitions)(w)
            if index
            else paragraph(w)
            for index in w.times(1, 3)
        )
        parts.append(
            f'<section id="{name}"><h2>{title}</h2>{content}</section>'
            if is_sectioned
            else f"{w.wrap('div', 'heading|', f'<h3>{title}</h3>') if w.chance(0.2) else f'<h2>{title}</h2>'}{content}"
        )
    return "".join(parts)
