"""The places where a page describes its article, each read at most once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, TypeVar, cast

from lxml import etree

from ..algorithms.learned import assessment_of, kind_of
from ..algorithms.learned.model import Model, load_model
from ..body.comments import of_others
from ..body.posts import posts_in
from ..options import TO_READ, Options
from ..page.characters import letters, one_line
from ..page.elements import HEADINGS
from ..page.language import declared_language, language
from ..page.linked_data import LinkedData, linked_data, plain, types_of
from ..page.page import Mask, Page
from ..page.subtrees import Element, opening_text
from ..page.urls import site_of
from ..structure import structure_of
from ..structure.cues import WHEN, WHO
from ..structure.entries import Entry
from ..structure.layout import header_of, wide_header_of
from .claims import facts

T = TypeVar("T")

_ITEM_PROPERTIES = etree.XPath("/descendant::*/@itemprop")
_OTHER_THINGS = "Comment", "Comments", "Review", "Answer", "Object"
_NEAR_ANCESTORS, _MOST_OF_A_PROPERTY = 12, 30
_LONGEST_BYLINE = 200
_SENTENCE = re.compile(r"(?!By |Written by |Posted )(?=.*(?: [a-z]+){3} ).*[.:]")
_EDGE, _NEAR, _OVER_TEXT = 2, 3, 12  # Blocks.
_OPENING = 120
_LIKELY = 0.8


class Sources:
    def __init__(self, page: Page, body: Mask, options: Options) -> None:
        self.page, self.body, self._model, self._wanted = page, body, options.model, options.kinds
        self._results: dict[Hashable, Any] = {}

    @property
    def model(self) -> Model:
        return load_model(self._model)

    @cached_property
    def kind(self) -> str:
        if self.page.treat_as:
            return self.page.treat_as
        kind = "article" if self.page.is_embedded else kind_of(self.page, self._model, self._wanted)
        return "other" if kind in TO_READ and not self.body.any() else kind

    @property
    def is_listing(self) -> bool:
        """Then what it shows of writers and dates is its teasers'."""
        return self.may_have_entries and self.kind == "listing"

    @property
    def is_thread(self) -> bool:
        """One message alone has its header read as a post's, even where it counts as an article."""
        return self.may_have_entries and (self.kind == "forum" or self._is_one_message)

    @cached_property
    def _is_one_message(self) -> bool:
        return (
            self.kind == "article"
            and not self.page.is_embedded
            and assessment_of(self.page, self._model).is_one_message
        )

    @property
    def looks_like_manual(self) -> bool:
        """By the network's own guess, which is quicker to have than its kind."""
        is_web_page = bool(self.page.blocks) and not self.page.is_document
        return is_web_page and assessment_of(self.page, self._model).chance_of("documentation") > _LIKELY

    @cached_property
    def may_have_entries(self) -> bool:
        """Whether it may be a listing or a thread. That is quicker to tell than its kind."""
        is_web_page = bool(self.page.blocks) and not self.page.is_document
        return is_web_page and assessment_of(self.page, self._model).may_be("listing", "forum")

    @cached_property
    def posts(self) -> list[Entry]:
        if not (self.is_thread or self.kind == "forum") or not self.page.blocks:
            return []
        return posts_in(self.page, self.body, assessment_of(self.page, self._model).openings)

    def is_of_others(self, at: int) -> bool:
        """Whether a block is of a teaser, a comment or a reply. Entries are looked for only if it may be in one."""
        if self.is_thread:
            return len(self.posts) > 1 and at > self.posts[0].blocks[-1]
        return self._may_be_in_entry(at) and bool(self._of_others[at])

    def _may_be_in_entry(self, at: int) -> bool:
        if self.may_have_entries:
            return True
        if self.body[at] or self.is_by_headline(at):
            return False
        peers = assessment_of(self.page, self._model).graph.peers
        alike = (peers == peers[at]).nonzero()[0]
        recurs = alike[-1] - alike[0] >= len(alike)  # With other blocks between.
        regions = structure_of(self.page).regions
        return bool(recurs) or regions.is_for_comments(at) or regions.follows_comments_heading(at)

    @cached_property
    def _of_others(self) -> Mask:
        return of_others(self.page, self.body)

    @cached_property
    def spoken(self) -> str | None:
        """The language in which dates are written."""
        return declared_language(self.page) or language(self.page, self.body)

    @cached_property
    def over_text(self) -> list[int]:
        """The short lines around the headline, down to the first paragraph. No teaser or comment stands there."""
        if (headline := self.page.headline) is None:
            return []
        prose = (at for at in self.body_blocks if at > headline and self.page.lengths[at] > _LONGEST_BYLINE)
        lines = range(max(headline - _NEAR, 0), min(next(prose, len(self.body)), headline + _OVER_TEXT))
        return [at for at in lines if at != headline and self.page.lengths[at] < _LONGEST_BYLINE]

    def is_by_headline(self, at: int) -> bool:
        """Between it and the text."""
        headline = self.page.headline or 0
        return at in self.over_text and headline < at < next((each for each in self.body_blocks if each > headline), 0)

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._results:
            self._results[key] = work()
        return cast(T, self._results[key])

    @cached_property
    def linked(self) -> LinkedData:
        found = linked_data(self.page)
        return linked_data(self.page, is_listing=True) if found.may_be_teaser and self.is_listing else found

    @cached_property
    def _item_properties(self) -> dict[str, list[Element]]:
        found = defaultdict(list)
        for names in _ITEM_PROPERTIES(self.page.root):
            for name in names.split():
                found[name].append(names.getparent())
        return found

    def microdata(self, name: str) -> Iterator[Element]:
        """The elements with this property, but for those of comments, reviews, pictures and teasers."""
        elements = self._item_properties.get(name, [])[:_MOST_OF_A_PROPERTY]
        return (element for element in elements if not self.is_listing and self._is_own(element))

    def _is_own(self, element: Element) -> bool:
        around = list(islice(element.iterancestors(), _NEAR_ANCESTORS))
        for ancestor in takewhile(lambda each: each not in self.around_article, around):
            if ancestor.get("itemtype", "").endswith(_OTHER_THINGS):
                return False
        holder = next((each for each in (element, *around) if each in self.page.boxes.ranges), None)
        if holder is None or holder in self.around_article:
            return True
        start, end = self.page.boxes.ranges[holder]
        return not (structure_of(self.page).regions.is_aside(holder) or all(map(self.is_of_others, range(start, end))))

    def is_amid_body(self, at: int) -> bool:
        inner = self.body_blocks[_EDGE:-_EDGE]
        return bool(inner) and inner[0] <= at <= inner[-1] and bool(self.body[at])

    def is_aside(self, at: int) -> bool:
        return structure_of(self.page).regions.is_aside(self.page.blocks[at].element)

    @cached_property
    def site_name(self) -> str | None:
        websites = (plain(thing.get("name")) for thing in self.linked.things if "WebSite" in types_of(thing))
        return (
            self.page.first_meta("og:site_name")
            or self.linked.text("publisher", "name")
            or next(filter(None, websites), None)
            or self.page.first_meta("application-name")
        )

    @cached_property
    def site_names(self) -> set[str]:
        """What the site calls itself, in letters alone: as it states, by its domain, and on its link home."""
        domain = site_of(self.page.url)
        names = [
            self.site_name or "",
            self.page.masthead or "",
            domain,
            max(domain.split(".")[:-1], key=len, default=""),
        ]
        return {letters(name[:_LONGEST_BYLINE]) for name in names} - {""}

    @cached_property
    def body_blocks(self) -> list[int]:
        blocks: list[int] = self.body.nonzero()[0].tolist()
        return blocks

    @cached_property
    def around_article(self) -> set[Element]:
        at = self.body_blocks[0] if self.body_blocks else self.page.headline
        return set() if at is None else set(self.page.blocks[at].element.iterancestors())

    @cached_property
    def header(self) -> list[int]:
        """The lines where a byline may stand, the likeliest first. Some are of others, or of the text."""
        lines = self._lines(header_of)
        if self.is_thread and self.posts:
            lines = list(dict.fromkeys([*self.posts[0].lines, *lines]))
        return [at for at in lines if not self.page.blocks[at].is_code]

    def is_prose(self, at: int) -> bool:
        return len(self.page.blocks[at].text) > (_LONGEST_BYLINE if self.body[at] else 2 * _LONGEST_BYLINE)

    @cached_property
    def wide_header(self) -> list[int]:
        """Tags may stand well below the body, and take a line each."""
        return [
            at for at in self._short(self._lines(wide_header_of)) if not (self.is_of_others(at) or self.is_text(at))
        ]

    def _lines(self, lines_of: Callable[[Page, list[int]], list[int]]) -> list[int]:
        return [] if self.is_listing else lines_of(self.page, self.body_blocks)

    def is_text(self, at: int) -> bool:
        """Whether a line stands in the middle of the text, and is set like it."""
        place = structure_of(self.page).layout.place
        is_between = 1 < at < len(self.body) - 1 and self.body[at - 2] and self.body[at - 1] and self.body[at + 1]
        return bool(self.is_amid_body(at) or is_between) and place(at - 1) == place(at) == place(at + 1)

    def _short(self, lines: list[int]) -> list[int]:
        blocks = self.page.blocks
        short = (at for at in lines if len(blocks[at].text) < _LONGEST_BYLINE and not blocks[at].is_code)
        return [at for at in short if not self.is_sentence(at)]

    def is_sentence(self, at: int) -> bool:
        return bool(self.body[at] and _SENTENCE.fullmatch(self.page.blocks[at].text[: 2 * _LONGEST_BYLINE]))

    def standing_of(self, at: int) -> set[str]:
        """Where a block stands, as evidence."""
        return self.once(at, lambda: self._standing_of(at))

    def _standing_of(self, at: int) -> set[str]:
        first, last = (self.body_blocks[0], self.body_blocks[-1]) if self.body_blocks else (at, at)
        block, regions, headline = self.page.blocks[at], structure_of(self.page).regions, self.page.headline
        distance = at - (first if headline is None else headline)
        place = facts(
            just_over_headline=-_NEAR <= distance < 0,
            well_over_headline=distance < -_NEAR,
            just_under_headline=0 < distance <= _NEAR,
            over_body=distance > _NEAR and at < first,
            amid_body=first < at < last,
            just_under_body=0 <= at - last <= _NEAR,
            well_under_body=at - last > _NEAR,
        )
        if self.is_thread:
            place = {f"{name} of thread" for name in place} | facts(on_thread=True, in_reply=self.is_of_others(at))
            place |= facts(in_opening_header=self.posts and at in self.posts[0].lines)
        cue_at = structure_of(self.page).cue_at
        beside = cue_at(max(at - 1, 0)) | cue_at(at) | cue_at(min(at + 1, len(self.body) - 1))
        return {f"block:{block.tag}", *place} | facts(
            in_body=self.body[at],
            long_line=len(block.text) > _OPENING,
            aside=self.is_aside(at),
            quoted=regions.is_quoted(at),
            heading=block.tag in HEADINGS,
            is_headline=at == headline,
            among_comments=not self.is_thread and (regions.is_for_comments(at) or regions.follows_comments_heading(at)),
            has_date=cue_at(at) & WHEN,
            beside_date=beside & WHEN,
            line_of_author=cue_at(at) & WHO,
        )


def value_of(element: Element) -> str:
    """The value of a microdata property."""
    return one_line(element.get("content") or element.get("datetime") or opening_text(element, " "))
