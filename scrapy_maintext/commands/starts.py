"""The addresses that a crawl starts at: those on the command line, and those in files."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import MainTextError
from ..page.urls import check_password_in, public_url

_COMMENT = re.compile(r"(?:^|\s)#.*")
_LIST_SUFFIXES = ".txt", ".csv", ".lst", ".list"  # None of them is a top-level domain.


def starts_in(urls: Sequence[str], files: Sequence[str]) -> list[str]:
    for url in urls:
        if "://" not in url and (os.path.isfile(url) or ("/" not in url and url.lower().endswith(_LIST_SUFFIXES))):
            raise MainTextError(f"{url!r} is a file's name. To crawl the addresses in it, use -i {url}")
    starts = [_checked(url.strip(), "") for url in urls] + [url for name in files for url in _in_file(name)]
    if not starts:
        raise MainTextError(f"{files[0]}: it has no address" if files else "give an address to start at, or -i FILE")
    return list(dict.fromkeys(starts))


def _in_file(name: str) -> Iterator[str]:
    try:
        text = (sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise MainTextError(f"{name}: it is not in UTF-8") from None
    for number, line in enumerate(text.splitlines(), 1):
        if url := _COMMENT.sub("", line).strip():
            yield _checked(url, f"{name}, line {number}: ")


def _checked(url: str, where: str) -> str:
    try:
        check_password_in(url)
    except MainTextError as error:
        raise MainTextError(f"{where}{error}") from None
    scheme, _, rest = url.partition("://") if "://" in url else ("", "", url)
    is_one_word = url.isprintable() and " " not in url
    if scheme.lower() not in ("", "http", "https") or not rest.partition("/")[0].strip(". ") or not is_one_word:
        raise MainTextError(f"{where}{public_url(url)!r} is not the address of a site")
    return url
