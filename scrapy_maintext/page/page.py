"""A parsed page: what every algorithm, renderer and metadata reader starts from."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
import turbohtml
from numpy.typing import NDArray

from .captions import find_captions
from .characters import one_line
from .elements import BLOCK, CODE, DISPLAYED_FORMULA, describe
from .headline import find_headline
from .masthead import find_masthead
from .parse import Tree, with_ancestors
from .subtrees import Element
from .unread import Unread
from .urls import absolute_url
from .walk import walk
from .whole import Matcher, WholeTree

T = TypeVar("T")
Mask: TypeAlias = NDArray[np.bool_]  # One entry a block.

_MATHS_LIBRARY = re.compile("mathjax|katex|renderMathInElement", re.IGNORECASE)
_LONGEST_TITLE, _LONGEST_SUMMARY = 500, 2_000
_LONGEST_BASE = 300  # It is repeated in every link.


class Page:
    """A tree and its blocks. *host* has the page's metadata, where the blocks come from a tree of their own."""

    def __init__(self, tree: Tree, url: str | None, host: Page | None = None, keeps_hidden: bool = False) -> None:
        self.tree = tree
        self.url = url
        self.root: Element = host.root if host else tree.root
        self._unread: Unread = host._unread if host else tree.unread
        self.selected = tree.selected
        self._whole_tree: WholeTree | None = host._whole_tree if host else tree.whole
        self.treat_as, self.date_order = tree.options.treat_as, tree.options.date_order
        walked = walk(tree.root, _overrides(tree), keeps_hidden)
        self.blocks, self.boxes, self.figures, self.formulas, self.hidden = walked
        self.is_document = False  # Markdown, plain text or a PDF, which is nothing but its article.
        self.legibility = 1.0  # How much of a document could be read.
        self.stated: dict[str, Any] = {}  # What an application's state says of the article, by JSON-LD's names.
        self._results: dict[Hashable, Any] = {}

    @property
    def is_embedded(self) -> bool:
        """Whether the blocks are not those of the page's own markup."""
        return self.root is not self.tree.root

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do costly *work* on this page only once, so that trying another threshold is quick."""
        if key not in self._results:
            self._results[key] = work()
        result: T = self._results[key]
        return result

    @cached_property
    def lengths(self) -> NDArray[np.intp]:
        return np.fromiter([len(block.text) for block in self.blocks], np.intp, len(self.blocks))

    @cached_property
    def _declarations(self) -> dict[object, list[Element]]:
        """One search for them all, since each goes through the whole tree."""
        found: dict[object, list[Element]] = {"meta": [], "title": [], "script": [], "base": []}
        for element in self.root.iter("meta", "title", "script", "base"):
            found[element.tag].append(element)
        return found

    @property
    def whole(self) -> turbohtml.Document:
        """The page with its menus, where its tags and its pager stand."""
        return self._unread.with_menus()

    @cached_property
    def matcher(self) -> Matcher:
        """For selectors of values, if it was parsed with some."""
        assert self._whole_tree
        return Matcher(self._whole_tree, self.blocks)

    @property
    def scripts(self) -> list[str]:
        """The source of each script within it, but for JSON-LD."""
        return self._unread.scripts()

    @property
    def has_scripts(self) -> bool:
        return bool(self._unread.script_tags())

    @cached_property
    def renders_maths(self) -> bool:
        """Whether text between single dollars may be TeX."""
        scripts = (f"{each.attrs.get('src')} {each.text}" for each in self._unread.script_tags())
        return self.is_document or any(map(_MATHS_LIBRARY.search, scripts))

    @cached_property
    def meta(self) -> dict[str, list[str]]:
        """The contents of the <meta> tags, by lower-case name or property."""
        found: dict[str, list[str]] = {}
        for tag in self._declarations["meta"]:
            if content := tag.get("content"):
                for name in {tag.get("property", "").lower(), tag.get("name", "").lower()}:
                    found.setdefault(name, []).append(content)
        return found

    def first_meta(self, *names: str) -> str | None:
        return next((text for name in names for each in self.meta.get(name, ()) if (text := one_line(each))), None)

    @cached_property
    def linked_data(self) -> list[str]:
        """The source of each JSON-LD script."""
        return [
            each.text
            for each in self._declarations["script"]
            if each.text and "ld+json" in each.get("type", "").lower()
        ]

    @cached_property
    def base(self) -> str:
        """The URL against which links are resolved."""
        stated = next((href for base in self._declarations["base"] if (href := base.get("href"))), None)
        base = absolute_url(stated, self.url or "") or ""
        return base if 0 < len(base) <= _LONGEST_BASE else self.url or ""

    @cached_property
    def titles(self) -> list[str]:
        """What the page calls itself, for social media and for the browser's tab."""
        tab = next(iter(self._declarations["title"]), None)
        found = self.first_meta("og:title", "twitter:title"), tab is not None and one_line(tab.text or "")
        return [title[:_LONGEST_TITLE] for title in found if title]

    @cached_property
    def summary(self) -> str:
        return (self.first_meta("og:description", "description") or "")[:_LONGEST_SUMMARY]

    @cached_property
    def headline(self) -> int | None:
        site = self.first_meta("og:site_name") or ""
        return find_headline(self.blocks, self.titles, site, self.masthead, self.url or "")

    @cached_property
    def masthead(self) -> str | None:
        return find_masthead(self.blocks, self.titles, self.base)

    @cached_property
    def captions(self) -> set[int]:
        return find_captions(self.blocks, self.boxes, self.figures)

    @cached_property
    def set_apart(self) -> set[int]:
        """The headline and the captions, which their role keeps out of the text."""
        return self.captions if self.headline is None else self.captions | {self.headline}

    @cached_property
    def is_selected(self) -> bool:
        """Whether the user's `select` matches some text."""
        return bool(self.selected and self.within(self.selected).any())

    def within(self, elements: set[Element]) -> Mask:
        """For each block, whether it lies in one of *elements*."""
        inside = np.zeros(len(self.blocks), bool)
        for element, _, start, end in self.boxes:
            if element in elements:
                inside[start:end] = True
        return inside


def _overrides(tree: Tree) -> dict[Element, int]:
    """What a user selects is read as a block, even if it is inline, hidden or within a menu."""
    kinds = dict.fromkeys(with_ancestors(tree.selected), BLOCK)
    for element in tree.selected:
        if element.tag in ("script", "style") or describe(element)[0] in (CODE, DISPLAYED_FORMULA):
            del kinds[element]
    return kinds
