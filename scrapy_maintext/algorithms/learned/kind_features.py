"""The features of a page's kind: what its structure, its header, its forms and its address show. Each has a name."""

from __future__ import annotations

import math
import re
from itertools import islice
from urllib.parse import unquote

import numpy as np

from ...page.characters import letters
from ...page.page import Page
from ...page.urls import leads_here
from ...page.walk import link_of
from ...structure import Run, structure_of
from ...structure.cues import TITLE, WHEN, WHO
from .block_features import Indexes
from .graph import Graph

KindFeatures = dict[str, float]

# What starts the names of the features that training hides at random.
OF_ADDRESS, OF_NAMES = "address: ", "class: "
BLOG_POST = f"{OF_ADDRESS}dated over comments"
TEXT_OVER_COMMENTS = "text over comments"
_RANKS = {"h1": 3, "h2": 2, "h3": 1}
_OVER_TEXT, _UNDER_HEADING, _UNDER_TEXT = 14, 5, 6  # Blocks.
_LEAST_TEXT, _MOST_MESSAGES = 200, 60  # Characters, and blocks.
_PARAGRAPH = 0.5  # As a block's share of prose.
_MOST_FIELDS, _LONGEST_URL, _TITLE_START = 60, 300, 20
_DATED_PATH = re.compile(r"/(?:19|20)\d\d[/-]?[01]?\d\b.*[^\W\d]|/\d\d/[01]\d/[0-3]\d/.*[^\W\d]")
_ARCHIVE_PATH = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}$")
_NUMBERED_PATH = re.compile(r"\d{4}")
_WORD = re.compile(r"[^\W_]{3,}")
_LETTERS = re.compile(r"[^\W\d_]+")
_MOST_WORDS, _SHORT_NAME = 12, 3
_ERROR = re.compile(
    r"\W*+(?:(?:oops|sorry|error|fehler|erreur|40[34]|410|50[03]|page|seite|página|pagina|file|not found|"
    r"nicht gefunden|introuvable|no encontrada|não encontrada|non trovata|access denied|forbidden|"
    r"страница не найдена|页面不存在)\W*+){1,5}",
    re.IGNORECASE,
)
# Each engine has its own words, and few sites have any one of them. So those that mean the same are one feature too.
_ADDRESS_SENSES = {
    "term": r"(?:tags?|categor\w+|kategor\w+|taxonomy|term|label|rubrique|series|author|keywords?|cat)(?:[/=:]|\d)",
    "later page": r"(?:paged?|index|start|offset|p)[/=_:-]?(?:int=)?\d{1,3}(?:/|\.html?|&|$)",
    "index": r"(?:\w*index[-_]\w+|\w+index|search|sitemap|archives?|all\w*|\w*tree|thread|date|subject)(?:\.\w+|/)?$",
    "board": r"(?:viewforum|forumdisplay|board|forums?/forum|c/)",
    "thread": r"(?:(?:view|show)?(?:topic|thread)|t[/=]|discussion|questions|issues|ticket)\S*\d",
    "person": r"(?:users?|members?|memberlist|profiles?|people|u)[/.:?]",
    "action": r"(?:action|do|mode|oldid|diff|redlink|replytocom)=|(?:special|log-?in|register)\b",
}
_TITLE_SENSES = {
    "index": r"archives?|tag(?:s|ged)?|categor\w+|posts|index|search|blog|news|articles|标签|分类|归档|タグ|カテゴリ",
    "later page": r"(?:page|seite|página|страница) \d+|第 ?\d+ ?页",
    "action": r"edit(?:ing)?|view source|revisions?|history|diff(?:erence)?|changes|log ?in|profile",
}
_ADDRESS_PATTERNS = {sense: re.compile(f"[/?&;=](?:{words})") for sense, words in _ADDRESS_SENSES.items()}
_TITLE_PATTERNS = {sense: re.compile(f"(?<![a-z])(?:{words})(?![a-z])") for sense, words in _TITLE_SENSES.items()}
_ELLIPSES = "…", "...", "…]", "...]", "»", "→"


def kind_features_of(page: Page, graph: Graph) -> KindFeatures:
    # The main text is the prose at the place that has most of it, comments aside. No network is needed for that.
    prose = graph.prose * graph.weight
    own = prose.copy()
    for run in structure_of(page).runs:
        if run.is_called_comments or run.is_aside:
            own[run.blocks] *= 0.01
    by_place = np.bincount(graph.peers, own)
    main = (graph.peers == by_place.argmax()).nonzero()[0]
    first, last = int(main[0]), int(main[-1])
    heading = _heading_over(page, first)
    features: KindFeatures = {
        "constant": 1,
        "main text": _amount(by_place.max() / 100),
        "main paragraphs": _amount(len(main)),
        "main share of prose": by_place.max() / (own.sum() + 1),
        "prose": _amount(own.sum() / 100),
        "prose share": prose.sum() / graph.weight.sum(),
        "paragraphs": _amount(int(np.count_nonzero(graph.prose > _PARAGRAPH))),
        "blocks": _amount(len(prose) / 10),
        "blocks among main text": _amount((last - first) / len(main)),
        "main text cut short": sum(page.blocks[at].text.endswith(_ELLIPSES) for at in main[:20].tolist())
        / len(main[:20]),
        **_of_heading(page, heading),
        "main text under another page's title": _is_under_another_title(page, first),
        **_of_lines(page, first if heading is None else heading, first, last),
        **_of_entries(page, prose, first),
        **_of_markup(page),
        **_of_likes(page, graph, heading, main),
        **_of_title(page),
        **_words(OF_NAMES, _of_body(page)),
        **_words("title: ", "" if page.headline is None else page.blocks[page.headline].text),
        **_words("title: ", page.titles[-1] if page.titles else ""),
        **{OF_ADDRESS + name: value for name, value in _of_address(page, heading).items()},
    }
    is_blog_post = features.get("posts are called comments") and features.get(f"{OF_ADDRESS}dated")
    return features | {BLOG_POST: bool(is_blog_post)}


def _amount(count: float) -> float:
    return math.log1p(count) / 2


def _words(prefix: str, text: str) -> KindFeatures:
    words = _LETTERS.findall(text[:_LONGEST_URL].lower())[:_MOST_WORDS]
    return dict.fromkeys((prefix + word for word in words), len(words) ** -0.5) if words else {}


def _of_body(page: Page) -> str:
    return next((label[len("body") :] for label in page.boxes.labels[-2:] if label.startswith("body")), "")


def _heading_over(page: Page, first: int) -> int | None:
    """The nearest title of a teaser or, failing that, the highest heading."""
    cues, before = structure_of(page).cues, range(first, max(first - _OVER_TEXT, -1), -1)
    ranked = [
        (_RANKS.get(page.blocks[at].tag, 0) + 2 * (cues[at] == TITLE) + 2 * (at == page.headline), at) for at in before
    ]
    rank, at = max(ranked)
    return at if rank else page.headline


def _of_heading(page: Page, at: int | None) -> KindFeatures:
    """An archive that shows one whole post has that post's heading, which links to it and is not the page's title."""
    titles = letters(" ".join(page.titles))
    features: KindFeatures = {"has headline": page.headline is not None, "title length": _amount(len(titles) / 10)}
    features["headline is an error"] = page.headline is not None and bool(
        _ERROR.fullmatch(page.blocks[page.headline].text)
    )
    if at is None:
        return features | {"no heading": 1}
    block = page.blocks[at]
    text, target = letters(block.text), link_of(block) if block.linked else None
    is_own = target is not None and leads_here(target.get("href"), page.base, page.url)
    return features | {
        "heading is headline": at == page.headline,
        "heading is h1": block.tag == "h1",
        "heading is in title": text[:_TITLE_START] in titles,
        "heading opens title": titles.startswith(text[:_TITLE_START]),
        "heading length": _amount(len(block.text.encode()) / 10),
        "heading leads away": target is not None and not is_own,
        "heading leads here": is_own,
        "heading asks": block.text.endswith(("?", "？")),
    }


def _of_title(page: Page) -> KindFeatures:
    title = page.titles[-1].replace(page.masthead or page.first_meta("og:site_name") or "", "") if page.titles else ""
    headline = "" if page.headline is None else page.blocks[page.headline].text
    senses = {sense: pattern.search(f"{title} {headline}".lower()) for sense, pattern in _TITLE_PATTERNS.items()}
    return {
        **{f"title: of {sense}": bool(found) for sense, found in senses.items()},
        "title: only the site's": bool(page.titles) and not letters(title),
        "title: short headline": 0 < len(headline.encode()) < _TITLE_START,
    }


def _of_likes(page: Page, graph: Graph, heading: int | None, main: Indexes) -> KindFeatures:
    """An index repeats one pattern under its headline, and most of what it repeats is links."""
    start = min(page.headline or 0, int(main[0]))
    lengths = page.lengths[start:]
    is_link = 2 * np.array([block.linked for block in page.blocks[start:]]) > lengths
    links_by_place = np.bincount(graph.peers[start:], lengths * is_link * (lengths > _TITLE_START))
    alike = [] if heading is None else (graph.peers == graph.peers[heading]).nonzero()[0].tolist()
    cues = structure_of(page).cues
    return {
        "links against main text": links_by_place.max() / (links_by_place.max() + page.lengths[main].sum()),
        "links under headline": is_link[:_OVER_TEXT].mean(),
        "blocks from headline to main text": _amount(int(main[0]) - start),
        "headline after main text": (page.headline or 0) > main[-1],
        "headings like its own": _amount(max(len(alike) - 1, 0)),
        "titles like its own": _amount(sum(cues[at] == TITLE for at in alike)),
        "main text in several parents": _amount(len(set(graph.above[main, 0].tolist())) - 1),
    }


def _is_under_another_title(page: Page, first: int) -> bool:
    """As in an archive that has a headline of its own over the posts that it shows."""
    if page.headline is None:
        return False
    cues, between = structure_of(page).cues, range(max(page.headline + 1, first - _UNDER_HEADING), first)
    links = (link_of(page.blocks[at]) for at in between if cues[at] == TITLE)
    return any(link is not None and not leads_here(link.get("href"), page.base, page.url) for link in links)


def _of_lines(page: Page, heading: int, first: int, last: int) -> KindFeatures:
    cues = structure_of(page).cues
    header = cues[max(heading - 2, 0) : heading + _UNDER_HEADING]
    footer, among = cues[last + 1 : last + _UNDER_TEXT], cues[first:last]
    span = page.blocks[first : last + 1]
    tags = [block.tag for block in span]
    return {
        "header is dated": any(cue & WHEN for cue in header),
        "header is signed": any(cue & WHO for cue in header),
        "footer is dated": any(cue & WHEN for cue in footer),
        "footer is signed": any(cue & WHO for cue in footer),
        "titles": _amount(cues.count(TITLE)),
        "titles among main text": _amount(among.count(TITLE)),
        "titles just after main text": _amount(footer.count(TITLE)),
        "dates among main text": _amount(among.count(WHEN) + among.count(WHEN | WHO)),
        "names among main text": _amount(among.count(WHO) + among.count(WHEN | WHO)),
        "dates": _amount(cues.count(WHEN) + cues.count(WHEN | WHO)),
        "code": _amount(tags.count("pre")),
        "cells": tags.count("td") / len(tags),
        "list items": tags.count("li") / len(tags),
        "definitions": _amount(tags.count("dt")),
        "subheadings": _amount(tags.count("h2") + tags.count("h3")),
    }


def _of_entries(page: Page, prose: np.ndarray, first: int) -> KindFeatures:
    structure, whole = structure_of(page), prose.sum() + 1
    teasers = [run for run in structure.runs if run.is_teasers and not run.is_aside]
    in_teasers = [at for run in teasers for at in run.blocks]
    features: KindFeatures = {
        "teasers": _amount(max((len(run.entries) for run in teasers), default=0)),
        "prose in teasers": prose[in_teasers].sum() / whole,
        "main text opens in a teaser": first in in_teasers,
        "teasers follow headline": 0 <= min(in_teasers, default=-9) - (page.headline or 0) <= _UNDER_HEADING,
    }
    if thread := structure.thread:
        start, cues = thread.blocks[0], [structure.cues[at] for at in thread.lines]
        features |= {
            "posts": _amount(len(thread.entries)),
            "prose in posts": prose[thread.blocks].sum() / whole,
            "prose before posts": _amount(prose[page.headline or 0 : start].sum() / 100),
            "posts follow headline": start - (page.headline or 0) <= _UNDER_HEADING,
            "posts are called comments": thread.is_called_comments,
            TEXT_OVER_COMMENTS: thread.is_called_comments and _is_set_otherwise(page, prose, thread),
            "posts are aside": thread.is_aside,
            "posts are signed": any(cue & WHO for cue in cues),
            "posts are dated": any(cue & WHEN for cue in cues),
            "lines a post": _amount(len(cues) / len(thread.entries)),
        }
    return features


def _is_set_otherwise(page: Page, prose: np.ndarray, thread: Run) -> bool:
    """Whether there is a text before the posts that is not built like them, as a thread's opening post would be."""
    place, before = structure_of(page).layout.place, range(page.headline or 0, thread.blocks[0])
    of_messages = set(map(place, thread.messages[:_MOST_MESSAGES]))
    return sum(prose[at] for at in before if prose[at] > _LEAST_TEXT / 4 and place(at) not in of_messages) > _LEAST_TEXT


def _of_markup(page: Page) -> KindFeatures:
    fields = [each.get("type", each.tag) for each in islice(page.root.iter("input", "textarea"), _MOST_FIELDS)]
    tags = [label.partition(" ")[0] for label in page.boxes.labels if label.startswith(("article", "h1"))]
    return {
        "password fields": _amount(fields.count("password")),
        "text areas": "textarea" in fields,
        "fields": _amount(len(fields) - fields.count("hidden")),
        "one article element": tags.count("article") == 1,
        "article elements": _amount(tags.count("article")),
        "h1 elements": _amount(tags.count("h1")),
        "not for indexing": "noindex" in (page.first_meta("robots") or ""),
        "states a date": "article:published_time" in page.meta
        or any("datePublished" in each for each in page.linked_data),
        "states it is an article": page.first_meta("og:type") == "article",
        "has a summary": bool(page.summary),
    }


def _of_address(page: Page, heading: int | None) -> KindFeatures:
    if not page.url:
        return {}
    address, _, query = unquote(page.url[:_LONGEST_URL]).lower().partition("#")[0].partition("?")
    path = "/" + address.partition("//")[2].partition("/")[2].rstrip("/")
    words = _WORD.findall(f"{path.rpartition('/')[2]} {query}")
    shown = "" if heading is None else page.blocks[heading].text.lower()
    folders, _, name = path.rpartition("/")
    return {
        **_words("folder ", folders),
        **_words("name ", name if len(words) <= _SHORT_NAME else ""),
        **_words("query ", query),
        **{
            f"of {sense}": bool(pattern.search(f"{path}?{query}".rstrip("?")))
            for sense, pattern in _ADDRESS_PATTERNS.items()
        },
        "known": 1,
        "home": path in ("/", "/index.html", "/index.php") and not query,
        "depth": _amount(path.count("/")),
        "query": bool(query),
        "query names": _amount(query.count("=")),
        "dated": _DATED_PATH.search(path) is not None,
        "ends in a date": _ARCHIVE_PATH.search(path) is not None,
        "numbered": _NUMBERED_PATH.search(path) is not None,
        "words": _amount(len(words)),
        "words of heading": _amount(sum(word in shown for word in words)),
    }
