"""What each kind of output does. A kill or a full disk between any two of its steps loses nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..ledger import Ledger
from ..ledger.rows import FOUND, Row, Ruling
from .backup import Backup


class Export:
    """`write` yields the ruling of each article that it has dealt with, as that has turned out."""

    count = 0  # Of the crawl's articles in the output, or of those added to it.
    removed: int | None = None
    left_out = 0  # Articles of other start addresses, which the output had and has no more.
    backup: Backup | None = None
    is_replaced = False  # As a whole, by each run.
    failure: OSError | None = None  # What stopped it during the crawl.

    def __init__(self, history: Path | None) -> None:
        self.history = history

    def prepare(self, ledger: Ledger) -> None:
        """Before the crawl."""

    def is_due(self, row: Row) -> bool:
        """Whether the article that it shows is to be written."""
        return self.is_replaced or not row.is_same

    async def receive(self, ledger: Ledger, row: Row) -> None:
        """During the crawl, for each article that is sure to be wanted."""

    def past_limit(self, rulings: Sequence[Ruling], limit: int) -> list[Ruling]:
        """Requests that were under way may have brought more articles than were asked for."""
        return [each for each in rulings if each.fate in FOUND and self.is_due(each.row)][limit:]

    def has_unknown_articles(self, ledger: Ledger) -> bool:
        """Whether writing would replace articles that the ledger cannot fill in."""
        return False

    def left_behind(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Counter[str]:
        """By site, the files of those that this run has not asked."""
        return Counter()

    def write(self, ledger: Ledger, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        raise NotImplementedError
