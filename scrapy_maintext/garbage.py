"""Spare Python's garbage collector needless rounds, in the processes that are ours alone."""

import gc

# Python's default is 700, and a large page makes thousands of objects that it frees again without the collector.
_NEW_OBJECTS_PER_ROUND = 50_000


def collect_less_often() -> None:
    """A user's own process is never changed in this way."""
    gc.set_threshold(_NEW_OBJECTS_PER_ROUND)
