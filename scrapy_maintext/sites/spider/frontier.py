"""In which order a site's links are followed, and when a trap is given up.

The look of an address only puts it last. What ends a trap is what its pages turn out to be: addresses fall into
families by their shape, and a family is given up once many of its pages in a row have led to no new article.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from scrapy.linkextractors import IGNORED_EXTENSIONS

from ...history.addresses import key_of, path_in, site_in

_FILES = {
    *IGNORED_EXTENSIONS, "js", "json", "xml", "atom", "rss", "txt", "md", "gz", "xz", "woff", "woff2", "epub", "ics",
}  # fmt: skip
_ACTION = re.compile(
    r"""[?&;](?:(?:action|do|mode|act)=(?:edit|history|revisions|diff|raw|info|log-?in|register|resendpwd|
        backlink|media|export_\w+|print|reply|quote|post|lostpassword|search|recent)\b
    | format=(?:csv|tab|txt|rss|zip|pdf)\b
    | (?:replytocom|replyto|oldid|diff|rev|share|redirect_to|returnto|printable)=)
    | /(?:wp-login|xmlrpc)\.php | /(?:wp-admin|wp-json|cdn-cgi)/
    | /(?:log-?in|sign-?in|sign-?up|register)(?:/|\.php)?\?
    | [/=]Special:(?!AllPages|MyLanguage) | /feed/(?:atom/|rss2?/)?$ | /comments/feed$ | /trackback/$""",
    re.IGNORECASE | re.VERBOSE,
)
# Asking for one of these would do something in the user's name.
_DEED = re.compile(
    r"""[?&;](?:action|do|mode|act)=(?:log-?out|(?:un)?watch|(?:un)?subscribe|purge|delete)\b
    | [?&;](?:add-to-cart|like_comment)= | /(?:log|sign)-?out(?:/|\.php)?\?""",
    re.IGNORECASE | re.VERBOSE,
)
_INDEX = re.compile(
    r"""[/?&](?:tags?|tagged|authors?|labels?|categor(?:y|ies)|cat|users?|members?|profiles?|search)[/=](?=.)
    | (?:[/=](?:19|20)\d\d(?:[/-]?\d\d?){0,2})(?:/page/\d+)?(?:/|/index\.html)?(?:$|&)
    | [?&](?:month|year|day|date|week|cal\w*|sort\w*|order\w*|filter\w*)=""",
    re.IGNORECASE | re.VERBOSE,
)
_PAGE_SUFFIX = re.compile(r"\.(?:[xs]?html?|php|aspx?)$", re.IGNORECASE)
_VALUES = re.compile(r"\d+|(?<==)[^&]*")

_NEAR = 2  # Links from the start or from an article. No page that near is given up, but for files and actions.
# How many pages in a row may be barren. The last is for all of a site's families that have never led to an article.
_PATIENCE, _PATIENCE_WITH_FILES_AND_ACTIONS, _PATIENCE_WITH_SITE = 100, 10, 1_000
_LONGEST_TRAIL = 3  # Families that get the credit for an article.


class Scope(NamedTuple):
    host: str
    folder: str

    @classmethod
    def of_folder(cls, url: str) -> Scope:
        return cls(site_in(url), f"{path_in(url).rstrip('/')}/")

    @classmethod
    def around(cls, asked: str, url: str, links: Sequence[str]) -> Scope:
        """*asked* has led to *url*. An address such as /blog is a folder if its page leads into it."""
        given, inner = cls.of_folder(asked), cls.of_folder(url)
        if given.holds(url) and given != inner:
            return given
        pages = (link for link in links if not file_type_of(link) and cls.of_folder(link) != inner)
        if not _PAGE_SUFFIX.search(path_in(url)) and any(map(inner.holds, pages)):
            return inner
        return cls(inner.host, f"{path_in(url).rpartition('/')[0]}/")

    @property
    def key(self) -> str:
        return self.host + self.folder

    def holds(self, url: str) -> bool:
        return f"{key_of(url).partition('?')[0]}/".startswith(self.key)


class Hint(IntEnum):
    """What an address looks like. A higher one is fetched later."""

    NONE = 0
    INDEX = 1  # Tags, calendars and the further pages of a list.
    NOT_ALLOWED = 2
    ACTION = 3  # Something done to a page: its history, a reply to it, a log-in that leads back to it.
    FILE = 4


class Family(NamedTuple):
    site: str
    hint: Hint
    shape: str


class Lead(NamedTuple):
    """How the crawl came to an address."""

    start: str  # As the user gave it.
    home: str | None = None  # The page that it led to,
    scope: Scope | None = None  # and where links are followed. A start at a sitemap or a feed has neither.
    family: Family | None = None  # What is listed has none, and so is never given up.
    trail: tuple[Family, ...] = ()  # The families on the way since the last article.
    distance: int = 0  # The links since then.

    @property
    def hint(self) -> Hint:
        return self.family.hint if self.family else Hint.NONE

    @property
    def priority(self) -> int:
        return -2 * self.hint - (self.distance > _NEAR)

    def without_trail(self) -> Lead:
        """For an article or a listed page, from which distances are counted anew."""
        return Lead(self.start, self.home, self.scope)

    def onward(self, url: str, found_on: str, is_allowed: bool) -> Lead:
        trail = tuple(dict.fromkeys(filter(None, (self.family, *self.trail))))[:_LONGEST_TRAIL]
        family = Family(site_in(url), *self._sort_of(url, found_on, is_allowed))
        return Lead(self.start, self.home, self.scope, family, trail, self.distance + 1)

    def _sort_of(self, url: str, found_on: str, is_allowed: bool) -> tuple[Hint, str]:
        key = key_of(url)
        section, slash, _ = path_in(url).removeprefix(self.scope.folder if self.scope else "/").partition("/")
        shape = _VALUES.sub("", f"{section if slash else ''}?{key.partition('?')[2]}")
        if file_type := file_type_of(url):
            return Hint.FILE, f"{shape} {file_type}"
        if action := _ACTION.search(key):
            return Hint.ACTION, action[0][1:]
        if not is_allowed:
            return Hint.NOT_ALLOWED, shape
        if self.distance and _VALUES.sub("", key) == _VALUES.sub("", key_of(found_on)):
            return Hint.INDEX, _VALUES.sub("", key)
        return Hint.INDEX if _INDEX.search(key) else Hint.NONE, shape


def does_something(url: str) -> bool:
    return _DEED.search(key_of(url)) is not None


def file_type_of(url: str) -> str | None:
    suffix = path_in(url).rpartition(".")[2].lower()
    return suffix if suffix in _FILES else None


class Frontier:
    def __init__(self) -> None:
        self._barren: Counter[Family | str] = Counter()  # Pages in a row, of a family and of a site.
        self._fruitful: set[Family] = set()

    def note_fruit(self, lead: Lead) -> None:
        for family in filter(None, (lead.family, *lead.trail)):
            del self._barren[family], self._barren[family.site]
            self._fruitful.add(family)

    def note_barren(self, lead: Lead, breeds: bool) -> None:
        """A page that *breeds* no new address cannot keep a trap going. So a run of dead links gives up nothing."""
        if lead.family and (breeds or lead.hint > Hint.INDEX):
            self._barren[lead.family] += 1
            self._barren[lead.family.site] += breeds

    def is_spent(self, lead: Lead) -> bool:
        if (family := lead.family) is None:
            return False
        is_fruitful = family in self._fruitful
        if family.hint >= Hint.ACTION:
            return self._barren[family] >= (_PATIENCE if is_fruitful else _PATIENCE_WITH_FILES_AND_ACTIONS)
        is_site_spent = not is_fruitful and self._barren[family.site] >= _PATIENCE_WITH_SITE
        return lead.distance > _NEAR and (self._barren[family] >= _PATIENCE or is_site_spent)
