"""From labelled pages to a model, with its F1 on sites that it did not see. Confidence is fitted to those results."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from ..algorithms.learned import assessment_of
from ..algorithms.learned.confidence import Evidence, evidence_for
from ..algorithms.learned.kinds import KindModel
from ..algorithms.learned.model import Model, load_model, save_model
from ..algorithms.learned.network import sigmoid
from ..article import extract
from ..errors import MainTextError
from ..labels.labelled import LabelledPage
from .composed import compose
from .examples import Example, example_of, fold_of, owner_of
from .fields import adapted_fields
from .fit import fit
from .kinds import KindExample, averaged, fit_kinds, kind_example_of, new_kinds
from .vocabulary import extended_model, new_model

_WHOLE_RECALL = 0.8
_PRICE_OF_CUT = 7.0  # How many whole bodies a cut one counts for. So under 1% of pages are badly cut and yet sure.
_SHRINKAGE, _STEPS = 0.5, 25

# Given a title and a number of steps, it yields a function to call after each.
Progress: TypeAlias = Callable[[str, int], AbstractContextManager[Callable[[], None]]]

_Read = TypeVar("_Read")

_COMPOSED_PER_PAGE, _COMPOSED_FOR_KINDS = 2, 1
_SITES_PER_FOLD, _FITS_OF_KINDS = 5, 3
_LEAST_TO_CALIBRATE = 300
_EPOCHS, _ADAPTING_EPOCHS = 20, 20
_RATE, _ADAPTING_RATE = 0.01, 0.003


class HeldOutResult(NamedTuple):
    evidence: Evidence
    f1: float
    recall: float


def calibrate(results: Sequence[HeldOutResult]) -> dict[str, tuple[float, float]]:
    """For each piece of evidence, its weight for the F1 and for the body's being whole."""
    evidence = np.array([list(result.evidence.values()) for result in results])
    is_whole = np.array([result.recall >= _WHOLE_RECALL for result in results])
    for_f1 = _regression(evidence, np.array([result.f1 for result in results]), np.ones(len(results)))
    for_whole = _regression(evidence, is_whole, np.where(is_whole, 1, _PRICE_OF_CUT))
    return dict(zip(results[0].evidence, zip(for_f1, for_whole, strict=True), strict=True))


def _regression(evidence: np.ndarray, outcomes: np.ndarray, counts: np.ndarray) -> list[float]:
    """Logistic, by Newton's method with a little shrinkage."""
    weights, shrinkage = np.zeros(evidence.shape[1]), _SHRINKAGE * np.eye(evidence.shape[1])
    for _ in range(_STEPS):
        expected = sigmoid(evidence @ weights)
        curvature = evidence.T * (counts * expected * (1 - expected)) @ evidence + shrinkage
        weights += np.linalg.solve(curvature, evidence.T @ (counts * (outcomes - expected)) - shrinkage @ weights)
    return [round(float(each), 4) for each in weights]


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
        real = _read(example_of, pages, progress)
        if not real:
            raise MainTextError("no page can be learned from: their labels were not found in their HTML")
        fold_by_site = _folds(pages, plan)
        composed = list(_composed(pages, fold_by_site, plan, _COMPOSED_PER_PAGE))
        examples = real + _read(example_of, composed, progress, is_composed=True)
        kinds = _kind_examples(pages, fold_by_site, plan, progress)
        scores: dict[int, float] = {}
        results: list[HeldOutResult] = []
        for fold in range(plan.folds):
            held_out = {at: page for at, page in enumerate(pages) if fold_by_site[owner_of(page.url)] == fold}
            if not held_out or all(fold_by_site[each.site] == fold for each in real):
                continue
            others = [each for each in examples if fold_by_site[each.site] != fold]
            path = _path_of_fold(plan.keep_folds or Path(scratch_folder), fold, plan)
            model = _fitted(others, plan, progress, f"Fold {fold + 1} of {plan.folds}")
            of_others = _fitted_kinds([each for each in kinds if fold_by_site[each.site] != fold], plan)
            save_model(replace(model, kinds=of_others), path)
            load_model.cache_clear()
            scores |= {at: _try(page, path, results) for at, page in held_out.items() if page.has_body}
            # Labelled sets have few pages with nothing to read, and confidence must know those.
            for page in composed:
                if page.text == "" and fold_by_site[owner_of(page.url)] == fold:
                    _try(page, path, results)
        model = replace(_fitted(examples, plan, progress, "Training on every page"), kinds=_fitted_kinds(kinds, plan))
        if len(scores) >= _LEAST_TO_CALIBRATE:
            model = replace(model, calibration=calibrate(results))
            for path in plan.keep_folds.glob(f"fold-*-of-{plan.folds}.npz") if plan.keep_folds else ():
                save_model(replace(load_model(str(path)), calibration=model.calibration), path)
    return Trained(model, len(pages) - len(real), scores)


def train_kinds(pages: Sequence[LabelledPage], plan: Plan, progress: Progress) -> Trained:
    """The shipped network with another model of kinds. So too each fold that was kept."""
    with threadpool_limits(1):
        fold_by_site = _folds(pages, plan)
        examples = _kind_examples(pages, fold_by_site, plan, progress)
        if not examples:
            raise MainTextError('no page can be learned from: none has a "kind"')
        for fold in range(plan.folds):
            if plan.keep_folds and (path := _path_of_fold(plan.keep_folds, fold, plan)).exists():
                others = [each for each in examples if fold_by_site[each.site] != fold]
                save_model(replace(load_model(str(path)), kinds=_fitted_kinds(others, plan)), path)
        return Trained(replace(load_model(None), kinds=_fitted_kinds(examples, plan)), 0, {})


def with_fields(trained: Trained, pages: Sequence[LabelledPage]) -> Trained:
    """It also ranks titles, authors and dates as those pages have them labelled."""
    with threadpool_limits(1):
        return replace(trained, model=replace(trained.model, fields=adapted_fields(pages)))


def untrained() -> Trained:
    return Trained(load_model(None), 0, {})


def _path_of_fold(folder: Path, fold: int, plan: Plan) -> Path:
    return folder / f"fold-{fold}-of-{plan.folds}.npz"


def _read(
    read: Callable[[LabelledPage, bool], _Read | None],
    pages: Sequence[LabelledPage],
    progress: Progress,
    is_composed: bool = False,
) -> list[_Read]:
    examples = []
    with progress("Reading composed pages" if is_composed else "Reading pages", len(pages)) as advance:
        for page in pages:
            if example := read(page, is_composed):
                examples.append(example)
            advance()
    return examples


def _kind_examples(
    pages: Sequence[LabelledPage], fold_by_site: dict[str, int], plan: Plan, progress: Progress
) -> list[KindExample]:
    """None if no page has a kind: composed pages alone would only teach it to forget real ones."""
    if not any(page.kinds for page in pages):
        return []
    composed = list(_composed([page for page in pages if page.has_body], fold_by_site, plan, _COMPOSED_FOR_KINDS))
    return _read(kind_example_of, pages, progress) + _read(kind_example_of, composed, progress, is_composed=True)


def _folds(pages: Sequence[LabelledPage], plan: Plan) -> dict[str, int]:
    """Many sites go by their hash, so that a benchmark can find a site's fold. That could put a few all in one."""
    sites, count = sorted({owner_of(page.url) for page in pages}), plan.folds or Plan.folds
    is_few = len(sites) < _SITES_PER_FOLD * count
    return {site: rank % count if is_few else fold_of(site, count) for rank, site in enumerate(sites)}


def _composed(
    pages: Sequence[LabelledPage], fold_by_site: dict[str, int], plan: Plan, per_page: int
) -> Iterator[LabelledPage]:
    """Fold by fold, so that no word of a held-out page is trained on."""
    folds = plan.folds or Plan.folds
    for fold in range(folds):
        sources = [page for page in pages if fold_by_site[owner_of(page.url)] == fold]
        yield from compose(sources, per_page * len(sources), plan.seed * folds + fold)


def _fitted_kinds(examples: Sequence[KindExample], plan: Plan) -> KindModel:
    if not examples:
        return load_model(None).kinds
    random = np.random.default_rng(plan.seed)
    if not plan.scratch:
        return fit_kinds(load_model(None).kinds, examples, random, is_new=False)
    return averaged(
        [fit_kinds(new_kinds(examples, random), examples, random, is_new=True) for _ in range(_FITS_OF_KINDS)]
    )


def _fitted(examples: Sequence[Example], plan: Plan, progress: Progress, title: str) -> Model:
    random, real = np.random.default_rng(plan.seed), [each for each in examples if not each.is_composed]
    if plan.scratch:
        model, epochs, rate = new_model(real, random), plan.epochs or _EPOCHS, _RATE
    else:
        model, epochs, rate = extended_model(load_model(None), real), plan.epochs or _ADAPTING_EPOCHS, _ADAPTING_RATE
    with progress(title, epochs) as advance:
        return fit(model, examples, epochs, rate, random, advance)


def _try(page: LabelledPage, model: Path, results: list[HeldOutResult]) -> float:
    try:
        article = extract(page.html, page.url, model=str(model))
    except MainTextError:
        return 0.0
    f1, recall = page.scores(article.text)
    if article.text and not article.page.is_embedded:
        evidence = evidence_for(article.page, assessment_of(article.page, str(model)).belief, article.body)
        results.append(HeldOutResult(evidence, f1, recall))
    return f1
