"""Spares fetching and reading a page that is as it was. The ledger has its links, so it still leads on."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import date
from hashlib import sha256

from scrapy import Request
from scrapy.http import Response

from ...history.addresses import address_of
from ...history.versions import digest_of
from ..ledger import Cached, Ledger
from ..ledger.rows import Cache, Outcome

NOT_MODIFIED = 304
DONE_BEFORE = "maintext_done_before"  # The flag of a response that stands in for one that an interrupted run got.
_LONGEST_UNSEEN = 7 * 86_400  # Seconds. A page that is too old may still gain a link to a new one.
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Revisits:
    def __init__(self, ledger: Ledger, recipe: str, stores_values: bool, since: date | None) -> None:
        """*recipe* has all that decides what is read from a page."""
        self._ledger, self._recipe, self.stores_values = ledger, digest_of(recipe), stores_values
        self._since = since

    def prepare(self, request: Request) -> Response | None:
        """Make it conditional. Answer in the site's place if the page is too old, or an interrupted run has done it."""
        for name in _VALIDATORS.values():  # A redirect keeps those of another page.
            request.headers.pop(name, None)
        if cached := self._usable(request.url):
            row, cache, is_done = cached
            is_in_trouble = row.kept and not row.answer.shown
            if (is_done and not is_in_trouble) or row.answer.reason == "since":
                return Response(request.url, NOT_MODIFIED, flags=[DONE_BEFORE])
            request.headers.update(cache.validators)
        return None

    def recall(self, response: Response) -> Cached | None:
        cached = self._usable(response.url)
        is_as_it_was = cached and (response.status == NOT_MODIFIED or cached.cache.checksum == _checksum_of(response))
        return cached if is_as_it_was else None

    def cache_of(self, response: Response | None, links: Sequence[str], published: str | None) -> Cache:
        """There is no one *response* that tells whether a story has changed, or a page that scripts fill."""
        cache = Cache(self._recipe, {}, None, links, published, round(time.time()))
        if response is None:
            return cache
        stated = {asked: response.headers.get(name) for name, asked in _VALIDATORS.items()}
        validators = {asked: value.decode("latin-1") for asked, value in stated.items() if value}
        return cache._replace(validators=validators, checksum=_checksum_of(response))

    def _usable(self, url: str) -> Cached | None:
        cached = self._ledger.cached(address_of(url))
        if not cached or cached.cache.recipe != self._recipe or not self._holds_under_since(cached):
            return None
        is_still_to_give = cached.row.answer.outcome == Outcome.ARTICLE and not cached.row.is_same
        return cached if self.stores_values or not is_still_to_give else None

    def _holds_under_since(self, cached: Cached) -> bool:
        """That date may move from run to run."""
        (row, cache, _), since = cached, self._since
        is_too_old = bool(since and cache.published and cache.published < since.isoformat())
        if row.answer.reason == "since":
            return is_too_old and time.time() - cache.read_at < _LONGEST_UNSEEN
        return not (is_too_old and row.shows_article)


def _checksum_of(response: Response) -> str:
    return f"{response.status} {sha256(response.body).hexdigest()}"  # Most processors have it built in.
