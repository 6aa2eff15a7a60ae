"""What a crawl comes to, in a few lines for whoever ran it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..crawl.addresses import site_in
from ..crawl.rows import Outcome
from ..crawl.settle import FOUND, Fate, Verdict
from ..page.characters import one_line
from ..page.domains import readable_name
from .exports import ChangesExport, Export

# Each follows a number.
_COUNTED_AS = {
    "kind": "of other kinds",
    "empty": "with no text",
    "duplicate": "copies",
    "later_page": "joined to their first page",
    "redirect": "redirects",
    "view": "views of another page",
    "list": "sitemaps or feeds",
    "language": "in other languages",
    "min_length": "too short",
    "min_confidence": "too doubtful",
    "since": "too old",
    "allow": "not allowed",
    "deny": "denied",
    "robots": "forbidden by robots.txt",
    "file": "files",
    "action": "actions such as logging out",
    "given_up": "given up on",
    "private_address": "at a private address",
    "limit": "past the limit",
    "unreached": "not reached",
    "unwritten": "not written",
}
# Why an article needs a look.
_TROUBLES = {
    "kind": "it now shows no article",
    "empty": "it now shows no text",
    "file": "it is now no page",
    "list": "it is now no page",
    "shrunk": "it now shows a far shorter text",
    "notice": "it now shows the same text as other articles",
    "partial": "one of its pages is missing",
    "duplicate": "it now shows another article",
    "later_page": "it is now a later page of another article",
    "redirect": "it redirects to something else",
    "broken": "its site is broken",
    "unconfirmed": "it seems to be gone, but the crawl was not whole",
    "edited": "its file is not as a crawl left it; --force overwrites it",
}
_ALWAYS_COUNTED = *FOUND, Fate.GONE
_WALLS = "HTTP 401", "HTTP 403", "HTTP 429", "HTTP 503"
_TO_TUNE = "doubtful", "selector_missed"
_MOST_NAMED = 5


class Summary:
    def __init__(self, verdicts: Sequence[Verdict], stats: Mapping[str, Any]) -> None:
        self._stats, self._verdicts = stats, verdicts
        self._fates: dict[str, Counter[Fate]] = defaultdict(Counter)  # By site.
        self._reasons: dict[Fate, Counter[str]] = defaultdict(Counter)
        for row, fate, reason, _ in verdicts:
            if reason != "list":
                self._fates[site_in(row.url)][fate] += 1
                self._reasons[fate][_cause_in(reason or "")] += 1

    def text(self, output: str, export: Export) -> str:
        where = "added to" if isinstance(export, ChangesExport) else "in" if export.count else "written to"
        requests = _counted(self._stats.get("downloader/request_count", 0), "request")
        lines = [f"{_counted(export.count, 'article')} {where} {output}, from {requests}."]
        for site, fates in self._fates.items():
            counts = (f"{fates[fate]:,} {fate}" for fate in Fate if fates[fate] or fate in _ALWAYS_COUNTED)
            lines.append(f"{readable_name(site)}: {', '.join(counts)}.")
        if done_before := self._stats.get("maintext/history/done_before"):
            lines.append(f"{done_before:,} were done before the crawl was cut short.")
        if self._stats.get("maintext/widened"):
            lines.append("A start address's folder has only listings, so its whole site was crawled.")
        if export.removed is not None:
            lines.append(f"Deleted {_counted(export.removed, 'file')}.")
        for fate in Fate.FAILED, Fate.DROPPED, Fate.SKIPPED:
            if causes := self._causes(fate):
                lines.append(f"{fate.capitalize()}: {causes}.")
        if sites := self._sites_to_tune():
            lines.append(f"Sites to tune, with their doubtful pages: {sites}. See 'scrapy maintext explain URL'.")
        if troubles := list(self._troubles()):
            lines += ["Needs a look:", *(f"- {each}" for each in troubles[:_MOST_NAMED])]
        if len(troubles) > _MOST_NAMED:
            lines.append(f"- and {len(troubles) - _MOST_NAMED:,} more, which --report FILE lists.")
        return "\n".join(map(one_line, lines))

    def why_broken(self, site: str) -> str:
        return (
            f"{readable_name(site)} is broken: over half of its articles are held, failed or gone. "
            "None was replaced or pruned. --force accepts what it shows now"
        )

    def why_nothing(self) -> str:
        failed, dropped, skipped = (self._reasons[each] for each in (Fate.FAILED, Fate.DROPPED, Fate.SKIPPED))
        empty = dropped["empty"] + self._reasons[Fate.HELD]["empty"]
        read = dropped.total() - dropped["empty"] - dropped["redirect"]
        if skipped["robots"] and not read:
            return "the site's robots.txt forbids it"
        if failed["robots.txt"] and not read:
            return "the site's robots.txt could not be fetched, and until it can, nothing else is"
        if any(failed[each] for each in _WALLS) and not read:
            return "the site refuses crawlers, or asks for a log-in"
        if self._stats.get("maintext/start_failed"):
            return "the address could not be fetched"
        if empty > read:
            return "the pages have no text. They may be built by scripts, which needs a browser, or stand behind a wall"
        if read and read + empty <= self._stats.get("maintext/kinds/other", 0):
            return "the site shows only a wall or a form, such as a bot check or a log-in"
        return "no page was wanted. The crawl stays under the address's folder"

    def _causes(self, fate: Fate) -> str:
        counts = self._reasons[fate].most_common()
        return ", ".join(f"{count:,} {_COUNTED_AS.get(reason, reason)}" for reason, count in counts)

    def _troubles(self) -> Iterator[str]:
        """What is wrong with an article, and then what may hide some."""
        for row, fate, reason, _ in self._verdicts:
            is_lost = fate == Fate.FAILED and row.kept and reason != "unwritten"
            if fate == Fate.HELD or is_lost or (fate in FOUND and reason):
                yield f"{row.url}: {fate}, {_TROUBLES.get(reason or '', reason)}"
        for row, fate, reason, _ in self._verdicts:
            if fate == Fate.FAILED and not row.kept and row.answer.outcome == Outcome.FAILED:
                yield f"{row.url}: {fate}, {reason}"

    def _sites_to_tune(self) -> str:
        sites: Counter[str] = Counter()
        for name, count in self._stats.items():
            site, _, trouble = name.removeprefix("maintext/sites/").partition("/")
            if name.startswith("maintext/sites/") and trouble in _TO_TUNE:
                sites[site] += count
        return ", ".join(f"{readable_name(site)} ({count:,})" for site, count in sites.most_common(_MOST_NAMED))


def _cause_in(reason: str) -> str:
    """A failure's details follow a colon."""
    return reason.partition(":")[0].partition(",")[0]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
