"""Pages composed from the training pages' words, for the kinds of page that labelled sets have few of.

A composed page is a frame (a real page with its body taken out, or a plain invented one), a body
of some kind, and clutter. Its label is known, because the composer notes what it writes as body.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from ...labels.labelled import LabelledPage
from . import bodies, clutter, frames
from .writer import Writer, paragraphs_of


def compose(pages: Sequence[LabelledPage], count: int, seed: int) -> Iterator[LabelledPage]:
    """Each page keeps the URL of the one that gave it its body's words."""
    random = Random(seed)
    by_script: dict[int, list[LabelledPage]] = defaultdict(list)
    for page in pages:
        if len(paragraphs := paragraphs_of(page)) >= 4:
            by_script[_script(paragraphs[0])].append(page)
    groups = [group for group in by_script.values() if len(group) > 1]
    for _ in range(count if groups else 0):
        # Rare scripts get more than their share.
        source, *others = random.sample(
            group := random.choices(groups, [len(each) ** 0.6 for each in groups])[0], min(4, len(group))
        )
        writer = Writer(random, paragraphs_of(source), [text for other in others for text in paragraphs_of(other)])
        html = _in_real_frame(writer, source) if writer.chance(0.35) else None
        yield LabelledPage(source.url, html or _in_invented_frame(writer), "\n".join(writer.body))


def _script(text: str) -> int:
    return sorted(map(ord, text))[len(text) * 2 // 3] >> 10 if not text.isascii() else 0


def _in_real_frame(w: Writer, source: LabelledPage) -> str | None:
    frame = frames.real_frame(source, following=w.pick(1, 1, 2, 4) * w.chance(0.25))
    if frame is None:
        return None
    body = w.pick(bodies.article, bodies.article, bodies.brief)(w)
    after = clutter.after_article(w) if w.chance(0.3) else ""
    first, *rest = frame.replace(frames.BODY, body + after).split(frames.NEXT_BODY)
    return first + "".join("".join(f"<p>{w.other(3)}</p>" for _ in w.times(3, 14)) + part for part in rest)


def _in_invented_frame(w: Writer) -> str:
    if w.chance(0.07):
        title, message = clutter.dead_end(w)
        return frames.invented_frame(w, title, f"<h1>{title}</h1>" * w.chance(0.7) + message, "")
    kinds = {
        bodies.article: 9, bodies.brief: 4, bodies.manual: 5, bodies.thread: 3, bodies.live_blog: 1,
        bodies.questions: 1, bodies.round_up: 1, bodies.one_table: 1, bodies.recipe: 1, bodies.verse: 0.6,
        bodies.log: 0.5,
    }  # fmt: skip
    kind = w.random.choices(list(kinds), list(kinds.values()))[0]
    is_story = kind not in (bodies.manual, bodies.thread)
    title = w.phrase(3, 10)
    heading = w.wrap(w.pick("h1", "h1", "h1", "h1", "h2", "div"), "title|headline|entry-title||", title) * w.chance(
        0.93
    )
    top = heading + clutter.byline(w) * (is_story and w.chance(0.5))
    if is_story and w.chance(0.3):
        top += w.nest(
            w.wrap(w.pick("p", "div"), "lead|intro|standfirst|summary|dek|opening|", w.say(w.sentences(2))),
            "hero|head|col|",
        )
    if w.chance(0.3):
        top = w.wrap("header", "entry-header|article-head|", top)
    top += clutter.picture(w) * w.chance(0.25)
    names = "content|entry-content|article-body|story|post-content|text|body|prose|rich-text||"
    body = w.nest(w.wrap("div", names, kind(w)), "row|container|inner|") if w.chance(0.75) else kind(w)
    body += bodies.footnotes(w) if is_story and w.chance(0.1) else ""
    if is_story and w.chance(0.06):
        body += clutter.disclaimer(w)
    inside, outside = (
        clutter.after_article(w) if kind is not bodies.thread and w.chance(0.35) else "" for _ in range(2)
    )
    article = w.wrap(w.pick("article", "article", "div", "section"), "post|article|entry|story||", top + body + inside)
    if is_story and w.chance(0.12):
        outside += "".join(clutter.next_article(w) for _ in w.times(1, w.pick(1, 6)))
    return frames.invented_frame(w, title, article if w.chance(0.8) else top + body + inside, outside)
