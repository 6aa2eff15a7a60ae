"""What some stored models also read of each block. A new one learns without it, and so spares finding it."""

from __future__ import annotations

import numpy as np

from ...page.page import Page
from ...structure import structure_of
from ...structure.cues import WHEN, WHO
from .block_features import Floats, as_logarithms, centred

ENTRY_FEATURES = "entries in run", "says when", "says who", "in teaser", "in comment", "in message", "around message"


def entry_features(page: Page) -> Floats:
    """A row for each block."""
    structure, table = structure_of(page), np.zeros((len(ENTRY_FEATURES), len(page.blocks)), np.float32)
    in_run, when, who, teaser, comment, message, line = table
    when[:], who[:] = (np.array(structure.cues) & cue > 0 for cue in (WHEN, WHO))
    for run in structure.runs:
        in_run[run.blocks] = len(run.entries)
        if run.is_teasers:
            teaser[run.blocks] = 1
        else:
            comment[run.blocks] = run.is_called_comments
            message[run.messages] = line[run.lines] = 1
    in_run[:] = as_logarithms(in_run)
    return centred(table).T
