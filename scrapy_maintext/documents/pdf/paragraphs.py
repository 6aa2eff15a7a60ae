"""What LiteParse leaves to do: paragraphs that go on overleaf, broken words, listings, and heads with a chapter."""

import re
from collections import Counter
from itertools import groupby, pairwise
from statistics import median, mode

from ...page.elements import PAGE_NUMBER
from .lines import Line

_WIDE_STEP, _MARGIN, _LARGER = 1.2, 1.3, 1.12  # Of the usual step between lines, and of a line's size.
_FULL, _OFTEN = 0.8, 1 / 3  # Shares of a page's width, and of all pages.
_LEAST_REPEATS, _MOST_NOTES, _LONGEST_HEADING, _LINE_OF_PROSE = 3, 10, 80, 50
_PAGE_NUMBER = re.compile(
    r"^\d{1,5}\b(?!\.)|(?<![\w.])\d{1,5}(?=$| ?/ ?\d+$| \w{1,3} \d+$)"
)  # Also in "7 / 90" and "7 of 90".
_SENTENCE_END = re.compile(r"""[.!?:。！？]["'”’)]*$""")
_MARKER = re.compile(r"[•◦▪‣●∙\uf0b7] ?|[-–*] |(\d{1,3})[.)] ")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*-?")
_BROKEN = re.compile(r"""[(“"'‘]?([^\W\d]+(?:[-'’][^\W\d]+)*)-""")  # A word, and no option or address.
_CUT_NAME = re.compile(r"\w[-_]$")
_UNSPACED = re.compile("[\u2e80-\u9fff\uff00-\uffef]{2}")
_LEADER = re.compile(r"(?: ?\.){5,}")


def html_of(lines: list[Line]) -> tuple[str, list[str]]:
    """And the first page's headings, the highest in rank first."""
    step = mode(
        [round((b.top - a.top) / b.size, 1) for a, b in pairwise(lines) if not b.opens and b.top > a.top] or [1.2]
    )
    typed = [len(line.text) for line in lines if line.is_fixed_width]
    if 2 * len(typed) > len(lines) and median(typed) >= _LINE_OF_PROSE:  # A typescript.
        lines = [line._replace(is_fixed_width=False) for line in lines]
    usual = mode([line.size for line in lines if line.size and not line.is_fixed_width] or [0])
    lines = [line._replace(opens=_tag_of(last, line, usual)) for last, line in pairwise(lines[:1] + lines)]
    heads = _running_heads(lines, step * usual, usual)
    paragraphs = _paragraphs([line for line in lines if line not in heads], step)
    words = {word.lower() for line in lines for word in _WORD.findall(line.text)}
    headings = [each for each in paragraphs if each[0].page == lines[0].page and each[0].opens.startswith("h")]
    body = "".join(_element(each, words) for each in paragraphs).replace("</ul><ul>", "").replace("</ol><ol>", "")
    return body, [" ".join(line.text for line in each) for each in sorted(headings, key=lambda each: each[0].opens)]


def _tag_of(last: Line, line: Line, usual: float) -> str:
    """LiteParse misses some headings, and takes prose for them where smaller code is most of the text."""
    large, is_long = _LARGER**2 * usual, len(line.text) >= _LONGEST_HEADING
    if line.opens.startswith("h") and line.size <= usual and (is_long or line.text.endswith(".")):
        return "p"
    is_title_like = not is_long and line.text[:1].isupper() and line.text[-1:].isalnum() and not line.is_fixed_width
    may_open = line.opens == "p" or (not line.opens and last.size < large)
    return "h2" if may_open and line.size > large and is_title_like else line.opens


def _running_heads(lines: list[Line], step: float, usual: float) -> set[Line]:
    """A page's one or two outer lines, where they stand apart and their words recur or a number counts the pages."""
    marks: dict[Line, set[tuple[int, object]]] = {}
    doubtful: set[Line] = set()  # A heading such as "Examples", or the end of a listing, may happen to recur.
    for number, page in groupby(lines, lambda line: line.page):
        by_height = sorted(page, key=lambda line: line.top)
        for edge in by_height[:3], by_height[:-4:-1]:
            gaps = [abs(outer.top - inner.top) > _MARGIN * step for outer, inner in pairwise(edge)]
            apart = edge[: gaps.index(True) + 1] if any(gaps) else []
            largest = _LARGER**2 * usual if len(apart) == 1 else usual / _LARGER  # Two must be in small print.
            for line in (line for line in apart if 0 < line.size <= largest):
                counts = (int(each) - number for each in _PAGE_NUMBER.findall(line.text))
                marks[line] = {(round(line.top), each) for each in (line.text, *counts)}
                if len(apart) > 1 or line.opens.startswith("h") or line.size > usual:
                    doubtful.add(line)
    repeats = Counter(mark for own in marks.values() for mark in own)
    often = max(_LEAST_REPEATS, _OFTEN * len({line.page for line in lines}))
    least = {line: often if line in doubtful else _LEAST_REPEATS for line in marks}
    return {line for line, own in marks.items() if any(repeats[mark] >= least[line] for mark in own)}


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
    is_next = (
        is_elsewhere or line.top - last.top <= _WIDE_STEP * step * max(last.size, line.size)
    ) and last.size < _LARGER**2 * line.size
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
        html = _before(html, last.text.rpartition(" ")[2], line.text, words) + line.html
    html = _LEADER.sub(" …", html)
    if tag == "li" and (marker := _MARKER.match(html)):
        kind, value = ("ol", f' value="{marker[1]}"') if marker[1] else ("ul", "")
        return f"<{kind}><li {page}{value}>{html[marker.end() :]}</li></{kind}>"
    return f"<p {page}>{html}</p>" if tag == "li" else f"<{tag} {page}>{html}</{tag}>"


def _before(html: str, end: str, following: str, words: set[str]) -> str:
    """*html*, whose last word is *end*, as the *following* line goes on from it. *words* are the document's own."""
    broken, rest = _BROKEN.fullmatch(end), _WORD.match(following)
    if broken and rest and html.endswith("-"):
        is_own = f"{broken[1]}-{rest[0]}".lower() in words
        is_one = (broken[1] + rest[0]).lower() in words or rest[0].islower()
        return html[:-1] if is_one and not is_own else html
    return html if _CUT_NAME.search(end) or _UNSPACED.match(end[-1:] + following[:1]) else f"{html} "
