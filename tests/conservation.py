"""The promise that text which the network is sure of ends in some attribute, or repeats text that does."""

import re

import lxml.html

from scrapy_maintext import Options, extract
from scrapy_maintext.algorithms.learned import assessment_of
from scrapy_maintext.read import read_page
from scrapy_maintext.structure import structure_of

SURE = 0.9
CONTENTS_TITLE = re.compile(r"(?:table of )?contents|on this page", re.IGNORECASE)


def letters(text):
    """Without digits, by which a table of contents numbers the headings and a pager its pages."""
    return re.sub(r"[\W\d_]+", "", text).casefold()


def lost_text(html, url, model=None):
    """The sure blocks that the article of *html* has nowhere."""
    page, article = read_page(html, url, Options()), extract(html, url, model=model)
    if not page.blocks:
        return []
    shown = lxml.html.fragment_fromstring(article.html, "div").text_content()
    fences = re.findall(r"```+(\w+)", article.markdown)
    title = letters(article.title or "")
    found = letters(" ".join([article.text, shown, *fences, *(each["text"] for each in article.comments)])) + title
    structure = structure_of(page)
    headers = {at for run in structure.runs for at in structure.headers_of(run) if article.posts or article.comments}
    return [
        block.text
        for at, (block, belief) in enumerate(zip(page.blocks, assessment_of(page, model).belief, strict=True))
        if belief >= SURE
        and at not in headers
        and letters(block.text) not in found
        and not (at == page.headline and title and title in letters(block.text))  # The rest is its kicker.
        and not CONTENTS_TITLE.fullmatch(block.text)
    ]
