"""Write presentation MathML as TeX. Symbols stay the characters that they are, which TeX engines take."""

from __future__ import annotations

from lxml import etree

from .characters import one_line
from .subtrees import Element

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
