"""When a page in the browser is done, and what it has come to."""

from __future__ import annotations

import asyncio
import time
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from scrapy.http import HtmlResponse, Response

from ....errors import MainTextError
from ...addresses import address_of, path_in

if TYPE_CHECKING:
    from playwright.async_api import Page

    from .network import Network

# Flags of a response.
RENDERED = "maintext_rendered"
TEXT_MISSING = "maintext_text_missing"  # The site had nothing under the page's own name for its scripts.
UNFINISHED = "maintext_unfinished"  # Its time ran out while its text was still growing, or still to come.

# Seconds for which a page's text must not have grown.
_QUIET = 0.5
_QUIET_WITH_TIMERS = 5  # Also while it has next to no text.
_QUIET_WITH_REQUESTS = 15  # Some pages never stop asking.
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


class SentOnward(Exception):
    """A script has sent the page to another address."""

    def __init__(self, target: str) -> None:
        super().__init__(f"a script sends it to {target}")
        self.target = target


async def shown_in(page: Page, shell: Response, network: Network, deadline: float) -> HtmlResponse:
    await page.add_init_script(_WATCH_TIMERS)
    await page.goto(shell.url, wait_until="commit", timeout=0)
    is_done = await _wait_until_done(page, network, deadline)
    if target := network.sent_to or _other_page_in(page.url, shell.url):
        raise SentOnward(target)
    for url, failure in network.failures.items():  # What it shows may be a notice, or half of its text.
        raise MainTextError(f"its scripts could not fetch {url}: {failure}")
    flags = [RENDERED]
    if _name_in(shell.url) in map(_name_in, network.missing):
        flags.append(TEXT_MISSING)
    if not is_done:
        flags.append(UNFINISHED)
    body = (await page.content()).encode(errors="replace")
    headers = {"Content-Type": "text/html; charset=utf-8"}
    return HtmlResponse(shell.url, headers=headers, body=body, encoding="utf-8", request=shell.request, flags=flags)


async def _wait_until_done(page: Page, network: Network, deadline: float) -> bool:
    """False if the deadline came first."""
    from playwright.async_api import Error

    most_text, grew_at = 0, time.monotonic()
    while time.monotonic() < deadline and not network.sent_to:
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
        if network.is_busy or now - network.last_answer < _QUIET:
            wait = _QUIET_WITH_REQUESTS
        elif size < _LEAST_TEXT:
            wait = _QUIET_WITH_TIMERS
        if now - max(grew_at, network.last_news) > _QUIET + wait and not network.awaits_own_site:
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
