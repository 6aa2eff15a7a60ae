"""py3langid's model. It takes a while to load, so only those who ask for the language import this."""

from __future__ import annotations

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier


class _Detector(LanguageIdentifier):  # type: ignore[misc]
    def nb_classprobs(self, counts: np.ndarray) -> np.ndarray:
        """The same sum over only the features that the text has: twice as quick, and it wakes no BLAS threads."""
        found = counts.nonzero()[0]
        return np.asarray(np.einsum("f,fl->l", counts[found], self.nb_ptc[found]) + self.nb_pc)


_DETECTOR = _Detector.from_pickled_model(MODEL_FILE)
LANGUAGES = frozenset(_DETECTOR.nb_classes)


def detect(text: str) -> str:
    return str(_DETECTOR.classify(text)[0])
