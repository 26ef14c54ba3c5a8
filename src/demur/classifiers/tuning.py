"""Tuning chooses a classifier's settings from its training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from demur._core.arrays import Floats, Ints
from demur._core.seeds import seed_from
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.base import ProbabilityModel
from demur.classifiers.foreign import learn_probabilities
from demur.classifiers.grids import Grids, climbed
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, Split, make_splits

Settings = dict[str, Any]


@dataclass(frozen=True)
class TunedBase:
    settings: Settings
    model: ProbabilityModel
    """This is fitted on all training rows."""
    distributions: Floats
    """These are out of fold, with the same settings. A row that no inner fold tests has NaN."""
    inner_models: list[ProbabilityModel]
    """These gave the distributions, one for each inner fold."""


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
    further : dict of lists, optional
        Values beyond a setting's ends in the grid, for settings that count rows. Where an end
        wins, those beyond it are tried in turn for as long as each is better. On n rows, only
        those from 10 / n to n / 10 are.

    Examples
    --------
    >>> from demur.classifiers.naive_bayes import NaiveBayesClassifier
    >>> tuned = TunedClassifier(NaiveBayesClassifier(), {"alpha": [100, 1]}, random_state=0)
    >>> tuned.fit([["flat"], ["smoke"]] * 8, ["fixed", "towed"] * 8).predict_proba([["flat"]])
    array([[0.9, 0.1]])
    """

    def __init__(
        self,
        estimator: Any,
        grid: Any,
        cv: int = 5,
        random_state: int | None = None,
        further: Grids | None = None,
    ) -> None:
        self.estimator = estimator
        self.grid = grid
        self.cv = cv
        self.random_state = random_state
        self.further = further

    def learn(self, data: Encoded, labels: Labels) -> ProbabilityModel:
        seed = seed_from(self.random_state)
        try:
            splits = make_splits(labels, self.cv, seed)
        except InputError:  # too few rows to hold any out, so the first candidate stands
            splits = []
        return tune_base(self, data, labels, splits, seed).model

    def grids(self, class_counts: Ints) -> Grids:
        rows = int(class_counts.sum())
        grids = self._usual()
        for name, values in (self.further or {}).items():
            grids[name] += [value for value in values if 10 / rows <= value <= rows / 10]
        return grids

    def choose(self, try_out: Callable[[Settings], "_Trial"], class_counts: Ints) -> "_Trial":
        best = min(map(try_out, ParameterGrid(self.grid)), key=lambda trial: trial.error)
        for name in self.further or ():
            usual = self._usual()[name]
            values = sorted(self.grids(class_counts)[name])
            if best.settings[name] == max(usual):
                best = _climb(best, name, [v for v in values if v > max(usual)], try_out)
            elif best.settings[name] == min(usual):
                best = _climb(best, name, [v for v in values[::-1] if v < min(usual)], try_out)
        return best

    def _usual(self) -> dict[str, list[Any]]:
        values: dict[str, list[Any]] = {}
        for settings in ParameterGrid(self.grid):
            for name, value in settings.items():
                values.setdefault(name, []).append(value)
        return values


class _Trial(NamedTuple):
    settings: Settings
    models: list[ProbabilityModel]
    distributions: Floats
    error: float


def tune_base(
    estimator: Any, data: Encoded, labels: Labels, splits: Sequence[Split], seed: int
) -> TunedBase:
    """Fit any base. The out-of-fold outputs that choose its settings are also its meta data."""

    def learner(unfitted: Any, settings: Settings) -> Any:
        tuned = clone(unfitted).set_params(**settings) if settings else unfitted  # it may be frozen
        return partial(learn_probabilities, tuned, seed=seed)

    def try_out(unfitted: Any, settings: Settings) -> _Trial:
        learn = learner(unfitted, settings)
        models = [learn(data.take(train), labels.take(train)) for train, _ in splits]
        distributions = np.full((len(data), labels.n_classes), np.nan)
        for model, (_, test) in zip(models, splits, strict=True):
            distributions[test] = model.probabilities(data.take(test))
        return _Trial(settings, models, distributions, _squared_error(distributions, labels.y))

    if isinstance(estimator, TunedClassifier):
        trial = estimator.choose(partial(try_out, estimator.estimator), labels.counts)
        model = learner(estimator.estimator, trial.settings)(data, labels)
    else:
        # Some learners choose for themselves, as nearest neighbours does by leave-one-out.
        model = learn_probabilities(estimator, data, labels, seed)
        trial = try_out(estimator, getattr(model, "settings", {}))
    return TunedBase(trial.settings, model, trial.distributions, trial.models)


def _climb(
    start: _Trial, name: str, further: list[float], try_out: Callable[[Settings], _Trial]
) -> _Trial:
    @cache
    def trial(value: float) -> _Trial:
        return start if value == start.settings[name] else try_out(start.settings | {name: value})

    return trial(climbed(start.settings[name], further, lambda value: trial(value).error))


def _squared_error(distributions: Floats, y: Ints) -> float:
    """Round the error, so that the order of a sum cannot decide between equal candidates."""
    truth = y[:, None] == np.arange(distributions.shape[1])
    return round(float(np.nansum((distributions - truth) ** 2)) / len(y), 12)
