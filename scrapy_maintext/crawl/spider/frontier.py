"""Which of a site's addresses are worth a request.

A few can never be an article. Many more are unlikely to be: tags, calendars, the further pages of an index. Those
fall into families by the shape of their address. They are fetched last, and a family is given up once many of its
pages in a row have led to nothing new. One that has given a new article never is.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from scrapy.linkextractors import IGNORED_EXTENSIONS

_ADDRESS = re.compile(r"https?://(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)", re.IGNORECASE)
_FILES = {*IGNORED_EXTENSIONS, "js", "json", "xml", "atom", "rss", "txt", "gz", "xz", "woff", "woff2", "epub", "ics"}
_ACTION = re.compile(
    r"""[?&;](?:(?:action|do|mode|act)=(?:edit|history|revisions|diff|raw|info|log-?in|log-?out|register|resendpwd|
        backlink|media|export_\w+|print|reply|quote|post|watch|purge|lostpassword|search|recent)\b
    | format=(?:csv|tab|txt|rss|zip|pdf)\b
    | (?:replytocom|replyto|oldid|diff|rev|share|redirect_to|returnto|printable|add-to-cart|like_comment)=)
    | /(?:wp-login|xmlrpc)\.php | /(?:wp-admin|wp-json|cdn-cgi)/
    | /(?:log-?in|sign-?in|sign-?up|register|log-?out)(?:/|\.php)?\?
    | [/=]Special(?::|%3A)(?!AllPages|MyLanguage) | (?:/feed/(?:atom/|rss2?/)?|/comments/feed)$ | /trackback/$""",
    re.IGNORECASE | re.VERBOSE,
)
_INDEX = re.compile(
    r"""[/?&](?P<term>tags?|tagged|authors?|labels?|categor(?:y|ies)|cat|users?|members?|profiles?|search)[/=](?=.)
    | (?:[/=](?:19|20)\d\d(?:[/-]?\d\d?){0,2})(?:/page/\d+)?(?:/|/index\.html)?(?:$|&)
    | [?&](?:month|year|day|date|week|cal\w*|sort\w*|order\w*|filter\w*)=""",
    re.IGNORECASE | re.VERBOSE,
)
# Relative links never end on a server that answers any path: /news/more/news/more/.
_REPEATED_FOLDER = re.compile(r"/([^/]{3,})(?=/(?:.*/)?\1/)")
_VALUES = re.compile(r"\d+|(?<==)[^&]*")
# How many pages in a row may lead to nothing new. An index that goes on is the one sure way to old articles.
_PATIENCE = {"index": 6, "sequel": 100, "loop": 100, "outside": 100}
_LONGEST_URL = 2_000


class Scope(NamedTuple):
    host: str
    folder: str

    @classmethod
    def around(cls, url: str, links: list[str] | None) -> Scope:
        """An address such as /blog is a folder if its page leads into it. With no *links*, the scope is the site."""
        host, path, _ = _parts(url)
        inner, outer = cls(host, f"{path.rstrip('/')}/"), cls(host, f"{path.rpartition('/')[0]}/")
        if links is None:
            return cls(host, "/")
        return inner if any(inner.holds(link) and _parts(link)[1] != path for link in links) else outer

    def is_on_site(self, url: str) -> bool:
        return _parts(url)[0] == self.host

    def holds(self, url: str) -> bool:
        host, path, _ = _parts(url)
        return host == self.host and f"{path}/".startswith(self.folder)


def _parts(url: str) -> tuple[str, str, str]:
    found = _ADDRESS.match(url)
    return (found[1].lower(), found[2], found[3]) if found else ("", "", "")


def is_waste(url: str) -> bool:
    """A file, or something done to a page: its history, a reply to it, a log-in that leads back to it."""
    name, dot, suffix = _parts(url)[1].rpartition(".")
    # "/wiki/Node.js" and "/docs/package.json" may well be pages.
    is_file = bool(dot) and suffix.lower() in _FILES and (suffix not in ("js", "json") or "/static/" in name)
    return is_file or len(url) > _LONGEST_URL or _ACTION.search(url) is not None


class Frontier:
    def __init__(self) -> None:
        self._barren: Counter[str] = Counter()  # Pages in a row.
        self._fruitful: Counter[str] = Counter()
        self._with_articles: set[str] = set()
        self._barren_indexes = 0  # In a row, of any family.

    def family_of(self, url: str, index_url: str | None, is_allowed: bool) -> str | None:
        """None for what may well be an article. *index_url* is the page that links to it, unless that is one."""
        shape = _VALUES.sub("", url)
        if found := _INDEX.search(url):
            return f"index {url[: found.end()] if found['term'] else shape}"
        if found := _REPEATED_FOLDER.search(_parts(url)[1]):
            return f"loop {found[1]}"
        if index_url and shape == _VALUES.sub("", index_url):
            return f"sequel {shape}"
        return None if is_allowed else f"outside {_parts(url)[1].rpartition('/')[0].split('/')[1:2]}"

    def note(self, family: str | None, is_article: bool, leads_to_new: bool) -> None:
        if family and is_article:
            self._with_articles.add(family)
        elif family and leads_to_new:
            self._fruitful[family] += 1
            del self._barren[family]
            self._barren_indexes = 0
        elif family:
            self._barren[family] += 1
            self._barren_indexes += family.startswith("index")

    def is_spent(self, family: str | None) -> bool:
        """A family that has led to much is borne with for longer."""
        if family is None or family in self._with_articles:
            return False
        sort, barren = family.partition(" ")[0], self._barren[family]
        if sort == "index" and barren and not self._fruitful[family]:  # They all list the same articles.
            barren = max(barren, self._barren_indexes)
        return barren >= _PATIENCE[sort] * (1 + self._fruitful[family])
