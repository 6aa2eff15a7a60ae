"""From the blocks that a user has corrected to selectors for `include` and `remove`.

A selector must fit every label. Then it is tried on the pages that nobody has labelled, and kept only if its effect
there is like the clicks.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..labels.labelled import judgements
from ..options import TO_READ, Options
from ..page.page import Mask
from ..page.selectors import LINE, of_elements
from .body_selectors import Namer, has_own_name
from .pages import Advice, TunedPage, are_enough, excerpt
from .snippet import as_literal

_MOST_GROWTH = 3  # Times the text that was clicked on any one page.
_LEAST_BESIDE = 100  # Characters. A block with so much body on each side stands amid it.


class Judged:
    """A page's blocks: which are kept, and which its label wants or, with no label, would seem to."""

    def __init__(self, page: TunedPage) -> None:
        self.page, self.blocks, self.lengths = page, page.article.page.blocks, page.article.page.lengths
        self.namer, self.kept = Namer(page.article.page), page.article.chosen
        said = judgements(self.blocks, page.label) if page.label.has_body else [None] * len(self.blocks)
        self.says = {verdict: np.array([each is verdict for each in said], bool) for verdict in (True, False)}

    def apply(self, include: Sequence[str], remove: Sequence[str]) -> None:
        for selector in include:
            self.kept = self.kept | self.namer.blocks_of(selector)
        for selector in remove:
            self.kept = self.kept & ~self.namer.blocks_of(selector)

    def turned_by(self, selector: str, is_wanted: bool) -> Mask:
        """What changes if it is included, or removed."""
        return self.namer.blocks_of(selector) & (~self.kept if is_wanted else self.kept)

    def first_amid(self, blocks: Mask) -> int | None:
        sizes = self.lengths * (self.says[True] & ~blocks)
        before = sizes.cumsum()
        amid = blocks & (before >= _LEAST_BESIDE) & (sizes.sum() - before >= _LEAST_BESIDE)
        return int(amid.argmax()) if amid.any() else None


class Click(NamedTuple):
    on: Judged
    at: int
    is_wanted: bool

    def __str__(self) -> str:
        return f"{excerpt(self.on.blocks[self.at].text)}, which you {'kept' if self.is_wanted else 'left out'}"


class Objection(NamedTuple):
    """What a selector would do on a page that nobody has labelled."""

    selector: str
    url: str
    text: str
    reason: str


class Edits(NamedTuple):
    include: list[str]
    remove: list[str]
    advice: list[Advice]


class Clicks:
    def __init__(self, pages: Sequence[TunedPage]) -> None:
        """Their articles have no `include` or `remove`."""
        self._labelled = [Judged(page) for page in pages if page.label.has_body]
        self._samples = [Judged(page) for page in pages if not page.label.has_body and page.article.kind in TO_READ]
        self._clicked_lines: dict[str, set[str | None]] = defaultdict(set)  # By place.
        self._fitting: dict[tuple[str, bool], bool] = {}  # Many clicks ask for the same selector.
        self._objections: dict[tuple[str, bool], Objection | None] = {}

    def edits(self, options: Options) -> Edits:
        """Earlier selectors stay, unless a label says otherwise."""
        advice: list[Advice] = []
        include, remove = (self._borne_out(options, name, advice) for name in ("include", "remove"))
        # Earlier places and lines hide no click, since it may now suggest a better one.
        for page in *self._labelled, *self._samples:
            page.apply(of_elements(include), of_elements(remove))
        clicks = list(self._clicks())
        for on, at, is_wanted in clicks:
            if not is_wanted:
                self._clicked_lines[on.namer.place_of(at)].add(on.namer.line_of(at))
        self._set_aside_suspects(clicks)
        unanswered: dict[tuple[str, bool], Advice] = {}
        for click in clicks:
            chosen = include if click.is_wanted else remove
            selector, objection = self._selector_for(click, chosen)
            if selector and selector not in chosen:
                chosen.append(selector)
            elif not selector and not _is_answered(click, chosen):
                place = click.on.namer.place_of(click.at)
                if (place, click.is_wanted) not in unanswered:
                    unanswered[place, click.is_wanted] = self._advice_on(click, objection)
        return Edits(include, remove, [*advice, *unanswered.values()])

    def _borne_out(self, options: Options, option: str, advice: list[Advice]) -> list[str]:
        selectors = []
        for selector in getattr(options, option):
            if against := self._contradiction(selector, is_wanted=option == "include"):
                problem = f"{as_literal(selector)} is taken out of `{option}`. It names {against}."
                advice.append(Advice(problem, against.on.page.url))
            else:
                selectors.append(selector)
        return selectors

    def _clicks(self) -> Iterator[Click]:
        for is_wanted in False, True:
            for page in self._labelled:
                for at in (page.says[is_wanted] & (page.kept != is_wanted)).nonzero()[0].tolist():
                    yield Click(page, at, is_wanted)

    def _set_aside_suspects(self, clicks: list[Click]) -> None:
        """A line between the text and more clutter stands at an edge, and not amid the body."""
        selectors = {each for click in clicks if not click.is_wanted for each in self._candidates_for(click)}
        suspects = [selector for selector in selectors if self._fits_labels(selector, is_wanted=False)]
        for page in self._samples:
            page.says[True] = page.kept.copy()
            for selector in suspects:
                page.says[True] &= ~page.namer.blocks_of(selector)

    def _selector_for(self, click: Click, chosen: list[str]) -> tuple[str | None, Objection | None]:
        """The first that holds or, failing that, the objection to the last that fits the labels."""
        objection = None
        for selector in self._candidates_for(click):
            if selector in chosen:
                return selector, None
            if self._fits_labels(selector, click.is_wanted):
                if (selector, click.is_wanted) not in self._objections:
                    self._objections[selector, click.is_wanted] = self._objection_to(selector, click.is_wanted)
                objection = self._objections[selector, click.is_wanted]
                if objection is None:
                    return selector, None
        return None, objection

    def _candidates_for(self, click: Click) -> Iterator[str]:
        namer, at = click.on.namer, click.at
        place, line = namer.place_of(at), namer.line_of(at)
        if click.is_wanted:
            yield place
            return
        yield from namer.boxes_around(at)
        # Where the same lines were clicked each time, a place with no name may be that of other pages' subheadings.
        if has_own_name(place) or not self._are_fixed_lines(place):
            yield place
        if line:
            yield line
        yield from namer.narrower_than_place(at)

    def _are_fixed_lines(self, place: str) -> bool:
        return all(line and self._fits_labels(line, is_wanted=False) for line in self._clicked_lines[place])

    def _fits_labels(self, selector: str, is_wanted: bool) -> bool:
        """Whether several stories say so of its blocks, and none says otherwise."""
        if (selector, is_wanted) not in self._fitting:
            agreeing = [on.page for on in self._labelled if (on.namer.blocks_of(selector) & on.says[is_wanted]).any()]
            if agreeing and selector.startswith(LINE) and are_enough([on.page for on in self._labelled]):
                # Words that two more pages have are no page's own.
                agreeing += [on.page for on in self._samples if on.namer.blocks_of(selector).any()][1:]
            self._fitting[selector, is_wanted] = are_enough(agreeing) and not self._contradiction(selector, is_wanted)
        return self._fitting[selector, is_wanted]

    def _contradiction(self, selector: str, is_wanted: bool) -> Click | None:
        for page in self._labelled:
            if (against := page.namer.blocks_of(selector) & page.says[not is_wanted]).any():
                return Click(page, int(against.argmax()), not is_wanted)
        return None

    def _objection_to(self, selector: str, is_wanted: bool) -> Objection | None:
        named = [(page, page.namer.blocks_of(selector)) for page in self._labelled]
        most = max(int(page.lengths @ page.turned_by(selector, is_wanted)) for page, _ in named)
        may_be_amid = is_wanted or any(page.first_amid(blocks) is not None for page, blocks in named)
        for page in self._samples:
            if not (turned := page.turned_by(selector, is_wanted)).any():
                continue
            at, amid = (
                int((page.lengths * turned).argmax()),
                None if may_be_amid else page.first_amid(turned),
            )
            if not is_wanted and not (page.kept & ~turned).any():
                reason = "That is the whole body"
            elif page.lengths @ turned > _MOST_GROWTH * most:
                reason = "That is far more than you clicked"
            elif amid is not None:
                at, reason = amid, "That stands amid the body, and your clicks were at its edges"
            else:
                continue
            return Objection(selector, page.page.url, page.blocks[at].text, reason)
        return None

    def _advice_on(self, click: Click, objection: Objection | None) -> Advice:
        page, at, is_wanted = click
        said = f"{excerpt(page.blocks[at].text)} was clicked {'on' if is_wanted else 'off'}"
        option, place, line = "include" if is_wanted else "remove", page.namer.place_of(at), page.namer.line_of(at)
        if objection:
            effect = f"would also {option} {excerpt(objection.text)} on another page. {objection.reason}"
            return Advice(f"{said}, but {as_literal(objection.selector)} {effect}. Label that page.", objection.url)
        against = self._contradiction(place, is_wanted)
        selector = place if against is None else None if is_wanted else line
        if selector and not self._contradiction(selector, is_wanted):
            for sample in self._samples:
                if sample.turned_by(selector, is_wanted).any():
                    return Advice(f"{said} in one story only. Label another page that has its like.", sample.page.url)
        if against is None:
            return Advice(f"{said} in one story only, and no unlabelled article has its like.")
        step = f"Only a selector of your own in `{option}` can tell them apart."
        return Advice(f"{said}, but it is set just like {against}. {step}", against.on.page.url)


def _is_answered(click: Click, selectors: list[str]) -> bool:
    return any(click.on.namer.blocks_of(selector)[click.at] for selector in selectors)
