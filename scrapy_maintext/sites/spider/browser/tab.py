"""When a page in the browser is done, and what it has come to."""

from __future__ import annotations

import asyncio
import math
import time
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from scrapy.http import HtmlResponse, Response

from ....errors import MainTextError
from ....history.addresses import address_of, path_in

if TYPE_CHECKING:
    from playwright.async_api import Page

    from .network import Network

# Seconds for which a page's text must not have grown.
_QUIET = 0.5
_QUIET_WITH_TIMERS = 5  # Also while it has next to no text.
_QUIET_WITH_REQUESTS = 15  # Some pages never stop asking.
_QUIET_FOR_OWN_SITE = 40  # Longer than any Crawl-delay that is kept.
_BETWEEN_LOOKS = 0.1
_LEAST_TEXT = 200  # Characters.

# Keeps, for each short timer that is set, the seconds that it is worth waiting for.
_WATCH_TIMERS = f"""{{
  const waits = new Map(), {{setTimeout, setInterval, clearTimeout}} = window;
  const watch = (id, delay, wait) => (delay > {_QUIET_WITH_TIMERS * 1000} || waits.set(id, wait), id);
  window.setTimeout = (work, delay, ...rest) => {{
    const id = setTimeout(work, delay, ...rest);
    setTimeout(() => waits.delete(id), delay);
    return watch(id, delay, {_QUIET_WITH_TIMERS});
  }};
  window.setInterval = (work, delay, ...rest) => watch(setInterval(work, delay, ...rest), delay, delay / 1000 || 0);
  window.clearTimeout = window.clearInterval = id => {{ waits.delete(id); clearTimeout(id) }};
  window.maintextWait = () => Math.max(0, ...waits.values());
}}"""
_LOOK = "[document.body?.innerText.length ?? 0, window.maintextWait?.() ?? 0]"

# Web components keep their text in shadow roots, which the parser reads in their declarative form.
_MARKUP = """() => {
  const within = root => [...root.querySelectorAll("*")].flatMap(({shadowRoot}) =>
    shadowRoot ? [shadowRoot, ...within(shadowRoot)] : []);
  const root = document.documentElement, tags = root.cloneNode().outerHTML, end = tags.lastIndexOf("</");
  const inner = root.getHTML?.({shadowRoots: within(document)}) ?? root.innerHTML;
  return (document.doctype ? "<!doctype html>" : "") + tags.slice(0, end) + inner + tags.slice(end);
}"""


class Rendered(NamedTuple):
    response: HtmlResponse
    fault: str | None  # For which some of its text may be missing.
    is_fault_usual: bool  # A sound page may have it too.
    is_text_missing: bool  # The site has nothing under the page's own name for its scripts.


class BrowserError(MainTextError):
    """The page could not be rendered."""


class Stopped(Exception):
    """The crawl was stopped first."""


class SentOnward(Exception):
    """A script has sent the page to another address."""

    def __init__(self, target: str) -> None:
        super().__init__(f"a script sends it to {target}")
        self.target = target


async def shown_in(page: Page, shell: Response, network: Network, deadline: float) -> Rendered:
    await page.add_init_script(_WATCH_TIMERS)
    await page.goto(shell.url, wait_until="commit", timeout=0)
    is_done = await _wait_until_done(page, network, deadline)
    if target := network.sent_to or _other_page_in(page.url, shell.url):
        raise SentOnward(target)
    gravest = next(iter(network.faults()), None)
    if gravest and gravest.is_fatal:
        raise BrowserError(str(gravest))
    body = (await page.evaluate(_MARKUP)).encode(errors="replace")
    headers = {"Content-Type": "text/html; charset=utf-8"}
    response = HtmlResponse(shell.url, headers=headers, body=body, encoding="utf-8", request=shell.request)
    is_text_missing = _name_in(shell.url) in map(_name_in, network.missing)
    if not is_done:
        return Rendered(response, "its scripts were still at work (DOWNLOAD_TIMEOUT)", False, is_text_missing)
    return Rendered(response, gravest and str(gravest), bool(gravest and gravest.is_refusal), is_text_missing)


async def _wait_until_done(page: Page, network: Network, deadline: float) -> bool:
    """False if the deadline came first."""
    from playwright.async_api import Error

    most_text, grew_at = 0, time.monotonic()
    while time.monotonic() < deadline and not network.sent_to:
        if network.is_stopped:
            raise Stopped
        try:
            size, wait = await page.evaluate(_LOOK)
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
            most_text = 0  # It is loading itself again.
            continue
        now = time.monotonic()
        if size > most_text:
            most_text, grew_at = size, now
        if network.awaits_own_site:
            wait = _QUIET_FOR_OWN_SITE if size >= _LEAST_TEXT else math.inf
        elif network.is_busy or now - network.last_answer < _QUIET:
            wait = _QUIET_WITH_REQUESTS
        elif size < _LEAST_TEXT:
            wait = _QUIET_WITH_TIMERS
        if now - max(grew_at, network.last_news) > _QUIET + wait:
            return True
        await asyncio.sleep(_BETWEEN_LOOKS)
    return False


def _other_page_in(shown: str, asked: str) -> str | None:
    """An application moves on by changing its own address. A new query or a closing slash is only its state."""
    pages = (path_in(address_of(url).replace("#", "/")).rstrip("/") for url in (shown, asked))
    return address_of(shown) if len(set(pages)) > 1 else None


def _name_in(url: str) -> str:
    """The same for "/#/guide" and for "/guide.md"."""
    return PurePosixPath(url.partition("?")[0]).stem
