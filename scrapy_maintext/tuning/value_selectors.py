"""From a title, authors, a date or tags to the selectors that give them on a page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import copy
from itertools import islice, pairwise
from typing import Any, NamedTuple

from ..article import Article
from ..labels.labelled import is_same_value, words_of
from ..metadata.post_headers import stated_in_post
from ..metadata.sources import Sources
from ..metadata.stated import value_in
from ..metadata.values import value_from
from ..options import DATE_ORDERS
from ..page.characters import one_line
from ..page.subtrees import Element, is_small, opening_text
from .paths import Path, literal, paths_to

_SEPARATOR = re.compile(r" [-–—|·•»›>/~]+ |: | ?[|｜] ?")
_TWO_DIGITS = re.compile(r"\d\d")
_IN_LINKED_DATA = {"title": ["headline"], "authors": ["author", "name"], "published": ["datePublished"]}
_MOST_ELEMENTS, _OUTER_REACH, _LONGEST_TEXT, _LONGEST_AFFIX = 12, 2, 400, 80
_MOST_TRIED_ON_POSTS = 40
# What makes a selector less likely to hold on other pages. A lasting class name costs 1.
_OWN_TEXT, _FIRST_ONLY, _CUT, _CUT_AT_SEPARATOR, _IN_SCRIPT = 1.5, 2, 2.5, 3.5, 7


class _Trial(NamedTuple):
    cost: float
    selector: str


def selectors_for(sources: Sources, field: str, value: Any) -> Iterator[str]:
    """The likeliest to hold on the site's other pages come first. The page must have been kept whole."""
    if sources.page.is_document or not value:
        return
    trials = sorted(_trials(sources, field, value))
    selectors = dict.fromkeys(trial.selector for trial in trials)
    right = (each for each in selectors if is_same_value(field, value_from(sources, field, [each]), value))
    if field in ("authors", "published") and sources.is_thread:
        yield from sorted(islice(right, _MOST_TRIED_ON_POSTS), key=lambda each: -_fit_to_posts(sources, field, each))
    else:
        yield from right


def _fit_to_posts(sources: Sources, field: str, selector: str) -> int:
    """Each post should get a value. Their dates rise, unlike those on which their writers joined."""
    values = [value for post in sources.posts if (value := stated_in_post(sources, post, field, [selector]))]
    falls = sum(later < earlier for earlier, later in pairwise(values)) if field == "published" else 0
    return len(values) - falls


def options_for_value(article: Article, field: str, value: Any) -> Iterator[dict[str, str]]:
    """Each is a change of options that gives the value. A date in numbers may need its order too."""
    orders = [order for order in DATE_ORDERS if order != article.options.date_order] if field == "published" else []
    for changes in {}, *({"date_order": order} for order in orders):
        sources = sources_in_order(article, changes.get("date_order"))
        yield from ({f"{field}_from": selector} | changes for selector in selectors_for(sources, field, value))


def sources_in_order(article: Article, date_order: str | None) -> Sources:
    """As they would be under another order of dates."""
    if date_order is None:
        return article.sources

    def reordered() -> Sources:
        page = copy(article.page)  # It shares all that has been worked out.
        page.date_order = date_order
        return Sources(page, article.chosen, article.options)

    return article.sources.once((sources_in_order, date_order), reordered)


def _trials(sources: Sources, field: str, value: Any) -> Iterator[_Trial]:
    first = value[0] if isinstance(value, list) else value
    for element in islice(_elements_with(sources, field, first), _MOST_ELEMENTS):
        text = sources.page.matcher.match_of(element).text
        for path in paths_to(element):
            if literal(first.split()[0]) in path.xpath:  # It would find this value, and no other.
                continue
            yield _Trial(path.cost, path.css or path.xpath)
            if path.css and len(element):
                yield _Trial(path.cost + _OWN_TEXT, f"{path.css}::text")
            if field == "authors":
                yield _Trial(path.cost + _FIRST_ONLY, f"({path.xpath})[1]")
            if field in ("title", "authors"):
                yield from _cut_out(path, element, text, first)
    if field in _IN_LINKED_DATA:
        yield _Trial(_IN_SCRIPT, _in_linked_data(_IN_LINKED_DATA[field]))


def _elements_with(sources: Sources, field: str, value: str) -> Iterator[Element]:
    """Those that hold the value and little else."""
    matcher, words = sources.page.matcher, words_of(value)
    seen: set[Element] = set()
    for element in matcher.root.iter():
        own = " ".join([element.text or "", *(child.tail or "" for child in element), *_stamps_of(element)])
        is_likely = _TWO_DIGITS.search(own) if field == "published" else words and words[0] in own.casefold()
        if not is_likely or element.tag in ("script", "style") or len(own.strip()) > _LONGEST_TEXT:
            continue
        for outer in element, *islice(element.iterancestors(), _OUTER_REACH):
            if outer in seen or not is_small(outer) or len(one_line(opening_text(outer))) > _LONGEST_TEXT:
                break
            seen.add(outer)
            match = matcher.match_of(outer)
            if field == "published" and is_same_value(field, value_in(sources, field, [match]), value):
                yield outer
            if field != "published" and "".join(words) in "".join(words_of(match.text)):
                yield outer


def _stamps_of(element: Element) -> list[str]:
    return [element.get(name, "") for name in ("content", "datetime")]


def _cut_out(path: Path, element: Element, text: str, value: str) -> Iterator[_Trial]:
    """As from "Topic: Old planks - Coast Forum". What is cut off may be the same on each page, or only its marks."""
    found = re.search(rf"(?<![^\W\d]){re.escape(value)}(?![^\W\d])", text, re.ASCII)  # Not a part of a word.
    before, after = (text[: found.start()], text[found.end() :]) if found else ("", "")
    if not (before or after) or max(len(before), len(after)) > _LONGEST_AFFIX:
        return
    whole = f"{path.xpath}/@content" if element.tag == "meta" else f"normalize-space({path.xpath})"
    starts = [(_cost_of(before), [before] if before else [])]
    if (marks := _SEPARATOR.findall(before)) and before.endswith(marks[-1]):
        starts.append((_CUT_AT_SEPARATOR - _CUT, marks))
    ends = [(_cost_of(after), after)]
    if mark := _SEPARATOR.match(after) or re.match(r"\W*\w+ ", after):
        ends.append((_CUT_AT_SEPARATOR - _CUT, mark[0]))
    for start_cost, cuts in starts:
        rest = whole
        for cut in cuts:
            rest = f"substring-after({rest}, {literal(cut)})"
        for end_cost, end in ends:
            yield _Trial(
                path.cost + _CUT + start_cost + end_cost, f"substring-before({rest}, {literal(end)})" if end else rest
            )


def _cost_of(affix: str) -> float:
    """One with a number, such as a date, differs from page to page."""
    return _IN_SCRIPT if _TWO_DIGITS.search(affix) else 0


def _in_linked_data(keys: list[str]) -> str:
    """The first string after those keys of JSON-LD."""
    rest = f"""//script[contains(@type, 'ld+json')][contains(., '"{keys[0]}"')]"""
    for cut in *(f'"{key}"' for key in keys), '"':
        rest = f"substring-after({rest}, {literal(cut)})"
    return f"""substring-before({rest}, '"')"""
