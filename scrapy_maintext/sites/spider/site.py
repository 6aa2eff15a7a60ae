"""The spider that fills a ledger, which has a row for each address and the site's *answer* for it.

Scrapy's scheduler, robots.txt rules, redirects and retries do the fetching. A run goes like this:

1. Each *start* address is fetched (`parse_start`). A page sets the *scope*, which is the folder whose links are
   followed, and the site's *lists* are asked for: its sitemaps, feeds and llms.txt. A start that is itself a list has
   no scope, so its pages are read but their links are not followed.
2. Each page (`parse`) is extracted and noted in the ledger by the `Reader`. Each list (`parse_list`) gives more
   addresses. The `Gate` decides which links and entries are fetched.
3. Whenever nothing is left to fetch (`_go_on`), a folder that had no article is widened to its whole site, then the
   articles of earlier runs that nothing has led to are asked for, and then a subclass has its `last_requests`.

Every request carries a `Lead`, which says from which start, and by what kind of links, the crawl has come to it.
Its `home` is the address at which that start has ended up, after any redirects.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import astuple
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urljoin

from scrapy import Request, Spider, signals
from scrapy.exceptions import DontCloseSpider, IgnoreRequest, StopDownload
from scrapy.http import Headers, Response
from scrapy.settings import default_settings
from scrapy.utils.defer import deferred_from_coro

from ... import __version__
from ...crawl.addon import Addon, install
from ...crawl.failures import reason_of, status_of
from ...crawl.origins import is_success
from ...crawl.pipeline import MainTextPipeline
from ...crawl.stats import Reporter
from ...documents.pdf import PDF_ADVICE
from ...errors import OptionError
from ...history.addresses import (
    address_of,
    folders_around,
    is_at_or_under,
    is_on_web,
    key_of,
    site_in,
    spellings_of,
    whole_addresses,
)
from ...history.database import HistoryError
from ...options import TO_READ
from ..ledger import Ledger, Way
from ..ledger.doubts import doubt_of
from ..ledger.rows import Answer, Outcome, Row
from ..ledger.settle import Settlement, settle
from .browser import Browser
from .credentials import install_log_ins
from .files import answer_to_file, is_document, is_worth_download
from .frontier import Lead, Scope, file_type_of
from .gate import LEAD, Gate, Patterns, Refused, lead_of
from .gate_middleware import GateMiddleware
from .lists import LLMS_TXT, Listed, index_in, is_llms_txt, is_named_as_list, list_in
from .manners import MannersMiddleware
from .reader import Reader, Visit, answer_to, has_scripts
from .revisits import NOT_MODIFIED, Revisits

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

CANNOT_WRITE = "cannot_write"
INTERRUPTIONS = None, "shutdown", "memusage_exceeded", CANNOT_WRITE  # After these, the next run resumes this one.

_DEFAULTS: dict[str, Any] = {
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "DOWNLOAD_MAXSIZE": 64 * 2**20,
    "MAINTEXT_KINDS": TO_READ,
    "MAINTEXT_MAX_PAGES": 10,
    "MAINTEXT_DROP_DUPLICATES": True,
}
_PRIORITY_OF_STARTS_AND_LISTS = 10
_MOST_ROUNDS = 2  # How often a script's redirects may come back to one address. The first time may have set a cookie.
_MOST_FEEDS, _MOST_SITES_AT_ONCE = 3, 8
# Keys in a request's meta.
_ANSWER_TO_FILE = "maintext_file"  # The download was stopped, because its headers showed a file and no page.
_IS_LISTED = "maintext_is_listed"  # A list has named the address.
_IS_GUESSED = "maintext_is_guessed"  # Nothing has named this list, so it is no failure if it is missing.
_OTHER_SPELLINGS = "maintext_spellings"  # Those still to try, if this one fails.
_WAYS_OUT = "maintext_ways_out"  # The start is being widened: these are its folder's links to the rest of the site.
_NO_LIST = "it is no sitemap or feed"
_START_FAILURES = {
    "robots": "robots.txt forbids it",
    "deny": "it is denied",
    "file": "it is no page, sitemap or feed",
    "pdf": f"it is a PDF document. To read those, {PDF_ADVICE}",
}


class SiteSpider(Spider):
    """A subclass provides the `ledger`, and `results_for`, which yields the items for a page that has an article."""

    name = "articles"
    allow: str | Sequence[str] = ()  # Regular expressions. Only an address that matches one gives an article.
    deny: str | Sequence[str] = ()  # An address that matches one is not fetched.
    stays_in_folder = True
    since: date | None = None
    render = False  # Whether shells are fetched again in a browser, which the settings must have installed.
    accept: str | Sequence[str] = ()  # Addresses at and under which no change is held.
    force = False  # Whether all that the site shows is accepted, and its copies are judged afresh.
    stores_values = False  # Whether the ledger is to hold each article's fields.
    also_stored: Sequence[str] = ()  # More of an article's properties, for the ledger alone.

    @property
    def ledger(self) -> Ledger:
        raise NotImplementedError

    def results_for(self, visit: Visit, response: Response) -> AsyncIterator[Any]:
        raise NotImplementedError

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(_DEFAULTS, "addon")  # A project's own settings win.
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *arguments: Any, **named: Any) -> Self:
        Addon().update_settings(crawler.settings)
        install(crawler.settings, "DOWNLOADER_MIDDLEWARES", GateMiddleware, 90)
        install(crawler.settings, "DOWNLOADER_MIDDLEWARES", MannersMiddleware, 555)
        install_log_ins(crawler.settings)
        spider = super().from_crawler(crawler, *arguments, **named)
        # A request that waits in the downloader has passed the gate, and can no longer be given up. So let none wait.
        sites = min(len({site_in(url) for url in spider.starts}), _MOST_SITES_AT_ONCE)
        if at_once := crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") * sites:
            crawler.settings.set("CONCURRENT_REQUESTS", at_once, "addon")
        crawler.signals.connect(spider._stop_file, signals.headers_received)
        crawler.signals.connect(spider._go_on, signals.spider_idle)
        crawler.signals.connect(spider._stop_if_unwritten, signals.spider_error)
        crawler.signals.connect(spider._end_run, signals.spider_closed)
        return spider

    @property
    def starts(self) -> list[str]:
        return whole_addresses(self.start_urls)

    async def start(self) -> AsyncIterator[Request]:
        gate = self.gate  # Build it now, so that a bad pattern or ledger fails once, and not at each page.
        for url in self.starts:
            lead = self._leads[key_of(address_of(url))] = Lead(address_of(url))
            self.ledger.meet(lead.start, start=lead.start, way=Way.NONE)  # It gets a row, though no link led to it.
            if url.endswith("/"):  # It is a folder for sure, and another start may link into it before it answers.
                gate.add_scope(Scope.of_folder(url))
            for request in self.requests_for(lead.start, lead, self.parse_start):
                yield request

    async def parse_start(self, response: Response) -> AsyncIterator[Any]:
        lead, url = lead_of(response.request), address_of(response.url)
        listed = list_in(response)
        if not listed and is_named_as_list(lead.start):  # To follow an error page's links would be another crawl.
            listed = Listed([], _NO_LIST)
        if listed:
            if listed.fault and not listed.entries:
                self._report_start(lead, Answer(Outcome.FAILED, listed.fault))
            for request in self._follow_list(url, listed, lead):
                yield request
            return
        visit = await self._reader.read(response, lead, is_start=True)
        if visit is None:  # The crawl was stopped.
            return
        if visit.script_redirect:
            for request in self._redirect(response, visit.script_redirect):
                yield request
            return
        if visit.extraction is None:
            self._report_start(lead, visit.row.answer)
            return
        is_listing = visit.extraction.values.get("kind") == "listing"
        visit = await self._reader.with_rendered_links(visit, response)
        scope = Scope(site_in(url), "/")
        if _WAYS_OUT in response.meta:
            visit = visit._replace(links=response.meta[_WAYS_OUT])
        elif self.stays_in_folder:
            scope = Scope.around(lead.start, url, visit.links)
            if is_listing and scope.folder != "/" and not self._shares_queue:
                self.gate.collect_ways_out(lead.start)
        lead = self._leads[key_of(lead.start)] = Lead(lead.start, home=url, scope=scope)
        has_links = any(key_of(link) != key_of(url) and not file_type_of(link) for link in visit.links)
        if not has_links and not self.render and has_scripts(response):
            self.reporter.count("start_without_links")  # The summary then suggests --render.
        async for request in self._requests_for_lists(url, visit.feeds, scope, lead):
            yield request
        async for result in self._follow(visit, response, lead):
            yield result

    async def _requests_for_lists(
        self, url: str, feeds: Sequence[str], scope: Scope, lead: Lead
    ) -> AsyncIterator[Request]:
        """The sitemaps that robots.txt names, lists at their usual addresses, and the start page's *feeds*."""
        sitemaps = await self._manners.sitemaps_of(url)
        feeds = [feed for feed in feeds if is_on_web(feed) and site_in(feed) == scope.host][:_MOST_FEEDS]
        usual_names = [LLMS_TXT] if sitemaps else [LLMS_TXT, "sitemap.xml"]
        guessed = [urljoin(url, folder + name) for folder in (scope.folder, "/") for name in usual_names]
        for address in *sitemaps, *guessed, *feeds:
            if self.gate.admits_list(address, lead):
                meta = {_IS_GUESSED: address not in (*sitemaps, *feeds)}
                for request in self.requests_for(address, lead, self.parse_list, meta=meta):
                    yield request

    async def parse(self, response: Response, **arguments: Any) -> AsyncIterator[Any]:
        lead = lead_of(response.request)
        listed = _list_in_place_of_page(response)
        if listed and not listed.fault:
            for request in self._follow_list(address_of(response.url), listed, lead):
                yield request
            return
        visit = await self._reader.read(response, lead)
        if visit is None:  # This run has had the page already, or was stopped.
            return
        if visit.script_redirect:
            for request in self._redirect(response, visit.script_redirect):
                yield request
            return
        async for result in self._follow(visit, response, lead):
            yield result

    def parse_list(self, response: Response) -> Iterator[Request]:
        lead, url = lead_of(response.request), address_of(response.url)
        if listed := list_in(response):
            yield from self._follow_list(url, listed, lead)
        elif not response.meta.get(_IS_GUESSED):
            self._note_unreadable_list(url, lead, _NO_LIST)

    def page_failed(self, failure: Any) -> Iterator[Request]:
        """The errback of every request: try the address in its next spelling, or note the failure."""
        request = failure.request
        answer = request.meta.get(_ANSWER_TO_FILE) or self._answer_to_error(request, failure.value)
        lead, url = lead_of(request), address_of(request.url)
        if not answer or request.meta.get(_IS_GUESSED):
            return
        # After a redirect, what has failed is its target, and not our spelling.
        spellings = () if "redirect_urls" in request.meta else request.meta.get(_OTHER_SPELLINGS)
        if spellings and answer.outcome != Outcome.SKIPPED:
            meta = {key: request.meta[key] for key in (_IS_LISTED, _WAYS_OUT) if key in request.meta}
            yield from self.requests_for(url, lead, request.callback, spellings, meta)
            return
        if request.callback == self.parse_start:
            self._report_start(lead, answer)
        if request.callback == self.parse_list and answer.outcome == Outcome.MISSING:
            answer = answer._replace(outcome=Outcome.FAILED)  # Unlike a dead link, a missing list may hide articles.
        if not self.ledger.row(url).is_answered:
            self._note_failure(url, lead, answer)

    def _answer_to_error(self, request: Request, error: Exception) -> Answer | None:
        """None for a refusal of ours that the ledger is not to note."""
        if isinstance(error, HistoryError):
            # `_stop_if_unwritten` must hear of it, and Scrapy signals only an error that the errback raises anew.
            raise HistoryError(str(error))
        if isinstance(error, Refused):
            return error.answer
        if status := status_of(error):
            return answer_to(status)
        if isinstance(error, IgnoreRequest) and self._manners.is_forbidden(request):
            return Answer(Outcome.SKIPPED, "robots")
        return Answer(Outcome.FAILED, reason_of(error))

    def requests_for(
        self,
        url: str,
        lead: Lead,
        callback: Callable[..., Any],
        spellings: Sequence[str] = (),
        meta: dict[str, Any] | None = None,
    ) -> Iterator[Request]:
        """One request, or none if the address is malformed.

        It asks for the first of the *spellings*, such as the address without its tracking codes. `page_failed` goes on
        to the others.
        """
        try:
            first, *others = spellings or spellings_of(url, lead.home)
            yield Request(
                first,
                callback,
                errback=self.page_failed,
                meta={LEAD: lead, _OTHER_SPELLINGS: others, "handle_httpstatus_list": [NOT_MODIFIED], **(meta or {})},
                priority=lead.priority if callback == self.parse else _PRIORITY_OF_STARTS_AND_LISTS,
                dont_filter=not self._shares_queue,  # The gate drops repeats, but knows of no other crawler.
            )
        except ValueError as error:
            self._note_failure(address_of(url), lead, Answer(Outcome.FAILED, reason_of(error)))

    def is_sure_of(self, row: Row) -> bool:
        """Whether the row's article can be given at once. A copy, or a doubtful change, waits for `settled`."""
        if doubt_of(row):
            return False
        drops_copies = self.pipeline.settings.drop_duplicates
        return not (drops_copies and self.ledger.copies_so_far().original_of(row))

    def settled(self, is_whole: bool) -> Settlement:
        """The fate of each address: new, changed, gone and so on. A run *is_whole* if it was not cut short."""
        accepted = {key_of(address_of(url)) for url in whole_addresses(self.accept)}
        return settle(
            self.ledger.rows(),
            is_whole=is_whole,
            drops_copies=self.pipeline.settings.drop_duplicates,
            is_forced=self.force,
            accepts=lambda url: any(is_at_or_under(url, key) for key in accepted),
        )

    def last_requests(self) -> Iterator[Request]:
        """For a subclass: what is to be fetched when all else is done."""
        return iter(())

    def close_for(self, reason: str) -> None:
        assert self.crawler.engine
        deferred_from_coro(self.crawler.engine.close_spider_async(reason=reason))

    def _redirect(self, response: Response, target: str) -> Iterator[Request]:
        """Follow a script's redirect, which only the browser sees. The meta is as Scrapy sets it for the others."""
        request, lead, url = response.request, lead_of(response.request), address_of(response.url)
        assert request and request.callback
        hops = [*request.meta.get("redirect_urls", ()), url]
        if hops.count(url) > _MOST_ROUNDS or len(hops) > self.settings.getint("REDIRECT_MAX_TIMES"):
            answer = Answer(Outcome.FAILED, "its scripts redirect without end")
            if request.callback == self.parse_start:
                self._report_start(lead, answer)
            self._note_failure(url, lead, answer)
            return
        meta = {"redirect_urls": hops, "redirect_reasons": [*request.meta.get("redirect_reasons", ()), "script"]}
        yield from self.requests_for(target, lead, request.callback, [target], meta)

    async def _follow(self, visit: Visit, response: Response, lead: Lead) -> AsyncIterator[Any]:
        """Give the page's article, if it has one, and request its new links and its story's further pages."""
        admitted = self.gate.admit_links(visit.row, visit.links, lead, visit.is_repeat)
        if visit.row.answer.outcome == Outcome.ARTICLE:
            async for result in self.results_for(visit, response):
                yield result
            admitted |= {url: lead.without_trail() for url in visit.further if self.gate.admits_listed(url, lead)}
        for url, onward in admitted.items():
            for request in self.requests_for(url, onward, self.parse):
                yield request

    def _follow_list(self, url: str, listed: Listed, lead: Lead) -> Iterator[Request]:
        """Request the list's pages within the scope. A list that the user gave as a start has none, and gives all."""
        if listed.fault:  # The entries before the fault still count.
            self._note_unreadable_list(url, lead, listed.fault)
        else:
            self.ledger.note(url, lead.start, Answer(Outcome.NO_ARTICLE, "list"))
        deeper, fresh = lead._replace(distance=lead.distance + 1), lead.without_trail()
        for address, modified, is_sitemap in listed.entries:
            if is_sitemap:
                if self.gate.admits_list(address, deeper, modified):
                    yield from self.requests_for(address, deeper, self.parse_list)
                continue
            is_in_scope = not lead.scope or lead.scope.holds(address)
            if is_in_scope and self.gate.admits_listed(address_of(address), lead, modified):
                yield from self.requests_for(address, fresh, self.parse, meta={_IS_LISTED: True})

    def _go_on(self) -> None:
        """When the spider is idle, take the first step that has requests. It closes once none has."""
        assert self.crawler.engine
        for step in self._requests_past_folders, self._requests_for_known_articles, self.last_requests:
            if requests := list(step()):
                for request in requests:
                    self.crawler.engine.crawl(request)
                raise DontCloseSpider

    def _requests_past_folders(self) -> Iterator[Request]:
        """Start again, on the whole site, where a folder had only listings. /blog/ often lists posts in /2024/."""
        ways_out, self.gate.ways_out = self.gate.ways_out, {}
        known = self.ledger.unasked_articles() if ways_out else []
        with_articles = {folder for url, _ in known for folder in folders_around(url)}
        for start, links in ways_out.items():
            home, scope = self._leads[key_of(start)].home, self._leads[key_of(start)].scope
            assert home and scope
            if links and scope.key not in with_articles:
                self.reporter.count("widened")
                yield from self.requests_for(home, Lead(start), self.parse_start, meta={_WAYS_OUT: list(links)})

    def _requests_for_known_articles(self) -> Iterator[Request]:
        """Ask for the articles of earlier runs that nothing has led to, since only the site can say they are gone."""
        leads, self._leads = self._leads, {}  # This is their last use, and without them the step does not run again.
        if not leads:
            return
        by_folder = {lead.scope.key: lead for lead in leads.values() if lead.scope}
        lists = [lead for lead in leads.values() if not lead.scope]
        for url, start in self.ledger.unasked_articles():
            holders = [by_folder[folder] for folder in folders_around(url) if folder in by_folder]
            if start is None:  # A history of format 1 does not say which list had it.
                holders += lists[:1]
            # Its own start, or else one whose folder holds it. With neither, it is no business of this run.
            lead = leads.get(start or "") or next(iter(holders), None)
            if lead and self.gate.admits_listed(url, lead):
                yield from self.requests_for(url, lead, self.parse)

    def _note_unreadable_list(self, url: str, lead: Lead, fault: str) -> None:
        self._note_failure(url, lead, Answer(Outcome.FAILED, f"unreadable: {fault}"))

    def _note_failure(self, url: str, lead: Lead, answer: Answer) -> None:
        self.gate.note_failure(url, lead, answer)
        if answer.outcome != Outcome.SKIPPED:
            self.logger.info("Cannot fetch %s: %s", url, answer.reason)
            self.reporter.count(f"unfetched/{str(answer.reason).removeprefix('HTTP ').partition(':')[0]}")

    def _report_start(self, lead: Lead, answer: Answer) -> None:
        self.logger.error("Cannot start at %s: %s", lead.start, _START_FAILURES.get(answer.reason or "", answer.reason))
        self.reporter.count("start_failed")

    def _stop_file(self, headers: Headers, request: Request) -> None:
        """Stop a download whose headers show a file, such as a picture, and no page or document."""
        if request.callback == self.parse and not is_worth_download(request.url, headers):
            request.meta[_ANSWER_TO_FILE] = answer_to_file(request.url, headers)
            raise StopDownload

    def _stop_if_unwritten(self, failure: Any) -> None:
        if failure.check(HistoryError):
            self.close_for(CANNOT_WRITE)

    def _end_run(self, reason: str) -> None:
        if reason not in INTERRUPTIONS:
            self.ledger.end_run()

    @cached_property
    def gate(self) -> Gate:
        starts = [address_of(url) for url in self.starts]
        gate = Gate(self.ledger, Patterns(self.allow), Patterns(self.deny), self.since)
        is_resumed = self.ledger.start_run(starts, repr((self.name, starts, self._recipe)))
        self.reporter.count("history/resumed", by=is_resumed)
        return gate

    @cached_property
    def revisits(self) -> Revisits:
        return Revisits(self.ledger, self._recipe, self.stores_values, self.since)

    @cached_property
    def pipeline(self) -> MainTextPipeline:
        if (pipeline := self.crawler.get_item_pipeline(MainTextPipeline)) is None:
            raise OptionError("ArticleSpider needs MainTextPipeline, which ITEM_PIPELINES switches off")
        return pipeline

    @cached_property
    def reporter(self) -> Reporter:
        return Reporter(self.crawler)

    @cached_property
    def _reader(self) -> Reader:
        browser = Browser(self.crawler) if self.render else None
        return Reader(self.crawler, self.pipeline, self.ledger, self.gate, self.revisits, self.also_stored, browser)

    @cached_property
    def _recipe(self) -> str:
        """All that decides what is read from a page. While it stays the same, an unchanged page is not read again."""
        settings = self.pipeline.settings
        options = astuple(settings.domains.default), settings.domains.entries()
        fields = [*settings.fields, *self.also_stored]
        return repr((__version__, options, fields, self.allow, bool(self.since), self.stores_values, self.render))

    @cached_property
    def _leads(self) -> dict[str, Lead]:
        """By the key of each start address."""
        return {}

    @cached_property
    def _manners(self) -> MannersMiddleware:
        return self.crawler.get_downloader_middleware(MannersMiddleware) or MannersMiddleware(self.crawler)

    @cached_property
    def _shares_queue(self) -> bool:
        """Whether other crawlers may take our requests, as with scrapy-redis."""
        return bool(self.settings["SCHEDULER"] != default_settings.SCHEDULER)


def _list_in_place_of_page(response: Response) -> Listed | None:
    """A link may lead to an llms.txt. And an llms.txt may name a Markdown file that only links to more of them."""
    if not is_success(response):
        return None
    may_be_list = is_llms_txt(response.url) or is_document(response.url, response.headers)
    listed = list_in(response) if may_be_list else None
    if not listed and response.meta.get(_IS_LISTED):
        return index_in(response)
    return listed
