"""This stage tunes and fits a base, once per fold, for every method that is built on it."""

from typing import Any

import numpy as np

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
    """Give its `scores` on the test rows, `out_of_fold` outputs on the others, and `settings`.

    `inner_scores` has what each inner model says of the test rows, one model after the other.
    """
    data = prepared.encoded(fold.train)
    labels = prepared.labels.take(fold.train)
    base = tune_base(estimator, data.take(fold.train), labels, fold.inner, seed)
    tested = data.take(fold.test)
    assessment = Assessment.of(base.model.probabilities(tested))
    inner = np.vstack([model.probabilities(tested) for model in base.inner_models])
    inner_rows = rows_frame(prepared, fold, np.tile(fold.test, len(fold.inner)))
    grids = estimator.grids(labels.counts) if hasattr(estimator, "grids") else {}
    distributions = p_frame(base.distributions, prepared.classes)
    return {
        "scores": scores_frame(prepared, fold, assessment),
        "out_of_fold": rows_frame(prepared, fold, fold.train).join(distributions).dropna(),
        "inner_scores": inner_rows.join(p_frame(inner, prepared.classes)),
        "settings": settings_frame(fold, base.settings, grids),
    }
