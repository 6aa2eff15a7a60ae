"""What follows the fetching: settle the ledger, write the output, and sum it up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import MainTextError
from ..history.addresses import address_of, is_at_or_under, key_of, whole_addresses
from .ledger.breakage import LOSING
from .ledger.rows import FOUND, Fate, Ruling
from .saving import AT_LIMIT, SavingSpider
from .spider.site import CANNOT_WRITE, INTERRUPTIONS
from .summary import Summary, is_mostly_troubled, lines_on_other_sites

_WHOLE = "finished", "robotstxt_denied"  # Reasons for which a spider closes.


class Conclusion(NamedTuple):
    rulings: list[Ruling]  # As they have turned out.
    facts: list[str]
    warnings: list[str]
    problems: list[str]
    is_interrupted: bool
    has_failed: bool


def conclude(spider: SavingSpider, output: str) -> Conclusion:
    """*output* is its name, as the user gave it."""
    assert spider.crawler.stats
    stats, export = spider.crawler.stats.get_stats(), spider.export
    ending, has_start_failed = stats.get("finish_reason"), bool(stats.get("maintext/start_failed"))
    rulings, broken, is_in_a_move = settlement = spider.settled(is_whole=ending in _WHOLE)
    has_found = any(ruling.fate in FOUND for ruling in rulings)
    if spider.limit:
        past = {ruling.row.url for ruling in export.past_limit(rulings, spider.limit) if not is_in_a_move(ruling.row)}
        rulings = [Ruling(each.row, Fate.SKIPPED, "limit") if each.row.url in past else each for each in rulings]

    done, problems = {}, []
    try:
        is_patchy = ending not in _WHOLE or has_start_failed or is_mostly_troubled(rulings)
        for ruling in _written(spider, rulings, output, ending, is_patchy=has_found and is_patchy):
            done[ruling.row.url] = ruling
        if ending in _WHOLE:
            spider.ledger.note_troubles(settlement)
            spider.ledger.forget_unmet()
    except BrokenPipeError:  # As in `| head`, where nobody waits for a summary.
        raise
    except OSError as error:
        problems.append(f"cannot write to {output}: {error.strerror}. Nothing is lost; run it again")
    except MainTextError as error:
        problems.append(str(error))
    unwritten = Fate.FAILED if problems else Fate.SKIPPED
    rulings = [done.get(ruling.row.url) or _unless_to_write(ruling, unwritten) for ruling in rulings]

    summary = Summary(rulings, stats, spider.pipeline.observer.report.worst())
    is_interrupted = ending in INTERRUPTIONS and not problems
    if not (has_found or problems or is_interrupted or LOSING in broken.values()):
        problems.append(f"no article was found: {summary.why_nothing()}")
    else:
        problems += [summary.why_broken(site, cause) for site, cause in sorted(broken.items())]
    warnings = summary.warnings()
    if ending in _WHOLE:
        warnings += lines_on_other_sites(export.left_behind(spider.ledger, rulings), output)
    for url in map(address_of, whole_addresses(spider.accept)):
        if not any(is_at_or_under(ruling.row.url, key_of(url)) for ruling in rulings):
            warnings.append(
                f"--accept {url.partition('://')[2]} names no address of this crawl. Give it with its host."
            )
    if ending not in (*_WHOLE, AT_LIMIT, *INTERRUPTIONS):
        warnings.append(f"The crawl was ended early by {ending}.")
    has_failed = bool(problems) or has_start_failed
    return Conclusion(rulings, summary.facts(output, export), warnings, problems, is_interrupted, has_failed)


def _written(
    spider: SavingSpider, rulings: Sequence[Ruling], output: str, ending: str | None, is_patchy: bool
) -> Iterator[Ruling]:
    export, ledger = spider.export, spider.ledger
    if export.failure:
        raise export.failure
    if ending == CANNOT_WRITE:
        raise MainTextError(f"cannot write to {export.history}. Nothing is lost; run it again when there is room")
    if export.is_replaced and ending in INTERRUPTIONS:  # It is written by the run that goes on.
        return
    if is_patchy and export.has_unknown_articles(ledger) and not spider.force:
        raise MainTextError(f"{output} is left as it was, as the crawl is not whole. --force replaces it")
    yield from export.write(ledger, rulings)


def _unless_to_write(ruling: Ruling, fate: Fate) -> Ruling:
    return Ruling(ruling.row, fate, "unwritten") if ruling.fate in (Fate.NEW, Fate.CHANGED) else ruling
