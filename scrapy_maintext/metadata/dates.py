"""When the article was published and last changed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from ..page.language import declared_language, language
from ..structure import structure_of
from ..structure.cues import WHEN, WHO
from ..text.dates import day_of, read_stamp, swapped
from ..text.names import BY
from .bylines import opening_byline
from .claims import OF_OTHERS, Claim, facts, pooled
from .date_lines import Role, Shown, dates_of
from .pieces import markup_of, word_before
from .sources import Sources, value_of

# The names of meta tags, with any prefix.
_PUBLISHED_TAGS = re.compile(
    r"(?:published|(?:publish(?:ed)?|publication|pub|release|reg|citation)[-_.]?(?:date|time|at)|issued|created)$"
)
_VAGUE_TAGS = re.compile(r"(?:^|\.)date$")
_MODIFIED_TAGS = re.compile(r"(?:modified|updated)(?:[-_.]?(?:date|time|at))?$")
_DAY_IN_URL = re.compile(r"(?<![\da-z])((?:19|20)\d\d)[-/_]?([01]\d)[-/_]?([0-3]\d)(?![\da-z])")
_DAY_FIRST_IN_URL = re.compile(r"/([0-3]\d)-([01]\d)-(20\d\d)(?![\da-z])")
_HAS_NUMBER = re.compile(r"\d\d")

_WESTMOST, _EASTMOST = timedelta(hours=-10), timedelta(hours=13)
_SAME_MOMENT = timedelta(minutes=1)
_FIRST_YEAR_OF_WEB = 1991  # An earlier date, with no label, is of the subject and not of the page.
_MOST_TAGS, _BYLINE_BLOCKS, _LONGEST_NAME = 2, 4, 24
_MOST_FAR_LINES, _LONGEST_FAR_LINE, _MOST_FAR = 1_000, 250, 6
_FROM_NUMBER = re.compile(r"(?:\b[A-Z]\w+,? ){0,2}\d.*")
_WEAK = frozenset(("other line", "updated line"))


class _Dated(NamedTuple):
    when: date
    evidence: set[str]


def modified(sources: Sources) -> str | None:
    spoken = declared_language(sources.page)
    updates = ((at, line.readings) for at, line in _shown(sources, spoken) if line.role is Role.UPDATED)
    shown = (readings[0] for at, readings in updates if len(readings) == 1 and not sources.is_of_others(at))
    when = _last_edit(sources) or next(shown, None)
    return when.isoformat() if when else None


def date_claims(sources: Sources, lines: list[int] | None = None) -> list[Claim[str]]:
    """Unless it is held to some *lines*, it looks further where the header has no date."""
    stated = [*_stamps(sources), *_in_address(sources)]
    if opened := read_stamp(opening_byline(sources).published or "", None):
        stated.append(_Dated(opened, {"opening post"}))
    known = {day_of(each.when) for each in stated}
    spoken = declared_language(sources.page)
    shown = _shown(sources, spoken) if lines is None else _dates_in(sources, lines, spoken)
    found = stated + list(_claimed(sources, shown, known))
    if lines is None and not sources.is_listing and all(each.evidence & _WEAK for each in found):
        spoken = language(sources.page, sources.body)  # The page may have declared none, or a false one.
        found = list(_claimed(sources, _shown(sources, spoken), known))
        if all(each.evidence & _WEAK for each in found):
            found += [_Dated(when, {"far", *how}) for when, how in _claimed(sources, _far(sources, spoken), known)]
    found = sorted(_in_own_zone(found), key=lambda each: not isinstance(each.when, datetime))
    days = {day_of(each.when) for each in found if not each.evidence & _WEAK}
    claims = pooled(Claim(when, day_of(when), evidence) for when, evidence in found)
    own_days = {day_of(when) for when, evidence in found if not evidence & OF_OTHERS}
    for claim in claims:
        day = day_of(claim.value)
        if day in own_days:  # That a reply was written on the same day says nothing against it.
            claim.evidence -= OF_OTHERS
        claim.evidence |= facts(
            only_one=days == {day},
            only_far_one=days == {day} and "far" in claim.evidence,
            earliest=len(days) > 1 and day == min(days),
            before_the_web=day.year < _FIRST_YEAR_OF_WEB,
            month_in_address=f"/{day.year}/{day.month:02}/" in (sources.page.url or ""),
        )
    return [Claim(claim.value.isoformat(), claim.key, claim.evidence) for claim in claims]


def _in_own_zone(found: list[_Dated]) -> list[_Dated]:
    """Many systems write UTC whatever the publisher's zone, and that can be another day."""
    zoned = [each.when for each in found if isinstance(each.when, datetime) and each.when.utcoffset()]
    days = [day_of(each.when) for each in found if not ("stamp" in each.evidence and isinstance(each.when, datetime))]

    def localised(when: date) -> date:
        if not isinstance(when, datetime) or when.utcoffset() != timedelta(0):
            return when
        if same := next((each for each in zoned if abs(each - when) < _SAME_MOMENT), None):
            return same
        elsewhere = (when + _WESTMOST).date(), (when + _EASTMOST).date()
        return when if when.date() in days else next((day for day in days if day in elsewhere), when)

    return [each._replace(when=localised(each.when)) for each in found]


def _last_edit(sources: Sources) -> date | None:
    stated = (when for when, _ in _stated(sources, "dateModified", _MODIFIED_TAGS))
    return sources.once(_last_edit, lambda: next(stated, None))


def _stamps(sources: Sources) -> Iterator[_Dated]:
    last_edit = _last_edit(sources)
    for name, tags in ("datePublished", _PUBLISHED_TAGS), ("dateCreated", _VAGUE_TAGS):
        for when, source in _stated(sources, name, tags):
            # Some systems stamp each edit as the publication.
            yield _Dated(when, {"stamp", f"{name} in {source}", *facts(also_last_edit=when == last_edit)})


def _stated(sources: Sources, name: str, tags: re.Pattern[str]) -> Iterator[tuple[date, str]]:
    """What JSON-LD, the first of the meta *tags* and microdata say."""

    def texts() -> Iterator[tuple[str | None, str]]:
        yield sources.linked.text(name), "JSON-LD"
        named = (values[0] for tag, values in sources.page.meta.items() if tags.search(tag))
        yield from ((text, "meta") for text in islice(named, _MOST_TAGS))
        yield next(map(value_of, sources.microdata(name)), None), "microdata"

    spoken, order = declared_language(sources.page), sources.page.date_order
    return ((when, source) for text, source in texts() if text and (when := read_stamp(text, spoken, order)))


def _in_address(sources: Sources) -> Iterator[_Dated]:
    path = "" if sources.is_listing else (sources.page.url or "").partition("?")[0]
    found = _DAY_IN_URL.search(path) or _DAY_FIRST_IN_URL.search(path)
    if found and (
        when := read_stamp("-".join(found.groups()), declared_language(sources.page), sources.page.date_order)
    ):
        yield _Dated(when, {"in address"})


def _claimed(sources: Sources, lines: Iterable[tuple[int, Shown]], known: set[date]) -> Iterator[_Dated]:
    """A date with two readings can only confirm one that is *known*. That also beats the language's own order."""
    roles: set[Role] = set()
    for at, (readings, role) in lines:
        confirmed = (each for each in (*readings, *map(swapped, readings)) if each in known)
        when, name = next(confirmed, readings[0] if len(readings) == 1 else None), f"{role.name.lower()} line"
        evidence = _of_line(sources, at)
        if when:
            yield _Dated(when, {name, f"{'later' if role in roles else 'first'} {name}", *evidence})
        if not evidence & OF_OTHERS:
            roles.add(role)


def _shown(sources: Sources, spoken: str | None) -> Iterator[tuple[int, Shown]]:
    """The dates in the page's header and its headline, each with its block."""
    headline = [] if sources.page.headline is None or sources.is_listing else [sources.page.headline]
    return _dates_in(sources, [*sources.header, *headline], spoken)


def _far(sources: Sources, spoken: str | None) -> Iterator[tuple[int, Shown]]:
    near, lengths = {*sources.header, sources.page.headline}, sources.page.lengths
    lines = (at for at in (lengths < _LONGEST_FAR_LINE).nonzero()[0].tolist()[:_MOST_FAR_LINES] if at not in near)
    return islice((found for found in _dates_in(sources, lines, spoken) if found[1].role is not Role.OTHER), _MOST_FAR)


def _dates_in(sources: Sources, lines: Iterable[int], spoken: str | None) -> Iterator[tuple[int, Shown]]:
    page = sources.page
    for at in lines:
        if _HAS_NUMBER.search(page.blocks[at].text[:_LONGEST_FAR_LINE]) or structure_of(page).has_cue(WHEN, at, at + 1):
            yield from ((at, shown) for shown in dates_of(page, at, spoken))


def _of_line(sources: Sources, at: int) -> set[str]:
    block, has_cue, top = sources.page.blocks[at], structure_of(sources.page).has_cue, sources.page.headline or at
    # A byline that says "3 hours ago" is the date line, so that a date further off is another's.
    follows_date_line = has_cue(WHEN, top, min(at, top + _BYLINE_BLOCKS))
    owner = next(
        (owner for text, owner in zip(block.pieces, block.owners, strict=True) if _HAS_NUMBER.search(text)), None
    )
    words = {f"before:{word_before(_FROM_NUMBER.sub('', block.text[:_LONGEST_FAR_LINE]))}"}
    markup = markup_of(block.element if owner is None else owner, None, sources.around_article)
    return (
        words
        | markup
        | sources.standing_of(at)
        | facts(
            of_others=sources.is_of_others(at),
            in_sentence=sources.is_sentence(at) or (sources.is_text(at) and block.text.endswith((".", ":"))),
            time_element="time" in block.label,
            beside_a_title=block.linked > _LONGEST_NAME,
            follows_date_line=follows_date_line,
            with_a_name=has_cue(WHO, at, at + 1) or BY.match(block.text),
            set_as_text=sources.body[at] and block.tag in ("p", "li") and not block.inlines,
        )
    )
