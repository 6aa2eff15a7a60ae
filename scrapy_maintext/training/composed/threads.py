"""Threads of a forum."""

from __future__ import annotations

from . import clutter
from .bodies import paragraphs
from .writer import Writer


def thread(w: Writer) -> str:
    has_paragraphs, has_card, tag = w.chance(0.5), w.chance(0.7), w.pick("div", "div", "article", "li", "table")
    # On some sites the opening post stands apart, and its replies look like comments.
    opening = (
        w.wrap("div", "question|selftext|op|body|", f"<p>{w.say(w.sentences(w.pick(1, 1, 4)))}</p>")
        if w.chance(0.3)
        else ""
    )
    posts = []
    for _ in w.times(2, 10):
        user = w.wrap("div", "username|author|user|", w.link(w.phrase(1, 1)))
        facts = f"<div>Posts: {w.number()}</div><div>{w.one_of('Joined|Member since')} {clutter.day(w)}</div>"
        card = w.wrap("div", "profile|user-info|post-meta|", user + (facts if has_card else ""))
        text = (
            paragraphs(w, 1, 2) if has_paragraphs else w.say(w.sentences(2) if w.chance(0.8) else w.phrase(2, 7) + ".")
        )
        actions = w.wrap(
            "div", "actions|buttons|controls|", w.link("Reply") + " " + w.link(w.one_of("Quote|Report|Share"))
        )
        message = w.wrap("div", "content|message|post-text|comment-body|answer-body|", text) + (
            actions if has_card else ""
        )
        inner = f"<tr><td>{card}</td><td>{message}</td></tr>" if tag == "table" else card + message
        posts.append(w.wrap(tag, "post|message|reply|answer|forum-post|", inner))
    return opening + w.wrap("ol" if tag == "li" else "div", "thread|topic|posts|answers|", "".join(posts))
