"""The TeX of a formula, wherever the page keeps it.

Presentation MathML is written as TeX. Its symbols stay the characters that they are, which TeX engines take.
"""

from __future__ import annotations

import re
from itertools import islice

from lxml import etree

from .characters import one_line
from .subtrees import Element, opening_text

_FORMS = {
    ("mfrac", 2): r"\frac{{{0}}}{{{1}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
    ("mover", 2): r"\overset{{{1}}}{{{0}}}",
    ("munder", 2): r"\underset{{{1}}}{{{0}}}",
}
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_TAKES_LIMITS = frozenset((*"∑∏∫∮⋃⋂", r"\lim ", r"\max ", r"\min ", r"\sup ", r"\inf "))
_ACCENTS = {
    "mover": {
        **dict.fromkeys("¯‾―_\u0304\u0305", "overline"), **dict.fromkeys("→\u20d7", "vec"),
        **dict.fromkeys("^ˆ\u0302", "hat"), **dict.fromkeys("~˜\u0303", "tilde"), **dict.fromkeys("˙.\u0307", "dot"),
        **dict.fromkeys("¨\u0308", "ddot"), "ˇ": "check", "˘": "breve", "´": "acute", "`": "grave", "⏞": "overbrace",
    },
    "munder": {**dict.fromkeys("_¯‾―\u0332", "underline"), "⏟": "underbrace"},
}  # fmt: skip
_FUNCTIONS = frozenset("sin cos tan cot sinh cosh tanh log ln exp lim max min sup inf det gcd".split())  # noqa: SIM905
_VARIANTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_TOKENS = "mi", "mn", "mo", "mtext", "ms"
_UNSEEN = "annotation", "annotation-xml", "mphantom"
# Characters of TeX's own, and the invisible signs for "times" and "applied to".
_ESCAPES = str.maketrans(
    {**{each: f"\\{each}" for each in "{}%#&$_"}, "\\": r"\backslash ", **dict.fromkeys("\u2061\u2062\u2063\u2064")}
)

TEX_ATTRIBUTES = "data-latex", "data-tex", "data-math", "data-formula"
DELIMITED = re.compile(r"\\\(((?:[^\\]|\\[^()])++)\\\)|\\\[((?:[^\\]|\\[^\[\]])++)\\\]|\$\$([^$]++)\$\$")
# By Pandoc's rule, which leaves "$5 to $10" and "$HOME/$USER" alone.
IN_SINGLE_DOLLARS = re.compile(r"(?<![\\$\w])\$(?!\s)[^$\n]++(?<![\s\\])\$(?![\d$A-Z{(])")
_IN_DOLLARS = re.compile(r"\$([^$]++)\$")
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_ENVIRONMENT = re.compile(r"\\begin\{[a-z]+\*?\}.*", re.DOTALL)
_EQUATION_NUMBER = re.compile(r"\s*\([\w.]+\)\s*[¶#]?\s*")
_TEX_SIGN = re.compile(r"\\(?<![\w:\\]\\)[a-zA-Z]{2,}(?![\w.]*\\\w+\.)|_\{|\^\{|\$(?<![\s\S]\$).+\$$")
_FORMULA_NAME = re.compile(r"(?<![a-z])(?:(?:la)?tex|math|formula\w{0,3}|equation|eqn?)(?![a-z])", re.IGNORECASE)
_DISPLAY_NAME = re.compile(r"(?<![a-z])(?:display|block)(?![a-z])", re.IGNORECASE)
_LONGEST_ALT, _LEAST_PROSE_WORDS = 2_000, 3
_PROSE_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}(?!\S)")
_SOURCE_REACH = 6  # Elements. The one with the source is among a formula's first.


def mathml_to_tex(math: Element) -> str:
    written: dict[Element, str] = {}
    for _, element in etree.iterwalk(math):  # Children come before their parent.
        written[element] = _written(element, [written.pop(child) + (child.tail or "").strip() for child in element])
    return one_line(written[math])


def _written(element: Element, parts: list[str]) -> str:
    tag = str(element.tag)
    if tag in _UNSEEN:
        return ""
    if tag in _TOKENS:
        return _token(element) + "".join(parts)
    if tag in _SCRIPTS and len(parts) == len(_SCRIPTS[tag]) + 1:
        return _scripted(element, *parts)
    if form := _FORMS.get((tag, len(parts))):
        return form.format(*parts)
    match tag:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mtable":
            return r"\begin{matrix} " + r" \\ ".join(parts) + r" \end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
        case "mfenced":
            opening, closing = (element.get(*each).translate(_ESCAPES) for each in (("open", "("), ("close", ")")))
            return opening + element.get("separators", ",")[:1].join(parts) + closing
        case "mspace":
            return " "
    return (element.text or "").strip() + "".join(parts)


def _token(element: Element) -> str:
    text = (element.text or "").strip().translate(_ESCAPES)
    if text in _FUNCTIONS:
        return f"\\{text} "
    if text and element.tag in ("mtext", "ms"):
        return rf"\text{{{(element.text or '').translate(_ESCAPES)}}}"
    variant = _VARIANTS.get(element.get("mathvariant", ""))
    return rf"\{variant}{{{text}}}" if variant else text


def _scripted(element: Element, base: str, *scripts: str) -> str:
    tag = str(element.tag)
    if tag in _ACCENTS and base not in _TAKES_LIMITS:
        accent = _ACCENTS[tag].get((element[1].text or "").strip())
        return rf"\{accent}{{{base}}}" if accent else _FORMS[tag, len(element)].format(base, *scripts)
    if len(element[0]) > 1 and not base.endswith((")", "]")):
        base = f"{{{base}}}"
    return base.rstrip() + "".join(f"{mark}{{{script}}}" for mark, script in zip(_SCRIPTS[tag], scripts, strict=True))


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
        return tex_line(formula.text or "")
    after = formula.getnext()
    if after is not None and after.tag == "script" and after.get("type", "").startswith("math/tex"):
        return ""  # The source follows its rendering.
    math = next(formula.iter("math"), None)
    if math is None:
        picture = next(formula.iter("img"), formula)
        return source_of(formula) or one_line(picture.get("alt") or "".join(formula.itertext()))
    annotations = (each.text for each in math.iter("annotation") if "tex" in each.get("encoding", "").lower())
    source = next(annotations, None) or math.get("alttext")
    return tex_line(source) if source else source_of(formula) or mathml_to_tex(math)


def tex_line(source: str) -> str:
    """On one line, a comment would swallow all that follows it."""
    return one_line(_COMMENT.sub(" ", source))


def is_displayed(formula: Element) -> bool:
    """Whether a formula has a line of its own."""
    if formula.get("display") in ("block", "true") or "mode=display" in formula.get("type", ""):
        return True
    return formula.tag != "img" and _DISPLAY_NAME.search(formula.get("class", "")) is not None


def _undelimited(text: str) -> str:
    if found := DELIMITED.fullmatch(text) or _IN_DOLLARS.fullmatch(text):
        return tex_line(found[found.lastindex or 0])
    return tex_line(text) if _ENVIRONMENT.fullmatch(text) else ""


def _source_of_picture(picture: Element) -> str:
    """Formulas that were turned into pictures have their TeX as the alternative text."""
    alt = picture.get("alt", "").strip()
    if not alt or len(alt) > _LONGEST_ALT:
        return ""
    is_named = _FORMULA_NAME.search(picture.get("class", "")) is not None
    if (is_named and not _is_prose(alt)) or _TEX_SIGN.search(alt):
        return _undelimited(alt) or one_line(alt)
    return ""


def _is_prose(text: str) -> bool:
    return len(_PROSE_WORD.findall(text)) >= _LEAST_PROSE_WORDS and "\\" not in text
