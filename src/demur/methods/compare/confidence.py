"""This stage puts a confidence score on a base's outputs. It fits no base."""

from functools import cache

import numpy as np
import pandas as pd

from demur._core.seeds import child_seed
from demur.confidence.rows import NewRows, Score, TrainingRows
from demur.errors import InputError
from demur.methods.compare.artefacts import (
    Artefacts,
    answers_frame,
    p_columns,
    scores_frame,
    settings_frame,
)
from demur.methods.compare.folds import Fold
from demur.methods.compare.meta_data import distributions_in
from demur.methods.prepare import Prepared
from demur.rejection.assessment import Assessment
from demur.tables.folds import NEVER_TESTED


def score_confidence(
    name: str,
    score: Score,
    meta_data: pd.DataFrame,
    inner_scores: pd.DataFrame,
    seed: int,
    prepared: Prepared,
    fold: Fold,
) -> Artefacts:
    """Give the `scores` of the method with this name, and its `settings`, which are none."""
    train, test = rows_of(meta_data, inner_scores, seed, prepared, fold)
    prediction = test.prediction  # before a plug-in can change the probabilities
    found = score(train, test)
    if isinstance(found, Assessment):
        scores = scores_frame(prepared, fold, found, "confidence")
    else:
        scores = answers_frame(prepared, fold, prediction, _checked(name, found, len(fold.test)))
    return {"scores": scores, "settings": settings_frame(fold, {}, {})}


def rows_of(
    meta_data: pd.DataFrame, inner_scores: pd.DataFrame, seed: int, prepared: Prepared, fold: Fold
) -> tuple[TrainingRows, NewRows]:
    """Under time, the earliest rows have no out-of-fold output, and are left out."""
    inner_fold = np.full(len(fold.train), NEVER_TESTED)
    for number, (_, left_out) in enumerate(fold.inner):
        inner_fold[left_out] = number
    is_tested = inner_fold != NEVER_TESTED
    rows = fold.train[is_tested]
    distributions = distributions_in(meta_data, prepared, fold)
    inner = p_columns(inner_scores[inner_scores["fold"] == fold.number]).to_numpy(copy=True)
    encoded = cache(lambda: prepared.encoded(fold.train))
    train = TrainingRows(
        distributions[rows],
        prepared.labels.take(rows),
        inner_fold[is_tested],
        lambda: encoded().take(rows),
    )
    test = NewRows(
        distributions[fold.test],
        inner.reshape(len(fold.inner), len(fold.test), -1),
        child_seed(seed, "score", fold.number),
        lambda: encoded().take(fold.test),
        train,
    )
    return train, test


def _checked(name: str, found: object, rows: int) -> np.ndarray:
    values = np.asarray(found)
    if values.dtype.kind not in "biuf":
        fault = "something else"
    elif values.shape != (rows,):
        fault = f"an array of shape {values.shape}"
    elif not np.isfinite(values).all():
        fault = "NaN or infinity"
    else:
        return values.astype(np.float64)
    raise InputError(
        f"The score of {name!r} must give a number for each of the {rows} test rows, but gave "
        f"{fault}."
    )
