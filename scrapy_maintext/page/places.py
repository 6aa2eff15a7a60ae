"""Where a block stands in its site's template, in names that are likely to last. Users' settings hold these."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from ..errors import OptionError
from .subtrees import Element

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,40}")
# Hashes from build tools, and the ids, tags and categories of one post.
_GENERATED = re.compile(
    r"\d{3}|\d[A-Za-z]+\d|^(?:css|sc|jsx|svelte|astro|emotion|tag|category|author)-(?!(?:box|bio|info|name|list)$)|"
    r"[-_](?=[a-z]*[A-Z][a-z]?[A-Z\d]|[A-Za-z]+\d[A-Za-z]|\d[A-Za-z]{3})|^(?:[a-z]{0,2}[A-Z]){2,}[a-z]{0,3}$"
)
_ODD_IN_TAG = re.compile(r"[^\w:-]")
_STEP = re.compile(r"[^\s.#\[*,]+(?:\.[\w-]+)*")
_MOST_STEPS, _LONGEST_NAMES = 12, 500


def place_of(element: Element) -> str:
    """Its tag and stable class names, after those of its ancestors up to the first that has one: "div.post > p"."""
    steps = [_step_to(element)]
    for ancestor in islice(element.iterancestors(), _MOST_STEPS):
        if ancestor.tag == "html":
            break
        steps.append(_step_to(ancestor))
        if "." in steps[-1]:
            break
    return " > ".join(reversed(steps))


def place_from(written: str) -> str:
    """One that a user wrote, in the same spelling."""
    steps = [each.strip() for each in written.split(">")]
    if not all(map(_STEP.fullmatch, steps)):
        raise OptionError(f"bad place {written!r}: write tags and class names, as in 'div.story > p.closing'")
    return " > ".join(_step(tag, names.replace(".", " ")) for tag, _, names in (each.partition(".") for each in steps))


def _step_to(element: Element) -> str:
    """The names of <body> tell of the page, and not of the template."""
    return _step(str(element.tag), "" if element.tag == "body" else element.get("class", "")[:_LONGEST_NAMES])


@lru_cache(maxsize=4_096)
def _step(tag: str, classes: str) -> str:
    return ".".join([_ODD_IN_TAG.sub("_", tag), *sorted(set(filter(is_stable, classes.split())))])


def is_stable(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name)) and not _GENERATED.search(name)
