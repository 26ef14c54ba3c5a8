"""The stage that tunes and fits a base, once per fold, for itself and its MCT and SST."""

from typing import Any

from demur.classifiers.tuning import tune_base
from demur.methods.compare.artefacts import (
    Artefacts,
    p_frame,
    rows_frame,
    scores_frame,
    settings_frame,
)
from demur.methods.compare.folds import Fold
from demur.methods.prepare import Prepared
from demur.rejection.assessment import Assessment


def fit_base(estimator: Any, seed: int, prepared: Prepared, fold: Fold) -> Artefacts:
    """Give its `scores` on the test rows, `out_of_fold` outputs on the others, and `settings`."""
    data = prepared.encoded(fold.train)
    labels = prepared.labels.take(fold.train)
    base = tune_base(estimator, data.take(fold.train), labels, fold.inner, seed)
    assessment = Assessment.of(base.model.probabilities(data.take(fold.test)))
    distributions = p_frame(base.distributions, prepared.classes)
    return {
        "scores": scores_frame(prepared, fold, assessment),
        "out_of_fold": rows_frame(prepared, fold, fold.train).join(distributions).dropna(),
        "settings": settings_frame(fold, base.settings),
    }
