"""Meta data: what base classifiers say of rows that they were not trained on."""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from demur._core.arrays import Floats
from demur._core.seeds import seed_from
from demur.classifiers.base import ProbabilityModel
from demur.classifiers.foreign import learn_probabilities
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, Split, make_splits
from demur.typicalness.base import TypicalnessClassifier
from demur.typicalness.tcmnn import NEIGHBOUR_GRID, TCMNNClassifier

Learn = Callable[[Encoded, Labels], ProbabilityModel]


def out_of_fold(learn: Learn, data: Encoded, labels: Labels, splits: Sequence[Split]) -> Floats:
    """Rows × classes, from the model that left each row out. NaN where no split tests the row."""
    distributions = np.full((len(data), labels.n_classes), np.nan)
    for train, test in splits:
        model = learn(data.take(train), labels.take(train))
        distributions[test] = model.probabilities(data.take(test))
    return distributions


def learn_bases(
    estimators: Sequence[Any], data: Encoded, labels: Labels, cv: int, random_state: Any
) -> tuple[tuple[ProbabilityModel, ...], Floats]:
    """Each base fitted on all rows, and their out-of-fold distributions side by side."""
    if not isinstance(cv, Integral) or cv < 2:
        raise InputError(f"cv is {cv!r}, but must be a number of folds from 2.")
    if not estimators or not all(hasattr(estimator, "fit") for estimator in estimators):
        raise InputError(f"Each base must be a scikit-learn classifier, but got {estimators!r}.")
    seed = seed_from(random_state)
    splits = make_splits(labels, cv, seed)
    learners = [partial(learn_probabilities, estimator, seed=seed) for estimator in estimators]
    distributions = np.hstack([out_of_fold(learn, data, labels, splits) for learn in learners])
    return tuple(learn(data, labels) for learn in learners), distributions


def tested_rows(
    data: Encoded, distributions: Floats, labels: Labels
) -> tuple[Encoded, Floats, Labels]:
    """The rows that have an out-of-fold distribution."""
    tested = np.flatnonzero(~np.isnan(distributions).any(axis=1))
    if not len(tested):
        raise InputError("No training row has an answer from the base classifier to learn from.")
    return data.take(tested), distributions[tested], labels.take(tested)


def meta_or_default(meta: Any) -> TypicalnessClassifier:
    if meta is None:
        return TCMNNClassifier(NEIGHBOUR_GRID)
    if not isinstance(meta, TypicalnessClassifier):
        raise InputError(
            f"meta is {meta!r}, but must give p-values: a TCMNNClassifier or a ConformalClassifier."
        )
    return meta
