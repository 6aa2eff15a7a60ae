"""What the article is filed under: its tags and its category."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from ..page.characters import one_line
from ..page.linked_data import listed, plain, types_of
from ..page.roles import letters
from .identity import site_name
from .sources import Sources

_SEPARATOR = re.compile(r"\s*[,;，、|]\s*")
_INTERNAL = re.compile(
    r"[\w -]+(?::|/)\S.*|\w+_\w+|[\W\d]+|uncategori[sz]ed|home(?:page)?|articles?|none|null|undefined|"
    r"[\da-f-]{24,}",
    re.IGNORECASE,
)
_KEYWORD_TAGS = "news_keywords", "parsely-tags", "sailthru.tags", "keywords"
_SECTION_TAGS = "article:section", "og:article:section", "parsely-section", "section", "category"
_MOST_TAGS, _LONGEST_TAG, _MOST_WORDS = 50, 60, 6
_TITLE_START = 15


def tags(sources: Sources) -> list[str]:
    """From the first source that has any."""
    return next(filter(None, (_cleaned(each, sources) for each in _tag_lists(sources))), [])


def category(sources: Sources) -> str | None:
    return next((found[0] for each in _categories(sources) if (found := _cleaned(each, sources))), None)


def _tag_lists(sources: Sources) -> Iterator[Iterable[str]]:
    meta = sources.page.meta
    stated = listed(meta.get("article:tag", []))
    yield _split(stated) if len(stated) == 1 else stated
    yield _split(sources.linked.values("keywords"))
    yield _linked(sources, "a[rel~=tag i]:not([rel~=category i])")
    # On a page that does not call itself an article, keywords are those of the whole site.
    if sources.linked.is_writing or sources.page.first_meta("og:type") == "article":
        yield from (_split(meta.get(name, [])[:1]) for name in _KEYWORD_TAGS)


def _categories(sources: Sources) -> Iterator[Iterable[str]]:
    yield filter(None, [sources.page.first_meta(*_SECTION_TAGS)])
    yield _split([*sources.linked.values("articleSection"), *sources.linked.values("recipeCategory")])
    yield _linked(sources, "a[rel~=category i]")
    yield _breadcrumbs(sources)


def _split(values: Iterable[object]) -> list[str]:
    return [part for value in values for part in _SEPARATOR.split(plain(value, "name") or "")]


def _linked(sources: Sources, selector: str) -> list[str]:
    """Those of the links that are not in a teaser, a comment or a cloud of the site's tags."""
    if sources.is_listing:
        return []
    elsewhere = "aside *, nav *, [class*=related i] *, [class*=cloud i] *, [class*=widget_] *"
    links = islice(sources.page.whole.select(f"{selector}:not({elsewhere})"), _MOST_TAGS)
    return [link.text for link in links]


def _breadcrumbs(sources: Sources) -> list[str]:
    """The trail's names from the last, but for the home page and the article itself."""
    trail = next((each for each in sources.linked.things if "BreadcrumbList" in types_of(each)), {})
    steps = [each for each in listed(trail.get("itemListElement")) if isinstance(each, Mapping)]
    names = [plain(each.get("name") or each.get("item"), "name") or "" for each in steps[1:]]
    titles = letters(" ".join(sources.page.titles))
    is_own = (
        bool(names) and (" " in names[-1] or not names[-1].isascii()) and letters(names[-1])[:_TITLE_START] in titles
    )
    return [name for name in reversed(names[:-1] if is_own else names) if "://" not in name]


def _cleaned(texts: Iterable[str], sources: Sources) -> list[str]:
    site = letters(site_name(sources) or "")
    found: dict[str, str] = {}
    for text in islice(texts, _MOST_TAGS):
        name = one_line(plain(text) or "").removeprefix("#")
        is_short = len(name) <= _LONGEST_TAG and name.count(" ") < _MOST_WORDS
        if name and is_short and not _INTERNAL.fullmatch(name) and letters(name) != site:
            found.setdefault(name.casefold(), name)
    return list(found.values())
