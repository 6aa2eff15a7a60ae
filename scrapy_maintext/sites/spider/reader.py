"""From a response to its answer in the ledger."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from scrapy.http import HtmlResponse, Response
from w3lib.url import safe_url_string

from ...crawl.failures import reason_of
from ...crawl.history import version_of
from ...crawl.job import Extraction, Extras
from ...crawl.origins import is_success
from ...crawl.seen import Seen
from ...crawl.stats import Reporter
from ...crawl.stories import FurtherPages, Story, StoryPage, has_other_pages, joined
from ...documents import is_pdf
from ...documents.pdf import can_read_pdf
from ...errors import MainTextError, NotHtmlError
from ...filters import Unwanted, why_unwanted
from ...history.addresses import address_of, is_on_web, key_of, site_in
from ...history.versions import COMPARED
from ...metadata.paging import unnumbered
from ...options import EMPTY, TO_READ, Options
from ...page.urls import with_route_only
from ..ledger.rows import A_FILE, NOT_THERE, Answer, Outcome, Row
from .browser import Browser, BrowserError, Rendered, SentOnward, Stopped
from .files import answer_to_file, is_document
from .frontier import Hint, Lead
from .revisits import DONE_BEFORE

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from ...crawl.pipeline import MainTextPipeline
    from ..ledger import Ledger
    from .gate import Gate
    from .revisits import Revisits

_NEEDED = "kind", "title", "canonical_url", "next_page"


class Visit(NamedTuple):
    row: Row  # For a story, that of its first page.
    links: Sequence[str] = ()
    feeds: Sequence[str] = ()
    extraction: Extraction | None = None  # None if the page was not read, as when it is as it was.
    parts: Sequence[Extraction] = ()  # Those of each page of a story.
    further: Sequence[str] = ()  # Its pages that are past the limit, or missing.
    is_rendered: bool = False
    is_repeat: bool = False
    script_redirect: str | None = None  # Where a script sends it. Then it has no answer yet.


def answer_to(status: int) -> Answer:
    return Answer(Outcome.MISSING if status in NOT_THERE else Outcome.FAILED, f"HTTP {status}")


class Reader:
    def __init__(
        self,
        crawler: Crawler,
        pipeline: MainTextPipeline,
        ledger: Ledger,
        gate: Gate,
        revisits: Revisits,
        also_stored: Sequence[str],
        browser: Browser | None,
    ) -> None:
        self._browser = browser
        self._pipeline, self._ledger, self._gate, self._revisits = pipeline, ledger, gate, revisits
        self._reporter, self._bodies = Reporter(crawler), Seen(None)
        self._pages = FurtherPages(crawler, pipeline.extractor, (), self._reporter)
        pipeline.extractor.also_needed = *_NEEDED, *also_stored
        self._stored = *pipeline.settings.fields, *also_stored
        pipeline.extractor.extras = ~Extras.NONE
        if gate.since:
            pipeline.extractor.also_needed += ("published",)
        if ledger.database.path:
            pipeline.extractor.also_needed += *COMPARED, "paywalled"

    async def read(self, response: Response, lead: Lead, is_start: bool = False) -> Visit | None:
        """None for a page that this run has had, or if it is stopped. A start is read in any case, for its links."""
        url = address_of(response.url)
        async with self._pipeline.reservations.holding(f"address {key_of(url)}"):
            if not is_start and self._ledger.row(url).is_answered:
                return None
            if not is_start and (visit := self._recalled(url, response, lead)):
                return visit
            if not is_success(response):
                return self._noted(url, lead, answer_to(response.status))
            is_readable = is_document(url, response.headers) or (is_pdf(response.body) and can_read_pdf())
            if not (is_readable or isinstance(response, HtmlResponse)):
                return self._noted(url, lead, answer_to_file(url, response.headers))
            return await self._extracted(url, response, lead, is_start)

    def _recalled(self, url: str, response: Response, lead: Lead) -> Visit | None:
        if not (cached := self._revisits.recall(response)):
            return None
        self._ledger.renew(url, lead.start)
        if cached.row.answer.outcome == Outcome.ARTICLE:
            self._reporter.count("history/done_before" if DONE_BEFORE in response.flags else "history/not_modified")
            self._pipeline.observer.report.note_unchanged(url)
        return Visit(
            cached.row._replace(url=url), cached.cache.links, is_repeat=self._is_repeat(url, cached.row.answer)
        )

    async def _extracted(self, url: str, response: Response, lead: Lead, is_start: bool) -> Visit | None:
        extractor, settings = self._pipeline.extractor, self._pipeline.settings
        rendered = None
        try:
            options = settings.options_for(url, response.meta) or settings.domains.for_url(url)
            given = extractor.input_of(response, url, options)
            own = StoryPage(url, given, await extractor.extract(given, options))
            if self._browser and own.extraction.is_shell:
                rendered, own = await self._rendered(url, response, options)
                response = rendered.response
        except Stopped:
            return None
        except BrowserError as error:
            return self._noted(url, lead, _failure_in_browser(error))
        except SentOnward as onward:
            return Visit(self._ledger.row(url), script_redirect=onward.target)
        except Exception as error:
            if isinstance(error, NotHtmlError) and not (isinstance(response, HtmlResponse) or is_pdf(response.body)):
                return self._noted(url, lead, A_FILE)  # Data, under the type of text.
            self._reporter.count_failure(error, url)
            return self._noted(url, lead, Answer(Outcome.FAILED, reason_of(error)))
        if rendered and (answer := _without_its_text(rendered, own.extraction)):
            return self._noted(url, lead, answer)
        self._reporter.count_result(own.values, url)
        if options.max_pages == 1 or not has_other_pages(own):
            return self._noted_story(Story({1: own}), own.extraction, response, lead, options, rendered)
        later_url = url if own.pager.number > 1 else own.pager.next_page or url
        with self._pages.offering(url, own.page):
            async with self._pipeline.reservations.holding(f"story {unnumbered(later_url)}"):
                if not is_start and self._ledger.row(url).is_answered:  # Another of its pages has gathered it.
                    return None
                story = await self._pages.story_of(own, response, options)
                first = story.in_order()[0]
                earlier = self._ledger.row(address_of(first.url)).answer.shown
                if first is not own and earlier and len(earlier.parts) >= len(story.parts):
                    story = Story({1: own})  # The story has been gathered without this page.
                whole = await joined(story, story.in_order(), extractor, options)
                return self._noted_story(story, whole, response, lead, options, rendered)

    async def _rendered(self, url: str, response: Response, options: Options) -> tuple[Rendered, StoryPage]:
        assert self._browser
        rendered, extractor = await self._browser.rendered(response), self._pipeline.extractor
        self._reporter.count("rendered")
        given = extractor.input_of(rendered.response, url, options)
        return rendered, StoryPage(url, given, await extractor.extract(given, options))

    async def with_rendered_links(self, visit: Visit, response: Response) -> Visit:
        """A start page may have text of its own, while a script builds its menu."""
        if not self._browser or visit.is_rendered or not has_scripts(response):
            return visit
        url = address_of(response.url)
        try:
            rendered, page = await self._rendered(url, response, self._pipeline.settings.domains.for_url(url))
            links = _links_within(rendered.response, page.extraction.outlinks.pages, has_routes=True)
        except SentOnward as onward:
            links = _links_within(response, [onward.target])
        except Stopped:
            return visit
        except MainTextError as error:
            self._reporter.log(logging.ERROR, "Cannot read the links that scripts add to %s: %s", url, str(error))
            self._reporter.count("start_failed")
            return visit
        return visit._replace(links=list(dict.fromkeys([*visit.links, *links])))

    def _noted_story(
        self,
        story: Story,
        whole: Extraction,
        response: Response,
        lead: Lead,
        options: Options,
        rendered: Rendered | None,
    ) -> Visit:
        first, *later = pages = story.in_order()
        url, parts = address_of(first.url), [each.extraction for each in pages] if later else []
        values = whole.values
        unwanted = why_unwanted(values, options, self._gate.since)
        answer = self._judged(url, whole, lead, unwanted)
        if answer.shown:
            kept = self._ledger.row(url).kept
            has_fault = bool(rendered and rendered.fault)
            has_shrunk = bool(kept and kept.size > answer.shown.size)
            is_cut = has_shrunk and (has_fault or _may_be_cut(response))
            is_partial = bool(story.missing) or is_cut or bool(rendered and has_fault and not rendered.is_fault_usual)
            bodies = [version_of(url, each).body or "" for each in parts]
            answer = answer._replace(shown=answer.shown._replace(is_partial=is_partial, parts=bodies))
        is_rendered = rendered is not None
        linked = [link for each in pages for link in each.extraction.outlinks.pages]
        following = values.get("next_page") if has_other_pages(first) else None
        further = _links_within(response, [following, *story.missing.values()], is_rendered)
        links = _links_within(response, [*linked, values.get("canonical_url")], is_rendered)
        tells_change = not later and not is_rendered
        cache = None
        if not (further or story.missing):
            cache = self._revisits.cache_of(response if tells_change else None, links, values.get("published"))
        is_stored = self._revisits.stores_values and answer.outcome == Outcome.ARTICLE
        fields = {name: values.get(name, EMPTY.get(name)) for name in self._stored} if is_stored else None
        with self._ledger.database.transaction():
            self._ledger.note(url, lead.start, answer, cache, fields)
            for part in later:
                later_page = Answer(Outcome.LATER_PAGE, "later_page", url)
                self._ledger.note(address_of(part.url), lead.start, later_page, cache and cache._replace(links=[url]))
        if later:
            self._reporter.count("pages/joined", by=len(later))
        if answer.reason:
            self._reporter.count_drop(answer.reason.partition(":")[0], url)
        is_repeat = self._is_repeat(url, answer)
        if answer.reason not in ("view", "allow") and not (is_repeat and self._pipeline.settings.drop_duplicates):
            self._pipeline.observer.see(first.page, options, whole, unwanted)
        return Visit(self._ledger.row(url), links, whole.outlinks.feeds, whole, parts, further, is_rendered, is_repeat)

    def _is_repeat(self, url: str, answer: Answer) -> bool:
        """Whether an earlier page of this run had its body. Which of them gives the article is decided elsewhere."""
        if not answer.shown:
            return False
        key = f"{site_in(url)} {answer.shown.body}"
        is_repeat = key in self._bodies
        if not answer.shown.is_borrowed:
            self._bodies.add([key])
        return is_repeat

    def _judged(self, url: str, extraction: Extraction, lead: Lead, unwanted: Unwanted | None) -> Answer:
        values = extraction.values
        shown = version_of(url, extraction) if values.get("text") else None
        kind = values.get("kind")
        if extraction.is_shell and (not shown or kind not in TO_READ):
            return Answer(Outcome.NO_ARTICLE, "shell")
        if values.get("text") == "" and kind != "listing":
            return Answer(Outcome.NO_ARTICLE, "empty")
        if values.get("text") == "" or (unwanted and unwanted.reason == "kind" and kind not in TO_READ):
            return Answer(Outcome.NO_ARTICLE, f"kind: {kind}")
        if unwanted:
            return Answer(Outcome.UNWANTED, unwanted.reason, shown=shown)
        assert shown
        # A page's old revision, or its form for editing. The address hints at that, and the page bears it out.
        is_disowned = shown.canonical or not extraction.outlinks.is_indexed
        if lead.hint == Hint.ACTION and is_disowned and not self._ledger.row(url).kept:
            return Answer(Outcome.NO_ARTICLE, "view")
        if not self._gate.is_allowed(url):
            return Answer(Outcome.UNWANTED, "allow")
        return Answer(Outcome.ARTICLE, shown=shown)

    def _noted(self, url: str, lead: Lead, answer: Answer) -> Visit:
        self._ledger.note(url, lead.start, answer)
        return Visit(self._ledger.row(url))


def _without_its_text(rendered: Rendered, extraction: Extraction) -> Answer | None:
    """The answer for a page that shows no article because its scripts did not get one."""
    kind = extraction.values["kind"]
    if extraction.values.get("text") and kind in TO_READ:
        return None
    if rendered.is_text_missing:
        return answer_to(NOT_THERE[0])
    is_blank = extraction.is_shell or not (rendered.is_fault_usual or extraction.outlinks.pages)
    return _failure_in_browser(rendered.fault) if rendered.fault and is_blank and kind != "listing" else None


def _failure_in_browser(cause: object) -> Answer:
    return Answer(Outcome.FAILED, f"browser: {cause}")


def has_scripts(response: Response) -> bool:
    return isinstance(response, HtmlResponse) and "<script" in response.text.lower()


def _may_be_cut(response: Response) -> bool:
    """With no Content-Length, only the markup can tell that a download broke off."""
    return "partial" in response.flags and b"</html" not in response.body.lower()


def _links_within(response: Response, links: Sequence[str | None], has_routes: bool = False) -> list[str]:
    """Those on the page's own site, as a browser would ask for them. Only a browser can follow a route."""
    site, encoding = site_in(response.url), response.encoding if isinstance(response, HtmlResponse) else "utf-8"
    on_web = (link for link in links if link and is_on_web(link))
    addresses = (with_route_only(link) if has_routes else link.partition("#")[0] for link in on_web)
    return list(dict.fromkeys(_as_sent(url, encoding) for url in addresses if site_in(url) == site))


def _as_sent(url: str, encoding: str) -> str:
    """A query is sent in its page's encoding."""
    if url.isascii() or encoding.startswith("utf"):
        return url
    try:
        return safe_url_string(url, encoding)
    except ValueError:
        return url
