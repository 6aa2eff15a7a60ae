"""What a crawl's stats come to, in a few lines for whoever ran it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..page.characters import one_line
from ..page.domains import readable_name

_SKIPPED = {
    "maintext/dropped/kind": "of other kinds",
    "maintext/dropped/duplicate": "duplicates",
    "maintext/dropped/later_page": "joined to their first page",
    "maintext/dropped/language": "in other languages",
    "maintext/dropped/min_length": "too short",
    "maintext/dropped/min_confidence": "too doubtful",
    "maintext/dropped/since": "too old",
    "maintext/failed": "unreadable",
    "robotstxt/forbidden": "forbidden by robots.txt",
}
_WALLS = "401", "403", "429", "503"
_TROUBLES = "doubtful", "selector_missed"
_MOST_SITES = 5


class Summary:
    def __init__(self, stats: Mapping[str, Any], written: int, has_history: bool) -> None:
        self._stats = Counter({name: value for name, value in stats.items() if isinstance(value, int)})
        self._written, self._has_history = written, has_history
        self._same = self._stats["maintext/dropped/unchanged"] + self._stats["maintext/history/not_modified"]
        self._done_before = self._stats["maintext/history/done_before"]
        self.found = written + self._same + self._done_before

    def text(self, output: str, removed: int | None) -> str:
        lines = [
            f"{_counted(self.found, 'article')} in {one_line(output)}, from {_counted(self._requests, 'request')}."
        ]
        if self._has_history:
            new, changed, gone = (self._stats[f"maintext/history/{name}"] for name in ("new", "changed", "gone"))
            lines.append(f"{new:,} new, {changed:,} changed, {self._same:,} same, {gone:,} gone.")
        if self._done_before:
            lines.append(f"{self._done_before:,} were done before the crawl was cut short.")
        if removed is not None:
            lines.append(f"Deleted {_counted(removed, 'file')}.")
        if skipped := self._skipped():
            lines.append(f"Skipped: {skipped}.")
        if unfetched := self._under("maintext/unfetched/"):
            causes = (f"{count:,} {'HTTP ' * cause.isdigit()}{cause}" for cause, count in unfetched.most_common())
            lines.append(f"Could not fetch: {', '.join(causes)}.")
        if sites := self._sites_to_tune():
            lines.append(f"Sites to tune, with their doubtful pages: {sites}. See 'scrapy maintext explain URL'.")
        return "\n".join(lines)

    def why_nothing(self) -> str:
        empty = self._stats["maintext/empty"]
        read = self._under("maintext/kinds/").total() - empty
        if self._stats["robotstxt/forbidden"] and not read:
            return "the site's robots.txt forbids it"
        if any(self._stats[f"downloader/response_status_count/{each}"] for each in _WALLS) and not read:
            return "the site refuses crawlers, or asks for a log-in"
        if self._stats["maintext/start_failed"]:
            return "the address could not be fetched"
        if empty > read:
            return "the pages have no text. They may be built by scripts, which needs a browser, or stand behind a wall"
        if read and read + empty <= self._stats["maintext/kinds/other"]:
            return "the site shows only a wall or a form, such as a bot check or a log-in"
        if skipped := self._skipped():
            return f"every page was skipped ({skipped}). The crawl stays under the address's folder"
        return "the address leads to no page that is allowed"

    @property
    def _requests(self) -> int:
        return self._stats["downloader/request_count"]

    def _skipped(self) -> str:
        return ", ".join(f"{count:,} {why}" for name, why in _SKIPPED.items() if (count := self._stats[name]))

    def _sites_to_tune(self) -> str:
        sites: Counter[str] = Counter()
        for name, count in self._under("maintext/sites/").items():
            site, _, trouble = name.partition("/")
            sites[site] += count * (trouble in _TROUBLES)
        worst = (+sites).most_common(_MOST_SITES)
        return ", ".join(f"{one_line(readable_name(site))} ({count:,})" for site, count in worst)

    def _under(self, prefix: str) -> Counter[str]:
        return Counter({name[len(prefix) :]: count for name, count in self._stats.items() if name.startswith(prefix)})


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
