"""Learned density, the default algorithm: a small network gives each block a probability."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from weakref import ref

import numpy as np

from ...options import KINDS, TO_READ, Options
from ...page.page import Mask, Page
from .. import SURE, Verdict
from .block_features import Floats
from .confidence import confidence_from, evidence_for
from .corrections import drop_contents, drop_pagers, drop_pointers, is_plain_document, keep_posts, with_bare_text
from .entry_features import entry_features
from .graph import Graph, graph_of
from .kind_features import BLOG_POST, TEXT_OVER_COMMENTS, KindFeatures, kind_features_of
from .model import Prediction, load_model

THRESHOLD = 0.5
# F1 is highest when the cut is at half of the F1 to be expected. It is lower, since a lost block is the worse error.
_CUT_PER_F1 = 0.25
_LOWEST_CUT = 0.02
_CLEAR_LEAD, _TORN = 5.0, 4.0  # Of one kind's logit over the next.
_LEAST_CONFIDENCE, _MIDDLING_CONFIDENCE = 0.02, 0.5
_TO_READ = [KINDS.index(each) for each in TO_READ]
_ARTICLE, _DOCUMENTATION = KINDS.index("article"), KINDS.index("documentation")
_DATED_PATH = re.compile(r"/(?:19|20)\d\d/[01]\d/[0-3]\d/.")
_SLIM_CHANCE = 0.02
_LONGEST_NOTICE = 40  # Characters, as in "Not found".


def learned(page: Page, options: Options) -> Verdict:
    return assessment_of(page, options.model).verdict(options.threshold_or(THRESHOLD))


def assessment_of(page: Page, model: str | None) -> Assessment:
    return page.once((Assessment, model), lambda: Assessment(page, model))


def kind_of(page: Page, model: str | None, wanted: Collection[str] = KINDS) -> str:
    if page.treat_as:
        return page.treat_as
    if page.is_document:  # It has no markup to tell by.
        kind = "documentation" if "documentation" in wanted and "article" not in wanted else "article"
        return kind if len(page.blocks) > 1 or page.lengths.sum() > _LONGEST_NOTICE else "other"
    return assessment_of(page, model).kind_among(wanted) if page.blocks else "other"


class Assessment:
    """What a model makes of a page. Each stage reads only those above it, and runs at most once."""

    def __init__(self, page: Page, model: str | None) -> None:
        self._page = ref(page)  # The page holds this, and a cycle would keep both in memory.
        self._model = load_model(model)

    @property
    def page(self) -> Page:
        page = self._page()
        assert page
        return page

    @cached_property
    def graph(self) -> Graph:
        return graph_of(self.page)

    @cached_property
    def prediction(self) -> Prediction:
        graph = self.graph
        if self._model.reads_entries:
            graph = replace(graph, features=np.hstack((entry_features(self.page), graph.features)))
        return self._model.predict(graph)

    @cached_property
    def belief(self) -> Floats:
        """For each block, the probability that it is body."""
        return with_bare_text(self.page, self.prediction.belief, _LOWEST_CUT)

    @cached_property
    def shifted_belief(self) -> Floats:
        """So that 0.5 is the best cut for this page. Where the network is sure of nothing, the likeliest pass."""
        belief = self.belief
        mass = belief * self.page.lengths
        expected_f1 = float(mass @ belief) / max(float(mass.sum()), _LOWEST_CUT)
        cut = max(_LOWEST_CUT, _CUT_PER_F1 * expected_f1)
        odds = belief * (1 - cut)
        return np.asarray(odds / (odds + (1 - belief) * cut))

    @cached_property
    def guess(self) -> Floats:
        """The network's own logit for each kind. It needs none of the page's structure."""
        return (
            self._model.guess_kind(self.prediction) if self._model.knows_kinds else assessment_of(self.page, None).guess
        )

    @cached_property
    def openings(self) -> Floats:
        """For each block, the probability that a post's message starts with it."""
        if not self._model.knows_posts:
            return assessment_of(self.page, None).openings
        return self._model.guess_openings(self.graph, self.prediction)

    def may_be(self, *kinds: str) -> bool:
        """Whether it is worth finding out, which takes the page's structure."""
        return self.chance_of(*kinds) > _SLIM_CHANCE

    def chance_of(self, *kinds: str) -> float:
        """By the network's own guess."""
        if self.page.treat_as:
            return float(self.page.treat_as in kinds)
        odds = np.exp(self.guess - self.guess.max())
        return float(odds[[*map(KINDS.index, kinds)]].sum() / odds.sum())

    @cached_property
    def kind_features(self) -> KindFeatures:
        return kind_features_of(self.page, self.graph)

    @cached_property
    def kind_logits(self) -> Floats:
        if not self._model.knows_kinds:
            return assessment_of(self.page, None).kind_logits
        kinds = self._model.kinds
        logits = kinds.logits(self.graph, self.kind_features)
        # A blog post with many comments is still an article.
        if self.kind_features[BLOG_POST] and self.kind_features[TEXT_OVER_COMMENTS]:
            logits[KINDS.index("forum")] = -np.inf
        # Some blogs are built with a manual's tools. No manual files its pages by the day.
        if _DATED_PATH.search(self.page.url or ""):
            logits[_ARTICLE] = max(logits[_ARTICLE], logits[_DOCUMENTATION])
            logits[_DOCUMENTATION] = -np.inf
        second, first = np.sort(logits)[-2:]
        # Only where the lead is slim is the network worth running for it.
        if not kinds.features or (first - second < _CLEAR_LEAD and not self._is_mistaken_for_notice):
            logits = logits + kinds.trust_in_network * self.guess
            logits[_TO_READ] += kinds.trust_in_confidence * self._log_confidence()
        return logits

    @property
    def _is_mistaken_for_notice(self) -> bool:
        """The network has seen few pages without menus but error messages."""
        return bool(self.prediction.belief.max() < SURE) and is_plain_document(self.page)

    def _log_confidence(self) -> float:
        """0 at a middling confidence. Where the network finds no body to be sure of, there is seldom one to read."""
        body = self.shifted_belief >= THRESHOLD
        body[list(self.page.set_apart)] = False
        confidence = self.confidence_in(body) if body.any() else 0
        return math.log((confidence + _LEAST_CONFIDENCE) / _MIDDLING_CONFIDENCE)

    @property
    def kind(self) -> str:
        return self.page.treat_as or KINDS[int(np.argmax(self.kind_logits))]

    def kind_among(self, wanted: Collection[str]) -> str:
        """A page that is torn between kinds that people read is of the one that this user reads.

        One message alone, as in the archive of a mailing list, is both a thread and an article.
        """
        if "forum" not in wanted and "article" in wanted and self.is_one_message:
            return "article"
        logits = dict(zip(KINDS, self.kind_logits.tolist(), strict=True))
        close = [each for each in TO_READ if each in wanted and logits[self.kind] - logits[each] < _TORN]
        return max(close, key=logits.__getitem__) if close and self.kind in TO_READ else self.kind

    @property
    def is_one_message(self) -> bool:
        return self.kind == "forum" and bool(np.count_nonzero(self.openings >= THRESHOLD) <= 1)

    @cached_property
    def scores(self) -> Floats:
        """The shifted beliefs, corrected by a few rules."""
        page, scores = self.page, self.shifted_belief.copy()
        if self.may_be("forum") and self.kind == "forum":
            keep_posts(page, scores, self.belief, self.openings)
        drop_contents(page, scores)
        drop_pagers(page, scores)
        drop_pointers(page, scores, self.belief)
        return scores

    def verdict(self, threshold: float = THRESHOLD) -> Verdict:
        return Verdict(self.scores, self.scores >= threshold, threshold, belief=self.belief)

    def confidence_in(self, body: Mask) -> float:
        """Of the body that this algorithm chooses by default, which is what the model was calibrated on."""
        return confidence_from(evidence_for(self.page, self.belief, body), self._model.calibration)

    @property
    def has_borrowed_heading(self) -> bool:
        """Whether the heading over its text leads to another page, and is not its own title."""
        return bool(
            self.page.blocks
            and self.kind_features.get("heading leads away")
            and not self.kind_features["heading is in title"]
        )

    @property
    def is_error_page(self) -> bool:
        return bool(self.kind_features["headline is an error"])
