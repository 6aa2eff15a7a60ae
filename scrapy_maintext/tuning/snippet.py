"""Sites' options as Python, to paste into ``settings.py``."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..options.checks import OR_NONE
from ..page.characters import one_line
from ..settings import SiteOptions

_WIDEST = 100  # Characters. A longer entry gets a line for each selector.


def domains_setting(settings: SiteOptions) -> dict[str, dict[str, Any]]:
    """The whole of ``MAINTEXT_DOMAINS``, so that pasting it loses none of the entries there now."""
    entries = settings.entries().items()
    return {key: {name: _as_written(name, value) for name, value in changes.items()} for key, changes in entries}


def _as_written(name: str, value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    return [False if selector == OR_NONE and name.endswith("_from") else selector for selector in value]


def as_python(domains: Mapping[str, Mapping[str, Any]], remarks: Mapping[str, Sequence[str]]) -> str:
    lines = ["MAINTEXT_DOMAINS = {"]
    for domain in dict.fromkeys((*domains, *remarks)):
        named = "" if domain in domains else f"{as_literal(domain)}: "
        lines += [f"    # {named}{one_line(remark)}" for remark in remarks.get(domain, ())]
        if domain in domains:
            lines += _entry(domain, domains[domain])
    return "\n".join([*lines, "}"])


def _entry(domain: str, options: Mapping[str, Any]) -> list[str]:
    pairs = ", ".join(f"{as_literal(name)}: {as_literal(value)}" for name, value in options.items())
    if len(line := f"    {as_literal(domain)}: {{{pairs}}},") <= _WIDEST:
        return [line]
    lines = [f"    {as_literal(domain)}: {{"]
    for name, value in options.items():
        if isinstance(value, list):
            lines += [
                f"        {as_literal(name)}: [",
                *(f"            {as_literal(each)}," for each in value),
                "        ],",
            ]
        else:
            lines.append(f"        {as_literal(name)}: {as_literal(value)},")
    return [*lines, "    },"]


def as_literal(value: object) -> str:
    """In double quotes where JSON and Python spell it alike. Nothing unprintable reaches a terminal."""
    if isinstance(value, list):
        return f"[{', '.join(map(as_literal, value))}]"
    spelling = json.dumps(value, ensure_ascii=False)
    return spelling if spelling.isprintable() and not isinstance(value, bool | None) else repr(value)
