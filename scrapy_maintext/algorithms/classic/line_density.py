"""Line density, after Alex J. Champandard: a line's text against the HTML spent on it."""

from __future__ import annotations

import numpy as np

from ...options import Options
from ...page.page import Page
from .. import Verdict
from .markup import stream_of

THRESHOLD = 0.3


def line_density(page: Page, options: Options) -> Verdict:
    """A line pays for the markup since the line before it, and for the end tags right after it."""
    stream = stream_of(page)
    opens = np.array([tag[:1] not in ("", "/") for tag in stream.tags]) | stream.is_text
    openings = np.append(opens.nonzero()[0], len(opens))
    last_text = np.maximum.accumulate(stream.highest(stream.is_text.nonzero()[0]))
    ends = openings[openings.searchsorted(last_text, "right")]
    start = stream.tags.index("body") + 1 if "body" in stream.tags[: ends[0]] else 0
    # The end tags of the document are no line's, nor is the white space that indents markup.
    is_free = np.array([tag in ("/body", "/html", "") for tag in stream.tags])
    spent = np.append(0, np.where(is_free, stream.lengths, stream.sizes).cumsum())
    cost = np.diff(spent[np.append(start, ends)])
    return Verdict.cut(page.lengths / np.maximum(cost, page.lengths), options.threshold_or(THRESHOLD))
