"""Which addresses are fetched. Links, lists, redirects and a story's further pages all pass here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import unquote

from scrapy import Request
from scrapy.exceptions import IgnoreRequest

from ...errors import OptionError
from ...history.addresses import address_of, folders_around, key_of, site_in
from ..ledger import Ledger, Way
from ..ledger.rows import A_FILE, AN_UNREAD_PDF, UNREACHED, Answer, Outcome, Row
from .frontier import Frontier, Lead, Scope, does_something

LEAD = "maintext_lead"  # In a request's meta.
MAY_LEAVE_SITE = "maintext_may_leave_site"  # As a picture or a script may.
_FOR_GOOD = 301, 308
_DEEPEST_SITEMAP = 5
_MOST_RECENT_LINKS = 50_000


class Refused(IgnoreRequest):
    def __init__(self, message: str, answer: Answer | None = None) -> None:
        super().__init__(message)
        self.answer = answer  # For the ledger.


class Patterns:
    def __init__(self, given: str | Sequence[str]) -> None:
        try:
            self.patterns = [re.compile(each) for each in ([given] if isinstance(given, str) else given)]
        except re.error as error:
            raise OptionError(f"{error.pattern!r} is not a regular expression: {error}") from None

    def match(self, url: str) -> bool:
        return any(each.search(url) or each.search(unquote(url)) for each in self.patterns)


def lead_of(request: Request | None) -> Lead:
    """A request of the user's own is a start that leads nowhere."""
    assert request
    lead: Lead = request.meta.get(LEAD) or Lead(address_of(request.url))
    return lead


class Gate:
    def __init__(self, ledger: Ledger, allow: Patterns, deny: Patterns, since: date | None) -> None:
        self._ledger, self._allow, self._deny, self.since = ledger, allow, deny, since
        self._frontier = Frontier()
        self._scopes: set[str] = set()  # Several starts on one site share their pages.
        self._lists: set[tuple[Scope | None, str]] = set()  # But each reads the site's lists for its own folder.
        self._recent_links: set[str] = set()  # Most are on every page, and this spares looking them up.
        # For each start whose folder has shown only listings so far, their links to the rest of the site.
        self.ways_out: dict[str, dict[str, None]] = {}

    def add_scope(self, scope: Scope) -> None:
        self._scopes.add(scope.key)

    def collect_ways_out(self, start: str) -> None:
        """Note the links that leave the start's folder. The first page there that may be an article cancels this."""
        self.ways_out[start] = {}

    def is_in_scope(self, url: str) -> bool:
        return bool(self._scopes) and not self._scopes.isdisjoint(folders_around(url))

    def is_allowed(self, url: str) -> bool:
        return not self._allow.patterns or self._allow.match(url)

    def admit_links(self, row: Row, links: Sequence[str], lead: Lead, is_repeat: bool) -> dict[str, Lead]:
        """Those that are new to this run. The frontier learns here what the page has turned out to be."""
        if lead.scope:  # It may come from another crawler, which shares the queue.
            self.add_scope(lead.scope)
        self._note_ways_out(row, links, lead)
        if len(self._recent_links) > _MOST_RECENT_LINKS:
            self._recent_links.clear()
        links = [url for url in links if url not in self._recent_links and self.is_in_scope(url)]
        self._recent_links.update(links)
        with self._ledger.database.transaction():
            met_before = {url: self._ledger.meet(url, lead.start, Way.LINKED) for url in links}
        new = [url for url in links if not met_before[url]]
        shown = row.answer.shown
        if shown and not shown.is_borrowed and not is_repeat:  # An endless trap repeats itself.
            self._frontier.note_fruit(lead)
            lead = lead.without_trail()
        elif Way.LISTED in met_before.values():  # But for the list, this page would have been the one to find it.
            self._frontier.note_fruit(lead)
        else:
            self._frontier.note_barren(lead, breeds=bool(new))
        return {url: lead.onward(url, row.url, self.is_allowed(url)) for url in new}

    def admits_listed(self, url: str, lead: Lead, modified: str | None = None) -> bool:
        """Of a page in a sitemap, a feed or the ledger. Only the user's own choices keep it out."""
        if self._is_too_old(modified):
            return self._skip(url, lead, "since")
        if not self.is_allowed(url):
            return self._skip(url, lead, "allow")
        return Way.LISTED not in self._ledger.meet(url, lead.start, Way.LISTED)

    def admits_list(self, url: str, lead: Lead, modified: str | None = None) -> bool:
        if self._is_too_old(modified):
            return self._skip(url, lead, "since")
        if lead.distance > _DEEPEST_SITEMAP:
            return self._skip(url, lead, "given_up")
        is_new = (lead.scope, key_of(url)) not in self._lists
        self._lists.add((lead.scope, key_of(url)))
        return is_new

    def note_failure(self, url: str, lead: Lead, answer: Answer) -> None:
        self._ledger.note(url, lead.start, answer)
        self._note_ways_out(self._ledger.row(url), (), lead)
        if answer.outcome != Outcome.SKIPPED or answer in (A_FILE, AN_UNREAD_PDF):
            self._frontier.note_barren(lead, breeds=False)

    def note_redirect(self, request: Request) -> None:
        if hops := request.meta.get("redirect_urls"):
            source, target = address_of(hops[-1]), address_of(request.url)
            if key_of(source) != key_of(target) and not self._ledger.row(source).is_answered:
                outcome = Outcome.MOVED if request.meta["redirect_reasons"][-1] in _FOR_GOOD else Outcome.REDIRECTED
                self._ledger.note(source, lead_of(request).start, Answer(outcome, "redirect", target))

    def check_address(self, request: Request, may_leave_site: bool) -> None:
        lead = lead_of(request)
        if lead.scope and not may_leave_site and site_in(request.url) not in (lead.scope.host, site_in(lead.start)):
            raise Refused("it leads to another site")
        if self._deny.match(request.url):
            raise Refused("it is denied", Answer(Outcome.SKIPPED, "deny"))

    def check_still_wanted(self, request: Request) -> None:
        """Much may have been learned while it waited."""
        if self._ledger.row(address_of(request.url)).is_answered:
            raise Refused("it has been fetched")
        lead = lead_of(request)
        if lead.family and does_something(request.url):
            raise Refused("it would do something on the site", Answer(Outcome.SKIPPED, "action"))
        if "redirect_urls" not in request.meta and self._frontier.is_spent(lead):
            raise Refused("its like have led to no article", Answer(Outcome.SKIPPED, "given_up"))

    def _note_ways_out(self, row: Row, links: Sequence[str], lead: Lead) -> None:
        outcome, reason, *_ = row.answer
        is_no_article = outcome == Outcome.MISSING or (reason or "").startswith(("kind: ", "file", "pdf"))
        if row.kept or not is_no_article:
            self.ways_out.pop(lead.start, None)
        elif lead.start in self.ways_out:
            self.ways_out[lead.start] |= dict.fromkeys(url for url in links if not self.is_in_scope(url))

    def _is_too_old(self, modified: str | None) -> bool:
        return bool(self.since and modified and modified < self.since.isoformat())

    def _skip(self, url: str, lead: Lead, reason: str) -> bool:
        if self._ledger.row(url).answer == UNREACHED:
            self._ledger.note(url, lead.start, Answer(Outcome.SKIPPED, reason))
        return False
