"""The next page of the same article, thread or listing. Never the next article."""

from __future__ import annotations

import re
from collections import defaultdict
from enum import Enum, auto
from itertools import islice
from urllib.parse import unquote, urldefrag

from turbohtml import Element, Text

from ..page.domains import site_of
from ..page.page import Page
from ..page.urls import absolute_url

_NEXT = re.compile(  # For lower case, which is several times as quick as ignoring case.
    r"\b(?:next|older|more (?:results|posts)|weiter|nächste|vor(?:wärts)?|suivante?|siguiente|próxim[ao]|seguinte|"
    r"successiv[ao]|avanti|volgende|nästa|neste|næste|seuraava|następn\w|dalej|další|ďalš\w+|sonraki|következő|"
    r"след\w*|далее|дальше|впер[её]д|наступн\w+|selanjutnya|berikutnya|tiếp|sau)\b|下一?[页頁]|次|다음|التالي|بعدی|הבא|ถัดไป"
)
_PAGE_WORD = re.compile(r"p[aá]g(?:e|ina)|seite|страниц|[页頁]|ページ|페이지", re.IGNORECASE)
_ARROWS = frozenset((">", "›", "»", "→", ">>", "►", "▶", "❯"))
_NEXT_NAME = re.compile(r"next", re.IGNORECASE)
_OTHER = re.compile(r"last|prev|first|comment", re.IGNORECASE)
# Where a URL says which page it is. With any other number, it may be that of another article.
_PAGE_IN_URL = re.compile(
    r"""(?: [?&;][\w\[\]%.-]*?(?:page|pagina|seite|paged|pg|pn|start|offset|skip|from)\w{0,8}=
        | [?&;](?:p|st|o)=(?=\d{1,3}\b)
        | [/,._-](?:page|pagina|seite|strona|p|pg)[/_,=-]?
        | /index(?=\d\d?\.) )
    (?P<number>\d{1,4})(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_CURSOR = re.compile(r"[?&](?:after|before|cursor|max_id|updated-max)=[^&]+")  # In place of a page's number.
_NUMBER_AT_END = re.compile(r"[/_,-](?P<number>\d\d?)(?=/?(?:\.\w{3,5})?(?:\?|$))")
_NOT_WORD = re.compile(r"[\W_]+")
_INDEX_FILE = re.compile(
    r"^https?://(?:www\.)?|(?:index)?\.(?:s?html?|php|aspx?)\b|[?&](?:utm_\w+|s|sid|phpsessid)=[^&]*", re.IGNORECASE
)
_LONGEST_LABEL, _MOST_LINKS, _MOST_PAGE_DIGITS = 30, 5_000, 4
_PAGER_REACH, _PAGER_SIZE = 3, 150  # Ancestors, and nodes within one.
_CURRENT = (
    "a:is([class*=current i], [class*=active i], [class*=selected i], [aria-current]), li:is(.active, .current) > a"
)
_LEAST_YEAR = 1900
_MOST_PARTS = 3  # Nodes in a link.
_OF_COMMENTS = re.compile(r"comment-page|[?&]\w*(?:comment|cpage)")


class Sign(Enum):
    """What speaks for a link. No one of these is enough."""

    SAYS_NEXT = auto()
    NEXT_NUMBER = auto()
    SAME_SERIES = auto()


def next_page(page: Page) -> str | None:
    url = urldefrag(page.url or "").url
    signs: dict[str, set[Sign]] = defaultdict(set)
    for link in page.whole.select("a[href], link[rel~=next i][href]")[:_MOST_LINKS]:
        label = link.text.strip() if len(link) <= _MOST_PARTS else ""
        is_number = label.isdecimal() and len(label) <= _MOST_PAGE_DIGITS
        if len(label) > _LONGEST_LABEL or not (is_number or _says_next(link, label)):
            continue
        target = urldefrag(absolute_url(link.attr("href"), page.base) or "").url
        if target in ("", url) or site_of(target) != site_of(url) or _OF_COMMENTS.search(target):
            continue
        if _continues(url, target, is_numbered=is_number or _PAGE_WORD.search(label) is not None):
            signs[target].add(Sign.SAME_SERIES)
        if not is_number:
            signs[target].add(Sign.SAYS_NEXT)
        elif _is_next_number(link, int(label), url, target):
            signs[target].add(Sign.NEXT_NUMBER)
    best = max(signs, key=lambda target: len(signs[target]), default=None)
    return best if best and len(signs[best]) > 1 else None


def series_of(url: str) -> str:
    """What the URLs of all the pages of one article have in common."""
    return _stem(_NUMBER_AT_END.sub("", _PAGE_IN_URL.sub("", _CURSOR.sub("", urldefrag(url).url))))


def is_later_page(url: str) -> bool:
    return series_of(url) != _stem(urldefrag(url).url)


def _stem(url: str) -> str:
    return _NOT_WORD.sub("", _INDEX_FILE.sub("", unquote(url))).lower()


def _page_number(url: str) -> int:
    found = _PAGE_IN_URL.search(url) or _NUMBER_AT_END.search(url)
    return int(found["number"]) if found else 1


def _continues(url: str, target: str, is_numbered: bool) -> bool:
    """Whether *target* is *url* with a page's number added, with a higher one, or with a cursor."""
    if _CURSOR.search(target):
        return _stem(target.partition("?")[0]) == _stem(url.partition("?")[0])
    if marked := _PAGE_IN_URL.search(target):
        own = _PAGE_IN_URL.search(url)
        is_later = int(marked["number"]) > (int(own["number"]) if own else 0)
        return is_later and (not url or _stem(_PAGE_IN_URL.sub("", target)) == _stem(_PAGE_IN_URL.sub("", url)))
    added = _NUMBER_AT_END.search(target)
    if added is None or series_of(target) not in (_stem(url), series_of(url)):
        return False
    # Chapters, episodes and second posts of the same name are numbered like this too, but have no pager.
    return is_numbered or (added[0] == "/2" and series_of(target) == _stem(url))


def _says_next(link: Element, label: str) -> bool:
    names = f"{link.attr('rel', '')} {link.attr('class', '')}"
    if label in _ARROWS or _NEXT.search(label.lower()):
        return not _OTHER.search(names)
    if len(label) > 1:
        return "next" in names
    picture, parent = link.select_one("img"), link.parent
    hints = [link.attr("title"), link.attr("aria-label"), picture and picture.attr("alt")]
    names += f" {parent.attr('class', '')}" if isinstance(parent, Element) else ""
    return bool(_NEXT_NAME.search(names) or any(hint and _NEXT.search(hint[:_LONGEST_LABEL].lower()) for hint in hints))


def _pager_labels(link: Element) -> list[tuple[str, Element | None]]:
    """The numbers in the nearest element around *link* that has several, each with its link."""
    for ancestor in islice(link.ancestors, _PAGER_REACH):
        texts = (each for each in islice(ancestor.descendants, _PAGER_SIZE) if isinstance(each, Text))
        numbers = [(label, each) for each in texts if (label := each.data.strip(" \t\n\xa0[]|,")).isdecimal()]
        if len(numbers) > 1:
            return [(label[:_MOST_PAGE_DIGITS], _link_around(text)) for label, text in numbers]
    return []


def _link_around(text: Text) -> Element | None:
    around = islice(text.ancestors, _PAGER_REACH)
    return next((each for each in around if isinstance(each, Element) and each.tag == "a" and each.attr("href")), None)


def _is_next_number(link: Element, number: int, url: str, target: str) -> bool:
    """Whether the number before this one is that of the page shown, by its URL or by the mark in its pager."""
    if number > _LEAST_YEAR:
        return False
    if _PAGE_IN_URL.search(target) and number == _page_number(target) == _page_number(url) + 1:
        return True
    current = (int(label) for label, each in _pager_labels(link) if each is None or each.matches(_CURRENT))
    return next(current, None) == number - 1
