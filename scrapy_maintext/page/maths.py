"""The TeX of a formula, wherever the page keeps it."""

from __future__ import annotations

import re
from itertools import islice

from .characters import one_line
from .mathml import mathml_to_tex
from .subtrees import Element, opening_text

TEX_ATTRIBUTES = "data-latex", "data-tex", "data-math", "data-formula"
DELIMITED = re.compile(r"\\\(((?:[^\\]|\\[^()])++)\\\)|\\\[((?:[^\\]|\\[^\[\]])++)\\\]|\$\$([^$]++)\$\$")
_IN_DOLLARS = re.compile(r"\$([^$]++)\$")
_ENVIRONMENT = re.compile(r"\\begin\{[a-z]+\*?\}.*", re.DOTALL)
_EQUATION_NUMBER = re.compile(r"\s*\([\w.]+\)\s*[¶#]?\s*")
_TEX_SIGN = re.compile(r"(?<![\w:\\])\\[a-zA-Z]{2,}(?![\w.]*\\\w+\.)|[_^]\{|^\$.+\$$")
_FORMULA_NAME = re.compile(r"(?<![a-z])(?:(?:la)?tex|math|formula\w{0,3}|equation|eqn?)(?![a-z])", re.IGNORECASE)
_DISPLAY_NAME = re.compile(r"(?<![a-z])(?:display|block)(?![a-z])", re.IGNORECASE)
_LONGEST_ALT, _LEAST_PROSE_WORDS = 2_000, 3
_PROSE_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}(?!\S)")
_SOURCE_REACH = 6  # Elements. The one with the source is among a formula's first.


def source_of(element: Element) -> str:
    """The TeX that *element* has in an attribute or, if it is nothing else, between delimiters."""
    if element.tag == "img":
        return _source_of_picture(element)
    for inner in islice(element.iter(), _SOURCE_REACH if element.tag == "mjx-container" else 1):
        for name in TEX_ATTRIBUTES:
            if (source := inner.get(name, "").strip()) and not source.startswith(("=", "<")):
                return _undelimited(source) or one_line(source)
    text = opening_text(element)
    number = _EQUATION_NUMBER.match(text)
    return _undelimited(text[number.end() if number else 0 :].strip())


def tex_of(formula: Element) -> str:
    """The TeX of an element that is known to be a formula. Failing that, its text."""
    if formula.tag == "script":
        return one_line(formula.text or "")
    after = formula.getnext()
    if after is not None and after.tag == "script" and after.get("type", "").startswith("math/tex"):
        return ""  # The source follows its rendering.
    math = next(formula.iter("math"), None)
    if math is None:
        picture = next(formula.iter("img"), formula)
        return source_of(formula) or one_line(picture.get("alt") or "".join(formula.itertext()))
    annotations = (each.text for each in math.iter("annotation") if "tex" in each.get("encoding", "").lower())
    source = next(annotations, None) or math.get("alttext")
    return one_line(source) if source else source_of(formula) or mathml_to_tex(math)


def is_displayed(formula: Element) -> bool:
    """Whether a formula has a line of its own."""
    if formula.get("display") in ("block", "true") or "mode=display" in formula.get("type", ""):
        return True
    return formula.tag != "img" and _DISPLAY_NAME.search(formula.get("class", "")) is not None


def _undelimited(text: str) -> str:
    if found := DELIMITED.fullmatch(text) or _IN_DOLLARS.fullmatch(text):
        return one_line(found[found.lastindex or 0])
    return one_line(text) if _ENVIRONMENT.fullmatch(text) else ""


def _source_of_picture(picture: Element) -> str:
    """Formulas that were turned into pictures have their TeX as the alternative text."""
    alt = picture.get("alt", "").strip()
    if not alt or len(alt) > _LONGEST_ALT:
        return ""
    is_named = _FORMULA_NAME.search(picture.get("class", "")) is not None
    is_prose = len(_PROSE_WORD.findall(alt)) >= _LEAST_PROSE_WORDS and "\\" not in alt
    if (is_named and not is_prose) or _TEX_SIGN.search(alt):
        return _undelimited(alt) or one_line(alt)
    return ""
