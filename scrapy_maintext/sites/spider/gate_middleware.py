"""Puts each request of a SiteSpider to its gate, just before it would be sent."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.http import Response

from ...history.addresses import address_of
from .gate import LEAD, MAY_LEAVE_SITE
from .manners import check_network
from .revisits import Revisits

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class GateMiddleware:
    """Redirects come through here too. It runs before Scrapy's robots.txt middleware, so a refusal costs no request."""

    def __init__(self, crawler: Any) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        spider = self._crawler.spider
        is_page = request.callback == spider.parse
        if is_page or request.callback == spider.parse_start:
            spider.gate.note_redirect(request)
        if LEAD in request.meta:
            may_leave_site = request.callback == spider.parse_list or MAY_LEAVE_SITE in request.meta
            spider.gate.check_address(request, may_leave_site)
        await check_network(request)
        if not is_page:
            return None
        spider.gate.check_still_wanted(request)
        revisits: Revisits = spider.revisits
        return revisits.prepare(request)

    def process_response(self, request: Request, response: Response) -> Response:
        """Put the #/route back on the response's URL. No server sees it."""
        route = address_of(request.url).partition("#")[2] if LEAD in request.meta else ""
        return response.replace(url=f"{response.url}#{route}") if route and "#" not in response.url else response
