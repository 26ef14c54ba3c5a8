"""Choosing a classifier's settings from its training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from demur._core.arrays import Floats, Ints
from demur._core.seeds import seed_from
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.base import ProbabilityModel
from demur.classifiers.foreign import learn_probabilities
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, Split, make_splits


@dataclass(frozen=True)
class TunedBase:
    settings: dict[str, Any]
    model: ProbabilityModel
    """This is fitted on all training rows."""
    distributions: Floats
    """These are out of fold, with the same settings. A row that no inner fold tests has NaN."""


class TunedClassifier(ProbabilityClassifier):
    """A classifier with the settings that have the least Brier score in cross-validation.

    Parameters
    ----------
    estimator : classifier
    grid : dict of lists, or a list of them
        The candidates, as for `GridSearchCV`. Of equally good ones, the first is taken.
    cv : int
        The number of folds.
    random_state : int, optional
        Draws the folds, and seeds an estimator that has no seed.

    Examples
    --------
    >>> from demur.classifiers.naive_bayes import NaiveBayesClassifier
    >>> tuned = TunedClassifier(NaiveBayesClassifier(), {"alpha": [100, 1]}, random_state=0)
    >>> tuned.fit([["flat"], ["smoke"]] * 8, ["fixed", "towed"] * 8).predict_proba([["flat"]])
    array([[0.9, 0.1]])
    """

    def __init__(
        self, estimator: Any, grid: Any, cv: int = 5, random_state: int | None = None
    ) -> None:
        self.estimator = estimator
        self.grid = grid
        self.cv = cv
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> ProbabilityModel:
        seed = seed_from(self.random_state)
        try:
            splits = make_splits(labels, self.cv, seed)
        except InputError:  # too few rows to hold any out, so the first candidate stands
            splits = []
        return tune_base(self, data, labels, splits, seed).model


def tune_base(
    estimator: Any, data: Encoded, labels: Labels, splits: Sequence[Split], seed: int
) -> TunedBase:
    """Fit any base. The out-of-fold outputs that choose its settings are also its meta data."""

    def learner(unfitted: Any, settings: dict[str, Any]) -> Any:
        tuned = clone(unfitted).set_params(**settings) if settings else unfitted  # it may be frozen
        return partial(learn_probabilities, tuned, seed=seed)

    if isinstance(estimator, TunedClassifier):
        unfitted = estimator.estimator
        trials = (
            (settings, out_of_fold(learner(unfitted, settings), data, labels, splits))
            for settings in ParameterGrid(estimator.grid)
        )
        settings, distributions = min(trials, key=lambda trial: _squared_error(trial[1], labels.y))
        return TunedBase(settings, learner(unfitted, settings)(data, labels), distributions)

    # Some learners choose for themselves, as nearest neighbours does by leave-one-out.
    model = learn_probabilities(estimator, data, labels, seed)
    settings = getattr(model, "settings", {})
    return TunedBase(
        settings, model, out_of_fold(learner(estimator, settings), data, labels, splits)
    )


def out_of_fold(
    learn: Callable[[Encoded, Labels], ProbabilityModel],
    data: Encoded,
    labels: Labels,
    splits: Sequence[Split],
) -> Floats:
    """Give rows × classes, from the model that left each row out, or NaN where none did."""
    distributions = np.full((len(data), labels.n_classes), np.nan)
    for train, test in splits:
        model = learn(data.take(train), labels.take(train))
        distributions[test] = model.probabilities(data.take(test))
    return distributions


def _squared_error(distributions: Floats, y: Ints) -> float:
    """Round the error, so that the order of a sum cannot decide between equal candidates."""
    truth = y[:, None] == np.arange(distributions.shape[1])
    return round(float(np.nansum((distributions - truth) ** 2)) / len(y), 12)
