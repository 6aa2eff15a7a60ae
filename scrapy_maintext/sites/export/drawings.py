"""An SVG as a drawing and nothing more: with no script, no handler and no reference to another file."""

from __future__ import annotations

import re

import turbohtml
from lxml import etree
from turbohtml.clean import OnDisallowed, Policy, sanitize, sanitize_node

_SVG = "{http://www.w3.org/2000/svg}"
_SHAPES = """svg g defs symbol use switch a title desc path rect circle ellipse line polyline polygon image text tspan
    textPath marker pattern clipPath mask linearGradient radialGradient stop filter feBlend feColorMatrix
    feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight feDropShadow
    feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feMerge feMergeNode feMorphology feOffset fePointLight
    feSpecularLighting feSpotLight feTile feTurbulence"""
_LABELS = "foreignObject div span p br b i u em strong code sub sup font ul ol li"  # Diagram tools set them in HTML.
_STYLES = """fill fill-opacity fill-rule stroke stroke-width stroke-opacity stroke-linecap stroke-linejoin
    stroke-miterlimit stroke-dasharray stroke-dashoffset stop-color stop-opacity flood-color flood-opacity paint-order
    marker marker-start marker-mid marker-end clip-path clip-rule mask filter opacity mix-blend-mode isolation
    vector-effect shape-rendering image-rendering transform transform-origin transform-box display visibility overflow
    color background background-color font font-family font-size font-style font-weight font-variant font-stretch src
    unicode-range text-anchor text-align text-decoration dominant-baseline alignment-baseline baseline-shift
    letter-spacing word-spacing line-height white-space word-wrap writing-mode direction vertical-align width height
    max-width margin margin-left margin-top padding padding-left padding-top box-sizing align-items justify-content"""
# Any attribute may hold CSS. An escape could spell the others.
_MAY_LOAD = re.compile(r"""url\((?!\s*['"]?(?:#|data:))|image-set\(|\\""", re.IGNORECASE)


def _is_self_contained(tag: str, name: str, value: str) -> bool:
    if name.endswith("href"):
        return value.startswith("#") or (tag == "image" and value.startswith("data:image/"))
    return name not in ("xml:base", "ping") and not _MAY_LOAD.search(value)


def _policy_for(tags: str) -> Policy:
    return Policy(
        tags=frozenset(tags.split()),
        attributes={"*": frozenset({"*"})},
        attribute_predicate=_is_self_contained,
        css_properties=frozenset(_STYLES.split()),
        url_schemes=frozenset({"data"}),
        allow_relative_urls=False,
        allow_fragment_urls=True,
        on_disallowed_tag=OnDisallowed.REMOVE,
        xml=True,
    )


def inert_drawing(content: bytes) -> bytes | None:
    """None if it is no SVG."""
    try:
        root = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities="internal"))
    except etree.XMLSyntaxError:
        return None
    if root.tag != f"{_SVG}svg":
        return None
    sheets = ["".join(style.itertext()) for style in root.iter(f"{_SVG}style")]
    document = turbohtml.parse_xml(etree.tostring(root, encoding="unicode"))
    drawing = etree.fromstring(sanitize_node(document, _policy_for(f"{_SHAPES} {_LABELS}")).inner_xml)
    for sheet in filter(None, map(_inert_sheet, sheets)):
        etree.SubElement(drawing, f"{_SVG}style").text = sheet
    return etree.tostring(drawing, encoding="utf-8")


def _inert_sheet(sheet: str) -> str | None:
    """The sanitiser keeps a style sheet only as HTML's."""
    markup = sanitize(f"<style>{sheet.replace('</', '')}</style>", _policy_for("style"))
    rules = etree.fromstring(markup).text if markup else None
    return rules if rules and not _MAY_LOAD.search(rules) else None
