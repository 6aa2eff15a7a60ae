"""The other pages of the same article, thread or listing, by their addresses and the pager. Never the next article."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urldefrag

from turbohtml import Element, Text

from ..page.page import Page
from ..page.urls import absolute_url, site_of

# With any other number, an address may be that of another article.
_MOST_LIKELY_PAGES = 100
_MARKED = re.compile(
    r"""(?: [?&;@](?P<prefix>[\w\[\]%.-]*?)(?:page|pagina|seite|pg|pn|(?P<offset>start|offset|skip|from))\w{0,8}=
        | [?&;](?P<vague>p|st|o)=(?=\d{1,3}\b)
        | [/,._-](?:page|pagina|seite|strona|(?P<letter>p)|pg)[/_,=-]?
        | /index(?=\d\d?\.) )
    (?P<number>\d{1,4})(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_CURSOR = re.compile(r"[?&](?:after|before|cursor|max_id|updated-max)=[^&]+")  # In place of a page's number.
_AT_END = re.compile(r"[/_,-](?P<number>\d\d?)(?=/?(?:\.\w{3,5})?(?:\?|$))")
# "sid" and "s" name a session only with a long code: "?sid=101" is a story.
_TRACKING = re.compile(
    r"""[?&](?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid)=[^&]*
    | [?&](?:s|sid)=[\da-f]{32}(?=&|$) | ;jsessionid=[^/?]*""",
    re.IGNORECASE | re.VERBOSE,
)
_INDEX_FILE = re.compile(r"^https?://(?:www\.)?|(?:index)?\.(?:s?html?|php|aspx?)\b", re.IGNORECASE)
_NOT_WORD = re.compile(r"[\W_]+")
_OF_WIDGET = re.compile(r"\d|query|widget|comment|^c$")

_NEXT = re.compile(  # For lower case, which is several times as quick as ignoring case.
    r"\b(?:next|older|more (?:results|posts)|weiter|nächste|vor(?:wärts)?|suivante?|siguiente|próxim[ao]|seguinte|"
    r"successiv[ao]|avanti|volgende|nästa|neste|næste|seuraava|następn\w|dalej|další|ďalš\w+|sonraki|következő|"
    r"след\w*|далее|дальше|впер[её]д|наступн\w+|selanjutnya|berikutnya|tiếp|sau)\b|下一?[页頁]|次|다음|التالي|بعدی|הבא|ถัดไป"
)
_PAGE_WORD = re.compile(r"p[aá]g(?:e|ina)|seite|страниц|[页頁]|ページ|페이지", re.IGNORECASE)
_PAGER_NAME = re.compile(rf"{_PAGE_WORD.pattern}|pagin", re.IGNORECASE)
_ARROWS = frozenset((">", "›", "»", "→", ">>", "►", "▶", "❯"))
_NEXT_NAME = re.compile(r"next", re.IGNORECASE)
_OTHER = re.compile(r"last|prev|first|comment", re.IGNORECASE)
_NUMBER = re.compile(rf"(?:(?:{_PAGE_WORD.pattern})\W{{0,2}}|第\s?)?(\d{{1,4}})(?:\s?[页頁]|\W?)", re.IGNORECASE)
_NEXT_ARTICLE = re.compile(r"\b(?:post|article|story|entry|topic|thread|beitrag|artikel|artículo|articolo)\b|篇")
_WIDGET = "aside, [class*=widget i], [class*=related i], [class*=query i]"
_COMMENTS = "[class*=comment i], [id*=comment i]"
_LONGEST_LABEL, _LONGEST_NAMED_PAGE, _MOST_LINKS = 30, 100, 5_000
_PAGER_REACH, _PAGER_SIZE = 3, 150  # Ancestors, and nodes within one.
_CURRENT = (
    "a:is([class*=current i], [class*=active i], [class*=selected i], [aria-current]), li:is(.active, .current) > a"
)
_CACHED_LABELS = 4_096  # A site's menu is the same on each of its pages.
_LEAST_YEAR = 1900
_MOST_PARTS = 3  # Nodes in a link.


def series_of(url: str) -> str:
    """What the addresses of all the pages of one article have in common."""
    return _stem(_AT_END.sub("", _without(_MARKED, _without(_CURSOR, untracked(url)))))


def unnumbered(later_url: str) -> str:
    """The same for all the later pages of one article. Unlike its series, it tells /story-7 from /story-8."""
    url = _without(_CURSOR, untracked(later_url))
    return _stem(_without(_MARKED if _MARKED.search(url) else _AT_END, url))


def first_address(url: str) -> str:
    """That of the first page, without tracking codes or a number."""
    return _without(_MARKED, untracked(url))


def number_in(url: str) -> int | None:
    """The page that an address plainly names. An offset names none, and nor does "p=5", which may be a post."""
    marked = _MARKED.search(url)
    is_plain = marked and not (marked["offset"] or marked["vague"] or marked["letter"] or is_of_widget(url))
    return int(marked["number"]) if marked and is_plain else None


def may_be_later_page(url: str) -> bool:
    """Its address has a mark such as "p2". A high number is an id."""
    marked = _MARKED.search(url)
    return marked is not None and 0 < int(marked["number"]) <= _MOST_LIKELY_PAGES


def likely_number(url: str) -> int:
    found = _MARKED.search(url) or _AT_END.search(url)
    return int(found["number"]) if found else 1


def with_number(url: str, own: int, number: int) -> str | None:
    """The address of another page, if that of page *own* plainly has a number. Some sites count from 0."""
    marked, stated = _MARKED.search(url), number_in(url)
    if marked is None or stated is None:
        return None
    if number == 1:
        return first_address(url)
    return untracked(f"{url[: marked.start('number')]}{stated + number - own}{url[marked.end() :]}")


def is_of_widget(url: str) -> bool:
    """Whether it turns the pages of a list on the page, such as its comments."""
    marked = _MARKED.search(url)
    return "comment-page" in url or bool(marked and _OF_WIDGET.search(marked["prefix"] or ""))


def continues(url: str, target: str, is_numbered: bool) -> bool:
    """Whether *target* is *url* with a page's number added, with a higher one, or with a cursor."""
    if _CURSOR.search(target):
        return _stem(target.partition("?")[0]) == _stem(url.partition("?")[0])
    if marked := _MARKED.search(target):
        own = _MARKED.search(url)
        stem, own_stem = (_stem(_without(_MARKED, untracked(each))) for each in (target, url))
        may_be_post = marked["vague"] and not is_numbered and "?" not in _without(_MARKED, target)
        is_later = int(marked["number"]) > (int(own["number"]) if own else 0)
        return is_later and not may_be_post and (not url or stem == own_stem)
    added, whole = _AT_END.search(target), _stem(untracked(url))
    if added is None or series_of(target) not in (whole, series_of(url)):
        return False
    # Chapters, episodes and second posts of the same name are numbered like this too, but have no pager.
    return is_numbered or (added[0] == "/2" and series_of(target) == whole)


def untracked(url: str) -> str:
    return _without(_TRACKING, urldefrag(url).url)


def _without(part: re.Pattern[str], url: str) -> str:
    shorter = part.sub("", url)
    return shorter.replace("&", "?", 1) if "?" in url and "?" not in shorter else shorter


def _stem(url: str) -> str:
    return _NOT_WORD.sub("", _INDEX_FILE.sub("", unquote(url))).lower()


class Sign(Enum):
    """What speaks for a link. No one of these is enough."""

    SAYS_NEXT = auto()
    NEXT_NUMBER = auto()
    SAME_SERIES = auto()
    IN_THREAD = auto()  # A thread has no pager but its own, whatever the addresses in it are.


_OF_ANY_PAGE = {Sign.SAME_SERIES, Sign.IN_THREAD}


class Pager(NamedTuple):
    number: int  # Of this page; 1 if nothing says so.
    next_page: str | None
    others: dict[int, str]  # The addresses of other pages that it shows, by their numbers.


def pager_of(page: Page, kind: str) -> Pager:
    url = urldefrag(page.url or "").url
    signs: dict[str, set[Sign]] = defaultdict(set)
    numbered: list[tuple[int, str, Element]] = []
    previous = None
    for link, label, target in _paging_links(page, url, kind):
        number = _number_on(label)
        if number is None and not _says_next(link, label):
            previous = target if kind != "documentation" and _is_just_before(target, url) else previous
            continue
        says_page = number is not None or _PAGE_WORD.search(label) is not None
        if continues(url, target, says_page):
            signs[target].add(Sign.SAME_SERIES)
        if number is None:
            signs[target].add(Sign.SAYS_NEXT)
            if kind == "forum" and says_page:
                signs[target].add(Sign.IN_THREAD)
        else:
            numbered.append((number, target, link))
            if _is_next_number(link, number, url, target):
                signs[target].add(Sign.NEXT_NUMBER)
            if kind == "forum" and _is_in_pager(link):
                signs[target].add(Sign.IN_THREAD)
    onward = {target: len(own) for target, own in signs.items() if len(own) > 1 and own != _OF_ANY_PAGE}
    following = max(onward, key=onward.__getitem__, default=None)

    # Pages that each have a name of their own lie under the first one's address.
    series = series_of(url)
    numbered = [
        (number, target, link)
        for number, target, link in numbered
        if target == following or Sign.IN_THREAD in signs[target] or _is_of_series(target, url, series)
    ]
    shown = next(filter(None, (_current_number(link) for _, _, link in numbered[:_PAGER_REACH])), None)
    stated = number_in(url)
    counts_from_zero = shown == (stated or 0) + 1 and all(number_in(target) != number for number, target, _ in numbered)
    own = shown if counts_from_zero else stated or shown
    own = own or (max(likely_number(url), 1) if numbered or previous else 1)
    others = {number: target for number, target, _ in reversed(numbered) if number != own}
    before = {own - 1: previous} if previous and own > 1 else {}
    return Pager(own, following, before | others | ({own + 1: following} if following else {}))


def _is_just_before(target: str, url: str) -> bool:
    return continues(target, url, is_numbered=True) and likely_number(url) in (2, likely_number(target) + 1)


def _is_of_series(target: str, url: str, series: str) -> bool:
    target, url = target.rstrip("/"), url.rstrip("/")
    return series_of(target) == series or target.rpartition("/")[0] == url or target == url.rpartition("/")[0]


def _paging_links(page: Page, url: str, kind: str) -> Iterator[tuple[Element, str, str]]:
    """The links that show a number or say "next" or "page", each with its label and its address."""
    for link in page.whole.select("a[href], link[rel~=next i][href]")[:_MOST_LINKS]:
        label = " ".join(link.text.split()) if len(link) <= _MOST_PARTS else ""
        if len(label) > _LONGEST_LABEL:  # As in "Next page: The verdict".
            label = label.partition(":")[0] if len(label) <= _LONGEST_NAMED_PAGE else label
        if len(label) > _LONGEST_LABEL or not (_speaks_of_pages(label) or _says_next(link, label)):
            continue
        target = urldefrag(absolute_url(link.attr("href"), page.base) or "").url
        if target not in ("", url) and site_of(target) == site_of(url) and not _turns_a_list(link, target, kind):
            yield link, label, target


def _turns_a_list(link: Element, target: str, kind: str) -> bool:
    """Whether it is the pager of the comments, or of a box of teasers beside an article."""
    if kind == "listing" or (kind == "forum" and "comment-page" not in target):
        return "comment-page" in target
    box = link.closest(f"{_WIDGET}, {_COMMENTS}")
    return is_of_widget(target) or (box is not None and box.select_one("h1") is None and box.tag != "body")


@lru_cache(_CACHED_LABELS)
def _speaks_of_pages(label: str) -> bool:
    return bool(_number_on(label) or _PAGE_WORD.search(label))


@lru_cache(_CACHED_LABELS)
def _reads_as_next(label: str) -> bool:
    return label in _ARROWS or _NEXT.search(label.lower()) is not None


def _number_on(label: str) -> int | None:
    found = _NUMBER.fullmatch(label)
    return int(found[1]) if found and int(found[1]) < _LEAST_YEAR else None


def _says_next(link: Element, label: str) -> bool:
    names = f"{link.attr('rel', '')} {link.attr('class', '')}"
    if _reads_as_next(label):
        return not _OTHER.search(names) and not _NEXT_ARTICLE.search(label.lower())
    if len(label) > 1:
        return "next" in names
    picture, parent = link.select_one("img"), link.parent
    hints = [link.attr("title"), link.attr("aria-label"), picture and picture.attr("alt")]
    names += f" {parent.attr('class', '')}" if isinstance(parent, Element) else ""
    return bool(_NEXT_NAME.search(names) or any(hint and _NEXT.search(hint[:_LONGEST_LABEL].lower()) for hint in hints))


def _current_number(link: Element) -> int | None:
    """In the nearest element around *link* that has several numbers, the one that is marked or is no link."""
    for ancestor in islice(link.ancestors, _PAGER_REACH):
        texts = (each for each in islice(ancestor.descendants, _PAGER_SIZE) if isinstance(each, Text))
        numbers = [(number, each) for each in texts if (number := _number_on(each.data.strip(" \t\n\xa0[]|,")))]
        if len(numbers) > 1:
            links = ((number, _link_around(text)) for number, text in numbers)
            return next((number for number, each in links if each is None or each.matches(_CURRENT)), None)
    return None


def _is_in_pager(link: Element) -> bool:
    """As against a post's number or its count of votes."""
    around = islice(link.ancestors, _PAGER_REACH)
    texts = (f"{each.attr('class', '')} {each.text[:_LONGEST_LABEL]}" for each in around if isinstance(each, Element))
    return any(map(_PAGER_NAME.search, texts)) and _current_number(link) is not None


def _link_around(text: Text) -> Element | None:
    around = islice(text.ancestors, _PAGER_REACH)
    return next((each for each in around if isinstance(each, Element) and each.tag == "a" and each.attr("href")), None)


def _is_next_number(link: Element, number: int, url: str, target: str) -> bool:
    """Whether the number before this one is that of the page shown, by its URL or by the mark in its pager."""
    is_next_address = number == likely_number(target) == likely_number(url) + 1 and number_in(target) is not None
    return is_next_address or _current_number(link) == number - 1
