"""Make one article of the pages of a story."""

from __future__ import annotations

from itertools import takewhile

from ..body.fingerprint import fingerprint_of
from ..options import Options
from .extractor import Extractor
from .further_pages import Part, Story, Values

_SEPARATORS = {"text": "\n\n", "markdown": "\n\n", "html": "\n"}
_LISTS = "posts", "sections", "chunks", "links", "images"
_LEAST_REPEAT = 80  # Characters. Two pages may well both start with "Thanks!"


def repeated_lines(text: str, earlier: str) -> frozenset[str]:
    """Those at either end of a later page that an earlier one has too, as a lead or an opening post."""
    known, lines = set(earlier.splitlines()), text.splitlines()
    ends = (list(takewhile(known.__contains__, each)) for each in (lines, reversed(lines)))
    return frozenset(line for end in ends if sum(map(len, end)) >= _LEAST_REPEAT for line in end)


async def joined(story: Story, parts: list[Part], extractor: Extractor, options: Options) -> Values:
    """The metadata and the confidence are the first page's, so a weak later one does not cost the item."""
    pages = [parts[0].values]
    for part in parts[1:]:
        if repeats := repeated_lines(part.values["text"], pages[0]["text"]):
            pages.append(await extractor.extract(part.given, options, leave_out=repeats, is_part=True))
        else:
            pages.append(part.values)
    values = dict(pages[0])
    for name in values:
        found = [each[name] for each in pages if name in each]
        if name in _SEPARATORS:
            values[name] = _SEPARATORS[name].join(filter(None, found))
        elif name in _LISTS:
            values[name] = [each for page in found for each in page]
        elif name == "comments":  # Most sites show them under every page.
            values[name] = list({tuple(each.values()): each for page in found for each in page}.values())
        elif name == "paywalled":
            values[name] = any(found)
    if "fingerprint" in values:
        values["fingerprint"] = fingerprint_of(values["text"])
    following = None if story.has_ended else pages[-1].get("next_page")
    return values | {"next_page": story.missing[min(story.missing)] if story.missing else following}
