"""Pages composed from the training pages' words, for the kinds of page that labelled sets have few of.

A composed page is a frame (a real page with its body taken out, or a plain invented one), a body
of some kind, and clutter. Its label is known, because the composer notes what it writes as body.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from random import Random
from urllib.parse import urljoin

from ...labels.labelled import LabelledPage
from . import bodies, clutter, frames, indexes, manuals, particulars, threads
from .composer import Composer, paragraphs_of
from .dead_ends import dead_end

_LEAST_PARAGRAPHS, _PAGES_FOR_WORDS = 4, 4
_LONGEST_EMPTY = 450  # Characters of markup.
_SCRIPT_BITS = 10  # Code points that differ only in these are taken to be of one script.
_RARE_SCRIPT_POWER = 0.6  # Rare scripts get more than their share.

Body = Callable[[Composer], str]
# How often each body is composed, and the kind of page that it makes.
_BODIES: dict[Body, tuple[float, str | None]] = {
    bodies.article: (7, "article"),
    bodies.brief: (4, "article"),
    bodies.linked_note: (1, "article"),
    bodies.long_read: (0.5, "article"),
    bodies.live_blog: (1, "article"),
    bodies.round_up: (1, "article"),
    bodies.recipe: (1, "article"),
    bodies.transcript: (0.8, "article"),
    bodies.verse: (0.6, "article"),
    manuals.manual: (4, "documentation"),
    threads.thread: (5, "forum"),
    threads.mail: (0.7, "forum"),
    bodies.questions: (1, None),
    bodies.snippet: (2.5, None),
    bodies.one_table: (1, None),
    bodies.log: (0.3, None),
    particulars.with_particulars: (2, None),
    particulars.opening_hours: (0.5, None),
    particulars.link_cards: (0.5, "listing"),
}
_PATHS: dict[Body, str] = {threads.thread: threads.PATHS, threads.mail: threads.MAIL_PATHS}


def compose(pages: Sequence[LabelledPage], count: int, seed: int) -> Iterator[LabelledPage]:
    """Each page keeps the URL of the one that gave it its body's words."""
    random = Random(seed)
    by_script: dict[int, list[LabelledPage]] = defaultdict(list)
    for page in pages:
        if len(paragraphs := paragraphs_of(page)) >= _LEAST_PARAGRAPHS:
            by_script[_script(paragraphs[0])].append(page)
    groups = [group for group in by_script.values() if len(group) > 1]
    real = frames.RealParts()
    for _ in range(count if groups else 0):
        group = random.choices(groups, [len(each) ** _RARE_SCRIPT_POWER for each in groups])[0]
        source, *others = random.sample(group, min(_PAGES_FOR_WORDS, len(group)))
        w = Composer(random, paragraphs_of(source), [text for other in others for text in paragraphs_of(other)])
        composed = None
        if source.kind == "documentation" and w.chance(0.3):
            composed = _stub_of_manual(w, source, real)
        elif w.chance(0.15):
            composed = _transplanted(source, others, real)
        elif w.chance(0.35):
            composed = _in_real_frame(w, source, real)
        yield composed or _in_invented_frame(w, source.url)


def _script(text: str) -> int:
    return sorted(map(ord, text))[len(text) * 2 // 3] >> _SCRIPT_BITS


def _transplanted(source: LabelledPage, others: list[LabelledPage], real: frames.RealParts) -> LabelledPage | None:
    """A real body in another site's frame."""
    frame = next(filter(None, map(real.frame, others)), None)
    body = frame and real.body(source)
    return LabelledPage(source.url, frame.replace(frames.BODY, body), source.text) if frame and body else None


def _stub_of_manual(w: Composer, source: LabelledPage, real: frames.RealParts) -> LabelledPage | None:
    """A sentence or two in a manual's own theme are a page of it, and no notice."""
    if (frame := real.frame(source)) is None:
        return None
    html = frame.replace(frames.BODY, f"<p>{w.say(w.phrase(4, 9) + '. ' + w.phrase(3, 8) + '.')}</p>")
    return LabelledPage(source.url, html, "\n".join(w.body), kinds=source.kinds)


def _in_real_frame(w: Composer, source: LabelledPage, real: frames.RealParts) -> LabelledPage | None:
    frame = real.frame(source, following=w.pick(1, 1, 2, 4) if w.chance(0.25) else 0)
    if frame is None or source.kind not in (None, "article"):
        return None
    if w.chance(0.15) and frames.NEXT_BODY not in frame:  # So that no language has only articles.
        html = frames.without_claims(frame).replace(frames.BODY, indexes.listing(w))
        return LabelledPage(source.url, html, kinds=("listing",))
    body = w.pick(bodies.article, bodies.article, bodies.brief, bodies.brief, bodies.long_read)(w)
    first, *rest = frame.replace(frames.BODY, body + w.maybe(0.5, clutter.after_article(w))).split(frames.NEXT_BODY)
    html = first + "".join("".join(f"<p>{w.other(3)}</p>" for _ in w.times(3, 14)) + part for part in rest)
    return LabelledPage(source.url, html, "\n".join(w.body), kinds=source.kinds)


def _in_invented_frame(w: Composer, url: str) -> LabelledPage:
    if w.chance(0.07):
        title, message = dead_end(w)
        content = w.maybe(0.8, f"<h1>{title}</h1>") + message
        content = w.wrap("article", "post|page|", content) if w.chance(0.25) else content
        html = frames.invented_frame(w, title, content, "", is_bare=w.chance(0.4))
        # A long one is built just like a short article, so it only teaches its kind. Losing an article is worse.
        return LabelledPage(url, html, "" if len(message) < _LONGEST_EMPTY else None, kinds=("other",))
    if w.chance(0.15):
        return _index(w, url)
    body = w.random.choices(list(_BODIES), [share for share, _ in _BODIES.values()])[0]
    title = w.phrase(3, 10)
    is_story = body not in (manuals.manual, particulars.link_cards, *_PATHS)
    content = _top(w, title, is_story) + _middle(w, body, is_story)
    after = ""
    if body not in _PATHS:
        content += w.maybe(0.35, clutter.after_article(w))
        after += w.maybe(0.35, clutter.after_article(w))
    if body in (bodies.brief, bodies.article):  # These look like a question with its answers, and are far commoner.
        after += w.maybe(0.35, clutter.comments(w))
    if is_story and w.chance(0.12):
        after += "".join(clutter.next_article(w) for _ in w.times(1, w.pick(1, 6)))
    if w.chance(0.8):
        content = w.wrap(w.pick("article", "article", "div", "section"), "post|article|entry|story||", content)
    html = frames.invented_frame(w, title, content, after)
    if body in _PATHS and w.chance(0.8):
        url = urljoin(url, w.one_of(_PATHS[body]).format(w.number(), title.lower().replace(" ", "-")))
    kind = _BODIES[body][1]
    return LabelledPage(url, html, "\n".join(w.body), kinds=(kind,) if kind else (), posts=w.posts)


def _index(w: Composer, url: str) -> LabelledPage:
    """Sets of labels disagree on the body of these, so only their kind is learned."""
    index, subject = w.pick(*indexes.INDEXES), w.phrase(1, 2)
    title = w.one_of(index.titles).format(subject)
    path = w.one_of(index.paths).replace("#", str(w.random.randint(1, 9))).format(subject.lower().replace(" ", "-"))
    html = frames.invented_frame(w, title, w.maybe(0.7, f"<h1>{title}</h1>") + index.write(w), "")
    return LabelledPage(urljoin(url, f"/{path}"), html, kinds=(index.kind,))


def _top(w: Composer, title: str, is_story: bool) -> str:
    tag = w.pick("h1", "h1", "h1", "h1", "h2", "div")
    top = w.maybe(0.93, w.wrap(tag, "title|headline|entry-title||", title))
    top += w.maybe(
        0.08, w.wrap("div", "site-sub|tagline|subtitle|", f"From {w.phrase(1, 1)}, {w.phrase(3, 5).lower()}")
    )
    if is_story:
        top += w.maybe(0.08, w.wrap("div", "tagline|kicker|section|", w.phrase(2, 7)))
        top += w.maybe(0.5, clutter.byline(w)) + w.maybe(0.18, clutter.author_box(w))
    if is_story and w.chance(0.3):
        lead = w.wrap(w.pick("p", "div"), "lead|intro|standfirst|summary|dek|opening|", w.say(w.sentences(2)))
        top += w.nest(lead, "hero|head|col|")
    if is_story and w.chance(0.06):
        top = w.wrap("div", "hero|banner|page-head|", top + particulars.key_facts(w))
    elif w.chance(0.3):
        top = w.wrap("header", "entry-header|article-head|", top)
    return top + w.maybe(0.25, clutter.picture(w))


def _middle(w: Composer, body: Body, is_story: bool) -> str:
    names = "content|entry-content|article-body|story|post-content|text|body|prose|rich-text||"
    markup = body(w)
    if is_story and w.chance(0.12):  # Both end a text, and look alike but for their links.
        markup += w.pick(clutter.related, clutter.related, bodies.callout)(w)
    markup += w.maybe(0.12 * is_story, clutter.pager(w))
    has_notes = is_story and w.chance(0.2)
    notes = w.pick(bodies.footnotes, bodies.references)(w) if has_notes else ""
    if w.chance(0.5):
        markup, notes = markup + notes, ""
    if is_story and w.chance(0.04):  # A <figure> that was left open, or that is only a frame.
        markup = w.wrap("figure", "wide|block|", w.nest(markup + '<img src="/a.jpg">', "inner|"))
    if w.chance(0.75):
        markup = w.nest(w.wrap("div", names, markup), "row|container|inner|")
    return markup + notes + (w.maybe(0.15, clutter.disclaimer(w)) if is_story else "")
