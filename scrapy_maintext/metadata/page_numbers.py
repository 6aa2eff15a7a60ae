"""Where an address says which page of an article, a thread or a listing it is."""

from __future__ import annotations

import re
from urllib.parse import unquote, urldefrag

# With any other number, an address may be that of another article.
_MARKED = re.compile(
    r"""(?: [?&;](?P<prefix>[\w\[\]%.-]*?)(?:page|pagina|seite|pg|pn|(?P<offset>start|offset|skip|from))\w{0,8}=
        | [?&;](?P<vague>p|st|o)=(?=\d{1,3}\b)
        | [/,._-](?:page|pagina|seite|strona|(?P<letter>p)|pg)[/_,=-]?
        | /index(?=\d\d?\.) )
    (?P<number>\d{1,4})(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_CURSOR = re.compile(r"[?&](?:after|before|cursor|max_id|updated-max)=[^&]+")  # In place of a page's number.
_AT_END = re.compile(r"[/_,-](?P<number>\d\d?)(?=/?(?:\.\w{3,5})?(?:\?|$))")
# "sid" and "s" name a session only with a long code: "?sid=101" is a story.
_TRACKING = re.compile(
    r"""[?&](?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid)=[^&]*
    | [?&](?:s|sid)=[\da-f]{32}(?=&|$) | ;jsessionid=[^/?]*""",
    re.IGNORECASE | re.VERBOSE,
)
_INDEX_FILE = re.compile(r"^https?://(?:www\.)?|(?:index)?\.(?:s?html?|php|aspx?)\b", re.IGNORECASE)
_NOT_WORD = re.compile(r"[\W_]+")
_OF_WIDGET = re.compile(r"\d|query|widget|comment|^c$")


def series_of(url: str) -> str:
    """What the addresses of all the pages of one article have in common."""
    return _stem(_AT_END.sub("", _without(_MARKED, _without(_CURSOR, untracked(url)))))


def unnumbered(later_url: str) -> str:
    """The same for all the later pages of one article. Unlike its series, it tells /story-7 from /story-8."""
    url = _without(_CURSOR, untracked(later_url))
    return _stem(_without(_MARKED if _MARKED.search(url) else _AT_END, url))


def first_address(url: str) -> str:
    """That of the first page, without tracking codes or a number."""
    return _without(_MARKED, untracked(url))


def number_in(url: str) -> int | None:
    """The page that an address plainly names. An offset names none, and nor does "p=5", which may be a post."""
    marked = _MARKED.search(url)
    is_plain = marked and not (marked["offset"] or marked["vague"] or marked["letter"] or is_of_widget(url))
    return int(marked["number"]) if marked and is_plain else None


def likely_number(url: str) -> int:
    found = _MARKED.search(url) or _AT_END.search(url)
    return int(found["number"]) if found else 1


def with_number(url: str, own: int, number: int) -> str | None:
    """The address of another page, if that of page *own* plainly has a number. Some sites count from 0."""
    marked, stated = _MARKED.search(url), number_in(url)
    if marked is None or stated is None:
        return None
    if number == 1:
        return first_address(url)
    return untracked(f"{url[: marked.start('number')]}{stated + number - own}{url[marked.end() :]}")


def is_of_widget(url: str) -> bool:
    """Whether it turns the pages of a list on the page, such as its comments."""
    marked = _MARKED.search(url)
    return "comment-page" in url or bool(marked and _OF_WIDGET.search(marked["prefix"] or ""))


def continues(url: str, target: str, is_numbered: bool) -> bool:
    """Whether *target* is *url* with a page's number added, with a higher one, or with a cursor."""
    if _CURSOR.search(target):
        return _stem(target.partition("?")[0]) == _stem(url.partition("?")[0])
    if marked := _MARKED.search(target):
        own = _MARKED.search(url)
        stem, own_stem = (_stem(_without(_MARKED, untracked(each))) for each in (target, url))
        may_be_post = marked["vague"] and not is_numbered and "?" not in _without(_MARKED, target)
        is_later = int(marked["number"]) > (int(own["number"]) if own else 0)
        return is_later and not may_be_post and (not url or stem == own_stem)
    added, whole = _AT_END.search(target), _stem(untracked(url))
    if added is None or series_of(target) not in (whole, series_of(url)):
        return False
    # Chapters, episodes and second posts of the same name are numbered like this too, but have no pager.
    return is_numbered or (added[0] == "/2" and series_of(target) == whole)


def untracked(url: str) -> str:
    return _without(_TRACKING, urldefrag(url).url)


def _without(part: re.Pattern[str], url: str) -> str:
    shorter = part.sub("", url)
    return shorter.replace("&", "?", 1) if "?" in url and "?" not in shorter else shorter


def _stem(url: str) -> str:
    return _NOT_WORD.sub("", _INDEX_FILE.sub("", unquote(url))).lower()
