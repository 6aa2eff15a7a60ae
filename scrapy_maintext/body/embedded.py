"""A body that is only in the page's JSON-LD, for a script to show."""

from __future__ import annotations

import re
from html import escape

from ..options import Options
from ..page.linked_data import linked_data, unescaped
from ..page.page import Page
from ..page.parse import parse

_LEAST_GAIN = 100  # Characters.
_PHRASE = 30  # Characters from its middle, by which the body is looked for in the markup.


def embedded_body(page: Page, shown: int, options: Options) -> Page | None:
    """*page* with the blocks of its ``articleBody``, if the markup, with *shown* characters of body, lacks them."""
    body = next(iter(linked_data(page).values("articleBody")), None)
    if not isinstance(body, str) or len(body) < 2 * shown + _LEAST_GAIN:
        return None
    markup = unescaped(body) if "&lt;p" in body else body
    if not re.search(r"</p>|<br", markup):
        markup = "".join(f"<p>{escape(unescaped(line))}</p>" for line in markup.splitlines())
    embedded = Page(parse(markup, options), page.url, page)
    middle = embedded.blocks[len(embedded.blocks) // 2].text if embedded.blocks else ""
    phrase = middle[len(middle) // 2 :][:_PHRASE]
    return embedded if phrase and not any(phrase in block.text for block in page.blocks) else None
