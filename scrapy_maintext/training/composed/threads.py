"""Threads of a forum."""

from __future__ import annotations

from dataclasses import dataclass

from . import clutter
from .bodies import article, bullets, code, paragraphs
from .composer import Composer

_PROFILE_FACTS = "Posts|Joined|Location|Likes received|Beiträge|Registriert seit|Messages|Сообщений|积分|Reputation"
PATHS = (
    "/t/{1}/{0}|/threads/{1}.{0}/|/viewtopic.php?t={0}|/forum/topic/{0}-{1}|/questions/{0}/{1}|/a/b/issues/{0}|"
    "/ticket/{0}|/show_bug.cgi?id={0}|/discussions/{0}|/item?id={0}|/r/a/comments/{0}/{1}|/post/{0}"
)
_TICKET_FACTS = "Reported by|Assignee|Priority|Status|Milestone|Component|Version|Labels|Resolution"
_PLAIN_HEADERS = (
    "{name} ({when}):|{name} wrote on {when}|Comment {number} {name} {when}|#{number} - {name} - {when}|"
    "Posted: {when} Post subject: {subject}|Verfasst am: {when} Titel: {subject}|by {name} » {when}"
)
MAIL_PATHS = "/pipermail/a/2019-May/{0}.html|/archive/html/a/2019-05/msg{0}.html|/lists/a/{0}|/a/message/{0}"
_AROUND_MAIL = "Previous message|Previous message (by thread)|Prev by Date", "Next message|Next by thread|Follow-Ups"


@dataclass(frozen=True)
class _Board:
    """What a forum's software shows with every post."""

    tag: str
    subject: str
    facts: list[str]
    has_profiles: bool  # Otherwise a name is no link.
    has_paragraphs: bool
    has_dates: bool
    has_signatures: bool
    has_buttons: bool


def thread(w: Composer) -> str:
    board = _Board(
        tag=w.pick("div", "div", "article", "li", "table"),
        subject=w.maybe(0.3, f"Re: {w.phrase(3, 9)}"),
        facts=[w.pick(w.one_of(_PROFILE_FACTS), w.phrase(1, 2)) for _ in w.times(0, w.pick(0, 3, 6))],
        has_profiles=w.chance(0.7),
        has_paragraphs=w.chance(0.5),
        has_dates=w.chance(0.7),
        has_signatures=w.chance(0.45),
        has_buttons=w.chance(0.7),
    )
    users = [(w.phrase(1, 1), w.maybe(0.5, w.other(2))) for _ in w.times(2, 8)]
    count = w.times(w.pick(1, 2, 2), w.pick(4, 10, 20))
    if w.chance(0.25):
        opening, posts = "", _plain_posts(w, board, [w.pick(*users) for _ in count])
    elif w.chance(0.3):  # The opening post stands apart, and its replies look like comments.
        opening = _opening(w, users[0][0])
        posts = "".join(_reply(w, board, users, 0) for _ in count)
        posts = w.wrap("div", "comments|comment-tree|discussion|replies|timeline|changelog|answers|", posts)
    else:
        opening = _opening(w, users[0][0]) if w.chance(0.2) else ""
        first = _post(w, board, *users[0], _essay(w)) if not opening and w.chance(0.3) else ""
        posts = first + "".join(_post(w, board, *w.pick(*users), _written(w, board)) for _ in count)
        posts = w.wrap("ol" if board.tag == "li" else "div", "thread|topic|posts|answers|", posts)
    after = w.maybe(0.15, _notice(w)) + w.maybe(0.3, _similar_threads(w))
    return w.maybe(0.3, _notice(w)) + opening + posts + after


def mail(w: Composer) -> str:
    """A message in the archive of a mailing list."""
    name, when, subject = w.phrase(2, 2).title(), clutter.moment(w), w.phrase(3, 8)
    address = w.link(f"{w.phrase(1, 1).lower()}{w.one_of(' at |@')}example.org")
    fields = {"From": f"{name} &lt;{address}&gt;", "Date": when, "Subject": subject, "To": address}
    row = w.pick("<li><em>{}</em>: {}</li>", "<div><b>{}:</b> {}</div>", "<tr><th>{}</th><td>{}</td></tr>")
    rows = "".join(row.format(each, fields[each]) for each in w.random.sample(list(fields), len(fields)))
    header = w.wrap({"<li": "ul", "<di": "div", "<tr": "table"}[row[:3]], "headers|head||", rows)
    header = w.pick(header, header, f"<b>{name}</b> {address}<br><i>{when}</i>")
    around = "".join(f"<li>{w.one_of(each)}: {w.link(w.phrase(3, 8))}</li>" for each in _AROUND_MAIL)
    around = f"<ul>{around}<li>{w.one_of('Messages sorted by|Index(es)')}: {w.link('[ date ]')}</li></ul>"
    w.open_post()
    lines = [w.say(w.pick("", "", "> ") + w.sentences(2)) for _ in w.times(1, w.pick(2, 10))]
    text = w.pick("<pre>{}</pre>".format("\n\n".join(lines)), _message(w, "<br>".join(lines)))
    footer = w.maybe(0.5, w.link(f"More information about the {w.phrase(1, 1)} mailing list"))
    return f"{header}{w.maybe(0.6, around)}<hr>{text}<hr>{around}{footer}"


def _plain_posts(w: Composer, board: _Board, users: list[tuple[str, str]]) -> str:
    """Older boards and archives of chats set a header just like its message, and name neither."""
    header = w.one_of(_PLAIN_HEADERS)
    form = w.pick(
        "<h4>{header}</h4><div>{text}</div>",
        "<h3>{header}</h3>{text}",
        "<div>{header}</div><div>{text}</div><hr>",
        "<table><tr><td><b>{name}</b><br>{facts}</td><td><table><tr><td>{header}</td></tr>"
        "<tr><td>{text}{signature}</td></tr></table></td></tr></table>",
    )

    def post(name: str, signature: str) -> str:
        return form.format(
            name=name,
            header=header.format(name=name, when=clutter.moment(w), number=w.number(), subject=board.subject),
            facts="<br>".join(f"{each}: {w.number()}" for each in board.facts),
            text=_written(w, board),
            signature=f"<br>{'_' * 17}<br>{signature}" if signature and board.has_signatures else "",
        )

    return w.nest("".join(post(*each) for each in users), "thread|topic|")


def _byline(w: Composer, name: str, verbs: str) -> str:
    when = w.pick(clutter.moment(w), f"<time>{w.number()} days ago</time>")
    person = f'<a href="/{w.one_of("user/|u/|~|members/")}{name}">{name}</a>'
    return w.wrap("div", "meta|tagline|byline|comment-header|head|", f"{person} {w.one_of(verbs)} {when}")


def _opening(w: Composer, name: str) -> str:
    """A question, or a ticket with its table of facts."""
    header = w.maybe(0.7, _byline(w, name, "asked|opened this issue|submitted|·|"))
    if w.chance(0.25):
        facts = w.random.sample(_TICKET_FACTS.split("|"), w.pick(3, 4, 6))
        rows = "".join(f"<tr><th>{each}:</th><td>{w.link(w.phrase(1, 1))}</td></tr>" for each in facts)
        header += w.wrap("table", "properties|attributes|fields|", rows)
    w.open_post()
    text = article(w) if w.chance(0.25) else f"<p>{w.say(w.sentences(w.pick(1, 1, 4)))}</p>"
    return w.wrap("div", "question|selftext|op|issue|ticket|", header + (_message(w, text) if w.chance(0.5) else text))


def _reply(w: Composer, board: _Board, users: list[tuple[str, str]], depth: int) -> str:
    name = w.pick(*users)[0]
    own = _byline(w, name, "commented|answered|·|") + _message(w, _written(w, board))
    own += w.wrap("div", "actions|buttons|", "<button>Reply</button> <button>Share</button>") * board.has_buttons
    replies = _reply(w, board, users, depth + 1) if w.chance(0.3 - depth / 10) else ""
    event = w.wrap("div", "event|system-note|", _byline(w, name, "added a label|closed this|changed the status"))
    return w.wrap("div", "comment|comment|reply|change|answer|", own + replies) + w.maybe(0.1, event)


def _post(w: Composer, board: _Board, name: str, signature: str, text: str) -> str:
    facts = "".join(f"<div>{each}: {w.pick(w.number(), clutter.day(w), w.phrase(1, 3))}</div>" for each in board.facts)
    person = w.wrap("div", "username|author|user|", w.link(name) if board.has_profiles else name)
    card = w.wrap("div", "profile|user-info|post-meta|", person + facts)
    parts = [w.wrap("h3", "subject|title|", board.subject)] if board.subject else []
    if board.has_dates:
        parts.append(w.wrap("div", "date|time|posted|post-date|", clutter.moment(w)))
    parts.append(_message(w, text))
    if board.has_dates and w.chance(0.1):
        note = f"{w.one_of('Last edited by|Edited by|Zuletzt geändert von|Liked by')} {name}, {clutter.moment(w)}"
        parts.append(w.wrap("div", "edited|last-edit|notice|likes", note))
    if board.has_signatures and signature:
        parts.append(w.wrap("div", "signature|sig|user-signature|signature-container", signature))
    if board.has_buttons:
        buttons = f"{w.link('Reply')} {w.link(w.one_of('Quote|Report|Share'))}"
        parts.append(w.wrap("div", "actions|buttons|controls|", buttons))
    message = "".join(parts)
    inner = f"<tr><td>{card}</td><td>{message}</td></tr>" if board.tag == "table" else card + message
    return w.wrap(board.tag, "post|message|reply|answer|forum-post|", inner)


def _message(w: Composer, text: str) -> str:
    return w.wrap("div", "content|message|post-text|comment-body|answer-body|", text)


def _essay(w: Composer) -> str:
    w.open_post()
    return article(w)


def _written(w: Composer, board: _Board) -> str:
    """What a member wrote, with any earlier post that it quotes."""
    w.open_post()
    quote = ""
    if w.chance(0.15):
        source = w.say(f"{w.phrase(1, 1)} {w.one_of('wrote|said|schrieb')}:")
        quoted = w.say(w.pick(*w.body))
        quote = w.wrap(w.pick("blockquote", "div"), "quote|bbcode-quote|", f"<div>{source}</div><div>{quoted}</div>")
    if board.has_paragraphs:
        text = paragraphs(w, 1, 2)
    else:
        lines = (w.sentences(2) if w.chance(0.75) else w.phrase(1, 7) for _ in w.times(1, w.pick(1, 4)))
        text = "<br>".join(map(w.say, lines))
    return quote + text + (w.pick(bullets, code, _log)(w) if w.chance(0.1) else "")


def _log(w: Composer) -> str:
    return "<br>" + "<br>".join(w.say(f"{clutter.moment(w)} {w.phrase(2, 6)}") for _ in w.times(2, 8))


def _notice(w: Composer) -> str:
    return w.wrap("div", "notice|announcement|alert|banner|rules|welcome", f"{w.other(3)} {w.link(w.phrase(1, 2))}")


def _similar_threads(w: Composer) -> str:
    has_excerpts = w.chance(0.6)

    def row() -> str:
        title, excerpt = w.link(w.phrase(3, 9)), f"<div>{w.other(1)}...</div>" if has_excerpts else ""
        return w.wrap("li", "row|topic|item|", f"<h3>{title}</h3>{excerpt}<div>{clutter.moment(w)}</div>")

    rows = "".join(row() for _ in w.times(3, 10))
    return w.wrap("div", "similar|related|suggested-topics|block|", f"<h2>{w.phrase(1, 2)}</h2><ul>{rows}</ul>")
