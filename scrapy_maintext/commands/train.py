"""``scrapy maintext train``."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from statistics import mean
from typing import TYPE_CHECKING

from ..algorithms.learned.model import save_model
from ..errors import MainTextError
from ..labels.store import read_labels
from ..page.characters import one_line
from ..training.train import Plan, train, train_kinds, untrained, with_fields
from .terminal import progress

if TYPE_CHECKING:
    from scrapy.settings import Settings


def run(arguments: argparse.Namespace, project: Settings) -> int:
    # Find out now, not after an hour's work, that the result has nowhere to go.
    if arguments.output.is_dir() or not arguments.output.parent.is_dir():
        raise MainTextError(f"{arguments.output}: cannot write a file there")
    if any(arguments.output.resolve() == path.resolve() for path in arguments.files):
        raise MainTextError(f"{arguments.output} is also an input; it would be overwritten")
    if arguments.keep_folds:
        arguments.keep_folds.mkdir(parents=True, exist_ok=True)
    pages = [(path, page) for path in arguments.files for page in read_labels(path)]
    labelled = [(path, page) for path, page in pages if page.has_body or page.kinds]
    plan = Plan(arguments.scratch, arguments.epochs, arguments.folds, arguments.keep_folds, arguments.seed)
    is_adapting = not (arguments.scratch or arguments.kinds_only)
    if is_adapting and not any(page.has_body for _, page in pages) and any(page.fields for _, page in pages):
        trained = train_kinds([page for _, page in labelled], plan, _stage) if labelled else untrained()
    else:
        trained = (train_kinds if arguments.kinds_only else train)([page for _, page in labelled], plan, _stage)
    if is_adapting:
        trained = with_fields(trained, [page for _, page in pages])
    save_model(trained.model, arguments.output)

    if trained.unused:
        print(
            f"{trained.unused} of {len(labelled)} pages were not learned from: their label was not found in their HTML."
        )
    for path in dict.fromkeys(arguments.files):
        if scores := [score for at, score in trained.scores.items() if labelled[at][0] == path]:
            print(f"{path.name}: F1 {mean(scores):.3f} on {len(scores)} pages, cross-validated by site")
    if is_adapting and (errors := [f"{page.url}: {error}" for _, page in pages for error in page.field_errors]):
        print(one_line(f"Labelled values not learned from: {len(errors)}. The first is of {errors[0]}"))
    if trained.model.fields:
        print(f"Learned the fields {', '.join(trained.model.fields)}.")
    if plan.folds and not trained.scores and not arguments.kinds_only and any(page.has_body for _, page in pages):
        print("No cross-validated F1: that needs pages from more sites.")
    print(f"Wrote the model. To use it: MAINTEXT_MODEL = {str(arguments.output.resolve())!r}")
    return 0


def _stage(title: str, steps: int) -> AbstractContextManager[Callable[[], None]]:
    if not sys.stderr.isatty():  # A log gets a line where a terminal gets a bar.
        print(title, file=sys.stderr, flush=True)
    return progress(title, steps)
