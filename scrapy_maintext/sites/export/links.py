"""Makes a folder work offline: a link to a saved article leads to its file, and a saved picture is shown from there."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from urllib.parse import quote, unquote

from ...history.addresses import address_of, is_on_web, site_in
from ..ledger import Ledger
from ..ledger.copies import twin_addresses
from ..ledger.rows import Outcome
from .folder import Folder

ANCHORS = "anchors"  # Among an article's values in the ledger.

# Our own Markdown escapes each bracket, backtick and dollar of a page's text, and percent-encodes each in an address.
# Each match passes over a stretch of plain text in one step, which is many times as quick as searching.
_LINK = re.compile(
    r"""(?P<before> [^\\`!\]]*+ )  # Plain text, and then one of these:
    (?: \\.  # an escape,
    | (?P<fence>`++) .*? (?<!`)(?P=fence)(?!`)  # code,
    | (?P<opening> (?P<picture>!\[ (?:\\.|[^\]\\])*+ )? \]\( ) (?P<address>[^\s()]++) (?=\))  # an address,
    | . | $ )  # or a mark that begins none of them.
    """,
    re.VERBOSE | re.DOTALL,
)
_AWKWARD = re.compile(r"""[()<>\[\]"|*&]""")
_MOST_HOPS, _MOST_ARTICLES_AT_HAND = 30, 500


def rewritten(markdown: str, rewrite: Callable[[str, bool], str | None]) -> str:
    """*rewrite* gets each address, and whether it is a picture's. Code is left as it is."""

    def replacement(found: re.Match[str]) -> str:
        address = found["address"] and rewrite(found["address"].replace("\\&", "&"), bool(found["picture"]))
        return found["before"] + found["opening"] + address if address else found[0]

    return _LINK.sub(replacement, markdown) if "](" in markdown else markdown


def pictures_in(markdown: str) -> Iterator[str]:
    return (each["address"].replace("\\&", "&") for each in _LINK.finditer(markdown) if each["picture"])


def without_own_links(markdown: str, url: str) -> str:
    """What is left is the same whichever articles and pictures were saved."""

    def masked(address: str, is_picture: bool) -> str | None:
        return "-" if is_picture or not is_on_web(address) or site_in(address) == site_in(url) else None

    return rewritten(markdown, masked)


class Linker:
    """For use once every file is in its place."""

    def __init__(self, ledger: Ledger, folder: Folder, picture_of: Callable[[str], str | None]) -> None:
        self._ledger, self._folder, self._picture_of = ledger, folder, picture_of
        self._sites = ledger.sites()
        self._target_of = cache(self._find_target)
        self._anchors_of = lru_cache(_MOST_ARTICLES_AT_HAND)(self._read_anchors)
        self._relative = lru_cache(_MOST_ARTICLES_AT_HAND)(_relative)

    def linked(self, markdown: str, name: str, has_relative_links: bool) -> str:
        """For the file of that *name*."""

        def rewrite(address: str, is_picture: bool) -> str | None:
            if picture := self._picture_of(address):
                return self._relative(picture, name)
            return self._link_to_article(address, name) if has_relative_links and not is_picture else None

        return rewritten(markdown, rewrite)

    def _link_to_article(self, address: str, name: str) -> str | None:
        """The link from the file of that *name* to the saved article at *address*, if there is one."""
        if not is_on_web(address) or site_in(address) not in self._sites:
            return None
        page = address_of(address)
        if not (target := self._target_of(page)):
            return None
        url, file = target
        # After a route, the anchor is a query: #/guide?id=setup
        fragment = address.removeprefix(page).removeprefix("#").rpartition("?id=")[2]
        anchor = self._anchors_of(url).get(unquote(fragment)) if fragment else None
        if not anchor:
            return self._relative(file, name)
        return f"#{anchor}" if file == name else f"{self._relative(file, name)}#{anchor}"

    def _find_target(self, url: str) -> tuple[str, str] | None:
        """The address and the file of the article that *url* leads to."""
        return self._followed(url) or self._twin_of(url)

    def _twin_of(self, url: str) -> tuple[str, str] | None:
        """Pages link to /docs/x, where a list has led the crawl to /docs/x.md."""
        if self._ledger.last_row(url).answer.outcome == Outcome.NO_ARTICLE:  # A listing is another page.
            return None
        return next(filter(None, map(self._followed, twin_addresses(url))), None)

    def _followed(self, url: str) -> tuple[str, str] | None:
        """Go on to where *url* redirects, to its story's first page or to a copy, until there is an article's file.

        The file of an article that is gone serves only if nothing else is found.
        """
        gone = None
        for _ in range(_MOST_HOPS):
            row = self._ledger.last_row(url)
            found = (row.url, row.file.path) if row.file and self._folder.file_named(row.file.path) else None
            if found and not row.is_gone:
                return found
            gone = gone or found
            version = row.answer.shown or row.kept
            with_same_body = self._ledger.kept_with(version.body) if version else []
            copies = (other for other, _ in with_same_body if other != row.url and site_in(other) == site_in(url))
            if not (following := row.answer.target or next(copies, None)):
                break
            url = following
        return gone

    def _read_anchors(self, url: str) -> Mapping[str, str]:
        anchors: Mapping[str, str] = (self._ledger.values(url, is_kept=True) or {}).get(ANCHORS, {})
        return anchors


def _relative(target: str, source: str) -> str:
    path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{source}"))
    return _AWKWARD.sub(lambda found: quote(found[0]), path)
