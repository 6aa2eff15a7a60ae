"""What each element means to a reader: a block, inline text, a picture, or nothing because it is hidden."""

from __future__ import annotations

import re
from itertools import islice
from typing import Final

from .class_names import spelt_out, whole_words
from .maths import TEX_ATTRIBUTES, is_displayed, source_of
from .subtrees import Element, is_only_child, opening_text

HIDING_CLASSES = frozenset(("hidden", "d-none", "is-hidden", "u-hidden"))
_SHOWING_CLASS = re.compile(r":|\bd-(?:sm|md|lg|xx?l)-|visible|show")  # On some sizes of screen.
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_OPENS_ON_CLICK = re.compile(
    r"accordion|collaps|answer|faq|spoiler|tab-?(?:pane|content)|expand|toggle-?content|(?:read|show)[-_]?more|"
    r" comments(?: |$)",
    re.IGNORECASE,
)
_STREAMED = re.compile(r"S:[\da-f]+")  # The ids of what React sends later, and moves into place.
_OVERLAY = whole_words(
    "modal|dialog|popup|(?:mega)?menu|nav(?:bar|igation)?|dropdown|search|share|cookie|log-?in|tooltip"
)
_CONTROL_TEXT = re.compile(
    r"\b(?:more|show|expand|continue|mehr|weiterlesen|suite|plus|más|mais)\b|展开|全文|続き", re.IGNORECASE
)
_REFERENCES = "onclick", "data-target", "aria-controls"
_CONTROL_REACH = 6  # How many elements of a neighbour are searched for the control.
_LONGEST_VALUE = 200

# Kinds are plain numbers, ordered so that the walk needs few comparisons.
INLINE: Final = 0
LINK: Final = 1
BLOCK: Final = 2
WIDGET: Final = 3  # Shows no text, but says something of the text beside it.
PICTURE: Final = 4
NOTATION: Final = 5  # Superscripts, subscripts and emoji.
FORMULA: Final = 6
IGNORED: Final = 7
HIDDEN: Final = 8
BREAK: Final = 9
RULE: Final = 10
CODE: Final = 11
DISPLAYED_FORMULA: Final = 12
_DEPENDS: Final = 13

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
BLOCK_TAGS = HEADINGS | frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form header hgroup html legend li main menu nav ol p search section
    summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)


def hides_by_class(classes: str) -> bool:
    """For *classes* that have one of the HIDING_CLASSES."""
    return _SHOWING_CLASS.search(classes) is None


def hides_by_style(style: str) -> bool:
    style = style.lower()
    return ("none" in style or "hidden" in style) and _HIDING_STYLE.search(style) is not None


def is_revealed(hidden: Element, label: str) -> bool:
    """Accordions, tabs, streamed content and whole pages start hidden, for a click or a script to show."""
    name = hidden.get("id", "")
    if hidden.tag in ("html", "body") or _OPENS_ON_CLICK.search(label) or _STREAMED.fullmatch(name):
        return True
    if hidden.get("role") == "region":
        return True
    if _OVERLAY.search(spelt_out(label)):  # A control opens these too, but over the page and not as a part of it.
        return False
    before = hidden.getprevious()
    if before is not None and before.tag == "dt":
        return True
    neighbours = [each for each in (before, hidden.getnext()) if each is not None]
    return any(_controls(each, name) for neighbour in neighbours for each in islice(neighbour.iter(), _CONTROL_REACH))


def _controls(element: Element, name: str) -> bool:
    if element.get("aria-expanded") == "false" and element.get("aria-controls", name) == name:
        return True
    if element.tag not in ("a", "button") and element.get("onclick") is None:
        return False
    if name and any(name in element.get(each, "")[:_LONGEST_VALUE] for each in _REFERENCES):
        return True
    target = element.get("href", "#")
    if name and target == f"#{name}":
        return True
    text = (element.text or "").strip()[:_LONGEST_VALUE]
    return target.startswith(("#", "javascript:")) and (text.endswith("?") or _CONTROL_TEXT.search(text) is not None)


def _each(names: str, kind: int) -> dict[str, int]:
    return dict.fromkeys(names.split(), kind)


_BY_TAG = {
    **dict.fromkeys(BLOCK_TAGS, BLOCK),
    **_each("area base datalist head link meta noembed noframes param rp rt style title", IGNORED),
    **_each("audio canvas iframe input meter progress select svg textarea video", WIDGET),
    **_each("img amp-img", PICTURE),
    **_each("listing plaintext pre xmp", CODE),
    **_each("sub sup", NOTATION),
    **_each("math mjx-container", FORMULA),
    **_each("button code dialog nav noscript script", _DEPENDS),
    "template": BLOCK,  # Only a shadow root's is left in the tree.
    "br": BREAK,
    "hr": RULE,
}
# Conventions of widespread style sheets, highlighters and documentation tools.
_GUTTERS = _each(
    """linenos lineno linenodiv line-numbers-rows line-number linenumber lnt rouge-gutter blob-num
    gutter cm-gutters ace_gutter hljs-ln-numbers crayon-nums react-syntax-highlighter-line-number""",
    IGNORED,
)
_CONTROLS = _each(
    """material-icons material-icons-outlined material-icons-round material-symbols-outlined
    material-symbols-rounded material-symbols-sharp google-symbols
    mw-editsection editsection headerlink viewcode-link hash-link mw-cite-backlink footnote-backref reversefootnote
    copy-button copybtn copy-btn copy-code clipboard-button code-copy""",
    IGNORED,
)
_BY_CLASS = {
    **_GUTTERS,
    **_CONTROLS,
    **_each(
        """sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only screenreader-only
        u-visually-hidden a11y-hidden show-for-sr element-invisible offscreen a-offscreen assistive-text
        katex-html MathJax_Preview CodeMirror-measure""",
        IGNORED,
    ),
    **_each("katex katex-display mwe-math-element MathJax MathJax_SVG MathJax_CHTML", FORMULA),
    **_each(
        "syntaxhighlighter js-file-line-container cm-content CodeMirror-code ace_text-layer crayon-pre memproto", CODE
    ),
    **_each("d-block", BLOCK),
}
# These names mean other things too, so the element itself must bear them out.
_MAYBE_FORMULA = frozenset(("math", "arithmatex", "latex", "tex", "equation", "formula", "mathjax", "math-container"))
_MAYBE_CODE = frozenset(("fragment", "code", "listing", "highlight", "code-block", "codeblock"))
_MAYBE_TOOLTIP = frozenset(
    """tooltiptext tooltip-text tooltip__text tooltip-content tooltip__content tooltip-body tooltip-inner
    ttc""".split()  # noqa: SIM905
)
DIAGRAM = "mermaid"  # It holds the source, until a script has drawn it.
_MARKED_CLASSES = HIDING_CLASSES | _MAYBE_FORMULA | _MAYBE_CODE | _MAYBE_TOOLTIP | {DIAGRAM, *_BY_CLASS}
_TELLING = frozenset(
    ("class", "href", "id", "style", "hidden", "role", "itemprop", "aria-hidden", "rel", *TEX_ATTRIBUTES)
)
_ANCHOR_GLYPHS = frozenset(("¶", "#", "§", "🔗", "↩", "↩\ufe0e", "↩\ufe0f", "↑", "^", "◆"))
_COPY = re.compile(
    r"\s*(?:copy(?: code| to clipboard)?|copied!?|kopieren|copier|copiar|复制(?:代码)?|コピー)\s*", re.IGNORECASE
)
_EXPAND = re.compile(
    r"\W*(?:(?:click to )?(?:expand|shrink|collapse)|(?:show|read|see) (?:more|less))\W*", re.IGNORECASE
)
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid)")
LINE_NAME = re.compile(r"(?:^|[ _-])line(?: |$)")
_LONGEST_CONTROL = 50
_SAME_START = 4  # Characters, by which an id is seen to be made from a heading.


def describe(element: Element, keeps_hidden: bool = False) -> tuple[int, str]:
    """Return the element's kind, and its label: the tag with the names that the page gave it."""
    label: str = element.tag  # type: ignore[assignment]
    kind = _BY_TAG.get(label, INLINE)
    if kind > BLOCK:
        if kind == _DEPENDS:
            kind = _kind_by_content(element)
        if kind in (IGNORED, WIDGET):
            return kind, label
    hidden = False
    for name in element.keys():  # noqa: SIM118 - Most values are of no use, and reading them takes time.
        if name not in _TELLING:
            continue
        value = element.get(name, "")
        if name == "class":
            label = f"{label} {value}"
            if not _MARKED_CLASSES.isdisjoint(names := value.split()):
                if HIDING_CLASSES.isdisjoint(names):
                    kind = _kind_by_class(element, names, kind)
                else:
                    hidden = hidden or hides_by_class(value)
        elif name == "href":
            if kind == INLINE:
                kind = LINK
                if value[:1] == "#":
                    label += " fragment"
                    kind = IGNORED if _is_permalink(element) else LINK
                elif "edit" in value and (element.text or "").lower() == "[edit]":
                    kind = IGNORED
        elif name == "style":
            hidden = hidden or hides_by_style(value)
            if kind == INLINE and element.tag == "span" and _BLOCK_STYLE.search(value):
                kind = BLOCK
        elif name in TEX_ATTRIBUTES:
            kind = FORMULA if element.tag not in ("td", "tr", "table", "button") and source_of(element) else kind
        elif name == "role" and value == "tooltip":
            kind = IGNORED
        elif name == "role" and value == "button" and _EXPAND.fullmatch(opening_text(element)):
            kind = WIDGET
        elif name == "hidden":
            hidden = hidden or value != "until-found"
        elif name == "aria-hidden":
            if value == "true":
                label += " unspoken"
                if kind == INLINE and "icon" in element.get("class", "") and _is_one_word(element):
                    kind = WIDGET  # An icon font draws a picture for a word.
        elif name != "id" or not _is_named_after_heading(element):
            label = f"{label} {value}"
    if kind > BLOCK:
        kind = _refined(element, kind, label)
    if hidden:
        return (kind if keeps_hidden or is_revealed(element, label) else HIDDEN), f"{label} concealed"
    return kind, label


def _refined(element: Element, kind: int, label: str) -> int:
    if kind == PICTURE and (alt := element.get("alt")):
        if "emoji" in label and not alt.isascii():
            return NOTATION
        return FORMULA if source_of(element) else PICTURE
    if kind == FORMULA and (element.tag in BLOCK_TAGS or is_displayed(element)):
        return DISPLAYED_FORMULA
    return kind


def _is_permalink(link: Element) -> bool:
    """Of a link within the page: whether it is only a sign, or an icon in a heading."""
    text = opening_text(link).strip()
    if text or not len(link):
        return text in _ANCHOR_GLYPHS
    parent = link.getparent()
    return parent is not None and parent.tag in HEADINGS


def _kind_by_content(element: Element) -> int:
    match element.tag:
        case "button":
            return WIDGET if _COPY.fullmatch(opening_text(element)) else INLINE
        case "script":
            return FORMULA if element.get("type", "").startswith("math/tex") else IGNORED
        case "code":  # Highlighted lines that are a code block without being in a <pre>.
            parent = element.getparent()
            alone = parent is not None and parent.tag == "div" and is_only_child(element)
            return CODE if alone and "\n" in opening_text(element).strip() else INLINE
        case "nav":  # A menu has been emptied.
            return BLOCK if len(element) or element.text else WIDGET
        case "noscript":  # A picture's copy stays within its paragraph.
            return BLOCK if opening_text(element).strip() else INLINE
    return IGNORED if element.get("open") is None else BLOCK  # A dialog.


def _is_one_word(element: Element) -> bool:
    """An icon that was left open holds the text that follows it."""
    return not len(element) and " " not in (element.text or "").strip()


def _kind_by_class(element: Element, classes: list[str], kind: int) -> int:
    marked = next((_BY_CLASS[name] for name in classes if name in _BY_CLASS), None)
    if marked is None or (marked == BLOCK and kind != INLINE):
        return _kind_by_likely_class(element, classes, kind) if kind <= BLOCK else kind
    # The same names also switch a feature on for a whole code block, section or page.
    if marked == IGNORED and (kind == CODE or next(element.iter("p", "h2"), element) is not element):
        return kind
    if marked == IGNORED and _says_more(element, classes):
        return kind
    return kind if element.tag in ("html", "body") else marked


def _says_more(element: Element, classes: list[str]) -> bool:
    """Than the line numbers or the button that it is named as."""
    if not _GUTTERS.keys().isdisjoint(classes):
        return any(map(str.isalpha, opening_text(element)))
    if not _CONTROLS.keys().isdisjoint(classes):
        return element.find("pre") is not None or (
            element.tag in BLOCK_TAGS and len(opening_text(element).strip()) > _LONGEST_CONTROL
        )
    return False


def _kind_by_likely_class(element: Element, classes: list[str], kind: int) -> int:
    if not _MAYBE_FORMULA.isdisjoint(classes) and element.tag in ("span", "div", "p") and source_of(element):
        return FORMULA
    if not _MAYBE_CODE.isdisjoint(classes) and element.tag == "div" and (first := element.find("*")) is not None:
        return CODE if LINE_NAME.search(first.get("class", "")) else kind
    if DIAGRAM in classes and element.tag == "div" and all(each.tag == "br" for each in element):
        return CODE
    if not _MAYBE_TOOLTIP.isdisjoint(classes) and (parent := element.getparent()) is not None:
        # Some pages give these names to the term itself, which is the first text in its wrapper.
        is_in_sentence = parent.tag in BLOCK_TAGS and (element.tail or "").strip()
        if ((parent.text or "").strip() or element.getprevious() is not None) and not is_in_sentence:
            return IGNORED
    return kind


def _is_named_after_heading(element: Element) -> bool:
    """Such an id, as in a manual's section on "Comments", tells of the topic and not of the layout."""
    if element.tag != "section" and element.get("class") != "section":
        return element.tag in HEADINGS
    heading = next(element.iterchildren(*HEADINGS), None)
    if heading is None:
        return False
    return opening_text(heading).strip()[:_SAME_START].lower() == element.get("id", "")[:_SAME_START].lower()


PAGE_NUMBER = "data-page-of-pdf"  # An attribute of the elements that a PDF is turned into.
VERBATIM = "data-verbatim"  # That of a Markdown fence, in which even the spaces that end a line may count.
