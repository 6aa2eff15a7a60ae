"""Whether a page is only a shell, which its scripts would fill."""

from __future__ import annotations

from .page import Page

_MOUNTS = "app", "root", "main", "content", "mount", "docs", "__next", "__nuxt", "___gatsby", "q-app", "svelte"
_PLACES = ", ".join([*(f"[id={each}]" for each in _MOUNTS), "[data-app]", "[ng-view]", "app-root", "main"])
_CONTENT = "img, video, iframe, form, input, a[href]"
_LONGEST_TEASER, _LONGEST_NOTICE = 200, 60  # Characters. A notice says "Loading", or asks for JavaScript.


def is_shell(page: Page, body_size: int) -> bool:
    """It has scripts and next to no body, and either an empty place for one or nothing else at all."""
    if page.is_document or body_size > _LONGEST_TEASER or not page.has_scripts:
        return False
    places = page.whole.select(_PLACES)
    if any(len(each.text.strip()) <= _LONGEST_NOTICE and each.select_one(_CONTENT) is None for each in places):
        return True
    shown = (each for each in page.blocks if "javascript" not in each.text.lower())
    return sum(len(each.text) for each in shown) <= _LONGEST_NOTICE and page.whole.select_one(_CONTENT) is None
