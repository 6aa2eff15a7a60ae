"""Walls and error pages, in many languages. Some explain themselves at the length of an article."""

from __future__ import annotations

import tomllib
from pathlib import Path

from .composer import Composer

_WORDING: dict[str, list[list[str]]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_CONSENT_BUTTONS = "<button>Accept all</button> <button>Reject all</button> <button>Settings</button>"
_CONTROLS = {
    "missing": ['<a href="/">Home</a>', '<form><input type="search"><button>Search</button></form>', ""],
    "refused": ["<div>Reference ID: <code>7f3a91c2</code></div>", ""],
    "robot": ['<form><div class="g-recaptcha"></div></form>', '<div id="challenge"></div>', ""],
    "account": ['<form><label>Email</label><input><label>Password</label><input type="password"></form>'],
    "consent": [f"<form>{_CONSENT_BUTTONS}</form>", f"<div>{_CONSENT_BUTTONS}</div>"],
}
_QUESTIONS = "What happened?|Why am I seeing this?|What can I do?|How do I get access?|What now?"


def _wording(w: Composer, cause: str) -> list[str]:
    """Half of it is in English, which most sites leave such pages in."""
    return _WORDING[cause][0] if w.chance(0.5) else w.pick(*_WORDING[cause])


def _paragraphs(w: Composer, sentences: str, most: int) -> str:
    return "".join(f"<p>{' '.join(w.one_of(sentences) for _ in w.times(1, most))}</p>" for _ in w.times(1, most))


def dead_end(w: Composer) -> tuple[str, str]:
    """The title and the message of a page with nothing to read."""
    cause = w.pick(*_WORDING)
    titles, sentences = _wording(w, cause)
    message = _paragraphs(w, sentences, w.pick(1, 2, 4))
    for _ in w.times(0, w.pick(0, 0, 2)):
        question = w.one_of(_QUESTIONS) if sentences.isascii() else w.one_of(titles)
        form = w.pick("<h2>{}</h2>{}", "<div><h2>{}</h2>{}</div>", "<details><summary>{}</summary>{}</details>")
        message += form.format(question, _paragraphs(w, sentences, 3))
    return w.one_of(titles), w.nest(message + w.pick(*_CONTROLS[cause]), "error|content|message|entry-content|")


def consent_banner(w: Composer) -> str:
    text = _paragraphs(w, _wording(w, "consent")[1], w.pick(1, 2, 5)) + w.maybe(0.3, f"<p>{w.other()}</p>")
    box = w.wrap("div", "cookie-banner|consent|cmp|gdpr|modal|overlay", text + _CONSENT_BUTTONS)
    return f'<div role="dialog">{box}</div>' if w.chance(0.4) else box
