"""The limits of the spider's patience with a host, on a clock of our own."""

import time
from types import SimpleNamespace

import pytest
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings

from scrapy_maintext.sites.spider import manners
from scrapy_maintext.sites.spider.frontier import Lead
from scrapy_maintext.sites.spider.gate import LEAD

SITE = "https://coast.example"


class Crawler(SimpleNamespace):
    __hash__ = object.__hash__


class Host:
    def __init__(self, monkeypatch):
        spider, self.now = SimpleNamespace(starts=[f"{SITE}/"]), 1.0
        crawler = Crawler(settings=Settings({"ROBOTSTXT_OBEY": True}), spider=spider, crawling=True)
        self.middleware = manners.MannersMiddleware(crawler)
        monkeypatch.setattr(manners, "time", SimpleNamespace(monotonic=lambda: self.now, time=lambda: self.now))
        monkeypatch.setattr(manners, "sleep", self.sleep)

    async def sleep(self, seconds):
        self.now += seconds + 1e-6

    def ask(self, url=f"{SITE}/a", status=200, body=b"", **headers):
        meta = {"dont_obey_robotstxt": True} if "robots" in url else {LEAD: Lead(SITE)}
        request = Request(url, headers={"Authorization": "Bearer 1"}, meta=meta)
        with pytest.raises(StopIteration):  # Nothing really waits.
            self.middleware.process_request(request).send(None)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.middleware.process_response(request, Response(url, status, headers, body))
        return request


@pytest.fixture
def host(monkeypatch):
    return Host(monkeypatch)


def test_crawl_delay_is_kept_up_to_30_seconds(host):
    host.ask(f"{SITE}/robots.txt", body=b"User-agent: *\nCrawl-delay: 86400")
    host.ask()
    host.ask()
    assert round(host.now - 1) == 30


def test_a_good_answer_renews_the_patience(host):
    for status in 429, 200, 503:
        host.ask(status=status, Retry_After="200")
    host.ask(status=503, Retry_After="200")
    assert round(host.now - 1) == 400
    with pytest.raises(manners.Refused, match="over 300 seconds"):
        host.ask()


@pytest.fixture
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    "moment", ["Thu Jan  1 00:00:11 1970", "Thu, 01 Jan 1970 00:00:11 GMT", "Thursday, 01-Jan-70 00:00:11 GMT"]
)
def test_each_form_of_date_in_retry_after_is_gmt(host, in_new_york, moment):
    host.ask(status=503, Retry_After=moment)
    host.ask()
    assert round(host.now - 1) == 10


def test_credentials_do_not_follow_a_link_from_https_to_http(host):
    urls = "https://www.coast.example/a", "http://coast.example/a"
    assert ["Authorization" in host.ask(url).headers for url in urls] == [True, False]
