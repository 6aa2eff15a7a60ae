"""What looks wrong on each site, so that nobody has to read every item.

A page leaves its `Notes`, a site's `Tally` counts them, and its findings are read off that. A site has one template,
so what is wrong on many of its pages can be mended by one option.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..filters import Unwanted
from ..page.urls import readable_name, site_of
from .findings import Finding, figures_of, findings_in
from .notes import Notes, Selector
from .tally import Tally

MOST_NAMED = 10
_MOST_SITES = 2_000  # Past that, the one that was met longest ago is judged as it stands.


class SiteReport(NamedTuple):
    site: str
    pages: int
    figures: str
    findings: list[Finding]  # The worst first.

    @property
    def trouble(self) -> float:
        """0 if nothing looks wrong, and 1 more for each thing that is wrong on every page."""
        return sum(finding.pages for finding in self.findings) / self.pages

    def figures_line(self) -> str:
        return f"{readable_name(self.site)}: {self.figures}"

    def finding_lines(self) -> list[str]:
        return [f"{readable_name(self.site)}: {finding}" for finding in self.findings]


class Report:
    def __init__(self) -> None:
        self._tallies: OrderedDict[str, Tally] = OrderedDict()
        self._worst_earlier: list[SiteReport] = []
        self._matched: set[Selector] = set()  # On any site. One for all sites need not match on each.

    def note(self, url: str, values: Mapping[str, Any], notes: Notes, unwanted: Unwanted | None = None) -> None:
        """Of a page that is no copy of an earlier one."""
        self._tally_for(url).add(url, values, notes, unwanted)
        self._matched.update(selector for selector, has_matched in notes.edits.items() if has_matched)

    def note_unchanged(self, url: str) -> None:
        """Of an article that was not read, since an earlier crawl has."""
        self._tally_for(url).unread += 1

    def note_idle_entry(self, key: str) -> None:
        """Of an entry whose path has covered no page. That is news only if its site was crawled."""
        if (tally := self._tallies.get(site_of(f"//{key}"))) and tally.items and not tally.unread:
            tally.idle_entries.append(key)

    def of_site(self, site: str) -> SiteReport | None:
        """None if this crawl has read too little of it to tell."""
        tally = self._tallies.get(site)
        if tally is None or tally.pages <= tally.unread:
            return None
        return SiteReport(site, tally.pages, figures_of(tally), findings_in(tally, self._matched))

    def worst(self) -> list[SiteReport]:
        return _worst_of([*self._worst_earlier, *filter(None, map(self.of_site, self._tallies))])

    def unmatched_edits(self) -> dict[str, int]:
        """By site, how many selectors of `include` and `remove` have matched on no page."""
        counts = {site: len(tally.edits - self._matched) for site, tally in self._tallies.items() if self.of_site(site)}
        return {site: count for site, count in counts.items() if count}

    def _tally_for(self, url: str) -> Tally:
        site = site_of(url)
        if site not in self._tallies:
            if len(self._tallies) == _MOST_SITES:
                self._retire(next(iter(self._tallies)))
            self._tallies[site] = Tally()
        self._tallies.move_to_end(site)
        return self._tallies[site]

    def _retire(self, site: str) -> None:
        if report := self.of_site(site):
            self._worst_earlier = _worst_of([*self._worst_earlier, report])
        del self._tallies[site]


def _worst_of(reports: list[SiteReport]) -> list[SiteReport]:
    by_site: dict[str, SiteReport] = {}
    for report in sorted(reports, key=lambda report: (-report.trouble, -report.pages, report.site)):
        by_site.setdefault(report.site, report)
    return list(by_site.values())[:MOST_NAMED]
