"""What a history spares the spider: pages that a run did before it was cut short, and articles that are as they were.

The links of each page are kept, so a page that is not downloaded still leads on. That makes the history all that a
run needs to go on, even after a kill.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import astuple
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.http import Response

from ... import __version__
from ..claims import OwnDrop
from ..history import HistoryError, Visit
from ..pipeline import MainTextPipeline
from ..stats import Reporter

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

NOT_MODIFIED = 304
_GONE, _MOVED = (404, 410), (301, 308)
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_REPLAYED = "maintext_replayed"


class Revisits:
    def __init__(self, crawler: Crawler, pipeline: MainTextPipeline, plan: str) -> None:
        self._history, self._reporter = pipeline.history, Reporter(crawler)
        self._links: WeakKeyDictionary[Response, list[str]] = WeakKeyDictionary()  # Until its item's end is known.
        if self._history:
            assert crawler.spider
            domains = pipeline.settings.domains
            options = {name: astuple(each) for name, each in {"": domains.default, **domains.by_domain}.items()}
            self._run = self._history.start_run(crawler.spider.name, plan, repr((__version__, options)))
            self._reporter.count("history/resumed", by=self._run.is_resumed)
            crawler.signals.connect(self._on_done, signals.item_scraped)
            crawler.signals.connect(self._on_dropped, signals.item_dropped)
            crawler.signals.connect(self._on_closed, signals.spider_closed)

    def articles(self) -> Iterator[str]:
        return self._history.articles() if self._history else iter(())

    def prepare(self, request: Request) -> Response | None:
        """An answer in the site's place, for a page that this run has done."""
        if not self._history:
            return None
        for name in _VALIDATORS.values():  # A redirect keeps those of another page.
            request.headers.pop(name, None)
        visit = self._history.visit_to(request.url)
        if visit and visit.run == self._run.number:
            return Response(request.url, NOT_MODIFIED, flags=[_REPLAYED])
        if visit and visit.run >= self._run.first_alike and request.url in self._history:
            request.headers.update(visit.validators)
        return None

    def recall(self, response: Response) -> tuple[bool, list[str]]:
        """Of a page that was not downloaded: whether it is an article, and its links."""
        if not self._history or not (visit := self._history.visit_to(response.url)):
            return False, []
        is_article = response.url in self._history
        if is_article:
            self._reporter.count("history/done_before" if _REPLAYED in response.flags else "history/not_modified")
        self._note(response.url, visit._replace(run=self._run.number))
        self._settle_move(response)
        return is_article, visit.links

    def expect(self, response: Response, links: list[str], gives_item: bool) -> None:
        if self._history:
            self._links[response] = links
            if not gives_item:
                self._on_done(response)

    def check_gone(self, response: Response) -> None:
        """Only the site's own word counts. An article that failed, or that nothing links to any more, is not gone."""
        if response.status in _GONE:
            self._mark_gone(response.url)

    def check_moved(self, request: Request) -> None:
        """Its body is free for the new address. It is gone from the old one only once that has given an article."""
        if self._history:
            for url in _moved_from(request):
                self._history.free_body(url)

    def _settle_move(self, response: Response) -> None:
        if self._history and response.request and response.url in self._history:
            for url in _moved_from(response.request):
                self._mark_gone(url)

    def _mark_gone(self, url: str) -> None:
        if self._history and url in self._history:
            self._history.forget(url, is_gone=True)
            self._reporter.count("history/gone")

    def _on_dropped(self, response: Response, exception: Exception) -> None:
        if isinstance(exception, OwnDrop):
            self._on_done(response)

    def _on_done(self, response: Response) -> None:
        if isinstance(response, Response) and (links := self._links.pop(response, None)) is not None:
            stated = ((asked, response.headers.get(name)) for name, asked in _VALIDATORS.items())
            validators = {asked: value.decode("latin-1") for asked, value in stated if value}
            self._note(response.url, Visit(self._run.number, validators, links))
            self._settle_move(response)

    def _note(self, url: str, visit: Visit) -> None:
        assert self._history
        try:
            self._history.note_visit(url, visit)
        except HistoryError as error:
            self._reporter.log(logging.ERROR, "%s will be fetched again: %s", url, str(error))
            self._reporter.count("history/failed")

    def _on_closed(self, reason: str) -> None:
        if self._history and (reason == "finished" or reason.startswith("closespider_")):
            self._history.end_run(self._run)


def _moved_from(request: Request) -> list[str]:
    redirects = zip(request.meta.get("redirect_urls", ()), request.meta.get("redirect_reasons", ()), strict=False)
    return [url for url, status in redirects if status in _MOVED and url != request.url]
