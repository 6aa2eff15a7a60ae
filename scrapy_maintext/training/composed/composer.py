"""Writes markup at random, and remembers which of its text is body."""

from __future__ import annotations

import re
from html import escape
from itertools import cycle, pairwise
from random import Random
from typing import TypeVar

from ...labels.labelled import LabelledPage

T = TypeVar("T")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_PARAGRAPH_BYTES = range(101, 1_500)
_LONGEST_WORD = 15  # On average. Text with fewer spaces is in a script that has none.
_UTILITIES = "flex grid mx-auto w-full mt-4 px-2 text-sm gap-4 relative row col-8 clearfix box wrap".split()  # noqa: SIM905


def paragraphs_of(page: LabelledPage) -> list[str]:
    return [line.strip() for line in (page.text or "").splitlines() if len(line.encode()) in _PARAGRAPH_BYTES]


def _is_spaced(text: str) -> bool:
    return text.count(" ") > len(text) / _LONGEST_WORD


class Composer:
    def __init__(self, random: Random, own: list[str], others: list[str]) -> None:
        self.random = random
        self.body: list[str] = []
        self._openings: list[int] = []  # The lines of the body with which a post starts.
        own, others = (
            [each for text in texts for each in _SENTENCE_END.split(text) if each.strip()] for texts in (own, others)
        )
        self._own, self._others, self._all = cycle(own), cycle(others), own + others
        self.is_spaced = _is_spaced(" ".join(own))
        self._naming = self.pick("plain", "plain", "plain", "plain", "generated", "utility", "none")
        self._is_semantic = self.chance(0.75)
        self._names: dict[str, str] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def maybe(self, probability: float, markup: str) -> str:
        """For clutter only: by now any body text in *markup* has been noted."""
        return markup if self.chance(probability) else ""

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def one_of(self, choices: str) -> str:
        return self.pick(*choices.split("|"))

    def times(self, least: int, most: int) -> range:
        return range(self.random.randint(least, most))

    def say(self, text: str) -> str:
        """Note *text* as a line of the body, and return it as markup."""
        self.body.append(text)
        return escape(text)

    def open_post(self) -> None:
        self._openings.append(len(self.body))

    @property
    def posts(self) -> tuple[str, ...]:
        return tuple("\n".join(self.body[start:end]) for start, end in pairwise([*self._openings, len(self.body)]))

    def sentences(self, most: int = 3) -> str:
        return " ".join(next(self._own) for _ in self.times(1, most))

    def mixed(self) -> str:
        """A paragraph that no other repeats, however long the body is."""
        return " ".join(self.random.choices(self._all, k=self.random.randint(2, 4)))

    def other(self, most: int = 2) -> str:
        """Sentences from another page, as markup."""
        return escape(" ".join(next(self._others) for _ in self.times(1, most)))

    def phrase(self, least: int, most: int) -> str:
        sentence = re.sub(r"[^\w ]", "", next(self._others))
        is_spaced = _is_spaced(sentence)
        words = sentence.split() if is_spaced else re.findall("..", sentence)
        chosen = self.random.choices(words or ["item"], k=len(self.times(least, most)))
        return (" " if is_spaced else "").join(chosen).capitalize()

    def number(self) -> int:
        return self.random.randint(1, self.pick(9, 60, 3_000))

    def wrap(self, tag: str, names: str, inner: str) -> str:
        """An element with one of the class *names*, the same one throughout the page."""
        if names not in self._names:
            self._names[names] = {
                "plain": self.one_of(names),
                "generated": f"{self.one_of('css|sc|jsx|c')}-{self.random.getrandbits(24):x}",
                "utility": " ".join(self.random.sample(_UTILITIES, self.pick(1, 2, 3))),
                "none": "",
            }[self._naming]
        if not self._is_semantic and tag in ("article", "main", "section", "aside", "header", "footer", "nav"):
            tag = "div"
        name = self._names[names] if names else ""
        return f'<{tag} class="{name}">{inner}</{tag}>' if name else f"<{tag}>{inner}</{tag}>"

    def nest(self, inner: str, names: str) -> str:
        for _ in self.times(0, 2):
            inner = self.wrap("div", names, inner)
        return inner

    def link(self, text: str) -> str:
        return f'<a href="/{self.number()}">{text}</a>'

    def links(self, least: int, most: int, words: int) -> str:
        items = "".join(f"<li>{self.link(self.phrase(1 + words // 2, words))}</li>" for _ in self.times(least, most))
        return self.wrap(self.pick("ul", "ul", "ol"), "list|links||", items)
