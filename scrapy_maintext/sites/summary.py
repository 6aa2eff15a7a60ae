"""What a crawl comes to, in a few lines for whoever ran it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..documents import suffix_of
from ..documents.pdf import PDF_ADVICE, can_read_pdf
from ..history.addresses import site_in
from ..page.urls import readable_name
from ..report import SiteReport
from .export.base import Export
from .export.to_feed import ChangesExport, StreamExport
from .export.to_folder import FolderExport
from .ledger.breakage import LOSING
from .ledger.rows import FOUND, Fate, Outcome, Ruling

# Each follows a number.
_COUNTED_AS = {
    "kind": "of other kinds",
    "empty": "with no text",
    "shell": "built by scripts",
    "pdf": "with a PDF document",
    "duplicate": "copying another",
    "later_page": "joined to their first page",
    "redirect": "redirected",
    "withdrawn": "gone in an earlier run",
    "view": "showing a view of another page",
    "language": "in other languages",
    "min_length": "too short",
    "min_confidence": "too doubtful",
    "since": "too old",
    "allow": "not allowed",
    "deny": "denied",
    "robots": "forbidden by robots.txt",
    "robots.txt": "since robots.txt could not be fetched",
    "file": "with a file that is no page",
    "action": "with an action such as logging out",
    "given_up": "given up on",
    "private_address": "at a private address",
    "limit": "past the limit",
    "unreached": "not reached",
    "unwritten": "not written",
    "browser": "in the browser",
}
# Why an article needs a look.
_TROUBLES = {
    "kind": "it now shows no article",
    "empty": "it now shows no text",
    "shell": "it is now built by scripts",
    "file": "it is now no page",
    "pdf": "it is a PDF document",
    "list": "it is now no page",
    "shrunk": "it now shows a far shorter text",
    "paywalled": "it now stops at a paywall",
    "notice": "it now shows much the same text as other articles",
    "replaced": "most of its text is another now",
    "partial": "a part of it could not be fetched",
    "duplicate": "it now shows another article",
    "later_page": "it is now a later page of another article",
    "redirect": "it redirects to something else",
    "broken": "its site is broken",
    "unconfirmed": "it seems to be gone or moved, but some pages did not answer",
    "edited": "its file is not as a crawl left it",
}
_ALWAYS_COUNTED = *FOUND, Fate.GONE
_READ = Outcome.ARTICLE, Outcome.UNWANTED, Outcome.NO_ARTICLE
_WALLS = "HTTP 401", "HTTP 403", "HTTP 429"
_WALL = "kind: other"
_MOST_NAMED, _LEAST_WALLS = 5, 3


class Summary:
    def __init__(self, rulings: Sequence[Ruling], stats: Mapping[str, Any], sites: Sequence[SiteReport]) -> None:
        self._sites = sites
        self._stats, self._verdicts = stats, rulings
        self._fates: dict[str, Counter[Fate]] = defaultdict(Counter)  # By site.
        self._reasons: dict[Fate, Counter[str]] = defaultdict(Counter)
        for row, fate, reason, _ in rulings:
            if reason != "list":
                self._fates[site_in(row.url)][fate] += 1
                self._reasons[fate][_cause_in(reason or "")] += 1

    def facts(self, output: str, export: Export) -> list[str]:
        where = "added to" if isinstance(export, ChangesExport) else "in" if export.count else "written to"
        where, output = ("written to", "standard output") if isinstance(export, StreamExport) else (where, output)
        requests = _counted(self._stats.get("downloader/request_count", 0), "request")
        lines = [f"{_counted(export.count, 'article')} {where} {output}, from {requests}."]
        if export.is_replaced and not export.count and Path(output).exists():
            lines.append("The earlier file is left as it was.")
        if export.left_out:
            lines.append(f"It no longer has {_counted(export.left_out, 'article')} from other start addresses.")
        for site, fates in self._fates.items():
            counts = (f"{fates[fate]:,} {fate}" for fate in Fate if fates[fate] or fate in _ALWAYS_COUNTED)
            lines.append(f"{readable_name(site)}: {', '.join(counts)}.")
        if self._stats.get("maintext/history/resumed"):
            done_before = self._stats.get("maintext/history/done_before", 0)
            lines.append(f"It resumed an earlier run. Addresses done before that was cut short: {done_before:,}.")
        if self._stats.get("maintext/widened"):
            lines.append("A start address's folder has only listings, so its whole site was crawled.")
        saved, unsaved = (self._stats.get(f"maintext/pictures/{each}", 0) for each in ("saved", "failed"))
        if saved or unsaved:
            failed = f" {unsaved:,} could not be saved, and keep their addresses." if unsaved else ""
            lines.append(f"Saved {_counted(saved, 'picture')}.{failed}")
        if export.removed is not None:
            lines.append(f"Deleted {_counted(export.removed, 'file')}.")
        elif isinstance(export, FolderExport) and self._reasons[Fate.GONE].total():
            lines.append("The files of articles that are gone stay until you pass --prune.")
        if export.backup:
            lines += export.backup.lines()
        for fate in Fate.FAILED, Fate.DROPPED, Fate.SKIPPED:
            if causes := self._causes(fate):
                lines.append(f"{fate.capitalize()}: {causes}.")
        if rendered := self._stats.get("maintext/rendered"):
            lines.append(f"Rendered {_counted(rendered, 'page')} in a browser.")
        return lines + [site.figures_line() for site in self._sites]

    def warnings(self) -> list[str]:
        lines = list(self._advice())
        lines += [line for site in self._sites for line in site.finding_lines()]
        if troubles := list(self._troubles()):
            lines += ["Needs a look:", *(f"- {each}" for each in troubles[:_MOST_NAMED])]
        if len(troubles) > _MOST_NAMED:
            lines.append(f"- and {len(troubles) - _MOST_NAMED:,} more, which --report FILE lists.")
        if any(ruling.fate == Fate.HELD and ruling.reason != "unconfirmed" for ruling in self._verdicts):
            lines.append("A held article stays as it was. --accept ADDRESS takes what its page shows now.")
        if any(ruling.reason == "edited" for ruling in self._verdicts):
            lines.append("An edited file is overwritten only if you accept its exact address, and not its folder.")
        return lines

    def why_broken(self, site: str, cause: str) -> str:
        fates = self._fates[site]
        if cause == LOSING and fates[Fate.FAILED] > fates[Fate.HELD]:  # There is nothing to accept.
            advice = "None was replaced or pruned. Run it again later, or pass --force if they will go on failing"
        elif cause == LOSING:
            advice = "None was replaced or pruned. --accept ADDRESS takes what it shows now, even if that is no article"
        else:
            advice = "Run it again later or, if those pages are not for you, leave them out with --deny"
        return f"{readable_name(site)} is broken: {cause}. {advice}"

    def why_nothing(self) -> str:
        failed, dropped, skipped = (self._reasons[each] for each in (Fate.FAILED, Fate.DROPPED, Fate.SKIPPED))
        empty = self._shells + dropped["empty"] + self._reasons[Fate.HELD]["empty"]
        read = dropped.total() - dropped["empty"] - dropped["shell"] - dropped["redirect"]
        if skipped["robots"] > read or (skipped["robots"] and not failed and not empty):
            return "the site's robots.txt forbids it"
        if failed["robots.txt"] and not read:
            return "the site's robots.txt could not be fetched, and until it can, nothing else is"
        if 2 * sum(failed[each] for each in _WALLS) > read:
            return "the site refuses crawlers, or asks for a log-in"
        if self._stats.get("maintext/start_failed"):
            return "the address could not be fetched or read"
        if empty > read:
            return "the pages are built by scripts" if self._shells else "the pages have no text"
        if self._reasons[Fate.HELD].total() > read:
            return "its articles are held, and stay as they were"
        if self._may_lack_menu:
            return "the start page links to no other page. If scripts build its menu, use --render"
        if read and read + empty <= self._stats.get("maintext/kinds/other", 0):
            return "the site shows only a wall or a form, such as a bot check or a log-in"
        return "the lines above say what became of each page. The crawl stays under the address's folder"

    @property
    def _shells(self) -> int:
        return sum(each["shell"] for each in self._reasons.values())

    @property
    def _may_lack_menu(self) -> bool:
        """Whether the crawl got no further than start pages with scripts and no links."""
        read = sum(each.row.answer.outcome in _READ and each.reason != "list" for each in self._verdicts)
        return bool(0 < read <= self._stats.get("maintext/start_without_links", 0))

    def _advice(self) -> Iterator[str]:
        if self._shells and not self._stats.get("maintext/rendered"):
            yield f"{_counted(self._shells, 'page')} came as a shell for scripts to fill. --render uses a browser."
        elif self._may_lack_menu:
            yield "The start page has scripts, and no links to follow. If scripts build its menu, use --render."
        unasked = (each.row.url for each in self._verdicts if each.reason == "given_up" and not can_read_pdf())
        pdfs = sum(each["pdf"] for each in self._reasons.values()) + sum(suffix_of(each) == "pdf" for each in unasked)
        if pdfs:
            yield f"{_counted(pdfs, 'PDF document')} could not be read. For those, {PDF_ADVICE}."

    def _causes(self, fate: Fate) -> str:
        counts = self._reasons[fate].most_common()
        return ", ".join(f"{count:,} {_COUNTED_AS.get(reason, reason)}" for reason, count in counts)

    def _troubles(self) -> Iterator[str]:
        """What is wrong with an article, and then what may hide some."""
        for row, fate, reason, _ in self._verdicts:
            is_lost = fate == Fate.FAILED and row.kept and reason != "unwritten"
            if fate == Fate.HELD or is_lost or (fate in FOUND and reason):
                cause, _, details = (reason or "").partition(": ")
                words = _TROUBLES.get(cause, reason)
                yield f"{row.url}: {fate}, {words}" + (f" ({details})" if cause == "broken" else "")
        walls = [each.row.url for each in self._verdicts if each.fate == Fate.DROPPED and each.reason == _WALL]
        if len(walls) >= _LEAST_WALLS and 2 * len(walls) > sum(each.fate in FOUND for each in self._verdicts):
            yield f"{len(walls):,} pages show a wall, a form or nothing to read, such as {walls[0]}"
        titles = {each.row.url: each.row.answer.shown.title for each in self._verdicts if each.row.answer.shown}
        for row, fate, reason, of in self._verdicts:
            if not row.kept and (row.answer.outcome == Outcome.FAILED or reason in ("empty", "shell")):
                yield f"{row.url}: {fate}, {reason if fate == Fate.FAILED else 'it shows no text'}"
            elif (
                fate == Fate.DROPPED
                and reason == "duplicate"
                and titles[row.url] != titles.get(of or "", titles[row.url])
            ):
                yield f"{row.url}: {fate}, it has the text of {of} under another title"


def lines_on_other_sites(files: Counter[str], output: str) -> list[str]:
    """As when a site has moved, and the crawl starts at its new address."""
    if not files:
        return []
    sites = ", ".join(f"{readable_name(site)} ({count:,})" for site, count in files.most_common(_MOST_NAMED))
    return [f"{output} also has files of {sites}, which this run did not ask. If those sites have moved, delete them."]


def is_mostly_troubled(rulings: Sequence[Ruling]) -> bool:
    """Whether more pages have failed or shown a wall than have given an article."""
    troubled = sum(
        each.row.answer.outcome == Outcome.FAILED or each.reason in ("empty", "shell", _WALL) for each in rulings
    )
    return troubled > sum(each.fate in FOUND for each in rulings)


def _cause_in(reason: str) -> str:
    """A failure's details follow a colon."""
    return reason.partition(":")[0].partition(",")[0]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
