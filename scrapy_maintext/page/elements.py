"""What each element means to a reader: a block, inline text, a picture or nothing."""

from __future__ import annotations

import re
from typing import Final, TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

# Kinds are plain numbers, ordered so that the walk needs few comparisons.
INLINE: Final = 0
LINK: Final = 1
BLOCK: Final = 2
WIDGET: Final = 3  # Shows no text, but says something of the text beside it.
PICTURE: Final = 4
NOTATION: Final = 5  # Maths, superscripts and subscripts.
IGNORED: Final = 6
BREAK: Final = 7
RULE: Final = 8
CODE: Final = 9
_DEPENDS: Final = 10

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
BLOCK_TAGS = HEADINGS | frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form head header hgroup html legend li main menu nav ol p search section
    summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)


def _each(names: str, kind: int) -> dict[str, int]:
    return dict.fromkeys(names.split(), kind)


_BY_TAG = {
    **dict.fromkeys(BLOCK_TAGS, BLOCK),
    **_each("area base datalist link map meta noembed noframes param rp rt style title", IGNORED),
    **_each("audio canvas iframe input meter progress select textarea", WIDGET),
    **_each("img amp-img", PICTURE),
    **_each("listing plaintext pre xmp", CODE),
    **_each("math mjx-container sub sup", NOTATION),
    **_each("code dialog nav noscript script svg template video", _DEPENDS),
    "br": BREAK,
    "hr": RULE,
}
# Conventions of widespread style sheets, highlighters and documentation tools.
_BY_CLASS = {
    **_each(
        """sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only screenreader-only
        u-visually-hidden a11y-hidden show-for-sr element-invisible offscreen a-offscreen assistive-text
        material-icons material-icons-outlined material-icons-round material-symbols-outlined
        material-symbols-rounded material-symbols-sharp google-symbols
        mw-editsection editsection headerlink viewcode-link hash-link mw-cite-backlink footnote-backref reversefootnote
        linenos lineno linenodiv line-numbers-rows line-number linenumber lnt rouge-gutter blob-num
        gutter hljs-ln-numbers crayon-nums react-syntax-highlighter-line-number
        copy-button copybtn copy-btn copy-code clipboard-button code-copy
        katex-html MathJax_Preview""",
        IGNORED,
    ),
    **_each("katex mwe-math-element MathJax MathJax_SVG MathJax_CHTML", NOTATION),
    **_each("syntaxhighlighter js-file-line-container cm-content crayon-pre", CODE),
}
_HIDING_CLASSES = frozenset(("hidden", "d-none", "is-hidden", "u-hidden"))
_SHOWING_CLASS = re.compile(r":|\bd-(?:sm|md|lg|xx?l)-|visible|show")  # On some sizes of screen.
_MARKED_CLASSES = _HIDING_CLASSES | frozenset(_BY_CLASS)
_TELLING = frozenset(("href", "id", "style", "hidden", "role", "itemprop", "aria-hidden", "rel"))
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_OPENS_ON_CLICK = re.compile(
    r"accordion|collaps|answer|faq|spoiler|tab-?(?:pane|content)|expand|toggle-?content|read-?more|\bS:[\da-f]+$",
    re.IGNORECASE,
)
_ANCHOR_GLYPHS = frozenset(("¶", "#", "§", "🔗", "↩", "↩\ufe0e", "↩\ufe0f", "↑", "^"))
_PROSE_LENGTH = 100
_ARTICLE_LENGTH = 1_000


def describe(element: Element) -> tuple[int, str]:
    """Return the element's kind, and its label: the tag with the names that the page gave it."""
    label: str = element.tag  # type: ignore[assignment]
    kind = _BY_TAG.get(label, INLINE)
    if kind > BLOCK:
        if kind == _DEPENDS:
            kind = _kind_by_content(element)
        if kind in (IGNORED, WIDGET):
            return kind, label
    hidden = False
    for name, value in element.items():
        if name == "class":
            label = f"{label} {value}"
            if value in _MARKED_CLASSES or (" " in value and not _MARKED_CLASSES.isdisjoint(value.split())):
                if _HIDING_CLASSES.isdisjoint(value.split()):
                    kind = _kind_by_class(element, value, kind)
                else:
                    hidden = hidden or _SHOWING_CLASS.search(value) is None
        elif name not in _TELLING:
            continue
        elif name == "href":
            if kind == INLINE:
                kind = LINK
                if value[:1] == "#":
                    label += " fragment"
                    kind = IGNORED if (element.text or "").strip() in _ANCHOR_GLYPHS else LINK
                elif "edit" in value and (element.text or "").lower() == "[edit]":
                    kind = IGNORED
        elif name == "style":
            hidden = hidden or _HIDING_STYLE.search(value) is not None
        elif name == "hidden":
            hidden = hidden or value != "until-found"
        elif name == "aria-hidden":
            label += " unspoken" * (value == "true")
            if kind == INLINE and value == "true" and "icon" in element.get("class", ""):
                kind = WIDGET  # An icon font draws a picture for a word.
        elif name != "id" or not _is_named_after_heading(element):
            label = f"{label} {value}"
    if kind == PICTURE and "emoji" in label and not element.get("alt", "").isascii():
        kind = NOTATION
    if hidden:
        return (kind if _is_shown_later(element, label) else IGNORED), f"{label} concealed"
    return kind, label


def _kind_by_content(element: Element) -> int:
    match element.tag:
        case "script":
            return NOTATION if element.get("type", "").startswith("math/tex") else IGNORED
        case "code":  # Highlighted lines that are a listing without being in a <pre>.
            parent = element.getparent()
            alone = parent is not None and parent.tag == "div" and len(parent) == 1
            return CODE if alone and "\n" in "".join(element.itertext()).strip() else INLINE
        case "nav":  # Menus are a fifth of all elements. One that was left open holds the article.
            return BLOCK if len(element) and _holds_prose(element) else WIDGET
        case "svg" | "video":
            left_open = len(element) and element[-1].tag in BLOCK_TAGS and _holds_prose(element)
            return BLOCK if left_open else WIDGET
        case "noscript":  # A picture's copy stays within its paragraph.
            return BLOCK if any(map(str.strip, element.itertext())) else INLINE
        case "dialog":
            return IGNORED if element.get("open") is None else BLOCK
    return IGNORED if element.get("shadowrootmode") is None else BLOCK


def _kind_by_class(element: Element, classes: str, kind: int) -> int:
    marked = next(_BY_CLASS[name] for name in classes.split() if name in _BY_CLASS)
    # The same names also switch a feature on for a whole listing, section or page.
    if marked == IGNORED and (kind == CODE or next(element.iter("p", "h2"), element) is not element):
        return kind
    if marked == IGNORED and "gutter" in classes and "".join(element.itertext()).strip("0123456789 \n"):
        return kind  # Layouts have gutters too.
    return kind if element.tag in ("html", "body") else marked


def _is_named_after_heading(element: Element) -> bool:
    """Such an id, as in a manual's section on "Comments", tells of the topic and not of the layout."""
    if element.tag != "section" and element.get("class") != "section":
        return element.tag in HEADINGS
    heading = next(element.iterchildren(*HEADINGS), None)
    return heading is not None and "".join(heading.itertext()).strip()[:4].lower() == element.get("id", "")[:4].lower()


def _holds_prose(element: Element) -> bool:
    longest = max(map(len, map(str.strip, element.itertext())), default=0)
    return longest > _PROSE_LENGTH or next(element.iter("h1", "article", "main"), None) is not None


def _is_shown_later(element: Element, label: str) -> bool:
    """Accordions, tabs, streamed content and whole pages start hidden, for a script to show."""
    if element.tag in ("html", "body") or _OPENS_ON_CLICK.search(label):
        return True
    if element.get("role") == "region" or next(element.iter("h1", "main"), None) is not None:
        return True
    before = element.getprevious()
    if before is not None and (before.tag in ("button", "dt") or before.get("aria-expanded")):
        return True
    return sum(size for size in map(len, map(str.strip, element.itertext())) if size > 30) > _ARTICLE_LENGTH
