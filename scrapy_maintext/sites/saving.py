"""The spider of the ``crawl`` command."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.http import Response
from w3lib.url import parse_data_uri

from ..crawl.failures import reason_of
from ..crawl.origins import is_success
from ..history.addresses import is_on_web, lasting_address, site_in
from ..history.claims import is_markdown
from ..metadata.paging import may_be_later_page
from .export.base import Export
from .export.links import ANCHORS, pictures_in
from .export.pictures import LARGEST_PICTURE, Pictures
from .export.to_folder import FolderExport
from .ledger import Ledger
from .ledger.copies import twin_addresses
from .ledger.rows import Row
from .spider.frontier import Lead
from .spider.gate import LEAD, MAY_LEAVE_SITE, lead_of
from .spider.reader import Visit
from .spider.site import CANNOT_WRITE, SiteSpider

AT_LIMIT = "closespider_limit"
_MOST_UNREAD = 10


class SavingSpider(SiteSpider):
    """Its articles stay in the ledger. An item only counts one that is to be written."""

    stores_values = True

    def __init__(self, ledger: Ledger, export: Export, limit: int | None, images: bool, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._ledger, self.export, self.limit = ledger, export, limit
        self._pictures = export.pictures if images and isinstance(export, FolderExport) else None
        self._unread = 0
        self._asked_pictures: set[str] = set()
        self.also_stored = [ANCHORS] if isinstance(export, FolderExport) else []
        self._counted: set[tuple[str, str | None]] = set()

    @property
    def ledger(self) -> Ledger:
        return self._ledger

    async def results_for(self, visit: Visit, response: Response) -> AsyncIterator[Any]:
        row = self._ledger.as_given(visit.row)
        if self._pictures is not None:
            await self._save_pictures(self._pictures, row.url, lead_of(response.request))
        if row.is_given or not self.export.is_due(row) or len(self._counted) == self.limit or not self.is_sure_of(row):
            return
        drops_copies = self.pipeline.settings.drop_duplicates
        article = site_in(row.url), row.shown.body if drops_copies else row.url
        is_first = article not in self._counted
        self._counted.add(article)
        if len(self._counted) == self.limit:
            self.close_for(AT_LIMIT)
        may_be_part = may_be_later_page(row.url)  # Of a story whose earlier pages are still to come.
        if not may_be_part and not (drops_copies and self._may_get_original(row)):
            await self._pass_on(row)
        if is_first:
            yield {"address": row.url}

    async def _pass_on(self, row: Row) -> None:
        """While its reader is behind, nothing more is fetched."""
        assert self.crawler.engine
        self._unread += 1
        if self._unread > _MOST_UNREAD:
            self.crawler.engine.pause()
        try:
            await self.export.receive(self._ledger, row)
        except OSError as error:
            self.export.failure = error
            self.close_for(CANNOT_WRITE)
        finally:
            self._unread -= 1
            if not self._unread:
                self.crawler.engine.unpause()

    def _may_get_original(self, row: Row) -> bool:
        """Whether an address with a better claim to its article may still be fetched."""
        shown = row.shown
        if is_markdown(row.url):
            return self.gate.is_in_scope(row.url) or any(map(self._ledger.has_met, twin_addresses(row.url)))
        return shown.is_borrowed or bool(shown.canonical and self.gate.is_in_scope(shown.canonical))

    async def _save_pictures(self, pictures: Pictures, url: str, lead: Lead) -> None:
        assert self.crawler.engine
        meta = {LEAD: lead, MAY_LEAVE_SITE: True, "download_maxsize": LARGEST_PICTURE, "allow_offsite": True}
        for address in pictures_in((self._ledger.values(url, is_kept=False) or {}).get("markdown", "")):
            if lasting_address(address) in self._asked_pictures or pictures.name_of(address):
                continue
            if not is_on_web(address):
                self._save_data(pictures, address)
                continue
            self._asked_pictures.add(lasting_address(address))
            try:
                request = Request(address, headers={"Accept": "image/*,*/*;q=0.5", "Referer": url}, meta=meta)
                response = await self.crawler.engine.download_async(request)
                is_whole = is_success(response) and "dataloss" not in response.flags
                outcome = "saved" if is_whole and pictures.save(address, response.body) else "failed"
            except Exception as error:
                self.logger.info("Cannot save %s: %s", address, reason_of(error))
                outcome = "failed"
            self.reporter.count(f"pictures/{outcome}")

    def _save_data(self, pictures: Pictures, address: str) -> None:
        with suppress(ValueError):  # It is some other kind of address.
            is_saved = pictures.save(address, parse_data_uri(address).data)
            self.reporter.count(f"pictures/{'saved' if is_saved else 'failed'}")
