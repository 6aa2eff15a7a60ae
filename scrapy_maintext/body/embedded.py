"""A body that is in the response but not in its markup, for a script to show: in JSON-LD, or in an application's state.

The state also holds teasers, notices and whole bodies of other posts, and the wrong body is worse than none.
So it must stand beside this page's title, or go on from the text that the page shows.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, compress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from ..algorithms.learned import kind_of
from ..errors import LimitError
from ..options import Options
from ..page.characters import letters
from ..page.linked_data import linked_data, listed, plain, unescaped
from ..page.page import Page
from ..page.parse import parse
from ..page.paywall import is_paywalled
from ..page.state import FLIGHT, is_too_large, state_in, unpacked
from .rich_text import PLAIN, RichText, html_of_text, is_element, is_tagged

StateObject = dict[str, Any]

_LEAST_GAIN, _LEAST_BODY = 100, 80  # Characters.
_PHRASE, _LEAST_PHRASE = 30, 8  # Characters, by which a text is looked for in another.
_OPENING_BLOCKS, _LEAST_BLOCKS, _MOST_TRIED = 3, 3, 4
_MOST_REWRITING = 4  # As a multiple of the state's size.
_MOSTLY = 0.8
_LEAST_NEW = 0.1  # Of its text. Less is a difference of spelling.
_LONGEST_TITLE = 500
_PLAIN_WORDS = re.compile(r"\w[\w ]+")  # They are spelt alike in HTML, Markdown and JavaScript.
_PROSE = re.compile(r"(?<= )(?:[^\W\d_]++ ){4}|[^\0-\u0e00\W]{8}|(?:\\u[\da-fA-F]{4}){8}")
_LAST_BLOCKS = 6
_SEQUEL, _LEAST_SEQUEL = 1_500, 60  # Characters of a script, and of the new prose among them.
_TITLE_PARTS = re.compile(r" [-|–—·•:»/]+ |[|｜_]")
_LINE_END = re.compile(r"</(?:p|div|li)>|<br")
_SENTENCE = re.compile(r"\w \w+ \w+ \w.{0,200}?[.!?؟।]|\w[。！？]|[\u0e00-\u0e7f]{20}")
_CODE_SIGN, _SIGN_GAP = re.compile(r"[{}\[\]=;/_|%$\\]"), 30  # Prose has less than one in so many characters.
_TAG = re.compile(r"<[^<>]*>")

_TITLE = re.compile(r"(?!site|sub|og|meta|seo)\w{0,8}(?:title|headlines?)|heading|hed", re.IGNORECASE)
_ADDRESS = re.compile(r"\w{0,12}(?:slug|url|uri|path|link|href)", re.IGNORECASE)
_FRONT_MATTER = "frontmatter", "frontMatter", "metadata"
_OF_OTHERS = re.compile(
    r"next|prev|related|recommend|similar|author|writer|locali[sz]|translation|comment", re.IGNORECASE
)
_ACCESS = re.compile(r"access\w*|visibility|audience|tier|content_(?:code|tier)|paywall\w*", re.IGNORECASE)
_FOR_PAYERS = re.compile(r"(?:only_)?(?:paid|premium|members?|subscri\w+|locked|tiers)(?:_only)?", re.IGNORECASE)
_WITHHELD = re.compile(
    r"(?:is|has)?_?(?:paywall(?:ed)?|premium|locked|paid|(?:subscriber|member)s?_?only)", re.IGNORECASE
)
_FREE = re.compile(r"(?:is)?_?(?:accessible_?for_?)?free", re.IGNORECASE)
# What a record says of its article, by the name that JSON-LD has for it.
_PROPERTIES = {
    "headline": _TITLE,
    "author": re.compile(r"(?:author|writer|byline|creator|credit)s?(?:_?names?)?|by|user", re.IGNORECASE),
    "datePublished": re.compile(r"(?:date|first)?_?publi(?:sh|shed|cation)_?(?:at|on|date|time)?", re.IGNORECASE),
    "dateCreated": re.compile(r"(?:display|pub|post)?_?date|(?:created|posted)(?:_?at)?", re.IGNORECASE),
    "dateModified": re.compile(r"(?:date|last)?_?(?:modified|updated)_?(?:at|on|date|time)?", re.IGNORECASE),
    "keywords": re.compile(r"tags|keywords", re.IGNORECASE),
    "articleSection": re.compile(r"section|categor(?:y|ies)", re.IGNORECASE),
}
_VALUES = "name", "rendered", "basic", "text", "title", "label", "displayName", "fullName", "node", "by"


class _PossibleBody(NamedTuple):
    markup: str
    record: StateObject | None  # The one around it that has this page's title.
    is_whole_page: bool

    @property
    def has_title(self) -> bool:
        return self.record is not None or (self.is_whole_page and "<h1" in self.markup)


def linked_body(page: Page, shown: int, options: Options) -> Page | None:
    """*page* with the blocks of its ``articleBody``, if the markup, with *shown* characters of body, lacks them."""
    body = next(iter(linked_data(page).values("articleBody")), None)
    if not isinstance(body, str) or len(body) < 2 * shown + _LEAST_GAIN:
        return None
    embedded = Page(parse(html_of_text(body), options), page.url, page)
    middle = embedded.blocks[len(embedded.blocks) // 2].text if embedded.blocks else ""
    phrase = middle[len(middle) // 2 :][:_PHRASE]
    return embedded if phrase and not any(phrase in block.text for block in page.blocks) else None


def body_in_state(page: Page, shown: list[int], is_stub: bool, options: Options) -> tuple[Page, bool] | None:
    """*page* with the blocks of its body in the state, and whether they are of a whole page, with its clutter."""
    # A product has several texts, and none is its body. Nor does a list of things that the page shows go on as one.
    scripts = _telling_scripts(page, shown, is_stub)
    if not scripts or kind_of(page, options.model) in (("product",) if is_stub else ("product", "listing")):
        return None
    if is_too_large("".join(scripts), options.max_elements):
        return None
    if is_paywalled(page, linked_data(page), max(shown, default=0)):
        return None
    rich_text = RichText(_MOST_REWRITING * sum(map(len, scripts)))
    found = list(_candidates(state_in(scripts), _names_of(page), rich_text))
    openings = [page.blocks[at].text for at in shown[:_OPENING_BLOCKS]] + [page.summary]
    own = _own(found, openings, _slug(page.url), may_guess=is_stub and page.headline is not None)
    for candidate in own[:_MOST_TRIED]:
        if _is_withheld(candidate.record or {}):
            return None
        try:
            embedded = Page(parse(candidate.markup, options), page.url, page)
        except LimitError:
            continue
        if _adds_to(page, shown, embedded, is_stub):
            embedded.stated = _properties_of(candidate.record)
            return embedded, candidate.is_whole_page
    return None


def _telling_scripts(page: Page, shown: list[int], is_stub: bool) -> list[str]:
    """Reading them takes time, so they must be data alone, or be seen to hold some of the page's own words."""
    if not (scripts := page.scripts):
        return []
    if is_stub:
        texts = *(page.blocks[at].pieces[0] for at in shown[:_OPENING_BLOCKS]), *page.titles, *_headline(page)
        phrases = [each for text in (*texts, _slug(page.url)) for each in _phrases_of(text[:_LONGEST_TITLE])]
        tell = [script.lstrip()[:1] in "{[" or any(each in script for each in phrases) for script in scripts]
    else:
        tell = [_goes_on(script, page, shown) for script in scripts] if _is_held(page, shown, scripts) else []
    is_one_stream = any(tell) and any(FLIGHT in script[:_PHRASE] for script in scripts)
    return scripts if is_one_stream else list(compress(scripts, tell))


def _is_held(page: Page, shown: list[int], scripts: list[str]) -> bool:
    """Many scripts have a body's opening, as a description. Few have its middle."""
    middle = max(shown[len(shown) // 2 :][:_OPENING_BLOCKS], key=page.lengths.__getitem__)
    phrases = _phrases_of(max(page.blocks[middle].pieces, key=len)[-_LONGEST_TITLE:])
    return any(each in script for each in phrases for script in scripts)


def _goes_on(script: str, page: Page, shown: list[int]) -> bool:
    """Whether words that the page lacks follow the last of its text that *script* has."""
    for at in reversed(shown[-_LAST_BLOCKS:]):
        for phrase in _phrases_of(max(page.blocks[at].pieces, key=len)[-_LONGEST_TITLE:]):
            if (start := script.rfind(phrase)) >= 0:
                following = _PROSE.findall(script, start + len(phrase), start + _SEQUEL)
                text = " ".join([block.text for block in page.blocks])
                return sum(len(each) for each in following if each not in text) >= _LEAST_SEQUEL
    return False


def _phrases_of(text: str) -> set[str]:
    """Its longest run of plain words, as it stands and as JSON may have it."""
    phrase = max(_PLAIN_WORDS.findall(text), key=len, default="")[:_PHRASE].strip()
    return {phrase, json.dumps(phrase)[1:-1]} if phrase else set()


def _headline(page: Page) -> list[str]:
    return [] if page.headline is None else [page.blocks[page.headline].text]


def _slug(url: str | None) -> str:
    try:
        return unquote(urlsplit(url or "").path).strip("/").rpartition("/")[2]
    except ValueError:
        return ""


def _names_of(page: Page) -> set[str]:
    """Its titles, with and without the site's name, and the last part of its address."""
    parts = [title[: cut.start()] for title in page.titles for cut in _TITLE_PARTS.finditer(title)]
    parts += [title[cut.end() :] for title in page.titles for cut in list(_TITLE_PARTS.finditer(title))[:-1]]
    is_home = page.url is not None and not _slug(page.url) and "?" not in page.url
    names = set() if is_home else {*map(letters, (*page.titles, *parts, *_headline(page))), f"/{_slug(page.url)}"}
    return names - {"", "/"}


def _candidates(state: list[Any], names: set[str], rich_text: RichText) -> Iterator[_PossibleBody]:
    """What may be a body, unless it stands beside another page's title."""
    pending: list[tuple[Any, StateObject | None, bool]] = [(each, None, True) for each in state if _may_hold_body(each)]
    seen: set[tuple[int, bool]] = set()
    while pending:
        value, record, is_free = pending.pop()
        if (id(value), record is None) in seen:
            continue
        seen.add((id(value), record is None))
        if isinstance(value, dict):
            value = _with_front_matter(value)
            if titles := _stated(value, _TITLE):
                addresses = [f"/{_slug(each)}" for each in _stated(value, _ADDRESS)]
                is_free = not names.isdisjoint([*map(letters, titles), *addresses])
                record = value if is_free else None
            inner = ((key, each) for key, each in value.items() if _may_hold_body(each))
            pending += [(each, record, is_free and not _OF_OTHERS.match(key)) for key, each in inner]
        elif isinstance(value, str) and (data := unpacked(value)):
            state.append(data)  # It is held, so that its id stays its own.
            pending.append((data, record, is_free))
        else:
            is_written = is_free and _may_be_body(value) and (markup := rich_text.html(value))
            if is_written and (is_element(value) or _reads_as_body(markup)):
                yield _PossibleBody(markup, record, is_element(value) and record is None)
            if isinstance(value, list):
                # The parts of a body are none themselves, but a component's properties may hold one.
                pending += [(each, record, is_free and not is_written) for each in value if _may_hold_body(each)]


def _may_hold_body(value: Any) -> bool:
    return len(value) >= _LEAST_BODY if isinstance(value, str) else bool(value) and isinstance(value, (list, dict))


def _with_front_matter(record: StateObject) -> StateObject:
    """A post made from Markdown has its title a level down from its body."""
    return next((record[key] | record for key in _FRONT_MATTER if isinstance(record.get(key), dict)), record)


def _may_be_body(value: str | list[Any]) -> bool:
    """A list of teasers has titles with addresses, and one of comments has authors."""
    if isinstance(value, str) or is_element(value):
        return True
    first = next((each for each in value[:_LEAST_BLOCKS] if isinstance(each, dict)), None)
    if first is None:
        return all(isinstance(each, str) or is_element(each) or is_tagged(each) for each in value)
    is_teaser = _stated(first, _TITLE) and _stated(first, _ADDRESS) and not any("type" in key.lower() for key in first)
    return not is_teaser and not _stated(first, _PROPERTIES["author"])


def _reads_as_body(markup: str) -> bool:
    """Several paragraphs that are marked as such or, failing that, that are prose and not ids, keywords or code."""
    if markup.count("</p>") > 1 and not markup.startswith(PLAIN):
        return True
    lines = [unescaped(_TAG.sub("", line)).strip() for line in _LINE_END.split(markup)]
    prose = [line for line in lines if _SENTENCE.search(line) and len(_CODE_SIGN.findall(line)) < len(line) / _SIGN_GAP]
    return len(prose) > 1 and 2 * sum(map(len, prose)) > sum(map(len, lines))


def _stated(record: StateObject, name: re.Pattern[str]) -> list[str]:
    values = (each for key in _keys_like(name, tuple(record)) for each in listed(record[key]))
    return [text for value in values if (text := plain(value, *_VALUES)) and len(text) <= _LONGEST_TITLE]


@lru_cache(maxsize=1024)
def _keys_like(name: re.Pattern[str], keys: tuple[str, ...]) -> list[str]:
    """A state has many records of each shape."""
    return list(filter(name.fullmatch, keys))


def _own(found: list[_PossibleBody], openings: list[str], slug: str, may_guess: bool) -> list[_PossibleBody]:
    """Those that are this page's, the longest first."""
    starts = [start for each in openings if len(start := letters(each[:_LONGEST_TITLE])[:_PHRASE]) >= _LEAST_PHRASE]
    texts = [(letters(_TAG.sub("", each.markup)), each) for each in found]
    texts = sorted(((text, each) for text, each in texts if len(text) >= _LEAST_BODY), key=lambda pair: -len(pair[0]))
    own = [each for text, each in texts if each.has_title or any(start in text[:_LONGEST_TITLE] for start in starts)]
    if own or not may_guess:
        # Two posts may have one title, and then the address tells.
        return sorted(
            own, key=lambda each: (each.is_whole_page, slug not in map(_slug, _stated(each.record or {}, _ADDRESS)))
        )
    # With no title at all, it must be the only text there is, and in blocks as notices are not.
    return [each for _, each in texts if len(texts) == 1 and each.markup.count("<div>") >= _LEAST_BLOCKS]


def _is_withheld(record: StateObject) -> bool:
    inner = (each.items() for key, each in record.items() if isinstance(each, dict) and not _OF_OTHERS.match(key))
    for key, value in chain(record.items(), *inner):
        if isinstance(value, bool) and (_WITHHELD if value else _FREE).fullmatch(key):
            return True
        if isinstance(value, str) and _ACCESS.fullmatch(key) and _FOR_PAYERS.fullmatch(value):
            return True
    return False


def _adds_to(page: Page, shown: list[int], embedded: Page, is_stub: bool) -> bool:
    """Whether it has text that the markup lacks. If that shows more than a stub, it must have that too."""
    ours, theirs = (letters("".join(block.text for block in each.blocks)) for each in (page, embedded))
    pieces = {ours[at : at + _LEAST_PHRASE] for at in range(len(ours))}
    new = (
        sum(theirs[at : at + _LEAST_PHRASE] not in pieces for at in range(0, len(theirs), _LEAST_PHRASE))
        * _LEAST_PHRASE
    )
    length = page.lengths[shown].sum()
    held = sum(page.lengths[at] for at in shown if letters(page.blocks[at].text) in theirs)
    is_continued = held > _MOSTLY * length
    is_better = is_continued or (is_stub and (held > 0 or new > length))
    return bool(is_better and new >= max(_LEAST_GAIN, _LEAST_NEW * len(theirs)))


def _properties_of(record: StateObject | None) -> dict[str, list[str]]:
    stated = {name: values for name, key in _PROPERTIES.items() if (values := _stated(record or {}, key))}
    if dates := stated.get("datePublished") or stated.get("dateCreated"):
        stated["datePublished"] = dates
    return stated
