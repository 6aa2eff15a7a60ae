"""From labelled pages to a model, with its F1 on sites that it did not see."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from ..algorithms.learned import probabilities
from ..algorithms.learned.evidence import evidence_for
from ..algorithms.learned.files import load_model, save_model
from ..algorithms.learned.model import Model
from ..article import extract
from ..errors import MainTextError
from ..labels.labelled import LabelledPage
from .calibration import Trial, calibrate
from .composed import compose
from .examples import Example, example_of, fold_of, owner_of
from .fit import fit
from .kinds import with_kind_words
from .vocabulary import extended_model, new_model

# Given a title and a number of steps, it yields a function to call after each.
Progress: TypeAlias = Callable[[str, int], AbstractContextManager[Callable[[], None]]]

_COMPOSED_PER_PAGE = 3
_SITES_PER_FOLD = 5
_LEAST_TO_CALIBRATE = 300
_EPOCHS, _ADAPTING_EPOCHS = 16, 20
_RATE, _ADAPTING_RATE = 0.01, 0.003


@dataclass(frozen=True)
class Plan:
    scratch: bool = False  # Otherwise the shipped model is adapted.
    epochs: int | None = None
    folds: int = 5
    keep_folds: Path | None = None
    seed: int = 0


@dataclass(frozen=True)
class Trained:
    model: Model
    unused: int  # Pages whose label was not found in their HTML.
    scores: dict[int, float]  # By page: its F1 under a model that saw nothing of its site.


def train(pages: Sequence[LabelledPage], plan: Plan, progress: Progress) -> Trained:
    # One thread is as fast on these small matrices, and gives the same model every time.
    with threadpool_limits(1), TemporaryDirectory() as scratch_folder:
        real = _examples(pages, progress)
        fold_by_site = _folds({owner_of(page.url) for page in pages}, plan.folds or Plan.folds)
        composed = list(_composed(pages, fold_by_site, plan))
        examples = real + _examples(composed, progress, is_composed=True)
        scores: dict[int, float] = {}
        trials: list[Trial] = []
        for fold in range(plan.folds):
            held_out = {at: page for at, page in enumerate(pages) if fold_by_site[owner_of(page.url)] == fold}
            if not held_out or all(fold_by_site[each.site] == fold for each in real):
                continue
            others = [each for each in examples if fold_by_site[each.site] != fold]
            path = (plan.keep_folds or Path(scratch_folder)) / f"fold-{fold}-of-{plan.folds}.npz"
            save_model(_fitted(others, plan, progress, f"Fold {fold + 1} of {plan.folds}"), path)
            load_model.cache_clear()
            scores |= {at: _try(page, path, trials) for at, page in held_out.items() if page.has_body}
            # Labelled sets have few pages with nothing to read, and confidence must know those.
            for page in composed:
                if page.text == "" and fold_by_site[owner_of(page.url)] == fold:
                    _try(page, path, trials)
        model = _fitted(examples, plan, progress, "Training on every page")
        if len(scores) >= _LEAST_TO_CALIBRATE:
            model = replace(model, calibration=calibrate(trials))
            for path in plan.keep_folds.glob(f"fold-*-of-{plan.folds}.npz") if plan.keep_folds else ():
                save_model(replace(load_model(str(path)), calibration=model.calibration), path)
    return Trained(model, len(pages) - len(real), scores)


def _examples(pages: Sequence[LabelledPage], progress: Progress, is_composed: bool = False) -> list[Example]:
    examples = []
    with progress("Reading composed pages" if is_composed else "Reading pages", len(pages)) as advance:
        for page in pages:
            if example := example_of(page, is_composed):
                examples.append(example)
            advance()
    if not examples and not is_composed:
        raise MainTextError("no page can be learned from: their labels were not found in their HTML")
    return examples


def _folds(sites: set[str], count: int) -> dict[str, int]:
    """Many sites go by their hash, so that a benchmark can find a site's fold. That could put a few all in one."""
    is_few = len(sites) < _SITES_PER_FOLD * count
    return {site: rank % count if is_few else fold_of(site, count) for rank, site in enumerate(sorted(sites))}


def _composed(pages: Sequence[LabelledPage], fold_by_site: dict[str, int], plan: Plan) -> Iterator[LabelledPage]:
    """Fold by fold, so that no word of a held-out page is trained on."""
    folds = plan.folds or Plan.folds
    for fold in range(folds):
        sources = [page for page in pages if fold_by_site[owner_of(page.url)] == fold]
        yield from compose(sources, _COMPOSED_PER_PAGE * len(sources), plan.seed * folds + fold)


def _fitted(examples: Sequence[Example], plan: Plan, progress: Progress, title: str) -> Model:
    random, real = np.random.default_rng(plan.seed), [each for each in examples if not each.is_composed]
    if plan.scratch:
        model, epochs, rate = new_model(real, random), plan.epochs or _EPOCHS, _RATE
    else:
        model, epochs, rate = extended_model(load_model(None), real), plan.epochs or _ADAPTING_EPOCHS, _ADAPTING_RATE
    with progress(title, epochs) as advance:
        model = fit(model, examples, epochs, rate, random, advance)
    return with_kind_words(model, real)


def _try(page: LabelledPage, model: Path, trials: list[Trial]) -> float:
    try:
        article = extract(page.html, page.url, model=str(model))
    except MainTextError:
        return 0.0
    f1, recall = page.scores(article.text)
    if article.text and not article.page.is_embedded:
        evidence = evidence_for(article.page, probabilities(article.page, str(model)), article.body)
        trials.append(Trial(evidence, f1, recall))
    return f1
