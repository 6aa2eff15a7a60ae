"""When the article was published and last changed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import chain, islice

from ..page.walk import Block
from .calendar import dates_in, day_of, read_stamp
from .language import declared_language, language
from .sources import Sources, value_of

_PUBLISHED_TAGS = """article:published_time og:article:published_time og:published_time datepublished
    article:published article.published published_time publish-date published-date published_date
    published_at publish_date publishdate pubdate
    publication_date parsely-pub-date sailthru.date cxenseparse:publishtime citation_publication_date
    citation_date dc.date.issued dcterms.issued dcterms.created dc.date.created dc.date dcterms.date
    ms.date date""".split()  # noqa: SIM905
_MODIFIED_TAGS = "article:modified_time", "og:updated_time", "datemodified", "dcterms.modified", "last-modified"
_UPDATE = re.compile(
    r"updat|modif|edited|reviewed|revised|aktualis|aktualiz|geändert|mis à jour|actualiz|atualiz|aggiorn|"
    r"bijgewerkt|oppdater|uppdater|güncel|обновл|更新|수정",
    re.IGNORECASE,
)
_PUBLICATION = re.compile(
    r"(?:first |originally |date |this \w+ was )?(?:published|posted|submitted)|veröffentlicht|publi[ée]|发布|發佈",
    re.IGNORECASE,
)
_OTHER_DATE = re.compile(r"joined|registered|member since|注册", re.IGNORECASE)
_DAY_IN_URL = re.compile(r"(?<![\da-z])((?:19|20)\d\d)([-/_]?)([01]\d)[-/_]?([0-3]\d)(?![\da-z])")
_LONGEST_DATE_LINE = 120


def published(sources: Sources) -> str | None:
    stated = _stated(sources, "datePublished", _PUBLISHED_TAGS)
    shown = (when for when, is_update in _shown(sources) if not is_update)
    in_url = _day_in_url(sources.page.url)
    created = (read_stamp(each, None) for each in [sources.linked.text("dateCreated")] if each)
    candidates = filter(None, chain(stated, shown, in_url, created, _marked_elsewhere(sources)))
    when = next(candidates, None)
    if isinstance(when, datetime) and when.utcoffset() == timedelta(0):
        when = _in_own_zone(when, list(candidates))
    # Some systems renew the stamp at each edit. An earlier date line then has the truth.
    line = next((each for each, is_update in islice(_shown(sources, 6), 1) if not is_update), None) if when else None
    has_own_zone = isinstance(when, datetime) and bool(when.utcoffset())
    if when and line and (day_of(when) - day_of(line)).days > has_own_zone:
        when = line
    return when.isoformat() if when else None


def modified(sources: Sources) -> str | None:
    shown = (when for when, is_update in _shown(sources) if is_update)
    when = next(chain(_stated(sources, "dateModified", _MODIFIED_TAGS), shown), None)
    return when.isoformat() if when else None


def _in_own_zone(stamp: datetime, others: list[date]) -> date:
    """Many systems write UTC whatever the publisher's zone, and that can be another day."""
    for other in others:
        if isinstance(other, datetime) and other.utcoffset() and abs(other - stamp) < timedelta(minutes=1):
            return other
    days = [each for each in others if not isinstance(each, datetime)]
    if stamp.date() in days:
        return stamp
    elsewhere = (stamp - timedelta(hours=10)).date(), (stamp + timedelta(hours=13)).date()
    return next((day for day in days if day in elsewhere), stamp)


def _stated(sources: Sources, name: str, tags: list[str] | tuple[str, ...]) -> Iterator[date]:
    def texts() -> Iterator[str | None]:
        yield sources.linked.text(name)
        yield from (sources.page.meta[tag][0] for tag in tags if tag in sources.page.meta)
        yield next(map(value_of, sources.microdata(name)), None)

    spoken = declared_language(sources)
    return (when for text in texts() if text and (when := read_stamp(text, spoken)))


def _shown(sources: Sources, most: int | None = None) -> Iterator[tuple[date, bool]]:
    """The dates in the date line, each with whether it is marked as an update."""
    spoken = declared_language(sources)
    for block in sources.byline_blocks[:most]:
        if (
            _OTHER_DATE.search(block.text)
            or (most and block.linked > 30)
            or not (found := list(_dates_of(block, spoken)))
        ):
            continue
        if not sources.is_elsewhere(block.owners[0]):
            yield from found
    if most is None and spoken is None and (detected := language(sources)) not in (None, "en"):
        for block in sources.byline_blocks:
            if not sources.is_elsewhere(block.owners[0]):
                yield from _dates_of(block, detected)


def _marked_elsewhere(sources: Sources) -> Iterator[date]:
    """Away from the headline a date counts if it is called the publication date, and is the only such."""
    spoken, page = declared_language(sources), sources.page
    lines = [block for block in page.blocks if len(block.text) < _LONGEST_DATE_LINE and _PUBLICATION.match(block.text)]
    found = {when for block in lines[:10] for when, is_update in _dates_of(block, spoken) if not is_update}
    if not found:
        stamps = [each for each in islice(page.root.iter("time"), 3) if not sources.is_elsewhere(each)]
        if len(stamps) == 1 and not _UPDATE.search("".join(stamps[0].getparent().itertext())[:300]):  # type: ignore[union-attr]
            found = set(filter(None, [read_stamp(stamps[0].get("datetime", ""), spoken)]))
    if len(set(map(day_of, found))) == 1:
        yield max(found, key=lambda when: isinstance(when, datetime))


def _dates_of(block: Block, spoken: str | None) -> Iterator[tuple[date, bool]]:
    text = block.text
    for element in block.element.iter("time") if block.inlines else ():
        if when := read_stamp(element.get("datetime", ""), spoken):
            lead = text[: max(0, text.find(" ".join("".join(element.itertext()).split()))) + 12][-36:]
            names = f"{element.get('class', '')} {element.get('itemprop', '')}"
            yield when, bool(_UPDATE.search(lead) or (_UPDATE.search(names) and "publish" not in names))
    if len(text) <= _LONGEST_DATE_LINE and not (len(text) > 60 and text.endswith(".")):
        last = 0
        for when, position in dates_in(text, spoken):
            yield day_of(when), _UPDATE.search(text, max(last, position - 30), position) is not None
            last = position


def _day_in_url(url: str | None) -> Iterator[date | None]:
    for year, _, month, day in _DAY_IN_URL.findall((url or "").partition("?")[0]):
        yield read_stamp(f"{year}-{month}-{day}", None)
