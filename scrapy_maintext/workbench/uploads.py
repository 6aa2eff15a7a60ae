"""A page that a user pastes or uploads."""

from __future__ import annotations

import re

from ..decoding import UTF8
from ..errors import NotHtmlError
from ..options import Options
from ..read import Input, markup_of

LARGEST_UPLOAD = 10_000_000
_TAG = re.compile(r"<(?:!doctype|html|body|main|article|section|div|p|h[1-6]|table|[uod]l|pre|br)[\s/>]", re.IGNORECASE)


def uploaded_markup(body: bytes, url: str, file_name: str | None, options: Options) -> str:
    """Without a *file_name* it was pasted, and so is UTF-8."""
    if not body.strip():
        raise NotHtmlError("paste the page's HTML, or choose a file")
    # A browser may have saved the file in another encoding than the site's, so that is only a label here.
    label = UTF8 if file_name is None else options.encoding
    markup = markup_of(Input(body, url, (label,) if label else ()), options.updated({"encoding": None}))
    if not _TAG.search(markup):
        raise NotHtmlError("this has no HTML tags")
    return markup
