"""What each kind of output does. A kill or a full disk between any two of its steps loses nothing.

A *ruling* is a row of the ledger with its fate. The fates `FOUND` are new, changed and same, and `TO_WRITE` the first
two. A ruling that `keeps_earlier` has no article from this run, so the one from an earlier run stays.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..ledger import Ledger
from ..ledger.rows import FOUND, Row, Ruling
from .backup import Backup


class Export:
    """A crawl calls `prepare` before it starts, `receive` as articles come, and `write` once the ledger is settled."""

    count = 0  # The crawl's articles in a folder or a feed. For changes or a stream, those that this run has given.
    removed: int | None = None  # Deleted files, if it prunes.
    left_out = 0  # Articles of other start addresses, which the output had and has no more.
    backup: Backup | None = None
    is_replaced = False  # As a whole, by each run.
    failure: OSError | None = None  # What stopped it during the crawl.

    def __init__(self, history: Path | None) -> None:
        self.history = history

    def prepare(self, ledger: Ledger) -> None:
        """Before the crawl."""

    def is_due(self, row: Row) -> bool:
        """Whether the article that the row shows is to be written."""
        return self.is_replaced or not row.is_same

    async def receive(self, ledger: Ledger, row: Row) -> None:
        """During the crawl, for each article that is sure to be wanted."""

    def past_limit(self, rulings: Sequence[Ruling], limit: int) -> list[Ruling]:
        """The articles to leave out: requests that were under way may have brought more than were asked for."""
        return [ruling for ruling in rulings if ruling.fate in FOUND and self.is_due(ruling.row)][limit:]

    def has_unknown_articles(self, ledger: Ledger) -> bool:
        """Whether writing would replace articles that the ledger cannot fill in."""
        return False

    def left_behind(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Counter[str]:
        """How many files the output has of each site that this run has not crawled."""
        return Counter()

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        """Yields the rulings that it has carried out, and must be read to its end.

        It may change one, as when it holds an edited file.
        """
        raise NotImplementedError
