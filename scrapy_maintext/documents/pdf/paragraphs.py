"""What LiteParse leaves to do: paragraphs that go on overleaf, broken words, listings, and heads with a chapter."""

import re
from collections import Counter
from itertools import groupby, pairwise
from statistics import mode

from ...page.elements import PAGE_NUMBER
from .lines import Line

_WIDE_STEP, _MARGIN, _LARGER = 1.2, 1.3, 1.12  # Of the usual step between lines, and of a line's size.
_FULL, _LEAST_REPEATS, _MOST_NOTES, _LONGEST_HEADING = 0.8, 3, 10, 100
_SENTENCE_END = re.compile(r"""[.!?:。！？]["'”’)]*$""")
_MARKER = re.compile(r"[•◦▪‣●∙\uf0b7] ?|[-–*] |(\d{1,3})[.)] ")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*-?")
_UNSPACED = re.compile("[\u2e80-\u9fff\uff00-\uffef]{2}")
_LEADER = re.compile(r"(?: ?\.){5,}")


def html_of(lines: list[Line]) -> tuple[str, list[str]]:
    """And the first page's headings, the highest in rank first."""
    step = mode([round(b.top - a.top) for a, b in pairwise(lines) if not b.opens and b.top > a.top] or [12])
    if 2 * sum(line.is_fixed_width for line in lines) > len(lines):  # A typescript.
        lines = [line._replace(is_fixed_width=False) for line in lines]
    large = _LARGER**2 * mode([line.size for line in lines if line.size] or [0])
    lines = [
        line._replace(opens="h2") if _is_missed_heading(last, line, large) else line
        for last, line in pairwise(lines[:1] + lines)
    ]
    heads = _running_heads(lines, step)
    paragraphs = _paragraphs([line for line in lines if line not in heads], step)
    words = {word.lower() for line in lines for word in _WORD.findall(line.text)}
    headings = [each for each in paragraphs if each[0].page == lines[0].page and each[0].opens.startswith("h")]
    body = "".join(_element(each, words) for each in paragraphs).replace("</ul><ul>", "").replace("</ol><ol>", "")
    return body, [" ".join(line.text for line in each) for each in sorted(headings, key=lambda each: each[0].opens)]


def _is_missed_heading(last: Line, line: Line, large: float) -> bool:
    is_title_like = len(line.text) < _LONGEST_HEADING and line.text[:1].isupper() and line.text[-1:].isalnum()
    return (
        (line.opens == "p" or (not line.opens and last.size < large))
        and line.size > large
        and is_title_like
        and not line.is_fixed_width
    )


def _running_heads(lines: list[Line], step: float) -> set[Line]:
    """A page's highest or lowest line, where it stands apart and its words recur or its number counts the pages."""
    marks: dict[Line, set[tuple[int, object]]] = {}
    for number, page in groupby(lines, lambda line: line.page):
        by_height = sorted(page, key=lambda line: line.top)
        for outer, inner in (by_height[:2], by_height[:-3:-1]) if len(by_height) > 1 else ():
            if abs(outer.top - inner.top) > _MARGIN * step and outer.size and not outer.opens.startswith("h"):
                counts = (int(each) - number for each in re.findall(r"^\d{1,5}\b|\b\d{1,5}$", outer.text))
                marks[outer] = {(round(outer.top), each) for each in (outer.text, *counts)}
    repeats = Counter(mark for own in marks.values() for mark in own)
    return {line for line, own in marks.items() if any(repeats[mark] >= _LEAST_REPEATS for mark in own)}


def _paragraphs(lines: list[Line], step: float) -> list[list[Line]]:
    paragraphs: list[list[Line]] = []
    for _, group in groupby(lines, lambda line: line.page):
        page = list(group)
        full = _FULL * max(line.right - line.left for line in page)
        # The page before may end in notes.
        last = next((each for each in paragraphs[:-_MOST_NOTES:-1] if each[0].size * _LARGER > page[0].size), [])
        for line in page:
            if not (last and _goes_on(last, line, step, full)):
                paragraphs.append(last := [])
            last.append(line)
    return paragraphs


def _goes_on(paragraph: list[Line], line: Line, step: float, full: float) -> bool:
    first, last = paragraph[0], paragraph[-1]
    is_elsewhere = line.page != last.page or line.top < last.top
    is_next = (is_elsewhere or line.top - last.top <= _WIDE_STEP * step) and last.size < _LARGER**2 * line.size
    is_cut = last.right - last.left >= full and not _SENTENCE_END.search(last.text)
    if first.opens[:1] == "h" and line.size * _LARGER < first.size:
        return False
    if first.opens[:1] in ("h", "t") or line.opens not in ("", "p") or _LEADER.search(last.text):
        return not line.opens and not _LEADER.search(last.text)
    if first.is_fixed_width and first.opens != "li":
        return line.is_fixed_width and (is_next or not line.opens)
    if line.opens or line.is_fixed_width:
        return is_next and (is_cut or (is_elsewhere and line.text[:1].islower() and not line.is_fixed_width))
    return is_next


def _element(lines: list[Line], words: set[str]) -> str:
    first = lines[0]
    tag, page, html = first.opens or "p", f'{PAGE_NUMBER}="{first.page}"', first.html
    if tag == "p" and first.is_fixed_width:
        left, width = min(line.left for line in lines), max((first.right - first.left) / len(first.text), 1)
        code = "\n".join(" " * round((line.left - left) / width) + line.html for line in lines)
        return f"<pre {page}>{code}</pre>"
    for last, line in pairwise(lines):
        broken, rest = _WORD.findall(last.text)[-1:], _WORD.match(line.text)
        if broken and rest and last.text.endswith(broken[0]) and html.endswith("-"):
            is_own = (broken[0] + rest[0]).lower() in words or not rest[0].islower()
            html = html if is_own else html[:-1]
        elif not _UNSPACED.match(last.text[-1:] + line.text[:1]):
            html += " "
        html += line.html
    html = _LEADER.sub(" …", html)
    if tag == "li" and (marker := _MARKER.match(html)):
        kind, value = ("ol", f' value="{marker[1]}"') if marker[1] else ("ul", "")
        return f"<{kind}><li {page}{value}>{html[marker.end() :]}</li></{kind}>"
    return f"<p {page}>{html}</p>" if tag == "li" else f"<{tag} {page}>{html}</{tag}>"
