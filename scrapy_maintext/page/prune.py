"""Empty the parts of a page that never hold its text, before the parser spends time on them.

Scripts, styles, drawings and menus are most of a page's bytes and a third of its elements.
Whatever this leaves in, because it is not sure, the walk passes over later.
"""

import re


def _until(stops: bytes) -> bytes:
    return rb"[^<]*+(?:<(?!%b)[^<]*+)*+" % stops


# After a quote or a word, "<script" may be text within an attribute or a title.
_AS_TAG = rb"(?:(?<=[>\n\t]<)|(?<=[>\s] <))"
_SCRIPT, _STYLE = _until(rb"/(?i:script)"), _until(rb"/(?i:style)")
_OWN_RULES = rb"/?script|/?textarea|/title|!--(?![^<>]*+(?<=--)>)"  # Within these, a tag is no tag.
_DRAWING = _until(rb"/?svg|p[\s>]|%b" % _OWN_RULES)
_MENU = _until(rb"/?nav|h1|main|article|br|p\b[^<>]*+>[^<]{200}|%b" % _OWN_RULES)


def _pattern(menus: bool) -> re.Pattern[bytes]:
    """The groups are what stays."""
    dropped = [
        rb"/(?i:body|html)\s*>",  # Browsers read on after these; libxml2 drops the rest.
        rb"%bscript(?![^<>]*(?i:ld\+json|math/tex))(?:\s[^<>]*+)?(?<!/)>%b</script>" % (_AS_TAG, _SCRIPT),
        rb"%bstyle(?:\s[^<>]*+)?(?<!/)>%b</style>" % (_AS_TAG, _STYLE),
    ]
    emptied = [
        rb"%bsvg(?:\s[^<>]*+)?(?<!/)>%b</(svg)>" % (_AS_TAG, _DRAWING),
        rb"%bnav(?=[\s>])%b</(nav)>" % (_AS_TAG, _MENU) if menus else rb"((?!))",
    ]
    raw = (b"script", b"style", b"textarea", b"title")
    kept = [rb"(?:%b|%b)[\s>]%b" % (name, name.upper(), _until(rb"/(?i:%b)" % name)) for name in raw]
    kept.append(rb"!--[^>]*+(?:(?<!--)>[^>]*+)*+")
    return re.compile(rb"<(?=[sSn/!]|t[ei]|T)(?:%b|(%b))" % (b"|".join(dropped + emptied), b"|".join(kept)))


_PATTERNS = {menus: _pattern(menus) for menus in (False, True)}


# Outside the article, list items that are one short link, and <link> tags that name no address.
_MENU_ITEMS = re.compile(
    rb"<li(?:nk (?![^<>]*(?i:canonical))[^<>]*+"
    rb"|(?:\s[^<>]*+)?>%(tags)b<a\s[^<>]*+>%(tags)b[^<]{0,48}+%(tags)b</a>%(tags)b</li)>"
    % {b"tags": rb"\s*+(?:</?(?:span|div|img|svg|i|b|strong)\b[^<>]*+>\s*+)*+"}
)
_ARTICLE_START = re.compile(rb"<(?:h1|main|article)[\s>]")


def prune(markup: bytes, menus: bool) -> bytes:
    markup = _PATTERNS[menus].sub(_remains, markup.replace(b"\0", b""))
    if not (menus and (article := _ARTICLE_START.search(markup))):
        return markup
    start = article.start()
    end = markup.rfind(b"</main>", start)
    if end < 0:
        end = markup.rfind(b"<footer", start)
    if end < 0 or markup.find(b"<h1", end) > 0:
        end = len(markup)
    return b"".join((_MENU_ITEMS.sub(b"", markup[:start]), markup[start:end], _MENU_ITEMS.sub(b"", markup[end:])))


def _remains(found: re.Match[bytes]) -> bytes:
    match found.lastindex:
        case 1:
            return b"<svg></svg>"
        case 2:
            return b"<nav></nav>"
        case 3:
            return found[0]
    return b""
